// Finds a way round obstacles and walls for a click: A* on a lattice that is centred on the player, pulled tight afterwards.

import { WALKER_RADIUS, distance } from "../protocol/motion.js";

/** @import { Obstacle, Point } from "../protocol/motion.js" */
/** @import { Tiles } from "../protocol/tiles.js" */
/** @import { Surroundings } from "../protocol/walking.js" */

/** @typedef {Point & {cost: number, estimate: number, before: Node | null}} Node */

const SPACING = 500;
const MOVES = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((z) => ({ x: x * SPACING, z: z * SPACING })));
/** Anywhere that a player can stand has a free point of the lattice this near. */
const NEAR_ENOUGH = 750;
/** A gap that a walker just fits through always has a point of the lattice that is this far from both sides. */
const WALL_MARGIN = WALKER_RADIUS - SPACING / 2 - 1;
/** Enough to get round a wall 40 units long, in a small part of a frame's time. */
const STEPS_MAX = 4096;
/** Obstacles that are farther than this are left for a later search. */
const RANGE = 32_000;

/**
 * The corners to pass on the way to a goal, in order. If there is no way, they lead as near as the search got.
 * @param {Point} from
 * @param {Point} goal
 * @param {Surroundings} all
 * @returns {Point[]}
 */
export function findWay(from, goal, all) {
  // The goal may itself be an obstacle, and a player who is inside one can walk out.
  const obstacles = all.obstacles.filter((each) => {
    const apart = distance(from, each);
    return apart < RANGE && Math.min(apart, distance(goal, each)) > each.radius;
  });
  const around = { ...all, obstacles };
  if (isClear(from, goal, around)) return [];
  const path = [goal];
  for (let node = search(from, goal, around); node.before; node = node.before) path.unshift(node);
  const corners = [];
  for (let index = 1, last = from; index < path.length; index++) {
    if (isClear(last, path[index], around)) continue;
    last = { x: path[index - 1].x, z: path[index - 1].z };
    corners.push(last);
  }
  return corners;
}

/**
 * @param {Point} from
 * @param {Point} goal
 * @param {Surroundings} around
 * @returns {Node} The end of the path.
 */
function search(from, goal, around) {
  /** @type {Node[]} The most promising is last. */
  const open = [{ ...from, cost: 0, estimate: 0, before: null }];
  /** @type {Map<string, number>} The shortest known path to each point, or 0 if it is blocked. */
  const costs = new Map([["0,0", 0]]);
  let nearest = open[0];
  for (let steps = 0, node; steps < STEPS_MAX && (node = open.pop()); steps++) {
    if (distance(node, goal) < distance(nearest, goal)) nearest = node;
    if (distance(node, goal) <= NEAR_ENOUGH) break;
    for (const move of MOVES) {
      const [point, cost] = [{ x: node.x + move.x, z: node.z + move.z }, node.cost + Math.hypot(move.x, move.z)];
      const key = `${Math.round(point.x - from.x)},${Math.round(point.z - from.z)}`;
      if (!costs.has(key)) costs.set(key, isFree(point, around) ? Infinity : 0);
      if (cost + 1 >= (costs.get(key) ?? 0)) continue;
      costs.set(key, cost);
      const estimate = cost + distance(point, goal);
      const place = open.findLastIndex((other) => other.estimate >= estimate) + 1;
      open.splice(place, 0, { ...point, cost, estimate, before: node });
    }
  }
  return nearest;
}

/**
 * With a margin, so that the move between two free points cuts no obstacle.
 * @param {Point} point
 * @param {Surroundings} around
 */
function isFree(point, { obstacles, edge, tiles }) {
  /** @param {Obstacle} obstacle */
  const isOutside = (obstacle) =>
    distance(point, obstacle) ** 2 > (obstacle.radius + WALKER_RADIUS) ** 2 + SPACING ** 2 / 2;
  return (
    Math.max(Math.abs(point.x), Math.abs(point.z)) <= edge && !touchesWall(point, tiles) && obstacles.every(isOutside)
  );
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {Surroundings} around
 */
function isClear(from, to, { obstacles, tiles }) {
  const [x, z] = [to.x - from.x, to.z - from.z];
  const steps = tiles ? Math.ceil((2 * distance(from, to)) / SPACING) : 0;
  for (let step = 1; step <= steps; step++) {
    if (touchesWall({ x: from.x + (x * step) / steps, z: from.z + (z * step) / steps }, tiles)) return false;
  }
  return obstacles.every((obstacle) => {
    const share = Math.min(1, ((obstacle.x - from.x) * x + (obstacle.z - from.z) * z) / (x * x + z * z || 1));
    const nearest = { x: from.x + x * share, z: from.z + z * share };
    return share <= 0 || distance(nearest, obstacle) >= obstacle.radius + WALKER_RADIUS;
  });
}

/**
 * Whether a walker there would be well into a solid square. One that only grazes a corner slides past it.
 * @param {Point} point
 * @param {Tiles | null} tiles
 */
function touchesWall({ x, z }, tiles) {
  if (!tiles) return false;
  const [first, last] = [-WALL_MARGIN, WALL_MARGIN].map((by) => tiles.squareAt({ x: x + by, z: z + by }));
  for (let row = first.row; row <= last.row; row++) {
    for (let column = first.column; column <= last.column; column++) if (tiles.footing(column, row).solid) return true;
  }
  return false;
}
