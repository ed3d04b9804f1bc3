// The first tile that a straight move touches, in the server's own whole numbers. To tiles, a body is a square.

import { WALKER_RADIUS } from "./motion.js";

/** @import { Point } from "./motion.js" */
/** @import { Tiles } from "./tiles.js" */

/**
 * @typedef {object} Impact
 * @property {Point} at The last place that is free.
 * @property {number} axis 0 if the move was stopped in x, and 1 if in z.
 * @property {number} share How much of the move was made.
 */

/** A body as tiles know it, measured from the grid's corner. Like a tile, it includes its top and left sides. */
export class Shape {
  #tiles;
  #centre;

  /**
   * @param {Tiles} tiles
   * @param {Point} at
   * @param {number} radius
   */
  constructor(tiles, at, radius) {
    const { origin, tileSize } = tiles.grid;
    this.#tiles = tiles;
    this.#centre = [at.x - origin.x, at.z - origin.z];
    this.size = tileSize;
    // However small the tiles, an ordinary walker fits through a door of one.
    this.radius = radius <= WALKER_RADIUS ? Math.min(radius, Math.floor(tileSize / 2)) : radius;
  }

  /**
   * The first and the last thousandth that it covers on an axis, once it has moved so far.
   * @param {number} axis
   */
  span(axis, moved = 0) {
    const centre = this.#centre[axis] + moved;
    return [centre - this.radius, centre + Math.max(1, this.radius) - 1];
  }

  /**
   * How far each of its sides on an axis is from the next tile: outwards, away from its centre, and inwards.
   * @param {number} axis
   */
  gaps(axis) {
    const [low, high] = this.span(axis).map((side) => side - Math.floor(side / this.size) * this.size);
    return { lowOut: low + 1, lowIn: this.size - low, highOut: this.size - high, highIn: high + 1 };
  }

  /** @param {number[]} moved */
  touchesWall(moved) {
    const [columns, rows] = [0, 1].map((axis) => this.span(axis, moved[axis]).map((at) => Math.floor(at / this.size)));
    for (let row = rows[0]; row <= rows[1]; row++) {
      for (let column = columns[0]; column <= columns[1]; column++) {
        if (this.#tiles.footing(column, row).solid) return true;
      }
    }
    return false;
  }
}

/**
 * The path is a staircase of thousandths, in which x goes first when both are due. So it cannot slip between two tiles
 * that share only a corner.
 * @param {Tiles} tiles
 * @param {Point} from
 * @param {Point} move
 * @param {number} radius
 * @returns {Impact | null}
 */
export function sweep(tiles, from, move, radius) {
  const shape = new Shape(tiles, from, radius);
  // One that was put down partly in a wall is a point until it is clear.
  if (shape.touchesWall([0, 0])) shape.radius = 0;
  const step = [move.x, move.z];
  const length = step.map(Math.abs);
  const next = [0, 1].map((axis) => (step[axis] > 0 ? shape.gaps(axis).highOut : shape.gaps(axis).lowOut));
  for (;;) {
    const [isDueInX, isDueInZ] = [next[0] <= length[0], next[1] <= length[1]];
    if (!isDueInX && !isDueInZ) return null;
    const axis = Number(isDueInX && isDueInZ ? next[0] * length[1] > next[1] * length[0] : isDueInZ);
    const aside = Math.floor(Math.max(0, next[axis] * length[1 - axis] - (1 - axis)) / length[axis]);
    /** @param {number} ahead */
    const moved = (ahead) => step.map((part, each) => Math.sign(part) * (each === axis ? ahead : aside));
    if (shape.touchesWall(moved(next[axis]))) {
      const [x, z] = moved(next[axis] - 1);
      return { at: { x: from.x + x, z: from.z + z }, axis, share: (next[axis] - 1) / length[axis] };
    }
    next[axis] += shape.size;
  }
}
