//! One run of a swarm: starts the bots, takes a sample each second, and ends them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use coldflame_stub::bot::Bot;
use coldflame_stub::protocol::TICKS_PER_SECOND;
use coldflame_stub::{Identity, Options};
use indicatif::{ProgressBar, ProgressStyle};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep_until, timeout};

use super::SwarmArgs;
use super::member::{Hive, Member, Stage};
use super::report::{Report, Sample, per};
use super::scrape::Scrape;
use super::table::milliseconds;
use super::tally::{Flow, Tally};
use super::threshold::Threshold;
use crate::output;

const SAMPLE_INTERVAL: Duration = Duration::from_secs(1);

/// How long after the end a bot may take to get in or back. It outlasts the wait for an address that never answers.
const GRACE: Duration = Duration::from_secs(6);

#[derive(Clone, Copy)]
pub struct Plan {
    pub clients: u32,
    pub ramp: Duration,
    /// Delays and rates before this are left out of the report and its plots.
    pub warm_up: Duration,
    pub duration: Duration,
}

pub struct Swarm<'a> {
    pub args: &'a SwarmArgs,
    options: Box<dyn Fn(&str) -> Options>,
    tickets: Vec<String>,
    /// Every bot's key follows from this one, so the next swarm is let in under the same names.
    key: Identity,
    interrupted: watch::Receiver<bool>,
}

impl<'a> Swarm<'a> {
    pub fn new(args: &'a SwarmArgs, interrupted: watch::Receiver<bool>) -> Result<Self> {
        let dir = args.server.identity_dir.clone().map_or_else(Identity::default_dir, Ok)?;
        let (options, tickets) = (Box::new(args.server.options()?), args.server.tickets(args.clients as usize)?);
        Ok(Self { args, options, tickets, key: Identity::stored(&dir, "swarm")?, interrupted })
    }

    pub fn is_interrupted(&self) -> bool {
        *self.interrupted.borrow()
    }

    pub async fn run(&self, plan: Plan, thresholds: &[Threshold]) -> Report {
        let (stage, undecided, tally) = (watch::Sender::new(Stage::Running), watch::Sender::new(()), Mutex::default());
        let hive = Arc::new(Hive { clients: plan.clients, started: Instant::now(), stage, undecided, tally });
        let (mut members, mut seeds) = (JoinSet::new(), SmallRng::seed_from_u64(self.args.seed));
        for index in 0..plan.clients {
            members.spawn(
                self.member(&hive, index + 1, seeds.random()).live(hive.started + plan.ramp * index / plan.clients),
            );
        }

        let first_scrape = tokio::spawn(self.scrape_at(hive.started + plan.ramp.max(plan.warm_up)));
        let (mut sampler, progress) = (Sampler::new(hive.started), progress_bar(plan.duration));
        let mut seconds = interval_at(hive.started + SAMPLE_INTERVAL, SAMPLE_INTERVAL);
        seconds.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let (mut interrupted, mut is_warming_up) = (self.interrupted.clone(), !plan.warm_up.is_zero());
        loop {
            tokio::select! {
                biased;
                _ = seconds.tick() => {
                    let sample = sampler.take(&mut hive.tally());
                    progress.set_position(sample.second as u64);
                    progress.set_message(progress_text(sample, plan.clients));
                    // A traveller may yet find the action in another world.
                    if self.args.travel.is_none() && self.unknown_action(&hive.tally()).is_some() {
                        break;
                    }
                    if is_warming_up && hive.started.elapsed() >= plan.warm_up {
                        hive.tally().end_warm_up();
                        sampler.samples.clear();
                        (sampler.flow, is_warming_up) = (Flow::default(), false);
                    }
                }
                () = sleep_until(hive.started + plan.duration) => break,
                Ok(_) = interrupted.wait_for(|is| *is) => break,
                // All may have been refused for good.
                ended = members.join_next() => if ended.is_none() { break },
            }
        }

        let duration = hive.started.elapsed();
        progress.finish_and_clear();
        first_scrape.abort();
        let scrapes = first_scrape.await.ok().flatten().zip(self.scrape_at(Instant::now()).await);
        hive.stage.send_replace(Stage::Ending);
        let grace = if self.is_interrupted() { Duration::ZERO } else { GRACE };
        let _some_are_late = timeout(grace, hive.undecided.closed()).await;
        hive.stage.send_replace(Stage::Over);
        members.join_all().await;
        let server = scrapes.map(|(first, last)| last.since(&first)).unwrap_or_default();
        let failures = Vec::from_iter(self.unknown_action(&hive.tally()));
        Report { server, failures, ..Report::new(&hive.tally(), plan, duration, sampler.samples) }.judged(thresholds)
    }

    /// The complaint, if the mix names an action that the server does not have.
    fn unknown_action(&self, tally: &Tally) -> Option<String> {
        let name = self.args.mix.actions().find(|name| tally.joined > 0 && !tally.actions.contains(*name))?;
        let known = Vec::from_iter(tally.actions.iter().map(String::as_str)).join(", ");
        let known = if known.is_empty() { "none" } else { &known };
        Some(format!("--mix: {name:?} is no activity (see --help), and no action of the server's, which has {known}"))
    }

    fn scrape_at(&self, time: Instant) -> impl Future<Output = Option<Scrape>> + use<> {
        let url = self.args.metrics.clone();
        async move {
            let url = url?;
            sleep_until(time).await;
            Scrape::of(url).await.inspect_err(|error| output::note(&format!("warning: {error:#}"))).ok()
        }
    }

    fn member(&self, hive: &Arc<Hive>, number: u32, seed: u64) -> Member {
        let (args, mut dice) = (self.args, SmallRng::seed_from_u64(seed));
        let (name, bot) = (format!("{}-{number}", args.name_prefix), Bot::new(dice.random(), args.mix.clone()));
        let ticks = args.travel.map(|stay| (stay.as_secs_f64() * f64::from(TICKS_PER_SECOND)) as u64);
        let bot = ticks.into_iter().fold(bot, Bot::travelling);
        let options = (self.options)(&name)
            .identity(self.key.derive(&name))
            .guest()
            .ticket(self.tickets.get(number as usize - 1).cloned().unwrap_or_default())
            .character(args.character.as_deref().unwrap_or(bot.character()));
        let (churn, undecided) = (args.churn / f64::from(hive.clients), Some(hive.undecided.subscribe()));
        let (impairment, chose_character) = (args.impairment(), args.character.is_none());
        Member { hive: hive.clone(), options, impairment, chose_character, bot, dice, churn, undecided }
    }
}

/// Turns running totals into what happened in each second.
struct Sampler {
    started: Instant,
    samples: Vec<Sample>,
    taken_at: Instant,
    busy: Duration,
    flow: Flow,
}

impl Sampler {
    fn new(started: Instant) -> Self {
        Self { started, samples: Vec::new(), taken_at: started, busy: busy_time(), flow: Flow::default() }
    }

    fn take(&mut self, tally: &mut Tally) -> &Sample {
        let (now, busy, flow) = (Instant::now(), busy_time(), tally.flow);
        let client_seconds = flow.client_seconds - self.flow.client_seconds;
        let sample = Sample {
            second: (now - self.started).as_secs_f64(),
            connected: tally.connected,
            disconnects: tally.disconnects,
            divergences: tally.divergences,
            frame_delay: tally.frame_delay.end_second(),
            action: tally.action.end_second(),
            lag: tally.lag.end_second(),
            down_bytes: per((flow.down_bytes - self.flow.down_bytes) as f64, client_seconds),
            up_bytes: per((flow.up_bytes - self.flow.up_bytes) as f64, client_seconds),
            tick_rate: per(flow.ticks - self.flow.ticks, flow.tick_seconds - self.flow.tick_seconds),
            busy: busy.saturating_sub(self.busy).div_duration_f64(now - self.taken_at).min(1.0),
        };
        (self.taken_at, self.busy, self.flow) = (now, busy, flow);
        self.samples.push_mut(sample)
    }
}

/// The time that the average thread has had work, whether or not the system gave it a core to do it on.
fn busy_time() -> Duration {
    let metrics = tokio::runtime::Handle::current().metrics();
    let workers = metrics.num_workers();
    (0..workers).map(|worker| metrics.worker_total_busy_duration(worker)).sum::<Duration>() / workers as u32
}

/// It draws only if standard error is a terminal.
fn progress_bar(duration: Duration) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len}s  {wide_msg}").expect("the template is valid");
    ProgressBar::new(duration.as_secs()).with_style(style).with_message("joining")
}

fn progress_text(sample: &Sample, clients: u32) -> String {
    format!(
        "{}/{clients} bots  p99 ms: frame {}, action {}  lost {}  diverged {}  busy {:.0}%",
        sample.connected,
        milliseconds(sample.frame_delay.p99),
        milliseconds(sample.action.p99),
        sample.disconnects,
        sample.divergences,
        sample.busy * 100.0,
    )
}
