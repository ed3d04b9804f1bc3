// The protocol's streams and datagrams, on WebTransport.

import { fromHex } from "../protocol/codec.js";
import { PREAMBLE } from "../protocol/messages.js";
import { DATAGRAM_BLAME_MS } from "./limits.js";

/** @import { Endpoint } from "./address.js" */
/** @import { Receiver } from "./transport.js" */

export class QuicTransport {
  name = /** @type {const} */ ("WebTransport");
  /** Some browsers are said to drop a session whose datagrams are read. */
  brokeAfterDatagrams = false;
  #session;
  #closed;
  #isClosedHere = false;
  #certificateHash;
  #readsDatagrams;
  #datagramsReadAtMs = -Infinity;
  /** @type {WritableStreamDefaultWriter | undefined} */
  #control;

  /**
   * @param {Endpoint} endpoint
   * @param {boolean} readsDatagrams
   */
  constructor({ host, port, certificateHash }, readsDatagrams) {
    this.address = `UDP ${host}:${port}`;
    this.#readsDatagrams = readsDatagrams;
    this.#certificateHash = fromHex(certificateHash);
    this.#session = new WebTransport(`https://${host}:${port}/`, {
      serverCertificateHashes: [{ algorithm: "sha-256", value: this.#certificateHash }],
    });
    this.#closed = this.#session.closed.catch(() => /** @type {WebTransportCloseInfo} */ ({}));
    this.ready = this.#open();
  }

  /** Waits for the server's first bytes, as some networks let a handshake through and nothing after it. */
  async #open() {
    await this.#session.ready;
    const { readable, writable } = await this.#session.createBidirectionalStream();
    this.#control = writable.getWriter();
    this.write(PREAMBLE);
    const reader = readable.getReader();
    /** @type {Uint8Array | undefined} */
    const first = await reader.read().then(
      ({ value }) => value,
      () => undefined,
    );
    if (!first && !(await this.#closed).closeCode) throw new Error("the session was lost");
    return { reader, first };
  }

  /**
   * Reads the control stream to its end before it heeds the close, as a Goodbye may be waiting there.
   * @param {Receiver} receiver
   */
  async run(receiver) {
    const { reader, first } = await this.ready;
    if (first) receiver.onControl(first);
    // One after another, as a view stream may have chat up to its end.
    drain(this.#session.incomingUnidirectionalStreams.getReader(), (stream) => {
      let chunks = 0;
      return drain(stream.getReader(), (bytes) => receiver.onView(bytes, chunks++ === 0));
    });
    if (this.#readsDatagrams) {
      this.#datagramsReadAtMs = performance.now();
      drain(this.#session.datagrams.readable.getReader(), (bytes) => {
        this.#datagramsReadAtMs = performance.now();
        receiver.onDatagram(bytes);
      });
    }
    await drain(reader, (bytes) => receiver.onControl(bytes));
    const { closeCode = 0, reason = "" } = await this.#closed;
    this.brokeAfterDatagrams =
      !this.#isClosedHere && !closeCode && performance.now() - this.#datagramsReadAtMs < DATAGRAM_BLAME_MS;
    return { code: closeCode, text: reason };
  }

  async binding() {
    return this.#certificateHash;
  }

  /**
   * A write fails as soon as the server closes, which may be before its Goodbye has been read. So the reason for an
   * ending comes only from what is read.
   * @param {Uint8Array} bytes
   */
  write(bytes) {
    this.#control?.write(bytes).catch(() => {});
  }

  close() {
    this.#isClosedHere = true;
    try {
      this.#session.close();
    } catch {
      // Firefox throws if the session has yet to connect.
    }
  }
}

/**
 * Reads a stream until it ends or breaks. A break is no failure: either a new view has replaced the stream, or the
 * connection has ended and `closed` will say why.
 * @param {ReadableStreamDefaultReader} reader
 * @param {(item: any) => unknown} take
 */
async function drain(reader, take) {
  for (let next; (next = await reader.read().catch(() => null)) && !next.done;) await take(next.value);
}
