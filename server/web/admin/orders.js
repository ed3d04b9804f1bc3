// The commands behind the buttons. Each asks first, says what came of it, and offers its undo.

import { byId, inputById, setText } from "../dom.js";
import { isolated } from "../text.js";
import { fetchEvents, quoted } from "./api.js";
import { run } from "./console.js";
import { clockTime } from "./times.js";

/** @import { Area } from "./api.js" */
/** @typedef {{tick: number, time: string, isAfterPick: boolean}} Moment */
/** @typedef {{verb: string, title: string, text: string, fields?: string[]}} Question */

/** How many events a question looks through, and how many of their players it names. */
const [STAKES_MAX, NAMES_MAX] = [1000, 8];
const SANCTIONS = {
  kick: { verb: "Kick", text: "They can join again at once.", fields: ["reason"] },
  mute: { verb: "Mute", text: "They play on, but cannot chat.", fields: ["length", "reason"] },
  ban: { verb: "Ban", text: "They are put out, and kept out.", fields: ["length", "reason"] },
};

export class Orders {
  #onRewritten;

  /** @param {() => void} onRewritten A rollback or a restore has changed the present. */
  constructor(onRewritten) {
    this.#onRewritten = onRewritten;
    byId("close-outcome").addEventListener("click", () => (byId("outcome").hidden = true));
  }

  /**
   * @param {keyof typeof SANCTIONS} sanction
   * @param {string} name
   */
  async sanction(sanction, name) {
    const question = SANCTIONS[sanction];
    if (!(await ask({ ...question, title: `${question.verb} ${isolated(name)}?` }))) return;
    const [length, reason] = [inputById("length").value, inputById("reason").value.trim()];
    const words = [sanction, quoted(name), question.fields.includes("length") && length, reason && quoted(reason)];
    await this.#carryOut(words.filter(Boolean).join(" "), sanction === "kick" ? "" : `un${sanction} ${quoted(name)}`);
  }

  /** @param {Moment} moment */
  async rollBack(moment) {
    const { tick, time } = moment;
    const title = `Roll the whole world back to ${clockTime(time)}?`;
    const text = `Everyone loses all that they have done since. ${await stakes(moment)}`;
    if (await ask({ verb: "Roll back", title, text })) await this.#carryOut(`rollback ${tick}`);
  }

  /**
   * @param {Area} area
   * @param {Moment} moment
   */
  async restoreArea(area, moment) {
    const [{ x, z, radius }, { tick, time }] = [area, moment];
    const title = `Restore this area to ${clockTime(time)}?`;
    const text =
      `All within ${radius} units of ${x}, ${z} goes back, and whatever was taken from there is taken back. ` +
      `The rest of the world plays on. ${await stakes(moment, area)}`;
    if (await ask({ verb: "Restore", title, text })) await this.#carryOut(`restore ${x} ${z} ${radius} ${tick}`);
  }

  /**
   * @param {string} name
   * @param {Moment} moment
   */
  async restorePlayer(name, { tick, time }) {
    const title = `Restore ${isolated(name)} to ${clockTime(time)}?`;
    const text = "Their character goes back, with what it held and its followers. The rest of the world plays on.";
    if (await ask({ verb: "Restore", title, text })) await this.#carryOut(`restore ${quoted(name)} ${tick}`);
  }

  /**
   * @param {string} command
   * @param {string} [opposite] What undoes it, if the server will not say.
   */
  async #carryOut(command, opposite) {
    showOutcome(`${command} …`);
    const { ok, text, error, data } = await run(command);
    const isRewrite = data?.undo_tick !== undefined;
    const undo = ok && (isRewrite ? (data.undo ?? `rollback ${data.undo_tick}`) : opposite);
    showOutcome(error || text || "done", !ok, undo ? () => this.#undo(undo, isRewrite) : undefined);
    if (isRewrite) this.#onRewritten();
  }

  /**
   * @param {string} command
   * @param {boolean} isRewrite
   */
  async #undo(command, isRewrite) {
    const text = `This runs: ${command}${isRewrite ? "\nWhat has happened there since is undone too." : ""}`;
    if (await ask({ verb: "Undo", title: "Undo it?", text })) await this.#carryOut(command);
  }
}

/**
 * @param {Question} question
 * @returns {Promise<boolean>}
 */
function ask({ verb, title, text, fields = [] }) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
  dialog.querySelector("form")?.reset();
  setText(byId("question-title"), title);
  setText(byId("question-text"), text);
  setText(byId("confirm"), verb);
  for (const id of ["length", "reason"]) byId(`${id}-field`).hidden = !fields.includes(id);
  dialog.returnValue = "";
  dialog.showModal();
  byId("cancel").onclick = () => dialog.close();
  return new Promise((answer) => (dialog.onclose = () => answer(dialog.returnValue === "yes")));
}

/**
 * Whose deeds are at stake. Whoever has just watched the damage is easily left at a moment after it.
 * @param {Moment} moment
 * @param {Area} [area]
 */
async function stakes({ tick, isAfterPick }, area) {
  const events = await fetchEvents({ ...area, since: tick }, STAKES_MAX).catch(() => []);
  const names = [...new Set(events.flatMap(({ player }) => player ?? []))].map(isolated);
  const more = names.length > NAMES_MAX || events.length === STAKES_MAX ? ", and others" : "";
  const notes = [
    names.length > 0 && `Active there since then: ${names.slice(0, NAMES_MAX).join(", ")}${more}.`,
    isAfterPick && "The event that you picked is earlier, so it is NOT undone. To undo it, cancel and pick it again.",
  ];
  return notes.map((note) => (note ? `\n\n${note}` : "")).join("");
}

/**
 * @param {string} text
 * @param {boolean} [hasFailed]
 * @param {() => void} [undo]
 */
function showOutcome(text, hasFailed = false, undo) {
  byId("outcome").hidden = false;
  byId("outcome").classList.toggle("failed", hasFailed);
  setText(byId("outcome-text"), text);
  Object.assign(byId("undo"), { hidden: !undo, onclick: undo });
}
