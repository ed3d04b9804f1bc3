//! Content as data: prefabs, persist sources and world presets from TOML, and the rules' numbers.

mod check;
mod error;
mod mods;
pub(crate) mod numbers;
mod rules;
pub(crate) mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use coldflame_protocol::schema::Look;

pub use self::error::{FileError, parse_toml};
pub use self::mods::{MOD_API, Mod, ModSource};
pub use self::numbers::Count;
pub use self::rules::Rules;
pub(crate) use self::tables::Prefab;
use self::tables::{File, PersistSource, Preset};
use crate::door::Registry;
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

    fn locate(&self, (name, message): check::Mistake) -> FileError {
        FileError::at(&self.name, &self.text, name.span(), message)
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
    mods: Vec<ModSource>,
}

saved!(Source { 1: rules, 2: files, 3: mods });

/// Everything about a world that is data rather than state.
#[derive(Debug)]
pub struct Content {
    source: Arc<Source>,
    rules: Rules,
    prefabs: BTreeMap<String, Arc<Prefab>>,
    pub(crate) sources: BTreeMap<String, PersistSource>,
    pub(crate) presets: BTreeMap<String, Preset>,
    mods: Vec<Mod>,
    /// Each file's tables that are in force. Only a world knows the hooks and components that they may name.
    files: Vec<(ContentFile, File)>,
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
        Self::with_mods(rules, files, Vec::new())
    }

    /// As [`new`](Self::new), and then the files of these mods, each after those that it needs.
    pub fn with_mods(rules: &Rules, files: Vec<ContentFile>, mods: Vec<ModSource>) -> Result<Arc<Self>, FileError> {
        let rules = toml::to_string(rules).expect("the rules are tables of numbers");
        Self::from_source(Arc::new(Source { rules, files, mods }))
    }

    pub(crate) fn from_source(source: Arc<Source>) -> Result<Arc<Self>, FileError> {
        let mods = Mod::read_all(&source.mods)?;
        let of_mods = mods.iter().flat_map(|each| each.content_files().map(move |file| (file, Some(each))));
        let own = source.files.iter().map(|file| (file.clone(), None));
        let mut files = Vec::new();
        for (written, owner) in own.chain(of_mods) {
            let mut file = parse_toml::<File>(&written.name, &written.text)?;
            check::read_pictures(&mut file, owner).map_err(|mistake| written.locate(mistake))?;
            files.push((written, file));
        }
        let (prefabs, sources, presets, rules) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new(), &source.rules);
        let rules = Rules::from_stored(rules)?;
        let mut content = Self { source, rules, prefabs, sources, presets, mods, files: Vec::new() };
        for (_, file) in files.iter_mut().rev() {
            keep_new(&mut file.prefabs, &mut content.prefabs);
            keep_new(&mut file.sources, &mut content.sources);
            keep_new(&mut file.worlds, &mut content.presets);
        }
        let creatures = content.prefabs.iter().filter(|(_, prefab)| prefab.is_creature());
        let corpse_of = |name: &String| Arc::new(Prefab { corpse_of: Some(name.clone()), ..Prefab::default() });
        let corpses: Vec<_> = creatures.map(|(name, _)| (corpses::prefab_name(name), corpse_of(name))).collect();
        content.prefabs.extend(corpses);
        for (name, extension) in files.iter().flat_map(|(_, file)| &file.extend) {
            let prefab = content.prefabs.get_mut(name.get_ref());
            prefab.into_iter().for_each(|prefab| Arc::make_mut(prefab).extend(extension.clone()));
        }
        files.iter().try_for_each(|(written, file)| content.check(file).map_err(|mistake| written.locate(mistake)))?;
        Ok(Arc::new(Self { files, ..content }))
    }

    /// Its mods, each after those that it needs.
    pub fn mods(&self) -> &[Mod] {
        &self.mods
    }

    pub(crate) fn looks(&self) -> BTreeMap<String, Look> {
        let described = |look: &tables::Look| {
            let mut shown = Look::default();
            (shown.label, shown.height) = (look.label.clone(), look.height.map(|height| height.0 as f64 / 1000.0));
            shown.picture = look.picture.clone().map(toml::Spanned::into_inner).unwrap_or_default();
            shown
        };
        self.prefabs
            .iter()
            .filter_map(|(name, prefab)| Some((name.clone(), described(prefab.look.as_ref()?))))
            .collect()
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
        self.prefabs.values().filter_map(|prefab| Some(prefab.vanish_hook.as_ref()?.get_ref()))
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
        Registry::new(&self.callbacks, content)?;
        Ok(self.room_for_content(content).map(drop)?)
    }

    /// The prefabs that the content no longer has, and how many entities (absent players too) are of each. Those stay in
    /// the world, doing nothing, and come back to life if the prefab returns.
    pub fn orphans(&self) -> BTreeMap<&str, usize> {
        let is_orphan = |name: &str| self.content.prefab(name).is_none();
        let counts = self.prefab_names().iter().map(String::as_str).zip(self.index.by_prefab.iter().map(BTreeSet::len));
        let mut orphans: BTreeMap<&str, usize> = counts.filter(|(name, _)| is_orphan(name)).collect();
        if !orphans.is_empty() {
            self.state.away().for_each(|entity| _ = orphans.entry(self.prefab_name(entity)).and_modify(|n| *n += 1));
        }
        orphans.retain(|_, count| *count > 0);
        orphans
    }
}
