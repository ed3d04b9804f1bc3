//! Finding a way round obstacles, in integers, so that the result is the same on every machine.
//!
//! The search is A* on a square lattice that is centred on the walker. Its path is then pulled tight, so that only the
//! corners remain.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Obstacle, Position, WALKER_RADIUS};

/// The distance between two points of the lattice, and the same diagonally.
const SPACING: u32 = 500;
const DIAGONAL: u32 = 707;

/// The lattice has so many points on each side of the walker.
const HALF: i32 = 64;
const SIDE: usize = 2 * HALF as usize + 1;

/// Anywhere that a walker can stand has a free point this near.
const NEAR_ENOUGH: u32 = 750;

/// A walker that is deeper than this in an obstacle was put down there, and can walk out through it.
const EMBEDDED: u32 = 250;

const MOVES: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// A walk that goes round obstacles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Way {
    /// The places to walk to, one after the other. If no way to the goal was found they lead as near as the search got,
    /// and there are none if that is no nearer than the walker is.
    pub corners: Vec<Position>,
    /// How many points the search visited, which is what it cost.
    pub steps: u32,
}

impl Way {
    /// How far a search looks along each axis, in thousandths of a unit. The way to a goal beyond that ends there.
    pub const RANGE: u32 = HALF as u32 * SPACING;

    /// The most points that a search visits: enough to get round a wall 40 units long.
    pub const STEPS_MAX: u32 = 4096;

    /// Searches in a world that ends `edge` from its centre. The order of `obstacles` makes no difference.
    pub fn find(from: Position, goal: Position, edge: u32, obstacles: impl IntoIterator<Item = Obstacle>) -> Self {
        let matters = |obstacle: &Obstacle| {
            let apart = from.x.abs_diff(obstacle.position.x).max(from.z.abs_diff(obstacle.position.z));
            apart <= Self::RANGE + clearance(obstacle)
                && !from.is_nearer_than(clearance(obstacle) - EMBEDDED, obstacle.position)
        };
        let obstacles: Vec<Obstacle> = obstacles.into_iter().filter(matters).collect();
        let mut lattice =
            Lattice { centre: from, edge, costs: vec![u32::MAX; SIDE * SIDE], moves: vec![0; SIDE * SIDE] };
        obstacles.iter().for_each(|obstacle| lattice.block(obstacle));
        let depth =
            |obstacle: &Obstacle| u64::from(clearance(obstacle)).saturating_sub(distance(goal, obstacle.position));
        let margin = u64::from(NEAR_ENOUGH) + obstacles.iter().map(depth).max().unwrap_or(0);
        let (end, steps) = lattice.search(goal, margin);
        let mut path = lattice.path_to(end);
        let last = lattice.position(end);
        if last != goal && distance(last, goal) <= margin && is_clear(last, goal, &obstacles) {
            path.push(goal);
        }
        Self { corners: pull_tight(from, &path, &obstacles), steps }
    }
}

/// Whether the line between two places crosses a wall: two obstacles that leave no room to walk between them.
pub fn crosses_wall(from: Position, to: Position, obstacles: &[Obstacle]) -> bool {
    let side = |start, end, point| cross(start, end, point).signum();
    let closes_the_line = |one: &Obstacle, other: &Obstacle| {
        let (start, end) = (one.position, other.position);
        start.is_nearer_than(clearance(one) + clearance(other), end)
            && side(start, end, from) * side(start, end, to) < 0
            && side(from, to, start) * side(from, to, end) <= 0
    };
    // Wherever it crosses between two, it is too near one of them to walk.
    let mut touched = obstacles.iter().filter(|obstacle| is_in_the_way(from, to, obstacle));
    touched.any(|one| obstacles.iter().any(|other| closes_the_line(one, other)))
}

/// A point of the lattice, counted from its centre.
type Point = (i32, i32);

struct Lattice {
    centre: Position,
    edge: u32,
    /// The length of the shortest known path to each point. A blocked one has 0, so that no path improves on it.
    costs: Vec<u32>,
    /// Which of the [`MOVES`] that path ends with.
    moves: Vec<u8>,
}

impl Lattice {
    fn slot((x, z): Point) -> usize {
        (z + HALF) as usize * SIDE + (x + HALF) as usize
    }

    /// Points beyond the world's edge are moved on to it.
    fn position(&self, (x, z): Point) -> Position {
        self.centre.offset(i64::from(x) * i64::from(SPACING), i64::from(z) * i64::from(SPACING), self.edge)
    }

    fn block(&mut self, obstacle: &Obstacle) {
        // Widened so that the move between two free points cannot cut the obstacle.
        let radius = (u64::from(clearance(obstacle)).pow(2) + u64::from(DIAGONAL / 2).pow(2)).isqrt() as u32;
        let span = |centre: i32, at: i32| {
            let point = |by: i64| (i64::from(at) - i64::from(centre) + by).div_euclid(SPACING.into()) as i32;
            point(-i64::from(radius)).max(-HALF)..=point(i64::from(radius + SPACING)).min(HALF)
        };
        for z in span(self.centre.z, obstacle.position.z) {
            for x in span(self.centre.x, obstacle.position.x) {
                if self.position((x, z)).is_within(radius, obstacle.position) {
                    self.costs[Self::slot((x, z))] = 0;
                }
            }
        }
    }

    /// Gives the point at which the walk ends, and how many were visited.
    fn search(&mut self, goal: Position, margin: u64) -> (Point, u32) {
        let is_in_range = self.centre.x.abs_diff(goal.x).max(self.centre.z.abs_diff(goal.z)) < Way::RANGE;
        let (mut nearest, mut steps) = ((distance(self.centre, goal).saturating_sub(SPACING.into()), (0, 0)), 0);
        let mut open = BinaryHeap::from([(Reverse(0), 0, (0, 0))]);
        self.costs[Self::slot((0, 0))] = 0;
        while let Some((_, cost, point)) = open.pop().filter(|_| steps < Way::STEPS_MAX) {
            if cost > self.costs[Self::slot(point)] {
                continue;
            }
            steps += 1;
            let (here, is_on_rim) = (self.position(point), point.0.abs().max(point.1.abs()) == HALF);
            let left = distance(here, goal);
            if left <= margin || is_on_rim && !is_in_range && left < nearest.0 {
                return (point, steps);
            }
            nearest = nearest.min((left, point));
            for (number, (x, z)) in MOVES.into_iter().enumerate().filter(|_| !is_on_rim) {
                let (next, cost) = ((point.0 + x, point.1 + z), cost + if x * z == 0 { SPACING } else { DIAGONAL });
                let (slot, there) = (Self::slot(next), self.position(next));
                let has_moved = (x == 0 || there.x != here.x) && (z == 0 || there.z != here.z);
                if cost < self.costs[slot] && has_moved {
                    (self.costs[slot], self.moves[slot]) = (cost, number as u8);
                    open.push((Reverse(u64::from(cost) + lattice_distance(there, goal)), cost, next));
                }
            }
        }
        (nearest.1, steps)
    }

    /// Without the centre.
    fn path_to(&self, mut point: Point) -> Vec<Position> {
        let mut path = Vec::new();
        while point != (0, 0) {
            path.push(self.position(point));
            let (x, z) = MOVES[usize::from(self.moves[Self::slot(point)])];
            point = (point.0 - x, point.1 - z);
        }
        path.reverse();
        path
    }
}

/// Leaves out each place that a straight walk can skip.
fn pull_tight(mut from: Position, path: &[Position], obstacles: &[Obstacle]) -> Vec<Position> {
    let mut corners = Vec::new();
    for pair in path.windows(2) {
        if !is_clear(from, pair[1], obstacles) {
            from = pair[0];
            corners.push(from);
        }
    }
    corners.extend(path.last());
    corners
}

fn is_clear(from: Position, to: Position, obstacles: &[Obstacle]) -> bool {
    !obstacles.iter().any(|obstacle| is_in_the_way(from, to, obstacle))
}

/// Whether a straight walk would push against it.
fn is_in_the_way(from: Position, to: Position, obstacle: &Obstacle) -> bool {
    let is_beside = |start: i32, end: i32, centre: i32| {
        centre.clamp(start.min(end), start.max(end)).abs_diff(centre) < clearance(obstacle)
    };
    if !is_beside(from.x, to.x, obstacle.position.x) || !is_beside(from.z, to.z, obstacle.position.z) {
        return false;
    }
    let ((x, z), (centre_x, centre_z)) = (difference(from, to), difference(from, obstacle.position));
    let (along, length_squared) = (x * centre_x + z * centre_z, x * x + z * z);
    if along >= length_squared {
        return to.is_nearer_than(clearance(obstacle), obstacle.position);
    }
    let across = cross(from, to, obstacle.position);
    along > 0 && across.saturating_mul(across) < i128::from(clearance(obstacle)).pow(2) * length_squared
}

/// How near to its centre a walker's can be.
fn clearance(obstacle: &Obstacle) -> u32 {
    u32::from(obstacle.radius) + u32::from(WALKER_RADIUS)
}

fn difference(from: Position, to: Position) -> (i128, i128) {
    (i128::from(to.x) - i128::from(from.x), i128::from(to.z) - i128::from(from.z))
}

/// Its sign says on which side of the line the point is.
fn cross(start: Position, end: Position, point: Position) -> i128 {
    let ((x, z), (point_x, point_z)) = (difference(start, end), difference(start, point));
    x * point_z - z * point_x
}

fn distance(from: Position, to: Position) -> u64 {
    from.distance_squared(to).isqrt()
}

/// The length of the shortest path of straight and diagonal moves.
fn lattice_distance(from: Position, to: Position) -> u64 {
    let (x, z) = (u64::from(from.x.abs_diff(to.x)), u64::from(from.z.abs_diff(to.z)));
    x.max(z) + x.min(z) * u64::from(DIAGONAL - SPACING) / u64::from(SPACING)
}
