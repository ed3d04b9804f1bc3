//! Zones: the spaces of a world, each with its own ground.

use std::sync::Arc;

use coldflame_protocol::tiles::Tiles;
use imbl::OrdMap;

use super::{Terrain, ZoneId};
use crate::limits::VIEW_RADIUS_MAX;

/// A space of its own in the world. Nothing in it sees, finds or touches anything in another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zone {
    /// Empty for the main one.
    pub(crate) name: String,
    pub(crate) terrain: Terrain,
    pub(crate) layout: Layout,
}

/// What follows from the content in force, and is not saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Layout {
    pub(crate) label: String,
    pub(crate) light: Option<u8>,
    pub(crate) view_radius: Option<u32>,
    pub(crate) tiles: Option<Tiles>,
}

impl Zone {
    /// The name of the zone that every world has.
    pub const MAIN_NAME: &str = "main";

    /// What commands call it. One that was given no name goes by `PRESET#ID`.
    pub fn name(&self) -> &str {
        if self.name.is_empty() { Self::MAIN_NAME } else { &self.name }
    }

    /// What players are told that it is called, which may be nothing.
    pub fn label(&self) -> &str {
        &self.layout.label
    }

    /// The preset that it was made from.
    pub fn preset(&self) -> &str {
        &self.terrain.preset
    }

    /// How far it reaches from (0, 0) on each axis, in thousandths of a unit.
    #[inline]
    pub fn edge(&self) -> u32 {
        self.terrain.edge
    }

    /// How bright it is at all times, in hundredths. Without that, it follows the world's clock.
    pub fn light(&self) -> Option<u8> {
        self.layout.light
    }

    /// How far its players are sure to see, in thousandths of a unit.
    pub fn view_radius(&self) -> u32 {
        self.layout.view_radius.unwrap_or(VIEW_RADIUS_MAX)
    }

    /// Its map's tiles with the changes of play, if it has a map.
    #[inline]
    pub fn tiles(&self) -> Option<&Tiles> {
        self.layout.tiles.as_ref()
    }
}

/// All of a world's zones. A copy costs two pointers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Zones {
    /// Kept apart, so that a world with no other pays for no look-up.
    pub(crate) main: Arc<Zone>,
    pub(crate) others: OrdMap<ZoneId, Arc<Zone>>,
}

impl Zones {
    #[inline]
    pub(crate) fn get(&self, id: ZoneId) -> Option<&Zone> {
        if id == ZoneId::MAIN { Some(&self.main) } else { self.others.get(&id).map(Arc::as_ref) }
    }

    pub(crate) fn get_mut(&mut self, id: ZoneId) -> Option<&mut Zone> {
        let zone = if id == ZoneId::MAIN { Some(&mut self.main) } else { self.others.get_mut(&id) };
        zone.map(Arc::make_mut)
    }

    /// Oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ZoneId, &Zone)> {
        [(ZoneId::MAIN, &*self.main)].into_iter().chain(self.others.iter().map(|(id, zone)| (*id, &**zone)))
    }
}
