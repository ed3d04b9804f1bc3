//! Straight lines from an entity: rays, sight and reach.

use coldflame_protocol::collision::{self, Body, Step};
use coldflame_protocol::{EntityId, Position, crosses_wall};

use super::crowd::{Course, Crowd};
use super::{attached_to, part_way};
use crate::limits::RAY_LENGTH_MAX;
use crate::state::{Entity, Location};
use crate::world::World;

/// What a ray has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it ended.
    pub end: Position,
    /// Whether something stopped it there.
    pub has_hit: bool,
    /// That, unless it was a solid tile or the edge.
    pub entity: Option<EntityId>,
    /// How many cells and entities it looked at.
    pub looked_at: usize,
}

/// Casts a ray from the entity to a point, or else for `length` that way. It meets the named layers, or all. Within a
/// player's action, it meets bodies where that player saw them.
pub fn cast_ray(
    world: &World,
    from: &Entity,
    to: Position,
    length: Option<u32>,
    layers: Option<&[String]>,
) -> Result<Ray, String> {
    let (whole, mut body) = (Step::between(from.position, to), Body::default());
    let step = match length {
        Some(length) if length > RAY_LENGTH_MAX => {
            return Err(format!("a ray reaches at most {} units", RAY_LENGTH_MAX / 1000));
        }
        Some(length) => whole.with_length(length),
        // A player can aim anywhere, and that is no fault of the mod's.
        None if whole.length() > RAY_LENGTH_MAX => whole.with_length(RAY_LENGTH_MAX),
        None => whole,
    };
    body.radius = 0;
    if let Some(names) = layers {
        body.hits = names.iter().try_fold(0, |mask, name| world.index.bodies.layers.bit(name).map(|bit| mask | bit))?;
    }
    let course = Course { from: from.location(), step, body, lag_ticks: world.calls.lag_ticks, takes_time: false };
    let crowd = Crowd::over(world, course.cells());
    let is_own = |id| id == from.id || world.entity(id).and_then(attached_to) == Some(from.id);
    let body = crowd.along(&course, is_own).first().map(|&(id, impact)| (Some(id), impact));
    let wall = course.wall(world).map(|impact| (None, impact));
    let first = wall.into_iter().chain(body).min_by_key(|(_, impact)| impact.time);
    Ok(Ray {
        end: first.map_or(from.position + step, |(_, impact)| impact.at),
        has_hit: first.is_some(),
        entity: first.and_then(|(id, _)| id),
        looked_at: crowd.looked_at,
    })
}

/// Whether two places are in one zone, with no opaque tile between them.
pub fn can_see(world: &World, one: Location, other: Location) -> bool {
    let is_clear = |tiles| collision::can_see(tiles, one.position, other.position);
    one.zone == other.zone && world.tiles(one.zone).is_none_or(is_clear)
}

/// Whether a solid tile or a wall of obstacles is between an entity and another, were that one at `place`. A lone
/// obstacle is no wall. The two have to be near each other.
pub fn is_walled_off(world: &World, actor: &Entity, target: &Entity, place: Position) -> bool {
    let from = actor.position;
    if world.tiles(actor.zone).is_some_and(|tiles| !collision::can_reach(tiles, from, place)) {
        return true;
    }
    // From rim to rim, so that a piece of a wall can be reached, and can reach.
    let radius = |entity| world.obstacle(entity).map_or(0, |obstacle| obstacle.radius.into());
    let start = part_way(from, place, radius(actor));
    let end = part_way(place, start, radius(target));
    let reach = Step::between(from, place).length();
    !world.is_still() && crosses_wall(start, end, &world.obstacles_around(actor.location(), reach))
}
