//! Watches which entities change together.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Position};

use super::is_player;
use crate::door::Extras;
use crate::limits::{HOLDING_DEPTH_MAX, WATCHED_STEPS_MAX};
use crate::save::saved;
use crate::travel::{Material, SerialRange};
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
    cause: Cause,
    used_up: Vec<Material>,
    last: StepId,
    pub(super) log: Vec<Entry>,
    pub(super) has_overflowed: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Step(Step),
    Left(String),
    Rollback { tick: u64, to: u64 },
}

/// Names a step, the same in every replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StepId {
    pub(super) tick: u64,
    pub(super) number: u32,
    /// It stands only for the tools that wore out in the step.
    pub(super) is_wear: bool,
}

saved!(StepId { 1: tick, 2: number, 3: is_wear });

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Cause {
    #[default]
    Play,
    /// What it takes out is in another world.
    Departure,
    /// The entities after `last_id` have come from another world.
    Arrival {
        last_id: u64,
    },
    Restore {
        scope: String,
        tick: u64,
        undone: Option<Vec<StepId>>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) id: StepId,
    pub(super) cause: Cause,
    pub(super) changes: Vec<Change>,
    /// In a linked world, the units that it used up and made nothing from.
    pub(super) used_up: Vec<Material>,
}

#[derive(Clone, Debug)]
pub(super) struct Change {
    pub(super) id: EntityId,
    pub(super) before: Option<Version>,
    pub(super) after: Option<Version>,
}

/// An entity as it was at some time.
#[derive(Clone, Debug)]
pub(super) struct Version {
    pub(super) entity: Arc<Entity>,
    /// Set if it is a stack.
    pub(super) count: Option<u64>,
    /// The player who is, carries or leads it.
    pub(super) owner: Option<EntityId>,
    /// Where it, or whatever carries it, stands.
    pub(super) position: Position,
    /// The world time that its timers count from.
    pub(super) time: u64,
    /// Only of what crosses between worlds.
    pub(super) serials: Vec<SerialRange>,
}

impl Version {
    /// `find` gives the other entities of that time.
    pub(super) fn new<'a>(
        world: &World,
        entity: &'a Arc<Entity>,
        find: impl Fn(EntityId) -> Option<&'a Entity>,
    ) -> Self {
        let holders = std::iter::successors(Some(&**entity), |held| find(held.holder()?));
        let carrier = holders.take(HOLDING_DEPTH_MAX + 1).last().unwrap_or(entity);
        Self {
            entity: Arc::clone(entity),
            count: world.count_of(entity).map(|count| count as u64),
            owner: owner(carrier),
            position: carrier.position,
            time: world.time(),
            serials: Vec::new(),
        }
    }

    /// Whatever is no stack is one unit.
    pub(super) fn units(&self) -> u64 {
        self.count.unwrap_or(1)
    }
}

impl Change {
    pub(super) fn both(&self) -> Option<(&Version, &Version)> {
        self.before.as_ref().zip(self.after.as_ref())
    }
}

/// The player who is or leads something that stands on the ground.
pub(super) fn owner(carrier: &Entity) -> Option<EntityId> {
    if is_player(carrier) { Some(carrier.id) } else { carrier.leader() }
}

/// Whether it has changed hands. Walking is done between steps, so a new place is a teleport.
pub(super) fn has_moved(before: &Entity, after: &Entity) -> bool {
    let is_placed_by_others = !is_player(after) && after.leader().is_none();
    (before.holder(), before.leader()) != (after.holder(), after.leader())
        || is_placed_by_others && before.position != after.position
}

/// The names of the mechanics' components that differ.
pub(super) fn changed_components<'a>(before: &'a Entity, after: &'a Entity) -> impl Iterator<Item = &'a Arc<str>> {
    let (before, after) = (Extras::of(before), Extras::of(after));
    let changed = before.iter().filter(|earlier| !after.contains(earlier));
    let added = after.iter().filter(|later| before.iter().all(|earlier| earlier.name != later.name));
    changed.chain(added).map(|component| &component.name)
}

/// Whether any state differs that could have been traded for something. Health and what a brain is doing are left
/// out, or every blow would tie two fighters together. A family's parts refer to each other, so they count.
pub(super) fn has_other_state(before: &Entity, after: &Entity) -> bool {
    if changed_components(before, after).next().is_some() {
        return true;
    }
    let is_in_a_family = after.parent.is_some() || !before.children.is_empty() || !after.children.is_empty();
    !is_player(after)
        && (before.tags != after.tags
            || !Extras::have_same_timers(before, after)
            || is_in_a_family && (&before.parts, &before.children) != (&after.parts, &after.children))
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

    /// The entity is about to come back with its player, and so is not new, unless it comes from another world.
    pub(crate) fn note_returning(&mut self, entity: &Arc<Entity>) {
        self.away.remove(&entity.id);
        if !matches!(self.cause, Cause::Arrival { last_id } if entity.id.0 > last_id) {
            self.before.entry(entity.id).or_insert_with(|| Some(Arc::clone(entity)));
        }
    }

    pub(crate) fn note_rollback(&mut self, tick: u64, to: u64) {
        self.push(Entry::Rollback { tick, to });
    }

    pub(crate) fn note_cause(&mut self, cause: Cause) {
        self.cause = cause;
    }

    pub(crate) fn note_used_up(&mut self, materials: Vec<Material>) {
        if self.depth > 0 {
            self.used_up.extend(materials);
        }
    }

    fn close(&mut self, world: &World) {
        let (before, away) = (std::mem::take(&mut self.before), std::mem::take(&mut self.away));
        let (cause, used_up) = (std::mem::take(&mut self.cause), std::mem::take(&mut self.used_up));
        let now = |id| world.entities.get(id).or_else(|| away.get(&id));
        let then = |id| before.get(&id).map_or_else(|| now(id), Option::as_ref);
        let differs = |id: &EntityId| match (then(*id), now(*id)) {
            (Some(then), Some(now)) => has_moved(then, now) || has_other_state(then, now),
            (then, now) => then.is_some() || now.is_some(),
        };
        let ids = Vec::from_iter(before.keys().copied().filter(differs));
        // Most steps change one thing where it stands, which ties nothing to anything.
        let stands = |(then, now): (&Arc<Entity>, &Arc<Entity>)| {
            !has_moved(then, now) && world.count_of(then) == world.count_of(now)
        };
        if ids.is_empty() || ids.len() == 1 && then(ids[0]).zip(now(ids[0])).is_some_and(stands) {
            return;
        }
        let mut changes = Vec::new();
        for id in ids {
            let mut before = then(id).map(|entity| Version::new(world, entity, |id| then(id).map(Arc::as_ref)));
            let mut after = now(id).map(|entity| Version::new(world, entity, |id| now(id).map(Arc::as_ref)));
            if matches!(cause, Cause::Departure | Cause::Arrival { .. }) {
                before.iter_mut().chain(&mut after).for_each(|each| each.serials = world.serials_of(&each.entity));
            }
            changes.push(Change { id, before, after });
        }
        let number = if self.last.tick == world.tick() { self.last.number + 1 } else { 1 };
        self.last = StepId { tick: world.tick(), number, is_wear: false };
        self.push(Entry::Step(Step { id: self.last, cause, changes, used_up }));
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
        if let Some(mut watch) = self.calls.watch.take() {
            watch.depth -= 1;
            if watch.depth == 0 {
                watch.close(self);
            }
            self.calls.watch = Some(watch);
        }
    }
}
