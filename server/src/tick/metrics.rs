//! The numbers that Prometheus reads, and the server's clock.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use coldflame_protocol::{CloseReason, Refusal};
use coldflame_sim::MechanicStatus;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use rustix::time::{ClockId, clock_gettime};

use crate::limits::TICK_STALL;
use crate::storage::StorageStatus;

type Label = [(&'static str, &'static str); 1];
type MechanicLabel = [(&'static str, String); 1];

#[derive(Clone, Copy)]
pub(crate) enum Phase {
    Commands,
    Simulation,
    Replication,
    Journal,
    Send,
}

impl From<coldflame_host::Phase> for Phase {
    fn from(phase: coldflame_host::Phase) -> Self {
        match phase {
            coldflame_host::Phase::Commands => Self::Commands,
            coldflame_host::Phase::Replication => Self::Replication,
            _ => Self::Simulation,
        }
    }
}

const PHASE_NAMES: [&str; 5] = ["commands", "simulation", "replication", "journal", "send"];

pub(crate) struct Metrics {
    registry: Registry,
    started: Instant,
    last_tick_ms: AtomicU64,
    tick_seconds: Histogram,
    phase_seconds: [Histogram; 5],
    pub(crate) ticks_late: Counter,
    pub(crate) ticks_given_up: Counter,
    pub(crate) players: Gauge,
    pub(crate) players_limited: Gauge,
    pub(crate) entities_awake: Gauge,
    pub(crate) entities_asleep: Gauge,
    pub(crate) corpses: Gauge,
    pub(crate) send_rate: Gauge,
    pub(crate) overloaded: Gauge,
    pub(crate) bytes_sent: Counter,
    pub(crate) bytes_received: Counter,
    pub(crate) packets_sent: Counter,
    pub(crate) packets_lost: Counter,
    pub(crate) round_trip_seconds: Histogram,
    pub(crate) divergences: Counter,
    pub(crate) cluster: ClusterMetrics,
    actions: Counter,
    actions_refused: Family<Label, Counter>,
    connections_closed: Family<Label, Counter>,
    mechanic_calls: Family<MechanicLabel, Counter>,
    mechanic_seconds: Family<MechanicLabel, Counter<f64, AtomicU64>>,
    mechanic_faults: Family<MechanicLabel, Counter>,
    mechanic_steps: Family<MechanicLabel, Counter>,
    mechanic_backlog: Family<MechanicLabel, Gauge>,
    mechanics_off: Gauge,
    cpu_seconds: Counter<f64, AtomicU64>,
    last_save_age_seconds: Gauge<f64, AtomicU64>,
    storage_failing: Gauge,
    storage_bytes: Gauge,
}

/// They stay at 0 in a world that is not linked.
pub(crate) struct ClusterMetrics {
    pub(crate) departures: Counter,
    pub(crate) arrivals: Counter,
    pub(crate) refusals: Counter,
    pub(crate) corrections: Counter,
    pub(crate) unpublished: Gauge,
    pub(crate) stuck: Gauge,
    pub(crate) halted: Gauge,
    pub(crate) database_failing: Gauge,
}

/// The encoder escapes nothing, and a backslash is the one special character that a name can have.
fn mechanic_label(name: &str) -> MechanicLabel {
    [("mechanic", name.replace('\\', r"\\"))]
}

fn tick_histogram() -> Histogram {
    Histogram::new([0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.5])
}

impl Metrics {
    pub(crate) fn new() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            add_made(registry, name, help, M::default())
        }
        fn add_made<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("coldflame");
        let all = &mut registry;
        let phases = Family::<Label, Histogram, fn() -> Histogram>::new_with_constructor(tick_histogram);
        let phases = add_made(all, "tick_phase_seconds", "Time in each phase of a tick", phases);
        let entities: Family<Label, Gauge> = add(all, "entities", "Entities in the world");
        let round_trips = Histogram::new([0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1.0]);
        Self {
            started: Instant::now(),
            last_tick_ms: AtomicU64::new(0),
            tick_seconds: add_made(all, "tick_seconds", "Time that a tick takes", tick_histogram()),
            phase_seconds: PHASE_NAMES.map(|phase| phases.get_or_create_owned(&[("phase", phase)])),
            ticks_late: add(all, "ticks_late", "Ticks that ended after the next was due"),
            ticks_given_up: add(all, "ticks_given_up", "Ticks that were not caught up after a stall"),
            players: add(all, "players", "Connected players"),
            players_limited: add(all, "players_limited", "Players whose links are too thin for their whole views"),
            entities_awake: entities.get_or_create_owned(&[("state", "awake")]),
            entities_asleep: entities.get_or_create_owned(&[("state", "asleep")]),
            corpses: add(all, "corpses", "Corpses that the manager tracks"),
            send_rate: add(all, "send_rate", "Sends a second to each client"),
            overloaded: add(all, "overloaded", "1 while the send rate is lowered because of load"),
            bytes_sent: add(all, "sent_bytes", "UDP payload sent to players"),
            bytes_received: add(all, "received_bytes", "UDP payload received from players"),
            packets_sent: add(all, "packets_sent", "Packets sent to players"),
            packets_lost: add(all, "packets_lost", "Packets to players that were lost"),
            round_trip_seconds: add_made(
                all,
                "round_trip_seconds",
                "Each player's round trip, twice a second",
                round_trips,
            ),
            divergences: add(all, "divergences", "Replicas that clients found to be wrong"),
            cluster: ClusterMetrics {
                departures: add(all, "travel_departures", "Characters that left for another world"),
                arrivals: add(all, "travel_arrivals", "Characters that came from another world"),
                refusals: add(all, "travel_refusals", "Journeys that were refused"),
                corrections: add(all, "travel_corrections", "Crossings that were made again after the world went back"),
                unpublished: add(all, "travel_unpublished", "Crossings that the cluster's database does not have yet"),
                stuck: add(all, "travellers_stuck", "Characters of the cluster that have been on their way for 30 s"),
                halted: add(all, "travel_halted", "1 once the cluster's database and the ledger disagree"),
                database_failing: add(all, "cluster_database_failing", "1 while the cluster's database is away"),
            },
            actions: add(all, "actions", "Players' actions, done or refused"),
            actions_refused: add(all, "actions_refused", "Players' actions that were refused"),
            connections_closed: add(all, "connections_closed", "Connections that the server refused or closed"),
            mechanic_calls: add(all, "mechanic_calls", "Calls of mechanics and mods"),
            mechanic_seconds: add(all, "mechanic_seconds", "Time in the calls of mods"),
            mechanic_steps: add(all, "mechanic_steps", "Steps of the calls of mods"),
            mechanic_backlog: add(all, "mechanic_backlog", "Timers of mods that are due and wait for time"),
            mechanics_off: add(all, "mechanics_off", "Mechanics and mods that are switched off"),
            mechanic_faults: add(all, "mechanic_faults", "Calls of mechanics and mods that failed and were undone"),
            cpu_seconds: add(all, "cpu_seconds", "Processor time of the whole process"),
            last_save_age_seconds: add(all, "last_save_age_seconds", "Time since the last write reached the disk"),
            storage_failing: add(all, "storage_failing", "1 while writes to the disk fail"),
            storage_bytes: add(all, "storage_bytes", "Size of the saved world and its history"),
            registry,
        }
    }

    /// The clock that frames and pongs carry.
    pub(crate) fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    pub(crate) fn stopwatch(&self) -> Stopwatch<'_> {
        Stopwatch { metrics: self, last: Instant::now() }
    }

    pub(crate) fn tick_ended(&self, took: Duration) {
        self.tick_seconds.observe(took.as_secs_f64());
        self.last_tick_ms.store(self.uptime().as_millis() as u64, Ordering::Relaxed);
    }

    pub(crate) fn is_ticking(&self) -> bool {
        self.uptime().saturating_sub(Duration::from_millis(self.last_tick_ms.load(Ordering::Relaxed))) < TICK_STALL
    }

    pub(crate) fn count_action(&self, refusal: Option<Refusal>) {
        self.actions.inc();
        if let Some(refusal) = refusal {
            self.actions_refused.get_or_create(&[("reason", refusal.name())]).inc();
        }
    }

    pub(crate) fn count_close(&self, reason: CloseReason) {
        self.connections_closed.get_or_create(&[("reason", reason.name())]).inc();
    }

    pub(crate) fn count_fault(&self, mechanic: &str) {
        self.mechanic_faults.get_or_create(&mechanic_label(mechanic)).inc();
    }

    pub(crate) fn note_mechanics(&self, mechanics: impl Iterator<Item = MechanicStatus>) {
        let mut off = 0;
        for MechanicStatus { name, is_on, cost, backlog, .. } in mechanics {
            let label = mechanic_label(&name);
            self.mechanic_calls.get_or_create(&label).inner().store(cost.calls, Ordering::Relaxed);
            self.mechanic_seconds
                .get_or_create(&label)
                .inner()
                .store(cost.time.as_secs_f64().to_bits(), Ordering::Relaxed);
            self.mechanic_steps.get_or_create(&label).inner().store(cost.steps, Ordering::Relaxed);
            self.mechanic_backlog.get_or_create(&label).set(backlog as i64);
            // A series has to be there at 0 for its first rise to be seen.
            self.mechanic_faults.get_or_create(&label).inc_by(0);
            off += i64::from(!is_on);
        }
        self.mechanics_off.set(off);
    }

    /// In the OpenMetrics text format.
    pub(crate) fn render(&self, storage: &StorageStatus) -> String {
        let cpu = Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default();
        self.cpu_seconds.inner().store(cpu.as_secs_f64().to_bits(), Ordering::Relaxed);
        self.last_save_age_seconds.set(storage.last_save_age_seconds);
        self.storage_failing.set(storage.error.is_some().into());
        self.storage_bytes.set(storage.bytes as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("writing to a string cannot fail");
        text
    }
}

pub(crate) struct Stopwatch<'a> {
    metrics: &'a Metrics,
    last: Instant,
}

impl Stopwatch<'_> {
    /// Counts the time since the last lap to this phase.
    pub(crate) fn lap(&mut self, phase: Phase) {
        let started = std::mem::replace(&mut self.last, Instant::now());
        self.metrics.phase_seconds[phase as usize].observe((self.last - started).as_secs_f64());
    }
}
