//! Where squares and chunks lie.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::CHUNK_SIDE;
use crate::Position;

/// A square of a grid, counted from its top left corner. It may lie outside the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// Eastwards.
    pub column: i32,
    /// Southwards.
    pub row: i32,
}

impl Square {
    /// The square so many columns and rows further on.
    #[inline]
    pub fn offset(self, columns: i32, rows: i32) -> Self {
        Self { column: self.column.saturating_add(columns), row: self.row.saturating_add(rows) }
    }
}

/// A chunk of a grid, counted from its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChunkId {
    /// Eastwards.
    pub column: u16,
    /// Southwards.
    pub row: u16,
}

impl ChunkId {
    /// The square that a chunk keeps at this index.
    pub fn square(self, index: usize) -> Square {
        let along = |chunk: u16, within: usize| (usize::from(chunk) * CHUNK_SIDE + within) as i32;
        Square { column: along(self.column, index % CHUNK_SIDE), row: along(self.row, index / CHUNK_SIDE) }
    }
}

/// The place and the size of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// Its top left corner.
    pub origin: Position,
    /// The side of a square, in thousandths of a unit.
    pub tile_size: NonZeroU32,
    /// In squares.
    pub width: u16,
    /// In squares.
    pub height: u16,
}

impl Grid {
    /// The square that holds a point. A square includes its top and left sides.
    #[inline]
    pub fn square_at(self, position: Position) -> Square {
        let along = |at: i32, origin: i32| {
            saturated((i64::from(at) - i64::from(origin)).div_euclid(self.tile_size.get().into()))
        };
        Square { column: along(position.x, self.origin.x), row: along(position.z, self.origin.z) }
    }

    /// A square's top left corner.
    #[inline]
    pub fn corner(self, square: Square) -> Position {
        let along = |count: i32, origin: i32| {
            saturated((i64::from(count) * i64::from(self.tile_size.get())).saturating_add(origin.into()))
        };
        Position { x: along(square.column, self.origin.x), z: along(square.row, self.origin.z) }
    }

    /// A square's centre.
    #[inline]
    pub fn centre(self, square: Square) -> Position {
        let half = i64::from(self.tile_size.get() / 2);
        self.corner(square).offset(half, half, u32::MAX)
    }

    /// Whether the square is one of its own.
    #[inline]
    pub fn contains(self, square: Square) -> bool {
        (0..self.width.into()).contains(&square.column) && (0..self.height.into()).contains(&square.row)
    }

    /// The chunk that holds a square, and the square's index in it.
    #[inline]
    pub fn locate(self, square: Square) -> Option<(ChunkId, usize)> {
        if !self.contains(square) {
            return None;
        }
        let (column, row) = (square.column as usize, square.row as usize);
        let id = ChunkId { column: (column / CHUNK_SIDE) as u16, row: (row / CHUNK_SIDE) as u16 };
        Some((id, row % CHUNK_SIDE * CHUNK_SIDE + column % CHUNK_SIDE))
    }

    /// Its chunks, by rows.
    pub fn chunks(self) -> impl Iterator<Item = ChunkId> {
        let (columns, rows) = self.size_in_chunks();
        (0..rows).flat_map(move |row| (0..columns).map(move |column| ChunkId { column, row }))
    }

    /// How many chunks wide and high it is.
    pub fn size_in_chunks(self) -> (u16, u16) {
        (self.width.div_ceil(CHUNK_SIDE as u16), self.height.div_ceil(CHUNK_SIDE as u16))
    }
}

#[inline]
fn saturated(number: i64) -> i32 {
    number.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
