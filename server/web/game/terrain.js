// The ground of the player's zone: its map, or else a meadow with the sea around it.

import { Ground } from "../art/ground.js";
import { MapPainter } from "../art/tiles/painter.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";

/** @import { Assets } from "../art/images.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Replica } from "../coldflame/protocol/replica.js" */
/** @import { Tiles } from "../coldflame/protocol/tiles.js" */
/** @import { Camera } from "./camera.js" */

/** Where a map has no background of its own. */
const VOID = "#0e1322";
/** So that going in and out of a house cuts no tiles anew. */
const MAPS_KEPT = 4;

export class Terrain {
  /** @type {MapPainter | null} Of the zone, once it has come. */
  painter = null;
  /** @type {Tiles | null} */
  tiles = null;
  #edge = Infinity;
  #meadow = new Ground();
  /** @type {Map<string, MapPainter | null>} By their sheets' ids. */
  #painters = new Map();
  #assets;
  #camera;

  /**
   * @param {Camera} camera
   * @param {Assets} [assets]
   */
  constructor(camera, assets) {
    this.#camera = camera;
    this.#assets = assets;
  }

  /** @param {Replica} replica */
  follow({ tiles, zone, edge }) {
    [this.tiles, this.#edge] = [tiles, edge];
    if (zone?.sheet && !this.#painters.has(zone.sheet)) this.#load(zone.sheet);
    this.painter = this.#painters.get(zone?.sheet ?? "") ?? null;
  }

  /**
   * Its name, or nothing on a map that was drawn.
   * @param {Point} point
   */
  biomeAt(point) {
    if (!this.tiles || !this.painter) return "";
    const { column, row } = this.tiles.squareAt(point);
    return this.painter.sheet.labelOf(this.tiles.tile(0, column, row));
  }

  /** @param {string} id */
  async #load(id) {
    for (const key of this.#painters.keys()) if (this.#painters.size >= MAPS_KEPT) this.#painters.delete(key);
    this.#painters.set(id, null);
    try {
      if (this.#assets) this.#painters.set(id, await MapPainter.load(id, this.#assets));
    } catch (error) {
      console.warn("The map cannot be shown:", error);
    }
  }

  /**
   * Covers the canvas with all that is under the entities.
   * @param {CanvasRenderingContext2D} context
   * @param {number} nowMs
   */
  drawUnder(context, nowMs) {
    const { tiles, painter } = this;
    if (!tiles) {
      this.#meadow.draw(context, this.#camera.origin, this.#camera.scale);
      return this.#drawBeyondEdge(context, this.#edge);
    }
    this.#drawBackground(context);
    painter?.draw(context, "under", tiles, this.#placing(tiles), nowMs);
  }

  /**
   * What stands among the entities, each with the z of its foot.
   * @param {CanvasRenderingContext2D} context
   * @param {number} nowMs
   */
  standing(context, nowMs) {
    const { tiles, painter } = this;
    if (!tiles || !painter) return [];
    const { origin, tileSize } = tiles.grid;
    const all = painter.standing(context, tiles, this.#placing(tiles), nowMs);
    return all.map(({ rows, draw }) => ({ z: origin.z + rows * tileSize, draw }));
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} nowMs
   */
  drawOver(context, nowMs) {
    if (this.tiles) this.painter?.draw(context, "over", this.tiles, this.#placing(this.tiles), nowMs);
  }

  /**
   * Covers a small canvas with the tiles that are known.
   * @param {CanvasRenderingContext2D} context
   * @param {Point} centre
   * @param {number} unitsAcross
   */
  drawOverview(context, centre, unitsAcross) {
    const [{ tiles, painter }, { width, height }] = [this, context.canvas];
    if (!tiles || !painter) return;
    const [{ origin, tileSize }, scale] = [tiles.grid, width / (unitsAcross * UNIT)];
    const [x, y] = [width / 2 + (origin.x - centre.x) * scale, height / 2 + (origin.z - centre.z) * scale];
    context.save();
    context.resetTransform();
    this.#drawBackground(context);
    painter.overview.draw(context, tiles, { x, y, square: tileSize * scale });
    context.restore();
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawBackground(context) {
    const background = this.painter?.sheet.data.background;
    const isOpaque = background && /^#\w{6}(ff)?$/.test(background);
    for (const colour of [!isOpaque && VOID, background]) {
      if (!colour) continue;
      context.fillStyle = colour;
      context.fillRect(0, 0, context.canvas.width, context.canvas.height);
    }
  }

  /** @param {Tiles} tiles */
  #placing({ grid }) {
    const { x, y } = this.#camera.toPixel(grid.origin);
    return { x: Math.round(x), y: Math.round(y), square: Math.round((grid.tileSize / UNIT) * this.#camera.scale) };
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} edge
   */
  #drawBeyondEdge(context, edge) {
    const { width, height } = context.canvas;
    const [low, high] = [-1, 1].map((side) =>
      this.#camera.toPixel({ x: side * (edge + UNIT), z: side * (edge + UNIT) }),
    );
    const far = 2 * this.#camera.scale;
    const [left, top] = [Math.max(low.x, -far), Math.max(low.y, -far)];
    const [right, bottom] = [Math.min(high.x, width + far), Math.min(high.y, height + far)];
    if (left === -far && top === -far && right === width + far && bottom === height + far) return;
    const sea = new Path2D(`M${left} ${top}H${right}V${bottom}H${left}Z`);
    const shore = new Path2D(sea);
    sea.rect(0, 0, width, height);
    context.fillStyle = "#3f86a3";
    context.fill(sea, "evenodd");
    for (const [colour, units] of /** @type {const} */ ([
      ["#d8f1ee66", 1.5],
      ["#d9cb96", 1],
    ])) {
      Object.assign(context, { strokeStyle: colour, lineWidth: units * this.#camera.scale, lineJoin: "round" });
      context.stroke(shore);
    }
  }
}
