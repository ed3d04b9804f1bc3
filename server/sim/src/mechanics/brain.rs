//! What creatures do by themselves: wander, hunt, fight back, give up, and follow a leader. None think while asleep.

use coldflame_protocol::{EntityId, Heading, Position};
use serde::Serialize;

use super::followers::HEEL;
use super::{Part, Timer, combat, movement, pack, route, safety};
use crate::content::{Prefab, tables};
use crate::save::saved;
use crate::{Entity, World};

/// Every turn costs each watcher a record, so brains steer no more often than this.
const THINK_TICKS: u64 = 6;

/// An idle creature sets off in one thought of this many, and a wandering one stops in one of that many.
const START_ODDS: u64 = 20;
const STOP_ODDS: u64 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Brain {
    /// Where it wanders, and what its leash is tied to unless it has a leader.
    home: Position,
    pub(crate) target: Option<EntityId>,
}

saved!(Brain { 1: home, 2: target });

impl Part for Brain {
    fn create(prefab: &Prefab, world: &World) -> Option<Self> {
        (prefab.brain.is_some() && world.is_living()).then(Self::default)
    }

    fn on_spawn(world: &mut World, id: EntityId) {
        let Some((home, asleep)) = world.entity(id).map(|entity| (entity.position, entity.asleep)) else { return };
        world.set_part(id, Some(Self { home, target: None }));
        if !asleep {
            Self::on_wake(world, id);
        }
    }

    fn on_wake(world: &mut World, id: EntityId) {
        // Staggered, so that a village that wakes at once does not think at once.
        world.ensure_timer(id, Timer::Think, 1 + id.0 % THINK_TICKS);
    }

    fn on_sleep(world: &mut World, id: EntityId) {
        world.cancel_timer(id, Timer::Think);
        set_target(world, id, None);
        route::take(world, id);
        movement::steer(world, id, None);
    }
}

pub(crate) fn set_target(world: &mut World, id: EntityId, target: Option<EntityId>) {
    if let Some(brain) = world.entity_unpublished(id).and_then(|entity| entity.parts.brain.as_mut()) {
        brain.target = target;
    }
}

pub(crate) fn set_home(world: &mut World, id: EntityId, home: Position) {
    if let Some(brain) = world.entity_unpublished(id).and_then(|entity| entity.parts.brain.as_mut()) {
        brain.home = home;
    }
}

/// The creature was struck, and fights back unless it is busy with another.
pub(crate) fn provoke(world: &mut World, id: EntityId, attacker: EntityId) {
    if world.part::<Brain>(id).is_some_and(|brain| brain.target.is_none()) {
        set_target(world, id, Some(attacker));
    }
}

enum Plan {
    Strike(EntityId),
    Chase(EntityId, Position),
    GoTo(Position),
    Stand,
    Wander,
}

pub(super) fn think(world: &mut World, id: EntityId) {
    world.add_timer(id, Timer::Think, THINK_TICKS);
    let Some(creature) = world.entity(id) else { return };
    let (from, walking, is_blocked) = (creature.position, creature.heading, creature.heading != creature.stride);
    let plan = plan(world, creature).unwrap_or(Plan::Stand);
    set_target(world, id, if let Plan::Strike(target) | Plan::Chase(target, _) = plan { Some(target) } else { None });
    match plan {
        Plan::Chase(_, to) | Plan::GoTo(to) if route::is_enabled(world) => route::pursue(world, id, to),
        Plan::Strike(target) if world.rules().fighting.packs_spread => pack::take_place(world, id, target),
        _ => {
            let random = &mut world.state.random;
            let heading = match plan {
                Plan::Chase(..) | Plan::GoTo(_) if is_blocked => Some(random.heading()),
                Plan::Chase(_, to) | Plan::GoTo(to) => Some(Heading::towards(from, to)),
                Plan::Strike(_) | Plan::Stand => None,
                Plan::Wander if walking.is_some() => walking.filter(|_| random.below(STOP_ODDS) != 0),
                Plan::Wander => (random.below(START_ODDS) == 0).then(|| random.heading()),
            };
            route::take(world, id);
            movement::steer(world, id, heading);
        }
    }
    if let Plan::Strike(target) = plan {
        // Between blows it is refused, and simply stands its ground.
        combat::strike(world, id, target, None).ok();
    }
}

fn plan(world: &World, creature: &Entity) -> Option<Plan> {
    let (prefab, brain) = (world.prefab(creature), creature.parts.brain.as_ref()?);
    let nature = prefab.brain?;
    let leader = creature.leader().map(|leader| world.entity(leader));
    let anchor = match leader {
        Some(Some(leader)) => leader.position,
        Some(None) => creature.position,
        None => brain.home,
    };
    if prefab.attack.is_some()
        && let Some(target) = choose_target(world, creature, brain, nature, anchor)
    {
        let in_reach = combat::check_reach(world, creature, target, target.position).is_ok();
        return Some(if in_reach { Plan::Strike(target.id) } else { Plan::Chase(target.id, target.position) });
    }
    let range = if leader.is_some() { HEEL } else { nature.wander.get() };
    // A follower that is near, but has yet to get round a wall, goes on.
    let is_near =
        creature.position.is_within(range, anchor) && !(leader.is_some() && route::has_corner_ahead(creature));
    Some(match (is_near, leader) {
        (false, _) => Plan::GoTo(anchor),
        (true, Some(_)) => Plan::Stand,
        (true, None) => Plan::Wander,
    })
}

/// The present target while it is alive and within the leash; otherwise, for a hunter, the nearest such player.
fn choose_target<'a>(
    world: &'a World,
    creature: &Entity,
    brain: &Brain,
    nature: tables::Brain,
    anchor: Position,
) -> Option<&'a Entity> {
    let is_fair_game = |target: &&Entity| {
        let is_on_players_side = target.parts.player.is_some() || target.leader().is_some();
        combat::is_alive(target)
            && !safety::is_safe(world, target)
            && target.position.is_within(nature.leash.get(), anchor)
            && !(creature.leader().is_some() && is_on_players_side)
    };
    brain.target.and_then(|target| world.entity(target)).filter(is_fair_game).or_else(|| {
        let nearby = world.entities_within(nature.hunts_within?.get(), creature.position);
        let players = nearby.filter(|entity| entity.parts.player.is_some()).filter(is_fair_game);
        players.min_by_key(|player| (player.position.distance_squared(creature.position), player.id))
    })
}
