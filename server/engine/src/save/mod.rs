//! Values as bytes that every later release can read. `docs/storage.md` describes the format.

mod encoding;
mod erased;
mod values;

pub use self::encoding::*;
pub use self::erased::{Erased, Numbered};
pub(crate) use self::erased::{Readers, read_erased};
use crate::text::FileError;

/// The version of the bytes of snapshots and commands.
pub const SAVE_FORMAT: u32 = 1;

/// The version of the rules. It rises whenever the same commands would lead to another world, as a journal can only be
/// replayed under its own.
pub const RULES_VERSION: u32 = 1;

/// Why a save cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are not a save; the text says where they go wrong.
    #[error("the save is damaged: {0}")]
    Damaged(String),
    /// A later release wrote it, in this format.
    #[error("the save has format {0} and this release reads up to {SAVE_FORMAT}; use the release that wrote it")]
    Newer(u32),
    /// The content stored with it cannot be read.
    #[error("the save's content cannot be read: {0}")]
    Content(#[from] FileError),
    /// Its mods cannot be loaded, or it needs a mechanic that this program lacks.
    #[error("the save's rules cannot be loaded: {0}")]
    Mechanics(String),
}

impl From<minicbor::decode::Error> for LoadError {
    fn from(error: minicbor::decode::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

/// The hash of a snapshot's bytes, which stands for the whole world.
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

pub(crate) fn encode(value: &impl Saved) -> Vec<u8> {
    encode_with(|out| value.save(out))
}

pub(crate) fn encode_with(save: impl FnOnce(&mut Encoder)) -> Vec<u8> {
    let mut out = Encoder::new(Vec::new());
    SAVE_FORMAT.save(&mut out);
    save(&mut out);
    out.into_writer()
}

pub(crate) fn decode<T: Saved>(bytes: &[u8], readers: &Readers) -> Result<T, LoadError> {
    decode_with(bytes, readers, T::load)
}

pub(crate) fn decode_with<T>(
    bytes: &[u8],
    readers: &Readers,
    load: impl FnOnce(&mut Decoder<'_>) -> Result<T, LoadError>,
) -> Result<T, LoadError> {
    let mut input = Decoder { cbor: minicbor::Decoder::new(bytes), readers };
    let value = match input.cbor.u32()? {
        0 => return Err(LoadError::Damaged("it has no format".into())),
        1..=SAVE_FORMAT => load(&mut input)?,
        newer => return Err(LoadError::Newer(newer)),
    };
    if input.cbor.position() < bytes.len() {
        return Err(LoadError::Damaged("bytes follow its end".into()));
    }
    Ok(value)
}
