//! Sends less often when the server is overloaded, rather than letting the world run slow. Packets are what costs.

use std::time::{Duration, Instant};

/// What the send rate is divided by, from none to the most.
const DIVISORS: [u32; 4] = [1, 2, 3, 6];

/// A second is overloaded if more of its ticks than this were late, or the network's threads were busier than that.
const LATE_TICKS_MAX: u32 = 3;
const BUSY_SHARE_MAX: f64 = 0.95;

/// The rate goes up a step only if the network's threads should then still be less busy than this.
const BUSY_SHARE_TO_RECOVER: f64 = 0.85;

/// Seconds in a row before a step down, and before a step up.
const OVERLOADED_SECONDS: u32 = 2;
const CALM_SECONDS: u32 = 5;

/// Measures each second's load for a [`Throttle`].
pub(super) struct LoadControl {
    network: tokio::runtime::Handle,
    since: Instant,
    busy_before: Duration,
    late_ticks: u32,
    pub(super) throttle: Throttle,
}

impl LoadControl {
    pub(super) fn new(network: tokio::runtime::Handle) -> Self {
        Self {
            network,
            since: Instant::now(),
            busy_before: Duration::ZERO,
            late_ticks: 0,
            throttle: Throttle::default(),
        }
    }

    pub(super) fn tick_ended(&mut self, now: Instant, is_late: bool) {
        self.late_ticks += u32::from(is_late);
        let elapsed = now - self.since;
        if elapsed < Duration::from_secs(1) {
            return;
        }
        let network = self.network.metrics();
        let busy: Duration = (0..network.num_workers()).map(|worker| network.worker_total_busy_duration(worker)).sum();
        let busy_share = busy.saturating_sub(self.busy_before).div_duration_f64(elapsed) / network.num_workers() as f64;
        self.throttle.second_ended(self.late_ticks, busy_share);
        (self.since, self.busy_before, self.late_ticks) = (now, busy, 0);
    }
}

#[derive(Default)]
pub(super) struct Throttle {
    step: usize,
    overloaded_seconds: u32,
    calm_seconds: u32,
}

impl Throttle {
    pub(super) fn is_engaged(&self) -> bool {
        self.step > 0
    }

    pub(super) fn rate(&self, wanted: u32) -> u32 {
        wanted.div_ceil(DIVISORS[self.step])
    }

    fn second_ended(&mut self, late_ticks: u32, busy_share: f64) {
        let faster = f64::from(DIVISORS[self.step]) / f64::from(DIVISORS[self.step.saturating_sub(1)]);
        let is_overloaded = late_ticks > LATE_TICKS_MAX || busy_share > BUSY_SHARE_MAX;
        let is_calm = late_ticks == 0 && busy_share * faster < BUSY_SHARE_TO_RECOVER;
        self.overloaded_seconds = if is_overloaded { self.overloaded_seconds + 1 } else { 0 };
        self.calm_seconds = if is_calm { self.calm_seconds + 1 } else { 0 };
        if self.overloaded_seconds == OVERLOADED_SECONDS {
            *self = Self { step: (self.step + 1).min(DIVISORS.len() - 1), ..Self::default() };
        } else if self.calm_seconds == CALM_SECONDS {
            *self = Self { step: self.step.saturating_sub(1), ..Self::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rates(throttle: &mut Throttle, seconds: usize, late_ticks: u32, busy_share: f64) -> Vec<u32> {
        let second = |_| {
            throttle.second_ended(late_ticks, busy_share);
            throttle.rate(30)
        };
        let mut rates: Vec<u32> = (0..seconds).map(second).collect();
        rates.dedup();
        rates
    }

    #[test]
    fn the_rate_falls_under_load_and_comes_back_by_itself() {
        let mut throttle = Throttle::default();
        assert_eq!(rates(&mut throttle, 10, 0, 0.99), [30, 15, 10, 5]);
        assert_eq!(rates(&mut throttle, 20, 0, 0.1), [5, 10, 15, 30]);
        assert_eq!(rates(&mut throttle, 2, 20, 0.1), [30, 15]);
    }

    #[test]
    fn the_rate_stays_down_while_going_up_would_overload_again() {
        let mut throttle = Throttle::default();
        rates(&mut throttle, 2, 0, 1.0);
        assert_eq!(rates(&mut throttle, 60, 0, 0.55), [15]);
    }
}
