//! Travel between linked worlds.

mod crossing;

pub use self::crossing::{Crossing, Way};
