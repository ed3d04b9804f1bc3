// What is on show: a sprite for each entity of the replica, and the passing effects of what has happened.

import { lookOf } from "../art/looks.js";
import { blend } from "../art/pen.js";
import { NIGHT, skyColour } from "../art/sky.js";
import { Prediction } from "../coldflame/client/prediction.js";
import { Replica } from "../coldflame/protocol/replica.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { Sprite } from "./sprite.js";
import { speechText } from "./wording.js";

/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { FrameRecord, WorldEvent } from "../coldflame/protocol/records.js" */
/** @import { Frame } from "../coldflame/protocol/view-stream.js" */

/**
 * @typedef {{kind: "number", text: string, colour: string, height: number}
 *   | {kind: "wave", radius: number, colour: string}
 *   | {kind: "puff"}} Flourish
 * @typedef {Flourish & {at: Point, bornAtMs: number}} Effect
 */

export const EFFECT_MS = 1000;
/** A hidden tab draws nothing, but its frames keep coming. */
const EFFECTS_MAX = 128;
const SKY_FADE_MS = 900;

export class Scene {
  replica = new Replica();
  /** @type {Map<number, Sprite>} */
  sprites = new Map();
  /** @type {Effect[]} */
  effects = [];
  sky = NIGHT;

  /** @param {Prediction} prediction The client's. */
  constructor(prediction = new Prediction()) {
    this.prediction = prediction;
  }

  get me() {
    return this.sprites.get(this.replica.private.you ?? -1);
  }

  /**
   * Takes in a frame that has been applied to the replica.
   * @param {Replica} replica
   * @param {Frame} frame
   * @param {number} nowMs
   */
  follow(replica, frame, nowMs) {
    const isFirst = replica !== this.replica;
    this.replica = replica;
    if (isFirst) {
      this.sprites.clear();
      this.sky = skyColour(replica.private.clock, frame.tick);
    }
    for (const record of frame.records) this.#show(record, nowMs);
    // Last, as events may name what the same frame took away.
    for (const record of frame.records) {
      if ("entity" in record && !replica.entities.has(record.entity)) this.sprites.delete(record.entity);
    }
  }

  /**
   * Moves everything to where it is now.
   * @param {number} nowMs
   * @param {number} elapsedMs
   */
  advance(nowMs, elapsedMs) {
    const { replica, me } = this;
    const tick = this.prediction.shownTick(nowMs);
    for (const sprite of this.sprites.values()) sprite.advance(this.prediction.shown(sprite.entity, nowMs), elapsedMs);
    this.effects = this.effects.filter(({ bornAtMs }) => nowMs - bornAtMs < EFFECT_MS);
    if (me) this.sky = blend(skyColour(replica.private.clock, tick), this.sky, Math.exp(-elapsedMs / SKY_FADE_MS));
  }

  /**
   * @param {Flourish} flourish
   * @param {Point} at
   * @param {number} nowMs
   */
  addEffect(flourish, at, nowMs) {
    if (this.effects.push({ ...flourish, at, bornAtMs: nowMs }) > EFFECTS_MAX) this.effects.shift();
  }

  /**
   * The player has done something that the page knows only by name.
   * @param {number | null} target
   * @param {number} nowMs
   */
  showHandling(target, nowMs) {
    this.me?.begin("strike", nowMs);
    this.sprites.get(target ?? -1)?.begin("shake", nowMs);
  }

  /**
   * @param {FrameRecord} record
   * @param {number} nowMs
   */
  #show(record, nowMs) {
    if (record.kind === "notice" && record.notice === "chat") {
      const speaker = [...this.sprites.values()].find(({ entity }) => entity.components.name === record.from);
      speaker?.say(record.text, nowMs);
    }
    const { schema } = this.replica;
    if (record.kind === "schema")
      for (const sprite of this.sprites.values()) sprite.look = lookOf(sprite.entity, schema);
    if (!("entity" in record)) return;
    const [sprite, entity] = [this.sprites.get(record.entity), this.replica.entities.get(record.entity)];
    if (entity && ["enter", "update", "patch"].includes(record.kind)) {
      if (sprite) Object.assign(sprite, { entity, look: lookOf(entity, schema) });
      else this.sprites.set(entity.id, new Sprite(entity, nowMs, schema));
    } else if (sprite && record.kind === "event") {
      this.#play(sprite, record.event, nowMs);
    } else if (sprite?.look.body && record.kind === "remove" && record.cause !== "eroded") {
      this.addEffect({ kind: "puff" }, sprite.at, nowMs);
    }
  }

  /**
   * @param {Sprite} sprite
   * @param {WorldEvent} event
   * @param {number} nowMs
   */
  #play(sprite, event, nowMs) {
    if (event.kind === "animation" && !event.name.startsWith("turn_")) {
      sprite.begin("shake", nowMs);
    } else if (event.kind === "sound" && event.name === "vault_solved") {
      this.addEffect({ kind: "wave", radius: 15 * UNIT, colour: "#b4f0ff" }, sprite.at, nowMs);
    } else if (event.kind === "speech") {
      sprite.say(speechText(event.key), nowMs);
    } else if (event.kind === "cheer") {
      sprite.begin("cheer", nowMs);
    } else if (event.kind === "coach") {
      sprite.begin("cheer", nowMs);
      this.addEffect(
        { kind: "wave", radius: this.replica.private.ranges?.coach ?? 0, colour: "#ffd66b" },
        sprite.at,
        nowMs,
      );
    } else if (event.kind === "blow") {
      sprite.begin("strike", nowMs);
      const target = this.sprites.get(event.target);
      if (!target) return;
      sprite.facing = Math.sign(target.at.x - sprite.at.x) || sprite.facing;
      target.begin("hurt", nowMs);
      const colour = target.has("player") ? "#ff8a7a" : sprite.entity.components.buff ? "#ffd66b" : "#ffffff";
      const text = String(Math.round(event.damage / UNIT));
      this.addEffect({ kind: "number", text, colour, height: target.look.height }, target.at, nowMs);
    }
  }
}
