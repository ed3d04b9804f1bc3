//! What creatures do by themselves: wander, hunt, fight back, give up, and follow a leader. None think while asleep.

use coldflame_engine::content::{Checking, Decimal, Key, Mistake, Prefab, Reach, Table};
use coldflame_engine::motion::{self, route};
use coldflame_engine::{Entity, Journey, Location, Mechanic, Moment, Rule, Timer, World, numbered, teams};
use coldflame_protocol::{EntityId, Heading, Position, WALKER_RADIUS, crosses_wall};
use serde::{Deserialize, Serialize};

use crate::fighting;
use crate::followers::{self, HEEL};

/// Every turn costs each watcher a record, so brains steer no more often than this.
const THINK_TICKS: u64 = 6;

/// An idle creature sets off in one thought of this many, and a wandering one stops in one of that many.
const START_ODDS: u64 = 20;
const STOP_ODDS: u64 = 3;

/// Two that stand nearer than this are on one spot.
const ELBOW_ROOM: u32 = 2 * WALKER_RADIUS as u32;

/// The places tried, as turns around the target from where the creature stands, the nearest first.
const TURNS: [i8; 16] = [0, 16, -16, 32, -32, 48, -48, 64, -64, 80, -80, 96, -96, 112, -112, -128];

/// The most others that a creature makes room for. A ring has no places for more.
const NEIGHBOURS_MAX: usize = 32;

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("brains")
        .key::<Nature>(Table::Prefab, "brain")
        .typed::<Brain>("brain", Journey::Renewed)
        .typed_timer(THINK)
        .rule(&Brains)
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Nature {
    hunts_within: Option<Reach>,
    #[serde(default = "Decimal::of::<8>")]
    wander: Decimal<1000>,
    #[serde(default = "Decimal::of::<25>")]
    leash: Decimal<1000>,
}

impl Key for Nature {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        checking.require_no_player()
    }

    fn tag(&self, _: &Prefab) -> Option<&'static str> {
        self.hunts_within.map(|_| "hostile")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Brain {
    /// Where it wanders, and what its leash is tied to unless it has a leader.
    home: Position,
    target: Option<EntityId>,
}

numbered!(Brain = 9 { 1: home, 2: target });

const THINK: Timer = Timer::new(11, "think", think);

#[derive(Debug)]
struct Brains;

impl Rule for Brains {
    fn equip(&self, world: &World, prefab: &Prefab, entity: &mut Entity) {
        let has_one = prefab.get::<Nature>().is_some() && !world.is_still();
        entity.set(has_one.then(|| Brain { home: entity.position(), target: None }));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        let Some(creature) = world.entity(id).filter(|entity| entity.has::<Brain>()) else { return };
        match moment {
            // Staggered, so that a village that wakes at once does not think at once.
            Moment::Spawned | Moment::Woke if !creature.is_asleep() => {
                world.ensure_timer(id, THINK, 1 + id.0 % THINK_TICKS)
            }
            Moment::Slept => {
                world.cancel_timer(id, THINK);
                set_target(world, id, None);
                route::end(world, id);
                motion::steer(world, id, None);
            }
            Moment::SentTo(home) => set_home(world, id, home),
            _ => {}
        }
    }
}

/// What the creature is fighting.
pub fn target(entity: &Entity) -> Option<EntityId> {
    entity.get::<Brain>()?.target
}

/// Has a creature with a brain fight the target, or stop.
pub fn set_target(world: &mut World, id: EntityId, target: Option<EntityId>) {
    if let Some(brain) = world.get_unseen_mut::<Brain>(id) {
        brain.target = target;
    }
}

pub(crate) fn set_home(world: &mut World, id: EntityId, home: Position) {
    if let Some(brain) = world.get_unseen_mut::<Brain>(id) {
        brain.home = home;
    }
}

/// The creature was struck, and fights back unless it is busy with another.
pub(crate) fn provoke(world: &mut World, id: EntityId, attacker: EntityId) {
    if world.get::<Brain>(id).is_some_and(|brain| brain.target.is_none()) {
        set_target(world, id, Some(attacker));
    }
}

enum Plan {
    Strike(EntityId),
    Chase(EntityId, Position),
    GoTo(Position),
    Stand,
    /// Stand by this leader.
    Heel(EntityId),
    Wander,
}

fn think(world: &mut World, id: EntityId) {
    world.add_timer(id, THINK, THINK_TICKS);
    let Some(creature) = world.entity(id) else { return };
    let (from, walking, is_blocked) =
        (creature.position(), creature.heading(), creature.heading() != creature.stride());
    let is_sent = route::is_sent(creature) && followers::leader(creature).is_none();
    let plan = plan(world, creature).unwrap_or(Plan::Stand);
    set_target(world, id, if let Plan::Strike(target) | Plan::Chase(target, _) = plan { Some(target) } else { None });
    match plan {
        Plan::GoTo(_) | Plan::Stand | Plan::Wander if is_sent => {}
        Plan::Chase(_, to) | Plan::GoTo(to) if route::is_enabled(world) => route::pursue(world, id, to),
        Plan::Strike(target) if world.numbers::<fighting::Numbers>().packs_spread => {
            take_place(world, id, target, fighting::reach, self::target);
        }
        Plan::Heel(leader) if world.numbers::<followers::Numbers>().spread => {
            take_place(world, id, leader, |_, _| HEEL, followers::leader);
        }
        _ => {
            let random = world.random();
            let heading = match plan {
                Plan::Chase(..) | Plan::GoTo(_) if is_blocked => Some(random.heading()),
                Plan::Chase(_, to) | Plan::GoTo(to) => Some(Heading::towards(from, to)),
                Plan::Strike(_) | Plan::Stand | Plan::Heel(_) => None,
                Plan::Wander if walking.is_some() => walking.filter(|_| random.below(STOP_ODDS) != 0),
                Plan::Wander => (random.below(START_ODDS) == 0).then(|| random.heading()),
            };
            route::end(world, id);
            motion::steer(world, id, heading);
        }
    }
    if let Plan::Strike(target) = plan {
        // Between blows it is refused, and simply stands its ground.
        fighting::strike(world, id, target, None).ok();
    }
}

fn plan(world: &World, creature: &Entity) -> Option<Plan> {
    let (prefab, brain) = (world.prefab(creature), creature.get::<Brain>()?);
    let nature = *prefab.get::<Nature>()?;
    let leader = followers::leader(creature).map(|leader| world.entity(leader).filter(|it| !it.is_spectator()));
    let anchor = match leader {
        Some(Some(leader)) if leader.zone() == creature.zone() => leader.location(),
        Some(_) => creature.location(),
        None => creature.zone().at(brain.home),
    };
    if prefab.get::<fighting::Attack>().is_some()
        && let Some(target) = choose_target(world, creature, brain, nature, anchor)
    {
        let in_reach = fighting::check_reach(world, creature, target, target.position()).is_ok();
        return Some(if in_reach { Plan::Strike(target.id()) } else { Plan::Chase(target.id(), target.position()) });
    }
    let range = if leader.is_some() { HEEL } else { nature.wander.get() };
    // A follower that is near, but has yet to get round a wall, goes on.
    let is_near =
        creature.location().is_within(range, anchor) && !(leader.is_some() && route::has_corner_ahead(creature));
    Some(match (is_near, leader) {
        (false, _) => Plan::GoTo(anchor.position),
        (true, Some(Some(leader))) if leader.zone() == creature.zone() => Plan::Heel(leader.id()),
        (true, Some(_)) => Plan::Stand,
        (true, None) => Plan::Wander,
    })
}

/// The present target while it is alive and within the leash; otherwise, for a hunter, the nearest such player or
/// member of another team. It is never an ally.
fn choose_target<'a>(
    world: &'a World,
    creature: &Entity,
    brain: &Brain,
    nature: Nature,
    anchor: Location,
) -> Option<&'a Entity> {
    let is_fair_game = |target: &&Entity| {
        let is_on_players_side = target.is_player() || followers::leader(target).is_some();
        fighting::is_alive(target)
            && !target.is_spectator()
            && !fighting::is_safe(world, target)
            && target.location().is_within(nature.leash.get(), anchor)
            && !teams::are_allies(world, creature, target)
            && (followers::leader(creature).is_none()
                || !is_on_players_side
                || teams::are_enemies(world, creature, target))
    };
    brain.target.and_then(|target| world.entity(target)).filter(is_fair_game).or_else(|| {
        let nearby = world.entities_within(nature.hunts_within?.get(), creature.location());
        let has_team = teams::of(world, creature).is_some();
        let prey =
            nearby.filter(|entity| entity.is_player() || has_team && teams::are_enemies(world, creature, entity));
        prey.filter(is_fair_game).min_by_key(|prey| (prey.position().distance_squared(creature.position()), prey.id()))
    })
}

/// Whom a creature stands round, as its target or as its leader.
type Centre = fn(&Entity) -> Option<EntityId>;

/// Has a creature that is in reach of its target or leader stand, or step round that if another has the spot.
fn take_place(world: &mut World, id: EntityId, target: EntityId, reach: fn(&World, &Entity) -> u32, centre: Centre) {
    let Some((creature, target)) = world.entity(id).zip(world.entity(target)) else { return };
    let reach = reach(world, creature);
    if route::destination(creature).is_some_and(|place| place.is_within(reach, target.position())) {
        return;
    }
    match better_place(world, creature, target, reach, centre) {
        Some(place) => route::walk_to(world, id, place),
        None => motion::walk_for(world, id, None, None),
    }
}

fn better_place(world: &World, creature: &Entity, target: &Entity, reach: u32, centre: Centre) -> Option<Position> {
    let pack = world.entities_within(reach + ELBOW_ROOM, target.location());
    let others = pack.filter(|other| other.id() != creature.id() && centre(other) == Some(target.id()));
    let taken: Vec<Position> =
        others.take(NEIGHBOURS_MAX).map(|other| route::destination(other).unwrap_or(other.position())).collect();
    let is_free = |place: Position| !taken.iter().any(|other| place.is_nearer_than(ELBOW_ROOM, *other));
    if is_free(creature.position()) {
        return None;
    }
    let (bearing, walls) =
        (Heading::towards(target.position(), creature.position()), world.obstacles_around(target.location(), reach));
    let places = TURNS.into_iter().map(|turn| {
        // Well within reach, as a walk ends up to a step off.
        let (x, z) = Heading(bearing.0.wrapping_add_signed(turn)).step(reach * 7 / 8);
        target.position().offset(x, z, world.edge(target.zone()))
    });
    places.filter(|place| is_free(*place) && world.is_clear(target.zone().at(*place), WALKER_RADIUS.into())).find(
        |place| [creature.position(), target.position()].into_iter().all(|from| !crosses_wall(from, *place, &walls)),
    )
}
