// Pictures, sounds and maps' sheets, by the SHA-256 of their bytes. Each is fetched once, and then kept.

import { ProtocolError, fromHex, toHex } from "../protocol/codec.js";
import { ASSET_PIECE_BYTES, FETCHES_MAX } from "../protocol/vocabulary.js";
import { ASSET_BYTES_MAX } from "./limits.js";

/** @import { AssetPiece, ClientMessage } from "../protocol/messages.js" */
/** @import { Platform } from "./browser.js" */

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 *
 * @typedef {object} Download
 * @property {Bytes | null} bytes Null until the first piece has given the length.
 * @property {number} asked How far the pieces reach that have been asked for.
 * @property {number} received
 * @property {(bytes: Bytes) => void} resolve
 * @property {(error: Error) => void} reject
 */

/** What has been asked of the server, which a new session carries on with. */
export class Downloads {
  /** @type {Map<string, Download>} */
  #all = new Map();
  /** @type {((message: ClientMessage) => void) | null} */
  #send = null;
  #unanswered = 0;
  #isClosed = false;

  /**
   * @param {string} id
   * @returns {Promise<Bytes>}
   */
  fetch(id) {
    return new Promise((resolve, reject) => {
      this.#all.set(id, { bytes: null, asked: 0, received: 0, resolve, reject });
      if (this.#isClosed) this.close();
      else this.#ask();
    });
  }

  /** @param {((message: ClientMessage) => void) | null} send A new session's, or null between sessions. */
  attach(send) {
    [this.#send, this.#unanswered, this.#isClosed] = [send, 0, false];
    for (const download of this.#all.values()) download.asked = download.received;
    this.#ask();
  }

  /** @param {AssetPiece} piece */
  receive({ id: digest, offset, total, bytes }) {
    this.#unanswered--;
    const id = toHex(digest);
    const download = this.#all.get(id);
    if (download && (total === 0 || total > ASSET_BYTES_MAX)) {
      this.#all.delete(id);
      download.reject(new Error(total ? `the asset ${id} is too large` : `the server has no asset ${id}`));
    } else if (download?.received === offset) {
      download.bytes ??= new Uint8Array(total);
      if (total !== download.bytes.length || bytes.length !== Math.min(ASSET_PIECE_BYTES, total - offset)) {
        throw new ProtocolError("a piece of an asset has the wrong length");
      }
      download.bytes.set(bytes, offset);
      download.received += bytes.length;
      if (download.received === total) {
        this.#all.delete(id);
        download.resolve(download.bytes);
      }
    }
    this.#ask();
  }

  close() {
    this.#isClosed = true;
    for (const [id, { reject }] of this.#all) reject(new Error(`the client closed before the asset ${id} had come`));
    this.#all.clear();
  }

  /** A piece of each in turn, so that a long piece of music does not hold up the pictures. */
  #ask() {
    // An entry that is set again is visited again, last.
    for (const [id, download] of this.#all) {
      if (!this.#send || this.#unanswered >= FETCHES_MAX) return;
      if (download.asked >= (download.bytes?.length ?? 1)) continue;
      this.#send({ kind: "fetch", id: fromHex(id), offset: download.asked });
      download.asked += ASSET_PIECE_BYTES;
      this.#unanswered++;
      this.#all.delete(id);
      this.#all.set(id, download);
    }
  }
}

/** Each method gives the same promise for the same id, unless that has failed. */
export class Assets {
  /** How many have come from the server, and how many from the cache. */
  counts = { fetched: 0, cached: 0 };
  /** @type {Map<string, Promise<any>>} */
  #known = new Map();
  #downloads;
  #cache;
  #origin;

  /**
   * @param {Downloads} downloads
   * @param {Pick<Platform, "readCache" | "writeCache">} cache
   * @param {string} origin The server's.
   */
  constructor(downloads, cache, origin) {
    this.#downloads = downloads;
    this.#cache = cache;
    this.#origin = origin;
  }

  /**
   * @param {string} id
   * @returns {Promise<Bytes>} They are shared, so copy them before a call that takes the buffer away.
   */
  bytes(id) {
    return this.#once(id, () => this.#load(id));
  }

  /**
   * @param {string} id
   * @returns {Promise<any>}
   */
  json(id) {
    return this.#once(`json ${id}`, async () => JSON.parse(new TextDecoder().decode(await this.bytes(id))));
  }

  /**
   * A URL for an `<img>`, an `<audio>` or a game library's loader.
   * @param {string} id
   * @returns {Promise<string>}
   */
  url(id) {
    return this.#once(`url ${id}`, async () => {
      const bytes = await this.bytes(id);
      // Browsers tell other formats by their bytes. An SVG in a blob, if opened in a tab, would run as this origin.
      const isMarkup = /^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 256)));
      if (isMarkup) return `data:image/svg+xml,${encodeURIComponent(new TextDecoder().decode(bytes))}`;
      return URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    });
  }

  /**
   * A picture that is ready to draw. Only in a browser.
   * @param {string} id
   * @returns {Promise<HTMLImageElement>}
   */
  image(id) {
    return this.#once(`image ${id}`, async () => {
      const image = Object.assign(new Image(), { src: await this.url(id) });
      await image.decode();
      return image;
    });
  }

  /**
   * @template T
   * @param {string} key
   * @param {() => Promise<T>} make
   * @returns {Promise<T>}
   */
  #once(key, make) {
    const known = this.#known.get(key);
    if (known) return known;
    const made = make();
    this.#known.set(key, made);
    made.catch(() => this.#known.delete(key));
    return made;
  }

  /** @param {string} id */
  async #load(id) {
    if (!/^[0-9a-f]{64}$/.test(id)) throw new TypeError(`"${id}" is not an asset's id, which has 64 hex digits`);
    // On plain HTTP no hash can be checked, so what one server sent is not believed for another.
    const name = crypto.subtle ? id : `${this.#origin} ${id}`;
    const cached = await this.#cache.readCache(name).catch(() => undefined);
    if (cached && (await matches(cached, id))) {
      this.counts.cached++;
      return cached;
    }
    const bytes = await this.#downloads.fetch(id);
    if (!(await matches(bytes, id))) throw new Error(`the server sent other bytes for the asset ${id}`);
    this.counts.fetched++;
    // A game plays on without a cache, as in a private window or on a full disk.
    await this.#cache.writeCache(name, bytes).catch(() => {});
    return bytes;
  }
}

/**
 * @param {Bytes} bytes
 * @param {string} id
 */
async function matches(bytes, id) {
  return !crypto.subtle || toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))) === id;
}
