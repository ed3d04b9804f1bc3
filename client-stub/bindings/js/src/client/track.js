// Where another entity was at the tick on the screen: between what frames have said, or else beyond the last.

import { between, distance, flownTo, mixed, plus, positionAt, scaled } from "../protocol/motion.js";
import { sweep } from "../protocol/sweep.js";
import { WALL, bodyOf } from "../protocol/walker.js";
import { GLIDE_DISTANCE_MAX } from "./limits.js";
import { Glide } from "./smoothing.js";

/** @import { Components } from "../protocol/components.js" */
/** @import { Motion, Point } from "../protocol/motion.js" */
/** @import { Entity, Replica } from "../protocol/replica.js" */

/** @typedef {{tick: number, motion: Motion} & Pick<Components, "flight" | "dash">} Course How it goes on from a frame. */

/** The screen is a tick behind the frames, and more while its clock catches up with a burst of them. */
const COURSES_MAX = 8;

export class Track {
  #replica;
  #entity;
  /** @type {Course[]} */
  #courses;
  #glide = new Glide();

  /**
   * @param {Replica} replica
   * @param {Entity} entity
   */
  constructor(replica, entity) {
    this.#replica = replica;
    this.#entity = entity;
    this.#courses = [this.#course()];
  }

  /**
   * Takes in what the last frame has said of it.
   * @param {number} tick The one on the screen.
   * @param {number} nowMs
   */
  follow(tick, nowMs) {
    const [course, believed] = [this.#course(), this.position(tick)];
    if (this.#courses.push(course) > COURSES_MAX) this.#courses.shift();
    this.#glide.absorb(believed, this.position(tick), nowMs, course.motion.speed);
  }

  /**
   * @param {number} tick
   * @param {number} nowMs
   */
  shown(tick, nowMs) {
    return this.#glide.shown(this.position(tick), nowMs);
  }

  /** @returns {Course} */
  #course() {
    const { motion, components } = this.#entity;
    return { tick: this.#replica.tick, motion, flight: components.flight, dash: components.dash };
  }

  /** @param {number} tick */
  position(tick) {
    const whole = Math.floor(tick);
    const [from, to] = [this.#after(whole), this.#after(whole + 1)];
    const isTeleport = distance(from, to) > GLIDE_DISTANCE_MAX + 2 * this.#entity.motion.speed;
    return isTeleport ? to : mixed(from, to, tick - whole);
  }

  /** @param {number} tick A whole one. */
  #after(tick) {
    const course = this.#courses.findLast((each) => each.tick <= tick) ?? this.#courses[0];
    const { tick: known, tiles, edge } = this.#replica;
    const guess = along(course, tick, edge);
    if (tick <= known || !tiles || (course.motion.heading === null && !course.dash)) return guess;
    // No frame has vouched for the rest of the way, so it may end at a wall.
    const [from, { radius, hits }] = [along(course, known, edge), bodyOf(this.#replica, this.#entity)];
    return (hits & WALL && sweep(tiles, from, between(from, guess), radius)?.at) || guess;
  }
}

/**
 * @param {Course} course
 * @param {number} tick
 * @param {number} edge
 * @returns {Point}
 */
function along({ tick: start, motion, flight, dash }, tick, edge) {
  if (flight) return flownTo(flight, tick);
  if (!dash) return positionAt(motion, tick, edge);
  return plus(positionAt(motion, start, edge), scaled(dash.step, Math.min(tick - start, dash.ticks)));
}
