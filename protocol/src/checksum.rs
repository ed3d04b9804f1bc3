//! The proof that a client sees what the server has.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::AddAssign;

use crate::Components;
use crate::codec::put;
use crate::frame::Record;
use crate::tiles::{Chunk, ChunkId};

/// The checksum of a view: the wrapping sum of a hash for each entity and one for the private state.
///
/// A sum has no order, so the server hashes each cell of the world once and adds cells up for every client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checksum(pub u32);

impl Checksum {
    /// The hash of the [`Record::Enter`] or [`Record::Private`] that would describe something now.
    pub fn of(record: &Record<'_>, scratch: &mut Vec<u8>) -> Self {
        scratch.clear();
        record.encode(scratch);
        Self::finish(fnv(FNV_START, scratch))
    }

    /// The hash of a chunk. Tiles have a sum of their own, as not every client reads them.
    pub fn of_chunk(id: ChunkId, chunk: &Chunk) -> Self {
        // FNV's step on whole words. The rotation carries the top bits, which are a tile's flips, into the rest.
        let step = |hash: u32, word: u32| (hash.rotate_left(5) ^ word).wrapping_mul(FNV_PRIME);
        let start = step(step(FNV_START, id.column.into()), id.row.into());
        Self::finish(chunk.planes().fold(start, |hash, plane| plane.into_iter().fold(hash, step)))
    }

    fn finish(fnv: u32) -> Self {
        // Without MurmurHash3's finaliser, opposite errors in the last bytes of two records would often cancel out.
        let mixed = (fnv ^ (fnv >> 16)).wrapping_mul(0x85eb_ca6b);
        let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(0xc2b2_ae35);
        Self(mixed ^ (mixed >> 16))
    }
}

const FNV_START: u32 = 0x811c_9dc5;
const FNV_PRIME: u32 = 16_777_619;

fn fnv(start: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(start, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME))
}

/// Hashes many private states that begin with the same components, without going through those for each.
#[derive(Debug)]
pub struct PrivateHasher {
    common: Components,
    /// The hash up to the end of `common`, by the length of the whole state, which comes before it.
    starts: BTreeMap<usize, u32>,
}

impl PrivateHasher {
    /// For states that begin with `common`.
    pub fn new(common: Components) -> Self {
        Self { common, starts: BTreeMap::new() }
    }

    /// The hash of the [`Record::Private`] in which `own` follows them.
    pub fn hash(&mut self, own: &Components) -> Checksum {
        let length = self.common.0.len() + own.0.len();
        let start = self.starts.entry(length).or_insert_with(|| {
            let mut head = Vec::new();
            put(&mut head, length);
            fnv(fnv(FNV_START, &head), &self.common.0)
        });
        Checksum::finish(fnv(*start, &own.0))
    }
}

impl AddAssign for Checksum {
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl Sum for Checksum {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self(parts.fold(0, |sum, part| sum.wrapping_add(part.0)))
    }
}
