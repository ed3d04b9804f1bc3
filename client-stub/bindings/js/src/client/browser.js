// What a browser keeps between visits: keys in local storage, and assets in IndexedDB.

import { AssetCache } from "./cache.js";
import { KEY_DIGITS, PKCS8_HEADER, randomKey } from "./identity.js";

/**
 * @typedef {object} Platform What differs between a browser and Node.
 * @property {typeof WebSocket} WebSocket
 * @property {(page: URL, name: string, folder?: string) => Promise<string>} loadKey One that no other server knows.
 * @property {(name: string) => Promise<Uint8Array<ArrayBuffer> | undefined>} readCache
 * @property {(name: string, bytes: Uint8Array) => Promise<unknown>} writeCache
 */

const OWN_KEY = "coldflame.identity";
/** Followed by a name: a key that was brought for it. The browser's own key stays, as it may own other names. */
const BROUGHT_KEY = "coldflame.brought.";

const cache = new AssetCache();

/** @type {Platform} */
export const browser = {
  get WebSocket() {
    return WebSocket;
  },
  loadKey,
  readCache: (name) => cache.read(name),
  writeCache: (name, bytes) => cache.write(name, bytes),
};

/**
 * Loads the name's key: one that was brought for it, or else the browser's own, which is made on first use. Throws if
 * the browser cannot keep one: a name won with a key that is then forgotten would be lost for good.
 * @param {URL} page
 * @param {string} name
 * @returns {Promise<string>}
 */
export async function loadKey(page, name) {
  const slot = scoped(page, OWN_KEY);
  const load = () => {
    const text = localStorage.getItem(slot) ?? JSON.stringify({ privateKey: PKCS8_HEADER + randomKey() });
    localStorage.setItem(slot, text);
    return JSON.parse(text).privateKey.slice(PKCS8_HEADER.length, PKCS8_HEADER.length + KEY_DIGITS);
  };
  // Two tabs that open together must not make a key each. A page on plain HTTP has no locks.
  const own = navigator.locks ? await navigator.locks.request(slot, load) : load();
  return localStorage.getItem(broughtSlot(page, name)) ?? own;
}

/**
 * Has the name use this key on that server from now on.
 * @param {URL} page
 * @param {string} name
 * @param {string} key
 */
export function keepKey(page, name, key) {
  localStorage.setItem(broughtSlot(page, name), key);
}

/**
 * @param {URL} page
 * @param {string} name Names that differ only in case or Unicode form are one.
 */
function broughtSlot(page, name) {
  return scoped(page, BROUGHT_KEY + name.normalize("NFKC").toUpperCase().toLowerCase().replace(/\s+/g, " "));
}

/**
 * A page that is hosted elsewhere may join many servers, and none may learn the key for another.
 * @param {URL} page
 * @param {string} slot
 */
function scoped(page, slot) {
  return page.origin === location.origin ? slot : `${page.origin} ${slot}`;
}
