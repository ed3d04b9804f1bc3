//! Takes out what has left for another world, wherever it is in this one. No mechanic is told of a removal, as a
//! listener that drops loot would double it.

use std::collections::BTreeSet;

use coldflame_protocol::{EntityId, RemovalCause};

use super::party::Party;
use crate::limits::ENTITIES_MAX;
use crate::state::{Batch, Entity, Location, Material, SerialRange, SerialSet, serials};
use crate::world::mechanic::{End, Moment};
use crate::world::stacks::{count_of, follows_materials, serials_of, set_count, set_serials, stack_limit};
use crate::world::{RECOUNT, World, holding, players};

/// Takes out the character and these things. In a world that has gone back, the character may have others, which
/// stay behind, and these may be anywhere. Gives the character's place.
pub(super) fn depart(world: &mut World, name: &str, travellers: &Party) -> Option<Location> {
    let mut gone = SerialSet::from(&travellers.serials()[..]);
    let character = world.account(name).or_else(|| players::unpack(world, name));
    let character = character.and_then(|id| world.table().get(id).cloned());
    if let Some(character) = &character {
        let team = world.companions_of(character);
        let carriers = team.iter().chain([&character.id]).filter_map(|id| world.entity(*id));
        let party = Vec::from_iter(carriers.flat_map(|carrier| holding::with_contents(world, carrier)).map(Entity::id));
        for id in party.into_iter().rev().filter(|id| *id != character.id) {
            let had = strip(world, id, &gone);
            gone.remove(&had);
        }
        erase(world, character.id);
        team.into_iter().for_each(|id| world.react(id, Moment::Abandoned));
    }
    if !gone.is_empty() {
        strip_everywhere(world, &mut gone);
    }
    if !gone.is_empty() && follows_materials(world) {
        strip_other_forms(world, gone, &Vec::from_iter(travellers.members.iter().flat_map(Batch::of)));
    }
    character.map(|character| character.location())
}

/// For a restore that did not count units: takes out again whatever it has put back that is in another world, or
/// has come back from one.
pub(crate) fn strip_restored(world: &mut World, restored: &[EntityId], gone: &[SerialRange]) {
    if world.linked_as().is_none() {
        return;
    }
    let (mut taken, mut claimed, put_back) =
        (SerialSet::from(gone), SerialSet::default(), BTreeSet::from_iter(restored));
    restored.iter().filter_map(|id| world.entity(*id)).for_each(|entity| claimed.insert(&serials_of(world, entity)));
    let others = world.table().iter().chain(world.state().away()).filter(|each| !put_back.contains(&each.id));
    others
        .map(|entity| serials_of(world, entity))
        .filter(|serials| claimed.has_any_of(serials))
        .for_each(|serials| taken.insert(&serials));
    let characters =
        BTreeSet::from_iter(world.players().chain(world.state().absent.values().map(AsRef::as_ref)).map(Entity::id));
    // Of two copies, the one that has come back is kept.
    for &id in restored.iter().rev().filter(|id| !characters.contains(id)) {
        let had = strip(world, id, &taken);
        taken.insert(&had);
        if world
            .entity(id)
            .and_then(|entity| world.leader_of(entity))
            .is_some_and(|leader| !characters.contains(&leader))
        {
            world.react(id, Moment::Abandoned);
        }
    }
}

/// Takes from a stack the units that have gone, and ends a thing of which nothing is left. Gives what it had.
fn strip(world: &mut World, id: EntityId, gone: &SerialSet) -> Vec<SerialRange> {
    let Some(entity) = world.entity(id) else { return Vec::new() };
    let (had, count) = (serials_of(world, entity), count_of(world, entity));
    let left = gone.lacking(&had);
    let lost = serials::total(&had).saturating_sub(serials::total(&left));
    if left.is_empty() {
        erase(world, id);
    } else if lost > 0 {
        set_count(world, id, count.unwrap_or_default() - lost as f64);
        set_serials(world, id, left);
    }
    had
}

/// What it still holds is put on the ground.
fn erase(world: &mut World, id: EntityId) {
    let Some((entity, place)) = world.table().get(id).cloned().zip(world.carrier(id).map(Entity::location)) else {
        return;
    };
    entity.held().iter().for_each(|held| holding::relocate(world, *held, None, place));
    world.take_out(id, RemovalCause::Removed);
    world.react_to_end(&entity, End::Departed);
    holding::let_go_of(world, &entity);
}

/// Takes out each of these units that is anywhere in the world, and leaves in `gone` those that are not.
fn strip_everywhere(world: &mut World, gone: &mut SerialSet) {
    let mut found = Vec::new();
    let is_concerned = |world: &World, entity: &Entity| gone.has_any_of(&serials_of(world, entity));
    visit(world, is_concerned, |world, id| found.extend(strip(world, id, gone)));
    gone.remove(&found);
}

/// What has left is not here as it was then. It may be here as its materials, or as something else made from those.
fn strip_other_forms(world: &mut World, mut gone: SerialSet, batches: &[&Batch]) {
    let sources = Vec::from_iter(batches.iter().flat_map(|batch| &batch.sources));
    for generation in [batches].into_iter().chain(sources.chunks(1)) {
        let shares = generation.iter().flat_map(|batch| batch.materials_in(&gone.among(&[batch.made])));
        let shares = Vec::from_iter(shares.flat_map(|material| material.serials));
        if !shares.is_empty() {
            gone.insert(&shares);
            strip_everywhere(world, &mut gone);
        }
    }
    let is_affected = |batch: &Batch, serials: &[SerialRange]| {
        // Others of its own batch may share a material with what has left, and are no doubles of it.
        let materials = batch.materials_in(serials);
        let is_kin = !batch.is_even() && batches.iter().chain(&sources).any(|other| other.made == batch.made);
        !is_kin && materials.iter().any(|material| gone.has_any_of(&material.serials))
    };
    let is_concerned = |world: &World, entity: &Entity| {
        Batch::of(entity).iter().any(|batch| is_affected(batch, &serials_of(world, entity)))
    };
    visit(world, is_concerned, |world, id| {
        let Some(entity) = world.table().get(id).cloned() else { return };
        let serials = serials_of(world, &entity);
        for batch in Batch::of(&entity).iter().filter(|batch| is_affected(batch, &serials)) {
            for Material { prefab, serials } in batch.materials_only_in(&serials) {
                put_beside(world, id, &prefab, gone.lacking(&serials));
            }
            strip(world, id, &SerialSet::from(&[batch.made][..]));
        }
    });
}

/// Changes each thing that is concerned, though its player may be away, and then has its holder count anew.
fn visit(
    world: &mut World,
    is_concerned: impl Fn(&World, &Entity) -> bool,
    mut change: impl FnMut(&mut World, EntityId),
) {
    let things = world.table().iter().filter(|each| !each.is_player() && is_concerned(world, each));
    let mut ids = Vec::from_iter(things.map(|thing| thing.id));
    let mut owners = BTreeSet::new();
    for (name, things) in &world.state().held_by_absent {
        for thing in things.iter().filter(|thing| is_concerned(world, thing)) {
            ids.push(thing.id);
            owners.insert(name.clone());
        }
    }
    let visitors = Vec::from_iter(owners.into_iter().filter_map(|name| Some((players::unpack(world, &name)?, name))));
    let holders = BTreeSet::from_iter(ids.iter().filter_map(|id| world.entity(*id)?.holder()));
    for id in ids {
        change(world, id);
    }
    if follows_materials(world) {
        for holder in holders {
            world.notify(RECOUNT, holder, &[]);
        }
    }
    for (id, name) in visitors {
        players::pack(world, name, id);
    }
}

/// Brings a material back where the thing that was made from it is.
fn put_beside(world: &mut World, thing: EntityId, prefab: &str, mut serials: Vec<SerialRange>) {
    let (Some(prefab), Some(place)) = (world.prefab_named(prefab), world.carrier(thing).map(Entity::location)) else {
        return;
    };
    let (holder, noted) = (world.entity(thing).and_then(Entity::holder), world.outputs.stacks.len());
    while !serials.is_empty() && world.entity_count() < ENTITIES_MAX {
        let (id, mut own) = (world.spawn(prefab, place, |_| {}), Vec::new());
        let limit = world.entity(id).and_then(|entity| Some((count_of(world, entity)?, stack_limit(world, entity))));
        serials::transfer(limit.map_or(1, |(_, limit)| limit), &mut serials, &mut own);
        set_count(world, id, serials::total(&own) as f64);
        set_serials(world, id, own);
        // It stays on the ground if the holder is full.
        if let Some(holder) = holder {
            holding::hand_over(world, id, holder).ok();
        }
    }
    world.outputs.stacks.truncate(noted);
}
