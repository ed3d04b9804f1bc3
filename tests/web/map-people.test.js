// Players on the operator's map, wherever they are, and their bans and mutes.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import { Server, inPage, launchBrowser, openMap, shows, until } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

async function confirm(page, button, outcome) {
  await page.click(button);
  await page.click("#confirm");
  await shows(page, "#outcomes", outcome);
}

test("the map keeps up with a traveller, and has the chat and announcements of linked worlds", async (t) => {
  const lone = await Server.start(t);
  const linked = (name) => ({ "cluster.database": join(lone.folder, "cluster.db"), "cluster.world": name });
  const [forest, caves] = [await Server.start(t, linked("forest")), await Server.start(t, linked("caves"))];
  const ann = forest.stub("play", "--name", "ann");
  const page = await openMap(t, browser, forest);
  await page.click("#players button");
  await shows(page, "#details", "wilson");
  await forest.command("send ann caves");
  await shows(page, "#details", "In the world caves");
  await shows(page, "#away", "ann");

  await until("she plays there", async () => (await caves.command("status")).players === 1);
  ann.type("say it is dark");
  await caves.command("announce mind the drop");
  await forest.command(`eval game.announce("a mod speaks")`);
  await page.check("#chat-tab");
  for (const line of ["ann linked-chat it is dark", "announcement mind the drop", "announcement a mod speaks"]) {
    await shows(page, "#chat", line);
  }

  await caves.command("send ann forest");
  await shows(page, "#details", "wilson");
  const { id } = await until("she is back", async () => (await forest.command("entities wilson"))[0]);
  await until("she is ringed", async () => (await inPage(page, ({ map }) => map.selected)) === id);
  await page.close();
  for (const server of [forest, caves]) await server.stop("SIGTERM");
});

test("a player who is away is found by a part of the name, with their place and their bag", async (t) => {
  const server = await Server.start(t, { "content.survival": true });
  const players = ["Zoë Lee", "bob"].map((name) => server.stub("play", "--name", name));
  await until("both have joined", async () => (await server.command("status")).players === 2);
  await server.command('teleport "Zoë Lee" 300 40', "spawn oak tree 301 40", 'do "Zoë Lee" gather oak');
  for (const { child } of players) child.stdin.end();
  const page = await openMap(t, browser, server);
  await shows(page, "#away-count", "2");
  await page.fill("#search", "zoe");
  await shows(page, "#away-count", "1");
  await page.click("#away button");
  await shows(page, "#details", /Away.*1 × Log/);
  await until("the map goes there", () => inPage(page, ({ map }) => map.viewport.centre.x === 300 && map.absentee));
});

test("bans and mutes are shown and lifted, and one for good is for good, whatever its reason", async (t) => {
  const server = await Server.start(t);
  await server.command("join ann", "ban 192.0.2.0/24 7d");
  const page = await openMap(t, browser, server);
  await page.click("#players button");
  for (const [kind, reason, standing] of [
    ["mute", "2h", "muted for good: 2h"],
    ["ban", "3 warnings", "banned for good: 3 warnings"],
  ]) {
    await page.click(`#${kind}`);
    await page.selectOption("#length", "good");
    await page.fill("#reason", reason);
    await page.click("#confirm");
    await shows(page, "#standing", standing);
  }
  await shows(page, "#players", "banned · muted");

  // A shorter ban and its undo leave the one for good as it is.
  await confirm(page, "#ban", "for 2h");
  await confirm(page, "#outcomes li:first-child button:text-is('Undo')", "lifted");
  const bans = await server.command("bans");
  assert.deepEqual(
    bans.filter(({ name }) => name).map(({ until }) => until),
    [null],
  );

  await confirm(page, "#unmute", /mute.* lifted/);
  await page.locator("#unmute").waitFor({ state: "hidden" });
  await confirm(page, "#unban", /ban.* lifted/);
  await page.locator("#standing").waitFor({ state: "hidden" });
  await page.click("#sanctions button:has-text('192.0.2.0/24')");
  await page.click("#confirm");
  await shows(page, "#sanctions-count", /^0$/);
  assert.deepEqual([await server.command("bans"), await server.command("mutes")], [[], []]);
});
