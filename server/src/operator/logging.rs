//! Logs on standard error, as text or JSON, written by a thread of their own.

use std::io::{IsTerminal, Write};
use std::sync::LazyLock;

use parking_lot::Mutex;
use tracing::{Event, Level, Subscriber};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, format};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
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

/// What a line of standard error has to start with for systemd's journal to know its level; nothing anywhere else.
pub(crate) fn priority_prefix(level: Level) -> &'static str {
    // A child of a service inherits the variable, but perhaps not the stream.
    static IS_JOURNAL: LazyLock<bool> = LazyLock::new(|| {
        let stream = rustix::fs::fstat(std::io::stderr()).map(|stream| format!("{}:{}", stream.st_dev, stream.st_ino));
        stream.is_ok_and(|stream| std::env::var("JOURNAL_STREAM") == Ok(stream))
    });
    match level {
        _ if !*IS_JOURNAL => "",
        Level::ERROR => "<3>",
        Level::WARN => "<4>",
        Level::INFO => "<6>",
        _ => "<7>",
    }
}

struct WithPriority<F>(F);

impl<S, N, F> FormatEvent<S, N> for WithPriority<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: format::Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        line.write_str(priority_prefix(*event.metadata().level()))?;
        self.0.format_event(context, line, event)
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
        LogFormat::Text => registry
            .with(lines.with_target(false).with_ansi(is_coloured).map_event_format(WithPriority))
            .try_init()
            .ok(),
        LogFormat::Json => {
            registry.with(lines.json().flatten_event(true).map_event_format(WithPriority)).try_init().ok()
        }
    };
    guard
}
