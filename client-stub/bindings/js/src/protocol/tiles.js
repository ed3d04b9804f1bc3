// The ground of a zone: a grid of squares, each with a tile in every layer and a footing.

import { hashWords } from "./checksum.js";
import { ProtocolError } from "./codec.js";
import { unpack } from "./unpack.js";
import { CHUNKS_IN_VIEW_MAX, CHUNK_SIDE, CHUNK_SQUARES } from "./vocabulary.js";

/** @import { Point } from "./motion.js" */

/**
 * @typedef {{origin: Point, tileSize: number, width: number, height: number}} Grid Lengths are in thousandths.
 * @typedef {{solid: boolean, opaque: boolean, speed: number}} Footing The speed is in hundredths of a walker's own.
 * @typedef {{column: number, row: number, layer: number, tile: number, footing: number}} SquareEdit
 *
 * @typedef {object} Chunk 16 by 16 squares, kept by rows. It is replaced, never changed.
 * @property {number} column In chunks, as is the row.
 * @property {number} row
 * @property {Uint32Array[]} layers Up to the last that has a tile here.
 * @property {Footing[]} footings
 * @property {number} hash
 */

const [SOLID, OPAQUE] = [256, 512];
/** @type {Footing[]} By their numbers on the wire. */
const FOOTINGS = Array.from({ length: 1024 }, (_, number) =>
  Object.freeze({ solid: (number & SOLID) !== 0, opaque: (number & OPAQUE) !== 0, speed: number & 255 }),
);
const WALL = FOOTINGS[SOLID | OPAQUE | 100];

/** The chunks that a client has been sent. Where there is none, the ground is a bare wall. */
export class Tiles {
  /** @type {Map<number, Chunk>} */
  #chunks = new Map();

  /** @param {Grid} grid */
  constructor(grid) {
    this.grid = grid;
  }

  chunks() {
    return this.#chunks.values();
  }

  /**
   * @param {number} column In chunks, as is the row.
   * @param {number} row
   */
  chunk(column, row) {
    return this.#contains(column * CHUNK_SIDE, row * CHUNK_SIDE) ? this.#chunks.get(keyOf(column, row)) : undefined;
  }

  /**
   * A global tile id as Tiled counts them, under its four bits for flips. 0 is no tile.
   * @param {number} layer
   * @param {number} column
   * @param {number} row
   */
  tile(layer, column, row) {
    return this.#chunkOf(column, row)?.layers[layer]?.[indexOf(column, row)] ?? 0;
  }

  /**
   * @param {number} column
   * @param {number} row
   */
  footing(column, row) {
    return this.#chunkOf(column, row)?.footings[indexOf(column, row)] ?? WALL;
  }

  /** @param {Point} point In thousandths. */
  squareAt({ x, z }) {
    const { origin, tileSize } = this.grid;
    return { column: Math.floor((x - origin.x) / tileSize), row: Math.floor((z - origin.z) / tileSize) };
  }

  checksum() {
    let sum = 0;
    for (const { hash } of this.chunks()) sum = (sum + hash) >>> 0;
    return sum;
  }

  /**
   * Replaces a chunk, or with no bytes forgets it.
   * @param {{column: number, row: number, packed: Uint8Array}} record
   */
  setChunk({ column, row, packed }) {
    if (!this.#contains(column * CHUNK_SIDE, row * CHUNK_SIDE))
      throw new ProtocolError("a chunk lies outside the grid");
    this.#chunks.delete(keyOf(column, row));
    if (packed.length === 0) return;
    if (this.#chunks.size >= CHUNKS_IN_VIEW_MAX) throw new ProtocolError("a view has too many chunks");
    const layers = unpack(packed);
    this.#put(column, row, layers, [...(layers.pop() ?? [])]);
  }

  /** @param {SquareEdit} edit */
  edit({ column, row, layer, tile, footing }) {
    const chunk = this.#chunkOf(column, row);
    if (!chunk) throw new ProtocolError("a square changed that is not in view");
    const layers = [...chunk.layers];
    while (layers.length <= layer) layers.push(new Uint32Array(CHUNK_SQUARES));
    layers[layer] = layers[layer].with(indexOf(column, row), tile);
    const footings = chunk.footings.map(
      ({ solid, opaque, speed }) => speed + (solid ? SOLID : 0) + (opaque ? OPAQUE : 0),
    );
    footings[indexOf(column, row)] = footing;
    this.#put(chunk.column, chunk.row, layers, footings);
  }

  /**
   * @param {number} column
   * @param {number} row
   * @param {Uint32Array[]} layers
   * @param {number[]} numbers Of the footings.
   */
  #put(column, row, layers, numbers) {
    if (numbers.some((number) => number >= FOOTINGS.length)) throw new ProtocolError("a footing has unknown bits");
    while (layers.at(-1)?.every((tile) => tile === 0)) layers.pop();
    const footings = numbers.map((number) => FOOTINGS[number]);
    const hash = hashWords([[column, row], ...layers, numbers]);
    this.#chunks.set(keyOf(column, row), { column, row, layers, footings, hash });
  }

  /**
   * @param {number} column
   * @param {number} row
   */
  #chunkOf(column, row) {
    if (!this.#contains(column, row)) return undefined;
    return this.#chunks.get(keyOf(Math.floor(column / CHUNK_SIDE), Math.floor(row / CHUNK_SIDE)));
  }

  /**
   * @param {number} column
   * @param {number} row
   */
  #contains(column, row) {
    return column >= 0 && row >= 0 && column < this.grid.width && row < this.grid.height;
  }
}

/** @type {(column: number, row: number) => number} A grid has at most 4,096 chunks each way. */
const keyOf = (column, row) => row * 4096 + column;

/** @type {(column: number, row: number) => number} */
const indexOf = (column, row) => (row % CHUNK_SIDE) * CHUNK_SIDE + (column % CHUNK_SIDE);
