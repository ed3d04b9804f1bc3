//! Walking and teleporting.

use coldflame_protocol::{EntityId, Heading, Position, walk};

use super::sleep;
use crate::{Cell, Entity, World};

/// Sets the way that the entity walks, from the next step 2 on.
pub(crate) fn steer(world: &mut World, id: EntityId, heading: Option<Heading>) {
    let Some(entity) = world.entity_unpublished(id) else { return };
    if std::mem::replace(&mut entity.heading, heading).is_none() && heading.is_some() {
        world.index.walkers.insert(id);
    }
}

/// Moves the entity and its children at once.
pub(crate) fn teleport(world: &mut World, id: EntityId, to: Position) {
    let Some(from) = world.entity(id).map(|entity| entity.position) else { return };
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
    let ids: Vec<EntityId> = world.index.walkers.iter().copied().collect();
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
    let (from, speed, edge) = (entity.position, world.prefab(entity).step(), world.edge());
    let (mut stride, mut to, mut deflected) = (entity.heading.filter(|_| !world.state.paused), from, false);
    if let Some(heading) = stride {
        let (x, z) = heading.step(speed.into());
        let straight_on = from.offset(x, z, edge);
        let obstacles = if world.is_living() { world.index.grid.obstacles(Cell::of(from)) } else { &[] };
        to = if obstacles.is_empty() { straight_on } else { walk(from, heading, speed, edge, obstacles) };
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
        world.index.restless.push(id);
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
        if is_clear(world, spot, coldflame_protocol::WALKER_RADIUS.into()) {
            break;
        }
    }
    spot
}

/// Whether no obstacle comes within `margin` of the point. Margins over 2.5 units may miss some.
pub(crate) fn is_clear(world: &World, point: Position, margin: u32) -> bool {
    let obstacles = world.index.grid.obstacles(Cell::of(point));
    obstacles.iter().all(|obstacle| !point.is_nearer_than(u32::from(obstacle.radius) + margin, obstacle.position))
}
