//! Mistakes in files that people edit, with the place and the likely meaning.

use std::fmt;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_path_to_error::{Path, Segment};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::{printable, suggestion};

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
pub fn parse_toml<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, FileError> {
    let file = TomlFile { name, text, also: &[] };
    file.read(None, file.parse()?.into())
}

/// A file that is read a table at a time.
#[derive(Clone, Copy)]
pub(crate) struct TomlFile<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    /// Keys that the table being read could also have had.
    pub(crate) also: &'a [&'a str],
}

impl<'a> TomlFile<'a> {
    pub(crate) fn parse(&self) -> Result<Spanned<DeValue<'a>>, FileError> {
        let document = DeTable::parse(self.text).map_err(|error| self.explain(&error, None, &[]))?;
        Ok(Spanned::new(document.span(), DeValue::Table(document.into_inner())))
    }

    /// Reads the value of `key`, or a table.
    pub(crate) fn read<T: DeserializeOwned>(
        &self,
        key: Option<&str>,
        input: ValueDeserializer<'_>,
    ) -> Result<T, FileError> {
        self.read_with(key, input, |input| T::deserialize(input))
    }

    pub(crate) fn read_with<'de, T>(
        &self,
        key: Option<&str>,
        input: ValueDeserializer<'de>,
        read: impl FnOnce(serde_path_to_error::Deserializer<'_, '_, ValueDeserializer<'de>>) -> Result<T, toml::de::Error>,
    ) -> Result<T, FileError> {
        let mut track = serde_path_to_error::Track::new();
        read(serde_path_to_error::Deserializer::new(input, &mut track)).map_err(|error| {
            let path = track.path();
            self.explain(&error, last_key(&path).or(key), if path.iter().len() <= 1 { self.also } else { &[] })
        })
    }

    fn explain(&self, error: &toml::de::Error, key: Option<&str>, also: &[&str]) -> FileError {
        let (span, message) = (error.span().unwrap_or(0..0), error.message());
        // Only serde's words list what was allowed: "unknown field `typo`, expected one of `a`, `b`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        let explained = match (message.starts_with("unknown "), quoted.next(), key) {
            (true, Some(word), _) => {
                let others = String::from_iter(also.iter().map(|key| format!(", `{key}`")));
                let hint = suggestion(word, quoted.chain(also.iter().copied()));
                message.replacen("unknown field", "unknown key", 1) + &others + &hint
            }
            (_, _, Some(key)) => format!("`{key}`: {message}"),
            _ => message.to_owned(),
        };
        let hint = pasted_character(self.text, span.start).unwrap_or_default();
        FileError::at(self.name, self.text, span, printable(&explained) + hint)
    }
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
