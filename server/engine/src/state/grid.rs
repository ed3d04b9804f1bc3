//! The spatial index: what is in each square of ground, and how many players are watching it.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use coldflame_protocol::{EntityId, Obstacle, Position, UNIT, WALKER_RADIUS};
use rustc_hash::FxHashMap;

use super::{Location, ZoneId};

/// The side of a cell. Its diagonal (17 units) leaves room between 64 and 96 for a view to change without flapping.
pub(crate) const CELL_SIDE: i32 = 12 * UNIT;

/// How far from a walker's start a tick's walk can touch an obstacle's rim: the longest step, a push, and its radius.
pub(crate) const WALK_REACH: u32 = 2 * UNIT as u32 + WALKER_RADIUS as u32;

/// A square of ground. Views are made of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub(crate) zone: ZoneId,
    pub(crate) x: i32,
    pub(crate) z: i32,
}

impl Hash for Cell {
    /// As two words rather than three, since every step of every walker looks a cell up.
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.zone.hash(state);
        state.write_u64(u64::from(self.x as u32) << 32 | u64::from(self.z as u32));
    }
}

impl Cell {
    /// The length of a side, in thousandths of a unit.
    pub const SIDE: i32 = CELL_SIDE;

    /// The zone that it is part of.
    pub fn zone(self) -> ZoneId {
        self.zone
    }

    /// Its corner with the least x and z.
    pub fn corner(self) -> Position {
        Position { x: self.x.saturating_mul(CELL_SIDE), z: self.z.saturating_mul(CELL_SIDE) }
    }

    /// The cell that holds a point.
    #[inline]
    pub fn of(Location { zone, position }: Location) -> Self {
        Self { zone, x: position.x.div_euclid(CELL_SIDE), z: position.z.div_euclid(CELL_SIDE) }
    }

    /// It and the eight around it.
    pub(crate) fn with_neighbours(self) -> impl Iterator<Item = Self> {
        (-1..=1).flat_map(move |z| (-1..=1).map(move |x| Self { x: self.x + x, z: self.z + z, ..self }))
    }

    /// Every cell that the square reaching `reach` from `centre` touches.
    pub(crate) fn around(centre: Location, reach: u32) -> impl Iterator<Item = Self> {
        let corner = |by: i64| Self::of(centre.offset(by, by, u32::MAX));
        let (low, high) = (corner(-i64::from(reach)), corner(reach.into()));
        (low.z..=high.z).flat_map(move |z| (low.x..=high.x).map(move |x| Self { x, z, ..low }))
    }
}

#[derive(Debug, Default)]
struct Square {
    entities: BTreeSet<EntityId>,
    watchers: u32,
    /// Those that a walker in this cell could touch, wherever their centres are.
    obstacles: Vec<Obstacle>,
    /// The list is out of date unless this is the grid's.
    generation: u32,
}

/// Only cells with something to say are stored, so a world needs no edges.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    squares: FxHashMap<Cell, Square>,
    /// How often a reload has changed the radius of some prefab.
    generation: u32,
}

impl Grid {
    pub(crate) fn insert(&mut self, id: EntityId, cell: Cell) {
        self.squares.entry(cell).or_default().entities.insert(id);
    }

    pub(crate) fn remove(&mut self, id: EntityId, cell: Cell) {
        self.shrink(cell, |square| {
            square.entities.remove(&id);
        });
    }

    pub(crate) fn insert_obstacle(&mut self, zone: ZoneId, obstacle: Obstacle) {
        for cell in Self::cells_near(zone, obstacle) {
            self.squares.entry(cell).or_default().obstacles.push(obstacle);
        }
    }

    pub(crate) fn remove_obstacle(&mut self, zone: ZoneId, obstacle: Obstacle) {
        for cell in Self::cells_near(zone, obstacle) {
            self.shrink(cell, |square| {
                if let Some(index) = square.obstacles.iter().position(|other| *other == obstacle) {
                    square.obstacles.swap_remove(index);
                }
            });
        }
    }

    /// Adds a watcher, and notes in `sleep_candidates` whatever that might wake.
    pub(crate) fn watch(&mut self, cell: Cell, sleep_candidates: &mut Vec<EntityId>) {
        let square = self.squares.entry(cell).or_default();
        square.watchers += 1;
        if square.watchers == 1 {
            sleep_candidates.extend(&square.entities);
        }
    }

    /// Takes a watcher away, and notes in `sleep_candidates` whatever that might put to sleep.
    pub(crate) fn unwatch(&mut self, cell: Cell, sleep_candidates: &mut Vec<EntityId>) {
        self.shrink(cell, |square| {
            square.watchers = square.watchers.saturating_sub(1);
            if square.watchers == 0 {
                sleep_candidates.extend(&square.entities);
            }
        });
    }

    pub(crate) fn is_watched(&self, cell: Cell) -> bool {
        self.squares.get(&cell).is_some_and(|square| square.watchers > 0)
    }

    /// By rising id.
    pub(crate) fn entities(&self, cell: Cell) -> impl Iterator<Item = EntityId> {
        self.squares.get(&cell).into_iter().flat_map(|square| &square.entities).copied()
    }

    /// In no order that means anything, or `None` if they have been [forgotten](Self::forget_obstacles).
    #[inline]
    pub(crate) fn obstacles(&self, cell: Cell) -> Option<&[Obstacle]> {
        let (generation, all) =
            self.squares.get(&cell).map_or((0, &[][..]), |square| (square.generation, &square.obstacles));
        (generation == self.generation).then_some(all)
    }

    /// Marks every cell's list as out of date, so that a reload need not visit each obstacle of a large world.
    pub(crate) fn forget_obstacles(&mut self) {
        self.generation += 1;
    }

    #[inline]
    pub(crate) fn has_forgotten_obstacles(&self) -> bool {
        self.generation > 0
    }

    pub(crate) fn set_obstacles(&mut self, cell: Cell, obstacles: Vec<Obstacle>) {
        let square = self.squares.entry(cell).or_default();
        (square.obstacles, square.generation) = (obstacles, self.generation);
    }

    pub(crate) fn cells_near(zone: ZoneId, obstacle: Obstacle) -> impl Iterator<Item = Cell> {
        Cell::around(zone.at(obstacle.position), u32::from(obstacle.radius) + WALK_REACH)
    }

    fn shrink(&mut self, cell: Cell, change: impl FnOnce(&mut Square)) {
        let Some(square) = self.squares.get_mut(&cell) else { return };
        change(square);
        let has_obstacles = square.generation == self.generation && !square.obstacles.is_empty();
        if square.watchers == 0 && square.entities.is_empty() && !has_obstacles {
            self.squares.remove(&cell);
        }
    }
}
