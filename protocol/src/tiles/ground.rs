//! The chunks that a client has been sent.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Chunk, ChunkId, Grid, SquareEdit, Tiles};
use crate::limits::CHUNKS_IN_VIEW_MAX;
use crate::{Change, Checksum, DecodeError};

/// A replica's part of its zone's tiles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ground {
    pub(crate) tiles: Option<Tiles>,
    /// The chunks that `tiles` has, so that nothing goes through all of a large grid.
    held: BTreeSet<ChunkId>,
}

impl Ground {
    /// Another grid has no chunk yet.
    pub(crate) fn set_grid(&mut self, grid: Option<Grid>, changes: &mut Vec<Change>) {
        if grid != self.tiles.as_ref().map(Tiles::grid) {
            changes.extend(std::mem::take(&mut self.held).into_iter().map(Change::Chunk));
            self.tiles = grid.map(Tiles::unknown);
        }
    }

    pub(crate) fn set_chunk(&mut self, id: ChunkId, packed: &[u8]) -> Result<(), DecodeError> {
        let tiles = self.tiles.as_mut().filter(|tiles| tiles.grid().contains(id.square(0)));
        let tiles = tiles.ok_or(DecodeError::Invalid("a chunk lies outside the grid"))?;
        if packed.is_empty() {
            tiles.set_chunk(id, None);
            self.held.remove(&id);
        } else if self.held.len() < CHUNKS_IN_VIEW_MAX || self.held.contains(&id) {
            tiles.set_chunk(id, Some(Arc::new(Chunk::unpack(packed)?)));
            self.held.insert(id);
        } else {
            return Err(DecodeError::Invalid("a view has too many chunks"));
        }
        Ok(())
    }

    pub(crate) fn edit(&mut self, edit: SquareEdit) -> Result<(), DecodeError> {
        let is_held = |tiles: &Tiles| tiles.grid().locate(edit.square).is_some_and(|(id, _)| self.held.contains(&id));
        let tiles = self.tiles.as_mut().filter(|tiles| is_held(tiles));
        let tiles = tiles.ok_or(DecodeError::Invalid("a square changed that is not in view"))?;
        tiles.set_tile(edit.layer.into(), edit.square, edit.tile);
        tiles.set_footing(edit.square, edit.footing);
        Ok(())
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = (ChunkId, &Arc<Chunk>)> {
        self.held.iter().filter_map(|id| Some((*id, self.tiles.as_ref()?.chunk(*id)?)))
    }

    pub(crate) fn checksum(&self) -> Checksum {
        self.chunks().map(|(id, chunk)| Checksum::of_chunk(id, chunk)).sum()
    }
}
