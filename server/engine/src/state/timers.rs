//! Work that is due later. A timer is data on its entity, so it is saved with it and ends with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::EntityId;

/// What a timer does. In a tick, all that go by a number run before any that go by a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TimerKind {
    Numbered(u32),
    Named(Arc<TimerName>),
}

impl TimerKind {
    pub(crate) fn has_failed(&self) -> bool {
        matches!(self, Self::Named(name) if name.failures > 0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimerName {
    pub(crate) name: Arc<str>,
    pub(crate) component: Option<Arc<str>>,
    /// How often it has been tried in vain.
    pub(crate) failures: u32,
}

impl TimerName {
    pub(crate) fn new(name: &Arc<str>, component: Option<Arc<str>>) -> Self {
        Self { name: Arc::clone(name), component, failures: 0 }
    }

    /// What a mechanic's listener waits as, when it is put off. No mechanic can give a name with spaces.
    pub(crate) fn of_listener(event: &str, mechanic: &str, earlier: usize, component: Option<Arc<str>>) -> Self {
        Self::new(&format!("{event} {mechanic} {earlier}").into(), component)
    }

    pub(crate) fn is_of_a_listener(&self) -> bool {
        self.name.contains(' ')
    }
}

/// A timer that is running.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pending {
    pub(crate) kind: TimerKind,
    /// The world time at which it runs; while its player is away, the ticks that are left.
    pub(crate) due: u64,
    /// Timers that are due together run in the order that they were set.
    pub(crate) order: u64,
}

impl Pending {
    pub(crate) fn name(&self) -> Option<&TimerName> {
        if let TimerKind::Named(name) = &self.kind { Some(name) } else { None }
    }

    pub(crate) fn is_named(&self) -> bool {
        self.name().is_some()
    }
}

/// Every running timer. Each kind has a lane, so that those which cannot run now hold up no others.
#[derive(Debug, Default)]
pub(crate) struct TimerQueue {
    lanes: BTreeMap<TimerKind, BTreeMap<(u64, u64), EntityId>>,
}

impl TimerQueue {
    pub(crate) fn insert(&mut self, id: EntityId, timer: &Pending) {
        self.lanes.entry(timer.kind.clone()).or_default().insert((timer.due, timer.order), id);
    }

    pub(crate) fn remove(&mut self, timer: &Pending) {
        if let Some(lane) = self.lanes.get_mut(&timer.kind) {
            lane.remove(&(timer.due, timer.order));
        }
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = &TimerKind> {
        self.lanes.keys()
    }

    /// Those of one kind, the soonest first.
    pub(crate) fn lane<'a>(&'a self, kind: &'a TimerKind) -> impl Iterator<Item = (EntityId, Pending)> {
        let lane = self.lanes.get(kind).into_iter().flatten();
        lane.map(|(&(due, order), id)| (*id, Pending { kind: kind.clone(), due, order }))
    }

    /// When each of one kind was due, of those that were before that time. The soonest is first.
    pub(crate) fn due_before(&self, kind: &TimerKind, time: u64) -> impl Iterator<Item = u64> {
        self.lanes.get(kind).into_iter().flat_map(move |lane| lane.range(..(time, 0))).map(|((due, _), _)| *due)
    }

    pub(crate) fn count(&self, kind: &TimerKind) -> usize {
        self.lanes.get(kind).map_or(0, BTreeMap::len)
    }
}
