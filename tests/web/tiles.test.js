// Tiles and zones, against the exact bytes that hold the Rust.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { ProtocolError, fromHex } from "../../server/web/coldflame/protocol/codec.js";
import { decodeComponents } from "../../server/web/coldflame/protocol/components.js";
import { Replica } from "../../server/web/coldflame/protocol/replica.js";
import { Tiles } from "../../server/web/coldflame/protocol/tiles.js";
import { ViewStream } from "../../server/web/coldflame/protocol/view-stream.js";

const fixture = JSON.parse(readFileSync(new URL("../../protocol/tests/fixtures/tiles.json", import.meta.url)));
const largest = () => new Tiles({ origin: { x: 0, z: 0 }, tileSize: 2000, width: 65535, height: 65535 });

test("chunks", () => {
  for (const { name, column, row, hex, ...expected } of fixture.chunks) {
    const tiles = largest();
    tiles.setChunk({ column, row, packed: fromHex(hex) });
    const chunk = tiles.chunk(column, row);
    const footings = chunk.footings.map(({ speed, solid, opaque }) => speed + 256 * solid + 512 * opaque);
    assert.deepEqual({ hash: chunk.hash, layers: chunk.layers.map((layer) => [...layer]), footings }, expected, name);
    assert.equal(tiles.tile(0, 16 * column + 3, 16 * row + 2), expected.layers[0]?.[35] ?? 0);
  }
  for (const { name, hex } of fixture.invalid) {
    assert.throws(() => largest().setChunk({ column: 0, row: 0, packed: fromHex(hex) }), ProtocolError, name);
  }
});

test("zones", () => {
  for (const { hex, zone } of fixture.zones) {
    const { origin: [x, z] = [], tile_size: tileSize, ...size } = zone.grid ?? {};
    const grid = zone.grid && { origin: { x, z }, tileSize, ...size };
    assert.deepEqual(decodeComponents(fromHex(hex)).zone, { ...zone, grid });
  }
});

function followStream() {
  const [stream, replica] = [new ViewStream(), new Replica()];
  for (const each of fixture.stream) {
    for (const frame of stream.feed(fromHex(each.stream))) replica.apply(frame);
    const chunks = [...replica.tiles.chunks()].map(({ column, row, hash }) => [column, row, hash]);
    assert.deepEqual(chunks.sort(), each.chunks.toSorted(), each.name);
  }
  return { stream, replica };
}

test("a replica follows its tiles, and all that it has not been sent is wall", () => {
  const { tiles } = followStream().replica;
  assert.deepEqual(tiles.squareAt({ x: -32001, z: 0 }), { column: -1, row: 1 });
  for (const column of [-1, 0, 300]) assert.ok(tiles.footing(column, 0).solid);
});

test("tiles that diverge", () => {
  for (const each of fixture.diverging) {
    const { stream, replica } = followStream();
    assert.throws(() => replica.apply(stream.feed(fromHex(each.stream))[0]), { kind: "tiles" }, each.name);
  }
});
