//! Setting timers, and running those that are due.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use coldflame_protocol::EntityId;

use super::mechanic::{Failure, Hook, MechanicStatus, Occasion, Registry, calls};
use super::{World, steps};
use crate::limits::{RETRY_TICKS, TIMERS_PER_ENTITY_MAX};
use crate::state::{Entity, Pending, TimerKind, TimerName};
use crate::text::{quoted, suggestion};

/// A timer of a mechanic in Rust, which cannot fail.
#[derive(Clone, Copy, Debug)]
pub struct Timer {
    pub(crate) number: u32,
    pub(crate) name: &'static str,
    pub(crate) run: fn(&mut World, EntityId),
    pub(crate) travels: bool,
}

impl Timer {
    /// Saves know it by its number, so never change or reuse one.
    pub const fn new(number: u32, name: &'static str, run: fn(&mut World, EntityId)) -> Self {
        Self { number, name, run, travels: false }
    }

    /// It goes on running when its entity comes along to a linked world.
    pub const fn travelling(self) -> Self {
        Self { travels: true, ..self }
    }

    fn kind(self) -> TimerKind {
        TimerKind::Numbered(self.number)
    }
}

impl World {
    /// Sets a timer beside any of its kind that are running.
    pub fn add_timer(&mut self, id: EntityId, timer: Timer, ticks: u64) {
        let pending = self.pending(timer.kind(), ticks);
        let Some(entity) = self.store.entity_mut(id) else { return };
        self.index.timers.insert(id, &pending);
        entity.timers.reserve_exact(1);
        entity.timers.insert(entity.timers.partition_point(|other| !other.is_named()), pending);
        self.store.counters.next_order += 1;
    }

    /// Sets a timer, replacing one of its kind.
    pub fn restart_timer(&mut self, id: EntityId, timer: Timer, ticks: u64) {
        self.cancel_timer(id, timer);
        self.add_timer(id, timer, ticks);
    }

    /// Sets a timer unless one of its kind is running.
    pub fn ensure_timer(&mut self, id: EntityId, timer: Timer, ticks: u64) {
        if self.ticks_left(id, timer).is_none() {
            self.add_timer(id, timer, ticks);
        }
    }

    /// Cancels the entity's timers of that kind.
    pub fn cancel_timer(&mut self, id: EntityId, timer: Timer) {
        self.cancel_timers(id, |pending| pending.kind == timer.kind());
    }

    /// The ticks until the entity's next timer of that kind.
    pub fn ticks_left(&self, id: EntityId, timer: Timer) -> Option<u64> {
        self.ticks_until(id, |pending| pending.kind == timer.kind())
    }

    /// The entities on which it runs, but for the `spared` on which it was set last. The longest running is first.
    pub fn longest_running(&self, timer: Timer, spared: usize) -> Vec<EntityId> {
        let (kind, mut running) = (timer.kind(), Vec::new());
        if let excess @ 1.. = self.index.timers.count(&kind).saturating_sub(spared) {
            running.extend(self.index.timers.lane(&kind).map(|(id, pending)| (pending.order, id)));
            running.sort_unstable();
            running.truncate(excess);
        }
        running.into_iter().map(|(_, id)| id).collect()
    }

    pub(crate) fn add_named_timer(&mut self, id: EntityId, name: &str, ticks: u64) -> Result<(), String> {
        let timers = &self.subject(id)?.timers;
        let running = timers.len() - timers.partition_point(|timer| !timer.is_named());
        let Some(namesakes) = self.registry.timers.get(name) else {
            let hint = suggestion(name, self.registry.timers.keys().map(|name| &**name));
            return Err(format!("there is no timer {}{hint}", quoted(name)));
        };
        let fits = |component: &Arc<str>| self.has_component(id, component);
        let found = namesakes.iter().find(|(known, _)| known.component.as_ref().is_none_or(fits));
        let lacking = || format!("the timer {} is for a component that this entity lacks", quoted(name));
        let name = Arc::clone(&found.ok_or_else(lacking)?.0);
        if running >= TIMERS_PER_ENTITY_MAX {
            return Err(format!("an entity can have at most {TIMERS_PER_ENTITY_MAX} timers"));
        }
        self.push_timer(id, name, ticks);
        Ok(())
    }

    fn push_timer(&mut self, id: EntityId, name: Arc<TimerName>, ticks: u64) {
        if self.table().get_any(id).is_some() {
            let pending = self.pending(TimerKind::Named(name), ticks);
            self.store.counters.next_order += 1;
            self.index.timers.insert(id, &pending);
            self.store.push_timer(id, pending);
        }
    }

    fn pending(&self, kind: TimerKind, ticks: u64) -> Pending {
        Pending { kind, due: self.time() + ticks.max(1), order: self.store.counters.next_order }
    }

    pub(crate) fn cancel_timers(&mut self, id: EntityId, is_meant: impl Fn(&Pending) -> bool) {
        if self.ticks_until(id, &is_meant).is_some()
            && let Some(Entity { timers, .. }) = self.store.entity_mut(id)
        {
            for timer in timers.extract_if(.., |timer| is_meant(timer)) {
                self.index.timers.remove(&timer);
            }
        }
    }

    pub(crate) fn ticks_until(&self, id: EntityId, is_meant: impl Fn(&Pending) -> bool) -> Option<u64> {
        let meant = self.table().get_any(id)?.timers.iter().filter(|timer| is_meant(timer));
        meant.map(|timer| timer.due.saturating_sub(self.time())).min()
    }
}

/// What came of a timer that was due.
enum Turn {
    Taken,
    /// Its mechanic is away or off, so it waits.
    Dormant,
    /// This tick has no time left for its kind.
    PutOff,
}

/// Runs them by when they were due, and then by when they were set.
pub(crate) fn run_due(world: &mut World) {
    let first_due = |world: &World, kind: &TimerKind| {
        let (id, timer) = world.index.timers.lane(kind).next().filter(|(_, timer)| timer.due <= world.time())?;
        Some(Reverse((timer.is_named(), timer.due, timer.order, id, timer.kind)))
    };
    let mut lanes = BinaryHeap::from_iter(world.index.timers.kinds().filter_map(|kind| first_due(world, kind)));
    while let Some(next) = lanes.pop() {
        let Reverse((_, due, order, id, kind)) = next.clone();
        // Another timer may have cancelled it.
        if first_due(world, &kind) == Some(next) {
            let timer = Pending { kind: kind.clone(), due, order };
            let turn = match &kind {
                TimerKind::Numbered(number) => run_numbered(world, id, *number, &timer),
                TimerKind::Named(name) => run_named(world, id, name, timer, Occasion::Deferrable),
            };
            match turn {
                Turn::Taken => {}
                Turn::PutOff if world.source().is_first_revision() => return,
                Turn::Dormant | Turn::PutOff => continue,
            }
        }
        lanes.extend(first_due(world, &kind));
    }
    for (timer, ticks) in &Arc::clone(&world.registry).periods {
        let is_it = |pending: &Pending| pending.name().is_some_and(|own| own.name == timer.name);
        // A reload may have shortened its period.
        let is_too_far = |pending: &Pending| pending.name() == Some(timer) && pending.due > world.time() + ticks;
        if world.ticks_until(EntityId::WORLD, is_it).is_none()
            || world.ticks_until(EntityId::WORLD, is_too_far).is_some()
        {
            world.cancel_timers(EntityId::WORLD, is_it);
            world.push_timer(EntityId::WORLD, Arc::clone(timer), *ticks);
        }
    }
}

/// Takes the timer off its entity, and gives its place there.
fn take(world: &mut World, id: EntityId, timer: &Pending) -> Option<usize> {
    world.index.timers.remove(timer);
    let timers = &mut world.store.entity_mut(id)?.timers;
    timers.iter().position(|other| other == timer).inspect(|place| drop(timers.remove(*place)))
}

fn run_numbered(world: &mut World, id: EntityId, number: u32, timer: &Pending) -> Turn {
    let Some(&Timer { run, .. }) = world.index.active.timer(number) else { return Turn::Dormant };
    steps::open(world);
    if take(world, id, timer).is_some() {
        run(world, id);
        world.deliver_queued();
    }
    steps::close(world);
    Turn::Taken
}

fn handler_of<'a>(registry: &'a Registry, timer: &TimerName) -> Option<&'a Hook> {
    let mut namesakes = registry.timers.get(&timer.name)?.iter();
    namesakes.find(|(known, _)| known.component == timer.component).map(|(_, hook)| hook)
}

fn run_named(world: &mut World, id: EntityId, name: &TimerName, timer: Pending, occasion: Occasion) -> Turn {
    let registry = Arc::clone(&world.registry);
    let Some(hook) = handler_of(&registry, name).filter(|hook| world.index.is_on[hook.mechanic]) else {
        return Turn::Dormant;
    };
    steps::open(world);
    let place = take(world, id, &timer).filter(|_| world.applies(hook, id));
    let failure = place.and_then(|_| calls::call(world, hook, occasion, id, &[]).err());
    steps::close(world);
    match (failure, place) {
        (Some(Failure::Busy), Some(place)) => {
            if let Some(entity) = world.store.entity_mut(id) {
                world.index.timers.insert(id, &timer);
                entity.timers.insert(place, timer);
            }
            return Turn::PutOff;
        }
        // A listener's news would be stale by then.
        (Some(Failure::Fault(_)), _) if !world.source().is_first_revision() && !name.is_of_a_listener() => {
            let wait = RETRY_TICKS.start().saturating_mul(2u64.saturating_pow(name.failures)).min(*RETRY_TICKS.end());
            let failures = name.failures + u32::from(wait < *RETRY_TICKS.end());
            world.push_timer(id, Arc::new(TimerName { failures, ..name.clone() }), wait);
        }
        _ => {}
    }
    Turn::Taken
}

/// Has the timers that have failed run in the next tick, as if they never had.
pub(crate) fn retry_now(world: &mut World) {
    let queue = &world.index.timers;
    let mut failed = Vec::from_iter(queue.kinds().filter(|kind| kind.has_failed()).flat_map(|kind| queue.lane(kind)));
    failed.sort_by_key(|(_, timer)| timer.order);
    for (id, timer) in failed {
        if let Some(name) = take(world, id, &timer).and(timer.name()) {
            world.push_timer(id, Arc::new(TimerName { failures: 0, ..name.clone() }), 1);
        }
    }
}

/// Has a listener that the tick has no time for hear of its event later.
pub(super) fn put_off_listener(world: &mut World, id: EntityId, timer: &Arc<TimerName>) {
    // One that is slowed for failing may still be waiting from the last time.
    if world.ticks_until(id, |pending| pending.name() == Some(timer)).is_none() {
        world.push_timer(id, Arc::clone(timer), 1);
    }
}

/// Calls the entity's listeners that were put off, so that they hear of things in order.
pub(super) fn catch_up_listeners(world: &mut World, id: EntityId) {
    let timers = world.entity(id).into_iter().flat_map(|entity| &entity.timers);
    for timer in Vec::from_iter(timers.filter(|timer| timer.name().is_some_and(TimerName::is_of_a_listener)).cloned()) {
        if let TimerKind::Named(name) = timer.kind.clone() {
            run_named(world, id, &name, timer, Occasion::Immediate);
        }
    }
}

/// Fills in the timers that wait, of the mechanic at that place.
pub(crate) fn count_waiting(world: &World, place: usize, status: &mut MechanicStatus) {
    for kind in world.index.timers.kinds() {
        let TimerKind::Named(name) = kind else { continue };
        if !status.is_on || handler_of(&world.registry, name).is_none_or(|hook| hook.mechanic != place) {
            continue;
        }
        if kind.has_failed() {
            status.retrying += world.index.timers.count(kind);
            continue;
        }
        let mut overdue = world.index.timers.due_before(kind, world.time());
        if let Some(oldest) = overdue.next() {
            status.backlog += 1 + overdue.count();
            status.backlog_ticks = status.backlog_ticks.max(world.time() - oldest);
        }
    }
}
