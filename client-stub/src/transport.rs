//! QUIC and WebSocket behind one face: a connection, the two halves of its control stream, and its views.

use std::net::SocketAddr;
use std::pin::{Pin as Pinned, pin};
use std::sync::{Arc, Mutex};

use coldflame_protocol::message::Destination;
use coldflame_protocol::message::websocket::NEW_VIEW;
use coldflame_protocol::{CloseReason, FrameQueue};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Bytes;

use crate::address::Address;
use crate::limits::LEAVE_TIMEOUT;
use crate::line::Line;
use crate::link::Link;
use crate::trust::Pin;
use crate::{Error, Fingerprint, quic, websocket};

/// Whom to dial, and by which link.
#[derive(Clone, Debug)]
pub(crate) struct Dialler {
    pub(crate) address: Address,
    /// `None` until the first use has made one, and on WebSocket.
    pub(crate) pin: Option<Pin>,
    pub(crate) link: Arc<Mutex<Link>>,
    /// Its name in its cluster, if another world has given that.
    pub(crate) world: String,
}

impl Dialler {
    pub(crate) fn destination(&self) -> Destination {
        let fingerprint = self.pin.as_ref().map(|pin| pin.fingerprint.0).unwrap_or_default();
        Destination::new(self.world.clone(), self.address.to_string(), fingerprint, [0; 32])
    }

    pub(crate) async fn dial(self) -> Result<Dialled, Error> {
        match &self.address {
            Address::Page(page) => Box::pin(websocket::dial(page, self.link)).await,
            _ => quic::dial(self).await,
        }
    }
}

/// A connection on which nothing has been said yet.
pub(crate) struct Dialled {
    pub(crate) carrier: Carrier,
    pub(crate) send: ControlSender,
    pub(crate) receive: ControlReceiver,
    pub(crate) views: Views,
    /// Of the key that the server has proved to hold. It is all zeros on WebSocket.
    pub(crate) fingerprint: Fingerprint,
    /// What ties a join to this server.
    pub(crate) binding: [u8; 32],
}

pub(crate) enum Carrier {
    Quic(Line),
    /// The task that has the socket, and the address of this end.
    WebSocket(JoinHandle<()>, SocketAddr),
}

impl Carrier {
    /// Runs `work`. The streams move only within this.
    pub(crate) async fn carry<T>(&self, work: Pinned<&mut impl Future<Output = T>>) -> T {
        match self {
            Self::Quic(line) => line.carry(work).await,
            Self::WebSocket(..) => work.await,
        }
    }

    pub(crate) fn local_address(&self) -> Option<SocketAddr> {
        match self {
            Self::Quic(line) => line.local_address(),
            Self::WebSocket(_, address) => Some(*address),
        }
    }

    /// Moves to a new socket, as only QUIC can.
    pub(crate) fn rebind(&self, link: &Arc<Mutex<Link>>) -> std::io::Result<()> {
        let Self::Quic(line) = self else { return Err(std::io::ErrorKind::Unsupported.into()) };
        line.rebind(link.clone())
    }

    /// `error` is why the session has ended, or `None` if the game has left it.
    pub(crate) async fn close(self, send: ControlSender, error: Option<&Error>) {
        // The process may be about to exit, and the server should hear of it first.
        let is_final = !error.is_some_and(Error::is_temporary);
        match self {
            Self::Quic(line) => {
                if error.is_none() {
                    // Closing would discard the game's last actions.
                    let _ = line.carry(pin!(timeout(LEAVE_TIMEOUT, line.finish_control()))).await;
                }
                let is_at_fault = matches!(error, Some(Error::Protocol(_)));
                line.close(if is_at_fault { CloseReason::ProtocolError } else { CloseReason::Left }.into());
                if is_final {
                    let _ = line.carry(pin!(timeout(LEAVE_TIMEOUT, line.drained()))).await;
                }
            }
            Self::WebSocket(task, _) => {
                drop(send);
                if is_final {
                    let _ = timeout(LEAVE_TIMEOUT, task).await;
                }
            }
        }
    }
}

pub(crate) enum ControlSender {
    Quic(Line),
    /// Dropping it closes the socket.
    WebSocket(mpsc::Sender<Vec<u8>>),
}

impl ControlSender {
    /// If it fails, the next read says why.
    pub(crate) async fn write_all(&mut self, bytes: &[u8]) -> Result<(), ()> {
        match self {
            _ if bytes.is_empty() => Ok(()),
            Self::Quic(line) => line.write_control(bytes).await,
            Self::WebSocket(sender) => sender.send(bytes.to_vec()).await.map_err(drop),
        }
    }
}

pub(crate) enum ControlReceiver {
    Quic(Line),
    WebSocket(mpsc::Receiver<Result<Bytes, Error>>),
}

impl ControlReceiver {
    pub(crate) async fn read(&mut self) -> Result<Bytes, Error> {
        let ended = || Error::Lost("the control stream ended".into());
        match self {
            Self::Quic(line) => match line.read_control().await {
                Some(bytes) => Ok(bytes),
                // The reason is in the close that has come, or is about to.
                None => Err(timeout(LEAVE_TIMEOUT, line.lost()).await.unwrap_or_else(|_| ended())),
            },
            Self::WebSocket(receiver) => receiver.recv().await.ok_or_else(ended)?,
        }
    }
}

pub(crate) enum Views {
    Quic(Line),
    /// Each message's channel and bytes.
    WebSocket(mpsc::Receiver<(u8, Bytes)>),
}

impl Views {
    /// Gives the queue whatever comes next. Says whether the connection is still there.
    pub(crate) async fn receive(&mut self, queue: &mut FrameQueue) -> Result<bool, Error> {
        match self {
            Self::Quic(line) => line.read_view(queue).await.map_err(Error::malformed),
            Self::WebSocket(receiver) => {
                let Some((channel, bytes)) = receiver.recv().await else { return Ok(false) };
                if channel == NEW_VIEW {
                    *queue = FrameQueue::default();
                }
                queue.receive_stream(&bytes).map(|()| true).map_err(Error::malformed)
            }
        }
    }
}
