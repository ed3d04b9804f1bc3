//! Takes out what has left for another world, wherever it is in this one. No mechanic is told of a removal, as a
//! listener that drops loot would double it.

use std::collections::BTreeSet;

use coldflame_protocol::{EntityId, Position, RemovalCause};

use super::materials::{Batch, Material};
use super::party::Party;
use super::serials::{self, SerialRange, SerialSet};
use super::stacks::{COUNT, stack_limit};
use crate::door::RECOUNT;
use crate::limits::ENTITIES_MAX;
use crate::mechanics::{followers, players, spawner};
use crate::{Entity, World};

impl World {
    /// Takes out the character and these things. In a world that has gone back, the character may have others, which
    /// stay behind, and these may be anywhere. Gives the character's place.
    pub(super) fn depart(&mut self, name: &str, travellers: &Party) -> Option<Position> {
        let mut gone = SerialSet::from(&travellers.serials()[..]);
        let character = self.account(name).or_else(|| players::unpack(self, name));
        let character = character.and_then(|id| self.entities.get(id).cloned());
        if let Some(character) = &character {
            let team = Vec::from_iter(self.followers(character).map(Entity::id));
            let carriers = team.iter().chain([&character.id]).filter_map(|id| self.entity(*id));
            let party = Vec::from_iter(carriers.flat_map(|carrier| self.with_contents(carrier)).map(Entity::id));
            for id in party.into_iter().rev().filter(|id| *id != character.id) {
                let had = self.strip(id, &gone);
                gone.remove(&had);
            }
            self.erase(character.id);
            team.into_iter().for_each(|id| followers::dismiss(self, id));
        }
        if !gone.is_empty() {
            strip_everywhere(self, &mut gone);
        }
        if !gone.is_empty() && self.rules().travel.follow_materials {
            strip_other_forms(self, gone, &Vec::from_iter(travellers.members.iter().flat_map(Batch::of)));
        }
        character.map(|character| character.position)
    }

    /// For a restore that did not count units: takes out again whatever it has put back that is in another world, or
    /// has come back from one.
    pub(crate) fn strip_restored(&mut self, restored: &[EntityId], gone: &[SerialRange]) {
        if self.linked_as().is_none() {
            return;
        }
        let (mut taken, mut claimed, put_back) =
            (SerialSet::from(gone), SerialSet::default(), BTreeSet::from_iter(restored));
        restored.iter().filter_map(|id| self.entity(*id)).for_each(|entity| claimed.insert(&self.serials_of(entity)));
        let others = self.entities.iter().chain(self.state.away()).filter(|each| !put_back.contains(&each.id));
        others
            .map(|entity| self.serials_of(entity))
            .filter(|serials| claimed.has_any_of(serials))
            .for_each(|serials| taken.insert(&serials));
        let characters =
            BTreeSet::from_iter(self.players().chain(self.state.absent.values().map(AsRef::as_ref)).map(Entity::id));
        // Of two copies, the one that has come back is kept.
        for &id in restored.iter().rev().filter(|id| !characters.contains(id)) {
            let had = self.strip(id, &taken);
            taken.insert(&had);
            if self.entity(id).and_then(Entity::leader).is_some_and(|leader| !characters.contains(&leader)) {
                followers::dismiss(self, id);
            }
        }
    }

    /// Takes from a stack the units that have gone, and ends a thing of which nothing is left. Gives what it had.
    fn strip(&mut self, id: EntityId, gone: &SerialSet) -> Vec<SerialRange> {
        let Some(entity) = self.entity(id) else { return Vec::new() };
        let (had, count) = (self.serials_of(entity), self.count_of(entity));
        let left = gone.lacking(&had);
        let lost = serials::total(&had).saturating_sub(serials::total(&left));
        if left.is_empty() {
            self.erase(id);
        } else if lost > 0 {
            let noted = self.calls.stacks.len();
            count.map(|count| self.write_field(id, COUNT.0, COUNT.1, (count - lost as f64).into()));
            self.calls.stacks.truncate(noted);
            self.set_serials(id, left);
        }
        had
    }

    /// What it still holds is put on the ground.
    fn erase(&mut self, id: EntityId) {
        let Some((entity, place)) = self.entities.get(id).cloned().zip(self.carrier(id).map(Entity::position)) else {
            return;
        };
        entity.held().iter().for_each(|held| self.relocate(*held, None, place));
        spawner::leave_home(self, id);
        self.take_out(id, RemovalCause::Removed);
        self.let_go_of(&entity);
    }
}

/// Takes out each of these units that is anywhere in the world, and leaves in `gone` those that are not.
fn strip_everywhere(world: &mut World, gone: &mut SerialSet) {
    let mut found = Vec::new();
    let is_concerned = |world: &World, entity: &Entity| gone.has_any_of(&world.serials_of(entity));
    visit(world, is_concerned, |world, id| found.extend(world.strip(id, gone)));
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
        Batch::of(entity).iter().any(|batch| is_affected(batch, &world.serials_of(entity)))
    };
    visit(world, is_concerned, |world, id| {
        let Some(entity) = world.entities.get(id).cloned() else { return };
        let serials = world.serials_of(&entity);
        for batch in Batch::of(&entity).iter().filter(|batch| is_affected(batch, &serials)) {
            for Material { prefab, serials } in batch.materials_only_in(&serials) {
                put_beside(world, id, &prefab, gone.lacking(&serials));
            }
            world.strip(id, &SerialSet::from(&[batch.made][..]));
        }
    });
}

/// Changes each thing that is concerned, though its player may be away, and then has its holder count anew.
fn visit(
    world: &mut World,
    is_concerned: impl Fn(&World, &Entity) -> bool,
    mut change: impl FnMut(&mut World, EntityId),
) {
    let things = world.entities.iter().filter(|each| each.parts.player.is_none() && is_concerned(world, each));
    let mut ids = Vec::from_iter(things.map(|thing| thing.id));
    let mut owners = BTreeSet::new();
    for (name, things) in &world.state.luggage {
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
    if world.rules().travel.follow_materials {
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
    let (Some(prefab), Some(place)) = (world.prefab_named(prefab), world.carrier(thing).map(Entity::position)) else {
        return;
    };
    let (holder, noted) = (world.entity(thing).and_then(Entity::holder), world.calls.stacks.len());
    while !serials.is_empty() && world.entity_count() < ENTITIES_MAX {
        let (id, mut own) = (world.spawn(prefab, place), Vec::new());
        let limit = world.entity(id).and_then(|entity| Some((world.count_of(entity)?, stack_limit(world, entity))));
        serials::transfer(limit.map_or(1, |(_, limit)| limit), &mut serials, &mut own);
        if limit.is_some() {
            world.write_field(id, COUNT.0, COUNT.1, (serials::total(&own) as f64).into()).ok();
        }
        world.set_serials(id, own);
        // It stays on the ground if the holder is full.
        if let Some(holder) = holder {
            world.hand_over(id, holder).ok();
        }
    }
    world.calls.stacks.truncate(noted);
}
