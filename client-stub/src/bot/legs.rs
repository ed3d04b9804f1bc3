//! Getting somewhere with few actions, and out of corners.

use coldflame_protocol::{Action, Heading, Position};
use rand::Rng;
use rand::rngs::SmallRng;

use super::sight::Sight;

/// A heading that is off by no more than this, of 256, is not worth a packet.
const CLOSE_ENOUGH: u8 = 6;

/// How often progress is checked. A bad link shows a walk within that time.
const PROGRESS_TICKS: u64 = 24;

/// Less progress than this means that something is in the way.
const PROGRESS_MIN: u32 = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Legs {
    /// The last heading asked for.
    heading: Option<Heading>,
    /// Where the bot was at the last check of progress, and when.
    checkpoint: (Position, u64),
    detour_until: u64,
}

impl Legs {
    pub(super) fn go(&mut self, goal: Position, sight: &Sight<'_>, dice: &mut SmallRng, actions: &mut Vec<Action>) {
        if sight.tick < self.detour_until {
            return;
        }
        let mut wanted = Heading::towards(sight.here, goal);
        let (was_at, checked) = self.checkpoint;
        if self.heading.is_none() || sight.tick.saturating_sub(checked) >= PROGRESS_TICKS {
            self.checkpoint = (sight.here, sight.tick);
            if self.heading.is_some() && sight.here.is_nearer_than(PROGRESS_MIN, was_at) {
                wanted.0 = wanted.0.wrapping_add(dice.random_range(56..=200));
                (self.heading, self.detour_until) = (None, sight.tick.saturating_add(dice.random_range(9..24)));
            }
        }
        let is_off = |heading: Heading| heading.0.wrapping_sub(wanted.0).cast_signed().unsigned_abs() > CLOSE_ENOUGH;
        if self.heading.is_none_or(is_off) {
            self.heading = Some(wanted);
            actions.push(Action::Walk(wanted));
        }
    }

    pub(super) fn stop(&mut self, actions: &mut Vec<Action>) {
        self.detour_until = 0;
        if self.heading.take().is_some() {
            actions.push(Action::Stop);
        }
    }
}
