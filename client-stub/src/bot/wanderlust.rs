//! Going from world to world.

use coldflame_protocol::{Action, EntityId, Position, TICKS_PER_SECOND};
use rand::Rng;
use rand::rngs::SmallRng;

use super::legs::Legs;
use super::sight::Sight;

/// How long a bot waits for a portal to work before it tries again.
const RETRY_TICKS: u64 = 2 * TICKS_PER_SECOND as u64;

#[derive(Clone, Debug, Default)]
pub(super) struct Wanderlust {
    /// The mean time in a world.
    pub(super) stay_ticks: u64,
    /// The rest is of the world that it is in.
    leave_at: Option<u64>,
    portal: Option<(EntityId, Position)>,
    retry_at: u64,
    legs: Legs,
}

impl Wanderlust {
    pub(super) fn new(stay_ticks: u64) -> Self {
        Self { stay_ticks, ..Self::default() }
    }

    /// Says whether the bot is on its way out, and so does nothing else.
    pub(super) fn think(&mut self, sight: &Sight<'_>, dice: &mut SmallRng, actions: &mut Vec<Action>) -> bool {
        let earliest = sight.tick.saturating_add(self.stay_ticks / 2);
        let leave_at =
            *self.leave_at.get_or_insert_with(|| earliest.saturating_add(dice.random_range(0..=self.stay_ticks)));
        let nearest = sight.nearest(|entity| sight.replica.has_tag(entity, "portal"));
        self.portal = nearest.map(|portal| (portal.id, sight.position(portal))).or(self.portal);
        let Some((portal, place)) = self.portal.filter(|_| sight.tick >= leave_at) else { return false };
        if !sight.here.is_nearer_than(sight.ranges().interact * 3 / 4, place) {
            self.legs.go(place, sight, dice, actions);
        } else if sight.tick >= self.retry_at {
            (self.legs, self.retry_at) = (Legs::default(), sight.tick.saturating_add(RETRY_TICKS));
            actions.extend([Action::Stop, Action::Use(portal)]);
        }
        true
    }
}
