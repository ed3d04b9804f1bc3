//! A player who has just appeared cannot be attacked for a moment, and one who has been restored cannot be hurt at all.

use coldflame_protocol::{EntityId, TICKS_PER_SECOND};

use super::players::Player;
use crate::limits::RESTORED_SAFE_TICKS;
use crate::{Entity, World};

/// Rejoining gives safety only this long after the last ended, or a player could rejoin to stay safe.
const REJOIN_GAP_TICKS: u64 = 30 * TICKS_PER_SECOND as u64;

pub(super) fn is_safe(world: &World, entity: &Entity) -> bool {
    safe_until(entity).is_some_and(|end| world.time() < end)
}

pub(super) fn stops_damage(world: &World, id: EntityId, attacker: Option<EntityId>) -> bool {
    let Some(entity) = world.entity(id) else { return attacker.is_some() };
    is_safe(world, entity) && (attacker.is_some() || entity.parts.player.as_ref().is_some_and(|it| it.is_restored))
}

/// The character may be back where it was about to die. If its player is away, its time starts when they join.
pub(crate) fn begin_after_restore(world: &mut World, id: EntityId, is_away: bool) {
    let end = world.time() + RESTORED_SAFE_TICKS;
    if let Some(player) = world.part_mut::<Player>(id) {
        (player.safe_until, player.is_restored) = ((!is_away).then_some(end), true);
    }
}

/// The player has appeared at the spawn point.
pub(super) fn begin(world: &mut World, id: EntityId) {
    let seconds = world.rules().players.safe_seconds;
    if world.is_living() && seconds.0 > 0 {
        set_end(world, id, world.time() + seconds.ticks());
    }
}

pub(super) fn begin_on_rejoining(world: &mut World, id: EntityId) {
    if world.part::<Player>(id).is_some_and(|player| player.is_restored && player.safe_until.is_none()) {
        begin_after_restore(world, id, false);
    } else if world
        .entity(id)
        .and_then(safe_until)
        .is_none_or(|end| world.time().saturating_sub(end) >= REJOIN_GAP_TICKS)
    {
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
        (player.safe_until, player.is_restored) = (Some(time), false);
    }
}
