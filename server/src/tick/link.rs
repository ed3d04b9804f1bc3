//! What the tick, the console and the network share about one player's connection.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::Waker;
use std::time::{Duration, Instant};

use coldflame_host::{Goodbye, LinkState, Packet};
use parking_lot::Mutex;

use super::Readings;
use super::mailbox::Mailbox;

const NEVER: u64 = u64::MAX;

pub(crate) struct Link {
    /// As the server spells it.
    pub(crate) name: String,
    pub(crate) public_key: [u8; 32],
    pub(crate) since: Instant,
    /// Where the client is, and its round trip.
    path: Mutex<(SocketAddr, Duration)>,
    packets: Mailbox<Packet>,
    bytes_taken: AtomicU64,
    readings: Arc<Readings>,
    /// When the player last acted, counted from `since`.
    acted_ms: AtomicU64,
    /// When the game stopped reading its frames, counted likewise; or never.
    away_ms: AtomicU64,
    goodbye: OnceLock<Goodbye>,
    /// Has the connection driven, when there is a packet or a goodbye.
    waker: Waker,
}

impl Link {
    pub(crate) fn new(
        name: String,
        public_key: [u8; 32],
        address: SocketAddr,
        readings: Arc<Readings>,
        waker: Waker,
    ) -> Self {
        let (packets, bytes_taken, goodbye) = Default::default();
        Self {
            name,
            public_key,
            since: Instant::now(),
            path: Mutex::new((address, Duration::ZERO)),
            packets,
            bytes_taken,
            readings,
            acted_ms: AtomicU64::new(0),
            away_ms: AtomicU64::new(NEVER),
            goodbye,
            waker,
        }
    }

    /// Where the client is now, which may not be where it joined from.
    pub(crate) fn address(&self) -> SocketAddr {
        let (address, _) = *self.path.lock();
        SocketAddr::new(address.ip().to_canonical(), address.port())
    }

    pub(crate) fn round_trip(&self) -> Duration {
        self.path.lock().1
    }

    /// When the player last did anything, or else joined.
    pub(crate) fn acted_at(&self) -> Instant {
        self.since + Duration::from_millis(self.acted_ms.load(Ordering::Relaxed))
    }

    /// Ends the connection. The first reason given is the one that the client hears.
    pub(crate) fn dismiss(&self, goodbye: Goodbye) {
        self.goodbye.get_or_init(|| goodbye);
        self.waker.wake_by_ref();
    }
}

/// The tick's end.
impl Link {
    pub(super) fn state(&self, now: Instant, is_overloaded: bool) -> LinkState {
        let mut state = self.readings.take(now, is_overloaded);
        state.full_at_bytes = self.packets.is_full().then(|| self.bytes_taken.load(Ordering::Relaxed));
        let away_for = (now - self.since).saturating_sub(Duration::from_millis(self.away_ms.load(Ordering::Relaxed)));
        state.silent_for = state.silent_for.max(away_for);
        state
    }

    /// The host makes a packet only for a link whose state had room.
    pub(super) fn send(&self, packet: Packet) {
        self.packets.put(packet);
        self.waker.wake_by_ref();
    }
}

/// The connection's end.
impl Link {
    pub(crate) fn next_packet(&self) -> Option<Packet> {
        self.packets.take()
    }

    pub(crate) fn note_path(&self, address: SocketAddr, round_trip: Duration) {
        *self.path.lock() = (address, round_trip);
    }

    pub(crate) fn note_action(&self, now: Instant) {
        self.acted_ms.store((now - self.since).as_millis() as u64, Ordering::Relaxed);
    }

    /// Notes that the game has not read its frames for so long, or with 0 that it does again.
    pub(crate) fn note_away(&self, milliseconds: u64, now: Instant) {
        let began_ms = ((now - self.since).as_millis() as u64).saturating_sub(milliseconds);
        self.away_ms.store(if milliseconds == 0 { NEVER } else { began_ms }, Ordering::Relaxed);
    }

    /// Notes that the transport has had room for so many more bytes of a view stream.
    pub(crate) fn count_taken(&self, bytes: usize) {
        self.bytes_taken.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub(crate) fn dismissal(&self) -> Option<Goodbye> {
        self.goodbye.get().cloned()
    }
}
