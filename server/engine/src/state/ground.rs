//! What a zone keeps of its map: only what play has changed.

use std::sync::Arc;

use coldflame_protocol::EntityId;
use coldflame_protocol::tiles::{Square, Tile};
use imbl::OrdMap;

use crate::save::{Decoder, Encoder, LoadError, Saved, length, written};
use crate::saved;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ground {
    /// By the layer's name, as makers insert layers. None is empty. Those that the map has no place for are kept, as it
    /// may get that back.
    pub(crate) changes: OrdMap<String, LayerChanges>,
    /// The entities that the map's objects became, by rising number of the object.
    pub(crate) placed: Arc<Vec<Placed>>,
}

saved!(Ground { 1: changes, 2: placed });

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placed {
    pub(crate) object: u32,
    pub(crate) entity: EntityId,
}

saved!(Placed { 1: object, 2: entity });

impl Ground {
    /// The tile that play has put there, in place of the map's.
    pub(crate) fn change(&self, layer: &str, square: Square) -> Option<Tile> {
        self.changes.get(layer)?.0.get(&square).copied()
    }

    /// `None` goes back to the map's.
    pub(crate) fn set_change(&mut self, layer: &str, square: Square, change: Option<Tile>) {
        let squares = match self.changes.get_mut(layer) {
            Some(LayerChanges(squares)) => squares,
            None => &mut self.changes.entry(layer.to_owned()).or_default().0,
        };
        match change {
            Some(tile) => squares.insert(square, tile),
            None => squares.remove(&square),
        };
        if squares.is_empty() {
            self.changes.remove(layer);
        }
    }

    pub(crate) fn all_changes(&self) -> impl Iterator<Item = (&str, Square, Tile)> {
        let layers = self.changes.iter();
        layers.flat_map(|(layer, squares)| squares.0.iter().map(move |(square, tile)| (&**layer, *square, *tile)))
    }

    pub(crate) fn change_count(&self) -> usize {
        self.changes.values().map(|squares| squares.0.len()).sum()
    }

    /// It may have gone since.
    pub(crate) fn entity_of(&self, object: u32) -> Option<EntityId> {
        self.placed.binary_search_by_key(&object, |placed| placed.object).ok().map(|index| self.placed[index].entity)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LayerChanges(pub(crate) OrdMap<Square, Tile>);

/// One flat list of column, row and tile, as there can be very many.
impl Saved for LayerChanges {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        written(out.array(3 * self.0.len() as u64));
        for (square, tile) in &self.0 {
            square.column.save(out);
            square.row.save(out);
            tile.0.save(out);
        }
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let mut squares = OrdMap::new();
        for _ in 0..length(input.cbor.array()?)?.div_ceil(3) {
            let square = Square { column: i32::load(input)?, row: i32::load(input)? };
            squares.insert(square, Tile(u32::load(input)?));
        }
        Ok(Self(squares))
    }
}

/// What one square of one layer is to be.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TileEdit {
    pub(crate) zone: super::ZoneId,
    pub(crate) layer: String,
    pub(crate) square: Square,
    /// `None` for what the map has.
    pub(crate) change: Option<Tile>,
}

saved!(TileEdit { 1: zone, 2: layer, 3: square, 4: change });
