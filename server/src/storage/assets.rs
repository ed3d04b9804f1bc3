//! The bytes of assets. Each is stored once, and stays for as long as a snapshot or the journal names it.

use std::sync::Arc;

use anyhow::ensure;
use coldflame_protocol::AssetId;
use coldflame_sim::content::{Asset, AssetStore, Source};
use rusqlite::{Connection, params};

use super::{blob, labels};

/// The ticks have a table of their own, as SQLite writes a whole row again to change a part of it.
const TABLES: &str = "
CREATE TABLE IF NOT EXISTS assets (number INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, bytes BLOB NOT NULL) STRICT;
CREATE TABLE IF NOT EXISTS asset_uses (
    id BLOB PRIMARY KEY, first_tick INTEGER NOT NULL, last_tick INTEGER NOT NULL
) STRICT, WITHOUT ROWID;";

/// A file gets them with its first asset.
pub(super) fn create_tables(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(TABLES)
}

pub(super) fn has_tables(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = 'assets'")?.exists([])
}

/// Notes that this content is named at `tick`, and stores those of its assets that are new. Content that was read from
/// a save has no bytes, and `find` has them.
pub(super) fn write(
    connection: &Connection,
    tick: u64,
    content: &Source,
    find: impl Fn(AssetId) -> Option<Arc<[u8]>>,
) -> rusqlite::Result<()> {
    if content.assets().next().is_some() && !has_tables(connection)? {
        create_tables(connection)?;
    }
    for asset in content.assets() {
        let id = asset.id();
        if !is_stored(connection, id)?
            && let Some(bytes) = asset.bytes().cloned().or_else(|| find(id))
        {
            connection
                .execute("INSERT INTO assets (id, bytes) VALUES (?, ?)", params![id.0, blob::compress(&bytes)])?;
        }
        let note = "INSERT INTO asset_uses VALUES (?1, ?2, ?2)
                    ON CONFLICT DO UPDATE SET first_tick = min(first_tick, ?2), last_tick = max(last_tick, ?2)";
        connection.prepare_cached(note)?.execute(params![id.0, tick])?;
    }
    Ok(())
}

fn is_stored(connection: &Connection, id: AssetId) -> rusqlite::Result<bool> {
    connection.prepare_cached("SELECT 1 FROM assets WHERE id = ?")?.exists([id.0])
}

/// Puts in the store all that may be named from one tick to another. What is damaged stays out.
pub(super) fn read(connection: &Connection, first: u64, last: u64, store: &AssetStore) -> rusqlite::Result<()> {
    if !has_tables(connection)? {
        return Ok(());
    }
    let mut named = connection.prepare_cached("SELECT id FROM asset_uses WHERE last_tick >= ? AND first_tick <= ?")?;
    let mut stored = connection.prepare_cached("SELECT bytes FROM assets WHERE id = ?")?;
    for id in named.query_map([first, last.min(i64::MAX.cast_unsigned())], |row| row.get(0).map(AssetId))? {
        let id = id?;
        if store.get(id).is_none()
            && let Some(row) = stored.query([id.0])?.next()?
            && let Some(asset) = unpack(&id.0, &row.get::<_, Vec<u8>>(0)?)
        {
            store.insert(&asset);
        }
    }
    Ok(())
}

fn unpack(id: &[u8], packed: &[u8]) -> Option<Asset> {
    blob::decompress(packed).map(Asset::new).filter(|asset| asset.id().0 == id)
}

/// The numbers of those whose bytes are not what their ids say.
fn damaged(connection: &Connection) -> rusqlite::Result<Vec<i64>> {
    let (mut query, mut numbers) = (connection.prepare("SELECT number, id, bytes FROM assets")?, Vec::new());
    for row in query.query_map([], |row| row.try_into())? {
        let (number, id, bytes): (i64, Vec<u8>, Vec<u8>) = row?;
        numbers.extend(unpack(&id, &bytes).is_none().then_some(number));
    }
    Ok(numbers)
}

pub(super) fn check_all(connection: &Connection) -> anyhow::Result<()> {
    ensure!(
        !has_tables(connection)? || damaged(connection)?.is_empty(),
        "it is damaged (a picture, a sound or a map is); restore a backup, or try `coldflame salvage`"
    );
    Ok(())
}

/// For a salvaged file: deletes the damaged ones, and keeps the rest for all of its history. Gives how many it deleted.
pub(super) fn weed(connection: &Connection, last_tick: u64) -> rusqlite::Result<usize> {
    let damaged = damaged(connection)?;
    damaged.iter().try_for_each(|each| connection.execute("DELETE FROM assets WHERE number = ?", [each]).map(drop))?;
    connection.execute("INSERT INTO asset_uses SELECT id, 0, ? FROM assets", [last_tick])?;
    Ok(damaged.len())
}

/// Deletes those that only history before that tick names, but for those of labelled snapshots.
pub(super) fn delete_before(connection: &Connection, tick: u64) -> rusqlite::Result<()> {
    if !has_tables(connection)? {
        return Ok(());
    }
    let mut unused = "DELETE FROM asset_uses WHERE last_tick < ?".to_owned();
    if labels::has_kept_table(connection)? {
        unused +=
            &format!(" AND NOT EXISTS (SELECT 1 FROM {} WHERE tick BETWEEN first_tick AND last_tick)", labels::KEPT);
    }
    if connection.execute(&unused, [tick])? > 0 {
        connection.execute("DELETE FROM assets WHERE id NOT IN (SELECT id FROM asset_uses)", [])?;
    }
    Ok(())
}

/// Frees the memory of those that the file does not have.
pub(super) fn forget_deleted(connection: &Connection, store: &AssetStore) {
    for (id, _) in store.all().iter().filter(|(id, _)| is_stored(connection, *id) == Ok(false)) {
        store.remove(id);
    }
}
