// The whole world from above.

import { TAU, contextOf } from "../art/pen.js";
import { distance } from "../coldflame/protocol/motion.js";
import { TICKS_PER_SECOND, UNIT } from "../coldflame/protocol/vocabulary.js";
import { isolated } from "../text.js";
import { Ground } from "./ground.js";
import { colourOf } from "./kinds.js";
import { AWAKE_COLOUR, MARKS, Marks } from "./marks.js";
import { Overlay } from "./overlay.js";
import { countdown } from "./times.js";
import { Viewport } from "./viewport.js";

/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Area, Chart, EntityRow, HistoryEvent, Trail } from "./api.js" */
/** @import { Mark } from "./marks.js" */

const GOLD = "#ffd66b";
/** Awake ground, where it has tiles. */
const AWAKE_VEIL = "#8fe3ff1c";
const CLICK_PIXELS = 12;
/** From this many pixels to a unit, there is room for a mod's picture, and for a name. */
const [PICTURE_SCALE, NAMING_SCALE] = [9, 13];
/** How long an event is marked, while the past is played. */
const EVENT_TICKS = 1.5 * TICKS_PER_SECOND;

export class WorldMap {
  /** @type {number | null} */
  selected = null;
  /** @type {Area | null} */
  area = null;
  /** @type {Trail | null} */
  trail = null;
  /** @type {HistoryEvent[]} */
  events = [];
  /** @type {(Point & {name?: string, zone?: string}) | null} Where the selected player, who is away, will come back. */
  absentee = null;
  marks = new Marks();
  ground = new Ground(() => this.redraw());
  viewport;
  /** @type {Chart | null} */
  #chart = null;
  /** @type {Map<Mark, EntityRow[]>} */
  #rowsByMark = new Map();
  #context;
  #isDrawDue = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(id: number | null) => void} onPick
   * @param {() => void} onMove
   */
  constructor(canvas, onPick, onMove) {
    this.#context = contextOf(canvas);
    this.viewport = new Viewport(
      canvas,
      () => {
        this.redraw();
        onMove();
      },
      (point) => onPick(this.#entityNear(point)),
    );
  }

  /** The name of the zone that it shows. */
  get zone() {
    return this.#chart?.zone;
  }

  /** @param {Chart} chart */
  show(chart) {
    const isFirst = chart.zone !== this.zone;
    this.#chart = chart;
    this.ground.show(chart);
    this.#rowsByMark = this.marks.sort(chart);
    if (isFirst) this.frameAll();
    this.redraw();
  }

  /** A zone with no map may have no edges, so it goes by what is in it. */
  frameAll() {
    if (this.ground.grid) {
      const { origin, tileSize, width, height } = this.ground.grid;
      const [wide, tall] = [width, height].map((squares) => (squares * tileSize) / UNIT);
      return this.viewport.frame(
        { x: origin.x / UNIT + wide / 2, z: origin.z / UNIT + tall / 2 },
        1.05 * Math.max(wide, tall),
      );
    }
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
      for (const [id, , x, z] of rows) {
        // From far off, a click is more likely meant for what lives than for the trees around it.
        const far = distance(point, { x, z }) * (mark.isScenery ? 1 : 0.5);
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
    for (const [mark, rows] of this.#rowsByMark) {
      const radius = Math.max(mark.pixels, mark.units * scale);
      const isNamed = scale >= NAMING_SCALE && mark !== MARKS.player && mark !== MARKS.vault;
      for (const [, prefab, x, z, asleep] of rows) {
        const [left, top] = [origin.x + x * scale, origin.y + z * scale];
        if (left < -radius || top < -radius || left > size.width + radius || top > size.height + radius) continue;
        context.globalAlpha = asleep ? 0.6 : 1;
        context.fillStyle = mark.colour;
        const hasPicture = this.#drawMark(mark, left, top, radius);
        if (isNamed && !hasPicture)
          context.fillText(this.marks.labelOf(chart.prefabs[prefab]), left, top + radius + 12);
      }
    }
    context.globalAlpha = 1;
    this.#annotate(chart);
  }

  /**
   * @param {Mark} mark
   * @param {number} left
   * @param {number} top
   * @param {number} radius
   * @returns {boolean} Whether it was drawn as a picture.
   */
  #drawMark({ picture, isSquare }, left, top, radius) {
    const context = this.#context;
    if (picture && this.viewport.scale >= PICTURE_SCALE) {
      const zoom = (2.6 * radius) / Math.max(picture.width, picture.height);
      const [width, height] = [zoom * picture.width, zoom * picture.height];
      context.drawImage(picture, left - width / 2, top - height / 2, width, height);
      return true;
    }
    if (isSquare || radius < 2) {
      context.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
    } else {
      context.beginPath();
      context.arc(left, top, radius, 0, TAU);
      context.fill();
    }
    return false;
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
    if (!this.ground.grid) context.fillRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
    // Dimmed, so that the marks stand out.
    context.globalAlpha = 0.55;
    this.ground.draw(context, this.viewport);
    context.globalAlpha = 1;
    context.fillStyle = this.ground.grid ? AWAKE_VEIL : AWAKE_COLOUR;
    for (const [x, z] of awake) {
      // On whole pixels, so that neighbours meet without a seam.
      const [west, east] = [x, x + side].map((units) => Math.round(origin.x + units * scale));
      const [north, south] = [z, z + side].map((units) => Math.round(origin.y + units * scale));
      context.fillRect(west, north, east - west, south - north);
    }
  }

  /** @param {Chart} chart */
  #annotate(chart) {
    const { tick, time, entities } = chart;
    const isHere = (/** @type {{zone?: string | null}} */ { zone }) => zone === chart.zone;
    const [players, vanishing, corpses] = [chart.players, chart.vanishing, chart.corpses].map((all) =>
      all.filter(isHere),
    );
    const { scale } = this.viewport;
    const overlay = new Overlay(this.#context, this.viewport);
    if (this.area && isHere(this.area)) overlay.area(this.area, GOLD);
    const walks = this.trail?.lines.filter((_, at) => isHere({ zone: this.trail?.zones[at] }));
    if (walks) overlay.trail(walks, tick, MARKS.lit.colour);
    const selected = entities.find(([id]) => id === this.selected);
    if (selected) overlay.ring({ x: selected[2], z: selected[3] }, MARKS.lit.colour);
    if (this.absentee && isHere(this.absentee)) {
      overlay.ring(this.absentee, MARKS.rock.colour);
      overlay.label(this.absentee, `${isolated(this.absentee.name ?? "")} (away)`, "#a3aec4");
    }
    // The first label gets the best place.
    for (const player of players.toSorted((a, b) => Number(b.id === this.selected) - Number(a.id === this.selected))) {
      overlay.label(player, player.name ?? "", player.tags.includes("coaching") ? GOLD : "#ffffff");
    }
    for (const { x, z, what, tick: then } of time ? this.events.filter(isHere) : []) {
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
