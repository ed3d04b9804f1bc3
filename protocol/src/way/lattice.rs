//! The way round what is near.
//!
//! The search is A* on a square lattice that is centred on the walker. Its path is then pulled tight, so that only the
//! corners remain.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Ground, MOVES, clearance, distance};
use crate::{Obstacle, Position};

/// The distance between two points of the lattice, and the same diagonally.
const SPACING: u32 = 500;
const DIAGONAL: u32 = 707;

/// The lattice has so many points on each side of the walker.
const HALF: i32 = 64;
const SIDE: usize = 2 * HALF as usize + 1;

/// Anywhere that a walker can stand has a free point this near.
const NEAR_ENOUGH: u32 = 750;

/// A walk that goes round obstacles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Way {
    /// The places to walk to, one after the other. If no way to the goal was found they lead as near as the search got,
    /// and there are none if that is no nearer than the walker is.
    pub corners: Vec<Position>,
    /// How many points the search visited, which is what it cost.
    pub steps: u32,
    /// Whether they lead to the goal, or up to what it is in.
    pub reaches_goal: bool,
}

impl Way {
    /// How far a search looks along each axis, in thousandths of a unit. The way to a goal beyond that ends there.
    pub const RANGE: u32 = HALF as u32 * SPACING;

    /// The most points that a search visits: enough to get round a wall 40 units long.
    pub const STEPS_MAX: u32 = 4096;

    /// Searches for one.
    pub fn find(from: Position, goal: Position, ground: &Ground<'_>) -> Self {
        let obstacles = ground.obstacles_for(from, Self::RANGE);
        let mut lattice =
            Lattice { centre: from, ground: *ground, costs: vec![u32::MAX; SIDE * SIDE], moves: vec![0; SIDE * SIDE] };
        obstacles.iter().for_each(|obstacle| lattice.block(obstacle));
        let margin = u64::from(NEAR_ENOUGH) + ground.depth(goal, &obstacles);
        let (end, steps) = lattice.search(goal, margin);
        let mut path = lattice.path_to(end);
        let last = lattice.position(end);
        let reaches_goal = distance(last, goal) <= margin;
        if last != goal && reaches_goal && ground.is_clear(last, goal, &obstacles) {
            path.push(goal);
        }
        Self { corners: ground.pull_tight(from, &path, &obstacles), steps, reaches_goal }
    }
}

/// A point of the lattice, counted from its centre.
type Point = (i32, i32);

struct Lattice<'a> {
    centre: Position,
    ground: Ground<'a>,
    /// The length of the shortest known path to each point. A blocked one has 0, so that no path improves on it.
    costs: Vec<u32>,
    /// Which of the [`MOVES`] that path ends with.
    moves: Vec<u8>,
}

impl Lattice<'_> {
    fn slot((x, z): Point) -> usize {
        (z + HALF) as usize * SIDE + (x + HALF) as usize
    }

    /// Points beyond the world's edge are moved on to it.
    fn position(&self, (x, z): Point) -> Position {
        self.centre.offset(i64::from(x) * i64::from(SPACING), i64::from(z) * i64::from(SPACING), self.ground.edge)
    }

    fn block(&mut self, obstacle: &Obstacle) {
        // Widened so that the move between two free points cannot cut the obstacle.
        let radius =
            (u64::from(clearance(obstacle, self.ground.radius)).pow(2) + u64::from(DIAGONAL / 2).pow(2)).isqrt() as u32;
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
                if cost < self.costs[slot] && has_moved && self.ground.has_open_line(here, there) {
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

/// The length of the shortest path of straight and diagonal moves.
fn lattice_distance(from: Position, to: Position) -> u64 {
    let (x, z) = (u64::from(from.x.abs_diff(to.x)), u64::from(from.z.abs_diff(to.z)));
    x.max(z) + x.min(z) * u64::from(DIAGONAL - SPACING) / u64::from(SPACING)
}
