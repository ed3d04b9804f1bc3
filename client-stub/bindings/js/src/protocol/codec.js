// The protocol's values, to and from bytes.

/** Bytes that are not what the protocol allows. */
export class ProtocolError extends Error {}

/** The bytes end inside a value. On a stream, more may yet come. */
class CutShort extends ProtocolError {}

const utf8Decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const utf8Encoder = new TextEncoder();

/** @typedef {{x: number, z: number, speed: number, heading: number | null}} Placement */

export class Reader {
  #bytes;
  offset = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get isDone() {
    return this.offset === this.#bytes.length;
  }

  /** @param {number} length */
  take(length) {
    if (length > this.#bytes.length - this.offset) throw new CutShort("a value is cut short");
    return this.#bytes.subarray(this.offset, (this.offset += length));
  }

  u8() {
    if (this.isDone) throw new CutShort("a value is cut short");
    return this.#bytes[this.offset++];
  }

  /** @param {number} length Of a little-endian number, in bytes. */
  fixed(length) {
    return this.take(length).reduceRight((sum, byte) => sum * 256 + byte, 0);
  }

  bool() {
    const byte = this.u8();
    if (byte > 1) throw new ProtocolError(`${byte} is not a bool`);
    return byte === 1;
  }

  /** All 64 bits of a `uint`. */
  wideUint() {
    const first = this.u8();
    if (first < 251) return BigInt(first);
    if (first > 253) throw new ProtocolError(`no number starts with ${first}`);
    return this.take(2 << (first - 251)).reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
  }

  /** A `uint` as a number. No id or tick reaches 2⁵³: at a million a second, that takes centuries. */
  uint() {
    if (this.#bytes[this.offset] < 251) return this.u8();
    const value = Number(this.wideUint());
    if (!Number.isSafeInteger(value)) throw new ProtocolError("a number is too large");
    return value;
  }

  int() {
    const folded = this.uint();
    return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
  }

  bytes() {
    return this.take(this.uint());
  }

  text() {
    const bytes = this.bytes();
    try {
      return utf8Decoder.decode(bytes);
    } catch {
      throw new ProtocolError("a text is not UTF-8");
    }
  }

  /**
   * A member of a one-byte set: its name, or its code if it comes from a later release.
   * @param {readonly string[]} names
   * @returns {string | number}
   */
  member(names) {
    const code = this.u8();
    return names[code] ?? code;
  }

  /**
   * A count, and then that many items.
   * @template T
   * @param {() => T} read
   */
  list(read) {
    const items = [];
    for (let left = this.uint(); left > 0; left--) items.push(read());
    return items;
  }

  point() {
    return { x: this.int(), z: this.int() };
  }

  /** @returns {Placement} */
  placement() {
    return { x: this.int(), z: this.int(), speed: this.uint(), heading: this.bool() ? this.u8() : null };
  }
}

export class Writer {
  /** @type {number[]} */
  #bytes = [];

  /** @param {number} byte */
  u8(byte) {
    this.#bytes.push(byte);
    return this;
  }

  /** @param {Uint8Array} bytes */
  raw(bytes) {
    for (const byte of bytes) this.#bytes.push(byte);
    return this;
  }

  /** @param {number | bigint} value */
  uint(value) {
    if (value < 251) return this.u8(Number(value));
    const size = value < 2 ** 16 ? 0 : value < 2 ** 32 ? 1 : 2;
    this.u8(251 + size);
    for (let left = 2 << size, rest = BigInt(value); left > 0; left--, rest >>= 8n) this.u8(Number(rest & 255n));
    return this;
  }

  /** @param {number} value */
  int(value) {
    return this.uint(value >= 0 ? 2 * value : -2 * value - 1);
  }

  /** @param {Uint8Array} bytes */
  bytes(bytes) {
    return this.uint(bytes.length).raw(bytes);
  }

  /** @param {string} text */
  text(text) {
    return this.bytes(utf8(text));
  }

  /** @param {Placement} placement */
  placement({ x, z, speed, heading }) {
    this.int(x).int(z).uint(speed);
    return heading === null ? this.u8(0) : this.u8(1).u8(heading);
  }

  finish() {
    return Uint8Array.from(this.#bytes);
  }
}

/** What has arrived of a stream and has not been read yet. */
export class Backlog {
  /** @type {Uint8Array} */
  #bytes = new Uint8Array();

  /** @param {Uint8Array} chunk */
  push(chunk) {
    this.#bytes = this.#bytes.length === 0 ? chunk : joined([this.#bytes, chunk]);
  }

  /**
   * Reads one item, or reads nothing and gives null if not all of it has arrived.
   * @template T
   * @param {(reader: Reader) => T} read
   */
  next(read) {
    if (this.#bytes.length === 0) return null;
    const reader = new Reader(this.#bytes);
    try {
      const item = read(reader);
      this.#bytes = this.#bytes.subarray(reader.offset);
      return item;
    } catch (error) {
      if (error instanceof CutShort) return null;
      throw error;
    }
  }
}

/** @param {Uint8Array[]} pieces */
export function joined(pieces) {
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    whole.set(piece, offset);
    offset += piece.length;
  }
  return whole;
}

/** @param {string} text */
export function utf8(text) {
  return utf8Encoder.encode(text);
}

/** @param {string} hex */
export function fromHex(hex) {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** @param {Uint8Array} bytes */
export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
