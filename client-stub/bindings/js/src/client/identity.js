// The keys that own a player's names, and how a join proves that it has one.

import { fromHex, toHex } from "../protocol/codec.js";
import { joinStatement } from "../protocol/messages.js";
import { SHOWS_SECRET } from "../protocol/vocabulary.js";

/** @import { Transport } from "./transport.js" */

/**
 * @typedef {object} Identity
 * @property {string} key An Ed25519 secret in 64 hex digits, as in a native client's key file.
 * @property {boolean} isPrivate Whether it may be in use elsewhere, so that this server must never see it.
 */

const ALGORITHM = "Ed25519";
/** What comes before the secret in PKCS #8. */
export const PKCS8_HEADER = "302e020100300506032b657004220420";
export const KEY_DIGITS = 64;
const SIGNATURE_BYTES = 64;

export function randomKey() {
  return toHex(crypto.getRandomValues(new Uint8Array(KEY_DIGITS / 2)));
}

/**
 * The key in what a player has pasted, if it is one.
 * @param {string} text
 */
export function parseKey(text) {
  const digits = text.replace(/\s/g, "").toLowerCase();
  return digits.length === KEY_DIGITS && /^[0-9a-f]+$/.test(digits) ? digits : null;
}

/** Whether the platform has Ed25519. A page on plain HTTP has no WebCrypto at all. */
export function canSign() {
  return signingKey("00".repeat(KEY_DIGITS / 2)).then(
    () => true,
    () => false,
  );
}

/**
 * The fields by which a Join proves who it is from. On WebSocket, a key that is this server's alone is simply shown:
 * that needs no WebCrypto, and works behind a proxy whose name the server does not know.
 * @param {Identity} identity
 * @param {Transport} transport
 * @param {Uint8Array} nonce
 * @param {string} name
 */
export async function prove({ key, isPrivate }, transport, nonce, name) {
  if (transport.name === "WebSocket" && !isPrivate) {
    return { publicKey: fromHex(key), signature: new Uint8Array(SIGNATURE_BYTES), features: SHOWS_SECRET };
  }
  const signer = await signingKey(key);
  const statement = joinStatement(await transport.binding(), nonce, name);
  // Only this format gives the public half of a private key.
  const { x = "" } = await crypto.subtle.exportKey("jwk", signer);
  return {
    publicKey: Uint8Array.from(atob(x.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0)),
    signature: new Uint8Array(await crypto.subtle.sign(ALGORITHM, signer, statement)),
    features: 0,
  };
}

/** @param {string} key */
async function signingKey(key) {
  return crypto.subtle.importKey("pkcs8", fromHex(PKCS8_HEADER + key), ALGORITHM, true, ["sign"]);
}
