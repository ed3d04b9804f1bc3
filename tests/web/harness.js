// Real servers, native clients and Chromium, each started for one test and ended with it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BIN_DIR = resolve(ROOT, process.env.TEST_BIN_DIR ?? "target/debug");
/** Generous, as the machine may be busy. Only a failing test waits this long. */
const DEADLINE_MS = Number(process.env.TEST_DEADLINE_MS ?? 60000);

/** The settings of a small world with a map, a dash and a shot. */
export const RANGE = { "content.mods": JSON.stringify([join(ROOT, "tests/web/range")]), "world.preset": "range" };
export const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };

/** Gives what `probe` gives, once that is truthy. */
export async function until(what, probe, deadlineMs = DEADLINE_MS) {
  for (const end = Date.now() + deadlineMs; Date.now() < end; await pause(100)) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`gave up waiting until ${what}`);
}

export class Server {
  game = "127.0.0.1:0";
  http = "127.0.0.1:0";
  #programs = [];

  /** `settings` are for `--set`. Unless they say otherwise, the world is empty. */
  static async start(t, settings = {}, binary = "coldflame") {
    const server = Object.assign(new Server(), { binary, settings: { "world.preset": "empty", ...settings } });
    server.folder = mkdtempSync(join(tmpdir(), "coldflame-web-"));
    t.after(async () => {
      for (const { child } of server.#programs) child.kill("SIGKILL");
      await Promise.allSettled(server.#programs.map(({ ended }) => ended));
      rmSync(server.folder, { recursive: true });
    });
    await server.launch();
    return server;
  }

  /** Runs a binary until it ends, or the test does. */
  #run(binary, args) {
    const child = spawn(join(BIN_DIR, binary), args);
    const program = { child, lines: [], log: "", ended: once(child, "close") };
    createInterface(child.stdout).on("line", (line) => program.lines.push(line));
    child.stderr.on("data", (text) => (program.log += text));
    this.#programs.push(program);
    return program;
  }

  /** Starts the process, on the same ports as before if there was one. */
  async launch() {
    const flags = ["--data-dir", join(this.folder, "data"), "--listen", this.game, "--http-listen", this.http];
    const settings = Object.entries(this.settings).flatMap(([key, value]) => ["--set", `${key}=${value}`]);
    this.process = this.#run(this.binary, [...flags, ...settings]);
    const ready = await until("the server is ready", () => {
      assert.equal(this.process.child.exitCode, null, this.process.log);
      return this.process.lines[0];
    });
    [, this.game, this.http] = ready.match(/^ready game=(\S+) http=(\S+)/);
    this.url = `http://${this.http}`;
    this.pageUrl ??= this.url;
    this.token = JSON.parse(readFileSync(join(this.folder, "data/control.json"))).token;
  }

  async stop(signal) {
    this.process.child.kill(signal);
    await this.process.ended;
  }

  /** Runs commands, and gives the last one's data. */
  async command(...commands) {
    const response = await fetch(`${this.url}/api/commands`, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
      body: JSON.stringify({ commands }),
    });
    const { results } = await response.json();
    for (const { ok, error } of results) assert.ok(ok, error);
    return results.at(-1).data;
  }

  /** Stops the server, and checks that its whole history replays exactly. */
  async verify() {
    await this.stop("SIGTERM");
    const replay = this.#run(this.binary, ["replay", "--verify", "--data-dir", join(this.folder, "data")]);
    assert.deepEqual(await replay.ended, [0, null], replay.log);
  }

  /** Starts `coldflame-stub`. */
  stub(verb, ...flags) {
    const stub = this.#run("coldflame-stub", [
      verb,
      this.game,
      "--json",
      "--identity-dir",
      join(this.folder, "keys"),
      ...flags,
    ]);
    return {
      ...stub,
      type: (line) => stub.child.stdin.write(`${line}\n`),
      sees: (what, matches) => until(what, () => stub.lines.map((line) => JSON.parse(line)).find(matches)),
    };
  }
}

export function findProgram(name, variable) {
  const candidates = [...process.env.PATH.split(delimiter), "/usr/sbin"].map((folder) => join(folder, name));
  return (
    process.env[variable] ??
    candidates.find(existsSync) ??
    assert.fail(`install ${name}, or set ${variable} to its path`)
  );
}

export function launchBrowser() {
  return chromium.launch({ executablePath: findProgram("chromium", "CHROMIUM"), args: ["--disable-gpu"] });
}

/** Spares a build of the server after each change to a page. */
async function servePagesFromDisk(context) {
  // Chromium takes a page that no server sent for a public one.
  await context.grantPermissions(["local-network-access"]);
  const file = (path) => join(ROOT, "server/web", path);
  await context.route("**/web/**", (route) => route.fulfill({ path: file(route.request().url().split("/web/")[1]) }));
  await context.route(
    ({ pathname }) => /\/(admin)?$/.test(pathname),
    async (route) => {
      const path = file(route.request().url().includes("/admin") ? "admin/page.html" : "game/page.html");
      await route.fulfill({ response: await route.fetch(), body: readFileSync(path) });
    },
  );
}

/** A page in a profile of its own. The test fails if it throws, or breaks its security policy. */
export async function newPage(t, browser, device = {}) {
  const context = await browser.newContext({
    viewport: { width: 800, height: 500 },
    ignoreHTTPSErrors: true,
    ...device,
  });
  context.setDefaultTimeout(DEADLINE_MS);
  if (process.env.PAGES_FROM_DISK) await servePagesFromDisk(context);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/** Calls `read` in the page, with the exports of the page's own script. */
export function inPage(page, read, argument) {
  const script = "document.querySelector('script').src";
  return page.evaluate(`import(${script}).then((main) => (${read})(main, ${JSON.stringify(argument)}))`);
}

export function shows(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

export async function joinGame(t, browser, server, query, device) {
  const page = await newPage(t, browser, device);
  await page.goto(`${server.pageUrl}/?${new URLSearchParams(query)}`);
  await page.locator("#hud").waitFor();
  // A newcomer is shown the help, unless the game has hidden it.
  if (await page.locator("#help").isVisible()) await page.locator("#help").getByLabel("Close").click();
  return page;
}

export async function openMap(t, browser, server, device = { viewport: { width: 1100, height: 700 } }) {
  const page = await newPage(t, browser, device);
  await page.goto(`${server.url}/admin#token=${server.token}`);
  await shows(page, "#totals", "entities");
  return page;
}

/** The entities of the page's replica, with lengths in units. */
export function entitiesOf(page) {
  return inPage(page, ({ client: { replica } }) =>
    [...replica.entities.values()].map((entity) => {
      const { x, z, heading } = replica.placement(entity);
      const { id, prefab, tags, components } = entity;
      return { id, prefab, ...components, tags, x: x / 1000, z: z / 1000, heading };
    }),
  );
}

/** Waits for an entity of the page's replica that matches, and gives it. */
export function sees(page, what, matches) {
  return until(what, async () => (await entitiesOf(page)).find(matches));
}

/** Where on the page an entity's body is, once it has been drawn. */
export function pixelOf(page, id) {
  return until("the entity is drawn", () =>
    inPage(
      page,
      ({ scene, renderer }, id) => {
        const { camera } = renderer;
        const feet = camera.toPixel(scene.sprites.get(id)?.at ?? { x: 0, z: 0 });
        const pixel = { x: feet.x, y: feet.y - camera.scale / 2 };
        return renderer.spriteAt(pixel, scene)?.entity.id === id && pixel;
      },
      id,
    ),
  );
}

export async function clickOn(page, id, options) {
  const { x, y } = await pixelOf(page, id);
  await page.mouse.click(x, y, options);
}

export const countsOf = (page) => inPage(page, ({ client }) => client.counts);
export const named = (name) => (entity) => entity.name === name;
export const ofPrefab = (prefab) => (entity) => entity.prefab === prefab;

export async function say(page, text) {
  await page.keyboard.press("Enter");
  await page.keyboard.insertText(text);
  await page.keyboard.press("Enter");
}

/** At each of the smallest screens, the panels are whole and apart, and the buttons are a fingertip wide. */
export async function assertRoomy(page) {
  const boxesOf = (selector) =>
    page
      .locator(selector)
      .evaluateAll((all) => all.map((each) => ({ id: each.id, ...each.getBoundingClientRect().toJSON() })));
  for (const [width, height] of [
    [320, 568],
    [568, 320],
    [844, 390],
  ]) {
    await page.setViewportSize({ width, height });
    await page.waitForFunction((width) => innerWidth === width, width);
    const panels = await boxesOf("#hud :is(.ui-panel, #messages > *, #chat-log, #chat-form, #tools):visible");
    // On these screens a window lies over the panels.
    for (const { left, top, right, bottom } of await boxesOf("#hud .ui-window:visible")) {
      assert.ok(left >= 0 && top >= 0 && right <= width && bottom <= height, `a window sticks out at ${width}`);
    }
    for (const [index, a] of panels.entries()) {
      assert.ok(a.left >= 0 && a.top >= 0 && a.right <= width && a.bottom <= height, `#${a.id} sticks out at ${width}`);
      for (const b of panels.slice(index + 1)) {
        const overlaps = a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        assert.ok(!overlaps, `#${a.id} and #${b.id} overlap at ${width}`);
      }
    }
    for (const each of await boxesOf("#hud button:visible")) assert.ok(each.width >= 44 && each.height >= 44, each.id);
  }
}
