//! Scenarios: commands at given ticks in an empty world, and the trace of what they led to.

mod trace;

use std::sync::Arc;

use self::trace::{Trace, name_of};
use crate::command::{Command, CommandError, Done, Verb};
use crate::content::Source;
use crate::limits::SCENARIO_TICK_MAX;
use crate::text::Words;
use crate::text::{printable, quoted};
use crate::world::World;
use crate::world::mechanic::Mechanics;

/// A line of a scenario that cannot be read or carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct ScenarioError {
    /// Its number, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

#[derive(Debug)]
struct Step {
    line: usize,
    tick: u64,
    command: Command,
}

/// A scenario that is being run.
#[derive(Debug)]
pub struct Run {
    /// The world between two ticks. A test may swap it for a saved and loaded copy.
    pub world: World,
    steps: std::iter::Peekable<std::vec::IntoIter<Step>>,
    last_tick: Option<u64>,
    trace: Trace,
}

impl Run {
    /// Reads a scenario: one `TICK COMMAND` a line. Without `end`, the last line's tick is the last to run. Lines of
    /// ticks after an `end` are read but not run.
    ///
    /// A first line `0 world PRESET` replaces the preset `empty`.
    pub fn new(text: &str, content: Arc<Source>, mechanics: impl Into<Mechanics>) -> Result<Self, ScenarioError> {
        let mut lines = lines_of(text).peekable();
        let line = lines.next_if(|(_, line)| preset_in(line).is_some()).map_or(1, |(line, _)| line);
        let world = World::new(content, mechanics, &Self::preset_of(text), 0);
        let world = world.map_err(|error| ScenarioError { line, message: error.to_string() })?;
        let (mut steps, mut last_tick, mut end) = (Vec::new(), None, None);
        for (line, content) in lines {
            let fail = |message: String| ScenarioError { line, message };
            let (tick, command) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
            let tick = tick.parse().ok().filter(|tick| *tick <= SCENARIO_TICK_MAX).ok_or_else(|| {
                fail(format!(
                    "{} is not a tick: a line starts with a whole number up to {SCENARIO_TICK_MAX}",
                    quoted(tick)
                ))
            })?;
            if let Some(last) = last_tick.replace(tick).filter(|last| tick < *last) {
                return Err(fail(format!("tick {tick} comes after tick {last}")));
            }
            if command.split('#').next().is_some_and(|command| command.trim().eq_ignore_ascii_case("end")) {
                end = end.or(Some(tick));
            } else {
                steps.push(Step {
                    line,
                    tick,
                    command: world.parse(command).map_err(|error| fail(format!("{error}")))?,
                });
            }
        }
        let trace = Trace::of(&world);
        Ok(Self { world, steps: steps.into_iter().peekable(), last_tick: end.or(last_tick), trace })
    }

    /// The preset of the world that a scenario runs in.
    pub fn preset_of(text: &str) -> String {
        lines_of(text).next().and_then(|(_, line)| preset_in(line)).unwrap_or_else(|| "empty".into())
    }

    /// Runs one tick and gives its lines of the trace, or `None` once the scenario has ended.
    pub fn next_tick(&mut self) -> Result<Option<Vec<String>>, ScenarioError> {
        let tick = self.world.tick();
        if self.last_tick.is_none_or(|last| tick > last) {
            return Ok(None);
        }
        while let Some(Step { line, command, .. }) = self.steps.next_if(|step| step.tick == tick) {
            let actor =
                command.actor().and_then(|actor| self.world.find(actor).ok()).and_then(name_of).map(str::to_owned);
            let said = match (self.world.apply(&command), &command) {
                (Ok(Done { refusal: Some(reason), .. }), _) => format!("refused {reason}"),
                (Ok(Done { text, .. }), Command::Act { verb: Verb::INSPECT, .. }) => {
                    format!("status {}", text.as_deref().unwrap_or("-"))
                }
                // That there was nothing to remove is no event.
                (Ok(_), Command::Typed(_) | Command::Tag { .. }) => continue,
                (Ok(Done { text: Some(text), .. }), _) if !text.is_empty() => format!("answer {}", printable(&text)),
                (Err(CommandError::Declined(text)), _) => format!("refused {text}"),
                (Ok(_), _) => continue,
                (Err(CommandError::Refused(reason)), _) => format!("refused {reason}"),
                (Err(error), _) => return Err(ScenarioError { line, message: error.to_string() }),
            };
            let actor = actor.or(matches!(command, Command::Run { .. }).then(|| "world".to_owned()));
            self.trace.lines.extend(actor.map(|actor| format!("{actor} {said}")));
        }
        let changes = self.world.advance();
        self.trace.observe(&self.world, &changes);
        Ok(Some(self.trace.lines.drain(..).map(|line| format!("{tick} {line}")).collect()))
    }
}

/// Those that are neither blank nor a comment, each with its number.
fn lines_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    lines.filter(|(_, line)| !(line.is_empty() || line.starts_with('#')))
}

fn preset_in(line: &str) -> Option<String> {
    let mut words = Words::new(line);
    words.choice(&["0"]).and_then(|_| words.choice(&["world"])).and_then(|_| words.word("PRESET")).ok()
}
