//! Logs and counts what the host reports.

use std::time::Instant;

use coldflame_host::Event;
use coldflame_sim::door::{Fault, LogLine};
use coldflame_sim::text::printable;
use tracing::{error, info, warn};

use super::metrics::Metrics;
use crate::limits::{FAULT_LINES_PER_SECOND_MAX, LOG_BURST_SECONDS, MECHANIC_LINES_PER_SECOND_MAX};
use crate::rate::Allowance;

/// Mechanics can fail and write on every tick, so the log takes only so much of either.
pub(super) struct EventLog {
    faults: Ration,
    lines: Ration,
}

impl EventLog {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            faults: Ration::new(FAULT_LINES_PER_SECOND_MAX, now),
            lines: Ration::new(MECHANIC_LINES_PER_SECOND_MAX, now),
        }
    }

    pub(super) fn note(&mut self, event: Event, tick: u64, metrics: &Metrics) {
        match event {
            Event::Acted { refusal } => metrics.count_action(refusal),
            Event::Diverged { name } => {
                warn!(name, tick, "a client reports a divergence");
                metrics.divergences.inc();
            }
            Event::CommandFailed { line, error } => {
                warn!(command = line, %error, "a command of the server's own failed");
            }
            Event::Fault(Fault { mechanic, what, message, switched_off, .. }) => {
                metrics.count_fault(&mechanic);
                if let Some(left_out) = self.faults.take(Instant::now()) {
                    let error = message.lines().map(printable).collect::<Vec<_>>().join("\n");
                    warn!(
                        mechanic,
                        tick, error, left_out, "{what} failed, and was undone; see `coldflame replay --explain {tick}`"
                    );
                }
                if switched_off {
                    error!(mechanic, tick, "it keeps failing, and is switched off; a reload switches it on again");
                }
            }
            Event::Logged(LogLine { mechanic, text, .. }) => {
                if let Some(left_out) = self.lines.take(Instant::now()) {
                    info!(mechanic, tick, left_out, "{}", printable(&text));
                }
            }
            other => info!(tick, "{other:?}"),
        }
    }
}

/// An allowance of lines that counts those beyond it.
struct Ration {
    allowance: Allowance,
    left_out: u64,
}

impl Ration {
    fn new(per_second: u32, now: Instant) -> Self {
        Self { allowance: Allowance::new(per_second, LOG_BURST_SECONDS, now), left_out: 0 }
    }

    /// If a line may be written, gives how many were left out since the last one, if any were.
    fn take(&mut self, now: Instant) -> Option<Option<u64>> {
        if !self.allowance.spend(now) {
            self.left_out += 1;
            return None;
        }
        Some(Some(std::mem::take(&mut self.left_out)).filter(|count| *count > 0))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_flood_is_cut_to_the_burst_and_the_next_line_says_how_many_were_left_out() {
        let start = Instant::now();
        let mut ration = Ration::new(1, start);
        assert_eq!((0..100).filter_map(|_| ration.take(start)).collect::<Vec<_>>(), [None; 10]);
        assert_eq!(ration.take(start + Duration::from_secs(1)), Some(Some(90)));
    }
}
