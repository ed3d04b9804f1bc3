//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand};
use coldflame_stub::{Fingerprint, Options};

use crate::swarm::SwarmArgs;

/// Longer than any run, and short enough to add to the present.
const DURATION_MAX: Duration = Duration::from_secs(365 * 24 * 3600);

/// The name under which the key of a player is kept whom only a ticket names.
const TICKET_HOLDER: &str = "ticket holder";

/// Coldflame's headless client and load tester.
#[derive(Parser)]
#[command(name = "coldflame-stub", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Join, and print each change as it arrives
    Watch(WatchArgs),
    /// Watch, and take actions from standard input, one a line (`help` lists them)
    Play(WatchArgs),
    /// Join, print the whole view as JSON, and leave
    Dump(PlayerArgs),
    /// Load a server with bots that play, and report how it held up
    Swarm(Box<SwarmArgs>),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct ServerArgs {
    /// The server: HOST, HOST:PORT or [IPV6]:PORT, where the default port is 11999; or the link to its page, for WebSocket
    #[arg(value_name = "ADDR")]
    #[allow(rustdoc::broken_intra_doc_links, reason = "this is help text")]
    pub address: String,
    /// The key that the server must have, from its `ready` line [default: the one that it had on first use]
    #[arg(long, value_name = "HEX")]
    fingerprint: Option<Fingerprint>,
    /// Where keys and known servers are kept [default: `coldflame` in the user's data folder]
    #[arg(long, value_name = "DIR")]
    pub identity_dir: Option<PathBuf>,
    /// The server's password
    #[arg(long, value_name = "TEXT")]
    password: Option<String>,
    /// A file with the server's password, which keeps it out of the list of processes
    #[arg(long, value_name = "FILE", conflicts_with = "password")]
    password_file: Option<PathBuf>,
    /// A ticket, for a server that asks for one. It decides the player's name
    #[arg(long, value_name = "JWT")]
    ticket: Option<String>,
    /// A file with the ticket; for a swarm, with one a line for each bot
    #[arg(long, value_name = "FILE", conflicts_with = "ticket")]
    ticket_file: Option<PathBuf>,
    /// Print JSON, one value a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct PlayerArgs {
    #[command(flatten)]
    pub server: ServerArgs,
    /// The player's name
    #[arg(long, required_unless_present_any = ["ticket", "ticket_file"])]
    name: Option<String>,
    /// Who to be on a first visit, such as wilson or wolfgang [default: the world's choice]
    #[arg(long)]
    character: Option<String>,
}

#[derive(Args)]
pub struct WatchArgs {
    #[command(flatten)]
    pub player: PlayerArgs,
    /// Leave after this long, such as 5s or 2m
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub duration: Option<Duration>,
    /// Also print creatures' every turn, and sanity to the thousandth, as JSON always does
    #[arg(long)]
    pub all: bool,
}

impl ServerArgs {
    /// Reads the password once, and gives the options for any name.
    pub fn options(&self) -> Result<impl Fn(&str) -> Options + use<>> {
        let password = match &self.password_file {
            Some(path) => std::fs::read_to_string(path)
                .map(|text| text.trim_start_matches('\u{feff}').trim().to_owned())
                .with_context(|| format!("cannot read the password from {}", path.display()))?,
            None => self.password.clone().unwrap_or_default(),
        };
        let (address, fingerprint, dir) = (self.address.clone(), self.fingerprint, self.identity_dir.clone());
        Ok(move |name: &str| {
            let options = Options::new(&address, name).password(&password);
            dir.iter().fold(fingerprint.into_iter().fold(options, Options::fingerprint), Options::identity_dir)
        })
    }

    /// One for each of so many players, or none at all.
    pub fn tickets(&self, players: usize) -> Result<Vec<String>> {
        let text = match (&self.ticket_file, &self.ticket) {
            (Some(path), _) => std::fs::read_to_string(path)
                .with_context(|| format!("cannot read the tickets from {}", path.display()))?,
            (None, Some(ticket)) => ticket.clone(),
            (None, None) => return Ok(Vec::new()),
        };
        let tickets = Vec::from_iter(text.trim_start_matches('\u{feff}').split_whitespace().map(str::to_owned));
        ensure!(tickets.len() >= players, "each player needs a ticket, and there are {} for {players}", tickets.len());
        Ok(tickets)
    }
}

impl PlayerArgs {
    pub fn options(&self) -> Result<Options> {
        let options = self.server.options()?(self.name.as_deref().unwrap_or(TICKET_HOLDER));
        let ticket = self.server.tickets(1)?.into_iter().next().unwrap_or_default();
        Ok(options.ticket(ticket).character(self.character.as_deref().unwrap_or_default()))
    }
}

/// A time with its unit, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    // humantime 2.4 panics on a sum that just reaches 2⁶⁴ seconds, which takes more digits than this.
    let is_short = text.bytes().filter(u8::is_ascii_digit).count() <= 11;
    let duration = seconds.or_else(|| is_short.then(|| humantime::parse_duration(text).ok())?);
    duration
        .filter(|duration| *duration <= DURATION_MAX)
        .ok_or_else(|| format!("{text:?} is not a time up to a year, such as 100ms, 5s or 2m"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_command_line_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn times_have_a_unit_or_are_seconds() {
        assert_eq!(
            ["100ms", "1.5", "1m 5s", "0.5s"].map(|text| duration(text).unwrap().as_millis()),
            [100, 1500, 65_000, 500]
        );
        assert!(
            ["", "-1", "nan", "soon", "1e18", "9999years", "18446744073709551615s1000ms"]
                .iter()
                .all(|text| duration(text).is_err())
        );
    }
}
