//! What is on its way to a WebSocket's client, measured with pings.
//!
//! TCP's own acknowledgements end at the first proxy, whose buffers hide a thin link. A pong comes from the far end,
//! behind all that was sent before its ping, and browsers answer with no help from the page.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::limits::{SEND_WINDOW_BYTES, WEBSOCKET_WINDOW_BYTES_MIN};
use crate::net::meter::{Meter, READING};
use crate::tick::Readings;

pub(super) struct Window {
    /// Bytes so far, with their headers. A ping carries the first, and its pong acknowledges that.
    sent: u64,
    acknowledged: u64,
    /// Beyond this many unacknowledged bytes, frames wait in the host, which then knows that the link is behind.
    size: u64,
    unanswered: VecDeque<Ping>,
    last_ping: Ping,
    /// The last two, of which the lesser counts: one slow pong is a lost segment rather than a queue.
    round_trips: [Option<Duration>; 2],
    meter: Meter,
    readings: Arc<Readings>,
}

#[derive(Clone, Copy)]
struct Ping {
    offset: u64,
    at: Instant,
}

impl Window {
    pub(super) fn new(readings: Arc<Readings>, now: Instant) -> Self {
        Self {
            sent: 0,
            acknowledged: 0,
            size: 2 * WEBSOCKET_WINDOW_BYTES_MIN,
            unanswered: VecDeque::new(),
            last_ping: Ping { offset: 0, at: now.checked_sub(READING).unwrap_or(now) },
            round_trips: [None; 2],
            meter: Meter::new(now),
            readings,
        }
    }

    /// The most to put in the next message: little enough that pongs keep coming while a large view is on its way.
    pub(super) fn room(&self) -> usize {
        if self.sent - self.acknowledged < self.size { self.ping_gap_bytes() as usize } else { 0 }
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.round_trips.into_iter().flatten().min().unwrap_or_default()
    }

    pub(super) fn note_sent(&mut self, bytes: u64) {
        self.sent += bytes;
    }

    /// The payload of a ping, if one is due. Pings ride with other bytes, and so cost no packet of their own.
    pub(super) fn ping(&mut self, now: Instant) -> Option<[u8; 8]> {
        let unpinged = self.sent - self.last_ping.offset;
        let is_due = now - self.last_ping.at >= READING || unpinged >= self.ping_gap_bytes() || self.room() == 0;
        // A full window needs one ping behind it and no more, which bounds those that are remembered.
        let is_covered = self.last_ping.offset - self.acknowledged >= self.size;
        if unpinged == 0 || !is_due || is_covered {
            return None;
        }
        self.last_ping = Ping { offset: self.sent, at: now };
        self.unanswered.push_back(self.last_ping);
        Some(self.sent.to_le_bytes())
    }

    /// A client may answer only the latest of several pings, and may send pongs that answer none.
    pub(super) fn note_pong(&mut self, payload: &[u8], now: Instant) {
        let Ok(offset) = payload.try_into().map(u64::from_le_bytes) else { return };
        let Ok(place) = self.unanswered.binary_search_by_key(&offset, |ping| ping.offset) else { return };
        self.round_trips = [self.round_trips[1], Some(now - self.unanswered[place].at)];
        self.unanswered.drain(..=place);
        self.meter.note_acknowledged(offset - self.acknowledged, self.round_trip());
        self.acknowledged = offset;
        if !self.meter.is_due(now) {
            return;
        }
        let delivery = self.meter.read(now);
        self.readings.report(self.round_trip(), delivery);
        if let Some(delivery) = delivery {
            // Twice what is on the way when there is no queue, so that the rate can double.
            let unqueued = self.round_trip().saturating_sub(delivery.queue_delay) + READING;
            let needed = (2.0 * unqueued.as_secs_f64() * f64::from(delivery.bytes_per_second)) as u64;
            self.size = needed.clamp(WEBSOCKET_WINDOW_BYTES_MIN, SEND_WINDOW_BYTES);
        }
    }

    pub(super) fn note_heard(&self, now: Instant) {
        self.readings.note_heard(now);
    }

    fn ping_gap_bytes(&self) -> u64 {
        self.size / 4
    }
}
