// What the page offers a player who is in a team.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Server, joinGame, launchBrowser, named, sees, shows } from "./harness.js";

test("the key for attacking passes an ally by, and strikes an enemy", async (t) => {
  const browser = await launchBrowser();
  const server = await Server.start(t);
  const page = await joinGame(t, browser, server, { name: "ann" });
  t.after(() => browser.close());
  for (const name of ["bob", "cat"]) {
    server.stub("watch", "--name", name);
    await sees(page, `${name} has joined`, named(name));
  }
  await server.command("teleport ann 0 0", "teleport bob 1 0", "teleport cat 0 1.5");
  await page.keyboard.press("f");
  await shows(page, "#toast", "nothing near to attack");

  const teams = Object.entries({ ann: "red", bob: "red", cat: "blue" });
  await server.command(...teams.map(([name, team]) => `eval game.entity('${name}'):set_team('${team}')`));
  await server.command("teleport cat 0 1.6");
  await sees(page, "the teams are made", ({ name, z }) => name === "cat" && z === 1.6);
  await page.keyboard.press("f");
  await shows(page, "#toast", "no enemy of yours");
  await page.keyboard.press("f");
  await sees(page, "cat is hurt", ({ name, health }) => name === "cat" && health.current < health.max);
  const { health } = await sees(page, "bob is there", named("bob"));
  assert.equal(health.current, health.max);
});
