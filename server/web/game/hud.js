// The page around the canvas: gauges, the day, chat, and messages.

import { colourOf } from "../art/pen.js";
import { appendLine, byId, element, inputById, setText } from "../dom.js";
import { timeOfDay } from "../protocol/components.js";
import { TICKS_PER_SECOND, UNIT } from "../protocol/vocabulary.js";
import { spelledOut, titleOf } from "./wording.js";

/** @import { Client } from "../client/client.js" */
/** @import { Clock, Gauge } from "../protocol/components.js" */
/** @import { Entity } from "../protocol/replica.js" */

const CHAT_LINES_MAX = 100;
const TOAST_MS = 3000;

export class Hud {
  #client;
  #interruption = "";
  #toastTimer = 0;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    const input = inputById("chat-input");
    input.addEventListener("keydown", (event) => event.key === "Escape" && input.blur());
    byId("chat-form").addEventListener("submit", (event) => {
      event.preventDefault();
      const text = input.value.trim();
      if (text && client.act({ kind: "chat", text }) === null) return;
      input.value = "";
      input.blur();
    });
  }

  /** Shows the state of the player and of the connection. */
  refresh() {
    const { replica, counts, session, isLive } = this.#client;
    const { me, private: state } = replica;
    if (!me) return;
    setText(byId("player-name"), titleOf(me));
    showGauge("health", me.components.health);
    showGauge("sanity", state.sanity);
    showDay(state.clock, replica.tick);
    byId("whistle").hidden = !me.tags.includes("coach");
    byId("whistle").ariaPressed = String(me.tags.includes("coaching"));
    const followers = [...replica.entities.values()].filter(({ components }) => components.leader === me.id).length;
    setText(byId("followers"), followers > 0 ? `${followers} follower${followers === 1 ? "" : "s"}` : "");
    const diverged = counts.divergences > 0 ? ` · ${counts.divergences} diverged` : "";
    const roundTrip = Math.round(session?.roundTripMs ?? 0);
    setText(byId("link"), `${roundTrip} ms · ${counts.checksumsVerified} checksums verified${diverged}`);
    if (isLive) this.#interruption = "";
    const banners = [
      this.#interruption,
      (!isLive || session?.isSilent) && "Waiting for the server…",
      state.clock?.paused && "The world is paused.",
      me.tags.includes("dead") && "You have fallen. You will be back at the spawn point in a moment.",
    ];
    setText(byId("banner"), banners.find(Boolean) || "");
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

  /**
   * @param {string} from Empty for an announcement.
   * @param {string} text
   */
  addChat(from, text) {
    const speaker = element("bdi", "speaker", from);
    speaker.style.setProperty("--coat", colourOf(from));
    appendLine(byId("chat-log"), element("li", from ? "" : "announcement", speaker, text), CHAT_LINES_MAX);
  }

  startChat() {
    byId("chat-input").focus();
  }

  /** @param {string} text A message that was not sent, to be edited or sent again. */
  restoreChat(text) {
    inputById("chat-input").value ||= text;
  }

  toggleHelp() {
    byId("help").toggleAttribute("open");
  }

  /**
   * Says beside the pointer what it is on, and what a click would do.
   * @param {Entity | undefined} entity
   * @param {string | null | undefined} verb
   * @param {PointerEvent | null} pointer
   */
  point(entity, verb, pointer) {
    const tip = byId("tip");
    setText(tip, !entity ? "" : verb ? `${spelledOut(verb)} ${titleOf(entity).toLowerCase()}` : titleOf(entity));
    byId("world").classList.toggle("can-act", Boolean(verb));
    if (entity && pointer) tip.style.translate = `${pointer.clientX + 14}px ${pointer.clientY + 16}px`;
  }
}

/**
 * @param {string} id
 * @param {Gauge} [gauge]
 */
function showGauge(id, { current, max } = { current: 0, max: 0 }) {
  Object.assign(byId(id), { max: max || 1, value: current });
  setText(byId(`${id}-value`), String(Math.ceil(current / UNIT)));
}

/**
 * @param {Clock | undefined} clock
 * @param {number} tick
 */
function showDay(clock, tick) {
  const length = clock ? clock.daylight + clock.dusk + clock.night : 0;
  byId("day").hidden = length === 0;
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
