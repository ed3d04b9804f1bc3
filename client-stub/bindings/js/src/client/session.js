// One connection, from its handshake to its end.

import { ProtocolError, fromHex, toHex } from "../protocol/codec.js";
import { ControlStream, PREAMBLE, encodeMessage, joinStatement } from "../protocol/messages.js";
import { ViewStream } from "../protocol/view-stream.js";
import { CLOSE_REASONS, FEATURES, LATE_ANSWERS, VERSION } from "../protocol/vocabulary.js";
import {
  ANSWER_TIMEOUT_MS,
  DATAGRAM_BLAME_MS,
  FRAMELESS_TIMEOUT_MS,
  PING_INTERVAL_MS,
  PROBE_INTERVAL_MS,
  SILENCE_MS,
} from "./limits.js";

/** @import { ClientMessage, ServerMessage } from "../protocol/messages.js" */
/** @import { Frame } from "../protocol/view-stream.js" */
/** @import { Identity } from "./identity.js" */

/**
 * @typedef {{name: string, port: number, host: string | null, certificate_hash: string, characters: string[],
 *   password: boolean}} Invitation What `join.json` says.
 * @typedef {{name: string, character: string, password: string, ticket?: string, identity: Identity}} Credentials
 * @typedef {Pick<Invitation, "host" | "port" | "certificate_hash">} Door How to reach one world.
 * @typedef {{reason: string | number, text: string, door?: Door}} Ending A close reason, or `unreachable` or `lost`.
 *   With `moved`, the text is the name of the world behind the door.
 */

/** @returns {Promise<Invitation>} */
export async function fetchInvitation() {
  const response = await fetch("join.json", { cache: "no-store", signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`join.json answered ${response.status}`);
  return response.json();
}

export class Session {
  /** @type {Promise<Ending>} Never rejects. */
  ended;
  roundTripMs = 0;
  brokeAfterDatagrams = false;
  /** Whether the server's answers outlast a fresh view. */
  hasLateAnswers = false;
  /** @type {(ending: Ending) => void} */
  #resolve = () => {};
  #isOver = false;
  #credentials;
  #onFrame;
  #readsDatagrams;
  #host;
  #address;
  #certificateHash;
  #transport;
  /** @type {WritableStreamDefaultWriter | undefined} */
  #control;
  /** @type {ViewStream | undefined} */
  #view;
  #heardAtMs = performance.now();
  #isOverdue = false;
  #pingedAtMs = 0;
  #datagramsReadAtMs = -Infinity;
  #watchdog = setInterval(() => this.#watch(), PROBE_INTERVAL_MS);

  /**
   * @param {Door} door
   * @param {Credentials} credentials
   * @param {{onFrame: (frame: Frame, epoch: number) => void, readsDatagrams: boolean}} options
   */
  constructor({ host, port, certificate_hash }, credentials, { onFrame, readsDatagrams }) {
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    this.#credentials = credentials;
    this.#onFrame = onFrame;
    this.#readsDatagrams = readsDatagrams;
    this.#certificateHash = fromHex(certificate_hash);
    const name = host ?? location.hostname;
    this.#host = name;
    this.#address = `${name.includes(":") && !name.startsWith("[") ? `[${name}]` : name}:${port}`;
    try {
      this.#transport = new WebTransport(`https://${this.#address}/`, {
        serverCertificateHashes: [{ algorithm: "sha-256", value: this.#certificateHash }],
      });
    } catch (error) {
      this.#fail(error);
      return;
    }
    this.#guard(this.#run(this.#transport));
  }

  /** Whether the server has missed several heartbeats. */
  get isSilent() {
    return performance.now() - this.#heardAtMs > SILENCE_MS;
  }

  /** @param {ClientMessage} message */
  send(message) {
    this.#write(encodeMessage(message));
  }

  leave() {
    this.#end("left", "");
  }

  /**
   * A write fails as soon as the server closes, which may be before its Goodbye has been read. So the reason for an
   * ending comes only from what is read.
   * @param {Uint8Array} bytes
   */
  #write(bytes) {
    this.#control?.write(bytes).catch(() => {});
  }

  /**
   * Reads the control stream to its end before it heeds the close, as a Goodbye may be waiting there.
   * @param {WebTransport} transport
   */
  async #run(transport) {
    const closed = transport.closed.catch(() => /** @type {WebTransportCloseInfo} */ ({}));
    await this.#converse(transport);
    const { closeCode, reason = "" } = await closed;
    this.brokeAfterDatagrams =
      !this.#isOver && !closeCode && performance.now() - this.#datagramsReadAtMs < DATAGRAM_BLAME_MS;
    this.#end(closeCode ? (CLOSE_REASONS[closeCode] ?? closeCode) : "lost", reason);
  }

  /** @param {WebTransport} transport */
  async #converse(transport) {
    await transport.ready;
    const { readable, writable } = await transport.createBidirectionalStream();
    this.#control = writable.getWriter();
    this.#write(PREAMBLE);
    // One after another, as a view stream may have chat up to its end.
    this.#guard(drain(transport.incomingUnidirectionalStreams, (stream) => this.#follow(stream)));
    if (this.#readsDatagrams) this.#guard(this.#followDatagrams(transport));
    const messages = new ControlStream();
    await drain(readable, async (chunk) => {
      for (const message of messages.feed(chunk)) await this.#heed(message);
    });
  }

  /** @param {ServerMessage} message */
  async #heed(message) {
    if (message.kind === "preamble" && message.version !== VERSION) {
      this.#end("wrong-version", `it speaks version ${message.version}, and this page version ${VERSION}`);
    } else if (message.kind === "challenge") {
      const { identity, ...player } = this.#credentials;
      const signature = await identity.sign(joinStatement(this.#certificateHash, message.nonce, player.name));
      this.send({ kind: "join", ...player, publicKey: identity.publicKey, signature, features: FEATURES });
    } else if (message.kind === "introduction") {
      this.hasLateAnswers = (message.features & LATE_ANSWERS) !== 0;
    } else if (message.kind === "goodbye") {
      this.#end(message.reason, message.text);
    } else if (message.kind === "move") {
      const [, host, port] = message.address.match(/^(.*):(\d+)$/) ?? [];
      if (!port) throw new ProtocolError("another world's address has no port");
      const door = { host: host || this.#host, port: Number(port), certificate_hash: toHex(message.certificateHash) };
      this.#end("moved", message.world, door);
    } else if (message.kind === "pong") {
      this.roundTripMs = Math.max(0, performance.now() - message.token);
    }
  }

  /** @param {ReadableStream<Uint8Array>} stream */
  async #follow(stream) {
    const view = new ViewStream();
    await drain(stream, (chunk) => {
      const frames = view.feed(chunk);
      this.#view = view;
      // A large first view may take long, and is a sign of life all the while.
      this.#heardAtMs = performance.now();
      this.#deliver(frames);
    });
  }

  /** @param {WebTransport} transport */
  async #followDatagrams(transport) {
    this.#datagramsReadAtMs = performance.now();
    await drain(transport.datagrams.readable, (bytes) => {
      this.#datagramsReadAtMs = performance.now();
      this.#deliver(this.#view?.feedDatagram(bytes) ?? []);
    });
  }

  /** @param {Frame[]} frames */
  #deliver(frames) {
    if (this.#isOver) return;
    for (const frame of frames) {
      this.#heardAtMs = performance.now();
      this.#onFrame(frame, this.#view?.epoch ?? 0);
    }
  }

  #watch() {
    const now = performance.now();
    const isJoining = this.#control && !this.#view;
    const wasOverdue = this.#isOverdue;
    this.#isOverdue = now - this.#heardAtMs > (isJoining ? FRAMELESS_TIMEOUT_MS : ANSWER_TIMEOUT_MS);
    // Twice, as the page itself may have been held up, with frames or a Goodbye still to be read.
    if (wasOverdue && this.#isOverdue) {
      this.#fail(new Error("no answer"));
    } else if (this.#view && (this.isSilent || now - this.#pingedAtMs > PING_INTERVAL_MS)) {
      this.#pingedAtMs = now;
      this.send({ kind: "ping", token: Math.floor(now) });
    }
  }

  /** @param {Promise<unknown>} task Its failure ends the session. */
  #guard(task) {
    task.catch((error) => this.#fail(error));
  }

  /** @param {unknown} error */
  #fail(error) {
    if (!this.#isOver) console.warn("The connection has ended:", error);
    if (error instanceof ProtocolError) this.#end("protocol-error", error.message);
    else if (this.#control) this.#end("lost", "");
    else this.#end("unreachable", `UDP ${this.#address}`);
  }

  /**
   * @param {string | number} reason
   * @param {string} text
   * @param {Door} [door]
   */
  #end(reason, text, door) {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#watchdog);
    this.#resolve(door ? { reason, text, door } : { reason, text });
    this.#transport?.close();
  }
}

/**
 * Reads a stream until it ends or breaks. A break is no failure: either a new view has replaced the stream, or the
 * connection has ended and `closed` will say why.
 * @template T
 * @param {ReadableStream<T>} stream
 * @param {(item: T) => unknown} take
 */
async function drain(stream, take) {
  const reader = stream.getReader();
  for (let next; (next = await reader.read().catch(() => null)) && !next.done;) await take(next.value);
}
