// What a server's mechanics and mods have added to the game. `protocol/src/schema.rs` explains each key.

import { ProtocolError } from "./codec.js";

/**
 * @typedef {{name: string, kind: string, owner_only: boolean, label: string, max: number | null}} FieldSchema
 * @typedef {{name: string, fields: FieldSchema[]}} ComponentSchema
 * @typedef {{component: string | null, tag: string | null, held: boolean, reach: number}} TargetSchema
 * @typedef {{name: string, kind: string, optional: boolean, held: boolean, choices: string[],
 *   keys_of: string | null}} ArgumentSchema
 * @typedef {{name: string, label: string, description: string, group: string, target: TargetSchema | null,
 *   arguments: ArgumentSchema[]}} ActionSchema
 * @typedef {{label: string, picture: string, height: number | null}} LookSchema
 * @typedef {{components: ComponentSchema[], actions: ActionSchema[], looks: Map<string, LookSchema>}} Schema
 */

const FIELD = { name: "", kind: "unknown", owner_only: false, label: "", max: null };
const TARGET = { component: null, tag: null, held: false, reach: 0 };
const ARGUMENT = { name: "", kind: "unknown", optional: false, held: false, choices: [], keys_of: null };
const ACTION = { name: "", label: "", description: "", group: "" };
const LOOK = { label: "", picture: "", height: null };

/**
 * Reads the JSON, and gives each missing key its default.
 * @param {string} json
 * @returns {Schema}
 */
export function readSchema(json) {
  try {
    /** @type {{components?: Partial<ComponentSchema>[], actions?: Partial<ActionSchema>[], looks?: object}} */
    const { components = [], actions = [], looks = {} } = JSON.parse(json);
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
      looks: new Map(Object.entries(looks).map(([prefab, look]) => [prefab, { ...LOOK, ...look }])),
    };
  } catch {
    throw new ProtocolError("the schema cannot be read");
  }
}
