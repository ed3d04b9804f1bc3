//! A connection's logic, for QUIC, WebTransport and WebSocket alike: the handshake, the limits, frames, assets and
//! closing. It does no I/O, never waits and is told the time.
//!
//! ```text
//! client ◀─▶ Transport ◀─▶ Connection::drive(now) ◀─▶ Backend ◀─▶ the gate and the tick
//!
//! Greeting ─▶ Challenged ─▶ Applying ─▶ Playing ─▶ Closing ─▶ Lingering ─▶ Closed
//! ```
//!
//! Its owner calls [`Connection::drive`] when the transport has news, when the backend has, and at the deadline that
//! the last call gave. A call too many does no harm. Ordinary play has no deadline, and so needs no timer.

mod downloads;
mod inbound;
mod outbound;
mod proof;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use coldflame_host::{Delivery, Goodbye, Packet};
use coldflame_protocol::limits::ACTIONS_PER_SECOND_MAX;
use coldflame_protocol::message::{ClientMessage, Join, ServerMessage, preamble};
use coldflame_protocol::{Action, AssetId, CloseReason, Refusal, TICKS_PER_SECOND, VERSION};

use self::downloads::Downloads;
use self::inbound::Inbound;
use self::outbound::Outbound;
pub use self::proof::Proofs;
use crate::limits::{ACTION_BURST_SECONDS, CLOSE_PATIENCE, GOODBYE_GRACE, HANDSHAKE_TIMEOUT, RESYNC_GAP};
use crate::rate::Allowance;

/// The client has closed the connection, or it is lost, so there is nobody to tell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gone;

impl From<Gone> for Goodbye {
    fn from(_: Gone) -> Self {
        Self::new(CloseReason::Left, "")
    }
}

/// The streams to one client. A read or a write gives how many bytes it has moved, and 0 if it can move none now.
pub(crate) trait Transport {
    fn read_control(&mut self, buffer: &mut [u8]) -> Result<usize, Gone>;

    /// Bulk gives way to frames, and frames give way to the rest.
    fn write_control(&mut self, bytes: &[u8], is_bulk: bool) -> Result<usize, Gone>;

    /// A new epoch is a new stream, which must not reach the client before all of the last one has.
    fn write_view(&mut self, epoch: u64, bytes: &[u8]) -> Result<usize, Gone>;

    /// It may be dropped, as the stream has all that it holds.
    fn send_datagram(&mut self, datagram: Vec<u8>);

    /// Throws away the frames that have not arrived, which makes room for a goodbye. Nothing is read after this.
    fn abandon(&mut self);

    /// Ends the control stream, and says whether all of it has been delivered yet.
    fn finish_control(&mut self) -> Result<bool, Gone>;
}

/// The rest of the server, as one connection sees it. Where it has nothing yet, it has the connection driven later.
pub trait Backend {
    /// Random bytes for the client to sign.
    fn nonce(&mut self) -> [u8; 32];

    /// What it takes as proof that a key is the client's own.
    fn proofs(&self) -> Proofs;

    /// Asks to let in a client that has proved to hold its key.
    fn apply(&mut self, join: Join);

    /// The messages that welcome the player, or why there are none.
    fn verdict(&mut self) -> Poll<Result<Vec<ServerMessage>, Goodbye>>;

    /// Why the player has to go, once the server has decided that.
    fn dismissal(&mut self) -> Option<Goodbye>;

    /// Whether it takes another request. It is asked again a tick later.
    fn has_room(&mut self) -> bool;

    /// Passes a request on to the tick.
    fn request(&mut self, request: Request, now: Instant);

    /// Takes what the tick has left for the client.
    fn next_packet(&mut self) -> Option<Packet>;

    /// Notes that the transport has had room for so many more bytes of a view stream.
    fn count_taken(&mut self, bytes: usize);

    /// How the link is doing, if it has been measured since the last call.
    fn delivery(&mut self) -> Option<Delivery>;

    /// The operator's limit on the bytes a second to a client.
    fn bytes_per_second_max(&self) -> Option<u32>;

    /// `None` if there is no such asset, or it is not for clients.
    fn asset(&mut self, id: AssetId) -> Poll<Option<Arc<[u8]>>>;

    /// The clock that frames are stamped with.
    fn clock(&self) -> Duration;

    /// Whether it is time for [`Self::sample`]. A transport asks whenever it drives, which costs less than a timer.
    fn wants_sample(&self, now: Instant) -> bool;

    /// Notes where the client is now, and how its transport has done.
    fn sample(&mut self, address: SocketAddr, round_trip: Duration, traffic: Traffic, now: Instant);

    /// Notes that the connection is ending, whether or not the player got in. Only a last sample follows.
    fn end(&mut self, goodbye: &Goodbye);
}

/// What a player asks of the tick.
#[derive(Debug, PartialEq)]
#[expect(missing_docs, reason = "each is a message of the protocol")]
pub enum Request {
    Act { epoch: u64, number: u64, action: Result<Action, Refusal>, shown_tick: Option<u64> },
    Resync { epoch: u64 },
    Away { milliseconds: u64 },
}

/// All that a connection has carried.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub(super) bytes_sent: u64,
    pub(super) bytes_received: u64,
    pub(super) packets_sent: u64,
    pub(super) packets_lost: u64,
}

/// What the owner of a connection does next.
#[derive(Debug, PartialEq)]
pub(crate) enum Next {
    /// Drive it again when there is news, and at this time at the latest.
    Wait(Option<Instant>),
    /// Close the transport with this reason, and drop the connection.
    Close(Goodbye),
}

enum Phase {
    Greeting {
        deadline: Instant,
    },
    Challenged {
        deadline: Instant,
        nonce: [u8; 32],
    },
    Applying,
    Playing,
    /// The goodbye is on its way.
    Closing {
        deadline: Instant,
        goodbye: Goodbye,
    },
    /// It has arrived, and the client is left to close first.
    Lingering {
        deadline: Instant,
        goodbye: Goodbye,
    },
    Closed(Goodbye),
}

pub(crate) struct Connection<B> {
    pub(crate) backend: B,
    phase: Phase,
    inbound: Inbound,
    outbound: Outbound,
    downloads: Downloads,
    actions: Allowance,
    /// The epoch of a resync that waits for its turn, and when the next turn is.
    resync: Option<u64>,
    resync_at: Instant,
}

impl<B: Backend> Connection<B> {
    /// `began` is when the client's first packet came, from which the handshake's time is counted.
    pub(crate) fn new(backend: B, began: Instant) -> Self {
        Self {
            backend,
            phase: Phase::Greeting { deadline: began + HANDSHAKE_TIMEOUT },
            inbound: Inbound::new(began),
            outbound: Outbound::starting_with(preamble(VERSION)),
            downloads: Downloads::new(began),
            actions: Allowance::new(ACTIONS_PER_SECOND_MAX, ACTION_BURST_SECONDS, began),
            resync: None,
            resync_at: began,
        }
    }

    /// Does all that can be done now.
    pub(crate) fn drive(&mut self, transport: &mut impl Transport, now: Instant) -> Next {
        loop {
            match self.step(transport, now) {
                Ok(Some(next)) => return next,
                Ok(None) => {}
                Err(goodbye) => self.close(goodbye, transport, now),
            }
        }
    }

    pub(crate) fn is_joining(&self) -> bool {
        matches!(self.phase, Phase::Greeting { .. } | Phase::Challenged { .. } | Phase::Applying)
    }

    /// Begins to close, unless that has begun. The connection has to be driven afterwards.
    pub(crate) fn close(&mut self, goodbye: Goodbye, transport: &mut impl Transport, now: Instant) {
        if matches!(self.phase, Phase::Closing { .. } | Phase::Lingering { .. } | Phase::Closed(_)) {
            return;
        }
        self.backend.end(&goodbye);
        transport.abandon();
        self.outbound.abandon();
        // One that has not said a word may have no control stream.
        if goodbye.reason == CloseReason::Left || !self.inbound.has_heard() {
            self.phase = Phase::Closed(goodbye);
            return;
        }
        if let Some(there) = &goodbye.destination {
            self.outbound.queue(&ServerMessage::Move(there.clone()));
        }
        // The reason is given twice: QUIC does not send a close frame again, and a full link can lose it.
        self.outbound.queue(&ServerMessage::Goodbye { reason: goodbye.reason, text: goodbye.text.clone() });
        self.phase = Phase::Closing { deadline: now + GOODBYE_GRACE, goodbye };
    }

    /// Gives `None` if it has moved on to another phase.
    fn step(&mut self, transport: &mut impl Transport, now: Instant) -> Result<Option<Next>, Goodbye> {
        let wait_until = |deadline| Ok(Some(Next::Wait(Some(deadline))));
        self.phase = match &self.phase {
            Phase::Greeting { deadline } | Phase::Challenged { deadline, .. } if now >= *deadline => {
                return Err(too_slow());
            }
            &Phase::Greeting { deadline } => {
                let Some(version) = self.inbound.version(transport, now)? else { return wait_until(deadline) };
                if version != VERSION {
                    let text =
                        format!("this server speaks protocol version {VERSION} and your client version {version}");
                    return Err(Goodbye::new(CloseReason::WrongVersion, text));
                }
                let nonce = self.backend.nonce();
                self.outbound.queue(&ServerMessage::Challenge { nonce });
                Phase::Challenged { deadline, nonce }
            }
            &Phase::Challenged { deadline, nonce } => {
                self.outbound.write_messages(transport)?;
                let Some(message) = self.inbound.message(transport, now)? else { return wait_until(deadline) };
                let ClientMessage::Join(join) = message else {
                    return Err(Goodbye::new(CloseReason::ProtocolError, "the first message must be a join"));
                };
                self.backend.apply(self.backend.proofs().check(*join, &nonce)?);
                Phase::Applying
            }
            Phase::Applying => {
                let Poll::Ready(verdict) = self.backend.verdict() else { return Ok(Some(Next::Wait(None))) };
                for message in verdict? {
                    self.outbound.queue(&message);
                }
                Phase::Playing
            }
            Phase::Playing => return Ok(Some(Next::Wait(self.play(transport, now)?))),
            Phase::Closing { deadline, goodbye } => {
                let goodbye = goodbye.clone();
                match self.outbound.finish(transport) {
                    Ok(true) => Phase::Lingering { deadline: now + CLOSE_PATIENCE, goodbye },
                    Ok(false) if now < *deadline => return wait_until(*deadline),
                    Ok(false) | Err(Gone) => Phase::Closed(goodbye),
                }
            }
            Phase::Lingering { deadline, .. } if now < *deadline => return wait_until(*deadline),
            Phase::Lingering { goodbye, .. } | Phase::Closed(goodbye) => return Ok(Some(Next::Close(goodbye.clone()))),
        };
        Ok(None)
    }

    /// Gives the next deadline.
    fn play(&mut self, transport: &mut impl Transport, now: Instant) -> Result<Option<Instant>, Goodbye> {
        if let Some(goodbye) = self.backend.dismissal() {
            return Err(goodbye);
        }
        let retry_at = self.listen(transport, now)?;
        self.outbound.write_messages(transport)?;
        let has_kept_up = self.outbound.write_frames(transport, &mut self.backend)?;
        let download_at = match has_kept_up {
            true => self.downloads.serve(&mut self.outbound, transport, &mut self.backend, now)?,
            false => None,
        };
        Ok([retry_at, download_at].into_iter().flatten().min())
    }

    /// Takes in the client's messages. Gives when to try again if some have to wait.
    fn listen(&mut self, transport: &mut impl Transport, now: Instant) -> Result<Option<Instant>, Goodbye> {
        // A client that does not read its pongs is not read either.
        while self.outbound.has_room() && self.backend.has_room() {
            if let Some(epoch) = self.resync.take_if(|_| now >= self.resync_at) {
                self.resync_at = now + RESYNC_GAP;
                self.backend.request(Request::Resync { epoch }, now);
                continue;
            }
            let Some(message) = self.inbound.message(transport, now)? else {
                return Ok(self.resync.map(|_| self.resync_at));
            };
            match message {
                ClientMessage::Act { epoch, number, action, shown_tick } => {
                    let action = if self.actions.spend(now) { Ok(action) } else { Err(Refusal::TooFast) };
                    self.backend.request(Request::Act { epoch, number, action, shown_tick }, now);
                }
                ClientMessage::Resync { epoch } => self.resync = Some(epoch),
                ClientMessage::Away { milliseconds } => self.backend.request(Request::Away { milliseconds }, now),
                ClientMessage::Ping { token } => {
                    let clock_us = self.backend.clock().as_micros() as u64;
                    self.outbound.queue(&ServerMessage::Pong { token, clock_us });
                }
                ClientMessage::Fetch { id, offset } => self.downloads.add(id, offset)?,
                _ => return Err(Goodbye::new(CloseReason::ProtocolError, "your client joined twice")),
            }
        }
        Ok(Some(now + Duration::from_secs(1) / TICKS_PER_SECOND))
    }
}

/// For a client that is not in by the end of [`HANDSHAKE_TIMEOUT`].
fn too_slow() -> Goodbye {
    Goodbye::new(CloseReason::TimedOut, format!("joining took over {} s", HANDSHAKE_TIMEOUT.as_secs()))
}
