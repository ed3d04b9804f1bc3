//! Ways to name a point in history, and the wall clock.

use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, bail};
use coldflame_protocol::TICKS_PER_SECOND;
use coldflame_sim::text::quoted;
use rusqlite::Connection;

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
            .or_else(|| humantime::parse_rfc3339_weak(text).ok().map(Self::Time))
            .ok_or_else(|| {
                format!(
                    "{} is not a moment: give a time ago (90s, 5m), a tick or a snapshot's tick (5400), \
                     a time in UTC (2030-01-31T18:00:00Z), or `snapshot` for the newest one",
                    quoted(text)
                )
            })
    }
}

/// humantime 2.4 panics on a sum that just reaches 2⁶⁴ seconds. Eleven digits of years stay well below that.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    (text.bytes().filter(u8::is_ascii_digit).count() <= 11).then(|| humantime::parse_duration(text).ok())?
}

impl Moment {
    /// The tick that it means, seen from `now_tick`.
    pub(super) fn tick(self, connection: &Connection, now_tick: u64) -> anyhow::Result<u64> {
        match self {
            Self::Tick(tick) if tick > now_tick => bail!("tick {tick} is in the future; history ends at {now_tick}"),
            Self::Tick(tick) => Ok(tick),
            Self::Ago(duration) => tick_ago(connection, now_tick, duration),
            Self::Time(time) if time > SystemTime::now() => bail!("that time is in the future; times are in UTC"),
            Self::Time(time) => tick_at(connection, milliseconds(time)),
            Self::LastSnapshot => Ok(connection.query_row("SELECT max(tick) FROM snapshots", [], |row| row.get(0))?),
        }
    }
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
    bail!("history goes back only {} s; `snapshots` lists what is kept", counted / u64::from(TICKS_PER_SECOND))
}

/// A snapshot of that very second, as they are listed by the second; else the last tick written by then.
fn tick_at(connection: &Connection, time_ms: u64) -> anyhow::Result<u64> {
    let query = "SELECT coalesce(
        (SELECT max(tick) FROM snapshots WHERE time_ms / 1000 = ?1 / 1000),
        (SELECT end_tick FROM journal WHERE time_ms <= ?1 ORDER BY end_tick DESC LIMIT 1))";
    let tick: Option<u64> = connection.query_row(query, [time_ms], |row| row.get(0))?;
    tick.context("history does not go back that far; `snapshots` lists what is kept")
}

pub(super) fn ticks_in(duration: Duration) -> u64 {
    (duration.as_millis() * u128::from(TICKS_PER_SECOND) / 1000).try_into().unwrap_or(u64::MAX)
}

/// Milliseconds since 1970.
pub(super) fn now_ms() -> u64 {
    milliseconds(SystemTime::now())
}

fn milliseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

pub(super) fn format_time(time_ms: u64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(time_ms.min(TIME_MS_MAX))).to_string()
}
