//! Carries a restore out. No mechanic is told of an entity that it puts back or takes away, as a listener that drops
//! loot or hands out a gift would double it. Holders are told to count anew once all is in place.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::{EntityId, RemovalCause};

use super::{Cause, ComponentPatch, Patch, is_player};
use crate::limits::{ENTITIES_MAX, RESTORED_ENTITIES_MAX};
use crate::mechanics::{followers, players, safety, spawner};
use crate::travel::{self, Batch};
use crate::{Entity, World, door, save};

impl World {
    pub(crate) fn restore(&mut self, scope: &str, tick: u64, changes: &[u8]) -> Result<(), String> {
        let patch: Patch = save::decode(changes).map_err(|error| error.to_string())?;
        self.check_patch(&patch)?;
        let Patch { absent, entities, removed, components, gone, mut accounts } = patch;
        if let Some(watch) = &mut self.calls.watch {
            let undone = accounts.as_mut().and_then(|accounts| accounts.undone.take());
            watch.note_cause(Cause::Restore { scope: scope.to_owned(), tick, undone });
        }
        let ids = Vec::from_iter(entities.iter().map(|entity| entity.id));

        let visitors = Vec::from_iter(absent.iter().filter_map(|name| Some((name, players::unpack(self, name)?))));
        let mut holders = BTreeSet::from_iter(ids.iter().chain(&removed).filter_map(|id| self.entity(*id)?.holder()));
        if let Some(accounts) = &accounts {
            self.state.last_id += accounts.new_ids;
            ids.iter().chain(&removed).for_each(|id| self.note_stack(*id, false));
        }
        let mut populations = BTreeMap::new();
        for id in removed {
            self.replace(id, None, &mut populations);
        }
        for entity in entities {
            // Any other thing that comes back is known by what it was known by before.
            let is_made = self.count_of(&entity).is_some() || !Batch::of(&entity).is_empty();
            let (id, is_new) = (entity.id, self.entity(entity.id).is_none());
            self.replace(id, Some(Arc::unwrap_or_clone(entity)), &mut populations);
            if accounts.is_some() && is_new && is_made {
                self.note_stack(id, true);
            }
        }
        for ComponentPatch { player, name, state } in components {
            self.replace_component(player, &name, state);
        }
        for id in &ids {
            door::mend_holding(self, *id);
            followers::list_with_leader(self, *id);
            players::resume(self, *id);
        }
        if let Some(accounts) = accounts {
            travel::settle_restored(self, accounts.revived);
            for id in &ids {
                if self.entity(*id).is_some_and(is_player) {
                    safety::begin_after_restore(self, *id, visitors.iter().any(|(_, visitor)| visitor == id));
                }
                holders.extend(self.entity(*id).and_then(Entity::holder));
            }
            holders.extend(&ids);
            holders.into_iter().for_each(|holder| self.notify(door::RECOUNT, holder, &[]));
        } else {
            self.strip_restored(&ids, &gone);
        }
        for (home, members) in populations {
            spawner::recount(self, home, members);
        }
        for (name, id) in visitors {
            players::pack(self, name.clone(), id);
        }
        ids.into_iter().for_each(|id| followers::follow_or_wait(self, id));
        Ok(())
    }

    /// Notes, for each spawner that this concerns, all that may now be its members.
    fn replace(
        &mut self,
        id: EntityId,
        then: Option<Entity>,
        populations: &mut BTreeMap<EntityId, BTreeSet<EntityId>>,
    ) {
        let now = self.take_out(id, RemovalCause::Removed);
        for (home, members) in now.as_deref().into_iter().chain(&then).flat_map(spawner::memberships) {
            populations.entry(home).or_default().extend(members);
        }
        if let Some(now) = now.as_ref().filter(|now| then.as_ref().and_then(Entity::holder) != now.holder()) {
            self.let_go_of(now);
        }
        let Some(mut then) = then else { return };
        // The visit goes on: the client still walks the way that it asked, and sees what it was sent.
        if let Some(now) = now.filter(|now| is_player(now)) {
            (then.parts.player, then.parts.sight) = (now.parts.player.clone(), now.parts.sight.clone());
            (then.heading, then.stride, then.asleep) = (now.heading, None, now.asleep);
        }
        self.insert(Arc::new(then));
    }

    /// The bytes come from a journal, which is a file.
    fn check_patch(&self, patch: &Patch) -> Result<(), String> {
        let visitors = patch.absent.iter().filter_map(|name| self.state.absent.get(name));
        let characters = BTreeSet::from_iter(self.players().map(Entity::id).chain(visitors.map(|each| each.id)));
        let new_ids = patch.accounts.as_ref().map_or(0, |accounts| accounts.new_ids);
        let last_id = self.state.last_id.saturating_add(new_ids);
        let is_fit = |entity: &Arc<Entity>| {
            self.state.is_sound(entity, last_id) && is_player(entity) == characters.contains(&entity.id)
        };
        let is_possible = patch.entities.len() + patch.removed.len() <= RESTORED_ENTITIES_MAX
            && new_ids <= 2 * RESTORED_ENTITIES_MAX as u64
            && patch.entities.iter().all(is_fit)
            && patch.removed.iter().all(|id| !characters.contains(id))
            && patch.components.iter().all(|component| characters.contains(&component.player));
        if !is_possible {
            return Err("the restore does not fit this world".into());
        }
        let returning = patch.entities.iter().filter(|entity| self.entity(entity.id).is_none()).count();
        if returning > patch.removed.len() && self.entity_count() + returning > ENTITIES_MAX {
            return Err(format!("the world is full: it holds at most {ENTITIES_MAX} entities"));
        }
        Ok(())
    }
}
