// The selected entity's state, and what an operator can do about it.

import { button, byId, element, inputById, setText } from "../dom.js";
import { isolated } from "../text.js";
import { titleOf } from "./list.js";
import { termsOf } from "./people.js";

/** @import { Found, Sanction, State, Summary } from "./api.js" */

export class Inspector {
  /** @type {string | undefined} It outlasts the entity, whose player may leave, or travel and come back as another. */
  player;
  /** @type {State | null} */
  entity = null;
  #shownJson = "";
  #labelOf;
  #onPick;

  /**
   * @param {(prefab: string) => string} labelOf
   * @param {(id: number) => void} onPick Of something that is held.
   */
  constructor(labelOf, onPick) {
    this.#labelOf = labelOf;
    this.#onPick = onPick;
  }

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
   * @param {Found} found
   * @param {boolean} isLive
   */
  show(found, isLive) {
    const { state } = found;
    this.#offer(state, state?.name ?? this.player);
    const json = JSON.stringify([found, isLive]);
    // Unchanged text stays selected.
    if (json === this.#shownJson) return;
    this.#shownJson = json;
    const parts = [element("p", "", this.#whereabouts(found, isLive))];
    if (state) {
      const { id, prefab, x, z, internal, ...rest } = state;
      const shown = { id, prefab, at: [x, z], ...rest, held: undefined, carries: undefined, absent: undefined };
      setText(byId("inspected"), titleOf(state));
      parts.push(this.#bagOf(state), element("div", "", outline({ ...shown, "only on the server": internal })));
    }
    byId("details").replaceChildren(...parts);
  }

  /** @param {Sanction[]} sanctions Those on the player. */
  showSanctions(sanctions) {
    setText(byId("standing"), sanctions.map(termsOf).join("\n"));
    for (const kind of ["ban", "mute"]) byId(`un${kind}`).hidden = sanctions.every((each) => each.kind !== kind);
  }

  /**
   * @param {Found} found
   * @param {boolean} isLive
   */
  #whereabouts({ state, elsewhere }, isLive) {
    if (elsewhere) return `${elsewhere.travelling ? "On the way to" : "In"} the world ${isolated(elsewhere.world)}.`;
    if (state) return state.absent ? "Away. The character is kept as it left." : "";
    if (!isLive) return "It is not in the world at this moment.";
    return this.player === undefined ? "It is no longer in the world." : "They have no character.";
  }

  /** @param {State} state */
  #bagOf({ id, carries, absent }) {
    const things = carries.filter(({ holder }) => holder === id);
    // The things of a player who is away are not in the world to be looked at.
    const buttons = things.map((thing) =>
      Object.assign(
        button(`${countOf(thing)} × ${this.#labelOf(thing.prefab)}`, () => this.#onPick(thing.id)),
        { disabled: Boolean(absent) },
      ),
    );
    return element("p", "bag", ...buttons);
  }

  /**
   * @param {State | null} entity
   * @param {string | undefined} player
   */
  #offer(entity, player) {
    [this.entity, this.player] = [entity, player];
    byId("about-player").hidden = player === undefined;
    inputById("events-around").disabled = !entity;
  }
}

/**
 * A field named `count` is the size of a stack, as on the game's page.
 * @param {Summary} thing
 */
function countOf({ components = {} }) {
  return Object.values(components).find(({ count }) => typeof count === "number")?.count ?? 1;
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
