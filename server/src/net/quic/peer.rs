//! One client's QUIC connection, and the [`Connection`] that it carries.

use std::time::{Duration, Instant};

use coldflame_host::Goodbye;
use coldflame_sim::text::printable;
use quinn_proto::{Event, StreamEvent};
use tracing::debug;

use super::streams::Streams;
use crate::limits::{JOIN_NUDGE_GAP, SEND_WINDOW_BYTES};
use crate::net::connection::{Backend, Connection, Gone, Next, Traffic};

/// How many congestion windows QUIC may hold: one on the way, and enough behind it for that to double.
const SEND_WINDOW_FACTOR: u64 = 3;

/// The least that a browser is given to close the connection, once it has been told that its session is over.
const SESSION_END_MIN: Duration = Duration::from_millis(100);

pub(super) struct Peer<B> {
    pub(super) quic: quinn_proto::Connection,
    streams: Streams,
    stage: Stage<B>,
    /// When the stage has to be looked at again.
    due: Option<Instant>,
    nudge_at: Option<Instant>,
    /// Nothing is left to do for it.
    pub(super) is_over: bool,
}

#[expect(clippy::large_enum_variant, reason = "a box would be one more trip to memory for each frame")]
enum Stage<B> {
    Open(Connection<B>),
    /// QUIC is closed with this when it is due, unless the browser has done so.
    Parting(Goodbye),
    Closed,
}

impl<B: Backend> Peer<B> {
    pub(super) fn new(quic: quinn_proto::Connection, connection: Connection<B>) -> Self {
        Self {
            quic,
            streams: Streams::default(),
            stage: Stage::Open(connection),
            due: None,
            nudge_at: None,
            is_over: false,
        }
    }

    pub(super) fn deadline(&mut self) -> Option<Instant> {
        [self.quic.poll_timeout(), self.due].into_iter().flatten().min()
    }

    /// Most packets only acknowledge, and for those the connection is left alone.
    pub(super) fn drive(&mut self, has_news: bool, now: Instant) {
        if !(self.take_events() || has_news || self.due.is_some_and(|due| due <= now)) {
            return;
        }
        match &mut self.stage {
            Stage::Open(connection) => {
                // A client's last actions may have come with its close, so even a closed connection is driven once.
                let is_closed = self.quic.is_closed();
                let transport = &mut (&mut self.streams, &mut self.quic);
                let goodbye = match connection.drive(transport, now) {
                    Next::Close(goodbye) => goodbye,
                    Next::Wait(_) if is_closed => {
                        connection.close(Gone.into(), transport, now);
                        Gone.into()
                    }
                    Next::Wait(due) => {
                        if connection.backend.wants_sample(now) {
                            sample(&mut self.quic, &mut connection.backend, now);
                        }
                        self.due = due;
                        if connection.is_joining() && self.streams.has_begun() {
                            self.nudge(now);
                        }
                        return;
                    }
                };
                sample(&mut self.quic, &mut connection.backend, now);
                if self.streams.end_session(&mut self.quic, &goodbye) {
                    let patience = SESSION_END_MIN.max(3 * self.quic.rtt());
                    (self.stage, self.due) = (Stage::Parting(goodbye), Some(now + patience));
                } else {
                    self.cut_off(&goodbye, now);
                }
            }
            Stage::Parting(goodbye) if self.due.is_some_and(|due| due <= now) => {
                let goodbye = goodbye.clone();
                self.cut_off(&goodbye, now);
            }
            Stage::Parting(_) | Stage::Closed => {}
        }
    }

    /// A join's messages go one at a time, so no later packet shows that one is lost, and QUIC's timer doubles its wait
    /// with each loss. Pings are such later packets.
    fn nudge(&mut self, now: Instant) {
        if self.nudge_at.take_if(|at| *at <= now).is_some() {
            self.quic.ping();
        }
        let next = *self.nudge_at.get_or_insert(now + JOIN_NUDGE_GAP);
        self.due = Some(self.due.map_or(next, |due| due.min(next)));
    }

    pub(super) fn cut_off(&mut self, goodbye: &Goodbye, now: Instant) {
        self.quic.close(now, self.streams.error_code(goodbye.reason.into()), goodbye.text.clone().into());
        (self.stage, self.due) = (Stage::Closed, None);
    }

    /// Says whether there were any.
    fn take_events(&mut self) -> bool {
        let mut has_any = false;
        while let Some(event) = self.quic.poll() {
            has_any = true;
            match event {
                Event::Connected => self.streams.begin(&mut self.quic),
                Event::Stream(StreamEvent::Opened { .. } | StreamEvent::Readable { .. }) => self.streams.note_arrival(),
                // Whoever sent it may not even be at that address, so it does not count as a client that left.
                Event::ConnectionLost { reason } if !self.streams.has_begun() => {
                    let (address, error) = (self.quic.remote_address(), printable(&reason.to_string()));
                    debug!(%address, error, "a QUIC handshake failed");
                    (self.stage, self.due) = (Stage::Closed, None);
                }
                _ => {}
            }
        }
        has_any
    }
}

fn sample(quic: &mut quinn_proto::Connection, backend: &mut impl Backend, now: Instant) {
    let stats = quic.stats();
    let traffic = Traffic {
        bytes_sent: stats.udp_tx.bytes,
        bytes_received: stats.udp_rx.bytes,
        packets_sent: stats.path.sent_packets,
        packets_lost: stats.path.lost_packets,
    };
    backend.sample(quic.remote_address(), stats.path.rtt, traffic, now);
    // What QUIC cannot send soon has to wait in the host, which then knows that the link is behind.
    quic.set_send_window((SEND_WINDOW_FACTOR * stats.path.cwnd).min(SEND_WINDOW_BYTES));
}
