// The form that asks for an action's arguments.

import { element } from "../dom.js";
import { distance } from "../coldflame/protocol/motion.js";
import { tidied } from "../text.js";
import { entryText, stackTitle } from "./fields.js";
import { prefabTitle, spelledOut } from "./wording.js";

/** @import { Replica } from "../coldflame/protocol/replica.js" */
/** @import { ArgumentSchema } from "../coldflame/protocol/schema.js" */
/** @import { Scalar } from "../coldflame/protocol/values.js" */
/** @import { Choice } from "./choices.js" */

/**
 * @typedef {{label: string, value: Scalar}} Option
 * @typedef {{control: HTMLElement, read: () => Scalar}} Field
 */

/** A view holds hundreds of trees. */
const NEAREST_MAX = 40;

/**
 * @param {Replica} replica
 * @param {Choice} choice
 * @param {(choice: Choice) => void} onDone Gets the choice with its arguments.
 */
export function argumentForm(replica, choice, onDone) {
  const form = element("form");
  const fields = (choice.schema?.arguments ?? []).map((argument) => {
    const options = optionsOf(replica, choice, argument);
    const field = options ? listField(options, argument) : typedField(argument);
    const caption = spelledOut(argument.name) + (argument.optional ? " (optional)" : "");
    form.append(element("label", "", caption, field.control));
    return field;
  });
  form.append(element("button", "primary", choice.label));
  form.onsubmit = (event) => {
    event.preventDefault();
    const action = { ...choice.action, arguments: fields.map(({ read }) => read()) };
    onDone({ ...choice, action });
  };
  return form;
}

/**
 * What an argument can be, unless it is to be typed.
 * @param {Replica} replica
 * @param {Choice} choice
 * @param {ArgumentSchema} argument
 * @returns {Option[] | null}
 */
function optionsOf(replica, { action, schema }, { kind, held, choices, keys_of: mapField }) {
  const target = action.kind === "do" ? action.target : null;
  if (kind === "boolean") return [true, false].map((value) => ({ label: value ? "Yes" : "No", value }));
  if (kind === "entity") {
    const things = (held ? [...replica.held.values()] : nearest(replica)).filter(({ id }) => id !== target);
    return things.map((thing) => ({ label: stackTitle(replica, thing), value: { entity: thing.id } }));
  }
  if (choices.length > 0) return choices.map((value) => ({ label: prefabTitle(replica, value), value }));
  const map =
    mapField &&
    replica
      .componentsOf(target ?? -1)
      .get(schema?.target?.component ?? "")
      ?.get(mapField);
  if (!(map instanceof Map)) return null;
  return Array.from(map, ([key, value]) => ({ label: entryText(replica, key, value), value: key }));
}

/**
 * The entities around the player, who comes last. Other players are never left out.
 * @param {Replica} replica
 */
function nearest(replica) {
  const { me } = replica;
  if (!me) return [];
  const others = [...replica.entities.values()]
    .filter((entity) => entity !== me && !entity.tags.includes("FX"))
    .map((entity) => ({ entity, far: distance(replica.placement(me), replica.placement(entity)) }))
    .sort((a, b) => a.far - b.far)
    .flatMap(({ entity }, rank) => (rank < NEAREST_MAX || entity.tags.includes("player") ? entity : []));
  return [...others, me];
}

/**
 * @param {Option[]} options
 * @param {ArgumentSchema} argument
 * @returns {Field}
 */
function listField(options, { optional }) {
  const all = optional ? [{ label: "—", value: null }, ...options] : options;
  const control = element("select", "", ...all.map(({ label }) => new Option(label)));
  if (all.length === 0) {
    control.append(new Option("Nothing to choose from"));
    control.setCustomValidity("There is nothing to choose from.");
  }
  return { control, read: () => all[control.selectedIndex].value };
}

/**
 * @param {ArgumentSchema} argument
 * @returns {Field}
 */
function typedField({ kind, optional }) {
  const control = Object.assign(element("input"), { required: !optional, autocomplete: "off", dir: "auto" });
  if (kind === "number") Object.assign(control, { type: "number", step: "any" });
  const read = () => (control.value === "" ? null : kind === "number" ? control.valueAsNumber : tidied(control.value));
  return { control, read };
}
