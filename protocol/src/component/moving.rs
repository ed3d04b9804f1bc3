//! The components of what moves other than by walking, and of the actions that set it moving.

use serde::{Deserialize, Serialize};

use super::components;
use crate::collision::Step;
use crate::{EntityId, Motion, Placement, Position};

components! {
    20 => Flight,
    21 => Dash,
    22 => Facing,
    23 => Attachment,
    80 => Cooldowns,
    81 => Launched,
}

/// A straight flight, aimed more finely than a [`Heading`](crate::Heading) can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flight {
    /// Where it was at the end of the tick `since`.
    pub origin: Position,
    /// Its move in each tick.
    pub step: Step,
    /// See `origin`.
    pub since: u64,
}

impl Flight {
    /// Where it is at the end of `tick`, if it has met nothing.
    pub fn at(&self, tick: u64) -> Position {
        let ticks = tick.saturating_sub(self.since).min(u32::MAX.into()) as i64;
        self.origin.offset(i64::from(self.step.x) * ticks, i64::from(self.step.z) * ticks, u32::MAX)
    }

    /// The nearest walk, which is what travels as its placement. A client that knows no flights draws that.
    pub fn as_walk(&self, edge: u32) -> Motion {
        let start = Placement { position: self.origin, speed: self.step.length() as u16, heading: self.step.heading() };
        Motion::new(start, self.since, edge)
    }
}

/// A dash or a knock-back, which takes the place of the entity's walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dash {
    /// Its move in each tick.
    pub step: Step,
    /// How many of those are still to come.
    pub ticks: u16,
}

/// The way that a mechanic has turned the entity, as a move of one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facing(pub Step);

/// The entity goes wherever another does, and is best drawn with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The other.
    pub to: EntityId,
    /// From the other to this one.
    pub offset: Step,
}

/// Private: actions that the player has lately done, each with the [world's time](super::Clock::time) from which it can
/// be done again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cooldowns(pub Vec<(String, u64)>);

/// Private: what the player's last such action launched. It changes in the frame that has that action's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launched(pub EntityId);
