// The game page: it joins the parts together and keeps them turning.

import { Client } from "../client/client.js";
import { loadIdentity } from "../client/identity.js";
import { backoffMs } from "../client/limits.js";
import { fetchInvitation } from "../client/session.js";
import { byId } from "../dom.js";
import { Controls } from "./controls.js";
import { Hud } from "./hud.js";
import { Lobby, backdrop } from "./lobby.js";
import { Pilot } from "./pilot.js";
import { Renderer } from "./renderer.js";
import { Scene } from "./scene.js";
import * as wording from "./wording.js";

/** @import { Action } from "../protocol/messages.js" */
/** @import { Answer } from "../protocol/records.js" */

const HUD_INTERVAL_MS = 100;

const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
export const client = new Client({
  onFrame(frame, isFirst) {
    scene.follow(client.replica, frame, performance.now());
    for (const record of frame.records) if (record.kind === "notice") hud.addChat(record.from, record.text);
    if (!isFirst) return;
    pilot.forgetHeading();
    show(scene);
  },
  onAnswer: heed,
  onInterrupted(ending) {
    const text = `${wording.endingText(ending)} Trying again…`;
    hud.interrupt(text);
    lobby.tell(text);
  },
});
export const scene = new Scene();
export const renderer = new Renderer(canvas);
const stillLife = backdrop();
const lobby = new Lobby();
const hud = new Hud(client);
const pilot = new Pilot(client, scene);
const controls = new Controls(canvas, { client, scene, pilot, renderer, hud });
let shown = stillLife;
let drawnAtMs = 0;

/** @param {Scene} next */
function show(next) {
  shown = next;
  lobby.setOpen(next === stillLife);
  hud.refresh();
}

/**
 * @param {Action} action
 * @param {Answer} answer
 */
function heed(action, { refusal, status = "" }) {
  if (refusal === undefined) {
    const inspected = action.kind === "inspect" && client.replica.entities.get(action.entity);
    if (inspected) hud.toast(wording.descriptionOf(inspected, status));
  } else if (action.kind === "walk" || action.kind === "stop") {
    pilot.forgetHeading();
  } else if (action.kind !== "attack" || !["too-fast", "too-far", "gone"].includes(String(refusal))) {
    // A fight is full of those three, and the pilot sees to them.
    if (action.kind === "chat") hud.restoreChat(action.text);
    else pilot.abandonErrand();
    hud.toast(wording.refusalText(refusal));
  }
}

function draw() {
  const nowMs = performance.now();
  const elapsedMs = nowMs - drawnAtMs;
  drawnAtMs = nowMs;
  requestAnimationFrame(draw);
  pilot.advance(nowMs, elapsedMs);
  shown.advance(nowMs, elapsedMs);
  renderer.draw(shown, nowMs, controls.advance());
}

async function awaitInvitation() {
  for (const startMs = performance.now(); ;) {
    const invitation = await fetchInvitation().catch(() => null);
    if (invitation) return invitation;
    lobby.tell(`${wording.endingText({ reason: "unreachable", text: location.host })} Trying again…`);
    await new Promise((resolve) => setTimeout(resolve, backoffMs(performance.now() - startMs, Math.random())));
  }
}

async function run() {
  if (!isSecureContext) return lobby.tell(wording.NOT_SECURE);
  if (!("WebTransport" in globalThis)) return lobby.tell(wording.NO_WEBTRANSPORT);
  const identity = await loadIdentity().catch(() => null);
  if (!identity) return lobby.tell(wording.NO_IDENTITY);
  const [invitation, query] = [await awaitInvitation(), new URLSearchParams(location.search)];
  lobby.offer(invitation, query);
  const linked = { name: query.get("name")?.trim() ?? "", character: query.get("character") ?? "", password: "" };
  for (let choice = linked.name && !invitation.password ? linked : await lobby.ask(""); ;) {
    lobby.tell("Joining…");
    const ending = await client.play({ ...choice, identity });
    scene.sprites.clear();
    show(stillLife);
    if (ending.reason === "wrong-password") byId("password-field").hidden = false;
    choice = await lobby.ask(wording.endingText(ending));
  }
}

addEventListener("pagehide", () => client.session?.leave());
setInterval(() => hud.refresh(), HUD_INTERVAL_MS);
requestAnimationFrame(draw);
run();
