//! The console's lines: its own commands, and the world's.

use std::path::PathBuf;
use std::time::Duration;

use coldflame_sim::text::{is_plain, printable, quoted, suggestion};
use coldflame_sim::{Command, ParseError, Target, Words, World};

use super::{Reply, table};
use crate::limits::REASON_CHARS_MAX;
use crate::net::access::{Banned, Name};
use crate::storage::{Moment, parse_duration};

/// The console's own commands: first word, the rest, and what it does.
const USAGE: &[(&str, &str, &str)] = &[
    ("help", "[COMMAND]", "list the commands, or show one"),
    ("status", "", "how the server is doing"),
    ("entities", "[PREFAB]", "list the entities"),
    ("players", "", "list who is connected"),
    ("inspect", "NAME|world", "an entity's whole state, with what only the server knows"),
    ("corpses", "", "the corpses, by persist source"),
    ("mods", "", "list the mods, with their calls, time and faults"),
    ("map", "", "a link to the live map"),
    ("kick", "NAME [REASON]", "close a player's connection"),
    ("ban", "NAME|ADDRESS[/BITS] [DURATION] [REASON]", "keep someone out, for good or for a time such as 2h"),
    ("unban", "NAME|ADDRESS[/BITS]", "lift a ban"),
    ("bans", "", "list the bans"),
    ("allow", "NAME", "put a name on the allow list"),
    ("disallow", "NAME", "take a name off it"),
    ("allowed", "", "list the names on it"),
    ("release", "NAME", "let a player who has lost the key claim the name again"),
    ("names", "", "list every name that has joined"),
    ("save", "", "take a snapshot now"),
    ("snapshots", "", "list the snapshots"),
    ("rollback", "DURATION|TICK|SNAPSHOT", "go back, for example by 90s; a rollback can be rolled back"),
    ("backup", "FILE", "copy the world, keys, bans and identities to a new file"),
    ("reload", "", "read the settings, content and certificate again"),
    ("shutdown", "[DURATION|cancel]", "save and stop, now or after a countdown"),
];

/// The original game's commands, for those who type them from habit.
const HABITS: &[(&str, &str)] = &[
    ("c_save", "save"),
    ("c_rollback", "rollback"),
    ("c_announce", "announce"),
    ("c_listallplayers", "players"),
    ("c_shutdown", "shutdown"),
    ("c_spawn", "spawn"),
    ("quit", "shutdown"),
    ("exit", "shutdown"),
];

const COUNTDOWN_MAX: Duration = Duration::from_secs(7 * 24 * 3600);

pub(super) enum Order {
    World(Command),
    Help(Option<String>),
    Status,
    Entities(Option<String>),
    Players,
    Inspect(Target),
    Corpses,
    Mods,
    Map,
    Kick {
        name: Name,
        reason: String,
    },
    Ban {
        whom: Banned,
        length: Option<Duration>,
        reason: String,
    },
    Unban(Banned),
    Bans,
    Allow(Name),
    Disallow(Name),
    Allowed,
    Release(Name),
    Names,
    /// The world's command of that name, and the end of the name's ownership.
    Forget(String),
    Save,
    Snapshots,
    Rollback(Moment),
    Backup(PathBuf),
    Reload,
    /// `None` cancels a countdown.
    Shutdown(Option<Duration>),
}

/// The commands that the world's mechanics have added, each with what it does.
pub(super) type Added = [(String, String)];

pub(super) fn added_by(world: &World) -> Vec<(String, String)> {
    world.commands().map(|(verb, what)| (verb.to_owned(), printable(what))).collect()
}

pub(super) fn all_usage(added: &Added) -> impl Iterator<Item = (&str, &str, &str)> {
    let added = added.iter().map(|(verb, what)| (verb.as_str(), "", what.as_str()));
    USAGE.iter().chain(coldflame_sim::USAGE).copied().chain(added)
}

/// Whether the line can only be read with the added commands at hand.
pub(super) fn may_be_added(line: &str) -> bool {
    let verb = Words::new(line).optional().ok().flatten();
    verb.is_some_and(|verb| !all_usage(&[]).any(|(known, ..)| known.eq_ignore_ascii_case(&verb)))
}

fn unknown(verb: &str, added: &Added) -> ParseError {
    let habit = HABITS.iter().find(|(theirs, _)| verb.split('(').next() == Some(theirs));
    let hint = habit.map_or_else(
        || suggestion(verb, all_usage(added).map(|(verb, ..)| verb)),
        |(_, ours)| format!("; did you mean `{ours}`?"),
    );
    ParseError(format!("there is no command {}{}", quoted(verb), if hint.is_empty() { "; try `help`" } else { &hint }))
}

impl Order {
    pub(super) fn parse(line: &str, added: &Added) -> Result<Self, ParseError> {
        let mut words = Words::new(line);
        let verb = words.word("the command")?.to_lowercase();
        all_usage(added).find(|(known, ..)| *known == verb).ok_or_else(|| unknown(&verb, added))?;
        if may_be_added(line) {
            return Ok(Self::World(Command::Run { name: verb, rest: words.verbatim() }));
        }
        if !["announce", "backup"].contains(&&*verb) {
            check_first_name(line)?;
        }
        // Other game servers stop on this word, so hosting panels send it.
        if verb == "stop" && words.is_empty() {
            return Err(ParseError(
                "`stop PLAYER` makes a player stand still; to stop the server, use `shutdown`".into(),
            ));
        }
        // With two names, it is a player's action.
        let mut after_one = words.clone();
        let is_an_action = verb == "inspect" && after_one.optional().is_ok() && !after_one.is_empty();
        let Some((verb, usage, _)) = USAGE.iter().find(|(known, ..)| *known == verb && !is_an_action) else {
            return Ok(match line.parse()? {
                Command::Forget { name } => Self::Forget(name),
                command => Self::World(command),
            });
        };
        Self::parse_own(verb, &mut words)
            .and_then(|order| words.finish().map(|()| order))
            .map_err(|error| ParseError(format!("{error} (usage: {})", format!("{verb} {usage}").trim_end())))
    }

    fn parse_own(verb: &str, words: &mut Words<'_>) -> Result<Self, ParseError> {
        let name = |words: &mut Words<'_>| Name::new(&words.word("NAME")?).map_err(ParseError);
        let whom = |words: &mut Words<'_>| Banned::parse(&words.word("NAME or ADDRESS")?).map_err(ParseError);
        Ok(match verb {
            "status" => Self::Status,
            "entities" => Self::Entities(words.optional()?),
            "players" => Self::Players,
            "inspect" => Self::Inspect(Target::Name(words.word("NAME")?)),
            "corpses" => Self::Corpses,
            "mods" => Self::Mods,
            "map" => Self::Map,
            "kick" => Self::Kick { name: name(words)?, reason: reason(words)? },
            "ban" => Self::Ban { whom: whom(words)?, length: ban_length(words)?, reason: reason(words)? },
            "unban" => Self::Unban(whom(words)?),
            "bans" => Self::Bans,
            "allow" => Self::Allow(name(words)?),
            "disallow" => Self::Disallow(name(words)?),
            "allowed" => Self::Allowed,
            "release" => Self::Release(name(words)?),
            "names" => Self::Names,
            "save" => Self::Save,
            "snapshots" => Self::Snapshots,
            "rollback" => Self::Rollback(rest(words, "when to go back to")?.parse().map_err(ParseError)?),
            "backup" => match &*rest(words, "FILE")? {
                "-" => return Err(ParseError("only `coldflame ctl backup -` has an output to send it to".into())),
                file => Self::Backup(file.into()),
            },
            "reload" => Self::Reload,
            "shutdown" => Self::Shutdown(countdown(words)?),
            _ => Self::Help(words.optional()?),
        })
    }
}

/// A `#` starts a comment, so `ban ann#2` would fall on ann.
fn check_first_name(line: &str) -> Result<(), ParseError> {
    match line.split_whitespace().nth(1) {
        Some(name) if name.contains('#') && !name.starts_with(['"', '#']) => {
            Err(ParseError(format!("put a name with # in quotes: {}", quoted(&Words::escape(name)))))
        }
        _ => Ok(()),
    }
}

fn rest(words: &mut Words<'_>, what: &str) -> Result<String, ParseError> {
    Some(words.rest_before_comment()?)
        .filter(|rest| !rest.is_empty())
        .ok_or_else(|| ParseError(format!("{what} is missing")))
}

fn reason(words: &mut Words<'_>) -> Result<String, ParseError> {
    let is_fit = |reason: &String| reason.chars().count() <= REASON_CHARS_MAX && reason.chars().all(is_plain);
    Some(words.rest())
        .filter(is_fit)
        .ok_or_else(|| ParseError(format!("a reason is plain text of up to {REASON_CHARS_MAX} characters")))
}

fn duration(text: &str) -> Result<Duration, ParseError> {
    parse_duration(text)
        .ok_or_else(|| ParseError(format!("{} is not a duration such as 30s, 10m, 2h or 7d", quoted(text))))
}

/// A word that starts with a digit is meant as the length, so a slip in it must not make a ban last for good.
fn ban_length(words: &mut Words<'_>) -> Result<Option<Duration>, ParseError> {
    let is_length = words
        .clone()
        .optional()
        .is_ok_and(|word| word.is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit())));
    is_length.then(|| duration(&words.word("DURATION")?)).transpose()
}

fn countdown(words: &mut Words<'_>) -> Result<Option<Duration>, ParseError> {
    let countdown = match words.optional()?.as_deref() {
        Some("cancel") => return Ok(None),
        None | Some("now") => Duration::ZERO,
        Some(word) => word.parse().map(Duration::from_secs).or_else(|_| duration(word))?,
    };
    if countdown <= COUNTDOWN_MAX {
        Ok(Some(countdown))
    } else {
        Err(ParseError("a countdown lasts a week at most".into()))
    }
}

pub(super) fn help(about: Option<&str>, added: &Added) -> anyhow::Result<Reply> {
    let chosen: Vec<_> =
        all_usage(added).filter(|(verb, ..)| about.is_none_or(|about| about.eq_ignore_ascii_case(verb))).collect();
    if chosen.is_empty() {
        return Err(unknown(about.unwrap_or_default(), added).into());
    }
    let rows = chosen.iter().map(|(verb, usage, what)| [format!("{verb} {usage}"), (*what).to_owned()]);
    let text = table(["command", "what it does"], rows)
        + "\n\nNAME is a label, a player's name or an entity's id. Put a name with spaces in \"quotes\".";
    let data = chosen
        .iter()
        .map(|(verb, usage, what)| serde_json::json!({ "command": verb, "usage": usage, "summary": what }));
    Ok(Reply::new(text, data.collect::<Vec<_>>()))
}
