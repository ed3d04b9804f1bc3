//! Entities that go wherever another does, and are seen there.

use coldflame_protocol::EntityId;
use coldflame_protocol::collision::Step;

use super::parts::{Attached, Flying};
use super::{displace, teleport, walk_for};
use crate::limits::{ATTACHMENT_DEPTH_MAX, ATTACHMENT_OFFSET_MAX, STEP_MAX};
use crate::state::{Entity, Location};
use crate::world::World;
use crate::world::zones::moving;

/// Attaches the entity to another. A projectile then stops being one, and lasts.
pub fn attach(world: &mut World, id: EntityId, to: EntityId, offset: Step) -> Result<(), String> {
    let on_the_ground = |id| world.entity(id).filter(|entity| entity.holder().is_none());
    let (entity, carrier) = on_the_ground(id).zip(on_the_ground(to)).ok_or("both have to be on the ground")?;
    // That also rules out loops.
    if id == to || carrier.has::<Attached>() {
        return Err("nothing can be attached to itself, nor to something that is attached".into());
    } else if world
        .entities_with::<Attached>()
        .any(|each| carriers(world, each).nth(ATTACHMENT_DEPTH_MAX - 1) == Some(id))
    {
        return Err(format!("things can be attached to each other at most {ATTACHMENT_DEPTH_MAX} deep"));
    } else if world.obstacle(entity).is_some() {
        return Err("an obstacle cannot be attached; give it a `body` that `blocks` in place of its `radius`".into());
    } else if offset.length() > ATTACHMENT_OFFSET_MAX {
        return Err(format!("something can be attached at most {} units away", ATTACHMENT_OFFSET_MAX / 1000));
    }
    let place = carrier.location().offset(offset.x.into(), offset.z.into(), world.edge(carrier.zone));
    walk_for(world, id, None, None);
    world.set::<Flying>(id, None);
    jump(world, id, Attached { to, offset }, place);
    Ok(())
}

/// What it is attached to, what that is attached to, and so on.
fn carriers(world: &World, id: EntityId) -> impl Iterator<Item = EntityId> {
    std::iter::successors(Some(id), |id| attached_to(world.entity(*id)?)).skip(1)
}

/// A teleport alone would detach it.
fn jump(world: &mut World, id: EntityId, attached: Attached, place: Location) {
    teleport(world, id, place);
    world.set(id, Some(attached));
}

/// Leaves it where its carrier is, as its own place may be inside a wall.
pub fn detach(world: &mut World, id: EntityId) {
    let Some(to) = world.entity(id).and_then(attached_to) else { return };
    world.set::<Attached>(id, None);
    if let Some(place) = world.carrier(to).map(Entity::location) {
        teleport(world, id, place);
    }
}

/// What the entity is attached to.
pub fn attached_to(entity: &Entity) -> Option<EntityId> {
    entity.get::<Attached>().map(|attached| attached.to)
}

/// Brings each to its carrier.
pub(crate) fn follow_all(world: &mut World) {
    for id in Vec::from_iter(world.entities_with::<Attached>()) {
        follow(world, id);
    }
}

/// The carrier has left a zone, which may be removed before the tick ends.
pub(super) fn bring_along(world: &mut World, carrier: EntityId) {
    let is_carried = |id: &EntityId| world.entity(*id).and_then(attached_to) == Some(carrier);
    for id in Vec::from_iter(world.entities_with::<Attached>().filter(is_carried)) {
        follow(world, id);
    }
}

/// One whose carrier has left the ground stays where it is, unless that is in a wall, where nobody could get it.
fn follow(world: &mut World, id: EntityId) {
    let Some((entity, &Attached { to, offset })) = world.entity(id).zip(world.get(id)) else { return };
    // A restore can bring back a link that closes a loop.
    let is_endless = carriers(world, id).nth(ATTACHMENT_DEPTH_MAX).is_some();
    let Some(carrier) = world.entity(to).filter(|carrier| carrier.holder().is_none() && !is_endless) else {
        let from = entity.location();
        let place = moving::standing_room(world, from);
        return if place == from { world.set::<Attached>(id, None) } else { teleport(world, id, place) };
    };
    let place = carrier.location().offset(offset.x.into(), offset.z.into(), world.edge(carrier.zone));
    let is_one_step = entity.location().is_within(STEP_MAX + STEP_MAX / 8, place);
    // Its placement follows the carrier's, which can change while neither moves.
    world.touched.extend((!entity.asleep).then_some(id));
    if is_one_step {
        displace(world, id, place.position);
    } else {
        jump(world, id, Attached { to, offset }, place);
    }
}
