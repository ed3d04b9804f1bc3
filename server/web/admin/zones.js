// The list from which the operator picks the zone that the map shows.

import { byId, element, setText } from "../dom.js";

/** @import { Chart } from "./api.js" */

const list = /** @type {HTMLSelectElement} */ (byId("zone"));

/** @param {(zone: string) => void} pick */
export function onPickZone(pick) {
  list.addEventListener("change", () => pick(list.value));
}

/** @param {Chart} chart */
export function showZones({ zone, zones, players }) {
  const names = zones.map(([name]) => name);
  // Options that stay are left in place, or the list would close while it is open.
  if (names.join("\n") !== Array.from(list.options, ({ value }) => value).join("\n")) {
    list.replaceChildren(...names.map((value) => Object.assign(element("option"), { value })));
  }
  /** @type {Map<string | undefined, number>} */
  const counts = new Map();
  for (const player of players) counts.set(player.zone, (counts.get(player.zone) ?? 0) + 1);
  zones.forEach(([name, label], at) => {
    setText(
      list.options[at],
      [name, label, counts.has(name) && `${counts.get(name)} playing`].filter(Boolean).join(" · "),
    );
  });
  if (list.value !== zone) list.value = zone;
  list.hidden = zones.length < 2;
}
