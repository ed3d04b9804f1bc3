//! Copying and comparing all that mods keep on an entity, so that one mod can split and merge stacks without knowing
//! what the others have put on them.

use std::sync::Arc;

use coldflame_protocol::EntityId;

use super::mechanic::{Failure, Game};
use super::{World, stacks};
use crate::state::{Entity, Pending};

impl Game<'_> {
    /// Spawns another of the entity's prefab, on the ground where it is, with its tags, its light, and its components
    /// and timers that go by names. What it holds is not copied.
    pub fn copy(&mut self, id: EntityId) -> Result<EntityId, Failure> {
        let world = self.world();
        let original = world.entity(id).ok_or_else(|| format!("entity {id} has gone"))?.clone();
        let (prefab, place) =
            (world.prefab_name(&original).to_owned(), world.carrier(id).unwrap_or(&original).position);
        let copy = self.spawn(&prefab, place)?;
        self.change(|world| make_like(world, copy, &original).ok_or_else(|| "a listener removed the copy".into()))?;
        Ok(copy)
    }
}

/// Overwrites whatever listeners of `spawn` have given the entity, too.
fn make_like(world: &mut World, id: EntityId, original: &Entity) -> Option<()> {
    for own in world.entity(id)?.components.named.clone() {
        world.replace_component(id, &own.name, None);
    }
    for own in &original.components.named {
        world.replace_component(id, &own.name, Some(own.clone()));
    }
    world.cancel_timers(id, Pending::is_named);
    for timer in original.named_timers() {
        let mut timer = timer.clone();
        timer.order = world.store.counters.next_order;
        world.store.counters.next_order += 1;
        world.index.timers.insert(id, &timer);
        world.store.push_timer(id, timer);
    }
    let entity = world.entity_mut(id)?;
    entity.tags.clone_from(&original.tags);
    if let Some(sparse) = &original.sparse {
        entity.sparse_mut().light = sparse.light;
    }
    Some(())
}

impl World {
    /// Whether the two have the same of all that [`Game::copy`] copies, but for a stack's count, and hold nothing.
    pub fn are_alike(&self, one: &Entity, other: &Entity) -> bool {
        let light = |entity: &Entity| entity.sparse.as_ref().and_then(|sparse| sparse.light);
        let timers = |entity: &Entity| {
            let mut all = Vec::from_iter(entity.named_timers().map(|timer| (timer.kind.clone(), timer.due)));
            all.sort();
            all
        };
        let mut written = one.components.named.iter().chain(&other.components.named);
        one.prefab == other.prefab
            && one.held().is_empty()
            && other.held().is_empty()
            && one.tags == other.tags
            && light(one) == light(other)
            && timers(one) == timers(other)
            && written.all(|own| self.is_component_alike(one, other, &own.name))
    }

    fn is_component_alike(&self, one: &Entity, other: &Entity, name: &Arc<str>) -> bool {
        let Some(definition) = self.registry.find_component(name) else {
            // Its mod is away, and may come back.
            return one.components.named(name) == other.components.named(name);
        };
        match (self.instance(one, name), self.instance(other, name)) {
            (Some(ones), Some(others)) => {
                let counter = stacks::counter_of(self, one).filter(|(component, _)| component == name);
                let is_count = |field: &Arc<str>| counter.is_some_and(|(_, count)| count == field);
                definition.fields.iter().all(|field| is_count(&field.name) || ones.read(field) == others.read(field))
            }
            (ones, others) => ones.is_none() && others.is_none(),
        }
    }
}
