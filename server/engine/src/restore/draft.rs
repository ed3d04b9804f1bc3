//! The present world with a restore's changes laid over it. The world itself is left as it is.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::EntityId;
use coldflame_protocol::tiles::Tile;
use imbl::OrdMap;

use super::{ComponentPatch, Patch};
use crate::limits::HOLDING_DEPTH_MAX;
use crate::state::{Attached, Entity, Location, TileEdit};
use crate::world::World;
use crate::world::stacks::{count_of, counter_of, stack_limit};
use crate::world::steps::{TileKey, TileStep, Version, changed_components};

/// The world, with what some absent players have taken along.
pub(super) struct Present<'a> {
    pub(super) world: &'a World,
    /// Each with its player's name.
    away: BTreeMap<EntityId, (&'a str, &'a Entity)>,
}

impl<'a> Present<'a> {
    pub(super) fn of(world: &'a World, names: &'a BTreeSet<String>) -> Self {
        let belongings =
            |name: &'a String| world.state().belongings(name).map(|entity| (entity.id, (name.as_str(), &**entity)));
        Self { world, away: names.iter().flat_map(belongings).collect() }
    }

    pub(super) fn entity(&self, id: EntityId) -> Option<&'a Entity> {
        self.world.entity(id).or_else(|| Some(self.away.get(&id)?.1))
    }

    /// The entity as it would be in the world. The timers of what is away count from zero.
    fn copy(&self, id: EntityId) -> Option<Entity> {
        let from = if self.away.contains_key(&id) { 0 } else { self.world.time() };
        Some(with_timers_moved(self.entity(id)?, from, self.world.time()))
    }
}

/// Each timer gets the time that it had left.
pub(super) fn with_timers_moved(entity: &Entity, from: u64, to: u64) -> Entity {
    let mut entity = entity.clone();
    entity.move_timers(from, to);
    entity
}

pub(super) fn component<'a>(entity: &'a Entity, name: &str) -> Option<&'a Attached> {
    entity.components.named(name)
}

/// The entity on the ground that holds this one, or else this one. `None` if a holder is missing, or they go in a circle.
pub(super) fn carrier<'a>(entity: &'a Entity, find: impl Fn(EntityId) -> Option<&'a Entity>) -> Option<&'a Entity> {
    let holders = std::iter::successors(Some(entity), |held| find(held.holder()?));
    holders.take(HOLDING_DEPTH_MAX + 1).find(|entity| entity.holder().is_none())
}

pub(super) struct Draft<'a> {
    pub(super) present: &'a Present<'a>,
    /// `None` for one that is removed.
    pub(super) changed: BTreeMap<EntityId, Option<Entity>>,
    /// What it has put with each holder, whose own list is mended only when the restore is carried out.
    handed: BTreeMap<EntityId, Vec<EntityId>>,
    /// Where a thing is put down if its holder turns out to have gone.
    fallbacks: BTreeMap<EntityId, Location>,
    pub(super) new_ids: u64,
    /// `None` for one that is the map's again.
    pub(super) tiles: OrdMap<TileKey, Option<Tile>>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(present: &'a Present<'a>) -> Self {
        Self {
            present,
            changed: BTreeMap::new(),
            handed: BTreeMap::new(),
            fallbacks: BTreeMap::new(),
            new_ids: 0,
            tiles: OrdMap::new(),
        }
    }

    pub(super) fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.changed.get(&id).map_or_else(|| self.present.entity(id), Option::as_ref)
    }

    pub(super) fn entity_mut(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.changed.entry(id).or_insert_with(|| self.present.copy(id)).as_mut()
    }

    pub(super) fn units(&self, id: EntityId) -> u64 {
        self.entity(id).map_or(0, |entity| count_of(self.present.world, entity).map_or(1, |count| count as u64))
    }

    /// The entity as it is here, if it is.
    pub(super) fn version(&mut self, id: EntityId) -> Option<Version> {
        let entity = self.entity_mut(id)?.clone().into();
        Some(Version::new(self.present.world, &entity, |id| self.entity(id).or_else(|| self.present.entity(id))))
    }

    /// Takes back a step's change to a tile, unless that has been changed again since. Says whether it could.
    pub(super) fn revert_tile(&mut self, step: &TileStep) -> bool {
        let (zone, layer, square) = &step.key;
        let present = self.present.world.zone(*zone).map(|zone| zone.ground.change(layer, *square));
        let is_as_left = self.tiles.get(&step.key).copied().or(present) == Some(step.after);
        if is_as_left {
            self.tiles.insert(step.key.clone(), step.before);
        }
        is_as_left
    }

    pub(super) fn new_id(&mut self) -> EntityId {
        self.new_ids += 1;
        EntityId(self.present.world.last_id() + self.new_ids)
    }

    /// Changes the number of a stack, and keeps any fraction that it has.
    pub(super) fn set_units(&mut self, id: EntityId, units: u64) {
        let world = self.present.world;
        if let Some(stack) = self.entity_mut(id)
            && let Some((component, field)) = counter_of(world, stack)
            && let Some(count) = count_of(world, stack).filter(|count| *count as u64 != units)
        {
            stack.write_field(component, field, (units as f64 + count.fract()).into());
        }
    }

    /// Takes units from a stack. Whatever has none left is removed.
    pub(super) fn take(&mut self, id: EntityId, units: u64) {
        match self.units(id).saturating_sub(units) {
            0 => drop(self.changed.insert(id, None)),
            left => self.set_units(id, left),
        }
    }

    /// Puts an entity in, or in place of the one with its id.
    pub(super) fn put(&mut self, entity: Entity, fallback: Location) {
        if let Some(holder) = entity.holder() {
            self.handed.entry(holder).or_default().push(entity.id);
            self.fallbacks.insert(entity.id, fallback);
        }
        self.changed.insert(entity.id, Some(entity));
    }

    /// Gives so many units like `model` to its holder, or to its place. Stacks that are there already are filled first.
    pub(super) fn give(&mut self, model: Entity, mut units: u64, fallback: Location) {
        let world = self.present.world;
        let limit = if count_of(world, &model).is_some() { stack_limit(world, &model) } else { 1 };
        let holder = model.holder().and_then(|id| self.entity(id));
        let held =
            holder.into_iter().flat_map(|it| it.held().iter().chain(self.handed.get(&it.id).into_iter().flatten()));
        for id in Vec::from_iter(held.copied().chain([model.id])) {
            let Some(stack) = self.entity(id).filter(|stack| is_alike(world, stack, &model)) else { continue };
            let has = self.units(stack.id);
            let added = limit.saturating_sub(has).min(units);
            self.set_units(id, has + added);
            units -= added;
        }
        while units > 0 {
            let mut thing = model.clone();
            if self.entity(thing.id).is_some() {
                // A copy has none of what only one can have. Its timers' order is their key.
                (thing.id, thing.label) = (self.new_id(), None);
                (thing.parent, thing.children, thing.timers) = Default::default();
            }
            let (id, count) = (thing.id, units.min(limit));
            self.put(thing, fallback);
            self.set_units(id, count);
            units -= count;
        }
    }

    /// Makes holders and families agree again, and forgets what has come out as it was.
    pub(super) fn mend(&mut self) {
        let present = self.present;
        let mut ids = Vec::from_iter(self.changed.keys().copied());
        while let Some(id) = ids.pop() {
            let Some(now) = present.entity(id) else { continue };
            for child in &now.children {
                let is_listed = self.entity(id).is_some_and(|parent| parent.children.contains(child));
                if !is_listed && self.entity(*child).is_some() {
                    self.changed.insert(*child, None);
                    ids.push(*child);
                }
            }
            let place = carrier(now, |id| present.entity(id)).unwrap_or(now).location();
            for held in now.held() {
                let is_inside = self.entity(*held).is_some_and(|held| held.holder() == Some(id));
                if is_inside && self.entity(id).is_none() {
                    self.entity_mut(*held);
                    self.fallbacks.insert(*held, place);
                } else if is_inside
                    && self.entity(id).is_some_and(|holder| !holder.held().contains(held))
                    && let Some(holder) = self.entity_mut(id)
                {
                    holder.sparse_mut().held.push(*held);
                }
            }
        }
        for id in Vec::from_iter(self.changed.keys().copied()) {
            self.mend_relations(id);
        }
        self.changed.retain(|id, entity| match (entity, present.copy(*id)) {
            (Some(entity), Some(now)) => !is_unchanged(entity, &now),
            (entity, now) => entity.is_some() || now.is_some(),
        });
    }

    fn mend_relations(&mut self, id: EntityId) {
        let Some(entity) = self.entity(id) else {
            let parent = self.present.entity(id).and_then(Entity::parent).and_then(|parent| self.entity_mut(parent));
            return parent.into_iter().for_each(|parent| parent.children.retain(|child| *child != id));
        };
        let has_no_carrier = carrier(entity, |id| self.entity(id)).is_none();
        let children = Vec::from_iter(entity.children.iter().copied().filter(|child| self.entity(*child).is_some()));
        let is_inside = |held: &EntityId| self.entity(*held).is_some_and(|held| held.holder() == Some(id));
        let held = Vec::from_iter(entity.held().iter().copied().filter(is_inside));
        let world = self.present.world;
        let has_gone =
            |leader| self.entity(leader).is_none() && world.state().absent.values().all(|it| it.id != leader);
        let has_no_leader = world.leader_of(entity).is_some_and(has_gone);
        let place = self.fallbacks.get(&id).copied().unwrap_or(entity.location());
        let Some(entity) = self.entity_mut(id) else { return };
        entity.children = children;
        if has_no_leader {
            world.set_leader(entity, None);
        }
        if let Some(sparse) = &mut entity.sparse {
            sparse.held = held;
            if has_no_carrier {
                sparse.holder = None;
                entity.set_location(place);
            }
        }
    }

    /// Of players, only `character` is put back whole. The others keep their place, and what the built-in rules have of them.
    pub(super) fn to_patch(&self, character: Option<EntityId>) -> Patch {
        let (mut patch, mut involved) = (Patch::default(), BTreeSet::new());
        for (&id, entity) in &self.changed {
            involved.extend([
                Some(id),
                entity.as_ref().and_then(Entity::holder),
                entity.as_ref().and_then(|entity| self.present.world.leader_of(entity)),
            ]);
            match (entity, self.present.entity(id)) {
                (None, _) => patch.removed.push(id),
                (Some(player), Some(now)) if now.is_player() && Some(id) != character => {
                    for name in changed_components(now, player) {
                        let state = component(player, name).cloned();
                        patch.components.push(ComponentPatch { player: id, name: name.clone(), state });
                    }
                }
                (Some(entity), _) => patch.entities.push(entity.clone().into()),
            }
        }
        for ((zone, layer, square), change) in self.tiles.clone() {
            if self.present.world.zone(zone).is_some_and(|now| now.ground.change(&layer, square) != change) {
                patch.tiles.push(TileEdit { zone, layer, square, change });
            }
        }
        let absent = involved.into_iter().filter_map(|id| Some(self.present.away.get(&id?)?.0));
        patch.absent = BTreeSet::from_iter(absent).into_iter().map(str::to_owned).collect();
        patch
    }
}

/// Whether they are of one kind, in one place and in one state, and so could be one stack.
fn is_alike(world: &World, one: &Entity, other: &Entity) -> bool {
    (one.prefab, one.holder()) == (other.prefab, other.holder())
        && (one.holder().is_some() || one.location() == other.location())
        && changed_components(one, other).all(|name| counter_of(world, one).is_some_and(|(counter, _)| counter == name))
}

/// Sleep and serials are no part of what is put back.
pub(super) fn is_unchanged(then: &Entity, now: &Entity) -> bool {
    let plain = |entity: &Entity| {
        let mut entity = Entity { asleep: false, ..entity.clone() };
        let sparse = entity.sparse_mut();
        (sparse.serials, sparse.batches) = Default::default();
        entity
    };
    then == now || plain(then) == plain(now)
}
