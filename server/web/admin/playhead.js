// Which moment the map shows.

import { TICKS_PER_SECOND } from "../coldflame/protocol/vocabulary.js";

/** @import { Range } from "./api.js" */

const FRAME_MS = 100;

export class Playhead {
  /** @type {number | null} Null for the present. The world at a tick is the one before that tick's events. */
  tick = null;
  speed = 1;
  /** @type {Range} */
  range = { first_tick: 0, last_tick: 0, clock: [[0, Date.now()]] };
  /** @type {number | undefined} */
  #timer;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isPlaying() {
    return this.tick === null || this.#timer !== undefined;
  }

  /**
   * Goes there and stops.
   * @param {number | null} tick
   */
  seek(tick) {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.tick = tick === null ? null : Math.max(this.range.first_tick, tick);
    this.#onChange();
  }

  /** @param {number} seconds */
  skip(seconds) {
    this.seek(Math.min(this.range.last_tick, (this.tick ?? this.range.last_tick) + seconds * TICKS_PER_SECOND));
  }

  pause() {
    this.seek(this.tick ?? this.range.last_tick);
  }

  /** Plays on until it has caught up with the present. */
  play() {
    if (this.isPlaying) return;
    this.#timer = setInterval(() => {
      this.tick = Math.round((this.tick ?? 0) + (this.speed * TICKS_PER_SECOND * FRAME_MS) / 1000);
      if (this.tick > this.range.last_tick) this.seek(null);
      else this.#onChange();
    }, FRAME_MS);
    this.#onChange();
  }
}
