//! Sends less often when the server is overloaded, rather than letting the world run slow. Packets are what costs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Pulse;

/// What the send rate is divided by, from none to the most.
const DIVISORS: [u32; 4] = [1, 2, 3, 6];

/// A second is overloaded if more of its ticks than this were late, or the network's threads were busier than that.
const LATE_TICKS_MAX: u32 = 3;
const BUSY_SHARE_MAX: f64 = 0.95;

/// A second is calm if no more of its ticks than this were late, and the network's threads were less busy than that.
const LATE_TICKS_TO_RECOVER: u32 = 1;
const BUSY_SHARE_TO_RECOVER: f64 = 0.85;

/// Seconds in a row before a step down, and before a step up.
const OVERLOADED_SECONDS: u32 = 2;
const CALM_SECONDS: u32 = 5;

/// A step up has failed if the overload is back this soon. Each failure doubles the wait for the next, up to a limit.
const TRIAL_SECONDS: u32 = 30;
const FAILED_TRIALS_MAX: u32 = 6;

/// Measures each second's load for a [`Throttle`].
pub(super) struct LoadControl {
    network: tokio::runtime::Handle,
    pulse: Arc<Pulse>,
    since: Instant,
    busy_before: Duration,
    late_ticks: u32,
    pub(super) throttle: Throttle,
}

impl LoadControl {
    pub(super) fn new(network: tokio::runtime::Handle, pulse: Arc<Pulse>) -> Self {
        Self {
            network,
            pulse,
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
        // The runtime has as many threads as there are loops, and the two share the same cores.
        let busy = busy / network.num_workers() as u32 + self.pulse.busy();
        let busy_share = busy.saturating_sub(self.busy_before).div_duration_f64(elapsed);
        self.throttle.second_ended(self.late_ticks, busy_share);
        (self.since, self.busy_before, self.late_ticks) = (now, busy, 0);
    }
}

#[derive(Default)]
pub(super) struct Throttle {
    step: usize,
    /// In the last second.
    is_overloaded: bool,
    overloaded_seconds: u32,
    calm_seconds: u32,
    trial_seconds_left: u32,
    failed_trials: u32,
}

impl Throttle {
    pub(super) fn is_engaged(&self) -> bool {
        self.step > 0
    }

    pub(super) fn is_overloaded(&self) -> bool {
        self.is_overloaded
    }

    pub(super) fn rate(&self, wanted: u32) -> u32 {
        wanted.div_ceil(DIVISORS[self.step])
    }

    fn second_ended(&mut self, late_ticks: u32, busy_share: f64) {
        let is_overloaded = late_ticks > LATE_TICKS_MAX || busy_share > BUSY_SHARE_MAX;
        let is_calm = late_ticks <= LATE_TICKS_TO_RECOVER && busy_share < BUSY_SHARE_TO_RECOVER;
        self.overloaded_seconds = if is_overloaded { self.overloaded_seconds + 1 } else { 0 };
        self.calm_seconds = if is_calm && self.is_engaged() { self.calm_seconds + 1 } else { 0 };
        if self.overloaded_seconds == OVERLOADED_SECONDS {
            let failed_trials = (self.failed_trials + u32::from(self.trial_seconds_left > 0)).min(FAILED_TRIALS_MAX);
            *self = Self { step: (self.step + 1).min(DIVISORS.len() - 1), failed_trials, ..Self::default() };
        } else if self.calm_seconds >= self.patience(late_ticks, busy_share) {
            (self.step, self.calm_seconds, self.trial_seconds_left) = (self.step - 1, 0, TRIAL_SECONDS);
        } else if self.trial_seconds_left > 0 {
            self.trial_seconds_left -= 1;
            self.failed_trials = if self.trial_seconds_left == 0 { 0 } else { self.failed_trials };
        }
        self.is_overloaded = is_overloaded;
    }

    /// The calm seconds to wait before a step up. Only part of the load grows with the rate, so often only a trial
    /// can tell; but if there would be room even if all of it did, earlier failures do not count.
    fn patience(&self, late_ticks: u32, busy_share: f64) -> u32 {
        let faster = f64::from(DIVISORS[self.step]) / f64::from(DIVISORS[self.step.saturating_sub(1)]);
        let has_room = late_ticks == 0 && busy_share * faster < BUSY_SHARE_TO_RECOVER;
        if has_room { CALM_SECONDS } else { CALM_SECONDS << self.failed_trials }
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
        assert!(throttle.is_overloaded());
        assert_eq!(rates(&mut throttle, 20, 0, 0.1), [5, 10, 15, 30]);
        assert!(!throttle.is_overloaded());
        assert_eq!(rates(&mut throttle, 2, 20, 0.1), [30, 15]);
    }

    #[test]
    fn after_a_passing_overload_the_rate_comes_back_though_the_server_is_still_busy() {
        let mut throttle = Throttle::default();
        rates(&mut throttle, 2, 0, 1.0);
        assert_eq!(rates(&mut throttle, 5, 1, 0.55), [15, 30]);
    }

    #[test]
    fn under_a_lasting_overload_the_trials_grow_rare_and_the_rate_comes_back_when_it_ends() {
        let mut throttle = Throttle::default();
        let mut waits = Vec::new();
        for _ in 0..8 {
            assert_eq!(rates(&mut throttle, 2, 0, 1.0), [30, 15]);
            waits.extend((1..1000).find(|_| rates(&mut throttle, 1, 0, 0.55) == [30]));
        }
        assert_eq!(waits, [5, 10, 20, 40, 80, 160, 320, 320]);
        rates(&mut throttle, 2, 0, 1.0);
        assert_eq!(rates(&mut throttle, 5, 0, 0.1), [15, 30]);

        rates(&mut throttle, 30, 0, 0.1);
        rates(&mut throttle, 2, 0, 1.0);
        assert_eq!(rates(&mut throttle, 5, 0, 0.55), [15, 30], "a trial that holds forgives the failures");
    }
}
