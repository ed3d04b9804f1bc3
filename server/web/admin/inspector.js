// The selected entity's state, and what an operator can do about it.

import { byId, element, inputById, setText } from "../dom.js";
import { titleOf } from "./list.js";

/** @import { Summary } from "./api.js" */

export class Inspector {
  /** @type {string | undefined} It outlasts the entity, so that a player who has left can still be banned. */
  player;
  /** @type {Summary | null} */
  entity = null;
  #shownJson = "";

  get isFollowing() {
    return inputById("follow").checked;
  }

  /**
   * @param {number | null} id
   * @param {string} [player]
   */
  select(id, player) {
    byId("inspector").hidden = id === null && player === undefined;
    inputById("follow").checked = false;
    setText(byId("inspected"), player ?? `Entity ${id}`);
    setText(byId("details"), "…");
    this.#shownJson = "";
    this.#offer(null, player);
  }

  /**
   * @param {(Summary & {internal?: unknown}) | null} details
   * @param {boolean} isLive
   */
  show(details, isLive) {
    const json = JSON.stringify([details, isLive]);
    // Unchanged text stays selected.
    if (json === this.#shownJson) return;
    this.#shownJson = json;
    this.#offer(details, details?.name ?? this.player);
    if (details) {
      const { id, prefab, x, z, internal, ...rest } = details;
      setText(byId("inspected"), titleOf(details));
      byId("details").replaceChildren(outline({ id, prefab, at: [x, z], ...rest, "only on the server": internal }));
    } else {
      setText(byId("details"), isLive ? "It is no longer in the world." : "It is not in the world at this moment.");
    }
  }

  /**
   * @param {Summary | null} entity
   * @param {string | undefined} player
   */
  #offer(entity, player) {
    [this.entity, this.player] = [entity, player];
    byId("about-player").hidden = player === undefined;
    inputById("events-around").disabled = !entity;
  }
}

/**
 * JSON as nested lists of terms.
 * @param {unknown} value
 * @returns {Node | string}
 */
function outline(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return String(Number(value.toFixed(3)));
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
