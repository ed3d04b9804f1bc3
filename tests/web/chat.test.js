// What people type, in any script.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Server, countsOf, inPage, joinGame, launchBrowser, say, shows, until } from "./harness.js";
import { startFarServer, testNearAndFar } from "./links.js";

const browser = await launchBrowser();
after(() => browser.close());

const heard = (page) => page.locator("#chat-log li:not(.unsent) bdi:last-child").allTextContents();

testNearAndFar("lines are counted in characters, and keep only harmless marks", async (t, start) => {
  const page = await joinGame(t, browser, await start({ "rules.chat.burst": 20 }), { name: "ann" });
  const full = `${"a".repeat(188)}${"🔥".repeat(12)}`;
  await say(page, `${full}!`);
  assert.equal(await page.inputValue("#chat-input"), `${full}!`);
  assert.equal(await page.textContent("#chat-left"), "-1");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Enter");
  for (const typed of [
    "\u200b \u200f",
    "សួស្តី\u200bអ្នក",
    "שלום\u200f!",
    "👩\u200d🚒 می\u200cروم",
    "\ufeffone\ttwo\u2028three",
  ])
    await say(page, typed);
  await shows(page, "#chat-log li", "three");
  assert.deepEqual(await heard(page), [full, "សួស្តី\u200bអ្នក", "שלום\u200f!", "👩\u200d🚒 می\u200cروم", "one two three"]);
});

testNearAndFar("a line that runs from right to left is laid out so, in the log and in its bubble", async (t, start) => {
  const page = await joinGame(t, browser, await start(), { name: "ann" });
  const text = "שלום Bob להתראות";
  await page.evaluate(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    globalThis.directions = {};
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      globalThis.directions[text] = this.direction;
      fillText.call(this, text, ...place);
    };
  });
  await say(page, text);
  const [first, last] = await page.getByText(text).evaluate(({ lastChild: words }) =>
    [0, words.length - 1].map((at) => {
      const letter = new Range();
      letter.setStart(words, at);
      letter.setEnd(words, at + 1);
      return letter.getBoundingClientRect().x;
    }),
  );
  assert.ok(first > last);
  await page.waitForFunction((text) => globalThis.directions[text], text);
  assert.deepEqual(await page.evaluate(() => globalThis.directions), { ann: "ltr", [text]: "rtl" });
});

testNearAndFar("a line that came too fast is kept apart from the next, to be sent again", async (t, start) => {
  const server = await start({ "rules.chat.burst": 1, "rules.chat.seconds_per_line": 3 });
  const page = await joinGame(t, browser, server, { name: "ann" });
  await page.evaluate(() => {
    for (const value of ["one", "two"])
      Object.assign(document.getElementById("chat-input"), { value }).form.requestSubmit();
  });
  await shows(page, "#chat-log .unsent", "two");
  assert.equal(await page.inputValue("#chat-input"), "");
  const tick = async () => (await server.command("status")).tick;
  const refusedAt = await tick();
  await until("the first line is paid for", async () => (await tick()) >= refusedAt + 90);
  await page.locator("#toast").waitFor({ state: "hidden" });
  await page.getByRole("button", { name: "Send again" }).click();
  await shows(page, "#chat-log li:not(.unsent)", "two");
  assert.deepEqual(await heard(page), ["one", "two"]);
});

test("a line whose answer is lost with the connection is not called unsent", async (t) => {
  const server = await startFarServer(t);
  const page = await joinGame(t, browser, server, { name: "ann" });
  const bob = server.stub("watch", "--name", "bob");
  await bob.sees("bob has joined", ({ type }) => type === "view");
  server.relay.isCutDownwards = true;
  await say(page, "did you get this?");
  await bob.sees("the server has the line", ({ text }) => text === "did you get this?");
  await shows(page, "#banner", "Trying again");
  server.relay.isCutDownwards = false;
  await shows(page, "#chat-log .unconfirmed", "unknown whether it arrived");
  assert.equal(await page.locator("#chat-log .unsent").count(), 0);
});

testNearAndFar("no line is lost or repeated while the view starts afresh", async (t, start) => {
  const server = await start();
  const page = await joinGame(t, browser, server, { name: "ann" });
  const said = [];
  await inPage(page, ({ client }) => client.replica.entities.set(9999, { ...client.replica.me, id: 9999 }));
  await until("there is a new view", async () => {
    if (said.length < 90) await server.command(`announce line ${said.push(`line ${said.length + 1}`)}`);
    return (await countsOf(page)).views === 2;
  });
  await shows(page, "#chat-log li", new RegExp(`${said.at(-1)}$`));
  assert.deepEqual(await heard(page), said);
  assert.equal((await countsOf(page)).divergences, 1);
});

test("what one name was told is not shown to the next, and heaped marks are thinned", async (t) => {
  const server = await Server.start(t);
  const page = await joinGame(t, browser, server, { name: "ann" });
  await server.command(`eval game.entity("ann"):tell("A secret${"\u0301".repeat(40)}")`);
  await shows(page, "#chat-log", "A secret");
  assert.equal(await page.textContent("#chat-log"), `A secret${"\u0301".repeat(4)}`);
  await server.command("kick ann");
  await page.fill("#name", "bob");
  await page.getByRole("button", { name: "Join" }).click();
  await shows(page, "#player-name", "bob");
  assert.doesNotMatch(await page.textContent("#chat-log"), /secret/);
});
