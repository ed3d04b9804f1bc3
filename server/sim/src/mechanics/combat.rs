//! Health, blows and death.

use coldflame_protocol::component::Health;
use coldflame_protocol::{Components, EntityId, Event, Position, Refusal, Value, crosses_wall};
use serde::Serialize;

use super::{Part, brain, buff, corpses, followers, movement, players, safety};
use crate::content::{Prefab, Rules};
use crate::save::saved;
use crate::{Entity, World};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Fighter {
    /// In thousandths of a point. Only a player stays in the world with none.
    pub(crate) health: u32,
    /// The world time from which it can strike again.
    pub(crate) ready_at: u64,
}

saved!(Fighter { 1: health, 2: ready_at });

impl Part for Fighter {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.health.map(|health| Self { health: health.get(), ready_at: 0 })
    }

    fn describe(&self, _: &Entity, prefab: &Prefab, _: &Rules, out: &mut Components) {
        out.push(Health { current: self.health, max: prefab.health.map_or(0, |max| max.get()).max(self.health) });
    }
}

pub(crate) fn is_alive(entity: &Entity) -> bool {
    entity.health().is_some_and(|health| health > 0)
}

pub(crate) fn is_creature(entity: &Entity) -> bool {
    entity.parts.fighter.is_some() && entity.parts.player.is_none()
}

/// A player's blow. Players cannot hurt each other, nor anyone's followers.
pub(crate) fn attack(
    world: &mut World,
    player: EntityId,
    target: EntityId,
    seen_at: Option<Position>,
) -> Result<(), Refusal> {
    let victim = world.entity(target).filter(|target| is_creature(target) && target.leader().is_none());
    let victim = victim.ok_or(Refusal::WrongKind)?;
    // A tick's walk can be a little over a step. What has gone much farther was teleported, and is out of reach.
    let could_walk = u32::from(world.step(victim)) * world.rewind_ticks() as u32 * 9 / 8;
    strike(world, player, target, seen_at.filter(|seen_at| victim.position.is_within(could_walk, *seen_at)))?;
    safety::end(world, player);
    followers::set_on(world, player, target);
    Ok(())
}

/// Whether a blow would reach the victim, were it at that place.
pub(super) fn check_reach(world: &World, attacker: &Entity, victim: &Entity, place: Position) -> Result<(), Refusal> {
    let (from, reach) = (attacker.position, world.prefab(attacker).attack.map_or(0, |attack| attack.reach.get()));
    if !from.is_within(reach, place) {
        return Err(Refusal::TooFar);
    } else if !world.is_living() || !world.rules().fighting.walls_stop_blows {
        return Ok(());
    }
    // From rim to rim, so that a piece of a wall can be struck, and can strike.
    let radius = |entity| world.obstacle(entity).map_or(0, |obstacle| obstacle.radius.into());
    let start = movement::part_way(from, place, radius(attacker));
    let end = movement::part_way(place, start, radius(victim));
    if crosses_wall(start, end, &world.obstacles_around(from, reach)) { Err(Refusal::Blocked) } else { Ok(()) }
}

/// Strikes one blow, if the target is in reach, or was where the attacker saw it, and the last blow is long enough ago.
pub(super) fn strike(
    world: &mut World,
    id: EntityId,
    target: EntityId,
    seen_at: Option<Position>,
) -> Result<(), Refusal> {
    let (attacker, victim) = world.entity(id).zip(world.entity(target)).ok_or(Refusal::Gone)?;
    let (attack, fighter) =
        world.prefab(attacker).attack.zip(attacker.parts.fighter.as_ref()).ok_or(Refusal::WrongKind)?;
    check_reach(world, attacker, victim, victim.position)
        .or_else(|refusal| check_reach(world, attacker, victim, seen_at.ok_or(refusal)?))?;
    if world.time() < fighter.ready_at {
        return Err(Refusal::TooFast);
    }
    let share = if victim.parts.player.is_some() { attack.share_to_players.get() } else { 1000 };
    let factors = [attack.damage.get(), share, buff::damage_multiplier(attacker, world.rules())];
    let damage = u32::try_from(factors.map(u128::from).iter().product::<u128>() / 1_000_000).unwrap_or(u32::MAX);
    let ready_at = world.time() + attack.seconds.ticks();
    if let Some(fighter) = world.part_mut::<Fighter>(id) {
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
    if safety::stops_damage(world, id, attacker) {
        return None;
    }
    let mut arguments = [Value::Number(f64::from(damage) / 1000.0), attacker.into()];
    world.ask("damage", id, &mut arguments).ok()?;
    arguments[0].as_number().map(|points| (points * 1000.0).round() as u32)
}

/// Damage with no blow.
pub(crate) fn hurt(world: &mut World, id: EntityId, damage: u32, attacker: Option<EntityId>) {
    if world.entity(id).is_some_and(is_alive)
        && let Some(damage) = ask_about_damage(world, id, damage, attacker)
    {
        attacker.into_iter().for_each(|attacker| safety::end(world, attacker));
        wound(world, id, damage, attacker);
    }
}

fn wound(world: &mut World, id: EntityId, damage: u32, attacker: Option<EntityId>) {
    let Some(fighter) = world.part_mut::<Fighter>(id) else { return };
    if fighter.health > damage {
        fighter.health -= damage;
        attacker.into_iter().for_each(|attacker| brain::provoke(world, id, attacker));
    } else {
        die(world, id, attacker);
    }
}

/// Gives the corpse, if there is one.
pub(crate) fn die(world: &mut World, id: EntityId, killer: Option<EntityId>) -> Option<EntityId> {
    if is_alive(world.entity(id)?) {
        world.record_death(id, killer);
        world.notify_of_end("death", id, || killer.into());
    }
    if is_creature(world.entity(id)?) {
        return corpses::bury(world, id);
    }
    world.part_mut::<Fighter>(id)?.health = 0;
    players::fall(world, id);
    None
}

pub(crate) fn heal_by(world: &mut World, id: EntityId, amount: u32) {
    let whole = world.entity(id).filter(|entity| is_alive(entity)).and_then(|entity| world.full_health(entity));
    if let Some((whole, fighter)) = whole.zip(world.part_mut::<Fighter>(id)) {
        fighter.health = fighter.health.saturating_add(amount).min(whole).max(fighter.health);
    }
}

pub(crate) fn heal(world: &mut World, id: EntityId) {
    let whole = world.prefab_of(id).and_then(|prefab| prefab.health).map_or(1, |health| health.get());
    if let Some(fighter) = world.part_mut::<Fighter>(id) {
        fighter.health = whole;
    }
}
