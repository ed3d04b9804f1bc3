// A mod's windows, panels and labels, by mouse, keyboard, finger and gamepad.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { PHONE, Server, assertRoomy, countsOf, inPage, joinGame, launchBrowser, shows, until } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

async function play(t, device = { viewport: { width: 1280, height: 720 } }) {
  const mod = fileURLToPath(new URL("fair", import.meta.url));
  const server = await Server.start(t, { "world.preset": "fair", "content.survival": false, "content.mods": mod });
  const page = await joinGame(t, browser, server, { name: "ann" }, device);
  await shows(page, "#labels", "<i>Apples</i>");
  return { server, page, shop: page.getByRole("dialog", { name: "<b>Shop</b>" }) };
}

const centreOf = async (locator) => {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
};

async function openShop(page) {
  await page.keyboard.press("e");
  await page.getByRole("dialog", { name: "Mira" }).getByRole("button", { name: "Yes" }).click();
  await shows(page, "[role=dialog]", "Beat");
}

async function awaitUpdates(page, count) {
  const beat = async () => Number((await page.getByText(/^Beat/).textContent()).slice(5));
  const start = await beat();
  await until("the window has been updated", async () => (await beat()) >= start + count);
}

test("typing in a window that changes ten times a second loses no focus, scroll or text", async (t) => {
  const { server, page, shop } = await play(t);
  await openShop(page);
  const [field, list] = [shop.getByLabel("Message"), shop.getByRole("list")];
  await list.evaluate((list) => (list.scrollTop = 120));
  await field.focus();
  await page.keyboard.type("wasd  fest", { delay: 60 });
  for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowLeft");
  await awaitUpdates(page, 5);
  await page.keyboard.type("<and>", { delay: 60 });
  assert.equal(await field.inputValue(), "wasd <and> fest");
  assert.equal(await list.evaluate((list) => list.scrollTop), 120);
  await page.keyboard.press("Enter");
  await shows(page, "#chat-log", "Posted wasd <and> fest");
  await until("the field is cleared", async () => (await field.inputValue()) === "");
  assert.equal((await server.command("inspect ann")).x, 0);

  await page.goto(`${server.pageUrl}/?name=ann`);
  await shop.waitFor();
  await server.command("teleport ann 30 0");
  await shop.waitFor({ state: "detached" });
  assert.equal((await countsOf(page)).divergences, 0);
  await server.verify();
});

test("the page shows the game's own face, and nothing of survival", async (t) => {
  const { page, shop } = await play(t);
  assert.doesNotMatch(await page.locator("#hud").innerText(), /Health|Sanity|Whistle|Attack|How to play|Day/);
  // In the order written, with no empty field, none that the mod shows itself, and a key as it is.
  assert.equal(await page.textContent("#own-fields"), "Tickets2Friendsann (1)");
  await page.keyboard.press("j");
  assert.deepEqual(await page.getByRole("cell").allTextContents(), ["bob", "7", "ann", "1"]);
  const middleOf = (canvas) => String(canvas.getContext("2d").getImageData(48, 48, 1, 1).data);
  const cup = page.getByRole("img", { name: "The cup" });
  await until("the mod's file is drawn", async () => (await cup.evaluate(middleOf)) === "255,204,0,255");
  assert.equal(await page.evaluate("globalThis.hasRun"), undefined);
  await page.keyboard.press("c");
  await page.getByRole("button", { name: /^Brag.*too poor/i, disabled: true }).waitFor();
  await page.keyboard.press("Escape");

  await openShop(page);
  await shop.getByLabel("Amount").fill("3");
  await page.keyboard.press("Enter");
  await shows(page, "#toast", "You cannot pay.");
  await shop.getByLabel("Amount").fill("2");
  await page.keyboard.press("Enter");
  await shows(page, "#at-top-right", "Coins: 1");
  await shop.getByRole("button", { name: /costs 2 coins/, disabled: true }).waitFor();

  const box = shop.getByRole("group", { name: "Box" });
  await page.locator("#bag button").first().dragTo(box);
  await box.getByRole("button", { name: "Apple ×3" }).waitFor();
  await shop.getByRole("group", { name: "Mine" }).getByRole("button").focus();
  for (const key of ["Space", "ArrowUp", "ArrowRight", "Space"]) await page.keyboard.press(key);
  await box.getByRole("button", { name: "Apple ×6" }).waitFor();
  await page.keyboard.press("Escape");
  await shop.waitFor({ state: "detached" });
});

test("the join screen has the game's own words, and no choice of its one character", async (t) => {
  const { server, page } = await play(t);
  await page.goto(server.pageUrl);
  await shows(page, "#lobby", "Roll <up>!");
  await page.getByLabel("Name").waitFor();
  assert.equal(await page.getByRole("radiogroup").isVisible(), false);
  await page.getByLabel("Name").fill("bob");
  await page.keyboard.press("Enter");
  await shows(page, "#at-top-right", "Coins: 5");
});

test("a finger drags an item, on a screen that has room for all", async (t) => {
  const { page, shop } = await play(t, PHONE);
  await assertRoomy(page);
  await page.setViewportSize(PHONE.viewport);
  await openShop(page);
  const [item, box] = [shop.getByRole("group", { name: "Mine" }).getByRole("button").first(), shop.getByLabel("Box")];
  await item.scrollIntoViewIfNeeded();
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  // The window's lines come and go, so a place may have moved by the time that it is touched.
  await until("the apple is in the box", async () => {
    await touch("touchStart", await centreOf(item));
    await touch("touchMove", await centreOf(box));
    await touch("touchEnd");
    await awaitUpdates(page, 3);
    return box.getByRole("button", { name: "Apple" }).isVisible();
  });
});

test("a gamepad answers a question, steps a number and closes a window", async (t) => {
  const { page, shop } = await play(t);
  const [A, B, DOWN, RIGHT] = [0, 1, 13, 15];
  const press = (index) =>
    page.evaluate(async (index) => {
      for (const pressed of [true, false]) {
        navigator.getGamepads = () => [{ axes: [], buttons: Object.assign([], { [index]: { pressed } }) }];
        for (const frame of [1, 2]) await new Promise((resolve) => requestAnimationFrame(() => resolve(frame)));
      }
    }, index);
  await press(A);
  await page.getByRole("dialog", { name: "Mira" }).waitFor();
  for (const button of [DOWN, A]) await press(button);
  await shop.waitFor();
  await shop.getByLabel("Amount").focus();
  await press(RIGHT);
  assert.equal(await shop.getByLabel("Amount").inputValue(), "2");
  await press(DOWN);
  await press(A);
  await shows(page, "#at-top-right", "Coins: 1");
  await press(B);
  await shop.waitFor({ state: "detached" });
});

test("a window for all is there while one is near, and stays closed over a reconnect", async (t) => {
  const { server, page } = await play(t);
  const near = "game.find({ component = 'stall' })[1]";
  await server.command(`eval game.show('sign', game.ui.window({ title = 'Sign', near = ${near}, 'Keep off' }))`);
  const sign = page.getByRole("dialog", { name: "Sign" });
  await sign.waitFor();
  await server.command("teleport ann 30 0");
  await sign.waitFor({ state: "detached" });
  await server.command("teleport ann 0 0");
  await sign.getByLabel("Close").click();
  await sign.waitFor({ state: "detached" });
  const isSent = () => inPage(page, ({ client }) => client.windows().some(({ key }) => key === "sign"));
  await until("the server has closed it", async () => !(await isSent()));
  await page.goto(`${server.pageUrl}/?name=ann`);
  await shows(page, "#at-top-right", "Coins");
  assert.equal(await isSent(), false);

  await server.command("eval game.show('tip', game.ui.panel({ game.ui.button({ 'Got it', closes = true }) }))");
  await page.getByRole("button", { name: "Got it" }).click();
  await page.getByRole("button", { name: "Got it" }).waitFor({ state: "detached" });
  await server.verify();
});

test("the Rust client reads the same trees as the page does", async (t) => {
  const { server, page } = await play(t);
  const bob = server.stub("play", "--name", "bob");
  for (const tree of await inPage(page, ({ client }) => [...client.windows(), ...client.labels()])) {
    assert.deepEqual((await bob.sees(tree.key, ({ type, name }) => type === "shown" && name === tree.key)).tree, tree);
  }
});
