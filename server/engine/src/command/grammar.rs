//! The lines that scenarios and the console take.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use coldflame_protocol::{Heading, Value};

use super::{Command, Target, Verb};
use crate::random::DRAW_SCALE;
use crate::text::{ParseError, Words, quoted, suggestion};

pub(super) const DEGREES_PER_HEADING: f64 = 360.0 / 256.0;

/// A command's first word, the rest, and what it does.
pub type Usage<'a> = (&'a str, &'a str, &'a str);

/// Reads the words after the first.
pub(crate) type Parser = dyn Fn(&mut Words<'_>) -> Result<Command, ParseError> + Send + Sync;

const OWN: &[Usage<'static>] = &[
    ("spawn", "LABEL|_ PREFAB X Z [ZONE]", "make an entity"),
    ("teleport", "NAME X Z [ZONE] | NAME OTHER", "move an entity or an absent player, to a place or to another"),
    ("remove", "NAME", "remove an entity"),
    ("tag", "NAME TAG on|off", "add or remove a tag"),
    ("zone", "create PRESET [NAME] | remove NAME", "make a zone that lasts, or remove one"),
    ("tile", "LAYER X Z TILE|none|reset [ZONE]", "change a tile, or put the map's back"),
    ("random", "R|off", "make every random draw give R"),
    ("announce", "TEXT", "tell all players"),
    ("pause", "", "stop the world's time"),
    ("resume", "", "start it again"),
    ("join", "NAME [CHARACTER]", "bring a player's character into the world"),
    ("leave", "NAME", "take a player's character out of the world"),
    ("forget", "NAME", "delete a player's character, and free the name"),
    ("walk", "PLAYER DEGREES", "a player walks: 0 is along +x, 90 along +z"),
    ("stop", "PLAYER", "a player stops"),
    ("use", "PLAYER NAME", "a player uses something"),
    ("inspect", "PLAYER NAME", "a player inspects something"),
    ("chat", "PLAYER TEXT", "a player says something to all"),
    ("do", "PLAYER ACTION [TARGET] [ARGUMENT...]", "a player does an action of a mod"),
    ("run", "COMMAND [TEXT]", "run a mod's command, even if another has its name"),
    ("mod", "NAME on|off", "switch a mod on or off"),
];

/// A command that a mechanic has added.
#[derive(Clone)]
pub(crate) struct Line {
    pub(crate) word: Cow<'static, str>,
    pub(crate) rest: &'static str,
    pub(crate) help: Cow<'static, str>,
    pub(crate) parse: Arc<Parser>,
}

impl fmt::Debug for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the command `{}`", self.word)
    }
}

impl Line {
    pub(crate) fn of_verb(verb: Verb, help: &'static str) -> Self {
        let rest = match verb {
            Verb { has_target: false, .. } => "PLAYER",
            Verb { number_as_seen: None, .. } => "PLAYER NAME",
            _ => "PLAYER NAME [X Z]",
        };
        Self { word: verb.name.into(), rest, help: help.into(), parse: Arc::new(move |words| parse_verb(verb, words)) }
    }
}

/// The commands that can be typed. The default has the engine's alone, and a [world's](crate::World::grammar) has those
/// of its mechanics too.
#[derive(Clone, Debug, Default)]
pub struct Grammar(pub(crate) Arc<[Line]>);

impl Grammar {
    /// Each of them.
    pub fn usage(&self) -> impl Iterator<Item = Usage<'_>> {
        OWN.iter().copied().chain(self.0.iter().map(|line| (&*line.word, line.rest, &*line.help)))
    }

    /// Reads a line.
    pub fn parse(&self, line: &str) -> Result<Command, ParseError> {
        let mut words = Words::new(line);
        let typed = words.word("the command")?;
        let lower = typed.to_lowercase();
        let Some((word, usage, _)) = self.usage().find(|(known, ..)| *known == lower) else {
            let hint = suggestion(&typed, self.usage().map(|(word, ..)| word));
            return Err(ParseError(format!("there is no command {}{hint}", quoted(&typed))));
        };
        let command = match self.0.iter().find(|line| line.word == word) {
            Some(line) => (line.parse)(&mut words),
            None => parse_own(word, &mut words),
        };
        command
            .and_then(|command| words.finish().map(|()| command))
            .map_err(|error| ParseError(format!("{error} (usage: {})", format!("{word} {usage}").trim_end())))
    }
}

impl FromStr for Command {
    type Err = ParseError;

    fn from_str(line: &str) -> Result<Self, ParseError> {
        Grammar::default().parse(line)
    }
}

impl Target {
    /// Reads the next word.
    pub fn read(words: &mut Words<'_>) -> Result<Self, ParseError> {
        words.word("a name").map(Self::Name)
    }
}

fn parse_verb(verb: Verb, words: &mut Words<'_>) -> Result<Command, ParseError> {
    let player = Target::read(words)?;
    let target = if verb.has_target { Some(Target::read(words)?) } else { None };
    let seen_at =
        if verb.has_target && verb != Verb::INSPECT && !words.is_empty() { Some(words.position()?) } else { None };
    Ok(Command::Act { verb, player, target, seen_at })
}

fn parse_own(word: &str, words: &mut Words<'_>) -> Result<Command, ParseError> {
    Ok(match word {
        "spawn" => Command::Spawn {
            label: Some(words.word("LABEL")?).filter(|label| label != "_"),
            prefab: words.word("PREFAB")?,
            position: words.position()?,
            zone: words.optional()?,
        },
        "teleport" => match Target::read(words)? {
            target if is_one_name(words) => Command::TeleportTo { target, other: Target::read(words)? },
            target => Command::Teleport { target, position: words.position()?, zone: words.optional()? },
        },
        "remove" => Command::Remove { target: Target::read(words)? },
        "tag" => Command::Tag { target: Target::read(words)?, tag: words.word("TAG")?, on: words.switch()? },
        "zone" => match words.choice(&["create", "remove"])? {
            "create" => Command::CreateZone { preset: words.word("PRESET")?, name: words.optional()? },
            _ => Command::RemoveZone { name: words.word("NAME")? },
        },
        "tile" => Command::SetTile {
            layer: words.word("LAYER")?,
            position: words.position()?,
            tile: Some(words.word("TILE")?).filter(|tile| tile != "reset"),
            zone: words.optional()?,
        },
        "random" if words.clone().choice(&["off"]).is_ok() => {
            words.word("R").map(|_| Command::Random { billionths: None })?
        }
        "random" => {
            let draw = words.number("R", 0.0..=0.999_999_999)?;
            Command::Random { billionths: Some((draw * f64::from(DRAW_SCALE)).round() as u32) }
        }
        "announce" => Command::Announce { text: words.rest() },
        "pause" => Command::Pause,
        "resume" => Command::Resume,
        "join" => Command::Join { name: words.word("NAME")?, character: words.optional()?.unwrap_or_default() },
        "leave" => Command::Leave { name: words.word("NAME")? },
        "forget" => Command::Forget { name: words.word("NAME")? },
        "walk" => {
            let (player, degrees) = (Target::read(words)?, words.number("DEGREES", -360.0..=360.0)?);
            Command::Walk { player, heading: Some(Heading((degrees / DEGREES_PER_HEADING).round() as i32 as u8)) }
        }
        "stop" => Command::Walk { player: Target::read(words)?, heading: None },
        "use" => parse_verb(Verb::USE, words)?,
        "inspect" => parse_verb(Verb::INSPECT, words)?,
        "chat" => Command::Chat { player: Target::read(words)?, text: words.rest() },
        "do" => {
            let (player, action, mut arguments) = (Target::read(words)?, words.word("ACTION")?, Vec::new());
            while let Some(word) = words.optional()? {
                arguments.push(Value::from(word));
            }
            Command::Do { player, action, arguments }
        }
        "run" => Command::Run { name: words.word("COMMAND")?, rest: words.verbatim() },
        "mod" => Command::Switch { mechanic: words.word("NAME")?, on: words.switch()? },
        _ => return Err(ParseError(format!("`{word}` cannot be typed"))),
    })
}

/// A lone number is half of a position rather than an entity's id.
fn is_one_name(words: &Words<'_>) -> bool {
    let mut words = words.clone();
    words.word("a name").is_ok_and(|word| word.contains(char::is_alphabetic)) && words.is_empty()
}
