//! A scenario's `expect` lines.

use coldflame_protocol::Refusal;

use crate::command::{Command, CommandError, Done};
use crate::text::{ParseError, Words, printable, quoted};

const USAGE: &str = "expect ok | answer TEXT | refused [TEXT] | eval CODE | fault [TEXT] | [no] NAME KEY [VALUE]";

#[derive(Debug)]
pub(super) enum Expectation {
    /// Of the last command.
    Outcome(Outcome),
    /// That this `eval` gives `true`.
    True(Command),
    /// Of the tick as a whole, so it is checked once that has run.
    Traced(Traced),
}

#[derive(Debug)]
pub(super) enum Traced {
    /// A fault whose line has this text.
    Fault(String),
    /// A line that starts with these words.
    Line(String),
    NoLine(String),
}

/// What came of a command. In an expectation, empty text stands for any.
#[derive(Clone, Debug)]
pub(super) enum Outcome {
    Done(String),
    Refused(String),
    Fault(String),
}

impl Expectation {
    /// Reads what follows `expect`.
    pub(super) fn parse(text: &str) -> Result<Self, ParseError> {
        let misuse = |what: &str| ParseError(format!("{what} is missing (usage: {USAGE})"));
        let mut words = Words::new(text);
        let first = words.optional()?.ok_or_else(|| misuse("what to expect"))?;
        let (code, all) = (words.verbatim(), without_comment(text));
        let rest = without_comment(&code);
        Ok(match &*first.to_lowercase() {
            "ok" => Words::new(&code).finish().map(|()| Self::Outcome(Outcome::Done(String::new())))?,
            "answer" if rest.is_empty() => return Err(misuse("TEXT")),
            "answer" => Self::Outcome(Outcome::Done(rest)),
            "refused" => Self::Outcome(Outcome::Refused(rest)),
            "eval" if code.is_empty() => return Err(misuse("CODE")),
            "eval" => Self::True(Command::Run { name: "eval".into(), rest: code }),
            "fault" => Self::Traced(Traced::Fault(rest)),
            "no" if rest.contains(' ') => Self::Traced(Traced::NoLine(rest)),
            "no" => return Err(misuse("KEY")),
            _ if rest.is_empty() => return Err(misuse("KEY")),
            _ => Self::Traced(Traced::Line(all)),
        })
    }
}

impl Outcome {
    /// Gives the error of a command that makes no sense.
    pub(super) fn of(result: &Result<Done, CommandError>) -> Result<Self, String> {
        let text = |text: Option<&str>| single_spaced(&printable(text.unwrap_or_default()));
        Ok(match result {
            Ok(Done { refusal: None, text: answer, .. }) => Self::Done(text(answer.as_deref())),
            Ok(Done { refusal: Some(Refusal::Fault), text: cause, .. }) => {
                Self::Fault(text(cause.as_deref().and_then(|cause| cause.lines().next())))
            }
            Ok(Done { refusal: Some(Refusal::Declined), text: Some(reason), .. })
            | Err(CommandError::Declined(reason)) => Self::Refused(text(Some(reason))),
            Ok(Done { refusal: Some(reason), .. }) | Err(CommandError::Refused(reason)) => {
                Self::Refused(reason.to_string())
            }
            Err(CommandError::Invalid(message)) => return Err(message.clone()),
        })
    }

    /// Checks what happened against this.
    pub(super) fn check(&self, actual: &Self) -> Result<(), String> {
        match (self, actual) {
            (Self::Done(wanted), Self::Done(text)) | (Self::Refused(wanted), Self::Refused(text))
                if wanted.is_empty() || wanted == text || Words::new(wanted).rest() == *text =>
            {
                Ok(())
            }
            _ => Err(format!("expected {}, but got {}", self.in_words(), actual.in_words())),
        }
    }

    fn in_words(&self) -> String {
        match self {
            Self::Done(text) if text.is_empty() => "`ok`".into(),
            Self::Done(text) => format!("the answer `{text}`"),
            Self::Refused(text) if text.is_empty() => "a refusal".into(),
            Self::Refused(text) => format!("the refusal `{text}`"),
            Self::Fault(text) => format!("a fault: {text}"),
        }
    }
}

impl Traced {
    /// Whether it asks for the fault of this line.
    pub(super) fn wants(&self, line: &str) -> bool {
        match self {
            Self::Fault(text) => single_spaced(line).contains(text),
            Self::Line(words) => starts_with_words(line, words),
            Self::NoLine(_) => false,
        }
    }

    /// `lines` are what the tick printed and the values that it ended with, and `faults` are among them.
    pub(super) fn check(&self, lines: &[String], faults: &[String]) -> Result<(), String> {
        let find = |words: &str| lines.iter().find(|line| starts_with_words(line, words));
        match self {
            Self::Fault(_) if faults.iter().any(|line| self.wants(line)) => Ok(()),
            Self::Fault(text) => Err(match faults.first() {
                Some(other) => format!("expected a fault with {}, but got `{other}`", quoted(text)),
                None => "expected a fault, but this tick has none".into(),
            }),
            Self::NoLine(words) => {
                find(words).map_or(Ok(()), |line| Err(format!("expected no {}, but got `{line}`", quoted(words))))
            }
            Self::Line(words) if find(words).is_some() => Ok(()),
            Self::Line(words) => {
                // The line that agrees the furthest, as long as that is in more than the name.
                let mut starts = words.rmatch_indices(' ').map(|(end, _)| &words[..end]);
                Err(match starts.find_map(|start| find(start).filter(|_| start.contains(' '))) {
                    Some(nearest) => format!("expected {}, but got `{nearest}`", quoted(words)),
                    None => format!("expected {}, but this tick has no such line", quoted(words)),
                })
            }
        }
    }

    /// The words of the line that it is about.
    pub(super) fn words(&self) -> Option<&str> {
        match self {
            Self::Line(words) | Self::NoLine(words) => Some(words),
            Self::Fault(_) => None,
        }
    }
}

pub(super) fn starts_with_words(line: &str, words: &str) -> bool {
    let mut line = line.split_whitespace();
    words.split_whitespace().all(|word| line.next() == Some(word))
}

fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Only a `#` that stands alone starts a comment here, as traces and answers have such words as `#12`.
fn without_comment(text: &str) -> String {
    Vec::from_iter(text.split_whitespace().take_while(|word| *word != "#")).join(" ")
}
