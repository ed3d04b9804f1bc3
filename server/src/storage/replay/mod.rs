//! `coldflame replay`: looks into the past of a data folder, without changing it, even while a server runs.

mod actions;
mod explain;
mod verify;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use coldflame_sim::text::{Thousandths, printable};
use coldflame_sim::{Callbacks, World};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::history::{self, History};
use super::{Moment, database, folder};

/// What to show. With no option, it is the world as it was last saved.
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct ReplayArguments {
    /// Stop at this tick, or at a time before the end (90s) or of day (2030-01-31T18:00:00+01:00, or else in UTC) [default: the end]
    #[arg(long, value_name = "TICK")]
    pub to: Option<Moment>,
    /// List who did what from this tick or time on, instead of printing the world; with --verify, start there
    #[arg(long, value_name = "TICK")]
    pub from: Option<Moment>,
    /// Replay all that is kept, check each recorded hash, and name the first tick that differs
    #[arg(long)]
    pub verify: bool,
    /// Run this tick again, and show its faults with their tracebacks and what mods logged
    #[arg(long, value_name = "TICK", conflicts_with_all = ["to", "from", "verify"])]
    pub explain: Option<u64>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// Prints what was asked for on standard output. It exits with 1 if `--verify` finds a fault.
pub fn run(data_dir: &Path, arguments: &ReplayArguments, callbacks: Callbacks) -> anyhow::Result<ExitCode> {
    match write(data_dir, arguments, &callbacks, &mut BufWriter::new(io::stdout().lock())) {
        Ok(is_sound) => Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
        // `head` has seen enough.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => Err(error),
    }
}

/// [`run`] with any output. It gives `false` if `--verify` finds a fault.
pub fn write(
    data_dir: &Path,
    arguments: &ReplayArguments,
    callbacks: &Callbacks,
    out: &mut dyn Write,
) -> anyhow::Result<bool> {
    let file = if data_dir.is_file() { Some(data_dir.to_owned()) } else { folder::find_database(data_dir)? };
    let file = file.with_context(|| format!("there is no saved world in {}", data_dir.display()))?;
    let connection = database::open_to_read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let history = History::new(&connection, callbacks);
    let (first, end) = history.span()?;
    let to = arguments.to.map_or(Ok(end), |moment| moment.tick(&connection, end))?;
    let from = arguments.from.map(|moment| moment.tick_or_first(&connection, end)).transpose()?;
    ensure!(to >= first, "tick {to} is no longer kept; history starts at tick {first}");
    ensure!(from.is_none_or(|from| from <= to), "--from is after --to");

    for (flag, moment) in [("--from", arguments.from), ("--to", arguments.to)] {
        if let Some(time @ Moment::Time(_)) = moment {
            eprintln!("{flag} is a time{}", time.zone_note());
        }
    }

    let mut is_sound = true;
    if arguments.verify {
        let report = verify::verify(&connection, callbacks, from.unwrap_or(first), to)?;
        is_sound = report.is_sound();
        report.write(arguments.json, out)?;
    } else if let Some(tick) = arguments.explain {
        ensure!(tick < end, "tick {tick} has not been saved; history ends before tick {end}");
        let world = history.world_at(tick, &mut progress(tick))?;
        ensure!(world.tick() == tick, "tick {tick} was skipped after a crash");
        explain::explain(&connection, world, arguments.json, out)?;
    } else if let Some(from) = from {
        if from < first {
            eprintln!("history starts at tick {first}");
        }
        actions::list(&connection, callbacks, from.max(first)..to, arguments.json, out)?;
    } else {
        let world = history.world_at(to, &mut progress(to))?;
        write_world(&world, arguments.json, out)?;
    }
    out.flush()?;
    Ok(is_sound)
}

fn write_world(world: &World, json: bool, out: &mut dyn Write) -> io::Result<()> {
    if json {
        write!(out, "[")?;
        for (index, entity) in world.entities().enumerate() {
            write!(out, "{}{}", if index == 0 { "" } else { "," }, world.summary(entity))?;
        }
        return writeln!(out, "]");
    }
    writeln!(out, "tick {}: {} entities, hash {:016x}", world.tick(), world.entity_count(), world.hash())?;
    for entity in world.entities() {
        let (id, prefab, at) = (entity.id().0, world.prefab_name(entity), entity.position());
        let place = format!("{} {}", Thousandths(at.x.into()), Thousandths(at.z.into()));
        let name = entity.player_name().or(entity.label()).unwrap_or("-");
        let tags = world.tags(entity).collect::<Vec<_>>().join(",");
        writeln!(out, "{}", printable(format!("{id:>8} {prefab:<24} {place:<20} {name:<16} {tags}").trim_end()))?;
    }
    Ok(())
}

/// Shows how far a replay has come: as a bar on a terminal, else in the log.
fn progress(target: u64) -> impl FnMut(&World) {
    let style = ProgressStyle::with_template("replaying {wide_bar} {percent}%, {eta} left");
    let bar = ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear);
    let (mut log, mut first) = (history::log_progress(target), None);
    move |world| {
        if bar.is_hidden() {
            return log(world);
        }
        let first = *first.get_or_insert_with(|| {
            bar.set_length(target.saturating_sub(world.tick()));
            world.tick()
        });
        bar.set_position(world.tick().saturating_sub(first));
    }
}
