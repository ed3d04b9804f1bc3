// The operator's routes, and the token that opens them.

/**
 * @typedef {[id: number, prefab: number, x: number, z: number, asleep: boolean, tags: string[]]} EntityRow
 * @typedef {{id: number, prefab: string, x: number, z: number, tags: string[], name?: string, health?: number,
 *   sanity?: number, sources?: string[], vanishes_in_ticks?: number}} Summary
 *
 * @typedef {object} Chart What `api/map` answers. Lengths are in units.
 * @property {number} tick
 * @property {boolean} paused
 * @property {number} edge
 * @property {number} cell_side
 * @property {[x: number, z: number][]} awake The corners of the cells that some player sees.
 * @property {string[]} prefabs
 * @property {EntityRow[]} entities
 * @property {Summary[]} players
 * @property {Summary[]} vanishing
 * @property {Summary[]} corpses
 * @property {number} corpse_limit
 * @property {string[]} sources
 *
 * @typedef {{name: string, tick: number, players: number, entities: number, ticks_late: number,
 *   tick_ms: {p50: number, p99: number}, bytes_sent: number, overloaded: boolean, send_rate: number,
 *   storage: {error: string | null, last_save_age_seconds: number}}} Status
 * @typedef {{ok: boolean, text?: string, data?: unknown, error?: string}} Outcome
 */

const STORAGE_KEY = "coldflame.token";
/** Longer than any command takes. */
const TIMEOUT_MS = 30000;

/** The server wants a token, or another one. */
export class Unauthorised extends Error {}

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
 * @param {unknown} [body]
 */
async function call(route, body) {
  const token = sessionStorage.getItem(STORAGE_KEY) ?? "";
  // Anything else cannot be put in a header.
  if (!/^[ -~]+$/.test(token)) throw new Unauthorised();
  const response = await fetch(`api/${route}`, {
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...(body === undefined ? {} : { method: "POST", body: JSON.stringify(body) }),
  });
  if (response.status === 401) throw new Unauthorised();
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.json();
}

/** @returns {Promise<Chart>} */
export const fetchChart = () => call("map");

/**
 * @param {number} id
 * @returns {Promise<Summary | null>}
 */
export const fetchEntity = (id) => call(`map/${id}`);

/** @returns {Promise<Status>} */
export const fetchStatus = () => call("status");

/**
 * @param {string} command
 * @returns {Promise<Outcome>}
 */
export const runCommand = async (command) => (await call("commands", { commands: [command] })).results[0];
