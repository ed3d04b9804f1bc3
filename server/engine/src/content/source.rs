//! Content as text, which is how saves and journals hold it.

use std::sync::Arc;

use super::{FileError, Mistake, ModSource, Rules};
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
}

saved!(ContentFile { 1: name, 2: text });

impl ContentFile {
    /// A file that has been read.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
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

    /// Whether the first release with mods, or an earlier one, wrote it. Its journal is replayed as that release ran.
    pub fn is_first_revision(&self) -> bool {
        self.revision == 0
    }
}
