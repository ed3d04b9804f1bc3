// The game page: it joins the parts together and keeps them turning.

import { useAssets } from "../art/pictures.js";
import { keepKey, loadKey } from "../coldflame/client/browser.js";
import { backoffMs } from "../coldflame/client/limits.js";
import { Client, fetchServerInfo } from "../coldflame/index.js";
import { CLOSE, DRAG, PRESS } from "../coldflame/protocol/interface.js";
import { byId } from "../dom.js";
import { tidied } from "../text.js";
import { Chat } from "./chat.js";
import { spare } from "./choices.js";
import { Controls } from "./controls.js";
import { Hud } from "./hud.js";
import { offerKey } from "./key.js";
import { Lobby, backdrop, isBuiltInGame } from "./lobby.js";
import { Menu } from "./menu.js";
import { Pilot } from "./pilot.js";
import { showPlace } from "./place.js";
import { Renderer } from "./renderer.js";
import { Scene } from "./scene.js";
import { Speakers } from "./speakers.js";
import { applyColours } from "./theme.js";
import * as wording from "./wording.js";

/** @import { Action } from "../coldflame/protocol/messages.js" */
/** @import { Answer } from "../coldflame/protocol/records.js" */
/** @import { Application } from "./lobby.js" */

const HUD_INTERVAL_MS = 100;
/** However much a mod shows, the page rests this many times as long as it took to refresh it. */
const HUD_REST = 4;
const TRANSPORTS = /** @type {const} */ (["WebTransport", "WebSocket"]);

const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
export const client = new Client(location.href);
client.on("frame", (frame, isFirst) => {
  scene.follow(client.replica, frame, performance.now());
  if (!isFirst) return;
  pilot.forgetHeading();
  if (client.replica.me) lobby.remember(client.replica.me.prefab);
  // Only now, so that a wrong key never replaces the right one.
  if (application.key) keepKey(client.page, application.name, application.key);
  show(scene);
});
client.on("notice", (notice) => chat.add(notice));
client.on("answer", heed);
client.on("moved", (world) => {
  pilot.abandonErrand();
  menu.close();
  hud.interrupt(`Travelling to ${world}…`);
});
client.on("interrupted", (ending) => {
  const text = `${wording.endingText(ending)} Trying again…`;
  hud.interrupt(text);
  lobby.tell(text);
});
useAssets(client.assets);
export const speakers = new Speakers(client.assets);
export const scene = new Scene(client.prediction, speakers);
export const renderer = new Renderer(canvas, client.assets);
const stillLife = backdrop();
const lobby = new Lobby(client.page);
const pilot = new Pilot(client, scene);
const chat = new Chat(client);
const menu = new Menu(client, (choice) => pilot.send(choice));
const hud = new Hud({ client, scene, renderer, menu });
const controls = new Controls(canvas, { client, scene, pilot, renderer, hud, chat, menu, speakers });
/** @type {Application} */
let application = { name: "", character: "", password: "" };
let shown = stillLife;
let drawnAtMs = 0;

/** @param {Scene} next */
function show(next) {
  shown = next;
  lobby.setOpen(next === stillLife);
  refresh();
}

function refresh() {
  if (shown !== scene) return;
  hud.refresh();
  menu.refresh();
  showPlace(client.replica.zone?.label ?? "", scene.focus ? renderer.terrain.biomeAt(scene.focus.at) : "");
}

function keepRefreshing() {
  const startMs = performance.now();
  try {
    refresh();
  } finally {
    const tookMs = performance.now() - startMs;
    setTimeout(keepRefreshing, Math.max(HUD_INTERVAL_MS - tookMs, HUD_REST * tookMs));
  }
}

/**
 * @param {Answer} answer
 * @param {Action} action
 */
function heed({ refusal, reason, status = "" }, action) {
  if (refusal === undefined) {
    if (action.kind === "inspect") menu.addStatus(action.entity, status);
    else if (status) hud.toast(wording.sentence(status));
    if (action.kind === "whistle") hud.toast(wording.whistleText(client.replica.me?.tags.includes("coaching")));
    // An answer to a window is no deed of the player's body, and shows at once.
    if (action.kind === "do" && [PRESS, DRAG, CLOSE].includes(action.name)) refresh();
    else if (action.kind === "do") scene.showHandling(action.target, performance.now());
    if (action.kind === "do" && action.target === null) hud.revealPlayer();
  } else if (action.kind === "walk" || action.kind === "stop") {
    pilot.forgetHeading();
  } else if (action.kind === "inspect") {
    // The menu shows what the replica knows.
  } else if (action.kind === "attack" && refusal === "wrong-kind" && client.replica.private.inTeam) {
    spare(action.entity);
    pilot.abandonErrand();
    hud.toast("That is no enemy of yours.");
  } else if (refusal === "too-far" && pilot.resume(action)) {
    // The player walks the rest of the way.
  } else if (action.kind !== "attack" || !["too-fast", "too-far", "gone"].includes(String(refusal))) {
    // A fight is full of those three, and the pilot sees to them.
    if (action.kind === "chat") chat.keep(action.text, refusal === "outcome-unknown" ? "unconfirmed" : "unsent");
    else pilot.abandonErrand();
    hud.toast(reason ? wording.sentence(reason) : wording.refusalText(refusal));
  }
}

function draw() {
  const nowMs = performance.now();
  const elapsedMs = nowMs - drawnAtMs;
  drawnAtMs = nowMs;
  requestAnimationFrame(draw);
  controls.advance(nowMs);
  pilot.advance(nowMs, elapsedMs);
  shown.advance(nowMs, elapsedMs);
  renderer.draw(shown, nowMs, controls.point());
  hud.placeLabels();
}

async function awaitServer() {
  for (const startMs = performance.now(); ;) {
    const server = await fetchServerInfo(client.page).catch(() => null);
    if (server) return server;
    lobby.tell(`${wording.endingText({ reason: "unreachable", text: location.host })} Trying again…`);
    await new Promise((resolve) => setTimeout(resolve, backoffMs(performance.now() - startMs, Math.random())));
  }
}

async function run() {
  if (!(await loadKey(client.page, "").catch(() => null))) return lobby.tell(wording.NO_STORAGE);
  const [server, query] = [await awaitServer(), new URLSearchParams(location.search)];
  const transport = TRANSPORTS.find((name) => name.toLowerCase() === query.get("transport")?.toLowerCase());
  lobby.offer(server, query);
  applyColours(server.colours);
  if (!isBuiltInGame(server)) stillLife.clear();
  const linked = { name: tidied(query.get("name") ?? ""), character: query.get("character") ?? "", password: "" };
  // A ticket carries the name. It comes in the fragment, which a browser sends to no server.
  let ticket = new URLSearchParams(location.hash.slice(1)).get("ticket") ?? "";
  if (ticket) history.replaceState(null, "", location.pathname + location.search);
  const isReady = ticket ? !server.password : linked.name && lobby.isComplete;
  application = isReady ? linked : await lobby.ask("", { mayTakeKeys: true });
  for (;;) {
    lobby.showJoining();
    chat.belongTo(application.name);
    // A refusal is told as any other ending is.
    await client.join({ ...application, ticket, transport, retry: true }).catch(() => {});
    const ending = await client.closed;
    const wasPlaying = shown === scene;
    // Or a reload would try the link's name again.
    history.replaceState(null, "", location.pathname);
    scene.clear();
    menu.close();
    hud.screen.clear();
    show(stillLife);
    // An invitation works once, and after that the player joins by name.
    if (ending.reason === "bad-ticket") ticket = "";
    if (ending.reason === "wrong-password") lobby.askForPassword(true);
    application = await lobby.ask(ending.reason === "left" ? "" : wording.endingText(ending), {
      mayTakeKeys: !wasPlaying,
    });
  }
}

for (const id of ["cancel", "leave"]) byId(id).addEventListener("click", () => client.close());
offerKey(byId("help-key"), () => loadKey(client.page, application.name));
addEventListener("pagehide", () => client.close());
keepRefreshing();
requestAnimationFrame(draw);
run();
