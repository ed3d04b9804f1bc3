//! Followers: creatures that have a player for their leader.

use coldflame_protocol::component::Leader;
use coldflame_protocol::{Components, EntityId, Refusal, RemovalCause, TICKS_PER_SECOND, UNIT};
use serde::Serialize;

use super::{Part, Timer, brain, movement, players, spawner};
use crate::content::{Prefab, Rules};
use crate::save::saved;
use crate::{Entity, World};

/// How near a follower likes to be.
pub(crate) const HEEL: u32 = 3 * UNIT as u32;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Follower {
    pub(crate) leader: EntityId,
}

saved!(Follower { 1: leader });

impl Part for Follower {
    fn describe(&self, _: &Entity, _: &Prefab, _: &Rules, out: &mut Components) {
        out.push(Leader(self.leader));
    }
}

/// A player's followers, in the order that they were recruited.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Team {
    /// Some may have died or changed sides since, perhaps while the player was away: read it through [`of`].
    recruits: Vec<EntityId>,
}

saved!(Team { 1: recruits });

impl Part for Team {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.player.then(Self::default)
    }

    fn on_remove(&self, world: &mut World, leader: &Entity) {
        for follower in of(world, leader).map(Entity::id).collect::<Vec<_>>() {
            world.set_part::<Follower>(follower, None);
        }
    }
}

pub(crate) fn of<'a>(world: &'a World, player: &'a Entity) -> impl Iterator<Item = &'a Entity> {
    let recruits = player.parts.team.iter().flat_map(|team| &team.recruits);
    recruits.filter_map(|id| world.entity(*id)).filter(|recruit| recruit.leader() == Some(player.id))
}

fn ids_of(world: &World, player: EntityId) -> Vec<EntityId> {
    world.entity(player).into_iter().flat_map(|player| of(world, player)).map(Entity::id).collect()
}

pub(crate) fn recruit(world: &mut World, player: EntityId, id: EntityId) -> Result<(), Refusal> {
    let creature = world.entity(id).filter(|entity| world.prefab(entity).recruitable).ok_or(Refusal::WrongKind)?;
    players::check_reach(world, player, id, world.rules().players.reach.get())?;
    match creature.leader() {
        Some(leader) if leader != player => return Err(Refusal::Taken),
        None if ids_of(world, player).len() >= world.rules().followers.limit.0 as usize => {
            return Err(Refusal::TooManyFollowers);
        }
        _ => follow(world, id, player),
    }
    Ok(())
}

pub(crate) fn follow(world: &mut World, id: EntityId, player: EntityId) {
    if world.entity(id).and_then(Entity::leader) == Some(player) {
        return;
    }
    let Some(mut recruits) = world.part_mut::<Team>(player).map(|team| std::mem::take(&mut team.recruits)) else {
        return;
    };
    recruits.retain(|recruit| *recruit != id);
    // Only as the list doubles, so that a large team is not looked through for each recruit.
    if recruits.len().is_power_of_two() {
        recruits.retain(|recruit| world.entity(*recruit).and_then(Entity::leader) == Some(player));
    }
    recruits.push(id);
    world.set_part(player, Some(Team { recruits }));
    world.set_part(id, Some(Follower { leader: player }));
    world.cancel_timer(id, Timer::StopWaiting);
    brain::set_target(world, id, None);
    spawner::leave_home(world, id);
    keep_together(world, player);
}

pub(crate) fn dismiss(world: &mut World, id: EntityId) {
    world.set_part::<Follower>(id, None);
    world.cancel_timer(id, Timer::StopWaiting);
    world.entity(id).map(Entity::position).into_iter().for_each(|here| brain::set_home(world, id, here));
}

impl World {
    /// The player's followers, in the order that they were recruited.
    pub fn followers<'a>(&'a self, player: &'a Entity) -> impl Iterator<Item = &'a Entity> {
        of(self, player)
    }
}

/// Has the player's followers fight the target too.
pub(crate) fn set_on(world: &mut World, player: EntityId, target: EntityId) {
    for follower in ids_of(world, player).into_iter().filter(|follower| *follower != target) {
        brain::set_target(world, follower, Some(target));
    }
}

fn keep_together(world: &mut World, player: EntityId) {
    if world.is_living() && world.entity(player).is_some_and(|player| of(world, player).next().is_some()) {
        world.ensure_timer(player, Timer::CatchUp, TICKS_PER_SECOND.into());
    }
}

/// Brings stragglers to heel. Followers may be slower than their leader, and one that slept would be lost.
pub(super) fn catch_up(world: &mut World, player: EntityId) {
    let Some(leader) = world.entity(player).map(Entity::position) else { return };
    let distance = world.rules().followers.catch_up_distance.get();
    for id in ids_of(world, player) {
        if world.entity(id).is_some_and(|follower| !follower.position.is_within(distance, leader)) {
            let spot = movement::free_spot(world, leader, HEEL);
            movement::teleport(world, id, spot);
            brain::set_target(world, id, None);
        }
    }
    keep_together(world, player);
}

/// The player is leaving. The followers wait, but not for ever nor in any number, or those of one-time visitors
/// would fill the world.
pub(crate) fn start_waiting(world: &mut World, player: EntityId) {
    for follower in ids_of(world, player) {
        world.restart_timer(follower, Timer::StopWaiting, world.rules().followers.wait_seconds.ticks());
    }
    let limit = world.rules().followers.waiting_limit.0 as usize;
    let excess = if limit == 0 { 0 } else { world.index.waiting.len().saturating_sub(limit) };
    for longest in world.index.waiting.values().take(excess).copied().collect::<Vec<_>>() {
        stop_waiting(world, longest);
    }
}

pub(crate) fn welcome_back(world: &mut World, player: EntityId) {
    for follower in ids_of(world, player) {
        world.cancel_timer(follower, Timer::StopWaiting);
    }
    keep_together(world, player);
}

/// Puts a restored follower in its leader's team, which may have dropped it.
pub(crate) fn list_with_leader(world: &mut World, id: EntityId) {
    let team = world.entity(id).and_then(Entity::leader).and_then(|leader| world.part_mut::<Team>(leader));
    if let Some(team) = team.filter(|team| !team.recruits.contains(&id)) {
        team.recruits.push(id);
    }
}

/// A restored follower's leader may have come or gone since.
pub(crate) fn follow_or_wait(world: &mut World, id: EntityId) {
    let Some(leader) = world.entity(id).and_then(Entity::leader) else { return keep_together(world, id) };
    if world.entity(leader).is_some() {
        world.cancel_timer(id, Timer::StopWaiting);
        keep_together(world, leader);
    } else {
        world.ensure_timer(id, Timer::StopWaiting, world.rules().followers.wait_seconds.ticks());
    }
}

pub(super) fn stop_waiting(world: &mut World, id: EntityId) {
    world.remove(id, RemovalCause::Vanished);
}
