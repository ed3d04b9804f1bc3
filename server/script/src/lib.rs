//! Mods in Luau, as mechanics of the engine. `docs/mods.md` is their manual, and [`DEFINITIONS`] their API.
//!
//! A mod cannot desync a world, for three reasons:
//!
//! - **It has no state of its own.** Once it has loaded, all that it can reach is read-only, so a fresh VM behaves as an
//!   old one does.
//! - **It sees nothing that varies:** no clock, address, order of a hash table or system's `sin`.
//! - **Its calls are metered,** and the engine undoes and journals each that is stopped.
//!
//! ```
//! use coldflame_script::Luau;
//! use coldflame_sim::content::{ContentFile, ModSource, Rules};
//! use coldflame_sim::{Callbacks, Content, World};
//!
//! let files = vec![
//!     ContentFile::new("mod.toml", "name = 'hello'\nversion = '1'\napi = 1"),
//!     ContentFile::new("init.luau", r#"game.command("hello", "Greets.", function(name) return `hello {name}` end)"#),
//! ];
//! let content = Content::with_mods(&Rules::default(), Content::built_in_files(), vec![ModSource::new("hello", files)])?;
//! let mut world = World::new(content, Callbacks::default().with_mod_loader(Luau::default()), "empty", 1)?;
//! assert_eq!(world.apply(&world.parse("hello ann")?)?.text.unwrap(), "hello ann");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod convert;
mod errors;
mod eval;
mod foreign;
mod freeze;
mod integers;
mod limits;
mod load;
mod meter;
mod order;
mod sandbox;
mod syntax;
mod unfused;
mod vm;

pub use self::load::Luau;
pub use self::meter::Clocks;

/// The API's types and their documentation, for editors and type checkers.
pub const DEFINITIONS: &str = include_str!("coldflame.d.luau");
