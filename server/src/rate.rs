//! A limit on how often something may happen.

use std::time::{Duration, Instant};

/// Each use runs up a little debt, which time pays off.
pub(crate) struct Allowance {
    cost: Duration,
    debt_max: Duration,
    paid_at: Instant,
}

impl Allowance {
    pub(crate) fn new(per_second: u32, burst_seconds: u32, now: Instant) -> Self {
        Self {
            cost: Duration::from_secs(1) / per_second,
            debt_max: Duration::from_secs(burst_seconds.into()),
            paid_at: now,
        }
    }

    /// One use in each `gap`, and `burst` of them at once.
    pub(crate) fn one_in(gap: Duration, burst: u32, now: Instant) -> Self {
        Self { cost: gap, debt_max: gap * burst, paid_at: now }
    }

    /// Uses it once, unless that would be too often.
    pub(crate) fn spend(&mut self, now: Instant) -> bool {
        let paid_at = self.paid_at.max(now) + self.cost;
        let is_allowed = paid_at - now <= self.debt_max;
        if is_allowed {
            self.paid_at = paid_at;
        }
        is_allowed
    }
}

/// An allowance of lines in the log that counts those beyond it.
pub(crate) struct Ration {
    allowance: Allowance,
    left_out: u64,
}

impl Ration {
    pub(crate) fn of(allowance: Allowance) -> Self {
        Self { allowance, left_out: 0 }
    }

    /// If a line may be written, gives how many were left out since the last one, if any were.
    pub(crate) fn take(&mut self, now: Instant) -> Option<Option<u64>> {
        if !self.allowance.spend(now) {
            self.left_out += 1;
            return None;
        }
        Some(Some(std::mem::take(&mut self.left_out)).filter(|count| *count > 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_served_and_then_only_the_rate() {
        let start = Instant::now();
        let mut allowance = Allowance::new(50, 2, start);
        assert_eq!((0..1000).filter(|_| allowance.spend(start)).count(), 100);
        assert_eq!((0..1000).filter(|_| allowance.spend(start + Duration::from_secs(1))).count(), 50);
    }

    #[test]
    fn a_flood_is_cut_to_the_burst_and_the_next_line_says_how_many_were_left_out() {
        let start = Instant::now();
        let mut ration = Ration::of(Allowance::one_in(Duration::from_secs(1), 10, start));
        assert_eq!((0..100).filter_map(|_| ration.take(start)).collect::<Vec<_>>(), [None; 10]);
        assert_eq!(ration.take(start + Duration::from_secs(1)), Some(Some(90)));
    }
}
