//! The tick's rhythm, by which the network's loops save their wake-ups.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::Thread;
use std::time::{Duration, Instant};

pub(crate) struct Pulse {
    since: Instant,
    /// When the next tick is due, counted from `since`.
    due_us: AtomicU64,
    is_sending: AtomicBool,
    loops: Box<[Sleeper]>,
}

/// Each has its own cache line, as its own core writes to it.
#[derive(Default)]
#[repr(align(64))]
struct Sleeper {
    thread: OnceLock<Thread>,
    has_news: AtomicBool,
    busy_ns: AtomicU64,
}

impl Sleeper {
    fn wake_for_news(&self) {
        if self.has_news.swap(false, SeqCst)
            && let Some(thread) = self.thread.get()
        {
            thread.unpark();
        }
    }
}

impl Pulse {
    pub(crate) fn new(loops: usize) -> Self {
        let (due_us, is_sending) = Default::default();
        Self { since: Instant::now(), due_us, is_sending, loops: (0..loops).map(|_| Sleeper::default()).collect() }
    }

    pub(crate) fn loops(&self) -> usize {
        self.loops.len()
    }

    /// Makes the calling thread the one that [`Self::wake`] unparks for this index.
    pub(crate) fn enrol(&self, index: usize) {
        self.loops[index].thread.get_or_init(std::thread::current);
    }

    /// Once the tick hands out packets this waits for its end, so that a loop is woken once for them all.
    pub(crate) fn wake(&self, index: usize) {
        self.loops[index].has_news.store(true, SeqCst);
        if !self.is_sending.load(SeqCst) {
            self.loops[index].wake_for_news();
        }
    }

    pub(crate) fn count_busy(&self, index: usize, time: Duration) {
        self.loops[index].busy_ns.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    /// It is in the past from when a tick is due until that begins.
    pub(crate) fn next_tick(&self) -> Instant {
        self.since + Duration::from_micros(self.due_us.load(Relaxed))
    }
}

/// The tick's end.
impl Pulse {
    pub(super) fn announce(&self, next_tick: Instant) {
        self.due_us.store((next_tick - self.since).as_micros() as u64, Relaxed);
    }

    pub(super) fn begin_sending(&self) {
        self.is_sending.store(true, SeqCst);
    }

    /// This is the last thing in a tick, as a loop that wakes on the same core takes that away for milliseconds.
    pub(super) fn end_sending(&self) {
        self.is_sending.store(false, SeqCst);
        self.loops.iter().for_each(Sleeper::wake_for_news);
    }

    /// The time that the average loop has had work.
    pub(super) fn busy(&self) -> Duration {
        Duration::from_nanos(self.loops.iter().map(|each| each.busy_ns.load(Relaxed) / self.loops.len() as u64).sum())
    }
}
