//! The key-value store for what is never rolled back.

use std::collections::BTreeMap;

use anyhow::ensure;
use coldflame_sim::text::quoted;
use rusqlite::{Connection, params};

use super::blob;
use super::limits::ITEM_OVERHEAD_BYTES;

/// Players' names by the ids of their characters, so that a journal can be read without being replayed.
pub(super) const CHARACTERS: &str = "journal.characters";

/// Changes that wait for the disk. Only the last one to each key matters.
#[derive(Debug, Default)]
pub(super) struct RecordChanges {
    values: BTreeMap<(&'static str, String), Option<Vec<u8>>>,
    bytes: usize,
}

impl RecordChanges {
    pub(super) fn set(&mut self, kind: &'static str, key: String, value: Option<Vec<u8>>) {
        let key_bytes = key.len() + ITEM_OVERHEAD_BYTES;
        let weight = |value: &Option<Vec<u8>>| key_bytes + value.as_ref().map_or(0, Vec::len);
        self.bytes += weight(&value);
        self.bytes -= self.values.insert((kind, key), value).as_ref().map_or(0, weight);
    }

    /// Takes back changes that came before these and could not be written.
    pub(super) fn put_back(&mut self, earlier: Self) {
        for ((kind, key), value) in std::mem::replace(self, earlier).values {
            self.set(kind, key, value);
        }
    }

    pub(super) fn bytes_in_memory(&self) -> usize {
        self.bytes
    }

    pub(super) fn write(&self, connection: &Connection) -> rusqlite::Result<()> {
        for ((kind, key), value) in &self.values {
            match value {
                Some(value) => connection
                    .prepare_cached("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)")?
                    .execute(params![kind, key, checksum(kind, key, value), value])?,
                None => connection.execute("DELETE FROM records WHERE kind = ? AND key = ?", params![kind, key])?,
            };
        }
        Ok(())
    }
}

/// The records of one kind, by key.
pub(super) fn read(connection: &Connection, kind: &str) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
    let mut query = connection.prepare("SELECT key, value, checksum FROM records WHERE kind = ? ORDER BY key")?;
    let rows = query.query_and_then([kind], |row| {
        let (key, value, expected): (String, Vec<u8>, i64) = row.try_into()?;
        let is_intact = checksum(kind, &key, &value) == expected;
        ensure!(
            is_intact,
            "the record {} in {} is damaged; restore a backup, or try `coldflame salvage`",
            quoted(&key),
            quoted(kind)
        );
        Ok((key, value))
    })?;
    rows.collect()
}

pub(super) fn check_all(connection: &Connection) -> anyhow::Result<()> {
    let mut kinds = connection.prepare("SELECT DISTINCT kind FROM records")?;
    kinds.query_map([], |row| row.get::<_, String>(0))?.try_for_each(|kind| read(connection, &kind?).map(drop))
}

pub(super) fn checksum(kind: &str, key: &str, value: &[u8]) -> i64 {
    blob::checksum(&[], &[kind.as_bytes(), key.as_bytes(), value])
}
