// Finding a server from the address of its page.

import { ProtocolError, toHex } from "../protocol/codec.js";
import { ANSWER_TIMEOUT_MS } from "./limits.js";

/**
 * @typedef {object} ServerInfo What `join.json` says.
 * @property {string} name The server's.
 * @property {string} title The game's.
 * @property {Record<string, string>} [colours] A mod's own: `panel`, `text` and `accent`.
 * @property {string | null} words A mod's own, for the join screen.
 * @property {number} players
 * @property {number} max_players
 * @property {string[]} characters
 * @property {boolean} password Whether it asks for one.
 * @property {boolean} ticket Whether it asks for one.
 * @property {string | null} host Of its UDP port, if that is not the page's.
 * @property {number} port
 * @property {string} certificate_hash
 *
 * @typedef {object} Endpoint How to reach one world.
 * @property {URL | null} page For WebSocket.
 * @property {string} host For WebTransport, as are the next two.
 * @property {number} port
 * @property {string} certificateHash
 */

/**
 * The folder of a game's page, from any link to it.
 * @param {string | URL} link
 */
export function pageOf(link) {
  const isBare = /^(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:.]+\]):\d+(\/|$)/i.test(String(link));
  let page;
  try {
    page = new URL(isBare ? `http://${link}` : link, globalThis.location?.href);
  } catch {
    // The message below says more than the platform's.
  }
  if (!page || !["http:", "https:"].includes(page.protocol)) {
    throw new TypeError(`"${link}" is not the address of a game's page, such as http://127.0.0.1:11998/`);
  }
  const isFolder = !/(\/|\.html?)$/.test(page.pathname);
  return new URL(isFolder ? `${page.pathname}/` : ".", page.origin + page.pathname);
}

/**
 * Asks a server what game it has, and how many are playing, without joining.
 * @param {string | URL} link The address of its page.
 * @returns {Promise<ServerInfo>}
 */
export async function fetchServerInfo(link) {
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  const url = new URL("join.json", pageOf(link));
  const response = await fetch(url, { cache: "no-store", signal }).catch((error) => {
    // Node gives the cause. A browser hides it.
    throw new Error(`${url} did not answer${error.cause?.code ? `: ${error.cause.code}` : ""}`, { cause: error });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const info = await response.json().catch(() => null);
  if (typeof info?.certificate_hash !== "string") throw new Error(`${url} is not from a Coldflame server`);
  return info;
}

/**
 * @param {URL} page
 * @returns {Promise<Endpoint>}
 */
export async function fetchEndpoint(page) {
  const { host, port, certificate_hash } = await fetchServerInfo(page);
  return { page, host: bracketed(host ?? page.hostname), port, certificateHash: certificate_hash };
}

/**
 * Where a Move leads.
 * @param {Endpoint} from
 * @param {{address: string, page?: string, certificateHash: Uint8Array}} move
 * @returns {Endpoint}
 */
export function endpointOfMove(from, { address, page, certificateHash }) {
  const [, host, port] = address.match(/^(.*):(\d+)$/) ?? [];
  if (!port) throw new ProtocolError("another world's address has no port");
  const next = page ? pageOf(page.startsWith(":") ? `http://${from.page?.hostname ?? from.host}${page}` : page) : null;
  // The password and the key must not go in the clear to a player who chose HTTPS.
  const isDowngrade = from.page?.protocol === "https:" && next !== null && !isEncrypted(next);
  return {
    page: isDowngrade ? null : next,
    host: bracketed(host || from.host),
    port: Number(port),
    certificateHash: toHex(certificateHash),
  };
}

/**
 * Whether what is sent to a page is safe from others on the network: it is on HTTPS, or never leaves this machine.
 * @param {string | URL} link
 */
export function isEncrypted(link) {
  const { protocol, hostname } = pageOf(link);
  return protocol === "https:" || /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** @param {string} host */
function bracketed(host) {
  return host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
}
