//! What the tick, the console and a connection's task share about one player's connection.

use std::net::SocketAddr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use coldflame_protocol::{CloseReason, DecodeError};
use tokio::sync::{Notify, watch};

use super::mailbox::Mailbox;
use crate::tick::Stopped;
use coldflame_host::replication::Packet;

/// Why the server is closing a connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Goodbye {
    pub(crate) reason: CloseReason,
    pub(crate) text: String,
}

impl Goodbye {
    /// A close frame has to fit one packet.
    const TEXT_BYTES_MAX: usize = 900;

    pub(crate) fn new(reason: CloseReason, text: impl Into<String>) -> Self {
        let mut text = text.into();
        text.truncate(text.floor_char_boundary(Self::TEXT_BYTES_MAX));
        Self { reason, text }
    }

    /// The connection has ended from the other side, so there is nobody to tell.
    pub(super) fn gone<E>(_: E) -> Self {
        Self::new(CloseReason::Left, "")
    }
}

impl From<DecodeError> for Goodbye {
    fn from(error: DecodeError) -> Self {
        Self::new(CloseReason::ProtocolError, error.to_string())
    }
}

impl From<Stopped> for Goodbye {
    fn from(stopped: Stopped) -> Self {
        Self::new(CloseReason::Shutdown, stopped.to_string())
    }
}

pub(crate) struct Link {
    /// As the server spells it.
    pub(crate) name: String,
    pub(crate) public_key: [u8; 32],
    pub(crate) since: Instant,
    pub(crate) connection: quinn::Connection,
    pub(crate) packets: Mailbox<Packet>,
    pub(super) epoch: watch::Sender<u64>,
    pub(super) repeat_bytes_per_second: AtomicU64,
    goodbye: OnceLock<Goodbye>,
    dismissal: Notify,
}

impl Link {
    pub(super) fn new(name: String, public_key: [u8; 32], connection: quinn::Connection) -> Self {
        let (packets, epoch, repeat_bytes_per_second, goodbye, dismissal) = Default::default();
        Self {
            name,
            public_key,
            since: Instant::now(),
            connection,
            packets,
            epoch,
            repeat_bytes_per_second,
            goodbye,
            dismissal,
        }
    }

    /// Where the client is now, which may not be where it joined from.
    pub(crate) fn address(&self) -> SocketAddr {
        let address = self.connection.remote_address();
        SocketAddr::new(address.ip().to_canonical(), address.port())
    }

    /// Has the connection drop whatever it holds of earlier epochs, even in the middle of a write.
    pub(crate) fn start_epoch(&self, epoch: u64) {
        self.epoch.send_replace(epoch);
    }

    /// How much of each send the link can spare for repeated frames.
    pub(crate) fn repeat_bytes(&self, send_rate: u32) -> usize {
        (self.repeat_bytes_per_second.load(Ordering::Relaxed) / u64::from(send_rate)) as usize
    }

    /// Ends the connection. The first reason given is the one that the client hears.
    pub(crate) fn dismiss(&self, goodbye: Goodbye) {
        self.goodbye.get_or_init(|| goodbye);
        self.dismissal.notify_one();
    }

    pub(super) async fn dismissed(&self) -> Goodbye {
        loop {
            if let Some(goodbye) = self.goodbye.get() {
                return goodbye.clone();
            }
            self.dismissal.notified().await;
        }
    }
}
