//! Content as text, which is how saves and journals hold it.

use std::sync::Arc;

use super::assets::AssetPaths;
use super::{Asset, AssetStore, FileError, Mistake, ModSource, Rules};
use crate::save::{self, LoadError, Saved, load_fields};
use crate::saved;

/// The engine's behaviour, as a number that rises with each change that an earlier journal could not be replayed under.
const REVISION: u32 = 1;

/// The text of one content file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContentFile {
    /// What errors call it.
    pub name: String,
    /// Its TOML.
    pub text: String,
    /// What it names, by the paths that it gives.
    pub(super) assets: AssetPaths,
}

saved!(ContentFile { 1: name, 2: text, 3: assets });

impl ContentFile {
    /// A file that has been read.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), assets: AssetPaths::new() }
    }

    /// Adds what the file names by this path, such as a preset's compiled map.
    #[must_use]
    pub fn with_asset(mut self, path: impl Into<String>, asset: Asset) -> Self {
        self.assets.insert(path.into(), asset);
        self
    }

    pub(super) fn locate(&self, (name, message): Mistake) -> FileError {
        FileError::at(&self.name, &self.text, name.span(), message)
    }
}

/// All that a world is made from and runs on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Every number that its release knew.
    pub(super) rules: String,
    /// The dotted keys of those that the operator has set, which no file can change.
    pub(super) chosen: Vec<String>,
    pub(super) files: Vec<ContentFile>,
    pub(super) mods: Vec<ModSource>,
    revision: u32,
}

saved!(Source { 1: rules, 2: files, 3: mods, 4: chosen, 5: revision });

impl Source {
    /// The files in order, and then those of the mods, each after the mods that it needs. A prefab or a world replaces
    /// an earlier one of the same name, whole.
    pub fn new(rules: &Rules, files: Vec<ContentFile>, mods: Vec<ModSource>) -> Arc<Self> {
        let (chosen, rules) = (rules.chosen.clone(), rules.values.to_string());
        Arc::new(Self { rules, chosen, files, mods, revision: REVISION })
    }

    /// The content in a snapshot's bytes, of which it is the second field. The world is passed over.
    pub fn in_snapshot(bytes: &[u8]) -> Result<Arc<Self>, LoadError> {
        let mut source = Saved::zero();
        save::decode_with(bytes, &Default::default(), |input| {
            load_fields(input, |number, input| match number {
                2 => Saved::load(input).map(|found| source = found),
                _ => Ok(input.cbor.skip()?),
            })
        })?;
        Ok(source)
    }

    /// Every asset that it names, some maybe twice.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        let of_files = self.files.iter().map(|file| &file.assets);
        of_files.chain(self.mods.iter().map(|each| &each.assets)).flat_map(AssetPaths::values)
    }

    /// A copy whose assets have their bytes, as far as the store has those.
    pub(super) fn with_bytes(&self, store: &AssetStore) -> Self {
        let mut copy = self.clone();
        let of_files = copy.files.iter_mut().map(|file| &mut file.assets);
        let all = of_files.chain(copy.mods.iter_mut().map(|each| &mut each.assets));
        all.flat_map(AssetPaths::values_mut).for_each(|asset| store.exchange(asset));
        copy
    }

    /// Whether the first release with mods, or an earlier one, wrote it. Its journal is replayed as that release ran.
    pub fn is_first_revision(&self) -> bool {
        self.revision == 0
    }
}
