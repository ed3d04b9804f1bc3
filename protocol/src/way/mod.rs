//! Finding a way, in integers, so that the result is the same on every machine.
//!
//! A [`Way`] is found at once, and knows every gap within 32 units. A [`FlowField`] is coarser, but reaches across a
//! whole map, grows a little at a time, and serves every walker with the same goal.

mod field;
mod lattice;

use std::borrow::Cow;
use std::num::NonZeroU32;

pub use self::field::{FlowField, Stretch, has_way};
pub use self::lattice::Way;
use crate::collision::{Step, sweep};
use crate::tiles::{Grid, Tiles};
use crate::{Obstacle, Position, Replica, UNIT, WALKER_RADIUS};

/// The squares of a zone that has no map.
const BARE: Grid =
    Grid { origin: Position { x: 0, z: 0 }, tile_size: NonZeroU32::new(UNIT as u32).unwrap(), width: 0, height: 0 };

const MOVES: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// A walker that is deeper than this in an obstacle was put down there, and can walk out through it.
const EMBEDDED: u32 = 250;

/// A zone, as a walker of some size has to cross it.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    /// How far the zone reaches from its centre.
    pub edge: u32,
    /// Its tiles, if it has a map.
    pub tiles: Option<&'a Tiles>,
    /// The walker's.
    pub radius: u16,
    /// Gives at least the obstacles whose rims are within so far of a place, in any order.
    pub obstacles: &'a dyn Fn(Position, u32) -> Cow<'a, [Obstacle]>,
}

impl Ground<'_> {
    /// The squares over which a [`FlowField`] grows.
    pub fn grid(&self) -> Grid {
        self.tiles.map_or(BARE, Tiles::grid)
    }

    /// Whether no tile stops a straight walk.
    pub fn has_open_line(&self, from: Position, to: Position) -> bool {
        let stop = |tiles| sweep(tiles, from, Step::between(from, to), self.radius, |on| on.solid || on.speed == 0);
        self.tiles.and_then(stop).is_none()
    }

    fn is_clear(&self, from: Position, to: Position, obstacles: &[Obstacle]) -> bool {
        !obstacles.iter().any(|obstacle| is_in_the_way(from, to, obstacle, self.radius)) && self.has_open_line(from, to)
    }

    /// The obstacles that a walker at `from` has to go round on its way to somewhere within `reach`.
    fn obstacles_for(&self, from: Position, reach: u32) -> Vec<Obstacle> {
        let matters = |obstacle: &&Obstacle| {
            let clearance = clearance(obstacle, self.radius);
            from.x.abs_diff(obstacle.position.x).max(from.z.abs_diff(obstacle.position.z))
                <= reach.saturating_add(clearance)
                && !from.is_nearer_than(clearance.saturating_sub(EMBEDDED), obstacle.position)
        };
        (self.obstacles)(from, reach).iter().filter(matters).copied().collect()
    }

    /// How far the goal may be from the nearest place where the walker can stand, as it is in something.
    fn depth(&self, goal: Position, obstacles: &[Obstacle]) -> u64 {
        let in_obstacle = |obstacle: &Obstacle| {
            u64::from(clearance(obstacle, self.radius)).saturating_sub(distance(goal, obstacle.position))
        };
        let in_wall =
            self.tiles.filter(|tiles| tiles.footing_at(goal).solid).map(|tiles| tiles.grid().tile_size.get() / 2);
        obstacles.iter().map(in_obstacle).chain(in_wall.map(u64::from)).max().unwrap_or(0)
    }

    /// Leaves out each place that a straight walk can skip, unless that would take it over slower ground.
    fn pull_tight(&self, mut from: Position, path: &[Position], obstacles: &[Obstacle]) -> Vec<Position> {
        let is_slower = |from: Position, to: Position| {
            self.tiles.is_some_and(|tiles| {
                let speed = tiles.footing_at(from).speed.min(tiles.footing_at(to).speed);
                sweep(tiles, from, Step::between(from, to), 0, |footing| footing.speed < speed).is_some()
            })
        };
        let mut corners = Vec::new();
        for pair in path.windows(2) {
            if !self.is_clear(from, pair[1], obstacles) || is_slower(from, pair[1]) {
                from = pair[0];
                corners.push(from);
            }
        }
        corners.extend(path.last());
        corners
    }
}

impl Replica {
    /// The next places to which the player should walk from `here`, to get to a goal by what it can see. If that shows
    /// no way, they lead as near as it can.
    pub fn way(&self, here: Position, goal: Position) -> Vec<Position> {
        const STEPS_MAX: u32 = 16_384;
        let obstacles = Vec::from_iter(self.obstacles());
        let radius = self.player().map_or(WALKER_RADIUS, |player| self.body(player).radius);
        let ground = Ground { edge: self.edge(), tiles: self.tiles(), radius, obstacles: &|_, _| obstacles[..].into() };
        let near = Way::find(here, goal, &ground);
        if near.reaches_goal || ground.tiles.is_none() {
            return near.corners;
        }
        // Obstacles are not indexed here, so they are left to the search of what is near, once it is.
        let ground = Ground { obstacles: &|_, _| Cow::default(), ..ground };
        let mut field = FlowField::new(goal, &ground);
        field.want(here, &ground);
        field.grow(STEPS_MAX, &ground);
        match field.stretch(here, goal, &ground) {
            Stretch::Corners(corners) => corners,
            _ => near.corners,
        }
    }
}

/// Whether the line between two places crosses a wall: two obstacles that leave no room to walk between them.
pub fn crosses_wall(from: Position, to: Position, obstacles: &[Obstacle]) -> bool {
    let side = |start, end, point| cross(start, end, point).signum();
    let closes_the_line = |one: &Obstacle, other: &Obstacle| {
        let (start, end) = (one.position, other.position);
        start.is_nearer_than(clearance(one, WALKER_RADIUS) + clearance(other, WALKER_RADIUS), end)
            && side(start, end, from) * side(start, end, to) < 0
            && side(from, to, start) * side(from, to, end) <= 0
    };
    // Wherever it crosses between two, it is too near one of them to walk.
    let mut touched = obstacles.iter().filter(|obstacle| is_in_the_way(from, to, obstacle, WALKER_RADIUS));
    touched.any(|one| obstacles.iter().any(|other| closes_the_line(one, other)))
}

/// Whether a straight walk would push against it.
fn is_in_the_way(from: Position, to: Position, obstacle: &Obstacle, radius: u16) -> bool {
    let clearance = clearance(obstacle, radius);
    let is_beside =
        |start: i32, end: i32, centre: i32| centre.clamp(start.min(end), start.max(end)).abs_diff(centre) < clearance;
    if !is_beside(from.x, to.x, obstacle.position.x) || !is_beside(from.z, to.z, obstacle.position.z) {
        return false;
    }
    let ((x, z), (centre_x, centre_z)) = (difference(from, to), difference(from, obstacle.position));
    let (along, length_squared) = (x * centre_x + z * centre_z, x * x + z * z);
    if along >= length_squared {
        return to.is_nearer_than(clearance, obstacle.position);
    }
    let across = cross(from, to, obstacle.position);
    along > 0 && across.saturating_mul(across) < i128::from(clearance).pow(2) * length_squared
}

/// How near to its centre a walker's can be.
fn clearance(obstacle: &Obstacle, radius: u16) -> u32 {
    u32::from(obstacle.radius) + u32::from(radius)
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
