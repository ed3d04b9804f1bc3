// Names where the player is: large on arriving, and then small at the top of the screen.

import { byId, element } from "../dom.js";

/** @param {string} label The zone's. */
export function showPlace(label) {
  const shown = document.getElementById("place");
  if ((shown?.textContent ?? "") === label) return;
  shown?.remove();
  if (label) byId("hud").append(Object.assign(element("p", "", label), { id: "place", role: "status", dir: "auto" }));
}
