// Does the mods' actions whose keys or buttons are pressed: at what, how often, and with which arguments.

import { distance } from "../coldflame/protocol/motion.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { choicesFor } from "./choices.js";

/** @import { Client } from "../coldflame/client/client.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Thing } from "../coldflame/protocol/replica.js" */
/** @import { ActionSchema } from "../coldflame/protocol/schema.js" */
/** @import { Choice } from "./choices.js" */
/** @import { Menu } from "./menu.js" */
/** @import { Scene } from "./scene.js" */

/** @typedef {() => Point | null} Aim Where the player points now. Null is straight ahead. */
/** @typedef {{actions: ActionSchema[], aim: Aim, pressedAtMs: number, doneAtMs: number | null, isUp: boolean}} Trigger */

/** For an action that repeats and has no cooldown. */
const REPEAT_MS = 200;
/** A press that comes this little before a cooldown ends is kept until then. */
const EARLY_MS = 150;
/** How far a stick that is pushed all the way points. */
const STICK_REACH = 12 * UNIT;
/** How far ahead a player points on ground with no tiles. */
const AHEAD = 2 * UNIT;

export class Triggers {
  #game;
  /** @type {Map<string, Trigger>} By the key or the button that is held. */
  #held = new Map();

  /** @param {{client: Client, scene: Scene, menu: Menu}} game */
  constructor(game) {
    this.#game = game;
  }

  /**
   * @param {string} key
   * @param {ActionSchema[]} actions The first that has something to be done to is done.
   * @param {Aim} aim
   */
  press(key, actions, aim) {
    const nowMs = performance.now();
    this.#held.set(key, { actions, aim, pressedAtMs: nowMs, doneAtMs: null, isUp: false });
    this.advance(nowMs);
  }

  /** @param {string} key */
  release(key) {
    const trigger = this.#held.get(key);
    if (trigger?.doneAtMs === null) trigger.isUp = true;
    else this.#held.delete(key);
  }

  releaseAll() {
    this.#held.clear();
  }

  /** @param {number} nowMs */
  advance(nowMs) {
    for (const [key, trigger] of this.#held) {
      const { actions, aim, pressedAtMs, doneAtMs, isUp } = trigger;
      const point = aim() ?? this.pointAhead();
      const choice = actions.map((action) => this.#choiceOf(action, point)).find(Boolean);
      const action = choice?.schema ?? actions[0];
      const repeats = action.repeats && !isUp;
      const isDue = doneAtMs === null || (repeats && (action.cooldown || nowMs - doneAtMs >= REPEAT_MS));
      if (choice && isDue && this.#game.client.prediction.cooldown(action.name, nowMs).seconds === 0) {
        trigger.doneAtMs = nowMs;
        if (!this.#do(choice, point)) this.#held.delete(key);
      }
      if (!repeats && (trigger.doneAtMs !== null || nowMs - pressedAtMs > EARLY_MS)) this.#held.delete(key);
    }
  }

  /** @param {Point} stick How far it is pushed, up to 1. */
  pointOf({ x, z }) {
    const here = this.#here();
    return { x: here.x + x * STICK_REACH, z: here.z + z * STICK_REACH };
  }

  /** The next square in the way that the player faces. */
  pointAhead() {
    const { me, replica } = this.#game.scene;
    const [here, far] = [this.#here(), replica.tiles?.grid.tileSize ?? AHEAD];
    return { x: here.x + far * Math.cos(me?.angle ?? 0), z: here.z + far * Math.sin(me?.angle ?? 0) };
  }

  #here() {
    return this.#game.client.prediction.position(performance.now());
  }

  /**
   * An action with a target takes the first held thing that fits, or of those in reach the nearest to the point.
   * @param {ActionSchema} action
   * @param {Point} point
   */
  #choiceOf({ name, target }, point) {
    const { replica, sprites, me } = this.#game.scene;
    /** @param {Thing} [thing] */
    const choiceFor = (thing) => choicesFor(replica, thing).find(({ schema }) => schema?.name === name);
    if (!target) return choiceFor();
    if (target.held) return [...replica.held.values()].map(choiceFor).find(Boolean);
    return [...sprites.values()]
      .filter((sprite) => me && sprite !== me && distance(sprite.at, me.at) <= target.reach)
      .sort((a, b) => distance(a.at, point) - distance(b.at, point))
      .map(({ entity }) => choiceFor(entity))
      .find(Boolean);
  }

  /**
   * Says whether it was sent, rather than put off for a form that asks for more than a point.
   * @param {Choice} choice
   * @param {Point} point
   */
  #do(choice, point) {
    const { client, scene, menu } = this.#game;
    const wanted = choice.schema?.arguments ?? [];
    if (choice.action.kind !== "do" || wanted.some(({ kind, optional }) => kind !== "point" && !optional)) {
      menu.choose(choice, { clientX: innerWidth / 2, clientY: innerHeight / 2 });
      return false;
    }
    const at = { x: Math.round(point.x), z: Math.round(point.z) };
    const values = wanted.map(({ kind }) => (kind === "point" ? at : null));
    const here = this.#here();
    if (values.includes(at) && distance(here, at) > 0) scene.me?.face(Math.atan2(at.z - here.z, at.x - here.x));
    client.act({ ...choice.action, arguments: values });
    return true;
  }
}
