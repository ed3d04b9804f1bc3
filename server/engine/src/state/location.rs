//! A place in a zone. Places in different zones are infinitely far apart.

use coldflame_protocol::{EntityId, Position};
use serde::Serialize;

use crate::save::{Decoder, Encoder, LoadError, Saved};
use crate::saved;

/// Names a zone. It comes from the entities' ids, and stands for the zone wherever a field, a component or a timer
/// takes an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ZoneId(pub EntityId);

impl ZoneId {
    /// The zone that every world has. Its components and timers are the world's own.
    pub const MAIN: Self = Self(EntityId::WORLD);

    /// A place in it.
    #[inline]
    pub fn at(self, position: Position) -> Location {
        Location { zone: self, position }
    }
}

impl Saved for ZoneId {
    fn zero() -> Self {
        Self::MAIN
    }

    fn save(&self, out: &mut Encoder) {
        self.0.save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        EntityId::load(input).map(Self)
    }
}

/// A point on the ground of a zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Location {
    /// Which.
    pub zone: ZoneId,
    /// Where in it.
    pub position: Position,
}

saved!(Location { 1: zone, 2: position });

impl Location {
    /// The square of the distance, which is [`u64::MAX`] to another zone.
    #[inline]
    pub fn distance_squared(self, other: Self) -> u64 {
        if self.zone == other.zone { self.position.distance_squared(other.position) } else { u64::MAX }
    }

    /// Whether `other` is at most `distance` away.
    #[inline]
    pub fn is_within(self, distance: u32, other: Self) -> bool {
        self.zone == other.zone && self.position.is_within(distance, other.position)
    }

    /// Whether `other` is less than `distance` away.
    #[inline]
    pub fn is_nearer_than(self, distance: u32, other: Self) -> bool {
        self.zone == other.zone && self.position.is_nearer_than(distance, other.position)
    }

    /// The point `x` and `z` further on in the same zone, but no farther from its centre than `edge` on either axis.
    #[inline]
    pub fn offset(self, x: i64, z: i64, edge: u32) -> Self {
        self.zone.at(self.position.offset(x, z, edge))
    }
}
