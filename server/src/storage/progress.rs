//! How far long work has come, for the log and for whoever waits.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

use coldflame_sim::World;
use serde::{Deserialize, Serialize};

use super::limits::PROGRESS_INTERVAL;

/// How far one piece of work has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// What is being done, such as "copying the database".
    pub what: String,
    /// From 0 to 100.
    pub percent: u8,
}

type Gauge = (&'static str, AtomicU8);

/// The work that is under way.
#[derive(Clone, Default)]
pub(super) struct Board(Arc<Mutex<Vec<Weak<Gauge>>>>);

/// It is on its board until it is dropped.
pub(super) struct Task {
    gauge: Arc<Gauge>,
    last_logged: Instant,
}

impl Board {
    pub(super) fn start(&self, what: &'static str) -> Task {
        let gauge = Arc::new((what, AtomicU8::new(0)));
        let mut gauges = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        gauges.retain(|gauge| gauge.strong_count() > 0);
        gauges.push(Arc::downgrade(&gauge));
        Task { gauge, last_logged: Instant::now() }
    }

    /// Gives what to call with each world of a replay that ends at `target`.
    pub(super) fn start_replay(&self, what: &'static str, target: u64) -> impl FnMut(&World) + use<> {
        let (mut task, mut first) = (self.start(what), None);
        move |world| {
            let first = *first.get_or_insert(world.tick());
            task.report(world.tick().saturating_sub(first), target.saturating_sub(first));
        }
    }

    pub(super) fn all(&self) -> Vec<Progress> {
        let read = |gauge: Arc<Gauge>| Progress { what: gauge.0.to_owned(), percent: gauge.1.load(Ordering::Relaxed) };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().filter_map(Weak::upgrade).map(read).collect()
    }
}

impl Task {
    pub(super) fn report(&mut self, done: u64, total: u64) {
        let percent = (u128::from(done) * 100 / u128::from(total.max(1))).min(100) as u8;
        self.gauge.1.store(percent, Ordering::Relaxed);
        if self.last_logged.elapsed() >= PROGRESS_INTERVAL {
            self.last_logged = Instant::now();
            tracing::info!("{}: {percent}%", self.gauge.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_shows_how_far_it_is_until_it_ends() {
        let board = Board::default();
        let mut task = board.start("copying");
        task.report(30, 120);
        assert_eq!(board.all(), [Progress { what: "copying".into(), percent: 25 }]);
        drop(task);
        assert_eq!(board.all(), []);
    }
}
