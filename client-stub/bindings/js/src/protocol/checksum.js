// The hashes that a view's checksums add up.

const [FNV_START, FNV_PRIME] = [0x811c9dc5, 16777619];

/**
 * 32-bit FNV-1a, then MurmurHash3's finaliser.
 * @param {Uint8Array} bytes
 */
export function hash(bytes) {
  let h = FNV_START;
  for (const byte of bytes) h = Math.imul(h ^ byte, FNV_PRIME);
  return finished(h);
}

/**
 * The same on whole words, with a rotation that carries their top bits into the rest.
 * @param {Iterable<number>[]} lists
 */
export function hashWords(lists) {
  let h = FNV_START;
  for (const words of lists) for (const word of words) h = Math.imul(((h << 5) | (h >>> 27)) ^ word, FNV_PRIME);
  return finished(h);
}

/** @param {number} h */
function finished(h) {
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return (h ^ (h >>> 16)) >>> 0;
}
