// What a mouse or fingers on the canvas mean.

/**
 * @typedef {object} Listener
 * @property {(pointer: MouseEvent) => boolean} onButton A mouse's button is down. Says whether an action has taken it.
 * @property {(pointer: MouseEvent) => boolean} onTap Says whether it fell on the ground, where a drag can follow it.
 * @property {(pointer: MouseEvent) => boolean} onAsk A right click or a long press. Says whether it fell on anything.
 * @property {() => void} onPinch A second finger has landed.
 * @property {(steps: number) => void} onZoom Outwards.
 */

const LONG_PRESS_MS = 450;
/** A finger that moves less than this many pixels has not moved. */
const TAP_SLACK = 12;
/** A press this soon after one on a button, and at the same place, is the second half of a double click. */
const DOUBLE_CLICK_MS = 500;
/** Fingers zoom by a step whenever their distance changes by this factor. */
const PINCH_STEP = 1.25;
/** A trackpad sends many small turns of the wheel. */
const WHEEL_INTERVAL_MS = 200;

export class Gestures {
  /** @type {MouseEvent | null} The mouse, or a finger that is dragging. */
  pointer = null;
  isDragging = false;
  #listener;
  /** @type {Map<number, PointerEvent>} */
  #fingers = new Map();
  /** @type {{start: PointerEvent, timer: number} | null} A finger that may yet tap, drag, ask or pinch. */
  #undecided = null;
  /** @type {PointerEvent | null} The last press, if it was not on the canvas. */
  #pressedElsewhere = null;
  #pinchedApart = 0;
  #wheeledAtMs = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Listener} listener
   */
  constructor(canvas, listener) {
    this.#listener = listener;
    addEventListener("pointerdown", (event) => event.target !== canvas && (this.#pressedElsewhere = event), true);
    canvas.addEventListener("pointerdown", (event) => event.pointerType === "touch" && this.#touch(event));
    // Pointer events tell only of the first of several buttons.
    canvas.addEventListener("mousedown", (event) => this.#click(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerleave", () => (this.pointer = null));
    addEventListener("pointerup", (event) => this.#up(event));
    addEventListener("pointercancel", (event) => this.#up(event));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    // The click that follows a tap would land on the menu that the tap has opened.
    canvas.addEventListener("touchend", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: true });
  }

  letGo() {
    clearTimeout(this.#undecided?.timer);
    [this.#undecided, this.isDragging] = [null, false];
  }

  /** @param {MouseEvent} event It was meant for a button that the first press has taken away. */
  #isEcho(event) {
    const first = this.#pressedElsewhere;
    return first !== null && event.timeStamp - first.timeStamp < DOUBLE_CLICK_MS && apart(first, event) <= TAP_SLACK;
  }

  /** @param {MouseEvent} event */
  #click(event) {
    this.pointer = event;
    if (this.#isEcho(event) || this.#listener.onButton(event)) return;
    if (event.button === 0) this.isDragging = this.#listener.onTap(event);
    else this.#listener.onAsk(event);
  }

  /** @param {PointerEvent} event */
  #touch(event) {
    if (this.#isEcho(event)) return;
    this.letGo();
    this.#fingers.set(event.pointerId, event);
    if (this.#fingers.size === 1) {
      this.#undecided = { start: event, timer: setTimeout(() => this.#hold(event), LONG_PRESS_MS) };
    } else {
      this.#pinchedApart = this.#fingersApart();
      this.#listener.onPinch();
    }
  }

  /** @param {PointerEvent} event */
  #hold(event) {
    this.letGo();
    if (!this.#listener.onAsk(event)) [this.pointer, this.isDragging] = [event, true];
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (this.#fingers.has(event.pointerId)) this.#fingers.set(event.pointerId, event);
    if (this.#undecided && apart(this.#undecided.start, event) > TAP_SLACK) {
      this.letGo();
      this.isDragging = true;
    }
    if (this.isDragging || event.pointerType !== "touch") this.pointer = event;
    if (this.#fingers.size !== 2) return;
    const steps = Math.trunc(Math.log(this.#pinchedApart / this.#fingersApart()) / Math.log(PINCH_STEP));
    this.#pinchedApart /= PINCH_STEP ** steps;
    this.#listener.onZoom(steps);
  }

  /** @param {PointerEvent} event */
  #up(event) {
    // A finger on the stick or a button is none of the canvas's business.
    if (event.pointerType === "touch" && !this.#fingers.has(event.pointerId)) return;
    if (this.#undecided && event.type === "pointerup") this.#listener.onTap(event);
    this.#fingers.delete(event.pointerId);
    this.letGo();
  }

  /** @param {WheelEvent} event */
  #wheel({ deltaY, timeStamp }) {
    if (timeStamp - this.#wheeledAtMs < WHEEL_INTERVAL_MS) return;
    this.#wheeledAtMs = timeStamp;
    this.#listener.onZoom(Math.sign(deltaY));
  }

  #fingersApart() {
    const [one, other] = this.#fingers.values();
    return Math.max(1, apart(one, other));
  }
}

/**
 * @param {MouseEvent} a
 * @param {MouseEvent} b
 */
function apart(a, b) {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
