//! All that moves: walking and teleporting here, and bodies, projectiles and areas in the modules.

mod area;
mod attachment;
pub(crate) mod body;
mod crowd;
mod flight;
mod jostle;
mod lines;
pub(crate) mod parts;
mod past;
mod recovery;
pub mod route;
pub mod searches;

use std::borrow::Cow;

use coldflame_protocol::collision::{self, Body, Surroundings};
use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{EntityId, Heading, Obstacle, Placement, Position, WALKER_RADIUS};

pub use self::area::{Shape, inside, is_area, set_area};
pub(crate) use self::attachment::follow_all;
pub use self::attachment::{attach, attached_to, detach};
pub use self::flight::{launch, launcher, redirect};
pub(crate) use self::jostle::dash_ahead;
use self::jostle::walker;
pub use self::jostle::{Aim, dash, face, facing};
pub use self::lines::{Ray, can_see, cast_ray, is_walled_off};
use self::parts::{Attached, Dashing, Flying, Trail};
pub(crate) use self::past::{Past, position_at, rewind_ticks, seen_at};
pub(crate) use self::recovery::set_off;
pub use self::recovery::{check_action, cooldown, set_cooldown};
use super::mechanic::Moment;
use super::{Timer, World, holding, index, sleep, zones};
use crate::limits::SHORT_STEP_MAX;
use crate::save::Numbered;
use crate::state::{Cell, Entity, Location, Sight, Zone};

pub(super) const ARRIVE: Timer = Timer::new(19, "arrive", |world, id| steer(world, id, None));

/// Sets the way that the entity walks, from the next step 2 on.
pub fn steer(world: &mut World, id: EntityId, heading: Option<Heading>) {
    let Some(entity) = world.store.entity_mut(id) else { return };
    // A route notices another heading, but not that one who stands and waits for a way is told to stand.
    let is_waiting = entity.heading.is_none() && entity.route.as_ref().is_some_and(|route| route.waits_since.is_some());
    if std::mem::replace(&mut entity.heading, heading).is_none() && heading.is_some() {
        world.index.walkers.insert(id);
    }
    if is_waiting {
        route::end(world, id);
    }
}

pub(super) fn can_walk(world: &World, entity: &Entity) -> bool {
    world.hindrance(entity.id).is_none() && !entity.has::<Flying>()
}

/// Steers the entity, and stops it after so many ticks.
pub fn walk_for(world: &mut World, id: EntityId, heading: Option<Heading>, ticks: Option<u64>) {
    steer(world, id, heading);
    route::end(world, id);
    world.cancel_timer(id, ARRIVE);
    if let Some(ticks) = ticks {
        world.add_timer(id, ARRIVE, ticks);
    }
}

pub(super) fn go_to(world: &mut World, id: EntityId, place: Position) {
    let Some((from, step)) = world.entity(id).map(|entity| (entity.position, world.step(entity))) else { return };
    world.react(id, Moment::SentTo(place));
    if route::is_enabled(world) || is_fast(step) {
        world.cancel_timer(id, ARRIVE);
        return route::send_to(world, id, place);
    }
    let ticks = ticks_to_walk(from, place, step).filter(|ticks| *ticks > 0);
    walk_for(world, id, ticks.map(|_| Heading::towards(from, place)), ticks);
}

/// Whether a walker with this step has to look beyond its cell, and to take a shorter one to stop at a place.
fn is_fast(step: u16) -> bool {
    u32::from(step) > SHORT_STEP_MAX
}

/// All that a step from there could touch. Sliding round one can take a walker as far again.
#[inline]
fn obstacles_in_reach(world: &World, from: Location, step: u16) -> Cow<'_, [Obstacle]> {
    if is_fast(step) {
        world.obstacles_around(from, 2 * u32::from(step)).into()
    } else {
        index::obstacles(world, Cell::of(from))
    }
}

/// To the nearest tick, or `None` for what has no speed.
pub(super) fn ticks_to_walk(from: Position, to: Position, step: u16) -> Option<u64> {
    (from.distance_squared(to).isqrt() + u64::from(step) / 2).checked_div(step.into())
}

/// The place that is at most `distance` along the line from one place to another.
pub fn part_way(from: Position, to: Position, distance: u32) -> Position {
    if from.is_within(distance, to) {
        return to;
    }
    let (x, z) = Heading::towards(from, to).step(distance);
    from.offset(x, z, u32::MAX)
}

/// The entity is about to jump, or to change its speed.
pub(super) fn note_course(world: &mut World, id: EntityId) {
    if let Some(before) = world.entity(id).map(|entity| world.placement(entity)) {
        world.past.note(world.tick(), id, before);
    }
}

/// Whether the entity could not get out, were it at that place.
pub(super) fn is_trapped_at(world: &World, entity: &Entity, place: Location) -> bool {
    world.tiles(place.zone).is_some_and(|tiles| tiles.footing_at(place.position).solid)
        && (entity.is_player() || world.step(entity) > 0)
        && !entity.has::<Flying>()
        && world.index.bodies.own(entity).meets(Body::WALL)
}

/// Moves the entity and its children at once. One that is held is put down there. A walker could not get out of a wall,
/// so it lands on the nearest free tile.
pub fn teleport(world: &mut World, id: EntityId, to: Location) {
    if world.entity(id).and_then(Entity::holder).is_some() {
        return holding::relocate(world, id, None, to);
    }
    let Some(origin) = world.entity(id).map(Entity::location) else { return };
    let from = origin.position;
    let is_trapped = world.entity(id).is_some_and(|entity| is_trapped_at(world, entity, to));
    let to = if is_trapped { zones::moving::standing_room(world, to) } else { to };
    route::forget_corners(world, id);
    let Location { zone, position: to } = to;
    let (x, z) = (i64::from(to.x) - i64::from(from.x), i64::from(to.z) - i64::from(from.z));
    let mut family = vec![id];
    while let Some(id) = family.pop() {
        let Some(entity) = world.entity(id) else { continue };
        family
            .extend(entity.children.iter().filter(|child| world.entity(**child).is_some_and(|c| c.parent == Some(id))));
        let (from, to) = (entity.location(), zone.at(entity.position.offset(x, z, world.edge(zone))));
        if let Some(mut obstacle) = world.obstacle(entity) {
            world.index.grid.remove_obstacle(from.zone, obstacle);
            obstacle.position = to.position;
            world.index.grid.insert_obstacle(zone, obstacle);
        }
        note_course(world, id);
        world.touch(id);
        if let Some(entity) = world.store.entity_mut(id) {
            world.index.residents.remove(entity);
            entity.set_location(to);
            world.index.residents.add(entity);
        }
        break_off(world, id);
        change_cell(world, id, from, to);
        sleep::look_around(world, id);
    }
    if origin.zone != zone {
        attachment::bring_along(world, id);
        zones::moving::arrive(world, id, origin);
    }
}

/// The entity has jumped, so it did not come the way that it was going, and nothing can hit it where it was.
fn break_off(world: &mut World, id: EntityId) {
    if let Some(flying) = world.get_mut::<Flying>(id) {
        flying.straight_ticks = 0;
    }
    take_away::<Trail>(world, id);
    take_away::<Dashing>(world, id);
    take_away::<Attached>(world, id);
}

fn take_away<T: Numbered>(world: &mut World, id: EntityId) {
    if world.get::<T>(id).is_some() {
        world.set::<T>(id, None);
    }
}

/// Moves the entity by a step that is not its own.
fn displace(world: &mut World, id: EntityId, to: Position) {
    let Some(entity) = world.entity(id).filter(|entity| entity.position != to) else { return };
    let leaves_view_stale = entity.get::<Sight>().is_some_and(|sight| sight.is_stale_at(to));
    let step = Move::new(world, entity, None, to);
    take_step(world, Move { stride: entity.stride, is_news: true, leaves_view_stale, ..step });
}

/// A tick's motion: walkers, what they carry, projectiles, and then the areas that any of them entered.
pub(crate) fn move_everything(world: &mut World) {
    if !world.is_paused() {
        crowd::age_trails(world);
    }
    let mut walkers = Vec::from_iter(world.index.walkers.iter().copied());
    world.index.search_steps = 0;
    if world.index.grid.has_forgotten_obstacles() && !world.is_still() {
        let places = walkers.iter().filter_map(|id| world.entity(*id)).map(Entity::location);
        for cell in Vec::from_iter(places.map(Cell::of)) {
            index::refresh_obstacles(world, cell);
        }
    }
    let jostlers = jostle::take_from(world, &mut walkers);
    walk_all(world, &walkers);
    let hits = Vec::from_iter(jostlers.into_iter().filter_map(|id| Some((id, jostle::take_turn(world, id)?))));
    follow_all(world);
    for (id, other) in hits {
        if other.is_none_or(|other| world.entity(other).is_some()) {
            world.ask("hit", id, &mut [other.into()]).ok();
        }
    }
    flight::fly_all(world);
    if !world.is_paused() && !world.index.bodies.areas.is_empty() {
        area::watch_all(world);
    }
}

/// No step depends on another, so a batch of walkers is found, then planned for, then moved. Most of the time goes to
/// fetching them from memory: in short loops the processor fetches many at once, and a batch then stays in its cache.
fn walk_all(world: &mut World, ids: &[EntityId]) {
    const BATCH: usize = 64;
    for batch in ids.chunks(BATCH) {
        let walkers: Vec<&Entity> = batch.iter().filter_map(|id| world.entity(*id)).collect();
        let stopping: Vec<EntityId> =
            walkers.iter().filter(|entity| entity.heading.is_none()).map(|entity| entity.id).collect();
        let mut steps: Vec<Move> = walkers.iter().map(|entity| plan_step(world, entity)).collect();
        for (entity, step) in walkers.into_iter().zip(&mut steps) {
            step.leaves_view_stale = entity.get::<Sight>().is_some_and(|sight| sight.is_stale_at(step.to));
        }
        steps.into_iter().for_each(|step| take_step(world, step));
        for id in stopping {
            world.index.walkers.remove(&id);
        }
    }
}

/// One walker's move in one tick.
struct Move {
    id: EntityId,
    speed: u16,
    to: Position,
    stride: Option<Heading>,
    /// Clients cannot predict it from the last.
    is_news: bool,
    /// The edge has cut it short, which clients can predict.
    is_cut_short: bool,
    leaves_view_stale: bool,
}

impl Move {
    /// The move of an entity that meant to walk that way, and has got to that place.
    #[inline]
    fn new(world: &World, entity: &Entity, heading: Option<Heading>, to: Position) -> Self {
        Self::judged(entity, world.step(entity), world.edge(entity.zone), heading, |_| to)
    }

    /// `walk` is given where a straight walk would end.
    #[inline]
    fn judged(
        entity: &Entity,
        speed: u16,
        edge: u32,
        heading: Option<Heading>,
        walk: impl FnOnce(Position) -> Position,
    ) -> Self {
        let (from, (x, z)) = (entity.position, heading.map_or((0, 0), |heading| heading.step(speed.into())));
        let straight_on = from.offset(x, z, edge);
        let to = walk(straight_on);
        // Pushing against something is standing still, which costs clients nothing.
        let stride = heading.filter(|_| to != from);
        Self {
            id: entity.id,
            speed,
            to,
            stride,
            is_news: to != straight_on && to != from || stride != entity.stride,
            is_cut_short: straight_on != from.offset(x, z, u32::MAX),
            leaves_view_stale: false,
        }
    }
}

fn plan_step(world: &World, entity: &Entity) -> Move {
    let (from, speed, zone) = (entity.position, world.step(entity), world.zone(entity.zone));
    let (edge, tiles) = (zone.map_or(COORDINATE_MAX as u32, Zone::edge), zone.and_then(Zone::tiles));
    let heading = entity.heading.filter(|_| !world.is_paused());
    Move::judged(entity, speed, edge, heading, |straight_on| {
        let Some(heading) = heading else { return from };
        let mut around = Surroundings { edge, tiles, obstacles: &[] };
        let pace = around.pace(from, speed);
        let obstacles =
            if world.is_still() { Cow::default() } else { obstacles_in_reach(world, entity.location(), pace) };
        let length = if is_fast(speed) { route::up_to_corner(entity, speed) } else { speed };
        around.obstacles = &obstacles;
        let is_plain = obstacles.is_empty() && tiles.is_none() && length == speed;
        if is_plain { straight_on } else { around.walk(from, heading, length, WALKER_RADIUS) }
    })
}

#[inline]
fn take_step(world: &mut World, step: Move) {
    let Move { id, speed, to, stride, is_news, is_cut_short, leaves_view_stale } = step;
    // One that was steered and stopped again is among the walkers of a live world, but not of one from a save.
    if stride.is_some() || is_news {
        crowd::begin_trail(world, id);
    }
    let Some(entity) = world.store.entity_mut(id) else { return };
    let (zone, from) = (entity.zone, std::mem::replace(&mut entity.position, to));
    let heading = std::mem::replace(&mut entity.stride, stride);
    if (is_news || is_cut_short) && !entity.asleep {
        world.past.note(world.tick(), id, Placement { position: from, speed, heading });
    }
    if leaves_view_stale {
        sleep::look_around(world, id);
    }
    if is_news {
        world.outputs.moved.push(id);
    }
    change_cell(world, id, zone.at(from), zone.at(to));
}

#[inline]
fn change_cell(world: &mut World, id: EntityId, from: Location, to: Location) {
    let (from, to) = (Cell::of(from), Cell::of(to));
    if from != to {
        world.index.grid.remove(id, from);
        world.index.grid.insert(id, to);
        if world.index.residents.has_doors()
            && let Some(entity) = world.store.entities().get(id)
        {
            world.index.residents.change_cell(entity, from, to);
        }
        world.index.sleep_candidates.push(id);
        world.outputs.moved.push(id);
    }
}

/// A place `distance` from `centre` in a random direction, outside obstacles if a few tries find one, and never in or
/// behind a wall.
pub fn free_spot(world: &mut World, centre: Location, distance: u32) -> Location {
    const TRIES: usize = 8;
    let mut spot = centre;
    for _ in 0..TRIES {
        let (x, z) = world.random().heading().step(distance);
        spot = centre.offset(x, z, world.edge(centre.zone));
        let is_walled_off = |tiles| !collision::can_reach(tiles, centre.position, spot.position);
        if world.is_clear(spot, WALKER_RADIUS.into()) && !world.tiles(centre.zone).is_some_and(is_walled_off) {
            return spot;
        }
    }
    // One can walk out of an obstacle, but not out of a wall.
    match world.tiles(centre.zone) {
        Some(tiles) => centre.zone.at(zones::moving::nearest_free(tiles, centre.position).unwrap_or(centre.position)),
        None => spot,
    }
}
