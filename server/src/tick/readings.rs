//! What a transport has measured of one link, where the tick can read it without a lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use coldflame_host::{Delivery, LinkState};

/// An idle client acknowledges a heartbeat more often than this, so a shorter silence is no news.
const USUAL_SILENCE: Duration = Duration::from_millis(500);

/// Shared by a transport and the tick.
pub struct Readings {
    since: Instant,
    /// Counted from `since`.
    heard_ms: AtomicU64,
    repeat_bytes_per_second: AtomicU64,
    /// These two are zero once the tick has taken them.
    round_trip_us: AtomicU64,
    /// Bytes a second in the upper half, and the queue's microseconds in the lower.
    delivery: AtomicU64,
    /// A copy, for the connection to take.
    delivery_for_downloads: AtomicU64,
}

impl Readings {
    pub(crate) fn new(since: Instant) -> Self {
        let [heard_ms, repeat_bytes_per_second, round_trip_us, delivery, delivery_for_downloads] = Default::default();
        Self { since, heard_ms, repeat_bytes_per_second, round_trip_us, delivery, delivery_for_downloads }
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
            let both = u64::from(bytes_per_second) << 32 | u64::from(queue_us);
            self.delivery.store(both, Relaxed);
            self.delivery_for_downloads.store(both, Relaxed);
        }
    }

    pub(crate) fn take_for_downloads(&self) -> Option<Delivery> {
        take(&self.delivery_for_downloads).map(unpack)
    }

    /// An overloaded server reads acknowledgements late, which looks like a queue on every link. Rationing them all
    /// would only add to its load.
    pub fn take(&self, now: Instant, is_overloaded: bool) -> LinkState {
        let silence = now - (self.since + Duration::from_millis(self.heard_ms.load(Relaxed)));
        let mut state = LinkState::default();
        state.repeat_bytes_per_second = self.repeat_bytes_per_second.load(Relaxed);
        state.silent_for = if silence > USUAL_SILENCE { silence } else { Duration::ZERO };
        state.round_trip = take(&self.round_trip_us).map(Duration::from_micros);
        state.delivery = take(&self.delivery).map(unpack);
        if is_overloaded && let Some(delivery) = &mut state.delivery {
            delivery.queue_delay = Duration::ZERO;
        }
        state
    }
}

fn take(news: &AtomicU64) -> Option<u64> {
    (news.load(Relaxed) > 0).then(|| news.swap(0, Relaxed))
}

fn unpack(both: u64) -> Delivery {
    Delivery::new((both >> 32) as u32, Duration::from_micros((both as u32).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overloaded_server_blames_no_link_for_a_queue() {
        let (readings, queue_delay) = (Readings::new(Instant::now()), Duration::from_millis(200));
        for (is_overloaded, blamed) in [(false, queue_delay), (true, Duration::ZERO)] {
            readings.report(queue_delay, Some(Delivery::new(9000, queue_delay)));
            assert_eq!(readings.take(Instant::now(), is_overloaded).delivery, Some(Delivery::new(9000, blamed)));
        }
    }
}
