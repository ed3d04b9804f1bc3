// Which events the operator wants: of a player, of a kind, and within an area that is drawn on the map.

import { byId, element, inputById, setText } from "../dom.js";
import { distance } from "../coldflame/protocol/motion.js";
import { KINDS } from "./kinds.js";

/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Area, HistoryEvent, Search } from "./api.js" */
/** @import { WorldMap } from "./map.js" */

/** In units. The first takes in a vault, and the second is the most that `restore` takes. */
const [RADIUS, RADIUS_MAX] = [12, 256];
const SUGGESTIONS_MAX = 200;

export class Filter {
  #map;
  #onChange;
  /** @type {string | undefined} A name that was picked rather than typed, and so is no part of a longer one. */
  #wholeName;

  /**
   * @param {WorldMap} map
   * @param {() => void} onChange
   */
  constructor(map, onChange) {
    this.#map = map;
    this.#onChange = onChange;
    suggest("kinds", [...KINDS.keys()]);
    byId("player").addEventListener("input", () => (this.#wholeName = undefined));
    for (const id of ["player", "kind"]) byId(id).addEventListener("input", onChange);
    byId("radius").addEventListener("input", () => {
      if (map.area && inputById("radius").validity.valid) this.setArea(map.area, inputById("radius").valueAsNumber);
    });
    byId("mark-area").addEventListener("click", () => this.awaitArea(!map.viewport.onStroke));
    byId("clear-area").addEventListener("click", () => this.setArea(null));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.awaitArea(false));
  }

  /** @returns {Search} */
  get search() {
    const name = inputById("player").value.trim().normalize();
    const kinds = inputById("kind").value.split(/[\s,]+/);
    return {
      [name === this.#wholeName ? "player" : "player_has"]: name,
      what_has: kinds.filter(Boolean).join(),
      ...this.#map.area,
    };
  }

  /**
   * Starts a new search, with nothing left of the last.
   * @param {{player?: string, around?: Point | null}} wanted
   */
  startAnew({ player, around = null }) {
    this.#wholeName = player;
    inputById("player").value = player ?? "";
    inputById("kind").value = "";
    this.setArea(around);
  }

  /**
   * @param {Point | null} centre
   * @param {number} [radius]
   */
  setArea(centre, radius) {
    this.#outline(centre && circle(centre, radius));
    this.#onChange();
  }

  /** @param {boolean} isWanted Whether the next click or drag on the map marks the area. */
  awaitArea(isWanted) {
    byId("mark-area").ariaPressed = String(isWanted);
    byId("area-hint").hidden = !isWanted;
    this.#map.viewport.onStroke = isWanted ? (from, to, isDone) => this.#stroke(from, to, isDone) : null;
  }

  /** @param {HistoryEvent[]} events Their players and kinds are offered from now on. */
  learnFrom(events) {
    suggest(
      "names",
      events.flatMap(({ player }) => player ?? []),
    );
    suggest(
      "kinds",
      events.map(({ what }) => what),
    );
  }

  /**
   * @param {Point} from
   * @param {Point} to
   * @param {boolean} isDone
   */
  #stroke(from, to, isDone) {
    this.#outline(circle(from, distance(from, to) || RADIUS));
    if (!isDone) return;
    this.awaitArea(false);
    this.#onChange();
  }

  /** @param {Area | null} area */
  #outline(area) {
    this.#map.area = area && { ...area, zone: this.#map.zone };
    this.#map.redraw();
    byId("area").hidden = !area;
    if (!area) return;
    inputById("radius").valueAsNumber = area.radius;
    setText(byId("centre"), `${area.x}, ${area.z}`);
  }
}

/**
 * In whole units, which are easy to read and to type again.
 * @param {Point} centre
 */
function circle({ x, z }, radius = RADIUS) {
  return { x: Math.round(x), z: Math.round(z), radius: Math.min(RADIUS_MAX, Math.ceil(radius)) };
}

/**
 * @param {string} id
 * @param {string[]} values
 */
function suggest(id, values) {
  const list = byId(id);
  const known = new Set(Array.from(list.children, (option) => option.textContent));
  list.append(...[...new Set(values)].flatMap((value) => (known.has(value) ? [] : element("option", "", value))));
  while (list.childElementCount > SUGGESTIONS_MAX) list.firstElementChild?.remove();
}
