// What lies between a remote player and the server: an HTTPS proxy for the page, and a bad link for the game.

import { execFileSync, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createPlainServer, get } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";

import { chance } from "../../server/web/art/pen.js";
import { Server, findProgram, until } from "./harness.js";

const LOOPBACK = "127.0.0.1";
/** Each way. Jitter also puts packets out of order. */
const BAD_LINK = { loss: 0.1, delayMs: 30, jitterMs: 20 };

/** Runs a test twice. It is handed a function that starts a server, as `Server.start` does. */
export function testNearAndFar(name, body) {
  test(name, (t) => body(t, (...setup) => Server.start(t, ...setup)));
  test(`${name}, behind HTTPS and over a lossy link`, (t) => body(t, (...setup) => startFarServer(t, ...setup)));
}

/** A server whose `pageUrl` leads through the proxy, and whose `join.json` names the relay. */
export async function startFarServer(t, settings, binary, link = BAD_LINK) {
  const [relay, upstream] = [await Relay.start(t, link), `${LOOPBACK}:${await sparePort()}`];
  const network = { "http.public_listen": upstream, "network.public_port": relay.port };
  const server = await Server.start(t, { ...settings, ...network }, binary);
  relay.serverPort = Number(server.game.split(":")[1]);
  return Object.assign(server, { relay, pageUrl: await startProxy(t, upstream, server.folder) });
}

export async function sparePort() {
  const spare = createPlainServer().listen(0, LOOPBACK);
  await once(spare, "listening");
  const { port } = spare.address();
  await once(spare.close(), "close");
  return port;
}

/** Serves the page under a path, and gives its address. It carries no WebSocket, which would go round the relay. */
async function startProxy(t, upstream, folder) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(folder, name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "pipe" });
  const proxy = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url, headers }, response) => {
    if (!url.startsWith("/coldflame/")) return response.writeHead(404).end();
    const options = { headers: { ...headers, host: "play.example.org" } };
    return get(`http://${upstream}${url.replace("/coldflame", "")}`, options, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }).on("error", () => response.destroy());
  }).listen(0, LOOPBACK);
  proxy.on("upgrade", (_, socket) => socket.destroy());
  t.after(() => proxy.close().closeAllConnections());
  await once(proxy, "listening");
  return `https://${LOOPBACK}:${proxy.address().port}/coldflame`;
}

/** Puts nginx before a listener, with its defaults and the lines that WebSocket needs. Gives its port. */
export async function startNginx(t, upstream, folder) {
  const [port, config] = [await sparePort(), join(folder, "nginx.conf")];
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    config,
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${scratch.join(" ")}
      server {
        listen ${LOOPBACK}:${port};
        location /games/ours/ {
          proxy_pass http://${upstream}/;
          proxy_http_version 1.1;
          proxy_set_header Upgrade $http_upgrade;
          proxy_set_header Connection upgrade;
        }
      }
    }`,
  );
  const nginx = spawn(findProgram("nginx", "NGINX"), ["-p", folder, "-c", config, "-e", "nginx.log"]);
  t.after(() => nginx.kill("SIGKILL"));
  await until("nginx answers", () => fetch(`http://${LOOPBACK}:${port}/games/ours/join.json`).catch(() => null));
  return port;
}

/** Passes UDP packets on, late or never. Which are lost depends only on their number. */
export class Relay {
  serverPort = 0;
  packets = 0;
  lost = 0;
  /** While set, nothing reaches the clients. */
  isCutDownwards = false;
  #front = createSocket("udp4");
  /** A socket towards the server for each client's port. */
  #backs = new Map();
  #isOpen = true;

  static async start(t, link) {
    const relay = Object.assign(new Relay(), { link });
    relay.#front.on("message", (packet, { port }) => relay.#pass(packet, relay.#backFor(port), relay.serverPort));
    await once(relay.#front.bind(0, LOOPBACK), "listening");
    t.after(() => {
      relay.#isOpen = false;
      for (const socket of [relay.#front, ...relay.#backs.values()]) socket.close();
    });
    return relay;
  }

  get port() {
    return this.#front.address().port;
  }

  #backFor(port) {
    if (!this.#backs.has(port)) {
      const back = createSocket("udp4", (packet) => this.#pass(packet, this.#front, port));
      this.#backs.set(port, back.bind(0, LOOPBACK));
    }
    return this.#backs.get(port);
  }

  #pass(packet, socket, port) {
    const [number, { loss, delayMs = 0, jitterMs = 0 }] = [this.packets++, this.link];
    if (chance(number) < loss || (this.isCutDownwards && socket === this.#front)) this.lost++;
    else setTimeout(() => this.#isOpen && socket.send(packet, port, LOOPBACK), delayMs + jitterMs * chance(number, 1));
  }
}
