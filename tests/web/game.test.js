// The game page in Chromium, against the real server.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import {
  Server,
  clickOn,
  countsOf,
  named,
  pixelOf,
  ofPrefab,
  say,
  entitiesOf,
  inPage,
  joinGame,
  launchBrowser,
  newPage,
  sees,
  shows,
  until,
} from "./harness.js";
import { startFarServer, testNearAndFar } from "./links.js";

const browser = await launchBrowser();
after(() => browser.close());

test("a newcomer picks a name and a character, gives the password, and keeps the name", async (t) => {
  const server = await Server.start(t, { "server.password": "open sesame" });
  const signIn = async (page, password) => {
    await page.fill("#name", " Zoë ");
    await page.getByText("Wolfgang").click();
    await page.fill("#password", password);
    await page.getByRole("button", { name: "Join" }).click();
  };
  const page = await newPage(t, browser);
  await page.goto(server.url);
  await signIn(page, "barley");
  await shows(page, "#lobby-message", "not the server's password");
  await signIn(page, "open sesame");
  const first = await sees(page, "Zoë has joined", named("Zoë"));
  assert.equal(first.prefab, "wolfgang");

  await page.reload();
  await signIn(page, "open sesame");
  assert.equal((await sees(page, "Zoë is back", named("Zoë"))).id, first.id);

  const stranger = await newPage(t, browser);
  await stranger.goto(server.url);
  await signIn(stranger, "open sesame");
  await shows(stranger, "#lobby-message", "belongs to another player");
});

testNearAndFar("the page and a native client see each other's doings", async (t, start) => {
  const server = await start();
  await server.command("spawn lamp vault_torch 8 0");
  const page = await joinGame(t, browser, server, { name: "ann" });
  const bob = server.stub("play", "--name", "bob", "--character", "wolfgang");
  await sees(page, "bob has joined", named("bob"));

  const torch = await sees(page, "the torch is in view", ofPrefab("vault_torch"));
  await clickOn(page, torch.id);
  await bob.sees("bob sees the torch lit", (change) => change.id === torch.id && change.on);
  await sees(page, "the flame gives light", (entity) => entity.parent === torch.id && entity.light?.radius === 3000);

  bob.type("whistle");
  await sees(page, "bob is coaching", (entity) => entity.name === "bob" && entity.tags.includes("coaching"));

  await server.command("remove lamp");
  await until("only the players are left", async () => (await entitiesOf(page)).length === 2);
  assert.equal(await inPage(page, ({ scene }) => scene.sprites.size), 2);
  assert.equal((await countsOf(page)).divergences, 0);
});

test("a player inspects, recruits and attacks, and is told why an action is refused", async (t) => {
  const server = await Server.start(t);
  await server.command(
    "spawn lamp vault_torch 0 -3",
    "torch lamp broken",
    "spawn _ pigman -3 0",
    "spawn _ hound 6 0",
    "source add k hound",
  );
  const page = await joinGame(t, browser, server, { name: "ann" });
  const [ann, torch, pigman, hound] = await Promise.all(
    ["wilson", "vault_torch", "pigman", "hound"].map((prefab) => sees(page, prefab, ofPrefab(prefab))),
  );
  await page.keyboard.press("q");
  await shows(page, "#toast", "Only a coach");
  assert.doesNotMatch(await page.textContent("#tip"), /torch/, "a broken torch is not suggested");
  await clickOn(page, torch.id, { button: "right" });
  await shows(page, "#menu", /Vault torch\s+Off\s+Broken/);
  await page.keyboard.press("Escape");
  await clickOn(page, torch.id);
  await shows(page, "#toast", "That torch is broken");
  await clickOn(page, pigman.id);
  await sees(page, "the pigman follows", (entity) => entity.leader === ann.id);
  // A follower that stands in front of something does not take its clicks.
  await server.command(`teleport ${pigman.id} 6 0.2`);
  await sees(page, "the pigman hides the hound", (entity) => entity.id === pigman.id && entity.x === 6);
  await clickOn(page, hound.id);
  await sees(page, "the hound is dead", ofPrefab("houndcorpse"));
});

test("walking shows before the server answers, and ends where the server says", async (t) => {
  const server = await Server.start(t);
  const page = await joinGame(t, browser, server, { name: "ann" });
  const shownX = () => inPage(page, ({ scene }) => scene.me.at.x / 1000);
  // A key's press and its result are read in one task, so no answer can come in between.
  const press = ({ client: { prediction, replica } }) => {
    const soon = performance.now() + 100;
    // Nothing is predicted from a frame that is a second old.
    if (prediction.shownTick(soon) - replica.tick > 14) return null;
    const before = prediction.position(soon);
    dispatchEvent(new KeyboardEvent("keydown", { code: "KeyD" }));
    return [before, prediction.position(soon)];
  };
  const [before, after] = await until("the view is fresh", () => inPage(page, press));
  assert.ok(after.x > before.x);
  await sees(page, "ann has walked", (entity) => entity.x > 2);
  await page.keyboard.up("d");
  const ann = await sees(page, "ann has stopped", (entity) => entity.heading === null);
  await until("she is drawn there", async () => Math.abs((await shownX()) - ann.x) < 0.01);
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`the page rides through a restart by ${signal}`, async (t) => {
    const server = await Server.start(t);
    const page = await joinGame(t, browser, server, { name: "ann" });
    await server.command("spawn _ vault_torch 2 0", "save");
    const [ann, torch] = [await sees(page, "ann", named("ann")), await sees(page, "a torch", ofPrefab("vault_torch"))];
    await server.stop(signal);
    await shows(page, "#banner", /out of reach|Waiting for the server/);
    await server.launch();
    await until("there is a new view", async () => (await countsOf(page)).views > 1);
    await page.locator("#banner").waitFor({ state: "hidden" });
    assert.equal((await sees(page, "ann is back", named("ann"))).id, ann.id);
    await clickOn(page, torch.id);
    await sees(page, "the torch is lit", (entity) => entity.torch?.on);
    assert.equal((await countsOf(page)).divergences, 0);
  });
}

test("a replica that has gone wrong is noticed and replaced", async (t) => {
  const server = await Server.start(t);
  await server.command("spawn _ rock 5 5");
  const page = await joinGame(t, browser, server, { name: "ann" });
  const rock = await sees(page, "a rock", ofPrefab("rock"));
  await inPage(page, ({ client }, id) => client.replica.entities.delete(id), rock.id);
  await sees(page, "the rock is back", ofPrefab("rock"));
  const { views, divergences } = await countsOf(page);
  assert.deepEqual({ views, divergences }, { views: 2, divergences: 1 });
});

test("a minute beside 32 bots over a lossy link, with checksums verified and no divergence", async (t) => {
  const server = await startFarServer(t, { "world.preset": "default" });
  const page = await joinGame(t, browser, server, { name: "ann", character: "wolfgang" });
  const swarm = server.stub("swarm", "--clients", "32", "--for", "10m", "--threads", "1");
  await until("the bots have joined", async () => (await server.command("status")).players === 33);
  const tick = () => inPage(page, ({ client }) => client.replica.tick);
  const [start, before] = [await tick(), await countsOf(page)];
  const met = new Set();
  await page.keyboard.press("q");
  for (let leg = 0; leg < 30; leg++) {
    await page.keyboard.down("wasd"[leg % 4]);
    await until("two seconds have been played", async () => (await tick()) >= start + 60 * (leg + 1));
    await page.keyboard.up("wasd"[leg % 4]);
    await page.keyboard.press("ef"[leg % 2]);
    for (const { name } of await entitiesOf(page)) if (name?.startsWith("bot")) met.add(name);
  }
  const counts = await countsOf(page);
  assert.equal(counts.divergences, 0);
  assert.ok(counts.checksumsVerified - before.checksumsVerified >= 55, JSON.stringify(counts));
  assert.ok(met.size >= 16, `met ${met.size} bots`);
  assert.equal(swarm.child.exitCode, null);
  assert.ok(server.relay.lost > 20, `${server.relay.lost} packets were lost`);
});

test("names and messages full of markup stay text", async (t) => {
  const [name, text] = ["<img src=x onerror=alert(1)>", "<script>alert(1)</script><i>&amp;</i>"];
  const server = await Server.start(t, { "server.name": "<u>home</u>" });
  const page = await joinGame(t, browser, server, { name });
  await say(page, text);
  await shows(page, "#chat-log li", text);
  await server.command(`announce ${text}`);
  await shows(page, "#chat-log .announcement", text);
  assert.equal(await page.textContent("#chat-log li"), name + text);
  assert.equal(await page.textContent("#server-name"), "<u>home</u>");
  assert.equal(await page.locator("#hud img, body script, i, u").count(), 0);
  assert.equal(await inPage(page, ({ scene }) => scene.me.speech.text), text);
});

test("a walk to something that a hiccup cuts short is taken up again", async (t) => {
  const server = await Server.start(t);
  await server.command("spawn _ vault_torch 5 0");
  const page = await joinGame(t, browser, server, { name: "ann" });
  const torch = await sees(page, "a torch", ofPrefab("vault_torch"));
  await pixelOf(page, torch.id);
  await inPage(page, ({ client }) => {
    const act = client.act.bind(client);
    client.act = (action) => ((globalThis.hasUsed ||= action.kind === "use"), act(action));
  });
  // The server hears the walk, the stop and the use all at once, so the player has gone nowhere.
  server.process.child.kill("SIGSTOP");
  await clickOn(page, torch.id);
  await page.waitForFunction(() => globalThis.hasUsed);
  server.process.child.kill("SIGCONT");
  await sees(page, "the torch is lit", (entity) => entity.torch?.on);
});

test("a flame is drawn over the night, but under whoever stands in front of it", async (t) => {
  const server = await Server.start(t);
  await server.command("spawn lamp vault_torch 0 -1.5", "torch lamp on");
  const page = await joinGame(t, browser, server, { name: "ann" });
  const { id } = await sees(page, "the flame", ofPrefab("vault_torch_flame"));
  const lastDrawn = () =>
    inPage(
      page,
      ({ scene, renderer }, id) => {
        let last;
        scene.me.look = { ...scene.me.look, body: () => (last = "player") };
        scene.sprites.get(id).look = { ...scene.sprites.get(id).look, glow: () => (last = "flame") };
        renderer.draw(scene, performance.now());
        return last;
      },
      id,
    );
  await server.command("teleport ann 0 0");
  await until("the player is in front", async () => (await lastDrawn()) === "player");
  await server.command("teleport ann 5 0");
  await until("the flame is over all", async () => (await lastDrawn()) === "flame");
});

test("prefabs that the page has never heard of are drawn", async (t) => {
  const server = await Server.start(t);
  const file = join(server.folder, "extra.toml");
  writeFileSync(file, "[prefabs.newt]\nhealth = 30\nspeed = 2\n[prefabs.constructor]\nradius = 2\n");
  await server.stop("SIGTERM");
  server.settings["content.files"] = JSON.stringify([file]);
  await server.launch();
  await server.command("spawn _ newt 5 0", "spawn _ newtcorpse -5 0", "spawn _ constructor 0 -6");
  const page = await joinGame(t, browser, server, { name: "ann" });
  for (const [prefab, told] of [
    ["newt", /Newt\s+30 of 30/],
    ["newtcorpse", "Newt corpse"],
    ["constructor", "Constructor"],
  ]) {
    await clickOn(page, (await sees(page, prefab, ofPrefab(prefab))).id, { button: "right" });
    await shows(page, "#menu", told);
    await page.keyboard.press("Escape");
  }
});

test("the page does without WebTransport, and says when the game is out of reach and when it is kicked", async (t) => {
  const server = await Server.start(t);
  const old = await newPage(t, browser);
  await old.addInitScript(() => delete globalThis.WebTransport);
  await old.goto(`${server.url}/?name=bob`);
  await shows(old, "#link", "WebSocket");
  await old.close();

  const page = await newPage(t, browser);
  const invitation = await (await fetch(`${server.url}/join.json`)).json();
  await page.route("**/join.json", (route) =>
    route.fulfill({ json: { ...invitation, certificate_hash: "00".repeat(32) } }),
  );
  await page.goto(`${server.url}/?name=ann&transport=webtransport`);
  await shows(page, "#lobby-message", `out of reach (UDP ${server.game})`);
  await page.unrouteAll();
  await shows(page, "#player-name", "ann");

  await server.command("kick ann");
  await shows(page, "#lobby-message", "kicked you");
});

test("the public listener serves nothing of the operator's", async (t) => {
  const server = await startFarServer(t);
  const { request } = await joinGame(t, browser, server, { name: "ann" });
  for (const route of ["admin", "web/admin/main.js", "api/map", "api/status", "metrics"]) {
    const answer = await request.get(`${server.pageUrl}/${route}`, {
      headers: { Authorization: `Bearer ${server.token}` },
    });
    assert.equal(answer.status(), 404, route);
  }
});

testNearAndFar(
  "a vault is explained, says when it is solved, and glows only while its torches burn",
  async (t, start) => {
    const server = await start();
    await server.command("spawn _ vault 0 0");
    const page = await joinGame(t, browser, server, { name: "ann" });
    const torches = (await entitiesOf(page)).filter(({ torch }) => torch);
    await shows(page, "#hint", `${torches.filter(({ torch }) => torch.on).length} of 9 torches lit. Light them all.`);
    await inPage(page, ({ scene }) => {
      const { look } = [...scene.sprites.values()].find((sprite) => sprite.has("vault"));
      look.glow = (_, pose) => (globalThis.glows = pose.isAlight);
    });
    await server.command(...torches.map(({ id }) => `torch ${id} on`));
    await shows(page, "#hint", "The vault is solved");
    await page.waitForFunction(() => globalThis.glows);
    await server.command(`torch ${torches.find(({ torch }) => torch.mode === "normal").id} off`);
    await page.waitForFunction(() => !globalThis.glows);
  },
);
