//! The tick thread's end of storage, and the thread that encodes snapshots for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use anyhow::anyhow;
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::{Command, HistoryEvent, World};
use rustc_hash::FxHashSet;
use tokio::sync::oneshot::Sender;

use super::StorageSettings;
use super::batch::{Batch, Entry};
use super::limits::{BACKLOG_BYTES_MAX, FROZEN_WORLDS_MAX, IDLE_SNAPSHOT_STRETCH, RECORD_BYTES_MAX, WAITERS_MAX};
use super::queue::{BUSY, Queue, Saver};
use super::records::CHARACTERS;
use super::snapshots::{Frozen, Reason};
use super::writer::Writer;

/// Records each tick. Only [`Self::close`] waits. Dropping it instead writes what was recorded, and the next start
/// treats that as a crash.
pub struct Journal {
    queue: Arc<Queue>,
    threads: Option<Threads>,
    /// Those that the encoder has not finished.
    jobs_pending: Arc<AtomicUsize>,
    snapshot_interval_ticks: u64,
    hash_interval_ticks: u64,
    ticks_since_snapshot: u64,
    ticks_since_hash: u64,
    /// An empty world that nobody commands is not worth hashing between snapshots.
    was_played_since_hash: bool,
    was_played_since_snapshot: bool,
    /// A snapshot that is taken as soon as the encoder has room.
    wanted: Option<Reason>,
    savers: Vec<Saver>,
}

struct Threads {
    jobs: SyncSender<Job>,
    encoder: JoinHandle<()>,
    writer: JoinHandle<Result<(), String>>,
}

enum Job {
    Hash(Frozen),
    Snapshot(Frozen, Reason, Vec<Saver>),
}

impl Journal {
    pub(super) fn start(
        writer: Writer,
        queue: Arc<Queue>,
        settings: &StorageSettings,
        ticks_since_snapshot: u64,
    ) -> std::io::Result<Self> {
        let ((jobs, inbox), jobs_pending) = (mpsc::sync_channel(FROZEN_WORLDS_MAX), Arc::new(AtomicUsize::new(0)));
        let encoder = thread::Builder::new().name("encoder".into()).spawn({
            let (queue, jobs_pending) = (Arc::clone(&queue), Arc::clone(&jobs_pending));
            move || encode(&inbox, &queue, &jobs_pending)
        })?;
        let writer = thread::Builder::new().name("writer".into()).spawn(|| writer.run())?;
        Ok(Self {
            queue,
            threads: Some(Threads { jobs, encoder, writer }),
            jobs_pending,
            snapshot_interval_ticks: u64::from(settings.snapshot_seconds.0) * u64::from(TICKS_PER_SECOND),
            hash_interval_ticks: u64::from(settings.hash_seconds.0) * u64::from(TICKS_PER_SECOND),
            ticks_since_snapshot,
            ticks_since_hash: 0,
            was_played_since_hash: false,
            was_played_since_snapshot: true,
            wanted: None,
            savers: Vec::new(),
        })
    }

    /// Records a tick that has ended. `tick` is the world's from before the commands, and `commands` are those that
    /// succeeded.
    pub fn record(&mut self, tick: u64, commands: Vec<Command>, world: &World) {
        self.record_with_events(tick, commands, Vec::new(), world);
    }

    /// As [`Self::record`], with who did what in that tick.
    pub fn record_with_events(&mut self, tick: u64, commands: Vec<Command>, events: Vec<HistoryEvent>, world: &World) {
        let (characters, had_commands) = (characters_joined(&commands, world), !commands.is_empty());
        let entry = had_commands.then(|| Entry::of(commands));
        let was_played = had_commands || world.players().next().is_some();

        let mut state = self.queue.lock();
        let backlog = &mut state.work.backlog;
        backlog.has_play |= was_played || !events.is_empty();
        // Only a batch's first tick may skip, so that ticks can be counted back from its end.
        if world.tick() != tick + 1 || backlog.open.as_ref().is_some_and(|batch| batch.end_tick != tick) {
            backlog.seal();
        }
        let has_overflowed = backlog.bytes_in_memory() > BACKLOG_BYTES_MAX;
        if has_overflowed {
            *backlog = Default::default();
            (state.gap_end, self.wanted) = (Some(world.tick()), Some(Reason::Gap));
        } else {
            backlog.open.get_or_insert_with(|| Batch::starting_at(tick)).push(entry, events, world);
        }
        if state.work.records.bytes_in_memory() < RECORD_BYTES_MAX {
            characters.into_iter().for_each(|(id, name)| state.work.records.set(CHARACTERS, id, Some(name)));
        }
        if let Some(error) = state.failure() {
            state.fail_everyone(&error);
        }
        drop(state);
        if has_overflowed {
            tracing::error!("too much of the journal is waiting for the disk; history gets a gap before tick {tick}");
        }

        self.ticks_since_snapshot += 1;
        self.ticks_since_hash += 1;
        self.was_played_since_hash |= was_played;
        self.was_played_since_snapshot |= was_played;
        let stretch = if self.was_played_since_snapshot { 1 } else { IDLE_SNAPSHOT_STRETCH };
        if self.ticks_since_snapshot >= self.snapshot_interval_ticks * stretch {
            self.wanted.get_or_insert(Reason::Interval);
        }
        self.freeze_if_due(world);
    }

    /// Sets or deletes a record, however much is waiting for the disk. A gap in the journal does not lose it.
    pub(super) fn set_record(&mut self, kind: &'static str, key: String, value: Option<Vec<u8>>) {
        self.queue.lock().work.records.set(kind, key, value);
    }

    /// Answers once all that has been recorded is on disk, or at once with the error if the disk is failing.
    pub fn when_durable(&mut self, done: Sender<Result<(), String>>) {
        self.queue.when_durable(done);
    }

    /// Takes a snapshot, now or as soon as the encoder has room, and answers with its tick once it is on disk.
    pub fn save(&mut self, world: &World, done: Sender<Result<u64, String>>) {
        if self.savers.len() >= WAITERS_MAX {
            return drop(done.send(Err(BUSY.to_owned())));
        }
        self.savers.push(done);
        self.wanted = Some(Reason::Save);
        self.freeze_if_due(world);
    }

    /// Writes a last snapshot, marks the stop as clean, and frees the data folder.
    pub fn close(mut self, world: &World) -> anyhow::Result<()> {
        let last = Job::Snapshot(Frozen::of(world), Reason::Stop, std::mem::take(&mut self.savers));
        self.stop(Some(last)).map_err(|error| anyhow!("cannot save the world: {error}; the last good save stays"))
    }

    fn freeze_if_due(&mut self, world: &World) {
        let is_hash_due = self.was_played_since_hash && self.ticks_since_hash >= self.hash_interval_ticks;
        let room = if self.savers.is_empty() { 1 } else { FROZEN_WORLDS_MAX };
        if !(is_hash_due || self.wanted.is_some()) || self.jobs_pending.load(Ordering::Acquire) >= room {
            return;
        }
        self.jobs_pending.fetch_add(1, Ordering::AcqRel);
        (self.ticks_since_hash, self.was_played_since_hash) = (0, false);
        let job = match self.wanted.take() {
            Some(reason) => {
                (self.ticks_since_snapshot, self.was_played_since_snapshot) = (0, false);
                Job::Snapshot(Frozen::of(world), reason, std::mem::take(&mut self.savers))
            }
            None => Job::Hash(Frozen::of(world)),
        };
        // The channel has room for every pending job.
        if let Some(threads) = &self.threads {
            threads.jobs.try_send(job).ok();
        }
    }

    fn stop(&mut self, last: Option<Job>) -> Result<(), String> {
        let Some(Threads { jobs, encoder, writer }) = self.threads.take() else { return Ok(()) };
        if let Some(job) = last {
            jobs.send(job).ok();
        }
        drop(jobs);
        let encoded = encoder.join().map_err(|_| "the encoder thread panicked".to_owned());
        self.queue.close();
        writer.join().unwrap_or_else(|_| Err("the writer thread panicked".to_owned())).and(encoded)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // The writer has logged any failure.
        self.stop(None).ok();
    }
}

fn encode(jobs: &Receiver<Job>, queue: &Queue, jobs_pending: &AtomicUsize) {
    for job in jobs {
        match job {
            Job::Hash(world) => {
                let hash = world.hash();
                queue.lock().work.backlog.hashes.push(hash);
                jobs_pending.fetch_sub(1, Ordering::AcqRel);
            }
            Job::Snapshot(world, reason, savers) => {
                let snapshot = world.encode(reason);
                // Free before anyone is answered, so that a save that follows another is not put off.
                jobs_pending.fetch_sub(1, Ordering::AcqRel);
                queue.push_snapshot(snapshot, savers);
            }
        }
    }
}

/// The id and name of each character that these commands brought in, as records.
fn characters_joined(commands: &[Command], world: &World) -> Vec<(String, Vec<u8>)> {
    let names: FxHashSet<&str> = commands
        .iter()
        .filter_map(|command| if let Command::Join { name, .. } = command { Some(name.as_str()) } else { None })
        .collect();
    if names.is_empty() {
        return Vec::new();
    }
    world
        .accounts()
        .filter(|(name, _)| names.contains(name))
        .map(|(name, id)| (id.0.to_string(), name.into()))
        .collect()
}
