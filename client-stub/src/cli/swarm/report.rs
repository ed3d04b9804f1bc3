//! A run's results and their verdict. The fields are those of `--json`, which `docs/swarm.md` explains.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::run::Plan;
use super::scrape::ServerLoad;
use super::tally::{Percentiles, Tally};
use super::threshold::{Threshold, Verdict};

/// A swarm whose threads are busier than this makes its own bots queue.
const BUSY_MAX: f64 = 0.9;

/// A swarm whose timers are later than this, at p99, adds over half a tick to what it measures.
const LAG_MS_MAX: f64 = 20.0;

/// One second of a run. Disconnects and divergences are totals so far.
#[derive(Clone, Default)]
pub struct Sample {
    pub second: f64,
    pub connected: u32,
    pub disconnects: u64,
    pub divergences: u64,
    pub frame_delay: Percentiles,
    pub action: Percentiles,
    pub lag: Percentiles,
    pub down_bytes: Option<f64>,
    pub up_bytes: Option<f64>,
    pub tick_rate: Option<f64>,
    pub busy: f64,
}

/// What `--find-limit` found.
#[derive(Clone, Serialize)]
pub struct Search {
    pub capacity: u32,
    /// `server`, `swarm`, `max-clients` or `interrupted`.
    pub limited_by: &'static str,
    pub steps: Vec<Step>,
}

#[derive(Clone, Serialize)]
pub struct Step {
    pub clients: u32,
    pub passed: bool,
    pub frame_delay_ms: Percentiles,
    pub action_ms: Percentiles,
    pub swarm_is_bottleneck: bool,
    pub failures: Vec<String>,
}

#[derive(Clone, Default, Serialize)]
pub struct Report {
    pub passed: bool,
    pub failures: Vec<String>,
    pub world: Option<String>,
    pub clients: u32,
    pub duration_s: f64,
    pub joined: u32,
    pub never_joined: u32,
    pub all_joined_s: Option<f64>,
    pub join_retries: u64,
    pub leaves: u64,
    pub dropped: u32,
    pub disconnects: u64,
    pub reconnects: u64,
    pub frames: u64,
    pub checksums_verified: u64,
    pub divergences: u64,
    pub tick_rate: Option<f64>,
    pub down_bytes_per_client_s: Option<f64>,
    pub up_bytes_per_client_s: Option<f64>,
    pub frame_bytes_per_client_s: Option<f64>,
    pub down_packets_per_client_s: Option<f64>,
    pub up_packets_per_client_s: Option<f64>,
    pub reduced_share: Option<f64>,
    pub near_reduced_share: Option<f64>,
    pub frame_delay_ms: Percentiles,
    pub action_ms: Percentiles,
    pub join_ms: Percentiles,
    pub reconnect_ms: Percentiles,
    pub server: ServerLoad,
    pub journeys: u64,
    pub journey_ms: Percentiles,
    pub swarm_lag_ms: Percentiles,
    pub swarm_busy: Option<f64>,
    pub swarm_is_bottleneck: bool,
    pub did: BTreeMap<&'static str, u64>,
    pub refused: BTreeMap<&'static str, u64>,
    pub unsent: u64,
    pub unanswered: u64,
    pub saw: BTreeMap<&'static str, u64>,
    pub errors: BTreeMap<String, u64>,
    pub thresholds: Vec<Verdict>,
    #[serde(flatten)]
    pub search: Option<Search>,
    #[serde(skip)]
    pub samples: Vec<Sample>,
}

/// A ratio to three places; `None` if there is nothing to divide by.
pub fn per(amount: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| (amount / whole * 1000.0).round() / 1000.0)
}

impl Report {
    pub fn new(tally: &Tally, plan: Plan, duration: Duration, samples: Vec<Sample>) -> Self {
        let (flow, swarm_lag_ms) = (tally.flow, tally.lag.of_run());
        let rate = |amount: u64| per(amount as f64, flow.client_seconds);
        let at_full_load = samples.iter().filter(|sample| sample.second > plan.ramp.as_secs_f64());
        let swarm_busy = per(at_full_load.clone().map(|sample| sample.busy).sum(), at_full_load.count() as f64);
        Self {
            world: tally.world.clone(),
            clients: plan.clients,
            duration_s: duration.as_millis() as f64 / 1000.0,
            joined: tally.joined,
            never_joined: tally.started - tally.joined,
            all_joined_s: tally.all_joined_after.map(|time| time.as_millis() as f64 / 1000.0),
            join_retries: tally.join_retries,
            leaves: tally.leaves,
            dropped: tally.dropped,
            disconnects: tally.disconnects,
            reconnects: tally.reconnects,
            frames: tally.frames,
            checksums_verified: tally.checksums_verified,
            divergences: tally.divergences,
            tick_rate: per(flow.ticks, flow.tick_seconds),
            down_bytes_per_client_s: rate(flow.down_bytes),
            up_bytes_per_client_s: rate(flow.up_bytes),
            frame_bytes_per_client_s: rate(flow.frame_bytes),
            down_packets_per_client_s: rate(flow.down_packets),
            up_packets_per_client_s: rate(flow.up_packets),
            reduced_share: per(flow.reduced_seconds, flow.client_seconds),
            near_reduced_share: per(flow.near_reduced_seconds, flow.client_seconds),
            frame_delay_ms: tally.frame_delay.of_run(),
            action_ms: tally.action.of_run(),
            join_ms: tally.join.of_run(),
            reconnect_ms: tally.reconnect.of_run(),
            journeys: tally.journey.of_run().count,
            journey_ms: tally.journey.of_run(),
            swarm_lag_ms,
            swarm_busy,
            swarm_is_bottleneck: swarm_busy > Some(BUSY_MAX) || swarm_lag_ms.p99 > Some(LAG_MS_MAX),
            did: tally.did(),
            refused: tally.refused.clone(),
            unsent: tally.unsent,
            unanswered: tally.unanswered,
            saw: tally.sightings.counts(),
            errors: tally.errors.clone(),
            samples,
            ..Self::default()
        }
    }

    /// A report with every figure's name in it, and nothing measured.
    pub fn blank() -> Self {
        let tally = Tally::default();
        Self { did: tally.did(), saw: tally.sightings.counts(), ..Self::default() }
    }

    pub fn judged(mut self, thresholds: &[Threshold]) -> Self {
        let commonest = self.errors.iter().max_by_key(|(_, count)| **count).map(|(error, _)| format!(": {error}"));
        let (why, clients) = (commonest.unwrap_or_default(), self.clients);
        self.thresholds = thresholds.iter().map(|threshold| threshold.judge(&self)).collect();
        let faults = [
            (self.never_joined > 0 || self.joined == 0)
                .then(|| format!("{} of {clients} bots never joined{why}", clients - self.joined)),
            (self.dropped > 0).then(|| format!("{} of {clients} bots were dropped{why}", self.dropped)),
            (self.divergences > 0).then(|| format!("replicas diverged {} times", self.divergences)),
        ];
        let broken = self.thresholds.iter().filter(|verdict| !verdict.passed).map(Verdict::to_string);
        self.failures.extend(faults.into_iter().flatten().chain(broken));
        self.passed = self.failures.is_empty();
        self
    }

    /// What a reader must know, though it fails nothing.
    pub fn warnings(&self) -> Vec<String> {
        let bottleneck = self.swarm_is_bottleneck.then(|| {
            format!(
                "the swarm itself was a bottleneck (busy {:.0} % of the time, its timers {:.0} ms late at p99), so the \
                 delays overstate the server's; use fewer bots, or give it cores of its own",
                self.swarm_busy.unwrap_or_default() * 100.0,
                self.swarm_lag_ms.p99.unwrap_or_default(),
            )
        });
        let lost = (self.disconnects > 0).then(|| {
            format!("connections were lost {} times, and made again {} times", self.disconnects, self.reconnects)
        });
        let reduced = self.reduced_share.filter(|share| *share > 0.0).map(|share| {
            format!("bots' views were reduced {:.1} % of the time, as they or their links fell behind", share * 100.0)
        });
        bottleneck.into_iter().chain(lost).chain(reduced).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(change: impl FnOnce(&mut Tally), busy: f64) -> Report {
        let mut tally = Tally::default();
        (tally.started, tally.joined) = (2, 2);
        change(&mut tally);
        let plan = Plan { clients: 2, ramp: Duration::ZERO, warm_up: Duration::ZERO, duration: Duration::from_secs(1) };
        Report::new(&tally, plan, plan.duration, vec![Sample { second: 1.0, busy, ..Sample::default() }]).judged(&[])
    }

    #[test]
    fn a_run_fails_on_a_missing_bot_a_drop_or_a_divergence() {
        assert!(report(|_| (), 0.1).passed);
        assert!(!report(|tally| tally.joined = 1, 0.1).passed);
        assert!(!report(|tally| tally.dropped = 1, 0.1).passed);
        assert!(!report(|tally| tally.divergences = 1, 0.1).passed);
    }

    #[test]
    fn a_restart_that_bots_ride_through_passes_with_a_warning() {
        let report = report(|tally| (tally.disconnects, tally.reconnects) = (2, 2), 0.1);
        assert_eq!((report.passed, report.warnings().len()), (true, 1));
    }

    #[test]
    fn a_busy_or_late_swarm_owns_up() {
        assert!(!report(|tally| tally.lag.record(Duration::from_millis(2)), 0.5).swarm_is_bottleneck);
        assert!(report(|tally| tally.lag.record(Duration::from_millis(50)), 0.5).swarm_is_bottleneck);
        assert!(report(|_| (), 0.95).swarm_is_bottleneck);
    }
}
