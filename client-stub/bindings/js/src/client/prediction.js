// Where things seem to be between frames, and what the player's own actions will do before the server says.

import { distance, positionAt, step, walk } from "../protocol/motion.js";
import { Replica } from "../protocol/replica.js";
import { TICKS_PER_SECOND } from "../protocol/vocabulary.js";
import { FORECAST_TICKS_MAX } from "./limits.js";
import { Glide, TickClock } from "./smoothing.js";

/** @import { Action } from "../protocol/messages.js" */
/** @import { Motion, Obstacle, Point } from "../protocol/motion.js" */
/** @import { Entity } from "../protocol/replica.js" */
/** @import { Frame } from "../protocol/view-stream.js" */

/** Lengths are in thousandths, and times are those of `performance.now()`. */
export class Prediction {
  #replica = new Replica();
  #clock = new TickClock();
  /** The last that the server said of the player. */
  #known = { x: 0, z: 0, speed: 0, heading: /** @type {number | null} */ (null), tick: 0, edge: Infinity };
  /** @type {Obstacle[]} */
  #obstacles = [];
  /** @type {{number: number, heading: number | null, sentAt: number, dueAt: number}[]} Not yet answered. */
  #turns = [];
  /** How many ticks after its sending an action takes effect. */
  #lead = 1;
  #glide = new Glide();
  /** @type {WeakMap<Entity, {motion: Motion, glide: Glide}>} Of the others that have been shown. */
  #tracks = new WeakMap();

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
    if (isFirst) [this.#turns, this.#lead] = [[], Math.max(1, (roundTripMs * TICKS_PER_SECOND) / 1000)];
    const { me, tick, edge } = replica;
    if (!me) return;
    const believed = this.position(nowMs);
    const answered = frame.records.findLast((record) => record.kind === "answer")?.number ?? 0;
    for (const { number, sentAt } of this.#turns) {
      const delay = Math.max(0, Math.min(FORECAST_TICKS_MAX / 2, tick - sentAt - 0.5));
      if (number <= answered) this.#lead += (delay - this.#lead) * 0.3;
    }
    this.#turns = this.#turns.filter(({ number }) => number > answered);
    this.#known = { ...replica.placement(me), tick, edge };
    this.#obstacles = [];
    const reach = (FORECAST_TICKS_MAX + 1) * this.#known.speed + 1000;
    for (const entity of replica.entities.values()) {
      const { radius } = entity.components;
      if (radius === undefined || entity === me) continue;
      const { x, z } = replica.placement(entity);
      if (distance({ x, z }, this.#known) < reach + radius) this.#obstacles.push({ x, z, radius });
    }
    if (isFirst) this.#glide = new Glide();
    else this.#glide.absorb(believed, this.position(nowMs), nowMs, this.#known.speed);
  }

  /**
   * The action with the tick that is on the screen, by which the server judges its reach.
   * @param {Action} action
   * @param {number} nowMs
   * @returns {Action}
   */
  stamped(action, nowMs) {
    return action.kind === "attack" ? { tick: Math.floor(this.shownTick(nowMs)), ...action } : action;
  }

  /**
   * @param {number} number
   * @param {Action} action It has just been sent.
   * @param {number} nowMs
   */
  expect(number, action, nowMs) {
    const { me, private: state } = this.#replica;
    if (me?.tags.includes("dead") || state.clock?.paused || (action.kind !== "walk" && action.kind !== "stop")) return;
    const [believed, now] = [this.position(nowMs), this.#clock.tickAt(nowMs)];
    const heading = action.kind === "walk" ? action.heading : null;
    this.#turns.push({ number, heading, sentAt: now, dueAt: Math.floor(now + this.#lead) + 1 });
    this.#glide.absorb(believed, this.position(nowMs), nowMs, this.#known.speed);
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
    const known = this.#known;
    const until = Math.min(this.#clock.tickAt(nowMs) + this.#lead, known.tick + FORECAST_TICKS_MAX);
    let at = { x: known.x, z: known.z };
    for (let tick = known.tick + 1; tick < until + 1; tick++) {
      const { heading } = this.#turns.findLast(({ dueAt }) => dueAt <= tick) ?? known;
      if (heading === null) continue;
      const next = walk(at, step(heading, known.speed), this.#obstacles, known);
      const share = Math.min(1, until - tick + 1);
      at = { x: at.x + (next.x - at.x) * share, z: at.z + (next.z - at.z) * share };
    }
    return at;
  }

  /**
   * Where to draw an entity, with corrections smoothed.
   * @param {Entity} entity
   * @param {number} nowMs
   */
  shown(entity, nowMs) {
    const { me, edge } = this.#replica;
    if (entity === me) return this.#glide.shown(this.position(nowMs), nowMs);
    const [{ motion }, tick] = [entity, this.shownTick(nowMs)];
    const track = this.#tracks.get(entity) ?? { motion, glide: new Glide() };
    const position = positionAt(motion, tick, edge);
    if (motion !== track.motion)
      track.glide.absorb(positionAt(track.motion, tick, edge), position, nowMs, motion.speed);
    this.#tracks.set(entity, Object.assign(track, { motion }));
    return track.glide.shown(position, nowMs);
  }

  /** @type {(nowMs: number) => {id: number, prefab: string, x: number, z: number, angle: number}[]} */
  launches = () => [];
  /** @type {(entity: Entity) => boolean} */
  isHidden = () => false;
  /** @type {(nowMs: number) => boolean} */
  isDashing = () => false;
  /** @type {(action: string, nowMs: number) => {seconds: number, share: number}} */
  cooldown = () => ({ seconds: 0, share: 0 });
}
