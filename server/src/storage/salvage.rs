//! `coldflame salvage`: makes a new database from what is sound in a damaged one.

use std::fmt;
use std::path::Path;

use anyhow::{Context, ensure};
use coldflame_sim::SAVE_FORMAT;
use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, Params, params_from_iter};

use super::batch::StoredBatch;
use super::events;
use super::folder::{self, Folder};
use super::labels;
use super::snapshots::{self, Reason};
use super::{assets, database, records};

/// What the new file holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Salvaged {
    /// The tick of the world that a server will start with.
    pub tick: u64,
    /// Whether any snapshots or journal were damaged or could not be read.
    pub has_lost_history: bool,
    /// How many snapshots.
    pub snapshots: usize,
    /// How many records of each kind, such as keys, bans and identities.
    pub records: Vec<(String, u64)>,
    /// Whether any records were damaged or could not be read.
    pub has_lost_records: bool,
    /// Whether any pictures, sounds or maps were.
    pub has_lost_assets: bool,
}

impl fmt::Display for Salvaged {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, snapshots, .. } = self;
        writeln!(formatter, "salvaged the world at tick {tick}, with {snapshots} snapshots")?;
        if self.has_lost_history {
            writeln!(formatter, "lost: part of the history, with any play after that tick")?;
        }
        if self.has_lost_records {
            writeln!(formatter, "lost: some keys, bans or names; check `bans`, and the fingerprint in `status`")?;
        }
        if self.has_lost_assets {
            writeln!(formatter, "lost: some pictures, sounds or maps; a server takes them from its mods' files again")?;
        }
        let counts = Vec::from_iter(self.records.iter().map(|(kind, count)| format!("{count} of {kind}")));
        write!(formatter, "records: {}", if counts.is_empty() { "none".into() } else { counts.join(", ") })
    }
}

/// Writes `new_file` from a data folder's database, or from a backup. The damaged file is left as it is.
pub fn salvage(data_dir: &Path, new_file: &Path) -> anyhow::Result<Salvaged> {
    let _no_server = data_dir.is_dir().then(|| Folder::lock(data_dir)).transpose()?;
    let file = if data_dir.is_file() { Some(data_dir.to_owned()) } else { folder::find_database(data_dir)? };
    let file = file.with_context(|| format!("there is no saved world in {}", data_dir.display()))?;
    let mut salvaged = None;
    let fill = |draft: &Path| {
        let (old, mut new) = (database::open_untouched(&file)?, database::create_tables(draft)?);
        // With this, SQLite reads a file that is shorter than its header says.
        old.execute_batch("PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON")?;
        let new = new.transaction()?;
        salvaged = Some(Rescue { old: &old, new: &new }.run()?);
        Ok(new.commit()?)
    };
    folder::write_new(new_file, fill).with_context(|| format!("cannot salvage {}", file.display()))?;
    salvaged.context("nothing was written")
}

struct Rescue<'a> {
    old: &'a Connection,
    new: &'a Connection,
}

/// How far one reading of a table came.
struct Reading {
    /// The first column of the last row.
    last: Option<Value>,
    is_complete: bool,
}

impl Rescue<'_> {
    /// Copies every row that can be reached, and then weeds the copy, which can be read safely.
    fn run(&self) -> anyhow::Result<Salvaged> {
        let mut was_all_read = self.copy_by_tick("snapshots")? & self.copy_by_tick("journal")?;
        if labels::has_kept_table(self.old) == Ok(true) {
            labels::create_kept_table(self.new)?;
            was_all_read &= self.copy_by_tick(labels::KEPT)?;
        }
        let has_lost_records = !self.copy_records()? | (self.weed_records()? > 0);

        let changes_before = self.new.total_changes();
        let snapshots = self.weed_snapshots()?;
        ensure!(!snapshots.is_empty(), "no snapshot in it can be read, so there is no world to keep");
        self.weed_journal(&snapshots)?;
        let has_lost_history = !was_all_read || self.new.total_changes() > changes_before;
        self.copy_events(snapshots[0])?;
        let has_lost_assets = !self.copy_assets()?;
        // Other hashes have no checksum. A run that did not stop makes the next start skip the ticks that were lost.
        self.new.execute("INSERT INTO hashes SELECT tick, ?, hash FROM snapshots", [SAVE_FORMAT])?;
        self.new.execute("INSERT INTO last_run VALUES (?, 0, 0, 0, 0)", [env!("CARGO_PKG_VERSION")])?;

        let mut counts = self.new.prepare("SELECT kind, count(*) FROM records GROUP BY kind")?;
        let records = counts.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        Ok(Salvaged {
            tick: self.last_tick()?,
            has_lost_history,
            snapshots: snapshots.len(),
            records,
            has_lost_records,
            has_lost_assets,
        })
    }

    /// Says whether all were sound.
    fn copy_assets(&self) -> rusqlite::Result<bool> {
        if assets::has_tables(self.old) == Ok(false) {
            return Ok(true);
        }
        assets::create_tables(self.new)?;
        Ok(self.copy_by_tick("assets")? & (assets::weed(self.new, self.last_tick()?)? == 0))
    }

    /// Events have no checksum, and no world rests on them. Those that can be read are kept for the history that is.
    fn copy_events(&self, first_tick: u64) -> rusqlite::Result<()> {
        events::create_table(self.new)?;
        self.copy_by_tick("events")?;
        let weed = "DELETE FROM events WHERE tick < ? OR tick >= ? OR min(id, time_ms, coalesce(entity, 0)) < 0
                    OR max(coalesce(x, 0), coalesce(z, 0)) >= 1 << 31 OR min(x, z) < -(1 << 31)";
        self.new.execute(weed, [first_tick, self.last_tick()?]).map(drop)
    }

    fn last_tick(&self) -> rusqlite::Result<u64> {
        let query = "SELECT max(tick) FROM (SELECT 0 AS tick UNION SELECT max(tick) FROM snapshots
                                            UNION SELECT max(end_tick) FROM journal)";
        self.new.query_row(query, [], |row| row.get(0))
    }

    /// Reads forwards until it meets damage, leaps ever further until it is past that, and reads back towards it.
    /// Says whether it met none.
    fn copy_by_tick(&self, table: &str) -> rusqlite::Result<bool> {
        let (mut copied, mut leap) = (-1_i64, 0_i64);
        while let Some(landing) = copied.checked_add(leap) {
            self.copy(table, "WHERE rowid > ? AND rowid <= ? ORDER BY rowid DESC", [copied, landing])?;
            match self.copy(table, "WHERE rowid > ? ORDER BY rowid", [landing])? {
                Reading { is_complete: true, .. } => return Ok(leap == 0),
                Reading { last: Some(Value::Integer(last)), .. } if last > landing => (copied, leap) = (last, 1),
                _ if leap > i64::MAX / 4 => break,
                _ => leap = leap * 2 + 1,
            }
        }
        Ok(false)
    }

    /// Reads from both ends, and on from each kind in which it meets damage. Says whether it met none.
    fn copy_records(&self) -> rusqlite::Result<bool> {
        let mut reading = self.copy("records", "ORDER BY kind, key", [])?;
        let (is_complete, mut passed) = (reading.is_complete, String::new());
        while let Reading { last: Some(Value::Text(kind)), is_complete: false } = reading
            && kind > passed
        {
            reading = self.copy("records", "WHERE kind > ? ORDER BY kind, key", [&kind])?;
            self.copy("records", "WHERE kind = ? ORDER BY key DESC", [&kind])?;
            passed = kind;
        }
        self.copy("records", "ORDER BY kind DESC, key DESC", [])?;
        Ok(is_complete)
    }

    /// Copies rows until the old file fails. Only a failure of the new one is an error.
    fn copy(&self, table: &str, clause: &str, parameters: impl Params) -> rusqlite::Result<Reading> {
        let mut reading = Reading { last: None, is_complete: false };
        let Ok(mut query) = self.old.prepare(&format!("SELECT * FROM {table} {clause}")) else { return Ok(reading) };
        let (columns, mut has_misfits) = (query.column_count(), false);
        let places = vec!["?"; columns].join(", ");
        // A table of an earlier release can lack the last columns.
        let new = self.new.prepare(&format!("SELECT * FROM {table}"))?;
        let names = Vec::from_iter(new.column_names().take(columns)).join(", ");
        let statement = format!("INSERT INTO {table} ({names}) VALUES ({places}) ON CONFLICT DO NOTHING");
        let mut insert = self.new.prepare(&statement)?;
        let mut rows = query.query(parameters)?;
        while let Ok(row) = rows.next() {
            let Some(row) = row else {
                reading.is_complete = !has_misfits;
                break;
            };
            let values = (0..columns).map(|column| Value::try_from(row.get_ref_unwrap(column)).unwrap_or(Value::Null));
            let values = Vec::from_iter(values);
            match insert.execute(params_from_iter(&values)) {
                Ok(_) => reading.last = values.into_iter().next(),
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::ConstraintViolation) => has_misfits = true,
                Err(error) => return Err(error),
            }
        }
        Ok(reading)
    }

    /// Gives how many it deleted.
    fn weed_records(&self) -> rusqlite::Result<usize> {
        let mut query = self.new.prepare("SELECT kind, key, checksum, value FROM records")?;
        let mut rows: Vec<(String, String, i64, Vec<u8>)> =
            query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        rows.retain(|(kind, key, checksum, value)| records::checksum(kind, key, value) != *checksum);
        rows.iter()
            .map(|(kind, key, ..)| self.new.execute("DELETE FROM records WHERE kind = ? AND key = ?", [kind, key]))
            .sum()
    }

    /// Gives the ticks of those that are left.
    fn weed_snapshots(&self) -> rusqlite::Result<Vec<u64>> {
        self.new.execute("DELETE FROM snapshots WHERE min(tick, time_ms, last_id, entities) < 0", [])?;
        let ticks = snapshots::list(self.new)?.into_iter().map(|snapshot| snapshot.tick);
        let (sound, damaged): (Vec<_>, Vec<_>) = ticks.partition(|tick| snapshots::read(self.new, *tick).is_ok());
        damaged
            .iter()
            .try_for_each(|tick| self.new.execute("DELETE FROM snapshots WHERE tick = ?", [tick]).map(drop))?;
        Ok(sound)
    }

    /// Keeps the rows that lead on from a snapshot, and marks each snapshot that they do not lead up to.
    fn weed_journal(&self, snapshots: &[u64]) -> rusqlite::Result<()> {
        let mut query = self.new.prepare("SELECT * FROM journal ORDER BY end_tick")?;
        let rows = query.query_map([], |row| {
            let intact = StoredBatch::from_row(row).ok().filter(StoredBatch::is_intact);
            Ok((row.get("end_tick")?, intact.map(|row| row.batch.first_tick..row.batch.end_tick)))
        })?;
        let rows: Vec<(i64, Option<std::ops::Range<u64>>)> = rows.collect::<Result<_, _>>()?;
        let (mut reached, mut later) = (snapshots[0], snapshots[1..].iter().copied().peekable());
        let mut pass_snapshots_before = |end: u64, reached: &mut u64| {
            while let Some(tick) = later.next_if(|tick| *tick < end) {
                if tick > *reached {
                    self.new.execute("UPDATE snapshots SET reason = ? WHERE tick = ?", (Reason::Gap.name(), tick))?;
                    *reached = tick;
                }
            }
            rusqlite::Result::Ok(())
        };
        for (end_tick, span) in rows {
            if let Some(span) = span.as_ref().filter(|span| !span.contains(&reached)) {
                pass_snapshots_before(span.end, &mut reached)?;
            }
            match span.filter(|span| span.contains(&reached)) {
                Some(span) => reached = span.end,
                None => self.new.execute("DELETE FROM journal WHERE end_tick = ?", [end_tick]).map(drop)?,
            }
        }
        pass_snapshots_before(u64::MAX, &mut reached)
    }
}
