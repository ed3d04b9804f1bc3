//! Commands as lines of text, for listings of the journal and for errors.

use std::fmt;

use coldflame_protocol::{Position, Value};

use super::grammar::DEGREES_PER_HEADING;
use super::{Command, Target};
use crate::random::DRAW_SCALE;
use crate::text::{Thousandths, Words, printable, quoted};

fn argument_word(argument: &Value) -> String {
    match argument {
        Value::Text(text) => Words::escape(text),
        other => serde_json::json!(other).to_string(),
    }
}

impl Target {
    pub(crate) fn quoted(&self) -> String {
        match self {
            Self::Id(id) => id.to_string(),
            Self::Name(name) => quoted(name),
        }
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

/// Control characters are escaped. What cannot be typed is only described.
impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = Words::escape;
        let switch = |on: &bool| if *on { "on" } else { "off" };
        let place = |at: &Position| format!("{} {}", Thousandths(at.x.into()), Thousandths(at.z.into()));
        let within = |zone: &Option<String>| zone.as_ref().map(|name| format!(" {}", word(name))).unwrap_or_default();
        let line = match self {
            Self::Pause => "pause".into(),
            Self::Resume => "resume".into(),
            Self::Random { billionths: None } => "random off".into(),
            Self::Random { billionths: Some(draw) } => format!("random {}", f64::from(*draw) / f64::from(DRAW_SCALE)),
            Self::Spawn { label, prefab, position, zone } => {
                let label = word(label.as_deref().unwrap_or("_"));
                format!("spawn {label} {} {}{}", word(prefab), place(position), within(zone))
            }
            Self::Teleport { target, position, zone } => {
                format!("teleport {target} {}{}", place(position), within(zone))
            }
            Self::CreateZone { preset, name } => format!("zone create {}{}", word(preset), within(name)),
            Self::RemoveZone { name } => format!("zone remove {}", word(name)),
            Self::SetTile { layer, position, tile, zone } => {
                let tile = word(tile.as_deref().unwrap_or("reset"));
                format!("tile {} {} {tile}{}", word(layer), place(position), within(zone))
            }
            Self::TeleportTo { target, other } => format!("teleport {target} {other}"),
            Self::Remove { target } => format!("remove {target}"),
            Self::Tag { target, tag, on } => format!("tag {target} {} {}", word(tag), switch(on)),
            Self::Announce { text } => format!("announce {}", word(text)),
            Self::Join { name, character } if character.is_empty() => format!("join {}", word(name)),
            Self::Join { name, character } => format!("join {} {}", word(name), word(character)),
            Self::Leave { name } => format!("leave {}", word(name)),
            Self::Forget { name } => format!("forget {}", word(name)),
            Self::Walk { player, heading: Some(way) } => {
                format!("walk {player} {}", f64::from(way.0) * DEGREES_PER_HEADING)
            }
            Self::Walk { player, heading: None } => format!("stop {player}"),
            Self::Act { verb, player, target, seen_at } => {
                let rest = target.iter().map(Target::to_string).chain(seen_at.iter().map(place));
                Vec::from_iter([format!("{} {player}", verb.name)].into_iter().chain(rest)).join(" ")
            }
            Self::Typed(command) => command.to_string(),
            Self::Chat { player, text } => format!("chat {player} {}", word(text)),
            Self::Do { player, action, arguments } | Self::DoAsSeen { player, action, arguments, .. } => {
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
