// The pilot, on a clock of the test's own, against a stand-in for the server that only walks.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Pilot } from "../../server/web/game/pilot.js";
import { distance } from "../../server/web/coldflame/protocol/motion.js";
import { Tiles } from "../../server/web/coldflame/protocol/tiles.js";
import { walk } from "../../server/web/coldflame/protocol/walking.js";

const SPEED = 200;
const TICK_MS = 1000 / 30;

/** Runs an errand from the centre for so many ticks, and gives where the player is and what the server was sent. */
function run(t, errand, things, ticks, tiles = null) {
  let [here, heading, nowMs] = [{ x: 0, z: 0 }, null, 0];
  t.mock.method(performance, "now", () => nowMs);
  const sent = [];
  const act = (action) => {
    if (["walk", "stop"].includes(action.kind)) heading = action.heading ?? null;
    return sent.push(action);
  };
  const replica = {
    me: { tags: [], motion: { speed: SPEED } },
    private: {},
    edge: Infinity,
    tiles,
    entities: new Map(things.map(({ x, z, radius }, id) => [id, { x, z, components: { radius } }])),
    placement: ({ x, z }) => ({ x, z }),
  };
  const prediction = { position: () => here };
  const pilot = new Pilot({ act }, { replica, prediction });
  const obstacles = things.filter(({ radius }) => radius);
  pilot.send(errand);
  for (let tick = 0; tick < ticks; tick++) {
    if (heading !== null) here = walk({ obstacles, edge: Infinity, tiles }, here, heading, SPEED);
    pilot.advance((nowMs += TICK_MS), TICK_MS);
  }
  return { here, sent };
}

const row = (x, half) => Array.from({ length: 2 * half + 1 }, (_, at) => ({ x, z: (at - half) * 1000, radius: 500 }));

test("a click behind a wall is walked round to", (t) => {
  const to = { x: 4000, z: 0 };
  const { here, sent } = run(t, { to }, row(2000, 15), 240);
  assert.ok(distance(here, to) <= 350, JSON.stringify(here));
  assert.ok(sent.length < 20 && sent.at(-1).kind === "stop");
});

test("a click inside a closed pen is given up outside it", (t) => {
  const sides = [-3000, 3000].flatMap((z) => row(0, 3).map((post) => ({ ...post, x: 6000 + post.z, z })));
  const { here, sent } = run(t, { to: { x: 5000, z: 0 } }, [...row(3000, 3), ...row(9000, 3), ...sides], 120);
  assert.ok(here.x > 1500 && here.x < 3000 && sent.at(-1).kind === "stop", JSON.stringify(here));
});

test("a click on a map is walked to round its walls, and through its doors", (t) => {
  const rows = ["#########", "#@#...#x#", "#.#.#.#.#", "#.#.#.#.#", "#...#...#", "#########"];
  for (const tileSize of [1000, 1300, 2000]) {
    for (const nudge of [0, 0.1, 0.23].map((share) => Math.round(share * (tileSize - 1000)))) {
      const origin = { x: -1.5 * tileSize + nudge, z: -1.5 * tileSize - nudge };
      const tiles = new Tiles({ origin, tileSize, width: rows[0].length, height: rows.length });
      tiles.footing = (column, row) => ({ solid: (rows[row]?.[column] ?? "#") === "#", opaque: false, speed: 100 });
      const to = { x: 6 * tileSize + nudge, z: -nudge };
      const { here } = run(t, { to }, [], 400, tiles);
      assert.ok(distance(here, to) <= 350, JSON.stringify({ tileSize, nudge, here }));
    }
  }
});
