// An entity as it is shown: where it seems to be, and what it is in the middle of doing.

import { lookOf } from "../art/looks.js";
import { chance, clamp } from "../art/pen.js";
import { distance } from "../coldflame/protocol/motion.js";

/** @import { Pose } from "../art/looks.js" */
/** @import { Components } from "../coldflame/protocol/components.js" */
/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { Entity } from "../coldflame/protocol/replica.js" */
/** @import { Schema } from "../coldflame/protocol/schema.js" */

const DURATIONS_MS = { strike: 280, hurt: 260, cheer: 1100, shake: 400 };
/** The ground that a walker covers in one radian of its gait. */
const GAIT_LENGTH = 420;

export class Sprite {
  /** 1 for right, −1 for left. */
  facing = 1;
  /** @type {{text: string, untilMs: number} | null} */
  speech = null;
  /** @type {Point} */
  at;
  #bornAtMs;
  #began = { strike: -Infinity, hurt: -Infinity, cheer: -Infinity, shake: -Infinity };
  #gait = 0;
  #pace = 0;
  #lever = 0;
  #fadingMs = 0;

  /**
   * @param {Entity} entity
   * @param {number} nowMs
   * @param {Schema} [schema]
   */
  constructor(entity, nowMs, schema) {
    this.entity = entity;
    this.look = lookOf(entity, schema);
    this.at = entity.motion;
    this.#bornAtMs = nowMs;
  }

  get isDead() {
    return this.has("corpse") || this.has("dead");
  }

  /** @param {string} tag */
  has(tag) {
    return this.entity.tags.includes(tag);
  }

  /**
   * @param {keyof typeof DURATIONS_MS} gesture
   * @param {number} nowMs
   */
  begin(gesture, nowMs) {
    this.#began[gesture] = nowMs;
  }

  /**
   * How strongly a gesture shows: it swells from 0 to 1 and back.
   * @param {keyof typeof DURATIONS_MS} gesture
   * @param {number} nowMs
   */
  strength(gesture, nowMs) {
    const share = clamp((nowMs - this.#began[gesture]) / DURATIONS_MS[gesture]);
    return share < 1 ? Math.sin(share * Math.PI) : 0;
  }

  /**
   * @param {string} text
   * @param {number} nowMs
   */
  say(text, nowMs) {
    this.speech = { text, untilMs: nowMs + 2200 + 45 * text.length };
  }

  /**
   * Moves it, and its animations, on.
   * @param {Point} to
   * @param {number} elapsedMs
   */
  advance(to, elapsedMs) {
    const [covered, ease] = [distance(this.at, to), 1 - Math.exp(-elapsedMs / 70)];
    // Two units a second: slower than anything walks, faster than most corrections.
    const isWalking = covered > 2 * elapsedMs;
    if (isWalking && Math.abs(to.x - this.at.x) > 0.25 * covered) this.facing = Math.sign(to.x - this.at.x);
    this.#gait += covered / GAIT_LENGTH;
    this.#pace += (Number(isWalking) - this.#pace) * ease;
    this.#lever += (Number(this.entity.components.torch?.pose === "idle_on") - this.#lever) * ease;
    this.#fadingMs = this.has("smoking") || this.has("eroding") ? this.#fadingMs + elapsedMs : 0;
    this.at = to;
  }

  /**
   * @param {number} nowMs
   * @param {Partial<Pick<Pose, "darkness" | "parent" | "isAlight">>} surroundings
   * @returns {Pose}
   */
  pose(nowMs, { darkness = 0, parent, isAlight = false }) {
    const { entity, isDead } = this;
    return {
      entity,
      parent,
      darkness,
      isAlight,
      isDead,
      seconds: isDead ? 1 : nowMs / 1000 + 100 * chance(entity.id),
      age: (nowMs - this.#bornAtMs) / 1000,
      fading: this.#fadingMs / 1000,
      gait: this.#gait,
      pace: this.#pace,
      lever: this.#lever,
      strike: this.strength("strike", nowMs),
      cheer: clamp(2.5 * this.strength("cheer", nowMs)),
      shake: this.strength("shake", nowMs),
    };
  }
}

/**
 * A sprite that no server knows of.
 * @param {number} id
 * @param {string} prefab
 * @param {number[]} place In units.
 * @param {string[]} tags
 * @param {Components} components
 */
export function prop(id, prefab, [x, z], tags = [], components = {}) {
  const motion = { x: x * 1000, z: z * 1000, speed: 0, heading: null, tick: 0 };
  return new Sprite({ id, prefab, prefabId: 0, motion, tags, components, bytes: new Uint8Array() }, 0);
}
