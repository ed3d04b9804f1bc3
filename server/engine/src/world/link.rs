//! What a world asks of the worlds that it is linked to: journeys and messages. The host takes them from here.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Position, Value};

use super::mechanic::component::storable_message;
use super::{World, players, terrain};
use crate::command::CommandError;
use crate::limits::{OUTBOX_MAX, TRAVEL_REQUESTS_PER_TICK_MAX};
use crate::state::{Link, Message, Player, TravelRequest, ZoneId};
use crate::text::check_name;

pub(crate) fn link_mut(world: &mut World) -> &mut Link {
    Arc::make_mut(&mut world.store.state_mut().link)
}

/// Places what the preset has for a linked world, unless that is there already.
pub(crate) fn place_ways_out(world: &mut World) {
    let registry = Arc::clone(&world.registry);
    let Some(preset) = registry.catalog.preset(world.preset()).filter(|_| world.linked_as().is_some()) else { return };
    let is_missing = |name: &str| {
        world.prefab_named(name).is_some_and(|prefab| world.index.by_prefab[usize::from(prefab.0)].is_empty())
    };
    for place in Vec::from_iter(preset.linked.iter().filter(|place| is_missing(place.prefab.get_ref()))) {
        terrain::put(world, ZoneId::MAIN, place);
    }
    world.deliver_queued();
}

/// Has the player travel, if the entity is a portal. Says whether it is.
pub(super) fn use_portal(world: &mut World, player: EntityId, id: EntityId) -> Result<bool, CommandError> {
    let Some(portal) = world.entity(id).and_then(|entity| world.prefab(entity).portal.clone()) else {
        return Ok(false);
    };
    players::check_reach(world, player, id, world.reach())?;
    traveller(world, player).map_err(CommandError::Declined)?;
    world.ask("use", id, &mut [player.into()])?;
    request_travel(world, player, portal.to.get_ref(), portal.place())?;
    Ok(true)
}

/// The name of a player who can travel.
fn traveller(world: &World, player: EntityId) -> Result<String, String> {
    world.linked_as().ok_or("this world is not linked to any other")?;
    let account = world.get::<Player>(player).and_then(|player| player.account.clone());
    account.ok_or_else(|| "only a player who has joined can travel".into())
}

pub(super) fn request_travel(
    world: &mut World,
    player: EntityId,
    to: &str,
    at: Option<Position>,
) -> Result<(), String> {
    let name = check_name(to).and_then(|()| traveller(world, player))?;
    if world.outputs.travel_requests.len() < TRAVEL_REQUESTS_PER_TICK_MAX {
        world.outputs.travel_requests.push(TravelRequest { name, to: to.to_owned(), at });
    }
    Ok(())
}

pub(crate) fn check_event(world: &World, event: &str) -> Result<(), String> {
    world.registry.check_own_event(event).and_then(|()| check_name(event))
}

/// Says whether the world is linked, and has room for the message.
pub(super) fn post(world: &mut World, to: &str, event: &str, arguments: &[Value]) -> Result<bool, String> {
    check_name(to).and_then(|()| check_event(world, event))?;
    let arguments = storable_message(arguments)?;
    if world.linked_as().is_none() || world.state().link.outbox.len() >= OUTBOX_MAX {
        return Ok(false);
    }
    world.store.counters.last_id += 1;
    let id = world.state().link.serial_of(EntityId(world.last_id()));
    link_mut(world).outbox.push(Arc::new(Message { id, to: to.to_owned(), event: event.to_owned(), arguments }));
    Ok(true)
}
