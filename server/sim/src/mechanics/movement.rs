//! Walking and teleporting.

use coldflame_protocol::{EntityId, Heading, Obstacle, Position, walk};

use super::{Timer, brain, combat, route, sleep};
use crate::{Cell, Entity, World};

/// Sets the way that the entity walks, from the next step 2 on.
pub(crate) fn steer(world: &mut World, id: EntityId, heading: Option<Heading>) {
    let Some(entity) = world.entity_unpublished(id) else { return };
    if std::mem::replace(&mut entity.heading, heading).is_none() && heading.is_some() {
        world.index.walkers.insert(id);
    }
}

/// Not the dead, nor what would leave its flame or torches behind.
pub(crate) fn can_walk(entity: &Entity) -> bool {
    entity.parts.torch.is_none()
        && entity.parts.vault.is_none()
        && (entity.health().is_none() || combat::is_alive(entity))
}

/// Steers the entity, and stops it after so many ticks.
pub(crate) fn walk_for(world: &mut World, id: EntityId, heading: Option<Heading>, ticks: Option<u64>) {
    steer(world, id, heading);
    route::take(world, id);
    world.cancel_timer(id, Timer::Arrive);
    ticks.into_iter().for_each(|ticks| world.add_timer(id, Timer::Arrive, ticks));
}

pub(crate) fn go_to(world: &mut World, id: EntityId, place: Position) {
    let Some((from, step)) = world.entity(id).map(|entity| (entity.position, world.step(entity))) else { return };
    brain::set_home(world, id, place);
    if route::is_enabled(world) {
        world.cancel_timer(id, Timer::Arrive);
        return route::start_errand(world, id, place);
    }
    let ticks = ticks_to_walk(from, place, step).filter(|ticks| *ticks > 0);
    walk_for(world, id, ticks.map(|_| Heading::towards(from, place)), ticks);
}

/// To the nearest tick, or `None` for what has no speed.
pub(super) fn ticks_to_walk(from: Position, to: Position, step: u16) -> Option<u64> {
    (from.distance_squared(to).isqrt() + u64::from(step) / 2).checked_div(step.into())
}

/// The place that is at most `distance` along the line from one place to another.
pub(super) fn part_way(from: Position, to: Position, distance: u32) -> Position {
    if from.is_within(distance, to) {
        return to;
    }
    let (x, z) = Heading::towards(from, to).step(distance);
    from.offset(x, z, u32::MAX)
}

pub(super) fn arrive(world: &mut World, id: EntityId) {
    steer(world, id, None);
}

/// Moves the entity and its children at once. One that is held is put down there.
pub(crate) fn teleport(world: &mut World, id: EntityId, to: Position) {
    if world.entity(id).and_then(Entity::holder).is_some() {
        return world.relocate(id, None, to);
    }
    let Some(from) = world.entity(id).map(|entity| entity.position) else { return };
    route::forget_corners(world, id);
    let (x, z) = (i64::from(to.x) - i64::from(from.x), i64::from(to.z) - i64::from(from.z));
    let mut family = vec![id];
    while let Some(id) = family.pop() {
        let Some(entity) = world.entity(id) else { continue };
        family
            .extend(entity.children.iter().filter(|child| world.entity(**child).is_some_and(|c| c.parent == Some(id))));
        let (from, to) = (entity.position, entity.position.offset(x, z, world.edge()));
        if let Some(mut obstacle) = world.obstacle(entity) {
            world.index.grid.remove_obstacle(obstacle);
            obstacle.position = to;
            world.index.grid.insert_obstacle(obstacle);
        }
        if let Some(entity) = world.entity_mut(id) {
            entity.position = to;
        }
        change_cell(world, id, from, to);
        sleep::look_around(world, id);
    }
}

/// No step depends on another, so a batch of walkers is found, then planned for, then moved. Most of the time goes to
/// fetching them from memory: in short loops the processor fetches many at once, and a batch then stays in its cache.
pub(crate) fn walk_everyone(world: &mut World) {
    const BATCH: usize = 64;
    world.index.search_steps = 0;
    let ids: Vec<EntityId> = world.index.walkers.iter().copied().collect();
    if world.index.grid.has_forgotten_obstacles() && world.is_living() {
        let cells =
            Vec::from_iter(ids.iter().filter_map(|id| world.entity(*id)).map(|entity| Cell::of(entity.position)));
        cells.into_iter().for_each(|cell| world.refresh_obstacles(cell));
    }
    for batch in ids.chunks(BATCH) {
        let walkers: Vec<&Entity> = batch.iter().filter_map(|id| world.entity(*id)).collect();
        let stopping: Vec<EntityId> =
            walkers.iter().filter(|entity| entity.heading.is_none()).map(|entity| entity.id).collect();
        let steps: Vec<Step> = walkers.into_iter().map(|entity| plan_step(world, entity)).collect();
        steps.into_iter().for_each(|step| take_step(world, step));
        for id in stopping {
            world.index.walkers.remove(&id);
        }
    }
}

/// One walker's move in one tick.
struct Step {
    id: EntityId,
    to: Position,
    stride: Option<Heading>,
    /// Clients cannot predict it from the last.
    is_news: bool,
    leaves_view_stale: bool,
}

fn plan_step(world: &World, entity: &Entity) -> Step {
    let (from, speed, edge) = (entity.position, world.step(entity), world.edge());
    let (mut stride, mut to, mut deflected) = (entity.heading.filter(|_| !world.state.paused), from, false);
    if let Some(heading) = stride {
        let (x, z) = heading.step(speed.into());
        let straight_on = from.offset(x, z, edge);
        let obstacles = if world.is_living() { world.obstacles(Cell::of(from)) } else { Default::default() };
        to = if obstacles.is_empty() { straight_on } else { walk(from, heading, speed, edge, &obstacles) };
        deflected = to != straight_on && to != from;
        // Pushing against something is standing still, which costs clients nothing.
        stride = stride.filter(|_| to != from);
    }
    let leaves_view_stale = entity.parts.sight.as_ref().is_some_and(|sight| sight.is_stale_at(to));
    Step { id: entity.id, to, stride, is_news: deflected || stride != entity.stride, leaves_view_stale }
}

fn take_step(world: &mut World, Step { id, to, stride, is_news, leaves_view_stale }: Step) {
    let Some(entity) = world.entity_unpublished(id) else { return };
    let from = std::mem::replace(&mut entity.position, to);
    entity.stride = stride;
    if leaves_view_stale {
        sleep::look_around(world, id);
    }
    world.changes.touched.extend(is_news.then_some(id));
    change_cell(world, id, from, to);
}

#[inline]
fn change_cell(world: &mut World, id: EntityId, from: Position, to: Position) {
    let (from, to) = (Cell::of(from), Cell::of(to));
    if from != to {
        world.index.grid.remove(id, from);
        world.index.grid.insert(id, to);
        world.index.sleep_candidates.push(id);
        world.changes.touched.push(id);
    }
}

/// A place `distance` from `centre` in a random direction, outside obstacles if a few tries find one.
pub(crate) fn free_spot(world: &mut World, centre: Position, distance: u32) -> Position {
    const TRIES: usize = 8;
    let mut spot = centre;
    for _ in 0..TRIES {
        let (x, z) = world.state.random.heading().step(distance);
        spot = centre.offset(x, z, world.edge());
        if world.is_clear(spot, coldflame_protocol::WALKER_RADIUS.into()) {
            break;
        }
    }
    spot
}

impl World {
    /// Whether no obstacle comes within `margin` of the point. Margins over 2.5 units may miss some.
    pub fn is_clear(&self, point: Position, margin: u32) -> bool {
        let is_near = |obstacle: &Obstacle| {
            point.is_nearer_than(margin.saturating_add(obstacle.radius.into()), obstacle.position)
        };
        !self.obstacles(Cell::of(point)).iter().any(is_near)
    }
}
