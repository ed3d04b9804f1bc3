//! Coldflame's engine: what every game has, and no game. It is a pure function of its state and each tick's commands,
//! with no I/O, clock or thread. A game is a set of [`Mechanic`]s.
//!
//! A tick is any number of calls to [`World::apply`], then one to [`World::advance`]:
//!
//! ```
//! use coldflame_engine::content::{ContentFile, Rules, Source};
//! use coldflame_engine::{Mechanics, World};
//!
//! let file = ContentFile::new("yard.toml", "[worlds.yard]\n[prefabs.gardener]\nplayer = true\nspeed = 6");
//! let content = Source::new(&Rules::default(), vec![file], Vec::new());
//! let mut world = World::new(content, Mechanics::default(), "yard", 1)?;
//! for line in ["join ann", "walk ann 0"] {
//!     world.apply(&world.parse(line)?)?;
//! }
//! for _ in 0..30 {
//!     world.advance();
//! }
//! assert_eq!(world.find(&"ann".into())?.position().to_units(), [6.0, 0.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each folder imports only those after it: `scenario`, `tick`, `restore`, `travel`, `world`, `command`, `state`,
//! `content`, `save`, `text`.

mod command;
pub mod content;
pub mod limits;
mod random;
#[doc(hidden)]
pub mod restore;
pub mod save;
pub mod scenario;
mod state;
pub mod text;
mod tick;
#[doc(hidden)]
pub mod travel;
mod world;

pub use self::command::{Command, CommandError, Done, Grammar, Screen, Target, TypedCommand, Usage, Verb};
pub use self::random::Random;
#[doc(hidden)]
pub use self::restore::{RestorePlan, RestoreScope, Restored, Things};
pub use self::save::{LoadError, RULES_VERSION, SAVE_FORMAT};
pub use self::state::{Cell, Entity, Location, Player, Records, Snapshot, View, Zone, ZoneId, is_foreign};
#[doc(hidden)]
pub use self::state::{Crossing, Head, TravelRequest, Way};
pub use self::text::{ParseError, Words};
pub use self::tick::{Prepared, Preparer};
pub use self::world::TileChange;
pub use self::world::interface;
pub use self::world::mechanic::perform::as_seen;
pub use self::world::mechanic::{
    Act, Action, Apply, Argument, Component, Cost, End, Failure, Fault, Field, Game, Handler,
};
pub use self::world::mechanic::{Journey, LogLine, Mechanic, MechanicStatus, Mechanics, ModLoader, Moment, Occasion};
pub use self::world::mechanic::{Playback, Rule, Seen, TraceLine, Visibility, encode_commands};
pub use self::world::{Changes, EVENTS, EventType, Happening, HistoryEvent, Notice, Removal, Search, Timer, World};
pub use self::world::{motion, players, sight, teams, zones};
