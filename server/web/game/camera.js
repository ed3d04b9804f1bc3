// Between the ground and the canvas's pixels.

import { SLANT } from "../art/pen.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";

/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Grid } from "../coldflame/protocol/tiles.js" */

/**
 * @typedef {object} Framing
 * @property {number} [span] The side of a square of the window's area, in units, before the player zooms.
 * @property {boolean} [fixed] The player cannot zoom, and a small window shows as much as a large one.
 * @property {Grid} [grid] The zone's.
 * @property {number} [tilePixels] The width of a tile, if the map is pixel art.
 * @property {Point} [shake]
 */

const SPAN_DEFAULT = 34;
/** The factor on the span at each zoom. */
const ZOOMS = [0.59, 0.77, 1, 1.3, 1.7];
/** So much is shown beyond a map's sides, that a player in a corner is clear of the panels. */
const MAP_MARGIN = 6 * UNIT;
/** A smaller window shows less, rather than everything too small to touch. */
const SIDE_MIN_PX = 700;
/** Beyond this a client may not be told what there is. */
const SEEN_UNITS = 62;
/** More pixels than this cost frames and show little more. */
const DENSITY_MAX = 2;

export class Camera {
  /** Pixels to a unit. */
  scale = 1;
  /** Pixels to a CSS pixel. */
  density = 1;
  /** The whole pixel at which the world's centre lies. */
  origin = { x: 0, y: 0 };
  /** How much shorter z is drawn than x. A map is seen from straight above, as it was drawn. */
  slant = SLANT;
  #zoom = 2;

  /** @param {number} steps Outwards. */
  zoom(steps) {
    this.#zoom = Math.max(0, Math.min(ZOOMS.length - 1, this.#zoom + steps));
  }

  /**
   * Fits the canvas to its place on the page, and centres it on a point.
   * @param {HTMLCanvasElement} canvas
   * @param {Point} centre
   * @param {Framing} framing
   */
  aim(canvas, centre, { span = SPAN_DEFAULT, fixed, grid, tilePixels, shake = { x: 0, z: 0 } }) {
    this.density = Math.min(devicePixelRatio, DENSITY_MAX);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
      (side) => Math.ceil(side * this.density) || 1,
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.slant = grid ? 1 : SLANT;
    const least = Math.hypot(width, height / this.slant) / 2 / SEEN_UNITS;
    const side = Math.max(Math.sqrt(width * height), fixed ? 0 : SIDE_MIN_PX * this.density);
    this.scale = Math.max(least, side / span / (fixed ? 1 : ZOOMS[this.#zoom]));
    if (grid) this.scale = (squareOf((this.scale * grid.tileSize) / UNIT, tilePixels) * UNIT) / grid.tileSize;
    const { x, z } = grid ? this.#keptOver(grid, centre, { width, height }) : centre;
    this.origin = {
      x: Math.floor(width / 2) - Math.round(((x + shake.x) / UNIT) * this.scale),
      y: Math.floor(height / 2 + this.scale) - Math.round(((z + shake.z) / UNIT) * this.slant * this.scale),
    };
  }

  /**
   * A centre near the player's, from which little is seen of what lies outside the map.
   * @param {Grid} grid
   * @param {Point} centre
   * @param {{width: number, height: number}} size In pixels.
   */
  #keptOver({ origin, tileSize, width, height }, centre, size) {
    /** @type {(at: number, start: number, length: number, pixels: number) => number} */
    const along = (at, start, length, pixels) => {
      const half = (pixels / 2 / this.scale) * UNIT;
      const play = Math.max(0, length / 2 + MAP_MARGIN - half);
      // But never so far off that the far side is out of the player's view.
      return within(within(at, start + length / 2, play), at, Math.max(0, SEEN_UNITS * UNIT - half));
    };
    return {
      x: along(centre.x, origin.x, width * tileSize, size.width),
      z: along(centre.z, origin.z, height * tileSize, size.height),
    };
  }

  /** @param {Point} point */
  toPixel({ x, z }) {
    return { x: this.origin.x + (x / UNIT) * this.scale, y: this.origin.y + (z / UNIT) * this.scale * this.slant };
  }

  /** @param {{x: number, y: number}} pixel */
  toGround({ x, y }) {
    return { x: ((x - this.origin.x) / this.scale) * UNIT, z: ((y - this.origin.y) / this.scale / this.slant) * UNIT };
  }
}

/**
 * A square's side in whole pixels, so that there are no seams. Pixel art that is enlarged has all its pixels alike.
 * @param {number} wanted
 * @param {number} [tilePixels]
 */
function squareOf(wanted, tilePixels = Infinity) {
  return wanted >= 1.75 * tilePixels ? Math.round(wanted / tilePixels) * tilePixels : Math.max(1, Math.round(wanted));
}

/** @type {(value: number, middle: number, reach: number) => number} */
const within = (value, middle, reach) => Math.max(middle - reach, Math.min(middle + reach, value));
