//! Rebuilds past worlds from a snapshot and the journal after it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use anyhow::{Context, bail};
use coldflame_sim::Playback;
use coldflame_sim::{Callbacks, Command, CommandError, LoadError, RULES_VERSION, World};
use rusqlite::Connection;

use super::batch::StoredBatch;
use super::limits::PROGRESS_INTERVAL;
use super::{assets, snapshots};

/// Why a replay cannot go on. The world is left at the last tick that it finished, unless one failed or panicked.
#[derive(Debug, thiserror::Error)]
pub(super) enum Break {
    #[error("the journal has a gap from tick {from} to tick {to}")]
    Gap { from: u64, to: u64 },
    #[error(
        "the journal from tick {tick} was recorded under version {rules} of the rules, \
         and this release has version {RULES_VERSION}"
    )]
    OtherRules { tick: u64, rules: u32 },
    #[error("the journal is damaged at tick {tick}: {why:#}")]
    Damaged { tick: u64, why: anyhow::Error },
    #[error("the journal's `{command}` at tick {tick} fails when replayed: {error}")]
    Failed { tick: u64, command: String, error: CommandError },
    #[error("replaying tick {tick} panics")]
    Panicked { tick: u64 },
}

/// The newest good snapshot up to some tick.
pub(super) struct Base {
    pub(super) world: World,
    /// Whether a newer one was damaged.
    pub(super) is_fallback: bool,
}

/// What a file knows of the past.
pub(super) struct History<'a> {
    connection: &'a Connection,
    callbacks: &'a Callbacks,
}

impl<'a> History<'a> {
    pub(super) fn new(connection: &'a Connection, callbacks: &'a Callbacks) -> Self {
        Self { connection, callbacks }
    }

    /// The first and the last tick that it holds.
    pub(super) fn span(&self) -> anyhow::Result<(u64, u64)> {
        span(self.connection)
    }

    pub(super) fn base(&self, tick: u64) -> anyhow::Result<Base> {
        let mut query = self.connection.prepare("SELECT tick FROM snapshots WHERE tick <= ? ORDER BY tick DESC")?;
        let mut ticks = query.query_map([tick], |row| row.get(0))?.collect::<Result<Vec<u64>, _>>()?;
        ticks.extend(super::labels::is_kept(self.connection, tick)?.then_some(tick));
        if ticks.is_empty() {
            bail!("tick {tick} is no longer kept; history starts at tick {}", self.span()?.0);
        }
        for (index, tick) in ticks.into_iter().enumerate() {
            match snapshots::load(self.connection, tick, self.callbacks) {
                Ok(world) => return Ok(Base { world, is_fallback: index > 0 }),
                Err(LoadError::Damaged(why)) => {
                    tracing::error!("the snapshot of tick {tick} is damaged ({why}); falling back to the one before");
                }
                // An older snapshot would not help, and would hide the real trouble.
                Err(error) => return Err(error).context(format!("the snapshot of tick {tick} cannot be loaded")),
            }
        }
        bail!("every snapshot up to tick {tick} is damaged; restore a backup, or try `coldflame salvage`")
    }

    /// The world at `tick`, or at the tick before if a recovery skipped that one.
    pub(super) fn world_at(&self, tick: u64, progress: &mut dyn FnMut(&World)) -> anyhow::Result<World> {
        let mut world = self.base(tick)?.world;
        self.replay(&mut world, tick, progress)
            .with_context(|| format!("tick {tick} cannot be rebuilt, though a snapshot's own tick needs no journal"))?;
        Ok(world)
    }

    /// Runs the journal on `world` up to `target`, calling `after_tick` with each world on the way.
    pub(super) fn replay(
        &self,
        world: &mut World,
        target: u64,
        after_tick: &mut dyn FnMut(&World),
    ) -> Result<(), Break> {
        self.replay_watched(world, target, &mut |world| after_tick(world))
    }

    /// As [`Self::replay`], for a caller that takes the steps which the world notes.
    pub(super) fn replay_watched(
        &self,
        world: &mut World,
        target: u64,
        after_tick: &mut dyn FnMut(&mut World),
    ) -> Result<(), Break> {
        world.set_playback(Playback::Replay);
        assets::read(self.connection, world.tick(), target, world.program().assets())
            .map_err(|error| Break::Damaged { tick: world.tick(), why: error.into() })?;
        while world.tick() < target {
            let tick = world.tick();
            let rows = StoredBatch::read_after(self.connection, tick)
                .map_err(|error| Break::Damaged { tick, why: error.into() })?;
            if rows.is_empty() {
                return Err(Break::Gap { from: tick, to: target });
            }
            for row in rows {
                let mut tick = world.tick();
                let mut after_tick = |world: &mut World| {
                    tick = world.tick();
                    after_tick(world);
                };
                catch_unwind(AssertUnwindSafe(|| replay_batch(&row, world, target, &mut after_tick)))
                    .map_err(|_| Break::Panicked { tick })??;
                if world.tick() < row.batch.end_tick || world.tick() == target {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// The first and the last tick that the file holds.
pub(super) fn span(connection: &Connection) -> anyhow::Result<(u64, u64)> {
    let query = "SELECT (SELECT min(tick) FROM snapshots), (SELECT max(tick) FROM snapshots),
                        (SELECT max(end_tick) FROM journal)";
    let (first, last, end): (Option<u64>, Option<u64>, Option<u64>) =
        connection.query_row(query, [], |row| row.try_into())?;
    first.zip(last.max(end)).context("it is damaged (it has no snapshot); restore a backup, or try `coldflame salvage`")
}

fn replay_batch(
    row: &StoredBatch,
    world: &mut World,
    target: u64,
    after_tick: &mut dyn FnMut(&mut World),
) -> Result<(), Break> {
    let (batch, start) = (&row.batch, world.tick());
    if row.is_intact() && batch.first_tick > start {
        return Err(Break::Gap { from: start, to: batch.first_tick });
    }
    if row.rules != RULES_VERSION {
        return Err(Break::OtherRules { tick: start, rules: row.rules });
    }
    let entries = row.decode(world.program()).map_err(|why| Break::Damaged { tick: start, why })?;
    let mut entries = entries.into_iter().skip_while(|(tick, _)| *tick < start).peekable();
    for _ in 0..batch.ticks_run {
        let tick = world.tick();
        let commands = entries.next_if(|(next, _)| *next == tick).map(|(_, commands)| commands).unwrap_or_default();
        let overshoots = |command: &Command| matches!(command, Command::Skip { tick, .. } if *tick >= target);
        if tick >= target.min(batch.end_tick) || commands.iter().any(overshoots) {
            return Ok(());
        }
        for command in commands {
            world.apply(&command).map_err(|error| Break::Failed { tick, command: command.to_string(), error })?;
        }
        world.advance();
        after_tick(world);
    }
    if world.tick() == batch.end_tick {
        return Ok(());
    }
    Err(Break::Damaged { tick: start, why: anyhow::anyhow!("its ticks do not add up") })
}

/// Says in the log how far a replay has come, if it takes long.
pub(super) fn log_progress(target: u64) -> impl FnMut(&World) {
    let mut last = Instant::now();
    move |world| {
        if last.elapsed() >= PROGRESS_INTERVAL {
            last = Instant::now();
            tracing::info!("replaying the journal: at tick {} of {target}", world.tick());
        }
    }
}
