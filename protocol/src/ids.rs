//! The numbers that stand for things on the wire.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An entity. A world never gives the same id to another, even after a rollback.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(pub u64);

/// A kind of entity: an index into the server's table of prefab names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PrefabId(pub u16);

/// A tag: an index into the server's table of tag names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TagId(pub u16);

impl EntityId {
    /// Stands for the world itself, which can carry components as an entity does.
    pub const WORLD: Self = Self(0);
}

impl fmt::Display for EntityId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
