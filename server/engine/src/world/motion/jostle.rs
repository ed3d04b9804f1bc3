//! Walkers that dash, have a body of their own, or can meet each other. They move one at a time, each among the others
//! as they then stand, so that no two can step into the same place.

use coldflame_protocol::collision::{Body, Contact, Step, Surroundings};
use coldflame_protocol::component::Dash;
use coldflame_protocol::prediction::Walker;
use coldflame_protocol::{EntityId, Obstacle, Position};

use super::body::as_met;
use super::crowd::{Course, Crowd};
use super::parts::{Attached, Dashing, Flying, Turned};
use super::{Move, displace, flight, is_fast, route, take_step, walk_for};
use crate::state::{Entity, Sight, Spectator};
use crate::world::World;

/// The entity as a client would predict it.
pub(super) fn walker(world: &World, entity: &Entity) -> Walker {
    Walker {
        position: entity.position,
        speed: world.step(entity),
        heading: entity.heading,
        facing: entity.get().map(|Turned(facing)| *facing),
        dash: entity.get().map(|&Dashing { step, ticks }| Dash { step, ticks: ticks as u16 }),
        body: world.index.bodies.own(entity),
    }
}

/// Whether it can move by itself or be moved, rather than fly, be carried or stand for good.
pub(super) fn is_free(world: &World, entity: &Entity) -> bool {
    !entity.has::<Flying>()
        && !entity.has::<Attached>()
        && entity.watching().is_none()
        && world.obstacle(entity).is_none()
}

/// How far the entity's dash takes it in the next so many ticks, if nothing is in the way.
pub(crate) fn dash_ahead(entity: &Entity, ticks: u32) -> Option<Step> {
    let Dashing { step, ticks: left } = entity.get()?;
    let ticks = ticks.min(*left) as i32;
    Some(Step { x: step.x * ticks, z: step.z * ticks })
}

/// Takes those out of a sorted list of walkers that are this module's to move, and adds those that only dash.
pub(super) fn take_from(world: &World, walkers: &mut Vec<EntityId>) -> Vec<EntityId> {
    let (bodies, mut taken) = (&world.index.bodies, Vec::from_iter(world.entities_with::<Dashing>()));
    let others = world.entities_with::<Flying>().len()
        + world.entities_with::<Attached>().len()
        + world.entities_with::<Spectator>().len();
    if bodies.is_empty() && taken.is_empty() && others == 0 {
        return taken;
    }
    let is_special = |entity: &Entity| {
        bodies.jostling_radius.is_some()
            || bodies.build(entity.prefab).is_some()
            || entity.has::<Dashing>()
            || entity.is_spectator()
            || !is_free(world, entity)
    };
    taken.extend(walkers.extract_if(.., |id| world.entity(*id).is_some_and(is_special)));
    taken.sort_unstable();
    taken.dedup();
    taken
}

/// Gives what it has hit, if its contact is to stop or to bounce.
pub(super) fn take_turn(world: &mut World, id: EntityId) -> Option<Option<EntityId>> {
    let entity = world.entity(id)?;
    let (mut walker, zone, is_stopping) = (walker(world, entity), entity.zone, entity.heading.is_none());
    let is_dashing = walker.dash.is_some();
    if world.is_paused() || !is_free(world, entity) {
        (walker.heading, walker.dash) = (None, None);
    } else if is_fast(walker.speed) {
        walker.speed = route::up_to_corner(entity, walker.speed);
    }
    let tiles = world.tiles(zone).filter(|_| walker.body.meets(Body::WALL));
    let pace = Surroundings { edge: 0, tiles, obstacles: &[] }.pace(walker.position, walker.speed);
    let intended = walker.dash.map(|dash| dash.step).or(walker.heading.map(|heading| Step::along(heading, pace)));
    let (has_dashed, mut hit) = (walker.dash.is_some(), None);
    match (intended, walker.body.contact) {
        (None, _) => {}
        (Some(step), Contact::Stop | Contact::Bounce) if !has_dashed => {
            let course = Course { from: entity.location(), step, body: walker.body, lag_ticks: 0, takes_time: false };
            let outcome = flight::plan(world, &Crowd::over(world, course.cells()), &course, |other| other == id);
            (walker.position, hit) = (outcome.to, outcome.next.zip(outcome.met.last().copied()));
        }
        (Some(step), _) => {
            if walker.body.pushes {
                shove(world, id, step);
            }
            let obstacles = obstacles_for(world, world.entity(id)?, step.length());
            walker.step(&Surroundings { edge: world.edge(zone), tiles: world.tiles(zone), obstacles: &obstacles });
        }
    }
    let entity = world.entity(id)?;
    let mut step = Move::new(world, entity, walker.heading, walker.position);
    step.leaves_view_stale = entity.get::<Sight>().is_some_and(|sight| sight.is_stale_at(step.to));
    if is_dashing {
        // Clients go on from the dash with the walk that it has interrupted.
        (step.stride, step.is_news) = (walker.heading, true);
        // They are told of a dash only while the world runs, so even a pause changes it.
        world.touch(id);
    }
    take_step(world, step);
    if has_dashed {
        world.set(id, walker.dash.map(|Dash { step, ticks }| Dashing { step, ticks: ticks.into() }));
    }
    if is_stopping {
        world.index.walkers.remove(&id);
    }
    let (next, other) = hit?;
    walk_for(world, id, next.heading(), None);
    Some(other)
}

/// The bodies that the entity meets, and could touch in a move of that length.
fn neighbours<'a>(world: &'a World, entity: &'a Entity, length: u32) -> impl Iterator<Item = (&'a Entity, Body)> {
    let own = world.index.bodies.own(entity);
    let reach = world.index.bodies.jostling_radius.filter(|_| own.contact != Contact::Pass);
    let near = reach.into_iter().flat_map(move |widest| {
        world.entities_within(2 * length + u32::from(own.radius) + u32::from(widest), entity.location())
    });
    let is_apart =
        |other: &&Entity| other.id != entity.id && other.get().is_none_or(|Attached { to, .. }| *to != entity.id);
    let bodies = near.filter(is_apart).filter_map(|other| Some((other, as_met(world, other)?)));
    bodies.filter(move |(_, body)| own.meets(body.layers))
}

fn can_be_pushed(world: &World, entity: &Entity) -> bool {
    world.step(entity) > 0 && is_free(world, entity)
}

/// All that it has to go round in a move of that length. Whatever it could not push away is among that.
fn obstacles_for(world: &World, entity: &Entity, length: u32) -> Vec<Obstacle> {
    let (own, mut all) = (world.index.bodies.own(entity), Vec::new());
    if own.meets(Body::WALL) && !world.is_still() {
        all = world.obstacles_around(entity.location(), 2 * length + u32::from(own.radius));
    }
    for (other, body) in neighbours(world, entity, length) {
        if body.blocks || own.pushes && can_be_pushed(world, other) {
            all.push(Obstacle { position: other.position, radius: body.radius });
        }
    }
    all
}

/// Moves others out of the place that the entity is about to step to, as far as their own way is clear.
fn shove(world: &mut World, id: EntityId, step: Step) {
    let Some(entity) = world.entity(id) else { return };
    let (zone, radius) = (entity.zone, world.index.bodies.own(entity).radius);
    // Beyond its own radius it could get past another's centre, and would push that one backwards.
    let ahead = Obstacle { position: entity.position + step.with_length(step.length().min(radius.into())), radius };
    let is_in_the_way = |(other, body): &(&Entity, Body)| {
        can_be_pushed(world, other) && ahead.position.is_nearer_than((radius + body.radius).into(), other.position)
    };
    let shoved = neighbours(world, entity, step.length()).filter(is_in_the_way);
    for (other, body) in Vec::from_iter(shoved.map(|(other, body)| (other.id, body))) {
        let Some(entity) = world.entity(other) else { continue };
        let (from, edge) = (entity.position, world.edge(zone));
        let step = Step::between(from, ahead.push_out(from, body.radius, edge));
        let (tiles, obstacles) =
            (world.tiles(zone).filter(|_| body.meets(Body::WALL)), obstacles_for(world, entity, step.length()));
        let to = Surroundings { edge, tiles, obstacles: &obstacles }.slide(from, step, body.radius);
        displace(world, other, to);
    }
}

/// Has the entity move for so many ticks in place of its walk, and says whether it can: what is held, attached, in flight
/// or an obstacle stays as it is.
pub fn dash(world: &mut World, id: EntityId, aim: Aim, speed: u16, ticks: u16) -> bool {
    let entity = world.entity(id).filter(|entity| entity.holder().is_none() && is_free(world, entity));
    let Some(walker) = entity.map(|entity| walker(world, entity)) else { return false };
    let step = match aim {
        Aim::At(point) => walker.aim(point, speed),
        Aim::AwayFrom(point) => {
            let towards = walker.aim(Some(point), speed);
            Step { x: -towards.x, z: -towards.z }
        }
    };
    world.set(id, (ticks > 0).then_some(Dashing { step, ticks: ticks.into() }));
    true
}

/// The way that a dash goes.
#[derive(Clone, Copy, Debug)]
pub enum Aim {
    /// Towards a point, or else the way that the entity faces or walks.
    At(Option<Position>),
    /// As a knock-back does.
    AwayFrom(Position),
}

/// Turns the entity towards a point, or has it face the way that it walks again.
pub fn face(world: &mut World, id: EntityId, point: Option<Position>) -> Result<(), String> {
    let entity = world.entity(id).filter(|entity| entity.holder().is_none()).ok_or("what is held faces no way")?;
    let facing = point.map(|point| Turned(walker(world, entity).aim(Some(point), 1000)));
    world.set(id, facing);
    Ok(())
}

/// The way that it has been turned, or else flies or walks, or else east, as a move of one unit.
pub fn facing(world: &World, entity: &Entity) -> Step {
    let ahead = entity.get::<Flying>().filter(|_| !entity.has::<Turned>()).map(|flying| entity.position + flying.step);
    walker(world, entity).aim(ahead, 1000)
}
