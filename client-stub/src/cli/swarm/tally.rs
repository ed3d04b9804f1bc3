//! What bots count and time, all together.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use coldflame_stub::Stats;
use coldflame_stub::protocol::Action;
use hdrhistogram::Histogram;
use serde::Serialize;

use super::sightings::Sightings;

/// The names of the actions that bots take.
const DEEDS: [&str; 8] = ["walk", "stop", "use", "whistle", "attack", "recruit", "chat", "do"];

/// The most different texts of errors that are kept. A server chooses them, so they could be endless.
const REASONS_MAX: usize = 32;

/// Delays in microseconds, to three digits, of the whole run and of the present second.
pub struct Delays {
    run: Histogram<u64>,
    second: Histogram<u32>,
}

/// In milliseconds; `None` if nothing was measured.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Percentiles {
    pub count: u64,
    pub p50: Option<f64>,
    pub p90: Option<f64>,
    pub p95: Option<f64>,
    pub p99: Option<f64>,
    pub p999: Option<f64>,
    pub max: Option<f64>,
}

impl Percentiles {
    fn of<C: hdrhistogram::Counter>(histogram: &Histogram<C>) -> Self {
        let at = |quantile| (!histogram.is_empty()).then(|| histogram.value_at_quantile(quantile) as f64 / 1000.0);
        Self {
            count: histogram.len(),
            p50: at(0.5),
            p90: at(0.9),
            p95: at(0.95),
            p99: at(0.99),
            p999: at(0.999),
            max: at(1.0),
        }
    }
}

impl Default for Delays {
    fn default() -> Self {
        const HOUR_US: u64 = 3_600_000_000;
        let bounds = "an hour to three digits is within hdrhistogram's bounds";
        Self {
            run: Histogram::new_with_max(HOUR_US, 3).expect(bounds),
            second: Histogram::new_with_max(HOUR_US, 3).expect(bounds),
        }
    }
}

impl Delays {
    pub fn record(&mut self, delay: Duration) {
        let microseconds = delay.as_micros().try_into().unwrap_or(u64::MAX);
        self.run.saturating_record(microseconds);
        self.second.saturating_record(microseconds);
    }

    pub fn of_run(&self) -> Percentiles {
        Percentiles::of(&self.run)
    }

    pub fn end_second(&mut self) -> Percentiles {
        let percentiles = Percentiles::of(&self.second);
        self.second.reset();
        percentiles
    }
}

/// Sums from which rates follow. Joining is left out of them.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub client_seconds: f64,
    pub down_bytes: u64,
    pub up_bytes: u64,
    pub frame_bytes: u64,
    pub down_packets: u64,
    pub up_packets: u64,
    /// Ticks between one frame and the next, and the time between their arrivals.
    pub ticks: f64,
    pub tick_seconds: f64,
    /// Time with a reduced view, and with one whose horizon was nearer than 16 units.
    pub reduced_seconds: f64,
    pub near_reduced_seconds: f64,
}

#[derive(Default)]
pub struct Tally {
    pub started: u32,
    pub joined: u32,
    pub connected: u32,
    pub dropped: u32,
    pub all_joined_after: Option<Duration>,
    pub world: Option<String>,
    /// The names of the actions in the schemas that bots have seen.
    pub actions: BTreeSet<String>,
    pub join_retries: u64,
    pub leaves: u64,
    pub disconnects: u64,
    pub reconnects: u64,
    pub frames: u64,
    pub checksums_verified: u64,
    pub divergences: u64,
    pub unsent: u64,
    pub unanswered: u64,
    pub flow: Flow,
    pub frame_delay: Delays,
    pub action: Delays,
    pub join: Delays,
    pub reconnect: Delays,
    /// From using a portal to the first view of another world.
    pub journey: Delays,
    /// How late bots' own timers fire, which no server can cause.
    pub lag: Delays,
    did: [u64; DEEDS.len()],
    pub refused: BTreeMap<&'static str, u64>,
    pub errors: BTreeMap<String, u64>,
    pub sightings: Sightings,
}

impl Tally {
    pub fn deed(action: &Action) -> Option<usize> {
        Some(match action {
            Action::Walk(_) => 0,
            Action::Stop => 1,
            Action::Use(_) => 2,
            Action::Whistle => 3,
            Action::Attack(_) => 4,
            Action::Recruit(_) => 5,
            Action::Chat(_) => 6,
            Action::Do { .. } => 7,
            _ => return None,
        })
    }

    pub fn count_deed(&mut self, deed: usize) {
        self.did[deed] += 1;
    }

    pub fn did(&self) -> BTreeMap<&'static str, u64> {
        DEEDS.into_iter().zip(self.did).collect()
    }

    /// Gives whether no bot has met this error before.
    pub fn count_error(&mut self, error: &impl ToString) -> bool {
        let text = error.to_string();
        let has_room = self.errors.len() < REASONS_MAX || self.errors.contains_key(&text);
        let count = self.errors.entry(if has_room { text } else { "other".into() }).or_default();
        *count += 1;
        *count == 1
    }

    /// Adds what a client has counted between two looks at it.
    pub fn count_stats(&mut self, before: &Stats, now: &Stats, time: Duration) {
        self.frames += now.frames - before.frames;
        self.checksums_verified += now.checksums_verified - before.checksums_verified;
        self.divergences += now.divergences - before.divergences;
        self.flow.client_seconds += time.as_secs_f64();
        self.flow.down_bytes += now.down_bytes - before.down_bytes;
        self.flow.up_bytes += now.up_bytes - before.up_bytes;
        self.flow.frame_bytes += now.frame_bytes - before.frame_bytes;
        self.flow.down_packets += now.down_packets - before.down_packets;
        self.flow.up_packets += now.up_packets - before.up_packets;
    }

    /// Forgets the delays and rates so far, but nothing that went wrong.
    pub fn end_warm_up(&mut self) {
        (self.flow, self.frame_delay, self.action, self.lag) = Default::default();
    }
}
