// A list beside the map, whose rows stay where they are while the pointer or the focus is on them.

import { byId, element, setText } from "../dom.js";

/** @import { Summary } from "./api.js" */
/** @typedef {{key: number | string, title: string, detail: string, pick: () => void}} Row */

/** A search finds the rest. */
const ROWS_MAX = 200;

/** @param {Summary} entity */
export function titleOf({ name, prefab, id }) {
  return name ?? `${prefab} ${id}`;
}

/**
 * Whether the operator is about to pick one of its rows. A finger leaves `:hover` behind, so that does not count.
 * @param {HTMLElement} list
 */
export function isHeld(list) {
  return list.matches(":has(:focus-visible)") || (list.matches(":hover") && matchMedia("(hover)").matches);
}

export class List {
  #id;
  /** @type {Row["key"][]} */
  #shown = [];
  /** @type {string | undefined} */
  #wanted;

  /** @param {string} id */
  constructor(id) {
    this.#id = id;
  }

  /**
   * Keeps the rows that it has, so that a refresh does not swallow a click.
   * @param {Row[]} rows
   * @param {string} search
   * @param {number} [leftOut] How many more the server has found.
   */
  show(rows, search, leftOut = 0) {
    const [list, wanted] = [byId(this.#id), folded(search.trim())];
    const found = rows.filter(({ title }) => folded(title).includes(wanted));
    // The pointer on one list holds them all, as a row that is added above would move it.
    if (!isHeld(byId("lists")) || wanted !== this.#wanted) this.#shown = found.slice(0, ROWS_MAX).map(({ key }) => key);
    this.#wanted = wanted;
    const more = Math.max(0, found.length - ROWS_MAX) + leftOut;
    setText(byId(`${this.#id}-count`), String(rows.length + leftOut));
    setText(byId(`${this.#id}-more`), more > 0 ? `${more} more. Search to find them.` : "");
    while (list.childElementCount > this.#shown.length) list.lastElementChild?.remove();
    while (list.childElementCount < this.#shown.length)
      list.append(element("button", "", element("bdi"), element("small")));
    const byKey = new Map(rows.map((row) => [row.key, row]));
    list.querySelectorAll("button").forEach((button, index) => {
      const row = byKey.get(this.#shown[index]);
      const [title, detail] = /** @type {NodeListOf<HTMLElement>} */ (button.childNodes);
      if (row) setText(title, row.title);
      setText(detail, row?.detail ?? "gone");
      button.onclick = row?.pick ?? null;
    });
  }
}

/** @param {string} text */
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
