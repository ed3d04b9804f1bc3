//! The way to one goal from anywhere.
//!
//! The search is A* from the goal towards the walkers, over the centres of squares. Each square that it settles points
//! to the next, whoever asked for it, and it can be resumed for a walker that it has not reached.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Ground, MOVES, clearance, crosses_wall, distance, is_in_the_way};
use crate::codec::{Reader, put};
use crate::collision::{can_reach, fits};
use crate::tiles::Square;
use crate::{DecodeError, Position};

/// What a straight and a diagonal move cost on plain ground.
const STRAIGHT: u64 = 100;
const DIAGONAL: u64 = 141;

/// The most squares in a [`Stretch`], and the most to each side of a goal at which a way can end.
const STRETCH_SQUARES: usize = 24;
const GOAL_SQUARES: u64 = 10;

/// A field is out of date for a walker that it leads into something within this many squares.
const FORESIGHT_SQUARES: usize = 6;

/// A square's mark is one of these, or one more than its place in [`MOVES`].
const UNSETTLED: u8 = 0;
const AT_GOAL: u8 = 9;

const BLOCK_SIDE: i32 = 16;
type Block = [[u8; BLOCK_SIDE as usize]; BLOCK_SIDE as usize];

/// A square's column and row.
type Point = (i32, i32);

/// For each square that a search has reached, where to go next. Saves hold its [bytes](Self::encode), so its fields
/// cannot change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlowField {
    marks: BTreeMap<Point, Block>,
    open: BTreeSet<Candidate>,
    /// The squares that walkers wait for.
    wanted: BTreeSet<Point>,
    /// The corners of the rectangle that the estimates are for.
    aim: Option<(Point, Point)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Candidate {
    estimate: u64,
    /// Of two equal estimates, the one that is further on is tried first.
    cost: Reverse<u64>,
    point: Point,
    mark: u8,
}

/// What a field says of the way from a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stretch {
    /// The next places to walk to. The last is the goal if that is near.
    Corners(Vec<Position>),
    /// It has not got there yet.
    Unknown,
    /// It has been wherever it can, without getting there.
    Unreachable,
    /// It leads into something that has been put there since.
    Stale,
    /// The goal is next to the walker, or no square's centre can be walked to. Both call for a [`Way`](super::Way).
    TooFine,
}

impl FlowField {
    /// One that has yet to [grow](Self::grow) from the squares beside the goal.
    pub fn new(goal: Position, ground: &Ground<'_>) -> Self {
        let (grid, mut field) = (ground.grid(), Self::default());
        let size = u64::from(grid.tile_size.get());
        let reach =
            ground.depth(goal, &(ground.obstacles)(goal, ground.radius.into())) + u64::from(ground.radius) + size;
        let obstacles = (ground.obstacles)(goal, reach.min(size * GOAL_SQUARES) as u32);
        let (home, span) = (grid.square_at(goal), (reach / size + 1).min(GOAL_SQUARES) as i32);
        for square in (-span..=span).flat_map(|row| (-span..=span).map(move |column| home.offset(column, row))) {
            let centre = grid.centre(square);
            let is_free = centre.offset(0, 0, ground.edge) == centre
                && ground
                    .tiles
                    .is_none_or(|tiles| fits(tiles, centre, ground.radius) && can_reach(tiles, centre, goal))
                && !obstacles.iter().any(|each| centre.is_nearer_than(clearance(each, ground.radius), each.position));
            if is_free && distance(centre, goal) <= reach && !crosses_wall(centre, goal, &obstacles) {
                // Twice what walking costs, so that a way ends at the nearest of these that it can.
                let cost = 2 * STRAIGHT * distance(centre, goal) / size;
                field.offer((square.column, square.row), cost, AT_GOAL);
            }
        }
        field
    }

    /// How many bytes of marks it holds, which is at least one for each square that it has reached.
    pub fn size(&self) -> usize {
        self.marks.len() * size_of::<Block>()
    }

    /// Whether it has been wherever it can.
    pub fn is_exhausted(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether it has yet to reach a place that it has been [asked for](Self::want).
    pub fn is_growing(&self) -> bool {
        !self.wanted.is_empty() && !self.is_exhausted()
    }

    /// Has it grow no more.
    pub fn give_up(&mut self) {
        self.open.clear();
    }

    /// Has it grow towards a walker.
    pub fn want(&mut self, from: Position, ground: &Ground<'_>) {
        let entry = entry(from, ground).filter(|entry| self.mark(*entry) == UNSETTLED);
        self.wanted.extend(entry);
    }

    /// Settles up to so many squares, and gives the steps that it took.
    pub fn grow(&mut self, allowance: u32, ground: &Ground<'_>) -> u32 {
        let mut steps = self.take_aim();
        let limit = steps.saturating_add(allowance);
        while steps < limit
            && !self.wanted.is_empty()
            && let Some(Candidate { cost: Reverse(cost), point, mark, .. }) = self.open.pop_first()
        {
            if self.mark(point) != UNSETTLED || next(point, mark).is_some_and(|next| !is_linked(point, next, ground)) {
                continue;
            }
            steps += 1;
            let (block, column, row) = place(point);
            self.marks.entry(block).or_default()[row][column] = mark;
            self.wanted.remove(&point);
            for (mark, (x, z)) in (1..).zip(MOVES) {
                let before = (point.0.saturating_sub(x), point.1.saturating_sub(z));
                let footing = ground.tiles.map(|tiles| tiles.footing(square(before)));
                let speed = footing.map_or(100, |footing| if footing.solid { 0 } else { footing.speed.into() });
                if speed > 0 && self.mark(before) == UNSETTLED {
                    let length = if x * z == 0 { STRAIGHT } else { DIAGONAL };
                    self.offer(before, cost.saturating_add(length * 100 / speed), mark);
                }
            }
        }
        steps
    }

    /// The next part of the way from a place.
    pub fn stretch(&self, from: Position, goal: Position, ground: &Ground<'_>) -> Stretch {
        let Some(mut point) = entry(from, ground) else { return Stretch::TooFine };
        if self.mark(point) == UNSETTLED {
            return if self.is_exhausted() { Stretch::Unreachable } else { Stretch::Unknown };
        }
        let grid = ground.grid();
        let mut path = vec![grid.centre(square(point))];
        while let Some(next) = next(point, self.mark(point)).filter(|_| path.len() < STRETCH_SQUARES) {
            if !is_linked(point, next, ground) {
                if path.len() < FORESIGHT_SQUARES {
                    return Stretch::Stale;
                }
                break;
            }
            point = next;
            path.push(grid.centre(square(point)));
        }
        let reach = path.iter().map(|place| distance(from, *place)).max().unwrap_or(0) as u32;
        let obstacles = ground.obstacles_for(from, reach.saturating_add(grid.tile_size.get().saturating_mul(2)));
        if self.mark(point) == AT_GOAL && ground.is_clear(path[path.len() - 1], goal, &obstacles) {
            path.push(goal);
        } else if path.len() == 1 {
            return Stretch::TooFine;
        }
        Stretch::Corners(ground.pull_tight(from, &path, &obstacles))
    }

    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        put(&mut bytes, self);
        bytes
    }

    /// Reads them.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        Reader(bytes).take()
    }

    fn mark(&self, point: Point) -> u8 {
        let (block, column, row) = place(point);
        self.marks.get(&block).map_or(UNSETTLED, |marks| marks[row][column])
    }

    fn offer(&mut self, point: Point, cost: u64, mark: u8) {
        let left = self.aim.map_or(0, |(low, high)| {
            let outside = |at: i32, low: i32, high: i32| u64::from(at.abs_diff(at.max(low).min(high)));
            let (x, z) = (outside(point.0, low.0, high.0), outside(point.1, low.1, high.1));
            x.max(z) * STRAIGHT + x.min(z) * (DIAGONAL - STRAIGHT)
        });
        self.open.insert(Candidate { estimate: cost.saturating_add(left), cost: Reverse(cost), point, mark });
    }

    /// Makes the estimates those of the rectangle round what is wanted, and gives the steps that this took.
    fn take_aim(&mut self) -> u32 {
        let enclose = |(low, high): (Point, Point), (point, _): (Point, Point)| {
            ((low.0.min(point.0), low.1.min(point.1)), (high.0.max(point.0), high.1.max(point.1)))
        };
        let aim = self.wanted.iter().map(|point| (*point, *point)).reduce(enclose);
        if aim == self.aim {
            return 0;
        }
        self.aim = aim;
        let open = std::mem::take(&mut self.open);
        for Candidate { cost: Reverse(cost), point, mark, .. } in &open {
            if self.mark(*point) == UNSETTLED {
                self.offer(*point, *cost, *mark);
            }
        }
        (open.len() / MOVES.len()) as u32
    }
}

/// Whether a walker can get from one place to the other, unless finding out takes more steps than are allowed; and the
/// steps taken. It searches from both ends, so that it soon finds out if either is shut in.
pub fn has_way(one: Position, other: Position, allowance: u32, ground: &Ground<'_>) -> (Option<bool>, u32) {
    const TURN_STEPS: u32 = 256;
    let ends = [(one, other), (other, one)];
    let mut fields = ends.map(|(goal, _)| FlowField::new(goal, ground));
    let starts = [1, 0].map(|end| BTreeSet::from_iter(fields[end].open.iter().map(|candidate| candidate.point)));
    let mut steps = 0;
    for (field, starts) in fields.iter_mut().zip(&starts) {
        field.wanted.clone_from(starts);
    }
    while steps < allowance {
        for (field, starts) in fields.iter_mut().zip(&starts) {
            steps = steps.saturating_add(field.grow(TURN_STEPS, ground));
            let has_met = field.wanted.len() < starts.len();
            if has_met || !field.is_growing() {
                return (Some(has_met), steps);
            }
        }
    }
    (None, steps)
}

fn square((column, row): Point) -> Square {
    Square { column, row }
}

/// The block that holds a square's mark, and its column and row there.
fn place((column, row): Point) -> (Point, usize, usize) {
    let block = (column.div_euclid(BLOCK_SIDE), row.div_euclid(BLOCK_SIDE));
    (block, column.rem_euclid(BLOCK_SIDE) as usize, row.rem_euclid(BLOCK_SIDE) as usize)
}

fn next(point: Point, mark: u8) -> Option<Point> {
    let (x, z) = MOVES.get(usize::from(mark).checked_sub(1)?)?;
    Some((point.0.saturating_add(*x), point.1.saturating_add(*z)))
}

/// Whether one can walk straight between the centres of two neighbours, either way.
fn is_linked(one: Point, other: Point, ground: &Ground<'_>) -> bool {
    let grid = ground.grid();
    let (from, to) = (grid.centre(square(one)), grid.centre(square(other)));
    let middle = Position { x: from.x.midpoint(to.x), z: from.z.midpoint(to.z) };
    let reach = (grid.tile_size.get() / 4 * 3).saturating_add(ground.radius.into());
    let blocks =
        |obstacle| is_in_the_way(from, to, obstacle, ground.radius) || is_in_the_way(to, from, obstacle, ground.radius);
    from.offset(0, 0, ground.edge) == from
        && ground.has_open_line(to, from)
        && !(ground.obstacles)(middle, reach).iter().any(blocks)
}

/// The square at whose centre a walker joins a field: its own, or the nearest beside that which it can walk to.
fn entry(from: Position, ground: &Ground<'_>) -> Option<Point> {
    let grid = ground.grid();
    let obstacles = ground.obstacles_for(from, grid.tile_size.get().saturating_mul(2));
    let home = grid.square_at(from);
    let mut squares = Vec::from_iter([(0, 0)].into_iter().chain(MOVES).map(|(x, z)| home.offset(x, z)));
    squares.sort_by_key(|square| from.distance_squared(grid.centre(*square)));
    let is_open = |square: &Square| {
        let centre = grid.centre(*square);
        centre.offset(0, 0, ground.edge) == centre
            && ground.tiles.is_none_or(|tiles| fits(tiles, centre, ground.radius))
            && ground.is_clear(from, centre, &obstacles)
    };
    squares.into_iter().find(is_open).map(|square| (square.column, square.row))
}
