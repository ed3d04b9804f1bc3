// The chat's log and its field.

import { colourOf } from "../art/pen.js";
import { appendLine, button, byId, element, inputById, setText } from "../dom.js";
import { CHAT_CHARS_MAX } from "../coldflame/protocol/vocabulary.js";
import { lengthOf, tidiedLine, unstacked } from "../text.js";

/** @import { Client } from "../coldflame/client/client.js" */
/** @import { Notice } from "../coldflame/protocol/records.js" */

const LINES_MAX = 100;
/** The field counts down from this many characters before the limit. */
const WARNING_CHARS = 20;

export class Chat {
  #client;
  #owner = "";
  #input = inputById("chat-input");

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#input.addEventListener("keydown", (event) => event.key === "Escape" && this.#input.blur());
    this.#input.addEventListener("input", () => this.#count());
    byId("chat-form").addEventListener("submit", (event) => {
      event.preventDefault();
      const text = tidiedLine(this.#input.value);
      if (text) this.#send(text);
      this.#input.value = "";
      this.#input.blur();
      this.#count();
    });
  }

  start() {
    this.#input.focus();
  }

  /** @param {string} name Whose log it is from now on. What another was told in private goes. */
  belongTo(name) {
    if (name !== this.#owner) byId("chat-log").replaceChildren();
    this.#owner = name;
  }

  /** @param {Notice} line */
  add({ notice, from, text }) {
    const speaker = element("bdi", "speaker", unstacked(from));
    speaker.style.setProperty("--coat", colourOf(from));
    this.#append(element("li", notice === "chat" ? "" : "announcement", speaker, element("bdi", "", unstacked(text))));
  }

  /**
   * Keeps a line that did not get through, or may not have, in the log. Back in the field, it would run into the next one.
   * @param {string} text
   * @param {"unsent" | "unconfirmed"} state
   */
  keep(text, state) {
    const again = button("Send again", () => {
      line.remove();
      this.#send(text);
    });
    const doubt = state === "unconfirmed" ? [element("small", "", "unknown whether it arrived")] : [];
    const line = element("li", state, element("bdi", "", text), ...doubt, again);
    this.#append(line);
  }

  /** @param {string} text */
  #send(text) {
    if (this.#client.act({ kind: "chat", text }) === null) this.keep(text, "unsent");
  }

  /** @param {HTMLElement} line */
  #append(line) {
    appendLine(byId("chat-log"), line, LINES_MAX);
  }

  /** A line that is too long is neither cut nor sent: it stays to be edited. */
  #count() {
    const left = CHAT_CHARS_MAX - lengthOf(tidiedLine(this.#input.value));
    setText(byId("chat-left"), left <= WARNING_CHARS ? String(left) : "");
    this.#input.setCustomValidity(left < 0 ? `A line has at most ${CHAT_CHARS_MAX} characters. Cut ${-left}.` : "");
  }
}
