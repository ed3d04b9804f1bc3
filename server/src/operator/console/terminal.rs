//! The console on the server's standard input: a prompt with history and completion, or plain lines from a pipe.

use std::io::{ErrorKind, IsTerminal, Write, stderr, stdin, stdout};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::termios::{self, OptionalActions, Termios};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor, ExternalPrinter};
use tokio::runtime::Handle;
use tokio::signal::unix::{SignalKind, signal};

use super::order::{all_usage, grammar_of};
use super::{Caller, Console, Reply};
use crate::operator::{input, logging};
use crate::tick::TickHandle;

/// Puts the terminal back as it was, as the server may stop in the middle of a line.
pub(crate) struct Terminal(Termios);

impl Drop for Terminal {
    fn drop(&mut self) {
        logging::divert(None);
        termios::tcsetattr(stdin(), OptionalActions::Now, &self.0).ok();
        // Ends the prompt's line, and bracketed paste.
        writeln!(stdout(), "\u{1b}[?2004l").ok();
    }
}

/// Gives the terminal, if there is a prompt on one.
pub(crate) fn open_terminal(console: Arc<Console>, history: PathBuf) -> Option<Terminal> {
    let is_in_front = termios::tcgetpgrp(stdin()).ok().map(|front| front == rustix::process::getpgrp());
    match is_in_front {
        // A job in the background would be stopped for reading its terminal.
        Some(false) => return None,
        // Ctrl-Z would freeze the world for every player, and `bg` could not thaw it. The handler outlasts its stream.
        Some(true) => drop(signal(SignalKind::from_raw(rustix::process::Signal::TSTP.as_raw()))),
        None => {}
    }
    let modes = termios::tcgetattr(stdin()).ok().filter(|_| is_in_front.is_some() && stdout().is_terminal());
    let (runtime, has_prompt) = (Handle::current(), modes.is_some());
    let serve = move || {
        if !has_prompt {
            return obey_lines(&console, &runtime);
        }
        if let Err(error) = converse(&console, &history, &runtime) {
            tracing::warn!(%error, "the terminal's console has closed; `coldflame ctl` still works");
        }
        logging::divert(None);
    };
    std::thread::Builder::new().name("console".into()).spawn(serve).ok()?;
    modes.map(Terminal)
}

/// The server outlasts its input, which a service has none of. Commands count even if nobody reads their answers.
fn obey_lines(console: &Console, runtime: &Handle) {
    for lines in input::batches().map_while(Result::ok) {
        show(runtime.block_on(console.execute(&lines, &Caller::StandardInput))).ok();
    }
}

fn show(replies: Vec<Reply>) -> std::io::Result<()> {
    replies.into_iter().try_for_each(|reply| match reply.ok {
        true if reply.text.is_empty() => Ok(()),
        true => writeln!(stdout(), "{}", reply.text),
        false => writeln!(stdout(), "error: {}", reply.error),
    })
}

fn converse(console: &Console, history: &Path, runtime: &Handle) -> rustyline::Result<()> {
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor: Editor<Completion, FileHistory> = Editor::with_config(config)?;
    editor.set_helper(Some(Completion { tick: console.tick.clone(), runtime: runtime.clone() }));
    editor.load_history(history).ok();
    // A dumb terminal cannot print above the prompt.
    if stderr().is_terminal()
        && let Ok(mut printer) = editor.create_external_printer()
    {
        logging::divert(Some(Box::new(move |line| drop(printer.print(line)))));
    }
    writeln!(stdout(), "Type `help` for the commands, or Ctrl-C to save and stop.")?;
    while !console.tick.is_stopping() {
        let line = match editor.readline("> ") {
            Err(ReadlineError::Interrupted) => {
                console.upkeep.shutdown.schedule(Duration::ZERO);
                return Ok(());
            }
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                writeln!(stdout(), "error: the line is not UTF-8; set the terminal to UTF-8")?;
                continue;
            }
            line => line?,
        };
        editor.append_history(history).ok();
        let lines: Vec<String> = line.lines().map(str::to_owned).collect();
        show(runtime.block_on(console.execute(&lines, &Caller::Terminal)))?;
    }
    Ok(())
}

struct Completion {
    tick: TickHandle,
    runtime: Handle,
}

impl Completion {
    fn grammar(&self) -> coldflame_sim::Grammar {
        self.runtime.block_on(self.tick.read(grammar_of)).unwrap_or_default()
    }

    fn verbs(&self) -> Vec<String> {
        all_usage(&self.grammar()).map(|(verb, ..)| verb.to_owned()).collect()
    }

    /// The words of the command's usage, and the names of players and prefabs.
    fn arguments(&self, verb: &str) -> Vec<String> {
        let names = self.tick.read(|world| {
            let players = world.accounts().map(|(name, _)| name);
            players.chain(world.catalog().prefab_names()).map(coldflame_sim::Words::escape).collect::<Vec<_>>()
        });
        let grammar = self.grammar();
        let usage = all_usage(&grammar)
            .filter(|(known, ..)| *known == verb)
            .flat_map(|(_, usage, _)| usage.split([' ', '|', '[', ']']));
        let keywords = usage.filter(|word| word.starts_with(char::is_lowercase)).map(str::to_owned);
        keywords.chain(self.runtime.block_on(names).unwrap_or_default()).collect()
    }
}

impl Completer for Completion {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].rfind(' ').map_or(0, |space| space + 1);
        let mut words = match line[..start].split_whitespace().next() {
            None | Some("help") => self.verbs(),
            Some(verb) => self.arguments(verb),
        };
        words.retain(|word| word.starts_with(&line[start..cursor]));
        words.sort();
        words.dedup();
        Ok((start, words))
    }
}

impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::Helper for Completion {}
