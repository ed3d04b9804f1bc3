//! Going from zone to zone, and finding somewhere to stand when a place has gone or has become a wall.

use coldflame_protocol::tiles::Tiles;
use coldflame_protocol::{EntityId, Position, UNIT};

use super::note_departure;
use crate::limits::{FREE_SQUARE_RINGS_MAX, TRAIL_MAX};
use crate::state::{Entity, Location, Player, Sight, Zone, ZoneId};
use crate::world::mechanic::Moment;
use crate::world::{World, motion, players};

/// How far from its player a companion appears.
const COMPANION_DISTANCE: u32 = 2 * UNIT as u32;

/// The entity has been teleported from another zone, with its children.
pub(crate) fn arrive(world: &mut World, id: EntityId, from: Location) {
    let Some(entity) = world.entity(id) else { return };
    let here = entity.location();
    // A spectator's would take part where it only watches.
    let companions = if entity.is_spectator() { Vec::new() } else { world.companions_of(entity) };
    let is_away = world.store.visited.contains_key(&id);
    if let Some(player) = world.get_unseen_mut::<Player>(id) {
        extend_trail(player, from, here.zone);
    }
    motion::route::end(world, id);
    world.react(id, Moment::SentTo(here.position));
    if !is_away {
        announce(world, id, from.zone);
    }
    for companion in companions {
        if world.zone_of(companion) != Some(here.zone) {
            let spot = motion::free_spot(world, here, COMPANION_DISTANCE);
            motion::teleport(world, companion, spot);
        }
    }
}

/// Tells listeners and history that the entity has come from that zone.
pub(crate) fn announce(world: &mut World, id: EntityId, from: ZoneId) {
    world.queue_with("enter_zone", id, Some(from.0.into()));
    if world.entity(id).is_some_and(Entity::is_player) {
        let origin = |world: &World| world.zone(from).map_or("a zone that has gone", Zone::name).to_owned();
        world.record("zone", Some(id), id, |world| format!("from {}", origin(world)));
        note_departure(world, from);
    }
}

/// Going back to a zone on the trail forgets what came after, so that ways back never go in a circle.
pub(crate) fn extend_trail(player: &mut Player, from: Location, to: ZoneId) {
    if from.zone == to {
        return;
    }
    player.trail.push(from);
    if to == ZoneId::MAIN {
        player.trail.clear();
    } else if let Some(earlier) = player.trail.iter().position(|place| place.zone == to) {
        player.trail.truncate(earlier);
    } else if player.trail.len() > TRAIL_MAX {
        // The first is in the main zone, which never goes.
        player.trail.remove(1);
    }
}

/// Where the player left the last zone that is still there, or else the main zone's spawn point.
pub(crate) fn way_back(world: &mut World, trail: &[Location]) -> Location {
    match trail.iter().rev().find(|place| world.zone(place.zone).is_some()) {
        Some(place) => standing_room(world, *place),
        None => players::spawn_point(world, ZoneId::MAIN),
    }
}

pub(super) fn trail_of(entity: &Entity) -> Vec<Location> {
    entity.get::<Player>().map(|player| player.trail.clone()).unwrap_or_default()
}

/// Takes a player or a companion out of a zone that is being removed.
pub(super) fn evacuate(world: &mut World, id: EntityId) {
    let Some(entity) = world.entity(id) else { return };
    let (doomed, leader) = (entity.zone, world.leader_of(entity));
    let away = |leader| world.state().absent.values().find(|absent| absent.id == leader).map(AsRef::as_ref);
    let player = leader.and_then(|leader| world.entity(leader).or_else(|| away(leader))).unwrap_or(entity);
    let mut trail = trail_of(player);
    trail.push(player.location());
    trail.retain(|place| place.zone != doomed);
    let place = way_back(world, &trail);
    motion::teleport(world, id, place);
}

/// Gives an entity that is about to come into the world another place, if its zone has gone or a player's is a wall.
pub(crate) fn land(world: &mut World, entity: &mut Entity) {
    let from = entity.location();
    let place = match world.zone(from.zone) {
        _ if entity.holder().is_some() => return,
        Some(_) if entity.is_player() && motion::is_trapped_at(world, entity, from) => standing_room(world, from),
        Some(_) => return,
        None => way_back(world, &trail_of(entity)),
    };
    if place != from {
        entity.route = None;
        set_down(world, entity, place);
    }
}

/// Moves an entity that is not in the world.
pub(crate) fn set_down(world: &World, entity: &mut Entity, place: Location) {
    let from = entity.location();
    entity.set_location(place);
    motion::parts::forget_course(entity);
    if let Some(player) = entity.get_mut::<Player>() {
        extend_trail(player, from, place.zone);
    }
    if let Some((sight, zone)) = entity.get_mut::<Sight>().zip(world.zone(place.zone)) {
        sight.recentre(place, zone.view_radius());
    }
}

/// Moves a walker aside if it stands in a wall.
pub(crate) fn free_from_walls(world: &mut World, id: EntityId) {
    let walker = world.entity(id).filter(|entity| entity.holder().is_none() && motion::attached_to(entity).is_none());
    if let Some(walker) = walker.filter(|walker| motion::is_trapped_at(world, walker, walker.location())) {
        motion::teleport(world, id, walker.location());
    }
}

/// The zone has other ground than `before`. Of those that are no players, one that was put in a wall stays there.
pub(super) fn free_from_new_walls(world: &mut World, zone: ZoneId, before: Option<&Tiles>) {
    let mut ids = Vec::from_iter(world.index.residents.of(zone).entities.iter().copied());
    if zone == ZoneId::MAIN {
        let prefabs = world.index.prefabs.iter().zip(&world.index.by_prefab);
        ids.extend(prefabs.filter(|(prefab, _)| prefab.player || prefab.step() > 0).flat_map(|(_, ids)| ids));
        ids.sort_unstable();
    }
    for id in ids {
        let was_free = |entity: &Entity| before.is_none_or(|tiles| !tiles.footing_at(entity.position).solid);
        if world.entity(id).is_some_and(|entity| entity.zone == zone && (entity.is_player() || was_free(entity))) {
            free_from_walls(world, id);
        }
    }
}

/// The place itself unless it is in a wall, and then the nearest free square, or at worst the zone's spawn point.
pub(crate) fn standing_room(world: &mut World, place: Location) -> Location {
    match world.tiles(place.zone).map_or(Some(place.position), |tiles| nearest_free(tiles, place.position)) {
        Some(position) => place.zone.at(position),
        None => players::spawn_point(world, place.zone),
    }
}

pub(crate) fn nearest_free(tiles: &Tiles, position: Position) -> Option<Position> {
    if !tiles.footing_at(position).solid {
        return Some(position);
    }
    let (grid, mut best) = (tiles.grid(), None::<(u64, Position)>);
    let home = grid.square_at(position);
    for ring in 1..=FREE_SQUARE_RINGS_MAX {
        let nearest_possible = (ring as u64 - 1) * u64::from(grid.tile_size.get());
        if best.is_some_and(|(distance, _)| distance.isqrt() < nearest_possible) {
            break;
        }
        for along in -ring..ring {
            for (columns, rows) in [(along, -ring), (ring, along), (-along, ring), (-ring, -along)] {
                let square = home.offset(columns, rows);
                if !tiles.footing(square).solid {
                    let found = (grid.centre(square).distance_squared(position), grid.centre(square));
                    best = Some(best.map_or(found, |best| best.min(found)));
                }
            }
        }
    }
    best.map(|(_, centre)| centre)
}
