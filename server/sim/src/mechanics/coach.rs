//! The coach: now and then, restores the sanity of players nearby and has their followers cheer.

use coldflame_protocol::{EntityId, Event, Refusal};
use serde::Serialize;

use super::{Part, Timer, buff, combat, followers, sanity};
use crate::content::Prefab;
use crate::save::saved;
use crate::{Entity, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Coach {
    /// The world time of the last attempt.
    pub(crate) last_attempt: Option<u64>,
    /// The coach complains of every other failure.
    complained_last_time: bool,
}

saved!(Coach { 1: last_attempt, 2: complained_last_time });

impl Part for Coach {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.coach.then(Self::default)
    }
}

pub(crate) fn whistle(world: &mut World, id: EntityId) -> Result<(), Refusal> {
    set(world, id, world.timer_ticks_left(id, Timer::CoachRound).is_none())
}

pub(crate) fn set(world: &mut World, id: EntityId, on: bool) -> Result<(), Refusal> {
    world.part::<Coach>(id).ok_or(Refusal::NotACoach)?;
    if on {
        world.set_tag(id, "coaching", true);
        world.ensure_timer(id, Timer::CoachRound, world.rules().coach.first_round_seconds.ticks());
    } else {
        stop(world, id);
    }
    Ok(())
}

pub(crate) fn stop(world: &mut World, id: EntityId) {
    world.set_tag(id, "coaching", false);
    world.cancel_timer(id, Timer::CoachRound);
}

pub(super) fn round(world: &mut World, id: EntityId) {
    let (rules, now) = (world.rules().coach, world.time());
    let Some(coach) = world.part_mut::<Coach>(id) else { return };
    if coach.last_attempt.is_none_or(|last| now.saturating_sub(last) >= rules.attempt_gap_seconds.ticks()) {
        coach.last_attempt = Some(now);
        attempt(world, id);
    }
    let ticks = rules.round_seconds.ticks_plus_random(rules.round_spread_seconds, &mut world.state.random);
    world.add_timer(id, Timer::CoachRound, ticks);
}

pub(crate) fn attempt(world: &mut World, id: EntityId) {
    let rules = world.rules().coach;
    let Some(coach) = world.entity(id) else { return };
    let in_reach = |entity: &&Entity| entity.position.is_nearer_than(rules.radius.get(), coach.position);
    let others = || world.players().filter(|player| player.id != id && combat::is_alive(player)).filter(in_reach);
    let is_low = |player: &&Entity| sanity::is_under(world, player, rules.sanity_under_percent.0);
    let inspired: Vec<EntityId> = others().filter(is_low).map(Entity::id).collect();
    let teams = [coach].into_iter().chain(others()).flat_map(|player| followers::of(world, player));
    let lined_up: Vec<EntityId> = teams.filter(in_reach).map(Entity::id).collect();

    for player in &inspired {
        sanity::gain(world, *player, rules.sanity_gain.get());
    }
    for (place, follower) in (1..).zip(&lined_up) {
        world.add_timer(*follower, Timer::Cheer, rules.cheer_seconds.ticks_plus(rules.cheer_step_seconds, place, 1));
    }
    if !(inspired.is_empty() && lined_up.is_empty()) {
        world.emit(id, Event::Coach);
    } else if let Some(coach) = world.part_mut::<Coach>(id) {
        coach.complained_last_time ^= true;
        if coach.complained_last_time {
            world.emit(id, Event::Speech("ANNOUNCE_WOLFGANG_NOTEAM".into()));
        }
    }
    world.queue("coach", id);
}

pub(super) fn cheer(world: &mut World, follower: EntityId) {
    world.emit(follower, Event::Cheer);
    buff::give(world, follower);
}
