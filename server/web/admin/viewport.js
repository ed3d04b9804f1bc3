// Panning and zooming a canvas, by pointer, wheel, two fingers or keys.

/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @typedef {{x: number, y: number}} Pixel */

/** In CSS pixels to a unit. */
const [SCALE_MIN, SCALE_MAX] = [0.02, 40];
/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 4;
const PAN_KEYS = new Map(
  Object.entries({ ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }),
);

export class Viewport {
  scale = 1;
  centre = { x: 0, z: 0 };
  /** @type {((from: Point, to: Point, isDone: boolean) => void) | null} While it is set, a drag goes to it. */
  onStroke = null;
  #strokeStart = { x: 0, z: 0 };
  #canvas;
  #onChange;
  /** @type {Map<number, Pixel>} */
  #presses = new Map();
  #dragged = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onChange
   * @param {(point: Point) => void} onClick
   */
  constructor(canvas, onChange, onClick) {
    this.#canvas = canvas;
    this.#onChange = onChange;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#presses.set(event.pointerId, pixelOf(event));
      this.#dragged = 0;
      this.#strokeStart = this.toGround(pixelOf(event));
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointercancel", (event) => this.#presses.delete(event.pointerId));
    canvas.addEventListener("pointerup", (event) => {
      if (!this.#presses.delete(event.pointerId)) return;
      const [point, isClick] = [this.toGround(pixelOf(event)), this.#dragged < CLICK_SLACK];
      if (this.onStroke) this.onStroke(this.#strokeStart, isClick ? this.#strokeStart : point, true);
      else if (isClick) onClick(point);
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-150, Math.min(150, event.deltaY)) / 400), pixelOf(event));
    });
    canvas.addEventListener("keydown", ({ key }) => {
      const [x, y] = PAN_KEYS.get(key) ?? [0, 0];
      this.#pan(60 * x, 60 * y);
    });
    new ResizeObserver(onChange).observe(canvas);
  }

  get size() {
    return { width: this.#canvas.clientWidth, height: this.#canvas.clientHeight };
  }

  /**
   * @param {Point} centre
   * @param {number} span The units that must fit each way.
   */
  frame({ x, z }, span) {
    const { width, height } = this.size;
    this.centre = { x, z };
    this.scale = Math.min(width, height) / span;
    this.zoom(1);
  }

  /** @param {Point} centre */
  centreOn({ x, z }) {
    this.centre = { x, z };
    this.#onChange();
  }

  /**
   * @param {number} factor
   * @param {Pixel} [pivot] It stays over the same ground.
   */
  zoom(factor, pivot = this.toPixel(this.centre)) {
    const ground = this.toGround(pivot);
    this.scale = Math.max(SCALE_MIN, Math.min(SCALE_MAX, this.scale * factor));
    const moved = this.toPixel(ground);
    this.#pan(pivot.x - moved.x, pivot.y - moved.y);
  }

  /** @param {Point} point */
  toPixel({ x, z }) {
    const { width, height } = this.size;
    return { x: width / 2 + (x - this.centre.x) * this.scale, y: height / 2 + (z - this.centre.z) * this.scale };
  }

  /** @param {Pixel} pixel */
  toGround({ x, y }) {
    const { width, height } = this.size;
    return { x: this.centre.x + (x - width / 2) / this.scale, z: this.centre.z + (y - height / 2) / this.scale };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pan(x, y) {
    this.centre = { x: this.centre.x - x / this.scale, z: this.centre.z - y / this.scale };
    this.#onChange();
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const [from, to] = [this.#presses.get(event.pointerId), pixelOf(event)];
    if (!from) return;
    this.#presses.set(event.pointerId, to);
    this.#dragged += apart(from, to);
    const other = [...this.#presses.values()].find((press) => press !== to);
    if (other) this.zoom(apart(to, other) / Math.max(1, apart(from, other)), other);
    else if (this.onStroke) this.onStroke(this.#strokeStart, this.toGround(to), false);
    else this.#pan(to.x - from.x, to.y - from.y);
  }
}

/** @param {MouseEvent} event */
function pixelOf({ offsetX, offsetY }) {
  return { x: offsetX, y: offsetY };
}

/**
 * @param {Pixel} a
 * @param {Pixel} b
 */
function apart(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
