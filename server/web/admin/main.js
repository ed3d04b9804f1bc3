// The operator's page: it joins the map, the timeline and the panels to what the server says.

import { byId, inputById } from "../dom.js";
import * as api from "./api.js";
import { run, startConsole } from "./console.js";
import { EventList, PAGE_EVENTS } from "./events.js";
import { Filter } from "./filter.js";
import { Inspector } from "./inspector.js";
import { Job } from "./job.js";
import { WorldMap } from "./map.js";
import { Orders } from "./orders.js";
import { Panels } from "./panels.js";
import { Playhead } from "./playhead.js";
import { reportRefusalTo, showDesk, startSession } from "./session.js";
import { Timeline } from "./timeline.js";
import { Trails } from "./trail.js";
import { showWorlds } from "./worlds.js";

/** @import { Chart, HistoryEvent } from "./api.js" */
/** @import { Moment } from "./orders.js" */

/** The units in view after picking an entity from a list, and an event. */
const [ENTITY_SPAN, EVENT_SPAN] = [180, 60];
const TIMELINE_BARS = 150;

export const map = new WorldMap(/** @type {HTMLCanvasElement} */ (byId("map")), (id) => {
  select(id);
  byId("inspector").scrollIntoView({ block: "nearest" });
});
export const playhead = new Playhead(() => {
  timeline.refresh();
  worldJob.run();
});
const timeline = new Timeline(playhead, searchAnew);
const filter = new Filter(map, searchAnew);
const inspector = new Inspector();
const orders = new Orders(() => playhead.seek(null));
const trails = new Trails();
const panels = new Panels((entity) => {
  map.viewport.frame(entity, ENTITY_SPAN);
  select(entity.id, entity.name);
  byId("inspector").scrollIntoView({ block: "nearest" });
});
const events = new EventList("events", goToEvent, () => eventsJob.run());
const chat = new EventList("chat", goToEvent, () => chatJob.run());

const worldJob = new Job(showWorld, reportRefusalTo(timeline.say.bind(timeline)));
const eventsJob = new Job(showEvents, reportRefusalTo(events.say.bind(events)));
const chatJob = new Job(showChat, reportRefusalTo(chat.say.bind(chat)));
const trailJob = new Job(showTrail, reportRefusalTo(timeline.say.bind(timeline)));

/** @type {Chart & {at: number | null} | undefined} The one on the map. If a crash skipped `at`, `tick` is earlier. */
let shown;
/** Of the event that was picked last. */
let pickedTick = Infinity;

async function refresh() {
  const [status, progress, range] = await Promise.all([api.fetchStatus(), api.fetchProgress(), api.fetchRange()]);
  showDesk();
  panels.showStatus(status, progress);
  showWorlds(status.cluster);
  playhead.range = range;
  timeline.refresh();
  eventsJob.poll();
  if (inputById("chat-tab").checked) chatJob.poll();
  if (playhead.tick === null) await worldJob.run();
  else if (shown?.at === playhead.tick) timeline.showMoment(shown);
}

async function showWorld() {
  const at = playhead.tick;
  shown = { ...(await api.fetchChart(at)), at };
  // An event gives its player's name, and no id.
  map.selected ??= shown.players.find(({ name }) => name === inspector.player)?.id ?? null;
  map.show(shown);
  panels.showChart(shown);
  timeline.showMoment(shown);
  trailJob.run();
  const id = map.selected;
  const details = id === null ? null : await api.fetchEntity(id, at);
  if (id !== map.selected) return;
  inspector.show(details, at === null);
  if (details && inspector.isFollowing) map.viewport.centreOn(details);
}

async function showTrail() {
  const [{ player }, { tick, range }] = [inspector, playhead];
  map.trail = player === undefined || tick === null ? null : await trails.around(player, tick, range.last_tick);
  map.redraw();
}

async function showEvents() {
  const searchNow = () => JSON.stringify([filter.search, events.before]);
  const [asked, search] = [searchNow(), { ...filter.search, ...timeline.stretch }];
  const [found, counts] = await Promise.all([
    api.fetchEvents({ ...search, before: events.before }, PAGE_EVENTS + 1),
    api.fetchCounts(search, TIMELINE_BARS),
  ]);
  if (asked !== searchNow()) return;
  events.show(found);
  timeline.mark(counts, found);
  filter.learnFrom(found);
  map.events = found;
}

async function showChat() {
  const { before } = chat;
  const found = await api.fetchEvents({ what: "chat", before }, PAGE_EVENTS + 1);
  if (before === chat.before) chat.show(found);
}

function searchAnew() {
  events.turnTo();
  eventsJob.run();
}

/**
 * @param {number | null} id
 * @param {string} [player]
 */
function select(id, player) {
  Object.assign(map, { selected: id, trail: null }).redraw();
  inspector.select(id, player);
  worldJob.run();
}

/**
 * Shows the moment before it, with whoever did it selected.
 * @param {HistoryEvent} event
 */
function goToEvent({ tick, x, z, player, entity }) {
  if (x !== null && z !== null) map.viewport.frame({ x, z }, EVENT_SPAN);
  pickedTick = tick;
  playhead.seek(tick);
  select(player === null ? entity : null, player ?? undefined);
}

/**
 * Stops the playhead, and acts once the map shows that very moment.
 * @param {(moment: Moment) => unknown} act
 */
async function atThisMoment(act) {
  playhead.pause();
  await worldJob.run();
  if (!shown?.time || shown.at !== playhead.tick) return;
  act({ tick: shown.tick, time: shown.time, isAfterPick: shown.tick > pickedTick });
}

/** @type {Record<string, (player: string) => unknown>} */
const PLAYER_BUTTONS = {
  kick: (player) => orders.sanction("kick", player),
  mute: (player) => orders.sanction("mute", player),
  ban: (player) => orders.sanction("ban", player),
  "restore-player": (player) => atThisMoment((moment) => orders.restorePlayer(player, moment)),
  "events-by": (player) => {
    filter.setPlayer(player);
    byId("history-tab").click();
  },
};
const BUTTONS = {
  "zoom-in": () => map.viewport.zoom(2),
  "zoom-out": () => map.viewport.zoom(0.5),
  "zoom-all": () => map.frameAll(),
  "close-inspector": () => select(null),
  "chat-tab": () => chatJob.run(),
  "events-around": () => {
    filter.setArea(inspector.entity);
    byId("history-tab").click();
  },
  "roll-back": () => atThisMoment((moment) => orders.rollBack(moment)),
  "restore-area": () => {
    const { area } = map;
    if (area) atThisMoment((moment) => orders.restoreArea(area, moment));
    else filter.awaitArea(true);
  },
};
for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener("click", act);
for (const [id, act] of Object.entries(PLAYER_BUTTONS)) {
  byId(id).addEventListener("click", () => inspector.player !== undefined && act(inspector.player));
}
byId("announce").addEventListener("submit", (event) => {
  event.preventDefault();
  run(`announce ${api.quoted(inputById("announcement").value.trim())}`);
  inputById("announcement").value = "";
});
startConsole();
startSession(refresh);
