//! What waits for the disk. The lock is only held to add to it or to swap it out, never during I/O.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot::Sender;
use tokio::sync::watch;

use super::batch::Batch;
use super::limits::{IDLE_WRITE_INTERVAL, ITEM_OVERHEAD_BYTES, WAITERS_MAX, WRITE_PATIENCE};
use super::records::RecordChanges;
use super::retention::Reach;
use super::snapshots::{Encoded, WorldHash};

pub(super) type Waiter = Sender<Result<(), String>>;
pub(super) type Saver = Sender<Result<u64, String>>;

pub(super) const CLOSED: &str = "the server is stopping";
pub(super) const BUSY: &str = "too much is waiting for the disk";

pub(super) struct Queue {
    state: Mutex<State>,
    wake: Condvar,
    /// Changes whenever more events are on disk.
    pub(super) news_of_events: watch::Sender<()>,
}

pub(super) struct State {
    pub(super) work: Work,
    /// Set when the journal has lost ticks. Nothing more is written until a snapshot of this tick or later is.
    pub(super) gap_end: Option<u64>,
    /// Counts the times that the writer has taken the work.
    pub(super) round: u64,
    /// Each with the round that takes its work. They stay here during a write, to be answered if it hangs.
    pub(super) waiters: Vec<(u64, Waiter)>,
    /// Each with the tick of its snapshot.
    pub(super) savers: Vec<(u64, Saver)>,
    pub(super) is_urgent: bool,
    pub(super) is_closed: bool,
    pub(super) writing_since: Option<Instant>,
    pub(super) journal_error: Option<String>,
    /// A disk may have room for the journal and none for a snapshot.
    pub(super) snapshot_error: Option<String>,
    pub(super) last_write: Instant,
    pub(super) last_snapshot_tick: u64,
    pub(super) bytes_on_disk: u64,
    pub(super) reach: Reach,
}

/// What one round of the writer takes.
#[derive(Default)]
pub(super) struct Work {
    pub(super) backlog: Backlog,
    pub(super) records: RecordChanges,
    /// Only the newest is worth writing.
    pub(super) snapshot: Option<Encoded>,
}

/// The part of the journal that is not yet on disk.
#[derive(Default)]
pub(super) struct Backlog {
    /// The batch that ticks are being added to.
    pub(super) open: Option<Batch>,
    sealed: Vec<Batch>,
    sealed_bytes: usize,
    pub(super) hashes: Vec<WorldHash>,
    /// Whether any of these ticks had a player, a command or an event.
    pub(super) has_play: bool,
}

impl Backlog {
    pub(super) fn seal(&mut self) {
        self.sealed_bytes += self.open.as_ref().map_or(0, Batch::bytes_in_memory);
        self.sealed.extend(self.open.take());
    }

    pub(super) fn batches(&self) -> impl Iterator<Item = &Batch> {
        self.sealed.iter().chain(&self.open)
    }

    pub(super) fn bytes_in_memory(&self) -> usize {
        self.sealed_bytes
            + self.open.as_ref().map_or(0, Batch::bytes_in_memory)
            + self.hashes.len() * ITEM_OVERHEAD_BYTES
    }

    fn put_back(&mut self, mut earlier: Self) {
        earlier.seal();
        earlier.sealed.append(&mut self.sealed);
        earlier.hashes.append(&mut self.hashes);
        (self.sealed, self.hashes) = (earlier.sealed, earlier.hashes);
        self.sealed_bytes += earlier.sealed_bytes;
        self.has_play |= earlier.has_play;
    }
}

impl Work {
    /// Takes back work that came before this and could not be written.
    pub(super) fn put_back(&mut self, earlier: Self) {
        self.backlog.put_back(earlier.backlog);
        self.records.put_back(earlier.records);
        self.snapshot = self.snapshot.take().or(earlier.snapshot);
    }
}

impl State {
    /// Whether there is more to write than that a little time has passed.
    pub(super) fn is_worth_writing(&self) -> bool {
        let Work { backlog, records, snapshot } = &self.work;
        let has_news = backlog.has_play || records.bytes_in_memory() > 0 || snapshot.is_some();
        has_news || !self.waiters.is_empty() || self.is_closed || self.last_write.elapsed() >= IDLE_WRITE_INTERVAL
    }

    /// Why nothing can be promised to be on disk soon.
    pub(super) fn failure(&self) -> Option<String> {
        let waited = self.writing_since.map(|since| since.elapsed()).filter(|waited| *waited > WRITE_PATIENCE);
        waited
            .map(|waited| format!("the disk has not answered for {} s", waited.as_secs()))
            .or(self.journal_error.clone())
    }

    pub(super) fn fail_everyone(&mut self, error: &str) {
        self.waiters.drain(..).for_each(|(_, waiter)| drop(waiter.send(Err(error.to_owned()))));
        self.savers.drain(..).for_each(|(_, saver)| drop(saver.send(Err(error.to_owned()))));
    }
}

impl Queue {
    pub(super) fn new(last_snapshot_tick: u64, bytes_on_disk: u64, reach: Reach) -> Self {
        let state = State {
            work: Work::default(),
            gap_end: None,
            round: 0,
            waiters: Vec::new(),
            savers: Vec::new(),
            is_urgent: false,
            is_closed: false,
            writing_since: None,
            journal_error: None,
            snapshot_error: None,
            last_write: Instant::now(),
            last_snapshot_tick,
            bytes_on_disk,
            reach,
        };
        Self { state: Mutex::new(state), wake: Condvar::new(), news_of_events: watch::Sender::new(()) }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Answers once all that is in the queue now is on disk, or cannot be.
    pub(super) fn when_durable(&self, waiter: Waiter) {
        let mut state = self.lock();
        let refusal = (state.is_closed.then(|| CLOSED.to_owned()))
            .or_else(|| state.failure())
            .or_else(|| (state.waiters.len() >= WAITERS_MAX).then(|| BUSY.to_owned()));
        match refusal {
            Some(error) => drop(waiter.send(Err(error))),
            None => {
                let round = state.round + 1;
                state.waiters.push((round, waiter));
                self.hurry(state);
            }
        }
    }

    /// Queues a snapshot, and answers those who asked for it once it or a later one is on disk.
    pub(super) fn push_snapshot(&self, snapshot: Encoded, savers: Vec<Saver>) {
        let mut state = self.lock();
        state.savers.extend(savers.into_iter().map(|saver| (snapshot.tick, saver)));
        let _freed_after_the_lock = state.work.snapshot.replace(snapshot);
        self.hurry(state);
    }

    pub(super) fn close(&self) {
        let mut state = self.lock();
        state.is_closed = true;
        self.hurry(state);
    }

    fn hurry(&self, mut state: MutexGuard<'_, State>) {
        state.is_urgent = true;
        drop(state);
        self.wake.notify_one();
    }

    /// Waits until something is urgent, or for `timeout`.
    pub(super) fn wait(&self, timeout: Duration) -> MutexGuard<'_, State> {
        let waited = self.wake.wait_timeout_while(self.lock(), timeout, |state| !state.is_urgent);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.is_urgent = false;
        state
    }
}
