//! The coach: now and then, restores the sanity of players nearby and has their followers cheer. That gives them a
//! buff, which doubles damage for a while and never stacks.

use std::fmt;

use coldflame_engine::content::{Checking, Count, Decimal, Key, Mistake, Prefab, Reach, Seconds, Table};
use coldflame_engine::text::Thousandths;
use coldflame_engine::{Act, Apply, CommandError, Done, Entity, EventType, Journey, Mechanic, Moment, Rule, Seen};
use coldflame_engine::{Target, Timer, TraceLine, TypedCommand, Verb, World, numbered, numbers};
use coldflame_protocol::component::{self, Ranges};
use coldflame_protocol::{Components, EntityId, Event, Refusal};
use serde::{Deserialize, Serialize};

use crate::sanity::SanityPoints;
use crate::{fighting, followers, sanity};

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("coach")
        .numbers::<Numbers>()
        .key::<IsCoach>(Table::Prefab, "coach")
        .typed::<Coach>("coach", Journey::Kept)
        .typed::<Buff>("buff", Journey::Kept)
        .typed_timer(ROUND)
        .typed_timer(CHEER)
        .typed_timer(BUFF_ENDS)
        .verb(Verb::new("whistle", 22), "a player blows the whistle", whistle)
        .typed_command::<SetCoaching>()
        .line(("coach", "PLAYER on|off", "enable or disable a coach"), |words| {
            Ok(SetCoaching { player: Target::read(words)?, on: words.switch()? }.into())
        })
        .event(EventType::told("coach", "player", "a coach's round has made an attempt"))
        .rule(&Coaching)
}

numbers!(Numbers {
    coach.radius: Reach = Decimal::whole(25),
    coach.first_round_seconds: Seconds = Decimal::whole(7),
    coach.round_seconds: Seconds = Decimal::whole(10),
    coach.round_spread_seconds: Seconds = Decimal::whole(30),
    coach.attempt_gap_seconds: Seconds = Decimal::whole(10),
    coach.sanity_gain: SanityPoints = Decimal::whole(5),
    coach.sanity_under_percent: Count<0, 100> = Count(75),
    coach.cheer_seconds: Seconds = Decimal(200),
    coach.cheer_step_seconds: Seconds = Decimal(100),
    coach.buff_seconds: Seconds = Decimal::whole(10),
    coach.buff_multiplier: Decimal<1000> = Decimal::whole(2),
});

#[derive(Debug, Deserialize)]
struct IsCoach(bool);

impl Key for IsCoach {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        checking.require(checking.prefab.player || !self.0, "needs `player = true` to be a coach")
    }

    fn tag(&self, _: &Prefab) -> Option<&'static str> {
        self.0.then_some("coach")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
struct Coach {
    /// The world time of the last attempt.
    last_attempt: Option<u64>,
    /// The coach complains of every other failure.
    complained_last_time: bool,
}

numbered!(Coach = 4 { 1: last_attempt, 2: complained_last_time });

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Buff {}

numbered!(Buff = 7 {});

const ROUND: Timer = Timer::new(6, "coach's round", round);
const CHEER: Timer = Timer::new(7, "cheer", cheer).travelling();
const BUFF_ENDS: Timer = Timer::new(8, "buff ends", |world, id| world.set::<Buff>(id, None)).travelling();

#[derive(Debug)]
struct Coaching;

impl Rule for Coaching {
    fn equip(&self, _: &World, prefab: &Prefab, entity: &mut Entity) {
        entity.set(matches!(prefab.get(), Some(IsCoach(true))).then(Coach::default));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        if matches!(moment, Moment::Leaving) {
            stop(world, id);
        }
    }

    fn describe(&self, world: &World, entity: &Entity, out: &mut Components) {
        if is_buffed(entity) {
            out.push(component::Buff {
                name: "wolfgang_coach_buff",
                damage_multiplier: damage_multiplier(world, entity),
            });
        }
    }

    fn describe_to_player(&self, world: &World, _: &Entity, ranges: &mut Ranges, _: &mut Components) {
        ranges.coach = world.numbers::<Numbers>().radius.get();
    }

    fn trace(&self, world: &World, seen: Seen<'_>, out: &mut Vec<TraceLine>) {
        match seen {
            Seen::Entity(entity) => out.extend([
                TraceLine::state(1, "damage", 1, Thousandths(damage_multiplier(world, entity).into())),
                TraceLine::state(3, "coaching", false, world.has_tag(entity, "coaching")),
            ]),
            Seen::Event(Event::Cheer) => out.push(TraceLine::word("cheer")),
            Seen::Event(Event::Coach) => out.push(TraceLine::word("coach")),
            _ => {}
        }
    }

    fn carry_over(&self, _: &World, entity: &mut Entity, from: u64, to: u64) {
        if let Some(Coach { last_attempt: Some(time), .. }) = entity.get_mut() {
            *time = time.saturating_add(to).saturating_sub(from);
        }
    }
}

/// Whether the entity is a player who can coach.
pub fn is_coach(entity: &Entity) -> bool {
    entity.has::<Coach>()
}

fn whistle(world: &mut World, act: Act<'_>) -> Result<Done, CommandError> {
    set(world, act.player, world.ticks_left(act.player, ROUND).is_none())
}

fn set(world: &mut World, id: EntityId, on: bool) -> Result<Done, CommandError> {
    world.get::<Coach>(id).ok_or(Refusal::NotACoach)?;
    if on {
        world.set_tag(id, "coaching", true);
        world.ensure_timer(id, ROUND, world.numbers::<Numbers>().first_round_seconds.ticks());
    } else {
        stop(world, id);
    }
    Ok(Done::default())
}

pub(crate) fn stop(world: &mut World, id: EntityId) {
    world.set_tag(id, "coaching", false);
    world.cancel_timer(id, ROUND);
}

fn round(world: &mut World, id: EntityId) {
    let (rules, now) = (world.numbers::<Numbers>(), world.time());
    let Some(coach) = world.get_mut::<Coach>(id) else { return };
    if coach.last_attempt.is_none_or(|last| now.saturating_sub(last) >= rules.attempt_gap_seconds.ticks()) {
        coach.last_attempt = Some(now);
        attempt(world, id);
    }
    let ticks = rules.round_seconds.ticks_plus_random(rules.round_spread_seconds, world.random());
    world.add_timer(id, ROUND, ticks);
}

/// Has a coach make an attempt now, as a round would.
pub fn attempt(world: &mut World, id: EntityId) {
    let rules = world.numbers::<Numbers>();
    let Some(coach) = world.entity(id) else { return };
    let in_reach = |entity: &&Entity| entity.location().is_nearer_than(rules.radius.get(), coach.location());
    let others = || world.players().filter(|player| player.id() != id && !fighting::is_dead(player)).filter(in_reach);
    let is_low = |player: &&Entity| sanity::is_under(world, player, rules.sanity_under_percent.0);
    let inspired: Vec<EntityId> = others().filter(is_low).map(Entity::id).collect();
    let teams = [coach].into_iter().chain(others()).flat_map(|player| followers::of(world, player));
    let lined_up: Vec<EntityId> = teams.filter(in_reach).map(Entity::id).collect();

    for player in &inspired {
        sanity::gain(world, *player, rules.sanity_gain.get());
    }
    for (place, follower) in (1..).zip(&lined_up) {
        world.add_timer(*follower, CHEER, rules.cheer_seconds.ticks_plus(rules.cheer_step_seconds, place, 1));
    }
    if !(inspired.is_empty() && lined_up.is_empty()) {
        world.emit(id, Event::Coach);
    } else if let Some(coach) = world.get_mut::<Coach>(id) {
        coach.complained_last_time ^= true;
        if coach.complained_last_time {
            world.emit(id, Event::Speech("ANNOUNCE_WOLFGANG_NOTEAM".into()));
        }
    }
    world.queue("coach", id);
}

fn cheer(world: &mut World, follower: EntityId) {
    world.emit(follower, Event::Cheer);
    give_buff(world, follower);
}

/// Gives the entity the buff, or restarts it.
pub fn give_buff(world: &mut World, id: EntityId) {
    world.set(id, Some(Buff {}));
    world.restart_timer(id, BUFF_ENDS, world.numbers::<Numbers>().buff_seconds.ticks());
}

/// Whether it has the buff.
pub fn is_buffed(entity: &Entity) -> bool {
    entity.has::<Buff>()
}

/// In thousandths.
pub(crate) fn damage_multiplier(world: &World, entity: &Entity) -> u32 {
    if is_buffed(entity) { world.numbers::<Numbers>().buff_multiplier.get() } else { 1000 }
}

/// Enables or disables a coach.
#[derive(Clone, Debug, PartialEq)]
pub struct SetCoaching {
    /// The coach.
    pub player: Target,
    /// Whether rounds are to run.
    pub on: bool,
}

numbered!(SetCoaching = 10 { 1: player, 2: on });

impl TypedCommand for SetCoaching {
    fn targets(&self) -> Vec<&Target> {
        vec![&self.player]
    }

    fn actor(&self) -> Option<&Target> {
        Some(&self.player)
    }
}

impl fmt::Display for SetCoaching {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "coach {} {}", self.player, if self.on { "on" } else { "off" })
    }
}

impl Apply for SetCoaching {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        set(world, world.find_player(&self.player)?, self.on)
    }
}
