//! `coldflame mod`, and what else a mod's author needs of the process.

mod check_map;
mod new;
mod test;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use coldflame_script::{Clocks, Luau};
use rustix::time::{ClockId, clock_gettime};

pub(super) use self::check_map::check_map;
pub(super) use self::watch::{Look, reload_on_save};
use crate::settings::Sources;

#[derive(clap::Subcommand)]
pub(super) enum Task {
    /// Make a small working mod, with a test, a settings file and an editor's types
    New {
        /// The folder to make, whose last part names the mod
        name: PathBuf,
        /// Copy this map of Tiled's with all that it needs, and make a mod in which one walks on it
        #[arg(long, value_name = "FILE")]
        map: Option<PathBuf>,
    },
    /// Run a mod's tests/*.scenario: check each one's `expect` lines, and compare it with its .trace
    Test {
        /// The mod's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Write the traces anew
        #[arg(long)]
        write: bool,
        /// Take rules, content files, mods' settings and the mods that it needs from this settings file [default: the
        /// mod's own coldflame.toml]
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
}

impl Task {
    pub(super) fn perform(self, sources: Sources) -> anyhow::Result<ExitCode> {
        match self {
            Self::New { name, map } => new::make(&name, map.as_deref()).map(|()| ExitCode::SUCCESS),
            Self::Test { dir, write, config } => test::run(&dir, write, Sources { file: config, ..sources }),
        }
    }
}

/// Runs mods, and times them by this machine's clocks.
pub(super) fn loader() -> Luau {
    fn read(clock: ClockId) -> Duration {
        clock_gettime(clock).try_into().unwrap_or_default()
    }
    Luau::with_clocks(Clocks::new(|| read(ClockId::Monotonic), || read(ClockId::ThreadCPUTime)))
}
