//! What was promised to users of the release still holds. These tests need its binaries, so `.ci/released` runs them.

mod playing;
mod saves;
mod surface;

use coldflame_tests::{Build, Process, Server, Signal, eventually};
use serde_json::Value;

/// Bots that play until they are stopped.
struct Swarm(Process);

impl Swarm {
    const BOTS: u64 = 8;

    fn join(server: &Server, build: Build) -> Self {
        let players = server.status()["players"].as_u64().unwrap();
        let line = format!("swarm --clients {} --for 10m --json", Self::BOTS);
        let swarm = Process::start(&mut server.stub_of(build, &line));
        eventually("the bots to join", || (server.status()["players"] == players + Self::BOTS).then_some(()));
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

fn let_ticks_pass(server: &Server, ticks: u64) {
    let tick = || server.status()["tick"].as_u64().unwrap();
    let end = tick() + ticks;
    eventually("ticks to pass", || (tick() >= end).then_some(()));
}
