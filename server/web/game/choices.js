// What the player can do to an entity.

/** @import { Action } from "../protocol/messages.js" */
/** @import { Entity, Replica } from "../protocol/replica.js" */

/**
 * @typedef {object} Choice
 * @property {string} label
 * @property {Action} action
 * @property {{entity: number, range: number}} [reach] What the player must first be near to, and how near.
 */

/**
 * @param {Replica} replica
 * @param {Entity} entity
 * @returns {Choice[]}
 */
export function choicesFor(replica, { id, tags, components }) {
  const { interact = 0, attack = 0 } = replica.private.ranges ?? {};
  /** @type {(label: string, kind: "use" | "recruit" | "attack", range: number) => Choice} */
  const choice = (label, kind, range) => ({ label, action: { kind, entity: id }, reach: { entity: id, range } });
  const isFree = components.leader === undefined;
  return [
    components.torch && choice("Use", "use", interact),
    isFree && tags.includes("recruitable") && choice("Recruit", "recruit", interact),
    isFree && tags.includes("creature") && choice("Attack", "attack", attack),
  ].flatMap((each) => each || []);
}

/**
 * What a plain click offers. Nobody means to strike what they could do something else with.
 * @param {Replica} replica
 * @param {Entity} entity
 */
export function likelyChoicesFor(replica, entity) {
  const choices = choicesFor(replica, entity);
  const peaceful = choices.filter(({ action }) => action.kind !== "attack");
  return peaceful.length > 0 && !entity.tags.includes("hostile") ? peaceful : choices;
}
