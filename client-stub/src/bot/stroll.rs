//! The benchmarks' walks: always moving, and turning at random.

use coldflame_protocol::{Action, Heading, Position, TICKS_PER_SECOND};
use rand::Rng;
use rand::rngs::SmallRng;

use super::sight::Sight;

/// How far from the origin a crowd's bots plan to go: 15 units, less what a late turn adds.
const CROWD_RADIUS: u32 = 13_500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stroll {
    /// A turn a second, on average.
    Village,
    /// A turn on every tick.
    Jitter,
    /// As in a village, but near the origin.
    Crowd,
}

impl Stroll {
    pub(super) fn for_world(world: &str) -> Option<Self> {
        match world {
            "village" => Some(Self::Village),
            "jitter" => Some(Self::Jitter),
            "crowd" => Some(Self::Crowd),
            _ => None,
        }
    }

    /// Turns, and gives the ticks until the next turn.
    pub(super) fn turn(self, sight: &Sight<'_>, dice: &mut SmallRng, actions: &mut Vec<Action>) -> u64 {
        let (mut heading, mut ticks) = (Heading(dice.random()), 1);
        while self != Self::Jitter && !dice.random_ratio(1, TICKS_PER_SECOND) {
            ticks += 1;
        }
        if self == Self::Crowd {
            let speed = u32::from(sight.me.motion.at(sight.tick).speed).max(1);
            let stays_in = |heading: Heading, ticks: u32| {
                let (x, z) = heading.step(speed * ticks);
                sight.here.offset(x, z, u32::MAX).is_within(CROWD_RADIUS, Position::default())
            };
            if !stays_in(heading, ticks) {
                heading = Heading::towards(sight.here, Position::default());
                ticks = ticks.min(CROWD_RADIUS / speed).max(1);
            }
        }
        actions.push(Action::Walk(heading));
        ticks.into()
    }
}
