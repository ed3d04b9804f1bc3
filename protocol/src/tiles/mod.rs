//! The ground of a zone: a grid of squares, each with a tile in every layer and a footing.

mod coder;
mod edit;
mod grid;
mod ground;
mod packing;

use std::sync::Arc;

pub use self::edit::SquareEdit;
pub use self::grid::{ChunkId, Grid, Square};
pub(crate) use self::ground::Ground;
use crate::Position;

/// The squares along each side of a chunk.
pub const CHUNK_SIDE: usize = 16;

/// The squares of a chunk, which are kept by rows.
pub const CHUNK_SQUARES: usize = CHUNK_SIDE * CHUNK_SIDE;

/// What is drawn on a square in one layer: a global tile id as Tiled counts them, under its four bits for flips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(pub u32);

impl Tile {
    /// No tile.
    pub const NONE: Self = Self(0);

    /// Its id without the flips.
    pub fn id(self) -> u32 {
        self.0 & 0x0fff_ffff
    }
}

/// What a square means to bodies and to sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Footing {
    /// It stops bodies.
    pub solid: bool,
    /// It stops sight.
    pub opaque: bool,
    /// How fast a walker is on it, in hundredths of its own speed.
    pub speed: u8,
}

impl Footing {
    /// Plain ground.
    pub const OPEN: Self = Self { solid: false, opaque: false, speed: 100 };

    /// What stops both bodies and sight.
    pub const WALL: Self = Self { solid: true, opaque: true, speed: 100 };
}

/// A block of squares, which is the unit that is shared, copied and sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// By layer. An empty one is `None`, and the last is never that, so equal chunks are held alike.
    layers: Vec<Option<Arc<[Tile; CHUNK_SQUARES]>>>,
    footings: [Footing; CHUNK_SQUARES],
}

impl Default for Chunk {
    fn default() -> Self {
        Self { layers: Vec::new(), footings: [Footing::OPEN; CHUNK_SQUARES] }
    }
}

impl Chunk {
    /// How many layers it takes to hold all of its tiles.
    pub fn layer_count(&self) -> usize {
        self.layers.len()
    }

    /// The tiles of a layer, unless it has none.
    pub fn layer(&self, layer: usize) -> Option<&[Tile; CHUNK_SQUARES]> {
        self.layers.get(layer)?.as_deref()
    }

    /// Replaces the tiles of a layer.
    pub fn set_layer(&mut self, layer: usize, tiles: [Tile; CHUNK_SQUARES]) {
        if self.layers.len() <= layer {
            self.layers.resize(layer + 1, None);
        }
        self.layers[layer] = tiles.iter().any(|tile| *tile != Tile::NONE).then(|| Arc::new(tiles));
        while self.layers.pop_if(|last| last.is_none()).is_some() {}
    }

    /// The footings of its squares.
    #[inline]
    pub fn footings(&self) -> &[Footing; CHUNK_SQUARES] {
        &self.footings
    }

    /// The same, to be changed.
    pub fn footings_mut(&mut self) -> &mut [Footing; CHUNK_SQUARES] {
        &mut self.footings
    }
}

type Row = Arc<[Option<Arc<Chunk>>]>;

/// A grid and its chunks. A copy costs a pointer, and shares every chunk that neither then changes.
///
/// A server has all the chunks, and a client those near its player. Where there is none, the ground is a wall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiles {
    grid: Grid,
    rows: Arc<[Row]>,
}

impl Tiles {
    /// A grid with no chunk yet.
    pub fn unknown(grid: Grid) -> Self {
        Self::filled(grid, None)
    }

    /// A grid of open ground, with nothing drawn on it.
    pub fn blank(grid: Grid) -> Self {
        Self::filled(grid, Some(Arc::default()))
    }

    fn filled(grid: Grid, chunk: Option<Arc<Chunk>>) -> Self {
        let (columns, rows) = grid.size_in_chunks();
        let row: Row = vec![chunk; columns.into()].into();
        Self { grid, rows: vec![row; rows.into()].into() }
    }

    /// Where its squares lie.
    #[inline]
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// A chunk, if it has that one.
    #[inline]
    pub fn chunk(&self, id: ChunkId) -> Option<&Arc<Chunk>> {
        self.rows.get(usize::from(id.row))?.get(usize::from(id.column))?.as_ref()
    }

    /// All that it has, by rows.
    pub fn chunks(&self) -> impl Iterator<Item = (ChunkId, &Arc<Chunk>)> {
        self.grid.chunks().filter_map(|id| Some((id, self.chunk(id)?)))
    }

    /// Replaces or forgets a chunk. Outside the grid it does nothing.
    pub fn set_chunk(&mut self, id: ChunkId, chunk: Option<Arc<Chunk>>) {
        if let Some(slot) = self.slot(id) {
            *slot = chunk;
        }
    }

    /// The tile of a layer on a square.
    pub fn tile(&self, layer: usize, square: Square) -> Tile {
        let find = |(id, index): (ChunkId, usize)| Some(self.chunk(id)?.layer(layer)?[index]);
        self.grid.locate(square).and_then(find).unwrap_or(Tile::NONE)
    }

    /// Changes it, and leaves the footing as it is. Where there is no chunk it does nothing.
    pub fn set_tile(&mut self, layer: usize, square: Square, tile: Tile) {
        if let Some((chunk, index)) = self.chunk_to_change(square) {
            let mut tiles = chunk.layer(layer).copied().unwrap_or([Tile::NONE; CHUNK_SQUARES]);
            tiles[index] = tile;
            chunk.set_layer(layer, tiles);
        }
    }

    /// The footing of a square.
    #[inline]
    pub fn footing(&self, square: Square) -> Footing {
        let find = |(id, index): (ChunkId, usize)| Some(self.chunk(id)?.footings[index]);
        self.grid.locate(square).and_then(find).unwrap_or(Footing::WALL)
    }

    /// The footing under a point.
    #[inline]
    pub fn footing_at(&self, position: Position) -> Footing {
        self.footing(self.grid.square_at(position))
    }

    /// Changes a square's footing. Where there is no chunk it does nothing.
    pub fn set_footing(&mut self, square: Square, footing: Footing) {
        if let Some((chunk, index)) = self.chunk_to_change(square) {
            chunk.footings[index] = footing;
        }
    }

    fn chunk_to_change(&mut self, square: Square) -> Option<(&mut Chunk, usize)> {
        let (id, index) = self.grid.locate(square)?;
        Some((Arc::make_mut(self.slot(id)?.as_mut()?), index))
    }

    fn slot(&mut self, id: ChunkId) -> Option<&mut Option<Arc<Chunk>>> {
        let row = Arc::make_mut(&mut self.rows).get_mut(usize::from(id.row))?;
        Arc::make_mut(row).get_mut(usize::from(id.column))
    }
}
