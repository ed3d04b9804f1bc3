// Times a frame with 500 animated sprites on a map, against a release's frame with 500 creatures.
//
//     node drawing-benchmark.js PATH/TO/RELEASED/coldflame

import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { Server, inPage, launchBrowser, newPage, until } from "./harness.js";
import { BLUE, GREEN, GREY, RED, YELLOW, startMod, strip, tiledMap, tileset } from "./studio.js";

const [COUNT, COLUMNS, FRAMES, RATIO_MAX] = [500, 25, 60, 1.5];
const BIN_DIR = resolve(fileURLToPath(new URL("../..", import.meta.url)), process.env.TEST_BIN_DIR ?? "target/debug");
const disc = (colour) => (x, y) => (Math.hypot(x - 15.5, y - 15.5) < 14 ? colour : undefined);
const FILES = {
  "critter.png": strip(32, [RED, GREEN, BLUE, YELLOW].map(disc)),
  "tiles.png": strip(8, [GREY]),
  "field.tmj": tiledMap(64, [tileset("tiles.png", 1)], [{ name: "Ground", tiles: 1 }]),
  "world.toml": `
    worlds.stage = { map = "field.tmj", mechanics = [], characters = ["hero"] }
    prefabs.hero = { player = true, speed = 6 }
    prefabs.critter.look = { picture = "critter.png", frame = [32, 32], height = 2.2, tint = "#fcc", animations.idle.frames = [0, 1, 2, 3] }`,
};

/** The median time of a frame in milliseconds, until its pixels can be read. */
async function measure(browser, start, prefab) {
  const cleanups = [];
  const t = { after: (cleanup) => cleanups.unshift(cleanup) };
  try {
    const [server, page] = [await start(t), await newPage(t, browser, { viewport: { width: 1280, height: 800 } })];
    await page.goto(`${server.pageUrl}/?name=ann`);
    await until("the player is in", () => inPage(page, ({ scene }) => Boolean(scene.me)));
    const place = (at) => `${52 + (at % COLUMNS)} ${54.5 + Math.floor(at / COLUMNS)}`;
    await server.command(
      "teleport ann 64 64",
      ...Array.from({ length: COUNT }, (_, at) => `spawn _ ${prefab} ${place(at)}`),
    );
    await until("all are in view", () => inPage(page, ({ scene }, count) => scene.sprites.size > count, COUNT));
    const isLoaded = ({ scene, renderer }) =>
      !renderer.terrain ||
      (renderer.terrain.painter?.sheet.isLoaded && [...scene.sprites.values()].at(-1).look.animations);
    await until("the pictures have come", () => inPage(page, isLoaded));
    const timeFrames = ({ scene, renderer }, frames) => {
      const context = document.querySelector("#world").getContext("2d");
      return Array.from({ length: frames }, () => {
        const startMs = performance.now();
        scene.advance(startMs, 16);
        renderer.draw(scene, startMs);
        context.getImageData(0, 0, 1, 1);
        return performance.now() - startMs;
      });
    };
    return (await inPage(page, timeFrames, FRAMES)).sort((a, b) => a - b)[FRAMES / 2];
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

if (!process.argv[2]) throw new Error("give the path of a release's coldflame");
const browser = await launchBrowser();
try {
  const released = await measure(
    browser,
    (t) => Server.start(t, {}, relative(BIN_DIR, resolve(process.argv[2]))),
    "pigman",
  );
  const today = await measure(browser, (t) => startMod(t, FILES), "critter");
  console.log(`the release, ${COUNT} creatures: ${released.toFixed(1)} ms`);
  console.log(`today, ${COUNT} animated sprites on a map: ${today.toFixed(1)} ms`);
  console.log(`ratio: ${(today / released).toFixed(2)}, and the target is at most ${RATIO_MAX}`);
  process.exitCode = Number(today / released > RATIO_MAX);
} finally {
  await browser.close();
}
