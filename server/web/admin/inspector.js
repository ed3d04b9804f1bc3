// The selected entity's state, and what an operator can do about a player.

import { byId, element, inputById, setText } from "../dom.js";
import { run } from "./console.js";
import { titleOf } from "./list.js";

/** @import { Summary } from "./api.js" */

export class Inspector {
  /** @type {string | undefined} */
  #player;
  #shownJson = "";

  constructor() {
    byId("kick").addEventListener("click", () => this.#dismiss("kick", "Give a reason, if you like."));
    byId("ban").addEventListener("click", () =>
      this.#dismiss("ban", "Give a time and a reason, such as: 2h griefing. With no time, it is for good."),
    );
  }

  get isFollowing() {
    return inputById("follow").checked;
  }

  /** @param {number | null} id */
  select(id) {
    byId("inspector").hidden = id === null;
    inputById("follow").checked = false;
    setText(byId("inspected"), `Entity ${id}`);
    this.#say("…");
  }

  /** @param {(Summary & {internal?: unknown}) | null} details */
  show(details) {
    const json = JSON.stringify(details);
    // Unchanged text stays selected.
    if (json === this.#shownJson) return;
    if (details) {
      const { id, prefab, x, z, internal, ...rest } = details;
      setText(byId("inspected"), titleOf(details));
      byId("details").replaceChildren(outline({ id, prefab, at: [x, z], ...rest, "only on the server": internal }));
      this.#offer(details.name);
    } else {
      this.#say("It is no longer in the world.");
    }
    this.#shownJson = json;
  }

  /** @param {string} text */
  #say(text) {
    this.#shownJson = "";
    setText(byId("details"), text);
    this.#offer(undefined);
  }

  /** @param {string | undefined} player */
  #offer(player) {
    this.#player = player;
    byId("kick").hidden = byId("ban").hidden = player === undefined;
  }

  /**
   * @param {string} verb
   * @param {string} advice
   */
  #dismiss(verb, advice) {
    const command = `${verb} "${this.#player?.replaceAll('"', '""')}"`;
    const terms = prompt(`Really ${command}? ${advice}`);
    if (terms !== null) run(`${command} ${terms}`.trim());
  }
}

/**
 * JSON as nested lists of terms.
 * @param {unknown} value
 * @returns {Node | string}
 */
function outline(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null || typeof value !== "object") return String(value ?? "none");
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  if (entries.length === 0) return "none";
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) return value.join(", ");
  const terms = entries.flatMap(([key, item]) => [
    element("dt", "", key.replaceAll("_", " ")),
    element("dd", "", outline(item)),
  ]);
  return element("dl", "", ...terms);
}
