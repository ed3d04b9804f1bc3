// Names where the player is: a zone large on arriving, and then small at the top of the screen, with the biome.

import { byId, element, setText } from "../dom.js";

const [zoneName, biomeName] = [element("bdi"), element("bdi")];
const place = Object.assign(element("p", "", zoneName, biomeName), { id: "place" });
zoneName.role = "status";

/**
 * @param {string} zone Its label.
 * @param {string} biome
 */
export function showPlace(zone, biome) {
  // Putting it in anew starts its animation again.
  if (!place.isConnected || zoneName.textContent !== zone) byId("hud").append(place);
  place.hidden = !zone && !biome;
  setText(zoneName, zone);
  setText(biomeName, zone && biome ? ` · ${biome}` : biome);
}
