// The operator's page: it joins the map, the timeline and the panels to what the server says.

import { useAssets } from "../art/pictures.js";
import { byId, inputById } from "../dom.js";
import * as api from "./api.js";
import { run, startConsole } from "./console.js";
import { EventList, PAGE_EVENTS } from "./events.js";
import { Filter } from "./filter.js";
import { Inspector } from "./inspector.js";
import { Job } from "./job.js";
import { CHAT_KINDS } from "./kinds.js";
import { WorldMap } from "./map.js";
import { Orders } from "./orders.js";
import { Panels } from "./panels.js";
import { People } from "./people.js";
import { Playhead } from "./playhead.js";
import { reportRefusalTo, showDesk, startSession } from "./session.js";
import { Timeline } from "./timeline.js";
import { Trails } from "./trail.js";
import { showWorlds } from "./worlds.js";
import { onPickZone, showZones } from "./zones.js";

/** @import { Area, Chart, HistoryEvent } from "./api.js" */
/** @import { Moment } from "./orders.js" */

/** The units in view after picking an entity from a list, and an event. */
const [ENTITY_SPAN, EVENT_SPAN] = [180, 60];
const TIMELINE_BARS = 150;

export const map = new WorldMap(
  /** @type {HTMLCanvasElement} */ (byId("map")),
  (id) => inspect(id, shown?.players.find((player) => player.id === id)?.name),
  () => groundJob.run(),
);
export const playhead = new Playhead(() => {
  timeline.refresh();
  worldJob.run();
});
const timeline = new Timeline(playhead, searchAnew);
const filter = new Filter(map, searchAnew);
const labelOf = (/** @type {string} */ prefab) => map.marks.labelOf(prefab);
const inspector = new Inspector(labelOf, inspect);
const orders = new Orders(labelOf, (isRewrite) => {
  peopleJob.run();
  if (!isRewrite) return;
  playhead.seek(null);
  searchAnew();
});
const people = new People(
  async (name) => {
    await inspect(null, name);
    if (inspector.player === name && inspector.entity) await lookAt(inspector.entity, ENTITY_SPAN);
  },
  (sanction) => orders.lift(sanction),
);
const trails = new Trails();
const panels = new Panels(
  (entity) => {
    lookAt(entity, ENTITY_SPAN);
    inspect(entity.id, entity.name);
  },
  (name) => people.standingOf(name),
);
const events = new EventList("events", goToEvent, () => eventsJob.run());
const chat = new EventList("chat", goToEvent, () => chatJob.run());

const worldJob = new Job(showWorld, reportRefusalTo(timeline.say.bind(timeline)));
const groundJob = new Job(() => map.ground.refresh(map.viewport), reportRefusalTo(timeline.say.bind(timeline)));
const eventsJob = new Job(showEvents, reportRefusalTo(events.say.bind(events)));
const chatJob = new Job(showChat, reportRefusalTo(chat.say.bind(chat)));
const peopleJob = new Job(showPeople, reportRefusalTo(timeline.say.bind(timeline)));
const trailJob = new Job(showTrail, reportRefusalTo(timeline.say.bind(timeline)));

/** @type {Chart & {at: number | null} | undefined} The one on the map. If a crash skipped `at`, `tick` is earlier. */
let shown;
/** Of the event that was picked last. */
let pickedTick = Infinity;
/** Of the schema that the map has. */
let schemaHash = "";
/** The zone that the operator wants. At a moment when there was none of that name, the map shows the main one. */
let zone = "main";

async function refresh() {
  const [status, progress, range] = await Promise.all([api.fetchStatus(), api.fetchProgress(), api.fetchRange()]);
  showDesk();
  panels.showStatus(status, progress);
  showWorlds(status.cluster);
  playhead.range = range;
  timeline.refresh();
  eventsJob.poll();
  peopleJob.poll();
  if (inputById("chat-tab").checked) chatJob.poll();
  if (playhead.tick === null) await worldJob.run();
  else if (shown?.at === playhead.tick) timeline.showMoment(shown);
}

async function showWorld() {
  const at = playhead.tick;
  const chart = await api.fetchChart(zone, at);
  if (chart.schema_hash !== schemaHash) map.marks.setSchema(await api.fetchSchema());
  [shown, schemaHash] = [{ ...chart, at }, chart.schema_hash];
  const { player } = inspector;
  if (player !== undefined) map.selected = shown.players.find(({ name }) => name === player)?.id ?? null;
  map.show(shown);
  groundJob.run();
  showZones(shown);
  panels.showChart(shown);
  timeline.showMoment(shown);
  trailJob.run();
  await showSelected(at);
}

/** @param {number | null} at */
async function showSelected(at) {
  const [{ player }, id] = [inspector, map.selected];
  let found;
  if (player !== undefined) found = await api.fetchPlayer(player, at);
  else if (id !== null) found = await api.fetchEntity(id, at);
  if (!found || player !== inspector.player || id !== map.selected) return;
  inspector.show(found, at === null);
  map.absentee = found.state?.absent ? found.state : null;
  map.redraw();
  if (!found.state || !inspector.isFollowing) return;
  if (found.state.zone === map.zone) map.viewport.centreOn(found.state);
  else if (found.state.zone && found.state.zone !== zone) pickZone(found.state.zone);
}

/** @param {string} name */
function pickZone(name) {
  zone = name;
  return worldJob.run();
}

/**
 * @param {{x: number, z: number, zone?: string | null}} place
 * @param {number} span
 */
async function lookAt(place, span) {
  if (place.zone && (place.zone !== zone || place.zone !== map.zone)) await pickZone(place.zone);
  map.viewport.frame(place, span);
}

async function showPeople() {
  await people.refresh();
  inspector.showSanctions(people.sanctionsOn(inspector.player));
  if (shown) panels.showChart(shown);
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
  const found = await api.fetchEvents({ what: CHAT_KINDS, before }, PAGE_EVENTS + 1);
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
  Object.assign(map, { selected: id, trail: null, absentee: null }).redraw();
  inspector.select(id, player);
  inspector.showSanctions(people.sanctionsOn(player));
  return worldJob.run();
}

/**
 * Selects it, and brings its state into sight.
 * @param {number | null} id
 * @param {string} [player]
 */
function inspect(id, player) {
  const shownSoon = select(id, player);
  byId("inspector").scrollIntoView({ block: "nearest" });
  return shownSoon;
}

/**
 * Shows the moment before it, with whoever did it selected.
 * @param {HistoryEvent} event
 */
function goToEvent({ tick, what, x, z, zone: where, player, entity }) {
  pickedTick = tick;
  // Whoever spoke in another world was not here to be seen.
  playhead.seek(what === "linked-chat" ? null : tick);
  if (x !== null && z !== null) lookAt({ x, z, zone: where }, EVENT_SPAN);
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

/**
 * @param {string} kind
 * @param {string} player
 */
function lift(kind, player) {
  const sanction = people.sanctionsOn(player).find((each) => each.kind === kind);
  if (sanction) orders.lift(sanction);
}

/** @param {Area} area */
function restoreArea(area) {
  atThisMoment(async (moment) => {
    // It has done its work, and would go on hiding all other events.
    if (await orders.restoreArea(area, moment)) filter.setArea(null);
  });
}

/** @type {Record<string, (player: string) => unknown>} */
const PLAYER_BUTTONS = {
  kick: (player) => orders.impose("kick", player),
  mute: (player) => orders.impose("mute", player),
  ban: (player) => orders.impose("ban", player),
  unmute: (player) => lift("mute", player),
  unban: (player) => lift("ban", player),
  "restore-player": (player) => atThisMoment((moment) => orders.restorePlayer(player, moment)),
  "events-by": (player) => {
    filter.startAnew({ player });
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
    filter.startAnew({ around: inspector.entity });
    byId("history-tab").click();
  },
  "roll-back": () => atThisMoment((moment) => orders.rollBack(moment)),
  "restore-area": () => (map.area ? restoreArea(map.area) : filter.awaitArea(true)),
};
for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener("click", act);
for (const [id, act] of Object.entries(PLAYER_BUTTONS)) {
  byId(id).addEventListener("click", () => inspector.player !== undefined && act(inspector.player));
}
byId("search").addEventListener("input", () => peopleJob.run());
byId("announce").addEventListener("submit", (event) => {
  event.preventDefault();
  run(`announce ${api.quoted(inputById("announcement").value.trim())}`);
  inputById("announcement").value = "";
});
onPickZone((name) => {
  // An area belongs to its zone.
  if (map.area) filter.setArea(null);
  pickZone(name);
});
useAssets({ bytes: api.fetchAsset });
startConsole();
startSession(refresh);
