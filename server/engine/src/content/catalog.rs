//! Content that has been read: the prefabs, presets and numbers in force.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grounds::Grounds;
use super::looks::{self, Library};
use super::rules::AnyNumbers;
use super::tables::{self, File};
use super::terrain::Recipe;
use super::{AssetStore, Assets, Map};
use super::{ContentFile, EngineNumbers, FileError, Key, KeyType, Literals, Mistake, Mod, Name, Number, Numbers};
use super::{NumbersType, Prefab, Preset, Rules, Source, parse_toml};
use crate::text::{TomlFile, quoted, suggestion};

/// Gives a prefab that is made for another, with its name.
pub(crate) type Derive = fn(&str, &Prefab) -> Option<(String, Prefab)>;

/// What mechanics add to content.
#[derive(Clone, Debug, Default)]
pub(crate) struct Schema {
    pub(crate) keys: Vec<KeyType>,
    pub(crate) numbers: Vec<NumbersType>,
    pub(crate) derived: Vec<Derive>,
}

impl Schema {
    pub(crate) fn all_numbers(&self) -> Vec<Number> {
        EngineNumbers::all().into_iter().chain(self.numbers.iter().flat_map(|numbers| (numbers.all)())).collect()
    }
}

/// Everything about a world that is data rather than state.
#[derive(Debug, Default)]
pub struct Catalog {
    pub(crate) rules: Rules,
    pub(crate) engine: EngineNumbers,
    numbers: FxHashMap<TypeId, AnyNumbers>,
    prefabs: BTreeMap<String, Arc<Prefab>>,
    presets: BTreeMap<String, Preset>,
    pub(crate) library: Library,
    mods: Vec<Mod>,
    pub(crate) grounds: Grounds,
    assets: Assets,
    /// Each file's tables that are in force.
    files: Vec<(ContentFile, File)>,
}

impl Catalog {
    /// `rules` are the names of the mechanics that a preset can pick.
    pub(crate) fn read(
        source: &Source,
        schema: &Schema,
        rules: &[String],
        store: &AssetStore,
    ) -> Result<Self, FileError> {
        let source = &source.with_bytes(store);
        let mut catalog = Self { mods: Mod::read_all(&source.mods)?, ..Self::default() };
        let of_mods = catalog.mods.iter().flat_map(|each| each.content_files().map(move |file| (file, Some(each))));
        let mut files = Vec::new();
        for (written, owner) in source.files.iter().map(|file| (file.clone(), None)).chain(of_mods) {
            let mut file = File::read(&TomlFile { name: &written.name, text: &written.text, also: &[] }, schema)?;
            looks::find_files(&mut file, owner).map_err(|mistake| written.locate(mistake))?;
            files.push((written, file));
        }
        for (_, file) in files.iter_mut().rev() {
            keep_new(&mut file.prefabs, &mut catalog.prefabs);
            keep_new(&mut file.worlds, &mut catalog.presets);
        }
        catalog.files = files;
        catalog.read_numbers(source, schema)?;
        catalog.derive_prefabs(schema)?;
        for (name, extension) in catalog.files.iter().flat_map(|(_, file)| &file.extend) {
            if let Some(prefab) = catalog.prefabs.get_mut(name.get_ref()) {
                Arc::make_mut(prefab).extend(extension.clone());
            }
        }
        catalog.library = Library::of(catalog.files.iter().map(|(_, file)| file), &catalog);
        catalog.check_files(|file| catalog.check(file, rules))?;
        catalog.grounds = Grounds::read(&catalog.files, &|class| catalog.prefabs.contains_key(class), store)?;
        let of_mods = catalog.mods.iter().flat_map(|each| each.assets().map(|(_, asset)| asset));
        for asset in source.assets().chain(of_mods).chain(catalog.grounds.assets()) {
            catalog.assets.insert(asset);
        }
        Ok(catalog)
    }

    /// The map that a zone of this preset and seed starts from, unless the preset has none.
    pub fn map(&self, preset: &str, seed: u64) -> Option<Arc<Map>> {
        self.grounds.map(preset, seed, None)
    }

    pub(crate) fn recipe(&self, preset: &str) -> Option<&Recipe> {
        self.grounds.recipe(preset)
    }

    /// How many squares have to be generated for a zone of this preset.
    pub fn squares_to_generate(&self, preset: &str) -> u64 {
        self.recipe(preset).map_or(0, |recipe| u64::from(recipe.grid.width) * u64::from(recipe.grid.height))
    }

    /// Its pictures, sounds, maps and the maps' sheets.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    fn read_numbers(&mut self, source: &Source, schema: &Schema) -> Result<(), FileError> {
        const NAME: &str = "the rules";
        self.rules = Rules { values: parse_toml(NAME, &source.rules)?, chosen: source.chosen.clone() };
        for (_, file) in &self.files {
            self.rules.fill_from(&file.numbers);
        }
        let mistake = |message| FileError::at(NAME, "", 0..0, message);
        self.engine = EngineNumbers::read(&self.rules).map_err(mistake)?;
        for numbers in &schema.numbers {
            self.numbers.insert(numbers.id, (numbers.read)(&self.rules).map_err(mistake)?);
        }
        Ok(())
    }

    fn derive_prefabs(&mut self, schema: &Schema) -> Result<(), FileError> {
        let mut derived = Vec::new();
        for (origin, prefab) in &self.prefabs {
            for (name, prefab) in schema.derived.iter().filter_map(|derive| derive(origin, prefab)) {
                self.check_files(|file| match file.prefabs.get_key_value(name.as_str()) {
                    Some((taken, _)) => Err((
                        taken.clone(),
                        format!("{} is the name of a prefab that is made for {}", quoted(&name), quoted(origin)),
                    )),
                    None => Ok(()),
                })?;
                derived.push((name, Arc::new(prefab)));
            }
        }
        self.prefabs.extend(derived);
        Ok(())
    }

    fn check_files(&self, check: impl Fn(&File) -> Result<(), Mistake>) -> Result<(), FileError> {
        self.files.iter().try_for_each(|(written, file)| check(file).map_err(|mistake| written.locate(mistake)))
    }

    /// Has the caller check the hooks and the components that prefabs name, as only mechanics know those.
    pub(crate) fn check_names(
        &self,
        hook: impl Fn(&'static str, &str) -> Result<(), String>,
        component: impl Fn(&Name, &Literals) -> Result<(), Mistake>,
    ) -> Result<(), FileError> {
        self.check_files(|file| {
            for (role, name) in file.prefabs.values().flat_map(|prefab| prefab.keys.iter()).filter_map(Key::needs_hook)
            {
                hook(role, name.get_ref()).map_err(|why| (name.clone(), why))?;
            }
            let own = file.prefabs.values().map(|prefab| &prefab.components);
            let mut all = own.chain(file.extend.values().map(|each| &each.components)).flatten();
            all.try_for_each(|(name, fields)| component(name, fields))
        })
    }

    /// Its mods, each after those that it needs.
    pub fn mods(&self) -> &[Mod] {
        &self.mods
    }

    /// A mechanic's numbers, or their defaults if it is not registered.
    #[inline]
    pub fn numbers<T: Numbers>(&self) -> T {
        self.numbers.get(&TypeId::of::<T>()).and_then(|numbers| numbers.downcast_ref()).copied().unwrap_or_default()
    }

    /// The values of a key at the top of files, the latest first.
    pub fn file_keys<T: Key>(&self) -> impl Iterator<Item = &T> {
        self.files.iter().rev().filter_map(|(_, file)| file.keys.get())
    }

    /// The names of its prefabs, sorted.
    pub fn prefab_names(&self) -> impl Iterator<Item = &str> {
        self.prefabs.keys().map(String::as_str)
    }

    /// The prefabs that players can choose from in a world of that preset.
    pub fn characters(&self, preset: &str) -> Vec<&str> {
        match self.preset(preset).filter(|preset| !preset.characters.is_empty()) {
            Some(preset) => preset.characters.iter().map(|name| name.get_ref().as_str()).collect(),
            None => self.prefabs.iter().filter(|(_, prefab)| prefab.player).map(|(name, _)| name.as_str()).collect(),
        }
    }

    /// The names of its world presets, sorted.
    pub fn preset_names(&self) -> impl Iterator<Item = &str> {
        self.presets.keys().map(String::as_str)
    }

    /// The preset of that name.
    pub fn preset(&self, name: &str) -> Option<&Preset> {
        self.presets.get(name)
    }

    /// The prefab of that name.
    pub fn prefab(&self, name: &str) -> Option<&Arc<Prefab>> {
        self.prefabs.get(name)
    }

    pub(crate) fn tags(&self) -> BTreeSet<&str> {
        self.prefabs.values().flat_map(|prefab| prefab.all_tags()).collect()
    }

    /// The error for a name that it lacks.
    pub fn no_such_prefab(&self, name: &str) -> String {
        format!("there is no prefab {}{}", quoted(name), suggestion(name, self.prefab_names()))
    }
}

/// Adds a file's tables to those of later files, and drops from the file those that a later one has replaced.
fn keep_new<T: Clone, U: From<T>>(tables: &mut BTreeMap<tables::Name, T>, merged: &mut BTreeMap<String, U>) {
    tables.retain(|name, _| !merged.contains_key(name.get_ref()));
    merged.extend(tables.iter().map(|(name, table)| (name.get_ref().clone(), table.clone().into())));
}
