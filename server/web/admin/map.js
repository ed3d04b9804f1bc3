// The whole world from above.

import { TAU, contextOf } from "../art/pen.js";
import { distance } from "../protocol/motion.js";
import { TICKS_PER_SECOND } from "../protocol/vocabulary.js";
import { colourOf } from "./kinds.js";
import { Overlay } from "./overlay.js";
import { countdown } from "./times.js";
import { Viewport } from "./viewport.js";

/** @import { Point } from "../protocol/motion.js" */
/** @import { Area, Chart, EntityRow, HistoryEvent, Trail } from "./api.js" */

/** Later marks are drawn over earlier ones. `pixels` is the least radius, `units` the true one. */
export const MARKS = {
  vault: { colour: "#2b3350", pixels: 5, units: 10 },
  tree: { colour: "#3c7d5c", pixels: 0.7, units: 0.6 },
  scenery: { colour: "#7a869e", pixels: 0.7, units: 0.8 },
  torch: { colour: "#7189bd", pixels: 1.2, units: 0.6 },
  lit: { colour: "#8fe3ff", pixels: 1.4, units: 1 },
  creature: { colour: "#f0b9c8", pixels: 1.3, units: 0.6 },
  hostile: { colour: "#ff6b5c", pixels: 1.3, units: 0.6 },
  giant: { colour: "#ff9a3c", pixels: 4, units: 2 },
  corpse: { colour: "#b79cf5", pixels: 2.4, units: 0.7 },
  player: { colour: "#ffffff", pixels: 3, units: 0.7 },
};
const GOLD = "#ffd66b";
const CLICK_PIXELS = 12;
/** From this many pixels to a unit, there is room to name things. */
const NAMING_SCALE = 13;
/** How long an event is marked, while the past is played. */
const EVENT_TICKS = 1.5 * TICKS_PER_SECOND;

/**
 * @param {Chart} chart
 * @param {EntityRow} row
 * @returns {keyof typeof MARKS | null}
 */
function markOf(chart, [, prefab, , , , tags]) {
  if (tags.includes("FX")) return null;
  if (tags.includes("vault")) return "vault";
  if (tags.includes("player")) return "player";
  if (tags.includes("corpse")) return "corpse";
  if (tags.includes("creature"))
    return tags.includes("epic") ? "giant" : tags.includes("hostile") ? "hostile" : "creature";
  if (tags.includes("turnedon")) return "lit";
  if (tags.includes("enabled") || chart.prefabs[prefab].endsWith("torch")) return "torch";
  return chart.prefabs[prefab] === "tree" ? "tree" : "scenery";
}

export class WorldMap {
  /** @type {number | null} */
  selected = null;
  /** @type {Area | null} */
  area = null;
  /** @type {Trail | null} */
  trail = null;
  /** @type {HistoryEvent[]} */
  events = [];
  viewport;
  /** @type {Chart | null} */
  #chart = null;
  /** @type {Map<string | null, EntityRow[]>} */
  #rowsByMark = new Map();
  #context;
  #isDrawDue = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(id: number | null) => void} onPick
   */
  constructor(canvas, onPick) {
    this.#context = contextOf(canvas);
    this.viewport = new Viewport(
      canvas,
      () => this.redraw(),
      (point) => onPick(this.#entityNear(point)),
    );
  }

  /** @param {Chart} chart */
  show(chart) {
    const isFirst = !this.#chart;
    this.#chart = chart;
    this.#rowsByMark = new Map([...Object.keys(MARKS), null].map((mark) => [mark, []]));
    for (const row of chart.entities) this.#rowsByMark.get(markOf(chart, row))?.push(row);
    if (isFirst) this.frameAll();
    this.redraw();
  }

  /** A world may have no edges, so this goes by what is in it. */
  frameAll() {
    const reach = (this.#chart?.entities ?? []).reduce(
      (most, [, , x, z]) => Math.max(most, Math.abs(x), Math.abs(z)),
      100,
    );
    this.viewport.frame({ x: 0, z: 0 }, 2.1 * reach);
  }

  redraw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    requestAnimationFrame(() => {
      this.#isDrawDue = false;
      if (this.#chart) this.#draw(this.#chart);
    });
  }

  /** @param {Point} point */
  #entityNear(point) {
    let nearest = { id: /** @type {number | null} */ (null), far: Math.max(1, CLICK_PIXELS / this.viewport.scale) };
    for (const [mark, rows] of this.#rowsByMark) {
      for (const [id, , x, z] of mark ? rows : []) {
        // From far off, a click is more likely meant for what lives than for the trees around it.
        const far = distance(point, { x, z }) * (mark === "tree" || mark === "scenery" ? 1 : 0.5);
        if (far <= nearest.far) nearest = { id, far };
      }
    }
    return nearest.id;
  }

  /** @param {Chart} chart */
  #draw(chart) {
    const [context, { size, scale }] = [this.#context, this.viewport];
    Object.assign(context.canvas, { width: size.width * devicePixelRatio, height: size.height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
    const origin = this.viewport.toPixel({ x: 0, z: 0 });
    this.#drawGround(chart, origin);
    for (const [mark, { colour, pixels, units }] of Object.entries(MARKS)) {
      const radius = Math.max(pixels, units * scale);
      for (const [, prefab, x, z, asleep] of this.#rowsByMark.get(mark) ?? []) {
        const [left, top] = [origin.x + x * scale, origin.y + z * scale];
        if (left < -radius || top < -radius || left > size.width + radius || top > size.height + radius) continue;
        context.globalAlpha = asleep ? 0.6 : 1;
        context.fillStyle = colour;
        if (radius < 2 || mark === "vault") {
          context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
          continue;
        }
        context.beginPath();
        context.arc(left, top, radius, 0, TAU);
        context.fill();
        if (scale >= NAMING_SCALE && mark !== "player" && mark !== "vault")
          context.fillText(chart.prefabs[prefab], left, top + radius + 12);
      }
    }
    context.globalAlpha = 1;
    this.#annotate(chart);
  }

  /**
   * @param {Chart} chart
   * @param {{x: number, y: number}} origin
   */
  #drawGround({ edge, awake, cell_side: side }, origin) {
    const [context, { size, scale }] = [this.#context, this.viewport];
    const [left, top] = [Math.max(0, origin.x - edge * scale), Math.max(0, origin.y - edge * scale)];
    const [right, bottom] = [
      Math.min(size.width, origin.x + edge * scale),
      Math.min(size.height, origin.y + edge * scale),
    ];
    context.fillStyle = "#151f2e";
    context.fillRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
    context.fillStyle = "#1f3a45";
    for (const [x, z] of awake) {
      // On whole pixels, so that neighbours meet without a seam.
      const [west, east] = [x, x + side].map((units) => Math.round(origin.x + units * scale));
      const [north, south] = [z, z + side].map((units) => Math.round(origin.y + units * scale));
      context.fillRect(west, north, east - west, south - north);
    }
  }

  /** @param {Chart} chart */
  #annotate({ tick, time, players, vanishing, corpses, entities }) {
    const { scale } = this.viewport;
    const overlay = new Overlay(this.#context, this.viewport);
    if (this.area) overlay.area(this.area, GOLD);
    if (this.trail) overlay.trail(this.trail, tick, MARKS.lit.colour);
    const selected = entities.find(([id]) => id === this.selected);
    if (selected) overlay.ring({ x: selected[2], z: selected[3] }, MARKS.lit.colour);
    // The first label gets the best place.
    for (const player of players.toSorted((a, b) => Number(b.id === this.selected) - Number(a.id === this.selected))) {
      overlay.label(player, player.name ?? "", player.tags.includes("coaching") ? GOLD : "#ffffff");
    }
    for (const { x, z, what, tick: then } of time ? this.events : []) {
      if (x === null || z === null || tick < then || tick > then + EVENT_TICKS) continue;
      overlay.ring({ x, z }, colourOf(what), 1.3 + (tick - then) / EVENT_TICKS);
      overlay.label({ x, z }, what, colourOf(what));
    }
    for (const each of vanishing) {
      overlay.ring(each, GOLD);
      overlay.label(each, countdown(each.vanishes_in_ticks), GOLD);
    }
    for (const corpse of scale >= NAMING_SCALE / 4 ? corpses : []) {
      overlay.label(corpse, corpse.sources?.join(", ") ?? "", MARKS.corpse.colour);
    }
  }
}
