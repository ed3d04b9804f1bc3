// The card that opens on a thing: what it is, and what can be done with it.

import { byId, setText } from "../dom.js";
import { argumentForm } from "./arguments.js";
import { choicesFor } from "./choices.js";
import { readingsOf, stackTitle } from "./fields.js";
import { View } from "./ui/view.js";
import { factsOf } from "./wording.js";

/** @import { Client } from "../coldflame/client/client.js" */
/** @import { Node } from "../coldflame/protocol/interface.js" */
/** @import { Thing } from "../coldflame/protocol/replica.js" */
/** @import { Choice } from "./choices.js" */
/** @import { Host } from "./ui/view.js" */

/** @typedef {{clientX: number, clientY: number}} Place */
/**
 * @typedef {{id: number | null, heading: string, status: string, at: Place, form?: Node[]}} Subject
 *   With no id, it has a heading. Without a form, it lists what can be done.
 */

/** Between the card and the window's edge, or the pointer. */
const MARGIN_PX = 8;

export class Menu {
  #client;
  #onChoose;
  #card = byId("menu");
  /** @type {Subject | null} */
  #subject = null;
  /** @type {View | undefined} */
  #view;
  /** @type {Host | undefined} Set by whoever lays out the page. */
  host;

  /**
   * @param {Client} client
   * @param {(choice: Choice) => void} onChoose
   */
  constructor(client, onChoose) {
    this.#client = client;
    this.#onChoose = onChoose;
    this.#card.addEventListener("contextmenu", (event) => event.preventDefault());
    this.#card.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      this.close();
    });
  }

  get isOpen() {
    return this.#subject !== null;
  }

  /**
   * @param {Thing} thing
   * @param {Place} at
   */
  open(thing, at) {
    this.#show({ id: thing.id, heading: "", status: "", at });
    this.#card.focus();
    if ("motion" in thing) this.#client.act({ kind: "inspect", entity: thing.id });
  }

  /**
   * @param {Choice} choice
   * @param {Place} [at] Where to ask for its arguments, if not at the button.
   * @returns {Node}
   */
  buttonFor(choice, at) {
    const { action, label, schema, why } = choice;
    const run = (/** @type {HTMLElement} */ button) => this.choose(choice, at ?? placeOf(button));
    const [key, style] = [schema?.name ?? `(${action.kind} ${label})`, schema?.careful ? "danger" : "choice"];
    return { kind: "button", key, text: label, tip: schema?.description, disabled: why, style, run, children: [] };
  }

  /**
   * Does it, after asking for its arguments if it has any.
   * @param {Choice} choice
   * @param {Place} at
   */
  choose(choice, at) {
    /** @param {Choice} complete */
    const finish = (complete) => {
      this.close();
      this.#onChoose(complete);
    };
    const { action, schema, label } = choice;
    if (action.kind !== "do" || !schema?.arguments.length) return finish(choice);
    const form = argumentForm(this.#client.replica, choice, finish);
    const help = { kind: "text", key: "", text: schema.description, style: "small", children: [] };
    const piece = { kind: "piece", key: "", element: form, children: [] };
    this.#show({ id: action.target, heading: label, status: "", at, form: [help, piece] });
    return /** @type {HTMLElement} */ (form.elements[0]).focus();
  }

  close() {
    [this.#subject, this.#card.hidden] = [null, true];
  }

  /**
   * @param {number} id
   * @param {string} status The server's answer to an inspection.
   */
  addStatus(id, status) {
    if (this.#subject?.id === id) this.#subject.status = status;
  }

  refresh() {
    if (!this.#subject) return;
    const [{ replica }, { id, heading, status, at, form }] = [this.#client, this.#subject];
    const thing = replica.thing(id ?? -1);
    if (id !== null && !thing) {
      this.close();
      return;
    }
    const facts = thing && "motion" in thing ? factsOf(thing, status) : [];
    const readings = thing ? readingsOf(replica, thing.id).map(({ label, text }) => `${label}: ${text}`) : [];
    setText(byId("menu-title"), thing ? stackTitle(replica, thing) : heading);
    setText(byId("menu-facts"), [...facts, ...readings].join("\n"));
    const children = form ?? choicesFor(replica, thing).map((choice) => this.buttonFor(choice, at));
    const node = { kind: "column", key: "", children };
    if (this.#view) this.#view.update(node);
    else if (this.host) byId("menu-choices").replaceChildren((this.#view = new View(node, this.host)).element);
    const { offsetWidth: width, offsetHeight: height, style } = this.#card;
    const left = Math.min(at.clientX + MARGIN_PX, innerWidth - width - MARGIN_PX);
    const fitsBelow = at.clientY + height + 2 * MARGIN_PX < innerHeight;
    const top = fitsBelow ? at.clientY + MARGIN_PX : Math.min(at.clientY, innerHeight) - height - MARGIN_PX;
    style.translate = `${Math.max(MARGIN_PX, left)}px ${Math.max(MARGIN_PX, top)}px`;
  }

  /** @param {Subject} subject */
  #show(subject) {
    [this.#subject, this.#card.hidden, this.#view] = [subject, false, undefined];
    this.refresh();
  }
}

/**
 * A button that is pressed by a key has no pointer to go by.
 * @param {HTMLElement} opener
 * @returns {Place}
 */
export function placeOf(opener) {
  const { left, top } = opener.getBoundingClientRect();
  return { clientX: left - MARGIN_PX, clientY: top };
}
