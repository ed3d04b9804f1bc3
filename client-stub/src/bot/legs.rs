//! Getting somewhere with few actions, and out of corners.

use coldflame_protocol::collision::can_reach;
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

/// How near counts as at a corner, and how far a goal moves before the way to it is dropped.
const AT_A_CORNER: u32 = 700;
const GOAL_SLACK: u32 = 4000;

/// The least time between two searches, which cost a swarm far more than its other thoughts.
const SEARCH_TICKS: u64 = 60;

#[derive(Clone, Debug, Default)]
pub(super) struct Legs {
    /// The last heading asked for.
    heading: Option<Heading>,
    /// Where the bot was at the last check of progress, and when.
    checkpoint: (Position, u64),
    detour_until: u64,
    /// The places to pass on the way round a wall, the next last, and the goal that they lead to.
    corners: Vec<Position>,
    searched_for: Position,
    search_at: u64,
}

impl Legs {
    pub(super) fn go(&mut self, goal: Position, sight: &Sight<'_>, dice: &mut SmallRng, actions: &mut Vec<Action>) {
        if sight.tick < self.detour_until {
            return;
        }
        let mut wanted = Heading::towards(sight.here, self.next_corner(goal, sight));
        let (was_at, checked) = self.checkpoint;
        if self.heading.is_none() || sight.tick.saturating_sub(checked) >= PROGRESS_TICKS {
            self.checkpoint = (sight.here, sight.tick);
            if self.heading.is_some() && sight.here.is_nearer_than(PROGRESS_MIN, was_at) {
                wanted.0 = wanted.0.wrapping_add(dice.random_range(56..=200));
                self.corners.clear();
                (self.heading, self.detour_until) = (None, sight.tick.saturating_add(dice.random_range(9..24)));
            }
        }
        let is_off = |heading: Heading| heading.0.wrapping_sub(wanted.0).cast_signed().unsigned_abs() > CLOSE_ENOUGH;
        if self.heading.is_none_or(is_off) {
            self.heading = Some(wanted);
            actions.push(Action::Walk(wanted));
        }
    }

    /// A bot slides round trees by itself, so only tiles are worth a search.
    fn next_corner(&mut self, goal: Position, sight: &Sight<'_>) -> Position {
        let Some(tiles) = sight.replica.tiles() else { return goal };
        if !goal.is_within(GOAL_SLACK, self.searched_for) {
            self.corners.clear();
        }
        // It thinks a few times a second, so it takes the next corner as soon as that is in sight.
        while let [.., after, next] = self.corners[..]
            && (sight.here.is_within(AT_A_CORNER, next) || can_reach(tiles, sight.here, after))
        {
            self.corners.pop();
        }
        self.corners.pop_if(|last| sight.here.is_within(AT_A_CORNER, *last));
        if self.corners.is_empty() && sight.tick >= self.search_at && !can_reach(tiles, sight.here, goal) {
            self.corners = sight.replica.way(sight.here, goal);
            self.corners.reverse();
            (self.searched_for, self.search_at) = (goal, sight.tick.saturating_add(SEARCH_TICKS));
        }
        self.corners.last().copied().unwrap_or(goal)
    }

    pub(super) fn stop(&mut self, actions: &mut Vec<Action>) {
        self.detour_until = 0;
        if self.heading.take().is_some() {
            actions.push(Action::Stop);
        }
    }
}
