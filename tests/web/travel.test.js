// A player goes down to the caves and back, on one page.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { Server, clickOn, countsOf, joinGame, launchBrowser, ofPrefab, sees, shows, until } from "./harness.js";

const browser = await launchBrowser();
const folder = mkdtempSync(join(tmpdir(), "coldflame-cluster-"));
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

test("a click on a portal leads to the other world, and so does a reload or a restart", async (t) => {
  const linked = (world, preset) =>
    Server.start(t, { "world.preset": preset, "cluster.world": world, "cluster.database": join(folder, "cluster.db") });
  const [forest, caves] = [await linked("forest", "default"), await linked("caves", "caves")];
  await until("both are up", async () => (await forest.command("worlds")).filter(({ up }) => up).length === 2);
  const page = await joinGame(t, browser, forest, { name: "ann" });

  await clickOn(page, (await sees(page, "there is a way down", ofPrefab("sinkhole"))).id);
  await sees(page, "she is in the caves", ofPrefab("stairs"));
  await page.reload();
  await sees(page, "she is there after a reload", ofPrefab("stairs"));
  await caves.stop("SIGTERM");
  await shows(page, "#banner", /Your character cannot be reached: .*caves/);
  await caves.launch();
  await page.locator("#banner").waitFor({ state: "hidden" });
  await clickOn(page, (await sees(page, "she is there again", ofPrefab("stairs"))).id);
  await sees(page, "she is back", ofPrefab("sinkhole"));
  assert.equal((await countsOf(page)).divergences, 0);
});
