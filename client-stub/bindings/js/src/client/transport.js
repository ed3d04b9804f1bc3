// Opens whichever transport gets through to a world: WebTransport if it can, or else WebSocket.

import { ANSWER_TIMEOUT_MS, FALLBACK_MS } from "./limits.js";
import { SocketTransport } from "./websocket.js";
import { QuicTransport } from "./webtransport.js";

/** @import { Endpoint } from "./address.js" */

/**
 * @typedef {"WebTransport" | "WebSocket"} TransportName
 *
 * @typedef {object} Receiver
 * @property {(bytes: Uint8Array) => void} onControl
 * @property {(bytes: Uint8Array, isNewStream: boolean) => void} onView
 * @property {(bytes: Uint8Array) => void} onDatagram
 *
 * @typedef {object} Transport It sends the preamble by itself.
 * @property {TransportName} name
 * @property {string} address As an error names it.
 * @property {Promise<unknown>} ready Once the server has been heard from.
 * @property {(receiver: Receiver) => Promise<{code: number, text: string}>} run Hands over all that comes, and then
 *   the close reason, which is 0 if the connection was lost.
 * @property {() => Promise<Uint8Array>} binding What ties a signed join to this server.
 * @property {(bytes: Uint8Array) => void} write
 * @property {() => void} close
 *
 * @typedef {{only?: TransportName, readsDatagrams: boolean, WebSocket: typeof WebSocket}} TransportOptions
 */

/**
 * WebTransport has a head start. After that both are tried, and the first to be answered is kept.
 * @param {Endpoint} endpoint
 * @param {TransportOptions} options
 * @param {AbortSignal} signal
 * @returns {Promise<Transport>} It rejects with an error whose message lists what was tried.
 */
export async function openTransport(endpoint, { only, readsDatagrams, WebSocket }, signal) {
  const { page } = endpoint;
  /** @type {(() => Transport)[]} */
  const dials = [];
  if (only !== "WebSocket" && "WebTransport" in globalThis)
    dials.push(() => new QuicTransport(endpoint, readsDatagrams));
  if (only !== "WebTransport" && page) dials.push(() => new SocketTransport(page, WebSocket));
  /** @type {Transport[]} */
  const tried = [];
  /** @type {Promise<Transport>[]} */
  const attempts = [];
  /** @param {() => Transport} dial */
  const attempt = async (dial) => {
    const transport = dial();
    tried.push(transport);
    await transport.ready;
    return transport;
  };
  let chosen;
  for (const dial of dials) {
    attempts.push(attempt(dial));
    chosen = await within(dial === dials.at(-1) ? ANSWER_TIMEOUT_MS : FALLBACK_MS, signal, Promise.any(attempts));
    if (chosen || signal.aborted) break;
  }
  for (const transport of tried) if (transport !== chosen) transport.close();
  if (chosen) return chosen;
  throw new Error(tried.map(({ address }) => address).join(", and ") || "it has no transport that works from here");
}

/**
 * Waits, and gives nothing if the work fails, takes too long or is called off. Without work, it is a pause.
 * @template T
 * @param {number} limitMs
 * @param {AbortSignal} signal
 * @param {Promise<T>} [work]
 * @returns {Promise<T | undefined>}
 */
export function within(limitMs, signal, work) {
  return new Promise((resolve) => {
    /** @param {T} [result] */
    const finish = (result) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", giveUp);
      resolve(result);
    };
    const giveUp = () => finish();
    const timer = setTimeout(giveUp, limitMs);
    signal.addEventListener("abort", giveUp);
    work?.then(finish, giveUp);
    if (signal.aborted) giveUp();
  });
}
