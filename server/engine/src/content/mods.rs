//! Mods as content: a folder's text and the ids of its assets, so that saves and journals hold them.

use std::collections::BTreeMap;

use coldflame_protocol::Value;
use serde::Deserialize;
use toml::Spanned;

use super::allowed::{Allowed, as_typed};
use super::assets::{self, AssetPaths};
use super::tables::{Literal, Name};
use super::{Asset, ContentFile, FileError, parse_toml};
use crate::saved;
use crate::text::{check_name, printable, quoted, suggestion};

/// The newest version of the mods' API. It rises only with a change that would break a mod.
pub const MOD_API: u32 = 1;

const MANIFEST: &str = "mod.toml";

/// A mod's folder, and what the operator has set for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModSource {
    folder: String,
    /// Named by their paths within the folder, and sorted.
    files: Vec<ContentFile>,
    settings: BTreeMap<String, Value>,
    pub(super) assets: AssetPaths,
}

saved!(ModSource { 1: folder, 2: files, 3: settings, 4: assets });

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    name: Name,
    version: Spanned<String>,
    api: Spanned<u32>,
    #[serde(default, rename = "description")]
    _description: String,
    #[serde(default)]
    needs: Vec<Name>,
    #[serde(default)]
    settings: BTreeMap<String, Literal>,
    /// Apart from the defaults, among which a table is a map.
    #[serde(default)]
    allowed: BTreeMap<Name, Allowed>,
}

impl ModSource {
    /// `folder` is what errors call it, and each file is named by its path within the folder.
    pub fn new(folder: impl Into<String>, mut files: Vec<ContentFile>) -> Self {
        files.sort_by(|one, other| one.name.cmp(&other.name));
        Self { folder: folder.into(), files, settings: BTreeMap::new(), assets: AssetPaths::new() }
    }

    /// Adds a picture, a sound or a compiled map, by its path from the folder.
    #[must_use]
    pub fn with_asset(mut self, path: impl Into<String>, asset: Asset) -> Self {
        self.assets.insert(path.into(), asset);
        self
    }

    /// The name in its manifest.
    pub fn name(&self) -> Result<String, FileError> {
        Ok(self.manifest()?.name.into_inner())
    }

    /// The names of the mods that its manifest says it needs.
    pub fn needs(&self) -> Result<Vec<String>, FileError> {
        Ok(self.manifest()?.needs.into_iter().map(Name::into_inner).collect())
    }

    /// Whether it has a file to run.
    pub fn has_code(&self) -> bool {
        self.file("init.luau").or(self.file("init.lua")).is_some()
    }

    /// Gives some of the settings that its manifest lists other values, each of which the manifest has to allow.
    pub fn with_settings(mut self, settings: toml::Table) -> Result<Self, String> {
        let Manifest { name, settings: defaults, allowed, .. } = self.manifest().map_err(|error| error.to_string())?;
        for (key, value) in settings {
            let place = quoted(&format!("mods.{}.{key}", name.get_ref()));
            let hint = || suggestion(&key, defaults.keys().map(String::as_str));
            let Literal(default) = defaults.get(&key).ok_or_else(|| format!("{place} is not a setting{}", hint()))?;
            let Literal(mut value) = value.try_into().map_err(|error| format!("{place}: {error}"))?;
            if let Some(meant) = value.as_text().and_then(|word| default.kind().parse(word)) {
                value = meant;
            }
            allowed.get(&*key).unwrap_or(&Allowed::default()).check(&value, default).map_err(|wanted| {
                let (manifest, default) = (printable(&self.folder) + "/" + MANIFEST, as_typed(default));
                format!("{place} has to be {wanted}, by {manifest}; change it, or leave it out to get {default}")
            })?;
            self.settings.insert(key, value);
        }
        Ok(self)
    }

    fn file(&self, path: &str) -> Option<&str> {
        self.files.iter().find(|file| file.name == path).map(|file| file.text.as_str())
    }

    fn manifest(&self) -> Result<Manifest, FileError> {
        let missing = || self.mistake(0..0, "the file is missing; `coldflame mod new` makes a mod with one".into());
        let text = self.file(MANIFEST).ok_or_else(missing)?;
        let manifest: Manifest = parse_toml(&format!("{}/{MANIFEST}", self.folder), text)?;
        for (key, allowed) in &manifest.allowed {
            let shown = quoted(key.get_ref());
            let Some(Literal(default)) = manifest.settings.get(key.get_ref()) else {
                let hint = suggestion(key.get_ref(), manifest.settings.keys().map(String::as_str));
                return Err(self.mistake(key.span(), format!("{shown} needs a default under [settings]{hint}")));
            };
            allowed.check(default, default).map_err(|wanted| {
                let default = as_typed(default);
                self.mistake(key.span(), format!("{shown} has to be {wanted}, but its default is {default}"))
            })?;
        }
        Ok(manifest)
    }

    fn mistake(&self, span: std::ops::Range<usize>, message: String) -> FileError {
        FileError::at(&format!("{}/{MANIFEST}", self.folder), self.file(MANIFEST).unwrap_or_default(), span, message)
    }
}

/// A mod whose manifest has been read.
#[derive(Clone, Debug)]
pub struct Mod {
    source: ModSource,
    manifest: Manifest,
}

impl Mod {
    /// Reads the manifests, and gives the mods in the order written, but each after those that it needs.
    pub(super) fn read_all(sources: &[ModSource]) -> Result<Vec<Self>, FileError> {
        let mut waiting = sources.iter().map(Self::read).collect::<Result<Vec<_>, _>>()?;
        let mut loaded: Vec<Self> = Vec::new();
        while !waiting.is_empty() {
            let is_loaded = |name: &str| loaded.iter().any(|other| other.name() == name);
            let Some(next) = waiting.iter().position(|each| each.needs().all(is_loaded)) else {
                let unmet = waiting.iter().flat_map(|each| each.manifest.needs.iter().map(move |need| (each, need)));
                let is_listed = |need: &Name| waiting.iter().any(|other| other.name() == need.get_ref());
                let unmet = unmet.filter(|(_, need)| !is_loaded(need.get_ref()));
                let Some((needy, need)) = unmet.min_by_key(|(_, need)| is_listed(need)) else { break };
                let why = if is_listed(need) { "and the two wait for each other" } else { "so add it to content.mods" };
                return Err(needy.source.mistake(need.span(), format!("it needs {}, {why}", quoted(need.get_ref()))));
            };
            let next = waiting.remove(next);
            if is_loaded(next.name()) {
                let message = format!("another mod is named {} too", quoted(next.name()));
                return Err(next.source.mistake(next.manifest.name.span(), message));
            }
            loaded.push(next);
        }
        Ok(loaded)
    }

    fn read(source: &ModSource) -> Result<Self, FileError> {
        let manifest = source.manifest()?;
        for word in [&manifest.name, &manifest.version] {
            check_name(word.get_ref()).map_err(|message| source.mistake(word.span(), message))?;
        }
        if !(1..=MOD_API).contains(manifest.api.get_ref()) {
            let message =
                format!("this release has API {MOD_API}, so it cannot run a mod for {}", manifest.api.get_ref());
            return Err(source.mistake(manifest.api.span(), message));
        }
        let mut source = source.clone();
        // Earlier releases saved pictures among the text.
        for file in source.files.iter().filter(|file| file.name.to_ascii_lowercase().ends_with(".svg")) {
            source.assets.insert(file.name.clone(), Asset::new(file.text.as_bytes()));
        }
        Ok(Self { source, manifest })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.manifest.name.get_ref()
    }

    /// Its version.
    pub fn version(&self) -> &str {
        self.manifest.version.get_ref()
    }

    /// The names of the mods that it needs.
    pub fn needs(&self) -> impl Iterator<Item = &str> {
        self.manifest.needs.iter().map(|name| name.get_ref().as_str())
    }

    /// Each setting: the operator's value, or else the manifest's.
    pub fn settings(&self) -> BTreeMap<String, Value> {
        let defaults = self.manifest.settings.iter().map(|(key, Literal(value))| (key.clone(), value.clone()));
        defaults.chain(self.source.settings.clone()).collect()
    }

    /// The text of the file at this path within its folder.
    pub fn file(&self, path: &str) -> Option<&str> {
        self.source.file(path)
    }

    /// Whether it has a file to run.
    pub fn has_code(&self) -> bool {
        self.source.has_code()
    }

    /// The text of each of its Luau files.
    pub(crate) fn code(&self) -> impl Iterator<Item = &str> {
        let is_code = |file: &&ContentFile| file.name.ends_with(".luau") || file.name.ends_with(".lua");
        self.source.files.iter().filter(is_code).map(|file| file.text.as_str())
    }

    /// The picture, sound or map at this path, in whatever letter case a file system has left its name.
    pub fn asset(&self, path: &str) -> Option<&Asset> {
        assets::at_path(&self.source.assets, path)
    }

    /// All of those, each with its path.
    pub fn assets(&self) -> impl Iterator<Item = (&str, &Asset)> {
        self.source.assets.iter().map(|(path, asset)| (path.as_str(), asset))
    }

    /// The text of the SVG file at this path.
    pub(super) fn picture(&self, path: &str) -> Option<&str> {
        self.asset(path)?.text().filter(|_| path.to_ascii_lowercase().ends_with(".svg"))
    }

    /// What errors call the file at this path.
    pub fn file_name(&self, path: &str) -> String {
        format!("{}/{path}", self.source.folder)
    }

    /// The TOML at the top of its folder, but for the manifest and the settings of Luau's own tools.
    pub(super) fn content_files(&self) -> impl Iterator<Item = ContentFile> {
        let is_content = |name: &str| {
            name.ends_with(".toml") && !name.contains('/') && ![MANIFEST, "selene.toml", "stylua.toml"].contains(&name)
        };
        let files = self.source.files.iter().filter(move |file| is_content(&file.name));
        files.map(|file| ContentFile {
            assets: self.source.assets.clone(),
            ..ContentFile::new(self.file_name(&file.name), &file.text)
        })
    }
}
