// A list of entities, whose rows stay where they are while the pointer or the focus is on them.

import { byId, element, setText } from "../dom.js";

/** @import { Summary } from "./api.js" */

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
  #describe;
  #onPick;
  /** @type {number[]} The entity of each row. */
  #shown = [];
  /** @type {string | undefined} */
  #wanted;

  /**
   * @param {string} id
   * @param {(entity: Summary) => string} describe
   * @param {(entity: Summary) => void} onPick
   */
  constructor(id, describe, onPick) {
    this.#id = id;
    this.#describe = describe;
    this.#onPick = onPick;
  }

  /**
   * Keeps the rows that it has, so that a refresh does not swallow a click.
   * @param {Summary[]} entities
   * @param {string} search
   */
  show(entities, search) {
    const [list, wanted] = [byId(this.#id), folded(search.trim())];
    const found = entities.filter((entity) => folded(titleOf(entity)).includes(wanted));
    // The pointer on one list holds them all, as a row that is added above would move it.
    if (!isHeld(byId("lists")) || wanted !== this.#wanted) this.#shown = found.slice(0, ROWS_MAX).map(({ id }) => id);
    this.#wanted = wanted;
    setText(byId(`${this.#id}-count`), String(entities.length));
    setText(
      byId(`${this.#id}-more`),
      found.length > ROWS_MAX ? `${found.length - ROWS_MAX} more. Search to find them.` : "",
    );
    while (list.childElementCount > this.#shown.length) list.lastElementChild?.remove();
    while (list.childElementCount < this.#shown.length)
      list.append(element("button", "", element("bdi"), element("small")));
    const byEntity = new Map(entities.map((entity) => [entity.id, entity]));
    list.querySelectorAll("button").forEach((row, index) => {
      const entity = byEntity.get(this.#shown[index]);
      const [title, detail] = /** @type {NodeListOf<HTMLElement>} */ (row.childNodes);
      if (entity) setText(title, titleOf(entity));
      setText(detail, entity ? this.#describe(entity) : "gone");
      row.onclick = () => entity && this.#onPick(entity);
    });
  }
}

/** @param {string} text */
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
