//! What the reader refuses, with the reasons. The limits of a map's size are the engine's.

/// One file: room for several layers of the largest map as CSV.
pub const FILE_BYTES_MAX: u64 = 256 * 1024 * 1024;

/// A map with all that it refers to.
pub(crate) const ALL_FILES_BYTES_MAX: usize = 512 * 1024 * 1024;

/// One picture, which each player has to fetch.
pub(crate) const PICTURE_BYTES_MAX: usize = 32 * 1024 * 1024;

/// A side of a picture. Browsers draw none that is larger.
pub(crate) const PICTURE_PIXELS_MAX: u32 = 32_767;

/// A side of a tile.
pub(crate) const TILE_PIXELS_MAX: u32 = 8192;

/// How deep XML's elements go, so that no file can exhaust the stack.
pub(crate) const XML_DEPTH_MAX: usize = 64;

/// XML's elements, but for those that are one tile each. Each takes some hundred bytes while it is read.
pub(crate) const XML_ELEMENTS_MAX: usize = 2_000_000;

pub(crate) const TILESETS_MAX: usize = 1024;

/// Layers of every kind, groups too.
pub(crate) const LAYERS_MAX: usize = 4096;

pub(crate) const OBJECTS_MAX: usize = 100_000;

/// Roughly the bytes of all objects, and of all that tilesets say. Templates can make much of a small file.
pub(crate) const DETAIL_BYTES_MAX: usize = 64 * 1024 * 1024;
