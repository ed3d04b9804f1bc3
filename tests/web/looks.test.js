// Sprite sheets, effects, the camera and sound.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { SAMPLE_RATE, synthesise } from "../../server/web/game/synth.js";
import { countsOf, inPage, joinGame, launchBrowser, shows, until } from "./harness.js";
import { BLUE, GREEN, GREY, RED, WHITE, YELLOW, drawn, placeOf, png, startMod, strip } from "./studio.js";

const browser = await launchBrowser();
after(() => browser.close());

/** A tenth of a second of silence, at 8,000 samples of 8 bits. */
const WAV = Buffer.concat([
  Buffer.from("524946464403000057415645666d74201000000001000100401f0000401f0000010008006461746120030000", "hex"),
  Buffer.alloc(800, 128),
]);
const FILES = {
  "hero.png": strip(8, [WHITE, GREEN, (x) => (x < 4 ? RED : BLUE), YELLOW, GREY]),
  "rug.png": png(8, 8, () => BLUE),
  "needle.png": png(8, 8, (x) => (x < 4 ? BLUE : RED)),
  "thud.wav": WAV,
  "world.toml": `
    [worlds.stage]
    mechanics = []
    characters = ["hero"]
    music = "tune"
    camera = { span = 20, fixed = true }

    [prefabs.hero]
    player = true
    speed = 1
    [prefabs.hero.look]
    picture = "hero.png"
    frame = [8, 8]
    height = 2
    animations.idle = { frames = [0] }
    animations.walk = { down = [1], right = [2] }
    animations.wave = { frames = [3], fps = 0.5 }
    animations.asleep = { frames = [3, 4], once = true }

    [prefabs.rug]
    look = { picture = "rug.png", height = 8, flat = true }
    [prefabs.needle]
    look = { picture = "needle.png", height = 4, turns = true }
    [looks.ghost]
    picture = "rug.png"

    [sounds]
    thud = { file = "thud.wav" }
    beep = { voices = [{ notes = "A4", beat = 0.25 }], range = 10 }
    tune = { voices = [{ notes = "C4 E4 G4", beat = 1 }] }
    march = { voices = [{ notes = "C4 G3", beat = 1 }] }

    [effects.burst]
    sound = "beep"
    shake = 1
    particles = { count = 3, colours = ["#00ff00"], size = 2, speed = 0, rise = 0, gravity = 0, height = 0, seconds = 10 }`,
};

const toAnn = (server, call) => server.command(`eval game.players()[1]:${call}`);

/** The colour at a point of the player's figure, in units from its feet. */
function figure(page, what, [across, up], wanted) {
  const read = ({ renderer: { camera }, scene }, [across, up]) => {
    const { x, y } = camera.toPixel(scene.me.at);
    const context = document.querySelector("#world").getContext("2d");
    return context
      .getImageData(x + across * camera.scale, y - up * camera.scale, 1, 1)
      .data.slice(0, 3)
      .join();
  };
  return until(what, async () => (await inPage(page, read, [across, up])) === wanted.join());
}

test("a sheet is animated by direction and state, and a mod changes the look", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" });
  await figure(page, "she stands", [0, 1], WHITE);
  for (const [key, colour] of Object.entries({ s: GREEN, d: BLUE, a: RED })) {
    await page.keyboard.down(key);
    await figure(page, `she walks by ${key}`, [0.5, 1], colour);
    await page.keyboard.up(key);
  }
  await toAnn(server, 'play("wave")');
  await figure(page, "she waves", [0, 1], YELLOW);
  await figure(page, "she has waved", [0, 1], WHITE);
  await toAnn(server, 'set_look({ tint = "#f00", scale = 2 })');
  await figure(page, "she is red and large", [1.5, 3], RED);
  await toAnn(server, 'set_look({ tint = false, state = "asleep" })');
  await figure(page, "she stays on the last frame, and is still large", [1.5, 3], GREY);
  await toAnn(server, "set_look({ rotation = 90 })");
  await figure(page, "she lies on her side", [3.5, -1.5], GREY);
  await toAnn(server, "set_look(nil)");

  await server.command("teleport ann 0 0", "spawn rug rug 0 1");
  await drawn(page, "the rug", [3, 1], BLUE);
  await figure(page, "she stands on the rug", [0, 1], WHITE);
  await server.command('eval game.find({ prefab = "rug" })[1]:set_look({ layer = 1, label = "Flying carpet" })');
  await figure(page, "the rug is over her", [0, 1], BLUE);
  const { x, y } = await placeOf(page, 3, 1);
  await page.mouse.move(x, y);
  await shows(page, "#tip", "Flying carpet");
  await server.command("remove rug");
  await figure(page, "the rug has gone", [0, 1], WHITE);
  await toAnn(server, 'set_look({ like = "ghost" })');
  await figure(page, "she has another picture", [0, 1], BLUE);
  assert.equal((await countsOf(page)).divergences, 0);
});

test("what is attached is drawn on its carrier and turns as it faces, and a spectator's camera follows", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" });
  const needle = 'game.find({ prefab = "needle" })[1]';
  await server.command("teleport ann 0 0", "spawn n needle 5 0", `eval ${needle}:face(5, 9)`);
  await drawn(page, "the needle's point, to the south", [5, 1.5], RED);
  await drawn(page, "its other end", [5, -1.5], BLUE);
  await server.command(`eval ${needle}:attach(game.players()[1], -5, 0)`);
  await page.keyboard.down("d");
  await until("she has walked", () => inPage(page, ({ scene }) => scene.me.at.x > 2000));
  await figure(page, "the needle has kept up", [-5, -1], RED);
  await page.keyboard.up("d");

  await server.command(
    "remove n",
    "join bob",
    "teleport bob 30 0",
    "eval game.players()[1]:spectate(game.players()[2])",
  );
  const isOnBob = ({ renderer, scene }) =>
    scene.me.isHidden && Math.abs(renderer.camera.toPixel({ x: 30000, z: 0 }).x - innerWidth / 2) < 2;
  await until("the camera is on Bob", () => inPage(page, isOnBob));
  await drawn(page, "Bob", [30, -1], WHITE);
});

test("effects show and are heard where they are, and the music, the camera and the volume can be set", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" });
  await inPage(page, ({ scene }) => {
    const [{ start }, { addEffect }] = [AudioBufferSourceNode.prototype, scene];
    Object.assign(globalThis, { heard: [], seen: [] });
    AudioBufferSourceNode.prototype.start = function () {
      globalThis.heard.push(`${this.loop ? "loop " : ""}${this.buffer.duration.toFixed(2)}`);
      start.call(this);
    };
    scene.addEffect = (flourish, ...rest) => {
      globalThis.seen.push(flourish.text ?? flourish.kind);
      addEffect.call(scene, flourish, ...rest);
    };
  });
  const hears = (sound) =>
    until(`${sound} is heard`, () => page.evaluate((it) => globalThis.heard.includes(it), sound));
  await toAnn(server, 'set_music("march")');
  await hears("loop 2.00");
  await toAnn(server, "set_music(nil)");
  await hears("loop 3.00");

  await server.command('eval game.zone("main"):effect("burst", 11, 0)');
  await until("a file is heard", async () => {
    // The first may be late, as its file has to be fetched.
    await toAnn(server, 'sound("thud")');
    return page.evaluate(() => globalThis.heard.includes("0.10"));
  });
  assert.ok(!(await page.evaluate(() => globalThis.heard.includes("0.25"))), "it was out of earshot");
  await server.command('eval game.zone("main"):effect("burst", 4, 0)');
  await hears("0.25");
  const isGreen = ({ renderer }) => {
    const { x, y } = renderer.camera.toPixel({ x: 4000, z: 0 });
    const [red, green] = document.querySelector("#world").getContext("2d").getImageData(x, y, 1, 1).data;
    return red < 30 && green > 220;
  };
  await until("the particles are drawn", () => inPage(page, isGreen));
  await toAnn(server, 'float(5, "#ffd66b")');
  await until("the number floats", () =>
    page.evaluate(() => globalThis.seen.includes("5") && globalThis.seen.includes("shake")),
  );

  const spans = (units) =>
    until(`the camera spans ${units}`, () =>
      inPage(
        page,
        ({ renderer }, units) => Math.abs(Math.sqrt(innerWidth * innerHeight) / renderer.camera.scale - units) < 0.1,
        units,
      ),
    );
  await spans(20);
  await toAnn(server, "set_camera({ span = 10, fixed = true })");
  await spans(10);

  await page.keyboard.press("h");
  await page.getByLabel("Music").fill("0.1");
  await page.reload();
  assert.equal(await inPage(page, ({ speakers }) => speakers.volumes.music), 0.1);
});

test("notes have their pitch and their length, and a loop's short voices repeat", async () => {
  const cycles = (samples) => samples.filter((sample, at) => sample > 0 && samples[at - 1] <= 0).length;
  const samples = await synthesise([{ wave: "sine", notes: "A4 - . Bb3", beat: 0.5 }], false);
  assert.equal(samples.length, 2 * SAMPLE_RATE);
  const parts = [0, 2, 3, 4].map((beats) => (beats * SAMPLE_RATE) / 2);
  assert.deepEqual(
    [0, 1, 2].map((at) => cycles(samples.subarray(parts[at], parts[at + 1]))),
    [440, 0, 117],
  );
  const voices = [
    { notes: ". .", beat: 1 },
    { wave: "sine", notes: "A2", beat: 1 },
  ];
  assert.deepEqual([cycles(await synthesise(voices, false)), cycles(await synthesise(voices, true))], [110, 220]);
});

test("the game goes on while a long piece of music is worked out", async (t) => {
  let [nowMs, hasHadATurn] = [0, false];
  t.mock.method(performance, "now", () => (nowMs += 5));
  setTimeout(() => (hasHadATurn = true));
  await synthesise([{ notes: "C4 D4 E4 F4" }], false);
  assert.ok(hasHadATurn);
});
