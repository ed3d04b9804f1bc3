//! How other threads ask things of the tick.

use std::sync::Arc;

use coldflame_protocol::{Action, Refusal};
use coldflame_sim::{Command, CommandError, Done, World};
use tokio::sync::{mpsc, oneshot};

use super::Tick;
use crate::net::{Goodbye, Link};

/// One visit of one player. Numbers are not used again, so a late request cannot reach another's session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SessionId(pub(super) u64);

/// A client that has passed every check but those that need the world.
pub(crate) struct Applicant {
    pub(crate) link: Arc<Link>,
    pub(crate) character: String,
    /// It may take one of the reserved places.
    pub(crate) is_privileged: bool,
}

pub(super) type Task = Box<dyn FnOnce(&mut Tick) + Send>;
type Outcomes = Vec<Result<Done, CommandError>>;

pub(crate) enum Request {
    Join(Box<Applicant>, oneshot::Sender<Result<SessionId, Goodbye>>),
    /// An action that the connection has already refused is answered in its turn all the same.
    Act {
        session: SessionId,
        epoch: u64,
        number: u64,
        action: Result<Action, Refusal>,
    },
    Resync {
        session: SessionId,
        epoch: u64,
    },
    Left(SessionId),
    Commands(Vec<Command>, oneshot::Sender<(Outcomes, oneshot::Receiver<Result<(), String>>)>),
    BetweenTicks(Task),
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the server is shutting down")]
pub(crate) struct Stopped;

#[derive(Clone)]
pub(crate) struct TickHandle(mpsc::Sender<Request>);

impl TickHandle {
    pub(super) fn new(inbox: mpsc::Sender<Request>) -> Self {
        Self(inbox)
    }

    /// Waits while the inbox is full, which holds up the sender alone.
    pub(crate) async fn send(&self, request: Request) -> Result<(), Stopped> {
        self.0.send(request).await.map_err(|_| Stopped)
    }

    pub(crate) async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Result<T, Stopped> {
        let (reply, answer) = oneshot::channel();
        self.send(request(reply)).await?;
        answer.await.map_err(|_| Stopped)
    }

    /// Applies the commands in one tick. Gives their outcomes once they are on disk, or with the reason why not.
    pub(crate) async fn apply(&self, commands: Vec<Command>) -> Result<(Outcomes, Result<(), String>), Stopped> {
        let (outcomes, saved) = self.ask(|reply| Request::Commands(commands, reply)).await?;
        Ok((outcomes, saved.await.map_err(|_| Stopped)?))
    }

    /// Tells all players, if there is still a tick to do it.
    pub(crate) async fn announce(&self, text: &str) {
        self.apply(vec![Command::Announce { text: text.to_owned() }]).await.ok();
    }

    /// Runs something quick on the tick's thread, after the next tick.
    pub(crate) async fn between_ticks<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Tick) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        self.ask(|reply| Request::BetweenTicks(Box::new(|tick| drop(reply.send(task(tick)))))).await
    }

    /// Runs something slow on a copy of the world, away from the tick.
    pub(crate) async fn on_a_copy<T: Send + 'static>(
        &self,
        task: impl FnOnce(&World) -> T + Send + 'static,
    ) -> Result<T, Stopped> {
        let make_copy = self.between_ticks(|tick| tick.world.fork()).await?;
        tokio::task::spawn_blocking(move || task(&make_copy())).await.map_err(|_| Stopped)
    }
}
