// The schema's actions as lists: those with no target to choose from, such as recipes, and the rest in the help.

import { byId, element, setText } from "../dom.js";
import { choicesFor } from "./choices.js";
import { spelledOut } from "./wording.js";

/** @import { Replica } from "../coldflame/protocol/replica.js" */
/** @import { Menu } from "./menu.js" */

const UNGROUPED = "Actions";

/**
 * @param {Replica} replica
 * @param {Menu} menu
 */
export function showCatalogue(replica, menu) {
  const choices = choicesFor(replica);
  const groups = choices.map(({ schema }) => schema?.group || UNGROUPED);
  const headings = [...new Set(groups)];
  byId("actions").replaceChildren(
    ...headings.flatMap((heading) => [
      element("h2", "", heading),
      ...choices.filter((_, index) => groups[index] === heading).map((choice) => menu.buttonFor(choice)),
    ]),
  );
  // The button is named for the first group that has a name, as a newcomer looks for a word like "Craft".
  const name = headings.find((heading) => heading !== UNGROUPED) ?? UNGROUPED;
  setText(byId("actions-name"), name);
  byId("actions-button").hidden = choices.length === 0;

  /** @param {boolean} held */
  const verbs = (held) => {
    const fitting = replica.schema.actions.filter(({ target }) => target?.held === held);
    return [...new Set(fitting.map(({ label, name }) => label || spelledOut(name)))].join(", ");
  };
  const tips = [
    ["Things around you", verbs(false)],
    ["Things in your bag", verbs(true)],
    [`The ${name} button`, choices.map(({ label }) => label).join(", ")],
  ];
  byId("help-actions").replaceChildren(
    ...tips.flatMap(([where, what]) => (what ? [element("dt", "", where), element("dd", "", what)] : [])),
  );
}
