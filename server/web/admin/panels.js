// The figures and lists beside the map.

import { byId, inputById, setText } from "../dom.js";
import { List, titleOf } from "./list.js";
import { Plot } from "./plot.js";
import { countdown, duration } from "./times.js";

/** @import { Chart, Progress, Status, Summary } from "./api.js" */

export class Panels {
  #lists = { players: new List("players"), vanishing: new List("vanishing"), corpses: new List("corpses") };
  #onPick;
  #standingOf;
  /** @type {Chart | null} */
  #chart = null;
  #tickTime = new Plot(byId("plots"), "Tick time, ms", ["#8fe3ff", "#ffd66b"]);
  #players = new Plot(byId("plots"), "Players connected", ["#9df0b0"]);
  #bandwidth = new Plot(byId("plots"), "Sent, kB/s", ["#b79cf5"]);
  /** @type {{bytes: number, atMs: number} | null} */
  #sent = null;

  /**
   * @param {(entity: Summary) => void} onPick
   * @param {(name: string | undefined) => string[]} standingOf Whether a player is banned or muted, in words.
   */
  constructor(onPick, standingOf) {
    this.#onPick = onPick;
    this.#standingOf = standingOf;
    byId("search").addEventListener("input", () => this.#chart && this.showChart(this.#chart));
  }

  /**
   * @param {Status} status
   * @param {Progress[]} progress
   */
  showStatus(status, progress) {
    const {
      name,
      players,
      ticks_late: late,
      tick_ms: { p50, p99 },
      bytes_sent: bytes,
      shutdown_in_seconds: secondsLeft,
      storage,
    } = status;
    const troubles = [
      storage.error &&
        `Saving is failing. The last save was ${Math.round(storage.last_save_age_seconds)} s ago: ${storage.error}`,
      status.overloaded && `The server is overloaded, and sends only ${status.send_rate} frames a second.`,
      secondsLeft !== null && `The server shuts down in ${duration(secondsLeft)}.`,
    ];
    setText(byId("progress"), progress.map(({ what, percent }) => `${what}: ${percent}%`).join(" · "));
    setText(byId("trouble"), troubles.filter(Boolean).join("\n"));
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
  showChart(chart) {
    const { tick, paused, entities, corpses, corpse_limit: limit, sources } = (this.#chart = chart);
    const awake = entities.filter(([, , , , asleep]) => !asleep).length;
    const [ticks, all, some] = [tick, entities.length, awake].map((count) => count.toLocaleString("en"));
    setText(byId("totals"), `${paused ? "paused at " : ""}tick ${ticks} · ${all} entities · ${some} awake`);
    this.#showList("players", chart.players, (player) =>
      [...this.#standingOf(player.name), ...vitals(player)].join(" · "),
    );
    this.#showList("vanishing", chart.vanishing, (each) => countdown(each.vanishes_in_ticks));
    this.#showList("corpses", corpses, (each) =>
      each.tags.includes("eroding") ? "eroding" : each.sources?.join(", ") || "no source",
    );
    setText(byId("corpses-limit"), `of ${limit}`);
    Object.assign(byId("corpses-meter"), { max: limit, high: 0.9 * limit, value: corpses.length });
    /** @param {string} source */
    const held = (source) => `${source} holds ${corpses.filter((each) => each.sources?.includes(source)).length}`;
    setText(byId("sources"), sources.map(held).join(" · ") || "There is no persist source.");
  }

  /**
   * @param {"players" | "vanishing" | "corpses"} id
   * @param {Summary[]} entities
   * @param {(entity: Summary) => string} describe
   */
  #showList(id, entities, describe) {
    const rows = entities.map((entity) => ({
      key: entity.id,
      title: titleOf(entity),
      detail: describe(entity),
      pick: () => this.#onPick(entity),
    }));
    this.#lists[id].show(rows, inputById("search").value);
  }
}

/**
 * Those that this game's players have.
 * @param {Summary} player
 */
function vitals({ health, sanity }) {
  return Object.entries({ health, sanity }).flatMap(([name, points]) =>
    points === undefined ? [] : `${Math.ceil(points)} ${name}`,
  );
}
