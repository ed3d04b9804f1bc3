//! Followers: creatures that have a player for their leader.

use std::fmt;

use coldflame_engine::content::{Checking, Count, Decimal, Key, Mistake, Prefab, Reach, Seconds, Table};
use coldflame_engine::{Act, Apply, CommandError, Done, End, Entity, Journey, Mechanic, Moment, Rule, Target, Timer};
use coldflame_engine::{TypedCommand, Verb, World, motion, numbered, numbers, players};
use coldflame_protocol::component::Leader;
use coldflame_protocol::{Components, EntityId, Refusal, TICKS_PER_SECOND, UNIT};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{brains, fighting, spawners, vanishing};

/// How near a follower likes to be.
pub(crate) const HEEL: u32 = 3 * UNIT as u32;

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("followers")
        .numbers::<Numbers>()
        .key::<Recruitable>(Table::Prefab, "recruitable")
        .typed::<Team>("team", Journey::Renewed)
        .typed::<Follower>("follower", Journey::Tie)
        .typed_timer(CATCH_UP)
        .typed_timer(STOP_WAITING)
        .verb(Verb::on_target("recruit", 24), "a player recruits a follower", recruit)
        .typed_command::<Follow>()
        .line(("follow", "FOLLOWER PLAYER", "give a creature its leader"), |words| {
            Ok(Follow { follower: Target::read(words)?, player: Target::read(words)? }.into())
        })
        .records(&["recruit"])
        .rule(&Followers)
}

numbers!(pub(crate) Numbers {
    followers.limit: Count<0, 1000> = Count(5),
    followers.catch_up_distance: Reach = Decimal::whole(24),
    followers.spread: bool = true => false,
    followers.wait_seconds: Seconds = Decimal::whole(7 * 24 * 3600),
    followers.waiting_limit: Count<0, 1_000_000> = Count(2000) => Count(0),
});

#[derive(Debug, Deserialize)]
struct Recruitable(bool);

impl Key for Recruitable {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        if self.0 { fighting::require_health(checking).and(checking.require_no_player()) } else { Ok(()) }
    }

    fn tag(&self, _: &Prefab) -> Option<&'static str> {
        self.0.then_some("recruitable")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Follower {
    leader: EntityId,
}

numbered!(Follower = 6 { 1: leader });

/// A player's followers, in the order that they were recruited.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
struct Team {
    /// Some may have died or changed sides since, perhaps while the player was away: read it through [`of`].
    recruits: Vec<EntityId>,
}

numbered!(Team = 5 { 1: recruits });

const CATCH_UP: Timer = Timer::new(14, "catch up", catch_up);
const STOP_WAITING: Timer = Timer::new(15, "stop waiting", vanishing::vanish);

#[derive(Debug)]
struct Followers;

impl Rule for Followers {
    fn equip(&self, _: &World, _: &Prefab, entity: &mut Entity) {
        entity.set(entity.is_player().then(Team::default));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        match moment {
            Moment::Leaving => start_waiting(world, id),
            Moment::Rejoined => welcome_back(world, id),
            Moment::PutBack => list_with_leader(world, id),
            Moment::Settled => follow_or_wait(world, id),
            Moment::Abandoned => dismiss(world, id),
            _ => {}
        }
    }

    fn react_to_end(&self, world: &mut World, entity: &Entity, end: End) {
        for follower in self.companions(world, entity) {
            match end {
                End::Removed => world.set::<Follower>(follower, None),
                End::Forgotten => vanishing::vanish(world, follower),
                _ => {}
            }
        }
    }

    fn describe(&self, _: &World, entity: &Entity, out: &mut Components) {
        if let Some(leader) = leader(entity) {
            out.push(Leader(leader));
        }
    }

    fn summarise(&self, _: &World, entity: &Entity, out: &mut Map<String, Value>) {
        out.insert("leader".into(), json!(leader(entity)));
    }

    fn leader(&self, entity: &Entity) -> Option<EntityId> {
        leader(entity)
    }

    fn companions(&self, world: &World, player: &Entity) -> Vec<EntityId> {
        of(world, player).map(Entity::id).collect()
    }

    fn set_leader(&self, entity: &mut Entity, player: Option<EntityId>) {
        entity.set(player.map(|leader| Follower { leader }));
    }
}

/// The player that the entity follows, who may be away.
pub fn leader(entity: &Entity) -> Option<EntityId> {
    entity.get().map(|Follower { leader }| *leader)
}

/// The player's followers, in the order that they were recruited.
pub fn of<'a>(world: &'a World, player: &'a Entity) -> impl Iterator<Item = &'a Entity> {
    let recruits = player.get::<Team>().into_iter().flat_map(|team| &team.recruits);
    recruits.filter_map(|id| world.entity(*id)).filter(|recruit| leader(recruit) == Some(player.id()))
}

fn ids_of(world: &World, player: EntityId) -> Vec<EntityId> {
    world.entity(player).into_iter().flat_map(|player| of(world, player)).map(Entity::id).collect()
}

fn recruit(world: &mut World, Act { player, target, .. }: Act<'_>) -> Result<Done, CommandError> {
    world.record("recruit", Some(player), target, |world| world.noun(target).to_owned());
    world.key(target).filter(|Recruitable(is_it)| *is_it).ok_or(Refusal::WrongKind)?;
    players::check_reach(world, player, target, world.reach())?;
    match world.entity(target).and_then(leader) {
        Some(leader) if leader != player => return Err(Refusal::Taken.into()),
        None if ids_of(world, player).len() >= world.numbers::<Numbers>().limit.0 as usize => {
            return Err(Refusal::TooManyFollowers.into());
        }
        _ => follow(world, target, player),
    }
    Ok(Done::default())
}

fn follow(world: &mut World, id: EntityId, player: EntityId) {
    if world.entity(id).and_then(leader) == Some(player) {
        return;
    }
    let Some(mut recruits) = world.get_mut::<Team>(player).map(|team| std::mem::take(&mut team.recruits)) else {
        return;
    };
    recruits.retain(|recruit| *recruit != id);
    // Only as the list doubles, so that a large team is not looked through for each recruit.
    if recruits.len().is_power_of_two() {
        recruits.retain(|recruit| world.entity(*recruit).and_then(leader) == Some(player));
    }
    recruits.push(id);
    world.set(player, Some(Team { recruits }));
    world.set(id, Some(Follower { leader: player }));
    world.cancel_timer(id, STOP_WAITING);
    brains::set_target(world, id, None);
    spawners::leave_home(world, id);
    keep_together(world, player);
}

/// Has a follower follow nobody.
pub fn dismiss(world: &mut World, id: EntityId) {
    world.set::<Follower>(id, None);
    world.cancel_timer(id, STOP_WAITING);
    if let Some(here) = world.entity(id).map(Entity::position) {
        brains::set_home(world, id, here);
    }
}

/// Has the player's followers fight the target too.
pub(crate) fn set_on(world: &mut World, player: EntityId, target: EntityId) {
    for follower in ids_of(world, player).into_iter().filter(|follower| *follower != target) {
        brains::set_target(world, follower, Some(target));
    }
}

fn keep_together(world: &mut World, player: EntityId) {
    if !world.is_still() && world.entity(player).is_some_and(|player| of(world, player).next().is_some()) {
        world.ensure_timer(player, CATCH_UP, TICKS_PER_SECOND.into());
    }
}

/// Brings stragglers to heel. Followers may be slower than their leader, and one that slept would be lost.
fn catch_up(world: &mut World, player: EntityId) {
    if world.entity(player).is_some_and(Entity::is_spectator) {
        return keep_together(world, player);
    }
    let Some(leader) = world.entity(player).map(Entity::location) else { return };
    let distance = world.numbers::<Numbers>().catch_up_distance.get();
    for id in ids_of(world, player) {
        if world.entity(id).is_some_and(|follower| !follower.location().is_within(distance, leader)) {
            let spot = motion::free_spot(world, leader, HEEL);
            motion::teleport(world, id, spot);
            brains::set_target(world, id, None);
        }
    }
    keep_together(world, player);
}

/// The player is leaving. The followers wait, but not for ever nor in any number, or those of one-time visitors
/// would fill the world.
fn start_waiting(world: &mut World, player: EntityId) {
    for follower in ids_of(world, player) {
        world.restart_timer(follower, STOP_WAITING, world.numbers::<Numbers>().wait_seconds.ticks());
    }
    let limit = world.numbers::<Numbers>().waiting_limit.0 as usize;
    if limit > 0 {
        for longest in world.longest_running(STOP_WAITING, limit) {
            vanishing::vanish(world, longest);
        }
    }
}

fn welcome_back(world: &mut World, player: EntityId) {
    for follower in ids_of(world, player) {
        world.cancel_timer(follower, STOP_WAITING);
    }
    keep_together(world, player);
}

/// Puts a restored follower in its leader's team, which may have dropped it.
fn list_with_leader(world: &mut World, id: EntityId) {
    let team = world.entity(id).and_then(leader).and_then(|leader| world.get_mut::<Team>(leader));
    if let Some(team) = team.filter(|team| !team.recruits.contains(&id)) {
        team.recruits.push(id);
    }
}

/// A restored follower's leader may have come or gone since.
fn follow_or_wait(world: &mut World, id: EntityId) {
    let Some(leader) = world.entity(id).and_then(leader) else { return keep_together(world, id) };
    if world.entity(leader).is_some() {
        world.cancel_timer(id, STOP_WAITING);
        keep_together(world, leader);
    } else {
        world.ensure_timer(id, STOP_WAITING, world.numbers::<Numbers>().wait_seconds.ticks());
    }
}

/// Gives a creature its leader, from any distance and beyond the limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Follow {
    /// The creature.
    pub follower: Target,
    /// Its leader.
    pub player: Target,
}

numbered!(Follow = 11 { 1: follower, 2: player });

impl TypedCommand for Follow {
    fn targets(&self) -> Vec<&Target> {
        vec![&self.follower, &self.player]
    }
}

impl fmt::Display for Follow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "follow {} {}", self.follower, self.player)
    }
}

impl Apply for Follow {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        follow(
            world,
            world.find_a("creature", fighting::is_creature, &self.follower)?,
            world.find_player(&self.player)?,
        );
        Ok(Done::default())
    }
}
