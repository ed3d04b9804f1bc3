//! The harness of the end-to-end tests: the real binaries, on loopback, on free ports, in temporary folders.
//!
//! ```no_run
//! use coldflame_protocol::Action;
//! use coldflame_tests::Setup;
//!
//! let server = Setup::empty_world().start();
//! let mut ann = server.join("ann");
//! server.ctl("spawn torch vault_torch 1 0");
//! let torch = ann.wait_for_prefab("vault_torch");
//! assert_eq!(ann.act(Action::Use(torch)), Ok(None));
//! ```
//!
//! Every wait is for a condition, and panics at the [`DEADLINE`]. A process is killed when its handle is dropped, and
//! prints its last lines if the test is failing.
//!
//! The binaries are those beside the test in `target/`, or in `$TEST_BIN_DIR`. `cargo test --workspace` builds them;
//! before running one test file alone, run `cargo test --workspace --no-run`.

mod binaries;
#[cfg(target_os = "linux")]
mod maps;
mod memory;
mod mods;
mod namespace;
mod player;
mod postgres;
mod process;
mod ring;
mod server;
mod skirmish;

use std::time::{Duration, Instant};

pub use binaries::{Build, coldflame, stub};
#[cfg(target_os = "linux")]
pub use maps::{busy_map, map_world};
pub use memory::Memory;
pub use mods::{repository_folder, survival_mod, survival_world, with_luau};
pub use namespace::Namespace;
pub use player::Player;
pub use postgres::Postgres;
pub use process::{Finished, Process, run};
pub use ring::Journeys;
pub use rustix::process::Signal;
pub use server::{Server, Setup};
pub use skirmish::Skirmish;

/// How long any one wait may take. Only a failing test gets there, so it allows for a very busy machine.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// Asks again and again until there is an answer, for what sends no word when it changes.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let (start, mut pause) = (Instant::now(), Duration::from_millis(1));
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(100));
    }
}
