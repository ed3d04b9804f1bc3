//! What time it is at the server.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use coldflame_protocol::TICKS_PER_SECOND;

use crate::limits::CLOCK_SAMPLES;

/// A reading of the server's clock, taken some time within a round trip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) received: Instant,
    pub(crate) round_trip: Duration,
    pub(crate) clock: Duration,
}

/// Goes by the quickest recent ping. Queues and resends only ever add time, so that one is the least lopsided.
#[derive(Debug)]
pub(crate) struct Clock {
    samples: VecDeque<Sample>,
    best: Option<Sample>,
    /// The last frame, which ties ticks to the clock, and stands in until a pong has come.
    frame: Sample,
    frame_tick: u64,
}

impl Clock {
    pub(crate) fn new() -> Self {
        let frame = Sample { received: Instant::now(), round_trip: Duration::ZERO, clock: Duration::ZERO };
        Self { samples: VecDeque::new(), best: None, frame, frame_tick: 0 }
    }

    /// A new session may be with a new process, whose clock began anew.
    pub(crate) fn forget_pongs(&mut self) {
        self.samples.clear();
        self.best = None;
    }

    pub(crate) fn pong(&mut self, sample: Sample) {
        if self.samples.len() == CLOCK_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(sample);
        self.best = self.samples.iter().copied().min_by_key(|sample| sample.round_trip);
    }

    pub(crate) fn frame(&mut self, tick: u64, clock_ms: u64, received: Instant) {
        self.frame = Sample { received, round_trip: Duration::ZERO, clock: Duration::from_millis(clock_ms) };
        self.frame_tick = tick;
    }

    pub(crate) fn last_frame_arrived(&self) -> Instant {
        self.frame.received
    }

    pub(crate) fn round_trip(&self) -> Option<Duration> {
        self.best.map(|sample| sample.round_trip)
    }

    pub(crate) fn server_time(&self, now: Instant) -> Duration {
        let Sample { received, round_trip, clock } = self.best.unwrap_or(self.frame);
        clock.saturating_add(round_trip / 2 + now.saturating_duration_since(received))
    }

    /// How long ago the last frame's tick ended.
    pub(crate) fn frame_age(&self, now: Instant) -> Duration {
        self.server_time(now).saturating_sub(self.frame.clock)
    }

    /// The server's tick, with its fraction, `trips` one-way trips from now: −1 for what is arriving, 1 for when
    /// what is sent will arrive.
    pub(crate) fn tick(&self, now: Instant, trips: f64) -> f64 {
        let one_way = self.round_trip().unwrap_or_default().as_secs_f64() / 2.0;
        self.frame_tick as f64 + (self.frame_age(now).as_secs_f64() + trips * one_way) * f64::from(TICKS_PER_SECOND)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    /// A ping to a server whose clock read 5 s at `start`.
    fn pong(start: Instant, sent_ms: u32, up_ms: u32, down_ms: u32) -> Sample {
        let (received, round_trip) = (start + MS * (sent_ms + up_ms + down_ms), MS * (up_ms + down_ms));
        Sample { received, round_trip, clock: MS * (5000 + sent_ms + up_ms) }
    }

    #[test]
    fn the_quickest_ping_sets_the_clock_until_it_is_old() {
        let (mut clock, start) = (Clock::new(), Instant::now());
        [pong(start, 0, 350, 50), pong(start, 500, 50, 50), pong(start, 600, 50, 250)]
            .into_iter()
            .for_each(|sample| clock.pong(sample));
        assert_eq!((clock.server_time(start + MS * 1000), clock.round_trip()), (MS * 6000, Some(MS * 100)));

        (0..CLOCK_SAMPLES).for_each(|_| clock.pong(pong(start, 2000, 80, 80)));
        assert_eq!(clock.round_trip(), Some(MS * 160));
    }

    #[test]
    fn ticks_count_on_from_the_last_frame() {
        let (mut clock, start) = (Clock::new(), Instant::now());
        clock.pong(pong(start, 0, 100, 100));
        clock.frame(900, 6000, start + MS * 1100);
        let now = start + MS * 1200;
        assert_eq!(clock.frame_age(now), MS * 200);
        assert_eq!([-1.0, 0.0, 1.0].map(|trips| clock.tick(now, trips).round()), [903.0, 906.0, 909.0]);
    }
}
