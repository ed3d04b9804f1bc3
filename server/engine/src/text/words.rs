//! Cuts a typed line into words.

use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{Position, UNIT};

use super::{quoted, suggestion};

/// Why a line is not a command.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub String);

/// The words of a line. Double quotes keep spaces in a word (a quote within is doubled), and `#` starts a comment,
/// except in a word such as `soil#121`, which is how traces name entities.
#[derive(Clone, Debug)]
pub struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    /// Starts at the beginning of `line`.
    pub fn new(line: &'a str) -> Self {
        Self(line)
    }

    /// The word as it has to be typed to be read back whole.
    pub fn escape(word: &str) -> String {
        let is_bare = !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || "#\"".contains(c));
        if is_bare { word.to_owned() } else { format!("\"{}\"", word.replace('"', "\"\"")) }
    }

    /// The next word, if there is one.
    pub fn optional(&mut self) -> Result<Option<String>, ParseError> {
        self.0 = self.0.trim_start();
        let Some(mut inside) = self.0.strip_prefix('"') else {
            let (word, rest) = self.0.split_at(bare_word(self.0).len());
            self.0 = rest;
            return Ok((!word.is_empty()).then(|| word.to_owned()));
        };
        let mut word = String::new();
        loop {
            let (piece, rest) = inside.split_once('"').ok_or_else(|| ParseError("a quote is not closed".into()))?;
            word.push_str(piece);
            let Some(rest) = rest.strip_prefix('"') else {
                self.0 = rest;
                return Ok(Some(word));
            };
            word.push('"');
            inside = rest;
        }
    }

    /// The next word; `what` names it if it is missing.
    pub fn word(&mut self, what: &str) -> Result<String, ParseError> {
        self.optional()?.ok_or_else(|| ParseError(format!("{what} is missing")))
    }

    /// The next word, which has to be one of `choices` in any case.
    pub fn choice(&mut self, choices: &[&'static str]) -> Result<&'static str, ParseError> {
        let word = self.word(&choices.join(" or "))?;
        choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(&word)).ok_or_else(|| {
            let hint = suggestion(&word, choices.iter().copied());
            ParseError(format!("{} is not {}{hint}", quoted(&word), choices.join(" or ")))
        })
    }

    /// The next word as a number within `range`.
    pub fn number(&mut self, what: &str, range: std::ops::RangeInclusive<f64>) -> Result<f64, ParseError> {
        let word = self.word(what)?;
        word.replace('−', "-").parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let hint = if word.contains(',') { ", with a point for decimals and no separators" } else { "" };
            ParseError(format!(
                "{what} is {}, not a number from {} to {}{hint}",
                quoted(&word),
                range.start(),
                range.end()
            ))
        })
    }

    /// The next word as `on` or `off`.
    pub fn switch(&mut self) -> Result<bool, ParseError> {
        Ok(self.choice(&["on", "off"])? == "on")
    }

    /// The next two words as a place.
    pub fn position(&mut self) -> Result<Position, ParseError> {
        let limit = f64::from(COORDINATE_MAX / UNIT);
        let mut coordinate =
            |axis| self.number(axis, -limit..=limit).map(|units| (units * f64::from(UNIT)).round() as i32);
        Ok(Position { x: coordinate("X")?, z: coordinate("Z")? })
    }

    /// All that is left, as it was typed, `#` included. Quotes around the whole of it are dropped.
    pub fn rest(&mut self) -> String {
        let rest = std::mem::take(&mut self.0).trim();
        let mut as_one_word = Words(rest);
        match as_one_word.optional() {
            Ok(Some(word)) if as_one_word.0.is_empty() => word,
            _ => rest.to_owned(),
        }
    }

    /// All that is left, exactly as it was typed but for the spaces around it.
    pub fn verbatim(&mut self) -> String {
        std::mem::take(&mut self.0).trim().to_owned()
    }

    /// As [`rest`](Self::rest), up to a comment: a `#` that follows a space and is not in quotes.
    pub fn rest_before_comment(&mut self) -> Result<String, ParseError> {
        if self.0.trim_start().starts_with('"') {
            return self.word("the quoted text");
        }
        let starts_comment = |index: &usize| self.0[..*index].ends_with(char::is_whitespace);
        let end = self.0.match_indices('#').map(|(index, _)| index).find(starts_comment).unwrap_or(self.0.len());
        Ok(std::mem::take(&mut self.0)[..end].trim().to_owned())
    }

    /// Checks that no word is left.
    pub fn finish(mut self) -> Result<(), ParseError> {
        self.optional()?.map_or(Ok(()), |word| Err(ParseError(format!("{} is one word too many", quoted(&word)))))
    }

    /// Whether no word is left.
    pub fn is_empty(&self) -> bool {
        self.clone().optional() == Ok(None)
    }
}

/// The word that the text starts with.
fn bare_word(text: &str) -> &str {
    let whole = text.split(char::is_whitespace).next().unwrap_or_default();
    match whole.split_once('#') {
        Some((prefab, id)) if !(prefab.contains(char::is_alphabetic) && id.parse::<u64>().is_ok()) => prefab,
        _ => whole,
    }
}
