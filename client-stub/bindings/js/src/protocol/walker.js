// All that decides an entity's next steps, at the end of some tick. `protocol/src/prediction.rs` is the original.

import { between, step, withLength } from "./motion.js";
import { PLAIN_BODY } from "./schema.js";
import { slide, walk } from "./walking.js";

/** @import { Obstacle, Point } from "./motion.js" */
/** @import { Entity, Replica } from "./replica.js" */
/** @import { DashSchema } from "./schema.js" */
/** @import { Surroundings } from "./walking.js" */

/**
 * @typedef {object} Walker It is replaced, never changed.
 * @property {Point} at
 * @property {number} speed
 * @property {number | null} heading
 * @property {Point} [facing]
 * @property {{step: Point, ticks: number}} [dash]
 * @property {number} radius
 *
 * @typedef {{heading: number | null} | {dash: DashSchema, aim?: Point}} Intent What an action does to a walker.
 */

/** The layer of solid tiles and of obstacles. */
export const WALL = 1;

/**
 * @param {Replica} replica
 * @param {Entity} entity
 */
export function bodyOf(replica, entity) {
  return replica.schema.bodies.get(entity.prefab) ?? PLAIN_BODY;
}

/**
 * The entity as it is in the last frame.
 * @param {Replica} replica
 * @param {Entity} entity
 * @returns {Walker}
 */
export function walkerOf(replica, entity) {
  const { x, z, speed, heading } = replica.placement(entity);
  const [{ facing, dash, attachment }, { radius }] = [entity.components, bodyOf(replica, entity)];
  return { at: { x, z }, speed: attachment ? 0 : speed, heading, facing, dash, radius };
}

/**
 * What the player has to walk round, as the last frame has it.
 * @param {Replica} replica
 * @param {Entity} player
 * @returns {Surroundings}
 */
export function surroundingsOf(replica, player) {
  const own = bodyOf(replica, player);
  const hits = replica.private.spectator ? 0 : own.hits;
  /** @type {Obstacle[]} */
  const obstacles = [];
  for (const other of replica.entities.values()) {
    if (other === player) continue;
    const [{ radius, attachment }, body] = [other.components, bodyOf(replica, other)];
    if (radius !== undefined && hits & WALL) obstacles.push({ ...replica.placement(other), radius });
    const givesWay =
      (own.pushes && other.motion.speed > 0) || attachment?.to === player.id || other.tags.includes("dead");
    if (body.blocks && hits & body.layers && !givesWay) {
      obstacles.push({ ...replica.placement(other), radius: body.radius });
    }
  }
  return { edge: replica.edge, tiles: hits & WALL ? replica.tiles : null, obstacles };
}

/**
 * A move of that length towards a point. With none, or its own place: the way that it faces, or walks, or else east.
 * @param {Walker} walker
 * @param {Point | undefined} aim
 * @param {number} length
 */
export function aimed({ at, facing, heading }, aim, length) {
  const direction = aim && (aim.x !== at.x || aim.z !== at.z) ? between(at, aim) : facing;
  return direction ? withLength(direction, length) : step(heading ?? 0, length);
}

/**
 * Once it has taken an action of the coming tick.
 * @param {Walker} walker
 * @param {Intent} intent
 * @returns {Walker}
 */
export function obeying(walker, intent) {
  if ("heading" in intent) return { ...walker, heading: intent.heading };
  return { ...walker, dash: { step: aimed(walker, intent.aim, intent.dash.speed), ticks: intent.dash.ticks } };
}

/**
 * A tick later.
 * @param {Walker} walker
 * @param {Surroundings} around
 * @returns {Walker}
 */
export function stepped(walker, around) {
  const { at, speed, heading, dash, radius } = walker;
  if (dash) {
    const rest = dash.ticks > 1 ? { step: dash.step, ticks: dash.ticks - 1 } : undefined;
    return { ...walker, at: slide(around, at, dash.step, radius), dash: rest };
  }
  return heading === null ? walker : { ...walker, at: walk(around, at, heading, speed, radius) };
}
