// The key that owns this browser's names. Storage is by origin, so each server gets a key of its own.

import { fromHex, toHex } from "../protocol/codec.js";

/** @typedef {{publicKey: Uint8Array, sign: (statement: BufferSource) => Promise<Uint8Array>}} Identity */

const STORAGE_KEY = "coldflame.identity";
const ALGORITHM = "Ed25519";

/**
 * Loads the key, or makes and keeps one. Throws if the browser cannot: a name won with a key that is then
 * forgotten would be lost for good.
 * @returns {Promise<Identity>}
 */
export async function loadIdentity() {
  // Two tabs that open together must not make a key each.
  const kept = await navigator.locks.request(STORAGE_KEY, async () => {
    const text = localStorage.getItem(STORAGE_KEY) ?? JSON.stringify(await makeKeys());
    localStorage.setItem(STORAGE_KEY, text);
    return JSON.parse(text);
  });
  const privateKey = await crypto.subtle.importKey("pkcs8", fromHex(kept.privateKey), ALGORITHM, false, ["sign"]);
  return {
    publicKey: fromHex(kept.publicKey),
    sign: async (statement) => new Uint8Array(await crypto.subtle.sign(ALGORITHM, privateKey, statement)),
  };
}

async function makeKeys() {
  const pair = /** @type {CryptoKeyPair} */ (await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]));
  return {
    publicKey: toHex(new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey))),
    privateKey: toHex(new Uint8Array(await crypto.subtle.exportKey("pkcs8", pair.privateKey))),
  };
}
