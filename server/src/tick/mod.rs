//! The tick loop: the shell around the [`Host`]. It runs on a thread of its own, hands the host what has arrived and
//! carries out what comes of it, and never waits for a socket or a disk.

mod events;
mod handle;
mod link;
mod links;
mod load;
mod mailbox;
pub(crate) mod metrics;
mod pace;
mod pulse;
mod readings;
mod status;
mod travel;

use std::sync::Arc;
use std::time::{Duration, Instant};

use coldflame_host::{Config, Host, Input, Outputs};
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::World;
use tokio::sync::{mpsc, oneshot};
use tracing::info;

use self::events::EventLog;
use self::handle::{Outcomes, Query, Request, noted};
pub(crate) use self::handle::{Stopped, TickHandle};
pub(crate) use self::link::Link;
use self::links::Links;
use self::load::LoadControl;
use self::metrics::{Metrics, Phase};
use self::pace::Pace;
pub(crate) use self::pulse::Pulse;
pub use self::readings::Readings;
pub(crate) use self::status::Status;
pub(crate) use self::travel::{Outbound, Travel};
use crate::limits::INBOX_REQUESTS_MAX;
use crate::settings::{LiveSettings, Settings};
use crate::storage::Journal;

struct Tick {
    host: Host,
    journal: Journal,
    links: Links,
    travel: Option<Travel>,
    log: EventLog,
    pace: Pace,
    pulse: Arc<Pulse>,
    load: LoadControl,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
    is_stopping: bool,
}

/// What the loop starts from.
pub(crate) struct Start {
    pub(crate) world: World,
    pub(crate) host: coldflame_host::Start,
    pub(crate) journal: Journal,
    /// Set if the world is linked to others.
    pub(crate) travel: Option<Travel>,
    pub(crate) settings: LiveSettings,
    /// The send rate follows the load of WebSocket's runtime and of QUIC's loops.
    pub(crate) network: tokio::runtime::Handle,
    pub(crate) pulse: Arc<Pulse>,
}

/// Starts the loop. The receiver gets the outcome of the last save, or is closed if the loop has panicked.
pub(crate) fn spawn(start: Start) -> std::io::Result<(TickHandle, oneshot::Receiver<anyhow::Result<()>>)> {
    let ((sender, inbox), (ended, outcome)) = (mpsc::channel(INBOX_REQUESTS_MAX), oneshot::channel());
    let metrics = Arc::new(Metrics::new());
    let handle = TickHandle::new(sender, Arc::clone(&metrics));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let run = move || ended.send(runtime.block_on(run(start, metrics, inbox)));
    std::thread::Builder::new().name("tick".into()).spawn(run)?;
    Ok((handle, outcome))
}

async fn run(start: Start, metrics: Arc<Metrics>, mut inbox: mpsc::Receiver<Request>) -> anyhow::Result<()> {
    let mut tick = Tick {
        host: Host::new(start.world, Config::default(), start.host),
        journal: start.journal,
        links: Links::default(),
        travel: start.travel,
        log: EventLog::new(Instant::now()),
        pace: Pace::starting(Instant::now()),
        load: LoadControl::new(start.network, Arc::clone(&start.pulse)),
        pulse: start.pulse,
        settings: start.settings.get(),
        metrics,
        is_stopping: false,
    };
    // The first tick settles the whole world, and is not held to the pace.
    tick.step(vec![Input::Configure(tick.config())]);
    tick.pulse.end_sending();
    tick.pace = Pace::starting(Instant::now());
    while !tick.is_stopping {
        tokio::time::sleep_until(tick.pace.next_deadline().into()).await;
        tick.pulse.announce(tick.pace.next_deadline() + Duration::from_secs(1) / TICKS_PER_SECOND);
        tick.settings = start.settings.get();
        let started = Instant::now();
        tick.serve(std::iter::from_fn(|| inbox.try_recv().ok()).take(INBOX_REQUESTS_MAX));
        tick.account_for(started, Instant::now());
        tick.pulse.end_sending();
    }
    inbox.close();
    info!(tick = tick.host.world().tick(), players = tick.host.sessions().len(), "stopping");
    tick.step(vec![Input::Stop]);
    tick.pulse.end_sending();
    tick.journal.close(tick.host.world())
}

impl Tick {
    /// Runs one tick with these requests, and then answers them.
    fn serve(&mut self, requests: impl Iterator<Item = Request>) {
        let (mut inputs, mut operators, mut queries) = (vec![Input::Configure(self.config())], Vec::new(), Vec::new());
        for request in requests {
            match request {
                Request::Join(applicant, link, reply) => {
                    inputs.push(Input::Join(self.links.add(link, reply), *applicant))
                }
                Request::Input(input) => inputs.push(input),
                Request::Left(session) => inputs.push(self.links.remove(session)),
                Request::Commands(commands, reply) => {
                    operators.push((commands.len(), reply));
                    inputs.extend(commands);
                }
                Request::Restore(restore, summary, reply) => {
                    let (plan, event) = *restore;
                    let restored = self.host.finish_restore(plan).map(|(command, restored)| {
                        // It fits the world as it is now, so nothing may come before it.
                        inputs.insert(0, noted(Input::Command(command), Some(event)));
                        operators.insert(0, (1, reply));
                        restored
                    });
                    summary.send(restored).ok();
                }
                Request::Send(name, to, sent) => {
                    inputs.extend(self.travel.as_mut().map(|travel| travel.send(name, to, sent)));
                }
                Request::Query(query) => queries.push(query),
            }
        }
        let (tick, mut outcomes) = (self.host.world().tick(), self.step(inputs).into_iter());
        for (count, reply) in operators {
            reply.send((tick, outcomes.by_ref().take(count).collect(), self.when_durable())).ok();
        }
        queries.into_iter().for_each(|query| self.answer(query));
    }

    /// One tick, from its inputs to its place in the journal and its packets.
    fn step(&mut self, mut inputs: Vec<Input>) -> Outcomes {
        let mut stopwatch = self.metrics.stopwatch();
        self.links.report(&mut inputs, self.load.throttle.is_overloaded());
        self.travel.iter_mut().for_each(|travel| travel.report(&mut inputs));
        let mut outputs = self.host.step_in_phases(self.metrics.uptime(), inputs, |phase| stopwatch.lap(phase.into()));

        self.travel.iter_mut().for_each(|travel| travel.carry_out(&mut outputs, &mut self.journal));
        let Outputs { journal: entry, events, .. } = &mut outputs;
        entry.history.iter().for_each(|event| self.log.note_history(event, entry.tick));
        let (commands, history) = (std::mem::take(&mut entry.commands), std::mem::take(&mut entry.history));
        self.journal.record_with_events(entry.tick, commands, history, self.host.world());
        self.travel.iter_mut().for_each(|travel| travel.sync(&mut self.journal));
        events.drain(..).for_each(|event| self.log.note(event, entry.tick, &self.metrics));
        stopwatch.lap(Phase::Journal);

        self.pulse.begin_sending();
        self.links.carry_out(&mut outputs, self.host.world().preset());
        stopwatch.lap(Phase::Send);

        for spent in outputs.spent {
            tokio::task::spawn_blocking(|| drop(spent));
        }
        outputs.outcomes
    }

    fn config(&self) -> Config {
        let (mut config, Settings { server, access, .. }) = (Config::default(), &*self.settings);
        (config.max_players, config.reserved_slots) = (server.max_players.0, access.reserved_slots.0);
        (config.pause_when_empty, config.send_rate) = (server.pause_when_empty, self.send_rate());
        config.bytes_per_client = self.settings.network.bytes_per_client.0;
        config.chat_lines_per_second = server.chat_lines_per_second.0;
        config
    }

    fn answer(&mut self, query: Query) {
        let world = self.host.world();
        match query {
            Query::Read(read) => read(world),
            Query::Status(reply) => drop(reply.send(self.status())),
            Query::Players(reply) => {
                let players = self.host.sessions().filter_map(|(id, player)| Some((self.links.get(id)?, player)));
                reply.send(players.collect()).ok();
            }
            Query::Reductions(reply) => {
                let reduced = self.host.sessions().filter_map(|(id, player)| Some((player, self.host.reduction(id)?)));
                reply.send(reduced.collect()).ok();
            }
            Query::Save(done) => self.journal.save(world, done),
            Query::Flush(reply) => drop(reply.send((world.tick(), self.when_durable()))),
            Query::WatchSteps(on, reply) => {
                reply.send(world.tick()).ok();
                self.host.watch_steps(on);
            }
            Query::PreviewRestore(plan, reply) => {
                reply.send(self.host.finish_restore(*plan).map(|(_, restored)| restored)).ok();
            }
            Query::Stop(heard) => {
                self.is_stopping = true;
                heard.send(()).ok();
            }
        }
    }

    fn when_durable(&mut self) -> handle::Durable {
        let (done, durable) = oneshot::channel();
        self.journal.when_durable(done);
        durable
    }
}
