//! Snapshots that an operator has labelled. When their time is up they move to a table of their own, so that the rest
//! of history stays one unbroken line.

use rusqlite::Connection;

use super::{SnapshotInfo, Store, records, snapshots};

/// The records that give each label's tick, in digits.
const LABELS: &str = "labels";

/// It has the columns of `snapshots`, and is made when it is first needed.
pub(super) const KEPT: &str = "kept_snapshots";

pub(super) fn has_kept_table(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?")?.exists([KEPT])
}

pub(super) fn create_kept_table(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(&format!(
        "CREATE TABLE IF NOT EXISTS {KEPT} (
            tick INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL, reason TEXT NOT NULL, last_id INTEGER NOT NULL,
            entities INTEGER NOT NULL, hash INTEGER NOT NULL, world BLOB NOT NULL
        ) STRICT"
    ))
}

pub(super) fn is_kept(connection: &Connection, tick: u64) -> rusqlite::Result<bool> {
    Ok(has_kept_table(connection)?
        && connection.prepare(&format!("SELECT 1 FROM {KEPT} WHERE tick = ?"))?.exists([tick])?)
}

/// A subquery.
pub(super) fn labelled_ticks() -> String {
    format!("(SELECT CAST(CAST(value AS TEXT) AS INTEGER) FROM records WHERE kind = '{LABELS}')")
}

/// Copies the labelled snapshots before that tick, which are about to be deleted, and drops any whose label has gone.
pub(super) fn keep_before(connection: &Connection, tick: u64) -> rusqlite::Result<()> {
    let labelled = labelled_ticks();
    let due = format!("SELECT * FROM snapshots WHERE tick < ? AND tick IN {labelled}");
    if connection.prepare(&due)?.exists([tick])? {
        create_kept_table(connection)?;
        connection.execute(&format!("INSERT OR IGNORE INTO {KEPT} {due}"), [tick])?;
    }
    if has_kept_table(connection)? {
        connection.execute(&format!("DELETE FROM {KEPT} WHERE tick NOT IN {labelled}"), [])?;
    }
    Ok(())
}

fn read(connection: &Connection) -> anyhow::Result<Vec<(String, u64)>> {
    let parse = |(label, tick): (String, Vec<u8>)| Ok((label, String::from_utf8(tick)?.parse()?));
    records::read(connection, LABELS)?.into_iter().map(parse).collect()
}

/// Every snapshot with its labels, oldest first, and with those that only a label keeps.
pub(super) fn list_snapshots(connection: &Connection) -> anyhow::Result<Vec<SnapshotInfo>> {
    let at_one_moment = connection.unchecked_transaction()?;
    let labels = read(&at_one_moment)?;
    let mut all = if has_kept_table(connection)? { snapshots::list_in(connection, KEPT)? } else { Vec::new() };
    all.retain(|kept| labels.iter().any(|(_, tick)| *tick == kept.tick));
    all.extend(snapshots::list(connection)?);
    for (label, tick) in labels {
        all.iter_mut().filter(|each| each.tick == tick).for_each(|each| each.labels.push(label.clone()));
    }
    Ok(all)
}

impl Store {
    /// Each label, with the tick of its snapshot.
    pub(crate) async fn labels(&self) -> Result<Vec<(String, u64)>, String> {
        self.read(read).await
    }

    /// Labels the snapshot of that tick, or takes the label away.
    pub(crate) async fn set_label(&self, label: String, tick: Option<u64>) -> Result<(), String> {
        self.put(LABELS, label, tick.map(|tick| tick.to_string().into())).await
    }
}
