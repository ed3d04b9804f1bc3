// Finds a way round obstacles for a click: A* on a lattice that is centred on the player, pulled tight afterwards.

import { WALKER_RADIUS, distance } from "../protocol/motion.js";

/** @import { Obstacle, Point } from "../protocol/motion.js" */

/** @typedef {Point & {cost: number, estimate: number, before: Node | null}} Node */

const SPACING = 500;
const MOVES = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((z) => ({ x: x * SPACING, z: z * SPACING })));
/** Anywhere that a player can stand has a free point of the lattice this near. */
const NEAR_ENOUGH = 750;
/** Enough to get round a wall 40 units long, in a small part of a frame's time. */
const STEPS_MAX = 4096;
/** Obstacles that are farther than this are left for a later search. */
const RANGE = 32_000;

/**
 * The corners to pass on the way to a goal, in order. If there is no way, they lead as near as the search got.
 * @param {Point} from
 * @param {Point} goal
 * @param {Obstacle[]} all
 * @param {number} edge
 * @returns {Point[]}
 */
export function findWay(from, goal, all, edge) {
  // The goal may itself be an obstacle, and a player who is inside one can walk out.
  const obstacles = all.filter((each) => {
    const apart = distance(from, each);
    return apart < RANGE && Math.min(apart, distance(goal, each)) > each.radius;
  });
  if (isClear(from, goal, obstacles)) return [];
  const path = [goal];
  for (let node = search(from, goal, obstacles, edge); node.before; node = node.before) path.unshift(node);
  const corners = [];
  for (let index = 1, last = from; index < path.length; index++) {
    if (isClear(last, path[index], obstacles)) continue;
    last = { x: path[index - 1].x, z: path[index - 1].z };
    corners.push(last);
  }
  return corners;
}

/**
 * @param {Point} from
 * @param {Point} goal
 * @param {Obstacle[]} obstacles
 * @param {number} edge
 * @returns {Node} The end of the path.
 */
function search(from, goal, obstacles, edge) {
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
      if (!costs.has(key)) costs.set(key, isFree(point, obstacles, edge) ? Infinity : 0);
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
 * @param {Obstacle[]} obstacles
 * @param {number} edge
 */
function isFree(point, obstacles, edge) {
  /** @param {Obstacle} obstacle */
  const isOutside = (obstacle) =>
    distance(point, obstacle) ** 2 > (obstacle.radius + WALKER_RADIUS) ** 2 + SPACING ** 2 / 2;
  return Math.max(Math.abs(point.x), Math.abs(point.z)) <= edge && obstacles.every(isOutside);
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {Obstacle[]} obstacles
 */
function isClear(from, to, obstacles) {
  const [x, z] = [to.x - from.x, to.z - from.z];
  return obstacles.every((obstacle) => {
    const share = Math.min(1, ((obstacle.x - from.x) * x + (obstacle.z - from.z) * z) / (x * x + z * z || 1));
    const nearest = { x: from.x + x * share, z: from.z + z * share };
    return share <= 0 || distance(nearest, obstacle) >= obstacle.radius + WALKER_RADIUS;
  });
}
