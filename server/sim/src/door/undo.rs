//! The log by which a mechanic's call is undone.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Value};

use super::Extras;
use crate::mechanics::corpses::CorpseManager;
use crate::random::Random;
use crate::{Entity, World};

/// What puts one change right.
#[derive(Clone, Debug)]
pub(super) enum Undo {
    /// The entity as it was, if it was.
    Entity(EntityId, Option<Arc<Entity>>),
    WorldExtras(Arc<Extras>),
    CorpseManager(CorpseManager),
    Field {
        id: EntityId,
        component: usize,
        field: usize,
        before: Value,
    },
    /// The entity's last timer is new.
    Timer(EntityId),
}

/// A point that the world can go back to. What is cheap to copy is here rather than in the log.
pub(super) struct Savepoint {
    log_start: usize,
    outer_log_start: Option<usize>,
    last_id: u64,
    next_order: u64,
    random: Random,
    /// The lengths of the table of tags, and of this tick's removals, events, notices, history and queued events.
    lengths: [usize; 6],
    /// Those of the noted stacks, the wishes to travel and the outbox.
    linked_lengths: [usize; 3],
}

impl World {
    /// Notes an entity, or the world's extras, that is about to change.
    #[inline]
    pub(crate) fn remember(&mut self, id: EntityId) {
        self.note_for_step(id);
        let Some(start) = self.calls.log_start else { return };
        match self.calls.log[start..].last() {
            Some(Undo::Entity(last, _)) if *last == id => {}
            _ if id == EntityId::WORLD => self.calls.log.push(Undo::WorldExtras(Arc::clone(&self.state.extras))),
            _ => self.calls.log.push(Undo::Entity(id, self.entities.get(id).cloned())),
        }
    }

    pub(crate) fn corpse_manager_mut(&mut self) -> &mut CorpseManager {
        if self.calls.is_undoable() {
            self.calls.record(Undo::CorpseManager(self.state.corpse_manager.clone()));
        }
        &mut self.state.corpse_manager
    }

    #[inline]
    pub(super) fn begin(&mut self) -> Savepoint {
        let (state, changes, calls) = (&self.state, &self.changes, &mut self.calls);
        let (tags, history, queued) = (state.tag_names.all().len(), changes.history.len(), calls.queued.len());
        Savepoint {
            log_start: calls.log.len(),
            outer_log_start: calls.log_start.replace(calls.log.len()),
            last_id: state.last_id,
            next_order: state.next_order,
            random: state.random.clone(),
            lengths: [tags, changes.removed.len(), changes.events.len(), changes.notices.len(), history, queued],
            linked_lengths: [calls.stacks.len(), changes.wishes.len(), state.link.outbox.len()],
        }
    }

    #[inline]
    pub(super) fn commit(&mut self, savepoint: Savepoint) {
        self.calls.log_start = savepoint.outer_log_start;
        if savepoint.outer_log_start.is_none() {
            self.calls.log.clear();
        }
    }

    pub(super) fn undo(&mut self, savepoint: Savepoint) {
        let Savepoint { log_start, outer_log_start, last_id, next_order, random, lengths, linked_lengths } = savepoint;
        self.calls.log_start = None;
        for undo in self.calls.log.split_off(log_start).into_iter().rev() {
            self.put_right(undo);
        }
        self.calls.log_start = outer_log_start;
        (self.state.last_id, self.state.next_order, self.state.random) = (last_id, next_order, random);
        let [tags, removed, events, notices, history, queued] = lengths;
        self.state.tag_names.truncate(tags);
        self.changes.removed.truncate(removed);
        self.changes.events.truncate(events);
        self.changes.notices.truncate(notices);
        self.changes.history.truncate(history);
        self.calls.queued.truncate(queued);
        let [stacks, wishes, letters] = linked_lengths;
        self.calls.stacks.truncate(stacks);
        self.changes.wishes.truncate(wishes);
        self.state.link.outbox.truncate(letters);
    }

    fn put_right(&mut self, undo: Undo) {
        match undo {
            Undo::Entity(id, before) => {
                self.withdraw(id);
                before.into_iter().for_each(|entity| self.insert(entity));
            }
            Undo::WorldExtras(before) => {
                self.state.extras.leave_index(EntityId::WORLD, &mut self.index);
                before.enter_index(EntityId::WORLD, &mut self.index);
                self.state.extras = before;
            }
            Undo::CorpseManager(before) => self.state.corpse_manager = before,
            Undo::Field { id, component, field, before } => {
                if let Some(extras) = self.extras_unrecorded(id) {
                    extras.components[component].fields[field].value = before;
                }
            }
            Undo::Timer(id) => {
                let timer = self.extras_unrecorded(id).and_then(|extras| extras.timers.pop());
                timer.into_iter().for_each(|timer| timer.leave_index(&mut self.index));
            }
        }
    }
}
