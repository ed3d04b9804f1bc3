//! One connection, from the handshake until it ends.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use coldflame_protocol::message::{
    ClientMessage, Features, Join, MessageBuffer, ServerMessage, join_statement, preamble,
};
use coldflame_protocol::{DecodeError, FrameQueue, VERSION};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use crate::assets::Supply;
use crate::clock::Sample;
use crate::inbox::{Inbound, Inbox, Outbound};
use crate::limits::{
    AWAY_AFTER, AWAY_INTERVAL, BURST_PING_INTERVAL, BURST_PINGS, FRAMELESS_TIMEOUT, JOIN_TIMEOUT, PING_INTERVAL,
    PROBE_INTERVAL, SILENCE, UNANSWERED_MAX,
};
use crate::link::Link;
use crate::socket::lock;
use crate::transport::{Carrier, ControlReceiver, ControlSender, Dialled, Views};
use crate::{Error, Identity, Options, Welcome};

/// A connection on which the server has said welcome.
pub(crate) struct Session {
    carrier: Carrier,
    send: ControlSender,
    receive: ControlReader,
    views: Views,
    welcome: Welcome,
}

impl Session {
    pub(crate) async fn join(
        dialled: Dialled,
        options: &Options,
        identity: &Identity,
        first_use: bool,
    ) -> Result<Self, Error> {
        let Dialled { carrier, mut send, receive: stream, views, fingerprint, binding } = dialled;
        let handshake = async {
            let mut receive = ControlReader { stream, buffer: MessageBuffer::default() };
            // If a write fails, the next read says why.
            let _ = send.write_all(&preamble(VERSION)).await;
            let server = receive.next(MessageBuffer::preamble).await?;
            if server != VERSION {
                return Err(Error::WrongVersion { client: VERSION, server });
            }
            let ServerMessage::Challenge { nonce } = receive.message().await? else {
                return Err(Error::Protocol("it sent no challenge".into()));
            };
            let signature = identity.sign(&join_statement(&binding, &nonce, &options.name));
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
            let world_name = if world_name.is_empty() { world.clone() } else { world_name };
            let welcome = Welcome { server_name, player_name, world, world_name, fingerprint, first_use, features };
            Ok((send, receive, welcome))
        };
        let late = |_| Err(Error::Lost("the server did not finish the handshake".into()));
        let (send, receive, welcome) =
            carrier.carry(pin!(timeout(JOIN_TIMEOUT, handshake))).await.unwrap_or_else(late)?;
        Ok(Self { carrier, send, receive, views, welcome })
    }

    /// Gives why the session ended, or `None` if the game has left it.
    pub(crate) async fn run(self, inbox: &Inbox, link: &Arc<Mutex<Link>>) -> Option<Error> {
        let Self { carrier, mut send, receive, views, welcome } = self;
        lock(link).local_address = carrier.local_address();
        // Twice the most that one view can have unanswered, which leaves room for what is not an action.
        let (outbox, mut outgoing) = mpsc::channel(2 * UNANSWERED_MAX);
        let play = async {
            inbox.supply(Supply::Session(outbox.clone())).await;
            inbox.send(Inbound::Joined { welcome: Box::new(welcome), outbox }).await;

            let started = Instant::now();
            let pumps = Pumps { carrier: &carrier, inbox, link, started, waiting_since: Mutex::new(Some(started)) };
            tokio::select! {
                biased;
                Err(error) = pumps.read_views(views) => Some(error),
                Err(error) = pumps.read_control(receive) => Some(error),
                Err(error) = pumps.write_control(&mut send, &mut outgoing) => Some(error),
                () = inbox.abandoned() => None,
            }
        };
        let error = carrier.carry(pin!(play)).await;
        carrier.close(send, error.as_ref()).await;
        error
    }
}

pub(crate) fn encoded(message: &ClientMessage) -> Vec<u8> {
    let mut bytes = Vec::new();
    message.encode(&mut bytes);
    bytes
}

struct ControlReader {
    stream: ControlReceiver,
    buffer: MessageBuffer,
}

impl ControlReader {
    async fn next<T>(&mut self, take: fn(&mut MessageBuffer) -> Result<Option<T>, DecodeError>) -> Result<T, Error> {
        loop {
            if let Some(item) = take(&mut self.buffer).map_err(Error::malformed)? {
                return Ok(item);
            }
            self.buffer.receive(&self.stream.read().await?);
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
    carrier: &'a Carrier,
    inbox: &'a Inbox,
    link: &'a Arc<Mutex<Link>>,
    started: Instant,
    /// Since when the server has sent nothing of a view; `None` while it is the game that keeps frames waiting.
    waiting_since: Mutex<Option<Instant>>,
}

impl Pumps<'_> {
    /// A lost connection ends this quietly, since the control stream may yet hold the reason.
    async fn read_views(&self, mut views: Views) -> Result<(), Error> {
        let mut queue = FrameQueue::default();
        while views.receive(&mut queue).await? {
            *lock(&self.waiting_since) = None;
            while let Some(frame) = queue.pop() {
                self.inbox.send_frame(frame).await;
            }
            *lock(&self.waiting_since) = Some(Instant::now());
        }
        Ok(())
    }

    async fn read_control(&self, mut receive: ControlReader) -> Result<(), Error> {
        loop {
            let message = receive.message().await?;
            if let ServerMessage::Asset { id, offset, total, bytes } = message {
                self.inbox.supply(Supply::Piece { id, offset, total, bytes }).await;
            } else if let ServerMessage::Pong { token, clock_us } = message {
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
    async fn write_control(
        &self,
        send: &mut ControlSender,
        outgoing: &mut mpsc::Receiver<Outbound>,
    ) -> Result<(), Error> {
        let mut alarm = pin!(sleep(Duration::ZERO));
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
        match self.carrier.rebind(self.link) {
            Ok(()) => lock(self.link).local_address = self.carrier.local_address(),
            Err(error) => tracing::warn!(%error, "no new socket could be had; keeping the old one"),
        }
    }
}
