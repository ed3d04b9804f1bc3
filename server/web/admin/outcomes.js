// What came of the commands behind the buttons, newest first. One that can be undone stays until it is dismissed.

import { button, byId, element, setText } from "../dom.js";

/** The console's log has the commands that undo older ones. */
const KEPT_MAX = 20;

export class Outcome {
  #text = element("p");
  #dismiss = Object.assign(
    button("×", () => this.remove()),
    { ariaLabel: "Dismiss" },
  );
  #row = element("li", "row", this.#text, this.#dismiss);

  /** @param {string} text What is under way. */
  constructor(text) {
    const list = byId("outcomes");
    for (const row of list.querySelectorAll(".passing")) row.remove();
    list.prepend(this.#row);
    list.children[KEPT_MAX]?.remove();
    setText(this.#text, text);
    this.#row.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} text
   * @param {() => void} [undo]
   */
  succeed(text, undo) {
    setText(this.#text, text);
    if (undo) this.#dismiss.before(button("Undo", undo));
    else this.#row.classList.add("passing");
  }

  /** @param {string} text */
  fail(text) {
    setText(this.#text, text);
    this.#row.classList.add("failed", "passing");
  }

  remove() {
    this.#row.remove();
  }
}
