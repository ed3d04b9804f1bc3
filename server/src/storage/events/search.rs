//! Finds events, a block at a time.

use std::ops::Range;

use coldflame_protocol::Position;
use coldflame_sim::Zone;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use serde::Serialize;

use super::{BLOCK_BITS, StoredEvent, first_id_from, next_id, rollbacks};
use crate::storage::limits::FEED_PAGE_EVENTS;
use crate::storage::{Moment, Store, history, moment};

/// Which events are wanted. The default is all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Of this player.
    pub player: Option<String>,
    /// Within so many thousandths of a unit of this place.
    pub near: Option<(Position, u32)>,
    /// In the zone of this name. A place with none is in the main one.
    pub zone: Option<String>,
    /// Of any of these kinds.
    pub kinds: Vec<String>,
    /// Of a player whose name has this in it, in any case.
    pub player_part: Option<String>,
    /// Of a kind that has any of these in it, in any case.
    pub kind_parts: Vec<String>,
}

/// A filter, and a stretch of history.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Which events.
    pub filter: Filter,
    /// From this moment on. One from before history starts means its start.
    pub since: Option<Moment>,
    /// Up to this moment.
    pub until: Option<Moment>,
    /// With lower ids than this, to go on from an earlier search.
    pub before: Option<u64>,
}

/// How many events there are in each of some equal spans of ticks.
#[derive(Debug, PartialEq, Serialize)]
pub struct Counts {
    /// The first tick of the first span.
    pub since: u64,
    /// The tick after the last.
    pub until: u64,
    /// Oldest first.
    pub counts: Vec<u64>,
    /// The stretches from `since` on that have been rolled back, each as its first tick and the one after its last.
    pub rolled_back: Vec<[u64; 2]>,
}

/// A filter as SQL, whose first three parameters are the block and a range of ids within it.
pub(super) struct Query<'a> {
    connection: &'a Connection,
    clauses: String,
    values: Vec<Value>,
}

impl<'a> Query<'a> {
    /// SQLite keeps no statistics here, so it is told which index narrows the search most.
    pub(super) fn new(connection: &'a Connection, filter: &Filter) -> Self {
        let Filter { player, near, zone, kinds, player_part, kind_parts } = filter;
        let index = match (player, &kinds[..], near) {
            (Some(_), ..) => "INDEXED BY events_by_player",
            (_, [_, ..], _) => "INDEXED BY events_by_kind",
            (.., Some(_)) => "INDEXED BY events_by_place",
            _ => "NOT INDEXED",
        };
        let mut clauses = format!("FROM events {index} WHERE id >> {BLOCK_BITS} = ? AND id >= ? AND id < ?");
        let mut values: Vec<Value> = player.iter().chain(kinds).cloned().map(Value::from).collect();
        if player.is_some() {
            clauses += " AND player = ?";
        }
        if !kinds.is_empty() {
            clauses += &format!(" AND what IN ({})", vec!["?"; kinds.len()].join(", "));
        }
        for (column, parts) in [("player", player_part.as_slice()), ("what", kind_parts)] {
            if !parts.is_empty() {
                clauses += &format!(" AND ({})", vec![format!("{column} GLOB ?"); parts.len()].join(" OR "));
                values.extend(parts.iter().map(|part| Value::from(glob_for(part))));
            }
        }
        if let Some((centre, radius)) = near {
            let [x, z, radius] = [centre.x.into(), centre.z.into(), i64::from(*radius)];
            clauses += " AND x BETWEEN ? AND ? AND (x - ?) * (x - ?) + (z - ?) * (z - ?) <= ?";
            values.extend([x - radius, x + radius, x, x, z, z, radius.saturating_mul(radius)].map(Value::from));
        }
        if let Some(zone) = zone.as_deref().or(near.map(|_| Zone::MAIN_NAME)) {
            clauses += " AND coalesce(zone, iif(x IS NULL, NULL, ?)) = ?";
            values.extend([Zone::MAIN_NAME, zone].map(|name| Value::from(name.to_owned())));
        }
        Self { connection, clauses, values }
    }

    /// Takes the ids of one block off an end of the range, or gives `None` once no event is left in it.
    pub(super) fn take_block(&self, ids: &mut Range<u64>, is_newest: bool) -> rusqlite::Result<Option<Range<u64>>> {
        let query =
            format!("SELECT {}(id) FROM events WHERE id >= ? AND id < ?", if is_newest { "max" } else { "min" });
        let id: Option<u64> =
            self.connection.prepare_cached(&query)?.query_row([ids.start, ids.end], |row| row.get(0))?;
        Ok(id.map(|id| {
            let start = id >> BLOCK_BITS << BLOCK_BITS;
            let block = start.max(ids.start)..(start + (1 << BLOCK_BITS)).min(ids.end);
            *ids = if is_newest { ids.start..block.start } else { block.end..ids.end };
            block
        }))
    }

    fn parameters(&self, block: Range<u64>) -> impl rusqlite::Params {
        let ids = [block.start >> BLOCK_BITS, block.start, block.end].map(|id| Value::from(id.cast_signed()));
        params_from_iter(ids.into_iter().chain(self.values.clone()))
    }

    pub(super) fn events(&self, block: Range<u64>) -> rusqlite::Result<Vec<StoredEvent>> {
        let mut query = self.connection.prepare_cached(&format!("SELECT * {} ORDER BY id", self.clauses))?;
        query.query_map(self.parameters(block), StoredEvent::from_row)?.collect()
    }

    fn count(&self, mut ids: Range<u64>) -> rusqlite::Result<u64> {
        if self.values.is_empty() {
            return Ok(ids.end.saturating_sub(ids.start));
        }
        let (mut query, mut count) = (self.connection.prepare_cached(&format!("SELECT count(*) {}", self.clauses))?, 0);
        while let Some(block) = self.take_block(&mut ids, false)? {
            count += query.query_row(self.parameters(block), |row| row.get::<_, u64>(0))?;
        }
        Ok(count)
    }
}

/// Matches text that has `part` in it, in any case. `LIKE` would know the case of ASCII letters only.
fn glob_for(part: &str) -> String {
    let mut pattern = String::from("*");
    for character in part.chars() {
        if character.is_alphabetic() || "*?[".contains(character) {
            pattern += &format!("[{character}{}{}]", character.to_lowercase(), character.to_uppercase());
        } else {
            pattern.push(character);
        }
    }
    pattern + "*"
}

/// The id of the first event from that moment on.
fn first_id(connection: &Connection, moment: Moment) -> anyhow::Result<u64> {
    Ok(match moment {
        Moment::Time(time) => first_id_from(connection, "time_ms", moment::milliseconds(time))?,
        other => first_id_from(connection, "tick", other.nearest_tick(connection)?)?,
    })
}

impl Store {
    /// The newest `limit` events that fit, oldest first.
    pub async fn events(&self, search: Search, limit: usize) -> Result<Vec<StoredEvent>, String> {
        self.look_up(move |connection| {
            let Search { filter, since, until, before } = search;
            let start = since.map_or(Ok(0), |since| first_id(connection, since))?;
            let end = until.map_or_else(|| Ok(next_id(connection)?), |until| first_id(connection, until))?;
            let (query, mut ids) = (Query::new(connection, &filter), start..end.min(before.unwrap_or(end)));
            let mut found = Vec::new();
            while found.len() < limit
                && let Some(block) = query.take_block(&mut ids, true)?
            {
                found.extend(query.events(block)?.into_iter().rev());
            }
            found.truncate(limit);
            found.reverse();
            rollbacks::mark(connection, &mut found)?;
            Ok(found)
        })
        .await
    }

    /// How many events fit in each of so many spans.
    pub async fn count_events(&self, search: Search, spans: u32) -> Result<Counts, String> {
        self.look_up(move |connection| {
            let (first, last) = history::span(connection)?;
            let since = search.since.map_or(Ok(first), |since| since.nearest_tick(connection))?;
            let until = search.until.map_or(Ok(last), |until| until.nearest_tick(connection))?.max(since);
            let oldest: Option<u64> = connection.query_row("SELECT min(id) FROM events", [], |row| row.get(0))?;
            let border = |span| {
                let ticks = (u128::from(until - since) * u128::from(span)).div_ceil(spans.max(1).into());
                Ok(first_id_from(connection, "tick", since + ticks as u64)?.max(oldest.unwrap_or(1)))
            };
            let borders = (0..=spans).map(border).collect::<rusqlite::Result<Vec<u64>>>()?;
            let query = Query::new(connection, &search.filter);
            let counts = borders.windows(2).map(|pair| query.count(pair[0]..pair[1])).collect::<Result<_, _>>()?;
            let undone = rollbacks::undone_after(connection, borders[0])?;
            let rolled_back = undone.iter().map(|stretch| [stretch.ticks.start, stretch.ticks.end]).collect();
            Ok(Counts { since, until, counts, rolled_back })
        })
        .await
    }

    /// Some of the events that fit from `after` on, and the id to go on after. With no id, it only gives the newest id.
    pub async fn events_after(&self, filter: Filter, after: Option<u64>) -> Result<(Vec<StoredEvent>, u64), String> {
        self.look_up(move |connection| {
            let end = next_id(connection)?;
            let mut ids = after.map_or(end, |after| after.saturating_add(1).min(end))..end;
            let (query, mut found) = (Query::new(connection, &filter), Vec::new());
            while found.len() < FEED_PAGE_EVENTS
                && let Some(block) = query.take_block(&mut ids, false)?
            {
                found.extend(query.events(block)?);
            }
            rollbacks::mark(connection, &mut found)?;
            let last = if found.len() < FEED_PAGE_EVENTS { end - 1 } else { ids.start - 1 };
            Ok((found, last))
        })
        .await
    }
}
