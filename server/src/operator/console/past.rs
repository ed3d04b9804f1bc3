//! Commands that look at the past, or go back to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Error};
use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{Position, UNIT};
use coldflame_sim::limits::SEARCH_RADIUS_MAX;
use coldflame_sim::text::printable;
use coldflame_sim::{Command, HistoryEvent, ParseError, RestoreScope, Things, Words, Zone};
use serde_json::json;
use tokio::sync::Mutex;

use super::Reply;
use crate::limits::{EVENT_KINDS_MAX, EVENTS_LISTED, EVENTS_LISTED_MAX};
use crate::net::access::Gate;
use crate::storage::{Moment, Search, Store};
use crate::tick::TickHandle;

/// What they work on.
pub(crate) struct Past {
    tick: TickHandle,
    store: Store,
    gate: Arc<Gate>,
    /// The world notes its steps for one restore at a time.
    restoring: Mutex<()>,
}

/// What follows the scope in `restore`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RestoreOptions {
    moment: Moment,
    is_dry_run: bool,
    remake: bool,
}

impl Past {
    pub(crate) fn new(tick: TickHandle, store: Store, gate: Arc<Gate>) -> Self {
        Self { tick, store, gate, restoring: Mutex::new(()) }
    }

    /// Waits until all play so far is on disk, and gives the tick that it has reached.
    async fn flush(&self) -> anyhow::Result<u64> {
        self.tick.flush().await?.map_err(Error::msg).context("the journal cannot be written")
    }

    pub(super) async fn history(&self, mut search: Search, limit: usize) -> anyhow::Result<Reply> {
        let behind = self.flush().await.err().map(|error| format!("the latest events are missing: {error:#}"));
        search.filter.player = search.filter.player.map(|name| self.gate.identities.spelling(name));
        let found = self.store.events(search, limit + 1).await.map_err(Error::msg)?;
        let events = &found[found.len().saturating_sub(limit)..];
        let note = match events.len() {
            0 => Some("no events".to_owned()),
            shown if shown < found.len() => {
                Some(format!("these are the newest {shown}; --until or --limit shows more"))
            }
            _ => None,
        };
        let lines = events.iter().map(ToString::to_string).chain(note).chain(behind);
        Ok(Reply::new(Vec::from_iter(lines).join("\n"), events))
    }

    pub(super) async fn rollback(&self, moment: Moment, event: HistoryEvent) -> anyhow::Result<Reply> {
        let (to, snapshot) = self.store.world_at(moment, self.flush().await?).await.map_err(Error::msg)?;
        let event = with_target(event, to);
        let (undo, saved) = self.tick.prepare_and_record(Command::Rollback { snapshot }, Some(event)).await?;
        saved.map_err(Error::msg).context("the world was rolled back, but that is not saved")?;
        self.tick.announce("The world has been rolled back.").await;
        let text = format!("the world is as it was at tick {to}{}; `rollback {undo}` undoes this", moment.zone_note());
        Ok(Reply::new(text, json!({ "tick": to, "undo_tick": undo })))
    }

    pub(super) async fn restore(
        &self,
        scope: RestoreScope,
        options: RestoreOptions,
        mut event: HistoryEvent,
    ) -> anyhow::Result<Reply> {
        let RestoreOptions { moment, is_dry_run, remake } = options;
        let (scope, subject, position) = match scope {
            RestoreScope::Area(centre, _, ref zone) => {
                event.zone = zone.clone().filter(|name| name != Zone::MAIN_NAME);
                (scope, "the area".to_owned(), Some(centre))
            }
            RestoreScope::Character(name) => {
                let name = self.gate.identities.spelling(name);
                (RestoreScope::Character(name.clone()), name, None)
            }
        };
        let _one_at_a_time = self.restoring.lock().await;
        // Play goes on while the journal is replayed up to here, and the world notes what that changes.
        let now = self.tick.watch_steps(true).await?;
        let plan = async {
            self.flush().await?;
            self.store.plan_restore(scope.clone(), moment, now).await.map_err(Error::msg)
        };
        let plan = match plan.await {
            Ok(plan) => plan.remake(remake),
            Err(error) => return Err(self.tick.watch_steps(false).await.map_or_else(Error::from, |_| error)),
        };
        let (to, zone) = (plan.tick(), moment.zone_note());
        let (headline, restored, undo) = if is_dry_run {
            let restored = self.tick.preview_restore(plan).await?.map_err(Error::msg)?;
            (format!("nothing is changed; to put {subject} back to tick {to}{zone} would do this"), restored, None)
        } else {
            let mut event = with_target(event, to);
            event.position = position;
            let (undo_tick, restored, saved) = self.tick.restore(plan, event).await?;
            saved.map_err(Error::msg).context("it was restored, but that is not saved")?;
            let undo = format!("restore {scope} {undo_tick}");
            let but = if restored.left_out.is_empty() { "" } else { ", but for what is left out" };
            let headline = format!("{subject} is as it was at tick {to}{zone}{but}; `{undo}` undoes this");
            (headline, restored, Some((undo_tick, undo)))
        };

        let total = |things: &Things| things.values().sum::<u64>();
        let by_player = |all: &BTreeMap<String, Things>| {
            Vec::from_iter(all.iter().map(|(player, things)| json!({ "player": player, "things": things })))
        };
        let mut data = json!({
            "tick": to, "players": restored.players,
            "changed": total(&restored.changed), "returned": total(&restored.returned), "removed": total(&restored.removed),
            "losses": by_player(&restored.losses), "gains": by_player(&restored.gains),
            "left_out": restored.left_out, "remade": restored.remade,
        });
        if let Some((tick, undo)) = undo {
            (data["undo_tick"], data["undo"]) = (tick.into(), undo.into());
        }
        let text = format!("{headline}\n{restored}");
        Ok(Reply::new(Vec::from_iter(text.lines().map(printable)).join("\n"), data))
    }
}

fn with_target(mut event: HistoryEvent, tick: u64) -> HistoryEvent {
    event.text += &format!(" (to tick {tick})");
    event
}

fn circle(words: &mut Words<'_>, radius_max: f64) -> Result<(Position, u32), ParseError> {
    let (edge, unit) = (f64::from(COORDINATE_MAX / UNIT), f64::from(UNIT));
    let mut length = |what, range| words.number(what, range).map(|units| (units * unit).round() as i32);
    let centre = Position { x: length("X", -edge..=edge)?, z: length("Z", -edge..=edge)? };
    Ok((centre, length("RADIUS", 0.0..=radius_max)?.unsigned_abs()))
}

/// The words after `history`: what to look for, and the most to list.
pub(super) fn parse_search(words: &mut Words<'_>) -> Result<(Search, usize), ParseError> {
    let (mut search, mut limit) = (Search::default(), EVENTS_LISTED);
    let moment = |words: &mut Words<'_>| up_to_a_flag(words, "MOMENT")?.parse().map(Some).map_err(ParseError);
    while !words.is_empty() {
        match words.choice(&["--player", "--near", "--zone", "--what", "--since", "--until", "--limit"])? {
            "--player" => search.filter.player = Some(up_to_a_flag(words, "NAME")?),
            "--near" => search.filter.near = Some(circle(words, f64::from(COORDINATE_MAX / UNIT))?),
            "--zone" => search.filter.zone = Some(words.word("ZONE")?),
            "--what" => search.filter.kinds.extend(words.word("KIND")?.split(',').map(str::to_owned)),
            "--since" => search.since = moment(words)?,
            "--until" => search.until = moment(words)?,
            _ => limit = words.number("the limit", 1.0..=EVENTS_LISTED_MAX as f64)? as usize,
        }
    }
    if search.filter.kinds.len() > EVENT_KINDS_MAX {
        return Err(ParseError(format!("give at most {EVENT_KINDS_MAX} kinds")));
    }
    Ok((search, limit))
}

/// A name or a moment can have spaces.
fn up_to_a_flag(words: &mut Words<'_>, what: &str) -> Result<String, ParseError> {
    let mut all = vec![words.word(what)?];
    while words.clone().optional()?.is_some_and(|next| !next.starts_with("--")) {
        all.push(words.word(what)?);
    }
    Ok(all.join(" "))
}

/// The words after `restore`. Two numbers start an area only if more follows, as a name can be a number too.
pub(super) fn parse_restore(words: &mut Words<'_>) -> Result<(RestoreScope, RestoreOptions), ParseError> {
    let mut zone = None;
    if words.clone().choice(&["--zone"]).is_ok() {
        words.optional()?;
        zone = Some(words.word("ZONE")?);
    }
    let mut ahead = words.clone();
    let is_an_area = (0..2).all(|_| ahead.number("", f64::MIN..=f64::MAX).is_ok())
        && ahead.optional()?.is_some_and(|next| !next.starts_with("--"));
    let mut scope = if is_an_area {
        let (centre, radius) = circle(words, f64::from(SEARCH_RADIUS_MAX) / f64::from(UNIT))?;
        RestoreScope::Area(centre, radius, None)
    } else {
        RestoreScope::Character(words.word("NAME")?)
    };
    let moment = up_to_a_flag(words, "MOMENT")?.parse().map_err(ParseError)?;
    let mut options = RestoreOptions { moment, is_dry_run: false, remake: false };
    while !words.is_empty() {
        match words.choice(&["--dry-run", "--remake", "--zone"])? {
            "--dry-run" => options.is_dry_run = true,
            "--remake" => options.remake = true,
            _ => zone = Some(words.word("ZONE")?),
        }
    }
    match &mut scope {
        RestoreScope::Area(.., within) => *within = zone,
        RestoreScope::Character(_) if zone.is_some() => return Err(ParseError("only an area has a `--zone`".into())),
        RestoreScope::Character(_) => {}
    }
    Ok((scope, options))
}
