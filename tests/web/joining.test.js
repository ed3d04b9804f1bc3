// Getting into the game, and being put out of it.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import {
  RANGE,
  Server,
  countsOf,
  inPage,
  joinGame,
  launchBrowser,
  named,
  newPage,
  sees,
  shows,
  until,
} from "./harness.js";
import { testNearAndFar } from "./links.js";

const browser = await launchBrowser();
after(() => browser.close());

const join = (page) => page.getByRole("button", { name: "Join" }).click();
const chosenCharacter = (page) => page.locator("#characters :checked").getAttribute("value");

/** Taps A and D in one long task, so that the page writes after the server has closed and before it has read why. */
function tapBusily(page) {
  return page.evaluate(() => {
    console.log("tapping");
    for (let tap = 0; tap < 40; tap++) {
      dispatchEvent(new KeyboardEvent(tap & 1 ? "keyup" : "keydown", { code: tap & 2 ? "KeyA" : "KeyD" }));
      for (const end = performance.now() + 25; performance.now() < end;);
    }
  });
}

testNearAndFar("a final close stays final, and gives its reason once, while keys are tapped", async (t, start) => {
  const page = await newPage(t, browser);
  const server = await start();
  for (const [command, told] of [
    ["kick ann go and eat", "An operator kicked you: go and eat."],
    ["forget ann", "An operator removed your character."],
    ["ban ann rude!", "You are banned from this server: rude!"],
  ]) {
    await page.goto(`${server.pageUrl}/?name=ann`);
    await shows(page, "#player-name", "ann");
    const began = page.waitForEvent("console", (message) => message.text() === "tapping");
    await Promise.all([tapBusily(page), began.then(() => server.command(command))]);
    await page.locator("#choices").waitFor();
    assert.equal(await page.textContent("#lobby-message"), told);
    assert.equal((await countsOf(page)).views, 1);
  }
});

testNearAndFar("keys that are held or typed as a player is kicked do not reach the form", async (t, start) => {
  const server = await start();
  const page = await joinGame(t, browser, server, { name: "Ann" });
  await page.keyboard.down("d");
  await page.click("#chat-input");
  await page.keyboard.down("d");
  assert.equal(await page.inputValue("#chat-input"), "");
  await server.command("kick Ann");
  await shows(page, "#lobby-message", "kicked");
  await page.keyboard.type("see you\n");
  await page.click("#name");
  await page.keyboard.down("d");
  assert.equal(await page.inputValue("#name"), "Ann");
  assert.equal((await countsOf(page)).views, 1);
});

testNearAndFar("after a reload the form shows the character that the name has", async (t, start) => {
  const server = await start();
  const page = await joinGame(t, browser, server, { name: "ann", character: "wolfgang" });
  await page.reload();
  await shows(page, "#player-name", "ann");
  await page.goto(`${server.pageUrl}/`);
  assert.equal(await chosenCharacter(page), "wolfgang");
  await page.getByText("Wilson").click();
  await join(page);
  await shows(page, "#player-name", "ann");
  await page.reload();
  assert.equal(await chosenCharacter(page), "wolfgang");
});

testNearAndFar(
  "a refused link is not tried again, and the refusal is in sight on a phone on its side",
  async (t, start) => {
    const server = await start({ "server.password": "sesame" });
    const page = await newPage(t, browser, { viewport: { width: 844, height: 290 }, hasTouch: true });
    await page.goto(`${server.pageUrl}/?name=ann`);
    await page.fill("#password", "barley");
    await join(page);
    await shows(page, "#lobby-message", /^That is not the server's password\.$/);
    await page.getByRole("button", { name: "Join" }).scrollIntoViewIfNeeded();
    const { y, height } = await page.locator("#lobby-message").boundingBox();
    assert.ok(y >= 0 && y + height <= 290, `it is at ${y}`);
    assert.equal(page.url(), `${server.pageUrl}/`);
  },
);

testNearAndFar("waiting for a full server can be given up", async (t, start) => {
  const server = await start({ "server.max_players": 1 });
  server.stub("play", "--name", "bob");
  await until("bob has joined", async () => (await server.command("status")).players === 1);
  const page = await newPage(t, browser);
  await page.goto(`${server.pageUrl}/?name=ann`);
  await shows(page, "#lobby-message", /^The server is full\. Trying again…$/);
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.fill("#name", "cy");
  await server.command("kick bob");
  await join(page);
  await shows(page, "#player-name", "cy");
  assert.doesNotMatch(server.process.log, /joined.*ann/);
});

testNearAndFar("a name is counted in characters, tidied, and never cut", async (t, start) => {
  const server = await start();
  const page = await newPage(t, browser);
  const name = `a${"🔥".repeat(31)}`;
  await page.goto(`${server.pageUrl}/?name=${name}b`);
  await page.locator("#choices").waitFor();
  assert.match(await page.locator("#name").evaluate((field) => field.validationMessage), /at most 32 .* has 33/);
  await page.fill("#name", `\u200f${name}\u200b\t`);
  await join(page);
  await sees(page, "the player has joined", named(name));
});

test("the page rides through a session that stalls", async (t) => {
  const server = await Server.start(t);
  const page = await joinGame(t, browser, server, { name: "ann", transport: "webtransport" });
  // As when a browser stops giving the server credit: nothing more is read, and nothing fails.
  await inPage(page, ({ client }) => {
    const { read } = ReadableStreamDefaultReader.prototype;
    const stalled = client.session;
    ReadableStreamDefaultReader.prototype.read = function () {
      return client.session === stalled ? new Promise(() => {}) : read.call(this);
    };
  });
  await until("there is a new view", async () => (await countsOf(page)).views === 2);
  await page.keyboard.down("d");
  await sees(page, "ann walks", (entity) => entity.x > 1);
});

test("the page does without datagrams if reading them ends a session", async (t) => {
  const server = await Server.start(t);
  const page = await newPage(t, browser);
  await page.addInitScript(() => {
    const { get } = Object.getOwnPropertyDescriptor(WebTransport.prototype, "datagrams");
    Object.defineProperty(WebTransport.prototype, "datagrams", {
      get() {
        queueMicrotask(() => this.close());
        return get.call(this);
      },
    });
  });
  await page.goto(`${server.pageUrl}/?name=ann&transport=webtransport`);
  await until("checksums are verified", async () => (await countsOf(page)).checksumsVerified > 1);
});

test("a link with a ticket joins under the ticket's name, and leaves the ticket out of the history", async (t) => {
  const key = fileURLToPath(new URL("../../server/src/net/access/tickets/fixtures/rsa.pem", import.meta.url));
  const server = await Server.start(t, { "access.ticket_keys": key });
  const page = await newPage(t, browser);
  await page.goto(`${server.pageUrl}/?name=ann`);
  await shows(page, "#lobby-message", /needs a ticket/);
  const { ticket } = await server.command("ticket bob");
  await page.goto("about:blank");
  await page.goto(`${server.pageUrl}/#ticket=${ticket}`);
  await sees(page, "bob", (entity) => entity.name === "bob");
  assert.equal(page.url(), `${server.pageUrl}/`);
});

test("a key that is copied out brings its name to another device, which keeps its own names", async (t) => {
  const server = await Server.start(t);
  const laptop = await joinGame(t, browser, server, { name: "ann" });
  await laptop.keyboard.press("h");
  await laptop.getByRole("button", { name: "Copy key" }).click();
  const key = await until("the key is shown", () => laptop.locator("#help-key input").inputValue());

  const phone = await joinGame(t, browser, server, { name: "bob" });
  await phone.goto(`${server.pageUrl}/?name=ann`);
  await shows(phone, "#lobby-message", "bring its key");
  await phone.getByText("Your key, and other devices").click();
  await phone.fill("#brought-key", key.slice(1));
  assert.match(await phone.locator("#brought-key").evaluate((field) => field.validationMessage), /64 characters/);
  await phone.fill("#brought-key", ` ${key.toUpperCase()} `);
  await join(phone);
  await shows(phone, "#player-name", "ann");
  await shows(laptop, "#lobby-message", "You have joined from");

  await phone.goto(`${server.pageUrl}/`);
  await phone.getByText("Your key, and other devices").click();
  await phone.fill("#brought-key", "0".repeat(64));
  await join(phone);
  await shows(phone, "#lobby-message", "bring its key");
  for (const name of ["ANN", "bob"]) {
    await phone.goto(`${server.pageUrl}/?name=${name}`);
    await shows(phone, "#player-name", name.toLowerCase());
  }
});

test("a key that an earlier page has stored still owns its name", async (t) => {
  const server = await Server.start(t);
  const page = await newPage(t, browser);
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const stored = {
    publicKey: Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url").toString("hex"),
    privateKey: privateKey.export({ format: "der", type: "pkcs8" }).toString("hex"),
  };
  await page.addInitScript((text) => localStorage.setItem("coldflame.identity", text), JSON.stringify(stored));
  await page.goto(`${server.pageUrl}/`);
  const loaded = await page.evaluate(async () => {
    const { loadKey } = await import("./web/coldflame/client/browser.js");
    return loadKey(new URL(location.href), "ann");
  });
  assert.equal(loaded, Buffer.from(privateKey.export({ format: "jwk" }).d, "base64url").toString("hex"));
});

test("a player whose invitation is refused can go on by name", async (t) => {
  const server = await Server.start(t);
  const { invitation } = await server.command("invite ann");
  const page = await newPage(t, browser);
  await page.goto(`${server.pageUrl}/#ticket=${invitation.slice(0, -4)}0000`);
  await page.locator("#choices").waitFor();
  await page.fill("#name", "cy");
  await join(page);
  await shows(page, "#player-name", "cy");
});

test("the form has the game's title, its words and how many play", async (t) => {
  const server = await Server.start(t, { ...RANGE, "server.max_players": 7 });
  const page = await newPage(t, browser);
  await page.goto(server.url);
  await shows(page, "#server-name", "The range");
  await shows(page, "#server-words", "Mind the mud.");
  await shows(page, "#server-players", "0 of 7 playing");
  server.stub("play", "--name", "bob");
  await shows(page, "#server-players", "1 of 7 playing");
});
