//! Ways to name a point in history, and the wall clock.

use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::bail;
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::text::quoted;
use rusqlite::{Connection, OptionalExtension};

use super::{events, history};

/// The last second that RFC 3339 can write.
const TIME_MS_MAX: u64 = 253_402_300_799_000;

/// A point in a world's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// This much play ago. Time in which no server ran does not count.
    Ago(Duration),
    /// A tick, which is also how a snapshot is named.
    Tick(u64),
    /// A time of day.
    Time(SystemTime),
    /// The newest snapshot.
    LastSnapshot,
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let number = ["tick", "snapshot"].iter().find_map(|word| text.strip_prefix(word)).unwrap_or(text);
        (number.trim().parse().ok().map(Self::Tick))
            .or_else(|| (text == "snapshot").then_some(Self::LastSnapshot))
            .or_else(|| parse_duration(text).map(Self::Ago))
            .or_else(|| parse_time(text).map(Self::Time))
            .ok_or_else(|| {
                format!(
                    "{} is not a moment: give a time ago (90s, 5m), a tick or a snapshot's tick (5400), \
                     a time in UTC or with an offset (2030-01-31T18:00:00+01:00), or `snapshot` for the newest one",
                    quoted(text)
                )
            })
    }
}

/// humantime 2.4 panics on a sum that just reaches 2⁶⁴ seconds. Eleven digits of years stay well below that.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    (text.bytes().filter(u8::is_ascii_digit).count() <= 11).then(|| humantime::parse_duration(text).ok())?
}

/// RFC 3339, where the `T` may be a space, and no offset means UTC.
fn parse_time(text: &str) -> Option<SystemTime> {
    let (local, offset) =
        text.split_at(text.rfind(['+', '-']).filter(|sign| *sign > "2030-01-31".len()).unwrap_or(text.len()));
    let local =
        humantime::parse_rfc3339_weak(local.trim_end()).ok().filter(|_| offset.is_empty() || !local.ends_with('Z'))?;
    let Some((sign, digits)) = offset.split_at_checked(1) else { return Some(local) };
    let (hours, minutes) = digits.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { "00" } else { minutes.strip_prefix(':').unwrap_or(minutes) };
    let number = |digits: &str, end| digits.parse::<u64>().ok().filter(|number| digits.len() == 2 && *number < end);
    let offset = Duration::from_secs(number(hours, 24)? * 3600 + number(minutes, 60)? * 60);
    if sign == "+" { local.checked_sub(offset) } else { local.checked_add(offset) }
}

/// A moment is from before history starts.
#[derive(Debug, thiserror::Error)]
#[error("{0}; `snapshots` lists what is kept")]
struct TooOld(String);

impl Moment {
    /// The same text for every way to write it.
    pub(super) fn canonical(self) -> String {
        match self {
            Self::Ago(duration) => format!("{}ms", duration.as_millis()),
            Self::Tick(tick) => tick.to_string(),
            Self::Time(time) => format!("at {}", time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis()),
            Self::LastSnapshot => "snapshot".into(),
        }
    }

    /// For a time of day, words to add that say how it was read. Otherwise nothing.
    pub(crate) fn zone_note(self) -> String {
        let Self::Time(time) = self else { return String::new() };
        format!(" ({}; a time is in UTC unless it has an offset such as +01:00)", format_time(milliseconds(time)))
    }

    /// As [`Self::tick`], but a time from before history starts means its start.
    pub(super) fn tick_or_first(self, connection: &Connection, now_tick: u64) -> anyhow::Result<u64> {
        match self.tick(connection, now_tick) {
            Err(error) if error.is::<TooOld>() => Ok(history::span(connection)?.0),
            tick => tick,
        }
    }

    /// The nearest tick that the file holds.
    pub(super) fn nearest_tick(self, connection: &Connection) -> anyhow::Result<u64> {
        let (first, last) = history::span(connection)?;
        let tick = match self {
            Self::Tick(tick) => tick,
            Self::Time(time) if time > SystemTime::now() => last,
            other => other.tick_or_first(connection, last)?,
        };
        Ok(tick.clamp(first, last))
    }

    /// The tick that it means, seen from `now_tick`.
    pub(super) fn tick(self, connection: &Connection, now_tick: u64) -> anyhow::Result<u64> {
        match self {
            Self::Tick(tick) if tick > now_tick => bail!("tick {tick} is in the future; history ends at {now_tick}"),
            Self::Tick(tick) => Ok(tick),
            Self::Ago(duration) => tick_ago(connection, now_tick, duration),
            Self::Time(time) if time > SystemTime::now() => bail!("that time is in the future{}", self.zone_note()),
            Self::Time(time) => tick_at(connection, milliseconds(time))?
                .map(|tick| tick.min(now_tick))
                .ok_or_else(|| TooOld(format!("history does not go back that far{}", self.zone_note())).into()),
            Self::LastSnapshot => Ok(connection.query_row("SELECT max(tick) FROM snapshots", [], |row| row.get(0))?),
        }
    }
}

/// Spares [`tick_ago`] the journal's commands, which are nearly all of its bytes. Earlier releases made no such index.
pub(super) fn create_index(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("CREATE INDEX IF NOT EXISTS journal_ticks ON journal (end_tick, first_tick, ticks_run)")
}

/// Counts back through the ticks that were run, which leaves out those that a recovery skipped.
fn tick_ago(connection: &Connection, now_tick: u64, duration: Duration) -> anyhow::Result<u64> {
    let wanted = ticks_in(duration);
    let mut query = connection.prepare(
        "SELECT first_tick, end_tick, ticks_run FROM journal
         WHERE first_tick < ? AND end_tick > (SELECT min(tick) FROM snapshots) ORDER BY end_tick DESC",
    )?;
    let mut counted = 0_u64;
    for row in query.query_map([now_tick], |row| row.try_into())? {
        let (first_tick, end_tick, ticks_run): (u64, u64, u64) = row?;
        let end = end_tick.min(now_tick);
        let (ticks_run, left) = (ticks_run.saturating_sub(end_tick - end), wanted - counted);
        if left <= ticks_run {
            return Ok(if left == ticks_run { first_tick } else { end.saturating_sub(left) });
        }
        counted += ticks_run;
    }
    Err(TooOld(format!("history goes back only {} s", counted / u64::from(TICKS_PER_SECOND))).into())
}

/// The event or else the snapshot of that very millisecond, as they are listed so; else the last tick written before.
fn tick_at(connection: &Connection, time_ms: u64) -> rusqlite::Result<Option<u64>> {
    let query = "SELECT coalesce(
        (SELECT max(tick) FROM snapshots WHERE time_ms = ?1),
        (SELECT end_tick FROM journal WHERE time_ms < ?1 ORDER BY end_tick DESC LIMIT 1),
        (SELECT min(tick) FROM snapshots WHERE time_ms / 1000 <= ?1 / 1000))";
    let listed = events::tick_at(connection, time_ms)?;
    listed.map_or_else(|| connection.query_row(query, [time_ms], |row| row.get(0)), |tick| Ok(Some(tick)))
}

/// About when the world was at that tick.
pub(super) fn time_of(connection: &Connection, tick: u64) -> rusqlite::Result<u64> {
    let query =
        "SELECT time_ms, min(ticks_run, end_tick - ?1) FROM journal WHERE end_tick >= ?1 ORDER BY end_tick LIMIT 1";
    match connection.query_row(query, [tick], |row| <(u64, u64)>::try_from(row)).optional()? {
        Some((time_ms, ticks)) => Ok(time_ms.saturating_sub(ticks.saturating_mul(1000) / u64::from(TICKS_PER_SECOND))),
        None => connection.query_row("SELECT max(time_ms) FROM snapshots", [], |row| row.get(0)),
    }
}

pub(super) fn ticks_in(duration: Duration) -> u64 {
    (duration.as_millis() * u128::from(TICKS_PER_SECOND) / 1000).try_into().unwrap_or(u64::MAX)
}

/// Milliseconds since 1970.
pub(super) fn now_ms() -> u64 {
    milliseconds(SystemTime::now())
}

pub(super) fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

pub(super) fn format_time(time_ms: u64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(time_ms.min(TIME_MS_MAX))).to_string()
}

/// To the millisecond, so that it names one tick.
pub(super) fn format_exact_time(time_ms: u64) -> String {
    humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(time_ms.min(TIME_MS_MAX))).to_string()
}
