//! The lines of the commands about people.

use std::time::Duration;

use coldflame_sim::limits::ANNOUNCEMENT_CHARS_MAX;
use coldflame_sim::text::{is_plain, quoted};
use coldflame_sim::{ParseError, Words};

use crate::limits::{INVITATION_LIFETIME_DEFAULT, REASON_CHARS_MAX, TICKET_LIFETIME_DEFAULT};
use crate::net::access::{Banned, Name, Role, Sanction};
use crate::operator::console::order::duration;
use crate::storage::parse_duration;

pub(in crate::operator::console) enum PeopleOrder {
    Tell {
        name: Name,
        text: String,
    },
    Kick {
        name: Name,
        reason: String,
    },
    Impose {
        sanction: Sanction,
        whom: Banned,
        length: Option<Duration>,
        reason: String,
    },
    Lift {
        sanction: Sanction,
        whom: Banned,
        /// Without it, all on `whom` are lifted.
        id: Option<String>,
    },
    Sanctions(Sanction),
    Allow(Name),
    Disallow(Name),
    Allowed,
    SetRole(Name, Option<Role>),
    Admins,
    Ticket {
        name: Name,
        lifetime: Duration,
        is_reserved: bool,
    },
    Invite(Name, Duration),
    Release(Name),
    /// Those that contain the text.
    Names(String),
}

impl PeopleOrder {
    /// Gives `None` for a command that is not about people.
    pub(in crate::operator::console) fn parse(verb: &str, words: &mut Words<'_>) -> Result<Option<Self>, ParseError> {
        let name = |words: &mut Words<'_>| Name::new(&words.word("NAME")?).map_err(ParseError);
        let whom = |words: &mut Words<'_>| Banned::parse(&words.word("NAME or ADDRESS")?).map_err(ParseError);
        let sanction = if verb.contains("mute") { Sanction::Mute } else { Sanction::Ban };
        Ok(Some(match verb {
            "tell" => Self::Tell { name: name(words)?, text: message(words)? },
            "kick" => Self::Kick { name: name(words)?, reason: reason(words)? },
            "ban" | "mute" => {
                Self::Impose { sanction, whom: whom(words)?, length: length_of_ban(words)?, reason: reason(words)? }
            }
            "unban" | "unmute" => Self::Lift { sanction, whom: whom(words)?, id: words.optional()? },
            "bans" | "mutes" => Self::Sanctions(sanction),
            "allow" => Self::Allow(name(words)?),
            "disallow" => Self::Disallow(name(words)?),
            "allowed" => Self::Allowed,
            "admin" => Self::SetRole(name(words)?, Some(Role::Admin)),
            "moderator" => Self::SetRole(name(words)?, Some(Role::Moderator)),
            "demote" => Self::SetRole(name(words)?, None),
            "admins" => Self::Admins,
            "ticket" => Self::Ticket {
                name: name(words)?,
                lifetime: length(words)?.unwrap_or(TICKET_LIFETIME_DEFAULT),
                is_reserved: !words.is_empty() && words.choice(&["reserved"]).map(|_| true)?,
            },
            "invite" => Self::Invite(name(words)?, length(words)?.unwrap_or(INVITATION_LIFETIME_DEFAULT)),
            "release" => Self::Release(name(words)?),
            "names" => Self::Names(words.rest_before_comment()?),
            _ => return Ok(None),
        }))
    }

    pub(in crate::operator::console) fn only_looks(&self) -> bool {
        matches!(self, Self::Sanctions(_) | Self::Allowed | Self::Admins | Self::Names(_))
    }
}

fn text(words: &mut Words<'_>, what: &str, chars_max: usize) -> Result<String, ParseError> {
    Some(words.rest())
        .filter(|text| text.chars().count() <= chars_max && text.chars().all(is_plain))
        .ok_or_else(|| ParseError(format!("{what} is plain text of up to {chars_max} characters")))
}

fn reason(words: &mut Words<'_>) -> Result<String, ParseError> {
    text(words, "a reason", REASON_CHARS_MAX)
}

fn message(words: &mut Words<'_>) -> Result<String, ParseError> {
    Some(text(words, "a message", ANNOUNCEMENT_CHARS_MAX)?)
        .filter(|text| !text.trim().is_empty())
        .ok_or_else(|| ParseError("TEXT is missing".into()))
}

/// `None` is for ever.
fn length_of_ban(words: &mut Words<'_>) -> Result<Option<Duration>, ParseError> {
    let mut ahead = words.clone();
    if ahead.optional().ok().flatten().is_some_and(|word| word.eq_ignore_ascii_case("forever")) {
        *words = ahead;
        return Ok(None);
    }
    length(words)
}

/// A slip must not make a ban last for good. So a word that starts with a digit is meant as the length, and a length
/// that comes a word late, as after a mistyped name of two words, is not taken for part of the reason.
fn length(words: &mut Words<'_>) -> Result<Option<Duration>, ParseError> {
    let mut ahead = words.clone();
    let [first, second] = [(); 2].map(|()| ahead.optional().ok().flatten().unwrap_or_default());
    if first.starts_with(|character: char| character.is_ascii_digit()) {
        return duration(&words.word("DURATION")?).map(Some);
    }
    match parse_duration(&second).filter(|_| second.ends_with(char::is_alphabetic)) {
        Some(_) => Err(ParseError(format!(
            "{} is between the name and the duration; put a name with a space in quotes",
            quoted(&first)
        ))),
        None => Ok(None),
    }
}
