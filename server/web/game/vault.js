// How a vault's puzzle stands, and what a player who is at one is told.

import { distance } from "../coldflame/protocol/motion.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";

/** @import { Entity, Replica } from "../coldflame/protocol/replica.js" */

/** The floor's corners, and a step more. */
const NEAR = 14 * UNIT;

/**
 * The tag `solved` stays until the vault is set anew, though its torches can be put out before that.
 * @param {Replica} replica
 * @param {Entity} vault
 */
export function vaultState(replica, vault) {
  const torches = [...replica.entities.values()].flatMap(({ components: { parent, torch } }) =>
    torch && parent === vault.id ? torch : [],
  );
  const [lit, isSolved] = [torches.filter(({ on }) => on).length, vault.tags.includes("solved")];
  return { lit, torches: torches.length, isSolved, isAlight: isSolved && lit === torches.length };
}

/**
 * Empty unless the player is at a vault.
 * @param {Replica} replica
 * @param {Entity} me
 */
export function vaultHint(replica, me) {
  const here = replica.placement(me);
  const vault = [...replica.entities.values()].find(
    (entity) => entity.tags.includes("vault") && distance(here, replica.placement(entity)) < NEAR,
  );
  if (!vault) return "";
  const { lit, torches, isSolved } = vaultState(replica, vault);
  if (isSolved) return "The vault is solved! It will soon be set anew.";
  return `Vault: ${lit} of ${torches} torches lit. Light them all. Using one also turns those that are joined to it.`;
}
