//! A line of `play`'s input.

use std::time::Duration;

use coldflame_stub::protocol::component::Leader;
use coldflame_stub::protocol::limits::COORDINATE_MAX;
use coldflame_stub::protocol::{Action, EntityId, Heading, Position, Replica, UNIT};

use crate::args::duration;
use crate::target::{farthest_first, nearest};
use crate::{deed, windows};

const HELP: &str = "\
walk DIRECTION    north, south-east, ..., n, se, ..., or degrees (0 is east, along +x; 90 is south, along +z)
goto X Z          walk there and stop
goto TARGET       walk up to it and stop
stop              stand still
use TARGET        turn a torch the other way
inspect TARGET    ask for its status
attack TARGET     strike one blow
recruit TARGET    make it a follower
whistle           start or stop coaching
do ACTION ...     one of the actions that the server adds, with its target and arguments
windows           list the game's windows, panels and labels
press WINDOW NODE [INPUT VALUE]...  a button or an item, by its text or its <key>
drag WINDOW ITEM WINDOW NODE  drop an item on a grid or on another item
close WINDOW      close a window
say TEXT          chat to all players
wait TIME         such as 500ms or 10s
look [KIND]       list what is in view, the nearest last; or only what is of that kind
help              this list
quit              leave
A TARGET is an entity's id, or a prefab, tag, component, torch mode or player's name, which means the nearest such.";

/// The orders, and the actions that this server adds.
pub fn help(replica: &Replica) -> String {
    let actions = replica.schema().actions.iter().map(|action| format!("\n{}", deed::help(action)));
    let heading = if replica.schema().actions.is_empty() { "" } else { "\n\nThis server adds:" };
    format!("{HELP}{heading}{}", actions.collect::<String>())
}

/// Clockwise from east, as headings go.
const COMPASS: [(&str, &str); 8] = [
    ("east", "e"),
    ("southeast", "se"),
    ("south", "s"),
    ("southwest", "sw"),
    ("west", "w"),
    ("northwest", "nw"),
    ("north", "n"),
    ("northeast", "ne"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Act(Action),
    GoTo(Position),
    Approach(EntityId),
    Wait(Duration),
    Look(Vec<EntityId>),
    Windows,
    Help,
    Quit,
}

impl Order {
    /// Gives `None` for a blank line or a comment. Targets are looked up in `replica` at once.
    pub fn parse(line: &str, replica: &Replica) -> Result<Option<Self>, String> {
        let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (verb, rest) = (verb.to_lowercase(), rest.trim());
        let target = || nearest(rest, replica, |_| true);
        let misuse = || {
            let usage = HELP.lines().find(|usage| usage.split(' ').next() == Some(&verb));
            match usage.and_then(|usage| usage.split_once("  ")) {
                Some((usage, _)) => format!("write it as `{usage}`"),
                None => format!("there is no action {verb:?}; `help` lists them"),
            }
        };
        Ok(Some(match (verb.as_str(), rest.is_empty()) {
            _ if verb.is_empty() || verb.starts_with('#') => return Ok(None),
            ("walk", false) => Self::Act(Action::Walk(heading(rest)?)),
            ("goto", false) => {
                position(rest).map_or_else(|| target().map(Self::Approach), |place| place.map(Self::GoTo))?
            }
            ("stop", true) => Self::Act(Action::Stop),
            ("use", false) => Self::Act(Action::Use(target()?)),
            ("inspect", false) => Self::Act(Action::Inspect(target()?)),
            ("attack", false) => Self::Act(Action::Attack(target()?)),
            ("recruit", false) => {
                Self::Act(Action::Recruit(nearest(rest, replica, |one| one.components.get::<Leader>().is_none())?))
            }
            ("whistle", true) => Self::Act(Action::Whistle),
            ("do", false) => Self::Act(deed::parse(rest, replica)?),
            ("windows", true) => Self::Windows,
            ("press" | "drag" | "close", _) => Self::Act(windows::parse(&verb, rest, replica)?.ok_or_else(misuse)?),
            ("say" | "chat", false) => Self::Act(Action::Chat(rest.into())),
            ("wait", false) => Self::Wait(duration(rest)?),
            ("look", _) => Self::Look(farthest_first(rest, replica).iter().map(|entity| entity.id).collect()),
            ("help" | "?", _) => Self::Help,
            ("quit" | "exit", true) => Self::Quit,
            _ => return Err(misuse()),
        }))
    }
}

fn heading(text: &str) -> Result<Heading, String> {
    let word = text.to_lowercase().replace(['-', ' '], "");
    let point = COMPASS.iter().position(|&(long, short)| word == long || word == short);
    let degrees = point.map(|point| point as f64 * 45.0).or_else(|| text.trim_end_matches('°').parse().ok());
    let degrees = degrees.filter(|degrees| degrees.is_finite());
    let degrees = degrees.ok_or_else(|| format!("{text:?} is not a direction, such as north, se or 45"))?;
    Ok(Heading((degrees / 360.0 * 256.0).round().rem_euclid(256.0) as u8))
}

/// `None` unless the text is two numbers.
fn position(text: &str) -> Option<Result<Position, String>> {
    let numbers = text.replace(',', " ").split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().ok()?;
    let [x, z] = <[f64; 2]>::try_from(numbers).ok()?.map(|units| (units * f64::from(UNIT)).round());
    let fits = [x, z].iter().all(|coordinate| coordinate.abs() <= COORDINATE_MAX.into());
    Some(if fits { Ok(Position { x: x as i32, z: z as i32 }) } else { Err(format!("{text:?} is beyond any world")) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Option<Order>, String> {
        Order::parse(line, &Replica::default())
    }

    #[test]
    fn orders_read_as_people_type_them() {
        let walk = |angle| Order::Act(Action::Walk(Heading(angle)));
        for (line, order) in [
            ("walk east", walk(0)),
            ("WALK  North-West", walk(160)),
            ("walk s", walk(64)),
            ("walk -90", walk(192)),
            ("walk 359.9°", walk(0)),
            ("goto 1.5, -2", Order::GoTo(Position { x: 1500, z: -2000 })),
            ("goto 7", Order::Approach(EntityId(7))),
            ("use\t7", Order::Act(Action::Use(EntityId(7)))),
            ("say Hello,  # World", Order::Act(Action::Chat("Hello,  # World".into()))),
            ("wait 2", Order::Wait(Duration::from_secs(2))),
        ] {
            assert_eq!(parse(line), Ok(Some(order)), "{line}");
        }
        assert_eq!((parse(""), parse("# a remark")), (Ok(None), Ok(None)));
    }

    #[test]
    fn mistakes_are_explained() {
        for (line, explanation) in [
            ("use", "write it as `use TARGET`"),
            ("stop now", "write it as `stop`"),
            ("fly", "there is no action"),
            ("walk nan", "not a direction"),
            ("goto 1e99 0", "beyond any world"),
            ("goto nan 0", "beyond any world"),
            ("attack moon", "no \"moon\" is in view"),
        ] {
            assert!(parse(line).unwrap_err().contains(explanation), "{line}");
        }
    }
}
