//! The first thing that a straight move touches.

use std::hint::select_unpredictable;

use super::Step;
use crate::tiles::{Footing, Square, Tiles};
use crate::{Position, WALKER_RADIUS};

/// Where a move is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Impact {
    /// The last place that is free.
    pub at: Position,
    /// How much of the move was made, from 0 to [`Self::END`].
    pub time: u32,
    /// The way that the surface faces, at any length.
    pub normal: Step,
}

impl Impact {
    /// The time at which a move is complete.
    pub const END: u32 = 1 << 16;
}

/// Moves a square that reaches `radius` from its centre, and gives where the first tile that `stops` it does so.
///
/// The path is a staircase of thousandths, in which x goes first when both are due. So it cannot slip between two tiles
/// that share only a corner. The tile that the centre starts on does not count.
#[inline]
pub fn sweep(
    tiles: &Tiles,
    from: Position,
    step: Step,
    radius: u16,
    stops: impl Fn(Footing) -> bool,
) -> Option<Impact> {
    let mut shape = Shape::new(tiles, from, radius);
    // One that was put down partly in a wall is a point until it is clear, or it could go on through that wall.
    if shape.radius > 0 && shape.touches([0, 0], &stops) {
        shape.radius = 0;
    }
    let step = [i64::from(step.x), i64::from(step.z)];
    let length = step.map(i64::abs);
    let mut next = [shape.to_next_line(0, step[0]), shape.to_next_line(1, step[1])];
    // A point enters one square at a time, which saves most of the work of a ray.
    let mut square = tiles.grid().square_at(from);
    loop {
        let axis = match (next[0] <= length[0], next[1] <= length[1]) {
            (false, false) => return None,
            (true, true) => usize::from(next[0] * length[1] > next[1] * length[0]),
            (only_x, _) => usize::from(!only_x),
        };
        let moved = |ahead: i64| {
            let aside = (next[axis] * length[1 - axis] - i64::from(axis == 0)).max(0) / length[axis];
            let [x, z] = if axis == 0 { [ahead, aside] } else { [aside, ahead] };
            [x * step[0].signum(), z * step[1].signum()]
        };
        let is_stopped = if shape.radius == 0 {
            let forward = step[axis].signum() as i32;
            square = if axis == 0 { square.offset(forward, 0) } else { square.offset(0, forward) };
            stops(tiles.footing(square))
        } else {
            shape.touches(moved(next[axis]), &stops)
        };
        if is_stopped {
            let ([x, z], back) = (moved(next[axis] - 1), -step[axis].signum() as i32);
            return Some(Impact {
                at: from.offset(x, z, u32::MAX),
                time: ((next[axis] - 1) * i64::from(Impact::END) / length[axis]) as u32,
                normal: if axis == 0 { Step { x: back, z: 0 } } else { Step { x: 0, z: back } },
            });
        }
        next[axis] += shape.size;
    }
}

/// The [time](Impact::time) at which a move comes within `clearance` of a centre. One that starts within it does so at
/// once, unless it leads away.
#[inline]
pub fn sweep_circle(from: Position, step: Step, centre: Position, clearance: u32) -> Option<u32> {
    let (towards, reach) = (Step::between(from, centre), i64::from(clearance));
    let is_beside = |at: i32, end: i32| i64::from(at).abs_diff(at.clamp(end.min(0), end.max(0)).into()) < reach as u64;
    if !is_beside(towards.x, step.x) || !is_beside(towards.z, step.z) {
        return None;
    }
    let (along, outside) = (towards.dot(step), towards.dot(towards) - i128::from(reach).pow(2));
    if outside < 0 {
        return (along >= 0).then_some(0);
    }
    let discriminant = along.checked_pow(2)? - step.dot(step).checked_mul(outside)?;
    if along <= 0 || discriminant <= 0 {
        return None;
    }
    // The root is rounded up, so that the time is never late.
    let time = (along - discriminant.isqrt() - 1).max(0) * i128::from(Impact::END) / step.dot(step);
    (time < Impact::END.into()).then_some(time as u32)
}

/// Whether no opaque tile is between two places. The tiles that they are on do not count, nor does their order.
pub fn can_see(tiles: &Tiles, one: Position, other: Position) -> bool {
    is_open(tiles, one, other, |footing| footing.opaque)
}

/// As [`can_see`], for solid tiles.
pub fn can_reach(tiles: &Tiles, one: Position, other: Position) -> bool {
    is_open(tiles, one, other, |footing| footing.solid)
}

/// Takes the staircase of [`sweep`] square by square. It needs no place of impact, so it does not divide on the way.
fn is_open(tiles: &Tiles, one: Position, other: Position, stops: impl Fn(Footing) -> bool) -> bool {
    let (from, to, grid) = (one.min(other), one.max(other), tiles.grid());
    let (point, step) = (Shape::new(tiles, from, 0), Step::between(from, to));
    let (Square { mut column, mut row }, last) = (grid.square_at(from), grid.square_at(to));
    let (east, south) = (i64::from(step.x), i64::from(step.z));
    // How much later the line enters the next column than the next row.
    let mut delay = point.to_next_line(0, east) * south.abs() - point.to_next_line(1, south) * east;
    for _ in 1..u64::from(column.abs_diff(last.column)) + u64::from(row.abs_diff(last.row)) {
        // A branch here would be guessed wrong at every few squares, which costs more than all the rest.
        let goes_east = delay <= 0;
        delay += select_unpredictable(goes_east, point.size * south.abs(), -point.size * east);
        column = column.wrapping_add(goes_east.into());
        row = row.wrapping_add(select_unpredictable(goes_east, 0, step.z.signum()));
        if stops(tiles.footing(Square { column, row })) {
            return false;
        }
    }
    true
}

/// Whether a body of that radius would touch no solid tile there.
#[inline]
pub fn fits(tiles: &Tiles, at: Position, radius: u16) -> bool {
    !Shape::new(tiles, at, radius).touches([0, 0], |footing| footing.solid)
}

/// A body as tiles know it, measured from the grid's corner. Like a tile, it includes its top and left sides.
pub(super) struct Shape<'a> {
    tiles: &'a Tiles,
    centre: [i64; 2],
    pub(super) radius: i64,
    /// Of a tile.
    pub(super) size: i64,
}

impl<'a> Shape<'a> {
    #[inline]
    pub(super) fn new(tiles: &'a Tiles, at: Position, radius: u16) -> Self {
        let grid = tiles.grid();
        let size = i64::from(grid.tile_size.get());
        let centre = [i64::from(at.x) - i64::from(grid.origin.x), i64::from(at.z) - i64::from(grid.origin.z)];
        // However small the tiles, an ordinary walker fits through a door of one.
        let radius = if radius <= WALKER_RADIUS { i64::from(radius).min(size / 2) } else { radius.into() };
        Self { tiles, centre, radius, size }
    }

    /// The first and the last thousandth that it covers on an axis, once it has moved so far.
    #[inline]
    pub(super) fn span(&self, axis: usize, moved: i64) -> (i64, i64) {
        let centre = self.centre[axis] + moved;
        (centre - self.radius, centre + self.radius.max(1) - 1)
    }

    /// How far it goes that way along an axis until its leading side enters another column or row.
    #[inline]
    fn to_next_line(&self, axis: usize, way: i64) -> i64 {
        let (low, high) = self.span(axis, 0);
        let within = select_unpredictable(way > 0, high, low).rem_euclid(self.size);
        select_unpredictable(way > 0, self.size - within, within + 1)
    }

    #[inline]
    pub(super) fn touches(&self, moved: [i64; 2], stops: impl Fn(Footing) -> bool) -> bool {
        self.touches_between(moved, moved, stops)
    }

    /// Whether such a tile is anywhere in the box that holds it both when it has moved so far and so far.
    #[inline]
    pub(super) fn touches_between(&self, one: [i64; 2], other: [i64; 2], stops: impl Fn(Footing) -> bool) -> bool {
        let lines = |axis: usize| {
            let (low, _) = self.span(axis, one[axis].min(other[axis]));
            let (_, high) = self.span(axis, one[axis].max(other[axis]));
            low.div_euclid(self.size)..high.div_euclid(self.size) + 1
        };
        let (columns, rows) = (lines(0), lines(1));
        for row in rows {
            for column in columns.clone() {
                if stops(self.tiles.footing(Square { column: column as i32, row: row as i32 })) {
                    return true;
                }
            }
        }
        false
    }
}
