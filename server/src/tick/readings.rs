//! What QUIC has measured of one link, where the tick can read it without a lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use coldflame_host::{Delivery, LinkState};

/// An idle client acknowledges a heartbeat more often than this, so a shorter silence is no news.
const USUAL_SILENCE: Duration = Duration::from_millis(500);

pub(crate) struct Readings {
    since: Instant,
    /// Counted from `since`.
    heard_ms: AtomicU64,
    repeat_bytes_per_second: AtomicU64,
    /// These two are zero once the tick has taken them.
    round_trip_us: AtomicU64,
    /// Bytes a second in the upper half, and the queue's microseconds in the lower.
    delivery: AtomicU64,
}

impl Readings {
    pub(crate) fn new() -> Self {
        let [heard_ms, repeat_bytes_per_second, round_trip_us, delivery] = Default::default();
        Self { since: Instant::now(), heard_ms, repeat_bytes_per_second, round_trip_us, delivery }
    }

    pub(crate) fn note_heard(&self, now: Instant) {
        self.heard_ms.store((now - self.since).as_millis() as u64, Relaxed);
    }

    pub(crate) fn spare_for_repeats(&self, bytes_per_second: u64) {
        self.repeat_bytes_per_second.store(bytes_per_second, Relaxed);
    }

    pub(crate) fn report(&self, round_trip: Duration, delivery: Option<Delivery>) {
        self.round_trip_us.store(round_trip.as_micros() as u64, Relaxed);
        if let Some(Delivery { bytes_per_second, queue_delay, .. }) = delivery {
            let queue_us = u32::try_from(queue_delay.as_micros()).unwrap_or(u32::MAX);
            self.delivery.store(u64::from(bytes_per_second) << 32 | u64::from(queue_us), Relaxed);
        }
    }

    pub(super) fn take(&self, now: Instant) -> LinkState {
        let take = |news: &AtomicU64| (news.load(Relaxed) > 0).then(|| news.swap(0, Relaxed));
        let silence = now - (self.since + Duration::from_millis(self.heard_ms.load(Relaxed)));
        let mut state = LinkState::default();
        state.repeat_bytes_per_second = self.repeat_bytes_per_second.load(Relaxed);
        state.silent_for = if silence > USUAL_SILENCE { silence } else { Duration::ZERO };
        state.round_trip = take(&self.round_trip_us).map(Duration::from_micros);
        state.delivery = take(&self.delivery)
            .map(|both| Delivery::new((both >> 32) as u32, Duration::from_micros(both & u64::from(u32::MAX))));
        state
    }
}
