//! The world's only source of chance.

use coldflame_protocol::{Heading, Position};

use crate::saved;

/// A draw is a whole number of billionths, so that `random 0.1` is exactly a tenth.
pub(crate) const DRAW_SCALE: u32 = 1_000_000_000;

/// SplitMix64. It is written out because saves and journals depend on its exact sequence, for ever.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Random {
    state: u64,
    pub(crate) fixed: Option<u32>,
}

saved!(Random { 1: state, 2: fixed });

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self { state: seed, fixed: None }
    }

    /// A draw from [0, 1), in billionths.
    pub fn draw(&mut self) -> u32 {
        if let Some(fixed) = self.fixed {
            return fixed.min(DRAW_SCALE - 1);
        }
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(mixed ^ (mixed >> 31)) * u128::from(DRAW_SCALE)) >> 64) as u32
    }

    /// A whole number from 0 up to, but not including, `bound`.
    pub fn below(&mut self, bound: u64) -> u64 {
        (u128::from(self.draw()) * u128::from(bound) / u128::from(DRAW_SCALE)) as u64
    }

    /// Any of the 256.
    pub fn heading(&mut self) -> Heading {
        Heading(self.below(256) as u8)
    }

    /// A point in the square that reaches `spread` from the world's centre.
    pub(crate) fn point(&mut self, spread: u32) -> Position {
        let mut coordinate = || self.below(2 * u64::from(spread) + 1) as i64 - i64::from(spread);
        Position::default().offset(coordinate(), coordinate(), spread)
    }
}
