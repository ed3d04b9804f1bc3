// Ticks and times, in words.

import { TICKS_PER_SECOND } from "../coldflame/protocol/vocabulary.js";

/** @import { Range } from "./api.js" */

/** @param {number} [ticks] */
export function countdown(ticks = 0) {
  return `${Math.ceil(ticks / TICKS_PER_SECOND)} s`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 2 * 3600) return `${Math.round(seconds / 60)} min`;
  return `${Math.round(seconds / 3600)} h`;
}

/**
 * In the browser's zone, with the date unless it is today's.
 * @param {string | number} time
 */
export function clockTime(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? "" : `${date.toLocaleDateString(undefined, { month: "short", day: "numeric" })} `;
  return day + date.toLocaleTimeString(undefined, { hourCycle: "h23" });
}

/**
 * About when a tick was run, in milliseconds since 1970. It counts backwards, as a server saves just before it stops.
 * @param {number} tick
 * @param {Range} range
 */
export function timeOf(tick, { clock }) {
  const [known, timeMs] = clock.find(([known]) => known >= tick) ?? clock[clock.length - 1];
  return timeMs + ((tick - known) * 1000) / TICKS_PER_SECOND;
}
