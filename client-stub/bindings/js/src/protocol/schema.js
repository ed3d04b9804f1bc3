// What a server's mechanics and mods have added to the game. `protocol/src/schema.rs` explains each key.

import { ProtocolError } from "./codec.js";
import { NO_LOOK } from "./looks.js";
import { WALKER_RADIUS } from "./motion.js";

/** @import { EffectSchema, SoundSchema } from "./looks.js" */

/**
 * @typedef {{name: string, kind: string, owner_only: boolean, label: string, max: number | null,
 *   rank?: number}} FieldSchema
 * @typedef {{name: string, fields: FieldSchema[]}} ComponentSchema
 * @typedef {{component: string | null, tag: string | null, held: boolean, reach: number}} TargetSchema
 * @typedef {{name: string, kind: string, optional: boolean, held: boolean, choices: string[],
 *   keys_of: string | null}} ArgumentSchema
 * @typedef {{radius: number, contact: string, layers: number, hits: number, blocks: boolean, pushes: boolean}} Body
 * @typedef {{speed: number, ticks: number}} DashSchema
 * @typedef {{prefab: string, speed: number, ticks: number, body: Body}} LaunchSchema
 * @typedef {{name: string, label: string, description: string, group: string, target: TargetSchema | null,
 *   arguments: ArgumentSchema[], keys: string[], repeats: boolean, cooldown: number | null, dash: DashSchema | null,
 *   launch: LaunchSchema | null, needs?: Record<string, any>[], careful?: boolean,
 *   when_dead?: boolean}} ActionSchema
 * @typedef {{title: string, welcome: string, colours: Record<string, string>, hide: string[],
 *   windows: import("./components.js").Tree[]}} InterfaceSchema
 * @typedef {import("./looks.js").LookSchema} LookSchema
 * @typedef {{components: ComponentSchema[], actions: ActionSchema[], looks: Map<string, LookSchema>,
 *   sounds: Map<string, SoundSchema>, effects: Map<string, EffectSchema>, bodies: Map<string, Body>,
 *   interface: InterfaceSchema}} Schema
 */

const FIELD = { name: "", kind: "unknown", owner_only: false, label: "", max: null };
const TARGET = { component: null, tag: null, held: false, reach: 0 };
const ARGUMENT = { name: "", kind: "unknown", optional: false, held: false, choices: [], keys_of: null };
const ACTION = { name: "", label: "", description: "", group: "", keys: [], repeats: false, cooldown: null };
const DASH = { speed: 0, ticks: 0 };
/** @type {Body} That of a walker whose prefab says nothing. */
export const PLAIN_BODY = {
  radius: WALKER_RADIUS,
  contact: "slide",
  layers: 2,
  hits: 0xffffffff,
  blocks: false,
  pushes: false,
};

/**
 * Reads the JSON, and gives each missing key its default.
 * @param {string} json
 * @returns {Schema}
 */
export function readSchema(json) {
  try {
    /** @type {{components?: Partial<ComponentSchema>[], actions?: Partial<ActionSchema>[], looks?: object,
     *   sounds?: object, effects?: object, bodies?: object, interface?: Partial<InterfaceSchema>}} */
    const given = JSON.parse(json);
    const { components = [], actions = [], looks = {}, sounds = {}, effects = {}, bodies = {} } = given;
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
        dash: action.dash ? { ...DASH, ...action.dash } : null,
        launch: action.launch ? { ...DASH, ...action.launch, body: { ...PLAIN_BODY, ...action.launch.body } } : null,
      })),
      looks: new Map(Object.entries(looks).map(([prefab, look]) => [prefab, { ...NO_LOOK, ...look }])),
      bodies: new Map(Object.entries(bodies).map(([prefab, body]) => [prefab, { ...PLAIN_BODY, ...body }])),
      sounds: new Map(Object.entries(sounds)),
      effects: new Map(Object.entries(effects)),
      interface: { title: "", welcome: "", colours: {}, hide: [], windows: [], ...given.interface },
    };
  } catch {
    throw new ProtocolError("the schema cannot be read");
  }
}
