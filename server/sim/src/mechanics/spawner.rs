//! Spawners, which keep a population level: a village's pigs, a den's hounds, a boat's crew.

use std::collections::BTreeSet;

use coldflame_protocol::{EntityId, RemovalCause};
use serde::Serialize;

use super::{Part, Timer, movement};
use crate::content::Prefab;
use crate::save::saved;
use crate::{Entity, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Spawner {
    members: Vec<EntityId>,
}

saved!(Spawner { 1: members });

impl Part for Spawner {
    fn create(prefab: &Prefab, world: &World) -> Option<Self> {
        (prefab.spawner.is_some() && world.is_living()).then(Self::default)
    }

    fn on_spawn(world: &mut World, id: EntityId) {
        while add_member(world, id).is_some() {}
    }

    fn on_wake(world: &mut World, id: EntityId) {
        schedule(world, id);
    }
}

/// Something that counts towards a spawner's number.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Member {
    home: EntityId,
}

saved!(Member { 1: home });

impl Part for Member {
    fn on_remove(&self, world: &mut World, entity: &Entity) {
        if let Some(spawner) = world.part_mut::<Spawner>(self.home) {
            spawner.members.retain(|member| *member != entity.id);
            schedule(world, self.home);
        }
    }
}

/// The entity no longer counts towards its spawner, which will replace it.
pub(crate) fn leave_home(world: &mut World, id: EntityId) {
    if let Some(entity) = world.entities.get(id).cloned()
        && let Some(member) = &entity.parts.member
    {
        member.on_remove(world, &entity);
        world.set_part::<Member>(id, None);
    }
}

/// The spawners that the entity is or belongs to, each with the members that it knows of.
pub(crate) fn memberships(entity: &Entity) -> impl Iterator<Item = (EntityId, Vec<EntityId>)> {
    let own = entity.parts.spawner.iter().map(|spawner| (entity.id, spawner.members.clone()));
    own.chain(entity.parts.member.iter().map(|member| (member.home, vec![entity.id])))
}

/// Lists a spawner's members anew after a restore. Those that had replaced the ones which came back are removed.
pub(crate) fn recount(world: &mut World, id: EntityId, mut candidates: BTreeSet<EntityId>) {
    let Some(spawner) = world.part::<Spawner>(id) else { return };
    candidates.extend(&spawner.members);
    candidates.retain(|member| world.part::<Member>(*member).is_some_and(|member| member.home == id));
    let wanted = world.prefab_of(id).and_then(|prefab| Some(prefab.spawner.as_ref()?.count.0 as usize));
    let mut members = Vec::from_iter(candidates);
    let surplus = members.split_off(wanted.unwrap_or(usize::MAX).min(members.len()));
    world.set_part(id, Some(Spawner { members }));
    surplus.into_iter().for_each(|member| world.remove(member, RemovalCause::Removed));
    schedule(world, id);
}

/// The vanish hook `take-crew`.
pub(crate) fn take_members(world: &mut World, id: EntityId, _: &[String]) {
    for member in world.part::<Spawner>(id).map(|spawner| spawner.members.clone()).unwrap_or_default() {
        world.remove(member, RemovalCause::Vanished);
    }
}

fn is_short(world: &World, id: EntityId) -> bool {
    let wanted = world.entity(id).and_then(|entity| world.prefab(entity).spawner.as_ref());
    wanted.zip(world.part::<Spawner>(id)).is_some_and(|(wanted, has)| has.members.len() < wanted.count.0 as usize)
}

fn schedule(world: &mut World, id: EntityId) {
    if is_short(world, id)
        && let Some(ticks) = world.prefab_of(id).and_then(|prefab| Some(prefab.spawner.as_ref()?.seconds.ticks()))
    {
        world.ensure_timer(id, Timer::Replenish, ticks);
    }
}

pub(super) fn replenish(world: &mut World, id: EntityId) {
    let Some(entity) = world.entity(id) else { return };
    if !(entity.asleep && world.prefab(entity).spawner.as_ref().is_some_and(|spawner| spawner.awake_only)) {
        add_member(world, id);
        schedule(world, id);
    }
}

fn add_member(world: &mut World, id: EntityId) -> Option<EntityId> {
    let (centre, prefab) = (world.entity(id)?.position, world.prefab_of(id)?);
    let spawner = prefab
        .spawner
        .as_ref()
        .filter(|spawner| is_short(world, id) && world.has_room_for(spawner.prefab.get_ref()))?;
    let kind = world.prefab_named(spawner.prefab.get_ref())?;
    let spot = movement::free_spot(world, centre, spawner.radius.get());
    let member = world.spawn_with(kind, spot, |entity| entity.parts.member = Some(Box::new(Member { home: id })));
    world.part_mut::<Spawner>(id)?.members.push(member);
    Some(member)
}
