//! Watches which entities change together.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::EntityId;

use super::is_player;
use crate::door::Extras;
use crate::limits::WATCHED_STEPS_MAX;
use crate::travel::Lot;
use crate::{Entity, World};

/// What a world has noted since it was last asked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    /// How many steps are open. Those within another are part of it.
    depth: u32,
    /// The entities that the open step has touched, as they were before it.
    before: BTreeMap<EntityId, Option<Arc<Entity>>>,
    /// Those that it has sent away with their player, who still has them.
    away: BTreeMap<EntityId, Arc<Entity>>,
    restored: Option<String>,
    pub(super) log: Vec<Entry>,
    pub(super) has_overflowed: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Step(Step),
    Left(String),
    Rollback { tick: u64, to: u64 },
    Crossing { has_left: bool, lots: Vec<Lot> },
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) tick: u64,
    pub(super) time: u64,
    /// The scope, if the step is itself a restore.
    pub(super) restored: Option<String>,
    pub(super) changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub(super) struct Change {
    pub(super) id: EntityId,
    pub(super) before: Option<Arc<Entity>>,
    pub(super) after: Option<Arc<Entity>>,
}

impl Change {
    pub(super) fn is_of_a_player(&self) -> bool {
        self.before.iter().chain(&self.after).any(|entity| is_player(entity))
    }

    /// The names of the mechanics' components that differ.
    pub(super) fn components(&self) -> impl Iterator<Item = &Arc<str>> {
        let [before, after] = [&self.before, &self.after].map(|entity| entity.as_deref().map_or(&[][..], Extras::of));
        let is_new = move |name| before.iter().all(|earlier| earlier.name != name);
        let changed = before.iter().filter(|earlier| !after.contains(earlier));
        changed.chain(after.iter().filter(move |later| is_new(Arc::clone(&later.name)))).map(|each| &each.name)
    }

    /// Whether it has appeared, gone or changed hands. Walking is done between steps, so a new place is a teleport.
    fn is_a_move(&self) -> bool {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return self.before != self.after };
        let is_placed_by_others = !is_player(after) && after.leader().is_none();
        (before.holder(), before.leader(), before.held()) != (after.holder(), after.leader(), after.held())
            || is_placed_by_others && before.position != after.position
    }

    /// Whether anything differs that could have been traded for something. Health and what a brain is doing are left
    /// out, or every blow would tie two fighters together. A family's parts refer to each other, so they count.
    fn matters(&self) -> bool {
        let differs_otherwise = |before: &Entity, after: &Entity| {
            let is_in_a_family = after.parent.is_some() || !before.children.is_empty() || !after.children.is_empty();
            before.tags != after.tags
                || !Extras::have_same_timers(before, after)
                || is_in_a_family && (&before.parts, &before.children) != (&after.parts, &after.children)
        };
        let both = self.before.as_ref().zip(self.after.as_ref()).filter(|_| !self.is_of_a_player());
        self.is_a_move()
            || self.components().next().is_some()
            || both.is_some_and(|(before, after)| differs_otherwise(before, after))
    }
}

impl Step {
    /// Most steps change one thing where it stands, which ties nothing to anything.
    fn is_worth_keeping(&self) -> bool {
        match &self.changes[..] {
            [] => false,
            [only] if self.restored.is_none() => {
                only.is_a_move() || only.is_of_a_player() && only.components().count() > 1
            }
            _ => true,
        }
    }
}

impl Watch {
    fn push(&mut self, entry: Entry) {
        self.has_overflowed |= self.log.len() >= WATCHED_STEPS_MAX;
        if !self.has_overflowed {
            self.log.push(entry);
        }
    }

    /// The entity is about to be packed away with its player.
    pub(crate) fn note_leaving(&mut self, entity: &Arc<Entity>) {
        self.away.insert(entity.id, Arc::clone(entity));
        if let Some(name) = entity.player_name() {
            self.push(Entry::Left(name.to_owned()));
        }
    }

    /// The entity is about to come back with its player, and so is not new.
    pub(crate) fn note_returning(&mut self, entity: &Arc<Entity>) {
        self.before.insert(entity.id, Some(Arc::clone(entity)));
    }

    pub(crate) fn note_rollback(&mut self, tick: u64, to: u64) {
        self.push(Entry::Rollback { tick, to });
    }

    /// These things have left for another world, or come from one.
    pub(crate) fn note_crossing(&mut self, has_left: bool, lots: Vec<Lot>) {
        self.push(Entry::Crossing { has_left, lots });
    }

    pub(super) fn note_restore(&mut self, scope: &str) {
        self.restored = Some(scope.to_owned());
    }
}

impl World {
    /// Starts or stops noting the steps that a [`RestorePlan`](super::RestorePlan) follows. Call it between ticks.
    #[doc(hidden)]
    pub fn watch_steps(&mut self, on: bool) {
        self.calls.watch = on.then(Box::default);
    }

    #[inline]
    pub(crate) fn open_step(&mut self) {
        if let Some(watch) = &mut self.calls.watch {
            watch.depth += 1;
        }
    }

    /// The entity is about to change.
    #[inline]
    pub(crate) fn note_for_step(&mut self, id: EntityId) {
        if let Some(watch) = self.calls.watch.as_mut().filter(|watch| watch.depth > 0) {
            watch.before.entry(id).or_insert_with(|| self.entities.get(id).cloned());
        }
    }

    #[inline]
    pub(crate) fn close_step(&mut self) {
        self.settle_stacks();
        if self.calls.watch.is_some() {
            self.close_watched_step();
        }
    }

    fn close_watched_step(&mut self) {
        let Some(watch) = &mut self.calls.watch else { return };
        watch.depth -= 1;
        if watch.depth > 0 {
            return;
        }
        let (mut away, restored) = (std::mem::take(&mut watch.away), watch.restored.take());
        let changes = std::mem::take(&mut watch.before).into_iter().map(|(id, before)| {
            let after = self.entities.get(id).cloned().or_else(|| away.remove(&id));
            Change { id, before, after }
        });
        let counts =
            |change: &Change| if restored.is_some() { change.before != change.after } else { change.matters() };
        let changes = changes.filter(counts).collect();
        let step = Step { tick: self.state.tick, time: self.state.time, restored, changes };
        if step.is_worth_keeping() {
            watch.push(Entry::Step(step));
        }
    }
}
