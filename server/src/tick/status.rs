//! What the tick says of itself, to the console and the metrics.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;
use tracing::{info, warn};

use super::Tick;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Status {
    pub(crate) tick: u64,
    pub(crate) preset: String,
    pub(crate) phase: &'static str,
    pub(crate) paused: bool,
    pub(crate) players: usize,
    /// Those whose links are too thin for their whole views.
    pub(crate) players_limited: usize,
    pub(crate) max_players: u32,
    pub(crate) entities: usize,
    pub(crate) awake: usize,
    pub(crate) corpses: usize,
    /// The actual rate, which is below the setting while the server is overloaded.
    pub(crate) send_rate: u32,
    pub(crate) overloaded: bool,
    pub(crate) ticks_late: u64,
    pub(crate) ticks_given_up: u64,
    /// Over the last minute.
    pub(crate) tick_ms: Percentiles,
    pub(crate) divergences: u64,
    pub(crate) bytes_sent: u64,
    pub(crate) bytes_received: u64,
    pub(crate) uptime_seconds: u64,
    /// Entities of prefabs that the content no longer has.
    pub(crate) orphans: BTreeMap<String, usize>,
    /// In a cluster, why nobody can travel just now.
    #[serde(skip)]
    pub(crate) travel_refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Percentiles {
    pub(crate) p50: f64,
    pub(crate) p99: f64,
    pub(crate) max: f64,
}

impl Tick {
    pub(super) fn status(&self) -> Status {
        let (world, metrics) = (self.host.world(), &self.metrics);
        let [p50, p99, max] = self.pace.percentiles_ms([50, 99, 100]);
        Status {
            tick: world.tick(),
            preset: world.preset().to_owned(),
            phase: world.clock().phase(world.tick()).name(),
            paused: world.is_paused(),
            players: self.host.sessions().len(),
            players_limited: self.host.reduced_count(),
            max_players: self.settings.server.max_players.0,
            entities: world.entity_count(),
            awake: world.entity_count() - world.asleep_count(),
            corpses: coldflame_sim::corpses::count(world),
            send_rate: self.send_rate(),
            overloaded: self.load.throttle.is_engaged(),
            ticks_late: metrics.ticks_late.get(),
            ticks_given_up: metrics.ticks_given_up.get(),
            tick_ms: Percentiles { p50, p99, max },
            divergences: metrics.divergences.get(),
            bytes_sent: metrics.bytes_sent.get(),
            bytes_received: metrics.bytes_received.get(),
            uptime_seconds: metrics.uptime().as_secs(),
            orphans: world.orphans().into_iter().map(|(prefab, count)| (prefab.to_owned(), count)).collect(),
            travel_refusal: self.host.travel_status().and_then(|travel| travel.refusal),
        }
    }

    pub(super) fn send_rate(&self) -> u32 {
        self.load.throttle.rate(self.settings.network.send_rate.0)
    }

    /// Notes how long a tick took, and acts on it.
    pub(super) fn account_for(&mut self, started: Instant, ended: Instant) {
        let punctuality = self.pace.tick_ended(started, ended);
        if punctuality.given_up > 0 {
            warn!(ticks = punctuality.given_up, "the server stalled, and the world has fallen behind the clock");
        }
        let rate_before = self.send_rate();
        // With nobody to send to, a late tick is the machine's doing, and sending less would not help.
        self.load.tick_ended(ended, punctuality.is_late && self.host.sessions().len() > 0);
        match self.send_rate() {
            send_rate if send_rate < rate_before => warn!(send_rate, "overloaded: sending less often"),
            send_rate if send_rate > rate_before => info!(send_rate, "the load has eased: sending more often"),
            _ => {}
        }
        let (world, metrics) = (self.host.world(), &self.metrics);
        metrics.tick_ended(ended - started);
        metrics.ticks_late.inc_by(punctuality.is_late.into());
        metrics.ticks_given_up.inc_by(punctuality.given_up);
        metrics.players.set(self.host.sessions().len() as i64);
        metrics.players_limited.set(self.host.reduced_count() as i64);
        metrics.entities_asleep.set(world.asleep_count() as i64);
        metrics.entities_awake.set((world.entity_count() - world.asleep_count()) as i64);
        metrics.corpses.set(coldflame_sim::corpses::count(world) as i64);
        metrics.note_mechanics(world.mechanics());
        metrics.send_rate.set(self.send_rate().into());
        metrics.overloaded.set(self.load.throttle.is_engaged().into());
        if let Some(travel) = self.host.travel_status() {
            metrics.cluster.halted.set(travel.is_halted.into());
            metrics.cluster.unpublished.set(travel.unpublished.cast_signed());
        }
    }
}
