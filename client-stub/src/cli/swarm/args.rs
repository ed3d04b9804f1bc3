//! The swarm's command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};
use coldflame_stub::Impairment;
use coldflame_stub::bot::Mix;

use super::threshold::Threshold;
use crate::args::{ServerArgs, duration};

/// Each bot has a socket, and a machine has fewer ports than this to give.
const CLIENTS_MAX: i64 = 60_000;

/// The default ramp-up. A handshake costs each side about a millisecond, so this leaves room for play.
const JOINS_PER_SECOND: u32 = 200;

#[derive(Args)]
pub struct SwarmArgs {
    #[command(flatten)]
    pub server: ServerArgs,
    /// How many bots; with --find-limit, how many to begin with
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=CLIENTS_MAX))]
    pub clients: u32,
    /// How long to run, ramp-up included; with --find-limit, how long to measure each step [default: 60s; 10s]
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub duration: Option<Duration>,
    /// The time over which bots join [default: 200 a second, within half the run]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub ramp: Option<Duration>,
    /// How many bots leave each second, on average, to join again a second later
    #[arg(long, value_name = "RATE", default_value_t = 0.0, value_parser = rate)]
    pub churn: f64,
    /// The weights of what bots do; `do` is any action of a mod, and any other name is that action
    #[arg(long, default_value_t, help_heading = "Bots")]
    pub mix: Mix,
    /// Have each bot use the nearest portal after about this long in a world; the worlds have to be linked
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Bots")]
    pub travel: Option<Duration>,
    /// Fixes the bots' choices, and which packets are lost
    #[arg(long, default_value_t = 1, help_heading = "Bots")]
    pub seed: u64,
    /// Bots are named PREFIX-1, PREFIX-2 and so on; give each of two swarms on one server its own
    #[arg(long, value_name = "PREFIX", default_value = "bot", visible_alias = "prefix", help_heading = "Bots")]
    pub name_prefix: String,
    /// Have every bot be this character [default: wolfgang for those that coach, otherwise the world's choice]
    #[arg(long, help_heading = "Bots")]
    pub character: Option<String>,
    /// The share of packets to lose, each way: 0.05 or 5%
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share, help_heading = "A bad link")]
    loss: f64,
    /// Time to add to the round trip, half each way
    #[arg(long, value_name = "TIME", default_value = "0ms", value_parser = delay, help_heading = "A bad link")]
    pub rtt: Duration,
    /// Up to this much more for each packet, each way
    #[arg(long, value_name = "TIME", default_value = "0ms", value_parser = delay, help_heading = "A bad link")]
    pub jitter: Duration,
    /// The share of packets to hold back by 40 ms, so that others overtake them
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share, help_heading = "A bad link")]
    reorder: f64,
    /// Bits a second that reach each bot, such as 64k or 1.5M, behind a queue of 250 ms
    #[arg(long, value_name = "BITS", value_parser = bits, help_heading = "A bad link")]
    bandwidth: Option<u32>,
    /// Leave this much of the start out of delays and rates
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with = "find_limit", help_heading = "Results")]
    pub warm_up: Option<Duration>,
    /// The server's metrics, such as http://127.0.0.1:11998/metrics, to report its CPU and tick time too
    #[arg(long, value_name = "URL", help_heading = "Results")]
    pub metrics: Option<String>,
    /// Fail unless a figure of the JSON report keeps to this, such as 'frame_delay_ms.p99<=110'; may be repeated
    #[arg(long = "threshold", value_name = "RULE", help_heading = "Results")]
    pub thresholds: Vec<Threshold>,
    /// Write a self-contained HTML report with plots
    #[arg(long, value_name = "FILE", visible_alias = "html", help_heading = "Results")]
    pub report: Option<PathBuf>,
    /// Raise the number of bots until a threshold breaks, and print the capacity
    #[arg(long, help_heading = "Results")]
    pub find_limit: bool,
    /// The most bots that --find-limit tries
    #[arg(long, value_name = "N", default_value_t = 10_000, requires = "find_limit", help_heading = "Results")]
    #[arg(value_parser = value_parser!(u32).range(1..=CLIENTS_MAX))]
    pub max_clients: u32,
    /// Threads to run bots on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl SwarmArgs {
    pub fn impairment(&self) -> Impairment {
        let delayed = Impairment::default().round_trip(self.rtt).jitter(self.jitter).reorder(self.reorder);
        delayed.loss(self.loss).bandwidth(self.bandwidth.unwrap_or(0))
    }

    pub fn ramp_for(&self, clients: u32) -> Duration {
        self.ramp.unwrap_or(Duration::from_secs(clients.into()) / JOINS_PER_SECOND)
    }

    /// The run's conditions, in words.
    pub fn conditions(&self) -> String {
        let Self { seed, mix, churn, loss, rtt, jitter, reorder, .. } = self;
        let mut words = vec![format!("seed {seed}"), format!("mix {mix}")];
        words.extend((*churn > 0.0).then(|| format!("churn {churn} a second")));
        words.extend(self.travel.map(|stay| format!("travel after {stay:?}")));
        words.extend((*loss > 0.0).then(|| format!("{:.1} % loss each way", loss * 100.0)));
        words.extend((!rtt.is_zero()).then(|| format!("{rtt:?} added round trip")));
        words.extend((!jitter.is_zero()).then(|| format!("{jitter:?} jitter")));
        words.extend((*reorder > 0.0).then(|| format!("{:.1} % reordered", reorder * 100.0)));
        words.extend(self.bandwidth.map(|bits| format!("{} kbit/s", f64::from(bits) / 1000.0)));
        words.join("; ")
    }
}

fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse().ok().map(|number: f64| number / whole);
    share
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "write a share from 0 to 1, such as 0.05 or 5%".into())
}

fn rate(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|rate| (0.0..=CLIENTS_MAX as f64).contains(rate))
        .ok_or_else(|| format!("write a number from 0 to {CLIENTS_MAX}"))
}

fn bits(text: &str) -> Result<u32, String> {
    let text = text.to_lowercase();
    let text = ["bit/s", "bit", "bps"].iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text);
    let scaled =
        [('k', 1e3), ('m', 1e6)].iter().find_map(|(prefix, scale)| Some((text.strip_suffix(*prefix)?, *scale)));
    let (number, scale) = scaled.unwrap_or((text, 1.0));
    let bits = number.trim().parse().ok().map(|number: f64| number * scale).filter(|bits| (8e3..=1e9).contains(bits));
    bits.map(|bits| bits as u32).ok_or_else(|| "write bits a second from 8k to 1000M, such as 64k".into())
}

/// A bare `100` would be seconds, which nobody means.
fn delay(text: &str) -> Result<Duration, String> {
    duration(text)
        .ok()
        .filter(|delay| delay.as_secs() < 10)
        .ok_or_else(|| "write a time under 10s, such as 100ms".into())
}
