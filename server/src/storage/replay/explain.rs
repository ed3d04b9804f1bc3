//! Runs one tick again, with the calls that failed in it, to show why they did.

use std::io::Write;

use anyhow::Context;
use coldflame_sim::World;
use coldflame_sim::text::printable;
use coldflame_sim::{Fault, LogLine, Playback};
use rusqlite::Connection;
use serde_json::json;

use crate::storage::batch::StoredBatch;

/// Writes what mods and mechanics log in the tick that `world` is about to run, and their faults.
pub(super) fn explain(
    connection: &Connection,
    mut world: World,
    json: bool,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let (tick, rows) = (world.tick(), StoredBatch::read_after(connection, world.tick())?);
    let row = rows.first().filter(|row| row.batch.first_tick <= tick);
    let entries = row.with_context(|| format!("the journal has a gap at tick {tick}"))?.decode(world.program())?;
    world.set_playback(Playback::Explain);
    for command in entries.into_iter().filter(|(at, _)| *at == tick).flat_map(|(_, commands)| commands) {
        world.apply(&command).with_context(|| format!("the journal's `{command}` fails when replayed"))?;
    }
    let changes = world.advance();
    if json {
        let line = |line: &LogLine| json!({ "mod": line.mechanic, "text": line.text });
        let fault = |fault: &Fault| json!({ "mod": fault.mechanic, "in": fault.what, "error": fault.message });
        let (log, faults) = (changes.lines.iter().map(line), changes.faults.iter().map(fault));
        let report = json!({ "tick": tick, "log": Vec::from_iter(log), "faults": Vec::from_iter(faults) });
        return Ok(writeln!(out, "{report}")?);
    }
    let count = changes.faults.len();
    writeln!(out, "tick {tick}: {count} {}", if count == 1 { "fault" } else { "faults" })?;
    for LogLine { mechanic, text, .. } in &changes.lines {
        writeln!(out, "{mechanic} logs: {}", printable(text))?;
    }
    for fault in &changes.faults {
        writeln!(out)?;
        fault.to_string().lines().try_for_each(|line| writeln!(out, "{}", printable(&line.replace('\t', "    "))))?;
    }
    Ok(())
}
