//! The zone, its tiles, assets and looks, in C's form.

use coldflame_stub::protocol::tiles::{self, Grid, Square, Tiles};
use coldflame_stub::protocol::{AssetId, EntityId, Replica};
use serde_json::json;

use super::{Client, units};
use crate::lent::{Text, Tree};
use crate::types::{Chunk, Code, Footing, Value, Zone};

#[derive(PartialEq)]
pub struct OwnedZone {
    name: Text,
    label: Text,
    sheet: Text,
    light: Option<u8>,
    grid: Option<Grid>,
}

impl OwnedZone {
    pub fn of(replica: &Replica) -> Self {
        let zone = replica.zone();
        let sheet = zone.sheet.map(|id| id.to_string()).unwrap_or_default().as_str().into();
        Self { name: zone.name.into(), label: zone.label.into(), sheet, light: zone.light, grid: zone.grid }
    }
}

impl Client {
    pub(crate) fn zone(&self) -> Option<Zone> {
        let OwnedZone { name, label, sheet, light, grid } = self.lent.zone.as_ref()?;
        let [x, z] = grid.map_or([0.0; 2], |grid| grid.origin.to_units());
        Some(Zone {
            size: size_of::<Zone>(),
            name: name.as_ptr(),
            label: label.as_ptr(),
            sheet: sheet.as_ptr(),
            light: light.map_or(-1.0, |hundredths| f64::from(hundredths) / 100.0),
            x,
            z,
            tile_size: grid.map_or(0.0, |grid| units(grid.tile_size.get().into())),
            columns: grid.map_or(0, |grid| grid.width.into()),
            rows: grid.map_or(0, |grid| grid.height.into()),
        })
    }

    pub(crate) fn chunks(&mut self) -> &[Chunk] {
        let chunks = self.connection.client.iter().flat_map(|client| client.replica().chunks()).map(|(id, chunk)| {
            let Square { column, row } = id.square(0);
            Chunk { column, row, layers: chunk.layer_count() as u32 }
        });
        self.lent.chunks.get_or_insert_with(|| chunks.collect())
    }

    fn tiles(&self) -> Option<&Tiles> {
        self.connection.client.as_ref()?.replica().tiles()
    }

    pub(crate) fn tile(&self, layer: usize, square: Square) -> u32 {
        self.tiles().map_or(0, |tiles| tiles.tile(layer, square).0)
    }

    pub(crate) fn footing(&self, square: Square) -> Footing {
        let footing = self.tiles().map_or(tiles::Footing::OPEN, |tiles| tiles.footing(square));
        let (solid, opaque, speed) = (footing.solid.into(), footing.opaque.into(), f64::from(footing.speed) / 100.0);
        Footing { size: size_of::<Footing>(), solid, opaque, speed }
    }

    pub(crate) fn asset(&mut self, id: AssetId) -> Result<&[u8], Code> {
        let fetched = self.connection.client.as_mut().ok_or(Code::NotConnected)?.asset(id).ok_or(Code::Pending)?;
        Ok(self.lent.assets.entry(id).or_insert(fetched.map_err(|_| Code::NotFound)?))
    }

    pub(crate) fn look(&mut self, id: EntityId) -> Option<Value> {
        let replica = self.connection.client.as_ref()?.replica();
        let outline = self.lent.outline(id, replica)?;
        let look = outline.look.get_or_insert_with(|| {
            let of_prefab = || replica.schema().looks.get(outline.prefab.as_str()).cloned().unwrap_or_default();
            Tree::from(&json!(replica.entity(id).map_or_else(of_prefab, |entity| replica.look(entity))))
        });
        Some(look.lend())
    }

    pub(crate) fn staging(&mut self) -> Value {
        let staging = || self.connection.client.as_ref().map(|client| client.replica().staging()).unwrap_or_default();
        self.lent.staging.get_or_insert_with(|| Tree::from(&json!(staging()))).lend()
    }
}
