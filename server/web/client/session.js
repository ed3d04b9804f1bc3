// One connection, from its handshake to its end.

import { ProtocolError, fromHex } from "../protocol/codec.js";
import { ControlStream, PREAMBLE, encodeMessage, joinStatement } from "../protocol/messages.js";
import { ViewStream } from "../protocol/view-stream.js";
import { CLOSE_REASONS, VERSION } from "../protocol/vocabulary.js";
import { ANSWER_TIMEOUT_MS, FRAMELESS_TIMEOUT_MS, PING_INTERVAL_MS, PROBE_INTERVAL_MS, SILENCE_MS } from "./limits.js";

/** @import { ClientMessage, ServerMessage } from "../protocol/messages.js" */
/** @import { Frame } from "../protocol/view-stream.js" */
/** @import { Identity } from "./identity.js" */

/**
 * @typedef {{name: string, port: number, host: string | null, certificate_hash: string, characters: string[],
 *   password: boolean}} Invitation What `join.json` says.
 * @typedef {{name: string, character: string, password: string, identity: Identity}} Credentials
 * @typedef {{reason: string | number, text: string}} Ending A close reason, or `unreachable` or `lost`.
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
  /** @type {(ending: Ending) => void} */
  #resolve = () => {};
  #isOver = false;
  #credentials;
  #onFrame;
  #address;
  #certificateHash;
  #transport;
  /** @type {WritableStreamDefaultWriter | undefined} */
  #control;
  /** @type {ViewStream | undefined} */
  #view;
  #heardAtMs = performance.now();
  #pingedAtMs = 0;
  #watchdog = setInterval(() => this.#watch(), PROBE_INTERVAL_MS);

  /**
   * @param {Invitation} invitation
   * @param {Credentials} credentials
   * @param {(frame: Frame, epoch: number) => void} onFrame
   */
  constructor({ host, port, certificate_hash }, credentials, onFrame) {
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    this.#credentials = credentials;
    this.#onFrame = onFrame;
    this.#certificateHash = fromHex(certificate_hash);
    const name = host ?? location.hostname;
    this.#address = `${name.includes(":") && !name.startsWith("[") ? `[${name}]` : name}:${port}`;
    try {
      this.#transport = new WebTransport(`https://${this.#address}/`, {
        serverCertificateHashes: [{ algorithm: "sha-256", value: this.#certificateHash }],
      });
    } catch (error) {
      this.#fail(error);
      return;
    }
    this.#transport.closed.then(
      ({ closeCode = 0, reason = "" }) =>
        this.#end(closeCode ? (CLOSE_REASONS[closeCode] ?? closeCode) : "lost", reason),
      (error) => this.#fail(error),
    );
    this.#guard(this.#converse(this.#transport));
  }

  /** Whether the server has missed several heartbeats. */
  get isSilent() {
    return performance.now() - this.#heardAtMs > SILENCE_MS;
  }

  /** @param {ClientMessage} message */
  send(message) {
    this.#guard(this.#control?.write(encodeMessage(message)));
  }

  leave() {
    this.#end("left", "");
  }

  /** @param {WebTransport} transport */
  async #converse(transport) {
    await transport.ready;
    const { readable, writable } = await transport.createBidirectionalStream();
    this.#control = writable.getWriter();
    this.#guard(this.#control.write(PREAMBLE));
    this.#guard(drain(transport.incomingUnidirectionalStreams, (stream) => this.#guard(this.#follow(stream))));
    this.#guard(drain(transport.datagrams.readable, (bytes) => this.#deliver(this.#view?.feedDatagram(bytes) ?? [])));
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
      this.send({ kind: "join", ...player, publicKey: identity.publicKey, signature });
    } else if (message.kind === "goodbye") {
      this.#end(message.reason, message.text);
    } else if (message.kind === "pong") {
      this.roundTripMs = Math.max(0, performance.now() - message.token);
    }
  }

  /** @param {ReadableStream<Uint8Array>} stream */
  async #follow(stream) {
    const view = new ViewStream();
    await drain(stream, (chunk) => {
      const frames = view.feed(chunk);
      if ((view.epoch ?? -1) > (this.#view?.epoch ?? -1)) this.#view = view;
      if (view !== this.#view) return;
      // A large first view may take long, and is a sign of life all the while.
      this.#heardAtMs = performance.now();
      this.#deliver(frames);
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
    if (now - this.#heardAtMs > (this.#control ? FRAMELESS_TIMEOUT_MS : ANSWER_TIMEOUT_MS)) {
      this.#fail(new Error("no answer"));
    } else if (this.#view && (this.isSilent || now - this.#pingedAtMs > PING_INTERVAL_MS)) {
      this.#pingedAtMs = now;
      this.send({ kind: "ping", token: Math.floor(now) });
    }
  }

  /**
   * Ends the session if a task fails. A stream that breaks is no such failure: either a new view has replaced it,
   * or the connection has ended, and `closed` will say why.
   * @param {Promise<unknown> | undefined} task
   */
  #guard(task) {
    task?.catch((error) => error instanceof WebTransportError || this.#fail(error));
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
   */
  #end(reason, text) {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#watchdog);
    this.#resolve({ reason, text });
    this.#transport?.close();
  }
}

/**
 * Not every browser that has WebTransport can iterate over a stream.
 * @template T
 * @param {ReadableStream<T>} stream
 * @param {(item: T) => unknown} take
 */
async function drain(stream, take) {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) await take(next.value);
}
