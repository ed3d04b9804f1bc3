// The page around the canvas: gauges, the day, messages, and the sheets that buttons open.

import { byId, element, setText } from "../dom.js";
import { timeOfDay } from "../coldflame/protocol/components.js";
import { TICKS_PER_SECOND, UNIT, WORLD } from "../coldflame/protocol/vocabulary.js";
import { readingsOf } from "./fields.js";
import { vaultHint } from "./vault.js";
import { spelledOut, titleOf } from "./wording.js";

/** @import { Client } from "../coldflame/client/client.js" */
/** @import { Clock, Gauge } from "../coldflame/protocol/components.js" */
/** @import { Reading } from "./fields.js" */

/** Each has a section of that id, and a button. One is open at a time. */
const SHEETS = ["help", "actions"];
const HELP_SEEN_KEY = "coldflame.help-seen";
const TOAST_MS = 3000;

export class Hud {
  #client;
  #interruption = "";
  #toastTimer = 0;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    for (const sheet of SHEETS) byId(`${sheet}-button`).addEventListener("click", () => this.toggleSheet(sheet));
    byId("close-sheet").addEventListener("click", () => this.closeSheet());
  }

  /** Opens the help for somebody who has never closed it. */
  greet() {
    this.#showSheet(localStorage.getItem(HELP_SEEN_KEY) ? null : "help");
  }

  /** Shows the state of the player and of the connection. */
  refresh() {
    const { replica, counts, transport = "Offline", roundTripMs, isLive, isSilent } = this.#client;
    const { me, private: state } = replica;
    if (!me) return;
    setText(byId("player-name"), titleOf(replica, me));
    showGauge("health", me.components.health);
    showGauge("sanity", state.sanity);
    showReadings(byId("own-fields"), readingsOf(replica, me.id));
    showReadings(byId("world-fields"), readingsOf(replica, WORLD));
    showDay(state.clock, replica.tick);
    byId("whistle").hidden = !me.tags.includes("coach");
    byId("whistle").ariaPressed = String(me.tags.includes("coaching"));
    const followers = [...replica.entities.values()].filter(({ components }) => components.leader === me.id).length;
    setText(byId("followers"), followers > 0 ? `${followers} follower${followers === 1 ? "" : "s"}` : "");
    const diverged = counts.divergences > 0 ? ` · ${counts.divergences} diverged` : "";
    const reduced = replica.horizon === null ? "" : " · slow link: far things are left out";
    const link = `${transport} · ${Math.round(roundTripMs)} ms`;
    setText(byId("link"), `${link} · ${counts.checksumsVerified} checksums verified${diverged}${reduced}`);
    if (isLive) this.#interruption = "";
    const banners = [
      this.#interruption,
      (!isLive || isSilent) && "Waiting for the server…",
      state.clock?.paused && "The world is paused.",
      me.tags.includes("dead") && "You have fallen. You will be back at the spawn point in a moment.",
    ];
    setText(byId("banner"), banners.find(Boolean) || "");
    byId("leave").hidden = !this.#interruption;
    setText(byId("hint"), vaultHint(replica, me));
  }

  /** @param {string} text Shown until the next view begins. */
  interrupt(text) {
    this.#interruption = text;
  }

  /** @param {string} text */
  toast(text) {
    setText(byId("toast"), text);
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_MS);
  }

  /** @param {string} sheet */
  toggleSheet(sheet) {
    if (byId(sheet).hidden && byId(`${sheet}-button`).hidden) return;
    localStorage.setItem(HELP_SEEN_KEY, "yes");
    this.#showSheet(byId(sheet).hidden ? sheet : null);
  }

  closeSheet() {
    for (const sheet of SHEETS) if (!byId(sheet).hidden) this.toggleSheet(sheet);
  }

  /** Closes the sheet if it hides the player, as it does on a phone. */
  revealPlayer() {
    if (document.elementFromPoint(innerWidth / 2, innerHeight / 2)?.closest("#sheet")) this.closeSheet();
  }

  /** @param {string | null} shown */
  #showSheet(shown) {
    byId("sheet").hidden = shown === null;
    for (const sheet of SHEETS) {
      byId(sheet).hidden = sheet !== shown;
      byId(`${sheet}-button`).ariaExpanded = String(sheet === shown);
    }
  }

  /**
   * Says what something is and what can be done with it, beside the pointer or under the thing.
   * @param {string} text
   * @param {{clientX: number, clientY: number}} [at]
   */
  showTip(text, at) {
    const tip = byId("tip");
    setText(tip, text);
    if (at) tip.style.translate = `calc(${at.clientX}px - 50%) ${at.clientY + 20}px`;
  }
}

/**
 * @param {HTMLElement} list
 * @param {Reading[]} readings
 */
function showReadings(list, readings) {
  while (list.childElementCount > readings.length) list.lastElementChild?.remove();
  while (list.childElementCount < readings.length) {
    list.append(element("label", "", element("bdi"), element("progress"), element("span")));
  }
  readings.forEach(({ label, text, share }, index) => {
    const [name, meter, value] = /** @type {HTMLCollectionOf<HTMLElement>} */ (list.children[index].children);
    setText(name, label);
    Object.assign(meter, { hidden: share === undefined, value: share ?? 0 });
    setText(value, text);
  });
}

/**
 * @param {string} id
 * @param {Gauge} [gauge]
 */
function showGauge(id, gauge) {
  byId(`${id}-gauge`).hidden = !gauge;
  if (!gauge) return;
  Object.assign(byId(id), { max: gauge.max || 1, value: gauge.current });
  setText(byId(`${id}-value`), String(Math.ceil(gauge.current / UNIT)));
}

/**
 * @param {Clock | undefined} clock
 * @param {number} tick
 */
function showDay(clock, tick) {
  const length = clock ? clock.daylight + clock.dusk + clock.night : 0;
  byId("time").hidden = length === 0;
  if (!clock || length === 0) return;
  const { phase, elapsed } = timeOfDay(clock, tick);
  const ends = { day: clock.daylight, dusk: clock.daylight + clock.dusk, night: length };
  for (const [name, ticks] of Object.entries({ dusk: ends.day, night: ends.dusk, now: elapsed })) {
    byId("dial").style.setProperty(`--${name}`, `${Math.round((360 * ticks) / length)}deg`);
  }
  const left = Math.ceil((ends[phase] - elapsed) / TICKS_PER_SECOND);
  setText(byId("phase"), spelledOut(phase));
  setText(byId("phase-left"), `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`);
}
