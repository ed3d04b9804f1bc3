//! Spawners, which keep a population level: a village's pigs, a den's hounds, a boat's crew.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_engine::content::{Checking, Count, Key, Mistake, Name, Prefab, Reach, Seconds, Table};
use coldflame_engine::{End, Entity, Failure, Game, Journey, Mechanic, Moment, Rule, Timer, World, motion, numbered};
use coldflame_protocol::{EntityId, RemovalCause, Value};
use serde::{Deserialize, Serialize};

use crate::vanishing::{self, VANISH_HOOK};

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("spawners")
        .key::<Population>(Table::Prefab, "spawner")
        .typed::<Spawner>("spawner", Journey::Renewed)
        .typed::<Member>("member", Journey::Tie)
        .typed_timer(REPLENISH)
        .hook(VANISH_HOOK, "take-crew", take_members)
        .rule(&Spawners)
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Population {
    prefab: Name,
    count: Count<1, 1000>,
    seconds: Seconds,
    #[serde(default)]
    radius: Reach,
    #[serde(default)]
    awake_only: bool,
}

impl Key for Population {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        checking.require_no_player()?;
        let member = checking.named(&self.prefab)?;
        member.require(!member.prefab.player, "is a player, which nothing can spawn")
    }

    fn makes(&self) -> Option<(&Name, usize)> {
        Some((&self.prefab, self.count.0 as usize))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
struct Spawner {
    members: Vec<EntityId>,
}

numbered!(Spawner = 16 { 1: members });

/// Something that counts towards a spawner's number.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Member {
    home: EntityId,
}

numbered!(Member = 17 { 1: home });

const REPLENISH: Timer = Timer::new(17, "replenish", replenish);

#[derive(Debug)]
struct Spawners;

impl Rule for Spawners {
    fn equip(&self, world: &World, prefab: &Prefab, entity: &mut Entity) {
        entity.set((prefab.get::<Population>().is_some() && !world.is_still()).then(Spawner::default));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        match moment {
            Moment::Spawned => while add_member(world, id).is_some() {},
            Moment::Woke => schedule(world, id),
            Moment::Replaced(entities) => {
                let mut candidates = BTreeMap::<EntityId, BTreeSet<EntityId>>::new();
                for entity in entities {
                    if let Some(Spawner { members }) = entity.get() {
                        candidates.entry(entity.id()).or_default().extend(members);
                    }
                    if let Some(Member { home }) = entity.get() {
                        candidates.entry(*home).or_default().insert(entity.id());
                    }
                }
                for (home, members) in candidates {
                    recount(world, home, members);
                }
            }
            _ => {}
        }
    }

    fn react_to_end(&self, world: &mut World, entity: &Entity, _: End) {
        if let Some(Member { home }) = entity.get() {
            strike_off(world, *home, entity.id());
        }
    }
}

/// The entity no longer counts towards its spawner, which will replace it.
pub(crate) fn leave_home(world: &mut World, id: EntityId) {
    if let Some(&Member { home }) = world.get(id) {
        strike_off(world, home, id);
        world.set::<Member>(id, None);
    }
}

fn strike_off(world: &mut World, home: EntityId, id: EntityId) {
    if let Some(spawner) = world.get_mut::<Spawner>(home) {
        spawner.members.retain(|member| *member != id);
        schedule(world, home);
    }
}

/// Lists a spawner's members anew after a restore. Those that had replaced the ones which came back are removed.
fn recount(world: &mut World, id: EntityId, mut candidates: BTreeSet<EntityId>) {
    let Some(spawner) = world.get::<Spawner>(id) else { return };
    candidates.extend(&spawner.members);
    candidates.retain(|member| world.get::<Member>(*member).is_some_and(|member| member.home == id));
    let wanted = world.key::<Population>(id).map_or(usize::MAX, |wanted| wanted.count.0 as usize);
    let mut members = Vec::from_iter(candidates);
    let surplus = members.split_off(wanted.min(members.len()));
    world.set(id, Some(Spawner { members }));
    surplus.into_iter().for_each(|member| world.remove(member, RemovalCause::Removed));
    schedule(world, id);
}

fn take_members(game: &mut Game<'_>, id: EntityId, _: &[Value]) -> Result<(), Failure> {
    let members = game.world().get::<Spawner>(id).map(|spawner| spawner.members.clone()).unwrap_or_default();
    game.change(|world| {
        members.into_iter().for_each(|member| vanishing::vanish(world, member));
        Ok(())
    })
}

/// What the spawner is to keep up, if it has too few.
fn shortfall(world: &World, id: EntityId) -> Option<&Population> {
    let has = world.get::<Spawner>(id)?.members.len();
    world.key::<Population>(id).filter(|wanted| has < wanted.count.0 as usize)
}

fn schedule(world: &mut World, id: EntityId) {
    if let Some(wanted) = shortfall(world, id) {
        let ticks = wanted.seconds.ticks();
        world.ensure_timer(id, REPLENISH, ticks);
    }
}

fn replenish(world: &mut World, id: EntityId) {
    let waits_for_a_player = world.key::<Population>(id).is_some_and(|wanted| wanted.awake_only);
    if !(waits_for_a_player && world.entity(id).is_some_and(Entity::is_asleep)) {
        add_member(world, id);
        schedule(world, id);
    }
}

fn add_member(world: &mut World, id: EntityId) -> Option<EntityId> {
    let wanted = shortfall(world, id).filter(|wanted| world.has_room_for(wanted.prefab.get_ref()))?;
    let (kind, centre) = (world.prefab_named(wanted.prefab.get_ref())?, world.entity(id)?.location());
    let radius = wanted.radius.get();
    let spot = motion::free_spot(world, centre, radius);
    let member = world.spawn(kind, spot, |entity| entity.set(Some(Member { home: id })));
    world.get_mut::<Spawner>(id)?.members.push(member);
    Some(member)
}
