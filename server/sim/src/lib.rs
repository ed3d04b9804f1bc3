//! Coldflame's built-in rules: a survival game, a file for each rule, written on the engine's public API as any other
//! crate would write one. The engine's names are here too, so a program needs only this crate.
//!
//! ```
//! use coldflame_sim::{Callbacks, Content, World, torches};
//!
//! let mut world = World::new(Content::built_in(), Callbacks::default(), "empty", 1)?;
//! for line in ["spawn ann wilson 0 0", "spawn torch vault_torch 1 0", "use ann torch"] {
//!     world.apply(&world.parse(line)?)?;
//! }
//! for _ in 0..=6 {
//!     world.advance();
//! }
//! assert_eq!(torches::state(world.find(&"torch".into())?).unwrap().flame, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod brains;
pub mod coach;
pub mod content;
pub mod corpses;
pub mod day;
pub mod door;
mod drift;
pub mod fighting;
pub mod followers;
mod hooks;
pub mod sanity;
mod spawners;
pub mod torches;
pub mod vanishing;
mod vaults;

pub use coldflame_engine::*;

pub use self::content::Content;
pub use self::hooks::HookCall;

/// The engine with every built-in rule. They hear of things in this order, which saves and traces depend on.
pub fn mechanics() -> Mechanics {
    let rules = [
        sanity::mechanic(),
        coach::mechanic(),
        followers::mechanic(),
        fighting::mechanic(),
        brains::mechanic(),
        corpses::mechanic(),
        vanishing::mechanic(),
        torches::mechanic(),
        vaults::mechanic(),
        spawners::mechanic(),
        drift::mechanic(),
        day::mechanic(),
    ];
    let mut mechanics = Mechanics::default();
    for rule in rules {
        mechanics = mechanics.with_mechanic(rule.optional());
    }
    // Whoever is sent it. In content of the first revision, no other field counts a stack.
    mechanics.with_mechanic(Mechanic::new("(items)").unlisted().stack_field("item", "count"))
}

/// The code that a world calls: by default the built-in rules, to which a program adds its own.
#[derive(Clone, Debug)]
#[must_use]
pub struct Callbacks(Mechanics);

impl Default for Callbacks {
    fn default() -> Self {
        Self(mechanics())
    }
}

impl Callbacks {
    /// See [`Mechanics::with_mechanic`].
    pub fn with_mechanic(self, mechanic: Mechanic) -> Self {
        Self(self.0.with_mechanic(mechanic))
    }

    /// See [`Mechanics::with_assets`].
    pub fn with_assets(self, assets: &content::Assets) -> Self {
        Self(self.0.with_assets(assets))
    }

    /// See [`Mechanics::with_mod_loader`].
    pub fn with_mod_loader(self, loader: impl ModLoader + 'static) -> Self {
        Self(self.0.with_mod_loader(loader))
    }
}

impl std::ops::Deref for Callbacks {
    type Target = Mechanics;

    fn deref(&self) -> &Mechanics {
        &self.0
    }
}

impl From<Callbacks> for Mechanics {
    fn from(callbacks: Callbacks) -> Self {
        callbacks.0
    }
}
