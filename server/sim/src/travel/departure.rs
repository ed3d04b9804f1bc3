//! Takes out what has left for another world, wherever it is in this one. No mechanic is told, as a listener that drops
//! loot would double it.

use std::collections::BTreeSet;

use coldflame_protocol::{EntityId, Position, RemovalCause};

use super::lots::{self, Lot, LotSet};
use super::stacks::COUNT;
use crate::mechanics::{followers, players, spawner};
use crate::{Entity, World};

impl World {
    /// Takes out the character and these things. In a world that has gone back, the character may have others, which
    /// stay behind, and these may be anywhere. Gives the character's place.
    pub(super) fn depart(&mut self, name: &str, lots: &[Lot]) -> Option<Position> {
        let mut gone = LotSet::from(lots);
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
        if gone.len() > 0 {
            self.strip_everywhere(&gone);
        }
        character.map(|character| character.position)
    }

    fn strip_everywhere(&mut self, gone: &LotSet) {
        let is_concerned = |entity: &Entity| entity.parts.player.is_none() && gone.has_any_of(&self.lots_of(entity));
        let mut ids = Vec::from_iter(self.entities.iter().filter(|each| is_concerned(each)).map(|each| each.id));
        let mut owners = BTreeSet::new();
        for (name, luggage) in &self.state.luggage {
            for thing in luggage.iter().filter(|thing| is_concerned(thing)) {
                ids.push(thing.id);
                owners.insert(name.clone());
            }
        }
        let visitors =
            Vec::from_iter(owners.into_iter().filter_map(|name| Some((players::unpack(self, &name)?, name))));
        ids.into_iter().for_each(|id| drop(self.strip(id, gone)));
        visitors.into_iter().for_each(|(id, name)| _ = players::pack(self, name, id));
    }

    /// Of what a restore has put back, takes out again whatever is in another world, or has come back from one.
    pub(crate) fn strip_restored(&mut self, restored: &[EntityId], gone: &[Lot]) {
        if self.linked_as().is_none() {
            return;
        }
        let (mut taken, mut claimed, put_back) = (LotSet::from(gone), LotSet::default(), BTreeSet::from_iter(restored));
        restored.iter().filter_map(|id| self.entity(*id)).for_each(|entity| claimed.insert(&self.lots_of(entity)));
        let others = self.entities.iter().chain(self.state.away()).filter(|each| !put_back.contains(&each.id));
        others
            .map(|entity| self.lots_of(entity))
            .filter(|lots| claimed.has_any_of(lots))
            .for_each(|lots| taken.insert(&lots));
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
    fn strip(&mut self, id: EntityId, gone: &LotSet) -> Vec<Lot> {
        let Some(entity) = self.entity(id) else { return Vec::new() };
        let (had, count) = (self.lots_of(entity), self.count_of(entity));
        let left = gone.lacking(&had);
        let lost = lots::total(&had).saturating_sub(lots::total(&left));
        if left.is_empty() {
            self.erase(id);
        } else if lost > 0 {
            let noted = self.calls.stacks.len();
            count.map(|count| self.write_field(id, COUNT.0, COUNT.1, (count - lost as f64).into()));
            self.calls.stacks.truncate(noted);
            self.set_lots(id, left);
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
