//! Walking to a place, round whatever is in the way.
//!
//! A walker goes straight, and slides round a lone obstacle by itself. Only one that is stuck or has a wall ahead
//! searches for a way. Searches share an allowance of steps in each tick, and run in timers alone: a mechanic's call
//! could not give steps back when it is undone.

use coldflame_protocol::{EntityId, Heading, Obstacle, Position, TICKS_PER_SECOND, UNIT, Way, crosses_wall};
use serde::Serialize;

use super::{Timer, movement};
use crate::save::saved;
use crate::{Cell, Entity, World};

/// How far ahead a walker notices a wall: more than the quickest built-in creature goes between two looks.
const LOOK_AHEAD: u32 = 3 * UNIT as u32;
const LOOK_TICKS: u64 = 6;

/// A way is searched for again once its goal has moved this far.
const GOAL_SLACK: u32 = 2 * UNIT as u32;

/// A walker waits a second after a search, and a tick more for each so many steps, so that others get their turn.
const STEPS_PER_TICK_OF_REST: u32 = 64;

/// What it costs to lay a search out, in steps, beside one for each obstacle.
const SETUP_STEPS: u32 = 128;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Route {
    goal: Position,
    /// It ends at its goal. Otherwise it lasts until the brain has another plan.
    is_errand: bool,
    /// The next is last. Without any, the way is straight.
    corners: Vec<Position>,
    /// The goal when the corners were found.
    searched_for: Position,
    /// The world time from which it may search again.
    search_at: u64,
    /// The way that it last steered. If the entity heads another, someone else has taken over.
    heading: Option<Heading>,
}

saved!(Route { 1: goal, 2: is_errand, 3: corners, 4: searched_for, 5: search_at, 6: heading });

pub(crate) fn is_enabled(world: &World) -> bool {
    world.is_living() && world.rules().paths.steps_per_tick.0 > 0
}

/// Has a brain's creature walk towards the goal until its next thought.
pub(super) fn pursue(world: &mut World, id: EntityId, goal: Position) {
    let Some(entity) = world.entity(id) else { return };
    if entity.route.is_none() && !is_blocked(world, entity, goal) {
        return movement::steer(world, id, Some(Heading::towards(entity.position, goal)));
    }
    let route = take(world, id).unwrap_or_default();
    follow(world, id, Route { goal, is_errand: false, ..route });
}

/// Has the entity walk to the place and stop there, or as near as it can get.
pub(crate) fn start_errand(world: &mut World, id: EntityId, place: Position) {
    let search_at = take(world, id).map_or(0, |route| route.search_at);
    let goal = place.offset(0, 0, world.edge());
    walk_on(world, id, Route { goal, is_errand: true, search_at, ..Route::default() });
}

/// Where the entity's errand ends, if it is on one.
pub(super) fn destination(entity: &Entity) -> Option<Position> {
    entity.route.as_ref().filter(|route| route.is_errand && route.heading == entity.heading).map(|route| route.goal)
}

/// Whether the entity has something to get round before its last stretch.
pub(super) fn has_corner_ahead(entity: &Entity) -> bool {
    entity.route.as_ref().is_some_and(|route| route.corners.len() > 1)
}

/// Ends the entity's route, and leaves its heading as it is.
pub(crate) fn take(world: &mut World, id: EntityId) -> Option<Route> {
    world.entity(id)?.route.as_ref()?;
    world.cancel_timer(id, Timer::Turn);
    world.entity_unpublished(id)?.route.take().map(|route| *route)
}

/// The entity is about to be somewhere else.
pub(super) fn forget_corners(world: &mut World, id: EntityId) {
    if let Some(route) = world.entity_unpublished(id).and_then(|entity| entity.route.as_mut()) {
        route.corners.clear();
    }
}

/// The entity is at a corner, or due to look ahead.
pub(super) fn turn(world: &mut World, id: EntityId) {
    let heading = world.entity(id).and_then(|entity| entity.heading);
    if let Some(route) = take(world, id).filter(|route| route.heading == heading) {
        follow(world, id, route);
    }
}

fn follow(world: &mut World, id: EntityId, mut route: Route) {
    let Some(entity) = world.entity(id) else { return };
    let (from, step) = (entity.position, u32::from(world.step(entity)));
    while route.corners.pop_if(|corner| from.is_within(step * 2 / 3, *corner)).is_some() {}
    let needs_a_way = if route.corners.is_empty() {
        is_blocked(world, entity, route.goal)
    } else {
        is_stuck(entity) || !route.goal.is_within(GOAL_SLACK, route.searched_for)
    };
    if needs_a_way && !is_enabled(world) {
        return movement::steer(world, id, None);
    }
    let may_search = world.time() >= route.search_at && world.index.search_steps < world.rules().paths.steps_per_tick.0;
    if needs_a_way && may_search {
        search(world, from, &mut route);
        route.corners.retain(|corner| !from.is_within(step * 2 / 3, *corner));
        if route.is_errand && route.corners.is_empty() {
            return movement::steer(world, id, None);
        }
    }
    walk_on(world, id, route);
}

fn search(world: &mut World, from: Position, route: &mut Route) {
    let obstacles = world.obstacles_around(from, Way::RANGE);
    let setup_steps = SETUP_STEPS + obstacles.len() as u32;
    let way = Way::find(from, route.goal, world.edge(), obstacles);
    world.index.search_steps += setup_steps + way.steps;
    route.search_at = world.time() + u64::from(TICKS_PER_SECOND + way.steps / STEPS_PER_TICK_OF_REST);
    (route.corners, route.searched_for) = (way.corners.into_iter().rev().collect(), route.goal);
}

/// Steers for the next corner, and sets the time to turn.
fn walk_on(world: &mut World, id: EntityId, mut route: Route) {
    let Some((from, step)) = world.entity(id).map(|entity| (entity.position, world.step(entity))) else { return };
    let next = route.corners.last().copied().unwrap_or(route.goal);
    let has_arrived = route.is_errand && from.is_within(u32::from(step) * 2 / 3, route.goal);
    let Some(ticks) = movement::ticks_to_walk(from, next, step).filter(|_| !has_arrived) else {
        return movement::steer(world, id, None);
    };
    route.heading = Some(Heading::towards(from, next));
    movement::steer(world, id, route.heading);
    if route.is_errand || ticks < LOOK_TICKS && !route.corners.is_empty() {
        world.add_timer(id, Timer::Turn, ticks.min(LOOK_TICKS));
    }
    if let Some(entity) = world.entity_unpublished(id) {
        entity.route = Some(Box::new(route));
    }
}

fn is_stuck(entity: &Entity) -> bool {
    entity.heading.is_some() && entity.stride.is_none()
}

fn is_blocked(world: &World, entity: &Entity, goal: Position) -> bool {
    let from = entity.position;
    let wall_is_ahead = |obstacles: &[Obstacle]| {
        obstacles.len() > 1 && crosses_wall(from, movement::part_way(from, goal, LOOK_AHEAD), obstacles)
    };
    is_stuck(entity) || wall_is_ahead(&world.obstacles(Cell::of(from)))
}

impl World {
    /// Those in or near the square that reaches so far from the centre, sorted.
    pub(crate) fn obstacles_around(&self, centre: Position, reach: u32) -> Vec<Obstacle> {
        let mut all = Vec::new();
        Cell::around(centre, reach).for_each(|cell| all.extend_from_slice(&self.obstacles(cell)));
        all.sort_unstable();
        all.dedup();
        all
    }
}
