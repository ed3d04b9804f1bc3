//! Numbers as people write them in TOML, held as integers and checked as they are read, so that an error has a line.

use coldflame_protocol::TICKS_PER_SECOND;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::random::{DRAW_SCALE, Random};

/// A number from `MIN` to `MAX` whole units, held in thousandths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decimal<const MAX: i64, const MIN: i64 = 0>(pub i64);

/// A distance that the rules search around something, so it stays within what that something can see.
pub type Reach = Decimal<64>;
/// An amount, such as of damage.
pub type Points = Decimal<1_000_000>;
pub(crate) type Coordinate = Decimal<1_000_000, -1_000_000>;
/// Up to a year.
pub type Seconds = Decimal<31_536_000>;

impl<const MAX: i64, const MIN: i64> Decimal<MAX, MIN> {
    /// So many whole units.
    pub const fn whole(units: i64) -> Self {
        Self(units * 1000)
    }

    /// So many whole units, as a function that serde can name for a default.
    pub const fn of<const UNITS: i64>() -> Self {
        Self::whole(UNITS)
    }

    /// In thousandths.
    pub const fn get(self) -> u32 {
        const { assert!(MIN >= 0 && MAX * 1000 <= u32::MAX as i64) };
        self.0 as u32
    }
}

impl Seconds {
    /// Rounded up to whole ticks, and at least one.
    pub fn ticks(self) -> u64 {
        self.ticks_plus(Self(0), 0, 1)
    }

    /// As [`ticks`](Self::ticks), where 0 stands for none.
    pub fn ticks_unless_zero(self) -> Option<u64> {
        (self.0 > 0).then(|| self.ticks())
    }

    /// This and a random share of `spread`, rounded once.
    pub fn ticks_plus_random(self, spread: Self, random: &mut Random) -> u64 {
        self.ticks_plus(spread, random.draw().into(), DRAW_SCALE.into())
    }

    /// This and `numerator / denominator` of `more`, rounded once.
    pub fn ticks_plus(self, more: Self, numerator: u64, denominator: u64) -> u64 {
        let scaled_ms = self.0 as u128 * u128::from(denominator) + more.0 as u128 * u128::from(numerator);
        ((scaled_ms * u128::from(TICKS_PER_SECOND)).div_ceil(1000 * u128::from(denominator)) as u64).max(1)
    }
}

impl<const MAX: i64, const MIN: i64> Serialize for Decimal<MAX, MIN> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 % 1000 == 0 {
            serializer.serialize_i64(self.0 / 1000)
        } else {
            serializer.serialize_f64(self.0 as f64 / 1000.0)
        }
    }
}

impl<'de, const MAX: i64, const MIN: i64> Deserialize<'de> for Decimal<MAX, MIN> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = deserializer.deserialize_f64(Ranged { min: MIN, max: MAX, whole: false })?;
        Ok(Self((number * 1000.0).round() as i64))
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Count<const MIN: u32, const MAX: u32>(pub u32);

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Count<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(deserializer.deserialize_f64(Ranged { min: MIN.into(), max: MAX.into(), whole: true })? as u32))
    }
}

struct Ranged {
    min: i64,
    max: i64,
    whole: bool,
}

impl Visitor<'_> for Ranged {
    type Value = f64;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "a {}number from {} to {}", if self.whole { "whole " } else { "" }, self.min, self.max)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        if (self.min as f64..=self.max as f64).contains(&number) && !(self.whole && number.fract() != 0.0) {
            return Ok(number);
        }
        Err(E::custom(format_args!("{number} is out of range, expected {}", &self as &dyn serde::de::Expected)))
    }
}
