//! When ticks are due, and how they have kept to it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use coldflame_protocol::TICKS_PER_SECOND;

use crate::limits::CATCH_UP_TICKS_MAX;

/// The percentiles cover the last minute.
const REMEMBERED_TICKS: usize = 60 * TICKS_PER_SECOND as usize;

/// Deadlines are counted from a fixed start, as 33 ms again and again is not 30 Hz.
pub(super) struct Pace {
    start: Instant,
    ticks_since_start: u64,
    durations: VecDeque<Duration>,
}

/// How one tick kept to its time.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Punctuality {
    /// It ended after the next was due.
    pub(super) is_late: bool,
    /// Ticks that will never be run, because it was so far behind.
    pub(super) given_up: u64,
}

impl Pace {
    pub(super) fn starting(start: Instant) -> Self {
        Self { start, ticks_since_start: 0, durations: VecDeque::with_capacity(REMEMBERED_TICKS) }
    }

    pub(super) fn next_deadline(&self) -> Instant {
        self.start + Duration::from_secs(self.ticks_since_start) / TICKS_PER_SECOND
    }

    pub(super) fn tick_ended(&mut self, started: Instant, ended: Instant) -> Punctuality {
        if self.durations.len() == REMEMBERED_TICKS {
            self.durations.pop_front();
        }
        self.durations.push_back(ended - started);
        self.ticks_since_start += 1;
        let behind = ended.saturating_duration_since(self.next_deadline());
        let given_up = (behind * TICKS_PER_SECOND).as_secs().saturating_sub(CATCH_UP_TICKS_MAX.into());
        self.ticks_since_start += given_up;
        Punctuality { is_late: !behind.is_zero(), given_up }
    }

    /// Of recent ticks' durations, in milliseconds.
    pub(super) fn percentiles_ms<const N: usize>(&self, percents: [usize; N]) -> [f64; N] {
        let mut sorted = Vec::from(self.durations.clone());
        sorted.sort_unstable();
        let at = |percent: usize| sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1));
        percents.map(|percent| at(percent).map_or(0.0, |duration| duration.as_micros() as f64 / 1000.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hour_of_ticks_takes_exactly_an_hour() {
        let start = Instant::now();
        let mut pace = Pace::starting(start);
        for _ in 0..3600 * 30 {
            let due = pace.next_deadline();
            assert_eq!(
                pace.tick_ended(due, due + Duration::from_millis(2)),
                Punctuality { is_late: false, given_up: 0 }
            );
        }
        assert_eq!(pace.next_deadline() - start, Duration::from_secs(3600));
        assert_eq!(pace.percentiles_ms([50, 99]), [2.0, 2.0]);
    }

    #[test]
    fn after_a_stall_half_a_second_is_caught_up_and_the_rest_is_given_up() {
        let start = Instant::now();
        let mut pace = Pace::starting(start);
        let woke = start + Duration::from_millis(10_010);
        assert_eq!(pace.tick_ended(start, woke), Punctuality { is_late: true, given_up: 284 });
        assert_eq!(pace.next_deadline() - start, Duration::from_millis(9500));
    }
}
