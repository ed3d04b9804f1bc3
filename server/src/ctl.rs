//! `coldflame ctl`: the console of a running server, over its HTTP API.

use std::fs::OpenOptions;
use std::io::{BufRead, BufReader, Read, Write, stdin, stdout};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use coldflame_sim::Words;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use crate::console::Reply;
use crate::http::{Commands, Results};
use crate::limits::{COMMANDS_PER_REQUEST_MAX, LINE_BYTES_MAX};
use crate::secret::Secret;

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

/// One argument is a whole line. Of several, one that the shell kept together stays together.
fn line_of(words: &[String]) -> String {
    let is_text = words[0].eq_ignore_ascii_case("announce");
    let word = |word: &String| {
        if words.len() > 1 && !is_text && word.contains(' ') { Words::escape(word) } else { word.clone() }
    };
    words.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// A file is meant from where `ctl` runs, not from where the server does.
fn with_absolute_path(line: String) -> String {
    let mut words = Words::new(&line);
    let is_backup = words.choice(&["backup"]).is_ok();
    match std::path::absolute(words.rest()) {
        Ok(path) if is_backup => format!("backup {}", Words::escape(&path.to_string_lossy())),
        _ => line,
    }
}

fn read_lines() -> mpsc::Receiver<std::io::Result<String>> {
    let (sender, lines) = mpsc::sync_channel(COMMANDS_PER_REQUEST_MAX);
    std::thread::spawn(move || {
        let mut input = BufReader::new(crate::files::decoded(stdin()));
        while let Some(line) = read_line(&mut input).transpose() {
            let has_failed = line.is_err();
            if sender.send(line).is_err() || has_failed {
                return;
            }
        }
    });
    lines
}

/// Of a line over the limit it keeps just enough for the server to refuse it.
fn read_line(input: &mut impl BufRead) -> std::io::Result<Option<String>> {
    let mut line = Vec::new();
    if input.by_ref().take(LINE_BYTES_MAX as u64 + 2).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if line.pop_if(|last| *last == b'\n').is_none() {
        input.skip_until(b'\n')?;
    }
    Ok(Some(String::from_utf8_lossy(&line).into_owned()))
}

/// Prints a reply, and says whether the command was done.
fn show(reply: &Reply, json: bool, place: &str) -> std::io::Result<bool> {
    match (reply.ok, json) {
        (false, _) => eprintln!("error: {place}{}", reply.error),
        (true, true) if !reply.data.is_null() => writeln!(stdout(), "{}", reply.data)?,
        (true, false) if !reply.text.is_empty() => writeln!(stdout(), "{}", reply.text)?,
        (true, _) => {}
    }
    Ok(reply.ok)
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
            _ => anyhow!("cannot read {}: {error}; run this as the user that the server runs as", path.display()),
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
        let mut response = request
            .send_json(commands)
            .with_context(|| format!("the server does not answer at {url}; is it running?"))?;
        ensure!(
            response.status().is_success(),
            "{url} answered {}; is another server on that port?",
            response.status()
        );
        let Results { results } = serde_json::from_reader(BufReader::new(response.body_mut().as_reader()))?;
        Ok(results)
    }
}
