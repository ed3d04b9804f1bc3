//! The change of one square, as it travels.

use super::{CHUNK_SQUARES, Chunk, ChunkId, Footing, Square, Tile};
use crate::DecodeError;
use crate::codec::{Reader, put};

/// A square's footing, and its tile in one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SquareEdit {
    /// One within the grid.
    pub square: Square,
    /// Counted from the lowest.
    pub layer: u8,
    /// What that layer now has there.
    pub tile: Tile,
    /// What the square now is.
    pub footing: Footing,
}

impl SquareEdit {
    /// What each takes in a frame. Its fields have fixed sizes, so no place or tile makes it longer.
    pub const BYTES: usize = 11;

    /// The edits that turn one state of a chunk into another.
    pub fn between(id: ChunkId, before: &Chunk, after: &Chunk) -> Vec<Self> {
        let tile = |chunk: &Chunk, layer, index: usize| chunk.layer(layer).map_or(Tile::NONE, |tiles| tiles[index]);
        let layers = 0..before.layer_count().max(after.layer_count());
        let layers = Vec::from_iter(layers.filter(|layer| before.layer(*layer) != after.layer(*layer)));
        let mut edits = Vec::new();
        for index in 0..CHUNK_SQUARES {
            let (square, footing, earlier) = (id.square(index), after.footings[index], edits.len());
            let edit = |layer: usize| Self { square, layer: layer as u8, tile: tile(after, layer, index), footing };
            for &layer in &layers {
                if tile(before, layer, index) != tile(after, layer, index) {
                    edits.push(edit(layer));
                }
            }
            if edits.len() == earlier && footing != before.footings[index] {
                edits.push(edit(0));
            }
        }
        edits
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        let [column, row] = [self.square.column, self.square.row].map(|count| (count as u16).to_le_bytes());
        put(out, (column, row, self.layer, self.tile.0.to_le_bytes(), self.footing.to_number().to_le_bytes()));
    }

    pub(crate) fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let (column, row, layer, tile, footing) = reader.take()?;
        let [column, row] = [column, row].map(|count| u16::from_le_bytes(count).into());
        let footing = Footing::from_number(u16::from_le_bytes(footing).into())?;
        Ok(Self { square: Square { column, row }, layer, tile: Tile(u32::from_le_bytes(tile)), footing })
    }
}
