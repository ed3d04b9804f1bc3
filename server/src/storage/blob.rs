//! Compression and checksums of what is stored. SQLite checks the shape of its pages, not what is in them.

use coldflame_sim::Snapshot;

/// LZ4 cannot shrink anything by more than this factor.
const RATIO_MAX: usize = 255;

pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    lz4_flex::compress_prepend_size(bytes)
}

pub(super) fn decompress(blob: &[u8]) -> Option<Vec<u8>> {
    let (length, block) = lz4_flex::block::uncompressed_size(blob).ok()?;
    if length > block.len().saturating_mul(RATIO_MAX) {
        return None;
    }
    lz4_flex::decompress(block, length).ok()
}

/// A checksum of a row's numbers and byte strings, as SQLite's signed integer.
pub(super) fn checksum(numbers: &[u64], strings: &[&[u8]]) -> i64 {
    let words = numbers.iter().copied().chain(strings.iter().map(|bytes| Snapshot::hash_of(bytes)));
    Snapshot::hash_of(&words.flat_map(u64::to_le_bytes).collect::<Vec<u8>>()).cast_signed()
}
