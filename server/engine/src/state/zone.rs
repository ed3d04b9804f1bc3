//! Zones: the spaces of a world, each with its own ground.

use std::sync::Arc;

use coldflame_protocol::tiles::{Square, Tiles};
use coldflame_protocol::{EntityId, Position};
use imbl::OrdMap;

use super::{Ground, Terrain, ZoneId};
use crate::content::Map;
use crate::limits::VIEW_RADIUS_MAX;
use crate::save::{Decoder, Encoder, LoadError, Saved, save_list};
use crate::saved;

/// A space of its own in the world. Nothing in it sees, finds or touches anything in another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zone {
    /// Empty for the main one.
    pub(crate) name: String,
    pub(crate) terrain: Terrain,
    pub(crate) lasts: bool,
    pub(crate) ground: Ground,
    pub(crate) layout: Layout,
}

/// What follows from the content in force, and is not saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub(crate) label: String,
    pub(crate) light: Option<u8>,
    pub(crate) view_radius: Option<u32>,
    pub(crate) line_of_sight: bool,
    pub(crate) map: Option<Arc<Map>>,
    pub(crate) tiles: Option<Tiles>,
}

impl PartialEq for Layout {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Zone {
    /// The name of the zone that every world has.
    pub const MAIN_NAME: &str = "main";

    /// What commands call it. One that was given no name goes by `PRESET:ID`.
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

    /// Whether it stays when it has no players.
    pub fn lasts(&self) -> bool {
        self.lasts || self.name.is_empty()
    }

    /// That of its generated terrain.
    pub fn seed(&self) -> Option<u64> {
        self.terrain.seed
    }

    /// The map that it starts from.
    pub fn map(&self) -> Option<&Arc<Map>> {
        self.layout.map.as_ref()
    }

    /// How many of its tiles differ from that map's.
    pub fn changed_tiles(&self) -> usize {
        self.ground.change_count()
    }

    /// The entity that the object of this number became. It may have gone since.
    pub fn entity_of(&self, object: u32) -> Option<EntityId> {
        self.ground.entity_of(object)
    }

    /// The nearest point that is within its edge, and on its map.
    #[inline]
    pub fn clamp(&self, mut position: Position) -> Position {
        if let Some(grid) = self.tiles().map(Tiles::grid) {
            let end = grid.corner(Square { column: grid.width.into(), row: grid.height.into() });
            position.x = position.x.min(end.x - 1).max(grid.origin.x);
            position.z = position.z.min(end.z - 1).max(grid.origin.z);
        }
        position.offset(0, 0, self.edge())
    }

    /// Its map's tiles with the changes of play, if it has a map.
    #[inline]
    pub fn tiles(&self) -> Option<&Tiles> {
        self.layout.tiles.as_ref()
    }
}

/// All of a world's zones. A copy costs a few pointers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Zones {
    /// Kept apart, so that a world with no other pays for no look-up.
    pub(crate) main: Arc<Zone>,
    pub(crate) others: OrdMap<ZoneId, Arc<Zone>>,
    names: OrdMap<String, ZoneId>,
    /// The changed tiles of them all.
    pub(crate) change_count: usize,
}

/// A zone other than the main one, in a save.
#[derive(PartialEq)]
struct Record {
    id: ZoneId,
    name: String,
    terrain: Terrain,
    lasts: bool,
    ground: Ground,
}

saved!(Record { 1: id, 2: name, 3: terrain, 4: lasts, 5: ground });

impl Zones {
    pub(crate) fn named(&self, name: &str) -> Option<ZoneId> {
        if name == Zone::MAIN_NAME { Some(ZoneId::MAIN) } else { self.names.get(name).copied() }
    }

    pub(crate) fn insert(&mut self, id: ZoneId, zone: Zone) {
        self.change_count += zone.changed_tiles();
        self.names.insert(zone.name.clone(), id);
        self.others.insert(id, Arc::new(zone));
    }

    pub(crate) fn remove(&mut self, id: ZoneId) {
        if let Some(zone) = self.others.remove(&id) {
            self.change_count -= zone.changed_tiles();
            self.names.remove(&zone.name);
        }
    }

    pub(super) fn save_others(&self, out: &mut Encoder) {
        let record = |(id, zone): (&ZoneId, &Arc<Zone>)| {
            let Zone { name, terrain, lasts, ground, layout: _ } = Zone::clone(zone);
            Record { id: *id, name, terrain, lasts, ground }
        };
        save_list(out, &Vec::from_iter(self.others.iter().map(record)));
    }

    pub(super) fn load_others(&mut self, input: &mut Decoder<'_>) -> Result<(), LoadError> {
        for Record { id, name, terrain, lasts, ground } in Vec::load(input)? {
            if name.is_empty() || self.get(id).is_some() || self.named(&name).is_some() {
                return Err(LoadError::Damaged(format!("zone {} is impossible", id.0)));
            }
            self.insert(id, Zone { name, terrain, lasts, ground, layout: Layout::default() });
        }
        Ok(())
    }

    pub(super) fn load_main_ground(&mut self, input: &mut Decoder<'_>) -> Result<(), LoadError> {
        Arc::make_mut(&mut self.main).ground = Saved::load(input)?;
        self.change_count += self.main.changed_tiles();
        Ok(())
    }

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
