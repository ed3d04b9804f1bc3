//! Checks a command, and hands it to what it is for.

use coldflame_protocol::{EntityId, RemovalCause};

use super::mechanic::{perform, switch};
use super::{World, chat, motion, players, sweep, zones};
use crate::command::{Command, CommandError, Done, Target};
use crate::limits::{COUNTER_MAX, ENTITIES_MAX, TAGS_PER_ENTITY_MAX};
use crate::state::{Entity, Location, ZoneId};
use crate::text::{Thousandths, check_name, quoted};

/// What listeners do before a refusal is undone by the caller.
pub(crate) fn carry_out(world: &mut World, command: &Command) -> Result<Done, CommandError> {
    let mut done = Done::default();
    match command {
        Command::Pause => world.store.state_mut().paused = true,
        Command::Resume => world.store.state_mut().paused = false,
        Command::Random { billionths } => world.random().fixed = *billionths,
        Command::Spawn { label, prefab, position, zone } => {
            let zone = zone.as_ref().map_or(Ok(ZoneId::MAIN), |name| world.find_zone(name))?;
            done.entity = Some(place(world, label, prefab, zone.at(*position))?);
        }
        Command::Teleport { target, position, zone } => {
            let zone = match zone {
                Some(name) => world.find_zone(name)?,
                None => whereabouts(world, target)?.zone,
            };
            teleport(world, target, on_the_ground(world, zone.at(*position))?)?;
        }
        Command::CreateZone { preset, name } => {
            let options = zones::Options { name: name.clone(), lasts: Some(true), seed: None };
            let zone = zones::create(world, preset, options)?;
            done.text = world.zone(zone).map(|zone| zone.name().to_owned());
        }
        Command::RemoveZone { name } => zones::remove(world, world.find_zone(name)?)?,
        Command::SetTile { layer, position, tile, zone } => {
            let zone = zone.as_ref().map_or(Ok(ZoneId::MAIN), |name| world.find_zone(name))?;
            let tile = tile.as_ref().map(|word| zones::tiles::named(zones::tiles::map(world, zone)?, word));
            zones::tiles::set(world, zone.at(*position), layer, tile.transpose()?)?;
        }
        Command::TeleportTo { target, other } => teleport(world, target, whereabouts(world, other)?)?,
        Command::Remove { target } => {
            let id = world.find(target)?.id;
            if !players::send_away(world, id) {
                world.remove(id, RemovalCause::Removed);
            }
        }
        Command::Tag { target, tag, on } => done.text = set_tag(world, target, tag, *on)?,
        Command::Announce { text } => chat::announce(world, text)?,
        Command::Join { name, character } => done.entity = Some(players::join(world, name, character)?),
        Command::Leave { name } => players::leave(world, name)?,
        Command::Forget { name } => players::forget(world, name)?,
        Command::Walk { player, heading } => {
            let player = world.find_player(player)?;
            if !world.entity(player).is_some_and(Entity::is_spectator) {
                world.hindrance(player).map_or(Ok(()), Err)?;
            }
            motion::steer(world, player, *heading);
        }
        Command::Chat { player, text } => chat::say(world, world.find_player(player)?, text)?,
        Command::Act { verb, player, target, seen_at } => {
            return perform::by_verb(world, *verb, player, target.as_ref(), *seen_at);
        }
        Command::Do { player, action, arguments } => return perform::by_name(world, player, action, arguments, None),
        Command::DoAsSeen { player, action, arguments, screen } => {
            return perform::by_name(world, player, action, arguments, Some(*screen));
        }
        Command::Run { name, rest } => return perform::run_command(world, name, rest),
        Command::Typed(typed) => {
            let known = world.index.active.commands.iter().find(|known| known.number == typed.number());
            let off = || format!("{} needs a rule that this world does not have", quoted(&command.to_string()));
            return (known.ok_or_else(off)?.apply)(&**typed, world);
        }
        Command::Switch { mechanic, on } => switch::switch(world, mechanic, *on)?,
        Command::Stop { call, put_off } => world.calls.expect_stop(*call, *put_off),
        Command::Skip { tick, last_id } => {
            world.store.state_mut().tick = world.tick().max((*tick).min(COUNTER_MAX / 2));
            world.store.counters.last_id = world.last_id().max((*last_id).min(COUNTER_MAX / 2));
            world.rewound = true;
        }
        whole_world => {
            return Err(format!("{} cannot be part of another command", quoted(&whole_world.to_string())).into());
        }
    }
    Ok(done)
}

fn teleport(world: &mut World, target: &Target, to: Location) -> Result<(), CommandError> {
    match world.find(target).map(Entity::id) {
        Ok(id) => motion::teleport(world, id, to),
        Err(_) if players::teleport_absent(world, target, to) => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

fn whereabouts(world: &World, target: &Target) -> Result<Location, CommandError> {
    let here = world.find(target).map(|entity| world.carrier(entity.id).unwrap_or(entity).location());
    here.or_else(|error| players::find_absent(world, target).map(|(_, character)| character.location()).ok_or(error))
}

fn on_the_ground(world: &World, place: Location) -> Result<Location, String> {
    let zone = world.zone(place.zone).ok_or_else(zones::has_gone)?;
    if zone.clamp(place.position) == place.position {
        return Ok(place);
    } else if zone.tiles().is_some() {
        return Err(format!("that is outside the map of {}", quoted(zone.name())));
    }
    Err(format!("that is beyond the world's edge, which is at ±{}", Thousandths(zone.edge().into())))
}

pub(super) fn place(world: &mut World, label: &Option<String>, name: &str, at: Location) -> Result<EntityId, String> {
    let prefab = world.prefab_named(name).ok_or_else(|| world.catalog().no_such_prefab(name))?;
    let position = on_the_ground(world, at)?;
    if let Some(label) = label {
        check_name(label)?;
        if world.labelled(label).or(world.account(label)).is_some() {
            return Err(format!("the name {} is in use", quoted(label)));
        }
    }
    if !world.has_room_for(name) {
        return Err(format!("the world is full: it holds at most {ENTITIES_MAX} entities"));
    }
    Ok(world.spawn(prefab, position, |entity| entity.label.clone_from(label)))
}

fn set_tag(world: &mut World, target: &Target, tag: &str, on: bool) -> Result<Option<String>, CommandError> {
    let entity = world.find(target)?;
    check_name(tag)?;
    if on && entity.tags.len() >= TAGS_PER_ENTITY_MAX && !world.has_tag(entity, tag) {
        return Err(format!("an entity can have at most {TAGS_PER_ENTITY_MAX} tags").into());
    }
    let (id, is_futile) = (entity.id, !on && !world.has_tag(entity, tag));
    if on {
        sweep::make_room_for_tag(world, tag)?;
    }
    world.set_tag(id, tag, on);
    Ok(is_futile.then(|| format!("nothing was removed: {} has no tag {}", target.quoted(), quoted(tag))))
}
