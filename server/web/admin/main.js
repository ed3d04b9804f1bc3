// The operator's page: it signs in, and then asks the server for the world once a second.

import { byId, inputById, setText } from "../dom.js";
import * as api from "./api.js";
import { startConsole } from "./console.js";
import { WorldMap } from "./map.js";
import { Panels } from "./panels.js";

const REFRESH_MS = 1000;
/** The units in view after picking something from a list. */
const CLOSE_UP_SPAN = 180;

export const map = new WorldMap(/** @type {HTMLCanvasElement} */ (byId("map")), select);
const panels = new Panels((entity) => {
  map.viewport.frame(entity, CLOSE_UP_SPAN);
  select(entity.id);
});

/** @param {number | null} id */
function select(id) {
  map.selected = id;
  map.redraw();
  byId("inspector").hidden = id === null;
  setText(byId("inspected"), `Entity ${id}`);
  setText(byId("details"), "…");
  inspect().catch(report);
}

async function inspect() {
  const id = map.selected;
  if (id === null) return;
  const details = await api.fetchEntity(id);
  if (id !== map.selected) return;
  setText(byId("details"), details ? outline(details) : "It is no longer in the world.");
}

/**
 * An entity's state, with the server's own last.
 * @param {api.Summary & {internal?: unknown}} details
 */
function outline({ id, prefab, x, z, internal, ...rest }) {
  return JSON.stringify({ id, prefab, x, z, ...rest, internal }, null, 1);
}

async function refresh() {
  const [status, chart] = await Promise.all([api.fetchStatus(), api.fetchChart(), inspect()]);
  byId("sign-in").hidden = true;
  byId("desk").hidden = false;
  setText(byId("trouble"), "");
  map.show(chart);
  panels.showChart(chart);
  panels.showStatus(status);
}

/** @param {unknown} error */
function report(error) {
  if (error instanceof api.Unauthorised) {
    api.signOut();
    byId("desk").hidden = true;
    byId("sign-in").hidden = false;
    setText(byId("sign-in-message"), "That is not this server's token.");
  } else {
    for (const id of ["trouble", "sign-in-message"]) setText(byId(id), "The server is out of reach. Trying again…");
  }
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  api.signIn(inputById("token").value.trim());
  inputById("token").value = "";
});
addEventListener("hashchange", api.signInFromLink);
byId("zoom-in").addEventListener("click", () => map.viewport.zoom(2));
byId("zoom-out").addEventListener("click", () => map.viewport.zoom(0.5));
byId("zoom-all").addEventListener("click", () => map.frameAll());
byId("close-inspector").addEventListener("click", () => select(null));
api.signInFromLink();
startConsole();

async function keepRefreshing() {
  if (api.hasToken() && !document.hidden) await refresh().catch(report);
  setTimeout(keepRefreshing, REFRESH_MS);
}
keepRefreshing();
