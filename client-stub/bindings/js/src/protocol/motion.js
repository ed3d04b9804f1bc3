// Points, moves and straight walks, in the same whole numbers as the server's.

/** @import { Placement } from "./codec.js" */
/** @import { Flight } from "./components.js" */

/**
 * @typedef {{x: number, z: number}} Point
 * @typedef {Point & {radius: number}} Obstacle
 * @typedef {Placement & {tick: number}} Motion A placement, and the tick at whose end it held.
 */

export const WALKER_RADIUS = 500;
const SINES = Array.from({ length: 128 }, (_, angle) => Math.round(32768 * Math.sin((angle * Math.PI) / 128)));

/**
 * @param {number} angle
 * @param {number} speed
 */
function sine(angle, speed) {
  const length = Math.floor((SINES[angle % 128] * speed + 16384) / 32768);
  return angle % 256 < 128 ? length : 0 - length;
}

/**
 * @param {Point} point
 * @param {number} edge
 */
export function clamped({ x, z }, edge) {
  return { x: Math.max(-edge, Math.min(edge, x)), z: Math.max(-edge, Math.min(edge, z)) };
}

/**
 * One tick's step.
 * @param {number} heading
 * @param {number} speed
 */
export function step(heading, speed) {
  return { x: sine(heading + 64, speed), z: sine(heading, speed) };
}

/**
 * @param {Point} from
 * @param {Point} to
 */
export function headingTowards(from, to) {
  return Math.round((Math.atan2(to.z - from.z, to.x - from.x) * 128) / Math.PI) & 255;
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export function distance(a, b) {
  return Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);
}

/**
 * @param {Motion} motion
 * @param {number} tick May have a fraction, for drawing.
 * @param {number} edge
 * @returns {Point}
 */
export function positionAt({ x, z, speed, heading, tick: start }, tick, edge) {
  if (heading === null) return { x, z };
  const each = step(heading, speed);
  return clamped({ x: x + each.x * (tick - start), z: z + each.z * (tick - start) }, edge);
}

/**
 * Where a flight is at a tick, if it has met nothing.
 * @param {Flight} flight
 * @param {number} tick
 */
export function flownTo({ origin, step: each, since }, tick) {
  return plus(origin, scaled(each, Math.max(0, tick - since)));
}

/**
 * The motion after a `turn`, or with no heading a `halt`, in the frame of `tick`.
 * @param {Motion} motion
 * @param {number | null} heading
 * @param {number} tick
 * @param {number} edge
 * @returns {Motion}
 */
export function turned(motion, heading, tick, edge) {
  return { ...positionAt(motion, tick - 1, edge), speed: motion.speed, heading, tick: tick - 1 };
}

/** @type {(point: Point, move: Point) => Point} */
export const plus = (point, move) => ({ x: point.x + move.x, z: point.z + move.z });

/** @type {(from: Point, to: Point) => Point} */
export const between = (from, to) => ({ x: to.x - from.x, z: to.z - from.z });

/** @type {(move: Point, factor: number) => Point} */
export const scaled = (move, factor) => ({ x: move.x * factor, z: move.z * factor });

/** @type {(from: Point, to: Point, share: number) => Point} */
export const mixed = (from, to, share) => plus(from, scaled(between(from, to), share));

/** @type {(move: Point) => number} Rounded down. */
export const lengthOf = ({ x, z }) => Math.floor(Math.sqrt(x * x + z * z));

/**
 * A move the same way but of that length, each part rounded to the nearest, halves away from zero.
 * @param {Point} move
 * @param {number} length
 * @returns {Point}
 */
export function withLength(move, length) {
  const longer = Math.max(Math.abs(move.x), Math.abs(move.z));
  if (longer === 0) return move;
  const [x, z] = [move.x, move.z].map((part) => Math.trunc((part * 65536) / longer));
  const scale = lengthOf({ x, z });
  // Adding 0 turns −0 into 0.
  const rescaled = (/** @type {number} */ part) =>
    Math.sign(part) * Math.floor((Math.abs(part) * length + Math.floor(scale / 2)) / scale) + 0;
  return { x: rescaled(x), z: rescaled(z) };
}
