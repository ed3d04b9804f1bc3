//! The content that the settings name: files, mods, and the mod that is compiled in.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, ensure};
use coldflame_sim::content::{ContentFile, Mod, ModSource, Source};
use coldflame_sim::text::{quoted, suggestion};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::files::read_text;
use super::layers::yes_or_no;
use super::{Settings, Sources, maps, mod_folder};
use crate::limits::{FILE_BYTES_MAX, MODS_MAX};

/// The name of the mod that is compiled in. No other file of the server knows of it.
const SURVIVAL: &str = "survival";

static SURVIVAL_FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/config/survival");

/// The preset whose new worlds get the built-in mod unasked.
const SURVIVAL_PRESET: &str = "default";

/// `true`, `false` or `"auto"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "toml::Value")]
pub(crate) struct Switch(pub(super) Option<bool>);

impl TryFrom<toml::Value> for Switch {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let is_on = match value.as_str() {
            Some(word) if word.trim().eq_ignore_ascii_case("auto") => return Ok(Self(None)),
            Some(word) => yes_or_no(word).ok(),
            None => value.as_bool(),
        };
        is_on.map(|is_on| Self(Some(is_on))).ok_or("expected true, false or \"auto\"")
    }
}

impl From<Switch> for toml::Value {
    fn from(switch: Switch) -> Self {
        switch.0.map_or_else(|| "auto".into(), Self::from)
    }
}

/// The content's text, read once. What is made of it depends on the world, as `content.survival` can be `auto`.
pub(crate) struct ContentText<'a> {
    settings: &'a Settings,
    sources: &'a Sources,
    files: Vec<ContentFile>,
    /// The listed mods, each with its name.
    mods: Vec<(String, ModSource)>,
}

impl<'a> ContentText<'a> {
    pub(crate) fn read(settings: &'a Settings, sources: &'a Sources) -> anyhow::Result<Self> {
        let mut files = if settings.content.built_in { sources.built_in_content() } else { Vec::new() };
        for path in &settings.content.files {
            let file = ContentFile::new(path.display().to_string(), read_text(path, FILE_BYTES_MAX)?);
            files.push(maps::with_assets(file, path.parent().unwrap_or(path))?);
        }
        ensure!(settings.content.mods.len() <= MODS_MAX, "content.mods lists over {MODS_MAX} mods");
        let mut mods = Vec::new();
        for folder in &settings.content.mods {
            let source = mod_folder::read(folder, as_written(folder, sources).as_deref())?;
            mods.push((source.name()?, source));
        }
        Ok(Self { settings, sources, files, mods })
    }

    pub(crate) fn for_new_world(&self, preset: &str) -> anyhow::Result<Arc<Source>> {
        self.for_server(preset == SURVIVAL_PRESET && self.settings.content.built_in)
    }

    /// For a world that has run with these mods so far.
    pub(crate) fn for_saved_world(&self, present: &[Mod]) -> anyhow::Result<Arc<Source>> {
        for (name, source) in &self.mods {
            ensure!(
                source.has_code() || !present.iter().any(|each| each.name() == name && each.has_code()),
                "the mod {} has lost its init.luau; put it back, or leave an empty one if the mod is to have no code",
                quoted(name)
            );
        }
        self.for_server(present.iter().any(|each| each.name() == SURVIVAL))
    }

    /// Refuses what no world could run on, before it is known which one there is.
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        let for_new = self.for_new_world(&self.settings.world.preset);
        for_new.or_else(|error| self.for_server(false).or_else(|_| self.for_server(true)).map_err(|_| error)).map(drop)
    }

    fn for_server(&self, wants_survival: bool) -> anyhow::Result<Arc<Source>> {
        let names = || self.mods.iter().map(|(name, _)| name.as_str()).chain([SURVIVAL]);
        if let Some(unknown) = self.settings.mods.keys().find(|key| names().all(|name| name != *key)) {
            let (table, hint) = (quoted(&format!("mods.{unknown}")), suggestion(unknown, names()));
            return Err(anyhow!("{table} has settings for a mod that content.mods does not list{hint}"));
        }
        let mut mods = Vec::from_iter(self.mods.iter().map(|(_, source)| source.clone()));
        let is_needed = mods.iter().flat_map(ModSource::needs).flatten().any(|need| need == SURVIVAL);
        let is_replaced = self.mods.iter().any(|(name, _)| name == SURVIVAL);
        if !is_replaced && self.settings.content.survival.0.unwrap_or(wants_survival || is_needed) {
            mods.insert(0, survival());
        }
        let (content, preset) = (self.with_only(mods)?, self.settings.world.preset.as_str());
        let catalog = self.sources.callbacks.read(&content)?;
        ensure!(
            catalog.preset_names().any(|name| name == preset),
            "world.preset is {}, but the content has only: {}{}",
            quoted(preset),
            catalog.preset_names().collect::<Vec<_>>().join(", "),
            suggestion(preset, catalog.preset_names())
        );
        Ok(content)
    }

    /// The listed mod of that name, or else the one that is compiled in.
    pub(crate) fn mod_named(&self, name: &str) -> Option<ModSource> {
        let listed = self.mods.iter().find(|(known, _)| known == name).map(|(_, source)| source.clone());
        listed.or_else(|| (name == SURVIVAL).then(survival))
    }

    /// The files and the rules with just these mods, each with what the operator has set for it.
    pub(crate) fn with_only(&self, mods: Vec<ModSource>) -> anyhow::Result<Arc<Source>> {
        let mods = mods.into_iter().map(|source| self.configured(source)).collect::<anyhow::Result<_>>()?;
        Ok(Source::new(&self.settings.rules.0, self.files.clone(), mods))
    }

    fn configured(&self, mut source: ModSource) -> anyhow::Result<ModSource> {
        let name = source.name()?;
        for (key, value) in self.settings.mods.get(&name).cloned().unwrap_or_default() {
            let is_a_flag = self.sources.flags.iter().any(|(flag, _)| *flag == format!("mods.{name}.{key}"));
            let file = self.sources.file.as_deref().filter(|_| !is_a_flag).unwrap_or(Path::new("--set"));
            let setting = toml::Table::from_iter([(key, value)]);
            source = source.with_settings(setting).map_err(|mistake| anyhow!("{}: {mistake}", file.display()))?;
        }
        Ok(source)
    }
}

fn survival() -> ModSource {
    mod_folder::compiled_in(&SURVIVAL_FOLDER, SURVIVAL)
}

/// A folder as `content.mods` names it, wherever the settings file is. `.` says nothing, and gives `None`.
fn as_written(folder: &Path, sources: &Sources) -> Option<String> {
    let within = sources.file.as_deref().and_then(|file| folder.strip_prefix(file.parent()?).ok());
    let path: PathBuf = within.unwrap_or(folder).components().filter(|part| *part != Component::CurDir).collect();
    Some(path.display().to_string()).filter(|label| !label.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_mod_is_what_its_folder_would_give() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("config/survival");
        assert_eq!(survival(), mod_folder::read(&folder, None).unwrap());
    }
}
