//! A player who has just appeared cannot be attacked for a moment.

use coldflame_protocol::{EntityId, TICKS_PER_SECOND};

use crate::{Entity, World};

/// Rejoining gives safety only this long after the last ended, or a player could rejoin to stay safe.
const REJOIN_GAP_TICKS: u64 = 30 * TICKS_PER_SECOND as u64;

pub(super) fn is_safe(world: &World, entity: &Entity) -> bool {
    safe_until(entity).is_some_and(|end| world.time() < end)
}

/// The player has appeared at the spawn point.
pub(super) fn begin(world: &mut World, id: EntityId) {
    let seconds = world.rules().players.safe_seconds;
    if world.is_living() && seconds.0 > 0 {
        set_end(world, id, world.time() + seconds.ticks());
    }
}

pub(super) fn begin_on_rejoining(world: &mut World, id: EntityId) {
    if world.entity(id).and_then(safe_until).is_none_or(|end| world.time().saturating_sub(end) >= REJOIN_GAP_TICKS) {
        begin(world, id);
    }
}

/// The entity has attacked.
pub(super) fn end(world: &mut World, id: EntityId) {
    if world.entity(id).is_some_and(|entity| is_safe(world, entity)) {
        set_end(world, id, world.time());
    }
}

fn safe_until(entity: &Entity) -> Option<u64> {
    entity.parts.player.as_ref()?.safe_until
}

fn set_end(world: &mut World, id: EntityId, time: u64) {
    if let Some(player) = world.entity_unpublished(id).and_then(|entity| entity.parts.player.as_mut()) {
        player.safe_until = Some(time);
    }
}
