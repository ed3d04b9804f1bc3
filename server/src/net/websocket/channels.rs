//! One WebSocket as a connection's [`Transport`].

use std::io::ErrorKind;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use coldflame_host::Goodbye;
use coldflame_protocol::CloseReason;
use coldflame_protocol::limits::{IDLE_TIMEOUT, WEBSOCKET_MESSAGE_BYTES_MAX};
use coldflame_protocol::message::websocket::{CONTROL, NEW_VIEW, VIEW};
use futures_util::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::Socket;
use super::window::Window;
use crate::limits::WEBSOCKET_KIB_PER_SECOND_MAX;
use crate::net::connection::Traffic;
use crate::net::connection::{Gone, Transport};
use crate::tick::Readings;

/// Of IPv4, TCP with timestamps and WebSocket, and the channel.
const HEADER_BYTES: u64 = 55;

/// All that a turn writes leaves together, at its end.
pub(super) struct Channels {
    socket: Socket,
    waker: Waker,
    window: Window,
    now: Instant,
    heard_at: Instant,
    /// The rest of the client's last message.
    unread: Bytes,
    epoch: Option<u64>,
    reading: Reading,
    writing: Writing,
    /// Why the connection has to be closed, if that is news to it.
    fault: Option<Goodbye>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Open,
    /// Nothing more has come for this turn.
    Drained,
    /// The connection is closing, for a reason that it knows or is about to.
    Over,
}

#[derive(Clone, Copy, PartialEq)]
enum Writing {
    Flushed,
    Buffered,
    /// The socket has no room for what is buffered.
    Blocked,
    Failed,
}

impl Channels {
    pub(super) fn new(socket: Socket, readings: Arc<Readings>, waker: Waker, now: Instant) -> Self {
        Self {
            socket,
            waker,
            window: Window::new(readings, now),
            now,
            heard_at: now,
            unread: Bytes::new(),
            epoch: None,
            reading: Reading::Open,
            writing: Writing::Flushed,
            fault: None,
        }
    }

    pub(super) fn begin_turn(&mut self, now: Instant) {
        self.now = now;
        if self.reading == Reading::Drained {
            self.reading = Reading::Open;
        }
        self.flush();
        self.receive();
        if self.dead_at().is_some_and(|dead_at| now >= dead_at) {
            let text = format!("nothing came from your client for {} s", IDLE_TIMEOUT.as_secs());
            self.fail(Goodbye::new(CloseReason::TimedOut, text));
        }
    }

    pub(super) fn end_turn(&mut self) {
        // A window that has shrunk may be full with no ping behind it, and would then never open.
        if self.window.room() == 0 && self.ping().is_err() {
            self.writing = Writing::Failed;
        }
        self.flush();
    }

    pub(super) fn take_fault(&mut self) -> Option<Goodbye> {
        self.fault.take()
    }

    /// When the connection is given up unless something comes. TCP alone would take minutes.
    pub(super) fn dead_at(&self) -> Option<Instant> {
        (self.reading != Reading::Over).then(|| self.heard_at + IDLE_TIMEOUT)
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.window.round_trip()
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.socket.get_ref().traffic
    }

    pub(super) fn into_socket(self) -> Socket {
        self.socket
    }

    /// Takes in messages until one has bytes for the connection.
    fn receive(&mut self) {
        while self.reading == Reading::Open && self.unread.is_empty() {
            let Poll::Ready(message) = self.socket.poll_next_unpin(&mut Context::from_waker(&self.waker)) else {
                self.reading = Reading::Drained;
                return;
            };
            self.heard_at = self.now;
            self.window.note_heard(self.now);
            match message {
                Some(Ok(Message::Binary(bytes))) if bytes.first() == Some(&CONTROL) => self.unread = bytes.slice(1..),
                Some(Ok(Message::Pong(payload))) => self.window.note_pong(&payload, self.now),
                Some(Ok(Message::Text(_))) => {
                    self.fail(Goodbye::new(CloseReason::ProtocolError, "messages are binary"))
                }
                Some(Ok(Message::Close(_))) | None => self.fail(Gone.into()),
                Some(Ok(_)) => {}
                Some(Err(error)) => self.fail(explain(&error)),
            }
        }
    }

    fn fail(&mut self, goodbye: Goodbye) {
        (self.reading, self.fault) = (Reading::Over, Some(goodbye));
        self.waker.wake_by_ref();
    }

    fn send(&mut self, channel: u8, bytes: &[u8], bytes_max: usize) -> Result<usize, Gone> {
        let bytes = &bytes[..bytes.len().min(bytes_max)];
        match self.writing {
            Writing::Failed => return Err(Gone),
            Writing::Blocked => return Ok(0),
            _ if bytes.is_empty() => return Ok(0),
            _ => self.buffer(Message::binary([&[channel], bytes].concat()))?,
        }
        self.window.note_sent(bytes.len() as u64 + HEADER_BYTES);
        self.ping()?;
        Ok(bytes.len())
    }

    fn ping(&mut self) -> Result<(), Gone> {
        self.window.ping(self.now).map_or(Ok(()), |payload| self.buffer(Message::Ping(payload.to_vec().into())))
    }

    fn buffer(&mut self, message: Message) -> Result<(), Gone> {
        self.writing = Writing::Buffered;
        self.socket.start_send_unpin(message).map_err(|_| Gone)
    }

    fn flush(&mut self) {
        if let Writing::Buffered | Writing::Blocked = self.writing {
            self.writing = match self.socket.poll_flush_unpin(&mut Context::from_waker(&self.waker)) {
                Poll::Ready(Ok(())) => Writing::Flushed,
                Poll::Ready(Err(_)) => Writing::Failed,
                Poll::Pending => Writing::Blocked,
            };
        }
    }
}

fn explain(error: &Error) -> Goodbye {
    match error {
        Error::Io(error) if error.kind() == ErrorKind::QuotaExceeded => {
            let text = format!("your client sent over {WEBSOCKET_KIB_PER_SECOND_MAX} KiB a second");
            Goodbye::new(CloseReason::Flooding, text)
        }
        Error::Capacity(_) => {
            let text = format!("a WebSocket message has at most {WEBSOCKET_MESSAGE_BYTES_MAX} bytes");
            Goodbye::new(CloseReason::ProtocolError, text)
        }
        Error::Io(_) | Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => Gone.into(),
        error => Goodbye::new(CloseReason::ProtocolError, error.to_string()),
    }
}

impl Transport for Channels {
    fn read_control(&mut self, buffer: &mut [u8]) -> Result<usize, Gone> {
        self.receive();
        let length = buffer.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }

    fn write_control(&mut self, bytes: &[u8], is_bulk: bool) -> Result<usize, Gone> {
        self.send(CONTROL, bytes, if is_bulk { self.window.room() } else { usize::MAX })
    }

    fn write_view(&mut self, epoch: u64, bytes: &[u8]) -> Result<usize, Gone> {
        let written = self.send(if self.epoch == Some(epoch) { VIEW } else { NEW_VIEW }, bytes, self.window.room())?;
        if written > 0 {
            self.epoch = Some(epoch);
        }
        Ok(written)
    }

    /// TCP has no way past a lost segment.
    fn send_datagram(&mut self, _: Vec<u8>) {}

    /// What has been written cannot be taken back, but the window has kept that small.
    fn abandon(&mut self) {
        self.reading = Reading::Over;
    }

    /// The close frame follows the goodbye on the same stream, and so cannot overtake it.
    fn finish_control(&mut self) -> Result<bool, Gone> {
        self.flush();
        if self.writing == Writing::Failed { Err(Gone) } else { Ok(self.writing == Writing::Flushed) }
    }
}
