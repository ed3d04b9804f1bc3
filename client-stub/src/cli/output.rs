//! The only way to the terminal. Whatever a server says stays text, and a closed pipe is an error rather than a panic.

use std::fmt::Write as _;
use std::io::{self, Write};

/// Prints a line on standard output.
pub fn print(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(line))
}

/// Prints lines on standard error.
pub fn note(text: &str) {
    for line in text.lines() {
        let _nowhere_to_complain = writeln!(io::stderr(), "{}", printable(line));
    }
}

/// Escapes what would move the cursor or turn the line round. The escapes are JSON's, so a line of JSON keeps its meaning.
fn printable(line: &str) -> String {
    line.chars().fold(String::with_capacity(line.len()), |mut safe, letter| {
        if letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _infallible = write!(safe, "\\u{:04x}", u32::from(letter));
        } else {
            safe.push(letter);
        }
        safe
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped_and_json_survives_it() {
        let hostile = "é\x1b[2J\n\u{9b}\u{202e}\x7f";
        assert_eq!(printable(hostile), "é\\u001b[2J\\u000a\\u009b\\u202e\\u007f");
        let line = printable(&serde_json::to_string(hostile).unwrap());
        assert_eq!(serde_json::from_str::<String>(&line).unwrap(), hostile);
    }
}
