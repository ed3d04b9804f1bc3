// The players who are away, and who is banned or muted. Both are of the present, whatever moment the map shows.

import { inputById } from "../dom.js";
import { fetchPeople } from "./api.js";
import { List } from "./list.js";
import { clockTime } from "./times.js";

/** @import { Sanction } from "./api.js" */

export const PARTICIPLES = { ban: "banned", mute: "muted" };

/** @param {Sanction} sanction */
export function termsOf({ kind, until, reason }) {
  const length = until === null ? "for good" : `until ${clockTime(until * 1000)}`;
  return `${PARTICIPLES[kind]} ${length}${reason && `: ${reason}`}`;
}

/** @param {Sanction} sanction */
export function subjectOf({ name, addresses }) {
  return name ?? addresses ?? "";
}

export class People {
  /** @type {Map<string, Sanction[]>} By name or address. Of each kind, only the one that ends last. */
  #sanctions = new Map();
  #lists = { away: new List("away"), sanctions: new List("sanctions") };
  #onPick;
  #onLift;

  /**
   * @param {(name: string) => void} onPick
   * @param {(sanction: Sanction) => void} onLift
   */
  constructor(onPick, onLift) {
    this.#onPick = onPick;
    this.#onLift = onLift;
  }

  /** @param {string | undefined} name */
  sanctionsOn(name) {
    return this.#sanctions.get(name ?? "") ?? [];
  }

  /** @param {string | undefined} name */
  standingOf(name) {
    return this.sanctionsOn(name).map(({ kind }) => PARTICIPLES[kind]);
  }

  async refresh() {
    const search = inputById("search").value;
    const { away, away_count: count, sanctions } = await fetchPeople(search);
    const endOf = (/** @type {Sanction} */ { until }) => until ?? Number.MAX_SAFE_INTEGER;
    this.#sanctions.clear();
    for (const each of sanctions.sort((a, b) => endOf(b) - endOf(a))) {
      const longer = this.sanctionsOn(subjectOf(each));
      if (longer.every(({ kind }) => kind !== each.kind)) this.#sanctions.set(subjectOf(each), [...longer, each]);
    }

    const awayRows = away.map(({ name, last_seen: seen }) => ({
      key: name,
      title: name,
      detail: [...this.standingOf(name), ...(seen ? [`seen ${clockTime(seen * 1000)}`] : [])].join(" · "),
      pick: () => this.#onPick(name),
    }));
    this.#lists.away.show(awayRows, search, count - away.length);
    const sanctionRows = [...this.#sanctions.values()].flat().map((each) => ({
      key: `${each.kind} ${subjectOf(each)}`,
      title: subjectOf(each),
      detail: termsOf(each),
      pick: () => this.#onLift(each),
    }));
    this.#lists.sanctions.show(sanctionRows, search);
  }
}
