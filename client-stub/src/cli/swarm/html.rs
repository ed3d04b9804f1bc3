//! The report as one page, with no script and nothing loaded from elsewhere.

use super::SwarmArgs;
use super::plot::{Series, figure};
use super::report::{Report, Search};
use super::table::{DELAY_COLUMNS, delays, facts, milliseconds};

const PLOTS: [(&str, &[Series]); 8] = [
    ("Frame delay, ms", &[("p50", |at| at.frame_delay.p50), ("p99", |at| at.frame_delay.p99)]),
    ("Action to answer, ms", &[("p50", |at| at.action.p50), ("p99", |at| at.action.p99)]),
    ("Bots", &[("connected", |at| Some(at.connected.into()))]),
    ("Bytes a second for each bot", &[("down", |at| at.down_bytes), ("up", |at| at.up_bytes)]),
    ("Server", &[("ticks a second", |at| at.tick_rate)]),
    (
        "Trouble so far",
        &[("connections lost", |at| Some(at.disconnects as f64)), ("divergences", |at| Some(at.divergences as f64))],
    ),
    ("The swarm's own load, %", &[("busy", |at| Some(at.busy * 100.0))]),
    ("The swarm's own lag, ms", &[("p50", |at| at.lag.p50), ("p99", |at| at.lag.p99)]),
];

pub fn page(report: &Report, args: &SwarmArgs) -> String {
    let title = escape(&format!("{} bots on {}", report.clients, args.server.address));
    let ended = humantime::format_rfc3339_seconds(std::time::SystemTime::now());
    let (conditions, style) = (escape(&args.conditions()), include_str!("report.css"));
    let verdict = if report.passed { "passed" } else { "failed" };
    let notices = paragraphs("failure", &report.failures) + &paragraphs("warning", &report.warnings());
    let facts: String = facts(report).into_iter().map(|(heading, fact)| row("td", heading, &[fact])).collect();
    let columns = row("th", "", &DELAY_COLUMNS.map(String::from));
    let delays: String = delays(report).iter().map(|(name, cells)| row("td", name, cells)).collect();
    let steps = report.search.as_ref().map(steps).unwrap_or_default();
    let plots = PLOTS.map(|(title, series)| figure(title, &report.samples, series)).join("\n");
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Coldflame swarm: {title}</title>
<style>{style}</style>
<h1>{title}<span class="verdict {verdict}">{verdict}</span></h1>
<p class="quiet">Coldflame swarm, ended {ended}; {conditions}</p>
{notices}
<div class="columns">
<section><h2>Summary</h2><table>{facts}</table></section>
<section><h2>Delays in milliseconds</h2><table class="numbers">{columns}{delays}</table>{steps}</section>
</div>
<h2>Second by second</h2>
<div class="columns">
{plots}
</div>
</html>
"#
    )
}

fn steps(search: &Search) -> String {
    let columns = row("th", "bots", &["frame p99", "action p99", "result"].map(String::from));
    let rows = search.steps.iter().map(|step| {
        let result = if step.passed { "held" } else { "failed" };
        row(
            "td",
            &step.clients.to_string(),
            &[milliseconds(step.frame_delay_ms.p99), milliseconds(step.action_ms.p99), result.into()],
        )
    });
    format!(r#"<h2>Steps of the search</h2><table class="numbers">{columns}{}</table>"#, rows.collect::<String>())
}

fn paragraphs(class: &str, texts: &[String]) -> String {
    texts.iter().map(|text| format!(r#"<p class="{class}">{}</p>"#, escape(text))).collect()
}

fn row(tag: &str, heading: &str, cells: &[String]) -> String {
    let cells: String = cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect();
    format!("<tr><th>{}</th>{cells}</tr>\n", escape(heading))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::args::{Cli, Command};
    use crate::swarm::report::Sample;

    fn page_of(report: Report) -> String {
        let Command::Swarm(args) = Cli::parse_from(["stub", "swarm", "<host>"]).command else { unreachable!() };
        page(&report.judged(&[]), &args)
    }

    #[test]
    fn what_a_server_says_stays_text() {
        let markup = "<script>alert(1)</script>";
        let page =
            page_of(Report { world: Some(markup.into()), errors: [(markup.into(), 1)].into(), ..Report::blank() });
        assert!(!page.contains("<script") && !page.contains("<host") && page.contains("&lt;script&gt;"));
    }

    #[test]
    fn a_day_long_run_makes_a_small_page_that_keeps_its_spike() {
        let sample = |second| Sample {
            second: f64::from(second),
            connected: if second == 777 { 4000 } else { 0 },
            ..Sample::default()
        };
        let page = page_of(Report { samples: (1..=86_400).map(sample).collect(), ..Report::blank() });
        assert!(page.len() < 100_000 && page.contains(">4000<") && page.contains(" 0.0h0") && !page.contains("NaN"));
    }
}
