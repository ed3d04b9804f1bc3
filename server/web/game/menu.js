// The card that opens on a thing: what it is, and what can be done with it.

import { button, byId, element, setText } from "../dom.js";
import { factsOf, titleOf } from "./wording.js";

/** @import { Client } from "../client/client.js" */
/** @import { Choice } from "./choices.js" */

/** Between the card and the window's edge, or the pointer. */
const MARGIN_PX = 8;

export class Menu {
  #client;
  #onChoose;
  #card = byId("menu");
  /** @type {{entity: number, status: string, x: number, y: number} | null} */
  #subject = null;

  /**
   * @param {Client} client
   * @param {(choice: Choice) => void} onChoose
   */
  constructor(client, onChoose) {
    this.#client = client;
    this.#onChoose = onChoose;
    this.#card.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  get isOpen() {
    return this.#subject !== null;
  }

  /**
   * @param {number} entity
   * @param {Choice[]} choices
   * @param {{clientX: number, clientY: number}} at
   */
  open(entity, choices, { clientX: x, clientY: y }) {
    this.#subject = { entity, status: "", x, y };
    const buttons = choices.map((choice) =>
      button(choice.label, () => {
        this.close();
        this.#onChoose(choice);
      }),
    );
    byId("menu-choices").replaceChildren(...buttons.map((each) => element("li", "", each)));
    this.#card.hidden = false;
    this.refresh();
    this.#card.focus();
    this.#client.act({ kind: "inspect", entity });
  }

  close() {
    [this.#subject, this.#card.hidden] = [null, true];
  }

  /**
   * @param {number} entity
   * @param {string} status The server's answer to an inspection.
   */
  addStatus(entity, status) {
    if (this.#subject?.entity === entity) this.#subject.status = status;
  }

  refresh() {
    const entity = this.#client.replica.entities.get(this.#subject?.entity ?? -1);
    if (!this.#subject || !entity) return this.close();
    const { status, x, y } = this.#subject;
    setText(byId("menu-title"), titleOf(entity));
    setText(byId("menu-facts"), factsOf(entity, status).join("\n"));
    /** @type {(wanted: number, room: number) => number} */
    const within = (wanted, room) => Math.max(MARGIN_PX, Math.min(wanted + MARGIN_PX, room - MARGIN_PX));
    const { offsetWidth, offsetHeight, style } = this.#card;
    style.translate = `${within(x, innerWidth - offsetWidth)}px ${within(y, innerHeight - offsetHeight)}px`;
    return undefined;
  }
}
