//! The extension API, through which other crates add rules.
//!
//! A [`Mechanic`] registers components, actions, timers, listeners, hooks and console commands by name. Its state lives
//! in components, so it is saved, hashed, rolled back and replicated with no further code. Its functions see the world
//! through a [`Game`], and a call that fails is undone whole. The built-in rules are mechanics too; see
//! [`Rule`](crate::Rule) for what they use beside this.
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

pub use coldflame_engine::{Act, Action, Argument, Component, Failure, Fault, Field, Game, Handler, LogLine, Mechanic};
pub use coldflame_engine::{MechanicStatus, ModLoader, Occasion, Playback, Search, Visibility};

pub use crate::corpses::PERSIST_SOURCE;
pub use crate::vanishing::VANISH_HOOK;
