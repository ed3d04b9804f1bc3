// The parts of the package that need no server: addresses, the fallback to WebSocket, and downloads.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";

import { endpointOfMove, isEncrypted, pageOf } from "../../server/web/coldflame/client/address.js";
import { Assets, Downloads } from "../../server/web/coldflame/client/assets.js";
import { openTransport } from "../../server/web/coldflame/client/transport.js";
import { toHex } from "../../server/web/coldflame/protocol/codec.js";

test("any link to a page will do", () => {
  for (const [link, page] of [
    ["https://a.example/games/ours?name=ann#ticket=x", "https://a.example/games/ours/"],
    ["https://a.example/v1.2/index.html", "https://a.example/v1.2/"],
    ["localhost:11998", "http://localhost:11998/"],
    ["[::1]:11998", "http://[::1]:11998/"],
  ]) {
    assert.equal(pageOf(link).href, page);
  }
  for (const link of ["ws://a.example/", "", undefined]) assert.throws(() => pageOf(link), /not the address/);
  const links = ["https://a.example", "http://127.0.0.1", "http://127.0.0.1.example", "http://192.168.1.2"];
  assert.deepEqual(links.map(isEncrypted), [true, true, false, false]);
});

test("a journey stays on the host that was dialled, and never leaves HTTPS for the open", () => {
  const next = (from, page) =>
    endpointOfMove({ page: new URL(from), host: "a.example" }, { address: ":9", page, certificateHash: [] }).page?.href;
  assert.equal(next("http://a.example/x/", ":81"), "http://a.example:81/");
  assert.equal(next("https://a.example/", "https://b.example/caves/"), "https://b.example/caves/");
  assert.equal(next("https://a.example/", ":81"), undefined);
});

test("if WebTransport is not answered, WebSocket is in use within 2 s", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const log = [];
  globalThis.WebTransport = class {
    ready = new Promise(() => log.push("WebTransport"));
    closed = new Promise(() => {});
    close = () => log.push("closed");
  };
  t.after(() => delete globalThis.WebTransport);
  class WebSocket {
    constructor(url) {
      log.push(url);
      setTimeout(() => this.onmessage({ data: new ArrayBuffer(1) }), 600);
    }
  }
  const endpoint = { page: new URL("https://a.example/x/"), host: "a.example", port: 9, certificateHash: "" };
  openTransport(endpoint, { WebSocket }, new AbortController().signal).then(({ name }) => log.push(name));
  for (let elapsedMs = 0; elapsedMs < 2000; elapsedMs += 100) await settle(t.mock.timers.tick(100));
  assert.deepEqual(log, ["WebTransport", "wss://a.example/x/ws", "closed", "WebSocket"]);
});

/** A server with these assets, which answers when it is told to. */
function startAssets(cache, ...files) {
  const ids = files.map((bytes) => createHash("sha256").update(bytes).digest("hex"));
  const [downloads, asked] = [new Downloads(), []];
  const store = { readCache: async (id) => cache.get(id), writeCache: async (id, bytes) => cache.set(id, bytes) };
  const connect = () => downloads.attach(((asked.length = 0), (fetch) => assert.ok(asked.push(fetch) <= 8)));
  const answer = async (pieces) => {
    for (await settle(); pieces > 0 && asked.length > 0; pieces--) {
      const { id, offset } = asked.shift();
      const file = files[ids.indexOf(toHex(id))] ?? new Uint8Array();
      downloads.receive({ id, offset, total: file.length, bytes: file.subarray(offset, offset + 16384) });
    }
  };
  connect();
  return { assets: new Assets(downloads, store, "http://a.example"), ids, connect, answer };
}

test("a download goes on after a lost connection, holds up no other, and is then kept", async () => {
  const [cache, music] = [new Map(), Uint8Array.from({ length: 500_000 }, (_, index) => index % 251)];
  const { assets, ids, connect, answer } = startAssets(cache, music, Uint8Array.of(7));
  const long = assets.bytes(ids[0]);
  await answer(3);
  const short = assets.bytes(ids[1]);
  await answer(10);
  assert.deepEqual(await short, Uint8Array.of(7));
  connect();
  await answer(19);
  assert.deepEqual(await long, music);

  cache.set(ids[1], Uint8Array.of(8));
  const again = startAssets(cache, music, Uint8Array.of(7));
  assert.deepEqual(await again.assets.bytes(ids[0]), music);
  const [mended, unknown] = [again.assets.bytes(ids[1]), again.assets.bytes("0".repeat(64)).catch(String)];
  while (again.assets.counts.fetched === 0) await again.answer(2);
  assert.deepEqual([await mended, again.assets.counts], [Uint8Array.of(7), { cached: 1, fetched: 1 }]);
  assert.match(await unknown, /has no asset/);
});
