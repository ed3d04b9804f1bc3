//! Whole worlds in the file, and the hashes between them.

use std::fmt;
use std::sync::Arc;

use coldflame_sim::content::{Assets, Source};
use coldflame_sim::text::printable;
use coldflame_sim::{Callbacks, LoadError, SAVE_FORMAT, Snapshot, World};
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;

use super::{assets, blob, labels, moment};

/// Why a snapshot was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    New,
    Interval,
    Save,
    Stop,
    /// It stands in for a damaged one.
    Repair,
    /// The journal does not lead up to it.
    Gap,
}

impl Reason {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Interval => "interval",
            Self::Save => "save",
            Self::Stop => "stop",
            Self::Repair => "repair",
            Self::Gap => "gap",
        }
    }
}

/// A world taken from the tick thread, with the slow work still to do.
pub(super) struct Frozen {
    snapshot: Snapshot,
    content: (Arc<Source>, Assets),
    time_ms: u64,
    last_id: u64,
    entities: usize,
}

impl Frozen {
    pub(super) fn of(world: &World) -> Self {
        let (last_id, entities) = (world.last_id(), world.entity_count());
        let content = (Arc::clone(world.source()), world.catalog().assets().clone());
        Self { snapshot: world.snapshot(), content, time_ms: moment::now_ms(), last_id, entities }
    }

    pub(super) fn hash(self) -> WorldHash {
        WorldHash { tick: self.snapshot.tick(), hash: Snapshot::hash_of(&self.snapshot.encode()) }
    }

    pub(super) fn encode(self, reason: Reason) -> Encoded {
        let Self { snapshot, content, time_ms, last_id, entities } = self;
        let (tick, bytes) = (snapshot.tick(), snapshot.encode());
        let (hash, world) = (Snapshot::hash_of(&bytes), blob::compress(&bytes));
        Encoded { tick, reason, time_ms, last_id, entities, hash, world, content }
    }
}

/// A snapshot that is ready for the disk.
pub(super) struct Encoded {
    pub(super) tick: u64,
    pub(super) reason: Reason,
    time_ms: u64,
    last_id: u64,
    entities: usize,
    hash: u64,
    world: Vec<u8>,
    content: (Arc<Source>, Assets),
}

impl Encoded {
    pub(super) fn insert(&self, connection: &Connection) -> rusqlite::Result<()> {
        let Self { tick, time_ms, last_id, entities, hash, world, content: (source, bytes), .. } = self;
        assets::write(connection, *tick, source, |id| bytes.get(id).cloned())?;
        // A second snapshot of one tick must not hide that a gap ends there.
        connection.execute(
            "INSERT INTO snapshots VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
             SET time_ms = ?2, reason = iif(reason = 'gap', reason, ?3), hash = ?6, world = ?7",
            params![tick, time_ms, self.reason.name(), last_id, entities, hash.cast_signed(), world],
        )?;
        WorldHash { tick: *tick, hash: *hash }.insert(connection)
    }
}

/// What the world hashed to at a tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct WorldHash {
    pub(super) tick: u64,
    pub(super) hash: u64,
}

impl WorldHash {
    pub(super) fn insert(self, connection: &Connection) -> rusqlite::Result<()> {
        let values = params![self.tick, SAVE_FORMAT, self.hash.cast_signed()];
        connection.prepare_cached("INSERT OR REPLACE INTO hashes VALUES (?, ?, ?)")?.execute(values).map(drop)
    }

    /// Those after `after` and up to `end`, in order. A hash of another format's bytes says nothing here.
    pub(super) fn read(connection: &Connection, after: u64, end: u64) -> rusqlite::Result<Vec<Self>> {
        connection
            .prepare("SELECT tick, hash FROM hashes WHERE tick > ? AND tick <= ? AND format = ? ORDER BY tick")?
            .query_map(params![after, end, SAVE_FORMAT], |row| {
                Ok(Self { tick: row.get(0)?, hash: row.get(1).map(i64::cast_unsigned)? })
            })?
            .collect()
    }
}

/// A snapshot in the file. Its tick is its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SnapshotInfo {
    /// The first tick that its world has not run.
    pub tick: u64,
    /// When it was taken, in RFC 3339.
    pub time: String,
    /// Why: `new`, `interval`, `save`, `stop`, `repair`, or `gap` if the journal does not lead up to it.
    pub reason: String,
    /// How many entities it holds.
    pub entities: u64,
    /// Its size in the file.
    pub bytes: u64,
    /// What `save LABEL` has called it. It is kept for as long as it has a label.
    pub labels: Vec<String>,
}

impl fmt::Display for SnapshotInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, time, reason, entities, bytes, labels } = self;
        write!(formatter, "tick {tick:<9} {time}  {:<8}  {entities} entities, {bytes} bytes", printable(reason))?;
        labels.iter().try_for_each(|label| write!(formatter, ", labelled {}", printable(label)))
    }
}

/// Every snapshot in the line of history, oldest first.
pub(super) fn list(connection: &Connection) -> rusqlite::Result<Vec<SnapshotInfo>> {
    list_in(connection, "snapshots")
}

pub(super) fn list_in(connection: &Connection, table: &str) -> rusqlite::Result<Vec<SnapshotInfo>> {
    connection
        .prepare(&format!("SELECT tick, time_ms, reason, entities, length(world) FROM {table} ORDER BY tick"))?
        .query_map([], |row| {
            let (tick, time_ms, reason, entities, bytes) = row.try_into()?;
            Ok(SnapshotInfo {
                tick,
                time: moment::format_exact_time(time_ms),
                reason,
                entities,
                bytes,
                labels: Vec::new(),
            })
        })?
        .collect()
}

/// The world in the snapshot of that tick.
pub(super) fn load(connection: &Connection, tick: u64, callbacks: &Callbacks) -> Result<World, LoadError> {
    assets::read(connection, tick, tick, callbacks.assets()).map_err(|error| damaged(&error.to_string()))?;
    let world = World::load(&read(connection, tick)?, callbacks.clone())?;
    if world.tick() == tick { Ok(world) } else { Err(damaged("it holds another tick")) }
}

/// The bytes of that world, if they are as they were written.
pub(super) fn read(connection: &Connection, tick: u64) -> Result<Vec<u8>, LoadError> {
    let table = if labels::is_kept(connection, tick) == Ok(true) { labels::KEPT } else { "snapshots" };
    let (hash, blob): (i64, Vec<u8>) = connection
        .query_row(&format!("SELECT hash, world FROM {table} WHERE tick = ?"), [tick], |row| row.try_into())
        .optional()
        .map_err(|error| damaged(&error.to_string()))?
        .ok_or_else(|| damaged("it is no longer kept"))?;
    blob::decompress(&blob)
        .filter(|bytes| Snapshot::hash_of(bytes) == hash.cast_unsigned())
        .ok_or_else(|| damaged("its checksum is wrong"))
}

fn damaged(why: &str) -> LoadError {
    LoadError::Damaged(why.to_owned())
}
