// Walking, dashing and the sweep, against the very steps that the server takes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { between, withLength } from "../../server/web/coldflame/protocol/motion.js";
import { sweep } from "../../server/web/coldflame/protocol/sweep.js";
import { Tiles } from "../../server/web/coldflame/protocol/tiles.js";
import { obeying, stepped } from "../../server/web/coldflame/protocol/walker.js";

const { map, runs, lines } = JSON.parse(
  readFileSync(new URL("../../protocol/tests/fixtures/collision.json", import.meta.url)),
);
const point = ([x, z]) => ({ x, z });

function tilesOf(tileSize) {
  const tiles = new Tiles({ origin: { x: 0, z: 0 }, tileSize, width: map[0].length, height: map.length });
  tiles.footing = (column, row) => {
    const letter = map[row]?.[column] ?? "#";
    return { solid: "#=".includes(letter), speed: letter === "~" ? 50 : 100 };
  };
  return tiles;
}

test("walks and dashes among walls, doors and obstacles", () => {
  for (const { tile_size, speed, radius, obstacles, from, legs } of runs) {
    const around = { edge: 1_000_000, tiles: tilesOf(tile_size), obstacles };
    let walker = { at: point(from), speed, heading: null, radius };
    for (const { heading, dash, at, end } of legs) {
      walker = obeying(walker, dash ? { dash, aim: point(at) } : { heading });
      for (let tick = 0; tick < 20; tick++) walker = stepped(walker, around);
      assert.deepEqual(walker.at, point(end), JSON.stringify({ tile_size, speed, radius }));
    }
  }
});

test("aim and the sweep", () => {
  for (const { from, to, radius, length, aimed, impact } of lines) {
    const move = between(point(from), point(to));
    assert.deepEqual(withLength(move, length), aimed);
    const found = sweep(tilesOf(2000), point(from), move, radius);
    assert.deepEqual(found && [[found.at.x, found.at.z], Math.floor(found.share * 65536)], impact);
  }
});
