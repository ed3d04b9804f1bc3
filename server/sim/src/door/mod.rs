//! The door through which other crates and mods add rules.
//!
//! A [`Mechanic`] registers components, actions, timers, listeners, persist sources, vanish hooks and console commands
//! by name. Its state lives in components, so it is saved, hashed, rolled back and replicated with no further code. Its
//! functions see the world through a [`Game`], and a call that fails is undone whole.
//!
//! ```
//! use coldflame_sim::door::{Action, Component, Failure, Mechanic};
//! use coldflame_sim::{Callbacks, Content, World};
//!
//! let applause = Mechanic::new("applause")
//!     .component(Component::new("hands").public("claps", 0))
//!     .listener("join", |game, player, _| game.add(player, "hands"))
//!     .action(Action::new("clap"), |game, act| match game.number(act.player, "hands", "claps")? {
//!         3.0.. => Err(Failure::refusal("your hands hurt")),
//!         claps => game.set(act.player, "hands", "claps", claps + 1.0),
//!     });
//!
//! let mut world = World::new(Content::built_in(), Callbacks::default().with_mechanic(applause), "empty", 1)?;
//! for line in ["join ann", "do ann clap"] {
//!     world.apply(&line.parse()?)?;
//! }
//! assert_eq!(world.summary(world.find(&"ann".into())?)["components"]["hands"]["claps"], 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actions;
mod calls;
mod components;
mod events;
mod extras;
mod game;
mod holding;
mod lifecycle;
mod mechanic;
mod registry;
mod search;
mod timers;
mod undo;

pub use self::actions::{Act, Action, Argument};
pub(crate) use self::calls::Calls;
pub use self::calls::{Failure, Fault, LogLine, Occasion, Playback};
pub(crate) use self::components::storable_message;
pub use self::components::{Component, Field, Visibility};
pub use self::events::EVENTS;
pub(crate) use self::events::RECOUNT;
pub(crate) use self::extras::{Attached, Extras};
pub use self::game::Game;
pub(crate) use self::holding::{mend_holding, pack, unpack};
pub(crate) use self::lifecycle::Installed;
pub use self::lifecycle::MechanicStatus;
pub use self::mechanic::{Handler, Mechanic, ModLoader};
pub(crate) use self::registry::Registry;
pub use self::search::Search;
