//! Which events have been rolled back. It is worked out from the operators' commands, as a later one can undo an earlier.

use std::ops::Range;

use rusqlite::Connection;

use super::search::{Filter, Query};
use super::{StoredEvent, first_id_from, next_id};

/// What was said has been heard, and connections and journeys stay as they are.
const LASTING_KINDS: &[&str] = &["chat", "linked-chat", "announcement", "join", "leave", "travel"];

/// A stretch of play that the present world does not come from.
pub(super) struct Undone {
    pub(super) ticks: Range<u64>,
    ids: Range<u64>,
}

/// Those that end after the event of this id, newest first.
pub(super) fn undone_after(connection: &Connection, id: u64) -> rusqlite::Result<Vec<Undone>> {
    let commands = Query::new(connection, &Filter { kinds: vec!["command".into()], ..Filter::default() });
    let (mut ids, mut undone) = (id..next_id(connection)?, Vec::new());
    while let Some(block) = commands.take_block(&mut ids, true)? {
        let events = commands.events(block)?;
        if let Some((rollback, to)) = events.iter().rev().find_map(|event| Some((event, goes_back_to(event)?))) {
            let first = first_id_from(connection, "tick", to)?.min(rollback.id);
            undone.push(Undone { ticks: to..rollback.tick, ids: first..rollback.id });
            // Rollbacks within that stretch are undone with it.
            ids = id..first.max(id);
        }
    }
    Ok(undone)
}

/// Sets `rolled_back` in events that are in order.
pub(super) fn mark(connection: &Connection, events: &mut [StoredEvent]) -> rusqlite::Result<()> {
    let Some(oldest) = events.first() else { return Ok(()) };
    let undone = undone_after(connection, oldest.id)?;
    for event in events {
        event.rolled_back = can_be_undone(event) && undone.iter().any(|stretch| stretch.ids.contains(&event.id));
    }
    Ok(())
}

/// A command with no place, such as a ban, may not be about the world at all.
fn can_be_undone(event: &StoredEvent) -> bool {
    match &*event.what {
        "command" => event.x.is_some() || goes_back_to(event).is_some(),
        kind => !LASTING_KINDS.contains(&kind),
    }
}

/// Reads a command's text, such as `ctl: rollback 5m (to tick 900)`. A reset leaves nothing of the past.
fn goes_back_to(command: &StoredEvent) -> Option<u64> {
    let (_caller, line) = command.text.split_once(": ")?;
    match line.split_whitespace().next()? {
        "rollback" | "--rollback-to" => line.strip_suffix(')')?.rsplit_once(" (to tick ")?.1.parse().ok(),
        "reset" => Some(0),
        _ => None,
    }
}
