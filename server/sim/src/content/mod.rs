//! Content as data: prefabs, persist sources and world presets from TOML, and the rules' numbers.

mod check;
mod error;
pub(crate) mod numbers;
mod rules;
pub(crate) mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

pub use self::error::{FileError, parse_toml};
pub use self::numbers::Count;
pub use self::rules::Rules;
pub(crate) use self::tables::Prefab;
use self::tables::{File, PersistSource, Preset};
use crate::limits::NAMES_MAX;
use crate::mechanics::corpses;
use crate::save::saved;
use crate::text::{quoted, suggestion};
use crate::{CommandError, World};

/// The text of one content file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContentFile {
    /// What errors call it.
    pub name: String,
    /// Its TOML.
    pub text: String,
}

saved!(ContentFile { 1: name, 2: text });

impl ContentFile {
    /// A file that has been read.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// The files of `config/`, which are compiled in.
    pub fn built_in() -> Vec<Self> {
        vec![
            Self::new("prefabs.toml", include_str!("../../config/prefabs.toml")),
            Self::new("worlds.toml", include_str!("../../config/worlds.toml")),
        ]
    }
}

/// Content as text, which is how saves and journals hold it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    rules: String,
    files: Vec<ContentFile>,
}

saved!(Source { 1: rules, 2: files });

/// Everything about a world that is data rather than state.
#[derive(Debug)]
pub struct Content {
    source: Arc<Source>,
    rules: Rules,
    prefabs: BTreeMap<String, Arc<Prefab>>,
    pub(crate) sources: BTreeMap<String, PersistSource>,
    pub(crate) presets: BTreeMap<String, Preset>,
    /// The vanish hooks that its prefabs name, each with the index of its file. Only a world knows which there are.
    hooks: Vec<(tables::Name, usize)>,
}

impl Content {
    /// The compiled-in files under the default rules.
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Content>> = LazyLock::new(|| {
            Content::new(&Rules::default(), ContentFile::built_in()).expect("the built-in content is valid")
        });
        Arc::clone(&BUILT_IN)
    }

    /// Reads the files in order. A prefab, source or world replaces an earlier one of the same name, whole.
    pub fn new(rules: &Rules, files: Vec<ContentFile>) -> Result<Arc<Self>, FileError> {
        let rules = toml::to_string(rules).expect("the rules are tables of numbers");
        Self::from_source(Arc::new(Source { rules, files }))
    }

    pub(crate) fn from_source(source: Arc<Source>) -> Result<Arc<Self>, FileError> {
        let parse = |file: &ContentFile| parse_toml::<File>(&file.name, &file.text);
        let mut files = source.files.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let (prefabs, sources, presets, hooks) = Default::default();
        let rules = parse_toml("the rules", &source.rules)?;
        let mut content = Self { source: Arc::clone(&source), rules, prefabs, sources, presets, hooks };
        for (index, file) in files.iter_mut().enumerate().rev() {
            keep_new(&mut file.prefabs, &mut content.prefabs);
            keep_new(&mut file.sources, &mut content.sources);
            keep_new(&mut file.worlds, &mut content.presets);
            content.hooks.extend(file.prefabs.values().filter_map(|prefab| Some((prefab.vanish_hook.clone()?, index))));
        }
        let creatures = content.prefabs.iter().filter(|(_, prefab)| prefab.is_creature());
        let corpse_of = |name: &String| Arc::new(Prefab { corpse_of: Some(name.clone()), ..Prefab::default() });
        let corpses: Vec<_> = creatures.map(|(name, _)| (corpses::prefab_name(name), corpse_of(name))).collect();
        content.prefabs.extend(corpses);
        for (file, written) in files.iter().zip(&source.files) {
            let locate =
                |(name, message): check::Mistake| FileError::at(&written.name, &written.text, name.span(), message);
            content.check(file).map_err(locate)?;
        }
        Ok(Arc::new(content))
    }

    /// The text that it was read from, for [`Command::Reload`](crate::Command::Reload).
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// The rules' numbers.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The names of its prefabs, sorted.
    pub fn prefab_names(&self) -> impl Iterator<Item = &str> {
        self.prefabs.keys().map(String::as_str)
    }

    /// The prefabs that players can choose from, sorted.
    pub fn characters(&self) -> impl Iterator<Item = &str> {
        self.prefabs.iter().filter(|(_, prefab)| prefab.player).map(|(name, _)| name.as_str())
    }

    /// The names of its world presets, sorted.
    pub fn preset_names(&self) -> impl Iterator<Item = &str> {
        self.presets.keys().map(String::as_str)
    }

    pub(crate) fn prefab(&self, name: &str) -> Option<&Arc<Prefab>> {
        self.prefabs.get(name)
    }

    pub(crate) fn tags(&self) -> BTreeSet<&str> {
        self.prefabs.values().flat_map(|prefab| prefab.all_tags()).collect()
    }

    pub(crate) fn vanish_hooks(&self) -> impl Iterator<Item = &String> {
        self.hooks.iter().map(|(hook, _)| hook.get_ref())
    }

    pub(crate) fn no_such_prefab(&self, name: &str) -> String {
        format!("there is no prefab {}{}", quoted(name), suggestion(name, self.prefab_names()))
    }

    /// The persist sources that a world of this preset starts with.
    pub(crate) fn sources_of(&self, preset: &str) -> Vec<(String, crate::Callback)> {
        let keys = self.presets.get(preset).into_iter().flat_map(|preset| &preset.sources).map(|key| key.get_ref());
        keys.filter_map(|key| Some((key.clone(), self.sources.get(key)?.rule()))).collect()
    }
}

/// Adds a file's tables to those of later files, and drops from the file those that a later one has replaced.
fn keep_new<T: Clone, U: From<T>>(tables: &mut BTreeMap<tables::Name, T>, merged: &mut BTreeMap<String, U>) {
    tables.retain(|name, _| !merged.contains_key(name.get_ref()));
    merged.extend(tables.iter().map(|(name, table)| (name.get_ref().clone(), table.clone().into())));
}

impl World {
    /// Checks that this world could run on `content`.
    pub fn check_content(&self, content: &Content) -> Result<(), CommandError> {
        for (hook, file) in &content.hooks {
            let ContentFile { name, text } = &content.source.files[*file];
            let locate = |message| FileError::at(name, text, hook.span(), message).to_string();
            self.check_vanish_hook(hook.get_ref()).map_err(locate)?;
        }
        let (prefabs, tags) = (&self.state.prefab_names, &self.state.tag_names);
        if !(prefabs.has_room_for(content.prefab_names()) && tags.has_room_for(content.tags())) {
            return Err(CommandError::Invalid(format!(
                "a world can know at most {NAMES_MAX} prefabs, and as many tags"
            )));
        }
        Ok(())
    }

    /// Puts other content in force. Numbers change at once; entities keep the tags and parts that they were made with.
    pub(crate) fn reload(&mut self, source: &Arc<Source>) -> Result<(), CommandError> {
        let content =
            Content::from_source(Arc::clone(source)).map_err(|error| CommandError::Invalid(error.to_string()))?;
        self.check_content(&content)?;
        let earlier = std::mem::replace(&mut self.content, content);
        let entities = self.entities.drain().map(|(_, entity)| entity).collect();
        self.reindex(entities);
        self.update_sources_from(&earlier);
        Ok(())
    }

    /// Makes the preset's persist sources those of the present content, where it differs from `earlier`.
    pub(crate) fn update_sources_from(&mut self, earlier: &Content) {
        let (before, after) = (earlier.sources_of(self.preset()), self.content.sources_of(self.preset()));
        for (key, _) in before.iter().filter(|(key, _)| after.iter().all(|(kept, _)| kept != key)) {
            corpses::remove_source(self, key);
        }
        self.state.corpse_manager.sources.extend(after.into_iter().filter(|source| !before.contains(source)));
    }

    /// The prefabs that the content no longer has, and how many entities (absent players too) are of each. Those stay in
    /// the world, doing nothing, and come back to life if the prefab returns.
    pub fn orphans(&self) -> BTreeMap<&str, usize> {
        let mut orphans = BTreeMap::new();
        if self.prefab_names().iter().any(|name| self.content.prefab(name).is_none()) {
            let names = self.entities.values().chain(self.state.absent.values()).map(|entity| self.prefab_name(entity));
            names
                .filter(|name| self.content.prefab(name).is_none())
                .for_each(|name| *orphans.entry(name).or_default() += 1);
        }
        orphans
    }
}
