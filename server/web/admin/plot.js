// A small plot of the last two minutes.

import { contextOf } from "../art/pen.js";
import { element, setText } from "../dom.js";

const SPAN_MS = 120000;
/** Samples come every second. Further apart than this, nothing is known of the time between them. */
const GAP_MS = 4000;

export class Plot {
  /** @type {{atMs: number, values: number[]}[]} */
  #samples = [];
  #colours;
  #canvas = element("canvas");
  #reading = element("b");

  /**
   * @param {HTMLElement} parent
   * @param {string} title
   * @param {string[]} colours One for each series.
   */
  constructor(parent, title, colours) {
    this.#colours = colours;
    parent.append(element("figure", "", element("figcaption", "", title, this.#reading), this.#canvas));
  }

  /**
   * @param {number[]} values
   * @param {string} reading
   */
  add(values, reading) {
    const nowMs = performance.now();
    this.#samples = [...this.#samples.filter(({ atMs }) => nowMs - atMs < SPAN_MS), { atMs: nowMs, values }];
    setText(this.#reading, reading);
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = contextOf(this.#canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    const top = roundedUp(1.1 * Math.max(...this.#samples.flatMap((sample) => sample.values)));
    /** @param {number} atMs */
    const across = (atMs) => width * (1 - (nowMs - atMs) / SPAN_MS);
    for (const run of unbrokenRuns(this.#samples)) {
      this.#colours.forEach((colour, series) => {
        context.beginPath();
        for (const { atMs, values } of run) context.lineTo(across(atMs), (height - 1) * (1 - values[series] / top));
        Object.assign(context, { strokeStyle: colour, fillStyle: `${colour}22`, lineWidth: 1.5, lineJoin: "round" });
        context.stroke();
        context.lineTo(across(run[run.length - 1].atMs), height);
        context.lineTo(across(run[0].atMs), height);
        context.fill();
      });
    }
    Object.assign(context, { font: "10px system-ui, sans-serif", fillStyle: "#a3aec4" });
    context.fillText(String(top), 4, 11);
  }
}

/**
 * @template {{atMs: number}} Sample
 * @param {Sample[]} samples
 */
function unbrokenRuns(samples) {
  const starts = [...samples.keys()].filter(
    (index) => index === 0 || samples[index].atMs - samples[index - 1].atMs > GAP_MS,
  );
  return starts.map((start, run) => samples.slice(start, starts[run + 1]));
}

/**
 * The next of 1, 2, 5, 10, 20 and so on.
 * @param {number} value
 */
function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}
