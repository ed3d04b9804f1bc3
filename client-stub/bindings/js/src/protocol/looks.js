// How things are shown and heard. `protocol/src/look.rs` explains each key. Lengths are in units, times in seconds.

/** @import { Entity } from "./replica.js" */
/** @import { Schema } from "./schema.js" */

/**
 * @typedef {{frames?: number[], up?: number[], down?: number[], left?: number[], right?: number[], fps?: number,
 *   once?: boolean}} AnimationSchema
 * @typedef {{label?: string, layer?: number, tint?: string, opacity?: number, scale?: number, rotation?: number,
 *   state?: string}} Style
 * @typedef {Style & {like?: string}} Restyle What a mod has changed of one entity's look.
 * @typedef {Style & {label: string, picture: string, height: number | null, asset?: string, frame?: number[],
 *   anchor?: number[], sharp?: boolean, flat?: boolean, turns?: boolean, shadow?: boolean,
 *   animations?: Record<string, AnimationSchema>}} LookSchema
 *
 * @typedef {{wave?: string, notes?: string, beat?: number, volume?: number, fade?: boolean}} Voice
 * @typedef {{asset?: string, voices?: Voice[], volume?: number, range?: number, vary?: number}} SoundSchema
 * @typedef {{count?: number, colours?: string[], look?: string, size?: number, speed?: number, rise?: number,
 *   gravity?: number, height?: number, seconds?: number}} Particles
 * @typedef {{sound?: string, shake?: number, particles?: Particles}} EffectSchema
 *
 * @typedef {{music?: string, camera?: {span?: number, fixed?: boolean},
 *   controls?: {keys?: boolean, walk_keys?: boolean, click_to_walk?: boolean}}} Staging
 */

export const NO_LOOK = Object.freeze({ label: "", picture: "", height: null });

/**
 * A component that is a JSON object, without the keys that are null. One that cannot be read is empty.
 * @param {string} json
 * @returns {object}
 */
export function readKeys(json) {
  try {
    return { ...JSON.parse(json, (_, value) => value ?? undefined) };
  } catch {
    return {};
  }
}

/**
 * The entity's look: its prefab's or the one that a mod has given it instead, with the mod's changes.
 * @param {Schema} schema
 * @param {Pick<Entity, "prefab" | "components">} entity
 * @returns {LookSchema}
 */
export function resolveLook({ looks }, { prefab, components }) {
  const { like = prefab, ...changes } = components.restyle ?? {};
  return { ...(looks.get(like) ?? looks.get(prefab) ?? NO_LOOK), ...changes };
}
