//! Which files of a folder are the mod's, as toolchains, archives and other systems leave it.

use std::path::{Path, PathBuf};

use crate::limits::{MOD_DEPTH_MAX, MOD_ENTRIES_MAX};

pub(super) const MANIFEST: &str = "mod.toml";

/// The folder of a mod's own web page, and the file that makes it one.
pub(crate) const PAGE: &str = "page";
pub(crate) const PAGE_INDEX: &str = "index.html";

/// What a mod's code starts from. `init.luau` and `init.lua` at the top are for the loader to find.
pub(super) const ENTRIES_IN_SRC: [&str; 2] = ["src/init.luau", "src/init.lua"];

/// Folders that archivers and file systems add.
const LITTER: [&str; 5] = ["__macosx", "@eadir", "$recycle.bin", "system volume information", "lost+found"];

/// The folders of package managers and builds. They can be huge, so each is read only for a mod that names it.
const PACKAGE_FOLDERS: [&str; 8] = [
    "node_modules",
    "packages",
    "devpackages",
    "serverpackages",
    "luau_packages",
    "lune_packages",
    "roblox_packages",
    "target",
];

/// Tools whose settings are `NAME.toml` at the top of a project.
const TOOLS: [&str; 17] = [
    "_typos",
    "aftman",
    "cargo",
    "cliff",
    "foreman",
    "lefthook",
    "mise",
    "moonwave",
    "pesde",
    "pyproject",
    "reuse",
    "roblox",
    "rokit",
    "taplo",
    "testez",
    "typos",
    "wally",
];

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn has_ending(path: impl AsRef<Path>, endings: &[&str]) -> bool {
    path.as_ref().extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

pub(super) fn is_code(path: impl AsRef<Path>) -> bool {
    has_ending(path, &["luau", "lua"])
}

/// Whether a file with this ending is of a mod's text, which every snapshot holds.
pub(super) fn is_text_of_a_mod(path: &Path) -> bool {
    is_code(path) || has_ending(path, &["toml"])
}

/// Whether it is a picture or a sound.
pub(super) fn is_an_asset(path: &Path) -> bool {
    has_ending(path, &["png", "jpg", "jpeg", "webp", "svg", "ogg", "mp3", "wav"])
}

/// What is there for the mod's author, so that editing it is no change to the world. Settings may also hold secrets.
pub(super) fn is_for_tools(within: &Path) -> bool {
    let (name, is_at_the_top) = (lowercase_name(within), within.components().count() == 1);
    // That is where pesde keeps the packages themselves.
    let is_hidden = name.starts_with('.') && (name != ".pesde" || is_at_the_top);
    is_hidden
        || name.ends_with(".d.luau")
        || name.ends_with(".d.lua")
        || LITTER.contains(&&*name)
        || within.starts_with("tests")
        || is_at_the_top && ["coldflame.toml", "selene.toml", "stylua.toml"].contains(&&*name)
}

/// Such a folder is served as it is, and is no part of the world's content.
pub(crate) fn has_page(root: &Path) -> bool {
    root.join(PAGE).join(PAGE_INDEX).is_file()
}

pub(super) fn is_a_package_folder(within: &Path) -> bool {
    within.components().count() == 1 && PACKAGE_FOLDERS.contains(&&*lowercase_name(within))
}

/// A game can have a foreman too, so a file that has any of content's tables is content.
pub(super) fn is_a_tools_settings(name: &str, text: &str) -> bool {
    let has_content = |table: toml::Table| {
        ["prefabs", "worlds", "extend", "rules", "sources"].iter().any(|key| table.contains_key(*key))
    };
    name.strip_suffix(".toml").is_some_and(|tool| TOOLS.contains(&&*tool.to_lowercase()))
        && !text.parse().is_ok_and(has_content)
}

/// What the mod calls a file. Windows and macOS ignore letter case, and some zip files have `\` between folders.
pub(super) fn name_in_the_mod(within: &Path) -> String {
    let name = within.to_string_lossy().replace('\\', "/");
    let lowercase = name.to_lowercase();
    if [MANIFEST, "init.luau", "init.lua"].iter().chain(&ENTRIES_IN_SRC).any(|known| *known == lowercase) {
        return lowercase;
    }
    match name.rsplit_once('.') {
        Some((stem, ending)) => format!("{stem}.{}", ending.to_lowercase()),
        None => name,
    }
}

/// The file or folder of that name in any letter case, or else where it would be.
pub(crate) fn in_any_case(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    if exact.exists() {
        return exact;
    }
    entries(folder).filter(|path| lowercase_name(path) == name.to_lowercase()).min().unwrap_or(exact)
}

/// The folder that has the manifest: this one, or the only one within it, as when an archive has doubled it.
pub(crate) fn root(folder: &Path) -> Option<PathBuf> {
    let mut folder: PathBuf = folder.components().collect();
    for _ in 0..MOD_DEPTH_MAX {
        if in_any_case(&folder, MANIFEST).exists() {
            return Some(folder);
        }
        let is_own = |path: &PathBuf| path.is_dir() && !is_for_tools(Path::new(path.file_name().unwrap_or_default()));
        let mut inner = Vec::from_iter(entries(&folder).filter(is_own));
        if inner.len() > 1 {
            inner.retain(|path| in_any_case(path, MANIFEST).exists());
        }
        [folder] = inner.try_into().ok()?;
    }
    None
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().take(MOD_ENTRIES_MAX).map(|entry| entry.path())
}
