//! Setting timers, and running those that are due.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use coldflame_protocol::EntityId;

use super::mechanic::{Failure, Occasion, calls};
use super::{World, steps};
use crate::limits::TIMERS_PER_ENTITY_MAX;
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
        let running = self.subject(id)?.named_timers().count();
        let Some(namesakes) = self.registry.timers.get(name) else {
            let hint = suggestion(name, self.registry.timers.keys().map(|name| &**name));
            return Err(format!("there is no timer {}{hint}", quoted(name)));
        };
        let fits = |component: &Arc<str>| self.has_component(id, component);
        let found = namesakes.iter().find(|(known, _)| known.component.as_ref().is_none_or(fits));
        let lacking = || format!("the timer {} is for a component that this entity lacks", quoted(name));
        let pending = self.pending(TimerKind::Named(Arc::clone(&found.ok_or_else(lacking)?.0)), ticks);
        if running >= TIMERS_PER_ENTITY_MAX {
            return Err(format!("an entity can have at most {TIMERS_PER_ENTITY_MAX} timers"));
        }
        self.store.counters.next_order += 1;
        self.index.timers.insert(id, &pending);
        self.store.push_timer(id, pending);
        Ok(())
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
    /// The mechanic at this place has no time left in this tick.
    PutOff(usize),
}

/// Runs them by when they were due, and then by when they were set.
pub(crate) fn run_due(world: &mut World) {
    let first_due = |world: &World, kind: &TimerKind| {
        let (id, timer) = world.index.timers.lane(kind).next().filter(|(_, timer)| timer.due <= world.time())?;
        Some(Reverse((timer.is_named(), timer.due, timer.order, id, timer.kind)))
    };
    let mut lanes = BinaryHeap::from_iter(world.index.timers.kinds().filter_map(|kind| first_due(world, kind)));
    let mut busy = Vec::new();
    while let Some(next) = lanes.pop() {
        let Reverse((_, due, order, id, kind)) = next.clone();
        // Another timer may have cancelled it.
        if first_due(world, &kind) == Some(next) {
            let timer = Pending { kind: kind.clone(), due, order };
            let turn = match &kind {
                TimerKind::Numbered(number) => run_numbered(world, id, *number, &timer),
                TimerKind::Named(name) => run_named(world, id, name, timer, &busy),
            };
            match turn {
                Turn::Taken => {}
                Turn::Dormant => continue,
                Turn::PutOff(_) if world.source().is_first_revision() => return,
                Turn::PutOff(mechanic) => {
                    busy.push(mechanic);
                    continue;
                }
            }
        }
        lanes.extend(first_due(world, &kind));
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

fn run_named(world: &mut World, id: EntityId, name: &TimerName, timer: Pending, busy: &[usize]) -> Turn {
    let registry = Arc::clone(&world.registry);
    let mut namesakes = registry.timers.get(&name.name).into_iter().flatten();
    let Some((_, hook)) = namesakes.find(|(known, _)| **known == *name) else { return Turn::Dormant };
    if !world.index.is_on[hook.mechanic] || busy.contains(&hook.mechanic) {
        return Turn::Dormant;
    }
    steps::open(world);
    let place = take(world, id, &timer).filter(|_| world.applies(hook, id));
    let is_put_off = place.is_some() && calls::call(world, hook, Occasion::Deferrable, id, &[]) == Err(Failure::Busy);
    steps::close(world);
    let Some((place, entity)) = place.filter(|_| is_put_off).zip(world.store.entity_mut(id)) else {
        return Turn::Taken;
    };
    world.index.timers.insert(id, &timer);
    entity.timers.insert(place, timer);
    Turn::PutOff(hook.mechanic)
}
