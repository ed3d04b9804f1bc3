// The figures and lists beside the map.

import { byId, element, setText } from "../dom.js";
import { MARKS, countdown } from "./map.js";
import { Plot } from "./plot.js";

/** @import { Chart, Status, Summary } from "./api.js" */

/** The map shows the rest. */
const ROWS_MAX = 200;

export class Panels {
  #onPick;
  #tickTime = new Plot(byId("plots"), "Tick time, ms", ["#8fe3ff", "#ffd66b"]);
  #players = new Plot(byId("plots"), "Players connected", ["#9df0b0"]);
  #bandwidth = new Plot(byId("plots"), "Sent, kB/s", ["#b79cf5"]);
  /** @type {{bytes: number, atMs: number} | null} */
  #sent = null;

  /** @param {(entity: Summary) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
    for (const [name, { colour }] of [
      ...Object.entries(MARKS),
      /** @type {const} */ (["awake", { colour: "#3a6a78" }]),
    ]) {
      const key = element("li", "", name);
      key.style.setProperty("--mark", colour);
      byId("legend").append(key);
    }
  }

  /** @param {Status} status */
  showStatus({ name, players, ticks_late: late, tick_ms: { p50, p99 }, bytes_sent: bytes }) {
    setText(byId("server-name"), name);
    this.#tickTime.add([p50, p99], `p50 ${p50.toFixed(2)} · p99 ${p99.toFixed(2)} · ${late} late`);
    this.#players.add([players], String(players));
    const [before, atMs] = [this.#sent, performance.now()];
    this.#sent = { bytes, atMs };
    // A restart sets the count back.
    const rate = before ? Math.max(0, bytes - before.bytes) / (atMs - before.atMs) : null;
    if (rate !== null) this.#bandwidth.add([rate], rate.toFixed(1));
  }

  /** @param {Chart} chart */
  showChart({ tick, paused, entities, players, vanishing, corpses, corpse_limit: limit, sources }) {
    const awake = entities.filter(([, , , , asleep]) => !asleep).length;
    const [ticks, all, some] = [tick, entities.length, awake].map((count) => count.toLocaleString("en"));
    setText(byId("totals"), `${paused ? "paused at " : ""}tick ${ticks} · ${all} entities · ${some} awake`);
    this.#list(
      "players",
      players,
      ({ health = 0, sanity = 0 }) => `${Math.ceil(health)} health · ${Math.ceil(sanity)} sanity`,
    );
    this.#list("vanishing", vanishing, (each) => countdown(each.vanishes_in_ticks));
    this.#list("corpses", corpses, (each) =>
      each.tags.includes("eroding") ? "eroding" : each.sources?.join(", ") || "no source",
    );
    setText(byId("corpses-limit"), `of ${limit}`);
    Object.assign(byId("corpses-meter"), { max: limit, high: 0.9 * limit, value: corpses.length });
    /** @param {string} source */
    const held = (source) => `${source} holds ${corpses.filter((each) => each.sources?.includes(source)).length}`;
    setText(byId("sources"), sources.map(held).join(" · ") || "There is no persist source.");
  }

  /**
   * Keeps the rows that it has, so that a refresh does not swallow a click.
   * @param {string} id
   * @param {Summary[]} entities
   * @param {(entity: Summary) => string} describe
   */
  #list(id, entities, describe) {
    const [list, shown] = [byId(id), entities.slice(0, ROWS_MAX)];
    setText(byId(`${id}-count`), String(entities.length));
    while (list.childElementCount > shown.length) list.lastElementChild?.remove();
    while (list.childElementCount < shown.length) list.append(element("button", "", element("bdi"), element("small")));
    list.querySelectorAll("button").forEach((row, index) => {
      const entity = shown[index];
      const [title, detail] = /** @type {NodeListOf<HTMLElement>} */ (row.childNodes);
      setText(title, entity.name ?? `${entity.prefab} ${entity.id}`);
      setText(detail, describe(entity));
      row.onclick = () => this.#onPick(entity);
    });
  }
}
