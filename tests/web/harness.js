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

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BIN_DIR = resolve(ROOT, process.env.TEST_BIN_DIR ?? "target/debug");
/** Generous, as the machine may be busy. Only a failing test waits this long. */
const DEADLINE_MS = 60000;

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
  static async start(t, settings = {}) {
    const server = Object.assign(new Server(), { settings: { "world.preset": "empty", ...settings } });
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
    this.process = this.#run("coldflame", [...flags, ...settings]);
    const ready = await until("the server is ready", () => {
      assert.equal(this.process.child.exitCode, null, this.process.log);
      return this.process.lines[0];
    });
    [, this.game, this.http] = ready.match(/^ready game=(\S+) http=(\S+)/);
    this.url = `http://${this.http}`;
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

export function launchBrowser() {
  const found = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  const executablePath = process.env.CHROMIUM ?? found;
  assert.ok(executablePath, "install chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** A page in a profile of its own. The test fails if it throws, or breaks its security policy. */
export async function newPage(t, browser, viewport = { width: 800, height: 500 }) {
  const context = await browser.newContext({ viewport });
  context.setDefaultTimeout(DEADLINE_MS);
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

export async function joinGame(t, browser, server, query, viewport) {
  const page = await newPage(t, browser, viewport);
  await page.goto(`${server.url}/?${new URLSearchParams(query)}`);
  await shows(page, "#player-name", query.name);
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

/** Clicks on an entity's body, once it has been drawn. */
export async function clickOn(page, id, options) {
  const { x, y } = await until("the entity is drawn", () =>
    inPage(
      page,
      ({ scene, renderer }, id) => {
        const { camera } = renderer;
        const feet = camera.toPixel(scene.sprites.get(id)?.at ?? { x: 0, z: 0 });
        const pixel = { x: feet.x, y: feet.y - camera.scale / 2 };
        return renderer.spriteAt(pixel, scene.me)?.entity.id === id && pixel;
      },
      id,
    ),
  );
  await page.mouse.click(x, y, options);
}
