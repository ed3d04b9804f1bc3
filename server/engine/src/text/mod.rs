//! Checks and hints for text that people type.

mod toml;
mod words;

use std::fmt;

pub(crate) use self::toml::TomlFile;
pub use self::toml::{FileError, parse_toml};
pub use self::words::{ParseError, Words};

/// Whether the character shows as itself: no control, line break, or mark that hides or reorders its neighbours.
pub fn is_plain(character: char) -> bool {
    !character.is_control()
        && !matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}')
}

/// The text with everything that is not [plain](is_plain) escaped, fit for a log or a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if is_plain(c) { c.to_string() } else { c.escape_default().to_string() }).collect()
}

/// A mechanic's text as players are sent it: one plain line, no longer than an announcement.
pub fn line_for_players(text: &str) -> String {
    let characters = text.trim().chars().take(crate::limits::ANNOUNCEMENT_CHARS_MAX);
    characters.map(|character| if is_plain(character) { character } else { ' ' }).collect()
}

/// The start of the text, printable and in backticks, for an error message.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(80).collect();
    format!("`{}{}`", printable(&start), if start.len() < text.len() { "…" } else { "" })
}

/// "; did you mean …?" for the candidate most like `word`, or nothing if none is close.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(80).flat_map(char::to_lowercase).collect();
    let likeness = |candidate: &str| {
        let candidate = &candidate.to_lowercase();
        strsim::jaro_winkler(&word, candidate).max(strsim::normalized_damerau_levenshtein(&word, candidate) + 0.15)
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, candidate)| format!("; did you mean {}?", quoted(candidate)))
}

/// Shows a count of thousandths as people write it: `1500` is `1.5`.
#[derive(Clone, Copy, Debug)]
pub struct Thousandths(pub i64);

impl fmt::Display for Thousandths {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0 as f64 / 1000.0).fmt(formatter)
    }
}

/// Checks the name of a prefab, tag, label or source, which has to be one word of a command.
pub fn check_name(name: &str) -> Result<(), String> {
    let fits = |character: char| is_plain(character) && !character.is_whitespace() && !"#,\"".contains(character);
    if name.is_empty() || name.len() > crate::limits::NAME_BYTES_MAX || !name.chars().all(fits) {
        let limit = crate::limits::NAME_BYTES_MAX;
        return Err(format!("{} is not a name: use 1 to {limit} bytes with no space, comma, quote or #", quoted(name)));
    }
    Ok(())
}
