// The worlds that this one is linked to.

import { byId, element, setText } from "../dom.js";

/**
 * @typedef {{name: string, up: boolean, players: number, arriving: number, here: boolean}} World
 * @typedef {{database_error: string | null, travel_refusal: string | null, worlds: World[]}} Cluster
 */

/** @param {Cluster | undefined} cluster A world that is not linked has none. */
export function showWorlds(cluster) {
  byId("cluster").hidden = !cluster;
  if (!cluster) return;
  const { worlds, travel_refusal: refusal, database_error: error } = cluster;
  setText(byId("worlds-count"), worlds.length ? `${worlds.filter(({ up }) => up).length} of ${worlds.length} up` : "");
  setText(byId("travel-trouble"), [refusal && `No travel: ${refusal}.`, error].filter(Boolean).join(" "));
  byId("worlds").replaceChildren(...worlds.map(rowOf));
}

/** @param {World} world */
function rowOf({ name, up, players, arriving, here }) {
  const state = [here && "this one", up ? `${players} playing` : "down", arriving && `${arriving} on the way`];
  return element(
    "p",
    up ? "" : "down",
    element("bdi", "", name),
    element("small", "", state.filter(Boolean).join(" · ")),
  );
}
