// What an entity, or the player's private state, is made of.

import { ProtocolError, Reader, joined, toHex } from "./codec.js";
import { readKeys } from "./looks.js";
import { readValue } from "./values.js";
import { FRAME_BYTES_MAX, POSES, TORCH_MODES } from "./vocabulary.js";

/** @import { Restyle, Staging } from "./looks.js" */
/** @import { Point } from "./motion.js" */
/** @import { Grid } from "./tiles.js" */
/** @import { Value } from "./values.js" */

/**
 * @typedef {{current: number, max: number}} Gauge
 * @typedef {{on: boolean, mode: string | number, pose: string | number, flame: number}} Torch
 * @typedef {{radius: number, intensity: number, falloff: number, colour: number[]}} Light
 * @typedef {{paused: boolean, reference: number, daylight: number, dusk: number, night: number}} Clock
 * @typedef {{of?: number, component: number, values: Map<number, Value>}} Fields By their numbers in the schema.
 * @typedef {{id: number, prefab: number, holder: number, tags: number[]}} Holding
 * @typedef {{name: string, component?: string | null, nodes: Record<string, any>[]}} Tree Its nodes, parents first.
 * @typedef {{origin: Point, step: Point, since: number}} Flight It was at its origin at the end of the tick `since`.
 * @typedef {{name: string, label: string, light: number | null, grid: Grid | null, sheet: string | null}} Zone
 *   Its light is in hundredths, or null if it follows the day. Its sheet is the asset that says how to draw its tiles.
 *
 * @typedef {object} Components
 * @property {number[]} [tags]
 * @property {number} [radius]
 * @property {string} [name]
 * @property {number} [parent]
 * @property {Torch} [torch]
 * @property {Light} [light]
 * @property {Gauge} [health]
 * @property {number} [leader]
 * @property {{name: string, damageMultiplier: number}} [buff]
 * @property {Flight} [flight]
 * @property {{step: Point, ticks: number}} [dash]
 * @property {Point} [facing]
 * @property {{to: number, offset: Point}} [attachment]
 * @property {Restyle} [restyle]
 * @property {Staging} [staging]
 * @property {number} [you]
 * @property {Gauge} [sanity]
 * @property {number} [edge]
 * @property {Clock} [clock]
 * @property {{interact: number, attack: number, coach: number}} [ranges]
 * @property {Zone} [zone]
 * @property {{following: number | null}} [spectator]
 * @property {boolean} [inTeam] Then a blow can be at a player or a follower too.
 * @property {Map<string, number>} [cooldowns] The world's time from which each action can be done again.
 * @property {number} [launched]
 * @property {Fields[]} [fields]
 * @property {Holding[]} [held]
 * @property {Tree[]} [trees]
 */

/** @type {Record<number, ((fields: Reader) => Components) | undefined>} */
const READERS = {
  1: (fields) => {
    const tags = [];
    while (!fields.isDone) tags.push(fields.uint());
    return { tags };
  },
  2: (fields) => ({ radius: fields.uint() }),
  3: (fields) => ({ name: fields.text() }),
  4: (fields) => ({ parent: fields.uint() }),
  5: (fields) => ({
    torch: { on: fields.bool(), mode: fields.member(TORCH_MODES), pose: fields.member(POSES), flame: fields.u8() },
  }),
  6: (fields) => ({
    light: { radius: fields.uint(), intensity: fields.u8(), falloff: fields.u8(), colour: [...fields.take(3)] },
  }),
  7: (fields) => ({ health: { current: fields.uint(), max: fields.uint() } }),
  8: (fields) => ({ leader: fields.uint() }),
  9: (fields) => ({ buff: { name: fields.text(), damageMultiplier: fields.uint() } }),
  20: (fields) => ({ flight: { origin: fields.point(), step: fields.point(), since: fields.uint() } }),
  21: (fields) => ({ dash: { step: fields.point(), ticks: fields.uint() } }),
  22: (fields) => ({ facing: fields.point() }),
  23: (fields) => ({ attachment: { to: fields.uint(), offset: fields.point() } }),
  30: (fields) => ({ restyle: readKeys(fields.text()) }),
  64: (fields) => ({ you: fields.uint() }),
  65: (fields) => ({ sanity: { current: fields.uint(), max: fields.uint() } }),
  66: (fields) => ({ edge: fields.uint() }),
  67: (fields) => ({
    clock: {
      paused: fields.bool(),
      reference: fields.uint(),
      daylight: fields.uint(),
      dusk: fields.uint(),
      night: fields.uint(),
    },
  }),
  68: (fields) => ({ ranges: { interact: fields.uint(), attack: fields.uint(), coach: fields.uint() } }),
  69: (fields) => ({
    zone: {
      name: fields.text(),
      label: fields.text(),
      light: fields.bool() ? fields.u8() : null,
      grid: fields.bool() ? readGrid(fields) : null,
      sheet: fields.bool() ? toHex(fields.take(32)) : null,
    },
  }),
  70: (fields) => ({ spectator: { following: fields.bool() ? fields.uint() : null } }),
  71: (fields) => ({ inTeam: fields.bool() }),
  80: (fields) => ({ cooldowns: new Map(fields.list(() => /** @type {const} */ ([fields.text(), fields.uint()]))) }),
  81: (fields) => ({ launched: fields.uint() }),
  90: (fields) => ({ staging: readKeys(fields.text()) }),
};

/** A list can have many of these kinds. */
const [FIELDS, PRIVATE_FIELDS, HELD, TREE] = [128, 129, 130, 140];

/** @param {Uint8Array} bytes */
export function decodeComponents(bytes) {
  /** @type {Components} */
  const components = {};
  for (const list = new Reader(bytes); !list.isDone;) {
    const [kind, fields] = [list.u8(), new Reader(list.bytes())];
    if (kind === FIELDS) (components.fields ??= []).push(readFields(fields));
    else if (kind === PRIVATE_FIELDS) (components.fields ??= []).push({ of: fields.uint(), ...readFields(fields) });
    else if (kind === HELD) (components.held ??= []).push(readHolding(fields));
    else if (kind === TREE) (components.trees ??= []).push(readTree(fields));
    else Object.assign(components, READERS[kind]?.(fields));
  }
  return components;
}

/** @param {Reader} fields */
function readGrid(fields) {
  const grid = { origin: fields.point(), tileSize: fields.uint(), width: fields.uint(), height: fields.uint() };
  if (grid.tileSize === 0) throw new ProtocolError("a tile has no size");
  return grid;
}

/** @param {Reader} fields */
function readFields(fields) {
  const [component, values] = [fields.uint(), /** @type {Map<number, Value>} */ (new Map())];
  while (!fields.isDone) {
    const [number, value] = [fields.uint(), new Reader(fields.bytes())];
    try {
      values.set(number, readValue(value));
    } catch {
      // It is of a later release's type, and the other fields can do without it.
    }
  }
  return { component, values };
}

/** @param {Reader} fields */
function readTree(fields) {
  /** @type {(value: unknown) => any} As in the schema's JSON, where trees can also be. */
  const unmapped = (value) => {
    if (value instanceof Map) return Object.fromEntries(Array.from(value, ([key, item]) => [key, unmapped(item)]));
    return Array.isArray(value) ? value.map(unmapped) : value;
  };
  fields.uint();
  /** @type {Tree} */
  const tree = { name: fields.text(), nodes: [] };
  while (!fields.isDone) tree.nodes.push(unmapped(readValue(fields)) ?? {});
  return tree;
}

/** @param {Reader} fields */
function readHolding(fields) {
  return { id: fields.uint(), prefab: fields.uint(), holder: fields.uint(), tags: fields.list(() => fields.uint()) };
}

/**
 * A list of components, once a patch is applied.
 * @param {Uint8Array} bytes
 * @param {Uint8Array} patch
 */
export function patched(bytes, patch) {
  const [list, pieces] = [new Reader(bytes), /** @type {Uint8Array[]} */ ([])];
  /** @param {number} count */
  const pass = (count) => {
    const start = list.offset;
    for (let left = count; left > 0; left--) {
      if (list.isDone) throw new ProtocolError("a patch is longer than its list");
      list.u8();
      list.bytes();
    }
    return bytes.subarray(start, list.offset);
  };
  for (const edits = new Reader(patch); !edits.isDone;) {
    pieces.push(pass(edits.uint()));
    pass(edits.uint());
    pieces.push(edits.bytes());
  }
  return joined([...pieces, bytes.subarray(list.offset)]);
}

/**
 * A list of components, once a splice is applied.
 * @param {Uint8Array} bytes
 * @param {Uint8Array} splice
 */
export function spliced(bytes, splice) {
  const pieces = [];
  let [cursor, length] = [0, 0];
  for (const edits = new Reader(splice); !edits.isDone;) {
    const [kept, skipped, inserted] = [edits.uint(), edits.int(), edits.bytes()];
    const next = cursor + kept + skipped;
    if (next < 0 || Math.max(next, cursor + kept) > bytes.length) {
      throw new ProtocolError("a splice reaches outside its list");
    }
    pieces.push(bytes.subarray(cursor, cursor + kept), inserted);
    [cursor, length] = [next, length + kept + inserted.length];
    // By going back, a few bytes could ask for any number of copies.
    if (length > FRAME_BYTES_MAX) throw new ProtocolError("a splice makes too long a list");
  }
  return joined([...pieces, bytes.subarray(cursor)]);
}

/**
 * The phase of the day at a tick, and how many ticks of the day have passed.
 * @param {Clock} clock
 * @param {number} tick
 * @returns {{phase: "day" | "dusk" | "night", elapsed: number}}
 */
export function timeOfDay({ paused, reference, daylight, dusk, night }, tick) {
  const length = daylight + dusk + night;
  if (length === 0) return { phase: "day", elapsed: 0 };
  const elapsed = Math.max(0, paused ? reference : tick - reference) % length;
  return { phase: elapsed < daylight ? "day" : elapsed < daylight + dusk ? "dusk" : "night", elapsed };
}
