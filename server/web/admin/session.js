// Signing in and out, and owning up when the page is no longer live.

import { byId, inputById, setText } from "../dom.js";
import * as api from "./api.js";
import { clearConsole } from "./console.js";

const REFRESH_MS = 1000;
/** An answer that takes longer is still waited for, but the page no longer passes for live. */
const LATE_MS = 3000;

/** @param {() => Promise<void>} refresh Called once a second, while the operator is signed in and looking. */
export function startSession(refresh) {
  byId("sign-out").addEventListener("click", () => {
    api.signOut();
    clearConsole();
    // The surest way to forget all that was shown.
    location.reload();
  });
  byId("sign-in").addEventListener("submit", (event) => {
    event.preventDefault();
    api.signIn(inputById("token").value.trim());
    inputById("token").value = "";
  });
  addEventListener("hashchange", api.signInFromLink);
  api.signInFromLink();
  keepRefreshing(refresh);
}

/** @param {() => Promise<void>} refresh */
async function keepRefreshing(refresh) {
  const late = setTimeout(warn, LATE_MS, "The server is not answering. What you see is out of date.");
  if (api.hasToken() && !document.hidden) await refresh().catch(report);
  clearTimeout(late);
  setTimeout(keepRefreshing, REFRESH_MS, refresh);
}

/** The server has answered. */
export function showDesk() {
  byId("sign-in").hidden = true;
  byId("desk").hidden = false;
  byId("desk").classList.remove("stale");
}

/** @param {unknown} error */
function report(error) {
  if (error instanceof api.Unauthorised) {
    api.signOut();
    byId("desk").hidden = true;
    byId("sign-in").hidden = false;
    setText(byId("sign-in-message"), "That is not this server's token.");
  } else {
    warn(error instanceof api.Refused ? error.message : "The server is out of reach. Trying again…");
  }
}

/**
 * Has one part of the page show the server's refusal, as the rest is still good.
 * @param {(reason: string) => void} show
 * @returns {(error: unknown) => void}
 */
export function reportRefusalTo(show) {
  return (error) => (error instanceof api.Refused ? show(error.message) : report(error));
}

/** @param {string} text */
function warn(text) {
  for (const id of ["trouble", "sign-in-message"]) setText(byId(id), text);
  byId("desk").classList.add("stale");
}
