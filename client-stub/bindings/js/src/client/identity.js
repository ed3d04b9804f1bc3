// The keys that own this browser's names. Storage is by origin, so each server gets a key of its own.

import { fromHex, toHex } from "../protocol/codec.js";

/**
 * @typedef {object} Identity
 * @property {string} secret 64 hex digits, as in a native client's key file.
 * @property {Uint8Array} publicKey
 * @property {(statement: BufferSource) => Promise<Uint8Array>} sign
 */

const STORAGE_KEY = "coldflame.identity";
/** Followed by a name: a secret that was brought for it. The browser's own key stays, as it may own other names. */
const BROUGHT_KEY = "coldflame.brought.";
const ALGORITHM = "Ed25519";
/** What comes before the secret in PKCS #8. */
const PKCS8_HEADER = "302e020100300506032b657004220420";
const SECRET_DIGITS = 64;

/**
 * Loads the name's key: one that was brought for it, or else the browser's own, which is made on first use. Throws if
 * the browser cannot keep one: a name won with a key that is then forgotten would be lost for good.
 * @param {string} name
 */
export async function loadIdentity(name) {
  // Two tabs that open together must not make a key each.
  const own = await navigator.locks.request(STORAGE_KEY, () => {
    const privateKey = PKCS8_HEADER + toHex(crypto.getRandomValues(new Uint8Array(SECRET_DIGITS / 2)));
    const text = localStorage.getItem(STORAGE_KEY) ?? JSON.stringify({ privateKey });
    localStorage.setItem(STORAGE_KEY, text);
    return JSON.parse(text).privateKey.slice(PKCS8_HEADER.length, PKCS8_HEADER.length + SECRET_DIGITS);
  });
  return identityOf(localStorage.getItem(broughtKey(name)) ?? own);
}

/**
 * Has the name use this key from now on.
 * @param {string} name
 * @param {string} secret
 */
export function keepSecret(name, secret) {
  localStorage.setItem(broughtKey(name), secret);
}

/**
 * The secret in what a player has pasted, if it is one.
 * @param {string} text
 */
export function parseSecret(text) {
  const digits = text.replace(/\s/g, "").toLowerCase();
  return digits.length === SECRET_DIGITS && /^[0-9a-f]+$/.test(digits) ? digits : null;
}

/**
 * @param {string} secret
 * @returns {Promise<Identity>}
 */
export async function identityOf(secret) {
  const key = await crypto.subtle.importKey("pkcs8", fromHex(PKCS8_HEADER + secret), ALGORITHM, true, ["sign"]);
  // Only this format gives the public half of a private key.
  const { x = "" } = await crypto.subtle.exportKey("jwk", key);
  return {
    secret,
    publicKey: Uint8Array.from(atob(x.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0)),
    sign: async (statement) => new Uint8Array(await crypto.subtle.sign(ALGORITHM, key, statement)),
  };
}

/** @param {string} name Names that differ only in case or Unicode form are one. */
function broughtKey(name) {
  return BROUGHT_KEY + name.normalize("NFKC").toUpperCase().toLowerCase().replace(/\s+/g, " ");
}
