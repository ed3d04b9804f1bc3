// One connection, from its handshake to its end, on either transport.

import { ProtocolError } from "../protocol/codec.js";
import { ControlStream, encodeMessage } from "../protocol/messages.js";
import { ViewStream } from "../protocol/view-stream.js";
import { CLOSE_REASONS, FEATURES, VERSION } from "../protocol/vocabulary.js";
import { endpointOfMove } from "./address.js";
import { prove } from "./identity.js";
import { ANSWER_TIMEOUT_MS, FRAMELESS_TIMEOUT_MS, PING_INTERVAL_MS, PROBE_INTERVAL_MS, SILENCE_MS } from "./limits.js";

/** @import { AssetPiece, ClientMessage, ServerMessage } from "../protocol/messages.js" */
/** @import { Frame } from "../protocol/view-stream.js" */
/** @import { Endpoint } from "./address.js" */
/** @import { Identity } from "./identity.js" */
/** @import { Transport } from "./transport.js" */

/**
 * @typedef {{name: string, character: string, password: string, ticket: string, identity: Identity}} Credentials
 * @typedef {{reason: string | number, text: string}} Ending A close reason, or `unreachable` or `lost`.
 * @typedef {{onFrame: (frame: Frame, epoch: number) => void, onAsset: (piece: AssetPiece) => void}} SessionListener
 */

export class Session {
  /** @type {Promise<Ending & {next?: Endpoint}>} Never rejects. With `next`, the text is that world's name. */
  ended;
  roundTripMs = 0;
  /** What the server can use of those that were offered. */
  features = 0;
  /** The names of the server, the player, the world's preset, and the world among linked worlds. */
  names = { server: "", player: "", preset: "", world: "" };
  /** @type {(ending: Ending & {next?: Endpoint}) => void} */
  #resolve = () => {};
  #isOver = false;
  #endpoint;
  #credentials;
  #listener;
  /** @type {ViewStream | undefined} */
  #view;
  #heardAtMs = performance.now();
  #isOverdue = false;
  #pingedAtMs = -Infinity;
  #watchdog = setInterval(() => this.#watch(), PROBE_INTERVAL_MS);

  /**
   * @param {Transport} transport
   * @param {Endpoint} endpoint
   * @param {Credentials} credentials
   * @param {SessionListener} listener
   */
  constructor(transport, endpoint, credentials, listener) {
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    this.transport = transport;
    this.#endpoint = endpoint;
    this.#credentials = credentials;
    this.#listener = listener;
    this.#run().catch((error) => this.#fail(error));
  }

  get hasView() {
    return this.#view !== undefined;
  }

  /** Whether the server has missed several heartbeats. */
  get isSilent() {
    return performance.now() - this.#heardAtMs > SILENCE_MS;
  }

  /** @param {ClientMessage} message */
  send(message) {
    this.transport.write(encodeMessage(message));
  }

  leave() {
    this.#end({ reason: "left", text: "" });
  }

  async #run() {
    const control = new ControlStream();
    const { code, text } = await this.transport.run({
      onControl: (bytes) => this.#guard(() => control.feed(bytes), this.#heed),
      onView: (bytes, isNewStream) => {
        if (isNewStream) this.#view = new ViewStream();
        // A large first view may take long, and is a sign of life all the while.
        this.#heardAtMs = performance.now();
        this.#guard(() => this.#view?.feed(bytes) ?? [], this.#deliver);
      },
      onDatagram: (bytes) => this.#guard(() => this.#view?.feedDatagram(bytes) ?? [], this.#deliver),
    });
    this.#end(code ? { reason: CLOSE_REASONS[code] ?? code, text } : { reason: "lost", text: "" });
  }

  /**
   * Hands on each item that is read, for as long as the session lasts. A failure ends it.
   * @template T
   * @param {() => Iterable<T>} read
   * @param {(item: T) => void} take
   */
  #guard(read, take) {
    try {
      for (const item of read()) if (!this.#isOver) take.call(this, item);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {ServerMessage} message */
  #heed(message) {
    if (message.kind === "preamble" && message.version !== VERSION) {
      const text = `it speaks version ${message.version}, and this client version ${VERSION}`;
      this.#end({ reason: "wrong-version", text });
    } else if (message.kind === "challenge") {
      this.#join(message.nonce).catch((error) => this.#fail(error));
    } else if (message.kind === "introduction") {
      [this.features, this.names.world] = [message.features, message.worldName];
    } else if (message.kind === "welcome") {
      Object.assign(this.names, { server: message.serverName, player: message.playerName, preset: message.world });
      // The first step should be predicted as well as the rest.
      this.#ping();
    } else if (message.kind === "goodbye") {
      this.#end({ reason: message.reason, text: message.text });
    } else if (message.kind === "move") {
      this.#end({ reason: "moved", text: message.world, next: endpointOfMove(this.#endpoint, message) });
    } else if (message.kind === "pong") {
      this.roundTripMs = Math.max(0, performance.now() - message.token);
    } else if (message.kind === "asset") {
      // On a thin link, frames may be waiting behind it.
      this.#heardAtMs = performance.now();
      this.#listener.onAsset(message);
    }
  }

  /** @param {Uint8Array} nonce */
  async #join(nonce) {
    const { identity, ...player } = this.#credentials;
    const proof = await prove(identity, this.transport, nonce, player.name);
    this.send({ kind: "join", ...player, ...proof, features: FEATURES | proof.features });
  }

  /** @param {Frame} frame */
  #deliver(frame) {
    this.#heardAtMs = performance.now();
    this.#listener.onFrame(frame, this.#view?.epoch ?? 0);
  }

  #watch() {
    const now = performance.now();
    const wasOverdue = this.#isOverdue;
    this.#isOverdue = now - this.#heardAtMs > (this.#view ? ANSWER_TIMEOUT_MS : FRAMELESS_TIMEOUT_MS);
    // Twice, as the page itself may have been held up, with frames or a Goodbye still to be read.
    if (wasOverdue && this.#isOverdue) this.#end({ reason: "lost", text: "" });
    else if (this.#view && (this.isSilent || now - this.#pingedAtMs > PING_INTERVAL_MS)) this.#ping();
  }

  #ping() {
    this.#pingedAtMs = performance.now();
    this.send({ kind: "ping", token: Math.floor(this.#pingedAtMs) });
  }

  /** @param {unknown} error */
  #fail(error) {
    if (error instanceof ProtocolError) return this.#end({ reason: "protocol-error", text: error.message });
    if (!this.#isOver) console.warn("The connection has ended:", error);
    return this.#end({ reason: "lost", text: "" });
  }

  /** @param {Ending & {next?: Endpoint}} ending */
  #end(ending) {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#watchdog);
    this.#resolve(ending);
    this.transport.close();
  }
}
