// A browser's cache of assets, in IndexedDB. Each edit of a picture is a new asset, so the long unused make room.

import { CACHE_BYTES_MAX, CACHE_OPEN_TIMEOUT_MS } from "./limits.js";

/** @typedef {{name: string, size: number, usedAtMs: number}} Use */

/** Uses are kept apart, so that noting one neither reads nor writes the bytes. */
const [ASSETS, USES] = ["assets", "uses"];

export class AssetCache {
  /** @type {Promise<IDBDatabase> | undefined} */
  #database;
  #bytesMax;

  constructor(bytesMax = CACHE_BYTES_MAX) {
    this.#bytesMax = bytesMax;
  }

  /**
   * @param {string} name
   * @returns {Promise<Uint8Array<ArrayBuffer> | undefined>}
   */
  async read(name) {
    const [assets, uses] = await this.#stores();
    const bytes = await outcome(assets.get(name));
    if (bytes) uses.put({ name, size: bytes.length, usedAtMs: Date.now() });
    return bytes;
  }

  /**
   * @param {string} name
   * @param {Uint8Array} bytes
   */
  async write(name, bytes) {
    const [assets, uses] = await this.#stores();
    /** @type {Use[]} */
    const all = await outcome(uses.getAll());
    let total = bytes.length;
    for (const use of all.sort((a, b) => b.usedAtMs - a.usedAtMs)) {
      total += use.size;
      if (total > this.#bytesMax) for (const store of [assets, uses]) store.delete(use.name);
    }
    uses.put({ name, size: bytes.length, usedAtMs: Date.now() });
    await outcome(assets.put(bytes, name));
  }

  /** In one transaction, so that tabs cannot get in each other's way. */
  async #stores() {
    this.#database ??= new Promise((resolve, reject) => {
      const request = indexedDB.open("coldflame-assets", 1);
      request.onupgradeneeded = () => {
        request.result.createObjectStore(ASSETS);
        request.result.createObjectStore(USES, { keyPath: "name" });
      };
      outcome(request).then(resolve, reject);
      setTimeout(reject, CACHE_OPEN_TIMEOUT_MS);
    });
    const transaction = (await this.#database).transaction([ASSETS, USES], "readwrite", { durability: "relaxed" });
    return [transaction.objectStore(ASSETS), transaction.objectStore(USES)];
  }
}

/**
 * @param {IDBRequest} request
 * @returns {Promise<any>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
