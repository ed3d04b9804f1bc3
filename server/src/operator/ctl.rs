//! `coldflame ctl`: the console of a running server, over its HTTP API.

use std::fs::OpenOptions;
use std::io::{BufReader, Write, stderr, stdin, stdout};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use coldflame_sim::Words;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use crate::limits::{COMMANDS_PER_REQUEST_MAX, LINE_BYTES_MAX};
use crate::operator::console::Reply;
use crate::operator::http::{Commands, Results};
use crate::settings::files::lines_of;
use crate::settings::secret::Secret;

const CONTROL_FILE: &str = "control.json";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A batch is sent once no further line has come for this long.
const BATCH_GAP: Duration = Duration::from_millis(5);

#[derive(Serialize, Deserialize)]
struct Contact {
    url: String,
    token: String,
}

/// Tells `ctl` where a running server is, and the token. It is removed when dropped.
pub(crate) struct ControlFile(PathBuf);

impl ControlFile {
    pub(crate) fn write(data_dir: &Path, url: &str, token: &Secret) -> anyhow::Result<Self> {
        let (path, draft) = (data_dir.join(CONTROL_FILE), data_dir.join("control.json.new"));
        let contact = serde_json::to_vec(&Contact { url: url.to_owned(), token: token.reveal().to_owned() })?;
        let file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft);
        let written = file.and_then(|mut file| file.write_all(&contact)).and_then(|()| std::fs::rename(&draft, &path));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self(path))
    }
}

impl Drop for ControlFile {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

pub(crate) fn run(data_dir: &Path, json: bool, words: &[String]) -> anyhow::Result<ExitCode> {
    let client = Client::find(data_dir)?;
    let mut all_ok = true;
    if words.is_empty() {
        let (lines, mut number) = (read_lines(), 0);
        while let Ok(first) = lines.recv() {
            let more = std::iter::from_fn(|| lines.recv_timeout(BATCH_GAP).ok());
            let batch = [first].into_iter().chain(more).take(COMMANDS_PER_REQUEST_MAX).collect::<Result<Vec<_>, _>>();
            for reply in client.send(batch.context("cannot read standard input")?)? {
                number += 1;
                all_ok &= show(&reply, json, &format!("line {number}: "))?;
            }
        }
    } else {
        for reply in client.send(vec![line_of(words)])? {
            all_ok &= show(&reply, json, "")?;
        }
    }
    Ok(if all_ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Unlike `ctl status`, this neither waits for the tick nor leaves a line in the log.
pub(crate) fn check_health(data_dir: &Path) -> anyhow::Result<()> {
    let Client { contact: Contact { url, .. }, agent } = Client::find(data_dir)?;
    let request = agent.get(format!("{url}/healthz")).config().timeout_global(Some(CONNECT_TIMEOUT)).build();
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
        "announce" => 1,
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
    match words.rest_before_comment().map(std::path::absolute) {
        Ok(Ok(path)) if is_backup && words.is_empty() => format!("backup {}", Words::escape(&path.to_string_lossy())),
        _ => line,
    }
}

fn read_lines() -> mpsc::Receiver<std::io::Result<String>> {
    let (sender, lines) = mpsc::sync_channel(COMMANDS_PER_REQUEST_MAX);
    std::thread::spawn(move || {
        // Of a line over the limit, just enough is kept for the server to refuse it.
        lines_of(stdin(), LINE_BYTES_MAX + 1).try_for_each(|line| sender.send(line)).ok();
    });
    lines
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

struct Client {
    contact: Contact,
    agent: ureq::Agent,
}

impl Client {
    fn find(data_dir: &Path) -> anyhow::Result<Self> {
        let path = data_dir.join(CONTROL_FILE);
        let contact = std::fs::read(&path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => {
                anyhow!(
                    "no server is running on the data folder {}; start one, or name its folder with --data-dir",
                    data_dir.display()
                )
            }
            _ => anyhow!("cannot read {}: {error}; use sudo, or run this as the server's user", path.display()),
        })?;
        let contact = serde_json::from_slice(&contact).with_context(|| format!("{} is damaged", path.display()))?;
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT));
        Ok(Self { contact, agent: config.build().into() })
    }

    fn send(&self, lines: Vec<String>) -> anyhow::Result<Vec<Reply>> {
        let Contact { url, token } = &self.contact;
        let spinner = ProgressBar::new_spinner()
            .with_message("waiting for the server")
            .with_finish(indicatif::ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(250));
        let commands = Commands { commands: lines.into_iter().map(with_absolute_path).collect() };
        let request = self.agent.post(format!("{url}/api/commands")).header("authorization", format!("Bearer {token}"));
        let mut response = request.send_json(commands).with_context(|| no_answer(url))?;
        ensure!(
            response.status().is_success(),
            "{url} answered {}; is another server on that port?",
            response.status()
        );
        let Results { results } = serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))?;
        Ok(results)
    }
}
