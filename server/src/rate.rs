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
}
