// A player's presence on a server: the replica, actions and their answers, and what happens.

import { encodeMessage } from "../protocol/messages.js";
import { Divergence, Replica } from "../protocol/replica.js";
import { LATE_ANSWERS, MESSAGE_BYTES_MAX } from "../protocol/vocabulary.js";
import { pageOf } from "./address.js";
import { Assets, Downloads } from "./assets.js";
import { browser } from "./browser.js";
import { Connection, ConnectionError, LEFT } from "./connection.js";
import { Emitter } from "./emitter.js";
import { canSign, parseKey } from "./identity.js";
import { UNANSWERED_MAX } from "./limits.js";
import { Prediction } from "./prediction.js";

/** @import { Action } from "../protocol/messages.js" */
/** @import { Answer, Notice } from "../protocol/records.js" */
/** @import { Frame } from "../protocol/view-stream.js" */
/** @import { Ending } from "./session.js" */
/** @import { TransportName } from "./transport.js" */

/**
 * @typedef {object} JoinOptions
 * @property {string} [name] A ticket carries its own.
 * @property {string} [character] Who to be on a first visit.
 * @property {string} [password]
 * @property {string} [ticket] Or an invitation.
 * @property {string} [key] The 64 hex digits that own the name. Without it, one is made for this server, and kept.
 * @property {string} [identityDir] In Node, the folder in which that is kept.
 * @property {TransportName} [transport] To use no other.
 * @property {boolean} [retry] To keep trying while the server is full or out of reach, as it does once it has joined.
 *
 * @typedef {object} WireEvents
 * @property {[frame: Frame, isFirst: boolean]} frame It has been applied. The first of a view comes with a new replica.
 * @property {[notice: Notice]} notice A line of chat, or an announcement.
 * @property {[answer: Answer, action: Action]} answer Once for each action that was sent.
 * @property {[ending: Ending]} interrupted The client will try again.
 * @property {[world: string]} moved The character is in another world, and the client follows it.
 * @property {[ending: Ending]} closed For good.
 */

/**
 * All that is in the protocol's own terms. `Client` adds the same in units and plain objects.
 * @template {WireEvents & Record<string, unknown[]>} Events
 */
export class WireClient {
  static platform = browser;

  /** The copy of the view. A fresh view replaces it. */
  replica = new Replica();
  /** Whether the replica is following the server. */
  isLive = false;
  counts = { views: 0, checksumsVerified: 0, divergences: 0 };
  prediction = new Prediction();
  /** @type {Promise<Ending>} Once the client has left, or has been sent away for good. It never rejects. */
  closed = Promise.resolve(LEFT);
  /** @protected @type {Emitter<any>} */
  events = new Emitter();
  /** @protected For a caller that can listen only once it has joined, or it would miss a mod's greeting. */
  holdsFirstView = false;
  #platform = /** @type {typeof WireClient} */ (this.constructor).platform;
  /** @type {Connection | undefined} */
  #connection;
  #downloads = new Downloads();
  /** @type {number | null} */
  #epoch = null;
  #lastNumber = 0;
  /** @type {Map<number, {action: Action, resolve?: (answer: Answer) => void}>} */
  #unanswered = new Map();
  #onView = () => {};

  /** @param {string | URL} url The address of the game's page. */
  constructor(url) {
    this.page = pageOf(url);
    this.assets = new Assets(this.#downloads, this.#platform, this.page.origin);
  }

  get session() {
    return this.#connection?.session;
  }

  /** @returns {TransportName | undefined} */
  get transport() {
    return this.session?.transport.name;
  }

  get roundTripMs() {
    return this.session?.roundTripMs ?? 0;
  }

  /** Whether the server has missed several heartbeats. */
  get isSilent() {
    return this.session?.isSilent ?? false;
  }

  /**
   * Listens, and gives a function that stops listening.
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {(...details: Events[Type]) => void} listener
   * @returns {() => void}
   */
  on(type, listener) {
    return this.events.on(type, listener);
  }

  /**
   * Resolves after the first view, or rejects with a `ConnectionError`. From then on the client reconnects by itself.
   * @param {JoinOptions} options
   * @returns {Promise<void>}
   */
  join(options) {
    return new Promise((resolve, reject) => {
      if (this.#connection) throw new Error("this client has already joined; close it first");
      this.#onView = resolve;
      const stay = this.#stay(options);
      stay.then((ending) => reject(new ConnectionError(ending)), reject);
      this.closed = stay.catch(() => LEFT);
    });
  }

  /** Leaves the game, whether it is connected or waiting. It can join again once this has resolved. */
  async close() {
    this.isLive = false;
    this.#connection?.leave();
    await this.closed;
  }

  /**
   * Sends an action and predicts it. Gives its number, or null if it cannot be sent now.
   * @param {Action} action
   */
  act(action) {
    if (!this.isLive || this.#epoch === null || this.#unanswered.size >= UNANSWERED_MAX) return null;
    const [number, nowMs] = [this.#lastNumber + 1, performance.now()];
    const sent = this.prediction.stamped(action, nowMs);
    const message = /** @type {const} */ ({ kind: "act", epoch: this.#epoch, number, action: sent });
    const isTooLong = encodeMessage(message).length > MESSAGE_BYTES_MAX;
    this.#lastNumber = number;
    this.#unanswered.set(number, { action });
    if (isTooLong) {
      // The server would end the connection over it.
      queueMicrotask(() => this.#settle({ kind: "answer", number, refusal: "too-long" }));
    } else {
      this.session?.send(message);
      this.prediction.expect(number, sent, nowMs);
    }
    return number;
  }

  /**
   * Acts, and waits for the answer. One that cannot be sent now is refused `not-sent`.
   * @param {Action} action
   * @returns {Promise<Answer>}
   */
  request(action) {
    return new Promise((resolve) => {
      const number = this.act(action);
      if (number === null) resolve({ kind: "answer", number: 0, refusal: "not-sent" });
      else this.#unanswered.set(number, { action, resolve });
    });
  }

  /** @param {JoinOptions} options */
  async #stay(options) {
    const connection = new Connection(this.page, {
      onFrame: (frame, epoch) => this.#apply(frame, epoch),
      onAsset: (piece) => this.#downloads.receive(piece),
      onSessionEnd: () => {
        [this.#epoch, this.isLive] = [null, false];
        this.#downloads.attach(null);
      },
      onInterrupted: (ending) => this.events.emit("interrupted", ending),
      onMoved: (world) => this.events.emit("moved", world),
    });
    this.#connection = connection;
    let ending;
    try {
      const { name = "", character = "", password = "", ticket = "", retry = false } = options;
      if (!name && !ticket) throw new TypeError("to join, give a name or a ticket");
      const identity = await this.#identify(name, options);
      const only = await this.#chooseTransport(identity.isPrivate, options);
      const transports = { only, WebSocket: this.#platform.WebSocket };
      ending = await connection.run({ name, character, password, ticket, identity }, transports, retry);
    } finally {
      this.#connection = undefined;
      this.#downloads.close();
      this.#giveUpOnAnswers();
    }
    this.events.emit("closed", ending);
    return ending;
  }

  /**
   * @param {string} name
   * @param {JoinOptions} options
   */
  async #identify(name, { key, identityDir }) {
    if (key === undefined) return { key: await this.#platform.loadKey(this.page, name, identityDir), isPrivate: false };
    const digits = parseKey(key);
    if (!digits) throw new TypeError("a key has 64 hex digits");
    // A server can read all that its own page holds.
    return { key: digits, isPrivate: this.page.origin !== globalThis.location?.origin };
  }

  /**
   * @param {boolean} mustSign
   * @param {JoinOptions} options
   */
  async #chooseTransport(mustSign, { transport }) {
    if (transport && transport !== "WebTransport" && transport !== "WebSocket") {
      throw new TypeError(`the transport is "WebTransport" or "WebSocket", not "${transport}"`);
    }
    if (await canSign()) return transport;
    if (mustSign) throw new Error("to join with a key of your own, the page needs HTTPS and Ed25519 in WebCrypto");
    return transport ?? "WebSocket";
  }

  /**
   * @param {Frame} frame
   * @param {number} epoch
   */
  #apply(frame, epoch) {
    const session = this.session;
    const isFirst = epoch !== this.#epoch;
    if (isFirst) {
      if (this.#epoch === null) this.#downloads.attach((message) => session?.send(message));
      if (this.#epoch === null || !((session?.features ?? 0) & LATE_ANSWERS)) this.#giveUpOnAnswers();
      [this.#epoch, this.replica, this.isLive] = [epoch, new Replica(), true];
      if (this.counts.views++ === 0 && this.holdsFirstView) this.events.holdBriefly();
    }
    try {
      if (this.isLive && this.replica.apply(frame)) this.counts.checksumsVerified++;
    } catch (error) {
      if (!(error instanceof Divergence)) throw error;
      this.counts.divergences++;
      this.isLive = false;
      session?.send({ kind: "resync", epoch });
    }
    if (this.isLive) {
      this.prediction.follow(this.replica, frame, performance.now(), this.roundTripMs);
      if (isFirst) this.#onView();
      this.events.emit("frame", frame, isFirst);
    }
    // These need no replica, and a fresh view will not repeat them.
    /** @type {Map<number, string>} */
    const reasons = new Map();
    for (const record of frame.records) {
      if (record.kind === "reason") reasons.set(record.number, record.text);
      if (record.kind === "answer") this.#settle({ ...record, reason: reasons.get(record.number) });
      if (record.kind === "notice") this.events.emit("notice", record);
    }
  }

  #giveUpOnAnswers() {
    for (const number of [...this.#unanswered.keys()]) {
      this.#settle({ kind: "answer", number, refusal: "outcome-unknown" });
    }
  }

  /** @param {Answer} answer */
  #settle(answer) {
    const waiting = this.#unanswered.get(answer.number);
    if (!waiting) return;
    this.#unanswered.delete(answer.number);
    waiting.resolve?.(answer);
    this.events.emit("answer", answer, waiting.action);
  }
}
