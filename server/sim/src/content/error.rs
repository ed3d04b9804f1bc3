//! Mistakes in files that people edit, with the place and the likely meaning.

use std::fmt;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_path_to_error::{Path, Segment};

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
    let explain = |error: &toml::de::Error, key: Option<&str>| {
        let (span, message) = (error.span().unwrap_or(0..0), error.message());
        // Only serde's words list what was allowed: "unknown field `typo`, expected one of `a`, `b`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        let explained = match (message.starts_with("unknown "), quoted.next(), key) {
            (true, Some(word), _) => message.replacen("unknown field", "unknown key", 1) + &suggestion(word, quoted),
            (_, _, Some(key)) => format!("`{key}`: {message}"),
            _ => message.to_owned(),
        };
        let hint = pasted_character(text, span.start).unwrap_or_default();
        FileError::at(file, text, span, printable(&explained) + hint)
    };
    let document = toml::Deserializer::parse(text).map_err(|error| explain(&error, None))?;
    serde_path_to_error::deserialize(document).map_err(|error| explain(error.inner(), last_key(error.path())))
}

fn last_key(path: &Path) -> Option<&str> {
    path.iter().rev().find_map(|segment| match segment {
        // A value that remembers its place is read as a table with keys of the library's own.
        Segment::Map { key } if !key.starts_with("$__") => Some(key.as_str()),
        _ => None,
    })
}

/// Names what text from a web page or a word processor brings to the line at `offset`, as it is hard to see.
fn pasted_character(text: &str, offset: usize) -> Option<&'static str> {
    let start = text.get(..offset)?.rfind('\n').map_or(0, |end| end + 1);
    let before_a_string = text[start..].split(['\n', '#', '"', '\'']).next()?;
    before_a_string.chars().find_map(|character| match character {
        '“' | '”' | '„' | '‘' | '’' => Some("; the line has curly quotes, so type straight ones"),
        _ if character.is_whitespace() && !character.is_ascii() => {
            Some("; the line has a no-break or other special space, so type a plain one")
        }
        _ => None,
    })
}
