//! A server process and its folders.

use std::fmt::Display;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use coldflame_stub::Options;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Build, Finished, Namespace, Player, Process, Signal, run};

/// How to start a server. It owns a temporary folder, which is the server's working folder; clones share it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    folder: Arc<TempDir>,
    build: Build,
    program: &'static str,
    listen: SocketAddr,
    namespace: Namespace,
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Setup {
    /// The default settings, with a fixed seed.
    pub fn default_world() -> Self {
        let folder = Arc::new(TempDir::with_prefix("coldflame-").expect("a temporary folder"));
        let listen = SocketAddr::from(([127, 0, 0, 1], 0));
        let (build, program) = (Build::Today, "coldflame");
        let (namespace, arguments, variables) = Default::default();
        Self { folder, build, program, listen, namespace, arguments, variables }.set("world.seed", 1)
    }

    /// The still and empty world of scenarios.
    pub fn empty_world() -> Self {
        Self::default_world().set("world.preset", "empty")
    }

    /// Takes the server, `ctl` and `replay` from this build.
    pub fn build(self, build: Build) -> Self {
        Self { build, ..self }
    }

    /// Runs a binary that embeds the server, in place of `coldflame`.
    pub fn program(self, program: &'static str) -> Self {
        Self { program, ..self }
    }

    /// Adds `--set KEY=VALUE`.
    pub fn set(self, key: &str, value: impl Display) -> Self {
        self.arguments(["--set", &format!("{key}={value}")])
    }

    /// Adds to the command line.
    pub fn arguments<const N: usize>(mut self, arguments: [&str; N]) -> Self {
        self.arguments.extend(arguments.map(str::to_owned));
        self
    }

    /// Adds to the environment.
    pub fn variable(mut self, key: &str, value: impl Display) -> Self {
        self.variables.push((key.to_owned(), value.to_string()));
        self
    }

    /// Serves the game on this address rather than on a free port.
    pub fn listen(self, listen: SocketAddr) -> Self {
        Self { listen, ..self }
    }

    /// Runs the server and `ctl` there.
    pub fn namespace(self, namespace: Namespace) -> Self {
        Self { namespace, ..self }
    }

    /// Writes a file in the working folder.
    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).expect("the folder can be written");
        self
    }

    /// Writes `coldflame.toml` and passes it as `--config`.
    pub fn config(self, text: &str) -> Self {
        self.file("coldflame.toml", text).arguments(["--config", "coldflame.toml"])
    }

    /// A path in the working folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The data folder, which the server makes.
    pub fn data_dir(&self) -> PathBuf {
        self.path("data")
    }

    /// Runs a command that works on the data folder, from a line such as `replay --verify`.
    #[track_caller]
    pub fn run(&self, line: &str) -> Finished {
        let mut command = self.build.command(self.program, line.split_whitespace());
        run(
            command.arg("--data-dir").arg(self.data_dir()).current_dir(self.folder.path()).envs(self.variables.clone()),
            "",
        )
    }

    /// The command line, for a test that does not wait for `ready`.
    pub fn command(&self) -> Command {
        let addresses = ["--listen", &self.listen.to_string(), "--http-listen", "127.0.0.1:0"];
        let mut command = self.namespace.enter(self.build.command(self.program, addresses));
        command.arg("--data-dir").arg(self.data_dir()).args(&self.arguments);
        command.current_dir(self.folder.path()).envs(self.variables.clone());
        command
    }

    /// Starts the server and waits until it serves.
    #[track_caller]
    pub fn start(&self) -> Server {
        self.try_start().unwrap_or_else(|ended| panic!("the server did not start: {}\n{}", ended.status, ended.stderr))
    }

    /// Starts the server, and gives what it left behind if it ends without having served.
    #[track_caller]
    pub fn try_start(&self) -> Result<Server, Finished> {
        let mut process = Process::start(&mut self.command());
        let Some(ready) = process.try_wait_for_line(|line| line.starts_with("ready ")) else {
            return Err(process.finish());
        };
        let field = |key: &str| {
            let value = ready.split(' ').find_map(|field| field.strip_prefix(key)?.strip_prefix('='));
            value.unwrap_or_else(|| panic!("no {key} in {ready:?}"))
        };
        let [game, http] = ["game", "http"].map(|key| field(key).parse().expect("an address"));
        Ok(Server { process, game, http, fingerprint: field("fingerprint").into(), setup: self.clone().listen(game) })
    }
}

/// A server that has said `ready`. Dropping it kills it.
#[derive(Debug)]
pub struct Server {
    /// Its process, which has its log.
    pub process: Process,
    /// Where it serves the game.
    pub game: SocketAddr,
    /// Where it serves HTTP.
    pub http: SocketAddr,
    /// The fingerprint in its `ready` line.
    pub fingerprint: String,
    /// What starts it again, on the same game port and folder.
    pub setup: Setup,
}

impl Server {
    /// `coldflame ctl` for this server, with these further arguments.
    pub fn ctl_command<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = self.setup.namespace.enter(self.setup.build.command("coldflame", ["ctl", "--data-dir"]));
        command.arg(self.setup.data_dir()).args(arguments).current_dir(self.setup.path(""));
        command
    }

    /// Runs one console command, each of its words an argument.
    #[track_caller]
    pub fn try_ctl(&self, line: &str) -> Finished {
        run(&mut self.ctl_command(line.split_whitespace()), "")
    }

    /// Runs one console command, which has to succeed, and gives what it printed.
    #[track_caller]
    pub fn ctl(&self, line: &str) -> String {
        self.try_ctl(line).success()
    }

    /// As [`ctl`](Self::ctl), with `--json`.
    #[track_caller]
    pub fn ctl_json(&self, line: &str) -> Value {
        self.try_ctl(&format!("--json {line}")).json()
    }

    /// Pipes console commands, one a line, which all have to succeed.
    #[track_caller]
    pub fn ctl_lines(&self, lines: &str) -> String {
        run(&mut self.ctl_command([]), lines).success()
    }

    /// What `ctl --json status` says.
    #[track_caller]
    pub fn status(&self) -> Value {
        self.ctl_json("status")
    }

    /// What `ctl --json entities` says.
    #[track_caller]
    pub fn entities(&self) -> Vec<Value> {
        serde_json::from_value(self.ctl_json("entities")).expect("an array")
    }

    /// Where this server's clients keep their keys.
    pub fn identity_dir(&self) -> PathBuf {
        self.setup.path("identities")
    }

    /// What a library client needs to join as `name`, with the server pinned.
    pub fn options(&self, name: &str) -> Options {
        let fingerprint = self.fingerprint.parse().expect("the ready line has a fingerprint");
        Options::new(self.game.to_string(), name).fingerprint(fingerprint).identity_dir(self.identity_dir())
    }

    /// The same over WebSocket.
    pub fn websocket_options(&self, name: &str) -> Options {
        Options::new(format!("http://{}/", self.http), name).identity_dir(self.identity_dir())
    }

    /// Joins with the client library. Async tests pass [`options`](Self::options) to the library themselves.
    #[track_caller]
    pub fn join(&self, name: &str) -> Player {
        Player::join(self.options(name))
    }

    /// `coldflame-stub VERB ADDRESS ...` for this server, pinned, from a line such as `dump --name ann`.
    pub fn stub(&self, line: &str) -> Command {
        self.stub_of(Build::Today, line)
    }

    /// As [`stub`](Self::stub), over WebSocket.
    pub fn websocket_stub(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Build::Today.command("coldflame-stub", words.next());
        command.arg(format!("ws://{}/ws", self.http)).args(words);
        command.arg("--identity-dir").arg(self.identity_dir()).current_dir(self.setup.path(""));
        command
    }

    /// As [`stub`](Self::stub), with the client of that build.
    pub fn stub_of(&self, build: Build, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = build.command("coldflame-stub", words.next());
        command.arg(self.game.to_string()).args(words).args(["--fingerprint", &self.fingerprint]);
        command.arg("--identity-dir").arg(self.identity_dir()).current_dir(self.setup.path(""));
        command
    }

    /// Sends SIGTERM and waits for the end.
    #[track_caller]
    pub fn terminate(&mut self) -> Finished {
        self.process.signal(Signal::TERM);
        self.process.finish()
    }

    /// Sends SIGKILL and waits for the end.
    #[track_caller]
    pub fn kill(&mut self) -> Finished {
        self.process.signal(Signal::KILL);
        self.process.finish()
    }

    /// Starts it again after [`terminate`](Self::terminate) or [`kill`](Self::kill).
    #[track_caller]
    pub fn restart(&mut self) {
        *self = self.setup.start();
    }
}
