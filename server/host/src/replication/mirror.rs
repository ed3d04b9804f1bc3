//! Who watches each cell, and what they were last told of the entities in it. Nothing is kept of a cell that nobody
//! watches, so the mirror costs what is in view, however large the world.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use coldflame_engine::{Cell, Entity, World};
use coldflame_protocol::frame::Record;
use coldflame_protocol::message::Features;
use coldflame_protocol::{Components, EntityId, Motion, Position, PrefabId, TICKS_PER_SECOND};
use rustc_hash::FxHashMap;

use super::ViewerId;

struct Published {
    prefab: PrefabId,
    cell: Cell,
    motion: Motion,
    components: Components,
    traffic: Traffic,
}

/// What an entity's changes cost each of its watchers in about the last second.
#[derive(Default)]
struct Traffic {
    last_tick: Option<u64>,
    turns: f32,
    other_bytes: f32,
}

impl Traffic {
    /// One that has not changed for this long, and is not walking, counts as costing nothing.
    const STILL_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;
    const PLACE_BYTES: usize = 14;

    /// The share of the counts that is left at that tick.
    fn fading(&self, tick: u64) -> f32 {
        self.last_tick.map_or(0.0, |last| (1.0 - (tick - last) as f32 / TICKS_PER_SECOND as f32).max(0.0))
    }

    fn count(&mut self, tick: u64, motion: Option<&Record<'_>>, component_bytes: usize) {
        let (is_a_turn, fading) = (matches!(motion, Some(Record::Turn { .. })), self.fading(tick));
        let bytes = component_bytes + if motion.is_some() && !is_a_turn { Self::PLACE_BYTES } else { 0 };
        if is_a_turn || bytes > 0 {
            let (turns, other_bytes) = (self.turns * fading + f32::from(is_a_turn), self.other_bytes * fading);
            *self = Self { last_tick: Some(tick), turns, other_bytes: other_bytes + bytes as f32 };
        }
    }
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
    /// Set if they have changed.
    pub(super) components_before: Option<Components>,
    /// The shortest record that puts clients' idea of its motion right.
    pub(super) motion: Option<Record<'static>>,
}

#[derive(Default)]
pub(super) struct Mirror {
    entities: FxHashMap<EntityId, Published>,
    squares: FxHashMap<Cell, Square>,
}

impl Mirror {
    /// Notes the entity as it is at the end of `tick`, or forgets it if it is now where nobody watches.
    pub(super) fn update(&mut self, world: &World, entity: &Entity, components: &Components, tick: u64) -> Difference {
        let (id, placement, cell) = (entity.id(), world.placement(entity), Cell::of(entity.position()));
        let placed = Motion::new(placement, tick, world.edge());
        let Some(known) = self.entities.get_mut(&id) else {
            let (components, traffic) = (components.clone(), Traffic::default());
            self.entities.insert(id, Published { prefab: entity.prefab(), cell, motion: placed, components, traffic });
            self.add_member(cell, id);
            return Difference::default();
        };
        let motion = (known.motion.at(tick) != placement).then(|| {
            let is_a_turn = known.motion.turned(placement.heading, tick).at(tick) == placement;
            known.motion = placed;
            if is_a_turn { Record::Turn { id, heading: placement.heading } } else { Record::Place { id, placement } }
        });
        let components_before =
            (known.components != *components).then(|| std::mem::replace(&mut known.components, components.clone()));
        known.traffic.count(tick, motion.as_ref(), components_before.as_ref().map_or(0, |old| old.as_bytes().len()));
        let before = std::mem::replace(&mut known.cell, cell);
        if before != cell {
            self.take_member(before, id);
            self.add_member(cell, id);
        }
        Difference { cell_before: Some(before), components_before, motion }
    }

    /// Where the entity is, and about how many bytes a second it costs a client, unless it is still.
    pub(super) fn cost(&self, id: EntityId, tick: u64, features: Features) -> Option<(Position, Option<u32>)> {
        let Published { motion, traffic, .. } = self.entities.get(&id)?;
        let (placement, turn_bytes) =
            (motion.at(tick), if features.contains(Features::DENSE_TURNS) { 2.0 } else { 4.0 });
        let is_astir =
            placement.heading.is_some() || traffic.last_tick.is_some_and(|at| tick - at < Traffic::STILL_TICKS);
        let bytes = (traffic.turns * turn_bytes + traffic.other_bytes) * traffic.fading(tick);
        Some((placement.position, is_astir.then_some(bytes as u32)))
    }

    /// Whether any client is told of a change to the entity.
    pub(super) fn is_watched(&self, entity: &Entity) -> bool {
        self.entities.contains_key(&entity.id()) || self.squares.contains_key(&Cell::of(entity.position()))
    }

    /// What clients know the entity as, if any see it.
    pub(super) fn prefab(&self, id: EntityId) -> Option<PrefabId> {
        self.entities.get(&id).map(|known| known.prefab)
    }

    /// Gives the cell that the entity was in, if any clients saw it.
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

    /// A cell's first viewer has it filled from the world.
    pub(super) fn subscribe(
        &mut self,
        cell: Cell,
        viewer: ViewerId,
        world: &World,
        tick: u64,
        scratch: &mut Components,
    ) {
        let viewers = &mut self.squares.entry(cell).or_default().viewers;
        viewers.push(viewer);
        if viewers.len() == 1 {
            for entity in world.entities_in(cell) {
                world.public_components(entity, scratch);
                self.update(world, entity, scratch, tick);
            }
        }
    }

    /// A cell is forgotten with its last viewer.
    pub(super) fn unsubscribe(&mut self, cell: Cell, viewer: ViewerId) {
        let Entry::Occupied(mut square) = self.squares.entry(cell) else { return };
        square.get_mut().viewers.retain(|other| *other != viewer);
        if square.get().viewers.is_empty() {
            square.remove().members.iter().for_each(|id| drop(self.entities.remove(id)));
        }
    }

    fn add_member(&mut self, cell: Cell, id: EntityId) {
        match self.squares.get_mut(&cell) {
            Some(square) => drop(square.members.insert(id)),
            None => drop(self.entities.remove(&id)),
        }
    }

    fn take_member(&mut self, cell: Cell, id: EntityId) {
        if let Some(square) = self.squares.get_mut(&cell) {
            square.members.remove(&id);
        }
    }

    #[cfg(test)]
    pub(super) fn entity_count(&self) -> usize {
        self.entities.len()
    }
}
