// What a server's mechanics and mods have added to the game. `protocol/src/schema.rs` explains each key.

import { ProtocolError } from "./codec.js";
import { NO_LOOK } from "./looks.js";

/** @import { EffectSchema, SoundSchema } from "./looks.js" */

/**
 * @typedef {{name: string, kind: string, owner_only: boolean, label: string, max: number | null}} FieldSchema
 * @typedef {{name: string, fields: FieldSchema[]}} ComponentSchema
 * @typedef {{component: string | null, tag: string | null, held: boolean, reach: number}} TargetSchema
 * @typedef {{name: string, kind: string, optional: boolean, held: boolean, choices: string[],
 *   keys_of: string | null}} ArgumentSchema
 * @typedef {{name: string, label: string, description: string, group: string, target: TargetSchema | null,
 *   arguments: ArgumentSchema[]}} ActionSchema
 * @typedef {import("./looks.js").LookSchema} LookSchema
 * @typedef {{components: ComponentSchema[], actions: ActionSchema[], looks: Map<string, LookSchema>,
 *   sounds: Map<string, SoundSchema>, effects: Map<string, EffectSchema>}} Schema
 */

const FIELD = { name: "", kind: "unknown", owner_only: false, label: "", max: null };
const TARGET = { component: null, tag: null, held: false, reach: 0 };
const ARGUMENT = { name: "", kind: "unknown", optional: false, held: false, choices: [], keys_of: null };
const ACTION = { name: "", label: "", description: "", group: "" };

/**
 * Reads the JSON, and gives each missing key its default.
 * @param {string} json
 * @returns {Schema}
 */
export function readSchema(json) {
  try {
    /** @type {{components?: Partial<ComponentSchema>[], actions?: Partial<ActionSchema>[], looks?: object,
     *   sounds?: object, effects?: object}} */
    const { components = [], actions = [], looks = {}, sounds = {}, effects = {} } = JSON.parse(json);
    return {
      components: components.map(({ name = "", fields = [] }) => ({
        name,
        fields: fields.map((field) => ({ ...FIELD, ...field })),
      })),
      actions: actions.map((action) => ({
        ...ACTION,
        ...action,
        target: action.target ? { ...TARGET, ...action.target } : null,
        arguments: (action.arguments ?? []).map((argument) => ({ ...ARGUMENT, ...argument })),
      })),
      looks: new Map(Object.entries(looks).map(([prefab, look]) => [prefab, { ...NO_LOOK, ...look }])),
      sounds: new Map(Object.entries(sounds)),
      effects: new Map(Object.entries(effects)),
    };
  } catch {
    throw new ProtocolError("the schema cannot be read");
  }
}
