//! One connection, from the handshake until it ends.

use std::future::pending;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use coldflame_protocol::message::{
    ClientMessage, Features, Join, MessageBuffer, ServerMessage, join_statement, preamble,
};
use coldflame_protocol::{CloseReason, DecodeError, FrameQueue, VERSION};
use quinn::{Connection, RecvStream, SendStream};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use crate::clock::Sample;
use crate::inbox::{Inbound, Inbox, Outbound};
use crate::limits::{
    AWAY_AFTER, AWAY_INTERVAL, BURST_PING_INTERVAL, BURST_PINGS, FRAMELESS_TIMEOUT, JOIN_TIMEOUT, LEAVE_TIMEOUT,
    PING_INTERVAL, PROBE_INTERVAL, SILENCE, SMALL_BUFFER_BYTES, UNANSWERED_MAX,
};
use crate::link::Link;
use crate::quic::Dialled;
use crate::socket::{Socket, lock};
use crate::{Error, Identity, Options, Welcome};

/// A connection on which the server has said welcome.
pub(crate) struct Session {
    dialled: Dialled,
    send: SendStream,
    receive: ControlReader,
    welcome: Welcome,
}

impl Session {
    pub(crate) async fn join(
        dialled: Dialled,
        options: &Options,
        identity: &Identity,
        first_use: bool,
    ) -> Result<Self, Error> {
        let Dialled { connection, fingerprint, .. } = &dialled;
        let handshake = async {
            let (mut send, stream) = connection.open_bi().await.map_err(Error::from_quic)?;
            let mut receive =
                ControlReader { stream, buffer: MessageBuffer::default(), connection: connection.clone() };
            // If a write fails, the next read says why.
            let _ = send.write_all(&preamble(VERSION)).await;
            let server = receive.next(MessageBuffer::preamble).await?;
            if server != VERSION {
                return Err(Error::WrongVersion { client: VERSION, server });
            }
            let ServerMessage::Challenge { nonce } = receive.message().await? else {
                return Err(Error::Protocol("it sent no challenge".into()));
            };
            let signature = identity.sign(&join_statement(&fingerprint.0, &nonce, &options.name));
            let mut join = Join::new(options.name.clone(), identity.public_key(), signature);
            (join.character, join.password) = (options.character.clone(), options.password.clone());
            (join.features, join.ticket) = (options.features, options.ticket.clone());
            let _ = send.write_all(&encoded(&ClientMessage::Join(Box::new(join)))).await;
            let (features, world_name, message) = match receive.message().await? {
                ServerMessage::Introduction { features, world_name } => {
                    (features, world_name, receive.message().await?)
                }
                message => (Features::default(), String::new(), message),
            };
            let ServerMessage::Welcome { server_name, player_name, world } = message else {
                return Err(Error::Protocol("it sent no welcome".into()));
            };
            let (world_name, fingerprint) =
                (if world_name.is_empty() { world.clone() } else { world_name }, *fingerprint);
            let welcome = Welcome { server_name, player_name, world, world_name, fingerprint, first_use, features };
            Ok((send, receive, welcome))
        };
        let late = |_| Err(Error::Lost("the server did not finish the handshake".into()));
        let (send, receive, welcome) = timeout(JOIN_TIMEOUT, handshake).await.unwrap_or_else(late)?;
        Ok(Self { dialled, send, receive, welcome })
    }

    /// Gives why the session ended, or `None` if the game has left it.
    pub(crate) async fn run(self, inbox: &Inbox, link: &Arc<Mutex<Link>>) -> Option<Error> {
        let Self { dialled, mut send, receive, welcome } = self;
        lock(link).local_address = dialled.endpoint.local_addr().ok();
        // Twice the most that one view can have unanswered, which leaves room for what is not an action.
        let (outbox, mut outgoing) = mpsc::channel(2 * UNANSWERED_MAX);
        inbox.send(Inbound::Joined { welcome: Box::new(welcome), outbox }).await;

        let started = Instant::now();
        let pumps = Pumps { dialled: &dialled, inbox, link, started, waiting_since: Mutex::new(Some(started)) };
        let error = tokio::select! {
            biased;
            Err(error) = pumps.read_views() => Some(error),
            Err(error) = pumps.read_control(receive) => Some(error),
            Err(error) = pumps.write_control(&mut send, &mut outgoing) => Some(error),
            () = inbox.abandoned() => None,
        };
        if error.is_none() {
            // Closing would discard the game's last actions.
            let _ = send.finish();
            let _ = timeout(LEAVE_TIMEOUT, send.stopped()).await;
        }
        let reason =
            if matches!(error, Some(Error::Protocol(_))) { CloseReason::ProtocolError } else { CloseReason::Left };
        dialled.connection.close(u8::from(reason).into(), b"");
        if !error.as_ref().is_some_and(Error::is_temporary) {
            // The process may be about to exit, and the server should hear of it first.
            let _ = timeout(LEAVE_TIMEOUT, dialled.endpoint.wait_idle()).await;
        }
        error
    }
}

pub(crate) fn encoded(message: &ClientMessage) -> Vec<u8> {
    let mut bytes = Vec::new();
    message.encode(&mut bytes);
    bytes
}

struct ControlReader {
    stream: RecvStream,
    buffer: MessageBuffer,
    connection: Connection,
}

impl ControlReader {
    async fn next<T>(&mut self, take: fn(&mut MessageBuffer) -> Result<Option<T>, DecodeError>) -> Result<T, Error> {
        loop {
            if let Some(item) = take(&mut self.buffer).map_err(Error::malformed)? {
                return Ok(item);
            }
            let Ok(Some(chunk)) = self.stream.read_chunk(SMALL_BUFFER_BYTES, true).await else {
                // The reason is in the close that has come, or is about to.
                let closed = timeout(LEAVE_TIMEOUT, self.connection.closed()).await;
                return Err(closed.map_or_else(|_| Error::Lost("the control stream ended".into()), Error::from_quic));
            };
            self.buffer.receive(&chunk.bytes);
        }
    }

    async fn message(&mut self) -> Result<ServerMessage, Error> {
        match self.next(MessageBuffer::server_message).await? {
            ServerMessage::Goodbye { reason, text } => Err(Error::closed(reason, &text)),
            ServerMessage::Move(destination) => Err(Error::moved(destination)),
            message => Ok(message),
        }
    }
}

/// The three loops of a session. They share a task, and one that waits holds up neither of the others.
struct Pumps<'a> {
    dialled: &'a Dialled,
    inbox: &'a Inbox,
    link: &'a Arc<Mutex<Link>>,
    started: Instant,
    /// Since when the server has sent nothing of a view; `None` while it is the game that keeps frames waiting.
    waiting_since: Mutex<Option<Instant>>,
}

impl Pumps<'_> {
    /// A lost connection ends this quietly, since the control stream may yet hold the reason.
    async fn read_views(&self) -> Result<(), Error> {
        let connection = &self.dialled.connection;
        let (mut view, mut queue) = (None, FrameQueue::default());
        loop {
            tokio::select! {
                biased;
                bytes = read_some(&mut view) => queue.receive_stream(bytes.as_ref()).map_err(Error::malformed)?,
                datagram = connection.read_datagram() => {
                    let Ok(datagram) = datagram else { return Ok(()) };
                    queue.receive_datagram(&datagram).map_err(Error::malformed)?;
                }
                // Streams are accepted in the order that they were opened, which is that of their epochs.
                stream = connection.accept_uni() => (view, queue) = (stream.ok(), FrameQueue::default()),
            }
            *lock(&self.waiting_since) = None;
            while let Some(frame) = queue.pop() {
                self.inbox.send_frame(frame).await;
            }
            *lock(&self.waiting_since) = Some(Instant::now());
        }
    }

    async fn read_control(&self, mut receive: ControlReader) -> Result<(), Error> {
        loop {
            if let ServerMessage::Pong { token, clock_us } = receive.message().await? {
                let received = Instant::now();
                if let Some(round_trip) = (received - self.started).checked_sub(Duration::from_micros(token)) {
                    self.inbox.offer(Inbound::Pong(Sample {
                        received,
                        round_trip,
                        clock: Duration::from_micros(clock_us),
                    }));
                }
            }
        }
    }

    /// A failed write ends this quietly, for the same reason.
    async fn write_control(&self, send: &mut SendStream, outgoing: &mut mpsc::Receiver<Outbound>) -> Result<(), Error> {
        let mut alarm = std::pin::pin!(sleep(Duration::ZERO));
        let (mut pings, mut ping_due, mut is_away) = (0, self.started, false);
        loop {
            let bytes = tokio::select! {
                biased;
                Some(outbound) = outgoing.recv() => match outbound {
                    Outbound::Message(bytes) => bytes,
                    Outbound::Rebind => {
                        self.rebind();
                        continue;
                    }
                },
                () = &mut alarm => {
                    let now = Instant::now();
                    let silence = lock(&self.waiting_since).map_or(Duration::ZERO, |since| now - since);
                    if silence > FRAMELESS_TIMEOUT {
                        return Err(Error::Lost("the server sends no frames".into()));
                    }
                    let is_due = now >= ping_due || silence >= SILENCE;
                    if is_due {
                        pings = BURST_PINGS.min(pings + 1);
                        ping_due = now + if pings < BURST_PINGS { BURST_PING_INTERVAL } else { PING_INTERVAL };
                    }
                    let mut bytes = Vec::new();
                    if is_due {
                        ClientMessage::Ping { token: (now - self.started).as_micros() as u64 }.encode(&mut bytes);
                    }
                    let away_for = self.away_for(now);
                    if is_away != away_for.is_some() {
                        is_away = !is_away;
                        let milliseconds = away_for.unwrap_or_default().as_millis() as u64;
                        ClientMessage::Away { milliseconds }.encode(&mut bytes);
                    }
                    let pause = match SILENCE.checked_sub(silence) {
                        None => PROBE_INTERVAL,
                        Some(_) if is_away => AWAY_INTERVAL,
                        Some(until_silent) => until_silent,
                    };
                    alarm.as_mut().reset(ping_due.min(now + pause).into());
                    bytes
                }
            };
            if send.write_all(&bytes).await.is_err() {
                return Ok(());
            }
        }
    }

    /// Set if the game has stopped reading.
    fn away_for(&self, now: Instant) -> Option<Duration> {
        let unread_for = now.saturating_duration_since(lock(self.link).read_at);
        (unread_for > AWAY_AFTER && self.inbox.has_unread()).then_some(unread_for)
    }

    fn rebind(&self) {
        let Dialled { endpoint, connection, .. } = self.dialled;
        match Socket::bind(connection.remote_address(), self.link.clone())
            .and_then(|socket| endpoint.rebind_abstract(socket))
        {
            Ok(()) => {
                let address = endpoint.local_addr().ok();
                lock(self.link).local_address = address;
            }
            Err(error) => tracing::warn!(%error, "no new socket could be had; keeping the old one"),
        }
    }
}

/// The view stream's next bytes. One that has ended gives no more, and the next is on its way.
async fn read_some(view: &mut Option<RecvStream>) -> impl AsRef<[u8]> + use<> {
    if let Some(stream) = view
        && let Ok(Some(chunk)) = stream.read_chunk(SMALL_BUFFER_BYTES, true).await
    {
        return chunk.bytes;
    }
    *view = None;
    pending().await
}
