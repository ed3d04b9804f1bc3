//! Console commands from standard input.

use std::io::{self, stdin};
use std::sync::mpsc;
use std::time::Duration;

use crate::limits::{COMMANDS_PER_REQUEST_MAX, LINE_BYTES_MAX};
use crate::settings::files::lines_of;

/// A batch is complete once no further line has come for this long.
const BATCH_GAP: Duration = Duration::from_millis(5);

/// Lines that come together stay together, so that they share a tick and a wait for the disk.
pub(super) fn batches() -> impl Iterator<Item = io::Result<Vec<String>>> {
    let (sender, lines) = mpsc::sync_channel(COMMANDS_PER_REQUEST_MAX);
    std::thread::spawn(move || {
        // Of a line over the limit, just enough is kept for the console to refuse it.
        lines_of(stdin(), LINE_BYTES_MAX + 1).try_for_each(|line| sender.send(line)).ok();
    });
    std::iter::from_fn(move || {
        let more = std::iter::from_fn(|| lines.recv_timeout(BATCH_GAP).ok());
        Some([lines.recv().ok()?].into_iter().chain(more).take(COMMANDS_PER_REQUEST_MAX).collect())
    })
}
