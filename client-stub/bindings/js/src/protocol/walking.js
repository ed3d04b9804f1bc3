// A walker's step: round obstacles, along walls and into doors. `protocol/src/collision/` is the original.

import { WALKER_RADIUS, between, clamped, distance, lengthOf, plus, step } from "./motion.js";
import { Shape, sweep } from "./sweep.js";

/** @import { Obstacle, Point } from "./motion.js" */
/** @import { Tiles } from "./tiles.js" */

/** @typedef {{edge: number, tiles: Tiles | null, obstacles: Obstacle[]}} Surroundings All that can be in the way. */

const STRIDE_MIN = 50;
const STEP_MAX = 8000;

/**
 * Where one tick's walk ends.
 * @param {Surroundings} around
 * @param {Point} from
 * @param {number} heading
 * @param {number} speed
 */
export function walk(around, from, heading, speed, radius = WALKER_RADIUS) {
  let length = speed;
  if (around.tiles) {
    const { column, row } = around.tiles.squareAt(from);
    length = Math.min(STEP_MAX, Math.floor((speed * around.tiles.footing(column, row).speed) / 100));
  }
  return inStrides(around, from, step(heading, length), length, radius);
}

/**
 * The same for a move that the ground does not slow, such as a dash.
 * @param {Surroundings} around
 * @param {Point} from
 * @param {Point} move
 * @param {number} radius
 */
export function slide(around, from, move, radius) {
  return inStrides(around, from, move, lengthOf(move), radius);
}

/**
 * @param {Surroundings} around
 * @param {Point} from
 * @param {Point} move
 * @param {number} length
 * @param {number} radius
 */
function inStrides(around, from, move, length, radius) {
  const strides = Math.ceil(length / Math.max(STRIDE_MIN, Math.min(WALKER_RADIUS, radius)));
  let at = from;
  for (let index = 0; index < strides; index++) {
    /** @param {number} whole */
    const share = (whole) => Math.trunc((whole * (index + 1)) / strides) - Math.trunc((whole * index) / strides);
    at = stride(around, at, clamped(plus(at, { x: share(move.x), z: share(move.z) }), around.edge), radius);
  }
  return at;
}

/**
 * @param {Surroundings} around
 * @param {Point} from
 * @param {Point} aim
 * @param {number} radius
 */
function stride({ edge, tiles, obstacles }, from, aim, radius) {
  /** @param {Point} point */
  const overlapping = (point) => obstacles.filter((each) => distance(point, each) < each.radius + radius);
  /** @param {Point} point */
  const isFree = (point) => overlapping(point).length === 0;
  /** @param {Obstacle} obstacle */
  const depth = (obstacle) => obstacle.radius - Math.floor(distance(aim, obstacle));
  const [deepest] = overlapping(aim).sort(
    (a, b) => depth(b) - depth(a) || b.x - a.x || b.z - a.z || b.radius - a.radius,
  );
  let to = deepest ? clamped(pushedOut(aim, deepest, radius), edge) : aim;
  // Whoever was put down among obstacles may walk out through them.
  if (deepest && !isFree(to)) to = isFree(from) ? from : aim;
  if (!tiles) return to;
  const end = alongWalls(tiles, from, to, radius);
  const isWedged = (end.x !== to.x || end.z !== to.z) && !isFree(end) && isFree(from);
  return isWedged ? from : end;
}

/**
 * @param {Point} point
 * @param {Obstacle} obstacle
 * @param {number} radius
 */
function pushedOut(point, obstacle, radius) {
  const [clearance, apart] = [obstacle.radius + radius, Math.floor(distance(point, obstacle))];
  if (apart === 0) return { x: obstacle.x + clearance, z: obstacle.z };
  /** @param {number} offset */
  const stretched = (offset) => Math.sign(offset) * Math.ceil((Math.abs(offset) * clearance) / apart);
  return { x: obstacle.x + stretched(point.x - obstacle.x), z: obstacle.z + stretched(point.z - obstacle.z) };
}

/**
 * @param {Tiles} tiles
 * @param {Point} from
 * @param {Point} to
 * @param {number} radius
 */
function alongWalls(tiles, from, to, radius) {
  const impact = sweep(tiles, from, between(from, to), radius);
  if (!impact) return to;
  const { at, axis: ahead } = impact;
  const aside = 1 - ahead;
  const [move, rest] = [from, at].map((start) => [to.x - start.x, to.z - start.z]);
  /** @type {(start: Point, axis: number, by: number) => Point} */
  const go = (start, axis, by) => {
    const leg = axis === 0 ? { x: by, z: 0 } : { x: 0, z: by };
    return sweep(tiles, start, leg, radius)?.at ?? plus(start, leg);
  };
  const shift = shiftToOpening(new Shape(tiles, at, radius), move, ahead);
  if (shift === undefined) return go(at, aside, rest[aside]);
  // What the wall has taken of the stride is spent on lining up.
  const [spare, needed, side] = [Math.max(...rest.map(Math.abs)), Math.abs(shift), Math.sign(shift)];
  if (spare < needed) return go(at, aside, spare * side);
  const inside = go(go(at, aside, shift), ahead, Math.max(1, Math.abs(rest[ahead]) - needed) * Math.sign(move[ahead]));
  return go(inside, aside, Math.max(0, rest[aside] * side - needed) * side);
}

/**
 * How far aside a walker that is up against a wall has to go to enter an opening that it already overlaps. It turns
 * back for one only if it is heading nearly straight at the wall.
 * @param {Shape} shape
 * @param {number[]} move
 * @param {number} ahead
 */
function shiftToOpening(shape, move, ahead) {
  const aside = 1 - ahead;
  const { lowIn, highIn } = shape.gaps(aside);
  const isHeadOn = 2 * Math.abs(move[aside]) <= Math.abs(move[ahead]);
  return [lowIn, -highIn].find(
    (shift) =>
      Math.abs(shift) < 2 * shape.radius &&
      (isHeadOn || shift * move[aside] > 0) &&
      !shape.touchesWall([shift, shift].with(ahead, Math.sign(move[ahead]))),
  );
}
