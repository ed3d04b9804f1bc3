//! Worlds with the mods that ship, for tests that need no server.

use std::path::{Path, PathBuf};

use coldflame_script::Luau;
use coldflame_sim::content::{ContentFile, ModSource, Rules};
use coldflame_sim::{Callbacks, Content, World};

/// The folder at this path from the top of the repository.
pub fn repository_folder(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Runs mods with no clock, so that a busy machine stops none of their calls.
pub fn with_luau() -> Callbacks {
    Callbacks::default().with_mod_loader(Luau::default())
}

/// The survival mod, as it is in the repository.
pub fn survival_mod() -> ModSource {
    let folder = repository_folder("config/mods/survival");
    let paths = walkdir::WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.is_file()).map(|path| {
        ContentFile::new(path.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap())
    });
    ModSource::new("survival", files.collect())
}

/// A new world with the survival mod.
pub fn survival_world(preset: &str, seed: u64) -> World {
    let mods = vec![survival_mod()];
    let content = Content::with_mods(&Rules::default(), Content::built_in_files(), mods).unwrap();
    World::new(content, with_luau(), preset, seed).unwrap()
}
