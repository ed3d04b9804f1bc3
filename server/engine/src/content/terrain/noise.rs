//! Gradient noise in integers, so that a seed gives the same ground on every machine and in every release.

use coldflame_protocol::Position;

/// One, in the fixed point that noise is in.
pub(super) const ONE: i64 = 1 << 16;

/// Sixteen directions, each 256 long.
#[rustfmt::skip]
const GRADIENTS: [(i64, i64); 16] = [
    (251, 50), (213, 142), (142, 213), (50, 251), (-50, 251), (-142, 213), (-213, 142), (-251, 50),
    (-251, -50), (-213, -142), (-142, -213), (-50, -251), (50, -251), (142, -213), (213, -142), (251, -50),
];

/// Bits that look unrelated to both numbers.
#[inline]
pub(super) fn mix(seed: u64, other: u64) -> u64 {
    let mixed = (seed ^ other.wrapping_mul(0x9e37_79b9_7f4a_7c15)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed ^ (mixed >> 29)).wrapping_mul(0x94d0_49bb_1331_11eb)
}

/// Rises from 0 to [`ONE`] as `share` does, and is level at both ends.
#[inline]
pub(super) fn ease(share: i64) -> i64 {
    let share = share.clamp(0, ONE);
    (share * share * (3 * ONE - 2 * share)) >> 32
}

#[inline]
pub(super) fn blend(from: i64, to: i64, share: i64) -> i64 {
    from + (((to - from) * share) >> 16)
}

/// A smooth, random number for every place.
#[derive(Clone, Debug)]
pub struct Noise {
    /// Each octave's seed, and its cells to a thousandth of a unit, times 2^40.
    octaves: Vec<(u64, i64)>,
}

impl Noise {
    /// The most octaves that it can have.
    pub const OCTAVES_MAX: u32 = 8;

    /// Its largest features are about `scale` thousandths of a unit across, and at least one unit. Each further octave
    /// adds some of half the size. Those of one seed and different names are unrelated.
    pub fn new(seed: u64, name: &str, scale: u32, octaves: u32) -> Self {
        let seed = name.bytes().fold(mix(seed, 1), |seed, letter| mix(seed, letter.into()));
        let octave =
            |number: u32| (mix(seed, u64::from(number) + 256), (1 << 40) / i64::from((scale >> number).max(1000)));
        Self { octaves: (0..octaves.clamp(1, Self::OCTAVES_MAX)).map(octave).collect() }
    }

    /// From 0 to 1, and mostly near a half.
    pub fn at(&self, position: Position) -> f64 {
        self.fixed_at(position) as f64 / ONE as f64
    }

    #[inline]
    pub(super) fn fixed_at(&self, position: Position) -> i64 {
        let mut sum = 0;
        for (number, &(seed, frequency)) in self.octaves.iter().enumerate() {
            // Noise is nought at each cell's corner, so no corner is left at the world's centre.
            let x = ((i64::from(position.x) * frequency) >> 24) + (seed >> 48) as i64;
            let z = ((i64::from(position.z) * frequency) >> 24) + ((seed >> 32) & 0xffff) as i64;
            sum += octave(seed, x, z) >> number;
        }
        (ONE / 2 + sum * 7 / 10).clamp(0, ONE)
    }
}

#[inline]
fn octave(seed: u64, x: i64, z: i64) -> i64 {
    let (across, down) = (x & (ONE - 1), z & (ONE - 1));
    let slope = |right: i64, below: i64| {
        let corner = (((x >> 16) + right) << 32) ^ (((z >> 16) + below) & 0xffff_ffff);
        let (along_x, along_z) = GRADIENTS[(mix(seed, corner.cast_unsigned()) >> 60) as usize];
        (along_x * (across - right * ONE) + along_z * (down - below * ONE)) >> 8
    };
    let share = ease(across);
    blend(blend(slope(0, 0), slope(1, 0), share), blend(slope(0, 1), slope(1, 1), share), ease(down))
}
