//! What the server says of its own load, at `/metrics`.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;

use super::report::per;

const TIMEOUT: Duration = Duration::from_secs(3);

/// The server's counters at one moment.
pub struct Scrape {
    at: Instant,
    cpu_seconds: Option<f64>,
    tick_seconds: Option<f64>,
    ticks: Option<f64>,
    ticks_late: Option<f64>,
}

/// What they say of the time between two. A server that lacks a counter, or has restarted, leaves its figure out.
#[derive(Clone, Copy, Default, Serialize)]
pub struct ServerLoad {
    /// Of one core.
    pub cpu_percent: Option<f64>,
    /// The mean.
    pub tick_ms: Option<f64>,
    pub ticks_late_percent: Option<f64>,
}

impl Scrape {
    pub async fn of(url: String) -> Result<Self> {
        let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).timeout_global(Some(TIMEOUT)).build());
        let fetch = move || {
            let text = agent.get(&url).call().and_then(|mut answer| answer.body_mut().read_to_string());
            let scrape = Self::read(&text.with_context(|| format!("cannot read {url}"))?, Instant::now());
            scrape.ticks.map(|_| scrape).with_context(|| format!("{url} has no metrics of Coldflame's"))
        };
        tokio::task::spawn_blocking(fetch).await?
    }

    fn read(text: &str, at: Instant) -> Self {
        let samples = text.lines().filter_map(|line| line.strip_prefix("coldflame_")?.split_once(' '));
        let value = |name| samples.clone().find(|(other, _)| *other == name)?.1.parse().ok();
        let [cpu_seconds, tick_seconds, ticks, ticks_late] =
            ["cpu_seconds_total", "tick_seconds_sum", "tick_seconds_count", "ticks_late_total"].map(value);
        Self { at, cpu_seconds, tick_seconds, ticks, ticks_late }
    }

    pub fn since(&self, earlier: &Self) -> ServerLoad {
        let gain = |counter: fn(&Self) -> Option<f64>| Some(counter(self)? - counter(earlier)?).filter(|it| *it >= 0.0);
        let each_tick = |amount: Option<f64>, scale: f64| per(amount? * scale, gain(|it| it.ticks)?);
        let seconds = (self.at - earlier.at).as_secs_f64();
        ServerLoad {
            cpu_percent: gain(|it| it.cpu_seconds).and_then(|cpu| per(cpu * 100.0, seconds)),
            tick_ms: each_tick(gain(|it| it.tick_seconds), 1000.0),
            ticks_late_percent: each_tick(gain(|it| it.ticks_late), 100.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_of_the_time_between_two_scrapes() {
        let start = Instant::now();
        let scrape = |second, [cpu, sum, count, late]: [f64; 4]| {
            let text = format!(
                "# TYPE coldflame_cpu_seconds counter\ncoldflame_cpu_seconds_total {cpu}\n\
                 coldflame_tick_seconds_sum {sum}\ncoldflame_tick_seconds_count {count}\ncoldflame_ticks_late_total {late}"
            );
            Scrape::read(&text, start + Duration::from_secs(second))
        };
        let (first, second) = (scrape(0, [7.0, 1.0, 100.0, 1.0]), scrape(10, [9.5, 1.6, 400.0, 4.0]));
        let load = second.since(&first);
        assert_eq!([load.cpu_percent, load.tick_ms, load.ticks_late_percent], [25.0, 2.0, 1.0].map(Some));
        assert_eq!(scrape(20, [0.0; 4]).since(&second).tick_ms, None);
    }
}
