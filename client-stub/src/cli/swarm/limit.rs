//! `--find-limit`: doubles the bots until a run fails, then halves the gap.

use std::time::Duration;

use super::report::{Report, Search, Step};
use super::run::{Plan, Swarm};
use super::table::milliseconds;
use super::threshold::Threshold;
use crate::output;

const DEFAULT_STEP: Duration = Duration::from_secs(10);

/// After the ramp-up, for the last first views to get through.
const SETTLING: Duration = Duration::from_secs(2);

/// The search ends when the gap is within one part in this many. Runs differ by more than that.
const PRECISION: u32 = 16;

/// Gives the report of the largest run that passed, or of the last if none did or a replica diverged.
pub async fn find(swarm: &Swarm<'_>) -> Report {
    let args = swarm.args;
    let thresholds =
        if args.thresholds.is_empty() { playable(args.rtt + args.jitter * 2) } else { args.thresholds.clone() };
    let mut search = Search { capacity: 0, limited_by: "max-clients", steps: Vec::new() };
    let (mut best, mut too_many, mut next) = (Report::blank(), None, Some(args.clients.min(args.max_clients)));
    while let Some(clients) = next {
        let ramp = args.ramp_for(clients);
        let warm_up = Duration::from_secs(ramp.as_secs()) + SETTLING;
        let plan = Plan { clients, ramp, warm_up, duration: warm_up + args.duration.unwrap_or(DEFAULT_STEP) };
        let mut report = swarm.run(plan, &thresholds).await;
        if swarm.is_interrupted() {
            search.limited_by = "interrupted";
            if search.steps.is_empty() {
                (report.passed, report.failures) = (false, vec!["interrupted before the first step ended".into()]);
                best = report;
            }
            break;
        }
        output::note(&summary(&report));
        let Report { passed, frame_delay_ms, action_ms, swarm_is_bottleneck, .. } = report;
        search.steps.push(Step {
            clients,
            passed,
            frame_delay_ms,
            action_ms,
            swarm_is_bottleneck,
            failures: report.failures.clone(),
        });
        // No load excuses a divergence.
        if report.divergences > 0 {
            (best, search.limited_by) = (report, "divergence");
            break;
        }
        if passed {
            search.capacity = clients;
        } else {
            (too_many, search.limited_by) = (Some(clients), if swarm_is_bottleneck { "swarm" } else { "server" });
        }
        // If nobody got in, fewer would not either.
        next = next_step(search.capacity, too_many, args.max_clients).filter(|_| report.joined > 0);
        if passed || search.capacity == 0 {
            best = report;
        }
    }
    Report { search: Some(search), ..best }
}

/// What players would not notice, beyond the link's own delay.
fn playable(round_trip: Duration) -> Vec<Threshold> {
    let link_ms = round_trip.as_millis();
    [
        format!("frame_delay_ms.p99<={}", 100 + link_ms / 2),
        format!("action_ms.p99<={}", 250 + link_ms),
        "tick_rate>=29".into(),
    ]
    .map(|rule| rule.parse().expect("these figures are in every report"))
    .into()
}

fn next_step(held: u32, too_many: Option<u32>, most: u32) -> Option<u32> {
    match too_many {
        None => (held < most).then(|| most.min(held * 2)),
        Some(too_many) => (too_many - held > (held / PRECISION).max(1)).then(|| held.midpoint(too_many)),
    }
}

fn summary(report: &Report) -> String {
    let (frame, action) = (milliseconds(report.frame_delay_ms.p99), milliseconds(report.action_ms.p99));
    let outcome = if report.passed { "held".into() } else { report.failures.join("; ") };
    format!("{:>6} bots  p99: frame {frame} ms, action {action} ms  {outcome}", report.clients)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capacity_found(capacity: u32, first: u32, most: u32) -> u32 {
        let (mut held, mut too_many, mut next) = (0, None, Some(first));
        while let Some(clients) = next {
            if clients <= capacity {
                held = clients
            } else {
                too_many = Some(clients)
            }
            next = next_step(held, too_many, most);
        }
        held
    }

    #[test]
    fn the_search_closes_in_from_either_side() {
        for capacity in [0, 1, 7, 10, 333, 1200] {
            for first in [1, 10, 5000] {
                assert!(
                    (capacity - capacity / PRECISION..=capacity).contains(&capacity_found(capacity, first, 10_000))
                );
            }
        }
        assert_eq!(capacity_found(1200, 10, 50), 50);
        assert_eq!(playable(Duration::ZERO).len(), 3);
    }
}
