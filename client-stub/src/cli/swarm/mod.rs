//! The `swarm` command: many bots, and what they measured.

mod args;
mod html;
mod limit;
mod member;
mod plot;
mod report;
mod run;
mod scrape;
mod sightings;
mod stay;
mod table;
mod tally;
mod threshold;

use std::fs::File;
use std::io::Write;
use std::num::NonZero;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap::error::ErrorKind;
use tokio::runtime::Builder;
use tokio::sync::watch;

pub use args::SwarmArgs;
use run::{Plan, Swarm};
use scrape::Scrape;

use crate::args::Cli;
use crate::{interrupted, output};

const DEFAULT_DURATION: Duration = Duration::from_secs(60);

pub fn main(args: SwarmArgs) -> Result<ExitCode> {
    let duration = args.duration.unwrap_or(DEFAULT_DURATION);
    let misuse = |problem| Cli::command().error(ErrorKind::ValueValidation, problem).exit();
    if duration.is_zero() {
        misuse("--for must be more than 0");
    } else if !args.find_limit && args.ramp.is_some_and(|ramp| ramp >= duration) {
        misuse("--ramp must be shorter than --for, which includes it");
    } else if args.warm_up.is_some_and(|warm_up| warm_up >= duration) {
        misuse("--warm-up must be shorter than --for, which includes it");
    }
    allow_sockets(if args.find_limit { args.max_clients } else { args.clients });
    // Better to learn of a bad path now than after an hour's run.
    let cannot_write = || format!("cannot write {}", args.report.clone().unwrap_or_default().display());
    let page = args.report.as_ref().map(File::create).transpose().with_context(cannot_write)?;

    let threads =
        args.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get), usize::from);
    let mut builder = if threads == 1 { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    let runtime = builder.worker_threads(threads).max_blocking_threads(4).enable_all().build()?;
    let (interrupt, is_interrupted) = watch::channel(false);
    runtime.spawn(async move {
        interrupted().await;
        interrupt.send_replace(true);
    });
    let swarm = Swarm::new(&args, is_interrupted)?;
    args.metrics.clone().map(|url| runtime.block_on(Scrape::of(url))).transpose()?;
    let report = if args.find_limit {
        runtime.block_on(limit::find(&swarm))
    } else {
        let ramp = args.ramp.unwrap_or(args.ramp_for(args.clients).min(duration / 2));
        runtime.block_on(swarm.run(
            Plan { clients: args.clients, ramp, warm_up: args.warm_up.unwrap_or_default(), duration },
            &args.thresholds,
        ))
    };
    runtime.shutdown_background();

    let written = page.map(|mut page| page.write_all(html::page(&report, &args).as_bytes()));
    let lines = if args.server.json { vec![serde_json::to_string(&report)?] } else { table::lines(&report) };
    let printed = lines.iter().try_for_each(|line| output::print(line));
    written.transpose().with_context(cannot_write)?;
    report.warnings().iter().for_each(|warning| output::note(&format!("warning: {warning}")));
    report.failures.iter().for_each(|failure| output::note(&format!("failed: {failure}")));
    // A closed pipe must not hide a failure.
    if report.passed { Ok(printed.map(|()| ExitCode::SUCCESS)?) } else { Ok(ExitCode::FAILURE) }
}

/// The usual limit of 1,024 open files is too low. A bot that is reconnecting has a socket for each attempt.
#[cfg(unix)]
fn allow_sockets(clients: u32) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let (Rlimit { current, maximum }, wanted) = (getrlimit(Resource::Nofile), u64::from(clients) * 16 + 256);
    let allowed = wanted.min(maximum.unwrap_or(u64::MAX));
    if current.is_some_and(|current| current < allowed) {
        let _checked_below = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum });
    }
    if let Some(files) = getrlimit(Resource::Nofile).current.filter(|&files| files < u64::from(clients) + 32) {
        output::note(&format!("warning: each bot needs a socket, and `ulimit -n` allows only {files}"));
    }
}

#[cfg(not(unix))]
fn allow_sockets(_clients: u32) {}
