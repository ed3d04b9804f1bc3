//! The thread that holds a connection, so that joining does not wait and closing leaves nothing behind.

use std::io;
use std::thread::{self, JoinHandle};

use coldflame_stub::{Client, Error, Options, Update};
use tokio::runtime::Builder;
use tokio::sync::oneshot::{self, error::TryRecvError};

pub struct Connection {
    /// From the first join on. It still has the last view once it has ended.
    pub client: Option<Client>,
    joined: oneshot::Receiver<Result<Client, Error>>,
    /// Hands the client back, for the thread to leave with.
    thread: Option<(oneshot::Sender<Option<Client>>, JoinHandle<()>)>,
}

impl Connection {
    /// Options that could not be made fail as any other join does.
    pub fn open(options: Result<Options, Error>) -> io::Result<Self> {
        let ((on_join, joined), (close, mut closed)) = (oneshot::channel(), oneshot::channel::<Option<Client>>());
        let hold = async move {
            tokio::select! {
                client = async { Client::connect(options?).await } => drop(on_join.send(client)),
                _ = &mut closed => return,
            }
            if let Ok(Some(client)) = closed.await {
                client.leave().await;
            }
        };
        // Built on the game's thread, the runtime would leave something in that thread's storage.
        let thread = thread::Builder::new().name("coldflame".into()).spawn(move || {
            if let Ok(runtime) = Builder::new_current_thread().enable_all().thread_name("coldflame").build() {
                runtime.block_on(hold);
            }
        })?;
        Ok(Self { client: None, joined, thread: Some((close, thread)) })
    }

    /// An error is the end.
    pub fn poll(&mut self) -> Result<Option<Update>, Error> {
        match &mut self.client {
            Some(client) => client.poll(),
            None => match self.joined.try_recv() {
                Ok(client) => self.client.insert(client?).poll(),
                Err(TryRecvError::Empty) => Ok(None),
                Err(TryRecvError::Closed) => Err(Error::Lost("its thread could not start".into())),
            },
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let client = self.client.take().or_else(|| self.joined.try_recv().ok()?.ok());
        if let Some((close, thread)) = self.thread.take() {
            drop(close.send(client));
            drop(thread.join());
        }
    }
}
