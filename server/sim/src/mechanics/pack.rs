//! Creatures that fight one target each take a place of their own around it.

use coldflame_protocol::{EntityId, Heading, Position, WALKER_RADIUS, crosses_wall};

use super::{movement, route};
use crate::{Entity, World};

/// Two that stand nearer than this are on one spot.
const ELBOW_ROOM: u32 = 2 * WALKER_RADIUS as u32;

/// The places tried, as turns around the target from where the creature stands, the nearest first.
const TURNS: [i8; 16] = [0, 16, -16, 32, -32, 48, -48, 64, -64, 80, -80, 96, -96, 112, -112, -128];

/// The most others that a creature makes room for. A ring has no places for more.
const NEIGHBOURS_MAX: usize = 32;

/// Has a creature that is in reach of its target stand, or step round it if another has that spot.
pub(super) fn take_place(world: &mut World, id: EntityId, target: EntityId) {
    let Some((creature, target)) = world.entity(id).zip(world.entity(target)) else { return };
    let reach = world.prefab(creature).attack.map_or(0, |attack| attack.reach.get());
    if route::destination(creature).is_some_and(|place| place.is_within(reach, target.position)) {
        return;
    }
    match better_place(world, creature, target, reach) {
        Some(place) => route::start_errand(world, id, place),
        None => movement::walk_for(world, id, None, None),
    }
}

fn better_place(world: &World, creature: &Entity, target: &Entity, reach: u32) -> Option<Position> {
    let pack = world.entities_within(reach + ELBOW_ROOM, target.position);
    let others = pack.filter(|other| other.id != creature.id && other.target() == Some(target.id));
    let taken: Vec<Position> =
        others.take(NEIGHBOURS_MAX).map(|other| route::destination(other).unwrap_or(other.position)).collect();
    let is_free = |place: Position| !taken.iter().any(|other| place.is_nearer_than(ELBOW_ROOM, *other));
    if is_free(creature.position) {
        return None;
    }
    let (bearing, walls) =
        (Heading::towards(target.position, creature.position), world.obstacles_around(target.position, reach));
    let places = TURNS.into_iter().map(|turn| {
        // Well within reach, as a walk ends up to a step off.
        let (x, z) = Heading(bearing.0.wrapping_add_signed(turn)).step(reach * 7 / 8);
        target.position.offset(x, z, world.edge())
    });
    places
        .filter(|place| is_free(*place) && world.is_clear(*place, WALKER_RADIUS.into()))
        .find(|place| [creature.position, target.position].into_iter().all(|from| !crosses_wall(from, *place, &walls)))
}
