// Keeps a player in the game: one session after another, through outages and from world to world.

import { TEMPORARY_CLOSE_REASONS } from "../protocol/vocabulary.js";
import { fetchEndpoint } from "./address.js";
import { ANSWER_TIMEOUT_MS, HOPS_MAX, backoffMs } from "./limits.js";
import { Session } from "./session.js";
import { openTransport, within } from "./transport.js";
import { QuicTransport } from "./webtransport.js";

/** @import { Endpoint } from "./address.js" */
/** @import { Credentials, Ending, SessionListener } from "./session.js" */
/** @import { TransportOptions } from "./transport.js" */

/**
 * @typedef {object} ConnectionEvents
 * @property {() => void} onSessionEnd
 * @property {(ending: Ending) => void} onInterrupted It will try again.
 * @property {(world: string) => void} onMoved The character is in another world, and it follows.
 */

const WORTH_RETRYING = new Set(["unreachable", "lost", "moved", ...TEMPORARY_CLOSE_REASONS]);
export const LEFT = { reason: "left", text: "" };

/** Why a client could not join. */
export class ConnectionError extends Error {
  /** @param {Ending} ending */
  constructor({ reason, text }) {
    super(`could not join (${reason})${text && `: ${text}`}`);
    this.name = "ConnectionError";
    /** A close reason of the protocol, such as `wrong-password` or `full`, or else `unreachable` or `lost`. */
    this.reason = reason;
    this.text = text;
    /** Whether it is worth trying again. */
    this.isTemporary = WORTH_RETRYING.has(String(reason));
  }
}

export class Connection {
  /** @type {Session | undefined} */
  session;
  #page;
  #listener;
  #leaving = new AbortController();

  /**
   * @param {URL} page
   * @param {SessionListener & ConnectionEvents} listener
   */
  constructor(page, listener) {
    this.#page = page;
    this.#listener = listener;
  }

  /**
   * Stays in the world until the server says not to come back, or the player leaves.
   * @param {Credentials} credentials
   * @param {Omit<TransportOptions, "readsDatagrams">} transports
   * @param {boolean} retries Whether it does even before it has had a view.
   * @returns {Promise<Ending>}
   */
  async run(credentials, transports, retries) {
    const { signal } = this.#leaving;
    const options = { ...transports, readsDatagrams: true };
    /** @type {Endpoint | undefined} Good for one try: a certificate changes at each start, so others ask anew. */
    let endpoint;
    for (let lostAtMs = performance.now(), hops = 0; !signal.aborted;) {
      const { next, ...ending } = await this.#visit(credentials, options, endpoint);
      const { hasView, transport } = this.session ?? {};
      this.session = undefined;
      this.#listener.onSessionEnd();
      if (signal.aborted) break;
      if (hasView) [lostAtMs, hops, retries] = [performance.now(), 0, true];
      // The stream has every frame too.
      if (transport instanceof QuicTransport && transport.brokeAfterDatagrams) options.readsDatagrams = false;
      // Some networks pass QUIC's small packets and drop its full ones.
      const isQuicInVain = transport instanceof QuicTransport && !hasView && ending.reason === "lost";
      options.only = transports.only ?? (isQuicInVain ? "WebSocket" : undefined);
      // The world that could not be reached sends the character back, if it is asked through the first one.
      const wasOnTheWay = endpoint !== undefined && hops <= HOPS_MAX;
      endpoint = next;
      if (next && ++hops <= HOPS_MAX) {
        this.#listener.onMoved(ending.text);
        continue;
      }
      if (!WORTH_RETRYING.has(String(ending.reason)) || !(retries || wasOnTheWay)) return ending;
      this.#listener.onInterrupted(ending);
      await within(backoffMs(performance.now() - lostAtMs, Math.random()), signal);
    }
    return LEFT;
  }

  /** Ends `run`, whether it is connected or waiting. */
  leave() {
    this.#leaving.abort();
    this.session?.leave();
  }

  /**
   * @param {Credentials} credentials
   * @param {TransportOptions} options
   * @param {Endpoint} [endpoint] Without one, it goes to the page's own world.
   * @returns {Session["ended"]}
   */
  async #visit(credentials, options, endpoint) {
    const { signal } = this.#leaving;
    /** @param {Error} error */
    const unreachable = (error) => ({ reason: "unreachable", text: error.message });
    // The request has a shorter limit of its own, and then says what failed.
    const found =
      endpoint ?? (await within(2 * ANSWER_TIMEOUT_MS, signal, fetchEndpoint(this.#page).catch(unreachable)));
    if (!found || "reason" in found) return found ?? { reason: "unreachable", text: this.#page.host };
    const transport = await openTransport(found, options, signal).catch(unreachable);
    if ("reason" in transport) return transport;
    this.session = new Session(transport, found, credentials, this.#listener);
    if (signal.aborted) this.session.leave();
    return this.session.ended;
  }
}
