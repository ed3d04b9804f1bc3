// The operator's map going back in time, against the real server.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { PHONE, Server, inPage, launchBrowser, openMap, shows, until } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

const UNDO = "#outcomes button:text-is('Undo')";

const rowsOf = (page) => page.locator("#events button span").allTextContents();
const tickOf = (page) => inPage(page, ({ playhead }) => playhead.tick);
const pixelAt = (page, point) => inPage(page, ({ map }, point) => map.viewport.toPixel(point), point);

function lists(page, ...rows) {
  const fit = (found) => found.length === rows.length && rows.every((row, index) => found[index].includes(row));
  return until(`the events are ${rows}`, async () => fit(await rowsOf(page)));
}

async function confirm(page, button, question) {
  await page.click(button);
  await shows(page, "#question", question);
  await page.click("#confirm");
}

/** Has a player carry out lines, and waits for the last, which must be an action. */
async function play(stub, ...lines) {
  const answers = () => stub.lines.map((line) => JSON.parse(line)).filter(({ action }) => action === lines.at(-1));
  const before = answers().length;
  lines.forEach(stub.type);
  const answer = await until(`${lines} is answered`, () => answers()[before]);
  assert.ok(answer.done, JSON.stringify(answer));
}

test("from the map alone, an operator finds who wrecked a vault, watches it, restores it and bans them", async (t) => {
  const server = await Server.start(t, { "world.preset": "default" });
  const vault = { x: 22, z: -4 };
  const torches = async () =>
    (await server.command("entities vault_torch")).filter(({ x, z }) => Math.hypot(x - vault.x, z - vault.z) < 9);
  const lit = async () => (await torches()).filter(({ tags }) => tags.includes("turnedon")).map(({ id }) => id);
  const [whole, [first, ...others]] = [await lit(), (await torches()).filter(({ mode }) => mode === "normal")];
  // A neighbour would turn the first back.
  const second = others.find(({ x, z }) => x !== first.x && z !== first.z);

  const bots = server.stub("swarm", "--clients", "4", "--for", "10m", "--mix", "explore=2,gather=2,chat=1");
  const [ann, mallory] = ["ann", "Mal Lory"].map((name) => server.stub("play", "--name", name));
  await play(ann, "say off to the woods");
  await server.command("teleport ann -200 0", "spawn _ tree -201 0");
  await play(mallory, `goto ${first.id}`, `use ${first.id}`);
  await play(mallory, `goto ${second.id}`, `use ${second.id}`);
  await play(ann, "do gather tree");
  await play(mallory, "goto 10 -4", "say it was not me");
  assert.notDeepEqual(await lit(), whole);

  const page = await openMap(t, browser, server);
  await page.check("#history-tab");
  await page.click("#mark-area");
  await page.click("#map", { position: await pixelAt(page, vault) });
  await page.fill("#kind", "use");
  await lists(page, "Mal Lory use vault_torch", "Mal Lory use vault_torch");

  const firstUse = page.locator("#events button").last();
  await firstUse.click();
  await shows(page, "#inspected", "Mal Lory");
  await until("the trail is drawn", () => inPage(page, ({ map }) => map.trail?.lines.flat().length > 5));
  await page.click("#map", { position: await pixelAt(page, first) });
  await shows(page, "#details", "vault_torch");
  const isShownLit = async () => (await page.textContent("#details")).includes("turnedon");
  assert.equal(await isShownLit(), whole.includes(first.id));
  await page.click("#play");
  await until("the torch turns", async () => (await isShownLit()) !== whole.includes(first.id));

  await page.click("#restore-area");
  await shows(page, "#question", "NOT undone");
  await page.click("#cancel");
  await firstUse.click();
  await confirm(page, "#restore-area", "No player loses anything");
  await shows(page, "#outcomes", /put back: .*vault_torch/);
  await confirm(page, "#ban", "Ban Mal Lory?");
  await shows(page, "#outcomes", "Mal Lory is banned");
  await mallory.ended;
  assert.ok(await page.isHidden("#area"), "the area no longer hides other events");
  assert.equal(await page.locator(UNDO).count(), 2, "the restore can still be undone");

  assert.deepEqual(await lit(), whole);
  await play(ann, "do drop log");
  assert.equal((await server.command("inspect ann")).x, -200);
  bots.child.kill("SIGINT");
  assert.deepEqual(await bots.ended, [0, null], "no bot was dropped, and none diverged");
  await server.verify();
});

test("the timeline is dragged and played, and a rollback asks first and can be undone", async (t) => {
  const server = await Server.start(t);
  const rocks = async () => (await server.command("entities rock")).length;
  await server.command("join ann");
  const page = await openMap(t, browser, server);
  await until("there is some history", async () => (await page.getAttribute("#moment", "max")) > 30);
  await server.command("spawn _ rock 5 5");
  await shows(page, "#totals", "2 entities");
  assert.ok(await page.isDisabled("#roll-back"));
  const isMarked = ({ map }) => {
    const [canvas, { min, max }] = ["marks", "moment"].map((id) => document.getElementById(id));
    const spawn = map.events.find(({ text }) => text?.includes("spawn _ rock"));
    const x = spawn && (canvas.width * (spawn.tick - min)) / (max - min);
    return x && canvas.getContext("2d").getImageData(x, 4, 1, 1).data.some(Boolean);
  };
  await until("the timeline has a mark for the rock", () => inPage(page, isMarked));

  const { x, y, width } = await page.locator("#moment").boundingBox();
  await page.mouse.move(x + width - 2, y + 20);
  await page.mouse.down();
  await page.mouse.move(x, y + 20, { steps: 20 });
  await page.mouse.up();
  await shows(page, "#totals", "tick 0 · 0 entities");
  await page.selectOption("#speed", "4");
  await page.click("#play");
  await shows(page, "#when", "Live");

  await page.check("#history-tab");
  await page.locator("#events button", { hasText: "spawn _ rock" }).click();
  await shows(page, "#totals", "1 entities");
  await page.click("#roll-back");
  await page.click("#cancel");
  assert.equal(await rocks(), 1);
  const tick = await tickOf(page);
  await confirm(page, "#roll-back", "Everyone loses");
  await shows(page, "#outcomes", `as it was at tick ${tick}`);
  await shows(page, "#when", "Live");
  assert.equal(await rocks(), 0);
  await shows(page, "#events .rolled-back", "spawn _ rock");
  await confirm(page, UNDO, "rollback");
  await until("the rock is back", rocks);
  await shows(page, "#events button:not(.rolled-back)", "spawn _ rock");
});

test("the timeline narrows to the minute around the playhead, and copes with the ticks that a crash skips", async (t) => {
  const server = await Server.start(t);
  await server.command("join ann");
  await server.stop("SIGKILL");
  await server.launch();
  const { tick } = await server.command("save");
  const page = await openMap(t, browser, server);
  await page.fill("#moment", String(Math.round(tick / 2)));
  await confirm(page, "#roll-back", "Everyone loses");
  await shows(page, "#outcomes", "as it was");

  const { clock } = await inPage(page, ({ playhead }) => playhead.range);
  await page.route("**/api/history/range", (route) =>
    route.fulfill({ json: { first_tick: 0, last_tick: 90000, clock } }),
  );
  await until("history is long", async () => (await page.getAttribute("#moment", "max")) === "90000");
  const stretch = () => page.locator("#moment").evaluate(({ min, max }) => [Number(min), Number(max)]);
  await page.fill("#moment", "30000");
  await page.selectOption("#span", "1 min");
  assert.deepEqual(await stretch(), [29100, 30900]);
  await page.click("#live");
  assert.deepEqual(await stretch(), [88200, 90000]);
});

test("events are found by player, kind and place, come in pages, and hold still under the pointer", async (t) => {
  const server = await Server.start(t);
  const rocks = Array.from({ length: 100 }, (_, index) => `spawn _ rock ${index} 80`);
  await server.command("join <b>ann", "join bob", "teleport bob 60 0", "leave bob", ...rocks);
  const page = await openMap(t, browser, server);
  await page.check("#history-tab");
  await page.click("#events-older");
  await shows(page, "#events", "<b>ann join");
  await page.click("#events-newest");
  await shows(page, "#events", "rock 99 80");

  await page.fill("#player", "OB");
  await lists(page, "bob leave", "bob join");
  await page.fill("#player", "");
  await page.fill("#kind", "Join, LEA");
  await lists(page, "bob leave", "bob join", "<b>ann join");
  await page.locator("#events button").first().hover();
  await server.command("join cy");
  await until("the page knows of it", () => inPage(page, ({ map }) => map.events.length === 4));
  assert.equal((await rowsOf(page)).length, 3);

  await page.click("#mark-area");
  await shows(page, "#events", "cy join");
  const [sourcePosition, targetPosition] = [await pixelAt(page, { x: 55, z: 0 }), await pixelAt(page, { x: 75, z: 0 })];
  await page.dragAndDrop("#map", "#map", { sourcePosition, targetPosition });
  await lists(page, "bob leave");
  await page.fill("#radius", "2");
  await shows(page, "#events-note", "none");
  await page.fill("#kind", "x,".repeat(40));
  await shows(page, "#events-note", "at most 32");
});

test("a search that a button starts has nothing left of the last one", async (t) => {
  const server = await Server.start(t);
  await server.command("join ann", "join Joanna", "teleport ann 60 0", "chat ann hello");
  const page = await openMap(t, browser, server);
  await page.click("#players button:has-text('ann')");
  await page.click("#events-around");
  await lists(page, "ann chat hello", "command");
  await page.fill("#kind", "chat");
  await page.click("#events-by");
  await lists(page, "ann chat hello", "ann join");
  assert.ok(await page.isHidden("#area"));
  await page.click("#events-around");
  assert.equal(await page.inputValue("#player"), "");
});

test("before a restore, the map says who would lose what", async (t) => {
  const server = await Server.start(t, { "content.survival": true });
  const logs = async () => (await server.command("entities log")).length;
  await server.command("join ann", "join bob", "join cy", "spawn oak tree 1 0", "spawn elm tree 91 0");
  await server.command("do ann gather oak", "do ann gather oak", "do ann give bob log 1");
  await server.command("teleport cy 90 0", "do cy gather elm");
  const page = await openMap(t, browser, server);
  await page.check("#history-tab");
  await page.fill("#player", "ann");
  await page.fill("#kind", "gather");
  await lists(page, "ann gather", "ann gather");
  await page.locator("#events button").last().click();
  await page.click("#mark-area");
  await page.click("#map");
  await page.click("#restore-area");
  await shows(page, "#question-text", /ann loses 1 × Log.\s*bob loses 1 × Log.\s*$/);
  assert.equal(await logs(), 3);
  assert.ok(await page.isHidden("#remake"));
  await page.click("#cancel");

  const results = [{ ok: true, data: { left_out: { log: 1 } } }];
  await page.route("**/api/commands", (route) => route.fulfill({ json: { results } }), { times: 1 });
  await page.click("#restore-area");
  await shows(page, "#question", "left out: 1 × Log");
  await page.check("#remake");
  await page.click("#confirm");
  await shows(page, "#console-log", /restore .* --remake/);
  await until("only Cy's log is left", async () => (await logs()) === 1);
});

test("on a phone, a character and an area are restored, a restore is undone, and a refusal is shown", async (t) => {
  const server = await Server.start(t);
  const placeOfAnn = async () => (await server.command("inspect ann")).x;
  await server.command("join ann", "teleport ann 7 0");
  await server.command("teleport ann 90 0");
  await server.command("join bob");
  const page = await openMap(t, browser, server, PHONE);
  const goTo = (text) => page.locator("#events button", { hasText: text }).first().tap();
  await page.tap("#history-tab");
  await goTo("bob join");
  await page.tap("#restore-player");
  await shows(page, "#outcomes .failed", "had no character");

  await goTo("teleport ann 90");
  await confirm(page, "#restore-player", "Restore ann");
  await shows(page, "#outcomes", "put back: ann");
  assert.equal(await placeOfAnn(), 7);
  await confirm(page, UNDO, "restore ann");
  await until("ann is back", async () => (await placeOfAnn()) === 90);

  await server.command("spawn _ rock 30 30");
  await goTo("spawn _ rock");
  await page.tap("#restore-area");
  await page.tap("#map");
  await confirm(page, "#restore-area", "12 units of 30, 30");
  await shows(page, "#outcomes", "removed: rock");
});
