//! Keeps history within the limits on time played and on size.
//!
//! Each snapshot stores the whole world again, with every absent player, but the journal leads past it just as well. So
//! to make room, old snapshots are first thinned, which loses no moment. Only then does the oldest history go.

use std::time::Instant;

use coldflame_protocol::TICKS_PER_SECOND;
use rusqlite::{Connection, OptionalExtension};

use super::database::{self, PAGE_BYTES, page_count};
use super::events;
use super::limits::{PAGES_PER_VACUUM, PROGRESS_INTERVAL, THINNED_SNAPSHOT_STRETCH};
use super::snapshots::Reason;
use super::{StorageSettings, assets, labels, snapshots};

/// How far back history reaches.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reach {
    pub(super) first_tick: u64,
    pub(super) ticks_run: u64,
}

pub(super) struct Retention {
    pages_max: u64,
    ticks_max: u64,
    /// The farthest apart that thinning leaves two snapshots.
    stretch_ticks_max: u64,
    first_tick: u64,
    /// The ticks that the journal has run. The wall clock has no say, as it jumps and goes on while no server runs.
    ticks_kept: u64,
    /// The newest two snapshots that are known to be good. Everything from the older one on is kept.
    good_ticks: [u64; 2],
}

impl Retention {
    /// `snapshot_tick` is that of the newest good snapshot.
    pub(super) fn new(
        connection: &Connection,
        settings: &StorageSettings,
        snapshot_tick: u64,
    ) -> rusqlite::Result<Self> {
        let query = "SELECT max(tick) FROM snapshots WHERE tick < ?";
        let before: Option<u64> = connection.query_row(query, [snapshot_tick], |row| row.get(0))?;
        let before = before.filter(|tick| snapshots::read(connection, *tick).is_ok());
        Ok(Self {
            pages_max: u64::from(settings.keep_megabytes.0) * 1_000_000 / PAGE_BYTES,
            ticks_max: u64::from(settings.keep_hours.0) * 3600 * u64::from(TICKS_PER_SECOND),
            // With one interval to spare, as a snapshot may come a few ticks late.
            stretch_ticks_max: u64::from(settings.snapshot_seconds.0 * TICKS_PER_SECOND)
                * (THINNED_SNAPSHOT_STRETCH + 1)
                - 1,
            first_tick: connection.query_row("SELECT ifnull(min(tick), 0) FROM snapshots", [], |row| row.get(0))?,
            ticks_kept: ticks_run_up_to(connection, i64::MAX.cast_unsigned())?,
            good_ticks: [before.unwrap_or(0), snapshot_tick],
        })
    }

    pub(super) fn reach(&self) -> Reach {
        Reach { first_tick: self.first_tick, ticks_run: self.ticks_kept }
    }

    pub(super) fn note_ticks(&mut self, ticks_run: u64) {
        self.ticks_kept = self.ticks_kept.saturating_add(ticks_run);
    }

    /// Says whether that snapshot is the newest so far.
    pub(super) fn note_snapshot(&mut self, tick: u64) -> bool {
        let is_newest = tick > self.good_ticks[1];
        if is_newest {
            self.good_ticks = [self.good_ticks[1], tick];
        }
        is_newest
    }

    /// Goes all the way at once, for a start. The disk may be full, so no step needs more room than those before it made.
    pub(super) fn make_room(&mut self, connection: &mut Connection) -> anyhow::Result<()> {
        let (mut pages_per_vacuum, mut last_word) = (1, Instant::now());
        database::checkpoint(connection)?;
        let mut pages = page_count(connection)?;
        loop {
            let has_more = self.step(connection, pages_per_vacuum)?;
            database::checkpoint(connection)?;
            if !has_more {
                return Ok(());
            }
            if std::mem::replace(&mut pages, page_count(connection)?) > pages {
                pages_per_vacuum = PAGES_PER_VACUUM.min(pages_per_vacuum * 2);
            }
            if last_word.elapsed() >= PROGRESS_INTERVAL {
                last_word = Instant::now();
                tracing::info!("deleting old history: the file has {} MB", pages * PAGE_BYTES / 1_000_000);
            }
        }
    }

    /// Takes one small step, so that the journal is not kept waiting. Says whether there may be more to do.
    pub(super) fn step(&mut self, connection: &mut Connection, pages_per_vacuum: u32) -> rusqlite::Result<bool> {
        let free_pages: u64 = connection.pragma_query_value(None, "freelist_count", |row| row.get(0))?;
        let pages = page_count(connection)?;
        let is_too_large = pages.saturating_sub(free_pages) > self.pages_max;

        // The oldest snapshot is needed for every moment before the next one, so that one's age is what counts.
        let query = "SELECT tick FROM snapshots WHERE tick <= ? ORDER BY tick LIMIT 1 OFFSET 1";
        if let Some(tick) = connection.query_row(query, [self.good_ticks[0]], |row| row.get(0)).optional()? {
            let ticks_since = self.ticks_kept.saturating_sub(ticks_run_up_to(connection, tick)?);
            let is_too_old = ticks_since >= self.ticks_max;
            if is_too_large && !is_too_old && self.thin(connection)? {
                return Ok(true);
            } else if is_too_large || is_too_old {
                let transaction = connection.transaction()?;
                labels::keep_before(&transaction, tick)?;
                transaction.execute("DELETE FROM snapshots WHERE tick < ?", [tick])?;
                transaction.execute("DELETE FROM hashes WHERE tick < ?", [tick])?;
                transaction.execute("DELETE FROM journal WHERE end_tick <= ?", [tick])?;
                events::delete_before(&transaction, tick)?;
                assets::delete_before(&transaction, tick)?;
                transaction.commit()?;
                (self.first_tick, self.ticks_kept) = (tick, ticks_since);
                return Ok(true);
            }
        }
        // Below the limit, free pages are left for the next snapshot to use.
        if pages <= self.pages_max || free_pages == 0 {
            return Ok(false);
        }
        connection.pragma(None, "incremental_vacuum", pages_per_vacuum, |_| Ok(()))?;
        Ok(page_count(connection)? < pages)
    }

    /// Deletes the oldest snapshot that nobody asked for and that has close neighbours. Says whether there was one.
    fn thin(&self, connection: &Connection) -> rusqlite::Result<bool> {
        let query = format!(
            "DELETE FROM snapshots WHERE tick = (
                SELECT min(tick) FROM (
                    SELECT tick, reason, lead(tick) OVER by_tick - lag(tick) OVER by_tick AS stretch
                    FROM snapshots WINDOW by_tick AS (ORDER BY tick))
                WHERE tick < ? AND reason = ? AND stretch <= ? AND tick NOT IN {})",
            labels::labelled_ticks()
        );
        Ok(connection.execute(&query, (self.good_ticks[0], Reason::Interval.name(), self.stretch_ticks_max))? > 0)
    }
}

/// A damaged row counts for no more ticks than it spans.
fn ticks_run_up_to(connection: &Connection, tick: u64) -> rusqlite::Result<u64> {
    let query = "SELECT total(max(0, min(ticks_run, end_tick - first_tick))) FROM journal WHERE end_tick <= ?";
    connection.query_row(query, [tick], |row| row.get(0)).map(|total: f64| total as u64)
}
