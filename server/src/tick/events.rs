//! Logs and counts what the host reports.

use std::time::Instant;

use coldflame_host::Event;
use coldflame_sim::HistoryEvent;
use coldflame_sim::text::printable;
use coldflame_sim::{Fault, LogLine};
use tracing::{error, info, warn};

use super::metrics::Metrics;
use crate::limits::{
    FAULT_LINES_PER_SECOND_MAX, LOG_BURST_SECONDS, MECHANIC_LINES_PER_SECOND_MAX, PLAYER_LINES_PER_SECOND_MAX,
    REDUCTION_LINES_PER_SECOND_MAX,
};
use crate::rate::{Allowance, Ration};

/// Mechanics can fail and write on every tick, so the log takes only so much of either.
pub(super) struct EventLog {
    faults: Ration,
    lines: Ration,
    players: Ration,
    reductions: Ration,
}

impl EventLog {
    pub(super) fn new(now: Instant) -> Self {
        let ration = |per_second| Ration::of(Allowance::new(per_second, LOG_BURST_SECONDS, now));
        Self {
            faults: ration(FAULT_LINES_PER_SECOND_MAX),
            lines: ration(MECHANIC_LINES_PER_SECOND_MAX),
            players: ration(PLAYER_LINES_PER_SECOND_MAX),
            reductions: ration(REDUCTION_LINES_PER_SECOND_MAX),
        }
    }

    /// Of history, the log has chat and players' deaths.
    pub(super) fn note_history(&mut self, event: &HistoryEvent, tick: u64) {
        if let Some(name) = event.player.as_deref().filter(|_| ["chat", "death"].contains(&&*event.what))
            && let Some(left_out) = self.players.take(Instant::now())
        {
            info!(name, tick, left_out, "{}: {}", event.what, printable(&event.text));
        }
    }

    pub(super) fn note(&mut self, event: Event, tick: u64, metrics: &Metrics) {
        match event {
            Event::Acted { refusal } => metrics.count_action(refusal),
            Event::Diverged { name } => {
                warn!(name, tick, "a client reports a divergence");
                metrics.divergences.inc();
            }
            Event::ViewReduced { name, bytes_per_second } => {
                if let Some(left_out) = self.reductions.take(Instant::now()) {
                    info!(name, bytes_per_second, left_out, "a player's link is too thin for the whole view");
                }
            }
            Event::CommandFailed { line, error } => {
                warn!(command = line, %error, "a command of the server's own failed");
            }
            Event::Fault(Fault { mechanic, what, message, .. }) => {
                metrics.count_fault(&mechanic);
                if let Some(left_out) = self.faults.take(Instant::now()) {
                    let error = message.lines().map(printable).collect::<Vec<_>>().join("\n");
                    warn!(
                        mechanic,
                        tick, error, left_out, "{what} failed, and was undone; see `coldflame replay --explain {tick}`"
                    );
                }
            }
            Event::Logged(LogLine { mechanic, text, .. }) => {
                if let Some(left_out) = self.lines.take(Instant::now()) {
                    info!(mechanic, tick, left_out, "{}", printable(&text));
                }
            }
            Event::Sent { name, to, outcome } => {
                let counter = if outcome.is_ok() { &metrics.cluster.departures } else { &metrics.cluster.refusals };
                counter.inc();
                if let Some(left_out) = self.players.take(Instant::now()) {
                    let (to, refusal) = (printable(&to), outcome.err().as_deref().map(printable));
                    info!(
                        name,
                        to,
                        tick,
                        left_out,
                        refusal,
                        "{}",
                        if refusal.is_some() { "stays" } else { "departed" }
                    );
                }
            }
            Event::Arrived { name, from } => {
                metrics.cluster.arrivals.inc();
                if let Some(left_out) = self.players.take(Instant::now()) {
                    info!(name = printable(&name), from = printable(&from), tick, left_out, "arrived");
                }
            }
            Event::TurnedBack { name, to, reason } => {
                if let Some(left_out) = self.players.take(Instant::now()) {
                    let (name, to, reason) = (printable(&name), printable(&to), printable(&reason));
                    info!(name, to, reason, tick, left_out, "turned back");
                }
            }
            Event::Corrected { crossings } => {
                metrics.cluster.corrections.inc_by(crossings);
                info!(crossings, tick, "the world had gone back, so those who have left or come since do so again");
            }
            Event::Halted { reason } => error!(reason = printable(&reason), tick, "travel has stopped"),
            other => info!(tick, "{other:?}"),
        }
    }
}
