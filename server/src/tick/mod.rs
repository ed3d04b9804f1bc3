//! The tick loop. It alone owns the world, on a thread and runtime of its own, and never waits for a socket or a disk.

mod handle;
mod load;
pub(crate) mod metrics;
mod pace;
mod sessions;
mod status;

use std::sync::Arc;
use std::time::Instant;

use coldflame_protocol::CloseReason;
use coldflame_sim::{Command, CommandError, Done, World};
use tokio::sync::{mpsc, oneshot, watch};
use tracing::{info, warn};

pub(crate) use self::handle::{Applicant, Request, SessionId, Stopped, TickHandle};
use self::load::LoadControl;
use self::pace::Pace;
use self::sessions::Sessions;
pub(crate) use self::status::Status;
use crate::limits::INBOX_REQUESTS_MAX;
use crate::net::Goodbye;
use crate::settings::Settings;
use crate::storage::Journal;
use crate::tick::metrics::{Metrics, Phase};
use coldflame_host::replication::Replicator;

/// What the loop owns. Requests that run between two ticks are handed it.
pub(crate) struct Tick {
    pub(crate) world: World,
    pub(crate) journal: Journal,
    replicator: Replicator,
    sessions: Sessions,
    /// This tick's commands that were carried out, for the journal.
    applied: Vec<Command>,
    /// The world was paused for want of players, not by an operator.
    is_napping: bool,
    is_stopping: bool,
    pace: Pace,
    load: LoadControl,
    settings: Arc<Settings>,
    metrics: Arc<Metrics>,
}

/// What the loop starts from.
pub(crate) struct Start {
    pub(crate) world: World,
    pub(crate) journal: Journal,
    /// Applied in the first tick, before anyone can join.
    pub(crate) first_commands: Vec<Command>,
    /// The world's pause is for want of players, not an operator's.
    pub(crate) is_napping: bool,
    pub(crate) settings: watch::Receiver<Arc<Settings>>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) network: tokio::runtime::Handle,
}

/// Starts the loop. The receiver gets the outcome of the last save, or is closed if the loop has panicked.
pub(crate) fn spawn(start: Start) -> std::io::Result<(TickHandle, oneshot::Receiver<anyhow::Result<()>>)> {
    let (sender, inbox) = mpsc::channel(INBOX_REQUESTS_MAX);
    let (ended, outcome) = oneshot::channel();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    std::thread::Builder::new().name("tick".into()).spawn(move || ended.send(runtime.block_on(run(start, inbox))))?;
    Ok((TickHandle::new(sender), outcome))
}

async fn run(start: Start, mut inbox: mpsc::Receiver<Request>) -> anyhow::Result<()> {
    let Start { world, journal, mut first_commands, is_napping, settings, metrics, network } = start;
    first_commands.extend(world.accounts().map(|(name, _)| Command::Leave { name: name.to_owned() }));
    let mut tick = Tick {
        replicator: Replicator::new(&world),
        sessions: Sessions::default(),
        applied: Vec::new(),
        is_napping,
        is_stopping: false,
        pace: Pace::starting(Instant::now()),
        load: LoadControl::new(network),
        settings: Arc::clone(&settings.borrow()),
        world,
        journal,
        metrics,
    };
    tick.step(|tick| first_commands.into_iter().for_each(|command| tick.insist(command)));
    tick.pace = Pace::starting(Instant::now());
    while !tick.is_stopping {
        tokio::time::sleep_until(tick.pace.next_deadline().into()).await;
        tick.settings = Arc::clone(&settings.borrow());
        tick.run_once(&mut inbox);
    }
    inbox.close();
    tick.step(Tick::wind_down);
    tick.journal.close(&tick.world)
}

impl Tick {
    fn run_once(&mut self, inbox: &mut mpsc::Receiver<Request>) {
        let started = Instant::now();
        let mut afterwards = Vec::new();
        self.step(|tick| {
            for request in std::iter::from_fn(|| inbox.try_recv().ok()).take(INBOX_REQUESTS_MAX) {
                afterwards.extend(tick.serve(request));
            }
            tick.nap_if_empty();
        });
        afterwards.into_iter().for_each(|task| task(self));
        self.account_for(started, Instant::now());
    }

    /// One tick, from its commands to its frames and its place in the journal.
    fn step(&mut self, commands: impl FnOnce(&mut Self)) {
        let metrics = Arc::clone(&self.metrics);
        let (number, mut stopwatch) = (self.world.tick(), metrics.stopwatch());
        commands(self);
        stopwatch.lap(Phase::Commands);

        let changes = self.world.advance();
        stopwatch.lap(Phase::Simulation);

        self.drop_sessions_of_removed_players(&changes);
        self.replicator.publish(&self.world, &changes, metrics.uptime().as_millis() as u64);
        stopwatch.lap(Phase::Replication);

        self.journal.record(number, std::mem::take(&mut self.applied), &self.world);
        stopwatch.lap(Phase::Journal);

        self.send_frames(changes.tick);
        stopwatch.lap(Phase::Send);
    }

    /// Gives what is left to do once the tick has ended.
    fn serve(&mut self, request: Request) -> Option<handle::Task> {
        match request {
            Request::Join(applicant, reply) => self.admit(*applicant, reply),
            Request::Act { session, epoch, number, action } => self.act(session, epoch, number, action),
            Request::Resync { session, epoch } => self.resync(session, epoch),
            Request::Left(session) => self.end_session(session, None),
            Request::Commands(commands, reply) => {
                let outcomes = commands.into_iter().map(|command| self.apply(command)).collect();
                return Some(Box::new(move |tick| {
                    let (done, saved) = oneshot::channel();
                    tick.journal.when_durable(done);
                    reply.send((outcomes, saved)).ok();
                }));
            }
            Request::BetweenTicks(task) => return Some(task),
        }
        None
    }

    /// The only way in which the server changes the world, so that nothing escapes the journal.
    fn apply(&mut self, command: Command) -> Result<Done, CommandError> {
        let done = self.world.apply(&command)?;
        let is_rollback = matches!(command, Command::Rollback { .. });
        self.is_napping &= !matches!(command, Command::Pause | Command::Resume);
        self.applied.push(command);
        if is_rollback {
            self.rejoin_after_rollback();
        }
        Ok(done)
    }

    /// Applies a command of the server's own, which has nobody to answer to.
    fn insist(&mut self, command: Command) {
        let line = command.to_string();
        if let Err(error) = self.apply(command) {
            warn!(command = line, %error, "a command of the server's own failed");
        }
    }

    fn nap_if_empty(&mut self) {
        let should_nap = self.settings.server.pause_when_empty && self.sessions.is_empty();
        if should_nap && !self.world.is_paused() {
            self.insist(Command::Pause);
            self.is_napping = true;
        } else if self.is_napping && !should_nap {
            self.insist(Command::Resume);
        }
    }

    /// Makes this tick the last but one.
    pub(crate) fn stop(&mut self) {
        self.is_stopping = true;
    }

    fn wind_down(&mut self) {
        info!(tick = self.world.tick(), players = self.sessions.len(), "stopping");
        self.end_all_sessions(&Goodbye::new(CloseReason::Shutdown, "the server is shutting down"));
        if self.is_napping {
            self.insist(Command::Resume);
        }
    }
}
