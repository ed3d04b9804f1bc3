// The player's own projectiles, which fly from the moment that they are asked for.
//
// The server tests a shot against others as they were on the shooter's screen. So a shot keeps to the screen's ticks
// for all of its flight, and stands in for the entity that the server makes of it, which is a round trip behind.

import { between, flownTo } from "../protocol/motion.js";
import { sweep } from "../protocol/sweep.js";
import { WALL, bodyOf } from "../protocol/walker.js";
import { Glide } from "./smoothing.js";

/** @import { Flight } from "../protocol/components.js" */
/** @import { Point } from "../protocol/motion.js" */
/** @import { Entity, Replica } from "../protocol/replica.js" */
/** @import { LaunchSchema } from "../protocol/schema.js" */

/**
 * @typedef {{id: number, prefab: string, x: number, z: number, angle: number}} Launch Its id is below 0, and lasts.
 *
 * @typedef {object} Shot
 * @property {number} number Its action's.
 * @property {LaunchSchema} launch
 * @property {Flight} flight In the screen's ticks.
 * @property {Entity} [entity] Once the action has been answered.
 * @property {number} lag How many ticks the server's flight is behind.
 * @property {number} checkedUntil The tick up to which it has met nothing, or at which it has.
 * @property {"wall" | "body"} [met]
 * @property {Glide} glide
 */

export class Shots {
  /** @type {Shot[]} */
  #all = [];
  #replica;
  #placeOf;

  /**
   * @param {Replica} replica
   * @param {(entity: Entity, tick: number) => Point} placeOf Where another is shown at a tick of the screen.
   */
  constructor(replica, placeOf) {
    this.#replica = replica;
    this.#placeOf = placeOf;
  }

  /**
   * @param {number} number
   * @param {LaunchSchema} launch
   * @param {Flight} flight
   */
  add(number, launch, flight) {
    this.#all.push({ number, launch, flight, lag: 0, checkedUntil: flight.since, glide: new Glide() });
  }

  /**
   * @param {Map<number, boolean>} answers The last frame's: whether each action was done.
   * @param {number} tick
   * @param {number} nowMs
   */
  follow(answers, tick, nowMs) {
    const { entities, private: state, tick: known } = this.#replica;
    const latest = this.#all.findLast(({ number }) => answers.get(number));
    if (latest) {
      latest.entity = entities.get(state.launched ?? -1);
      // It was launched in this frame's tick, though its flight may be told from the end of that.
      latest.lag = known - 1 - latest.flight.since;
    }
    this.#all = this.#all.filter((shot) => {
      const { entity, lag, number, met, checkedUntil } = shot;
      if (!entity) return !answers.has(number);
      const { flight } = entity.components;
      if (!flight || entities.get(entity.id) !== entity) return false;
      const [believed, since] = [place(shot, tick), flight.since - lag];
      // It has bounced, or has flown on through what it seemed to hit.
      if (since !== shot.flight.since || (met && known - lag > checkedUntil + 1)) {
        [shot.met, shot.checkedUntil] = [undefined, known - lag];
      }
      shot.flight = { ...flight, since };
      shot.glide.absorb(believed, place(shot, tick), nowMs);
      return true;
    });
  }

  /** @param {Entity} entity */
  standsInFor(entity) {
    return this.#all.some((shot) => shot.entity === entity);
  }

  /**
   * @param {number} tick
   * @param {number} nowMs
   * @returns {Launch[]}
   */
  shown(tick, nowMs) {
    return this.#all.flatMap((shot) => {
      const { number, launch, flight, glide } = shot;
      const isFresh = shot.checkedUntil === flight.since && !shot.entity;
      this.#advance(shot, tick);
      // Even one that hits at once is seen once.
      if (!isFresh && (shot.met === "body" || tick > flight.since + launch.ticks)) return [];
      const angle = Math.atan2(flight.step.z, flight.step.x);
      return [{ id: -number, prefab: launch.prefab, ...glide.shown(place(shot, tick), nowMs), angle }];
    });
  }

  /**
   * Flies it on, up to the first thing that would stop it.
   * @param {Shot} shot
   * @param {number} tick
   */
  #advance(shot, tick) {
    const [start, { tiles, entities, me }, { body }] = [shot.checkedUntil, this.#replica, shot.launch];
    if (shot.met || tick <= start) return;
    const [from, to] = [place(shot, start), place(shot, tick)];
    const wall =
      tiles && body.hits & WALL ? sweep(tiles, rounded(from), rounded(between(from, to)), body.radius) : null;
    let share = wall?.share ?? 1;
    if (wall) shot.met = "wall";
    for (const other of entities.values()) {
      const target = other === me || other === shot.entity ? null : this.#targetOf(other, body);
      if (!target) continue;
      const [before, after] = [between(this.#placeOf(other, start), from), between(this.#placeOf(other, tick), to)];
      const contact = contactOf(before, after, target.radius + body.radius);
      if (contact < share) [share, shot.met] = [contact, target.kind];
    }
    shot.checkedUntil = start + (tick - start) * share;
  }

  /**
   * What an entity is to a projectile, if it stops it.
   * @param {Entity} entity
   * @param {LaunchSchema["body"]} projectile
   * @returns {{kind: "wall" | "body", radius: number} | null}
   */
  #targetOf(entity, { hits, contact }) {
    const { radius, flight, attachment } = entity.components;
    if (radius !== undefined) return hits & WALL ? { kind: "wall", radius } : null;
    const body = bodyOf(this.#replica, entity);
    const hasBody = entity.motion.speed > 0 || this.#replica.schema.bodies.has(entity.prefab);
    const isMet = hasBody && !flight && !attachment && hits & body.layers && !entity.tags.includes("dead");
    return isMet && contact !== "pass" ? { kind: "body", radius: body.radius } : null;
  }
}

/**
 * @param {Shot} shot
 * @param {number} tick
 */
function place({ flight, met, checkedUntil }, tick) {
  return flownTo(flight, met ? Math.min(tick, checkedUntil) : tick);
}

/**
 * The share of a straight move at which it comes within a distance of (0, 0), or Infinity if it never does.
 * @param {Point} from
 * @param {Point} to
 * @param {number} clearance
 */
function contactOf(from, to, clearance) {
  const move = between(from, to);
  const [along, squared] = [-(from.x * move.x + from.z * move.z), move.x ** 2 + move.z ** 2];
  const discriminant = along ** 2 - squared * (from.x ** 2 + from.z ** 2 - clearance ** 2);
  return along > 0 && discriminant > 0 ? Math.max(0, along - Math.sqrt(discriminant)) / squared : Infinity;
}

/** @param {Point} point */
function rounded({ x, z }) {
  return { x: Math.round(x), z: Math.round(z) };
}
