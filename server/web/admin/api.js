// The operator's routes, and the token that opens them.

import { readSchema } from "../coldflame/protocol/schema.js";

/**
 * @typedef {[id: number, prefab: number, x: number, z: number, asleep: boolean, tags: string[]]} EntityRow
 * @typedef {{id: number, prefab: string, x: number, z: number, zone?: string, tags: string[],
 *   name?: string, health?: number,
 *   sanity?: number, sources?: string[], vanishes_in_ticks?: number, holder?: number, held?: number[],
 *   components?: Record<string, Record<string, unknown>>}} Summary
 * @typedef {Summary & {absent?: boolean, carries: Summary[], internal?: unknown}} State An entity's whole state.
 * @typedef {{state: State | null, elsewhere?: {world: string, travelling: boolean} | null}} Found
 *
 * @typedef {object} Chart What `api/map` answers. Lengths are in units.
 * @property {number} tick
 * @property {string} [time] Only of the past.
 * @property {boolean} paused
 * @property {string} zone The one that was asked for, or else the main one. Only the lists of summaries are of all zones.
 * @property {[name: string, label: string][]} zones
 * @property {{origin: number[], tileSize: number, width: number, height: number} | null} grid In thousandths.
 * @property {string | null} sheet
 * @property {number} edge
 * @property {number} cell_side
 * @property {[x: number, z: number][]} awake The corners of the cells that some player sees.
 * @property {string[]} prefabs
 * @property {EntityRow[]} entities
 * @property {number[]} buildings
 * @property {string} schema_hash
 * @property {Summary[]} players
 * @property {Summary[]} vanishing
 * @property {Summary[]} corpses
 * @property {number} corpse_limit
 * @property {string[]} sources
 *
 * @typedef {{name: string, tick: number, players: number, entities: number, ticks_late: number,
 *   tick_ms: {p50: number, p99: number}, bytes_sent: number, overloaded: boolean, send_rate: number,
 *   shutdown_in_seconds: number | null, storage: {error: string | null, last_save_age_seconds: number},
 *   cluster?: import("./worlds.js").Cluster}} Status
 * @typedef {{what: string, percent: number}} Progress
 * @typedef {Record<string, number>} Things How many of each prefab.
 * @typedef {{player: string, things: Things}} Share
 * @typedef {{undo?: string | null, undo_tick?: number, losses?: Share[], gains?: Share[], left_out?: Things}} ReplyData
 * @typedef {{ok: boolean, text?: string, data?: ReplyData, error?: string}} Reply
 *
 * @typedef {{kind: "ban" | "mute", name: string | null, addresses: string | null, until: number | null,
 *   reason: string}} Sanction Its end is in seconds since 1970.
 * @typedef {{away: {name: string, last_seen: number | null}[], away_count: number, sanctions: Sanction[]}} People
 *
 * @typedef {{first_tick: number, last_tick: number, clock: [tick: number, timeMs: number][]}} Range
 * @typedef {{x: number, z: number, radius: number, zone?: string}} Area
 * @typedef {Partial<Area & {player: string, what: string, player_has: string, what_has: string, since: number,
 *   until: number, before: number}>} Search
 * @typedef {{id: number, tick: number, time: string, what: string, player: string | null, x: number | null,
 *   z: number | null, zone: string | null, entity: number | null, text: string, rolled_back: boolean}} HistoryEvent
 * @typedef {{since: number, until: number, counts: number[], rolled_back: [from: number, to: number][]}} Counts
 * @typedef {{lines: [tick: number, x: number, z: number][][], zones: string[]}} Trail
 */

const STORAGE_KEY = "coldflame.token";
const TIMEOUT_MS = 30000;

/** The server wants a token, or another one. */
export class Unauthorised extends Error {}

/** The server says why it has no answer. */
export class Refused extends Error {}

/** @param {string} token Kept for this tab alone. */
export function signIn(token) {
  sessionStorage.setItem(STORAGE_KEY, token);
}

/** Takes the token from a link, and out of the address bar. */
export function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  signIn(token);
  history.replaceState(null, "", location.pathname);
}

export function signOut() {
  sessionStorage.removeItem(STORAGE_KEY);
}

export function hasToken() {
  return sessionStorage.getItem(STORAGE_KEY) !== null;
}

/**
 * @param {string} route
 * @param {RequestInit} [options]
 */
async function request(route, options) {
  const token = sessionStorage.getItem(STORAGE_KEY) ?? "";
  // Anything else cannot be put in a header.
  if (!/^[ -~]+$/.test(token)) throw new Unauthorised();
  const response = await fetch(`api/${route}`, {
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...options,
  });
  if (response.status === 401) throw new Unauthorised();
  if (!response.ok) throw new Refused((await response.json()).error);
  return response;
}

/** @type {(route: string, options?: RequestInit) => Promise<any>} */
const call = async (route, options) => (await request(route, options)).json();

/**
 * @param {string} route
 * @param {object} parameters Those that are undefined or empty are left out.
 */
function query(route, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  return call(`${route}?${new URLSearchParams(given)}`);
}

/** @type {(zone: string, at: number | null) => Promise<Chart>} At a tick, or now. */
export const fetchChart = (zone, at) => (at === null ? query("map", { zone }) : query("history/map", { zone, at }));

/**
 * Those of the chunks that are not as the page has them.
 * @type {(zone: string, at: number | null, chunks: number[][]) => Promise<[known: number[], hex: string][]>}
 */
export const fetchChunks = (zone, at, chunks) =>
  call("map/chunks", { method: "POST", body: JSON.stringify({ zone, at, chunks }) });

/** @type {(id: string, at?: number | null) => Promise<Uint8Array>} */
export const fetchAsset = async (id, at = null) =>
  new Uint8Array(await (await request(`map/assets/${id}${at === null ? "" : `?at=${at}`}`)).arrayBuffer());

/** @type {(id: number, at: number | null) => Promise<Found>} */
export const fetchEntity = async (id, at) => ({
  state: await (at === null ? call(`map/${id}`) : query(`history/map/${id}`, { at })),
});

/** @type {(player: string, at: number | null) => Promise<Found>} */
export const fetchPlayer = (player, at) =>
  at === null ? query("map/player", { name: player }) : query("history/map/player", { player, at });

/** @type {(name: string) => Promise<People>} Of those who are away, the ones with that in their names. */
export const fetchPeople = (name) => query("map/people", { name });

export const fetchSchema = async () => readSchema(await call("map/schema"));

/** @type {() => Promise<Status>} */
export const fetchStatus = () => call("status");

/** @type {() => Promise<Progress[]>} */
export const fetchProgress = () => call("progress");

/** @type {() => Promise<Range>} */
export const fetchRange = () => call("history/range");

/** @type {(search: Search, limit: number) => Promise<HistoryEvent[]>} The newest that fit, oldest first. */
export const fetchEvents = (search, limit) => query("history", { ...search, limit });

/** @type {(search: Search, buckets: number) => Promise<Counts>} */
export const fetchCounts = (search, buckets) => query("history/counts", { ...search, buckets });

/** @type {(player: string, since: number, until: number) => Promise<Trail>} */
export const fetchTrail = (player, since, until) => query("history/trail", { player, since, until });

/**
 * @param {string} command
 * @returns {Promise<Reply>}
 */
export async function runCommand(command) {
  // No timeout: a rollback or a backup takes as long as it takes.
  const options = { method: "POST", body: JSON.stringify({ commands: [command] }), signal: null };
  return (await call("commands", options)).results[0];
}

/**
 * Text as one word of a command.
 * @param {string} text
 */
export function quoted(text) {
  return `"${text.replaceAll('"', '""')}"`;
}
