//! Who watches each cell, and what they were last told of the entities in it. Nothing is kept of a cell that nobody
//! watches, so the mirror costs what is in view, however large the world.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use coldflame_engine::sight::TeamFields;
use coldflame_engine::{Cell, Entity, Location, World};
use coldflame_protocol::frame::Record;
use coldflame_protocol::message::Features;
use coldflame_protocol::{Components, EntityId, Motion, Placement, Position, PrefabId, Splice, TICKS_PER_SECOND};
use rustc_hash::FxHashMap;

use super::ViewerId;
use super::viewer::Delta;

struct Published {
    prefab: PrefabId,
    cell: Cell,
    motion: Motion,
    components: Components,
    team_fields: Option<Box<TeamFields>>,
    traffic: Traffic,
}

impl Published {
    /// Gives the record that clients need, unless they already take the entity to be so placed.
    fn correct_motion(
        &mut self,
        id: EntityId,
        placement: Placement,
        placed: Motion,
        tick: u64,
    ) -> Option<Record<'static>> {
        (self.motion.at(tick) != placement).then(|| {
            let is_a_turn = self.motion.turned(placement.heading, tick).at(tick) == placement;
            self.motion = placed;
            if is_a_turn { Record::Turn { id, heading: placement.heading } } else { Record::Place { id, placement } }
        })
    }
}

/// What an entity's changes cost each of its watchers in about the last second.
#[derive(Default)]
struct Traffic {
    last_tick: Option<u64>,
    turns: f32,
    place_bytes: f32,
    /// Its changed components, to a client that reads splices and to any other.
    splice_bytes: f32,
    list_bytes: f32,
}

impl Traffic {
    /// One that has not changed for this long, and is not walking, counts as costing nothing.
    const STILL_TICKS: u64 = 5 * TICKS_PER_SECOND as u64;
    const PLACE_BYTES: f32 = 14.0;
    /// What a splice takes beside its edits.
    const SPLICE_BYTES: usize = 4;

    /// The share of the counts that is left at that tick.
    fn fading(&self, tick: u64) -> f32 {
        self.last_tick.map_or(0.0, |last| (1.0 - (tick - last) as f32 / TICKS_PER_SECOND as f32).max(0.0))
    }

    fn count(&mut self, tick: u64, difference: &Difference) {
        if difference.motion.is_none() && difference.components.is_none() {
            return;
        }
        let fading = self.fading(tick);
        for count in [&mut self.turns, &mut self.place_bytes, &mut self.splice_bytes, &mut self.list_bytes] {
            *count *= fading;
        }
        self.last_tick = Some(tick);
        match difference.motion {
            Some(Record::Turn { .. }) => self.turns += 1.0,
            Some(_) => self.place_bytes += Self::PLACE_BYTES,
            None => {}
        }
        if let Some((old, splice)) = &difference.components {
            self.splice_bytes += (Self::SPLICE_BYTES + splice.len()) as f32;
            self.list_bytes += old.as_bytes().len() as f32;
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
    /// Set if they have changed: what they were, and the splice from that.
    pub(super) components: Option<(Components, Vec<u8>)>,
    /// The shortest record that puts clients' idea of its motion right.
    pub(super) motion: Option<Record<'static>>,
    /// Whether it has fields for a team, and whether those or who gets them have changed.
    pub(super) has_team_fields: bool,
    pub(super) is_team_news: bool,
}

#[derive(Default)]
pub(super) struct Mirror {
    entities: FxHashMap<EntityId, Published>,
    squares: FxHashMap<Cell, Square>,
}

impl Mirror {
    /// Notes the entity as it is at the end of `tick`, or forgets it if it is now where nobody watches. Its components
    /// are left in `now`, unless it is known and `has_only_moved`.
    pub(super) fn update(
        &mut self,
        world: &World,
        entity: &Entity,
        has_only_moved: bool,
        now: &mut Components,
        tick: u64,
    ) -> Difference {
        let (id, placement, cell) = (entity.id(), world.placement(entity), Cell::of(entity.location()));
        let placed = Motion::new(placement, tick, world.edge(entity.zone()));
        let Some(known) = self.entities.get_mut(&id) else {
            world.public_components(entity, now);
            let team_fields = TeamFields::of(world, entity).map(Box::new);
            let (components, traffic, has_team_fields) = (now.clone(), Traffic::default(), team_fields.is_some());
            self.entities.insert(
                id,
                Published { prefab: entity.prefab(), cell, motion: placed, components, team_fields, traffic },
            );
            self.add_member(cell, id);
            return Difference { has_team_fields, ..Difference::default() };
        };
        let before = std::mem::replace(&mut known.cell, cell);
        let motion = known.correct_motion(id, placement, placed, tick);
        if before.zone() != cell.zone() {
            // Its place may be the same, but the edge is another.
            known.motion = placed;
        }
        let mut difference = Difference { cell_before: Some(before), motion, ..Difference::default() };
        if !has_only_moved {
            world.public_components(entity, now);
            if known.components != *now {
                let splice = Splice::between(&known.components, now);
                difference.components = Some((std::mem::replace(&mut known.components, now.clone()), splice));
            }
            let team_fields = TeamFields::of(world, entity).map(Box::new);
            difference.is_team_news = std::mem::replace(&mut known.team_fields, team_fields) != known.team_fields;
        }
        difference.has_team_fields = known.team_fields.is_some();
        known.traffic.count(tick, &difference);
        if before != cell {
            self.take_member(before, id);
            self.add_member(cell, id);
        }
        difference
    }

    /// Where the entity is, and about how many bytes a second it costs a client, unless it is still.
    pub(super) fn cost(&self, id: EntityId, tick: u64, features: Features) -> Option<(Position, Option<u32>)> {
        let Published { motion, traffic, .. } = self.entities.get(&id)?;
        let (placement, turn_bytes) =
            (motion.at(tick), if features.contains(Features::DENSE_TURNS) { 2.0 } else { 4.0 });
        let is_astir =
            placement.heading.is_some() || traffic.last_tick.is_some_and(|at| tick - at < Traffic::STILL_TICKS);
        let component_bytes =
            if Delta::of(features) == Delta::Splice { traffic.splice_bytes } else { traffic.list_bytes };
        let bytes = (traffic.turns * turn_bytes + traffic.place_bytes + component_bytes) * traffic.fading(tick);
        Some((placement.position, is_astir.then_some(bytes as u32)))
    }

    /// Whether any client is told of a change to the entity.
    pub(super) fn is_watched(&self, entity: &Entity) -> bool {
        self.entities.contains_key(&entity.id()) || self.squares.contains_key(&Cell::of(entity.location()))
    }

    /// The cell whose viewers are told of the entity, if there are any.
    pub(super) fn cell(&self, id: EntityId) -> Option<Cell> {
        self.entities.get(&id).map(|known| known.cell)
    }

    /// Where they take it to be at the end of that tick.
    pub(super) fn location(&self, id: EntityId, tick: u64) -> Option<Location> {
        self.entities.get(&id).map(|known| known.cell.zone().at(known.motion.at(tick).position))
    }

    /// What clients know the entity as, if any see it.
    pub(super) fn prefab(&self, id: EntityId) -> Option<PrefabId> {
        self.entities.get(&id).map(|known| known.prefab)
    }

    /// Gives the cell that the entity was in, if any clients saw it, and whether it had fields for a team.
    pub(super) fn forget(&mut self, id: EntityId) -> Option<(Cell, bool)> {
        let Published { cell, team_fields, .. } = self.entities.remove(&id)?;
        self.take_member(cell, id);
        Some((cell, team_fields.is_some()))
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
                self.update(world, entity, false, scratch, tick);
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
