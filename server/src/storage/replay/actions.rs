//! Lists who did what. It only reads the journal, so the rules that it was recorded under do not matter.

use std::io::Write;
use std::ops::Range;

use anyhow::Context;
use coldflame_protocol::{EntityId, TICKS_PER_SECOND};
use coldflame_sim::text::printable;
use coldflame_sim::{Command, Mechanics, Target};
use rusqlite::Connection;
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::storage::batch::StoredBatch;
use crate::storage::{moment, records};

type Names = FxHashMap<EntityId, String>;

/// Writes a line for each command in `ticks`.
pub(super) fn list(
    connection: &Connection,
    mechanics: &Mechanics,
    ticks: Range<u64>,
    json: bool,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let names: Names = records::read(connection, records::CHARACTERS)?
        .into_iter()
        .filter_map(|(id, name)| Some((EntityId(id.parse().ok()?), String::from_utf8(name).ok()?)))
        .collect();
    let mut reached = ticks.start;
    while reached < ticks.end {
        let rows = StoredBatch::read_after(connection, reached)?;
        if rows.is_empty() {
            eprintln!("the journal has a gap from tick {reached} to tick {}", ticks.end);
            break;
        }
        for row in rows {
            let (batch, entries) = (&row.batch, row.decode(mechanics));
            let entries = entries.with_context(|| format!("the journal is damaged at tick {reached}"))?;
            if batch.first_tick > reached {
                eprintln!("the journal has a gap from tick {reached} to tick {}", batch.first_tick);
            }
            for (tick, commands) in entries.into_iter().filter(|(tick, _)| ticks.contains(tick)) {
                let ticks_before_end = batch.end_tick.saturating_sub(tick).min(batch.ticks_run);
                let before_end_ms = ticks_before_end.saturating_mul(1000) / u64::from(TICKS_PER_SECOND);
                let time = moment::format_time(batch.time_ms.saturating_sub(before_end_ms));
                for command in commands {
                    let player = player_of(&command, &names);
                    let command = with_names(command, &names).to_string();
                    if json {
                        writeln!(
                            out,
                            "{}",
                            json!({ "tick": tick, "time": time, "player": player, "command": command })
                        )?;
                    } else {
                        let who = printable(player.as_deref().unwrap_or("(server)"));
                        writeln!(out, "{tick:>9} {time} {who:<16} {command}")?;
                    }
                }
            }
            reached = batch.end_tick;
            if reached >= ticks.end {
                break;
            }
        }
    }
    Ok(())
}

/// A client's action names its player by id. What names one in words was typed at the console.
fn player_of(command: &Command, names: &Names) -> Option<String> {
    match (command, command.actor()) {
        (Command::Join { name, .. } | Command::Leave { name }, _) => Some(name.clone()),
        (_, Some(Target::Id(id))) => Some(names.get(id).cloned().unwrap_or_else(|| id.to_string())),
        _ => None,
    }
}

fn with_names(mut command: Command, names: &Names) -> Command {
    let name = |target: &mut Target| {
        if let Target::Id(id) = target
            && let Some(name) = names.get(id)
        {
            *target = name.as_str().into();
        }
    };
    match &mut command {
        Command::Walk { player, .. } | Command::Chat { player, .. } => name(player),
        Command::Act { player, target, .. } => [player].into_iter().chain(target).for_each(name),
        _ => {}
    }
    command
}
