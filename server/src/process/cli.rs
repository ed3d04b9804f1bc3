//! The command line.

use std::io::{BufWriter, ErrorKind, Write, stdout};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::{Args, CommandFactory, Parser, Subcommand};
use coldflame_sim::World;
use coldflame_sim::content::{Rules, Source};
use coldflame_sim::text::printable;

use crate::cluster::{Database, Fenced};
use crate::operator::{ctl, logging};
use crate::process::builder::Builder;
use crate::process::world::Opening;
use crate::process::{daemon, modding, scenario};
use crate::settings::{COMMENTED_DEFAULTS, ContentText, Settings, Sources};
use crate::storage;
use crate::storage::replay::{self, ReplayArguments};

/// Where the Debian package's service keeps its world, so that `sudo coldflame ctl` needs no option.
const SERVICE_DATA_DIR: &str = "/var/lib/coldflame";

/// Tells a supervisor not to start the server again, as another has its place in the cluster.
const EXIT_FENCED: u8 = 3;

/// An authoritative multiplayer game server. With no command, it runs.
#[derive(Parser)]
#[command(name = "coldflame", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Task>,
    #[command(flatten)]
    run: RunArguments,
}

#[derive(Subcommand)]
enum Task {
    /// Serve the world
    Run(RunArguments),
    /// Send commands to a running server; `ctl help` lists them
    #[command(disable_help_subcommand = true)]
    Ctl {
        #[command(flatten)]
        folder: Folder,
        /// Print each answer as one line of JSON
        #[arg(long)]
        json: bool,
        /// The command; without one, a command a line from standard input
        #[arg(allow_negative_numbers = true)]
        command: Vec<String>,
        #[command(flatten)]
        search: ctl::SearchFlags,
    },
    /// Exit with 0 if the running server is healthy, as a container's health check does
    Health(Folder),
    /// Run a scenario as fast as it goes, and print its trace
    Scenario {
        /// One `TICK COMMAND` a line
        file: PathBuf,
        /// Run it on the rules, content and mods of this settings file
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Make or test a mod
    #[command(subcommand)]
    Mod(modding::Task),
    /// Check a settings file, its content and its mods, and print the settings in effect
    CheckConfig {
        /// The settings file
        file: PathBuf,
        /// Change a setting, as when running
        #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
        set: Vec<(String, String)>,
    },
    /// Read a map of Tiled's, and say what it makes of it
    CheckMap {
        /// The map, as TMX or TMJ
        file: PathBuf,
        /// Print its size, layers, solid tiles and objects as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a settings file with every setting explained
    DefaultConfig,
    /// Look at the world's past, or check that it replays
    Replay {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        arguments: ReplayArguments,
    },
    /// Make a new database from what is sound in a damaged one, which is left as it is
    Salvage {
        #[command(flatten)]
        folder: Folder,
        /// The file to make [default: salvaged.db, beside the damaged one]
        file: Option<PathBuf>,
    },
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
struct Folder {
    /// The settings file; `default-config` prints one
    #[arg(long, value_name = "FILE", env = "COLDFLAME_CONFIG")]
    config: Option<PathBuf>,
    /// The folder of the world and the server's keys [default: data]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

#[derive(Args)]
struct RunArguments {
    #[command(flatten)]
    folder: Folder,
    /// The game's UDP address; port 0 picks a free one [default: [::]:11999]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// The address of the pages, the API and the metrics [default: 127.0.0.1:11998]
    #[arg(long, value_name = "ADDR")]
    http_listen: Option<SocketAddr>,
    /// Change a setting, such as server.max_players=64; the value needs no quotes
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    opening: Opening,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.to_owned())).ok_or("expected KEY=VALUE")
}

fn sources(file: Option<PathBuf>, flags: Vec<(String, String)>, program: Sources) -> Sources {
    Sources { file, variables: Sources::variables_of_this_process(), flags, ..program }
}

impl Folder {
    /// For the commands that look at a server's folder, and do not run one.
    fn path(self) -> anyhow::Result<PathBuf> {
        if let Some(folder) = self.data_dir {
            return Ok(folder);
        }
        let sources = sources(self.config, Vec::new(), Sources::default());
        let default = Settings::default().server.data_dir;
        let service = service_instead(&default, Path::new(SERVICE_DATA_DIR)).filter(|_| sources.file.is_none());
        Ok(match (sources.data_dir()?, service) {
            (Some(named), _) => named,
            (None, Some((service, note))) => {
                writeln!(std::io::stderr(), "{note}").ok();
                service
            }
            (None, None) => default,
        })
    }
}

/// Whoever is in the wrong folder must not take the service for a server of their own, so this comes with a note.
fn service_instead(default: &Path, service: &Path) -> Option<(PathBuf, String)> {
    let note = format!(
        "there is no ./{} here, so this is about the system service, in {}",
        default.display(),
        service.display()
    );
    (!default.exists() && service.exists()).then(|| (service.to_owned(), note))
}

impl RunArguments {
    fn run(self, program: Sources) -> anyhow::Result<()> {
        let named = [
            ("server.data_dir", self.folder.data_dir.map(|folder| folder.to_string_lossy().into_owned())),
            ("network.listen", self.listen.map(|address| address.to_string())),
            ("http.listen", self.http_listen.map(|address| address.to_string())),
        ];
        let named = named.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        daemon::run(sources(self.folder.config, self.set.into_iter().chain(named).collect(), program), self.opening)
    }
}

/// Runs the `coldflame` command with this process's arguments.
pub(super) fn run(program: Builder) -> ExitCode {
    let Arguments { command, run } = Arguments::parse();
    perform(command.unwrap_or(Task::Run(run)), program).unwrap_or_else(|error| {
        // Whoever was reading has seen enough, as with `| head`.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        for line in format!("error: {error:#}").lines() {
            writeln!(std::io::stderr(), "{}{}", logging::priority_prefix(tracing::Level::ERROR), printable(line)).ok();
        }
        if error.is::<Fenced>() { ExitCode::from(EXIT_FENCED) } else { ExitCode::FAILURE }
    })
}

fn perform(task: Task, Builder { callbacks, content }: Builder) -> anyhow::Result<ExitCode> {
    let program = Sources { content, callbacks, ..Sources::default() };
    match task {
        Task::Run(arguments) => arguments.run(program)?,
        Task::Ctl { folder, json, command, search } => {
            return ctl::run(&folder.path()?, json, &search.add_to(command)?);
        }
        Task::Health(folder) => ctl::check_health(&folder.path()?)?,
        // No variable changes these two, so that a trace depends on files alone.
        Task::Scenario { file, config } => scenario(&file, &Sources { file: config, ..program })?,
        Task::Mod(task) => return task.perform(program),
        Task::CheckConfig { file, set } => check_config(&sources(Some(file), set, program))?,
        Task::CheckMap { file, json } => modding::check_map(&file, json)?,
        Task::DefaultConfig => stdout().write_all(COMMENTED_DEFAULTS.as_bytes())?,
        Task::Replay { folder, arguments } => return replay::run(&folder.path()?, &arguments, program.callbacks),
        Task::Salvage { folder, file } => salvage(&folder.path()?, file)?,
        Task::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "coldflame", &mut script);
            stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn salvage(data_dir: &Path, file: Option<PathBuf>) -> anyhow::Result<()> {
    let beside =
        || if data_dir.is_file() { data_dir.with_file_name("salvaged.db") } else { data_dir.join("salvaged.db") };
    let file = file.unwrap_or_else(beside);
    let salvaged = storage::salvage(data_dir, &file)?;
    Ok(writeln!(
        stdout(),
        "{salvaged}\nwrote {}; to use it, start the server on a folder that holds only that file",
        file.display()
    )?)
}

fn scenario(file: &Path, sources: &Sources) -> anyhow::Result<()> {
    let content_for = |preset: &str| match sources.file {
        Some(_) => ContentText::read(&sources.load()?, sources)?.for_new_world(preset),
        None => Ok(Source::new(&Rules::default().0, sources.built_in_content(), Vec::new())),
    };
    scenario::trace(file, content_for, sources.callbacks.clone(), BufWriter::new(stdout().lock())).map(drop)
}

/// Does all that a start would with the settings, short of touching the data folder or a port.
fn check_config(sources: &Sources) -> anyhow::Result<()> {
    let settings = sources.load()?;
    World::new(
        ContentText::read(&settings, sources)?.for_new_world(&settings.world.preset)?,
        sources.callbacks.clone(),
        &settings.world.preset,
        settings.world.seed.cast_unsigned(),
    )?;
    Database::parse(settings.cluster.database.reveal())?;
    crate::net::Certificates::new(&crate::net::Certificates::make_lasting()?, &settings.network)?;
    Ok(stdout().write_all(toml::to_string(&settings).context("the settings cannot be written as TOML")?.as_bytes())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_service_stands_in_only_for_a_missing_folder_and_is_named() {
        let (service, missing) = (tempfile::tempdir().unwrap(), Path::new("no-such-folder"));
        let (folder, note) = service_instead(missing, service.path()).unwrap();
        assert!(folder == service.path() && note.ends_with(&format!("service, in {}", folder.display())), "{note}");
        assert_eq!((service_instead(service.path(), service.path()), service_instead(missing, missing)), (None, None));
    }
}
