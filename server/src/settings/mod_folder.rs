//! A mod's folder, read as the text and the assets that a save will hold.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use coldflame_sim::content::{Asset, ContentFile, ModSource};
use coldflame_sim::text::printable;
use include_dir::{Dir, DirEntry};
use walkdir::WalkDir;

use super::files::{read_bytes, read_text};
use super::maps::NamedMap;
use super::mod_layout::{
    self, ENTRIES_IN_SRC, MANIFEST, has_ending, is_an_asset, is_code, is_for_tools, is_text_of_a_mod,
};
use crate::limits::{
    ASSET_BYTES_MAX, FILE_BYTES_MAX, MOD_ASSET_BYTES_MAX, MOD_BYTES_MAX, MOD_DEPTH_MAX, MOD_ENTRIES_MAX,
};

/// Errors, tracebacks and saves call the folder `label`, or with none by the mod's own name.
pub(crate) fn read(folder: &Path, label: Option<&str>) -> anyhow::Result<ModSource> {
    let (Listing { files, assets, maps }, shown) = (list(folder)?, folder.components().as_path().display().to_string());
    let source = ModSource::new(label.unwrap_or(&shown), files.clone());
    let has_content = files.iter().any(|file| file.name != MANIFEST && file.name.ends_with(".toml"));
    let (name, needs) = (source.name()?, source.needs()?);
    ensure!(
        source.has_code() || has_content || !needs.is_empty(),
        "the mod in {shown} has no init.luau and no content, so it would do nothing; is the folder whole?"
    );
    let (mut source, mut total) = (ModSource::new(label.unwrap_or(&name), files), 0);
    for (name, path) in assets {
        // It may be an artist's original, which nothing names.
        if path.metadata().is_ok_and(|metadata| metadata.len() > ASSET_BYTES_MAX) {
            tracing::warn!(
                "{} is over {} MiB, so it is left out",
                printable(&path.to_string_lossy()),
                ASSET_BYTES_MAX >> 20
            );
            continue;
        }
        let bytes = read_asset(&path)?;
        total += bytes.len();
        let limit = MOD_ASSET_BYTES_MAX >> 20;
        ensure!(total <= MOD_ASSET_BYTES_MAX, "the pictures and sounds in {shown} are over the limit of {limit} MiB");
        source = source.with_asset(name, Asset::new(bytes));
    }
    for map in maps {
        for (name, asset) in map.assets()? {
            source = source.with_asset(name, asset);
        }
    }
    Ok(source)
}

/// SVG is text, which clients get as UTF-8 however it was saved.
fn read_asset(path: &Path) -> anyhow::Result<Vec<u8>> {
    if has_ending(path, &["svg"]) {
        return read_text(path, ASSET_BYTES_MAX).map(String::into_bytes);
    }
    read_bytes(path, ASSET_BYTES_MAX).with_context(|| path.display().to_string())
}

/// The folder that has the mod's manifest.
pub(crate) fn root(folder: &Path) -> anyhow::Result<PathBuf> {
    let shown = folder.display();
    let metadata = folder.metadata().with_context(|| format!("cannot read the mod's folder {shown}"))?;
    ensure!(metadata.is_dir(), "{shown} is a file; name the mod's folder, which holds its mod.toml");
    mod_layout::root(folder).with_context(|| format!("{shown} has no mod.toml; `coldflame mod new NAME` makes a mod"))
}

/// A mod's text, and where the rest of it is. Each file goes by its name within the mod.
pub(crate) struct Listing {
    pub(crate) files: Vec<ContentFile>,
    pub(crate) assets: BTreeMap<String, PathBuf>,
    pub(crate) maps: Vec<NamedMap>,
}

pub(crate) fn list(folder: &Path) -> anyhow::Result<Listing> {
    let mut reading = Reading { root: root(folder)?, ..Reading::default() };
    reading.walk(&reading.root.clone())?;
    while let Some(packages) = reading.take_named_packages() {
        reading.walk(&packages)?;
    }
    reading.settle_entry()?;
    let files = Vec::from_iter(reading.files.into_iter().map(|(name, text)| ContentFile::new(name, text)));
    Ok(Listing { maps: NamedMap::in_mod(&files, &reading.root), files, assets: reading.assets })
}

#[derive(Default)]
struct Reading {
    root: PathBuf,
    files: BTreeMap<String, String>,
    assets: BTreeMap<String, PathBuf>,
    /// The package folders that have not been read.
    packages: Vec<PathBuf>,
    /// Something that is, or may stand for, code.
    sign_of_code: Option<PathBuf>,
    entries: usize,
    bytes: usize,
}

impl Reading {
    fn walk(&mut self, folder: &Path) -> anyhow::Result<()> {
        let mut entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let path = entry.as_ref().map_or_else(|error| error.path().unwrap_or(folder), |entry| entry.path());
            let (path, within) = (path.to_owned(), path.strip_prefix(&self.root).unwrap_or(path).to_owned());
            let is_a_folder = entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir());
            let is_put_off = is_a_folder && mod_layout::is_a_package_folder(&within);
            let is_the_page = within == Path::new(mod_layout::PAGE) && mod_layout::has_page(&self.root);
            if is_put_off || is_the_page || is_for_tools(&within) {
                self.packages.extend(is_put_off.then_some(path));
                if is_a_folder {
                    entries.skip_current_dir();
                }
                continue;
            }
            self.entries += 1;
            let shown = self.root.display();
            ensure!(self.entries <= MOD_ENTRIES_MAX, "{shown} has over {MOD_ENTRIES_MAX} files and folders");
            let depth = within.components().count();
            ensure!(depth <= MOD_DEPTH_MAX, "{} is over {MOD_DEPTH_MAX} folders deep", path.display());
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_text_of_a_mod(&path) => self.add(&path, &within)?,
                Ok(entry) if entry.file_type().is_file() && is_an_asset(&path) => {
                    self.assets.insert(mod_layout::name_in_the_mod(&within), path);
                }
                // Such as `init.luau.txt`, which Notepad makes.
                Ok(_) if within.to_string_lossy().to_lowercase().contains(".lua") => self.sign_of_code = Some(path),
                Ok(_) => {}
                // It leads to a folder that is being read already.
                Err(error) if error.loop_ancestor().is_some() => {}
                // A link that leads nowhere, to what may have been a folder of code.
                Err(error) if is_missing(&error) && !is_text_of_a_mod(&path) => {
                    self.sign_of_code = self.sign_of_code.take().or(path.extension().is_none().then_some(path));
                }
                Err(error) => bail!("cannot read the mod in {shown}: {error}"),
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, within: &Path) -> anyhow::Result<()> {
        let (name, text) = (mod_layout::name_in_the_mod(within), read_text(path, FILE_BYTES_MAX)?);
        if mod_layout::is_a_tools_settings(&name, &text) {
            return Ok(());
        }
        // Luau would take it for the end of the file.
        if let Some(line) = text.lines().position(|line| line.contains('\0')) {
            bail!("{}, line {}: there is a NUL character; save the file as UTF-8", path.display(), line + 1);
        }
        self.bytes += text.len();
        let shown = self.root.display();
        ensure!(self.bytes <= MOD_BYTES_MAX, "the mod in {shown} is over the limit of {} MiB", MOD_BYTES_MAX >> 20);
        ensure!(
            self.files.insert(name.clone(), text).is_none(),
            "{shown} has {name} twice, under names that differ only in letter case; delete the older"
        );
        if is_code(path) {
            self.sign_of_code = Some(path.to_owned());
        }
        Ok(())
    }

    /// A package folder that is in some path, or is a piece of one, in the text so far.
    fn take_named_packages(&mut self) -> Option<PathBuf> {
        let is_named = |folder: &PathBuf| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            let spellings = [format!("{name}/"), format!("/{name}")];
            self.files.values().any(|text| spellings.iter().any(|spelling| text.contains(spelling)))
        };
        self.packages.iter().position(is_named).map(|place| self.packages.remove(place))
    }

    /// Sees to it that code is either run or refused.
    fn settle_entry(&mut self) -> anyhow::Result<()> {
        let has = |name: &&str| self.files.contains_key(*name);
        if ["init.luau", "init.lua"].iter().any(has) {
            return Ok(());
        }
        if ENTRIES_IN_SRC.iter().any(has) {
            self.files.insert("init.luau".into(), "return require(\"./src/init\")\n".into());
        } else if let Some(path) = &self.sign_of_code {
            bail!(
                "the mod has {}, but no init.luau or src/init.luau to start from; give its main file that name, or \
                 add an empty init.luau if it has no code to run",
                path.display()
            );
        }
        Ok(())
    }
}

fn is_missing(error: &walkdir::Error) -> bool {
    error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound)
}

/// As [`read`], for a folder that is compiled in.
pub(super) fn compiled_in(folder: &Dir<'_>, label: &str) -> ModSource {
    let (mut files, mut assets, mut entries) = (Vec::new(), Vec::new(), Vec::from_iter(folder.entries()));
    while let Some(entry) = entries.pop() {
        match entry {
            _ if is_for_tools(entry.path()) => {}
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) if is_an_asset(file.path()) => assets.push(file),
            DirEntry::File(file) => {
                let text = file.contents_utf8().filter(|_| is_text_of_a_mod(file.path()));
                files.extend(text.map(|text| ContentFile::new(file.path().to_string_lossy(), text)));
            }
        }
    }
    let mut source = ModSource::new(label, files);
    for file in assets {
        source = source.with_asset(file.path().to_string_lossy(), Asset::new(file.contents()));
    }
    source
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
        let left_out = [".git/a.toml", "._init.luau", "tests/a.luau", "coldflame.d.luau", "coldflame.toml", "a.psd"];
        let own = [("init.luau", "\u{feff}a\r\nb"), ("lib/tests/a.svg", "c")];
        let folder = folder_with(left_out.map(|name| (name, "x")).into_iter().chain(own));
        std::os::unix::fs::symlink("nowhere", folder.path().join(".#init.luau")).unwrap();
        let files = [("mod.toml", MANIFEST), ("init.luau", "a\nb")];
        let files = files.map(|(name, text)| ContentFile::new(name, text));
        assert_eq!(
            read(folder.path(), None).unwrap(),
            ModSource::new("m", files.into()).with_asset(own[1].0, Asset::new(*b"c"))
        );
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
