// How each entity is drawn on the map, and the legend that says so.

import { portraitOf } from "../art/pictures.js";
import { byId, element } from "../dom.js";

/** @import { Schema } from "../coldflame/protocol/schema.js" */
/** @import { Chart, EntityRow } from "./api.js" */

/**
 * @typedef {object} Mark
 * @property {string} name What the legend calls it.
 * @property {string} colour
 * @property {number} pixels The least radius.
 * @property {number} units The true radius.
 * @property {boolean} [isSquare]
 * @property {boolean} [isScenery] From far off, a click is not meant for it.
 * @property {HTMLCanvasElement} [picture] A mod's, for when there is room.
 */

/** Later marks are drawn over earlier ones. Those of single prefabs go before `torch`. */
export const MARKS = {
  vault: { name: "vault", colour: "#2b3350", pixels: 5, units: 10, isSquare: true },
  tree: { name: "tree", colour: "#3c7d5c", pixels: 0.7, units: 0.6, isScenery: true },
  rock: { name: "rock", colour: "#7a869e", pixels: 0.7, units: 0.8, isScenery: true },
  torch: { name: "torch", colour: "#7189bd", pixels: 1.2, units: 0.6 },
  lit: { name: "lit", colour: "#8fe3ff", pixels: 1.4, units: 1 },
  creature: { name: "creature", colour: "#f0b9c8", pixels: 1.3, units: 0.6 },
  hostile: { name: "hostile", colour: "#ff6b5c", pixels: 1.3, units: 0.6 },
  giant: { name: "giant", colour: "#ff9a3c", pixels: 4, units: 2 },
  corpse: { name: "corpse", colour: "#b79cf5", pixels: 2.4, units: 0.7 },
  player: { name: "player", colour: "#ffffff", pixels: 3, units: 0.7 },
};
export const AWAKE_COLOUR = "#1f3a45";
/** In degrees. Hues that are this far apart come round to each other as late as can be. */
const GOLDEN_ANGLE = 137.5;

export class Marks {
  /** @type {Schema["looks"]} */
  #looks = new Map();
  /** @type {Map<string, Mark>} By a prefab's id, and whether it is a building. */
  #ofPrefabs = new Map();
  /** @type {Mark[]} */
  #inLegend = [];

  /** @param {Schema} schema */
  setSchema({ looks }) {
    this.#looks = looks;
    this.#ofPrefabs.clear();
  }

  /** @param {string} prefab */
  labelOf(prefab) {
    return this.#looks.get(prefab)?.label || prefab;
  }

  /**
   * The chart's entities by their marks, in the order of drawing. The legend lists those marks.
   * @param {Chart} chart
   */
  sort(chart) {
    const buildings = new Set(chart.buildings);
    /** @type {Map<Mark, EntityRow[]>} */
    const found = new Map();
    for (const row of chart.entities) {
      const [id, prefab, , , , tags] = row;
      if (tags.includes("FX")) continue;
      const name = chart.prefabs[prefab];
      const mark = commonMark(name, tags) ?? this.#ofPrefab(prefab, name, buildings.has(id));
      if (!found.has(mark)) found.set(mark, []);
      found.get(mark)?.push(row);
    }
    const [vault, tree, rock, ...rest] = Object.values(MARKS);
    const own = [...this.#ofPrefabs.values()].sort((a, b) => a.pixels - b.pixels || a.name.localeCompare(b.name));
    const marks = [vault, tree, rock, ...own, ...rest].filter((mark) => found.has(mark));
    this.#showLegend(marks);
    return new Map(marks.map((mark) => [mark, found.get(mark) ?? []]));
  }

  /**
   * @param {number} id
   * @param {string} prefab
   * @param {boolean} isBuilding
   */
  #ofPrefab(id, prefab, isBuilding) {
    const key = `${id} ${prefab} ${isBuilding}`;
    let mark = this.#ofPrefabs.get(key);
    if (!mark) {
      const [name, hue] = [this.labelOf(prefab), Math.round(id * GOLDEN_ANGLE) % 360];
      mark = isBuilding
        ? { name, colour: `hsl(${hue} 90% 68%)`, pixels: 2, units: 0.7, isSquare: true }
        : { name, colour: `hsl(${hue} 35% 52%)`, pixels: 0.8, units: 0.6, isScenery: true };
      const [look, made] = [this.#looks.get(prefab), mark];
      if (look) portraitOf(look).then((picture) => (made.picture = picture));
      this.#ofPrefabs.set(key, mark);
    }
    return mark;
  }

  /** @param {Mark[]} marks */
  #showLegend(marks) {
    if (marks.length === this.#inLegend.length && marks.every((mark, at) => mark === this.#inLegend[at])) return;
    this.#inLegend = marks;
    const awake = { name: "awake ground", colour: AWAKE_COLOUR, isSquare: true };
    const keys = [...marks.toReversed(), awake].map(({ name, colour, isSquare }) => {
      const key = element("li", isSquare ? "square" : "", element("bdi", "", name));
      key.style.setProperty("--mark", colour);
      return key;
    });
    byId("legend").replaceChildren(...keys);
  }
}

/**
 * @param {string} prefab
 * @param {string[]} tags
 * @returns {Mark | undefined}
 */
function commonMark(prefab, tags) {
  if (tags.includes("vault")) return MARKS.vault;
  if (tags.includes("player")) return MARKS.player;
  if (tags.includes("corpse")) return MARKS.corpse;
  if (tags.includes("creature")) {
    if (tags.includes("epic")) return MARKS.giant;
    return tags.includes("hostile") ? MARKS.hostile : MARKS.creature;
  }
  if (tags.includes("turnedon")) return MARKS.lit;
  if (tags.includes("enabled") || prefab.endsWith("torch")) return MARKS.torch;
  return prefab === "tree" || prefab === "rock" ? MARKS[prefab] : undefined;
}
