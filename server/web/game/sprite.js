// An entity as it is shown: where it seems to be, and what it is in the middle of doing.

import { lookOf, scaled } from "../art/looks.js";
import { chance, clamp } from "../art/pen.js";
import { lengthOf } from "../art/pictures.js";
import { NO_LOOK, resolveLook } from "../coldflame/protocol/looks.js";
import { distance } from "../coldflame/protocol/motion.js";
import { TICKS_PER_SECOND, UNIT } from "../coldflame/protocol/vocabulary.js";

/** @import { LookSchema } from "../coldflame/protocol/looks.js" */
/** @import { Look, Pose } from "../art/looks.js" */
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
  /** The way that it faces, in radians from east towards south. */
  angle = 0;
  /** @type {Pose["direction"]} */
  direction = "down";
  /** @type {LookSchema} What its mods say of it. */
  style = NO_LOOK;
  /** @type {Look} */
  look = { width: 0, height: 0 };
  /** It is in view, and yet not drawn. */
  isHidden = false;
  /** It was made before the player's eyes, rather than walked up to. */
  isNew = false;
  /** @type {{text: string, untilMs: number} | null} */
  speech = null;
  /** @type {Point} */
  at;
  #bornAtMs;
  #began = { strike: -Infinity, hurt: -Infinity, cheer: -Infinity, shake: -Infinity };
  /** @type {{name: string, sinceMs: number} | null} What it was told to play once. */
  #played = null;
  /** What it is in otherwise. */
  #looped = { name: "", sinceMs: 0 };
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
    this.at = entity.motion;
    this.#bornAtMs = nowMs;
    this.show(entity, schema);
    const { heading } = entity.motion;
    if (heading !== null) this.face((heading * Math.PI) / 128);
  }

  /**
   * Takes on a new state of its entity, or a new schema.
   * @param {Entity} entity
   * @param {Schema} [schema]
   */
  show(entity, schema) {
    this.entity = entity;
    this.style = schema ? resolveLook(schema, entity) : NO_LOOK;
    this.look = scaled(lookOf(entity, schema), this.style.scale ?? 1);
  }

  get castsShadow() {
    return this.style.shadow ?? !(this.style.flat || this.look.turns || this.entity.components.attachment);
  }

  get layer() {
    return this.style.layer ?? (this.style.flat ? -1 : 0);
  }

  /** @param {number} angle */
  face(angle) {
    const [east, south] = [Math.cos(angle), Math.sin(angle)];
    this.angle = angle;
    if (Math.abs(east) > 0.25) this.facing = Math.sign(east);
    // On a diagonal it keeps to the side, rather than flickering between two directions.
    if (Math.abs(east) > 0.6) this.direction = east > 0 ? "right" : "left";
    else this.direction = south > 0 ? "down" : "up";
  }

  /**
   * Plays one of its sheet's animations once, and says whether it has that one.
   * @param {string} name
   * @param {number} nowMs
   */
  play(name, nowMs) {
    if (!this.look.animations?.has(name)) return false;
    this.#played = { name, sinceMs: nowMs };
    return true;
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
    // Two units a second is faster than most corrections. What is slower than that may wade at a third of its speed.
    const ownSpeed = (this.entity.motion.speed * TICKS_PER_SECOND) / UNIT;
    const isWalking = covered > Math.min(2, ownSpeed / 4 || 2) * elapsedMs;
    const { facing, flight } = this.entity.components;
    const way = facing ?? flight?.step ?? (isWalking && { x: to.x - this.at.x, z: to.z - this.at.z });
    if (way) this.face(Math.atan2(way.z, way.x));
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
    const { entity, isDead, facing, direction } = this;
    const animation = this.#animationAt(nowMs);
    return {
      facing,
      direction,
      animation: animation.name,
      animationSeconds: Math.max(0, nowMs - animation.sinceMs) / 1000,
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

  /** @param {number} nowMs */
  #animationAt(nowMs) {
    const [{ animations }, { state }, played] = [this.look, this.style, this.#played];
    if (!animations?.size) return this.#looped;
    const once = played && animations.get(played.name);
    if (played && once && nowMs - played.sinceMs < 1000 * lengthOf(once, this)) return played;
    const isWalking = this.#pace > 0.3;
    const wanted = [this.isDead && "dead", isWalking && `${state}_walk`, state, isWalking && "walk", "idle"];
    const name = wanted.find((each) => each && animations.has(each)) || "";
    if (name !== this.#looped.name) {
      // What comes into view has been at it for a while: neighbours are out of step, and an open chest is open.
      const agoMs = this.#looped.sinceMs === 0 && !this.isNew ? 10000 * (1 + chance(this.entity.id)) : 0;
      this.#looped = { name, sinceMs: nowMs - agoMs };
    }
    return this.#looped;
  }
}

/**
 * A sprite that no server knows of.
 * @param {number} id
 * @param {string} prefab
 * @param {number[]} place In units.
 * @param {string[]} tags
 * @param {Components} components
 * @param {Schema} [schema]
 */
export function prop(id, prefab, [x, z], tags = [], components = {}, schema = undefined) {
  const motion = { x: x * 1000, z: z * 1000, speed: 0, heading: null, tick: 0 };
  return new Sprite({ id, prefab, prefabId: 0, motion, tags, components, bytes: new Uint8Array() }, 0, schema);
}
