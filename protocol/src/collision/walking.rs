//! A walker's step: round obstacles, along walls and into doors.

use super::sweep::Shape;
use super::{Impact, Step, sweep};
use crate::limits::STEP_MAX;
use crate::tiles::Tiles;
use crate::{Heading, Position, WALKER_RADIUS};

/// The smallest walkers take strides of this length, which bounds how many a step has.
const STRIDE_MIN: u16 = 50;

/// A circle that walkers stay out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    /// Its centre.
    pub position: Position,
    /// Its radius, in thousandths of a unit.
    pub radius: u16,
}

impl Obstacle {
    /// How deep a walker of that radius at `position` is in it, if at all.
    #[inline]
    fn overlap(self, position: Position, radius: u16) -> Option<u64> {
        let (squared, clearance) =
            (self.position.distance_squared(position), u64::from(self.radius) + u64::from(radius));
        (squared < clearance.pow(2)).then(|| clearance - squared.isqrt())
    }

    /// The nearest place outside it for a walker of that radius, to within rounding outwards.
    pub fn push_out(self, position: Position, radius: u16, edge: u32) -> Position {
        let clearance = u64::from(self.radius) + u64::from(radius);
        let distance = self.position.distance_squared(position).isqrt();
        if distance == 0 {
            return self.position.offset(clearance as i64, 0, edge);
        }
        let scaled = |from: i32, to: i32| {
            let size = (u64::from(from.abs_diff(to)) * clearance).div_ceil(distance) as i64;
            if to < from { -size } else { size }
        };
        self.position.offset(scaled(self.position.x, position.x), scaled(self.position.z, position.z), edge)
    }
}

/// All that can be in a walker's way.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    /// How far the zone reaches from its centre.
    pub edge: u32,
    /// Its tiles, if it has a map.
    pub tiles: Option<&'a Tiles>,
    /// Neither their order nor any that are out of reach make a difference.
    pub obstacles: &'a [Obstacle],
}

impl Surroundings<'_> {
    /// How far a walker of that speed goes in a tick that it starts there.
    #[inline]
    pub fn pace(&self, at: Position, speed: u16) -> u16 {
        let Some(tiles) = self.tiles else { return speed };
        (u32::from(speed) * u32::from(tiles.footing_at(at).speed) / 100).min(STEP_MAX) as u16
    }

    /// Where one tick's walk ends: straight on if nothing is in the way, otherwise sliding along what is.
    #[inline]
    pub fn walk(&self, from: Position, heading: Heading, speed: u16, radius: u16) -> Position {
        let length = self.pace(from, speed);
        self.in_strides(from, Step::along(heading, length), length.into(), radius)
    }

    /// The same for a move that the ground does not slow, such as a dash.
    pub fn slide(&self, from: Position, step: Step, radius: u16) -> Position {
        self.in_strides(from, step, step.length(), radius)
    }

    /// No stride is longer than the walker's radius, so none can jump over the centre of an obstacle, or past a door.
    #[inline]
    fn in_strides(&self, from: Position, step: Step, length: u32, radius: u16) -> Position {
        let strides = i64::from(length.div_ceil(radius.clamp(STRIDE_MIN, WALKER_RADIUS).into()));
        (0..strides).fold(from, |position, stride| {
            let share = |whole: i32| i64::from(whole) * (stride + 1) / strides - i64::from(whole) * stride / strides;
            self.stride(position, position.offset(share(step.x), share(step.z), self.edge), radius)
        })
    }

    #[inline]
    fn stride(&self, from: Position, to: Position, radius: u16) -> Position {
        let to = self.round_obstacles(from, to, radius);
        let Some(tiles) = self.tiles else { return to };
        let end = along_walls(tiles, from, to, radius);
        let is_wedged = end != to && self.deepest(end, radius).is_some() && self.deepest(from, radius).is_none();
        if is_wedged { from } else { end }
    }

    #[inline]
    fn deepest(&self, at: Position, radius: u16) -> Option<Obstacle> {
        let depths = self.obstacles.iter().filter_map(|&obstacle| Some((obstacle.overlap(at, radius)?, obstacle)));
        depths.max().map(|(_, obstacle)| obstacle)
    }

    #[inline]
    fn round_obstacles(&self, from: Position, to: Position, radius: u16) -> Position {
        let Some(obstacle) = self.deepest(to, radius) else { return to };
        let outside = obstacle.push_out(to, radius, self.edge);
        match (self.deepest(outside, radius), self.deepest(from, radius)) {
            (None, _) => outside,
            (Some(_), None) => from,
            // Whoever was put down among obstacles may walk out through them.
            (Some(_), Some(_)) => to,
        }
    }
}

/// Where one tick's walk ends for an ordinary walker where there are no tiles.
#[inline]
pub fn walk(from: Position, heading: Heading, speed: u16, edge: u32, obstacles: &[Obstacle]) -> Position {
    Surroundings { edge, tiles: None, obstacles }.walk(from, heading, speed, WALKER_RADIUS)
}

#[inline]
fn along_walls(tiles: &Tiles, from: Position, to: Position, radius: u16) -> Position {
    let step = Step::between(from, to);
    // Most strides are nowhere near a wall.
    if !Shape::new(tiles, from, radius).touches_between([0, 0], [step.x.into(), step.z.into()], |footing| footing.solid)
    {
        return to;
    }
    let Some(Impact { at, normal, .. }) = sweep(tiles, from, step, radius, |footing| footing.solid) else { return to };
    let (ahead, aside) = if normal.x != 0 { (0, 1) } else { (1, 0) };
    let (step, rest) = ([step.x, step.z], [to.x - at.x, to.z - at.z]);
    let go = |from: Position, axis: usize, by: i32| {
        let step = if axis == 0 { Step { x: by, z: 0 } } else { Step { x: 0, z: by } };
        sweep(tiles, from, step, radius, |footing| footing.solid).map_or(from + step, |impact| impact.at)
    };
    let Some(shift) = shift_to_opening(&Shape::new(tiles, at, radius), step, ahead) else {
        return go(at, aside, rest[aside]);
    };
    // What the wall has taken of the stride is spent on lining up.
    let (spare, needed) = (rest[ahead].abs().max(rest[aside].abs()), shift.abs());
    if spare < needed {
        return go(at, aside, spare * shift.signum());
    }
    let inside = go(go(at, aside, shift), ahead, (rest[ahead].abs() - needed).max(1) * step[ahead].signum());
    go(inside, aside, (rest[aside] * shift.signum() - needed).max(0) * shift.signum())
}

/// How far aside a walker that is up against a wall has to go to enter an opening that it already overlaps. It turns
/// back for one only if it is heading nearly straight at the wall.
fn shift_to_opening(shape: &Shape<'_>, step: [i32; 2], ahead: usize) -> Option<i32> {
    let aside = 1 - ahead;
    let (low, high) = shape.span(aside, 0);
    let is_head_on = 2 * step[aside].abs() <= step[ahead].abs();
    let leads_in = |shift: &i64| {
        let mut moved = [*shift; 2];
        moved[ahead] = step[ahead].signum().into();
        shift.abs() < 2 * shape.radius
            && (is_head_on || shift * i64::from(step[aside]) > 0)
            && !shape.touches(moved, |footing| footing.solid)
    };
    let shifts = [shape.size - low.rem_euclid(shape.size), -high.rem_euclid(shape.size) - 1];
    shifts.into_iter().find(leads_in).map(|shift| shift as i32)
}
