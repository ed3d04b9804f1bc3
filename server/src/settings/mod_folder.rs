//! A mod's folder, read as the text that a save will hold.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use coldflame_sim::content::{ContentFile, ModSource};
use include_dir::{Dir, DirEntry};
use walkdir::WalkDir;

use crate::limits::{FILE_BYTES_MAX, MOD_BYTES_MAX, MOD_DEPTH_MAX, MOD_ENTRIES_MAX};
use crate::settings::files::read_text;

/// Whether a file with this ending can be a part of a mod.
pub(crate) fn is_text_of_a_mod(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["luau", "toml", "svg"].iter().any(|known| ending == *known))
}

/// What is there for the mod's author, so that editing it is no change to the world. Settings may also hold secrets.
fn is_for_tools(within: &Path) -> bool {
    let name = within.file_name().unwrap_or_default().to_string_lossy();
    let at_the_top = ["tests", "coldflame.toml", "selene.toml", "stylua.toml"];
    name.starts_with('.') || name.ends_with(".d.luau") || at_the_top.iter().any(|top| within.starts_with(top))
}

/// Errors, tracebacks and saves call the folder `label`, or with none by the mod's own name.
pub(crate) fn read(folder: &Path, label: Option<&str>) -> anyhow::Result<ModSource> {
    let folder: &Path = &folder.components().collect::<PathBuf>();
    let shown = folder.display();
    let metadata = folder.metadata().with_context(|| format!("cannot read the mod's folder {shown}"))?;
    ensure!(metadata.is_dir(), "{shown} is a file; name the mod's folder, which holds its mod.toml");
    ensure!(folder.join("mod.toml").exists(), "{shown} has no mod.toml; `coldflame mod new NAME` makes a mod");
    let within = |path: &Path| path.strip_prefix(folder).map(PathBuf::from).unwrap_or_default();
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let (mut files, mut bytes) = (Vec::new(), 0);
    for (count, entry) in entries.filter_entry(|entry| !is_for_tools(&within(entry.path()))).enumerate() {
        ensure!(count <= MOD_ENTRIES_MAX, "{shown} has over {MOD_ENTRIES_MAX} files and folders");
        let entry = match entry {
            // Editors lock a file with a hidden link that leads nowhere.
            Err(error) if error.path().is_some_and(|path| is_for_tools(&within(path))) => continue,
            entry => entry.map_err(|error| anyhow!("cannot read the mod in {shown}: {error}"))?,
        };
        ensure!(entry.depth() <= MOD_DEPTH_MAX, "{} is over {MOD_DEPTH_MAX} folders deep", entry.path().display());
        if entry.file_type().is_file() && is_text_of_a_mod(entry.path()) {
            let text = read_text(entry.path(), FILE_BYTES_MAX)?;
            // Luau would take it for the end of the file.
            if let Some(line) = text.lines().position(|line| line.contains('\0')) {
                bail!(
                    "{}, line {}: there is a NUL character; save the file as UTF-8",
                    entry.path().display(),
                    line + 1
                );
            }
            bytes += text.len();
            ensure!(bytes <= MOD_BYTES_MAX, "the mod in {shown} is over the limit of {} MiB", MOD_BYTES_MAX >> 20);
            files.push(ContentFile::new(within(entry.path()).to_string_lossy(), text));
        }
    }
    let name = ModSource::new(label.map_or_else(|| shown.to_string(), str::to_owned), files.clone()).name()?;
    Ok(ModSource::new(label.unwrap_or(&name), files))
}

/// As [`read`], for a folder that is compiled in.
pub(super) fn compiled_in(folder: &Dir<'_>, label: &str) -> ModSource {
    let (mut files, mut entries) = (Vec::new(), Vec::from_iter(folder.entries()));
    while let Some(entry) = entries.pop() {
        match entry {
            _ if is_for_tools(entry.path()) => {}
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) => {
                let text = file.contents_utf8().filter(|_| is_text_of_a_mod(file.path()));
                files.extend(text.map(|text| ContentFile::new(file.path().to_string_lossy(), text)));
            }
        }
    }
    ModSource::new(label, files)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANIFEST: &str = "name = 'm'\nversion = '1'\napi = 1\n";

    fn folder_with(files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("mod.toml"), MANIFEST).unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        folder
    }

    #[test]
    fn only_the_mods_own_text_is_read_however_it_was_saved() {
        let left_out = [".git/a.toml", "._init.luau", "tests/a.luau", "coldflame.d.luau", "coldflame.toml", "a.png"];
        let own = [("init.luau", "\u{feff}a\r\nb"), ("lib/tests/a.svg", "c")];
        let folder = folder_with(left_out.map(|name| (name, "x")).into_iter().chain(own));
        std::os::unix::fs::symlink("nowhere", folder.path().join(".#init.luau")).unwrap();
        let files = [("mod.toml", MANIFEST), ("init.luau", "a\nb"), own[1]];
        let files = files.map(|(name, text)| ContentFile::new(name, text));
        assert_eq!(read(folder.path(), None).unwrap(), ModSource::new("m", files.into()));
    }

    #[test]
    fn a_folder_beyond_a_limit_or_with_a_nul_is_refused() {
        let refusal = |folder: tempfile::TempDir| read(folder.path(), None).unwrap_err().to_string();
        let many = (0..MOD_ENTRIES_MAX).map(|number| (number.to_string(), ""));
        assert!(refusal(folder_with(many)).contains("files and folders"));
        assert!(refusal(folder_with([("a/".repeat(MOD_DEPTH_MAX) + "b", "")])).contains("folders deep"));
        assert!(refusal(folder_with([("a.luau", "a\nb\0c")])).contains("a.luau, line 2: there is a NUL"));
        let half = " ".repeat(MOD_BYTES_MAX / 2);
        assert!(refusal(folder_with([("a.luau", &half), ("b.luau", &half)])).contains("over the limit"));
    }
}
