// The strip under the map: a stretch of history with its events marked, and the controls that move through it.

import { contextOf } from "../art/pen.js";
import { byId, inputById, setText } from "../dom.js";
import { TICKS_PER_SECOND } from "../coldflame/protocol/vocabulary.js";
import { colourOf } from "./kinds.js";
import { clockTime, duration, timeOf } from "./times.js";

/** @import { Chart, Counts, HistoryEvent } from "./api.js" */
/** @import { Playhead } from "./playhead.js" */

const SKIP_SECONDS = 5;
/** The height of the row of single events, above the bars. */
const MARK_PIXELS = 8;

export class Timeline {
  #playhead;
  #onStretch;
  #slider = inputById("moment");
  #context = contextOf(/** @type {HTMLCanvasElement} */ (byId("marks")));
  /** @type {number | null} The last tick of the strip, or null while it keeps up with the present. */
  #end = null;
  /** @type {Counts} */
  #counts = { since: 0, until: 0, counts: [], rolled_back: [] };
  /** @type {HistoryEvent[]} */
  #events = [];

  /**
   * @param {Playhead} playhead
   * @param {() => void} onStretch The strip has gone to another stretch.
   */
  constructor(playhead, onStretch) {
    this.#playhead = playhead;
    this.#onStretch = onStretch;
    this.#slider.addEventListener("input", () => playhead.seek(this.#slider.valueAsNumber));
    byId("play").addEventListener("click", () => (playhead.isPlaying ? playhead.pause() : playhead.play()));
    byId("back").addEventListener("click", () => playhead.skip(-SKIP_SECONDS));
    byId("forward").addEventListener("click", () => playhead.skip(SKIP_SECONDS));
    byId("live").addEventListener("click", () => playhead.seek(null));
    byId("speed").addEventListener("change", () => (playhead.speed = Number(inputById("speed").value)));
    byId("span").addEventListener("change", () => {
      this.#centre();
      this.refresh();
    });
    new ResizeObserver(() => this.#draw()).observe(this.#context.canvas);
  }

  /** The ticks that the strip covers. */
  get stretch() {
    const { first_tick: first, last_tick: last } = this.#playhead.range;
    const until = this.#end ?? last;
    return { since: Math.max(first, until - this.#spanTicks), until };
  }

  get #spanTicks() {
    return Number(inputById("span").value) * TICKS_PER_SECOND;
  }

  /** Follows the playhead, and history as it grows. */
  refresh() {
    const { tick, range, isPlaying } = this.#playhead;
    const isInView = tick === null ? this.#end === null : tick >= this.stretch.since && tick <= (this.#end ?? Infinity);
    if (!isInView) this.#centre();
    const { since, until } = this.stretch;
    Object.assign(this.#slider, { min: since, max: until, value: tick ?? until });
    setText(byId("since"), clockTime(timeOf(since, range)));
    setText(byId("until"), this.#end === null ? "now" : clockTime(timeOf(until, range)));
    byId("play").ariaLabel = isPlaying ? "Pause" : "Play";
    byId("desk").classList.toggle("past", tick !== null);
    for (const id of ["live", "forward", "roll-back", "restore-area", "restore-player"]) {
      inputById(id).disabled = tick === null;
    }
    this.#draw();
  }

  /** @param {Chart} chart The one on the map, which can lag behind the playhead. */
  showMoment({ time }) {
    const ago = (/** @type {string} */ time) => (this.#playhead.range.clock.slice(-1)[0][1] - Date.parse(time)) / 1000;
    this.say(time ? `${clockTime(time)} · ${duration(ago(time))} ago` : "Live");
  }

  /** @param {string} text */
  say(text) {
    setText(byId("when"), text);
    this.#slider.ariaValueText = text;
  }

  /**
   * @param {Counts} counts
   * @param {HistoryEvent[]} events
   */
  mark(counts, events) {
    [this.#counts, this.#events] = [counts, events];
    this.#draw();
  }

  #centre() {
    const { tick, range } = this.#playhead;
    const end = Math.max((tick ?? Infinity) + this.#spanTicks / 2, range.first_tick + this.#spanTicks);
    this.#end = end < range.last_tick ? end : null;
    this.#onStretch();
  }

  #draw() {
    const [context, { since, until }] = [this.#context, this.stretch];
    const { clientWidth: width, clientHeight: height } = context.canvas;
    Object.assign(context.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    /** @param {number} tick */
    const across = (tick) => (width * (tick - since)) / Math.max(1, until - since);
    const { counts, since: start, until: end } = this.#counts;
    const [left, step, most] = [across(start), (across(end) - across(start)) / counts.length, Math.max(4, ...counts)];
    context.fillStyle = "#ff8a7a30";
    for (const [from, to] of this.#counts.rolled_back)
      context.fillRect(across(from), 0, across(to) - across(from), height);
    context.fillStyle = "#5d7196";
    counts.forEach((count, index) => {
      // By the root, so that one event still shows beside a thousand.
      const tall = count && Math.max(2, (height - MARK_PIXELS - 3) * Math.sqrt(count / most));
      context.fillRect(left + index * step, height - tall, Math.max(1, step - 1), tall);
    });
    for (const { tick, what } of this.#events) {
      context.fillStyle = colourOf(what);
      context.fillRect(across(tick) - 1, 1, 2, MARK_PIXELS);
    }
  }
}
