//! Copying all that mods keep on an entity, so that one mod can split a stack without knowing what the others have put
//! on it.

use coldflame_protocol::EntityId;

use super::World;
use super::mechanic::{Failure, Game};
use crate::state::{Audience, Entity, Pending};

impl Game<'_> {
    /// Spawns another of the entity's prefab, on the ground where it is, with its tags, light, look and audience, and its
    /// components and timers that go by names. What it holds is not copied.
    pub fn copy(&mut self, id: EntityId) -> Result<EntityId, Failure> {
        let world = self.world();
        let original = world.entity(id).ok_or_else(|| format!("entity {id} has gone"))?.clone();
        let (prefab, place) =
            (world.prefab_name(&original).to_owned(), world.carrier(id).unwrap_or(&original).location());
        let copy = self.spawn_at(&prefab, place)?;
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
    if let Some(audience) = original.get::<Audience>() {
        world.set(id, Some(audience.clone()));
    }
    let entity = world.entity_mut(id)?;
    entity.tags.clone_from(&original.tags);
    if let Some(sparse) = &original.sparse {
        entity.sparse_mut().light = sparse.light;
        entity.sparse_mut().appearance.clone_from(&sparse.appearance);
    }
    Some(())
}
