//! Places and movement, in integers, so that the server and every client compute the same thing.

use serde::{Deserialize, Serialize};

/// Lengths count thousandths of a unit; this is one unit.
pub const UNIT: i32 = 1000;

/// The radius of everything that walks.
pub const WALKER_RADIUS: u16 = 500;

/// A point on the ground, in thousandths of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    /// Eastwards.
    pub x: i32,
    /// Southwards.
    pub z: i32,
}

impl Position {
    /// The point at whole units.
    pub const fn from_units(x: i32, z: i32) -> Self {
        Self { x: x.saturating_mul(UNIT), z: z.saturating_mul(UNIT) }
    }

    /// The coordinates in units, for showing.
    pub fn to_units(self) -> [f64; 2] {
        [self.x, self.z].map(|coordinate| f64::from(coordinate) / f64::from(UNIT))
    }

    /// The square of the distance, which is exact.
    #[inline]
    pub fn distance_squared(self, other: Self) -> u64 {
        u64::from(self.x.abs_diff(other.x)).pow(2).saturating_add(u64::from(self.z.abs_diff(other.z)).pow(2))
    }

    /// Whether `other` is at most `distance` away.
    #[inline]
    pub fn is_within(self, distance: u32, other: Self) -> bool {
        self.distance_squared(other) <= u64::from(distance).pow(2)
    }

    /// Whether `other` is less than `distance` away.
    #[inline]
    pub fn is_nearer_than(self, distance: u32, other: Self) -> bool {
        self.distance_squared(other) < u64::from(distance).pow(2)
    }

    /// The point `x` and `z` further on, but no farther from the centre than `edge` on either axis.
    #[inline]
    pub fn offset(self, x: i64, z: i64, edge: u32) -> Self {
        let edge = i64::from(edge).min(i64::from(i32::MAX));
        let moved = |from: i32, by: i64| by.saturating_add(from.into()).clamp(-edge, edge) as i32;
        Self { x: moved(self.x, x), z: moved(self.z, z) }
    }
}

/// One of 256 directions: 0 is along +x, 64 along +z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Heading(pub u8);

/// `round(32768 sin(i π / 128))`.
const QUARTER_SINE: [u16; 65] = [
    0, 804, 1608, 2411, 3212, 4011, 4808, 5602, 6393, 7180, 7962, 8740, 9512, 10279, 11039, 11793, 12540, 13279, 14010,
    14733, 15447, 16151, 16846, 17531, 18205, 18868, 19520, 20160, 20788, 21403, 22006, 22595, 23170, 23732, 24279,
    24812, 25330, 25833, 26320, 26791, 27246, 27684, 28106, 28511, 28899, 29269, 29622, 29957, 30274, 30572, 30853,
    31114, 31357, 31581, 31786, 31972, 32138, 32286, 32413, 32522, 32610, 32679, 32729, 32758, 32768,
];

impl Heading {
    /// The x and z of a step of `length` this way, each rounded to the nearest, halves away from zero.
    #[inline]
    pub fn step(self, length: u32) -> (i64, i64) {
        let sine = |angle: u8| {
            let within_half = usize::from(angle % 128);
            let size = (i64::from(QUARTER_SINE[within_half.min(128 - within_half)]) * i64::from(length) + 16384) >> 15;
            if angle < 128 { size } else { -size }
        };
        (sine(self.0.wrapping_add(64)), sine(self.0))
    }

    /// The heading that points most nearly from one place to another.
    pub fn towards(from: Position, to: Position) -> Self {
        let (x, z) = (i64::from(to.x) - i64::from(from.x), i64::from(to.z) - i64::from(from.z));
        let projection =
            |angle: &usize| x.abs() * i64::from(QUARTER_SINE[64 - angle]) + z.abs() * i64::from(QUARTER_SINE[*angle]);
        let angle = (0..=64).rev().max_by_key(projection).unwrap_or(0) as u8;
        let angle = if x < 0 { 128 - angle } else { angle };
        Self(if z < 0 { angle.wrapping_neg() } else { angle })
    }
}

/// Where an entity is at the end of some tick, and how it got there in that tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// Where it is.
    pub position: Position,
    /// How far it goes in a tick when it walks, in thousandths of a unit.
    pub speed: u16,
    /// The way that it is walking, if it is.
    pub heading: Option<Heading>,
}

impl Placement {
    /// A thing that cannot walk.
    pub fn standing(position: Position) -> Self {
        Self { position, speed: 0, heading: None }
    }
}

/// A straight walk, from which the position at any later tick follows without a word from the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Motion {
    start: Placement,
    start_tick: u64,
    edge: u32,
}

impl Motion {
    /// The walk that has `start` at the end of `tick`, in a world that ends `edge` from its centre.
    pub fn new(start: Placement, tick: u64, edge: u32) -> Self {
        Self { start, start_tick: tick, edge }
    }

    /// The placement at the end of `tick`. A walker that meets an edge slides along it.
    #[inline]
    pub fn at(&self, tick: u64) -> Placement {
        let Some(heading) = self.start.heading else { return self.start };
        let ticks = tick.saturating_sub(self.start_tick).min(u32::MAX.into()) as i64;
        let (x, z) = heading.step(self.start.speed.into());
        Placement { position: self.start.position.offset(x * ticks, z * ticks, self.edge), ..self.start }
    }

    /// The walk that follows when the step of `tick` is the first one along `heading`.
    #[inline]
    pub fn turned(&self, heading: Option<Heading>, tick: u64) -> Self {
        let before = tick.saturating_sub(1);
        Self::new(Placement { heading, ..self.at(before) }, before, self.edge)
    }
}
