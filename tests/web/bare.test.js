// A world whose built-in rules are off.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { Server, countsOf, inPage, joinGame, launchBrowser, sees } from "./harness.js";

const CONTENT = `
prefabs.pawn = { player = true, speed = 6 }
worlds.bare = { mechanics = [], characters = ["pawn"] }`;

const browser = await launchBrowser();
after(() => browser.close());

test("a player with no health, sanity, day or whistle is shown none, and walks", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "coldflame-bare-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "bare.toml");
  writeFileSync(file, CONTENT);
  const server = await Server.start(t, { "world.preset": "bare", "content.survival": false, "content.files": file });
  const page = await joinGame(t, browser, server, { name: "ann" });
  for (const part of ["#vitals progress", "#vitals label", "#day", "#whistle"]) {
    assert.equal(await page.locator(`${part}:visible`).count(), 0, part);
  }
  await page.keyboard.down("d");
  await sees(page, "Ann has walked", ({ prefab, x }) => prefab === "pawn" && x > 1);
  assert.ok((await server.command("inspect ann")).x > 1);
  assert.deepEqual(await inPage(page, ({ scene }) => scene.sky), [255, 255, 255]);
  assert.equal((await countsOf(page)).divergences, 0);
});
