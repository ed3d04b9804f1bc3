//! Where a client's player is, and in what part.

use serde::{Deserialize, Serialize};

use super::components;
use crate::tiles::Grid;
use crate::{AssetId, EntityId};

components! {
    69 => Zone<'a>,
    70 => Spectator,
}

/// Private: the zone that the player is in. It is left out where it would be [`Zone::MAIN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Zone<'a> {
    /// What commands and mods call it. Fixed within an epoch.
    pub name: &'a str,
    /// What to call it on the screen; empty for nothing.
    pub label: &'a str,
    /// How light it always is, in hundredths, unless it follows the day.
    pub light: Option<u8>,
    /// Where its tiles lie, if it has any. Fixed within an epoch.
    pub grid: Option<Grid>,
    /// The asset that says how to draw them.
    pub sheet: Option<AssetId>,
}

impl Zone<'_> {
    /// The first zone of a world that has no map.
    pub const MAIN: Self = Self { name: "main", label: "", light: None, grid: None, sheet: None };
}

/// Private: the player has no body. Nobody else is told of it, and it walks through everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spectator {
    /// Whom it goes along with, unless it moves freely.
    pub following: Option<EntityId>,
}
