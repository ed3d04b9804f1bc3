//! The console's lines: its own commands, and the world's.

use std::path::PathBuf;
use std::time::Duration;

use coldflame_sim::text::{printable, quoted, suggestion};
use coldflame_sim::{Command, Grammar, ParseError, RestoreScope, Target, Usage, Words, World};

use super::people::PeopleOrder;
use super::worlds::WorldsOrder;
use super::{Reply, past, saves, table};
use crate::storage::{Moment, Search, parse_duration};

/// The console's own commands: first word, the rest, and what it does.
const USAGE: &[(&str, &str, &str)] = &[
    ("help", "[COMMAND]", "list the commands, or show one"),
    ("status", "", "how the server is doing"),
    ("entities", "[PREFAB]", "list the entities"),
    ("zones", "", "list the zones"),
    ("players", "", "list who is connected"),
    ("inspect", "NAME|world", "the whole state of an entity or an absent player"),
    ("corpses", "", "the corpses, by persist source"),
    ("mods", "", "list the mods, with their calls, time and faults"),
    ("map", "", "a link to the live map"),
    ("tell", "NAME TEXT", "send one player a message"),
    ("kick", "NAME [REASON]", "close a player's connection"),
    ("ban", "NAME|ADDRESS[/BITS] [DURATION] [REASON]", "keep someone out, for a time such as 2h or forever"),
    ("unban", "NAME|ADDRESS[/BITS] [ID]", "lift someone's bans, or one of them"),
    ("bans", "", "list the bans"),
    ("mute", "NAME|ADDRESS[/BITS] [DURATION] [REASON]", "keep someone out of chat"),
    ("unmute", "NAME|ADDRESS[/BITS] [ID]", "lift someone's mutes, or one of them"),
    ("mutes", "", "list the mutes"),
    ("admin", "NAME", "let a player type /commands in chat"),
    ("moderator", "NAME", "let a player look, mute, kick and ban from chat"),
    ("demote", "NAME", "take either role away"),
    ("admins", "", "list the admins and moderators"),
    ("ticket", "NAME [DURATION] [reserved]", "make a ticket to this server, for testing"),
    ("allow", "NAME", "put a name on the allow list, and invite it if it is new"),
    ("disallow", "NAME", "take a name off it"),
    ("allowed", "", "list the names on it"),
    ("invite", "NAME [DURATION]", "make a code that gives a player the name, as after a lost key"),
    ("release", "NAME", "give a name and its character to whoever joins with it next"),
    ("names", "[TEXT]", "list the names that have joined, and when and from where each was last seen"),
    ("worlds", "", "list the linked worlds"),
    ("where", "NAME", "which of them a player's character is in"),
    ("send", "NAME WORLD", "send a character of this world to another"),
    ("rescue", "WORLD [confirm]", "bring here the characters of a world that is gone for good"),
    ("retire", "WORLD [confirm]", "take a world that has left off the list; its players start anew here"),
    ("save", "[LABEL]", "take a snapshot now; one with a label is kept for good"),
    ("unsave", "LABEL", "let a labelled snapshot go"),
    ("snapshots", "", "list the snapshots"),
    (
        "history",
        "[--player NAME] [--near X Z RADIUS] [--what KIND] [--since MOMENT]",
        "list who did what; it also takes --zone, --until and --limit",
    ),
    (
        "restore",
        "NAME MOMENT [--dry-run] [--remake] | X Z RADIUS MOMENT [--zone ZONE] [--dry-run] [--remake]",
        "put one character or one area back as it was",
    ),
    ("rollback", "DURATION|TICK|SNAPSHOT|LABEL", "go back, for example by 90s; a rollback can be rolled back"),
    ("backup", "FILE", "copy the world, keys, bans and identities to a new file"),
    ("reset", "[SEED]", "back up, and make a new world; the key, names and bans stay"),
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
    ("c_regenerateworld", "reset"),
    ("c_spawn", "spawn"),
    ("quit", "shutdown"),
    ("exit", "shutdown"),
];

/// Words that a mod's command of the same name takes over, as mods could have them first.
const LEFT_TO_MODS: &[&str] = &["zones", "zone", "tile"];

const COUNTDOWN_MAX: Duration = Duration::from_secs(7 * 24 * 3600);

pub(super) enum Order {
    World(Command),
    Help(Option<String>),
    Status,
    Entities(Option<String>),
    Zones,
    Players,
    Inspect(Target),
    Corpses,
    Mods,
    Map,
    People(PeopleOrder),
    Worlds(WorldsOrder),
    /// The world's command of that name, and the end of the name's ownership.
    Forget(String),
    Save(Option<String>),
    Unsave(String),
    Snapshots,
    /// With the most events to list.
    History(Search, usize),
    Restore(RestoreScope, past::RestoreOptions),
    Rollback(Moment),
    RollbackToLabel {
        label: String,
        /// Why it is not a moment, in case it was meant as one.
        as_a_moment: String,
    },
    Reset(Option<i64>),
    Backup(PathBuf),
    Reload,
    /// `None` cancels a countdown.
    Shutdown(Option<Duration>),
}

pub(super) fn grammar_of(world: &World) -> Grammar {
    world.grammar().clone()
}

pub(super) fn all_usage(grammar: &Grammar) -> impl Iterator<Item = Usage<'_>> {
    USAGE.iter().copied().chain(grammar.usage())
}

/// Whether the line can only be read with the commands of the world's mechanics at hand.
pub(super) fn may_be_added(line: &str) -> bool {
    let verb = Words::new(line).optional().ok().flatten();
    let is_reserved = |known: &str| !LEFT_TO_MODS.contains(&known);
    verb.is_some_and(|verb| {
        !all_usage(&Grammar::default()).any(|(known, ..)| known.eq_ignore_ascii_case(&verb) && is_reserved(known))
    })
}

fn unknown(verb: &str, grammar: &Grammar) -> ParseError {
    let habit = HABITS.iter().find(|(theirs, _)| verb.split('(').next() == Some(theirs));
    let hint = habit.map_or_else(
        || suggestion(verb, all_usage(grammar).map(|(verb, ..)| verb)),
        |(_, ours)| format!("; did you mean `{ours}`?"),
    );
    ParseError(format!("there is no command {}{}", quoted(verb), if hint.is_empty() { "; try `help`" } else { &hint }))
}

impl Order {
    pub(super) fn parse(line: &str, grammar: &Grammar) -> Result<Self, ParseError> {
        let mut words = Words::new(line);
        let verb = words.word("the command")?.to_lowercase();
        all_usage(grammar).find(|(known, ..)| *known == verb).ok_or_else(|| unknown(&verb, grammar))?;
        if may_be_added(line)
            && let Ok(of_a_mod @ Command::Run { .. }) = grammar.parse(line)
        {
            return Ok(Self::World(of_a_mod));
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
            return Ok(match grammar.parse(line)? {
                Command::Forget { name } => Self::Forget(name),
                command => Self::World(command),
            });
        };
        Self::parse_own(verb, &mut words)
            .and_then(|order| words.finish().map(|()| order))
            .map_err(|error| ParseError(format!("{error} (usage: {})", format!("{verb} {usage}").trim_end())))
    }

    /// Such an order changes nothing, so a moderator may give it, and history leaves it out.
    pub(super) fn only_looks(&self) -> bool {
        use Order::*;
        match self {
            People(order) => order.only_looks(),
            Worlds(order) => order.only_looks(),
            other => matches!(
                other,
                Help(_)
                    | Status
                    | Entities(_)
                    | Zones
                    | Players
                    | Inspect(_)
                    | Corpses
                    | Mods
                    | Map
                    | Snapshots
                    | History(..)
            ),
        }
    }

    fn parse_own(verb: &str, words: &mut Words<'_>) -> Result<Self, ParseError> {
        if let Some(order) = PeopleOrder::parse(verb, words)? {
            return Ok(Self::People(order));
        }
        if let Some(order) = WorldsOrder::parse(verb, words)? {
            return Ok(Self::Worlds(order));
        }
        Ok(match verb {
            "status" => Self::Status,
            "entities" => Self::Entities(words.optional()?),
            "zones" => Self::Zones,
            "players" => Self::Players,
            "inspect" => Self::Inspect(Target::Name(words.word("NAME")?)),
            "corpses" => Self::Corpses,
            "mods" => Self::Mods,
            "map" => Self::Map,
            "save" => Self::Save(words.optional()?.map(saves::label).transpose()?),
            "unsave" => Self::Unsave(words.word("LABEL")?),
            "reset" => Self::Reset(words.optional()?.map(seed).transpose()?),
            "snapshots" => Self::Snapshots,
            "rollback" => {
                let text = rest(words, "when to go back to")?;
                match (text.parse(), saves::label(text)) {
                    (Err(as_a_moment), Ok(label)) => Self::RollbackToLabel { label, as_a_moment },
                    (moment, _) => Self::Rollback(moment.map_err(ParseError)?),
                }
            }
            "history" => past::parse_search(words).map(|(search, limit)| Self::History(search, limit))?,
            "restore" => past::parse_restore(words).map(|(scope, moment)| Self::Restore(scope, moment))?,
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

fn seed(word: String) -> Result<i64, ParseError> {
    word.parse().map_err(|_| ParseError(format!("SEED is {}, not a whole number", quoted(&word))))
}

pub(super) fn duration(text: &str) -> Result<Duration, ParseError> {
    parse_duration(text)
        .ok_or_else(|| ParseError(format!("{} is not a duration such as 30s, 10m, 2h or 7d", quoted(text))))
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

pub(super) fn help(about: Option<&str>, grammar: &Grammar) -> anyhow::Result<Reply> {
    let chosen: Vec<_> =
        all_usage(grammar).filter(|(verb, ..)| about.is_none_or(|about| about.eq_ignore_ascii_case(verb))).collect();
    if chosen.is_empty() {
        return Err(unknown(about.unwrap_or_default(), grammar).into());
    }
    let rows = chosen.iter().map(|(verb, usage, what)| [format!("{verb} {usage}"), printable(what)]);
    let text = table(["command", "what it does"], rows)
        + "\n\nNAME is a label, a player's name or an entity's id. Put a name with spaces in \"quotes\".";
    let data = chosen
        .iter()
        .map(|(verb, usage, what)| serde_json::json!({ "command": verb, "usage": usage, "summary": what }));
    Ok(Reply::new(text, data.collect::<Vec<_>>()))
}
