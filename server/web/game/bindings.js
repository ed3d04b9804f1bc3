// Which key, mouse button or gamepad's button does what: the page's own commands, the mods' actions, and the player's changes.

import { recall, remember } from "./preferences.js";
import { spelledOut } from "./wording.js";

/** @import { Staging } from "../coldflame/protocol/looks.js" */
/** @import { ActionSchema } from "../coldflame/protocol/schema.js" */

/**
 * @typedef {object} Command
 * @property {string} id A mod's action has its name after `do:`.
 * @property {string} label
 * @property {string[]} keys Keys go by their place on the keyboard, whatever its layout.
 * @property {ActionSchema} [action]
 */

/** @type {Command[]} */
const WALKING = [
  { id: "up", label: "Walk up", keys: ["KeyW", "ArrowUp", "PadUp"] },
  { id: "left", label: "Walk left", keys: ["KeyA", "ArrowLeft", "PadLeft"] },
  { id: "down", label: "Walk down", keys: ["KeyS", "ArrowDown", "PadDown"] },
  { id: "right", label: "Walk right", keys: ["KeyD", "ArrowRight", "PadRight"] },
];
/** @type {Command[]} */
const BUILT_IN = [
  { id: "use", label: "Use", keys: ["KeyE", "PadA"] },
  { id: "attack", label: "Attack", keys: ["KeyF", "PadX"] },
  { id: "actions", label: "List actions", keys: ["KeyC"] },
  { id: "whistle", label: "Whistle", keys: ["KeyQ"] },
];
const HELP = { id: "help", label: "Help", keys: ["KeyH"] };
/** For actions that name no button of a gamepad, so that every game can be played with one. */
const SPARE_BUTTONS = ["PadR2", "PadL2", "PadR1", "PadL1", "PadX", "PadY", "PadB"];
const KEY_NAMES = new Map(
  Object.entries({
    Mouse1: "Click",
    Mouse2: "Right click",
    Mouse3: "Middle click",
    ArrowUp: "↑",
    ArrowLeft: "←",
    ArrowDown: "↓",
    ArrowRight: "→",
  }),
);

/** @param {string} key */
export const isOfGamepad = (key) => key.startsWith("Pad");

/** @param {string} key */
export function nameOfKey(key) {
  return KEY_NAMES.get(key) ?? key.replace(/^(Key|Digit)/, "").replace(/(?<=[a-z])(?=[A-Z\d])/g, " ");
}

export class Bindings {
  /** @type {Command[]} With the keys that they have now. It is replaced whenever any changes. */
  commands = [];
  /** @type {Map<string, string[]>} */
  #chosen = new Map(Object.entries(recall("keys")).filter(([, keys]) => Array.isArray(keys)));
  /** @type {Command[]} */
  #defaults = [];
  /** @type {unknown[]} What the defaults were made from. */
  #source = [];

  /**
   * @param {ActionSchema[]} actions
   * @param {NonNullable<Staging["controls"]>} controls
   * @param {boolean} hasFights Otherwise there is nothing to attack, and nobody to whistle to.
   */
  follow(actions, { keys = true, walk_keys: walks = true }, hasFights) {
    const source = [actions, keys, walks, hasFights];
    if (source.every((part, at) => part === this.#source[at])) return;
    const own = BUILT_IN.filter(({ id }) => keys && (hasFights || id === "use" || id === "actions"));
    this.#defaults = [...commandsOf(actions), ...(walks ? WALKING : []), ...own, HELP];
    this.#source = source;
    this.#settle();
  }

  /**
   * A mod's actions come first, and several can share a key.
   * @param {string} key
   */
  commandsFor(key) {
    return this.commands.filter(({ keys }) => keys.includes(key));
  }

  /**
   * Gives a command this key in place of those of the same device, and takes it from whatever had it.
   * @param {string} id
   * @param {string} key
   */
  rebind(id, key) {
    for (const command of this.commands) {
      const { keys } = command;
      if (command.id === id)
        this.#chosen.set(id, [key, ...keys.filter((old) => isOfGamepad(old) !== isOfGamepad(key))]);
      else if (keys.includes(key))
        this.#chosen.set(
          command.id,
          keys.filter((old) => old !== key),
        );
    }
    this.#keep();
  }

  reset() {
    this.#chosen.clear();
    this.#keep();
  }

  #keep() {
    remember("keys", Object.fromEntries(this.#chosen));
    this.#settle();
  }

  #settle() {
    const all = this.#defaults.map((command) => ({ ...command, keys: this.#chosen.get(command.id) ?? command.keys }));
    const taken = new Set(all.flatMap(({ action, keys }) => (action ? keys : [])));
    this.commands = all.map((each) =>
      each.action ? each : { ...each, keys: each.keys.filter((key) => !taken.has(key)) },
    );
  }
}

/**
 * @param {ActionSchema[]} actions
 * @returns {Command[]}
 */
function commandsOf(actions) {
  const keyed = actions.filter(({ keys }) => keys?.length);
  const spare = SPARE_BUTTONS.filter((button) => !keyed.some(({ keys }) => keys?.includes(button)));
  /** @type {Map<string | undefined, string | undefined>} Actions that share a key share a button too. */
  const buttons = new Map();
  return keyed
    .filter((action) => action === keyed.find(({ name }) => name === action.name))
    .map((action) => {
      const { name, label, keys = [] } = action;
      if (!keys.some(isOfGamepad) && !buttons.has(keys[0])) buttons.set(keys[0], spare.shift());
      const button = keys.some(isOfGamepad) ? undefined : buttons.get(keys[0]);
      return { id: `do:${name}`, label: label || spelledOut(name), keys: button ? [...keys, button] : keys, action };
    });
}
