//! A report in words, for the closing table and for the HTML page.

use std::collections::BTreeMap;

use super::report::{Report, Search};
use super::scrape::ServerLoad;
use super::tally::Percentiles;

pub const DELAY_COLUMNS: [&str; 7] = ["p50", "p90", "p95", "p99", "p99.9", "max", "count"];

pub fn milliseconds(value: Option<f64>) -> String {
    rounded(value, 1)
}

fn rounded(value: Option<f64>, places: usize) -> String {
    value.map_or_else(|| "-".into(), |value| format!("{value:.places$}"))
}

/// A row for each kind of delay that was measured.
pub fn delays(report: &Report) -> Vec<(&'static str, Vec<String>)> {
    let rows = [
        ("frame", report.frame_delay_ms),
        ("action", report.action_ms),
        ("join", report.join_ms),
        ("reconnect", report.reconnect_ms),
        ("journey", report.journey_ms),
        ("swarm's lag", report.swarm_lag_ms),
    ];
    let cells = |Percentiles { count, p50, p90, p95, p99, p999, max }| {
        [p50, p90, p95, p99, p999, max].into_iter().map(milliseconds).chain([count.to_string()]).collect()
    };
    rows.into_iter().filter(|(_, delays)| delays.count > 0).map(|(name, delays)| (name, cells(delays))).collect()
}

/// Everything else, each with its heading.
pub fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let Report { clients, joined, dropped, disconnects, reconnects, leaves, join_retries, .. } = report;
    let all_in = report.all_joined_s.map(|seconds| format!(" within {seconds:.1} s")).unwrap_or_default();
    let traffic = |bytes, packets| format!("{} bytes in {} packets", rounded(bytes, 0), rounded(packets, 1));
    let (down, up) = (
        traffic(report.down_bytes_per_client_s, report.down_packets_per_client_s),
        traffic(report.up_bytes_per_client_s, report.up_packets_per_client_s),
    );
    let mut facts = vec![
        (
            "world",
            format!(
                "{}, {} ticks a second, for {:.1} s",
                report.world.as_deref().unwrap_or("-"),
                rounded(report.tick_rate, 1),
                report.duration_s
            ),
        ),
        ("bots", format!("{joined} of {clients} joined{all_in}, {dropped} dropped")),
        (
            "connections",
            format!(
                "{disconnects} lost, {reconnects} made again, {leaves} left by churn, {join_retries} joins retried"
            ),
        ),
        (
            "replicas",
            format!(
                "{} frames, {} checksums verified, {} divergences",
                report.frames, report.checksums_verified, report.divergences
            ),
        ),
        (
            "down",
            format!("{down} a second for each bot; {} bytes are frames", rounded(report.frame_bytes_per_client_s, 0)),
        ),
        ("up", format!("{up} a second for each bot")),
        ("did", counts(&report.did)),
        ("refused", counts(&report.refused)),
        ("saw", counts(&report.saw)),
        ("swarm", format!("busy {} % of the time", rounded(report.swarm_busy.map(|busy| busy * 100.0), 0))),
    ];
    let ServerLoad { cpu_percent, tick_ms, ticks_late_percent } = report.server;
    facts.extend(tick_ms.map(|tick_ms| {
        let (cpu, late) = (rounded(cpu_percent, 0), rounded(ticks_late_percent, 1));
        ("server", format!("{cpu} % of a core, {tick_ms:.2} ms a tick, {late} % of ticks late"))
    }));
    facts.extend(
        report
            .errors
            .iter()
            .map(|(error, count)| ("error", format!("{count} × {}", error.lines().next().unwrap_or_default()))),
    );
    facts.extend(report.thresholds.iter().map(|verdict| ("threshold", verdict.to_string())));
    facts.extend(report.search.as_ref().map(|search| ("capacity", capacity(search))));
    facts
}

fn counts(counts: &BTreeMap<&str, u64>) -> String {
    let some = counts.iter().filter(|(_, count)| **count > 0);
    let words = Vec::from_iter(some.map(|(name, count)| format!("{} {count}", name.replace('_', " "))));
    if words.is_empty() { "nothing".into() } else { words.join(", ") }
}

fn capacity(Search { capacity, limited_by, .. }: &Search) -> String {
    match *limited_by {
        "server" => format!("{capacity} clients"),
        "swarm" => format!("at least {capacity} clients; beyond that the swarm itself could not keep up"),
        "max-clients" => format!("at least {capacity} clients, which is --max-clients"),
        "divergence" => format!("at least {capacity} clients; the search ended when a replica diverged"),
        _ => format!("at least {capacity} clients; the search was interrupted"),
    }
}

pub fn lines(report: &Report) -> Vec<String> {
    let row = |name: &str, cells: &[String]| {
        cells.iter().fold(format!("{name:<13}"), |row, cell| row + &format!("{cell:>9}"))
    };
    let mut lines = Vec::from_iter(delays(report).iter().map(|(name, cells)| row(name, cells)));
    if !lines.is_empty() {
        lines.insert(0, row("delay in ms", &DELAY_COLUMNS.map(String::from)));
        lines.push(String::new());
    }
    lines.extend(facts(report).iter().map(|(heading, fact)| format!("{heading:<13}{fact}")));
    lines.push(format!("{:<13}{}", "result", if report.passed { "passed" } else { "FAILED" }));
    lines
}
