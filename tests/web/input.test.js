// Mods' actions by key, mouse, gamepad and fingers.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { PHONE, Server, inPage, joinGame, launchBrowser, named, sees, shows, until } from "./harness.js";
import { placeOf, startMod } from "./studio.js";

const browser = await launchBrowser();
after(() => browser.close());

const FILES = {
  "world.toml": `
    worlds.stage = { mechanics = [], characters = ["hero"], controls = { keys = false, click_to_walk = false } }
    prefabs.hero = { player = true, speed = 6, components = { tally = {} } }
    prefabs.dart = { speed = 3, body = { radius = 0.1, contact = "stop" } }`,
  "init.luau": `
    local Tally = game.component("tally", { public = { shots = 0, shouts = 0, x = 0, z = 0 } })
    local shot = { key = "Mouse1", repeats = true, cooldown = 0.2, launch = "dart", arguments = { { name = "at", type = "point" } } }
    game.action("shoot", shot, function(player, at)
      local tally = Tally:of(player)
      tally.shots += 1
      tally.x, tally.z = at.x - player.x, at.z - player.z
    end)
    game.action("shout", { key = "Space", cooldown = 600 }, function(player)
      Tally:of(player).shouts += 1
    end)`,
};

function tallies(server, what, matches) {
  return until(what, async () => {
    const { tally } = (await server.command("inspect ann")).components;
    return matches(tally) && tally;
  });
}

/** Keeps the kind of each action that the page sends from now on. */
async function watchActions(page) {
  await inPage(page, ({ client }) => {
    const { act } = client;
    globalThis.sent = [];
    client.act = (action) => globalThis.sent.push(action.name ?? action.kind) && act.call(client, action);
  });
  return () => page.evaluate(() => globalThis.sent);
}

test("a held button shoots at the pointer, a cooldown shows, and keys can be changed", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" });
  const sent = await watchActions(page);
  const { x, y } = await placeOf(page, 5, -4);
  await page.mouse.move(x, y);
  await page.mouse.down();
  const tally = await tallies(server, "it repeats", ({ shots }) => shots >= 3);
  await page.mouse.up();
  assert.ok(Math.hypot(tally.x - 5, tally.z + 4) < 0.1, JSON.stringify(tally));
  const angles = await inPage(page, ({ scene }) => [...scene.launches.values()].map(({ angle }) => angle));
  assert.ok(angles.length > 0 && angles.every((angle) => Math.abs(angle - Math.atan2(-4, 5)) < 0.05), `${angles}`);

  await page.keyboard.press("h");
  await page.getByText("Change keys").click();
  assert.equal(await page.locator("#options label", { hasText: "Use" }).count(), 0);
  await page.locator("#options label", { hasText: "Shout" }).getByRole("button").click();
  await page.keyboard.press("r");
  await page.keyboard.press("h");
  await shows(page, "#pad kbd", /^R$/);
  await page.locator("#world").focus();
  for (const key of ["r", "r"]) await page.keyboard.press(key);
  await tallies(server, "she has shouted", ({ shouts }) => shouts === 1);
  await shows(page, "#pad button b", /^(600|5\d\d)$/);
  assert.deepEqual(
    (await sent()).filter((kind) => kind !== "shoot" && kind !== "stop"),
    ["shout"],
  );

  await page.goto(`${server.pageUrl}/?name=ann`);
  await shows(page, "#pad kbd", /^R$/);

  const shout = page.locator("#pad button", { hasText: "Shout" });
  await server.command("eval game.players()[1]:spectate()");
  await shout.waitFor({ state: "hidden" });
  await server.command("eval game.players()[1]:stop_spectating()");
  await shout.waitFor({ state: "visible" });
});

test("a gamepad walks with one stick and aims with the other", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" });
  const push = (axes, pressed) =>
    page.evaluate(
      ([axes, pressed]) => {
        const buttons = Array.from({ length: 16 }, (_, index) => ({ pressed: index === pressed }));
        navigator.getGamepads = () => [null, { axes, buttons }];
      },
      [axes, pressed],
    );
  await push([0, 1, 0.1, 0]);
  await sees(page, "she walks south", ({ name, z, heading }) => name === "ann" && z > 1 && heading === 64);
  await push([0.1, 0.1, -1, 0], 7);
  await tallies(server, "she shoots west", ({ x, z }) => x < -10 && Math.abs(z) < 0.5);
  await sees(page, "she stands", ({ name, heading }) => name === "ann" && heading === null);
});

test("on a phone, one thumb walks while the other aims", async (t) => {
  const server = await startMod(t, FILES);
  const page = await joinGame(t, browser, server, { name: "ann" }, PHONE);
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const [stick, shoot] = await Promise.all(
    [page.locator("#pad .stick"), page.getByRole("button", { name: "Shoot" })].map(async (part, id) => {
      await part.waitFor();
      const { x, y, width, height } = await part.boundingBox();
      return { id, x: x + width / 2, y: y + height / 2 };
    }),
  );
  const east = { ...stick, x: stick.x + 40 };
  await touch("touchStart", east);
  await touch("touchStart", east, shoot);
  await touch("touchMove", east, { ...shoot, y: shoot.y - 60 });
  await sees(page, "she walks east", ({ name, x, heading }) => name === "ann" && x > 1 && heading === 0);
  await tallies(server, "she shoots north", ({ shots, z }) => shots >= 2 && z < -10);
  await touch("touchEnd");
  await sees(page, "she stands", ({ name, heading }) => name === "ann" && heading === null);
  await page.getByRole("button", { name: "Shout" }).tap();
  await tallies(server, "she has shouted", ({ shouts }) => shouts === 1);
});

test("a right click reaches a player in front of a torch, and a double click on a button walks nobody", async (t) => {
  const server = await Server.start(t);
  const page = await joinGame(t, browser, server, { name: "ann" });
  await server.command("join bob", "teleport bob 5 0.3", "spawn t vault_torch 5 0");
  const bob = await sees(page, "Bob is there", (entity) => named("bob")(entity) && entity.x === 5);
  await until("he is drawn there", () =>
    inPage(page, ({ scene }, id) => Math.abs(scene.sprites.get(id).at.x - 5000) < 50, bob.id),
  );
  const { x, y } = await placeOf(page, 5, -0.7);
  await page.mouse.click(x, y, { button: "right" });
  await shows(page, "#menu-title", "bob");
  await page.keyboard.press("Escape");

  const sent = await watchActions(page);
  await page.keyboard.press("h");
  const close = await page.getByRole("button", { name: "Close" }).boundingBox();
  const session = await page.context().newCDPSession(page);
  // With its own times, as a busy machine would make two clicks of it.
  const [at, timestamp] = [{ x: close.x + close.width / 2, y: close.y + close.height / 2 }, Date.now() / 1000];
  for (const clickCount of [1, 2]) {
    for (const type of ["mousePressed", "mouseReleased"]) {
      await session.send("Input.dispatchMouseEvent", { type, ...at, button: "left", clickCount, timestamp });
    }
  }
  await page.locator("#help").waitFor({ state: "hidden" });
  assert.deepEqual(await sent(), []);
});
