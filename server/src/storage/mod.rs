//! Keeps the world in one SQLite file, as snapshots and a journal of every tick's commands.
//!
//! ```text
//! tick ─ Journal ─┬─ commands, events ─────▶┐
//!                 └─ frozen world ▶ encoder ▶├ Queue ─▶ writer ─▶ coldflame.db ─▶ History ─▶ recovery, rollback, replay
//! console ─ Store ── records ──────────────▶┘
//! ```
//!
//! History is one line of rising ticks: even a rollback is a command in it. "The world at tick T" is the world before
//! that tick's commands. `docs/storage.md` describes the file.

mod assets;
mod batch;
mod blob;
mod database;
mod events;
mod folder;
mod high_water;
mod history;
mod journal;
mod labels;
mod ledger;
mod limits;
mod moment;
mod progress;
mod queue;
mod records;
mod recovery;
pub mod replay;
mod retention;
mod salvage;
mod settings;
mod snapshots;
mod store;
mod timeline;
mod viewer;
mod writer;

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use coldflame_sim::{Callbacks, Command, World};

pub use self::events::{Counts, Filter, Search, StoredEvent};
pub use self::folder::DATABASE_FILE;
use self::folder::Folder;
use self::high_water::HighWater;
pub use self::journal::Journal;
pub(crate) use self::ledger::Ledger;
pub use self::moment::Moment;
pub(crate) use self::moment::parse_duration;
use self::progress::Board;
pub use self::progress::Progress;
use self::queue::Queue;
pub use self::recovery::Recovery;
use self::recovery::Start;
use self::retention::Retention;
pub use self::salvage::{Salvaged, salvage};
pub use self::settings::StorageSettings;
pub use self::snapshots::SnapshotInfo;
pub use self::store::{StorageStatus, Store};
pub use self::timeline::{Timeline, Trail};
use self::writer::Writer;

/// The record of the seed that the world was made from, which the world itself has no more use for.
pub(crate) const SEED_RECORD: (&str, &str) = ("world", "seed");

/// A data folder in use.
pub struct Opened {
    /// The world as it was left, or a new one.
    pub world: World,
    /// To be applied first in the first tick, and recorded like any others.
    pub first_commands: Vec<Command>,
    /// For the tick thread.
    pub journal: Journal,
    /// For everyone else.
    pub store: Store,
}

/// Locks a data folder and recovers its world, or calls `new_world` if it has never held one. Nothing is written to a
/// folder that is refused.
pub fn open(
    data_dir: &Path,
    settings: &StorageSettings,
    callbacks: Callbacks,
    recovery: Recovery,
    new_world: impl FnOnce() -> anyhow::Result<World>,
) -> anyhow::Result<Opened> {
    let folder = Folder::lock(data_dir)?;
    let file = folder.database();
    let start = match folder::find_database(data_dir)? {
        Some(found) => {
            let refused = || format!("cannot use {}, which is left as it is", found.display());
            let old = database::inspect(&found).with_context(refused)?;
            let start = recovery::recover(&old, &callbacks, recovery, HighWater::read(&found)).with_context(refused)?;
            if found != file {
                folder
                    .install(|draft| database::copy(&old, draft, &mut Board::default().start("copying the backup")))?;
                tracing::warn!("restored the world from {}, which is no longer needed", found.display());
            }
            start
        }
        None => {
            anyhow::ensure!(recovery.rollback_to.is_none(), "there is no world in {} to roll back", data_dir.display());
            let start = Start::new(new_world()?);
            folder.install(|draft| database::create(draft, &start.world))?;
            start
        }
    };

    let begin = || {
        let mut connection = database::open_to_write(&file)?;
        let mut retention = Retention::new(&connection, settings, start.base_tick)?;
        if let Err(error) = retention.make_room(&mut connection) {
            tracing::warn!("cannot delete old history: {}", database::explain(error));
        }
        events::create_table(&connection)?;
        if let Err(error) = moment::create_index(&connection) {
            tracing::warn!("cannot index the journal, so searches may be slow: {}", database::explain(error.into()));
        }
        let snapshot_tick = start.write(&mut connection)?;
        retention.note_snapshot(snapshot_tick);
        let queue = Arc::new(Queue::new(snapshot_tick, database::bytes_on_disk(&file), retention.reach()));
        anyhow::Ok((Writer::new(connection, folder, Arc::clone(&queue), retention, callbacks.assets().clone())?, queue))
    };
    let (writer, queue) =
        begin().map_err(database::explain).with_context(|| format!("cannot write to {}", file.display()))?;
    let journal = Journal::start(writer, Arc::clone(&queue), settings, start.ticks_replayed)?;
    let store = Store::new(file, queue, callbacks)?;
    Ok(Opened { world: start.world, first_commands: start.first_commands, journal, store })
}
