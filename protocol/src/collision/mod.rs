//! What stops a move: solid tiles and circles. Walking, projectiles, rays, reach and sight all use the same sweep.
//!
//! It is all in integers, and divisions round towards zero, so every client can take the server's very steps. Against
//! tiles a body is a square, which slides along a wall without catching on its seams. Against others it is a circle.

mod body;
mod sweep;
mod walking;

use serde::{Deserialize, Serialize};

pub use self::body::{Body, Contact};
pub use self::sweep::{Impact, can_reach, can_see, fits, sweep, sweep_circle};
pub use self::walking::{Obstacle, Surroundings, walk};
use crate::{Heading, Position};

/// A straight move, in thousandths of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Eastwards.
    pub x: i32,
    /// Southwards.
    pub z: i32,
}

impl Step {
    /// No move.
    pub const NONE: Self = Self { x: 0, z: 0 };

    /// The move from one place to another.
    #[inline]
    pub fn between(from: Position, to: Position) -> Self {
        Self { x: to.x.saturating_sub(from.x), z: to.z.saturating_sub(from.z) }
    }

    /// A move of that length along a heading.
    #[inline]
    pub fn along(heading: Heading, length: u16) -> Self {
        let (x, z) = heading.step(length.into());
        Self { x: x as i32, z: z as i32 }
    }

    /// Rounded down.
    pub fn length(self) -> u32 {
        self.end().distance_squared(Position::default()).isqrt() as u32
    }

    /// The heading that is nearest to it, unless it is no move.
    pub fn heading(self) -> Option<Heading> {
        (self != Self::NONE).then(|| Heading::towards(Position::default(), self.end()))
    }

    /// A move the same way but of that length, each part rounded to the nearest, halves away from zero.
    pub fn with_length(self, length: u32) -> Self {
        let longer = i64::from(self.x.unsigned_abs().max(self.z.unsigned_abs()));
        if longer == 0 {
            return self;
        }
        // At one scale, a short move loses no precision to the root, and a long one's square stays small.
        let (x, z) = (i64::from(self.x) * 65_536 / longer, i64::from(self.z) * 65_536 / longer);
        let scale = (x * x + z * z).isqrt();
        let scaled = |part: i64| (part.signum() * ((part.abs() * i64::from(length) + scale / 2) / scale)) as i32;
        Self { x: scaled(x), z: scaled(z) }
    }

    /// The part of it that is made by a [time](Impact::time).
    pub fn until(self, time: u32) -> Self {
        let part = |whole: i32| (i64::from(whole) * i64::from(time) / i64::from(Impact::END)) as i32;
        Self { x: part(self.x), z: part(self.z) }
    }

    /// What is left of it along a surface that faces the way of `normal`.
    pub fn slid(self, normal: Self) -> Self {
        self.turned_from(normal, 1)
    }

    /// Its reflection in such a surface.
    pub fn bounced(self, normal: Self) -> Self {
        self.turned_from(normal, 2)
    }

    fn turned_from(self, normal: Self, times: i128) -> Self {
        let into = self.dot(normal);
        if into >= 0 {
            return self;
        }
        let part =
            |own: i32, out: i32| own.saturating_sub((times * into * i128::from(out) / normal.dot(normal)) as i32);
        Self { x: part(self.x, normal.x), z: part(self.z, normal.z) }
    }

    fn dot(self, other: Self) -> i128 {
        i128::from(self.x) * i128::from(other.x) + i128::from(self.z) * i128::from(other.z)
    }

    fn end(self) -> Position {
        Position { x: self.x, z: self.z }
    }
}

impl std::ops::Add<Step> for Position {
    type Output = Self;

    #[inline]
    fn add(self, step: Step) -> Self {
        Self { x: self.x.saturating_add(step.x), z: self.z.saturating_add(step.z) }
    }
}
