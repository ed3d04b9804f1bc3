// What is drawn over the entities in one frame of the map.

import { TAU } from "../art/pen.js";
import { directionOf } from "../text.js";

/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Area, Trail } from "./api.js" */
/** @import { Viewport } from "./viewport.js" */

const LINE_PIXELS = 13;
/** Labels that would overlap are stacked this high. A crowd has more names than anyone could read. */
const STACK_MAX = 4;
/** With fewer pixels to a unit, a stacked name would seem to belong to somewhere else. */
const STACKING_SCALE = 1.5;

export class Overlay {
  #context;
  #viewport;
  #ringRadius;
  /** @type {{x: number, y: number, half: number}[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Viewport} viewport
   */
  constructor(context, viewport) {
    this.#context = context;
    this.#viewport = viewport;
    this.#ringRadius = Math.max(7, 1.3 * viewport.scale);
  }

  /**
   * @param {Point} point
   * @param {string} text
   * @param {string} colour
   */
  label(point, text, colour) {
    const [context, { x, y: feet }] = [this.#context, this.#viewport.toPixel(point)];
    const half = context.measureText(text).width / 2;
    const beside = this.#labels.filter((other) => Math.abs(other.x - x) < other.half + half + 4);
    const length = this.#viewport.scale < STACKING_SCALE ? 1 : STACK_MAX;
    const places = Array.from({ length }, (_, line) => feet - this.#ringRadius - 4 - line * LINE_PIXELS);
    const y = places.find((y) => beside.every((other) => Math.abs(other.y - y) >= LINE_PIXELS - 1));
    if (y === undefined) return;
    this.#labels.push({ x, y, half });
    Object.assign(context, { strokeStyle: "#0e1322", lineWidth: 3, fillStyle: colour, direction: directionOf(text) });
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }

  /**
   * @param {Point} point
   * @param {string} colour
   * @param {number} [size]
   */
  ring(point, colour, size = 1) {
    this.#circle(point, size * this.#ringRadius, colour);
  }

  /**
   * @param {Area} area
   * @param {string} colour
   */
  area(area, colour) {
    this.#context.setLineDash([7, 5]);
    this.#circle(area, area.radius * this.#viewport.scale, colour);
    this.#context.setLineDash([]);
    this.#context.fillStyle = `${colour}12`;
    this.#context.fill();
  }

  /**
   * Solid up to the tick, and dotted after it.
   * @param {Trail["lines"]} lines
   * @param {number} tick
   * @param {string} colour
   */
  trail(lines, tick, colour) {
    const context = this.#context;
    Object.assign(context, { strokeStyle: `${colour}aa`, lineWidth: 2 });
    for (const line of lines) {
      const walked = line.filter(([then]) => then <= tick);
      for (const part of [walked, line.slice(Math.max(0, walked.length - 1))]) {
        context.setLineDash(part === walked ? [] : [2, 5]);
        context.beginPath();
        for (const { x, y } of part.map(([, x, z]) => this.#viewport.toPixel({ x, z }))) context.lineTo(x, y);
        context.stroke();
      }
    }
    context.setLineDash([]);
  }

  /**
   * @param {Point} centre
   * @param {number} radius In pixels.
   * @param {string} colour
   */
  #circle(centre, radius, colour) {
    const [context, { x, y }] = [this.#context, this.#viewport.toPixel(centre)];
    Object.assign(context, { strokeStyle: colour, lineWidth: 1.5 });
    context.beginPath();
    context.arc(x, y, radius, 0, TAU);
    context.stroke();
  }
}
