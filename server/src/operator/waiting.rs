//! Shows how far the server has come while `ctl` waits for it.

use std::io::{Write, stderr};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use coldflame_sim::text::printable;
use indicatif::{ProgressBar, ProgressFinish};

use crate::storage::Progress;

/// Most commands are done before the first look.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// On a terminal that is a spinner, and elsewhere a line on standard error whenever there is news.
pub(super) fn show_while<T>(wait: impl FnOnce() -> T, ask: impl Fn() -> Option<Vec<Progress>> + Send) -> T {
    let spinner =
        ProgressBar::new_spinner().with_message("waiting for the server").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(250));
    let (waiting, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(LOOK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let tasks = ask().into_iter().flatten().map(|task| format!("{}: {}%", task.what, task.percent));
                let line = printable(&Vec::from_iter(tasks).join("; "));
                if !line.is_empty() && line != spinner.message() {
                    spinner.is_hidden().then(|| writeln!(stderr(), "{line}"));
                    spinner.set_message(line);
                }
            }
        });
        let _until_it_has_ended = waiting;
        wait()
    })
}
