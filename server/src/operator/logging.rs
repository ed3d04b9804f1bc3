//! Logs on standard error, as text or JSON, written by a thread of their own.

use std::io::{IsTerminal, Write};

use parking_lot::Mutex;
use tracing::Level;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::limits::LOG_LINES_MAX;
use crate::settings::{Log, LogFormat, LogLevel};

type Printer = Box<dyn FnMut(String) + Send>;

/// While the console has a prompt on the terminal, lines go through this so that they appear above it.
static ABOVE_THE_PROMPT: Mutex<Option<Printer>> = Mutex::new(None);

pub(crate) fn divert(printer: Option<Printer>) {
    *ABOVE_THE_PROMPT.lock() = printer;
}

struct Output;

impl Write for Output {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        match ABOVE_THE_PROMPT.lock().as_mut() {
            Some(print) => print(String::from_utf8_lossy(line).into_owned()),
            None => std::io::stderr().write_all(line)?,
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Dropping the guard writes out what is still waiting.
pub(crate) fn start(settings: &Log) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(LOG_LINES_MAX).thread_name("log").finish(Output);
    let level = match settings.level {
        LogLevel::Error => Level::ERROR,
        LogLevel::Warn => Level::WARN,
        LogLevel::Info => Level::INFO,
        LogLevel::Debug => Level::DEBUG,
    };
    // Libraries warn of what any stranger's packet can cause, in words that the stranger partly chooses.
    let filter = Targets::new().with_default(Level::ERROR).with_target("coldflame", level);
    let (registry, lines) =
        (tracing_subscriber::registry().with(filter), tracing_subscriber::fmt::layer().with_writer(writer));
    let is_coloured = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    // A program that embeds the server may have a subscriber of its own.
    match settings.format {
        LogFormat::Text => registry.with(lines.with_target(false).with_ansi(is_coloured)).try_init().ok(),
        LogFormat::Json => registry.with(lines.json().flatten_event(true)).try_init().ok(),
    };
    guard
}
