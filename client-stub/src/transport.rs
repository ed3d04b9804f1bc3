//! QUIC and WebSocket behind one face: a connection, the two halves of its control stream, and its views.

use std::future::pending;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use coldflame_protocol::message::Destination;
use coldflame_protocol::message::websocket::NEW_VIEW;
use coldflame_protocol::{CloseReason, FrameQueue};
use quinn::{Connection, Endpoint, RecvStream, SendStream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Bytes;

use crate::address::Address;
use crate::limits::{LEAVE_TIMEOUT, SMALL_BUFFER_BYTES};
use crate::link::Link;
use crate::socket::Socket;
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
    Quic(Endpoint, Connection),
    /// The task that has the socket, and the address of this end.
    WebSocket(JoinHandle<()>, SocketAddr),
}

impl Carrier {
    pub(crate) fn local_address(&self) -> Option<SocketAddr> {
        match self {
            Self::Quic(endpoint, _) => endpoint.local_addr().ok(),
            Self::WebSocket(_, address) => Some(*address),
        }
    }

    /// Moves to a new socket, as only QUIC can.
    pub(crate) fn rebind(&self, link: &Arc<Mutex<Link>>) -> std::io::Result<()> {
        let Self::Quic(endpoint, connection) = self else { return Err(std::io::ErrorKind::Unsupported.into()) };
        endpoint.rebind_abstract(Socket::bind(connection.remote_address(), link.clone())?)
    }

    /// `error` is why the session has ended, or `None` if the game has left it.
    pub(crate) async fn close(self, mut send: ControlSender, error: Option<&Error>) {
        // The process may be about to exit, and the server should hear of it first.
        let is_final = !error.is_some_and(Error::is_temporary);
        match self {
            Self::Quic(endpoint, connection) => {
                if let (None, ControlSender::Quic(send)) = (error, &mut send) {
                    // Closing would discard the game's last actions.
                    let _ = send.finish();
                    let _ = timeout(LEAVE_TIMEOUT, send.stopped()).await;
                }
                let is_at_fault = matches!(error, Some(Error::Protocol(_)));
                let reason = if is_at_fault { CloseReason::ProtocolError } else { CloseReason::Left };
                connection.close(u8::from(reason).into(), b"");
                if is_final {
                    let _ = timeout(LEAVE_TIMEOUT, endpoint.wait_idle()).await;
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
    Quic(SendStream),
    /// Dropping it closes the socket.
    WebSocket(mpsc::Sender<Vec<u8>>),
}

impl ControlSender {
    /// If it fails, the next read says why.
    pub(crate) async fn write_all(&mut self, bytes: &[u8]) -> Result<(), ()> {
        match self {
            _ if bytes.is_empty() => Ok(()),
            Self::Quic(stream) => stream.write_all(bytes).await.map_err(drop),
            Self::WebSocket(sender) => sender.send(bytes.to_vec()).await.map_err(drop),
        }
    }
}

pub(crate) enum ControlReceiver {
    Quic(RecvStream, Connection),
    WebSocket(mpsc::Receiver<Result<Bytes, Error>>),
}

impl ControlReceiver {
    pub(crate) async fn read(&mut self) -> Result<Bytes, Error> {
        let ended = || Error::Lost("the control stream ended".into());
        match self {
            Self::Quic(stream, connection) => {
                if let Ok(Some(chunk)) = stream.read_chunk(SMALL_BUFFER_BYTES, true).await {
                    return Ok(chunk.bytes);
                }
                // The reason is in the close that has come, or is about to.
                Err(timeout(LEAVE_TIMEOUT, connection.closed()).await.map_or_else(|_| ended(), Error::from_quic))
            }
            Self::WebSocket(receiver) => receiver.recv().await.ok_or_else(ended)?,
        }
    }
}

pub(crate) enum Views {
    Quic(Connection, Option<RecvStream>),
    /// Each message's channel and bytes.
    WebSocket(mpsc::Receiver<(u8, Bytes)>),
}

impl Views {
    /// Gives the queue whatever comes next. Says whether the connection is still there.
    pub(crate) async fn receive(&mut self, queue: &mut FrameQueue) -> Result<bool, Error> {
        let received = match self {
            Self::Quic(connection, view) => tokio::select! {
                biased;
                bytes = read_some(view) => queue.receive_stream(&bytes),
                datagram = connection.read_datagram() => {
                    let Ok(datagram) = datagram else { return Ok(false) };
                    queue.receive_datagram(&datagram)
                }
                // Streams are accepted in the order that they were opened, which is that of their epochs.
                stream = connection.accept_uni() => {
                    (*view, *queue) = (stream.ok(), FrameQueue::default());
                    Ok(())
                }
            },
            Self::WebSocket(receiver) => {
                let Some((channel, bytes)) = receiver.recv().await else { return Ok(false) };
                if channel == NEW_VIEW {
                    *queue = FrameQueue::default();
                }
                queue.receive_stream(&bytes)
            }
        };
        received.map(|()| true).map_err(Error::malformed)
    }
}

/// The view stream's next bytes. One that has ended gives no more, and the next is on its way.
async fn read_some(view: &mut Option<RecvStream>) -> Bytes {
    if let Some(stream) = view
        && let Ok(Some(chunk)) = stream.read_chunk(SMALL_BUFFER_BYTES, true).await
    {
        return chunk.bytes;
    }
    *view = None;
    pending().await
}
