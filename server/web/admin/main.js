// The operator's page: it signs in, and then asks the server for the world once a second.

import { byId, inputById, setText } from "../dom.js";
import * as api from "./api.js";
import { clearConsole, startConsole } from "./console.js";
import { Inspector } from "./inspector.js";
import { WorldMap } from "./map.js";
import { Panels } from "./panels.js";

const REFRESH_MS = 1000;
/** An answer that takes longer is still waited for, but the page no longer passes for live. */
const LATE_MS = 3000;
/** The units in view after picking something from a list. */
const CLOSE_UP_SPAN = 180;

export const map = new WorldMap(/** @type {HTMLCanvasElement} */ (byId("map")), select);
const inspector = new Inspector();
const panels = new Panels((entity) => {
  map.viewport.frame(entity, CLOSE_UP_SPAN);
  select(entity.id);
});

/** @param {number | null} id */
function select(id) {
  map.selected = id;
  map.redraw();
  inspector.select(id);
  byId("inspector").scrollIntoView();
  inspect().catch(report);
}

async function inspect() {
  const id = map.selected;
  if (id === null) return;
  const details = await api.fetchEntity(id);
  if (id !== map.selected) return;
  inspector.show(details);
  if (details && inspector.isFollowing) map.viewport.centreOn(details);
}

async function refresh() {
  const [status, chart] = await Promise.all([api.fetchStatus(), api.fetchChart(), inspect()]);
  if (!api.hasToken()) return;
  byId("sign-in").hidden = true;
  byId("desk").hidden = false;
  byId("desk").classList.remove("stale");
  map.show(chart);
  panels.showChart(chart);
  panels.showStatus(status);
}

/** @param {unknown} error */
function report(error) {
  if (error instanceof api.Unauthorised) signOut("That is not this server's token.");
  else warn("The server is out of reach. Trying again…");
}

/** @param {string} text */
function warn(text) {
  for (const id of ["trouble", "sign-in-message"]) setText(byId(id), text);
  byId("desk").classList.add("stale");
}

/** @param {string} message */
function signOut(message) {
  api.signOut();
  select(null);
  byId("desk").hidden = true;
  byId("sign-in").hidden = false;
  setText(byId("sign-in-message"), message);
}

byId("sign-out").addEventListener("click", () => {
  clearConsole();
  signOut("");
});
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
byId("key").toggleAttribute("open", matchMedia("(width > 760px)").matches);

async function keepRefreshing() {
  const late = setTimeout(warn, LATE_MS, "The server is not answering. What you see is out of date.");
  if (api.hasToken() && !document.hidden) await refresh().catch(report);
  clearTimeout(late);
  setTimeout(keepRefreshing, REFRESH_MS);
}
keepRefreshing();
