//! Players: joining and leaving. A character outlives its player's visits.

use std::sync::Arc;

use coldflame_protocol::collision::{self, Step};
use coldflame_protocol::limits::NAME_CHARS_MAX;
use coldflame_protocol::{EntityId, Position, PrefabId, Refusal, WALKER_RADIUS};

use super::mechanic::{End, Moment};
use super::zones::{self, moving};
use super::{World, holding, migration, sleep};
use crate::command::Target;
use crate::state::{Entity, Location, Player, Sight, Zone, ZoneId};
use crate::text::{is_plain, quoted};

/// Checks that the target is at most so far from the entity, with no wall between them.
pub fn check_reach(world: &World, id: EntityId, target: EntityId, reach: u32) -> Result<(), Refusal> {
    let (actor, target) = world.entity(id).zip(world.entity(target)).ok_or(Refusal::Gone)?;
    let check = |place| check_reach_at(world, actor, (target, place), reach, true);
    // Within a player's action, its target is also in reach if it was so on the screen.
    let seen = world.calls.seen.filter(|(seen, _)| *seen == target.id && world.actor() == Some(id));
    check(target.position).or_else(|refusal| check(seen.ok_or(refusal)?.1))
}

/// The same, were the target at that place in its zone.
pub(crate) fn check_reach_at(
    world: &World,
    actor: &Entity,
    (target, place): (&Entity, Position),
    reach: u32,
    stops_at_walls: bool,
) -> Result<(), Refusal> {
    if !actor.location().is_within(reach, target.zone.at(place)) {
        return Err(Refusal::TooFar);
    }
    let minds_walls = stops_at_walls && !world.source().is_first_revision();
    if minds_walls && super::motion::is_walled_off(world, actor, target, place) {
        Err(Refusal::Blocked)
    } else {
        Ok(())
    }
}

/// A place at which a player can appear in a zone. It is never behind a wall, where there might be no way out.
pub fn spawn_point(world: &mut World, zone: ZoneId) -> Location {
    let spread = world.zone(zone).map_or(0, |zone| zone.terrain.spawn_spread.min(zone.edge()));
    let offset = world.random().point(spread);
    let Some(map) = world.zone(zone).and_then(Zone::map).cloned() else { return zone.at(offset) };
    let start = map.starts()[world.random().below(map.starts().len() as u64) as usize];
    let wanted = world.within_zone(zone.at(start).offset(offset.x.into(), offset.z.into(), u32::MAX));
    let free = world.tiles(zone).and_then(|tiles| {
        let way = Step::between(start, wanted.position);
        let impact = collision::sweep(tiles, start, way, WALKER_RADIUS, |footing| footing.solid);
        moving::nearest_free(tiles, impact.map_or(wanted.position, |impact| impact.at))
    });
    world.within_zone(zone.at(free.unwrap_or(start)))
}

pub(super) fn equip(world: &World, entity: &mut Entity) {
    entity.set(Some(Player { joined: next_place(world), ..Player::default() }));
    entity.set(Some(Sight::default()));
}

pub(crate) fn next_place(world: &World) -> u64 {
    world.index.players.last_key_value().map_or(0, |(last, _)| last.saturating_add(1))
}

pub(super) fn join(world: &mut World, name: &str, character: &str) -> Result<EntityId, String> {
    if let Some(id) = world.account(name) {
        return Ok(id);
    }
    if let Some(id) = unpack(world, name) {
        let belongings = world.entity(id).into_iter().flat_map(|character| holding::with_contents(world, character));
        migration::catch_up(world, &Vec::from_iter(belongings.map(Entity::id)));
        sleep::follow_radius(world, id);
        world.record("join", Some(id), id, |_| String::new());
        world.queue("join", id);
        world.react(id, Moment::Rejoined);
        return Ok(id);
    }
    if !(1..=NAME_CHARS_MAX).contains(&name.chars().count()) || !name.chars().all(is_plain) {
        return Err(format!("{} is not a name: use 1 to {NAME_CHARS_MAX} visible characters", quoted(name)));
    }
    let prefab = choose_character(world, character)?;
    let position = spawn_point(world, ZoneId::MAIN);
    let id = world.spawn(prefab, position, |entity| {
        if let Some(player) = entity.get_mut::<Player>() {
            player.account = Some(name.to_owned());
        }
    });
    world.record("join", Some(id), id, |_| "for the first time".into());
    world.react(id, Moment::Joined);
    Ok(id)
}

fn choose_character(world: &World, wanted: &str) -> Result<PrefabId, String> {
    let offered = world.catalog().characters(world.preset());
    let find = |name: &str| offered.iter().find(|character| character.eq_ignore_ascii_case(name));
    let chosen =
        if wanted.is_empty() { find(&world.state().terrain().character).or(offered.first()) } else { find(wanted) };
    let unknown = || format!("there is no character {}; this world has: {}", quoted(wanted), offered.join(", "));
    chosen.and_then(|character| world.prefab_named(character)).ok_or_else(unknown)
}

/// Puts an absent character in the world, with what it holds, and tells nobody.
pub(crate) fn unpack(world: &mut World, name: &str) -> Option<EntityId> {
    world.state().absent.get(name)?;
    let state = world.store.state_mut();
    let (mut entity, held) = (Arc::unwrap_or_clone(state.absent.remove(name)?), state.held_by_absent.remove(name));
    for thing in held.into_iter().flatten() {
        holding::unpack(world, Arc::unwrap_or_clone(thing));
    }
    let id = entity.id;
    entity.get_mut::<Player>()?.joined = next_place(world);
    moving::land(world, &mut entity);
    holding::unpack(world, entity);
    Some(id)
}

/// Undoes [`unpack`], and says whether the character was there.
pub(crate) fn pack(world: &mut World, name: String, id: EntityId) -> bool {
    let mut packed = holding::pack(world, id).into_iter();
    let Some(character) = packed.next() else { return false };
    let state = world.store.state_mut();
    if packed.len() > 0 {
        state.held_by_absent.insert(name.clone(), packed.collect());
    }
    state.absent.insert(name, character);
    true
}

/// As [`pack`], for a character that no client has been told of.
pub(super) fn pack_unseen(world: &mut World, name: String, id: EntityId) {
    let removals = world.outputs.removed.len();
    pack(world, name, id);
    world.outputs.removed.truncate(removals);
}

pub(super) fn leave(world: &mut World, name: &str) -> Result<(), String> {
    let id = world.account(name).ok_or_else(|| format!("no player {} is in the world", quoted(name)))?;
    send_away(world, id);
    Ok(())
}

pub(super) fn forget(world: &mut World, name: &str) -> Result<(), String> {
    if let Some(id) = world.account(name) {
        send_away(world, id);
    }
    let state = world.store.state_mut();
    let character = state.absent.remove(name).ok_or_else(|| format!("nobody has joined as {}", quoted(name)))?;
    state.held_by_absent.remove(name);
    world.react_to_end(&character, End::Forgotten);
    Ok(())
}

/// Takes a character out of the world and keeps it, if the entity is one that joined by name.
pub(super) fn send_away(world: &mut World, id: EntityId) -> bool {
    let Some(name) = world.get::<Player>(id).and_then(|player| player.account.clone()) else { return false };
    world.record("leave", Some(id), id, |_| String::new());
    world.notify("leave", id, &[]);
    world.react(id, Moment::Leaving);
    let (zone, was_there) = (world.zone_of(id).unwrap_or_default(), pack(world, name, id));
    zones::note_departure(world, zone);
    was_there
}

/// An absent player's name as the world spells it, and the character.
pub(crate) fn find_absent<'a>(world: &'a World, target: &Target) -> Option<(&'a String, &'a Arc<Entity>)> {
    fn in_lower_case(name: &str) -> impl Iterator<Item = char> {
        name.chars().flat_map(char::to_lowercase)
    }
    let (Target::Name(name), absent) = (target, &world.state().absent) else { return None };
    absent.get_key_value(name).or_else(|| absent.iter().find(|(other, _)| in_lower_case(other).eq(in_lower_case(name))))
}

/// Has the player come back at that place, and says whether there is such a player.
pub(super) fn teleport_absent(world: &mut World, target: &Target, to: Location) -> bool {
    let Some((name, character)) = find_absent(world, target) else { return false };
    let (name, mut moved) = (name.clone(), Entity::clone(character));
    moving::set_down(world, &mut moved, to);
    world.store.state_mut().absent.insert(name, Arc::new(moved));
    true
}
