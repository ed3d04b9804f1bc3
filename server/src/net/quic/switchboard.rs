//! The core of one loop: a QUIC endpoint and its connections. It does no I/O, never waits and is told the time.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use bytes::BytesMut;
use coldflame_host::Goodbye;
use coldflame_sim::text::printable;
use quinn_proto::{ConnectionHandle, DatagramEvent, EcnCodepoint, Endpoint, EndpointEvent, Incoming, Transmit};
use tracing::{debug, error};

use super::QuicSettings;
use super::peer::Peer;
use crate::net::connection::{Backend, Connection};
use crate::tick::Readings;

/// The rest of the server, as a newcomer meets it.
pub trait Door {
    /// A connection's share of the limits.
    type Places;
    /// The rest of the server, as a connection sees it.
    type Backend: Backend;

    /// Whether a client must first prove that it receives at its address.
    fn is_pressed(&self, address: IpAddr) -> bool;

    /// Gives `None` if there is no room.
    fn enter(&mut self, address: SocketAddr) -> Option<Self::Places>;

    /// When the backend has news, [`Switchboard::wake`] has to be called with `key`.
    fn open(&mut self, places: Self::Places, address: SocketAddr, readings: Arc<Readings>, key: usize)
    -> Self::Backend;
}

/// Where packets go.
pub trait Outlet {
    /// How many packets to one client it takes in one piece.
    fn segments_max(&self) -> usize {
        1
    }

    /// What cannot be sent is lost, like any other packet.
    fn send(&mut self, transmit: &Transmit, bytes: &[u8]);
}

/// A UDP packet that has come.
#[expect(missing_docs, reason = "the names say it")]
pub struct Datagram {
    pub arrived: Instant,
    pub from: SocketAddr,
    /// Which of the host's addresses it was sent to. Answers come from that.
    pub to: Option<IpAddr>,
    pub ecn: Option<EcnCodepoint>,
    pub bytes: BytesMut,
}

/// Its owner tells it the news, and then has it take a [turn](Self::turn).
pub struct Switchboard<D: Door, O> {
    /// Lets clients in.
    pub door: D,
    /// Takes all that is sent.
    pub outlet: O,
    settings: QuicSettings,
    endpoint: Endpoint,
    /// By quinn's handle, which is also a connection's key.
    peers: Vec<Option<Box<Peer<D::Backend>>>>,
    agenda: Agenda,
    /// They have a place, and wait for the costly part of their handshakes.
    newcomers: VecDeque<(Incoming, D::Places, Instant)>,
    buffer: Vec<u8>,
}

impl<D: Door, O: Outlet> Switchboard<D, O> {
    /// Makes the one at `index` of `count` that share a port.
    pub fn new(settings: QuicSettings, index: usize, count: usize, door: D, outlet: O) -> Self {
        let (endpoint, (peers, agenda, newcomers, buffer)) = (settings.endpoint(index, count), Default::default());
        Self { door, outlet, settings, endpoint, peers, agenda, newcomers, buffer }
    }

    /// Notes that a connection's backend has news. A call too many does no harm.
    pub fn wake(&mut self, key: usize) {
        self.agenda.add(key, true);
    }

    /// Takes in a packet. A connection answers in the next turn.
    pub fn receive(&mut self, Datagram { arrived, from, to, ecn, bytes }: Datagram) {
        self.buffer.clear();
        let answer = match self.endpoint.handle(arrived, from, to, ecn, bytes, &mut self.buffer) {
            Some(DatagramEvent::ConnectionEvent(ConnectionHandle(key), event)) => {
                self.guarded(key, |peer, _| peer.quic.handle_event(event));
                return self.agenda.add(key, false);
            }
            Some(DatagramEvent::NewConnection(incoming)) => self.screen(incoming, arrived),
            Some(DatagramEvent::Response(transmit)) => Some(transmit),
            None => None,
        };
        self.answer(answer);
    }

    /// Serves every connection that has news or is due, and one newcomer. So frames wait for one handshake at most.
    pub fn turn(&mut self, now: Instant) {
        self.agenda.add_due(now);
        while let Some((key, has_news)) = self.agenda.next() {
            self.serve(key, has_news, now);
        }
        if let Some((incoming, places, began)) = self.newcomers.pop_front() {
            self.accept(incoming, places, began, now);
        }
    }

    /// Whether another turn is needed at once.
    pub fn has_newcomers(&self) -> bool {
        !self.newcomers.is_empty()
    }

    /// Otherwise none is needed before this, unless there is news.
    pub fn deadline(&self) -> Option<Instant> {
        self.agenda.earliest
    }

    /// Whether it has no connection, not even a closed one that still answers.
    pub fn is_empty(&self) -> bool {
        self.endpoint.open_connections() == 0 && self.newcomers.is_empty()
    }

    /// Closes every connection in the next turn, with no more of a goodbye than QUIC's own.
    pub fn close(&mut self, goodbye: &Goodbye, now: Instant) {
        while let Some((incoming, ..)) = self.newcomers.pop_front() {
            self.endpoint.ignore(incoming);
        }
        for key in 0..self.peers.len() {
            self.guarded(key, |peer, _| peer.cut_off(goodbye, now));
            self.wake(key);
        }
    }

    fn screen(&mut self, incoming: Incoming, now: Instant) -> Option<Transmit> {
        let address = incoming.remote_address();
        if self.door.is_pressed(address.ip()) && !incoming.remote_address_validated() {
            let retried = self.endpoint.retry(incoming, &mut self.buffer);
            return retried.map_err(|error| self.endpoint.ignore(error.into_incoming())).ok();
        }
        let Some(places) = self.door.enter(address) else {
            // Costs no key exchange, and so can give no more of a reason than QUIC's `CONNECTION_REFUSED`.
            return Some(self.endpoint.refuse(incoming, &mut self.buffer));
        };
        self.newcomers.push_back((incoming, places, now));
        None
    }

    fn accept(&mut self, incoming: Incoming, places: D::Places, began: Instant, now: Instant) {
        let (address, readings) = (incoming.remote_address(), Arc::new(Readings::new(began)));
        self.buffer.clear();
        match self.endpoint.accept(incoming, now, &mut self.buffer, Some(self.settings.gauged(Arc::clone(&readings)))) {
            Ok((ConnectionHandle(key), quic)) => {
                let connection = Connection::new(self.door.open(places, address, readings, key), began);
                self.peers.resize_with(self.peers.len().max(key + 1), || None);
                self.peers[key] = Some(Box::new(Peer::new(quic, connection)));
                self.agenda.make_room(key);
                self.serve(key, true, now);
            }
            Err(failure) => {
                debug!(%address, error = printable(&failure.cause.to_string()), "a QUIC handshake failed");
                self.answer(failure.response);
            }
        }
    }

    fn answer(&mut self, transmit: Option<Transmit>) {
        if let Some(transmit) = transmit {
            self.outlet.send(&transmit, &self.buffer[..transmit.size]);
        }
    }

    fn serve(&mut self, key: usize, has_news: bool, now: Instant) {
        self.guarded(key, |peer, Self { endpoint, outlet, buffer, agenda, .. }| {
            peer.quic.handle_timeout(now);
            while let Some(event) = peer.quic.poll_endpoint_events() {
                // The endpoint hears of the end when the peer is dropped.
                if !event.is_drained()
                    && let Some(answer) = endpoint.handle_event(ConnectionHandle(key), event)
                {
                    peer.quic.handle_event(answer);
                }
            }
            peer.drive(has_news, now);
            buffer.clear();
            while let Some(transmit) = peer.quic.poll_transmit(now, outlet.segments_max(), buffer) {
                outlet.send(&transmit, &buffer[..transmit.size]);
                buffer.clear();
            }
            agenda.set_deadline(key, peer.deadline());
            peer.is_over = peer.quic.is_drained();
        });
    }

    /// A panic in one connection, which a bug in a library would let its client cause, ends only that connection.
    fn guarded(&mut self, key: usize, work: impl FnOnce(&mut Peer<D::Backend>, &mut Self)) {
        let Some(mut peer) = self.peers.get_mut(key).and_then(Option::take) else { return };
        if catch_unwind(AssertUnwindSafe(|| work(&mut peer, self))).is_err() {
            error!(address = %peer.quic.remote_address(), "a connection has failed, and is dropped");
        } else if !peer.is_over {
            self.peers[key] = Some(peer);
            return;
        }
        self.endpoint.handle_event(ConnectionHandle(key), EndpointEvent::drained());
        self.agenda.set_deadline(key, None);
    }
}

/// Which connections to serve, and when. It lies apart from them, so that a look at all of it touches little memory.
#[derive(Default)]
struct Agenda {
    entries: Vec<Entry>,
    ready: VecDeque<usize>,
    /// No deadline is earlier. Each packet moves one, so a scan now and then costs less than keeping them in order.
    earliest: Option<Instant>,
}

#[derive(Clone, Default)]
struct Entry {
    deadline: Option<Instant>,
    is_ready: bool,
    /// From its backend.
    has_news: bool,
}

impl Agenda {
    fn make_room(&mut self, key: usize) {
        self.entries.resize(self.entries.len().max(key + 1), Entry::default());
    }

    fn add(&mut self, key: usize, has_news: bool) {
        let Some(entry) = self.entries.get_mut(key) else { return };
        entry.has_news |= has_news;
        if !std::mem::replace(&mut entry.is_ready, true) {
            self.ready.push_back(key);
        }
    }

    fn add_due(&mut self, now: Instant) {
        if self.earliest.take_if(|earliest| *earliest <= now).is_none() {
            return;
        }
        for key in 0..self.entries.len() {
            match self.entries[key].deadline {
                Some(deadline) if deadline <= now => self.add(key, false),
                deadline => self.set_deadline(key, deadline),
            }
        }
    }

    fn next(&mut self) -> Option<(usize, bool)> {
        let key = self.ready.pop_front()?;
        self.entries[key].is_ready = false;
        Some((key, std::mem::take(&mut self.entries[key].has_news)))
    }

    fn set_deadline(&mut self, key: usize, deadline: Option<Instant>) {
        self.entries[key].deadline = deadline;
        if deadline.is_some_and(|deadline| self.earliest.is_none_or(|earliest| deadline < earliest)) {
            self.earliest = deadline;
        }
    }
}
