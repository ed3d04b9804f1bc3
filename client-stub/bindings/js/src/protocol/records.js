// The records that a frame's groups hold.

import { Reader } from "./codec.js";
import { NOTICE_KINDS, REFUSALS, REMOVAL_CAUSES } from "./vocabulary.js";

/** @import { Placement } from "./codec.js" */
/** @import { SquareEdit } from "./tiles.js" */

/**
 * @typedef {{kind: "animation" | "sound", name: string}
 *   | {kind: "speech", key: string}
 *   | {kind: "cheer" | "coach"}
 *   | {kind: "effect", name: string, at: {x: number, z: number}}
 *   | {kind: "float", text: string, colour: string}
 *   | {kind: "blow", target: number, damage: number}} WorldEvent
 *
 * @typedef {{kind: "answer", number: number, status?: string, refusal?: string | number, reason?: string}} Answer
 * @typedef {{kind: "notice", notice: string | number, from: string, text: string}} Notice
 *
 * @typedef {{kind: "name", table: "prefabs" | "tags", name: string}
 *   | {kind: "private", components: Uint8Array}
 *   | {kind: "remove", entity: number, cause: string | number}
 *   | {kind: "leave" | "halt", entity: number}
 *   | {kind: "enter", entity: number, prefab: number, placement: Placement, components: Uint8Array}
 *   | {kind: "update", entity: number, components: Uint8Array}
 *   | {kind: "place", entity: number, placement: Placement}
 *   | {kind: "turn", entity: number, heading: number}
 *   | {kind: "event", entity: number, event: WorldEvent}
 *   | Answer
 *   | Notice
 *   | {kind: "checksum" | "tile-checksum", checksum: number}
 *   | {kind: "chunk", column: number, row: number, packed: Uint8Array}
 *   | {kind: "square"} & SquareEdit
 *   | {kind: "schema", json: string}
 *   | {kind: "private-patch", patch: Uint8Array}
 *   | {kind: "patch", entity: number, patch: Uint8Array}
 *   | {kind: "private-splice", splice: Uint8Array}
 *   | {kind: "splice", entity: number, splice: Uint8Array}
 *   | {kind: "reason", number: number, text: string}
 *   | {kind: "horizon", distance: number | null}} FrameRecord
 */

const TABLES = /** @type {const} */ (["prefabs", "tags"]);

/** @type {Record<number, ((fields: Reader) => WorldEvent) | undefined>} */
const EVENTS = {
  1: (fields) => ({ kind: "animation", name: fields.text() }),
  2: (fields) => ({ kind: "sound", name: fields.text() }),
  3: (fields) => ({ kind: "speech", key: fields.text() }),
  4: () => ({ kind: "cheer" }),
  5: () => ({ kind: "coach" }),
  6: (fields) => ({ kind: "blow", target: fields.uint(), damage: fields.uint() }),
  7: (fields) => ({ kind: "effect", name: fields.text(), at: { x: fields.int(), z: fields.int() } }),
  8: (fields) => ({ kind: "float", text: fields.text(), colour: fields.text() }),
};

/**
 * Each is also given the entity of the group's last record, or 0.
 * @type {Record<number, ((group: Reader, last: number) => FrameRecord | undefined) | undefined>}
 */
const RECORDS = {
  1: (group) => {
    const [table, name] = [TABLES.at(group.u8()), group.text()];
    return table && { kind: "name", table, name };
  },
  2: (group) => ({ kind: "private", components: group.bytes() }),
  3: (group) => ({ kind: "remove", entity: group.uint(), cause: group.member(REMOVAL_CAUSES) }),
  4: (group) => ({ kind: "leave", entity: group.uint() }),
  5: (group) => ({
    kind: "enter",
    entity: group.uint(),
    prefab: group.uint(),
    placement: group.placement(),
    components: group.bytes(),
  }),
  6: (group) => ({ kind: "update", entity: group.uint(), components: group.bytes() }),
  7: (group) => ({ kind: "place", entity: group.uint(), placement: group.placement() }),
  8: (group) => ({ kind: "turn", entity: group.uint(), heading: group.u8() }),
  9: (group) => ({ kind: "halt", entity: group.uint() }),
  10: (group) => {
    const [entity, read, fields] = [group.uint(), EVENTS[group.u8()], group.bytes()];
    return read && { kind: "event", entity, event: read(new Reader(fields)) };
  },
  11: (group) => {
    const number = group.uint();
    if (group.bool()) return { kind: "answer", number, refusal: group.member(REFUSALS) };
    return { kind: "answer", number, status: group.text() };
  },
  12: (group) => ({ kind: "notice", notice: group.member(NOTICE_KINDS), from: group.text(), text: group.text() }),
  13: (group) => ({ kind: "checksum", checksum: group.fixed(4) }),
  14: (group) => ({ kind: "schema", json: group.text() }),
  15: (group) => ({ kind: "private-patch", patch: group.bytes() }),
  16: (group) => ({ kind: "patch", entity: group.uint(), patch: group.bytes() }),
  17: (group) => ({ kind: "reason", number: group.uint(), text: group.text() }),
  19: (group, last) => ({ kind: "turn", entity: last + group.uint(), heading: group.u8() }),
  20: (group) => ({ kind: "horizon", distance: group.bool() ? group.uint() : null }),
  21: (group) => ({ kind: "private-splice", splice: group.bytes() }),
  22: (group) => ({ kind: "splice", entity: group.uint(), splice: group.bytes() }),
  23: (group) => ({ kind: "chunk", column: group.uint(), row: group.uint(), packed: group.bytes() }),
  24: (group) => ({
    kind: "square",
    column: group.fixed(2),
    row: group.fixed(2),
    layer: group.u8(),
    tile: group.fixed(4),
    footing: group.fixed(2),
  }),
  25: (group) => ({ kind: "tile-checksum", checksum: group.fixed(4) }),
};

/**
 * Reads groups to the end, skipping whatever comes from a later release.
 * @param {Reader} groups
 */
export function readRecords(groups) {
  /** @type {FrameRecord[]} */
  const records = [];
  while (!groups.isDone) {
    const [read, group] = [RECORDS[groups.u8()], new Reader(groups.bytes())];
    for (let last = 0; read && !group.isDone;) {
      const record = read(group, last);
      if (record) records.push(record);
      if (record && "entity" in record) last = record.entity;
    }
  }
  return records;
}
