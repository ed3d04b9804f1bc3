// Gamepads, which browsers only let a page poll. All that are plugged in act as one.

/** @import { Point } from "../coldflame/protocol/motion.js" */

/** In the order of the standard layout. */
const BUTTONS = "A B X Y L1 R1 L2 R2 Select Start L3 R3 Up Down Left Right".split(" ").map((name) => `Pad${name}`);
/** A worn stick rests this far from its middle. */
const DEAD_ZONE = 0.25;

export class Gamepads {
  /** @type {Point | null} How far each stick is pushed, up to 1 each way. */
  left = null;
  /** @type {Point | null} */
  right = null;
  /** @type {Set<string>} */
  #pressed = new Set();

  /** Gives the buttons that have gone down and up since the last time. */
  poll() {
    // A page on plain HTTP, or in another's frame, may not be allowed any.
    let pads = /** @type {Gamepad[]} */ ([]);
    try {
      pads = navigator.getGamepads().filter((pad) => pad !== null);
    } catch {
      // It then has none.
    }
    const before = this.#pressed;
    this.#pressed = new Set(BUTTONS.filter((_, index) => pads.some(({ buttons }) => buttons[index]?.pressed)));
    [this.left, this.right] = [0, 2].map((axis) => {
      const sticks = pads.map(({ axes }) => ({ x: axes[axis] ?? 0, z: axes[axis + 1] ?? 0 }));
      return sticks.find(({ x, z }) => Math.hypot(x, z) > DEAD_ZONE) ?? null;
    });
    return {
      down: [...this.#pressed].filter((button) => !before.has(button)),
      up: [...before].filter((button) => !this.#pressed.has(button)),
    };
  }
}
