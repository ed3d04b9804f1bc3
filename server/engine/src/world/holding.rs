//! Entities that others hold. They are nowhere on the ground, never sleep, and go wherever their holder goes.

use std::sync::Arc;

use coldflame_protocol::{EntityId, RemovalCause};

use super::World;
use super::motion::parts::is_of_the_ground;
use super::zones::moving;
use crate::limits::{HELD_MAX, HOLDING_DEPTH_MAX};
use crate::save::Numbered;
use crate::state::{Audience, Entity, Location};

/// The entity and each that holds it, from the inside out.
pub(super) fn with_holders(world: &World, id: EntityId) -> impl Iterator<Item = &Entity> {
    std::iter::successors(world.entity(id), |entity| world.entity(entity.holder()?)).take(HOLDING_DEPTH_MAX + 1)
}

/// All that the entity holds, each before what that holds in turn, with how deep it is.
fn contents<'a>(world: &'a World, holder: &'a Entity) -> Vec<(&'a Entity, usize)> {
    let (mut all, mut stack) = (Vec::new(), vec![(holder, 0)]);
    while let Some((holder, depth)) = stack.pop() {
        all.extend((depth > 0).then_some((holder, depth)));
        let held = holder.held().iter().rev().filter_map(|id| world.entity(*id));
        let held = held.filter(|held| held.holder() == Some(holder.id) && depth < HOLDING_DEPTH_MAX);
        stack.extend(held.map(|held| (held, depth + 1)));
    }
    all
}

/// The entity, and then all that it holds.
pub(crate) fn with_contents<'a>(world: &'a World, holder: &'a Entity) -> impl Iterator<Item = &'a Entity> {
    [holder].into_iter().chain(contents(world, holder).into_iter().map(|(held, _)| held))
}

pub(crate) fn hand_over(world: &mut World, id: EntityId, to: EntityId) -> Result<(), String> {
    let (item, carrier) = world.entity(id).zip(world.carrier(to)).ok_or("one of the two has gone")?;
    if item.components.typed().iter().any(|each| !is_of_the_ground(each.number()) && each.number() != Audience::NUMBER)
        || item.parent.is_some()
        || !item.children.is_empty()
    {
        let name = world.prefab_name(item);
        return Err(format!("a {name} cannot be held: only things can, to which no built-in rule applies"));
    }
    if with_holders(world, to).any(|holder| holder.id == id) {
        return Err("an entity cannot hold itself, nor what holds it".into());
    }
    let inside = contents(world, item);
    if with_holders(world, to).count() + inside.iter().map(|(_, depth)| *depth).max().unwrap_or(0) > HOLDING_DEPTH_MAX {
        return Err(format!("things can be held at most {HOLDING_DEPTH_MAX} deep"));
    }
    let is_carried_already = with_holders(world, id).any(|holder| holder.id == carrier.id);
    if !is_carried_already && contents(world, carrier).len() + 1 + inside.len() > HELD_MAX {
        return Err(format!("an entity can carry at most {HELD_MAX} things"));
    }
    let place = item.location();
    relocate(world, id, Some(to), place);
    add_held(world, to, id);
    Ok(())
}

/// Takes the entity from the ground or from its holder, and leaves it on the ground or as held by `holder`.
pub(crate) fn relocate(world: &mut World, id: EntityId, holder: Option<EntityId>, place: Location) {
    let was_on_the_ground = world.entity(id).is_some_and(|entity| entity.holder().is_none());
    // To those who were watching it on the ground, it has gone.
    let entity = if was_on_the_ground { world.take_out(id, RemovalCause::Removed) } else { world.withdraw(id) };
    let Some(entity) = entity else { return };
    let_go_of(world, &entity);
    let mut entity = Entity { heading: None, stride: None, asleep: false, ..Arc::unwrap_or_clone(entity) };
    entity.set_location(place);
    entity.sparse_mut().holder = holder;
    entity.components.retain(|number| !is_of_the_ground(number));
    moving::land(world, &mut entity);
    world.insert(Arc::new(entity));
}

fn add_held(world: &mut World, holder: EntityId, id: EntityId) {
    if let Some(holder) = world.entity_mut(holder) {
        holder.sparse_mut().held.push(id);
    }
}

/// Takes the entity off its holder's list.
pub(crate) fn let_go_of(world: &mut World, entity: &Entity) {
    if let Some(holder) = entity.holder().and_then(|holder| world.entity_mut(holder)) {
        holder.sparse_mut().held.retain(|held| *held != entity.id);
    }
}

/// Takes a player and all that it holds out of the world, the player first. Timers that go by names stand still
/// meanwhile, and the others end.
pub(super) fn pack(world: &mut World, player: EntityId) -> Vec<Arc<Entity>> {
    let all = world.entity(player).into_iter().flat_map(|player| with_contents(world, player));
    let mut packed = Vec::new();
    for id in Vec::from_iter(all.map(Entity::id)) {
        let Some(entity) = world.take_out(id, RemovalCause::Removed) else { continue };
        if let Some(watch) = &mut world.store.watch {
            watch.note_leaving(&entity);
        }
        let mut kept = Entity { heading: None, stride: None, ..Arc::unwrap_or_clone(entity) };
        kept.timers.retain(|timer| timer.is_named());
        kept.move_timers(world.time(), 0);
        packed.push(Arc::new(kept));
    }
    packed
}

/// Brings back one of the entities that [`pack`] gave.
pub(crate) fn unpack(world: &mut World, mut entity: Entity) {
    entity.move_timers(0, world.time());
    let entity = Arc::new(entity);
    if let Some(watch) = &mut world.store.watch {
        watch.note_returning(&entity);
    }
    world.insert(entity);
}

/// Makes a restored entity agree with its holder and with what it holds. If its holder has gone or is full, it is put
/// on the ground.
pub(crate) fn mend_holding(world: &mut World, id: EntityId) {
    let Some(entity) = world.table().get(id).cloned() else { return };
    let is_inside = |held: &&EntityId| world.entity(**held).is_some_and(|held| held.holder() == Some(id));
    let held = Vec::from_iter(entity.held().iter().filter(is_inside).copied());
    if held != entity.held()
        && let Some(entity) = world.entity_mut(id)
    {
        entity.sparse_mut().held = held;
    }
    let Some(holder) = entity.holder() else { return };
    match world.entity(holder).zip(world.carrier(holder)) {
        Some((holder, _)) if holder.held().contains(&id) => world.touch(id),
        Some((_, carrier)) if contents(world, carrier).len() + contents(world, &entity).len() < HELD_MAX => {
            add_held(world, holder, id);
        }
        full => relocate(world, id, None, full.map_or(entity.location(), |(_, carrier)| carrier.location())),
    }
}
