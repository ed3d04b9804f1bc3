//! Work that is due later. A timer is data on its entity, so it is saved with it and ends with it.

use coldflame_protocol::EntityId;
use serde::Serialize;

use crate::World;
use crate::index::Index;
use crate::mechanics::Timer;
use crate::save::saved;

/// A timer that is running.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Pending {
    pub(crate) timer: Timer,
    /// The world time at which it runs.
    pub(crate) due: u64,
    /// Timers that are due together run in the order that they were set.
    pub(crate) order: u64,
}

saved!(Pending { 1: timer, 2: due, 3: order });

impl Pending {
    fn queue_key(&self) -> (u64, u64) {
        (self.due, self.order)
    }

    pub(crate) fn enter_index(&self, id: EntityId, index: &mut Index) {
        index.timers.insert(self.queue_key(), id);
        if self.timer == Timer::StopWaiting {
            index.waiting.insert(self.order, id);
        }
    }

    pub(crate) fn leave_index(&self, index: &mut Index) {
        index.timers.remove(&self.queue_key());
        if self.timer == Timer::StopWaiting {
            index.waiting.remove(&self.order);
        }
    }
}

impl World {
    /// Sets a timer beside any of its kind that are running.
    pub(crate) fn add_timer(&mut self, id: EntityId, timer: Timer, ticks: u64) {
        let pending = Pending { timer, due: self.state.time + ticks.max(1), order: self.state.next_order };
        let Some(entity) = self.entity_unpublished(id) else { return };
        entity.timers.push(pending);
        self.state.next_order += 1;
        pending.enter_index(id, &mut self.index);
    }

    /// Sets a timer, replacing one of its kind.
    pub(crate) fn restart_timer(&mut self, id: EntityId, timer: Timer, ticks: u64) {
        self.cancel_timer(id, timer);
        self.add_timer(id, timer, ticks);
    }

    /// Sets a timer unless one of its kind is running.
    pub(crate) fn ensure_timer(&mut self, id: EntityId, timer: Timer, ticks: u64) {
        if self.timer_ticks_left(id, timer).is_none() {
            self.add_timer(id, timer, ticks);
        }
    }

    pub(crate) fn cancel_timer(&mut self, id: EntityId, timer: Timer) {
        while let Some(pending) = self.take_timer(id, |pending| pending.timer == timer) {
            pending.leave_index(&mut self.index);
        }
    }

    pub(crate) fn timer_ticks_left(&self, id: EntityId, timer: Timer) -> Option<u64> {
        let pending = self.entity(id)?.timers.iter().find(|pending| pending.timer == timer)?;
        Some(pending.due.saturating_sub(self.state.time))
    }

    pub(crate) fn run_due_timers(&mut self) {
        while let Some(next) = self.index.timers.first_entry().filter(|next| next.key().0 <= self.state.time) {
            let (key, id) = next.remove_entry();
            self.open_step();
            if let Some(pending) = self.take_timer(id, |pending| pending.queue_key() == key) {
                if pending.timer == Timer::StopWaiting {
                    self.index.waiting.remove(&pending.order);
                }
                pending.timer.run(self, id);
                self.deliver_queued();
            }
            self.close_step();
        }
    }

    fn take_timer(&mut self, id: EntityId, wanted: impl Fn(&Pending) -> bool) -> Option<Pending> {
        let index = self.entity(id)?.timers.iter().position(wanted)?;
        Some(self.entity_unpublished(id)?.timers.remove(index))
    }
}
