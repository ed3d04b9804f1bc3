//! `coldflame ctl`: the console of a running server, over its HTTP API.

use std::fs::File;
use std::io::{self, BufReader, IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use coldflame_sim::Words;
use indicatif::ProgressBar;

use crate::operator::console::Reply;
use crate::operator::control_file::Contact;
use crate::operator::http::{Commands, Results};
use crate::operator::input;
use crate::settings::secret::random_bytes;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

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
        "chat" | "kick" | "ban" => 2,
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
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_connect(Some(CONNECT_TIMEOUT)).build().into()
}

/// It finds the server anew each time, as a script can outlast one.
fn send(data_dir: &Path, lines: Vec<String>) -> anyhow::Result<Vec<Reply>> {
    let Contact { url, token, .. } = Contact::find(data_dir)?;
    let spinner = ProgressBar::new_spinner()
        .with_message("waiting for the server")
        .with_finish(indicatif::ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(250));
    let commands = Commands { commands: lines.into_iter().map(with_absolute_path).collect() };
    let request = agent().post(format!("{url}/api/commands")).header("authorization", format!("Bearer {token}"));
    let mut response = request.send_json(commands).with_context(|| no_answer(&url))?;
    ensure!(response.status().is_success(), "{url} answered {}; is another server on that port?", response.status());
    let Results { results } = serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))?;
    Ok(results)
}
