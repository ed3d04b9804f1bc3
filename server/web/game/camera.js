// Between the ground and the canvas's pixels.

import { SLANT } from "../art/pen.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";

/** @import { Point } from "../coldflame/protocol/motion.js" */

/** The side of a square of the window's area, in units, at each zoom. */
const SPANS = [20, 26, 34, 44, 58];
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
  #zoom = 2;

  /** @param {number} steps Outwards. */
  zoom(steps) {
    this.#zoom = Math.max(0, Math.min(SPANS.length - 1, this.#zoom + steps));
  }

  /**
   * Fits the canvas to its place on the page, and centres it on a point.
   * @param {HTMLCanvasElement} canvas
   * @param {Point} centre
   */
  aim(canvas, centre) {
    this.density = Math.min(devicePixelRatio, DENSITY_MAX);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
      (side) => Math.ceil(side * this.density) || 1,
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const least = Math.hypot(width, height / SLANT) / 2 / SEEN_UNITS;
    const side = Math.max(Math.sqrt(width * height), SIDE_MIN_PX * this.density);
    this.scale = Math.max(least, side / SPANS[this.#zoom]);
    this.origin = {
      x: Math.round(width / 2 - (centre.x / UNIT) * this.scale),
      y: Math.round(height / 2 - ((centre.z / UNIT) * SLANT - 1) * this.scale),
    };
  }

  /** @param {Point} point */
  toPixel({ x, z }) {
    return { x: this.origin.x + (x / UNIT) * this.scale, y: this.origin.y + (z / UNIT) * this.scale * SLANT };
  }

  /** @param {{x: number, y: number}} pixel */
  toGround({ x, y }) {
    return { x: ((x - this.origin.x) / this.scale) * UNIT, z: ((y - this.origin.y) / this.scale / SLANT) * UNIT };
  }
}
