// Bindings, which read the replica, and needs, which test it. `protocol/src/interface/binding.rs` does the same.

import { TICKS_PER_SECOND, UNIT, WORLD } from "./vocabulary.js";

/** @import { Replica } from "./replica.js" */

/**
 * @typedef {Record<string, any>} Binding Also a need, which is a binding with tests.
 * @typedef {{hidden: boolean, why?: string}} Offer With `why` it is greyed out.
 */

const TEXT_CHARS_MAX = 4000;

/** @type {WeakMap<object, {schema: object, stacks: {id: number, prefab: string, count: number}[]}>} By private state. */
const knownStacks = new WeakMap();

/**
 * Whether it is anything but nothing, false, zero or empty.
 * @param {any} value
 */
export const isTrue = (value) => Boolean(value) && (value.size ?? value.length) !== 0;

/**
 * Tests the needs of an action or a node.
 * @param {Replica} replica
 * @param {Binding[] | undefined} needs
 * @param {number} subject Whose fields they mean unless they say.
 * @returns {Offer}
 */
export function offerOf(replica, needs = [], subject) {
  const unmet = needs.filter((need) => !isMet(replica, need, subject));
  return unmet.some(({ why }) => why === undefined) ? { hidden: true } : { hidden: false, why: unmet[0]?.why };
}

/**
 * @param {Replica} replica
 * @param {Binding} need
 * @param {number} subject
 */
function isMet(replica, need, subject) {
  const value = read(replica, need, subject) ?? null;
  const equals = (/** @type {any} */ other) =>
    other instanceof Object ? other.entity === value?.entity : other === value;
  const passes = [
    "is" in need ? equals(need.is) : null,
    "is_not" in need ? !equals(need.is_not) : null,
    "at_least" in need ? typeof value === "number" && value >= need.at_least : null,
    "at_most" in need ? typeof value === "number" && value <= need.at_most : null,
    "is_player" in need ? equals({ entity: replica.private.you }) === need.is_player : null,
  ].filter((outcome) => outcome !== null);
  return passes.length > 0 ? passes.every(Boolean) : isTrue(value);
}

/**
 * What a binding stands for, or undefined if the player does not know it.
 * @param {Replica} replica
 * @param {Binding} binding
 * @param {number} subject
 * @returns {any}
 */
export function read(replica, { holds, field, of, time, countdown }, subject) {
  let value = time;
  if (holds !== undefined) {
    value = stacksOf(replica, holds).reduce((sum, { count }) => sum + count, 0);
  } else if (field !== undefined) {
    const id = of === undefined ? subject : of === "world" ? WORLD : (of.entity ?? replica.private.you);
    const dot = field.lastIndexOf(".");
    value = fieldOf(replica, id, field.slice(0, dot), field.slice(dot + 1));
  }
  if (countdown === undefined) return value;
  if (typeof value !== "number") return undefined;
  const { paused = true, reference = 0 } = replica.private.clock ?? {};
  const left = Math.max(0, Math.ceil(value - (paused ? reference : replica.tick - reference) / TICKS_PER_SECOND));
  return `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
}

/**
 * @param {Replica} replica
 * @param {number} id
 * @param {string} component
 * @param {string} field
 */
function fieldOf(replica, id, component, field) {
  const fields = replica.componentsOf(id).get(component);
  if (fields) return fields.get(field);
  const own = id === replica.private.you ? replica.private.sanity : undefined;
  const { health, name, leader, parent, radius, torch, buff, light } = replica.entities.get(id)?.components ?? {};
  const points = (/** @type {typeof health} */ gauge) =>
    gauge && { current: gauge.current / UNIT, max: gauge.max / UNIT };
  /** @type {Record<string, Record<string, unknown> | undefined | false>} */
  const builtIn = {
    health: points(health),
    sanity: points(own),
    name: { name },
    leader: leader !== undefined && { leader: { entity: leader } },
    parent: parent !== undefined && { parent: { entity: parent } },
    radius: radius !== undefined && { radius: radius / UNIT },
    torch,
    buff: buff && { name: buff.name, damage_multiplier: buff.damageMultiplier / UNIT },
    light: light && {
      ...light,
      radius: light.radius / UNIT,
      intensity: light.intensity / 100,
      falloff: light.falloff / 100,
    },
  };
  return new Map(Object.entries(builtIn[component] || {})).get(field);
}

/**
 * What the player holds: all of it, or that of one prefab.
 * @param {Replica} replica
 * @param {string} wanted
 */
export function stacksOf(replica, wanted) {
  let known = knownStacks.get(replica.private);
  // Every node of a tree may ask, many times a second.
  if (known?.schema !== replica.schema) {
    const stacks = [...replica.held.values()].map(({ id, prefab }) => ({ id, prefab, count: countOf(replica, id) }));
    knownStacks.set(replica.private, (known = { schema: replica.schema, stacks }));
  }
  return known.stacks.filter(({ prefab }) => !wanted || prefab === wanted);
}

/**
 * The size of a stack, or 1.
 * @param {Replica} replica
 * @param {number} id
 */
export function countOf(replica, id) {
  const counts = [...replica.componentsOf(id).values()].map((fields) => fields.get("count"));
  return counts.find((count) => typeof count === "number") ?? 1;
}

/**
 * What players know a prefab as.
 * @param {Replica} replica
 * @param {string} prefab
 */
export const labelOf = (replica, prefab) => replica.schema.looks.get(prefab)?.label || prefab;

/**
 * Values one after another, as a player reads them.
 * @param {Replica} replica
 * @param {unknown[]} values
 */
export function inWords(replica, values) {
  let words = "";
  // It stops once the rest is sure to be cut.
  const isFull = () => words.length >= 2 * TEXT_CHARS_MAX;
  /** @param {any} value */
  const add = (value) => {
    if (!Array.isArray(value) && !(value instanceof Map)) {
      if (!isFull()) words += wordFor(replica, value);
      return;
    }
    let gap = "";
    for (const [key, item] of value.entries()) {
      if (isFull()) return;
      words += value instanceof Map ? `${gap}${key} ` : gap;
      gap = ", ";
      add(item);
    }
  };
  values.forEach(add);
  if (words.length <= TEXT_CHARS_MAX) return words;
  return [...words.slice(0, 2 * TEXT_CHARS_MAX)].slice(0, TEXT_CHARS_MAX).join("");
}

/**
 * @param {Replica} replica
 * @param {any} value Neither a list nor a map.
 * @returns {string}
 */
function wordFor(replica, value) {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return String((Math.sign(value) * Math.round(Math.abs(value) * 100)) / 100);
  if (typeof value === "string") return value;
  const thing = replica.thing(value.entity);
  return thing ? (replica.entities.get(thing.id)?.components.name ?? labelOf(replica, thing.prefab)) : "";
}
