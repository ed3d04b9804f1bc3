//! The index of what is in each zone, and of the doors near each cell.

use std::collections::BTreeSet;

use coldflame_protocol::EntityId;
use rustc_hash::FxHashMap;

use super::doors::Door;
use crate::state::{Cell, Entity, ZoneId};

/// It leaves the main zone's entities out, so that a world with no other pays nothing.
#[derive(Debug, Default)]
pub(crate) struct Residents {
    zones: FxHashMap<ZoneId, Population>,
    /// Those that a step from within the cell could enter.
    pub(super) doors: FxHashMap<Cell, BTreeSet<EntityId>>,
}

/// What is on the ground in a zone.
#[derive(Debug, Default)]
pub(crate) struct Population {
    pub(crate) entities: BTreeSet<EntityId>,
    pub(crate) players: BTreeSet<EntityId>,
}

impl Residents {
    pub(crate) fn of(&self, zone: ZoneId) -> &Population {
        static NOBODY: Population = Population { entities: BTreeSet::new(), players: BTreeSet::new() };
        self.zones.get(&zone).unwrap_or(&NOBODY)
    }

    #[inline]
    pub(crate) fn add(&mut self, entity: &Entity) {
        if entity.zone != ZoneId::MAIN && entity.holder().is_none() {
            let population = self.zones.entry(entity.zone).or_default();
            population.entities.insert(entity.id);
            population.players.extend(entity.is_player().then_some(entity.id));
        }
        self.add_door(entity, Cell::of(entity.location()));
    }

    #[inline]
    pub(crate) fn remove(&mut self, entity: &Entity) {
        if entity.zone != ZoneId::MAIN
            && let Some(population) = self.zones.get_mut(&entity.zone)
        {
            population.entities.remove(&entity.id);
            population.players.remove(&entity.id);
            if population.entities.is_empty() {
                self.zones.remove(&entity.zone);
            }
        }
        self.remove_door(entity, Cell::of(entity.location()));
    }

    #[inline]
    pub(crate) fn has_doors(&self) -> bool {
        !self.doors.is_empty()
    }

    /// A door can be attached, knocked back or pushed like anything else.
    pub(crate) fn change_cell(&mut self, entity: &Entity, from: Cell, to: Cell) {
        self.remove_door(entity, from);
        self.add_door(entity, to);
    }

    #[inline]
    fn add_door(&mut self, entity: &Entity, home: Cell) {
        let Some(door) = entity.get::<Door>() else { return };
        for cell in door.cells_near(home) {
            self.doors.entry(cell).or_default().insert(entity.id);
        }
    }

    #[inline]
    fn remove_door(&mut self, entity: &Entity, home: Cell) {
        let Some(door) = entity.get::<Door>() else { return };
        for cell in door.cells_near(home) {
            if self.doors.get_mut(&cell).is_some_and(|doors| doors.remove(&entity.id) && doors.is_empty()) {
                self.doors.remove(&cell);
            }
        }
    }
}
