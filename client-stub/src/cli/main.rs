//! The `coldflame-stub` command: a headless client, and a swarm of them.

mod added;
mod args;
mod deed;
mod describe;
mod journey;
mod narrate;
mod order;
mod output;
mod play;
mod swarm;
mod target;
mod watch;
mod windows;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use tracing_subscriber::EnvFilter;

use args::{Cli, Command};

/// The server's, so that a swarm on one core can load a server on another.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "coldflame_stub=warn".into());
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr).init();
    run(command).unwrap_or_else(|error| {
        // Whoever closed the pipe has read all that they wanted.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        output::note(&format!("error: {error:#}"));
        let is_misuse = matches!(error.downcast_ref(), Some(coldflame_stub::Error::Invalid(_)));
        ExitCode::from(if is_misuse { 2 } else { 1 })
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Watch(args) => beside_a_worker(watch::watch(args)),
        Command::Play(args) => beside_a_worker(play::play(args)),
        Command::Dump(args) => beside_a_worker(watch::dump(args)),
        Command::Swarm(args) => swarm::main(*args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "coldflame-stub", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// The connection runs on the worker, so it lives on while this thread waits for a slow reader of its output.
fn beside_a_worker(command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let result = runtime.block_on(command);
    runtime.shutdown_background();
    result
}

/// Ends on Ctrl-C or SIGTERM.
async fn interrupted() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        tokio::select! {
            Ok(()) = tokio::signal::ctrl_c() => return,
            _ = terminate.recv() => return,
        }
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
