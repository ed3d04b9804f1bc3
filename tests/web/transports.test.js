// Chromium and Firefox on each kind of network. Puppeteer drives both, as Playwright cannot drive a stock Firefox.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import puppeteer from "puppeteer-core";

import { Server, clickOn, countsOf, findProgram, inPage, ofPrefab, sees, until } from "./harness.js";
import { Relay, sparePort, startFarServer, startNginx } from "./links.js";

/** It leads to loopback, but a browser takes it for another machine. */
const HOST = "party.test";
const BROWSERS = {
  Chromium: () => ({
    executablePath: findProgram("chromium", "CHROMIUM"),
    args: ["--disable-gpu", "--no-sandbox", "--no-proxy-server", `--host-resolver-rules=MAP ${HOST} 127.0.0.1`],
  }),
  Firefox: () => ({
    browser: "firefox",
    executablePath: findProgram("firefox-esr", "FIREFOX"),
    extraPrefsFirefox: { "network.dns.localDomains": HOST, "network.proxy.type": 0 },
  }),
};

/** Two linked worlds, each with a public listener. */
async function startWorlds(t, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), "coldflame-cluster-"));
  const worlds = [];
  for (const name of ["home", "away"]) {
    const publicPort = await sparePort();
    const server = await Server.start(t, {
      "cluster.world": name,
      "cluster.database": join(folder, "cluster.db"),
      "http.public_listen": `127.0.0.1:${publicPort}`,
      ...settings,
    });
    worlds.push(Object.assign(server, { publicPort }));
  }
  t.after(() => rmSync(folder, { recursive: true }));
  await until("both are up", async () => (await worlds[0].command("worlds")).filter(({ up }) => up).length === 2);
  return worlds;
}

function shows(page, id, text) {
  return until(`#${id} says ${text}`, async () => (await page.$eval(`#${id}`, (it) => it.textContent)).includes(text));
}

/** Walks to a torch, lights it and chats, over the transport that the page then names. */
async function play(page, server, transport) {
  const torchesOf = async () => inPage(page, ({ client }) => client.entities().filter((each) => "on" in each));
  await until("the client is live", () => inPage(page, ({ client }) => client.isLive));
  const { x, z } = await inPage(page, ({ client }) => client.me);
  await server.command(`spawn _ vault_torch ${x - 6} ${z}`);
  const { id } = await until("there is a torch", async () => (await torchesOf()).find((torch) => !torch.on));
  await clickOn(page, id);
  await sees(page, "the torch is lit", (entity) => entity.id === id && entity.torch.on);
  await page.keyboard.press("Enter");
  await page.keyboard.type(`lit ${id}\n`);
  await shows(page, "chat-log", `annlit ${id}`);
  await shows(page, "link", transport);
  const { checksumsVerified } = await countsOf(page);
  await until("a checksum is verified", async () => (await countsOf(page)).checksumsVerified > checksumsVerified);
}

async function playThroughRestartAndJourney(page, [home, away], transport) {
  const afterNewView = async (cause) => {
    const { views } = await countsOf(page);
    await cause();
    await until("there is a new view", async () => (await countsOf(page)).views > views);
  };
  await sees(page, "ann has joined", (entity) => entity.name === "ann");
  await play(page, home, transport);
  await afterNewView(() => home.stop("SIGTERM").then(() => home.launch()));
  await play(page, home, transport);
  await away.command("spawn _ rock 20 20");
  await afterNewView(() => home.command("send ann away"));
  await sees(page, "she is in the other world", ofPrefab("rock"));
  await play(page, away, transport);
  assert.equal((await countsOf(page)).divergences, 0);
}

for (const [name, options] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(
      async () => (browser = await puppeteer.launch({ ...options(), acceptInsecureCerts: true, timeout: 120000 })),
    );
    after(() => browser?.close());

    async function open(t, url) {
      const [page, faults] = [await browser.newPage(), []];
      page.on("pageerror", (error) => faults.push(error.message));
      t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
      await page.setViewport({ width: 800, height: 500 });
      await page.goto(url);
      return page;
    }

    test("on WebTransport, through a restart and a journey", async (t) => {
      const worlds = await startWorlds(t);
      // A busy machine could make it fall back.
      const page = await open(t, `${worlds[0].url}/?name=ann&transport=webtransport`);
      await playThroughRestartAndJourney(page, worlds, "WebTransport");
    });

    test("on WebTransport behind HTTPS and over a lossy link, up to a kick", async (t) => {
      const server = await startFarServer(t);
      const page = await open(t, `${server.pageUrl}/?name=ann`);
      await play(page, server, "WebTransport");
      await server.command("kick ann");
      await shows(page, "lobby-message", "kicked you");
      const { views, divergences } = await countsOf(page);
      assert.deepEqual({ views, divergences }, { views: 1, divergences: 0 });
    });

    test("with UDP blocked, through a restart and a journey", async (t) => {
      const firewall = await Relay.start(t, { loss: 1 });
      const blocked = { "network.public_port": firewall.port, "cluster.address": `127.0.0.1:${firewall.port}` };
      const worlds = await startWorlds(t, blocked);
      const page = await open(t, `http://127.0.0.1:${worlds[0].publicPort}/?name=ann`);
      await playThroughRestartAndJourney(page, worlds, "WebSocket");
      assert.ok(firewall.lost > 0, "WebTransport was tried first");
    });

    test("from plain HTTP under another host name, with a warning before the password", async (t) => {
      const worlds = await startWorlds(t, { "server.password": "sesame", "server.max_players": 7 });
      const page = await open(t, `http://${HOST}:${worlds[0].publicPort}/?name=ann`);
      assert.equal(await page.evaluate(() => isSecureContext), false);
      await page.waitForSelector("#unencrypted", { visible: true });
      await shows(page, "server-players", "0 of 7 playing");
      await page.type("#password", "sesame\n");
      await playThroughRestartAndJourney(page, worlds, "WebSocket");
    });

    test("behind nginx and under a path, through a restart and a journey", async (t) => {
      const worlds = await startWorlds(t);
      const port = await startNginx(t, `127.0.0.1:${worlds[0].publicPort}`, worlds[0].folder);
      const page = await open(t, `http://${HOST}:${port}/games/ours/?name=ann`);
      await playThroughRestartAndJourney(page, worlds, "WebSocket");
    });
  });
}
