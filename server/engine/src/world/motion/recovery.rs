//! What an action declares beside its handler: its cooldown, its dash and its launch.

use coldflame_protocol::schema::ActionSchema;
use coldflame_protocol::{EntityId, Value};

use super::parts::Recovery;
use super::{Aim, dash, launch};
use crate::state::Entity;
use crate::text::{quoted, suggestion};
use crate::world::World;

/// The ticks until the entity can do the action again.
pub fn cooldown(world: &World, entity: &Entity, action: &str) -> u64 {
    let ready_at = entity.get::<Recovery>().and_then(|recovery| recovery.ready_at.get(action));
    ready_at.map_or(0, |time| time.saturating_sub(world.time()))
}

/// Checks that some mechanic has an action of that name.
pub fn check_action(world: &World, action: &str) -> Result<(), String> {
    if world.registry.actions.contains_key(action) {
        return Ok(());
    }
    let hint = suggestion(action, world.registry.actions.keys().map(|name| &**name));
    Err(format!("there is no action {}{hint}", quoted(action)))
}

/// Has the entity wait so many ticks before it can do the action.
pub fn set_cooldown(world: &mut World, id: EntityId, action: &str, ticks: u64) -> Result<(), String> {
    let (now, entity) = (world.time(), world.entity(id).filter(|entity| entity.holder().is_none()));
    let entity = entity.ok_or("only what is on the ground has cooldowns")?;
    check_action(world, action)?;
    let mut recovery = entity.get::<Recovery>().cloned().unwrap_or_default();
    recovery.ready_at.insert(action.to_owned(), now.saturating_add(ticks));
    recovery.ready_at.retain(|_, time| *time > now);
    world.set(id, Some(recovery));
    Ok(())
}

/// Starts all three for a player, and gives what was launched.
pub(crate) fn set_off(
    world: &mut World,
    player: EntityId,
    action: &ActionSchema,
    arguments: &[Value],
) -> Result<Option<EntityId>, String> {
    if let Some((ticks, entity)) = action.cooldown.zip(world.entity(player)) {
        // One that was let through early pays that back, so that no client can beat the rate.
        let owed = cooldown(world, entity, &action.name);
        set_cooldown(world, player, &action.name, owed + u64::from(ticks))?;
    }
    let aim = action.aim(arguments);
    if let Some(wanted) = action.dash {
        dash(world, player, Aim::At(aim), wanted.speed, wanted.ticks);
    }
    let Some(wanted) = &action.launch else { return Ok(None) };
    let launched = Some(launch(world, player, &wanted.prefab, aim)?);
    world.set(player, Some(Recovery { launched, ..world.get(player).cloned().unwrap_or_default() }));
    Ok(launched)
}
