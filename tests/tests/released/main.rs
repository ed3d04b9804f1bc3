//! What was promised to users of a release still holds.
//!
//! Most of these tests need the latest release's binaries, so they are ignored unless `.ci/released` runs them. To run
//! them again without its build:
//!
//!     RELEASED_BIN_DIR=target/released/debug cargo test --workspace --test released -- --ignored

mod fixtures;
mod luau;
mod oracle;
mod playing;
mod recording;
mod saves;

use std::path::Path;
use std::process::Command;

use coldflame_tests::{Build, Process, Server, Setup, Signal, eventually, repository_folder, run};
use serde_json::{Value, json};

/// The latest release's commit.
const RELEASE: &str = include_str!("../../../.ci/release").trim_ascii();

/// Bots that play until they are stopped.
struct Swarm(Process);

impl Swarm {
    const BOTS: u64 = 8;

    fn join(server: &Server, build: Build) -> Self {
        Self::join_with(server, build, "")
    }

    fn join_with(server: &Server, build: Build, flags: &str) -> Self {
        let line = format!("swarm --clients {} --for 10m --json {flags}", Self::BOTS);
        let swarm = Process::start(&mut server.stub_of(build, &line));
        eventually("the bots to join", || {
            let players = server.ctl_json("players");
            let bots = players.as_array().unwrap().iter().filter(|each| each["name"].to_string().contains("bot-"));
            (bots.count() as u64 == Self::BOTS).then_some(())
        });
        Self(swarm)
    }

    /// Checks that all went well, and gives the report.
    #[track_caller]
    fn stop(mut self) -> Value {
        self.0.signal(Signal::TERM);
        let report: Value = self.0.finish().success().lines().last().unwrap().parse().unwrap();
        assert_eq!([&report["joined"], &report["dropped"], &report["divergences"]], [Self::BOTS, 0, 0], "{report}");
        assert!(report["checksums_verified"].as_u64() >= Some(Self::BOTS), "{report}");
        report
    }
}

fn tick_of(server: &Server) -> u64 {
    server.status()["tick"].as_u64().unwrap()
}

fn let_ticks_pass(server: &Server, ticks: u64) {
    let end = tick_of(server) + ticks;
    eventually("ticks to pass", || (tick_of(server) >= end).then_some(()));
}

/// Checks that all of a world's history replays, and gives the report.
#[track_caller]
fn verify(setup: &Setup) -> Value {
    let report = setup.run("replay --verify --json").json();
    assert_eq!([&report["faults"], &report["skipped"]], [&json!([]); 2], "{report}");
    report
}

/// A file of the release, from the repository's history.
fn released_file(path: &str) -> String {
    git(&["show", &format!("{RELEASE}:{path}")])
}

fn git(arguments: &[&str]) -> String {
    run(Command::new("git").args(arguments).current_dir(repository_folder("")), "").success()
}

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            write(&to.join(path.strip_prefix(from).unwrap()), std::fs::read(&path).unwrap());
        }
    }
}
