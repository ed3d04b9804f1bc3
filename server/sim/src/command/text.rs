//! Commands as lines of text, for scenarios, the console and listings of the journal.

use std::fmt;
use std::str::FromStr;

use coldflame_protocol::component::Phase;
use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{Heading, Position, TICKS_PER_SECOND, TorchMode, UNIT, Value};

use super::{Command, ParseError, Target, TorchOrder, Words};
use crate::callbacks::KINDS;
use crate::content::numbers::{Decimal, Seconds};
use crate::mechanics::day::PHASES;
use crate::random::DRAW_SCALE;
use crate::text::{Thousandths, printable, quoted, suggestion};
use crate::{Callback, World};

/// Each command that can be typed: its first word, the rest, and what it does.
pub const USAGE: &[(&str, &str, &str)] = &[
    ("spawn", "LABEL|_ PREFAB X Z", "make an entity"),
    ("teleport", "NAME X Z | NAME OTHER", "move an entity or an absent player, to a place or to another"),
    ("remove", "NAME", "remove an entity"),
    ("kill", "NAME", "make a creature or player die"),
    ("tag", "NAME TAG on|off", "add or remove a tag"),
    ("torch", "NAME on|off|toggle|normal|stuck-on|stuck-off|broken", "turn a torch, or change its mode"),
    ("coach", "PLAYER on|off", "enable or disable a coach"),
    ("follow", "FOLLOWER PLAYER", "give a creature its leader"),
    ("sanity", "PLAYER VALUE", "set a player's sanity"),
    ("vanish", "NAME on|off [HOOK]", "add or remove vanish-on-sleep"),
    ("source", "add KEY KIND[,KIND...] [SECONDS] | remove KEY", "add or remove a persist source"),
    ("random", "R|off", "make every random draw give R"),
    ("time", "day|dusk|night", "move the time of day on"),
    ("announce", "TEXT", "tell all players"),
    ("pause", "", "stop the world's time"),
    ("resume", "", "start it again"),
    ("join", "NAME [CHARACTER]", "bring a player's character into the world"),
    ("leave", "NAME", "take a player's character out of the world"),
    ("forget", "NAME", "delete a player's character and followers, and free the name"),
    ("walk", "PLAYER DEGREES", "a player walks: 0 is along +x, 90 along +z"),
    ("stop", "PLAYER", "a player stops"),
    ("use", "PLAYER TORCH", "a player uses a torch"),
    ("inspect", "PLAYER NAME", "a player inspects something"),
    ("whistle", "PLAYER", "a player blows the whistle"),
    ("attack", "PLAYER NAME [X Z]", "a player strikes a blow, having seen the target there"),
    ("recruit", "PLAYER NAME", "a player recruits a follower"),
    ("chat", "PLAYER TEXT", "a player says something to all"),
    ("do", "PLAYER ACTION [TARGET] [ARGUMENT...]", "a player does an action of a mod"),
    ("run", "COMMAND [TEXT]", "run a mod's command, even if another has its name"),
    ("mod", "NAME on|off", "switch a mod on or off"),
];

const DEGREES_PER_HEADING: f64 = 360.0 / 256.0;

impl FromStr for Command {
    type Err = ParseError;

    fn from_str(line: &str) -> Result<Self, ParseError> {
        let mut words = Words::new(line);
        let verb = words.word("the command")?;
        let Some((verb, usage, _)) = USAGE.iter().find(|(known, ..)| known.eq_ignore_ascii_case(&verb)) else {
            let hint = suggestion(&verb, USAGE.iter().map(|(verb, ..)| *verb));
            return Err(ParseError(format!("there is no command {}{hint}", quoted(&verb))));
        };
        parse(verb, &mut words)
            .and_then(|command| words.finish().map(|()| command))
            .map_err(|error| ParseError(format!("{error} (usage: {})", format!("{verb} {usage}").trim_end())))
    }
}

impl World {
    /// Reads a line as [`Command`] does, and knows the commands of this world's mechanics too.
    pub fn parse(&self, line: &str) -> Result<Command, ParseError> {
        let mut words = Words::new(line);
        match words.optional()?.map(|verb| verb.to_lowercase()) {
            Some(name) if self.commands().any(|(known, _)| known == name) => {
                Ok(Command::Run { name, rest: words.verbatim() })
            }
            _ => line.parse(),
        }
    }
}

fn argument_word(argument: &Value) -> String {
    match argument {
        Value::Text(text) => Words::escape(text),
        other => serde_json::json!(other).to_string(),
    }
}

fn parse(verb: &str, words: &mut Words<'_>) -> Result<Command, ParseError> {
    let name = |words: &mut Words<'_>| words.word("a name").map(Target::Name);
    let switch = |words: &mut Words<'_>| words.choice(&["on", "off"]).map(|word| word == "on");
    Ok(match verb {
        "spawn" => Command::Spawn {
            label: Some(words.word("LABEL")?).filter(|label| label != "_"),
            prefab: words.word("PREFAB")?,
            position: position(words)?,
        },
        "teleport" => match name(words)? {
            target if is_one_name(words) => Command::TeleportTo { target, other: name(words)? },
            target => Command::Teleport { target, position: position(words)? },
        },
        "time" => Command::SetTime { phase: words.choice(&PHASES.map(Phase::name))?.to_owned() },
        "remove" => Command::Remove { target: name(words)? },
        "kill" => Command::Kill { target: name(words)? },
        "tag" => Command::Tag { target: name(words)?, tag: words.word("TAG")?, on: switch(words)? },
        "torch" => Command::Torch { target: name(words)?, order: torch_order(words)? },
        "coach" => Command::Coach { player: name(words)?, on: switch(words)? },
        "follow" => Command::Follow { follower: name(words)?, player: name(words)? },
        "sanity" => Command::Sanity {
            player: name(words)?,
            thousandths: (words.number("VALUE", 0.0..=1e6)? * 1000.0).round() as u32,
        },
        "vanish" => Command::Vanish {
            target: name(words)?,
            on: switch(words)?,
            hook: words.optional()?.map(|key| Callback::new(key, [""; 0])),
        },
        "source" => source(words)?,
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
        "walk" => Command::Walk {
            player: name(words)?,
            heading: Some(Heading(
                (words.number("DEGREES", -360.0..=360.0)? / DEGREES_PER_HEADING).round() as i32 as u8
            )),
        },
        "stop" => Command::Walk { player: name(words)?, heading: None },
        "use" => Command::Use { player: name(words)?, target: name(words)? },
        "inspect" => Command::Inspect { player: name(words)?, target: name(words)? },
        "whistle" => Command::Whistle { player: name(words)? },
        "attack" => match (name(words)?, name(words)?) {
            (player, target) if words.is_empty() => Command::Attack { player, target },
            (player, target) => Command::AttackAsSeen { player, target, seen_at: position(words)? },
        },
        "recruit" => Command::Recruit { player: name(words)?, target: name(words)? },
        "chat" => Command::Chat { player: name(words)?, text: words.rest() },
        "do" => Command::Do {
            player: name(words)?,
            action: words.word("ACTION")?,
            arguments: std::iter::from_fn(|| words.optional().transpose())
                .map(|word| word.map(Value::from))
                .collect::<Result<_, _>>()?,
        },
        "run" => Command::Run { name: words.word("COMMAND")?, rest: words.verbatim() },
        "mod" => Command::Switch { mechanic: words.word("NAME")?, on: switch(words)? },
        _ => return Err(ParseError(format!("`{verb}` cannot be typed"))),
    })
}

/// A lone number is half of a position rather than an entity's id.
fn is_one_name(words: &Words<'_>) -> bool {
    let mut words = words.clone();
    words.word("a name").is_ok_and(|word| word.contains(char::is_alphabetic)) && words.is_empty()
}

fn position(words: &mut Words<'_>) -> Result<Position, ParseError> {
    let limit = f64::from(COORDINATE_MAX / UNIT);
    let mut coordinate =
        |axis| words.number(axis, -limit..=limit).map(|units| (units * f64::from(UNIT)).round() as i32);
    Ok(Position { x: coordinate("X")?, z: coordinate("Z")? })
}

fn torch_order(words: &mut Words<'_>) -> Result<TorchOrder, ParseError> {
    let word = words.choice(&["on", "off", "toggle", "normal", "stuck-on", "stuck-off", "broken"])?;
    Ok(match TorchMode::from_name(word) {
        Some(mode) => TorchOrder::Mode { mode },
        None if word == "toggle" => TorchOrder::Toggle,
        None => TorchOrder::Turn { on: word == "on" },
    })
}

fn source(words: &mut Words<'_>) -> Result<Command, ParseError> {
    let (verb, key) = (words.choice(&["add", "remove"])?, words.word("KEY")?);
    if verb == "remove" {
        return Ok(Command::RemoveSource { key });
    }
    let mut kinds = words.word("KIND")?;
    while kinds.ends_with(',') {
        kinds += &words.word("KIND")?;
    }
    let kinds = kinds.split(',').map(str::trim);
    if words.is_empty() {
        return Ok(Command::AddSource { key, rule: Callback::kinds(kinds) });
    }
    let seconds: Seconds = Decimal((words.number("SECONDS", 0.0..=31_536_000.0)? * 1000.0).round() as i64);
    Ok(Command::AddSource { key, rule: Callback::fresh_kinds(seconds.ticks(), kinds) })
}

fn rule_words(rule: &Callback) -> String {
    let kinds = rule.named_kinds().join(",");
    match rule.fresh_ticks() {
        // Rounded down, as reading it rounds up.
        Some(ticks) => format!("{kinds} {}", Thousandths(i64::from(ticks) * 1000 / i64::from(TICKS_PER_SECOND))),
        None if rule.key == KINDS => kinds,
        None => format!("{}({})", rule.key, rule.parameters.join(",")),
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(formatter),
            Self::Name(name) => formatter.write_str(&printable(&Words::escape(name))),
        }
    }
}

/// Control characters are escaped. A reload, a rollback, a skip, a stop and a source with a rule of its own are only described.
impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = Words::escape;
        let switch = |on: &bool| if *on { "on" } else { "off" };
        let place = |at: &Position| format!("{} {}", Thousandths(at.x.into()), Thousandths(at.z.into()));
        let line = match self {
            Self::Pause => "pause".into(),
            Self::Resume => "resume".into(),
            Self::Random { billionths: None } => "random off".into(),
            Self::Random { billionths: Some(draw) } => format!("random {}", f64::from(*draw) / f64::from(DRAW_SCALE)),
            Self::Spawn { label, prefab, position } => {
                format!("spawn {} {} {}", word(label.as_deref().unwrap_or("_")), word(prefab), place(position))
            }
            Self::Teleport { target, position } => format!("teleport {target} {}", place(position)),
            Self::TeleportTo { target, other } => format!("teleport {target} {other}"),
            Self::SetTime { phase } => format!("time {}", word(phase)),
            Self::Remove { target } => format!("remove {target}"),
            Self::Kill { target } => format!("kill {target}"),
            Self::Tag { target, tag, on } => format!("tag {target} {} {}", word(tag), switch(on)),
            Self::Torch { target, order: TorchOrder::Toggle } => format!("torch {target} toggle"),
            Self::Torch { target, order: TorchOrder::Turn { on } } => format!("torch {target} {}", switch(on)),
            Self::Torch { target, order: TorchOrder::Mode { mode } } => format!("torch {target} {mode}"),
            Self::Coach { player, on } => format!("coach {player} {}", switch(on)),
            Self::Follow { follower, player } => format!("follow {follower} {player}"),
            Self::Sanity { player, thousandths } => format!("sanity {player} {}", Thousandths((*thousandths).into())),
            Self::Vanish { target, on, hook: None } => format!("vanish {target} {}", switch(on)),
            Self::Vanish { target, on, hook: Some(hook) } => {
                format!("vanish {target} {} {}", switch(on), word(&hook.key))
            }
            Self::AddSource { key, rule } => format!("source add {} {}", word(key), rule_words(rule)),
            Self::RemoveSource { key } => format!("source remove {}", word(key)),
            Self::Announce { text } => format!("announce {}", word(text)),
            Self::Join { name, character } if character.is_empty() => format!("join {}", word(name)),
            Self::Join { name, character } => format!("join {} {}", word(name), word(character)),
            Self::Leave { name } => format!("leave {}", word(name)),
            Self::Forget { name } => format!("forget {}", word(name)),
            Self::Walk { player, heading: Some(way) } => {
                format!("walk {player} {}", f64::from(way.0) * DEGREES_PER_HEADING)
            }
            Self::Walk { player, heading: None } => format!("stop {player}"),
            Self::Use { player, target } => format!("use {player} {target}"),
            Self::Inspect { player, target } => format!("inspect {player} {target}"),
            Self::Whistle { player } => format!("whistle {player}"),
            Self::Attack { player, target } => format!("attack {player} {target}"),
            Self::AttackAsSeen { player, target, seen_at } => format!("attack {player} {target} {}", place(seen_at)),
            Self::Recruit { player, target } => format!("recruit {player} {target}"),
            Self::Chat { player, text } => format!("chat {player} {}", word(text)),
            Self::Do { player, action, arguments } => {
                let words =
                    [format!("do {player}"), word(action)].into_iter().chain(arguments.iter().map(argument_word));
                Vec::from_iter(words).join(" ")
            }
            Self::Run { name, rest } => format!("run {} {rest}", word(name)).trim_end().to_owned(),
            Self::Switch { mechanic, on } => format!("mod {} {}", word(mechanic), switch(on)),
            Self::Stop { call, put_off: false } => format!("fault (in call {call} of this tick)"),
            Self::Stop { call, put_off: true } => format!("put off (call {call} of this tick)"),
            Self::Reload { .. } => "reload (other content)".into(),
            Self::Rollback { snapshot } => format!("rollback (a world of {} bytes)", snapshot.len()),
            Self::Restore { scope, tick, .. } => format!("restore {scope} {tick}"),
            Self::Link { world, .. } if world.is_empty() => "link (to no other world)".into(),
            Self::Link { world, .. } => format!("link (as {world})"),
            Self::Cross { crossing, again } => format!("{crossing}{}", if *again { " (again)" } else { "" }),
            Self::Skip { tick, last_id } => format!("skip (to tick {tick}, past entity {last_id})"),
        };
        formatter.write_str(&printable(&line))
    }
}
