//! The content that the built-in rules come with, and their numbers as settings give them.

use std::sync::{Arc, LazyLock};

use coldflame_engine::content as engine;
pub use coldflame_engine::content::*;
use serde::{Deserialize, Deserializer, Serialize};

static NUMBERS: LazyLock<Vec<Number>> = LazyLock::new(|| crate::mechanics().numbers());

/// The `[rules]` table of the settings. The defaults are the original game's.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rules(pub engine::Rules);

impl Default for Rules {
    fn default() -> Self {
        Self(engine::Rules::defaults(&NUMBERS))
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        engine::Rules::read(&NUMBERS, input).map(Self)
    }
}

/// Makes the [`Source`] of a world that has the built-in rules, and checks its tables against those.
#[derive(Debug)]
pub enum Content {}

impl Content {
    /// The files of `config/`, which are compiled in.
    pub fn built_in_files() -> Vec<ContentFile> {
        vec![
            ContentFile::new("prefabs.toml", include_str!("../config/prefabs.toml")),
            ContentFile::new("worlds.toml", include_str!("../config/worlds.toml"))
                .with_asset("terrain/island.svg", Asset::new(*include_bytes!("../config/terrain/island.svg")))
                .with_asset("terrain/caves.svg", Asset::new(*include_bytes!("../config/terrain/caves.svg"))),
        ]
    }

    /// Those under the default numbers.
    pub fn built_in() -> Arc<Source> {
        Source::new(&Rules::default().0, Self::built_in_files(), Vec::new())
    }

    /// These files alone.
    #[expect(clippy::new_ret_no_self, reason = "it only makes sources")]
    pub fn new(rules: &Rules, files: Vec<ContentFile>) -> Result<Arc<Source>, FileError> {
        Self::with_mods(rules, files, Vec::new())
    }

    /// These files, and then those of the mods.
    pub fn with_mods(rules: &Rules, files: Vec<ContentFile>, mods: Vec<ModSource>) -> Result<Arc<Source>, FileError> {
        let source = Source::new(&rules.0, files, mods);
        crate::mechanics().read(&source).map(|_| source)
    }
}
