//! The world as clients were last told it, and who watches each cell.

use std::collections::BTreeSet;

use coldflame_protocol::frame::Record;
use coldflame_protocol::{Components, EntityId, Motion, PrefabId};
use coldflame_sim::{Cell, Entity, World};
use rustc_hash::FxHashMap;

use super::ViewerId;

struct Published {
    prefab: PrefabId,
    cell: Cell,
    motion: Motion,
    components: Components,
}

#[derive(Default)]
struct Square {
    members: BTreeSet<EntityId>,
    viewers: Vec<ViewerId>,
}

/// How an entity differs from what clients were last told.
#[derive(Default)]
pub(super) struct Difference {
    /// `None` if it is new.
    pub(super) cell_before: Option<Cell>,
    pub(super) components: bool,
    /// The shortest record that puts clients' idea of its motion right.
    pub(super) motion: Option<Record<'static>>,
}

#[derive(Default)]
pub(super) struct Mirror {
    entities: FxHashMap<EntityId, Published>,
    squares: FxHashMap<Cell, Square>,
}

impl Mirror {
    /// The world as it is at the end of `tick`, with nobody watching.
    pub(super) fn of(world: &World, tick: u64) -> Self {
        let (mut mirror, mut components) = (Self::default(), Components::default());
        mirror.entities.reserve(world.entity_count());
        for entity in world.entities() {
            world.public_components(entity, &mut components);
            mirror.update(world, entity, &components, tick);
        }
        mirror
    }

    pub(super) fn update(&mut self, world: &World, entity: &Entity, components: &Components, tick: u64) -> Difference {
        let (id, placement, cell) = (entity.id(), world.placement(entity), Cell::of(entity.position()));
        let placed = Motion::new(placement, tick, world.edge());
        let Some(known) = self.entities.get_mut(&id) else {
            let components = components.clone();
            self.entities.insert(id, Published { prefab: entity.prefab(), cell, motion: placed, components });
            self.squares.entry(cell).or_default().members.insert(id);
            return Difference::default();
        };
        let motion = (known.motion.at(tick) != placement).then(|| {
            let is_a_turn = known.motion.turned(placement.heading, tick).at(tick) == placement;
            known.motion = placed;
            if is_a_turn { Record::Turn { id, heading: placement.heading } } else { Record::Place { id, placement } }
        });
        let components_differ = known.components != *components;
        if components_differ {
            known.components = components.clone();
        }
        let before = std::mem::replace(&mut known.cell, cell);
        if before != cell {
            self.take_member(before, id);
            self.squares.entry(cell).or_default().members.insert(id);
        }
        Difference { cell_before: Some(before), components: components_differ, motion }
    }

    /// Gives the cell that the entity was in, if clients ever knew of it.
    pub(super) fn forget(&mut self, id: EntityId) -> Option<Cell> {
        let cell = self.entities.remove(&id)?.cell;
        self.take_member(cell, id);
        Some(cell)
    }

    pub(super) fn enter_record(&self, id: EntityId, tick: u64) -> Option<Record<'_>> {
        let Published { prefab, motion, components, .. } = self.entities.get(&id)?;
        Some(Record::Enter { id, prefab: *prefab, placement: motion.at(tick), components: components.as_bytes() })
    }

    pub(super) fn members(&self, cell: Cell) -> impl Iterator<Item = EntityId> {
        self.squares.get(&cell).into_iter().flat_map(|square| &square.members).copied()
    }

    pub(super) fn viewers(&self, cell: Cell) -> &[ViewerId] {
        self.squares.get(&cell).map_or(&[], |square| &square.viewers)
    }

    pub(super) fn subscribe(&mut self, cell: Cell, viewer: ViewerId) {
        self.squares.entry(cell).or_default().viewers.push(viewer);
    }

    pub(super) fn unsubscribe(&mut self, cell: Cell, viewer: ViewerId) {
        self.shrink(cell, |square| square.viewers.retain(|other| *other != viewer));
    }

    fn take_member(&mut self, cell: Cell, id: EntityId) {
        self.shrink(cell, |square| {
            square.members.remove(&id);
        });
    }

    fn shrink(&mut self, cell: Cell, change: impl FnOnce(&mut Square)) {
        let Some(square) = self.squares.get_mut(&cell) else { return };
        change(square);
        if square.members.is_empty() && square.viewers.is_empty() {
            self.squares.remove(&cell);
        }
    }
}
