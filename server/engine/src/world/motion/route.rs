//! Walking to a place, round whatever is in the way.
//!
//! A walker goes straight, and slides round a lone obstacle by itself. Only one that is stuck or has a wall ahead
//! searches for a way. Searches share an allowance of steps in each tick, and run in timers alone: a mechanic's call
//! could not give steps back when it is undone.

use coldflame_protocol::{EntityId, Heading, Obstacle, Position, TICKS_PER_SECOND, UNIT, Way, crosses_wall};

use crate::state::{Entity, Location, Route};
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
    let route = take(world, id).unwrap_or_default();
    follow(world, id, Route { goal, stops_at_goal: false, ..route });
}

/// Has the entity walk to the place and stop there, or as near as it can get.
pub fn walk_to(world: &mut World, id: EntityId, place: Position) {
    let search_at = take(world, id).map_or(0, |route| route.search_at);
    let Some(zone) = world.entity(id).map(Entity::zone) else { return };
    let goal = place.offset(0, 0, world.edge(zone));
    walk_on(world, id, Route { goal, stops_at_goal: true, search_at, ..Route::default() });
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
    let (zone, from, margin) = (entity.zone, entity.position, margin(world.step(entity)));
    while route.corners.pop_if(|corner| from.is_within(margin, *corner)).is_some() {}
    let needs_a_way = if route.corners.is_empty() {
        is_blocked(world, entity, route.goal)
    } else {
        is_stuck(entity) || !route.goal.is_within(GOAL_SLACK, route.searched_for)
    };
    if needs_a_way && !is_enabled(world) {
        return motion::steer(world, id, None);
    }
    let may_search =
        world.time() >= route.search_at && world.index.search_steps < world.catalog().engine.steps_per_tick.0;
    if needs_a_way && may_search {
        search(world, zone.at(from), &mut route);
        route.corners.retain(|corner| !from.is_within(margin, *corner));
        if route.stops_at_goal && route.corners.is_empty() {
            return motion::steer(world, id, None);
        }
    }
    walk_on(world, id, route);
}

fn search(world: &mut World, from: Location, route: &mut Route) {
    let obstacles = world.obstacles_around(from, Way::RANGE);
    let setup_steps = SETUP_STEPS + obstacles.len() as u32;
    let way = Way::find(from.position, route.goal, world.edge(from.zone), obstacles);
    world.index.search_steps += setup_steps + way.steps;
    route.search_at = world.time() + u64::from(TICKS_PER_SECOND + way.steps / STEPS_PER_TICK_OF_REST);
    (route.corners, route.searched_for) = (way.corners.into_iter().rev().collect(), route.goal);
}

/// Steers for the next corner, and sets the time to turn.
fn walk_on(world: &mut World, id: EntityId, mut route: Route) {
    let Some((from, step)) = world.entity(id).map(|entity| (entity.position, world.step(entity))) else { return };
    let next = route.corners.last().copied().unwrap_or(route.goal);
    let is_fast = motion::is_fast(step);
    let has_arrived = (route.stops_at_goal || is_fast) && from.is_within(margin(step), route.goal);
    let Some(ticks) = motion::ticks_to_walk(from, next, step).filter(|_| !has_arrived) else {
        return motion::steer(world, id, None);
    };
    route.heading = Some(Heading::towards(from, next));
    motion::steer(world, id, route.heading);
    if is_fast {
        world.add_timer(id, TURN, 1);
    } else if route.stops_at_goal || ticks < LOOK_TICKS && !route.corners.is_empty() {
        world.add_timer(id, TURN, ticks.min(LOOK_TICKS));
    }
    if let Some(entity) = world.store.entity_mut(id) {
        entity.route = Some(Box::new(route));
    }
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
    is_stuck(entity) || wall_is_ahead(&motion::obstacles_in_reach(world, entity.location(), step))
}
