//! Storage for everyone but the tick thread: status, records, and work that reads the file.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::{Callbacks, RestorePlan, RestoreScope, World};
use rusqlite::Connection;
use serde::Serialize;
use tokio::sync::{Semaphore, oneshot, watch};

use super::history::History;
use super::limits::{READERS_MAX, RECORD_BYTES_MAX, SEARCHES_MAX};
use super::progress::{Board, Progress};
use super::queue::{BUSY, CLOSED, Queue};
use super::viewer::Viewer;
use super::{Moment, SnapshotInfo, database, folder, labels, records};

const REBUILDING: &str = "rebuilding the past world";

/// A handle to the data folder of a running server.
#[derive(Clone)]
pub struct Store {
    file: Arc<PathBuf>,
    queue: Arc<Queue>,
    callbacks: Callbacks,
    readers: Arc<Semaphore>,
    searches: Arc<Semaphore>,
    viewer: Viewer,
    board: Board,
}

/// How saving is going.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StorageStatus {
    /// Why saving fails, while it does.
    pub error: Option<String>,
    /// The time since the journal last reached the disk.
    pub last_save_age_seconds: f64,
    /// The tick of the newest good snapshot.
    pub last_snapshot_tick: u64,
    /// The size of the database and its log.
    pub bytes: u64,
    /// The oldest tick that a rollback or a restore can go back to.
    pub history_first_tick: u64,
    /// For how long a server has run since then.
    pub history_seconds: u64,
}

impl Store {
    pub(super) fn new(file: PathBuf, queue: Arc<Queue>, callbacks: Callbacks) -> std::io::Result<Self> {
        let [readers, searches] = [READERS_MAX, SEARCHES_MAX].map(|places| Arc::new(Semaphore::new(places)));
        let viewer = Viewer::start(file.clone(), callbacks.clone())?;
        Ok(Self { file: Arc::new(file), queue, callbacks, readers, searches, viewer, board: Board::default() })
    }

    pub(super) fn callbacks(&self) -> &Callbacks {
        &self.callbacks
    }

    /// How far each rollback, restore and backup that is under way has come.
    pub fn progress(&self) -> Vec<Progress> {
        self.board.all()
    }

    /// Changes whenever more events are on disk.
    pub fn news_of_events(&self) -> watch::Receiver<()> {
        self.queue.news_of_events.subscribe()
    }

    /// How saving is going. It does not touch the disk.
    pub fn status(&self) -> StorageStatus {
        let state = self.queue.lock();
        StorageStatus {
            error: state.failure().or_else(|| state.snapshot_error.clone()),
            last_save_age_seconds: state.last_write.elapsed().as_millis() as f64 / 1000.0,
            last_snapshot_tick: state.last_snapshot_tick,
            bytes: state.bytes_on_disk,
            history_first_tick: state.reach.first_tick,
            history_seconds: state.reach.ticks_run / u64::from(TICKS_PER_SECOND),
        }
    }

    /// A table's records on disk, by key. It blocks, so it is for start-up.
    pub fn records(&self, table: &'static str) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
        records::read(&database::open_to_read(&self.file)?, table)
    }

    /// Sets a record, or deletes it, and resolves once that is on disk. Records are never rolled back. If the disk is
    /// failing, this says so at once, and the change is written when the disk works again.
    pub async fn put(&self, table: &'static str, key: String, value: Option<Vec<u8>>) -> Result<(), String> {
        self.put_later(table, key, value)?;
        self.flush().await
    }

    /// As [`Self::put`], with no wait for the disk.
    pub(crate) fn put_later(&self, table: &'static str, key: String, value: Option<Vec<u8>>) -> Result<(), String> {
        let mut state = self.queue.lock();
        if state.work.records.bytes_in_memory() >= RECORD_BYTES_MAX {
            return Err(format!("{BUSY}, so this will not be saved"));
        }
        state.work.records.set(table, key, value);
        Ok(())
    }

    /// The snapshots that are kept, oldest first.
    pub async fn snapshots(&self) -> Result<Vec<SnapshotInfo>, String> {
        self.read(labels::list_snapshots).await
    }

    /// Rebuilds the world of a past moment: its tick, and its bytes for [`coldflame_sim::Command::Rollback`]. All up to
    /// `now_tick` has to be on disk.
    pub async fn world_at(&self, moment: Moment, now_tick: u64) -> Result<(u64, Arc<[u8]>), String> {
        let (callbacks, board) = (self.callbacks.clone(), self.board.clone());
        self.read(move |connection| {
            let tick = moment.tick(connection, now_tick)?;
            let mut progress = board.start_replay(REBUILDING, tick);
            let world = History::new(connection, &callbacks).world_at(tick, &mut progress)?;
            Ok((world.tick(), world.snapshot().encode().into()))
        })
        .await
    }

    /// Looks at the world of the nearest moment that is kept, and is told its time of day.
    pub async fn look_at<T: Send + 'static>(
        &self,
        moment: Moment,
        look: impl FnOnce(&World, String) -> T + Send + 'static,
    ) -> Result<T, String> {
        self.viewer.look(moment, look).await
    }

    /// Works out a restore by replaying all from its moment up to `now_tick`, which has to be on disk.
    pub async fn plan_restore(
        &self,
        scope: RestoreScope,
        moment: Moment,
        now_tick: u64,
    ) -> Result<RestorePlan, String> {
        let (callbacks, board) = (self.callbacks.clone(), self.board.clone());
        self.read(move |connection| {
            let (history, tick) = (History::new(connection, &callbacks), moment.tick(connection, now_tick)?);
            let mut world = history.world_at(tick, &mut board.start_replay(REBUILDING, tick))?;
            let mut plan = RestorePlan::new(&mut world, scope).map_err(anyhow::Error::msg)?;
            let mut progress = board.start_replay("following what has happened since", now_tick);
            let followed = history.replay_watched(&mut world, now_tick, &mut |world| {
                plan.follow(world);
                progress(world);
            });
            followed.context("a restore has to follow all that has happened since, which `rollback` need not")?;
            Ok(plan)
        })
        .await
    }

    /// Copies the whole database to a new file that only its owner can read, and gives its size.
    pub async fn backup(&self, file: PathBuf) -> Result<u64, String> {
        // When the disk is failing, a copy of the last good save is needed most.
        if let Err(error) = self.flush().await {
            tracing::warn!("the backup ends at the last good save: {error}");
        }
        let board = self.board.clone();
        self.read(move |connection| {
            folder::write_new(&file, |draft| {
                database::copy(connection, draft, &mut board.start("copying the database"))
            })
            .with_context(|| format!("cannot back up to {}", file.display()))
        })
        .await
    }

    pub(crate) async fn flush(&self) -> Result<(), String> {
        let (done, answer) = oneshot::channel();
        self.queue.when_durable(done);
        answer.await.unwrap_or_else(|_| Err(CLOSED.to_owned()))
    }

    /// For work that may take long.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        self.on_a_thread(&self.readers, work).await
    }

    /// For a search, which sees the file as it is at one moment.
    pub(super) async fn look_up<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        self.on_a_thread(&self.searches, |connection| work(&*connection.unchecked_transaction()?)).await
    }

    /// The thread is its own, as a runtime that shuts down would wait for a blocking task.
    async fn on_a_thread<T: Send + 'static>(
        &self,
        places: &Arc<Semaphore>,
        work: impl FnOnce(&Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T, String> {
        let permit = Arc::clone(places).acquire_owned().await.map_err(|_| CLOSED)?;
        let ((done, answer), file) = (oneshot::channel(), Arc::clone(&self.file));
        let run = move || {
            let result = database::open_to_read(&file).and_then(|connection| work(&connection));
            done.send(result.map_err(|error| format!("{error:#}"))).ok();
            drop(permit);
        };
        std::thread::Builder::new().name("reader".into()).spawn(run).map_err(|error| error.to_string())?;
        answer.await.unwrap_or_else(|_| Err("the reader thread panicked".to_owned()))
    }
}
