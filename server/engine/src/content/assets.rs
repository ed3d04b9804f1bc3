//! Pictures, sounds and compiled maps. Saves and journals name them by their hashes, and storage keeps the bytes once.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use coldflame_protocol::AssetId;
use sha2::{Digest, Sha256};

use super::Drawing;
use super::terrain::Generated;
use crate::save::{Decoder, Encoder, LoadError, Saved};

/// A file of the content that is not its text.
#[derive(Clone)]
pub struct Asset {
    id: AssetId,
    bytes: Option<Arc<[u8]>>,
}

impl Asset {
    /// The asset that these bytes are.
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self { id: AssetId(Sha256::digest(&bytes).into()), bytes: Some(bytes) }
    }

    /// The hash of its bytes.
    pub fn id(&self) -> AssetId {
        self.id
    }

    /// Its bytes, unless it was read from a save whose assets are not at hand.
    pub fn bytes(&self) -> Option<&Arc<[u8]>> {
        self.bytes.as_ref()
    }

    /// The same as text, if they are that.
    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes()?).ok()
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Asset {}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(formatter)
    }
}

impl Saved for Asset {
    fn zero() -> Self {
        Self { id: AssetId::default(), bytes: None }
    }

    fn save(&self, out: &mut Encoder) {
        Arc::<[u8]>::from(self.id.0).save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let id = input.cbor.bytes()?.try_into().map_err(|_| LoadError::Damaged("an asset's id is cut".into()))?;
        Ok(Self { id: AssetId(id), bytes: None })
    }
}

/// Assets by their paths from some folder.
pub(super) type AssetPaths = BTreeMap<String, Asset>;

/// The asset at a path, in whatever letter case a file system has left its name.
pub(super) fn at_path<'a>(assets: &'a AssetPaths, path: &str) -> Option<&'a Asset> {
    let short = path.trim_start_matches("./");
    let in_any_case = || assets.iter().find(|(known, _)| known.eq_ignore_ascii_case(short)).map(|(_, asset)| asset);
    assets.get(path).or_else(|| assets.get(short)).or_else(in_any_case)
}

/// Bytes by their ids. A copy costs a pointer.
#[derive(Clone, Default)]
pub struct Assets(Arc<BTreeMap<AssetId, Arc<[u8]>>>);

impl Assets {
    /// The bytes of any of them.
    pub fn get(&self, id: AssetId) -> Option<&Arc<[u8]>> {
        self.0.get(&id)
    }

    /// The bytes of one that clients may fetch. A compiled map is none, as it holds what players have yet to find.
    pub fn served(&self, id: AssetId) -> Option<&Arc<[u8]>> {
        self.get(id).filter(|bytes| !Drawing::is_one(bytes))
    }

    /// All of them, by id.
    pub fn iter(&self) -> impl Iterator<Item = (AssetId, &Arc<[u8]>)> {
        self.0.iter().map(|(id, bytes)| (*id, bytes))
    }

    pub(super) fn insert(&mut self, asset: &Asset) {
        if let Some(bytes) = asset.bytes() {
            Arc::make_mut(&mut self.0).insert(asset.id, Arc::clone(bytes));
        }
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

/// Where a program finds the bytes of the assets that a save names. Its copies are one and the same store.
///
/// An id stands for its bytes, so what is in the store decides whether a world loads, and never what it does.
#[derive(Clone, Debug, Default)]
pub struct AssetStore {
    assets: Arc<Mutex<Assets>>,
    /// Saves name these too, by their presets and seeds.
    pub(super) generated: Generated,
}

impl AssetStore {
    /// Adds one.
    pub fn insert(&self, asset: &Asset) {
        self.lock().insert(asset);
    }

    /// Adds them all.
    pub fn extend(&self, assets: &Assets) {
        Arc::make_mut(&mut self.lock().0).extend(assets.iter().map(|(id, bytes)| (id, Arc::clone(bytes))));
    }

    /// The bytes of one.
    pub fn get(&self, id: AssetId) -> Option<Arc<[u8]>> {
        self.lock().get(id).cloned()
    }

    /// All that it has now.
    pub fn all(&self) -> Assets {
        self.lock().clone()
    }

    /// Forgets one. Content that is in force keeps its own.
    pub fn remove(&self, id: AssetId) {
        Arc::make_mut(&mut self.lock().0).remove(&id);
    }

    /// Gives an asset its bytes if it lacks them, and otherwise remembers them.
    pub(super) fn exchange(&self, asset: &mut Asset) {
        asset.bytes = self.get(asset.id).or(asset.bytes.take());
        self.insert(asset);
    }

    fn lock(&self) -> MutexGuard<'_, Assets> {
        self.assets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
