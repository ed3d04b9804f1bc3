//! The maps that presets name, read from Tiled's files.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use coldflame_sim::content::{Asset, ContentFile};
use coldflame_sim::text::printable;
use coldflame_tiled::{Compiled, FILE_BYTES_MAX, cleaned};

use super::files::read_bytes;
use super::mod_layout::in_any_case;

/// A map that content names.
pub(crate) struct NamedMap {
    /// As the preset writes it.
    written: String,
    pub(crate) path: PathBuf,
    /// For a mod's map, the folders in which its files have to lie.
    reach: Option<Vec<PathBuf>>,
}

impl NamedMap {
    /// A map of the operator's own, whose files may lie anywhere.
    pub(crate) fn at(path: &Path) -> Self {
        Self { written: path.display().to_string(), path: path.to_owned(), reach: None }
    }

    /// Those of a content file in `folder`.
    pub(crate) fn in_file(text: &str, folder: &Path) -> Vec<Self> {
        let named = |written: String| Self { path: folder.join(written.replace('\\', "/")), written, reach: None };
        in_presets(text, &["map"]).into_iter().map(named).collect()
    }

    /// Those of a mod. Its pictures are sent to players, so a stranger's mod must not pick them from the whole disk.
    pub(crate) fn in_mod(files: &[ContentFile], root: &Path) -> Vec<Self> {
        let is_content = |file: &&ContentFile| file.name.ends_with(".toml") && !file.name.contains('/');
        let mut maps = Vec::from_iter(files.iter().filter(is_content).flat_map(|file| Self::in_file(&file.text, root)));
        maps.sort_by(|one, other| one.written.cmp(&other.written));
        maps.dedup_by(|one, other| one.written == other.written);
        for map in &mut maps {
            map.reach = Some(vec![absolute(&root.join("..")), absolute(&map.path.join("../.."))]);
        }
        maps
    }

    /// `note` hears of each file just before it is read.
    pub(crate) fn compile(&self, note: &mut dyn FnMut(&Path)) -> anyhow::Result<Compiled> {
        coldflame_tiled::compile(&cleaned(&self.path), &mut |path| {
            ensure!(
                self.reach.as_ref().is_none_or(|reach| reach.iter().any(|folder| absolute(path).starts_with(folder))),
                "it is not in or beside the mod's folder; move it there, or put a link to it there"
            );
            let path = as_on_disk(path);
            note(&path);
            read_bytes(&path, FILE_BYTES_MAX)
        })
    }

    /// The compiled map under the path that the preset gives, and its pictures.
    pub(super) fn assets(&self) -> anyhow::Result<Vec<(String, Asset)>> {
        let Compiled { drawing, pictures, notes, .. } = self.compile(&mut |_| {})?;
        notes.iter().for_each(|note| tracing::warn!(map = printable(&self.written), "{note}"));
        let pictures = pictures.into_values().map(|picture| (format!("{}/{}", self.written, picture.id()), picture));
        Ok(pictures.chain([(self.written.clone(), drawing.asset())]).collect())
    }
}

/// The pictures of a content file's generated terrain, each as it is written and as a path.
pub(crate) fn terrain_pictures(text: &str, folder: &Path) -> Vec<(String, PathBuf)> {
    let found = |written: String| (written.clone(), as_on_disk(&folder.join(written)));
    in_presets(text, &["terrain", "tiles", "picture"]).into_iter().map(found).collect()
}

/// A content file with the maps and the pictures that its presets name.
pub(super) fn with_assets(mut file: ContentFile, folder: &Path) -> anyhow::Result<ContentFile> {
    for map in NamedMap::in_file(&file.text, folder) {
        for (path, asset) in map.assets()? {
            file = file.with_asset(path, asset);
        }
    }
    // One that is not there may be the built-in content's.
    for (written, path) in terrain_pictures(&file.text, folder).into_iter().filter(|(_, path)| path.exists()) {
        let bytes = read_bytes(&path, crate::limits::ASSET_BYTES_MAX).with_context(|| path.display().to_string())?;
        file = file.with_asset(written, Asset::new(bytes));
    }
    Ok(file)
}

/// The text under these keys in each preset. Mistakes in the file are for the engine to report, with their lines.
fn in_presets(text: &str, keys: &[&str]) -> Vec<String> {
    let file: toml::Table = text.parse().unwrap_or_default();
    let presets = file.get("worlds").and_then(toml::Value::as_table).into_iter().flat_map(toml::Table::values);
    let value = |preset: &toml::Value| Some(keys.iter().try_fold(preset, toml::Value::get)?.as_str()?.to_owned());
    presets.filter_map(value).collect()
}

fn absolute(path: &Path) -> PathBuf {
    cleaned(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// A map that was drawn on Windows or macOS may have any letter case in its paths.
fn as_on_disk(path: &Path) -> PathBuf {
    if path.exists() {
        return path.to_owned();
    }
    let mut found = PathBuf::from(".");
    for part in path.components() {
        found = match part {
            Component::Normal(name) => in_any_case(&found, &name.to_string_lossy()),
            other => found.join(other),
        };
    }
    cleaned(&found)
}
