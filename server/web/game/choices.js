// What the player can do: the built-in actions and the schema's, as one kind of choice.

import { offerOf } from "../coldflame/protocol/bindings.js";
import { spelledOut } from "./wording.js";

/** @import { Action } from "../coldflame/protocol/messages.js" */
/** @import { Entity, Replica, Thing } from "../coldflame/protocol/replica.js" */
/** @import { ActionSchema, TargetSchema } from "../coldflame/protocol/schema.js" */

/**
 * @typedef {object} Choice
 * @property {string} label
 * @property {Action} action Without its arguments, if it takes any.
 * @property {ActionSchema} [schema]
 * @property {string} [why] Why it is greyed out, if it is.
 * @property {{entity: number, range: number}} [reach] What the player must first be near to, and how near.
 */

/** Teams can change, and nobody is told. */
const SPARED_MS = 30_000;
/** @type {Set<number>} */
const spared = new Set();

/**
 * A client is not sent others' teams. It learns of an ally from a refused blow, and a key or a click then passes it by.
 * @param {number} id
 */
export function spare(id) {
  spared.add(id);
  setTimeout(() => spared.delete(id), SPARED_MS);
}

/** @param {Choice} choice */
export const isAttack = ({ action }) => action.kind === "attack";

/**
 * All that can be done to an entity in view or to something that the player holds, or else with no target.
 * @param {Replica} replica
 * @param {Thing} [thing]
 * @returns {Choice[]}
 */
export function choicesFor(replica, thing) {
  const fitting = replica.schema.actions.filter(({ target }) =>
    target && thing ? fits(replica, thing, target) : !target && !thing,
  );
  // Of those that share a name, the server does the first.
  const distinct = fitting.filter((schema) => schema === fitting.find(({ name }) => name === schema.name));
  const added = distinct.flatMap((schema) => {
    const { hidden, why } = offerOf(replica, schema.needs, thing?.id ?? replica.private.you ?? -1);
    const action = /** @type {Action} */ ({ kind: "do", name: schema.name, target: thing?.id ?? null, arguments: [] });
    const reach = thing && schema.target?.held === false ? { entity: thing.id, range: schema.target.reach } : undefined;
    return hidden || !isAbleTo(replica, schema)
      ? []
      : { label: schema.label || spelledOut(schema.name), action, schema, reach, why };
  });
  const all = thing && "motion" in thing && !isOut(replica) ? [...added, ...builtInChoicesFor(replica, thing)] : added;
  return [...all.filter((choice) => !isCareful(choice)), ...all.filter(isCareful)];
}

/**
 * Whether an action is on offer now, or would be if it had a target.
 * @param {Replica} replica
 * @param {ActionSchema} action
 */
export function isOffered(replica, action) {
  if (!isAbleTo(replica, action)) return false;
  return Boolean(action.target) || !offerOf(replica, action.needs, replica.private.you ?? -1).hidden;
}

/**
 * @param {Replica} replica
 * @param {ActionSchema} action
 */
const isAbleTo = (replica, { when_dead }) => !isOut(replica) || Boolean(when_dead);

/** @param {Replica} replica */
const isOut = (replica) => replica.me?.tags.includes("dead") || replica.private.spectator !== undefined;

/** @param {Choice} choice */
const isCareful = ({ schema }) => Boolean(schema?.careful);

/** @param {Choice} choice */
const needsAForm = ({ schema }) => Boolean(schema?.arguments.some(({ optional }) => !optional));

/**
 * What a plain click offers. Nobody wants a menu in a fight, or to strike a friend, or to be stopped by a crowd.
 * @param {Replica} replica
 * @param {Entity} entity
 */
export function likelyChoicesFor(replica, entity) {
  const { tags, components } = entity;
  const isOwned = tags.includes("player") || components.leader !== undefined;
  if (isOwned && !replica.private.inTeam) return [];
  const harmless = choicesFor(replica, entity).filter(
    (choice) => !isCareful(choice) && !(isAttack(choice) && spared.has(entity.id)),
  );
  if (isOwned) return harmless.filter(isAttack);
  // What can be done at once comes before what is greyed out or has a form. The rest is in the thing's menu.
  const ready = harmless.filter((choice) => choice.why === undefined && !needsAForm(choice));
  const choices = ready.some((choice) => !isAttack(choice)) ? ready : harmless;
  if (tags.includes("recruitable")) return choices.filter((choice) => !isAttack(choice));
  return tags.includes("hostile") && choices.some(isAttack) ? choices.filter(isAttack) : choices;
}

/**
 * @param {Replica} replica
 * @param {Thing} thing
 * @param {TargetSchema} target
 */
function fits(replica, thing, { component, tag, held }) {
  if (held !== "holder" in thing || (tag && !thing.tags.includes(tag))) return false;
  if (!component || replica.componentsOf(thing.id).has(component)) return true;
  return "components" in thing && Object.hasOwn(thing.components, component);
}

/**
 * @param {Replica} replica
 * @param {Entity} entity
 * @returns {Choice[]}
 */
function builtInChoicesFor(replica, { id, tags, components }) {
  const { interact = 0, attack = 0 } = replica.private.ranges ?? {};
  /** @type {(label: string, kind: "use" | "recruit" | "attack", range: number) => Choice} */
  const choice = (label, kind, range) => ({ label, action: { kind, entity: id }, reach: { entity: id, range } });
  const isFree = components.leader === undefined;
  const { you, inTeam } = replica.private;
  const isRival = inTeam && id !== you && components.leader !== you && Boolean(components.health?.current);
  return [
    components.torch && choice("Use", "use", interact),
    tags.includes("portal") && choice("Travel", "use", interact),
    tags.includes("door") && choice("Enter", "use", interact),
    isFree && tags.includes("recruitable") && choice("Recruit", "recruit", interact),
    (isRival || (isFree && tags.includes("creature"))) && choice("Attack", "attack", attack),
  ].flatMap((each) => each || []);
}
