// The npm package as its users get it: packed, installed away from the checkout, and used as docs/javascript.md says.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

import { RANGE, ROOT, Server, launchBrowser, named, newPage, ofPrefab, until } from "./harness.js";

const folder = mkdtempSync(join(tmpdir(), "coldflame-package-"));
after(() => rmSync(folder, { recursive: true }));
const run = (program, ...args) => promisify(execFile)(program, args, { cwd: folder });
const write = (name, text) => writeFileSync(join(folder, name), text);

cpSync(join(ROOT, "client-stub/bindings/js"), join(folder, "source"), { recursive: true });
write("package.json", '{ "type": "module" }');
const packed = (await run("npm", "pack", "--silent", "./source")).stdout.trim();
rmSync(join(folder, "source"), { recursive: true });
await run("npm", "install", "--no-audit", "--no-fund", `./${packed}`);
write("entry.js", 'export * from "coldflame";');
Object.assign(process.env, { XDG_DATA_HOME: join(folder, "data"), XDG_CACHE_HOME: join(folder, "cache") });
const { Client, fetchServerInfo } = await import(pathToFileURL(join(folder, "entry.js")));

/** The manual's first example in a language, for a server that is not on the default port. */
function example(language, url) {
  const [, code] = readFileSync(join(ROOT, "docs/javascript.md"), "utf8").match(`\`\`\`${language}\n([^]*?)\`\`\``);
  return code.replace("http://127.0.0.1:11998", url);
}

async function connect(t, server, options) {
  const client = await Client.connect(server.url, options);
  t.after(() => client.close());
  return client;
}

test("the example for Node runs, ends by itself, and keeps its name", async (t) => {
  const server = await Server.start(t);
  write("bot.js", example("js", server.url));
  for (let visit = 0; visit < 2; visit++) assert.match((await run("node", "bot.js")).stdout, /ann: hello/);
  await assert.rejects(connect(t, server, { name: "ann", key: "1".repeat(64) }), { reason: "name-taken" });
});

test("the types take that example, and find mistakes", async () => {
  const mistakes = ['client.walk("east");', "client.me?.helth;", 'client.on("chat", ({ form }) => form);'];
  write("typed.ts", [example("js", ""), ...mistakes].join("\n// @ts-expect-error\n"));
  const flags = "--noEmit --strict --module nodenext --target es2023".split(" ");
  await run(join(ROOT, "tests/web/node_modules/.bin/tsc"), ...flags, "typed.ts").catch(({ stdout }) =>
    assert.fail(stdout),
  );
});

test("entities have the fields that dump prints", async (t) => {
  const survival = JSON.stringify([join(ROOT, "config/mods/survival")]);
  const server = await Server.start(t, { "content.mods": survival });
  await server.command("spawn _ vault_torch 1 1", "spawn _ pigman 9 9", "spawn _ rock -5 2", "spawn _ log 3 3");
  const client = await connect(t, server, { name: "ann", key: "2".repeat(64) });
  assert.deepEqual(await client.use(client.entities().find(ofPrefab("vault_torch"))), { done: true });
  const log = client.entities().find(ofPrefab("log"));
  await server.command(`teleport ${client.me.id} 3 2`);
  assert.equal((await client.do("pick_up", log)).done, true);
  await until("the torch burns", () => client.entities().some((entity) => entity.light));
  await server.command("pause");
  await until("the pause is seen", () => client.replica.private.clock.paused);
  const entities = client.entities();
  assert.ok(client.me.held.length > 0);
  await client.close();

  const keys = join(server.folder, "keys/keys");
  mkdirSync(keys, { recursive: true });
  writeFileSync(join(keys, "ann-49915e0d7d4b402e.key"), "2".repeat(64));
  const dump = server.stub("dump", "--name", "ann");
  await dump.ended;
  assert.deepEqual(entities, JSON.parse(dump.lines.join("")));
});

test("a refusal, a wrong address and a restart", async (t) => {
  const server = await Server.start(t, { "server.password": "sesame" });
  await assert.rejects(connect(t, server, { name: "ann" }), { reason: "wrong-password", isTemporary: false });
  await assert.rejects(Client.connect(`${server.url}/nowhere`, { name: "ann" }), {
    reason: "unreachable",
    text: /answered 4/,
  });
  const client = await connect(t, server, { name: "ann", password: "sesame" });
  assert.equal((await fetchServerInfo(server.url)).players, 1);
  assert.deepEqual(await client.do("fly"), { done: false, refusal: "unsupported" });
  assert.equal((await client.say("x".repeat(3000))).refusal, "too-long");
  await server.stop("SIGTERM");
  await until("it has noticed", () => !client.isLive);
  assert.equal((await client.stop()).refusal, "not-sent");
  await server.launch();
  await until("it is back", () => client.isLive);
  await server.command("kick ann");
  assert.equal((await client.closed).reason, "kicked");
});

test("on a map: tiles, assets that are fetched once, a shot, a panel, and the server's very steps", async (t) => {
  const server = await Server.start(t, RANGE);
  const counts = [];
  for (const name of ["bob", "ann"]) {
    const { assets, zone } = await connect(t, server, { name });
    const { picture } = (await assets.json(zone.sheet)).tilesets[0];
    assert.deepEqual(
      Buffer.from(await assets.bytes(picture.asset)),
      readFileSync(join(ROOT, "tests/web/range/tiles.png")),
    );
    counts.push(assets.counts);
  }
  assert.deepEqual(counts, [
    { fetched: 2, cached: 0 },
    { fetched: 0, cached: 2 },
  ]);

  const client = await connect(t, server, { name: "cy" });
  assert.deepEqual([client.tiles.tile(0, 0, 0), client.tiles.footing(13, 7).speed], [2, 50]);
  await server.command(`teleport ${client.entities().find(named("bob")).id} 20 16`, `teleport ${client.me.id} 24 16`);
  await until("cy is there", () => client.me.x === 24);
  const shot = client.do("sling", { x: 20, z: 16 });
  assert.ok(client.launches().length === 1 && client.cooldown("sling") > 0);
  assert.deepEqual(await shot, { done: true });
  await until("it hits", () => client.component(client.me, "tally").hits === 1);
  const panel = client.windows().find(({ key }) => key === "tally");
  assert.equal(panel.children[0].text, "Hits: 1");
  assert.deepEqual(await client.press(panel, panel.children[1]), { done: true });
  assert.equal(client.component(client.me, "tally").hits, 0);

  // Through the mud, along a wall and into the corner. Each frame is held against the forecast from the one before.
  const { PlayerForecast } = await import(pathToFileURL(join(folder, "node_modules/coldflame/src/client/player.js")));
  const [foreseen, taken] = [[], []];
  let forecast;
  await client.walk(30);
  client.on("frame", ({ tick }) => {
    const { x, z } = client.replica.placement(client.replica.me);
    if (forecast) foreseen.push(forecast.walkerAt(tick).at);
    if (forecast) taken.push({ x, z });
    forecast = new PlayerForecast(client.replica, client.replica.me, []);
  });
  await until("cy is in the corner", () => client.me.x === 33.5 && client.me.z === 17.5);
  assert.deepEqual(foreseen, taken);
  assert.equal(client.counts.divergences, 0);
});

test("the canvas example plays from another origin, and a second visit fetches no asset", async (t) => {
  const server = await Server.start(t, RANGE);
  write("index.html", example("html", server.url));
  const site = createServer(async ({ url }, response) => {
    const body = await readFile(join(folder, url)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "Content-Type": url.endsWith(".js") ? "text/javascript" : "text/html" });
    response.end(body);
  }).listen(0, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  await once(site, "listening");
  const browser = await launchBrowser();
  const page = await newPage(t, browser);
  t.after(() => browser.close());

  const visit = async () => {
    await page.goto(`http://localhost:${site.address().port}/index.html`);
    const groundOf = () =>
      page.evaluate("[...document.querySelector('canvas').getContext('2d').getImageData(400, 200, 1, 1).data]");
    await until("the map's picture is drawn", async () => String(await groundOf()) === "90,120,70,255");
    return page.evaluate("client.assets.counts");
  };
  assert.deepEqual(await visit(), { fetched: 2, cached: 0 });
  assert.deepEqual(await visit(), { fetched: 0, cached: 2 });
  const kept = await page.evaluate(async () => {
    const cache = new (await import("/node_modules/coldflame/src/client/cache.js")).AssetCache(25);
    let nowMs = Date.now();
    Date.now = () => ++nowMs;
    for (const name of ["used", "unused"]) await cache.write(name, new Uint8Array(10));
    await cache.read("used");
    await cache.write("new", new Uint8Array(10));
    return Promise.all(["used", "unused", "new"].map(async (name) => Boolean(await cache.read(name))));
  });
  assert.deepEqual(kept, [true, false, true], "a full cache drops what is longest unused");
  const served = await page.evaluate(`import("${server.url}/coldflame/index.js").then(Object.keys)`);
  assert.ok(served.includes("Client"), "the server's own copy can be imported from here too");
  await page.keyboard.down("ArrowRight");
  await server.stub("watch", "--name", "bob").sees("bea walks", (line) => line.name === "bea" && line.x > 8);
});
