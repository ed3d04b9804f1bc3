// The game page in a stock Firefox, which Puppeteer can drive and Playwright cannot.

import assert from "node:assert/strict";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

import { clickOn, countsOf, findProgram, ofPrefab, sees, until } from "./harness.js";
import { startFarServer } from "./links.js";

test("in Firefox, behind HTTPS and over a lossy link, a player plays and is told of a kick", async (t) => {
  const executablePath = findProgram("firefox-esr", "FIREFOX");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    acceptInsecureCerts: true,
    timeout: 120000,
  });
  t.after(() => browser.close());
  const [server, page, faults] = [await startFarServer(t), await browser.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  const shows = (id, text) =>
    until(`#${id} says ${text}`, async () => (await page.$eval(`#${id}`, (it) => it.textContent)).includes(text));

  await server.command("spawn _ vault_torch -6 0");
  await page.goto(`${server.pageUrl}/?name=ann`);
  await clickOn(page, (await sees(page, "a torch", ofPrefab("vault_torch"))).id);
  await sees(page, "the torch is lit", (entity) => entity.torch?.on);
  await page.keyboard.press("Enter");
  await page.keyboard.type("hello\n");
  await shows("chat-log", "annhello");
  await until("checksums are verified", async () => (await countsOf(page)).checksumsVerified > 2);
  await server.command("kick ann");
  await shows("lobby-message", "kicked you");
  const { views, divergences } = await countsOf(page);
  assert.deepEqual({ views, divergences, faults }, { views: 1, divergences: 0, faults: [] });
});
