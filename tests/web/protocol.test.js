// The page's protocol code against the exact bytes that hold the Rust.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { hash } from "../../server/web/coldflame/protocol/checksum.js";
import { ProtocolError, Reader, Writer, fromHex, toHex } from "../../server/web/coldflame/protocol/codec.js";
import { decodeComponents, patched, spliced, timeOfDay } from "../../server/web/coldflame/protocol/components.js";
import { ControlStream, PREAMBLE, encodeMessage, joinStatement } from "../../server/web/coldflame/protocol/messages.js";
import { headingTowards, positionAt, step, turned } from "../../server/web/coldflame/protocol/motion.js";
import { readRecords } from "../../server/web/coldflame/protocol/records.js";
import { Replica } from "../../server/web/coldflame/protocol/replica.js";
import { readValue } from "../../server/web/coldflame/protocol/values.js";
import { ViewStream } from "../../server/web/coldflame/protocol/view-stream.js";
import * as vocabulary from "../../server/web/coldflame/protocol/vocabulary.js";
import { walk } from "../../server/web/coldflame/protocol/walking.js";

const [values, messages, components, records, splices, viewStream, motion] = [
  "values",
  "messages",
  "components",
  "records",
  "splices",
  "view_stream",
  "motion",
].map((name) => JSON.parse(readFileSync(new URL(`../../protocol/tests/fixtures/${name}.json`, import.meta.url))));

/** A value as the fixtures spell it: bytes in hexadecimal, keys in snake case. */
function spelt(value) {
  if (value instanceof Uint8Array) return toHex(value);
  if (Array.isArray(value)) return value.map(spelt);
  if (value === null || typeof value !== "object") return value;
  const snake = (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [snake(key), spelt(field)]));
}

const reader = (hex) => new Reader(fromHex(hex));
const point = ([x, z]) => ({ x, z });

function serverMessages(hex) {
  const stream = new ControlStream();
  const bytes = [...fromHex(messages.preamble.hex + hex)];
  const [preamble, ...rest] = bytes.flatMap((byte) => [...stream.feed(Uint8Array.of(byte))]);
  assert.deepEqual(preamble, { kind: "preamble", version: messages.preamble.version });
  return spelt(rest);
}

test("numbers", () => {
  for (const { hex, value } of values.uint) {
    assert.equal(toHex(new Writer().uint(BigInt(value)).finish()), hex);
    assert.equal(reader(hex).wideUint(), BigInt(value));
    if (typeof value === "number") assert.equal(reader(hex).uint(), value);
    else assert.throws(() => reader(hex).uint(), ProtocolError);
  }
  for (const { hex, value } of values.int) {
    assert.equal(toHex(new Writer().int(value).finish()), hex);
    assert.equal(reader(hex).int(), value);
  }
});

test("a text keeps a leading byte order mark", () => {
  assert.equal(new Reader(new Writer().text("\ufeffa").finish()).text(), "\ufeffa");
});

test("one-byte sets", () => {
  for (const set of Object.keys(values).filter((key) => !key.endsWith("int"))) {
    assert.deepEqual(vocabulary[set.toUpperCase()], values[set], set);
  }
});

test("the client's side of the control stream", () => {
  assert.equal(toHex(PREAMBLE), messages.preamble.hex);
  const { binding, nonce, name, hex } = messages.join_statement;
  assert.equal(toHex(joinStatement(fromHex(binding), fromHex(nonce), name)), hex);
  for (const { hex, message } of messages.client) {
    const keys = message.kind === "join" && {
      publicKey: fromHex(message.public_key),
      signature: fromHex(message.signature),
    };
    assert.equal(toHex(encodeMessage({ ...message, ...keys })), hex);
  }
});

test("the server's side of the control stream, a byte at a time", () => {
  for (const { hex, message } of [...messages.server, ...messages.later_server]) {
    assert.deepEqual(serverMessages(hex), [message]);
  }
  for (const { hex, about } of messages.invalid_server) assert.throws(() => serverMessages(hex), ProtocolError, about);
});

test("components and the phase of the day", () => {
  for (const { hex, component } of [...components.components, ...components.later]) {
    const { kind, ...fields } = component;
    const [only, ...others] = Object.values(fields);
    assert.deepEqual(spelt(decodeComponents(fromHex(hex))), { [kind]: others.length ? fields : only });
  }
  for (const { clock, tick, phase } of components.phases) {
    assert.equal(timeOfDay(decodeComponents(fromHex(clock)).clock, tick).phase, phase);
  }
});

test("records and their hashes", () => {
  for (const each of [...records.groups, records.dense, ...records.later]) {
    assert.deepEqual(spelt(readRecords(reader(each.hex))), each.records);
  }
  for (const { hex, about } of records.invalid) assert.throws(() => readRecords(reader(hex)), ProtocolError, about);
  for (const { hex, record, hash: expected } of records.hashes) {
    const writer = new Writer();
    if (record.kind === "enter") writer.uint(record.entity).uint(record.prefab).placement(record.placement);
    assert.equal(toHex(writer.bytes(fromHex(record.components)).finish()), hex);
    assert.equal(hash(fromHex(hex)), expected);
  }
});

test("values, and an action by name", () => {
  const scalars = [false, -2, 0.5, "é", { entity: 9 }];
  const hex = "01 0303 04000000000000e03f 0502c3a9 0609".replaceAll(" ", "");
  const action = { kind: "do", name: "go", target: 7, arguments: scalars };
  assert.equal(
    toHex(encodeMessage({ kind: "act", epoch: 1, number: 2, action }).slice(1)),
    `0201020902676f010705${hex}`,
  );
  assert.deepEqual(readValue(reader(`0706${hex}0801016b07020002`)), [...scalars, new Map([["k", [null, true]]])]);
  assert.equal(readValue(reader("03fdfdffffffffff3f00")), Number.MIN_SAFE_INTEGER);
  for (const bad of [`${"0701".repeat(5)}00`, "04000000000000f87f", "09", "07fcffffffff"]) {
    assert.throws(() => readValue(reader(bad)), ProtocolError, bad);
  }
});

test("patches", () => {
  const [a, b, c, d] = ["02010a", "02010b", "02010c", "02010d"];
  const apply = (list, patch) => toHex(patched(fromHex(list), fromHex(patch)));
  assert.equal(apply(a + b + c, `010103${d}`), a + d + c);
  assert.equal(apply(a + b + c, `000100020003${d}`), b + c + d);
  assert.throws(() => apply(a, "010100"), ProtocolError);
});

test("splices", () => {
  const apply = ({ before, splice }) => toHex(spliced(fromHex(before), fromHex(splice)));
  for (const each of splices.splices) assert.equal(apply(each), each.after, each.about);
  for (const each of splices.invalid) assert.throws(() => apply(each), ProtocolError, each.about);
  assert.throws(() => apply({ before: "00".repeat(0x8000), splice: "fb0080fbffff00".repeat(3000) }), ProtocolError);
});

test("motion", () => {
  for (const each of motion.steps) assert.deepEqual(step(each.heading, each.speed), point(each.step));
  for (const { from, to, heading } of motion.towards) assert.equal(headingTowards(point(from), point(to)), heading);
  for (const each of [...motion.positions, ...motion.turns]) {
    let moving = { ...each.placement, tick: each.start_tick };
    if ("turn_tick" in each) moving = turned(moving, each.heading, each.turn_tick, each.edge);
    assert.deepEqual(positionAt(moving, each.tick, each.edge), point(each.position));
  }
  for (const each of motion.walks) {
    let at = point(each.from);
    const path = each.path.map(() => (at = walk(each, at, each.heading, each.speed)));
    assert.deepEqual(path, each.path.map(point), each.about);
  }
});

function followSteps() {
  const [stream, replica] = [new ViewStream(), new Replica()];
  for (const each of viewStream.steps) {
    const frames = each.stream ? stream.feed(fromHex(each.stream)) : stream.feedDatagram(fromHex(each.datagram));
    const states = frames.map((frame) => ({
      number: frame.number,
      tick: frame.tick,
      clock_ms: frame.clockMs,
      has_checksum: replica.apply(frame),
      checksum: replica.checksum(),
      private: toHex(replica.privateBytes),
      entities: [...replica.entities.values()]
        .sort((a, b) => a.id - b.id)
        .map((entity) => ({
          id: entity.id,
          prefab: entity.prefab,
          placement: replica.placement(entity),
          tags: entity.tags,
          components: toHex(entity.bytes),
        })),
    }));
    assert.deepEqual(states, each.frames, each.about);
  }
  return { stream, replica };
}

test("a view stream with its datagrams", () => {
  assert.equal(followSteps().stream.epoch, viewStream.header.epoch);
});

test("divergences", () => {
  for (const each of viewStream.diverging) {
    const { stream, replica } = followSteps();
    const [frame] = stream.feed(fromHex(each.stream));
    assert.throws(() => replica.apply(frame), { kind: each.divergence }, each.about);
  }
});
