//! Health, blows and death. A dead player comes back, and one who has just appeared is spared for a moment.

use std::fmt;

use coldflame_engine::content::{Checking, Decimal, Key, Mistake, Points, Prefab, Reach, Seconds, Table};
use coldflame_engine::limits::REWIND_SECONDS_MAX;
use coldflame_engine::text::Thousandths;
use coldflame_engine::{
    Act, Apply, CommandError, Done, Entity, EventType, Journey, Mechanic, Moment, Player, Rule, Seen,
};
use coldflame_engine::{
    Target, Timer, TraceLine, TypedCommand, Verb, World, motion, numbered, numbers, players, teams,
};
use coldflame_protocol::component::{self, Ranges};
use coldflame_protocol::{Components, EntityId, Event, Position, Refusal, TICKS_PER_SECOND, Value};
use serde::{Deserialize, Serialize};

use crate::{brains, coach, corpses, followers};

/// Rejoining gives safety only this long after the last ended, or a player could rejoin to stay safe.
const REJOIN_GAP_TICKS: u64 = 30 * TICKS_PER_SECOND as u64;

/// For how long nothing can hurt a restored character: time for its player to see where it is, and to act.
const RESTORED_SAFE_TICKS: u64 = 10 * TICKS_PER_SECOND as u64;

pub(crate) fn mechanic() -> Mechanic {
    let attack_verb = Verb { number_as_seen: Some(34), ..Verb::on_target("attack", 23) };
    Mechanic::new("fighting")
        .numbers::<Numbers>()
        .key::<Health>(Table::Prefab, "health")
        .key::<Attack>(Table::Prefab, "attack")
        .key::<FriendlyFire>(Table::Preset, "friendly_fire")
        .key::<Respawn>(Table::Preset, "respawn")
        .typed::<Fighter>("fighter", Journey::Kept)
        .typed_timer(RESPAWN)
        .verb(attack_verb, "a player strikes a blow, having seen the target there", attack)
        .typed_command::<Kill>()
        .line(("kill", "NAME", "make a creature or player die"), |words| {
            Ok(Kill { target: Target::read(words)? }.into())
        })
        .event(EventType::asked("damage", "entity, amount, attacker", "an entity is about to be hurt"))
        .event(EventType::told("death", "entity, killer", "a creature or player is about to die"))
        .event(EventType::told("respawn", "player", "a dead player has come back"))
        .records(&["kill", "death"])
        .rule(&Fighting)
}

numbers!(pub(crate) Numbers {
    players.respawn_seconds: Seconds = Decimal::whole(5),
    players.safe_seconds: Seconds = Decimal::whole(3) => Decimal(0),
    fighting.rewind_seconds: Decimal<REWIND_SECONDS_MAX> = Decimal(400) => Decimal(0),
    fighting.walls_stop_blows: bool = true => false,
    fighting.packs_spread: bool = true => false,
});

#[derive(Debug, Deserialize)]
struct Health(Decimal<1_000_000, 1>);

impl Key for Health {
    fn tag(&self, prefab: &Prefab) -> Option<&'static str> {
        (!prefab.player).then_some("creature")
    }
}

pub(crate) fn is_a_creatures(prefab: &Prefab) -> bool {
    prefab.get::<Health>().is_some() && !prefab.player
}

pub(crate) fn require_health(checking: &Checking<'_>) -> Result<(), Mistake> {
    checking.require(checking.prefab.get::<Health>().is_some(), "needs `health`")
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attack {
    damage: Points,
    seconds: Seconds,
    #[serde(default = "Decimal::of::<2>")]
    reach: Reach,
    #[serde(default = "Decimal::of::<1>")]
    share_to_players: Decimal<100>,
}

impl Key for Attack {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        require_health(checking)
    }
}

/// Whether allies can hurt each other in the preset's zones.
#[derive(Debug, Deserialize)]
struct FriendlyFire(bool);

impl Key for FriendlyFire {}

/// Whether the dead come back by themselves there.
#[derive(Debug, Deserialize)]
struct Respawn(bool);

impl Key for Respawn {}

fn key_of_zone<T: Key>(world: &World, id: EntityId) -> Option<&T> {
    world.catalog().preset(world.zone(world.zone_of(id)?)?.preset())?.keys.get()
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Fighter {
    /// In thousandths of a point. Only a player stays in the world with none.
    health: u32,
    /// The world time from which it can strike again.
    ready_at: u64,
}

numbered!(Fighter = 8 { 1: health, 2: ready_at });

const RESPAWN: Timer = Timer::new(12, "respawn", respawn);

#[derive(Debug)]
struct Fighting;

impl Rule for Fighting {
    fn equip(&self, _: &World, prefab: &Prefab, entity: &mut Entity) {
        entity.set(prefab.get().map(|Health(health)| Fighter { health: health.get(), ready_at: 0 }));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        match moment {
            Moment::Joined => begin_safety(world, id),
            Moment::Rejoined => begin_safety_on_rejoining(world, id),
            Moment::Restored { is_away } => begin_safety_after_restore(world, id, is_away),
            // It has been taken to another zone.
            Moment::SentTo(_) if world.entity(id).is_some_and(is_dead) => await_respawn(world, id),
            Moment::Reloaded { .. } => {
                for id in Vec::from_iter(world.players().filter(|player| is_dead(player)).map(Entity::id)) {
                    await_respawn(world, id);
                }
            }
            Moment::SwitchedOff => {
                for id in Vec::from_iter(world.players().filter(|player| is_dead(player)).map(Entity::id)) {
                    world.cancel_timer(id, RESPAWN);
                    respawn(world, id);
                }
            }
            _ => {}
        }
        let is_dead_player = |entity: &Entity| entity.is_player() && is_dead(entity);
        if matches!(moment, Moment::Rejoined | Moment::PutBack) && world.entity(id).is_some_and(is_dead_player) {
            fall(world, id);
        }
    }

    fn hindrance(&self, entity: &Entity) -> Option<Refusal> {
        is_dead(entity).then_some(Refusal::Dead)
    }

    fn rewind_ticks(&self, world: &World) -> u64 {
        Seconds::ticks_unless_zero(Decimal(world.numbers::<Numbers>().rewind_seconds.0)).unwrap_or(0)
    }

    fn describe(&self, world: &World, entity: &Entity, out: &mut Components) {
        if let Some(current) = health(entity) {
            out.push(component::Health { current, max: full_health(world, entity).unwrap_or(0).max(current) });
        }
    }

    fn describe_to_player(&self, world: &World, player: &Entity, ranges: &mut Ranges, out: &mut Components) {
        ranges.attack = reach(world, player);
        if ranges.attack > 0 && teams::of(world, player).is_some() {
            out.push(component::InTeam(true));
        }
    }

    fn summarise(&self, _: &World, entity: &Entity, out: &mut serde_json::Map<String, serde_json::Value>) {
        out.insert("health".into(), health(entity).map(|health| f64::from(health) / 1000.0).into());
    }

    fn trace(&self, world: &World, seen: Seen<'_>, out: &mut Vec<TraceLine>) {
        // Only the traces of mods have it.
        if let Seen::Entity(entity) = seen
            && world.has_mechanics()
        {
            let points = |amount: Option<u32>| amount.map(|it| Thousandths(it.into()).to_string()).unwrap_or_default();
            out.push(TraceLine::state(8, "health", points(full_health(world, entity)), points(health(entity))));
        }
    }

    fn carry_over(&self, _: &World, entity: &mut Entity, from: u64, to: u64) {
        if let Some(Fighter { ready_at, .. }) = entity.get_mut() {
            *ready_at = ready_at.saturating_add(to).saturating_sub(from);
        }
    }
}

/// A creature's or player's health, in thousandths of a point.
pub fn health(entity: &Entity) -> Option<u32> {
    entity.get::<Fighter>().map(|fighter| fighter.health)
}

/// The most that it can have.
pub fn full_health(world: &World, entity: &Entity) -> Option<u32> {
    health(entity).and(world.prefab(entity).get()).map(|Health(health)| health.get())
}

/// Whether it has health left.
pub fn is_alive(entity: &Entity) -> bool {
    health(entity).is_some_and(|health| health > 0)
}

/// Whether it has lost it all. What never had any is neither alive nor dead.
pub fn is_dead(entity: &Entity) -> bool {
    health(entity) == Some(0)
}

/// Whether it has health, and is no player.
pub fn is_creature(entity: &Entity) -> bool {
    entity.has::<Fighter>() && !entity.is_player()
}

pub(crate) fn reach(world: &World, attacker: &Entity) -> u32 {
    world.prefab(attacker).get::<Attack>().map_or(0, |attack| attack.reach.get())
}

/// Whether their teams keep the one from hurting the other.
pub(crate) fn spares(world: &World, attacker: &Entity, victim: &Entity) -> bool {
    attacker.id() != victim.id()
        && teams::are_allies(world, attacker, victim)
        && key_of_zone(world, victim.id()).is_none_or(|FriendlyFire(is_on)| !is_on)
}

/// Without teams, players cannot strike each other, nor anyone's followers.
fn may_attack(world: &World, player: &Entity, victim: &Entity) -> bool {
    let is_wild = is_creature(victim) && followers::leader(victim).is_none();
    let have_teams = || teams::of(world, player).and(teams::of(world, victim)).is_some();
    (is_wild || victim.id() != player.id() && is_alive(victim) && have_teams()) && !spares(world, player, victim)
}

/// A player's blow.
fn attack(world: &mut World, Act { player, target, seen_at, .. }: Act<'_>) -> Result<Done, CommandError> {
    let pair = world.entity(player).zip(world.entity(target));
    let (_, victim) = pair.filter(|(player, victim)| may_attack(world, player, victim)).ok_or(Refusal::WrongKind)?;
    // A tick's walk can be a little over a step. What has gone much farther was teleported, and is out of reach.
    let could_walk = u32::from(world.step(victim)) * Fighting.rewind_ticks(world) as u32 * 9 / 8;
    strike(world, player, target, seen_at.filter(|seen_at| victim.position().is_within(could_walk, *seen_at)))?;
    end_safety(world, player);
    followers::set_on(world, player, target);
    Ok(Done::default())
}

/// Whether a blow would reach the victim, were it at that place.
pub(crate) fn check_reach(world: &World, attacker: &Entity, victim: &Entity, place: Position) -> Result<(), Refusal> {
    if !attacker.location().is_within(reach(world, attacker), victim.zone().at(place)) {
        return Err(Refusal::TooFar);
    }
    let is_blocked =
        world.numbers::<Numbers>().walls_stop_blows && motion::is_walled_off(world, attacker, victim, place);
    if is_blocked { Err(Refusal::Blocked) } else { Ok(()) }
}

/// Strikes one blow, if the target is in reach, or was where the attacker saw it, and the last blow is long enough ago.
pub(crate) fn strike(
    world: &mut World,
    id: EntityId,
    target: EntityId,
    seen_at: Option<Position>,
) -> Result<(), Refusal> {
    let (attacker, victim) = world.entity(id).zip(world.entity(target)).ok_or(Refusal::Gone)?;
    let (attack, fighter) =
        world.prefab(attacker).get::<Attack>().zip(attacker.get::<Fighter>()).ok_or(Refusal::WrongKind)?;
    check_reach(world, attacker, victim, victim.position())
        .or_else(|refusal| check_reach(world, attacker, victim, seen_at.ok_or(refusal)?))?;
    if world.time() < fighter.ready_at {
        return Err(Refusal::TooFast);
    }
    let share = if victim.is_player() { attack.share_to_players.get() } else { 1000 };
    let factors = [attack.damage.get(), share, coach::damage_multiplier(world, attacker)];
    let damage = u32::try_from(factors.map(u128::from).iter().product::<u128>() / 1_000_000).unwrap_or(u32::MAX);
    let ready_at = world.time() + attack.seconds.ticks();
    if let Some(fighter) = world.get_mut::<Fighter>(id) {
        fighter.ready_at = ready_at;
    }
    if let Some(damage) = ask_about_damage(world, target, damage, Some(id)) {
        world.emit(id, Event::Blow { target, damage });
        wound(world, target, damage, Some(id));
    }
    Ok(())
}

/// The damage as listeners would have it, unless one cancels it.
fn ask_about_damage(world: &mut World, id: EntityId, damage: u32, attacker: Option<EntityId>) -> Option<u32> {
    let is_restored = world.get::<Player>(id).is_some_and(|player| player.is_restored);
    if (attacker.is_some() || is_restored) && is_safe(world, world.entity(id)?) {
        return None;
    }
    let pair = attacker.and_then(|attacker| world.entity(attacker)).zip(world.entity(id));
    if pair.is_some_and(|(attacker, victim)| spares(world, attacker, victim)) {
        return None;
    }
    let mut arguments = [Value::Number(f64::from(damage) / 1000.0), attacker.into()];
    world.ask("damage", id, &mut arguments).ok()?;
    arguments[0].as_number().map(|points| (points * 1000.0).round() as u32)
}

/// Does damage with no blow, in thousandths of a point.
pub fn hurt(world: &mut World, id: EntityId, damage: u32, attacker: Option<EntityId>) {
    if world.entity(id).is_some_and(|entity| is_alive(entity) && !entity.is_spectator())
        && let Some(damage) = ask_about_damage(world, id, damage, attacker)
    {
        if let Some(attacker) = attacker {
            end_safety(world, attacker);
        }
        wound(world, id, damage, attacker);
    }
}

fn wound(world: &mut World, id: EntityId, damage: u32, attacker: Option<EntityId>) {
    let Some(fighter) = world.get_mut::<Fighter>(id) else { return };
    if fighter.health > damage {
        fighter.health -= damage;
        if let Some(attacker) = attacker {
            brains::provoke(world, id, attacker);
        }
    } else {
        die(world, id, attacker);
    }
}

/// Gives the corpse, if there is one.
fn die(world: &mut World, id: EntityId, killer: Option<EntityId>) -> Option<EntityId> {
    if is_alive(world.entity(id)?) {
        record_death(world, id, killer);
        world.notify_of_end("death", id, || killer.into());
    }
    if is_creature(world.entity(id)?) {
        return corpses::bury(world, id);
    }
    world.get_mut::<Fighter>(id)?.health = 0;
    fall(world, id);
    None
}

/// A follower's kill counts as its leader's.
fn record_death(world: &mut World, id: EntityId, killer: Option<EntityId>) {
    // A listener of this very death is hastening it.
    if world.is_telling("death", id) {
        return;
    }
    let killer = killer.and_then(|killer| world.entity(killer));
    let (leader, is_player, killer) =
        (killer.and_then(followers::leader), killer.is_some_and(Entity::is_player), killer.map(Entity::id));
    if let Some((follower, leader)) = killer.zip(leader) {
        world.record("kill", Some(leader), id, |world| {
            format!("{}, through a {}", world.noun(id), world.noun(follower))
        });
    } else if is_player {
        world.record("kill", killer, id, |world| world.noun(id).to_owned());
    }
    world.record("death", Some(id), id, |world| {
        let victim = world.entity(id).map_or("", |victim| world.prefab_name(victim));
        killer.map_or(victim.to_owned(), |killer| format!("{victim}, killed by {}", world.noun(killer)))
    });
}

/// Heals what is alive, up to its full health.
pub fn heal(world: &mut World, id: EntityId, amount: u32) {
    let whole = world.entity(id).filter(|entity| is_alive(entity)).and_then(|entity| full_health(world, entity));
    if let Some((whole, fighter)) = whole.zip(world.get_mut::<Fighter>(id)) {
        fighter.health = fighter.health.saturating_add(amount).min(whole).max(fighter.health);
    }
}

/// The player has died, and lies there until it is time to come back.
fn fall(world: &mut World, id: EntityId) {
    world.set_tag(id, "dead", true);
    coach::stop(world, id);
    motion::steer(world, id, None);
    await_respawn(world, id);
}

fn await_respawn(world: &mut World, id: EntityId) {
    if key_of_zone(world, id).is_none_or(|Respawn(does)| *does) {
        world.ensure_timer(id, RESPAWN, world.numbers::<Numbers>().respawn_seconds.ticks());
    } else if world.ticks_left(id, RESPAWN).is_some_and(|ticks| ticks > 1) {
        // With less left, it is being revived.
        world.cancel_timer(id, RESPAWN);
    }
}

/// Brings a dead player back now, or in the next tick if listeners are still being told of the death.
pub fn revive(world: &mut World, id: EntityId) -> Result<(), String> {
    let player = world.entity(id).filter(|entity| entity.is_player()).ok_or("only a player can be revived")?;
    if is_dead(player) {
        world.cancel_timer(id, RESPAWN);
        respawn(world, id);
    } else if world.is_telling("death", id) {
        world.restart_timer(id, RESPAWN, 1);
    }
    Ok(())
}

fn respawn(world: &mut World, id: EntityId) {
    world.set_tag(id, "dead", false);
    let whole = world.key(id).map_or(1, |Health(health)| health.get());
    if let Some(fighter) = world.get_mut::<Fighter>(id) {
        fighter.health = whole;
    }
    let place = players::spawn_point(world, world.zone_of(id).unwrap_or_default());
    motion::teleport(world, id, place);
    begin_safety(world, id);
    world.queue("respawn", id);
}

pub(crate) fn is_safe(world: &World, entity: &Entity) -> bool {
    entity.get::<Player>().and_then(|player| player.safe_until).is_some_and(|end| world.time() < end)
}

fn set_safety(world: &mut World, id: EntityId, until: Option<u64>, is_restored: bool) {
    if let Some(player) = world.get_unseen_mut::<Player>(id) {
        (player.safe_until, player.is_restored) = (until, is_restored);
    }
}

fn begin_safety(world: &mut World, id: EntityId) {
    if let Some(ticks) = world.numbers::<Numbers>().safe_seconds.ticks_unless_zero().filter(|_| !world.is_still()) {
        set_safety(world, id, Some(world.time() + ticks), false);
    }
}

/// The character may be back where it was about to die. If its player is away, its time starts when they join.
fn begin_safety_after_restore(world: &mut World, id: EntityId, is_away: bool) {
    set_safety(world, id, (!is_away).then_some(world.time() + RESTORED_SAFE_TICKS), true);
}

fn begin_safety_on_rejoining(world: &mut World, id: EntityId) {
    let Some(&Player { safe_until, is_restored, .. }) = world.get(id) else { return };
    if is_restored && safe_until.is_none() {
        begin_safety_after_restore(world, id, false);
    } else if safe_until.is_none_or(|end| world.time().saturating_sub(end) >= REJOIN_GAP_TICKS) {
        begin_safety(world, id);
    }
}

/// The entity has attacked.
fn end_safety(world: &mut World, id: EntityId) {
    if world.entity(id).is_some_and(|entity| is_safe(world, entity)) {
        set_safety(world, id, Some(world.time()), false);
    }
}

/// Makes a creature or player die.
#[derive(Clone, Debug, PartialEq)]
pub struct Kill {
    /// Which.
    pub target: Target,
}

numbered!(Kill = 7 { 1: target });

impl TypedCommand for Kill {
    fn targets(&self) -> Vec<&Target> {
        vec![&self.target]
    }
}

impl fmt::Display for Kill {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "kill {}", self.target)
    }
}

impl Apply for Kill {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        let mut done = Done::default();
        done.entity = die(world, world.find_a("creature", Entity::has::<Fighter>, &self.target)?, None);
        Ok(done)
    }
}
