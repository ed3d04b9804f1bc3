//! Finds how much a link carries, from the queue that builds up in it when it is given more.

use std::time::Duration;

use coldflame_protocol::TICKS_PER_SECOND;

use crate::limits::{BEHIND_BYTES, BUDGET_BYTES_MIN, FAR_BEHIND_BYTES, PACKET_OVERHEAD_BYTES, QUEUE_DELAY_MAX};
use crate::{Delivery, LinkState};

/// The share of what a congested link delivered that it is given from then on.
const HEADROOM: f64 = 0.85;

/// The budget then grows by this share with each delivery, so that the queue comes back gently and is noticed early.
const CREEP: f64 = 0.01;

/// While the link carries this much more than it did, or is given less than half of its budget, the growth speeds up:
/// by the second share times the square of such deliveries. A hundredfold takes about six seconds.
const WIDER: f64 = 1.05;
const SURGE: f64 = 0.000_5;

/// It is forgotten once it is this many times what the link is being given.
const UNNEEDED: f64 = 8.0;

/// A queue is drained over this time, by giving the link less than its budget, down to this share.
const DRAIN_SECONDS: f64 = 0.5;
const DRAINING_SHARE_MIN: f64 = 0.3;

/// The most of a budget that goes to packets' headers. Past it, the client gets fewer packets.
const HEADERS_SHARE_MAX: u32 = 3;

/// One link's state. All rates are bytes a second, headers included.
#[derive(Default)]
pub(crate) struct Budget {
    found: Option<f64>,
    /// What it delivered when it was last congested.
    capacity: f64,
    roomy_deliveries: u32,
    queue_delay: Duration,
    full_ticks: u32,
}

/// What a limited client gets in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allowance {
    pub(crate) bytes_per_second: u32,
    pub(crate) send_rate: u32,
}

impl Allowance {
    pub(crate) fn for_frames(self) -> u32 {
        self.bytes_per_second.saturating_sub(self.send_rate * PACKET_OVERHEAD_BYTES)
    }
}

impl Budget {
    /// Call it on every tick. `backlog_bytes` wait for room on the link, and `cap` is the operator's, or 0.
    pub(crate) fn update(&mut self, link: &LinkState, backlog_bytes: usize, cap: u32, rate: u32) -> Option<Allowance> {
        self.full_ticks = if link.full_at_bytes.is_some() { self.full_ticks + 1 } else { 0 };
        let is_behind =
            backlog_bytes > if self.full_ticks < TICKS_PER_SECOND { FAR_BEHIND_BYTES } else { BEHIND_BYTES };
        link.delivery.into_iter().for_each(|delivery| self.learn(delivery, is_behind));
        let found = self.found.map(|found| {
            let wait = self.queue_delay.as_secs_f64() + backlog_bytes as f64 / found;
            (found * (1.0 - wait / DRAIN_SECONDS).max(DRAINING_SHARE_MIN)) as u32
        });
        let limits = [found.map(|found| found.max(BUDGET_BYTES_MIN)), (cap > 0).then_some(cap), is_behind.then_some(0)];
        let bytes_per_second = limits.into_iter().flatten().min()?;
        let affordable = bytes_per_second.max(BUDGET_BYTES_MIN) / HEADERS_SHARE_MAX / PACKET_OVERHEAD_BYTES;
        Some(Allowance { bytes_per_second, send_rate: rate.min(affordable) })
    }

    fn learn(&mut self, Delivery { bytes_per_second, queue_delay }: Delivery, is_behind: bool) {
        // A link that is given less than any budget has its queue from elsewhere, such as a download or a slow client.
        let is_ours = self.found.is_some() || bytes_per_second >= BUDGET_BYTES_MIN;
        let queue_delay = if is_ours { queue_delay } else { Duration::ZERO };
        let was_queueing = std::mem::replace(&mut self.queue_delay, queue_delay) > QUEUE_DELAY_MAX;
        let delivered = f64::from(bytes_per_second.max(BUDGET_BYTES_MIN));
        // One slow moment proves nothing of a link that has been fine.
        if is_behind || queue_delay > QUEUE_DELAY_MAX && (was_queueing || self.found.is_some()) {
            (self.found, self.capacity, self.roomy_deliveries) = (Some(HEADROOM * delivered), delivered, 0);
        } else if let Some(found) = self.found {
            let is_roomy = delivered > WIDER * self.capacity || f64::from(bytes_per_second) < found / 2.0;
            self.roomy_deliveries = self.roomy_deliveries.saturating_add_signed(if is_roomy { 1 } else { -1 });
            let grown = found * (1.0 + CREEP + SURGE * f64::from(self.roomy_deliveries).powi(2));
            self.found = (grown < UNNEEDED * delivered).then_some(grown);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deliver(budget: &mut Budget, bytes_per_second: u32, queue_ms: u64) -> Option<u32> {
        let delivery = Some(Delivery { bytes_per_second, queue_delay: Duration::from_millis(queue_ms) });
        budget.update(&LinkState { delivery, ..LinkState::default() }, 0, 0, 30).map(|given| given.bytes_per_second)
    }

    #[test]
    fn a_standing_queue_sets_a_budget_and_a_passing_one_does_not() {
        let mut budget = Budget::default();
        assert_eq!([200, 0, 200].map(|queue_ms| deliver(&mut budget, 20_000, queue_ms)), [None; 3]);
        assert_eq!(deliver(&mut budget, 20_000, 250), Some(8500));
        assert_eq!([15_000; 2].map(|delivered| deliver(&mut budget, delivered, 0)), [Some(17_170), Some(17_341)]);
        assert!((0..25).any(|_| deliver(&mut budget, 5000, 0).is_none()), "a budget that is not needed is dropped");
    }

    #[test]
    fn a_queue_sets_no_budget_for_a_link_that_is_given_less_than_the_least() {
        let mut budget = Budget::default();
        assert_eq!([1500, 1500, 9000, 1500].map(|delivered| deliver(&mut budget, delivered, 200)), [None; 4]);
    }

    #[test]
    fn a_cap_holds_on_a_good_link_and_a_small_one_costs_packets() {
        let given = |cap| Budget::default().update(&LinkState::default(), 0, cap, 30);
        assert_eq!(given(0), None);
        assert_eq!(given(9000), Some(Allowance { bytes_per_second: 9000, send_rate: 30 }));
        assert_eq!(given(3600), Some(Allowance { bytes_per_second: 3600, send_rate: 20 }));
    }
}
