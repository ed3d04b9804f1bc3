//! The server as a library.

use std::process::ExitCode;

use coldflame_sim::Callbacks;
use coldflame_sim::content::ContentFile;
use coldflame_sim::door::Mechanic;

/// A `coldflame` command with rules of your own. All of its subcommands know them, so its saves can be replayed, its
/// settings checked and its scenarios run with the same program.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder {
    pub(super) callbacks: Callbacks,
    pub(super) content: Vec<ContentFile>,
}

impl Builder {
    /// The server as it is released.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a mechanic. Listeners are called in the order that their mechanics were added.
    pub fn mechanic(self, mechanic: Mechanic) -> Self {
        Self { callbacks: self.callbacks.with_mechanic(mechanic), ..self }
    }

    /// Compiles in prefabs, persist sources and presets, as TOML. They are read as the last part of the built-in content,
    /// so the operator's files can replace them. `name` is what errors call them.
    pub fn content(mut self, name: &str, toml: &str) -> Self {
        self.content.push(ContentFile::new(name, toml));
        self
    }

    /// Runs the command with this process's arguments. It runs mods in Luau as the released one does.
    pub fn main(self) -> ExitCode {
        super::cli::run(Self { callbacks: self.callbacks.with_mod_loader(super::modding::loader()), ..self })
    }
}
