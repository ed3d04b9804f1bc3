// A page of events, newest first. Its rows stay where they are while the pointer or the focus is on them.

import { button, byId, element, setText } from "../dom.js";
import { colourOf } from "./kinds.js";
import { isHeld } from "./list.js";
import { clockTime } from "./times.js";

/** @import { HistoryEvent } from "./api.js" */

export const PAGE_EVENTS = 100;

export class EventList {
  /** @type {number | undefined} The page ends before the event of this id. */
  before;
  #id;
  #onPick;
  /** @type {Map<number, HTMLElement>} By the event's id. */
  #rows = new Map();
  #isAnotherSearch = true;

  /**
   * @param {string} id
   * @param {(event: HistoryEvent) => void} onPick
   * @param {() => void} onTurn Another page is wanted.
   */
  constructor(id, onPick, onTurn) {
    this.#id = id;
    this.#onPick = onPick;
    /** @param {number | undefined} before */
    const turn = (before) => {
      this.turnTo(before);
      onTurn();
    };
    byId(`${id}-older`).addEventListener("click", () => turn(Math.min(...this.#rows.keys())));
    byId(`${id}-newest`).addEventListener("click", () => turn(undefined));
  }

  /** @param {number} [before] Without it, to the newest page. */
  turnTo(before) {
    this.before = before;
    this.#isAnotherSearch = true;
  }

  /** @param {HistoryEvent[]} events Oldest first, and one more than a page if there are more. */
  show(events) {
    const list = byId(this.#id);
    if (this.#isAnotherSearch) list.scrollTop = 0;
    else if (this.#rows.size > 0 && (isHeld(list) || list.scrollTop > 0)) return;
    this.#isAnotherSearch = false;
    const page = events.slice(-PAGE_EVENTS).reverse();
    const rows = page.map((event) => this.#rows.get(event.id) ?? this.#rowOf(event));
    // A rollback marks rows that are there already, and its undo unmarks them.
    page.forEach((event, index) => rows[index].classList.toggle("rolled-back", event.rolled_back));
    this.#rows = new Map(page.map(({ id }, index) => [id, rows[index]]));
    if (rows.length !== list.childElementCount || rows.some((row, at) => row !== list.children[at])) {
      list.replaceChildren(...rows);
    }
    byId(`${this.#id}-older`).hidden = events.length <= PAGE_EVENTS;
    byId(`${this.#id}-newest`).hidden = this.before === undefined;
    this.say(page.length === 0 ? "There are none." : "");
  }

  /** @param {string} text */
  say(text) {
    setText(byId(`${this.#id}-note`), text);
  }

  /** @param {HistoryEvent} event */
  #rowOf(event) {
    const kind = element("i", "", event.what);
    kind.style.color = colourOf(event.what);
    const deed = element("span", "", element("bdi", "who", event.player ?? ""), " ", kind, " ");
    deed.append(element("bdi", "", event.text));
    const row = button(element("time", "", clockTime(event.time)), () => {
      for (const other of this.#rows.values()) other.ariaCurrent = String(other === row);
      this.#onPick(event);
    });
    row.dataset.kind = event.what;
    row.append(deed, element("small", "", "rolled back"));
    return row;
  }
}
