// The page's words for the protocol's codes.

import { resolveLook } from "../coldflame/protocol/looks.js";
import { UNIT } from "../coldflame/protocol/vocabulary.js";
import { isolated } from "../text.js";

/** @import { Ending } from "../coldflame/client/session.js" */
/** @import { Entity, Replica, Thing } from "../coldflame/protocol/replica.js" */

/** @param {Record<string, string>} words */
const table = (words) => /** @type {Map<unknown, string>} */ (new Map(Object.entries(words)));

const SPEECH = table({
  STUCK: "The lever springs right back.",
  ANNOUNCE_WOLFGANG_NOTEAM: "A fine pep talk, and nobody to hear it.",
});

const REFUSALS = table({
  "too-far": "That is too far away.",
  broken: "That torch is broken. Only its neighbours can turn it.",
  cooldown: "That torch has only just been turned.",
  "not-a-coach": "Only a coach has a whistle.",
  gone: "It is no longer there.",
  unseen: "You cannot see that from here.",
  "wrong-kind": "You cannot do that to it.",
  "too-fast": "Not so fast.",
  dead: "You have fallen.",
  "too-many-followers": "You have all the followers that you can lead.",
  taken: "That one follows somebody else.",
  "too-long": "That is too long to send.",
  "bad-text": "That message has characters that cannot be sent.",
  paused: "The world is paused.",
  stale: "The world changed before that arrived, so it was not done.",
  unsupported: "This server does not know how to do that.",
  declined: "You cannot do that now.",
  blocked: "A wall is in the way.",
  "bad-arguments": "That is not what the action takes.",
  fault: "That went wrong on the server, and nothing was changed.",
  "outcome-unknown": "The connection was lost, so it is unknown whether that was done. Look before you repeat it.",
});

const ENDINGS = table({
  unreachable: "The server is out of reach",
  lost: "The connection was lost",
  shutdown: "The server has shut down",
  "wrong-version": "The server is of another version; reload the page",
  full: "The server is full",
  "wrong-password": "That is not the server's password",
  "name-taken":
    "That name belongs to another player, or to you in another browser. Choose another, or bring its key from that browser",
  "bad-name": "That name cannot be used",
  "unknown-character": "This world has no such character",
  banned: "You are banned from this server",
  "not-allowed": "You are not on this server's list of players",
  kicked: "An operator has sent you away",
  replaced: "You have joined from another tab or device",
  "too-slow": "The connection could not keep up",
  flooding: "This page sent too much, too quickly",
  "protocol-error": "This page and the server did not understand each other",
  "timed-out": "The server stopped hearing from you",
  busy: "The server is busy",
  "bad-ticket": "This server needs a ticket",
  idle: "You were idle for too long",
  moved: "Your character is in another world",
});

/** With these the server's own words say all that ours do, and more: who, why, or for how long. */
const TOLD_BY_SERVER = new Set([
  "bad-name",
  "unknown-character",
  "banned",
  "not-allowed",
  "kicked",
  "busy",
  "bad-ticket",
]);
/** With these the words are a detail. With the rest they only repeat ours. */
const WITH_DETAIL = new Set(["unreachable", "wrong-version", "protocol-error"]);

export const COACHING = "followers near you hit twice as hard, and other players gain sanity";
export const NO_STORAGE = "This browser cannot keep the key that owns your name. Let this site store data.";

/** @param {string} key `SOME_KEY` or `some_key`. */
export function spelledOut(key) {
  return capitalised(key.toLowerCase().replaceAll("_", " "));
}

/** @param {string} text */
function capitalised(text) {
  return text.replace(/^./u, (first) => first.toUpperCase());
}

/**
 * Words of the server's as a sentence. What follows a colon may be an operator's own, in any script.
 * @param {string} text
 */
export function sentence(text) {
  const words = capitalised(text).replace(/(?<=: ).*/, isolated);
  return /\p{Sentence_Terminal}$/u.test(text) ? words : `${words}.`;
}

/** @param {string} key Or, from a mod, the words themselves. */
export function speechText(key) {
  return SPEECH.get(key) ?? (/^[A-Z0-9]+(_[A-Z0-9]+)+$/.test(key) ? spelledOut(key) : key);
}

/** @param {boolean} [isCoaching] */
export function whistleText(isCoaching) {
  return isCoaching ? `You are coaching: ${COACHING}.` : "You have stopped coaching.";
}

/** @param {string | number} refusal */
export function refusalText(refusal) {
  return REFUSALS.get(refusal) ?? `The server refused that (reason ${refusal}).`;
}

/** @param {Ending} ending */
export function endingText({ reason, text }) {
  const ours = ENDINGS.get(reason);
  if (text && (!ours || TOLD_BY_SERVER.has(String(reason)))) return sentence(text);
  return `${ours ?? "The server closed the connection"}${text && WITH_DETAIL.has(String(reason)) ? ` (${text})` : ""}.`;
}

/**
 * @param {Replica} replica
 * @param {string} prefab Or any word of a mod's that may be one. A word that is no identifier stays as it is.
 */
export function prefabTitle({ schema }, prefab) {
  return schema.looks.get(prefab)?.label || (/^[a-z0-9_]+$/.test(prefab) ? spelledOut(prefab) : prefab);
}

/**
 * @param {Replica} replica
 * @param {Thing} thing
 */
export function titleOf(replica, thing) {
  const { prefab, tags } = thing;
  if ("components" in thing && thing.components.name) return thing.components.name;
  const changed = "components" in thing && thing.components.restyle && resolveLook(replica.schema, thing).label;
  if (changed) return changed;
  const isCorpse = tags.includes("corpse") && prefab.endsWith("corpse") && !replica.schema.looks.get(prefab)?.label;
  return isCorpse ? `${prefabTitle(replica, prefab.replace(/corpse$/, ""))} corpse` : prefabTitle(replica, prefab);
}

/**
 * What an inspection tells.
 * @param {Entity} entity
 * @param {string} status The server's answer.
 */
export function factsOf(entity, status) {
  const { torch, health, buff, leader } = entity.components;
  return [
    torch && (String(torch.mode).startsWith("stuck") ? String(torch.mode).replace("-", " ") : torch.on ? "on" : "off"),
    health && `${Math.ceil(health.current / UNIT)} of ${Math.ceil(health.max / UNIT)} health`,
    leader !== undefined && "a follower",
    buff && `×${buff.damageMultiplier / UNIT} damage`,
    ...["hostile", "coaching", "eroding"].filter((tag) => entity.tags.includes(tag)),
    /^[A-Z_]+$/.test(status) ? spelledOut(status) : status,
  ].flatMap((fact) => (fact ? capitalised(fact) : []));
}
