// The player's own walk, worked out ahead of the server so that it answers the keys at once.

import { distance, step, walk } from "../protocol/motion.js";
import { FORECAST_TICKS_MAX } from "./limits.js";
import { Glide } from "./smoothing.js";

/** @import { Obstacle, Point } from "../protocol/motion.js" */
/** @import { Replica } from "../protocol/replica.js" */

/** Ticks here are those of a `TickClock`, with fractions. */
export class Prediction {
  /** The last that the server said. */
  #known = { x: 0, z: 0, speed: 0, heading: /** @type {number | null} */ (null), tick: 0, edge: Infinity };
  /** @type {Obstacle[]} */
  #obstacles = [];
  /** @type {{number: number, heading: number | null, sentAt: number, dueAt: number}[]} Not yet answered. */
  #turns = [];
  /** How many ticks after its sending an action takes effect. */
  #lead = 1;
  #glide = new Glide();

  /**
   * The player has asked to walk that way, or to stop.
   * @param {number} number The action's.
   * @param {number | null} heading
   * @param {number} now
   */
  steer(number, heading, now) {
    const believed = this.position(now);
    this.#turns.push({ number, heading, sentAt: now, dueAt: Math.floor(now + this.#lead) + 1 });
    this.#glide.absorb(believed, this.position(now), this.#known.speed);
  }

  /**
   * Starts again from what a frame has said.
   * @param {Replica} replica
   * @param {number} answered The number of the last action that has been answered.
   * @param {number} now
   */
  correct(replica, answered, now) {
    const { me, tick, edge } = replica;
    if (!me) return;
    const believed = this.position(now);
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
    this.#glide.absorb(believed, this.position(now), this.#known.speed);
  }

  /**
   * Where the player will be when an action that is sent now takes effect.
   * @param {number} now
   * @returns {Point}
   */
  position(now) {
    const known = this.#known;
    const until = Math.min(now + this.#lead, known.tick + FORECAST_TICKS_MAX);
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
   * Where to draw the player.
   * @param {number} now
   * @param {number} elapsedMs Since the last call.
   */
  shown(now, elapsedMs) {
    return this.#glide.shown(this.position(now), elapsedMs);
  }
}
