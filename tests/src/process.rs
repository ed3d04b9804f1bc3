//! Child processes whose output can be waited for.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::{DEADLINE, eventually};

/// Runs the command to its end, with `input` as its standard input.
#[track_caller]
pub fn run(command: &mut Command, input: &str) -> Finished {
    let mut process = Process::start(command);
    let (mut stdin, input) = (process.child.stdin.take().expect("it is piped"), input.to_owned());
    // A child may end without reading it all.
    std::thread::spawn(move || stdin.write_all(input.as_bytes()).ok());
    process.finish()
}

/// What a process left behind.
#[derive(Clone, Debug)]
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Checks that it succeeded, and gives its standard output.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.status.success(), "{}\n{}{}", self.status, self.stdout, self.stderr);
        self.stdout
    }

    /// Checks that it succeeded, and reads its standard output as one JSON value.
    #[track_caller]
    pub fn json(self) -> Value {
        let text = self.success();
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("{error} in {text}"))
    }

    /// Checks that it failed, by neither a panic nor a signal, and that its standard error has each of `words`.
    #[track_caller]
    pub fn failure(self, words: &[&str]) -> String {
        let is_orderly = self.status.code().is_some_and(|code| code != 0) && !self.stderr.contains("panicked");
        assert!(is_orderly, "expected an error, got {}\n{}{}", self.status, self.stdout, self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "the error does not say {word:?}:\n{}", self.stderr);
        }
        self.stderr
    }
}

/// A running child. Dropping it kills it.
#[derive(Debug)]
pub struct Process {
    child: Child,
    title: String,
    stdout: Arc<Capture>,
    stderr: Arc<Capture>,
    lines_taken: usize,
}

impl Process {
    /// Starts the command with all three streams piped.
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let title = format!("{command:?}");
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("{title}: {error}"));
        let stdout = Capture::of(child.stdout.take().expect("it is piped"));
        let stderr = Capture::of(child.stderr.take().expect("it is piped"));
        Self { child, title, stdout, stderr, lines_taken: 0 }
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Writes a line to its standard input.
    #[track_caller]
    pub fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().expect("its input is open"), "{line}").expect("it reads its input");
    }

    /// Ends its standard input.
    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// The next line of standard output that is `wanted`; those before it are passed over for good.
    #[track_caller]
    pub fn wait_for_line(&mut self, what: &str, wanted: impl FnMut(&str) -> bool) -> String {
        self.try_wait_for_line(wanted).unwrap_or_else(|| panic!("it never printed {what}"))
    }

    /// As [`wait_for_line`](Self::wait_for_line), but gives `None` if the output ends or the deadline passes.
    pub fn try_wait_for_line(&mut self, wanted: impl FnMut(&str) -> bool) -> Option<String> {
        let (index, line) = self.stdout.find(self.lines_taken, wanted)?;
        self.lines_taken = index + 1;
        Some(line)
    }

    /// As [`wait_for_line`](Self::wait_for_line), for output that is a JSON value a line.
    #[track_caller]
    pub fn wait_for_json(&mut self, what: &str, mut wanted: impl FnMut(&Value) -> bool) -> Value {
        let parse = |line: &str| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} in {line}"));
        parse(&self.wait_for_line(what, |line| wanted(&parse(line))))
    }

    /// The first line of standard error, past or to come, that has `text`.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        self.stderr.find(0, |line| line.contains(text)).unwrap_or_else(|| panic!("it never logged {text:?}")).1
    }

    /// Its standard output so far.
    pub fn output(&self) -> String {
        self.stdout.lock().lines.concat()
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        self.stderr.lock().lines.concat()
    }

    /// Whether it has not yet ended.
    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().is_ok_and(|status| status.is_none())
    }

    /// Sends it a signal, unless it has ended.
    pub fn signal(&mut self, signal: Signal) {
        if self.is_running() {
            kill_process(Pid::from_child(&self.child), signal).expect("it is this process's child");
        }
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn finish(&mut self) -> Finished {
        for capture in [&self.stdout, &self.stderr] {
            capture.find(0, |_| false);
            assert!(capture.lock().ended, "it never ended");
        }
        let status = eventually("it to end", || self.child.try_wait().expect("it is this process's child"));
        Finished { status, stdout: self.output(), stderr: self.log() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
        if std::thread::panicking() {
            eprintln!("--- {}\n{}--- its standard error\n{}", self.title, self.stdout.tail(), self.stderr.tail());
        }
    }
}

/// One stream of a child, read by a thread of its own so that the child never waits.
#[derive(Debug, Default)]
struct Capture {
    captured: Mutex<Captured>,
    grown: Condvar,
}

#[derive(Debug, Default)]
struct Captured {
    /// With their line ends.
    lines: Vec<String>,
    ended: bool,
}

impl Capture {
    fn of(stream: impl Read + Send + 'static) -> Arc<Self> {
        let capture = Arc::new(Self::default());
        let shared = Arc::clone(&capture);
        std::thread::spawn(move || {
            let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
            while stream.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
                shared.lock().lines.push(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned());
                shared.grown.notify_all();
            }
            shared.lock().ended = true;
            shared.grown.notify_all();
        });
        capture
    }

    fn lock(&self) -> MutexGuard<'_, Captured> {
        self.captured.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, mut next: usize, mut wanted: impl FnMut(&str) -> bool) -> Option<(usize, String)> {
        let mut found = None;
        let waited = self.grown.wait_timeout_while(self.lock(), DEADLINE, |captured| {
            let mut unread = (next..).zip(captured.lines[next..].iter().map(|line| line.trim_end_matches('\n')));
            found = unread.find(|(_, line)| wanted(line)).map(|(index, line)| (index, line.to_owned()));
            next = captured.lines.len();
            found.is_none() && !captured.ended
        });
        drop(waited);
        found
    }

    fn tail(&self) -> String {
        let lines = &self.lock().lines;
        lines[lines.len().saturating_sub(30)..].iter().map(|line| format!("{:.400}\n", line.trim_end())).collect()
    }
}
