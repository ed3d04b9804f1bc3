// The fields of mechanics' components, as players read them.

import { WORLD } from "../coldflame/protocol/vocabulary.js";
import { isolated } from "../text.js";
import { prefabTitle, spelledOut, titleOf } from "./wording.js";

/** @import { Replica, Thing } from "../coldflame/protocol/replica.js" */
/** @import { Value } from "../coldflame/protocol/values.js" */

/** @typedef {{label: string, text: string, share?: number}} Reading With a share, it is best shown as a meter. */

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
/** A meter this long shows whole numbers, as health does. */
const WHOLE_METER_MIN = 100;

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
 * @param {Replica} replica
 * @param {Thing} thing
 */
export function stackTitle(replica, thing) {
  const count = countOf(replica, thing.id);
  return isolated(titleOf(replica, thing)) + (count === 1 ? "" : ` ×${count}`);
}

/**
 * The fields that are meant for players' eyes, of an entity or of the world.
 * @param {Replica} replica
 * @param {number} id
 * @returns {Reading[]}
 */
export function readingsOf(replica, id) {
  const components = replica.componentsOf(id);
  const isStackable = id !== WORLD && id !== replica.me?.id;
  return replica.schema.components.flatMap(({ name: component, fields }) => {
    const labelled = fields.filter(({ label }) => label);
    return (labelled.length > 0 ? labelled : fields).flatMap(({ name, label, max }) => {
      const value = components.get(component)?.get(name);
      // The size of a stack is in its title.
      if (value === undefined || (name === "count" && isStackable)) return [];
      const reading = { label: label || spelledOut(name), text: valueText(replica, value) };
      if (!max || typeof value !== "number") return reading;
      return {
        ...reading,
        share: value / max,
        ...(max >= WHOLE_METER_MIN && { text: NUMBERS.format(Math.ceil(value)) }),
      };
    });
  });
}

/**
 * @param {Replica} replica
 * @param {unknown} shown A value.
 * @returns {string}
 */
function valueText(replica, shown) {
  const value = /** @type {Value} */ (shown);
  if (value === null) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return NUMBERS.format(value);
  if (typeof value === "string") return isolated(value);
  if ("entity" in value) {
    const thing = replica.thing(value.entity);
    return thing ? stackTitle(replica, thing) : "out of sight";
  }
  const items = Array.isArray(value)
    ? value.map((item) => valueText(replica, item))
    : Array.from(value, ([key, item]) => entryText(replica, key, item));
  return items.join(", ") || "none";
}

/**
 * A map's keys are often prefabs, and its values their counts.
 * @param {Replica} replica
 * @param {string} key
 * @param {unknown} value
 */
export function entryText(replica, key, value) {
  return `${isolated(prefabTitle(replica, key))} (${valueText(replica, value)})`;
}
