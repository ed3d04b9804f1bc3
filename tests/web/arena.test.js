// The example game `arena`, played to a win with a mouse and with thumbs.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import { PHONE, ROOT, Server, entitiesOf, joinGame, launchBrowser, named, shows, until } from "./harness.js";
import { placeOf } from "./studio.js";

const browser = await launchBrowser();
after(() => browser.close());

/** One against one, to one capture. Whoever is knocked out stays so for the rest of the test. */
const SHORT = {
  "content.mods": JSON.stringify([join(ROOT, "examples/games/arena")]),
  "world.preset": "lobby",
  "mods.arena.team_size": 1,
  "mods.arena.captures_to_win": 1,
  "mods.arena.queue_seconds": 0.5,
  "mods.arena.respawn_seconds": 60,
};

/**
 * Plays as Ann. `hands.walk(1)` holds east, `hands.cast(foe)` holds the spark at one to the east, and `hands.rest()`
 * lets go. The operator takes her to each scene, as steering through a map would depend on the machine's speed.
 */
async function win(server, page, press, hands) {
  const stage = (code) => server.command(`eval local ann = game.entity("Ann") ${code}`);
  const hasHappened = (what, condition) =>
    until(what, async () =>
      JSON.stringify(await stage(`return if ${condition} then "it is so" else "no"`)).includes("is so"),
    );
  const goTo = async (x, z) => {
    await stage(`ann:teleport(${x}, ${z})`);
    await until("she is there", async () => Math.abs((await entitiesOf(page)).find(named("Ann"))?.x - x) < 0.1);
  };

  await press(page.getByRole("button", { name: "Play" }));
  await hasHappened("the match is on", 'ann.team == "red"');
  await stage(
    'local foe = ann.zone:find({ prefab = "computer" })[1] foe:cancel("think") foe:stop() foe:teleport(64, 25)',
  );
  await goTo(61, 25);
  await hands.cast({ x: 64, z: 25 });
  await hasHappened("the computer is knocked out", '#ann.zone:find({ prefab = "hat" }) == 1');
  await hands.rest();
  await stage('ann.zone:find({ prefab = "hat" })[1]:cancel("get_up")');

  await hands.walk(1);
  await shows(page, ".ui-panel", "Run home with the flag!");
  await hands.rest();
  await hasHappened("she stands", "not ann.is_walking");
  await goTo(13, 25);
  await hands.walk(-1);
  const result = page.getByRole("dialog", { name: "Red wins, 1 to 0" });
  await result.waitFor();
  await hands.rest();

  await press(result.getByRole("button", { name: "Lobby" }));
  await shows(page, ".ui-panel", "You: no. 1 with 16");
  assert.doesNotMatch(server.process.log, /fault/);
  await server.verify();
}

test("the arena is won with keys and a mouse", async (t) => {
  const server = await Server.start(t, SHORT);
  const page = await joinGame(t, browser, server, { name: "Ann" }, { viewport: { width: 1280, height: 720 } });
  await win(server, page, (button) => button.click(), {
    walk: (way) => page.keyboard.down(way > 0 ? "d" : "a"),
    async cast({ x, z }) {
      let pixel = { x: NaN, y: NaN };
      await until("the camera has caught up", async () => {
        const before = pixel;
        pixel = await placeOf(page, x, z);
        return pixel.x < 1280 && Math.hypot(pixel.x - before.x, pixel.y - before.y) < 1;
      });
      await page.mouse.move(pixel.x, pixel.y);
      await page.mouse.down();
    },
    rest: () => Promise.all([page.mouse.up(), page.keyboard.up("d"), page.keyboard.up("a")]),
  });
});

test("the arena is won with two thumbs", async (t) => {
  const server = await Server.start(t, SHORT);
  const page = await joinGame(t, browser, server, { name: "Ann" }, { ...PHONE, viewport: { width: 667, height: 320 } });
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const drag = async (part, by) => {
    const { x, y, width, height } = await part.boundingBox();
    const middle = { x: x + width / 2, y: y + height / 2 };
    await touch("touchStart", middle);
    await touch("touchMove", { ...middle, x: middle.x + by });
  };
  await win(server, page, (button) => button.tap(), {
    walk: (way) => drag(page.locator("#pad .stick"), 44 * way),
    cast: () => drag(page.getByRole("button", { name: "Spark" }), 40),
    rest: () => touch("touchEnd"),
  });
});
