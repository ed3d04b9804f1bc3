//! The bounded queues between the game's [`Client`](crate::Client) and the task that holds its connection.

use std::sync::Arc;
use std::time::Instant;

use coldflame_protocol::limits::FETCHES_MAX;
use coldflame_protocol::message::Destination;
use coldflame_protocol::{AssetId, Frame};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::assets::{Fetched, Supply};
use crate::clock::Sample;
use crate::limits::{INBOX_BYTES, INBOX_MESSAGES};
use crate::{Error, Welcome};

/// From the connection to the game.
#[derive(Debug)]
pub(crate) enum Inbound {
    /// Each session has its own outbox, so nothing meant for one can reach the next.
    Joined {
        welcome: Box<Welcome>,
        outbox: mpsc::Sender<Outbound>,
    },
    Frame {
        frame: Frame,
        arrived: Instant,
        _room: OwnedSemaphorePermit,
    },
    Pong(Sample),
    Asset(AssetId, Fetched),
    /// The session is over, and another is being tried for.
    Lost(Box<Error>),
    /// The session is over, or there was none, and the next is with this world.
    Moved(Box<Destination>),
    /// The last message.
    Ended(Box<Error>),
}

/// From the game to the connection.
#[derive(Debug)]
pub(crate) enum Outbound {
    /// An encoded message for the control stream.
    Message(Vec<u8>),
    Rebind,
}

/// The connection's end of the inbox. Sending waits while it is full, and does nothing once the game has gone.
#[derive(Clone)]
pub(crate) struct Inbox {
    sender: mpsc::Sender<Inbound>,
    room_bytes: Arc<Semaphore>,
    fetcher: mpsc::Sender<Supply>,
}

impl Inbox {
    pub(crate) fn new() -> (Self, mpsc::Receiver<Inbound>, mpsc::Receiver<Supply>) {
        let (fetcher, supply) = mpsc::channel(2 * FETCHES_MAX);
        let (sender, receiver) = mpsc::channel(INBOX_MESSAGES);
        (Self { sender, room_bytes: Arc::new(Semaphore::new(INBOX_BYTES)), fetcher }, receiver, supply)
    }

    pub(crate) async fn send(&self, message: Inbound) {
        let _unless_abandoned = self.sender.send(message).await;
    }

    pub(crate) async fn send_frame(&self, frame: Frame) {
        let (arrived, bytes) = (Instant::now(), frame.groups.len().min(INBOX_BYTES) as u32);
        if let Ok(_room) = self.room_bytes.clone().acquire_many_owned(bytes).await {
            self.send(Inbound::Frame { frame, arrived, _room }).await;
        }
    }

    /// For the fetcher of assets, which hands them to the game once they are whole.
    pub(crate) async fn supply(&self, supply: Supply) {
        let _unless_abandoned = self.fetcher.send(supply).await;
    }

    /// For what is not worth waiting for.
    pub(crate) fn offer(&self, message: Inbound) {
        let _dropped_if_full = self.sender.try_send(message);
    }

    /// Whether anything waits for the game.
    pub(crate) fn has_unread(&self) -> bool {
        self.sender.capacity() < INBOX_MESSAGES
    }

    /// Ends when the game has dropped its client.
    pub(crate) async fn abandoned(&self) {
        self.sender.closed().await;
    }
}
