//! Scenarios: commands at given ticks in an empty world, and the trace of what they led to.

mod expect;
mod trace;

use std::sync::Arc;

use self::expect::{Expectation, Outcome, Traced};
use self::trace::{Trace, fault_line, name_of};
use crate::command::{Command, CommandError, Done, Verb};
use crate::content::Source;
use crate::limits::SCENARIO_TICK_MAX;
use crate::text::Words;
use crate::text::{printable, quoted};
use crate::world::World;
use crate::world::mechanic::Mechanics;

/// A line of a scenario that cannot be read or carried out, or whose expectation is not met.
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
    work: Work,
}

#[derive(Debug)]
enum Work {
    Do(Command),
    Expect(Expectation),
}

/// A scenario that is being run.
#[derive(Debug)]
pub struct Run {
    /// The world between two ticks. A test may swap it for a saved and loaded copy.
    pub world: World,
    steps: std::iter::Peekable<std::vec::IntoIter<Step>>,
    last_tick: Option<u64>,
    trace: Trace,
    has_expectations: bool,
    last_outcome: Option<Outcome>,
    /// The line of the trace, if the last command was an `eval` that did not even run.
    refused_eval: Option<String>,
    surprises: Vec<String>,
}

impl Run {
    /// Reads a scenario: one `TICK COMMAND` or `TICK expect …` a line. Without `end`, the last line's tick is the last
    /// to run. Commands of ticks after an `end` are read but not run.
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
            let mut words = Words::new(command);
            let work = match words.choice(&["end", "expect"]) {
                Ok("end") if words.is_empty() => {
                    end = end.or(Some(tick));
                    continue;
                }
                Ok("expect") if end.is_some_and(|end| tick > end) => {
                    return Err(fail("this comes after the `end`, so it would never be checked".into()));
                }
                Ok("expect") => Expectation::parse(&words.verbatim()).map(Work::Expect),
                _ => world.parse(command).map(Work::Do),
            };
            steps.push(Step { line, tick, work: work.map_err(|error| fail(error.to_string()))? });
        }
        Ok(Self {
            trace: Trace::of(&world),
            world,
            has_expectations: steps.iter().any(|step| matches!(step.work, Work::Expect(_))),
            steps: steps.into_iter().peekable(),
            last_tick: end.or(last_tick),
            last_outcome: None,
            refused_eval: None,
            surprises: Vec::new(),
        })
    }

    /// Whether it has an `expect`.
    pub fn has_expectations(&self) -> bool {
        self.has_expectations
    }

    /// The lines of the trace so far that tell of a fault, or of an `eval` that could not be run, and that no `expect`
    /// has asked for.
    pub fn surprises(&self) -> &[String] {
        &self.surprises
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
        let mut of_the_tick = Vec::new();
        while let Some(Step { line, work, .. }) = self.steps.next_if(|step| step.tick == tick) {
            let result = match work {
                Work::Do(command) => self.perform(&command),
                Work::Expect(Expectation::Outcome(wanted)) => self.check_outcome(&wanted),
                Work::Expect(Expectation::True(eval)) => {
                    let outcome = Outcome::of(&self.world.apply(&eval));
                    outcome.and_then(|outcome| Outcome::Done("true".into()).check(&outcome))
                }
                Work::Expect(Expectation::Traced(wanted)) => {
                    of_the_tick.push((line, wanted));
                    Ok(())
                }
            };
            result.map_err(|message| ScenarioError { line, message })?;
        }
        self.surprises.extend(self.refused_eval.take());
        let changes = self.world.advance();
        self.trace.observe(&self.world, &changes);
        let faults = Vec::from_iter(changes.faults.iter().map(fault_line));
        for (line, wanted) in &of_the_tick {
            self.check_trace(wanted, &faults).map_err(|message| ScenarioError { line: *line, message })?;
        }
        let unasked = faults.iter().filter(|fault| !of_the_tick.iter().any(|(_, wanted)| wanted.wants(fault)));
        self.surprises.extend(unasked.map(|fault| format!("{tick} {fault}")));
        Ok(Some(self.trace.lines.drain(..).map(|line| format!("{tick} {line}")).collect()))
    }

    fn perform(&mut self, command: &Command) -> Result<(), String> {
        let actor = command.actor().and_then(|actor| self.world.find(actor).ok()).and_then(name_of).map(str::to_owned);
        let result = self.world.apply(command);
        let outcome = self.last_outcome.insert(Outcome::of(&result)?);
        self.surprises.extend(self.refused_eval.take());
        if let (Outcome::Refused(reason), Command::Run { name, .. }) = (outcome, command) {
            self.refused_eval = (name == "eval").then(|| format!("{} world refused {reason}", self.world.tick()));
        }
        let said = match (result, command) {
            (Ok(Done { refusal: Some(reason), .. }) | Err(CommandError::Refused(reason)), _) => {
                format!("refused {reason}")
            }
            (Ok(Done { text, .. }), Command::Act { verb: Verb::INSPECT, .. }) => {
                format!("status {}", text.as_deref().unwrap_or("-"))
            }
            // That there was nothing to remove is no event.
            (Ok(_), Command::Typed(_) | Command::Tag { .. }) => return Ok(()),
            (Ok(Done { text: Some(text), .. }), _) if !text.is_empty() => format!("answer {}", printable(&text)),
            (Err(CommandError::Declined(text)), _) => format!("refused {text}"),
            _ => return Ok(()),
        };
        let actor = actor.or(matches!(command, Command::Run { .. }).then(|| "world".to_owned()));
        self.trace.lines.extend(actor.map(|actor| format!("{actor} {said}")));
        Ok(())
    }

    fn check_outcome(&mut self, wanted: &Outcome) -> Result<(), String> {
        self.refused_eval = None;
        wanted.check(self.last_outcome.as_ref().ok_or("no command comes before this `expect`")?)
    }

    fn check_trace(&self, wanted: &Traced, faults: &[String]) -> Result<(), String> {
        let mut lines = self.trace.lines.clone();
        if let Some(words) = wanted.words() {
            lines.extend(self.trace.values_of_subject(&self.world, words)?);
        }
        wanted.check(&lines, faults)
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
