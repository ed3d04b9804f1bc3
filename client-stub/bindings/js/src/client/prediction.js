// Where things seem to be between frames, and what the player's own actions will do before the server says.

import { plus } from "../protocol/motion.js";
import { Replica } from "../protocol/replica.js";
import { TICKS_PER_SECOND } from "../protocol/vocabulary.js";
import { aimed } from "../protocol/walker.js";
import { COOLDOWN_SLACK_TICKS, FORECAST_TICKS_MAX } from "./limits.js";
import { PlayerForecast } from "./player.js";
import { Shots } from "./shots.js";
import { Glide, TickClock } from "./smoothing.js";
import { Track } from "./track.js";

/** @import { Action } from "../protocol/messages.js" */
/** @import { Point } from "../protocol/motion.js" */
/** @import { Entity } from "../protocol/replica.js" */
/** @import { Frame } from "../protocol/view-stream.js" */
/** @import { Intent } from "../protocol/walker.js" */

/**
 * @typedef {object} Expected An action that has no answer yet.
 * @property {number} number
 * @property {number} sentAt
 * @property {number} dueAt The tick that is expected to apply it.
 * @property {Intent} [intent]
 * @property {string} [name] If it is one of the schema's.
 */

/** How much of the latest delay goes into the expected one. */
const LEARNING_RATE = 0.3;
/** A chain of attachments is followed this far. */
const ATTACHMENTS_MAX = 8;

/** Lengths are in thousandths, and times are those of `performance.now()`. */
export class Prediction {
  #replica = new Replica();
  #clock = new TickClock();
  /** @type {Expected[]} */
  #expected = [];
  /** How many ticks after its sending an action takes effect. */
  #lead = 1;
  #hasLearnt = false;
  /** @type {PlayerForecast | undefined} */
  #player;
  #glide = new Glide();
  /** @type {WeakMap<Entity, Track>} Of the others that have been shown. */
  #tracks = new WeakMap();
  #shots = this.#noShots();

  /**
   * Starts again from what a frame has said.
   * @param {Replica} replica
   * @param {Frame} frame
   * @param {number} nowMs
   * @param {number} roundTripMs
   */
  follow(replica, frame, nowMs, roundTripMs) {
    const isFirst = replica !== this.#replica;
    this.#replica = replica;
    this.#clock.observe(frame.tick, nowMs, isFirst);
    if (isFirst)
      [this.#expected, this.#player, this.#glide, this.#shots] = [[], undefined, new Glide(), this.#noShots()];
    const shownTick = this.shownTick(nowMs);
    /** @type {Map<number, boolean>} */
    const answers = new Map();
    /** @type {Set<Entity | undefined>} */
    const changed = new Set();
    for (const record of frame.records) {
      if (record.kind === "answer") answers.set(record.number, record.refusal === undefined);
      else if ("entity" in record) changed.add(replica.entities.get(record.entity));
    }
    for (const entity of changed) if (entity) this.#tracks.get(entity)?.follow(shownTick, nowMs);
    this.#shots.follow(answers, shownTick, nowMs);
    this.#replan(nowMs, () => {
      if (!this.#hasLearnt) this.#lead = Math.max(1, boundedLead((roundTripMs * TICKS_PER_SECOND) / 1000));
      for (const { number, sentAt } of this.#expected) {
        if (!answers.has(number)) continue;
        // One that was held up by a lost packet says little about the next.
        const error = boundedLead(frame.tick - sentAt - 0.5) - this.#lead;
        this.#lead += Math.min(2, error) * LEARNING_RATE;
        this.#hasLearnt = true;
      }
      this.#expected = this.#expected.filter(({ number }) => !answers.has(number));
    });
  }

  /**
   * The action with the tick that is on the screen, by which the server judges what it reaches or hits.
   * @param {Action} action
   * @param {number} nowMs
   * @returns {Action}
   */
  stamped(action, nowMs) {
    const { kind } = action;
    if (kind !== "use" && kind !== "attack" && kind !== "recruit" && kind !== "do") return action;
    return { ...action, tick: action.tick ?? Math.floor(this.shownTick(nowMs)) };
  }

  /**
   * @param {number} number
   * @param {Action} action It has just been sent.
   * @param {number} nowMs
   */
  expect(number, action, nowMs) {
    const { me, schema, private: state } = this.#replica;
    if (!me || me.tags.includes("dead") || state.clock?.paused) return;
    const sentAt = this.#clock.tickAt(nowMs);
    // The server keeps their order.
    const dueAt = Math.max(Math.floor(sentAt + this.#lead) + 1, this.#expected.at(-1)?.dueAt ?? 0);
    /** @type {Expected} */
    const expected = { number, sentAt, dueAt };
    if (action.kind === "walk" || action.kind === "stop") {
      expected.intent = { heading: action.kind === "walk" ? action.heading : null };
    } else if (action.kind === "do") {
      const known = schema.actions.find(({ name }) => name === action.name);
      if (!known || state.spectator || dueAt + COOLDOWN_SLACK_TICKS < this.#readyTick(known.name)) return;
      const aim = pointOf(action.arguments[known.arguments.findIndex(({ kind }) => kind === "point")]);
      expected.name = known.name;
      if (known.dash) expected.intent = { dash: known.dash, aim };
      if (known.launch && this.#player) {
        const walker = this.#player.walkerBefore(dueAt);
        const since = Math.floor(this.shownTick(nowMs));
        this.#shots.add(number, known.launch, {
          origin: walker.at,
          step: aimed(walker, aim, known.launch.speed),
          since,
        });
      }
    } else {
      return;
    }
    this.#replan(nowMs, () => this.#expected.push(expected));
  }

  /**
   * Others are shown a tick late, by when their turns have usually arrived.
   * @param {number} nowMs
   */
  shownTick(nowMs) {
    return Math.max(0, Math.min(this.#clock.tickAt(nowMs) - 1, this.#replica.tick + FORECAST_TICKS_MAX));
  }

  /**
   * Where the player will be when an action that is sent now takes effect.
   * @param {number} nowMs
   * @returns {Point}
   */
  position(nowMs) {
    return this.#player?.position(this.#ownTick(nowMs)) ?? { x: 0, z: 0 };
  }

  /**
   * Where to draw an entity, with corrections smoothed.
   * @param {Entity} entity
   * @param {number} nowMs
   * @returns {Point}
   */
  shown(entity, nowMs) {
    const { me, entities, private: state } = this.#replica;
    let offset = { x: 0, z: 0 };
    for (let links = 0; links < ATTACHMENTS_MAX; links++) {
      const { attachment } = entity.components;
      const carrier = entities.get(attachment?.to ?? (entity === me ? state.spectator?.following : null) ?? -1);
      if (!carrier) break;
      [entity, offset] = [carrier, attachment ? plus(offset, attachment.offset) : offset];
    }
    if (entity === me) return plus(offset, this.#glide.shown(this.position(nowMs), nowMs));
    return plus(offset, this.#trackOf(entity).shown(this.shownTick(nowMs), nowMs));
  }

  /**
   * The player's own projectiles.
   * @param {number} nowMs
   */
  launches(nowMs) {
    return this.#shots.shown(this.shownTick(nowMs), nowMs);
  }

  /**
   * Whether an entity is not to be drawn: one of the launches stands in for it, or it is a spectator's own.
   * @param {Entity} entity
   */
  isHidden(entity) {
    return entity === this.#replica.me ? Boolean(this.#replica.private.spectator) : this.#shots.standsInFor(entity);
  }

  /** @param {number} nowMs */
  isDashing(nowMs) {
    return Boolean(this.#player?.walkerBefore(Math.floor(this.#ownTick(nowMs)) + 1).dash);
  }

  /**
   * What is left of an action's cooldown: in seconds, and as a share of the whole.
   * @param {string} name
   * @param {number} nowMs
   */
  cooldown(name, nowMs) {
    const whole = this.#cooldownTicks(name);
    const left = Math.max(0, Math.min(whole, this.#readyTick(name) - 1 - this.#ownTick(nowMs)));
    return { seconds: left / TICKS_PER_SECOND, share: whole && left / whole };
  }

  /**
   * The first tick in which an action can be done again.
   * @param {string} name
   */
  #readyTick(name) {
    const { tick, private: state } = this.#replica;
    const { clock, cooldowns } = state;
    const time = cooldowns?.get(name);
    const known = clock && time !== undefined ? time + (clock.paused ? tick - clock.reference : clock.reference) : 0;
    const last = this.#expected.findLast((each) => each.name === name);
    return Math.max(known, last ? last.dueAt + this.#cooldownTicks(name) : 0);
  }

  /** @param {string} name */
  #cooldownTicks(name) {
    return this.#replica.schema.actions.find((action) => action.name === name)?.cooldown ?? 0;
  }

  /** @param {number} nowMs */
  #ownTick(nowMs) {
    return this.#clock.tickAt(nowMs) + this.#lead;
  }

  /**
   * Makes a change to what is expected, and hides the jump that it would cause.
   * @param {number} nowMs
   * @param {() => void} change
   */
  #replan(nowMs, change) {
    const [believed, { me }] = [this.#player && this.position(nowMs), this.#replica];
    change();
    this.#player = me && new PlayerForecast(this.#replica, me, this.#expected);
    if (believed) this.#glide.absorb(believed, this.position(nowMs), nowMs, me?.motion.speed);
  }

  /** @param {Entity} entity */
  #trackOf(entity) {
    const track = this.#tracks.get(entity) ?? new Track(this.#replica, entity);
    this.#tracks.set(entity, track);
    return track;
  }

  #noShots() {
    return new Shots(this.#replica, (entity, tick) => this.#trackOf(entity).position(tick));
  }
}

/** @param {number} ticks */
function boundedLead(ticks) {
  return Math.max(0, Math.min(FORECAST_TICKS_MAX / 2, ticks));
}

/** @param {unknown} argument */
function pointOf(argument) {
  if (!(argument instanceof Object && "x" in argument)) return undefined;
  const { x, z } = /** @type {Point} */ (argument);
  return { x: Math.round(x), z: Math.round(z) };
}
