//! Projectiles, and all else that stops, bounces or passes where a walker would slide.

use std::collections::BTreeMap;

use coldflame_protocol::collision::{Contact, Impact, Step};
use coldflame_protocol::{EntityId, Position, RemovalCause};

use super::crowd::{Course, Crowd, begin_trail};
use super::parts::{Attached, Flying};
use super::{body, change_cell, walker};
use crate::limits::{ENTITIES_MAX, PASSED_MAX};
use crate::state::{Cell, Entity, View};
use crate::world::mechanic::Failure;
use crate::world::sight::{self, Eye, Figure};
use crate::world::{World, teams, zones};

/// Makes a projectile where the launcher is, aimed as [`Walker::aim`](coldflame_protocol::prediction::Walker::aim) says.
pub fn launch(world: &mut World, launcher: EntityId, name: &str, at: Option<Position>) -> Result<EntityId, String> {
    let speed = body::launch_speed(world.catalog(), name)?;
    let (prefab, from) = world.prefab_named(name).zip(world.carrier(launcher)).ok_or("the launcher has gone")?;
    if !world.has_room_for(name) {
        return Err(format!("the world is full: it holds at most {ENTITIES_MAX} entities"));
    }
    let flying = Flying {
        step: walker(world, from).aim(at, speed),
        ticks_left: world.index.bodies.build(prefab).copied().unwrap_or_default().life_ticks.into(),
        launcher: from.id,
        lag_ticks: world.calls.lag_ticks,
        ..Flying::default()
    };
    // It gets a team of its own, as its launcher may fall or leave while it flies.
    let team = teams::of(world, from).map(str::to_owned);
    let id = world.spawn(prefab, from.location(), |entity| entity.set(Some(flying)));
    if team.is_some() && world.entity(id).is_some_and(|shot| teams::of(world, shot).is_none()) {
        teams::set(world, id, team.as_deref())?;
    }
    Ok(id)
}

/// Who launched the entity, if it is a projectile. That one may have gone since.
pub fn launcher(entity: &Entity) -> Option<EntityId> {
    entity.get::<Flying>().map(|flying| flying.launcher)
}

/// Sends a projectile, stopped or not, towards another point, at another speed or at its prefab's.
pub fn redirect(world: &mut World, id: EntityId, at: Position, speed: Option<u16>) -> Result<(), String> {
    let entity =
        world.entity(id).filter(|entity| entity.has::<Flying>()).ok_or("only a projectile can be redirected")?;
    let step = walker(world, entity).aim(Some(at), speed.unwrap_or(world.step(entity)));
    turn(world, id, step);
    Ok(())
}

fn turn(world: &mut World, id: EntityId, step: Step) {
    if let Some(flying) = world.get_mut::<Flying>(id) {
        (flying.step, flying.straight_ticks) = (step, 0);
    }
}

/// What comes of one tick's move.
pub(super) struct Outcome {
    pub(super) to: Position,
    /// The move of the ticks to come, if this one was cut short.
    pub(super) next: Option<Step>,
    /// What it met, in order. `None` is a solid tile or the edge.
    pub(super) met: Vec<Option<EntityId>>,
}

pub(super) fn plan(world: &World, crowd: &Crowd<'_>, course: &Course, is_spared: impl Fn(EntityId) -> bool) -> Outcome {
    let Course { from, step, body, .. } = *course;
    let after = |normal| match body.contact {
        Contact::Slide => step.slid(normal),
        Contact::Bounce => step.bounced(normal),
        Contact::Stop | Contact::Pass => Step::NONE,
    };
    let (wall, mut met) = (course.wall(world), Vec::new());
    let mut end = wall.map(|impact| (None, impact));
    for (id, impact) in crowd.along(course, is_spared) {
        if wall.is_some_and(|wall| wall.time <= impact.time) {
            break;
        } else if body.contact == Contact::Pass && world.entity(id).is_some_and(|met| world.obstacle(met).is_none()) {
            met.push(Some(id));
        } else if after(impact.normal) != step {
            // Rounding must not leave it in a wall that it was passing.
            let short = Course { step: Step::between(from.position, impact.at), ..*course };
            end = Some((Some(id), short.wall(world).map_or(impact, |wall| Impact { at: wall.at, ..impact })));
            break;
        }
    }
    met.extend(end.map(|(id, _)| id));
    Outcome {
        to: end.map_or(from.position + step, |(_, impact)| impact.at),
        next: end.map(|(_, impact)| after(impact.normal)),
        met,
    }
}

fn course(world: &World, entity: &Entity, flying: &Flying) -> Course {
    let (from, body) = (entity.location(), world.index.bodies.own(entity));
    Course { from, step: flying.step, body, lag_ticks: flying.lag_ticks, takes_time: true }
}

/// Plans every flight, then makes them all, and only then tells listeners, which may change anything.
pub(super) fn fly_all(world: &mut World) {
    let ids = Vec::from_iter(world.entities_with::<Flying>());
    let is_paused = world.is_paused();
    if std::mem::replace(&mut world.index.bodies.was_paused, is_paused) != is_paused {
        world.touched.extend(&ids);
    }
    if is_paused || ids.is_empty() {
        return;
    }
    let flights = ids.iter().filter_map(|id| world.entity(*id)).filter_map(|entity| {
        let flying = entity.get::<Flying>()?;
        Some((entity.id, flying, course(world, entity, flying)))
    });
    let flights = Vec::from_iter(flights);
    let under_way = flights.iter().filter(|(_, flying, _)| flying.step != Step::NONE);
    let crowd = Crowd::over(world, under_way.flat_map(|(.., course)| course.cells()));
    let outcomes = Vec::from_iter(flights.iter().map(|(id, flying, course)| {
        let is_spared = |other: EntityId| {
            let is_carried = || world.get::<Attached>(other).is_some_and(|attached| attached.to == flying.launcher);
            other == *id || other == flying.launcher || flying.passed.contains(&other) || is_carried()
        };
        let at_rest = Outcome { to: course.from.position, next: None, met: Vec::new() };
        (*id, *course, if course.step == Step::NONE { at_rest } else { plan(world, &crowd, course, is_spared) })
    }));
    let (mut hits, mut spent) = (Vec::new(), Vec::new());
    for (id, course, Outcome { to, next, met }) in outcomes {
        if course.body.layers != 0 {
            begin_trail(world, id);
        }
        let Some(entity) = world.store.entity_mut(id) else { continue };
        entity.position = to;
        let Some(flying) = entity.get_mut::<Flying>() else { continue };
        flying.straight_ticks = flying.straight_ticks.saturating_add(1);
        flying.ticks_left = flying.ticks_left.saturating_sub(1);
        spent.extend((flying.ticks_left == 0).then_some(id));
        if let Some(step) = next {
            turn(world, id, step);
        }
        change_cell(world, id, course.from, course.from.zone.at(to));
        hits.extend(met.into_iter().map(|other| (id, other, course)));
    }
    // One that a listener has caught or attached is no projectile any more.
    for (id, other, course) in hits {
        if world.get::<Flying>(id).is_some() {
            tell_of_hit(world, id, other, &course);
        }
    }
    for id in spent {
        if world.get::<Flying>(id).is_some() {
            world.remove(id, RemovalCause::Removed);
        }
    }
    hide_origins(world, &ids);
}

/// Clients are told where a flight began, which is where its launcher stood. So as a projectile comes into the sight of
/// a player who cannot see that place, its flight begins anew from where it is.
fn hide_origins(world: &mut World, ids: &[EntityId]) {
    let (mut eyes_by_zone, mut telltales) = (BTreeMap::new(), Vec::new());
    for entity in ids.iter().filter_map(|id| world.entity(*id)) {
        if sight::walls(world, entity.zone).is_none() {
            continue;
        }
        let Some(flying) = entity.get::<Flying>().filter(|flying| flying.step != Step::NONE) else { continue };
        let eyes = eyes_by_zone.entry(entity.zone).or_insert_with(|| {
            let players = zones::players(world, entity.zone).into_iter();
            Vec::from_iter(players.filter_map(|player| Some((player.view()?, Eye::of(world, player)))))
        });
        let (origin, figure) = (flying.origin(entity.position), Figure::of(world, entity));
        let team = teams::of(world, entity);
        let is_told_too_much = |(view, eye): &(&View, Eye<'_>)| {
            view.contains(Cell::of(entity.location()))
                && !eye.is_of(flying.launcher, team)
                && figure.as_ref().is_none_or(|figure| eye.sees(figure))
                && !(view.contains(Cell::of(entity.zone.at(origin))) && eye.sees_place(origin))
        };
        if origin != entity.position && eyes.iter().any(is_told_too_much) {
            telltales.push((entity.id, flying.step));
        }
    }
    for (id, step) in telltales {
        turn(world, id, step);
    }
}

/// A projectile flies on through a body if a listener refuses the hit, or if an earlier one has removed that body.
fn tell_of_hit(world: &mut World, id: EntityId, other: Option<EntityId>, course: &Course) {
    let Some(other) = other else {
        world.ask("hit", id, &mut [None.into()]).ok();
        return;
    };
    let is_void =
        world.entity(other).is_none() || matches!(world.ask("hit", id, &mut [other.into()]), Err(Failure::Refusal(_)));
    let passes = course.body.contact == Contact::Pass;
    if (is_void || passes)
        && let Some(flying) = world.get_unseen_mut::<Flying>(id)
    {
        flying.passed.drain(..(flying.passed.len() + 1).saturating_sub(PASSED_MAX));
        flying.passed.push(other);
        if !passes {
            turn(world, id, course.step);
        }
    }
}
