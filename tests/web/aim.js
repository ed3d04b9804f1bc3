// Measures prediction and lag compensation on the game page, at a round trip of 150 ms and 2 % loss each way.
//
//     node aim.js [SHOTS]
//
// A player in Chromium shoots at another who runs to and fro. The aim is spread over the whole body, and past it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { chance } from "../../server/web/art/pen.js";
import { RANGE, countsOf, inPage, joinGame, launchBrowser, named, sees } from "./harness.js";
import { startFarServer } from "./links.js";

const SHOTS = Number(process.argv[2] ?? 200);
const LINK = { loss: 0.02, delayMs: 70, jitterMs: 10 };

/** Runs in the page. Presses a key between two frames, and says whether the next one shows the dash. */
async function dash({ client, scene }, { code }) {
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  let before;
  do {
    before = scene.me.at;
    await nextFrame();
  } while (client.cooldown("roll") > 0 || Math.hypot(scene.me.at.x - before.x, scene.me.at.z - before.z) > 0.1);
  before = scene.me.at;
  for (const type of ["keydown", "keyup"]) dispatchEvent(new KeyboardEvent(type, { code }));
  await nextFrame();
  return Math.hypot(scene.me.at.x - before.x, scene.me.at.z - before.z) > 1;
}

/** Runs in the page. Fires one shot, and judges it only by where the frames drew the stone and the target. */
async function shoot({ client, scene }, { id, miss }) {
  const [CLEARANCE, SPEED] = [600, 120];
  const nextFrame = () =>
    new Promise((resolve) =>
      requestAnimationFrame(() => {
        const [stone] = scene.launches.values();
        resolve({ ms: scene.advancedAtMs, target: scene.sprites.get(id).at, stone: stone?.at });
      }),
    );
  const hits = () => client.component(client.me, "tally").hits;
  while (client.cooldown("sling") > 0) await nextFrame();
  const [earlier, last, from, hitsBefore] = [await nextFrame(), await nextFrame(), scene.me.at, hits()];
  const flightMs = Math.hypot(last.target.x - from.x, last.target.z - from.z) / SPEED;
  const lead = ((last.target.z - earlier.target.z) / (last.ms - earlier.ms)) * flightMs;
  const aim = { x: last.target.x, z: last.target.z + lead + miss };
  const outcome = client.do("sling", { x: aim.x / 1000, z: aim.z / 1000 });
  const frames = [last, await nextFrame()];
  const first = frames[1];
  while (frames.at(-1).ms < first.ms + flightMs + 50) frames.push(await nextFrame());
  const { done } = await outcome;
  while (client.entities().some(({ prefab }) => prefab === "stone")) await nextFrame();

  // The stone flies on from where it was first drawn, and the target moves evenly from each frame to the next.
  const length = Math.hypot(aim.x - from.x, aim.z - from.z);
  let nearest = Infinity;
  for (let index = 1; first.stone && index < frames.length; index++) {
    const [a, b] = [frames[index - 1], frames[index]];
    for (let ms = a.ms; ms < b.ms; ms += 0.1) {
      const apart = (axis) =>
        first.stone[axis] +
        ((aim[axis] - from[axis]) / length) * SPEED * (ms - first.ms) -
        (a.target[axis] + ((b.target[axis] - a.target[axis]) * (ms - a.ms)) / (b.ms - a.ms));
      nearest = Math.min(nearest, Math.hypot(apart("x"), apart("z")));
    }
  }
  const frameMs = (frames.at(-1).ms - last.ms) / (frames.length - 1);
  return {
    done,
    isShown: Boolean(first.stone),
    onScreen: nearest < CLEARANCE,
    onServer: hits() > hitsBefore,
    nearest,
    frameMs,
  };
}

test("aim", async (t) => {
  const [browser, server] = [await launchBrowser(), await startFarServer(t, RANGE, undefined, LINK)];
  const page = await joinGame(t, browser, server, { name: "ann" }, { viewport: { width: 480, height: 320 } });
  t.after(() => browser.close());
  await inPage(page, ({ scene }) => {
    const advance = scene.advance.bind(scene);
    scene.advance = (nowMs, elapsedMs) => advance((scene.advancedAtMs = nowMs), elapsedMs);
  });
  const dashes = [];
  for (let count = 0; count < 10; count++) {
    await page.mouse.move(count % 2 ? 140 : 340, 160);
    dashes.push(await inPage(page, dash, { code: "Space" }));
  }

  const runner = server.stub("play", "--name", "bob");
  const [ann, bob] = [await sees(page, "ann", named("ann")), await sees(page, "bob", named("bob"))];
  await server.command(`teleport ${ann.id} 6 10`, `teleport ${bob.id} 22 6`);
  for (let leg = 0; leg < 2 * SHOTS; leg++) {
    const wait = `wait ${Math.round(400 + 900 * chance(leg))}ms`;
    runner.type(["walk south", wait, "walk north", wait].join("\n"));
  }
  await sees(page, "bob runs", (entity) => entity.id === bob.id && entity.heading !== null);
  const shots = [];
  for (let count = 0; count < SHOTS; count++) {
    shots.push(await inPage(page, shoot, { id: bob.id, miss: 1500 * (chance(count, 2) - 0.5) }));
  }

  const seen = shots.filter(({ onScreen }) => onScreen);
  const share = (all, matches) => {
    const count = all.filter(matches).length;
    return `${count} of ${all.length} (${((100 * count) / all.length).toFixed(1)} %)`;
  };
  const lost = seen
    .filter(({ onServer }) => !onServer)
    .map(({ done, nearest }) => (done ? Math.round(nearest) : "refused"));
  console.log(`round trip: ${Math.round(await inPage(page, ({ client }) => client.roundTripMs))} ms`);
  console.log(`a frame: ${Math.round(shots.reduce((sum, { frameMs }) => sum + frameMs, 0) / SHOTS)} ms`);
  console.log(`dashes in the next frame: ${share(dashes, Boolean)}`);
  console.log(`shots in the next frame: ${share(shots, ({ isShown }) => isShown)}`);
  console.log(`hits on the screen that hit on the server: ${share(seen, ({ onServer }) => onServer)}`);
  console.log(
    `misses on the screen that hit on the server: ${share(
      shots.filter(({ onScreen }) => !onScreen),
      ({ onServer }) => onServer,
    )}`,
  );
  console.log(`the hits that were lost passed this near the centre, of 600: ${lost.join(" ")}`);
  assert.equal((await countsOf(page)).divergences, 0);
});
