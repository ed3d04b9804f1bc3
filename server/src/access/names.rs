//! Players' names. Those that differ only in case or Unicode form are one name.

use caseless::Caseless;
use coldflame_protocol::limits::NAME_CHARS_MAX;
use coldflame_sim::text::{is_plain, quoted};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    /// As it was typed, tidied.
    pub(crate) shown: String,
    /// What it is looked up by.
    pub(crate) folded: String,
}

impl Name {
    pub(crate) fn new(typed: &str) -> Result<Self, String> {
        let shown: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        let fits = typed.chars().all(is_plain) && shown.chars().count() <= NAME_CHARS_MAX;
        // A command would take digits alone for an entity's id, and a ban would take an address for an address.
        let is_mistakable = !shown.chars().any(char::is_alphabetic) || shown.parse::<std::net::IpAddr>().is_ok();
        if !fits || is_mistakable {
            let rule = format!("use up to {NAME_CHARS_MAX} visible characters, with at least one letter");
            return Err(format!("{} cannot be a name: {rule}", quoted(typed)));
        }
        // Unicode's compatibility caseless match, without the joiners and selectors that do not show.
        let visible =
            shown.chars().filter(|c| !matches!(c, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}'));
        let folded = visible.nfd().default_case_fold().nfkd().default_case_fold().nfkc().collect();
        Ok(Self { shown, folded })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_form_make_no_other_name() {
        let folded = |name| Name::new(name).unwrap().folded;
        for (one, other) in
            [("Zoë", "ZOE\u{308}"), ("Straße", "STRASSE"), ("ann", "ａｎｎ"), ("a b", " a  b "), ("ann", "a\u{200d}nn")]
        {
            assert_eq!(folded(one), folded(other));
        }
        assert_ne!(folded("Zoë"), folded("Zoe"));
    }

    #[test]
    fn a_name_is_plain_text_with_a_letter() {
        for bad in ["", "  ", "123", "a\nb", "\u{1b}[2Jann", "ann\u{202e}", "fe80::a", &"a".repeat(33)] {
            assert!(Name::new(bad).is_err(), "{bad:?}");
        }
        assert_eq!(Name::new("<b>ann</b>").unwrap().shown, "<b>ann</b>");
    }
}
