//! Players' names. Those that differ only in case or Unicode form are one name.

use caseless::Caseless;
use coldflame_protocol::limits::NAME_CHARS_MAX;
use coldflame_sim::text::{is_plain, quoted};
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use unicode_normalization::UnicodeNormalization;

use super::bans::looks_like_addresses;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    /// As it was typed, tidied.
    pub(crate) shown: String,
    /// What it is looked up by.
    pub(crate) folded: String,
}

impl Name {
    pub(crate) fn new(typed: &str) -> Result<Self, String> {
        let shown: String = with_single_spaces(typed).nfc().collect();
        let fits = typed.chars().all(|c| is_plain(c) && c != char::REPLACEMENT_CHARACTER)
            && shown.chars().count() <= NAME_CHARS_MAX;
        let folded = fold(&shown);
        // A command would take digits alone for an entity's id, and a ban would take an address for an address.
        let is_mistakable = !folded.chars().any(char::is_alphabetic) || looks_like_addresses(&shown);
        if !fits || is_mistakable {
            let rule = format!("use up to {NAME_CHARS_MAX} visible characters, with at least one letter");
            return Err(format!("{} cannot be a name: {rule}", quoted(typed)));
        }
        Ok(Self { shown, folded })
    }
}

/// Unicode's compatibility caseless match, without what does not show.
fn fold(name: &str) -> String {
    let visible = name.chars().filter(|character| !is_invisible(*character));
    with_single_spaces(&visible.nfd().default_case_fold().nfkd().default_case_fold().nfkc().collect::<String>())
}

/// Unicode's default ignorable code points, and the blank Braille cell. Scripts and emoji need some of them, so they
/// may be in a name, but they make no other name.
fn is_invisible(character: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character) || character == '\u{2800}'
}

fn with_single_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_form_make_no_other_name() {
        let folded = |name| Name::new(name).unwrap().folded;
        for (one, other) in [
            ("Zoë", "ZOE\u{308}"),
            ("Straße", "STRASSE"),
            ("ann", "ａｎｎ"),
            ("a b", " a  b "),
            ("ann", "a\u{200d}nn"),
            ("ann", "ann\u{3164}"),
            ("ann", "ann \u{e0041}"),
        ] {
            assert_eq!(folded(one), folded(other));
        }
        assert_ne!(folded("Zoë"), folded("Zoe"));
    }

    /// Saves hold folded names, so a version of Unicode that changes this would part players from theirs.
    #[test]
    fn the_invisible_characters_are_those_that_the_release_folded_away() {
        let invisible = ('\0'..=char::MAX).filter(|character| is_plain(*character) && is_invisible(*character));
        assert_eq!(
            invisible.fold((0, 0), |(count, sum), character| (count + 1, sum + u64::from(character))),
            (4149, 3_769_679_304)
        );
    }

    #[test]
    fn a_name_is_plain_text_with_a_letter() {
        for bad in [
            "",
            "  ",
            "123",
            "a\nb",
            "\u{1b}[2Jann",
            "ann\u{202e}",
            "\u{3164}",
            "fe80::a",
            "fe80::/64",
            "[fe80::a]:1",
            &"a".repeat(33),
        ] {
            assert!(Name::new(bad).is_err(), "{bad:?}");
        }
        assert_eq!(Name::new("<b>ann</b>").unwrap().shown, "<b>ann</b>");
    }
}
