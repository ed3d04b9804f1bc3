// Motion and collisions, in the same whole numbers as the server's.

/** @import { Placement } from "./codec.js" */

/**
 * @typedef {{x: number, z: number}} Point
 * @typedef {Point & {radius: number}} Obstacle
 * @typedef {Placement & {tick: number}} Motion A placement, and the tick at whose end it held.
 */

export const WALKER_RADIUS = 500;
const STRIDE_MAX = 500;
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
function clamped({ x, z }, edge) {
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

/**
 * Where one tick's walk among obstacles ends.
 * @param {Point} from
 * @param {Point} whole The tick's step.
 * @param {Obstacle[]} obstacles
 * @param {{speed: number, edge: number}} limits
 */
export function walk(from, whole, obstacles, { speed, edge }) {
  const strides = Math.ceil(speed / STRIDE_MAX);
  let at = from;
  for (let index = 0; index < strides; index++) {
    /** @param {number} length */
    const share = (length) => Math.trunc((length * (index + 1)) / strides) - Math.trunc((length * index) / strides);
    at = stride(at, clamped({ x: at.x + share(whole.x), z: at.z + share(whole.z) }, edge), obstacles, edge);
  }
  return at;
}

/**
 * @param {Point} start
 * @param {Point} end
 * @param {Obstacle[]} obstacles
 * @param {number} edge
 */
function stride(start, end, obstacles, edge) {
  /** @param {Point} point */
  const overlapping = (point) => obstacles.filter((each) => distance(point, each) < each.radius + WALKER_RADIUS);
  /** @param {Obstacle} obstacle */
  const depth = (obstacle) => obstacle.radius - Math.floor(distance(end, obstacle));
  const [deepest] = overlapping(end).sort(
    (a, b) => depth(b) - depth(a) || b.x - a.x || b.z - a.z || b.radius - a.radius,
  );
  if (!deepest) return end;
  const pushed = clamped(pushedOut(end, deepest), edge);
  if (overlapping(pushed).length === 0) return pushed;
  return overlapping(start).length === 0 ? start : end;
}

/**
 * @param {Point} point
 * @param {Obstacle} obstacle
 */
function pushedOut(point, obstacle) {
  const [clearance, apart] = [obstacle.radius + WALKER_RADIUS, Math.floor(distance(point, obstacle))];
  if (apart === 0) return { x: obstacle.x + clearance, z: obstacle.z };
  /** @param {number} offset */
  const stretched = (offset) => Math.sign(offset) * Math.ceil((Math.abs(offset) * clearance) / apart);
  return { x: obstacle.x + stretched(point.x - obstacle.x), z: obstacle.z + stretched(point.z - obstacle.z) };
}
