// The part of the help in which a player sets the volume and changes keys.

import { button, byId, element, setText } from "../dom.js";
import { isOfGamepad, nameOfKey } from "./bindings.js";

/** @import { Bindings, Command } from "./bindings.js" */
/** @import { Channel, Speakers } from "./speakers.js" */

/** These always start a chat, close things and move the focus. */
const RESERVED_KEYS = ["Enter", "Escape", "Tab"];

export class Options {
  #bindings;
  #volumes;
  #keys = element("div", "keys");
  /** @type {Command[]} */
  #listed = [];
  /** @type {string | null} The command that takes the next key. */
  #awaited = null;

  /**
   * @param {Bindings} bindings
   * @param {Speakers} speakers
   */
  constructor(bindings, speakers) {
    this.#bindings = bindings;
    this.#volumes = element(
      "div",
      "volumes",
      slider("Sounds", "effects", speakers),
      slider("Music", "music", speakers),
    );
    const reset = button("Reset keys", () => bindings.reset());
    const keys = element("details", "", element("summary", "", "Change keys"), this.#keys, reset);
    byId("help-key").before(Object.assign(element("div", "", this.#volumes, keys), { id: "options" }));
    addEventListener("keydown", (event) => this.offer(event.code) && swallow(event), { capture: true });
    addEventListener(
      "mousedown",
      (event) => {
        // A plain click anywhere but on the world is a change of mind.
        if (event.button === 0 && !(event.target instanceof HTMLCanvasElement)) this.#await(null);
        else if (this.offer(keyOfButton(event))) swallow(event);
      },
      { capture: true },
    );
  }

  /** @param {boolean} hasSounds */
  show(hasSounds) {
    if (this.#volumes.hidden === hasSounds) this.#volumes.hidden = !hasSounds;
    if (this.#listed === this.#bindings.commands) return;
    const before = this.#listed.map(({ id, label }) => id + label).join();
    this.#listed = this.#bindings.commands;
    // The buttons stay if they can, so that the one in focus keeps it.
    if (before !== this.#listed.map(({ id, label }) => id + label).join()) {
      const rows = this.#listed.map(({ id, label }) =>
        element(
          "label",
          "",
          element("bdi", "", label),
          button("", () => this.#await(id)),
        ),
      );
      this.#keys.replaceChildren(...rows);
    }
    this.#await(null);
  }

  /**
   * Says whether a command was waiting for this key.
   * @param {string} key
   */
  offer(key) {
    if (this.#awaited === null) return false;
    if (!RESERVED_KEYS.includes(key)) this.#bindings.rebind(this.#awaited, key);
    this.#await(null);
    return true;
  }

  /** @param {string | null} awaited */
  #await(awaited) {
    this.#awaited = awaited;
    this.#keys.querySelectorAll("button").forEach((each, at) => {
      const { id, keys } = this.#listed[at];
      const names = keys.toSorted((a, b) => Number(isOfGamepad(a)) - Number(isOfGamepad(b))).map(nameOfKey);
      setText(each, id === awaited ? "Press a key…" : names.join(", ") || "None");
    });
  }
}

/** @param {MouseEvent} event Browsers count the middle button before the right one. */
export function keyOfButton({ button: number }) {
  return `Mouse${[1, 3, 2][number] ?? number + 1}`;
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * @param {string} label
 * @param {Channel} channel
 * @param {Speakers} speakers
 */
function slider(label, channel, speakers) {
  const input = Object.assign(element("input"), { type: "range", min: 0, max: 1, step: 0.05 });
  input.valueAsNumber = speakers.volumes[channel];
  input.addEventListener("input", () => speakers.setVolume(channel, input.valueAsNumber));
  return element("label", "", label, input);
}
