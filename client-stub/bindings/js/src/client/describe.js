// The replica in plain objects, as `coldflame-stub` prints it in JSON. Lengths are in units, and health in points.

import { flownTo } from "../protocol/motion.js";
import { UNIT, WORLD } from "../protocol/vocabulary.js";

/** @import { WorldEvent } from "../protocol/records.js" */
/** @import { Entity, Replica } from "../protocol/replica.js" */

/**
 * @typedef {Record<string, Record<string, any>>} ComponentsByName Those of mechanics and mods, each with its fields.
 * @typedef {{id: number, prefab: string, holder: number, tags: string[], components: ComponentsByName}} HeldState
 *
 * @typedef {object} EntityState
 * @property {number} id
 * @property {string} prefab
 * @property {string} zone
 * @property {number} x
 * @property {number} z
 * @property {string[]} tags
 * @property {number} [heading] In degrees from east towards south, while it walks.
 * @property {string} [name] A player's.
 * @property {number} [radius]
 * @property {number} [parent]
 * @property {number} [leader]
 * @property {number} [health]
 * @property {number} [max_health]
 * @property {boolean} [on]
 * @property {string | number} [mode]
 * @property {string | number} [pose]
 * @property {number} [flame]
 * @property {string} [buff]
 * @property {number} [damage_multiplier]
 * @property {{radius: number, intensity: number, falloff: number, colour: number[]}} [light]
 * @property {ComponentsByName} [components]
 * @property {HeldState[]} [held] On the player.
 * @property {ComponentsByName} [world] On the player: the world's own components.
 *
 * @typedef {{id: number, event: string} & Record<string, any>} EventState
 */

/**
 * @param {Replica} replica
 * @param {Entity} entity
 * @returns {EntityState}
 */
export function describeEntity(replica, entity) {
  const { id, prefab, tags } = entity;
  const { heading } = entity.motion;
  const { flight } = entity.components;
  const { x, z } = flight ? flownTo(flight, replica.tick) : replica.placement(entity);
  const { name, radius, parent, leader, health, torch, buff, light } = entity.components;
  /** @type {EntityState} */
  const state = { id, prefab, zone: replica.zone.name, x: x / UNIT, z: z / UNIT, tags: [...tags], ...torch };
  if (heading !== null) state.heading = (heading * 360) / 256;
  if (name !== undefined) state.name = name;
  if (radius !== undefined) state.radius = radius / UNIT;
  if (parent !== undefined) state.parent = parent;
  if (leader !== undefined) state.leader = leader;
  if (health) [state.health, state.max_health] = [health.current / UNIT, health.max / UNIT];
  if (buff) [state.buff, state.damage_multiplier] = [buff.name, buff.damageMultiplier / UNIT];
  if (light) {
    const [intensity, falloff] = [light.intensity / 100, light.falloff / 100];
    state.light = { radius: light.radius / UNIT, intensity, falloff, colour: [...light.colour] };
  }
  const components = describeComponents(replica, id);
  if (Object.keys(components).length > 0) state.components = components;
  if (entity !== replica.me) return state;
  if (replica.held.size > 0) {
    state.held = [...replica.held.values()].map((held) => ({
      ...structuredClone(held),
      components: describeComponents(replica, held.id),
    }));
  }
  const world = describeComponents(replica, WORLD);
  if (Object.keys(world).length > 0) state.world = world;
  return state;
}

/**
 * @param {Replica} replica
 * @param {number} id
 * @returns {ComponentsByName}
 */
export function describeComponents(replica, id) {
  return plain(replica.componentsOf(id));
}

/**
 * @param {number} id
 * @param {WorldEvent} event
 * @returns {EventState}
 */
export function describeEvent(id, { kind, ...fields }) {
  /** @type {EventState} */
  const state = { id, event: kind, ...fields };
  if (state.at) Object.assign(state, state.at);
  delete state.at;
  for (const key of ["damage", "x", "z"]) if (key in state) state[key] /= UNIT;
  return state;
}

/**
 * A map becomes an object, and an entity its id.
 * @param {unknown} value
 * @returns {any}
 */
function plain(value) {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]));
  if (Array.isArray(value)) return value.map(plain);
  return value instanceof Object && "entity" in value ? value.entity : value;
}
