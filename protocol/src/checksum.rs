//! The proof that a client sees what the server has.

use std::iter::Sum;
use std::ops::AddAssign;

use crate::frame::Record;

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
        let fnv =
            scratch.iter().fold(0x811c_9dc5, |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619));
        // Without MurmurHash3's finaliser, opposite errors in the last bytes of two records would often cancel out.
        let mixed = (fnv ^ (fnv >> 16)).wrapping_mul(0x85eb_ca6b);
        let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(0xc2b2_ae35);
        Self(mixed ^ (mixed >> 16))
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
