//! The spatial index: what is in each square of ground, and how many players are watching it.

use std::collections::BTreeSet;

use coldflame_protocol::{EntityId, Obstacle, Position, UNIT, WALKER_RADIUS};
use rustc_hash::FxHashMap;

/// The side of a cell. Its diagonal (17 units) leaves room between 64 and 96 for a view to change without flapping.
pub(crate) const CELL_SIDE: i32 = 12 * UNIT;

/// How far from a walker's start a tick's walk can touch an obstacle's rim: the longest step, a push, and its radius.
const WALK_REACH: u32 = 2 * UNIT as u32 + WALKER_RADIUS as u32;

/// A square of ground. Views are made of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub(crate) x: i32,
    pub(crate) z: i32,
}

impl Cell {
    /// The length of a side, in thousandths of a unit.
    pub const SIDE: i32 = CELL_SIDE;

    /// Its corner with the least x and z.
    pub fn corner(self) -> Position {
        Position { x: self.x.saturating_mul(CELL_SIDE), z: self.z.saturating_mul(CELL_SIDE) }
    }

    /// The cell that holds a point.
    #[inline]
    pub fn of(position: Position) -> Self {
        Self { x: position.x.div_euclid(CELL_SIDE), z: position.z.div_euclid(CELL_SIDE) }
    }

    /// Every cell that the square reaching `reach` from `centre` touches.
    pub(crate) fn around(centre: Position, reach: u32) -> impl Iterator<Item = Self> {
        let corner = |by: i64| Self::of(centre.offset(by, by, u32::MAX));
        let (low, high) = (corner(-i64::from(reach)), corner(reach.into()));
        (low.z..=high.z).flat_map(move |z| (low.x..=high.x).map(move |x| Self { x, z }))
    }
}

#[derive(Debug, Default)]
struct Square {
    entities: BTreeSet<EntityId>,
    watchers: u32,
    /// Those that a walker in this cell could touch, wherever their centres are.
    obstacles: Vec<Obstacle>,
}

/// Only cells with something to say are stored, so a world needs no edges.
#[derive(Debug, Default)]
pub(crate) struct Grid(FxHashMap<Cell, Square>);

impl Grid {
    pub(crate) fn insert(&mut self, id: EntityId, cell: Cell) {
        self.0.entry(cell).or_default().entities.insert(id);
    }

    pub(crate) fn remove(&mut self, id: EntityId, cell: Cell) {
        self.shrink(cell, |square| {
            square.entities.remove(&id);
        });
    }

    pub(crate) fn insert_obstacle(&mut self, obstacle: Obstacle) {
        for cell in Self::cells_near(obstacle) {
            self.0.entry(cell).or_default().obstacles.push(obstacle);
        }
    }

    pub(crate) fn remove_obstacle(&mut self, obstacle: Obstacle) {
        for cell in Self::cells_near(obstacle) {
            self.shrink(cell, |square| {
                if let Some(index) = square.obstacles.iter().position(|other| *other == obstacle) {
                    square.obstacles.swap_remove(index);
                }
            });
        }
    }

    /// Adds a watcher, and notes in `restless` whatever that might wake.
    pub(crate) fn watch(&mut self, cell: Cell, restless: &mut Vec<EntityId>) {
        let square = self.0.entry(cell).or_default();
        square.watchers += 1;
        if square.watchers == 1 {
            restless.extend(&square.entities);
        }
    }

    /// Takes a watcher away, and notes in `restless` whatever that might put to sleep.
    pub(crate) fn unwatch(&mut self, cell: Cell, restless: &mut Vec<EntityId>) {
        self.shrink(cell, |square| {
            square.watchers = square.watchers.saturating_sub(1);
            if square.watchers == 0 {
                restless.extend(&square.entities);
            }
        });
    }

    pub(crate) fn is_watched(&self, cell: Cell) -> bool {
        self.0.get(&cell).is_some_and(|square| square.watchers > 0)
    }

    /// By rising id.
    pub(crate) fn entities(&self, cell: Cell) -> impl Iterator<Item = EntityId> {
        self.0.get(&cell).into_iter().flat_map(|square| &square.entities).copied()
    }

    /// In no order that means anything.
    pub(crate) fn obstacles(&self, cell: Cell) -> &[Obstacle] {
        self.0.get(&cell).map_or(&[], |square| &square.obstacles)
    }

    fn cells_near(obstacle: Obstacle) -> impl Iterator<Item = Cell> {
        Cell::around(obstacle.position, u32::from(obstacle.radius) + WALK_REACH)
    }

    fn shrink(&mut self, cell: Cell, change: impl FnOnce(&mut Square)) {
        let Some(square) = self.0.get_mut(&cell) else { return };
        change(square);
        if square.watchers == 0 && square.entities.is_empty() && square.obstacles.is_empty() {
            self.0.remove(&cell);
        }
    }
}
