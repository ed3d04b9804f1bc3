//! Which build of the programs a test runs.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

/// Today's `coldflame` binary with these arguments.
pub fn coldflame(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    Build::Today.command("coldflame", arguments)
}

/// Today's `coldflame-stub` binary with these arguments. Give it `--identity-dir`, as
/// [`Server::stub`](crate::Server::stub) does.
pub fn stub(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    Build::Today.command("coldflame-stub", arguments)
}

/// A set of binaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    /// Those beside the test in `target/`, or in `$TEST_BIN_DIR`.
    Today,
    /// Those in `$RELEASED_BIN_DIR`, which `.ci/released` builds.
    Released,
}

impl Build {
    /// The binary of that name with these arguments.
    pub fn command(self, name: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let folder = self.folder();
        let missing = |_| panic!("no {name} in {folder:?}: run `cargo test --workspace --no-run`");
        let mut command = Command::new(folder.join(name).canonicalize().unwrap_or_else(missing));
        // Whatever the test's own surroundings are, a child takes no settings from them and reports to nothing in them.
        let is_inherited = |key: &str| {
            ["COLDFLAME_", "AGONES_", "NOTIFY_", "WATCHDOG_", "RUST_LOG"].iter().any(|start| key.starts_with(start))
        };
        for (key, _) in std::env::vars_os().filter(|(key, _)| key.to_str().is_some_and(is_inherited)) {
            command.env_remove(key);
        }
        command.args(arguments);
        command
    }

    fn folder(self) -> PathBuf {
        let beside_test = || Some(std::env::current_exe().ok()?.parent()?.parent()?.to_owned());
        match self {
            Self::Today => std::env::var_os("TEST_BIN_DIR").map(PathBuf::from).or_else(beside_test).unwrap_or_default(),
            Self::Released => std::env::var_os("RELEASED_BIN_DIR").expect("run this test with .ci/released").into(),
        }
    }
}
