// The commands behind the buttons. Each asks first, says what came of it, and offers its undo.

import { inputById } from "../dom.js";
import { isolated } from "../text.js";
import { fetchEvents, quoted, runCommand } from "./api.js";
import { run } from "./console.js";
import { Outcome } from "./outcomes.js";
import { subjectOf, termsOf } from "./people.js";
import { ask } from "./question.js";
import { clockTime } from "./times.js";

/** @import { Area, Sanction, Share, Things } from "./api.js" */
/** @import { Details } from "./question.js" */
/** @typedef {{tick: number, time: string, isAfterPick: boolean}} Moment */

/** How many events a question looks through, and how many of their players it names. */
const [STAKES_MAX, NAMES_MAX] = [1000, 8];
/** @type {Record<"kick" | "mute" | "ban", Details & {verb: string}>} */
const SANCTIONS = {
  kick: { verb: "Kick", text: "They can join again at once.", fields: ["reason"] },
  mute: { verb: "Mute", text: "They play on, but cannot chat.", fields: ["length", "reason"] },
  ban: { verb: "Ban", text: "They are put out, and kept out.", fields: ["length", "reason"] },
};
/** Whoever has just watched the damage is easily left at a moment after it. */
const AFTER_PICK = "The event that you picked is earlier, so it is NOT undone. To undo it, cancel and pick it again.";

export class Orders {
  #labelOf;
  #onDone;

  /**
   * @param {(prefab: string) => string} labelOf
   * @param {(isRewrite: boolean) => void} onDone With true, a rollback or a restore has changed the present.
   */
  constructor(labelOf, onDone) {
    this.#labelOf = labelOf;
    this.#onDone = onDone;
  }

  /**
   * @param {keyof typeof SANCTIONS} sanction
   * @param {string} name
   */
  async impose(sanction, name) {
    const { verb, ...details } = SANCTIONS[sanction];
    if (!(await ask(verb, `${verb} ${isolated(name)}?`, details))) return;
    const [length, reason] = [inputById("length").value, inputById("reason").value.trim()];
    const words = [sanction, quoted(name), details.fields?.includes("length") && length, reason && quoted(reason)];
    await this.#carryOut(words.filter(Boolean).join(" "));
  }

  /** @param {Sanction} sanction */
  async lift(sanction) {
    const [{ kind }, subject] = [sanction, subjectOf(sanction)];
    const [title, text] = [`Lift the ${kind} on ${isolated(subject)}?`, `They are ${termsOf(sanction)}`];
    if (await ask("Lift", title, { text })) await this.#carryOut(`un${kind} ${quoted(subject)}`);
  }

  /** @param {Moment} moment */
  async rollBack({ tick, time, isAfterPick }) {
    const details = activeSince(tick).then((active) => ({
      text: paragraphs("Everyone loses all that they have done since.", active, isAfterPick && AFTER_PICK),
    }));
    const title = `Roll the whole world back to ${clockTime(time)}?`;
    if (await ask("Roll back", title, details)) await this.#carryOut(`rollback ${tick}`);
  }

  /**
   * @param {Area} area
   * @param {Moment} moment
   */
  restoreArea({ x, z, radius, zone = "main" }, { tick, time, isAfterPick }) {
    const [within, option] = zone === "main" ? ["", ""] : [` in ${isolated(zone)}`, ` --zone ${quoted(zone)}`];
    const text = `All within ${radius} units of ${x}, ${z}${within} goes back, and whatever was taken from there is taken back.`;
    const [command, title] = [
      `restore ${x} ${z} ${radius} ${tick}${option}`,
      `Restore this area to ${clockTime(time)}?`,
    ];
    return this.#restore(command, title, paragraphs(text, isAfterPick && AFTER_PICK));
  }

  /**
   * @param {string} name
   * @param {Moment} moment
   */
  restorePlayer(name, { tick, time, isAfterPick }) {
    const text = "Their character goes back, with what it held and its followers.";
    const [command, title] = [`restore ${quoted(name)} ${tick}`, `Restore ${isolated(name)} to ${clockTime(time)}?`];
    return this.#restore(command, title, paragraphs(text, isAfterPick && AFTER_PICK));
  }

  /**
   * @param {string} command
   * @param {string} title
   * @param {string} text
   * @returns {Promise<boolean>} Whether it was done.
   */
  async #restore(command, title, text) {
    try {
      if (!(await ask("Restore", title, this.#preview(command, text)))) return false;
    } catch (error) {
      new Outcome(command).fail(error instanceof Error ? error.message : String(error));
      return false;
    }
    return this.#carryOut(inputById("remake").checked ? `${command} --remake` : command);
  }

  /**
   * Who would lose and gain what, if the restore were done now.
   * @param {string} command
   * @param {string} text
   * @returns {Promise<Details>}
   */
  async #preview(command, text) {
    const { ok, error, data } = await runCommand(`${command} --dry-run`);
    if (!ok) throw new Error(error);
    const { losses = [], gains = [], left_out: leftOut = {} } = data ?? {};
    /** @type {(shares: Share[], verb: string) => string} */
    const lines = (shares, verb) =>
      shares.map(({ player, things }) => `${isolated(player)} ${verb} ${this.#listed(things)}.`).join("\n");
    const missing = this.#listed(leftOut);
    return {
      text: paragraphs(
        text,
        lines(losses, "loses") || "No player loses anything.",
        lines(gains, "gets back"),
        missing && `This cannot be taken back, so it is left out: ${missing}.`,
      ),
      fields: missing ? ["remake"] : [],
    };
  }

  /** @param {Things} things */
  #listed(things) {
    return Object.entries(things)
      .map(([prefab, count]) => `${count} × ${this.#labelOf(prefab)}`)
      .join(", ");
  }

  /** @param {string} command */
  async #carryOut(command) {
    const outcome = new Outcome(`${command} …`);
    const { ok, text, error, data } = await run(command);
    const isRewrite = data?.undo_tick !== undefined;
    const undo = data?.undo ?? (isRewrite ? `rollback ${data.undo_tick}` : null);
    if (ok) outcome.succeed(text || "done", undo ? () => this.#undo(undo, isRewrite, outcome) : undefined);
    else outcome.fail(error ?? "failed");
    this.#onDone(isRewrite);
    return ok;
  }

  /**
   * @param {string} command
   * @param {boolean} isRewrite
   * @param {Outcome} outcome
   */
  async #undo(command, isRewrite, outcome) {
    const text = `This runs: ${command}${isRewrite ? "\nWhat has happened there since is undone too." : ""}`;
    const isDone = command.startsWith("restore ")
      ? await this.#restore(command, "Undo it?", text)
      : (await ask("Undo", "Undo it?", { text })) && (await this.#carryOut(command));
    if (isDone) outcome.remove();
  }
}

/** @param {(string | false)[]} texts */
function paragraphs(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

/**
 * Whose deeds a rollback would undo.
 * @param {number} tick
 */
async function activeSince(tick) {
  const events = await fetchEvents({ since: tick }, STAKES_MAX).catch(() => []);
  const here = events.filter(({ x, rolled_back: isUndone }) => x !== null && !isUndone);
  const names = [...new Set(here.flatMap(({ player }) => player ?? []))].map(isolated);
  const more = names.length > NAMES_MAX || events.length === STAKES_MAX ? ", and others" : "";
  return names.length > 0 && `Active since then: ${names.slice(0, NAMES_MAX).join(", ")}${more}.`;
}
