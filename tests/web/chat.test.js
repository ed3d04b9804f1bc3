// What people type, in any script.

import assert from "node:assert/strict";
import { after } from "node:test";

import { joinGame, launchBrowser, say, shows, until } from "./harness.js";
import { testNearAndFar } from "./links.js";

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
