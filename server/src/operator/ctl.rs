//! `coldflame ctl`: the console of a running server, over its HTTP API.

use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use coldflame_sim::Words;

use crate::operator::console::Reply;
use crate::operator::control_file::Contact;
use crate::operator::http::{CTL_AGENT, Commands, Results};
use crate::operator::{input, waiting};
use crate::settings::secret::random_bytes;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// The flags of `history` and `restore`, which the command line would otherwise refuse as unknown flags of `ctl`.
#[derive(clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Options of `ctl history`")]
pub(crate) struct SearchFlags {
    /// Only this player's events
    #[arg(long, value_name = "NAME")]
    player: Vec<String>,
    /// Only those within the radius of a place
    #[arg(long, num_args = 3, value_names = ["X", "Z", "RADIUS"], allow_negative_numbers = true)]
    near: Vec<String>,
    /// Only those in this zone; for `restore`, the zone of the area
    #[arg(long, value_name = "ZONE")]
    zone: Option<String>,
    /// Only these kinds, such as use or chat,death
    #[arg(long, value_name = "KIND")]
    what: Vec<String>,
    /// From this tick or time on
    #[arg(long, value_name = "MOMENT")]
    since: Vec<String>,
    /// Up to this tick or time
    #[arg(long, value_name = "MOMENT")]
    until: Vec<String>,
    /// List the newest so many [default: 1000]
    #[arg(long, value_name = "COUNT")]
    limit: Vec<String>,
    /// Only say what it would do
    #[arg(long, help_heading = "Options of `ctl restore`")]
    dry_run: bool,
    /// Make anew what cannot be taken back
    #[arg(long, help_heading = "Options of `ctl restore`")]
    remake: bool,
}

impl SearchFlags {
    /// Hands them on, as words of the console's line.
    pub(crate) fn add_to(self, mut words: Vec<String>) -> anyhow::Result<Vec<String>> {
        let Self { player, near, zone, what, since, until, limit, dry_run, remake } = self;
        let flags = [
            ("--player", player),
            ("--what", what),
            ("--since", since),
            ("--until", until),
            ("--limit", limit),
            ("--near", near),
        ];
        for (flag, values) in flags {
            for given in values.chunks(if flag == "--near" { 3 } else { 1 }) {
                add_flag(&mut words, "history", flag)?;
                words.extend_from_slice(given);
            }
        }
        if let Some(zone) = zone {
            let is_a_restore = words.first().is_some_and(|verb| verb.eq_ignore_ascii_case("restore"));
            add_flag(&mut words, if is_a_restore { "restore" } else { "history" }, "--zone")?;
            words.push(zone);
        }
        for (flag, is_given) in [("--dry-run", dry_run), ("--remake", remake)] {
            if is_given {
                add_flag(&mut words, "restore", flag)?;
            }
        }
        Ok(words)
    }
}

fn add_flag(words: &mut Vec<String>, command: &str, flag: &str) -> anyhow::Result<()> {
    let is_its_own = words.first().is_some_and(|verb| verb.eq_ignore_ascii_case(command));
    ensure!(is_its_own, "only `ctl {command}` takes {flag}; to send it as a word, put `--` before the command");
    words.push(flag.to_owned());
    Ok(())
}

pub(crate) fn run(data_dir: &Path, json: bool, words: &[String]) -> anyhow::Result<ExitCode> {
    Contact::find(data_dir)?;
    let mut all_ok = true;
    if words.is_empty() {
        let mut number = 0;
        for batch in input::batches() {
            for reply in send(data_dir, batch.context("cannot read standard input")?)? {
                number += 1;
                all_ok &= show(&reply, json, &format!("line {number}: "))?;
            }
        }
    } else if line_of(words).to_lowercase().split_whitespace().eq(["backup", "-"]) {
        stream_backup(data_dir)?;
    } else {
        for reply in send(data_dir, vec![line_of(words)])? {
            all_ok &= show(&reply, json, "")?;
        }
    }
    Ok(if all_ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Unlike `ctl status`, this neither waits for the tick nor leaves a line in the log.
pub(crate) fn check_health(data_dir: &Path) -> anyhow::Result<()> {
    let url = Contact::find(data_dir)?.url;
    let request = agent().get(format!("{url}/healthz")).config().timeout_global(Some(CONNECT_TIMEOUT)).build();
    let mut response = request.call().with_context(|| no_answer(&url))?;
    let text = response.body_mut().read_to_string()?;
    ensure!(response.status().is_success(), "{}", text.trim());
    Ok(writeln!(stdout(), "ok")?)
}

fn no_answer(url: &str) -> String {
    format!("the server does not answer at {url}; is it running?")
}

/// One argument is a whole line. Of several, each is one word, up to where a command takes the rest as it is.
fn line_of(words: &[String]) -> String {
    let text_from = match &*words[0].to_lowercase() {
        _ if words.len() == 1 => 0,
        "announce" | "eval" => 1,
        "chat" | "tell" | "kick" | "ban" | "mute" => 2,
        _ => words.len(),
    };
    let (names, text) = words.split_at(text_from);
    names.iter().map(|name| Words::escape(name)).chain(text.iter().cloned()).collect::<Vec<_>>().join(" ")
}

/// A file is meant from where `ctl` runs, not from where the server does.
fn with_absolute_path(line: String) -> String {
    let mut words = Words::new(&line);
    let is_backup = words.choice(&["backup"]).is_ok();
    match words.rest_before_comment().ok().filter(|file| file != "-").map(std::path::absolute) {
        Some(Ok(path)) if is_backup && words.is_empty() => format!("backup {}", Words::escape(&path.to_string_lossy())),
        _ => line,
    }
}

/// Prints a reply, and says whether the command was done. A script goes on after its reader has gone, as with `| head`.
fn show(reply: &Reply, json: bool, place: &str) -> std::io::Result<bool> {
    let printed = match (reply.ok, json) {
        (false, _) => writeln!(stderr(), "error: {place}{}", reply.error),
        (true, true) if !reply.data.is_null() => writeln!(stdout(), "{}", reply.data),
        (true, false) if !reply.text.is_empty() => writeln!(stdout(), "{}", reply.text),
        (true, _) => Ok(()),
    };
    match printed {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(reply.ok),
    }
}

/// The server writes the copy beside the world, the one place that it is sure to be allowed.
fn stream_backup(data_dir: &Path) -> anyhow::Result<()> {
    ensure!(!stdout().is_terminal(), "a backup is not text; send it to a file with `> FILE`, and give exec no -t");
    let path = std::path::absolute(data_dir.join(format!("backup.partial{}", hex::encode(&random_bytes()[..4]))))?;
    for reply in send(data_dir, vec![format!("backup {}", Words::escape(&path.to_string_lossy()))])? {
        ensure!(reply.ok, "{}", reply.error);
        // It has any warning that the latest play is not in the copy.
        writeln!(stderr(), "{}", reply.text.replace(&*path.to_string_lossy(), "standard output")).ok();
    }
    let copy = File::open(&path).and_then(|copy| std::fs::remove_file(&path).map(|()| copy));
    let sent = copy.and_then(|mut copy| io::copy(&mut copy, &mut stdout())).and_then(|_| stdout().flush());
    // Not as an `io::Error`, since a reader that leaves early has no backup.
    sent.map_err(|error| anyhow::anyhow!("the backup was not sent whole: {error}"))
}

fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).user_agent(CTL_AGENT).http_status_as_error(false);
    config.timeout_connect(Some(CONNECT_TIMEOUT)).build().into()
}

/// It finds the server anew each time, as a script can outlast one.
fn send(data_dir: &Path, lines: Vec<String>) -> anyhow::Result<Vec<Reply>> {
    let Contact { url, token, .. } = Contact::find(data_dir)?;
    let authorization = format!("Bearer {token}");
    let progress = || {
        let request = agent().get(format!("{url}/api/progress")).header("authorization", &authorization);
        request.config().timeout_global(Some(CONNECT_TIMEOUT)).build().call().ok()?.body_mut().read_json().ok()
    };
    let commands = Commands { commands: lines.into_iter().map(with_absolute_path).collect() };
    let request = agent().post(format!("{url}/api/commands")).header("authorization", &authorization);
    let mut response =
        waiting::show_while(|| request.send_json(commands), progress).with_context(|| no_answer(&url))?;
    ensure!(response.status().is_success(), "{url} answered {}; is another server on that port?", response.status());
    let Results { results } = serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))?;
    Ok(results)
}
