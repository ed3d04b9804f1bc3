//! The thread that writes: the journal first, then a snapshot if there is one, then what retention has to delete.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use coldflame_sim::content::AssetStore;
use rusqlite::Connection;

use super::assets;
use super::batch::Batch;
use super::database::{self, describe};
use super::folder::Folder;
use super::high_water::HighWater;
use super::limits::{PAGES_PER_VACUUM, RETRY_INTERVAL, WRITE_INTERVAL};
use super::queue::{CLOSED, Queue, State, Work};
use super::retention::Retention;
use super::snapshots::{Encoded, Reason};

pub(super) struct Writer {
    connection: Connection,
    /// After the connection, as closing any handle of a file gives up all of the process's locks on it.
    handle: File,
    file: PathBuf,
    high_water: HighWater,
    queue: Arc<Queue>,
    retention: Retention,
    assets: AssetStore,
    may_have_excess: bool,
    next_snapshot_try: Instant,
    /// Last, so that the lock outlives the connection.
    _folder: Folder,
}

impl Writer {
    pub(super) fn new(
        connection: Connection,
        folder: Folder,
        queue: Arc<Queue>,
        retention: Retention,
        assets: AssetStore,
    ) -> std::io::Result<Self> {
        let file = folder.database();
        Ok(Self {
            connection,
            handle: File::options().write(true).open(&file)?,
            high_water: HighWater::create(&file),
            file,
            queue,
            retention,
            assets,
            may_have_excess: false,
            next_snapshot_try: Instant::now(),
            _folder: folder,
        })
    }

    /// Writes until the queue is closed, and says whether the last of it reached the disk.
    pub(super) fn run(mut self) -> Result<(), String> {
        let (queue, mut next_write) = (Arc::clone(&self.queue), Instant::now() + WRITE_INTERVAL);
        loop {
            let mut state = queue.wait(next_write.saturating_duration_since(Instant::now()));
            let (is_last, gap_end, started) = (state.is_closed, state.gap_end, Instant::now());
            next_write = started + WRITE_INTERVAL;
            let can_write = gap_end.is_none_or(|end| state.work.snapshot.as_ref().is_some_and(|new| new.tick >= end));
            if can_write && (state.is_worth_writing() || self.may_have_excess) {
                let (work, is_asked_for) = (std::mem::take(&mut state.work), is_last || !state.savers.is_empty());
                (state.round, state.writing_since) = (state.round + 1, Some(started));
                drop(state);
                self.write(work, gap_end, is_asked_for);
                let bytes_on_disk = database::bytes_on_disk(&self.file);
                state = queue.lock();
                (state.writing_since, state.bytes_on_disk, state.reach) = (None, bytes_on_disk, self.retention.reach());
            }
            if state.journal_error.is_some() {
                next_write = Instant::now() + RETRY_INTERVAL;
            }
            if is_last {
                state.fail_everyone(CLOSED);
                let error = state.journal_error.clone().or(state.snapshot_error.clone());
                drop(state);
                match database::checkpoint(&self.connection) {
                    Ok(()) => self.high_water.remove(),
                    Err(error) => tracing::warn!(
                        "keep {}-wal with the database, as it has the last save: {error}",
                        self.file.display()
                    ),
                }
                return error.map_or(Ok(()), Err);
            }
        }
    }

    fn write(&mut self, work: Work, gap_end: Option<u64>, is_asked_for: bool) {
        // The ticks after a gap are only of use with the snapshot that they start from, so the two go together.
        let written = self.write_journal(&work, gap_end.is_some()).map_err(describe);
        self.report(|state| &mut state.journal_error, "the journal", &written);
        let mut state = self.queue.lock();
        if let Err(error) = written {
            state.work.put_back(work);
            return state.fail_everyone(&error);
        }
        state.last_write = Instant::now();
        state.gap_end.take_if(|end| Some(*end) == gap_end);
        let round = state.round;
        let waiters: Vec<_> = state.waiters.extract_if(.., |(wanted, _)| *wanted <= round).collect();
        drop(state);
        self.retention.note_ticks(work.backlog.batches().map(|batch| batch.ticks_run).sum());
        work.backlog.batches().last().into_iter().for_each(|batch| self.high_water.raise(batch.end_tick));
        if work.backlog.batches().any(Batch::has_events) {
            self.queue.news_of_events.send_replace(());
        }
        waiters.into_iter().for_each(|(_, waiter)| drop(waiter.send(Ok(()))));

        match work.snapshot {
            Some(snapshot) if gap_end.is_some() => self.after_snapshot(snapshot.tick, Ok(())),
            Some(snapshot) => {
                let mut is_written = false;
                if is_asked_for || Instant::now() >= self.next_snapshot_try {
                    let written = self.in_transaction(|connection| insert_snapshot(connection, &snapshot));
                    is_written = written.is_ok();
                    self.after_snapshot(snapshot.tick, written.map_err(describe));
                }
                if !is_written {
                    self.queue.lock().work.snapshot.get_or_insert(snapshot);
                }
            }
            None => {}
        }
        if self.may_have_excess {
            self.may_have_excess =
                self.retention.step(&mut self.connection, PAGES_PER_VACUUM).unwrap_or_else(|error| {
                    tracing::warn!("cannot delete old history: {}", describe(error));
                    false
                });
        }
    }

    fn write_journal(&mut self, work: &Work, with_snapshot: bool) -> rusqlite::Result<()> {
        let store = self.assets.clone();
        self.in_transaction(|connection| {
            if let Some(snapshot) = work.snapshot.as_ref().filter(|_| with_snapshot) {
                insert_snapshot(connection, snapshot)?;
                connection
                    .execute("UPDATE snapshots SET reason = ? WHERE tick = ?", (Reason::Gap.name(), snapshot.tick))?;
            }
            work.backlog.batches().try_for_each(|batch| batch.insert(connection, &store))?;
            work.backlog.hashes.iter().try_for_each(|hash| hash.insert(connection))?;
            work.records.write(connection)
        })
    }

    fn after_snapshot(&mut self, tick: u64, written: Result<(), String>) {
        self.report(|state| &mut state.snapshot_error, "a snapshot", &written);
        // A snapshot later than retention, so that a rollback which was under way then still finds its own.
        assets::forget_deleted(&self.connection, &self.assets);
        let mut state = self.queue.lock();
        if written.is_err() {
            self.next_snapshot_try = Instant::now() + RETRY_INTERVAL;
        } else if self.retention.note_snapshot(tick) {
            (self.may_have_excess, state.last_snapshot_tick) = (true, tick);
        }
        for (_, saver) in state.savers.extract_if(.., |(wanted, _)| *wanted <= tick) {
            saver.send(written.clone().map(|()| tick)).ok();
        }
    }

    /// Shows the outcome in the status, and logs it if it is news.
    fn report(&self, slot: fn(&mut State) -> &mut Option<String>, what: &str, written: &Result<(), String>) {
        let before = std::mem::replace(slot(&mut self.queue.lock()), written.clone().err());
        match (before, written) {
            (None, Err(error)) => tracing::error!("cannot save {what}: {error}; play goes on, and saving is retried"),
            (Some(_), Ok(())) => tracing::info!("saving {what} works again"),
            _ => {}
        }
    }

    fn in_transaction(&mut self, write: impl FnOnce(&Connection) -> rusqlite::Result<()>) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        write(&transaction)?;
        database::claim_room(&transaction, &self.handle)?;
        transaction.commit()
    }
}

fn insert_snapshot(connection: &Connection, snapshot: &Encoded) -> rusqlite::Result<()> {
    snapshot.insert(connection)?;
    if snapshot.reason == Reason::Stop {
        connection.execute("UPDATE last_run SET stopped = 1", [])?;
    }
    Ok(())
}
