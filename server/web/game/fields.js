// The fields of mechanics' components, as players read them.

import { countOf, labelOf } from "../coldflame/protocol/bindings.js";
import { WORLD } from "../coldflame/protocol/vocabulary.js";
import { isolated } from "../text.js";
import { spelledOut, titleOf } from "./wording.js";

/** @import { Replica, Thing } from "../coldflame/protocol/replica.js" */
/** @import { Value } from "../coldflame/protocol/values.js" */

/** @typedef {{field: string, label: string, text: string, value: Value, max: number | null}} Reading */

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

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
    const readings = (labelled.length > 0 ? labelled : fields).flatMap(({ name, label, max, rank = Infinity }) => {
      const value = components.get(component)?.get(name) ?? null;
      const text = valueText(replica, value);
      // The size of a stack is in its title.
      if (text === "" || (name === "count" && isStackable)) return [];
      const field = `${component}.${name}`;
      return {
        field,
        label: label || spelledOut(name),
        text,
        value,
        max: typeof value === "number" ? max : null,
        rank,
      };
    });
    // In the order that the mod wrote them, where that is known, and else by what the player reads.
    return readings.sort((a, b) => a.rank - b.rank || a.label.localeCompare(b.label, "en"));
  });
}

/**
 * @param {Replica} replica
 * @param {unknown} shown A value.
 * @returns {string}
 */
function valueText(replica, shown) {
  const value = /** @type {Value} */ (shown);
  if (value === null) return "";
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
  return items.filter(Boolean).join(", ");
}

/**
 * A map's key stays as it is, as it may be a player's name, unless it names a look that has a label.
 * @param {Replica} replica
 * @param {string} key
 * @param {unknown} value
 */
export function entryText(replica, key, value) {
  return `${isolated(labelOf(replica, key))} (${valueText(replica, value)})`;
}
