// What is on show: a sprite for each entity of the replica, and the passing effects of what has happened.

import { blend } from "../art/pen.js";
import { NIGHT, skyColour } from "../art/sky.js";
import { Prediction } from "../coldflame/client/prediction.js";
import { distance } from "../coldflame/protocol/motion.js";
import { Replica } from "../coldflame/protocol/replica.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { ageOf } from "./effects.js";
import { Sprite, prop } from "./sprite.js";
import { speechText } from "./wording.js";

/** @import { Point } from "../coldflame/protocol/motion.js" */
/** @import { FrameRecord, WorldEvent } from "../coldflame/protocol/records.js" */
/** @import { Frame } from "../coldflame/protocol/view-stream.js" */
/** @import { Effect, Flourish } from "./effects.js" */
/** @import { Speakers } from "./speakers.js" */

/** A hidden tab draws nothing, but its frames keep coming. */
const EFFECTS_MAX = 128;
const SKY_FADE_MS = 900;
/** Walking brings nothing this near into view, so what enters there has just been made. */
const NEW_DISTANCE = 50 * UNIT;

export class Scene {
  replica = new Replica();
  /** @type {Map<number, Sprite>} */
  sprites = new Map();
  /** @type {Effect[]} */
  effects = [];
  /** @type {Map<number, Sprite>} The player's shots, which are shown before the server has made them. */
  launches = new Map();
  sky = NIGHT;

  #speakers;
  #effectsAdded = 0;

  /**
   * @param {Prediction} prediction The client's.
   * @param {Speakers} [speakers]
   */
  constructor(prediction = new Prediction(), speakers = undefined) {
    this.prediction = prediction;
    this.#speakers = speakers;
  }

  get me() {
    return this.sprites.get(this.replica.private.you ?? -1);
  }

  /** Whom the camera is on, and from where sounds are heard. */
  get focus() {
    return this.sprites.get(this.replica.private.spectator?.following ?? -1) ?? this.me;
  }

  /** Empties it, as the player has left. */
  clear() {
    this.sprites.clear();
    this.#speakers?.follow(new Map(), "");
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
      this.effects = [];
      this.sky = skyColour(replica.private, frame.tick);
    }
    this.#speakers?.follow(replica.schema.sounds, replica.private.staging?.music ?? "");
    for (const record of frame.records) this.#show(record, nowMs, isFirst);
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
    const { replica, me, prediction } = this;
    for (const sprite of this.sprites.values()) {
      sprite.advance(prediction.shown(sprite.entity, nowMs), elapsedMs);
      sprite.isHidden = prediction.isHidden(sprite.entity) || (sprite === me && Boolean(replica.private.spectator));
    }
    const earlier = this.launches;
    this.launches = new Map();
    for (const { id, prefab, x, z, angle } of prediction.launches(nowMs)) {
      const sprite = earlier.get(id) ?? this.#model(id, prefab);
      sprite.at = { x, z };
      sprite.face(angle);
      this.launches.set(id, sprite);
    }
    this.effects = this.effects.filter((effect) => ageOf(effect, nowMs) < 1);
    const sky = skyColour(replica.private, prediction.shownTick(nowMs));
    if (me) this.sky = blend(sky, this.sky, Math.exp(-elapsedMs / SKY_FADE_MS));
  }

  /**
   * A sprite for something that flies, and is no entity.
   * @param {number} id
   * @param {string} look
   */
  #model(id, look) {
    const flight = { origin: { x: 0, z: 0 }, step: { x: 1, z: 0 }, since: 0 };
    return Object.assign(prop(id, look, [0, 0], [], { flight }, this.replica.schema), { isNew: true });
  }

  /**
   * @param {Flourish} flourish
   * @param {Point} at
   * @param {number} nowMs
   */
  addEffect(flourish, at, nowMs) {
    this.effects.push({ ...flourish, at, bornAtMs: nowMs, seed: this.#effectsAdded++ });
    if (this.effects.length > EFFECTS_MAX) this.effects.shift();
  }

  /**
   * The player has done something that the page knows only by name.
   * @param {number | null} target
   * @param {number} nowMs
   */
  showHandling(target, nowMs) {
    // One with no target may be a shot or a dash, which a late lunge would spoil. A sheet has its own animations.
    const isKeyed = target === null && this.replica.schema.actions.some(({ keys }) => keys?.length);
    if (!isKeyed && !this.me?.look.animations?.size) this.me?.begin("strike", nowMs);
    this.sprites.get(target ?? -1)?.begin("shake", nowMs);
  }

  /**
   * @param {FrameRecord} record
   * @param {number} nowMs
   * @param {boolean} isFirst
   */
  #show(record, nowMs, isFirst) {
    if (record.kind === "notice" && record.notice === "chat") {
      const speaker = [...this.sprites.values()].find(({ entity }) => entity.components.name === record.from);
      speaker?.say(record.text, nowMs);
    }
    const { schema } = this.replica;
    if (record.kind === "schema") for (const sprite of this.sprites.values()) sprite.show(sprite.entity, schema);
    if (!("entity" in record)) return;
    const [sprite, entity] = [this.sprites.get(record.entity), this.replica.entities.get(record.entity)];
    if (entity && ["enter", "update", "patch", "splice"].includes(record.kind)) {
      if (sprite) return sprite.show(entity, schema);
      const isNew = !isFirst && distance(entity.motion, this.focus?.at ?? entity.motion) < NEW_DISTANCE;
      this.sprites.set(entity.id, Object.assign(new Sprite(entity, nowMs, schema), { isNew }));
    } else if (record.kind === "event" && record.event.kind === "effect") {
      this.#showEffect(record.event.name, record.event.at, nowMs);
    } else if (sprite && record.kind === "event") {
      this.#play(sprite, record.event, nowMs);
    } else if (sprite?.look.body && record.kind === "remove" && record.cause !== "eroded") {
      if (sprite.castsShadow && !sprite.isHidden) this.addEffect({ kind: "puff" }, sprite.at, nowMs);
    }
  }

  /**
   * @param {string} name
   * @param {Point} at
   * @param {number} nowMs
   */
  #showEffect(name, at, nowMs) {
    const { sound, shake, particles } = this.replica.schema.effects.get(name) ?? {};
    if (sound) this.#sound(sound, at);
    if (shake) this.addEffect({ kind: "shake", units: shake }, at, nowMs);
    if (!particles) return;
    const model = particles.look ? this.#model(0, particles.look) : undefined;
    this.addEffect({ kind: "particles", particles, model }, at, nowMs);
  }

  /**
   * @param {string} name
   * @param {Point} at
   */
  #sound(name, at) {
    this.#speakers?.play(name, at, this.focus?.at ?? at);
  }

  /**
   * @param {Sprite} sprite
   * @param {WorldEvent} event
   * @param {number} nowMs
   */
  #play(sprite, event, nowMs) {
    if (event.kind === "animation") {
      if (!sprite.play(event.name, nowMs) && !event.name.startsWith("turn_")) sprite.begin("shake", nowMs);
    } else if (event.kind === "sound") {
      this.#sound(event.name, sprite.at);
      if (event.name === "vault_solved")
        this.addEffect({ kind: "wave", radius: 15 * UNIT, colour: "#b4f0ff" }, sprite.at, nowMs);
    } else if (event.kind === "float") {
      const { text, colour } = event;
      this.addEffect(
        { kind: "number", text, colour: colour || "#ffffff", height: sprite.look.height },
        sprite.at,
        nowMs,
      );
    } else if (event.kind === "speech") {
      sprite.say(speechText(event.key), nowMs);
    } else if (event.kind === "cheer") {
      sprite.begin("cheer", nowMs);
    } else if (event.kind === "coach") {
      this.#sound("coach", sprite.at);
      sprite.begin("cheer", nowMs);
      this.addEffect(
        { kind: "wave", radius: this.replica.private.ranges?.coach ?? 0, colour: "#ffd66b" },
        sprite.at,
        nowMs,
      );
    } else if (event.kind === "blow") {
      if (!sprite.play("attack", nowMs)) sprite.begin("strike", nowMs);
      this.#sound("blow", sprite.at);
      const target = this.sprites.get(event.target);
      if (!target) return;
      sprite.face(Math.atan2(target.at.z - sprite.at.z, target.at.x - sprite.at.x));
      target.play("hurt", nowMs);
      target.begin("hurt", nowMs);
      const colour = target.has("player") ? "#ff8a7a" : sprite.entity.components.buff ? "#ffd66b" : "#ffffff";
      const text = String(Math.round(event.damage / UNIT));
      this.addEffect({ kind: "number", text, colour, height: target.look.height }, target.at, nowMs);
    }
  }
}
