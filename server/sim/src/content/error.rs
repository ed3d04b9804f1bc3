//! Mistakes in files that people edit, with the place and the likely meaning.

use std::fmt;
use std::ops::Range;

use serde::de::DeserializeOwned;

use crate::text::{printable, suggestion};

/// A mistake in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileError {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

impl FileError {
    pub(crate) fn at(file: &str, text: &str, span: Range<usize>, message: String) -> Self {
        let line = text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1;
        Self { file: printable(file), line, message }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, line {}: {}", self.file, self.line, self.message)
    }
}

impl std::error::Error for FileError {}

/// Reads TOML. An error names the file, the line and the key, and suggests what an unknown key may have meant.
pub fn parse_toml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, FileError> {
    toml::from_str(text).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        let message = error.message();
        // serde writes "unknown field `typo`, expected one of `a`, `b`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        let explained = match (message.starts_with("unknown "), quoted.next(), key_before(text, span.start)) {
            (true, Some(word), _) => message.replacen("unknown field", "unknown key", 1) + &suggestion(word, quoted),
            (_, _, Some(key)) => format!("`{key}`: {message}"),
            _ => message.to_owned(),
        };
        FileError::at(file, text, span, printable(&explained))
    })
}

/// The key whose value holds `offset`, as far as its line shows.
fn key_before(text: &str, offset: usize) -> Option<&str> {
    let line = text.get(..offset)?.rsplit('\n').next()?;
    let key = line.rsplit_once('=')?.0.rsplit(['{', ',']).next()?.trim();
    key.chars().all(|character| character.is_ascii_alphanumeric() || "_-.".contains(character)).then_some(key)
}
