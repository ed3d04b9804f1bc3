//! The compact components of the built-in rules. A world that has a rule off sends none of that rule's.

use serde::{Deserialize, Serialize};

use super::{Clock, components};
use crate::{EntityId, Pose, TorchMode};

components! {
    5 => Torch,
    7 => Health,
    8 => Leader,
    9 => Buff<'a>,
    65 => Sanity,
    71 => InTeam,
}

/// A vault torch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Torch {
    /// Its switch.
    pub on: bool,
    /// How it behaves.
    pub mode: TorchMode,
    /// How it looks at rest.
    pub pose: Pose,
    /// The level of its flame, from 1 to 3; 0 is out.
    pub flame: u8,
}

/// How much more a creature or player can take, in thousandths of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    /// What is left.
    pub current: u32,
    /// What it has when whole.
    pub max: u32,
}

/// The player that a creature follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leader(pub EntityId);

/// A buff on a creature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buff<'a> {
    /// Which one.
    pub name: &'a str,
    /// What its blows are multiplied by, in thousandths.
    pub damage_multiplier: u32,
}

/// Private: the player's own sanity, in thousandths of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sanity {
    /// What is left.
    pub current: u32,
    /// The most that there can be.
    pub max: u32,
}

/// A part of the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Daylight.
    Day,
    /// Dusk.
    Dusk,
    /// Night.
    Night,
}

impl Phase {
    /// The name by which people and JSON know it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Dusk => "dusk",
            Self::Night => "night",
        }
    }
}

impl Clock {
    /// The part of the day at `tick`.
    pub fn phase(&self, tick: u64) -> Phase {
        let [day, dusk, night] = self.phase_ticks.map(u64::from);
        match self.time(tick).checked_rem(day + dusk + night) {
            Some(time) if time >= day + dusk => Phase::Night,
            Some(time) if time >= day => Phase::Dusk,
            _ => Phase::Day,
        }
    }
}

/// Private: the player is in a team, so a blow can be at a player or a follower too. Who is in which is not told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InTeam(pub bool);
