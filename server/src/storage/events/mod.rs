//! The table of who did what. A tick's events are written in one transaction with its commands, so the two always agree.

mod rollbacks;
mod search;

use std::fmt;

use coldflame_protocol::Position;
use coldflame_sim::text::printable;
use coldflame_sim::{HistoryEvent, Zone};
use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;

pub use self::search::{Counts, Filter, Search};
use super::moment;

/// Ids that agree but for these bits are one block.
const BLOCK_BITS: u32 = 10;

/// Each index starts with the block. So a write touches the last few pages of each, rather than a page for every player
/// and place, and a search seeks once in each block.
pub(super) fn create_table(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(&format!(
        "CREATE TABLE IF NOT EXISTS events (
            id INTEGER PRIMARY KEY AUTOINCREMENT, tick INTEGER NOT NULL, time_ms INTEGER NOT NULL, what TEXT NOT NULL,
            player TEXT COLLATE NOCASE, x INTEGER, z INTEGER, entity INTEGER, text TEXT NOT NULL
        ) STRICT;
        CREATE INDEX IF NOT EXISTS events_by_player ON events (id >> {BLOCK_BITS}, player);
        CREATE INDEX IF NOT EXISTS events_by_kind ON events (id >> {BLOCK_BITS}, what, x, z);
        CREATE INDEX IF NOT EXISTS events_by_place ON events (id >> {BLOCK_BITS}, x, z);"
    ))?;
    // Earlier releases made the table without it. It is null for the main zone.
    if !connection.prepare("SELECT 1 FROM pragma_table_info('events') WHERE name = 'zone'")?.exists([])? {
        connection.execute_batch("ALTER TABLE events ADD COLUMN zone TEXT")?;
    }
    Ok(())
}

/// A file has none until a server that records events has run on it.
pub(super) fn has_table(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'events'")?.exists([])
}

pub(super) fn insert(connection: &Connection, tick: u64, time_ms: u64, event: &HistoryEvent) -> rusqlite::Result<()> {
    let HistoryEvent { what, player, zone, position, entity, text, .. } = event;
    let (x, z, entity) = (position.map(|at| at.x), position.map(|at| at.z), entity.map(|id| id.0));
    connection
        .prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![tick, time_ms, what, player, x, z, entity, text, zone])
        .map(drop)
}

pub(super) fn delete_before(connection: &Connection, tick: u64) -> rusqlite::Result<()> {
    if has_table(connection)? {
        connection.execute("DELETE FROM events WHERE id < ?", [first_id_from(connection, "tick", tick)?])?;
    }
    Ok(())
}

/// The id that the next event will have, if any is kept.
pub(super) fn next_id(connection: &Connection) -> rusqlite::Result<u64> {
    connection.query_row("SELECT coalesce(max(id), 0) + 1 FROM events", [], |row| row.get(0))
}

/// The lowest id from which the column is at least `value`. Ticks and times rise with the ids, so this bisects.
fn first_id_from(connection: &Connection, column: &str, value: u64) -> rusqlite::Result<u64> {
    let mut query = connection.prepare_cached(&format!("SELECT {column} FROM events WHERE id >= ? LIMIT 1"))?;
    let (mut low, mut high) = (0, next_id(connection)?);
    while low < high {
        let middle = low.midpoint(high);
        let found: Option<u64> = query.query_row([middle], |row| row.get(0)).optional()?;
        (low, high) = if found.is_some_and(|found| found < value) { (middle + 1, high) } else { (low, middle) };
    }
    Ok(low)
}

/// The tick of the first event of that very millisecond. It scans, to be right even if the clock was ever set back.
pub(super) fn tick_at(connection: &Connection, time_ms: u64) -> rusqlite::Result<Option<u64>> {
    if !has_table(connection)? {
        return Ok(None);
    }
    let query = "SELECT tick FROM events WHERE time_ms = ? ORDER BY id LIMIT 1";
    connection.query_row(query, [time_ms], |row| row.get(0)).optional()
}

/// An event that is on disk.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StoredEvent {
    /// It rises by one with each event, and is never used again.
    pub id: u64,
    /// The tick that it happened in. The world at that tick is the one just before.
    pub tick: u64,
    /// When, in RFC 3339.
    pub time: String,
    /// Its kind.
    pub what: String,
    /// The player who did it, or to whom it happened.
    pub player: Option<String>,
    /// The name of its zone, if it has a place or is about a zone.
    pub zone: Option<String>,
    /// Where, in units.
    pub x: Option<f64>,
    /// See `x`.
    pub z: Option<f64>,
    /// The entity that it is about.
    pub entity: Option<u64>,
    /// The details.
    pub text: String,
    /// Whether a rollback has undone it.
    pub rolled_back: bool,
}

impl StoredEvent {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (id, tick, time_ms, what, player, x, z, entity, text, zone) = row.try_into()?;
        let units = Option::zip(x, z).map(|(x, z)| Position { x, z }.to_units());
        let (x, z) = units.map(|[x, z]| (x, z)).unzip();
        Ok(Self {
            id,
            tick,
            time: moment::format_exact_time(time_ms),
            what,
            player,
            zone: Option::or(zone, units.map(|_| Zone::MAIN_NAME.to_owned())),
            x,
            z,
            entity,
            text,
            rolled_back: false,
        })
    }
}

impl fmt::Display for StoredEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, time, what, text, .. } = self;
        let place = self.x.zip(self.z).map_or("-".to_owned(), |(x, z)| format!("{x:.1} {z:.1}"));
        let place = match self.zone.as_deref() {
            None | Some(Zone::MAIN_NAME) => place,
            Some(zone) => format!("{place} {zone}"),
        };
        let player = self.player.as_deref().unwrap_or("-");
        let mark = if self.rolled_back { "(rolled back) " } else { "" };
        let line = format!("{tick:>9}  {time}  {player:<16} {what:<8} {place:<14} {mark}{text}");
        formatter.write_str(printable(&line).trim_end())
    }
}
