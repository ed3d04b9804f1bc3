// The protocol's streams, on WebSocket. Each message is a channel's number, and then more of that stream.

import { joined, utf8 } from "../protocol/codec.js";
import { PREAMBLE } from "../protocol/messages.js";

/** @import { Receiver } from "./transport.js" */

const [CONTROL, VIEW, NEW_VIEW] = [0, 1, 2];
/** A close code is this plus the protocol's reason. */
const FIRST_CLOSE_CODE = 4000;
const NORMAL_CLOSURE = 1000;

export class SocketTransport {
  name = /** @type {const} */ ("WebSocket");
  #url;
  #socket;
  /** @type {Promise<{code: number, text: string}>} */
  #closed;
  /** @type {Uint8Array[]} What came before `run`. */
  #early = [];
  /** @type {(message: Uint8Array) => void} */
  #take = (message) => void this.#early.push(message);

  /**
   * @param {URL} page
   * @param {typeof WebSocket} Socket
   */
  constructor(page, Socket) {
    this.#url = new URL("ws", page);
    this.address = this.#url.href.replace(/^http/, "ws");
    const socket = (this.#socket = new Socket(this.address));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.write(PREAMBLE);
    // A close follows. In Node, an error that nobody listens for ends the process.
    socket.onerror = () => {};
    this.#closed = new Promise((resolve) => {
      socket.onclose = ({ code, reason }) => resolve({ code: Math.max(0, code - FIRST_CLOSE_CODE), text: reason });
    });
    this.ready = new Promise((resolve, reject) => {
      socket.onmessage = ({ data }) => resolve(typeof data !== "string" && this.#take(new Uint8Array(data)));
      this.#closed.then(({ code }) => (code ? resolve(undefined) : reject(new Error("the socket was lost"))));
    });
  }

  /** @param {Receiver} receiver */
  run(receiver) {
    this.#take = (message) => {
      const [channel, bytes] = [message[0], message.subarray(1)];
      if (channel === CONTROL) receiver.onControl(bytes);
      else if (channel === VIEW || channel === NEW_VIEW) receiver.onView(bytes, channel === NEW_VIEW);
    };
    for (const message of this.#early.splice(0)) this.#take(message);
    return this.#closed;
  }

  async binding() {
    const { hostname, port, protocol } = this.#url;
    const dialled = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
    return new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(`coldflame websocket\0${dialled}`)));
  }

  /** @param {Uint8Array} bytes */
  write(bytes) {
    if (this.#socket.readyState === this.#socket.OPEN) this.#socket.send(joined([Uint8Array.of(CONTROL), bytes]));
  }

  close() {
    this.#socket.close(NORMAL_CLOSURE);
  }
}
