//! How other threads ask things of the tick.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use coldflame_host::{Applicant, ClusterInput, Goodbye, Input, Reduction, SessionId};
use coldflame_protocol::{CloseReason, EntityId, NoticeKind};
use coldflame_sim::{Command, CommandError, Done, HistoryEvent, RestorePlan, Restored, World};
use tokio::sync::{mpsc, oneshot};

use super::links::Verdict;
use super::metrics::Metrics;
use super::travel::Sent;
use super::{Link, Status};

pub(super) type Outcomes = Vec<Result<Done, CommandError>>;

/// Says when the journal so far is on disk, or why it is not.
pub(super) type Durable = oneshot::Receiver<Result<(), String>>;

pub(super) type Applied = oneshot::Sender<(u64, Outcomes, Durable)>;

pub(super) enum Request {
    Join(Box<Applicant>, Arc<Link>, Verdict),
    /// One that needs nothing of the shell.
    Input(Input),
    Left(SessionId),
    /// Inputs that each have an outcome. The reply has the tick that they were part of.
    Commands(Vec<Input>, Applied),
    /// The first reply says what it will change, or why it cannot be done.
    Restore(Box<(RestorePlan, HistoryEvent)>, oneshot::Sender<Result<Restored, String>>, Applied),
    /// A player, and the world to go to.
    Send(String, String, Sent),
    Query(Query),
}

/// What is answered once the tick has ended.
pub(super) enum Query {
    Read(Box<dyn FnOnce(&World) + Send>),
    Status(oneshot::Sender<Status>),
    Players(oneshot::Sender<Vec<(Arc<Link>, EntityId)>>),
    Reductions(oneshot::Sender<BTreeMap<EntityId, Reduction>>),
    Save(oneshot::Sender<Result<u64, String>>),
    Flush(oneshot::Sender<(u64, Durable)>),
    WatchSteps(bool, oneshot::Sender<u64>),
    PreviewRestore(Box<RestorePlan>, oneshot::Sender<Result<Restored, String>>),
    Stop(oneshot::Sender<()>),
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the server is shutting down")]
pub(crate) struct Stopped;

impl From<Stopped> for Goodbye {
    fn from(stopped: Stopped) -> Self {
        Self::new(CloseReason::Shutdown, stopped.to_string())
    }
}

/// Each request waits while the tick's inbox is full, which holds up the sender alone.
#[derive(Clone)]
pub(crate) struct TickHandle {
    inbox: mpsc::Sender<Request>,
    metrics: Arc<Metrics>,
    is_stopping: Arc<AtomicBool>,
}

impl TickHandle {
    pub(super) fn new(inbox: mpsc::Sender<Request>, metrics: Arc<Metrics>) -> Self {
        Self { inbox, metrics, is_stopping: Arc::default() }
    }

    pub(crate) fn metrics(&self) -> &Arc<Metrics> {
        &self.metrics
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    /// Whether it is ticking, or has a reason not to.
    pub(crate) fn is_healthy(&self) -> bool {
        self.metrics.is_ticking() || self.is_stopping()
    }

    /// Gives the session and the world's preset. The tick then has to be told when the player leaves.
    pub(crate) async fn join(&self, applicant: Applicant, link: Arc<Link>) -> Result<(SessionId, String), Goodbye> {
        self.ask(|verdict| Request::Join(Box::new(applicant), link, verdict)).await?
    }

    /// Never waits, but gives the input back if the inbox is full.
    pub(crate) fn offer(&self, input: Input) -> Option<Input> {
        match self.inbox.try_reserve() {
            Ok(place) => place.send(Request::Input(input)),
            Err(mpsc::error::TrySendError::Full(())) => return Some(input),
            // The last tick sends everyone away.
            Err(mpsc::error::TrySendError::Closed(())) => {}
        }
        None
    }

    /// Sends a line to one player, if that player is connected.
    pub(crate) async fn tell(&self, name: &str, text: String) -> Result<(), Stopped> {
        self.send(Request::Input(Input::Tell { name: name.to_owned(), text })).await
    }

    /// Passes on to all players what was said in another world.
    pub(crate) async fn relay(&self, kind: NoticeKind, from: String, text: String) -> Result<(), Stopped> {
        self.send(Request::Input(Input::Relay { kind, from, text })).await
    }

    pub(crate) async fn tell_of_cluster(&self, input: ClusterInput) -> Result<(), Stopped> {
        self.send(Request::Input(Input::Cluster(Box::new(input)))).await
    }

    /// The same, from a thread that has no runtime.
    pub(crate) fn blocking_tell_of_cluster(&self, input: ClusterInput) {
        self.inbox.blocking_send(Request::Input(Input::Cluster(Box::new(input)))).ok();
    }

    /// Ends once the cluster knows that the character has left, or with the reason why it stays.
    pub(crate) async fn send_to_world(&self, name: String, to: String) -> Result<Result<(), String>, Stopped> {
        self.ask(|sent| Request::Send(name, to, sent)).await
    }

    /// `last` is an input that the inbox had no room for.
    pub(crate) async fn leave(&self, session: SessionId, last: Option<Input>) {
        if let Some(input) = last {
            self.send(Request::Input(input)).await.ok();
        }
        self.send(Request::Left(session)).await.ok();
    }

    /// Applies the commands in one tick. Gives their outcomes once they are on disk, or with the reason why not.
    pub(crate) async fn apply(&self, commands: Vec<Command>) -> Result<(Outcomes, Result<(), String>), Stopped> {
        self.apply_and_record(commands.into_iter().map(|command| (command, None)).collect()).await
    }

    /// As [`Self::apply`]. A command's event goes into history if the command succeeds.
    pub(crate) async fn apply_and_record(
        &self,
        commands: Vec<(Command, Option<HistoryEvent>)>,
    ) -> Result<(Outcomes, Result<(), String>), Stopped> {
        let commands = commands.into_iter().map(|(command, event)| noted(Input::Command(command), event)).collect();
        let (_, outcomes, saved) = self.ask(|reply| Request::Commands(commands, reply)).await?;
        Ok((outcomes, saved.await.map_err(|_| Stopped)?))
    }

    /// Applies a reload or a rollback, and does its slow half beside the tick. Gives the tick that applied it once that
    /// is on disk, or with the reason why not.
    pub(crate) async fn prepare_and_apply(&self, command: Command) -> anyhow::Result<(u64, Result<(), String>)> {
        self.prepare_and_record(command, None).await
    }

    /// As [`Self::prepare_and_apply`], with an event for history.
    pub(crate) async fn prepare_and_record(
        &self,
        command: Command,
        event: Option<HistoryEvent>,
    ) -> anyhow::Result<(u64, Result<(), String>)> {
        let preparer = self.read(World::preparer).await?;
        let prepared = tokio::task::spawn_blocking(move || preparer.prepare(command)).await??;
        let inputs = vec![noted(Input::Prepared(Box::new(prepared)), event)];
        let (tick, outcomes, saved) = self.ask(|reply| Request::Commands(inputs, reply)).await?;
        outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        Ok((tick, saved.await.map_err(|_| Stopped)?))
    }

    /// Has the world note its steps for a restore, or stop. Gives the tick from which it does.
    pub(crate) async fn watch_steps(&self, on: bool) -> Result<u64, Stopped> {
        self.query(|reply| Query::WatchSteps(on, reply)).await
    }

    /// Finishes the plan, and says what it would change.
    pub(crate) async fn preview_restore(&self, plan: RestorePlan) -> Result<Result<Restored, String>, Stopped> {
        self.query(|reply| Query::PreviewRestore(Box::new(plan), reply)).await
    }

    /// Finishes the plan and applies it. Gives the tick that did, what it changed, and whether that is on disk.
    pub(crate) async fn restore(
        &self,
        plan: RestorePlan,
        event: HistoryEvent,
    ) -> anyhow::Result<(u64, Restored, Result<(), String>)> {
        let (reply, applied) = oneshot::channel();
        let restored = self.ask(|summary| Request::Restore(Box::new((plan, event)), summary, reply)).await?;
        let (restored, (tick, outcomes, saved)) = (restored.map_err(anyhow::Error::msg)?, applied.await?);
        outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        Ok((tick, restored, saved.await.map_err(|_| Stopped)?))
    }

    /// Adds an event to history.
    pub(crate) async fn record(&self, event: HistoryEvent) {
        self.send(Request::Input(Input::Note(Box::new(event), None))).await.ok();
    }

    /// Tells all players, if there is still a tick to do it.
    pub(crate) async fn announce(&self, text: &str) {
        self.apply(vec![Command::Announce { text: text.to_owned() }]).await.ok();
    }

    /// Takes a quick look at the world, on the tick's thread, after the next tick.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&World) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        self.query(|reply| Query::Read(Box::new(|world| drop(reply.send(look(world)))))).await
    }

    /// Takes a slow look at a copy of the world, away from the tick.
    pub(crate) async fn read_a_copy<T: Send + 'static>(
        &self,
        look: impl FnOnce(&World) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        let make_copy = self.read(|world| world.fork()).await?;
        tokio::task::spawn_blocking(move || look(&make_copy())).await.map_err(|_| Stopped)
    }

    pub(crate) async fn status(&self) -> Result<Status, Stopped> {
        self.query(Query::Status).await
    }

    /// Each connected player's link and entity, in the order that they joined.
    pub(crate) async fn players(&self) -> Result<Vec<(Arc<Link>, EntityId)>, Stopped> {
        self.query(Query::Players).await
    }

    /// The players whose views are reduced.
    pub(crate) async fn reductions(&self) -> Result<BTreeMap<EntityId, Reduction>, Stopped> {
        self.query(Query::Reductions).await
    }

    /// Takes a snapshot. Gives its tick once it is on disk, or the reason why it is not.
    pub(crate) async fn save(&self) -> Result<Result<u64, String>, Stopped> {
        self.query(Query::Save).await
    }

    /// Gives the tick that play has reached once all of it is on disk, or the reason why it is not.
    pub(crate) async fn flush(&self) -> Result<Result<u64, String>, Stopped> {
        let (tick, saved) = self.query(Query::Flush).await?;
        Ok(saved.await.map_err(|_| Stopped)?.map(|()| tick))
    }

    /// Ends once the tick has heard. It then runs once more, to send everyone away, and saves the world.
    pub(crate) async fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        self.query(Query::Stop).await.ok();
    }

    async fn query<T>(&self, query: impl FnOnce(oneshot::Sender<T>) -> Query) -> Result<T, Stopped> {
        self.ask(|reply| Request::Query(query(reply))).await
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Result<T, Stopped> {
        let (reply, answer) = oneshot::channel();
        self.send(request(reply)).await?;
        answer.await.map_err(|_| Stopped)
    }

    async fn send(&self, request: Request) -> Result<(), Stopped> {
        self.inbox.send(request).await.map_err(|_| Stopped)
    }
}

pub(super) fn noted(input: Input, event: Option<HistoryEvent>) -> Input {
    match event {
        Some(event) => Input::Note(Box::new(event), Some(Box::new(input))),
        None => input,
    }
}
