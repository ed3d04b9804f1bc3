//! How large an entity is, and what it runs into.

use serde::{Deserialize, Serialize};

use crate::WALKER_RADIUS;

/// What happens when a moving body meets something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Contact {
    /// It goes on along the surface.
    #[default]
    Slide,
    /// It stays there.
    Stop,
    /// It is reflected.
    Bounce,
    /// It goes through other bodies, and stops at walls.
    Pass,
}

/// The size and the layers of a kind of entity. The default is that of a walker whose prefab says nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Body {
    /// In thousandths of a unit.
    pub radius: u16,
    /// What it does when it meets something.
    pub contact: Contact,
    /// The layers that it is in, a bit for each.
    pub layers: u32,
    /// The layers that it meets.
    pub hits: u32,
    /// Walkers that meet it have to go round.
    pub blocks: bool,
    /// It shoves aside the walkers that it meets.
    pub pushes: bool,
}

impl Default for Body {
    fn default() -> Self {
        let (radius, contact) = (WALKER_RADIUS, Contact::Slide);
        Self { radius, contact, layers: Self::BODY, hits: u32::MAX, blocks: false, pushes: false }
    }
}

impl Body {
    /// The layer of solid tiles and of obstacles.
    pub const WALL: u32 = 1;

    /// The layer of walkers that name none.
    pub const BODY: u32 = 2;

    /// Whether it meets anything in those layers.
    #[inline]
    pub fn meets(&self, layers: u32) -> bool {
        self.hits & layers != 0
    }
}
