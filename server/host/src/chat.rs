//! A budget for the chat of all players together. Everyone gets every line, so without one the cost would grow with the
//! square of the players.

use coldflame_protocol::TICKS_PER_SECOND;

use crate::limits::{CHAT_BURST_SECONDS, CHAT_QUIET_SECONDS};

const SECOND: u64 = TICKS_PER_SECOND as u64;

/// A leaky bucket. A line fills it by a second's ticks, and each tick drains it by the lines allowed in a second.
#[derive(Default)]
pub(crate) struct ChatBudget {
    level: u64,
}

impl ChatBudget {
    pub(crate) fn tick(&mut self, lines_per_second: u32) {
        self.level = if lines_per_second == 0 { 0 } else { self.level.saturating_sub(lines_per_second.into()) };
    }

    /// `quiet_ticks` is the time since this player's last line, if there was one.
    pub(crate) fn has_room(&self, lines_per_second: u32, quiet_ticks: Option<u64>) -> bool {
        let whole = u64::from(lines_per_second) * CHAT_BURST_SECONDS * SECOND;
        let is_quiet = quiet_ticks.is_none_or(|ticks| ticks >= CHAT_QUIET_SECONDS * SECOND);
        lines_per_second == 0 || self.level + SECOND <= if is_quiet { whole } else { whole / 2 }
    }

    pub(crate) fn spend(&mut self) {
        self.level += SECOND;
    }
}
