//! Mechanics' visits to absent characters. One that is asked for is in the world until the step ends, so whatever works
//! on a player works on it. No listener or client hears of that, and no search finds it.

use coldflame_protocol::EntityId;

use super::{World, players};
use crate::state::Entity;

/// Brings out the character of a player who is away.
pub(super) fn begin(world: &mut World, name: &str) -> Option<EntityId> {
    let id = players::unpack(world, name)?;
    world.store.visited.insert(id, name.to_owned());
    Some(id)
}

/// Puts them away again, once nothing can be undone and their stacks are settled.
#[inline]
pub(super) fn end(world: &mut World) {
    if world.store.visited.is_empty() || world.store.is_undoable() {
        return;
    }
    for (id, name) in std::mem::take(&mut world.store.visited) {
        if world.entity(id).is_some() {
            players::pack_unseen(world, name, id);
        } else if let Some(mut watch) = world.store.watch.take() {
            // The visit was undone, which must not look like the end of all that the character holds.
            for entity in world.state().belongings(&name) {
                let mut entity = Entity::clone(entity);
                entity.move_timers(0, world.time());
                watch.note_leaving(&entity.into());
            }
            world.store.watch = Some(watch);
        }
    }
}
