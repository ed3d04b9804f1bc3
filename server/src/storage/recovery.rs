//! Decides what world a server starts with. Deciding writes nothing, so a refusal leaves the file as it was.

use std::time::Duration;

use anyhow::{Context, bail};
use coldflame_sim::text::printable;
use coldflame_sim::{Callbacks, Command, HistoryEvent, World};
use rusqlite::{Connection, OptionalExtension, params};

use super::history::{self, Base, Break, History};
use super::limits::{SKIPPED_IDS_MIN, SKIPPED_IDS_PER_TICK, SKIPPED_TICKS_MAX, SKIPPED_TICKS_MIN};
use super::records::{self, RecordChanges};
use super::snapshots::{Frozen, Reason, WorldHash};
use super::{DATABASE_FILE, Moment, moment};

/// The record of the `--rollback-to` that the last start was given: the tick that carried it out, and the moment.
const ROLLBACK_RECORD: (&str, &str) = ("recovery", "rollback-to");

/// What an operator can ask of a start.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Recovery {
    /// Go on from the last snapshot if the journal after it cannot be replayed, and lose that play
    #[arg(long)]
    pub discard_journal: bool,
    /// Roll the world back before it runs: by a time of play (90s), to a tick, to a time (in UTC, or with an offset), or to the last `snapshot`. Restarts with the same moment do not roll back again
    #[arg(long, value_name = "MOMENT")]
    pub rollback_to: Option<Moment>,
}

/// How a run begins.
pub(super) struct Start {
    pub(super) world: World,
    pub(super) first_commands: Vec<Command>,
    pub(super) ticks_replayed: u64,
    pub(super) base_tick: u64,
    /// Set if the file cannot be trusted to lead to this world a second time.
    snapshot_reason: Option<Reason>,
    /// The `--rollback-to` that it was given, and whether an earlier start has carried that out.
    rollback_to: Option<(Moment, bool)>,
}

impl Start {
    pub(super) fn new(world: World) -> Self {
        Self {
            base_tick: world.tick(),
            world,
            first_commands: Vec::new(),
            ticks_replayed: 0,
            snapshot_reason: None,
            rollback_to: None,
        }
    }

    /// Notes in the file that a run has begun, and gives the tick of the newest good snapshot.
    pub(super) fn write(&self, connection: &mut Connection) -> rusqlite::Result<u64> {
        // The skip is noted before anyone sees it, so that a crash in the first tick skips further still.
        let (tick, last_id) = match self.first_commands[..] {
            [Command::Skip { tick, last_id }, ..] => (tick, last_id),
            _ => (self.world.tick(), self.world.last_id()),
        };
        let transaction = connection.transaction()?;
        transaction.execute("DELETE FROM last_run", [])?;
        let run = params![env!("CARGO_PKG_VERSION"), moment::now_ms(), tick, last_id];
        transaction.execute("INSERT INTO last_run VALUES (?, ?, ?, ?, 0)", run)?;
        if !matches!(self.rollback_to, Some((_, true))) {
            let value = self.rollback_to.map(|(moment, _)| format!("{tick} {}", moment.canonical()).into());
            let mut record = RecordChanges::default();
            record.set(ROLLBACK_RECORD.0, ROLLBACK_RECORD.1.into(), value);
            record.write(&transaction)?;
        }
        if let Some(reason) = self.snapshot_reason {
            Frozen::of(&self.world).encode(reason).insert(&transaction)?;
        }
        transaction.commit()?;
        Ok(if self.snapshot_reason.is_some() { self.world.tick() } else { self.base_tick })
    }
}

/// Loads the newest good snapshot and replays the journal after it. `high_water` is a tick that is known to have been saved.
pub(super) fn recover(
    connection: &Connection,
    callbacks: &Callbacks,
    Recovery { discard_journal, rollback_to }: Recovery,
    high_water: Option<u64>,
) -> anyhow::Result<Start> {
    let history = History::new(connection, callbacks);
    let (_, end) = history.span()?;
    let last_run =
        connection.query_row("SELECT release, stopped FROM last_run", [], |row| row.try_into()).optional()?;
    let (release, has_stopped): (String, bool) = last_run.unwrap_or((String::new(), true));
    let lost_up_to = high_water.filter(|saved| *saved > end);
    if let Some(saved) = lost_up_to {
        tracing::error!(
            "the play from tick {end} to tick {saved} is lost, with every command, ban and new name of that time: \
             it was saved in {DATABASE_FILE}-wal, which is missing or damaged"
        );
    }
    let is_done = rollback_to.map_or(Ok(false), |moment| has_rolled_back(connection, moment, end))?;
    if is_done {
        tracing::warn!(
            "an earlier start has carried out this --rollback-to, so the world goes on; \
             to go back again, give another moment, or start once without it"
        );
    }
    let past = rollback_to.filter(|_| !is_done).map(|moment| {
        let tick = moment.tick(connection, end)?;
        history.world_at(tick, &mut history::log_progress(tick))
    });
    let past = past.transpose().context("--rollback-to")?;

    let Base { world, is_fallback } = history.base(end)?;
    let mut start = Start { snapshot_reason: is_fallback.then_some(Reason::Repair), ..Start::new(world) };
    start.rollback_to = rollback_to.map(|moment| (moment, is_done));
    // The last hash vouches for all before it.
    let last_hash = WorldHash::read(connection, start.base_tick, end)?.pop();
    let (mut progress, mut differs_at) = (history::log_progress(end), None);
    let replayed = history.replay(&mut start.world, end, &mut |world| {
        start.ticks_replayed += 1;
        if last_hash.is_some_and(|recorded| recorded.tick == world.tick() && recorded.hash != world.hash()) {
            differs_at = Some(world.tick());
        }
        progress(world);
    });
    if let Some(tick) = differs_at {
        tracing::error!("the replayed world differs from the recorded one by tick {tick}; see `replay --verify`");
        start.snapshot_reason = Some(Reason::Repair);
    }

    match replayed {
        Ok(()) if has_stopped && lost_up_to.is_none() => {}
        Ok(()) => {
            let ticks = start.ticks_replayed;
            tracing::warn!("the last run did not stop cleanly; replayed {ticks} ticks, up to tick {end}");
            start.first_commands.push(skip(connection, lost_up_to)?);
        }
        // A gap that ends in a damaged snapshot leaves nothing better to go on from.
        Err(cause)
            if discard_journal
                || past.is_some()
                || matches!(cause, Break::Gap { .. }) && has_gap_after(connection, start.base_tick)? =>
        {
            if let Break::Failed { tick, .. } | Break::Panicked { tick } = cause {
                start.world = history.world_at(tick, &mut progress)?;
            }
            tracing::error!("{cause}; going on from tick {}, without the play up to tick {end}", start.world.tick());
            // What could not be replayed stays in the file, so the new line of history starts beyond it.
            start.world.apply(&skip(connection, lost_up_to)?)?;
            (start.snapshot_reason, start.ticks_replayed) = (Some(Reason::Gap), 0);
        }
        Err(cause) => {
            let remedy = match cause {
                Break::OtherRules { .. } | Break::Failed { .. } => {
                    format!("To get everything back, start and stop the earlier release ({}) once", printable(&release))
                }
                Break::Gap { .. } | Break::Damaged { .. } => "Restore a backup".to_owned(),
                Break::Panicked { tick } => format!(
                    "Mend the code that panics, or give --rollback-to {tick} or an earlier moment, with --paused to \
                     remove the cause before the world runs again"
                ),
            };
            let tick = start.world.tick();
            bail!(
                "{cause}. {remedy}, or give --discard-journal to go on from tick {tick} \
                 and lose the play up to tick {end}"
            );
        }
    }
    if let Some(past) = past {
        let (to, zone) = (past.tick(), rollback_to.map(Moment::zone_note).unwrap_or_default());
        tracing::warn!("rolling back to tick {to}{zone}; `rollback {}` undoes this", start.world.tick());
        start.world.history_mut().push(HistoryEvent::new("command", format!("start: --rollback-to (to tick {to})")));
        start.first_commands.push(Command::Rollback { snapshot: past.snapshot().encode().into() });
    }
    Ok(start)
}

/// Whether the last start was given this moment too, and the tick that rolled back has reached the journal.
fn has_rolled_back(connection: &Connection, moment: Moment, end: u64) -> anyhow::Result<bool> {
    let Some((_, record)) = records::read(connection, ROLLBACK_RECORD.0)?.pop() else { return Ok(false) };
    let record = String::from_utf8(record)?;
    let (tick, given) = record.split_once(' ').unwrap_or_default();
    Ok(given == moment.canonical() && tick.parse().is_ok_and(|tick: u64| tick < end))
}

/// Whether a server knew of a gap after that tick, and ended it with a snapshot.
fn has_gap_after(connection: &Connection, tick: u64) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM snapshots WHERE tick > ? AND reason = ?")?.exists((tick, Reason::Gap.name()))
}

/// Goes past every tick and entity id that clients may have seen since the file was last written.
fn skip(connection: &Connection, lost_up_to: Option<u64>) -> rusqlite::Result<Command> {
    let query = "SELECT max(tick), max(last_id), max(time_ms) FROM (
        SELECT tick, last_id, time_ms FROM last_run
        UNION ALL SELECT tick, last_id, time_ms FROM snapshots WHERE tick = (SELECT max(tick) FROM snapshots)
        UNION ALL SELECT end_tick, last_id, time_ms FROM journal WHERE end_tick = (SELECT max(end_tick) FROM journal))";
    let (tick, last_id, time_ms): (u64, u64, u64) = connection.query_row(query, [], |row| row.try_into())?;
    let tick = tick.max(lost_up_to.unwrap_or(0).min(tick + SKIPPED_TICKS_MAX));
    let unrecorded = Duration::from_millis(moment::now_ms().saturating_sub(time_ms));
    let ticks = SKIPPED_TICKS_MIN + moment::ticks_in(unrecorded).min(SKIPPED_TICKS_MAX);
    Ok(Command::Skip { tick: tick + ticks, last_id: last_id + SKIPPED_IDS_MIN + ticks * SKIPPED_IDS_PER_TICK })
}
