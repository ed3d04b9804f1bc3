// Layers of tiles, painted once into square patches that are then copied to the screen.
//
// A patch has all that reaches into it, also from squares outside. So large tiles overlap as they should, and as
// patches meet on whole pixels there is no seam.

import { blankCanvas } from "../images.js";
import { contextOf } from "../pen.js";

/** @import { Sheet, Stamp, TileLayer } from "./sheet.js" */

/**
 * @typedef {{layers: (Uint32Array | null | undefined)[]}} Chunk It is replaced, and never changed.
 * @typedef {object} Tiles
 * @property {{origin: {x: number, z: number}, tileSize: number, width: number, height: number}} grid
 * @property {(column: number, row: number) => Chunk | null | undefined} chunk
 *
 * @typedef {{x: number, y: number, square: number}} Placing The grid's top left corner and a square's side, in pixels.
 * @typedef {{west: number, east: number, north: number, south: number}} Range Of squares, with both ends.
 * @typedef {{context: CanvasRenderingContext2D, chunks: unknown[], version: number, untilMs: number,
 *   isEmpty: boolean}} Patch
 */

export const CHUNK_SIDE = 16;
/** Larger patches take too long to paint again when a tile changes. */
const PATCH_PIXELS = 512;

export class Patches {
  #sheet;
  /** @type {Map<string, Patch>} */
  #patches = new Map();
  #resolution = 0;

  /**
   * @param {Sheet} sheet
   * @param {TileLayer[]} layers
   */
  constructor(sheet, layers) {
    this.#sheet = sheet;
    this.layers = layers;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Tiles} tiles
   * @param {Placing} placing
   * @param {number} nowMs
   */
  draw(context, tiles, { x, y, square }, nowMs) {
    const { data, isSharp } = this.#sheet;
    // Pixel art is kept as it was drawn, so zooming in paints nothing anew.
    const isMagnified = isSharp && data.tile_width === data.tile_height && square > data.tile_width;
    const resolution = isMagnified ? data.tile_width : square;
    if (resolution !== this.#resolution) this.#patches.clear();
    this.#resolution = resolution;
    const squares = Math.max(1, Math.min(CHUNK_SIDE, 2 ** Math.floor(Math.log2(PATCH_PIXELS / resolution))));
    const side = squares * square;
    let shown = 0;
    for (let row = Math.floor(-y / side); y + row * side < context.canvas.height; row++) {
      for (let column = Math.floor(-x / side); x + column * side < context.canvas.width; column++, shown++) {
        const patch = this.#patch(tiles, column * squares, row * squares, squares, nowMs);
        if (!patch.isEmpty) context.drawImage(patch.context.canvas, x + column * side, y + row * side, side, side);
      }
    }
    for (const key of this.#patches.keys()) if (this.#patches.size > 2 * shown) this.#patches.delete(key);
  }

  /**
   * @param {Tiles} tiles
   * @param {number} west
   * @param {number} north
   * @param {number} squares
   * @param {number} nowMs
   */
  #patch(tiles, west, north, squares, nowMs) {
    const [sheet, key] = [this.#sheet, `${west},${north}`];
    const covered = { west, north, east: west + squares - 1, south: north + squares - 1 };
    const range = reaching(sheet, this.layers, tiles, covered);
    const chunks = chunksOf(tiles, range);
    let patch = this.#patches.get(key);
    const isFresh = patch?.version === sheet.version && nowMs < patch.untilMs;
    if (!patch || !isFresh || chunks.some((chunk, at) => chunk !== patch?.chunks[at])) {
      const context = patch?.context ?? contextOf(blankCanvas(1, 1));
      patch = { context, chunks, version: sheet.version, untilMs: Infinity, isEmpty: true };
      const square = this.#resolution;
      this.#paint(patch, tiles, range, { x: -west * square, y: -north * square, square }, squares * square, nowMs);
    }
    // A map keeps its order, so those longest unseen come first.
    this.#patches.delete(key);
    this.#patches.set(key, patch);
    return patch;
  }

  /**
   * @param {Patch} patch
   * @param {Tiles} tiles
   * @param {Range} range
   * @param {Placing} placing
   * @param {number} side
   * @param {number} nowMs
   */
  #paint(patch, tiles, range, placing, side, nowMs) {
    const [sheet, { context }] = [this.#sheet, patch];
    for (const layer of this.layers) {
      forEachTile(sheet, tiles, layer, range, (tile, column, row) => {
        const frame = sheet.frameOf(tile, nowMs);
        const stamp = sheet.stamp(frame?.tile ?? tile, layer.tint);
        if (frame) patch.untilMs = Math.min(patch.untilMs, frame.untilMs);
        if (!stamp) return;
        // Only now, so that a patch with nothing in it takes no memory.
        if (patch.isEmpty) Object.assign(context.canvas, { width: side, height: side });
        patch.isEmpty = false;
        context.imageSmoothingEnabled = !sheet.isSharp || placing.square < sheet.data.tile_width;
        context.globalAlpha = layer.opacity;
        drawTile(context, sheet, layer, placing, stamp, column, row);
      });
    }
  }
}

/**
 * Its edges are rounded to whole pixels, so neighbours meet.
 * @param {CanvasRenderingContext2D} context
 * @param {Sheet} sheet
 * @param {TileLayer} layer
 * @param {Placing} placing
 * @param {Stamp} stamp
 * @param {number} column
 * @param {number} row
 */
export function drawTile(context, { data }, { offset }, { x, y, square }, stamp, column, row) {
  const [across, down] = [square / data.tile_width, square / data.tile_height];
  const left = x + column * square + (offset[0] + stamp.left) * across;
  const bottom = y + (row + 1) * square + (offset[1] + stamp.bottom) * down;
  const [west, north] = [Math.round(left), Math.round(bottom - stamp.height * down)];
  context.drawImage(
    stamp.canvas,
    west,
    north,
    Math.round(left + stamp.width * across) - west,
    Math.round(bottom) - north,
  );
}

/**
 * The squares of the grid whose tiles can be seen within those that are `covered`.
 * @param {Sheet} sheet
 * @param {TileLayer[]} layers
 * @param {Tiles} tiles
 * @param {Range} covered
 * @returns {Range}
 */
export function reaching({ overhang, data }, layers, { grid }, { west, east, north, south }) {
  const [across, down] = [0, 1].map((axis) => layers.map(({ offset }) => offset[axis]));
  return {
    west: Math.max(0, west - Math.ceil((overhang.right + Math.max(...across)) / data.tile_width)),
    east: Math.min(grid.width - 1, east + Math.ceil((overhang.left - Math.min(...across)) / data.tile_width)),
    north: Math.max(0, north - Math.ceil((overhang.bottom + Math.max(...down)) / data.tile_height)),
    south: Math.min(grid.height - 1, south + Math.ceil((overhang.top - Math.min(...down)) / data.tile_height)),
  };
}

/**
 * Visits a layer's tiles in the order in which the map is drawn.
 * @param {Sheet} sheet
 * @param {Tiles} tiles
 * @param {TileLayer} layer
 * @param {Range} range
 * @param {(tile: number, column: number, row: number) => void} visit
 */
export function forEachTile({ data }, tiles, { index }, { west, east, north, south }, visit) {
  const [isLeftwards, isUpwards] = [data.render_order.startsWith("left"), data.render_order.endsWith("up")];
  for (let down = 0; down <= south - north; down++) {
    const row = isUpwards ? south - down : north + down;
    let [chunkColumn, squares] = [-1, /** @type {Chunk["layers"][0]} */ (null)];
    for (let across = 0; across <= east - west; across++) {
      const column = isLeftwards ? east - across : west + across;
      if (chunkColumn !== Math.floor(column / CHUNK_SIDE)) {
        chunkColumn = Math.floor(column / CHUNK_SIDE);
        squares = tiles.chunk(chunkColumn, Math.floor(row / CHUNK_SIDE))?.layers[index];
      }
      const tile = squares?.[(row % CHUNK_SIDE) * CHUNK_SIDE + (column % CHUNK_SIDE)];
      if (tile) visit(tile, column, row);
    }
  }
}

/**
 * @param {Tiles} tiles
 * @param {Range} range
 */
function chunksOf(tiles, { west, east, north, south }) {
  const chunks = [];
  for (let row = Math.floor(north / CHUNK_SIDE); row * CHUNK_SIDE <= south; row++) {
    for (let column = Math.floor(west / CHUNK_SIDE); column * CHUNK_SIDE <= east; column++) {
      chunks.push(tiles.chunk(column, row));
    }
  }
  return chunks;
}
