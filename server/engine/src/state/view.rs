//! The cells that a player watches. They decide both what is awake and what the player's client is told.

use coldflame_protocol::UNIT;

use super::grid::{CELL_SIDE, Cell};
use super::{Location, ZoneId};
use crate::limits::VIEW_RADIUS_MAX;
use crate::saved;

/// A view is worked out again once its player is this far from where it last was.
pub(crate) const SLACK: u32 = UNIT as u32;

/// A cell is gained when any of it is within this distance, so that everything within the radius is always seen.
const fn gain(radius: u32) -> i64 {
    (radius + SLACK) as i64
}

/// A cell is kept while all of it is within this distance, so that nothing beyond half as far again is ever seen. The
/// gap has to be wider than a cell's diagonal.
const fn keep(radius: u32) -> i64 {
    const GAP_MIN: u32 = 20 * UNIT as u32;
    (radius + if radius / 2 > GAP_MIN { radius / 2 } else { GAP_MIN } - SLACK) as i64
}

/// Cells on each side of the player's own that a view can hold.
const REACH: i32 = (keep(VIEW_RADIUS_MAX) / CELL_SIDE as i64) as i32 + 1;
const ROWS: usize = 2 * REACH as usize + 1;

/// A set of cells around one player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct View {
    zone: ZoneId,
    /// The cell of the first bit of the first row.
    west: i32,
    north: i32,
    rows: [u32; ROWS],
}

saved!(View { 1: west, 2: north, 3: rows, 4: zone });

impl View {
    /// The view once its player has come to `centre`.
    pub(crate) fn recentred(&self, centre: Location, radius: u32) -> Self {
        let (home, Location { zone, position: centre }) = (Cell::of(centre), centre);
        let (gain, keep, side) = (gain(radius).pow(2), keep(radius).pow(2), i64::from(CELL_SIDE));
        let mut view = Self { zone, west: home.x - REACH, north: home.z - REACH, rows: [0; ROWS] };
        // The squares of the distances to each column's nearest and farthest place. A column lacks its right side.
        let (mut nearest, mut farthest) = ([0; ROWS], [0; ROWS]);
        for (index, x) in (0..ROWS).zip(view.west..) {
            let left = i64::from(x) * side - i64::from(centre.x);
            nearest[index] = left.max(1 - left - side).max(0).pow(2);
            farthest[index] = (1 - left).max(left + side).pow(2);
        }
        let columns_within = |squares: &[i64; ROWS], limit: i64| {
            squares.iter().rev().fold(0, |columns, square| columns << 1 | u32::from(*square <= limit))
        };
        let west = view.west;
        for (row, z) in view.rows.iter_mut().zip(view.north..) {
            let top = i64::from(z) * side - i64::from(centre.z);
            let (near, far) = (top.max(-top - side).max(0), top.abs().max((top + side).abs()));
            *row = columns_within(&nearest, gain - near * near);
            if zone == self.zone && self.row(west, z) & !*row != 0 {
                *row |= self.row(west, z) & columns_within(&farthest, keep - far * far);
            }
        }
        view
    }

    /// The row at `z`, shifted so that its first bit is the column `west`.
    #[inline]
    fn row(&self, west: i32, z: i32) -> u32 {
        let Some(row) = self.rows.get(z.wrapping_sub(self.north) as usize) else { return 0 };
        let shift = west.abs_diff(self.west);
        if west >= self.west { row.unbounded_shr(shift) } else { row.unbounded_shl(shift) }
    }

    /// The zone that it looks at.
    pub fn zone(&self) -> ZoneId {
        self.zone
    }

    /// Whether the cell is in view.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        cell.zone == self.zone && self.row(cell.x, cell.z) & 1 == 1
    }

    /// The cells that are in this view and not in `other`.
    pub fn without(&self, other: &Self) -> Self {
        let mut rest = *self;
        if self.zone != other.zone {
            return rest;
        }
        for (index, row) in rest.rows.iter_mut().enumerate() {
            *row &= !other.row(self.west, self.north.wrapping_add(index as i32));
        }
        rest
    }

    /// Its cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.rows.into_iter().zip(0..).flat_map(move |(mut row, index)| {
            std::iter::from_fn(move || {
                let column = (row != 0).then(|| row.trailing_zeros() as i32)?;
                row &= row - 1;
                Some(Cell { zone: self.zone, x: self.west.wrapping_add(column), z: self.north.wrapping_add(index) })
            })
        })
    }
}
