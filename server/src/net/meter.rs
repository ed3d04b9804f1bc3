//! Measures a link from its acknowledgements: what it delivers, and how long that waits in a queue.

use std::time::{Duration, Instant};

use coldflame_host::Delivery;

/// A reading covers at least this long. One that covers more than the second is of an outage, not of a rate.
pub(super) const READING: Duration = Duration::from_millis(200);
const READING_MAX: Duration = Duration::from_secs(1);

/// The round trip with no queue is the least of the last one or two such spans, so that a new route is learnt.
const BASE_SPAN: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub(super) struct Meter {
    started: Instant,
    bytes: u64,
    /// As in CoDel, the least: a queue is standing only if every packet has waited in it.
    least_round_trip: Duration,
    /// When the newer span began, and the least round trip of each.
    base: (Instant, [Duration; 2]),
    /// As of the last reading.
    pub(super) queue_delay: Duration,
}

impl Meter {
    pub(super) fn new(now: Instant) -> Self {
        let base = (now, [Duration::MAX; 2]);
        Self { started: now, bytes: 0, least_round_trip: Duration::MAX, base, queue_delay: Duration::ZERO }
    }

    /// `bytes` includes all headers.
    pub(super) fn note_acknowledged(&mut self, bytes: u64, round_trip: Duration) {
        self.bytes += bytes;
        self.least_round_trip = self.least_round_trip.min(round_trip);
    }

    pub(super) fn is_due(&self, now: Instant) -> bool {
        self.bytes > 0 && now - self.started >= READING
    }

    /// Ends the reading that is due, and begins the next. Gives `None` for one of an outage.
    pub(super) fn read(&mut self, now: Instant) -> Option<Delivery> {
        let (length, bytes, least) = (now - self.started, self.bytes, self.least_round_trip);
        (self.started, self.bytes, self.least_round_trip) = (now, 0, Duration::MAX);
        let (span_started, [older, newer]) = self.base;
        self.base = match now - span_started > BASE_SPAN {
            true => (now, [newer, least]),
            false => (span_started, [older, newer.min(least)]),
        };
        self.queue_delay = least - self.base.1[0].min(self.base.1[1]);
        (length <= READING_MAX).then(|| Delivery::new((bytes as f64 / length.as_secs_f64()) as u32, self.queue_delay))
    }
}
