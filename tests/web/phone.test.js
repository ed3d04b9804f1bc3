// The game page under fingers, on small screens.

import assert from "node:assert/strict";
import { after } from "node:test";

import {
  PHONE,
  assertRoomy,
  entitiesOf,
  inPage,
  joinGame,
  launchBrowser,
  ofPrefab,
  pixelOf,
  say,
  sees,
  shows,
  until,
} from "./harness.js";
import { testNearAndFar } from "./links.js";

const browser = await launchBrowser();
after(() => browser.close());

/** Gives a function that sends one touch event, with all the fingers that are down. */
async function fingersOn(page) {
  const devtools = await page.context().newCDPSession(page);
  return (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
}

testNearAndFar("fingers zoom without walking, inspect, use and walk", async (t, start) => {
  const server = await start();
  await server.command("spawn _ vault_torch 3 -3");
  const page = await joinGame(t, browser, server, { name: "ann" }, PHONE);
  await page.getByRole("button", { name: "Help" }).tap();
  await shows(page, "#help", "press and hold");
  await page.getByRole("button", { name: "Close" }).tap();
  const [touch, scale] = [await fingersOn(page), () => inPage(page, ({ renderer }) => renderer.camera.scale)];

  const before = await scale();
  await touch("touchStart", { x: 60, y: 400 }, { x: 300, y: 400 });
  await touch("touchMove", { x: 100, y: 400 }, { x: 270, y: 400 });
  await touch("touchEnd");
  await until("the view is wider", async () => (await scale()) < before);

  const torch = await sees(page, "a torch", ofPrefab("vault_torch"));
  await touch("touchStart", await pixelOf(page, torch.id));
  await shows(page, "#menu", "Vault torch");
  await touch("touchEnd");
  const { x, z } = (await entitiesOf(page)).find(ofPrefab("wilson"));
  assert.deepEqual([x, z], [0, 0]);
  await page.getByRole("button", { name: "Use" }).tap();
  await sees(page, "the torch is lit", (entity) => entity.torch?.on);

  await page.touchscreen.tap(20, 420);
  await sees(page, "ann has walked", (entity) => entity.name === "ann" && entity.x < -2);
});

testNearAndFar("on small screens no panel covers another, and every button can be hit", async (t, start) => {
  const server = await start();
  await server.command("spawn _ vault 0 0");
  const name = "Wolfgang the Long-Winded of Here";
  const page = await joinGame(t, browser, server, { name, character: "wolfgang" }, PHONE);
  await say(page, "a line that goes on ".repeat(9));
  await shows(page, "#chat-log li", "goes on");
  await page.getByRole("button", { name: "Help" }).tap();
  await assertRoomy(page);
});
