// One epoch's frames, in order, from its stream and from the datagrams that repeat them.

import { Backlog, ProtocolError, Reader, joined } from "./codec.js";
import { readRecords } from "./records.js";
import { FRAME_BYTES_MAX, MESSAGE_BYTES_MAX, PART_BYTES_MAX } from "./vocabulary.js";

/** @import { FrameRecord } from "./records.js" */
/** @typedef {{number: number, tick: number, clockMs: number, records: FrameRecord[]}} Frame */

export class ViewStream {
  /** @type {number | null} Known once the header has arrived. */
  epoch = null;
  #backlog = new Backlog();
  /** @type {Uint8Array[]} */
  #parts = [];
  #partsBytes = 0;
  /** The number of the frame that the stream is in, which datagrams may have overtaken. */
  #streamNumber = 0;
  #nextNumber = 0;
  #tick = 0;
  #clockMs = 0;

  /**
   * Gives the new frames that these bytes of the stream complete.
   * @param {Uint8Array} chunk
   */
  feed(chunk) {
    this.#backlog.push(chunk);
    /** @type {Frame[]} */
    const frames = [];
    if (this.epoch === null && !this.#readHeader()) return frames;
    for (let part; (part = this.#backlog.next(readPart));) {
      if (part.bytes.length > 0) this.#parts.push(part.bytes);
      this.#partsBytes += part.bytes.length;
      if (this.#partsBytes > FRAME_BYTES_MAX) throw new ProtocolError("a frame is too large");
      if (part.more) continue;
      if (this.#streamNumber++ === this.#nextNumber) frames.push(this.#accept(joined(this.#parts)));
      [this.#parts, this.#partsBytes] = [[], 0];
    }
    return frames;
  }

  /**
   * Gives the frames that a datagram is the first to bring.
   * @param {Uint8Array} datagram
   */
  feedDatagram(datagram) {
    const reader = new Reader(datagram);
    /** @type {Frame[]} */
    const frames = [];
    if (reader.uint() !== this.epoch) return frames;
    for (let number = reader.uint(); !reader.isDone; number++) {
      const { bytes, more } = readPart(reader);
      if (more) throw new ProtocolError("a datagram holds part of a frame");
      if (number === this.#nextNumber) frames.push(this.#accept(bytes));
    }
    return frames;
  }

  #readHeader() {
    const bytes = this.#backlog.next((reader) => {
      const length = reader.uint();
      if (length > MESSAGE_BYTES_MAX) throw new ProtocolError(`a view's header claims ${length} bytes`);
      return reader.take(length);
    });
    if (!bytes) return false;
    const header = new Reader(bytes);
    this.epoch = header.uint();
    this.#streamNumber = this.#nextNumber = header.uint();
    this.#tick = header.uint();
    this.#clockMs = header.uint();
    return true;
  }

  /**
   * @param {Uint8Array} bytes
   * @returns {Frame}
   */
  #accept(bytes) {
    const frame = new Reader(bytes);
    this.#tick += frame.uint();
    this.#clockMs += frame.uint();
    return { number: this.#nextNumber++, tick: this.#tick, clockMs: this.#clockMs, records: readRecords(frame) };
  }
}

/** @param {Reader} reader */
function readPart(reader) {
  const prefix = reader.uint();
  const length = Math.floor(prefix / 2);
  if (length > PART_BYTES_MAX) throw new ProtocolError(`a part of a frame claims ${length} bytes`);
  return { bytes: reader.take(length), more: prefix % 2 === 1 };
}
