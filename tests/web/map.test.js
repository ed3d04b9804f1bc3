// The operator's map in Chromium, against the real server.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";

import { PHONE, Server, inPage, launchBrowser, newPage, openMap, shows, until } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

test("without the token, the operator's routes give nothing", async (t) => {
  const server = await Server.start(t);
  await server.command("join secret-ann");
  const page = await newPage(t, browser);
  const response = await page.goto(`${server.url}/admin`);
  assert.equal(response.status(), 401);
  const answers = await page.evaluate(() => {
    const command = { method: "POST", body: JSON.stringify({ commands: ["remove secret-ann"] }) };
    const requests = [["admin"], ["api/map"], ["api/map/1"], ["api/status"], ["api/commands", command]];
    const ask = async (route, options, credentials) => {
      const answer = await fetch(route, {
        ...options,
        headers: { "Content-Type": "application/json", ...credentials },
      });
      return [answer.status, (await answer.text()).includes("secret-ann")];
    };
    const attempts = [{}, { Authorization: "Bearer wrong" }];
    return Promise.all(requests.flatMap(([route, options]) => attempts.map((each) => ask(route, options, each))));
  });
  assert.deepEqual(answers, Array(10).fill([401, false]));

  await page.fill("#token", "wrong");
  await page.keyboard.press("Enter");
  await shows(page, "#sign-in-message", "not this server's token");
  assert.ok(!(await page.content()).includes("secret-ann"));
  await page.fill("#token", server.token);
  await page.keyboard.press("Enter");
  await shows(page, "#players", "secret-ann");
});

test("both pages come under a policy that allows only their own files", async (t) => {
  const server = await Server.start(t);
  for (const path of ["/", "/admin"]) {
    const policy = (await fetch(server.url + path)).headers.get("content-security-policy");
    assert.match(policy, /default-src 'none'; script-src 'self';/);
    assert.doesNotMatch(policy, /unsafe/);
  }
});

test("the map shows players, corpses, countdowns and an entity's state, and has the console", async (t) => {
  const name = "<img/src=x>";
  const server = await Server.start(t, { "rules.vanish.seconds": 600 });
  await server.command(
    `join ${name}`,
    "spawn _ pirate_boat 300 0",
    "spawn _ houndcorpse 10 10",
    "source add trophies hound",
    "spawn lamp vault_torch -40 20",
  );
  const page = await openMap(t, browser, server);
  assert.equal(page.url(), `${server.url}/admin`);
  await shows(page, "#players", name);
  assert.equal(await page.locator("aside img").count(), 0);
  await shows(page, "#vanishing", /pirate_boat \d+\s*\d+ s/);
  await shows(page, "#corpses", "trophies");
  await shows(page, "h2", "1 of 200");
  await shows(page, "figcaption", /Sent, kB\/s\d/);

  const viewport = () => inPage(page, ({ map: { viewport } }) => ({ scale: viewport.scale, ...viewport.centre }));
  const before = await viewport();
  await page.mouse.move(400, 300);
  await page.mouse.down();
  await page.mouse.move(450, 300);
  await page.mouse.up();
  assert.ok(Math.abs((await viewport()).x + 50 / before.scale) < 0.01);
  await page.mouse.wheel(0, -100);
  await until("the map has zoomed in", async () => (await viewport()).scale > before.scale);

  const position = await inPage(page, ({ map }) => map.viewport.toPixel({ x: -40, z: 20 }));
  await page.click("#map", { position });
  await shows(page, "#details", "labellamp");
  for (const [command, selector, text] of [
    ["torch lamp broken", "#details", "modebroken"],
    ["remove lamp", "#details", "no longer in the world"],
    ["<b>", "#console-log .failed", "<b>"],
  ]) {
    await page.fill("#command", command);
    await page.keyboard.press("Enter");
    await shows(page, selector, text);
  }
});

test("watching a whole world wakes nothing and changes nothing", async (t) => {
  const server = await Server.start(t, { "world.preset": "default" });
  await server.command("pause");
  const before = await server.command("entities");
  const page = await openMap(t, browser, server);
  await page.click("#map");
  await shows(page, "#details", "asleepyes");
  await shows(page, "#totals", `${before.length.toLocaleString("en")} entities · 0 awake`);
  assert.deepEqual(await server.command("entities"), before);
});

test("lists can be searched, say what they leave out, and hold still under the pointer", async (t) => {
  const server = await Server.start(t);
  await server.command(...Array.from({ length: 202 }, (_, index) => `join p${index}`), "join Zoë");
  const page = await openMap(t, browser, server);
  await shows(page, "#players-more", "3 more");
  const second = page.locator("#players button").nth(1);
  await second.hover();
  const [first, name] = await page.locator("#players bdi").allTextContents();
  await server.command(`leave ${first}`);
  await shows(page, "#players button", `${first}gone`);
  assert.equal(await second.locator("bdi").textContent(), name);
  await page.fill("#search", "zoe");
  assert.deepEqual(await page.locator("#players bdi").allTextContents(), ["Zoë"]);
});

test("an operator follows and bans a player, keeps the log over a reload, and signs out", async (t) => {
  const [server, name] = [await Server.start(t), 'Ann "Lee"'];
  const ann = server.stub("play", "--name", name);
  const page = await openMap(t, browser, server);
  await page.locator("#players button").click();
  await page.check("#follow");
  await server.command('teleport "Ann ""Lee""" 70 -30');
  await until("the map follows", () => inPage(page, ({ map }) => map.viewport.centre.x === 70));
  await page.click("#kick");
  await page.click("#cancel");
  await page.click("#ban");
  await page.fill("#reason", "griefing #2");
  await page.keyboard.press("Enter");
  await ann.ended;
  await shows(page, "#console-log", /Ann "Lee" is banned for 2h.*griefing #2/);

  await page.reload();
  await shows(page, "#console-log", "is banned");
  assert.equal(await page.locator("#console-log .typed").count(), 1);
  await page.press("#command", "ArrowUp");
  assert.equal(await page.inputValue("#command"), 'ban "Ann ""Lee""" 2h "griefing #2"');
  await Promise.all([page.waitForEvent("load"), page.click("#sign-out")]);
  await page.locator("#token").waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("an operator reads the chat and answers, and mutes, unmutes and kicks whoever spoke", async (t) => {
  const server = await Server.start(t);
  const ann = server.stub("play", "--name", "ann");
  ann.type("say <i>help</i>");
  const page = await openMap(t, browser, server);
  await page.check("#chat-tab");
  await page.fill("#announcement", '"On" my way #1');
  await shows(page, "#chat", "<i>help</i>");
  await page.keyboard.press("Enter");
  await ann.sees("the answer", ({ text }) => text === '"On" my way #1');

  await shows(page, "#chat", 'announcement "On" my way #1');
  await page.click("#chat button:has-text('help')");
  for (const [button, outcome] of [
    ["#mute", "ann is muted"],
    ["#outcomes button:text-is('Undo')", "the mute is lifted"],
    ["#kick", "kicked ann"],
  ]) {
    await page.click(button);
    await page.click("#confirm");
    await shows(page, "#outcomes", outcome);
  }
  await ann.ended;
});

test("`/admin/` leads to the map, which shows long work and a shutdown's countdown", async (t) => {
  const server = await Server.start(t);
  assert.equal((await fetch(`${server.url}/admin/`)).url, `${server.url}/admin`);
  const page = await openMap(t, browser, server);
  await page.route("**/api/progress", (route) => route.fulfill({ json: [{ what: "copying", percent: 40 }] }));
  await shows(page, "#progress", "copying: 40%");
  await server.command("shutdown 10m");
  await shows(page, "#trouble", "shuts down in 10 min");
});

test("players who stand together are all named, and a label is not taken for a player of its name", async (t) => {
  const server = await Server.start(t);
  await server.command("spawn ann rock 50 50");
  const { id } = await server.command("join ann");
  await server.command("join bob", `teleport ${id} 0 0`, "teleport bob 0 0");
  const page = await openMap(t, browser, server);
  await page.locator("#map").evaluate((canvas) => {
    globalThis.heights = {};
    canvas.getContext("2d").strokeText = (text, x, y) => (globalThis.heights[text] = y);
  });
  await page.waitForFunction(() => Math.abs(globalThis.heights.ann - globalThis.heights.bob) > 10);
  await page.locator("#players button", { hasText: "ann" }).click();
  await shows(page, "#details", `id${id}prefabwilson`);
});

test("the map owns up to failing storage, overload and a hung server, and plots nothing across an outage", async (t) => {
  const server = await Server.start(t);
  const page = await openMap(t, browser, server);
  const paintedColumns = () =>
    page
      .locator("figure canvas")
      .nth(1)
      .evaluate((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, canvas.height - 1, canvas.width, 1);
        return Array.from({ length: canvas.width }, (_, x) => (data[4 * x + 3] ? "#" : ".")).join("");
      });
  await until("something is plotted", async () => (await paintedColumns()).includes("##"));
  const status = await server.command("status");
  const json = { ...status, overloaded: true, storage: { ...status.storage, error: "the disk is full" } };
  await page.route("**/api/status", (route) => route.fulfill({ json }));
  await shows(page, "#trouble", /the disk is full\s+The server is overloaded/);
  await page.unroute("**/api/status");
  server.process.child.kill("SIGSTOP");
  await shows(page, "#trouble", "not answering");
  await page.waitForTimeout(2000);
  server.process.child.kill("SIGCONT");
  await page.locator("#trouble").waitFor({ state: "hidden" });
  await until("the plot of players has a gap", async () => /#\.+#/.test(await paintedColumns()));
});

test("on a phone, nothing but a few buttons covers the map", async (t) => {
  const server = await Server.start(t);
  await server.command("join ann");
  const page = await openMap(t, browser, server, { ...PHONE, viewport: { width: 360, height: 640 } });
  await page.locator("#players button").click();
  await shows(page, "#details", "wilson");
  const [map, ...covers] = await page
    .locator("main > *")
    .evaluateAll((all) => all.map((it) => it.clientWidth * it.clientHeight));
  assert.ok(map > (360 * 640) / 3 && covers.reduce((sum, area) => sum + area) < map / 8, String([map, covers]));
  const { y } = await page.locator("#map").boundingBox();
  assert.ok(y >= 0, "the map stays in sight while the panels scroll");
  assert.equal(await page.locator("#desk").evaluate((desk) => desk.scrollWidth), 360);
});

test("on a phone held sideways, the map has the whole height, and the rest is in reach beside it", async (t) => {
  const server = await Server.start(t);
  await server.command("join ann");
  for (const [width, height] of [
    [844, 390],
    [568, 320],
  ]) {
    const page = await openMap(t, browser, server, { ...PHONE, viewport: { width, height } });
    await page.locator("#players button").tap();
    await page.tap("#mute");
    await page.tap("#confirm");
    await shows(page, "#outcomes", "ann is muted");
    await page.tap("#command");
    const map = await page.locator("#map").boundingBox();
    assert.ok(map.y === 0 && map.height === height && map.width > width / 2, JSON.stringify(map));
    assert.ok(await page.locator("#desk").evaluate((desk) => desk.scrollWidth === desk.clientWidth));
  }
});

test("walls, chests and rocks look different, and a bag says what is in it", async (t) => {
  const server = await Server.start(t, { "content.survival": true });
  const places = { rock: -10, wall: 0, chest: 10 };
  await server.command(...Object.entries(places).map(([prefab, x]) => `spawn _ ${prefab} ${x} 20`));
  await server.command("join ann", "spawn oak tree 1 0", "do ann gather oak", "do ann gather oak");
  const page = await openMap(t, browser, server);
  const colours = ({ map }, places) =>
    Object.values(places).map((east) => {
      const { x, y } = map.viewport.toPixel({ x: east, z: 20 });
      return document.getElementById("map").getContext("2d").getImageData(x, y, 1, 1).data.join();
    });
  await until("each has a colour", async () => new Set(await inPage(page, colours, places)).size === 3);
  assert.deepEqual(await page.locator("#legend .square").allTextContents(), ["Wall", "Chest", "awake ground"]);

  await page.click("#players button");
  await page.click(".bag button:text-is('2 × Log')");
  await shows(page, "#inspected", /log \d+/);
});

test("the map shows a game whose players have neither health nor sanity", async (t) => {
  const server = await Server.start(t);
  await server.command("join ann");
  const page = await openMap(t, browser, server);
  await shows(page, "#players", "150 health");
  await page.route(/\/api\/map\?/, async (route) => {
    const json = await (await route.fetch()).json();
    for (const player of json.players) player.health = player.sanity = undefined;
    await route.fulfill({ json });
  });
  await shows(page, "#players", /^ann$/);
});

test("the feed of events tells a proxy not to hold it back", async (t) => {
  const server = await Server.start(t);
  const feed = await fetch(`${server.url}/api/events`, { headers: { Authorization: `Bearer ${server.token}` } });
  assert.equal(feed.headers.get("x-accel-buffering"), "no");
  await feed.body.cancel();
});

test("the map lists the linked worlds, and says which is down", async (t) => {
  const lone = await Server.start(t);
  const linked = (name) => ({ "cluster.database": join(lone.folder, "cluster.db"), "cluster.world": name });
  const [forest, caves] = [await Server.start(t, linked("forest")), await Server.start(t, linked("caves"))];
  const page = await openMap(t, browser, forest);
  await shows(page, "#worlds-count", "2 of 2 up");
  await caves.stop("SIGTERM");
  await shows(page, "#worlds .down", "caves");
  await page.close();
  await forest.stop("SIGTERM");
  assert.ok(await (await openMap(t, browser, lone)).isHidden("#cluster"));
});
