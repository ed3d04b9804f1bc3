// The tiles of the zone that the map shows. Only those in sight are fetched, and again only if they have changed.

import { contextOf } from "../art/pen.js";
import { MapPainter } from "../art/tiles/painter.js";
import { CHUNK_SIDE } from "../art/tiles/patches.js";
import { unpack } from "../coldflame/protocol/unpack.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { fetchAsset, fetchChunks } from "./api.js";

/** @import { Chunk } from "../art/tiles/patches.js" */
/** @import { Grid } from "../coldflame/protocol/tiles.js" */
/** @import { Chart } from "./api.js" */
/** @import { Viewport } from "./viewport.js" */

/** The most that the server takes in one request. */
const CHUNKS_ASKED_MAX = 256;
/** Of a map that is larger than this, only the middle of the view is drawn. It is 1,024 squares each way. */
const CHUNKS_ACROSS_MAX = 64;
const CHUNKS_KEPT = 4 * CHUNKS_ACROSS_MAX ** 2;
/** From this many pixels to a square, tiles are drawn rather than their colours. */
const DETAIL_PIXELS = 8;

export class Ground {
  /** @type {Grid | null} */
  grid = null;
  /** @type {MapPainter | null} */
  painter = null;
  /** @type {Map<string, Chunk & {hash: number}>} */
  #chunks = new Map();
  /** @type {{zone: string, sheet: string | null, at: number | null}} */
  #shown = { zone: "", sheet: null, at: null };
  #scratch = contextOf(document.createElement("canvas"));
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /**
   * @param {number} column
   * @param {number} row
   */
  chunk(column, row) {
    return this.#chunks.get(`${column},${row}`);
  }

  /** @param {Chart} chart */
  show({ zone, sheet, grid, time, tick }) {
    if (zone !== this.#shown.zone || sheet !== this.#shown.sheet) [this.#chunks, this.painter] = [new Map(), null];
    this.#shown = { zone, sheet, at: time ? tick : null };
    this.grid = grid && { ...grid, origin: { x: grid.origin[0], z: grid.origin[1] } };
  }

  /**
   * Brings what is in sight up to date.
   * @param {Viewport} viewport
   */
  async refresh(viewport) {
    const [{ zone, sheet, at }, chunks] = [this.#shown, this.#chunks];
    if (!sheet) return;
    const assets = { bytes: (/** @type {string} */ id) => fetchAsset(id, this.#shown.at) };
    const painter = this.painter ?? (await MapPainter.load(sheet, assets, this.#onChange));
    if (chunks.size > CHUNKS_KEPT) chunks.clear();
    const wanted = this.#inSight(viewport).map(([column, row]) => [column, row, this.chunk(column, row)?.hash ?? 0]);
    // Until another zone is picked.
    while (chunks === this.#chunks && wanted.length > 0) {
      this.painter = painter;
      const changed = await fetchChunks(zone, at, wanted.splice(0, CHUNKS_ASKED_MAX));
      for (const [[column, row, hash], hex] of changed) {
        const packed = Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
        // The last layer is the footings.
        chunks.set(`${column},${row}`, { layers: unpack(packed).slice(0, -1), hash });
      }
      if (changed.length > 0) this.#onChange();
    }
  }

  /** @param {Viewport} viewport */
  #inSight({ centre, size, scale }) {
    if (!this.grid) return [];
    const { origin, tileSize, width, height } = this.grid;
    const side = (tileSize * CHUNK_SIDE) / UNIT;
    /** @type {(middle: number, pixels: number, squares: number) => number[]} */
    const along = (middle, pixels, squares) => {
      const reach = Math.min(CHUNKS_ACROSS_MAX / 2, pixels / 2 / scale / side + 1);
      const first = Math.max(0, Math.floor(middle / side - reach));
      const end = Math.min(Math.ceil(squares / CHUNK_SIDE), Math.ceil(middle / side + reach));
      return Array.from({ length: Math.max(0, end - first) }, (_, step) => first + step);
    };
    const columns = along(centre.x - origin.x / UNIT, size.width, width);
    return along(centre.z - origin.z / UNIT, size.height, height).flatMap((row) =>
      columns.map((column) => [column, row]),
    );
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Viewport} viewport
   */
  draw(context, viewport) {
    const { grid, painter } = this;
    if (!grid || !painter) return;
    const corner = viewport.toPixel({ x: grid.origin.x / UNIT, z: grid.origin.z / UNIT });
    const [x, y] = [corner.x, corner.y].map((pixels) => Math.round(pixels * devicePixelRatio));
    const square = (grid.tileSize / UNIT) * viewport.scale * devicePixelRatio;
    const tiles = { grid, chunk: this.chunk.bind(this) };
    context.save();
    context.resetTransform();
    if (square < DETAIL_PIXELS) {
      painter.overview.draw(context, tiles, { x, y, square });
    } else {
      // The painter needs whole pixels, and the map zooms freely. So it paints a little larger, and that is shrunk.
      const [whole, shrink] = [Math.ceil(square), square / Math.ceil(square)];
      const [width, height] = [context.canvas.width, context.canvas.height].map((side) => Math.ceil(side / shrink));
      Object.assign(this.#scratch.canvas, { width, height });
      painter.drawAll(this.#scratch, tiles, { x: Math.round(x / shrink), y: Math.round(y / shrink), square: whole }, 0);
      context.drawImage(this.#scratch.canvas, 0, 0, width * shrink, height * shrink);
    }
    context.restore();
  }
}
