//! Finds where a player's name ends in a line that does not quote it, so that no command falls on the wrong player.

use coldflame_protocol::limits::NAME_CHARS_MAX;
use coldflame_sim::text::quoted;
use coldflame_sim::{Grammar, ParseError, Words};

use super::order::all_usage;

/// Puts a known name of several words in quotes, if the command's first argument starts with one. If the line could
/// mean either of two players, it asks for quotes. Elsewhere in a line, the rest of a name is a word too many.
pub(super) fn quote_name(line: &str, grammar: &Grammar, is_known: impl Fn(&str) -> bool) -> Result<String, ParseError> {
    let (verb, rest) = line.trim().split_once(char::is_whitespace).unwrap_or_default();
    let rest = rest.trim_start();
    if rest.starts_with(['"', '#']) || !starts_with_a_name(verb, grammar) {
        return Ok(line.to_owned());
    }
    let mut ends: Vec<usize> = rest.match_indices(char::is_whitespace).map(|(index, _)| index).collect();
    ends.retain(|end| !rest[..*end].ends_with(char::is_whitespace));
    ends.push(rest.len());
    // People put a comma or a colon between a name and a reason.
    let name_in =
        |start| [start, str::trim_end_matches(start, [',', ':', ';'])].into_iter().find(|name| is_known(name));
    let found = ends.into_iter().take(NAME_CHARS_MAX).filter_map(|end| Some((name_in(&rest[..end])?, &rest[end..])));
    match found.collect::<Vec<_>>()[..] {
        [(name, after)] if name.contains(char::is_whitespace) => Ok(format!("{verb} {}{after}", Words::escape(name))),
        [(shorter, _), .., (longer, _)] => Err(ParseError(format!(
            "that could mean {} or {}; put the name in \"double quotes\"",
            quoted(shorter),
            quoted(longer)
        ))),
        _ => Ok(line.to_owned()),
    }
}

fn starts_with_a_name(verb: &str, grammar: &Grammar) -> bool {
    let is_a_name = |usage: &str| usage.starts_with("NAME") || usage.starts_with("PLAYER");
    all_usage(grammar).any(|(known, usage, _)| known.eq_ignore_ascii_case(verb) && known != "mod" && is_a_name(usage))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_names(names: &[&str], line: &str) -> Result<String, String> {
        let is_known = |name: &str| names.contains(&&*name.split_whitespace().collect::<Vec<_>>().join(" "));
        quote_name(line, &coldflame_sim::mechanics().grammar(), is_known).map_err(|error| error.to_string())
    }

    #[test]
    fn a_name_of_several_words_is_taken_whole() {
        for (line, meant) in [
            ("ban Ann Lee 2h griefing", r#"ban "Ann Lee" 2h griefing"#),
            (" KICK  Ann  Lee: enough", r#"KICK "Ann  Lee" enough"#),
            ("inspect Ann Lee", r#"inspect "Ann Lee""#),
            ("announce Ann Lee has won", "announce Ann Lee has won"),
            ("ban Bob Ann Lee said so", "ban Bob Ann Lee said so"),
        ] {
            assert_eq!(with_names(&["Ann Lee", "Bob"], line).unwrap(), meant);
        }
    }

    #[test]
    fn a_line_that_could_mean_two_players_needs_quotes() {
        let names = ["Ann", "Ann Lee", "Ann #2"];
        for verb in ["ban", "kick", "mute", "tell", "chat", "join", "inspect", "teleport", "admin", "ticket", "do"] {
            let error = with_names(&names, &format!("{verb} Ann Lee 2h")).unwrap_err();
            assert!(error.starts_with("that could mean `Ann` or `Ann Lee`"), "{error}");
        }
        assert!(with_names(&names, "kick Ann #2").is_err());
        for line in [r#"ban "Ann" Lee told me"#, r#"ban "Ann Lee" 2h"#, "ban Ann 2h Lee", "ban Ann", "ban", ""] {
            assert_eq!(with_names(&names, line).unwrap(), line);
        }
    }
}
