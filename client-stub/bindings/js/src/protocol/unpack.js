// Unpacks a chunk of tiles. `protocol/src/tiles/packing.rs` explains the model, and `coder.rs` the arithmetic coding.

import { ProtocolError } from "./codec.js";
import { CHUNK_SIDE, CHUNK_SQUARES, LAYERS_MAX } from "./vocabulary.js";

/** @typedef {{no: number, yes: number}} Odds How often a decision has gone each way so far. */

const U32_MAX = 2 ** 32 - 1;

/**
 * The planes of a chunk: one for each layer, and then the footings.
 * @param {Uint8Array} bytes
 */
export function unpack(bytes) {
  const model = new Model(new Decoder(bytes));
  return Array.from({ length: model.number(LAYERS_MAX) + 1 }, () => model.plane());
}

/** @returns {Odds} */
function evenOdds() {
  return { no: 0, yes: 0 };
}

function malformed() {
  return new ProtocolError("a chunk cannot be unpacked");
}

class Decoder {
  #low = 0;
  #high = U32_MAX;
  #number = 0;
  #bytes;
  #offset = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    while (this.#offset < 4) this.#readByte();
  }

  /** @param {Odds} odds */
  decide(odds) {
    const split =
      this.#low + Math.floor(((this.#high - this.#low) * (2 * odds.yes + 1)) / (2 * (odds.yes + odds.no) + 2));
    const isYes = this.#number <= split;
    if (isYes) this.#high = split;
    else this.#low = split + 1;
    odds[isYes ? "yes" : "no"]++;
    while (this.#low >>> 24 === this.#high >>> 24) {
      this.#low = (this.#low << 8) >>> 0;
      this.#high = ((this.#high << 8) | 0xff) >>> 0;
      this.#readByte();
    }
    return isYes;
  }

  #readByte() {
    this.#number = ((this.#number << 8) | (this.#bytes[this.#offset++] ?? 0)) >>> 0;
  }
}

class Model {
  #decoder;
  /** Whether a number has more than so many bits after its first. */
  #lengths = Array.from({ length: 33 }, evenOdds);
  /** Where the last plane of several values differs from its neighbour. */
  #borders = new Uint8Array(CHUNK_SQUARES);

  /** @param {Decoder} decoder */
  constructor(decoder) {
    this.#decoder = decoder;
  }

  /**
   * Elias's gamma code of one more than the number.
   * @param {number} most
   */
  number(most) {
    let [length, read] = [0, 1];
    while (this.#decoder.decide(this.#lengths[length])) if (++length === this.#lengths.length) throw malformed();
    for (; length > 0; length--) read = 2 * read + Number(this.#decoder.decide(evenOdds()));
    if (read - 1 > most) throw malformed();
    return read - 1;
  }

  plane() {
    let last = -1;
    const nextValue = () => (last += 1 + this.number(U32_MAX - last - 1));
    const palette = Array.from({ length: this.number(CHUNK_SQUARES - 1) + 1 }, nextValue);
    if (palette.length === 1) return new Uint32Array(CHUNK_SQUARES).fill(last);
    const indices = new Uint32Array(CHUNK_SQUARES);
    const guessing = Array.from({ length: 12 }, () => [evenOdds(), evenOdds(), evenOdds()]);
    /** @type {Odds[]} */
    const spelling = [];
    for (let square = 0; square < CHUNK_SQUARES; square++) {
      const [left, above, corner] = neighbours(indices, square);
      const shape = left === above ? 0 : 1 + Number(left === corner);
      const odds = guessing[4 * shape + 2 * Number(left === 0) + this.#borders[square]];
      const guesses = [left, above, left + 1];
      const guessed = guesses.find(
        (guess, turn) => guess < palette.length && guesses.indexOf(guess) === turn && this.#decoder.decide(odds[turn]),
      );
      indices[square] = guessed ?? this.#spell(spelling, palette.length);
      this.#borders[square] = Number(indices[square] !== left);
    }
    return indices.map((index) => palette[index]);
  }

  /**
   * An index bit by bit from the highest, each with odds for the bits before it.
   * @param {Odds[]} odds
   * @param {number} count
   */
  #spell(odds, count) {
    const leaves = 2 ** (32 - Math.clz32(count - 1));
    let node = 1;
    while (node < leaves) node = 2 * node + Number(this.#decoder.decide((odds[node] ??= evenOdds())));
    if (node - leaves >= count) throw malformed();
    return node - leaves;
  }
}

/**
 * The indices to the left, above, and above that to the left. On the top and left sides, one stands for all three.
 * @param {Uint32Array} indices
 * @param {number} square
 */
function neighbours(indices, square) {
  const [left, above] = [indices[square - 1] ?? 0, indices[square - CHUNK_SIDE]];
  if (square < CHUNK_SIDE) return [left, left, left];
  if (square % CHUNK_SIDE === 0) return [above, above, above];
  return [left, above, indices[square - CHUNK_SIDE - 1]];
}
