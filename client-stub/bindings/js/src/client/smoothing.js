// Turns ticks that arrive unevenly into motion that looks even.

import { distance } from "../protocol/motion.js";
import { TICKS_PER_SECOND } from "../protocol/vocabulary.js";
import { GLIDE_DISTANCE_MAX, GLIDE_MS, GLIDE_STEPS_MAX } from "./limits.js";

/** @import { Point } from "../protocol/motion.js" */

const TICKS_PER_MS = TICKS_PER_SECOND / 1000;

/** Says which tick's frame would be arriving at any moment, if none were ever held up. */
export class TickClock {
  #offset = 0;

  /**
   * @param {number} tick
   * @param {number} nowMs When its frame arrived.
   * @param {boolean} isFirst
   */
  observe(tick, nowMs, isFirst) {
    const early = tick - this.tickAt(nowMs);
    // A frame can be late by chance but never early, so the early ones count for more.
    const isFarOut = early > 3 || early < -TICKS_PER_SECOND;
    this.#offset += early * (isFirst || isFarOut ? 1 : early > 0 ? 0.3 : 0.02);
  }

  /** @param {number} nowMs */
  tickAt(nowMs) {
    return nowMs * TICKS_PER_MS + this.#offset;
  }
}

/** Hides corrections to a position, by keeping the difference and letting it fade. */
export class Glide {
  #x = 0;
  #z = 0;
  #sinceMs = 0;

  /**
   * @param {Point} believed
   * @param {Point} corrected
   * @param {number} nowMs
   * @param {number} [speed] The walker's step.
   */
  absorb(believed, corrected, nowMs, speed = 0) {
    const shown = this.shown(believed, nowMs);
    const isTeleport = distance(shown, corrected) > Math.max(GLIDE_DISTANCE_MAX, GLIDE_STEPS_MAX * speed);
    [this.#x, this.#z] = isTeleport ? [0, 0] : [shown.x - corrected.x, shown.z - corrected.z];
    this.#sinceMs = nowMs;
  }

  /**
   * Where to draw what is truly at `point`.
   * @param {Point} point
   * @param {number} nowMs
   * @returns {Point}
   */
  shown({ x, z }, nowMs) {
    const left = Math.exp(-Math.max(0, nowMs - this.#sinceMs) / GLIDE_MS);
    return { x: x + this.#x * left, z: z + this.#z * left };
  }
}
