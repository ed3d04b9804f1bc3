//! Walking to a place, round whatever is in the way.
//!
//! A walker goes straight, and slides round a lone obstacle by itself. Only one that is stuck or has a wall ahead
//! searches for a way: among what is near, and if that will not do, with [all others](super::searches) who have its goal.
//! Searches share an allowance of steps in each tick, and run in timers alone: a mechanic's call could not give steps
//! back when it is undone.

use coldflame_protocol::collision::Surroundings;
use coldflame_protocol::way::Stretch;
use coldflame_protocol::{EntityId, Heading, Obstacle, Position, TICKS_PER_SECOND, UNIT, Way, crosses_wall};

use super::searches::{self, POLL_TICKS, with_ground};
use crate::state::{Entity, Guide, Route};
use crate::world::{Timer, World, motion};

pub(crate) const TURN: Timer = Timer::new(20, "turn", turn);

/// How far ahead a walker notices a wall: more than a quick walker goes between two looks.
const LOOK_AHEAD: u32 = 3 * UNIT as u32;
const LOOK_TICKS: u64 = 6;

/// How near a fast walker gets to a corner or its goal. It looks ahead in every tick, and cuts its last step short.
const FAST_MARGIN: u32 = 250;

/// A way is searched for again once its goal has moved this far.
const GOAL_SLACK: u32 = 2 * UNIT as u32;

/// A walker waits a second after a search, and a tick more for each so many steps, so that others get their turn.
const STEPS_PER_TICK_OF_REST: u32 = 64;

/// What it costs to lay a search out, in steps, beside one for each obstacle.
const SETUP_STEPS: u32 = 128;

/// What it costs to ask a shared search for a stretch.
const STRETCH_STEPS: u32 = 32;

const ARRIVED: &str = "path_arrived";
const FAILED: &str = "path_failed";

/// Whether walkers search for ways at all.
pub fn is_enabled(world: &World) -> bool {
    !world.is_still() && world.catalog().engine.steps_per_tick.0 > 0
}

/// Has the entity walk towards the goal, until it is told again. Call it from a timer, several times a second.
pub fn pursue(world: &mut World, id: EntityId, goal: Position) {
    let Some(entity) = world.entity(id) else { return };
    if entity.route.is_none() && !motion::is_fast(world.step(entity)) && !is_blocked(world, entity, goal) {
        return motion::steer(world, id, Some(Heading::towards(entity.position, goal)));
    }
    let mut route = take(world, id).unwrap_or_default();
    if !goal.is_within(GOAL_SLACK, route.searched_for) {
        (route.guide, route.waits_since) = (Guide::Near, None);
    }
    follow(world, id, Route { goal, stops_at_goal: false, is_awaited: false, ..route });
}

/// Has the entity walk to the place and stop there, or as near as it can get.
pub fn walk_to(world: &mut World, id: EntityId, place: Position) {
    let search_at = take(world, id).map_or(0, |route| route.search_at);
    let Some(zone) = world.entity(id).map(Entity::zone) else { return };
    let goal = place.offset(0, 0, world.edge(zone));
    walk_on(world, id, Route { goal, stops_at_goal: true, search_at, ..Route::default() });
}

/// As [`walk_to`], and listeners hear how it ends.
pub(super) fn send_to(world: &mut World, id: EntityId, place: Position) {
    if world.source().is_first_revision() {
        return walk_to(world, id, place);
    }
    let earlier = take(world, id).unwrap_or_default();
    let Some(entity) = world.entity(id) else { return };
    let goal = place.offset(0, 0, world.edge(entity.zone));
    let mut route =
        Route { goal, stops_at_goal: true, is_awaited: true, search_at: earlier.search_at, ..Route::default() };
    // One that is sent after something that moves keeps to its way until it has another.
    if earlier.guide == Guide::Shared && earlier.heading == entity.heading && !earlier.corners.is_empty() {
        let waits_since = earlier.waits_since.or(Some(world.time()));
        route = Route { guide: Guide::Shared, corners: earlier.corners, waits_since, ..route };
    }
    // Searches run in timers alone, and listeners are not told from within the call that sent it.
    if next_turn(world, entity, &route).is_none() || route.guide == Guide::Near && !has_open_line(world, entity, goal) {
        return stand(world, id, route, 1);
    }
    walk_on(world, id, route);
}

/// Whether the entity is on its way to where a mechanic has sent it.
pub fn is_sent(entity: &Entity) -> bool {
    entity.route.as_ref().is_some_and(|route| route.is_awaited && route.heading == entity.heading)
}

/// Where the entity will stop, if it is [walking to](walk_to) a place.
pub fn destination(entity: &Entity) -> Option<Position> {
    entity.route.as_ref().filter(|route| route.stops_at_goal && route.heading == entity.heading).map(|route| route.goal)
}

/// Whether the entity has something to get round before its last stretch.
pub fn has_corner_ahead(entity: &Entity) -> bool {
    entity.route.as_ref().is_some_and(|route| route.corners.len() > 1)
}

/// As much of a step as does not take the entity past its next corner or its goal.
pub(super) fn up_to_corner(entity: &Entity, step: u16) -> u16 {
    let Some(route) = entity.route.as_ref().filter(|route| route.heading == entity.heading) else { return step };
    let next = route.corners.last().copied().unwrap_or(route.goal);
    entity.position.distance_squared(next).isqrt().min(step.into()) as u16
}

/// Ends the entity's route, and leaves its heading as it is.
pub fn end(world: &mut World, id: EntityId) {
    take(world, id);
}

fn take(world: &mut World, id: EntityId) -> Option<Route> {
    world.entity(id)?.route.as_ref()?;
    world.cancel_timer(id, TURN);
    world.store.entity_mut(id)?.route.take().map(|route| *route)
}

/// The entity is about to be somewhere else.
pub(super) fn forget_corners(world: &mut World, id: EntityId) {
    if let Some(route) = world.store.entity_mut(id).and_then(|entity| entity.route.as_mut()) {
        route.corners.clear();
        route.guide = Guide::Near;
    }
}

/// The entity is at a corner, or due to look ahead.
fn turn(world: &mut World, id: EntityId) {
    let heading = world.entity(id).and_then(|entity| entity.heading);
    if let Some(route) = take(world, id).filter(|route| route.heading == heading) {
        follow(world, id, route);
    }
}

fn follow(world: &mut World, id: EntityId, mut route: Route) {
    let Some(entity) = world.entity(id) else { return };
    let (from, margin) = (entity.position, margin(pace(world, entity)));
    while route.corners.pop_if(|corner| from.is_within(margin, *corner)).is_some() {}
    let is_there = from.is_within(margin, route.goal);
    let needs_a_way = if route.corners.is_empty() {
        !(route.is_awaited && is_there) && is_blocked(world, entity, route.goal)
    } else {
        is_stuck(entity) || !route.goal.is_within(GOAL_SLACK, route.searched_for)
    };
    if (needs_a_way || route.guide == Guide::Shared) && !is_enabled(world) {
        return finish(world, id, &route, FAILED);
    }
    if needs_a_way && route.guide == Guide::Near && is_far(world, entity, &route) {
        (route.guide, route.search_at) = (Guide::Shared, 0);
    }
    if route.guide == Guide::Shared && !is_there {
        return follow_shared(world, id, route);
    }
    route.waits_since = None;
    if needs_a_way && world.time() >= route.search_at && has_steps_left(world) {
        search_near(world, id, route);
    } else {
        walk_on(world, id, route);
    }
}

fn has_steps_left(world: &World) -> bool {
    world.index.search_steps < world.catalog().engine.steps_per_tick.0
}

/// Whether a search of what is near would be wasted. A chase does not start one of the zone for each step of its prey.
fn is_far(world: &World, entity: &Entity, route: &Route) -> bool {
    let is_beyond = !entity.position.is_within(Way::RANGE, route.goal) || !has_open_line(world, entity, route.goal);
    route.is_awaited && is_beyond || searches::is_shared(world, entity.zone.at(route.goal), radius(world, entity))
}

fn search_near(world: &mut World, id: EntityId, mut route: Route) {
    let Some(entity) = world.entity(id) else { return };
    let (from, margin) = (entity.location(), margin(pace(world, entity)));
    let way =
        with_ground(world, from.zone, radius(world, entity), |ground| Way::find(from.position, route.goal, ground));
    world.index.search_steps += SETUP_STEPS + world.obstacles_around(from, Way::RANGE).len() as u32 + way.steps;
    let is_fixed_goal = route.is_awaited || route.search_at > 0 && route.searched_for == route.goal;
    route.search_at = world.time() + u64::from(TICKS_PER_SECOND + way.steps / STEPS_PER_TICK_OF_REST);
    (route.corners, route.searched_for) = (way.corners.into_iter().rev().collect(), route.goal);
    route.corners.retain(|corner| !from.position.is_within(margin, *corner));
    if !way.reaches_goal && route.guide == Guide::Near && is_fixed_goal && !world.source().is_first_revision() {
        (route.guide, route.waits_since) = (Guide::Shared, Some(world.time()));
        return follow_shared(world, id, route);
    }
    if route.stops_at_goal && route.corners.is_empty() {
        return finish(world, id, &route, if way.reaches_goal { ARRIVED } else { FAILED });
    }
    let has_failed = !way.reaches_goal && std::mem::take(&mut route.is_awaited);
    walk_on(world, id, route);
    if has_failed {
        world.notify(FAILED, id, &[]);
    }
}

/// Takes a fresh stretch once a second, and keeps to the last one while there is none to be had.
fn follow_shared(world: &mut World, id: EntityId, mut route: Route) {
    let Some(entity) = world.entity(id) else { return };
    let (from, goal, margin) = (entity.position, entity.zone.at(route.goal), margin(pace(world, entity)));
    let (now, radius) = (world.time(), radius(world, entity));
    if route.corners.is_empty() || is_stuck(entity) || now >= route.search_at {
        route.waits_since.get_or_insert(now);
    }
    route.searched_for = route.goal;
    if let Some(since) = route.waits_since.filter(|_| has_steps_left(world)) {
        world.index.search_steps += STRETCH_STEPS;
        match searches::ask(world, from, goal, radius, since) {
            Stretch::Corners(corners) => {
                route.corners = corners.into_iter().rev().filter(|corner| !from.is_within(margin, *corner)).collect();
                (route.waits_since, route.search_at) = (None, now + u64::from(TICKS_PER_SECOND));
            }
            Stretch::Unknown | Stretch::Stale => {}
            // There may still be a gap that is finer than the squares.
            Stretch::TooFine | Stretch::Unreachable => {
                return search_near(world, id, Route { guide: Guide::OnlyNear, waits_since: None, ..route });
            }
        }
    }
    if route.corners.is_empty() {
        return stand(world, id, route, POLL_TICKS);
    }
    walk_on(world, id, route);
}

/// The heading for the next corner and the ticks to it, unless the entity has arrived or cannot walk.
fn next_turn(world: &World, entity: &Entity, route: &Route) -> Option<(Heading, u64)> {
    let (from, step) = (entity.position, pace(world, entity));
    let next = route.corners.last().copied().unwrap_or(route.goal);
    let has_arrived = (route.stops_at_goal || motion::is_fast(step)) && from.is_within(margin(step), route.goal);
    let ticks = motion::ticks_to_walk(from, next, step).filter(|_| !has_arrived)?;
    Some((Heading::towards(from, next), ticks))
}

/// Steers for the next corner, and sets the time to turn.
fn walk_on(world: &mut World, id: EntityId, route: Route) {
    let Some(entity) = world.entity(id) else { return };
    let step = pace(world, entity);
    let Some((heading, ticks)) = next_turn(world, entity, &route) else {
        let is_there = entity.position.is_within(margin(step), route.goal);
        return finish(world, id, &route, if is_there { ARRIVED } else { FAILED });
    };
    motion::steer(world, id, Some(heading));
    if motion::is_fast(step) {
        world.add_timer(id, TURN, 1);
    } else if route.waits_since.is_some() {
        world.add_timer(id, TURN, ticks.min(POLL_TICKS));
    } else if route.stops_at_goal || ticks < LOOK_TICKS && !route.corners.is_empty() {
        world.add_timer(id, TURN, ticks.min(LOOK_TICKS));
    }
    keep(world, id, Route { heading: Some(heading), ..route });
}

fn stand(world: &mut World, id: EntityId, mut route: Route, ticks: u64) {
    motion::steer(world, id, None);
    world.add_timer(id, TURN, ticks);
    route.waits_since.get_or_insert(world.time());
    keep(world, id, Route { heading: None, ..route });
}

fn keep(world: &mut World, id: EntityId, route: Route) {
    if let Some(entity) = world.store.entity_mut(id) {
        entity.route = Some(Box::new(route));
    }
}

fn finish(world: &mut World, id: EntityId, route: &Route, event: &str) {
    motion::steer(world, id, None);
    if route.is_awaited {
        world.notify(event, id, &[]);
    }
}

fn radius(world: &World, entity: &Entity) -> u16 {
    world.index.bodies.own(entity).radius
}

/// A tick's walk on the ground that the entity is on.
fn pace(world: &World, entity: &Entity) -> u16 {
    let around = Surroundings { edge: 0, tiles: world.tiles(entity.zone), obstacles: &[] };
    around.pace(entity.position, world.step(entity))
}

/// How near to a place counts as there.
fn margin(step: u16) -> u32 {
    if motion::is_fast(step) { FAST_MARGIN } else { u32::from(step) * 2 / 3 }
}

fn is_stuck(entity: &Entity) -> bool {
    entity.heading.is_some() && entity.stride.is_none()
}

fn is_blocked(world: &World, entity: &Entity, goal: Position) -> bool {
    let (from, step) = (entity.position, world.step(entity));
    if motion::is_fast(step) && !is_enabled(world) {
        return is_stuck(entity);
    }
    let look_ahead = LOOK_AHEAD.max(2 * u32::from(step));
    let wall_is_ahead = |obstacles: &[Obstacle]| {
        obstacles.len() > 1 && crosses_wall(from, motion::part_way(from, goal, look_ahead), obstacles)
    };
    is_stuck(entity)
        || !has_open_line(world, entity, goal)
        || wall_is_ahead(&motion::obstacles_in_reach(world, entity.location(), step))
}

/// Whether no tile is in the way for as far as a search of what is near would look.
fn has_open_line(world: &World, entity: &Entity, goal: Position) -> bool {
    world.tiles(entity.zone).is_none()
        || with_ground(world, entity.zone, radius(world, entity), |ground| {
            ground.has_open_line(entity.position, motion::part_way(entity.position, goal, Way::RANGE))
        })
}
