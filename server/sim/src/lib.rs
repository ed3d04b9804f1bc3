//! Coldflame's world and its rules. It is a pure function of its state and each tick's commands: no I/O, clock or
//! thread. Other crates add rules through the [`door`].
//!
//! A tick is any number of calls to [`World::apply`], then one to [`World::advance`]:
//!
//! ```
//! use coldflame_sim::{Callbacks, Content, World};
//!
//! let mut world = World::new(Content::built_in(), Callbacks::default(), "empty", 1)?;
//! for line in ["spawn ann wilson 0 0", "spawn torch vault_torch 1 0", "use ann torch"] {
//!     world.apply(&line.parse()?)?;
//! }
//! for _ in 0..=6 {
//!     world.advance();
//! }
//! assert_eq!(world.find(&"torch".into())?.torch().unwrap().flame, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod callbacks;
mod changes;
mod command;
pub mod content;
pub mod door;
mod entities;
mod entity;
mod grid;
mod history;
mod index;
pub mod limits;
mod mechanics;
mod names;
mod prepare;
mod publish;
mod random;
mod restore;
mod save;
pub mod scenario;
pub mod text;
mod timers;
mod travel;
mod view;
mod world;

pub use callbacks::{Callback, Callbacks};
pub use changes::{Changes, Happening, Notice, Removal};
pub use command::{Command, CommandError, Done, ParseError, Target, TorchOrder, USAGE, Words};
pub use content::Content;
pub use entity::Entity;
pub use grid::Cell;
pub use history::{EVENT_KINDS, HistoryEvent};
pub use prepare::{Prepared, Preparer};
#[doc(hidden)]
pub use restore::{RestorePlan, RestoreScope, Restored, Things};
pub use save::{LoadError, RULES_VERSION, SAVE_FORMAT, Snapshot, decode_commands, encode_commands};
#[doc(hidden)]
pub use travel::{Crossing, Head, Way, Wish};
pub use view::View;
pub use world::World;
