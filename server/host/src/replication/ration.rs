//! Keeps one client's frames within a budget, by withholding the farthest of the entities that move or change.

use coldflame_protocol::{EntityId, Position, TICKS_PER_SECOND, UNIT};

use super::withheld::{Cause, Withheld};

const SECOND: i64 = TICKS_PER_SECOND as i64;

/// The time between choices of what to show.
const CHOICE_TICKS: u64 = 6;

/// The most that can be saved up, and so sent at once.
const BURST_TICKS: i64 = 3;

/// The percentages of the budget up to which entities are kept, and up to which they are added. The gap stops those at
/// the horizon from flickering, and the rest is for entities that come and go, answers and chat.
const KEPT_PERCENT: i64 = 85;
const ADDED_PERCENT: i64 = 75;

/// What comes this near is shown at once, on credit if need be.
pub(super) const NEAR: u32 = 16 * UNIT as u32;

/// An entity in view, as a choice sees it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub(super) distance: u32,
    pub(super) id: EntityId,
    /// `None` for one that has been still for long, which is always shown.
    pub(super) bytes_per_second: Option<u32>,
}

#[derive(Default)]
pub(super) struct Ration {
    /// `None` once the limit has been lifted.
    pub(super) bytes_per_second: Option<u32>,
    /// In bytes: a token bucket, which can go into debt.
    credit: i64,
    /// What of that is left for entities to enter in this tick.
    spendable: i64,
    /// What the last choice wants withheld and shown, the latter with the nearest last.
    surplus: Vec<EntityId>,
    wanted: Vec<EntityId>,
    /// How far from `centre` the nearest entity was that the budget did not reach, and the nearest that was withheld.
    affordable_within: Option<u32>,
    whole_within: u32,
    centre: Position,
    chosen_at: Option<u64>,
}

impl Ration {
    /// For a new view, in which nothing is shown until the first choice.
    pub(super) fn afresh(&self) -> Self {
        let (bytes_per_second, credit) = (self.bytes_per_second, self.burst());
        Self { bytes_per_second, credit, spendable: credit, affordable_within: Some(0), ..Self::default() }
    }

    fn rate(&self) -> i64 {
        self.bytes_per_second.unwrap_or(u32::MAX).into()
    }

    fn burst(&self) -> i64 {
        self.rate() * BURST_TICKS / SECOND
    }

    /// If anything is withheld, about how far around the player nothing is.
    pub(super) fn horizon(&self, withheld: &Withheld) -> Option<u32> {
        withheld.is_any_rationed().then_some(self.whole_within / UNIT as u32 * UNIT as u32)
    }

    /// Whether an entity that has come into the viewer's cells is shown at once.
    pub(super) fn admits(&mut self, id: EntityId, position: Position, bytes: usize, withheld: &mut Withheld) -> bool {
        let overdraft = if position.is_within(NEAR, self.centre) { self.burst() } else { 0 };
        let is_affordable = self.affordable_within.is_none_or(|reach| position.is_within(reach, self.centre));
        if is_affordable && self.spendable + overdraft > 0 {
            self.spendable -= bytes as i64;
            return true;
        }
        let distance = distance(position, self.centre);
        self.whole_within = if withheld.is_any_rationed() { self.whole_within.min(distance) } else { distance };
        withheld.insert(id, Cause::Rationed);
        false
    }

    /// Says whether there is credit left for so many bytes of tiles, and takes them if so. Urgent ones always go.
    pub(super) fn spend(&mut self, bytes: usize, is_urgent: bool) -> bool {
        let is_sent = is_urgent || self.spendable > 0;
        if is_sent {
            self.spendable -= bytes as i64;
        }
        is_sent
    }

    /// A view that is whole and well within its budget needs no choices.
    pub(super) fn needs_a_choice(&self, tick: u64, withheld: &Withheld) -> bool {
        self.chosen_at.is_none_or(|then| tick - then >= CHOICE_TICKS)
            && (withheld.is_any_rationed() || self.affordable_within.is_some() || self.credit < self.burst().max(1))
    }

    /// Spends the budget on the nearest. A debt is paid off within half a second, which also makes up for costs that
    /// were guessed too low.
    pub(super) fn choose(&mut self, tick: u64, centre: Position, mut candidates: Vec<Candidate>, withheld: &Withheld) {
        candidates.sort_unstable();
        (self.chosen_at, self.centre, self.affordable_within, self.whole_within) = (Some(tick), centre, None, u32::MAX);
        self.wanted.clear();
        let mut total = -2 * self.credit.min(0);
        for Candidate { distance, id, bytes_per_second } in candidates {
            let is_withheld = withheld.cause(id).is_some();
            let percent = if is_withheld { ADDED_PERCENT } else { KEPT_PERCENT };
            total += i64::from(bytes_per_second.unwrap_or(0));
            let is_wanted = bytes_per_second.is_none() || total * 100 <= self.rate() * percent;
            if !is_wanted {
                self.affordable_within.get_or_insert(distance);
            }
            if is_withheld || !is_wanted {
                self.whole_within = self.whole_within.min(distance);
            }
            match (is_withheld, is_wanted) {
                (true, true) => self.wanted.push(id),
                (false, false) => self.surplus.push(id),
                _ => {}
            }
        }
        self.wanted.reverse();
    }

    /// Takes what the last choice could not afford.
    pub(super) fn take_surplus(&mut self) -> impl Iterator<Item = EntityId> {
        self.surplus.drain(..)
    }

    /// Has `show` show wanted entities while there is credit. It gives the bytes that each took.
    pub(super) fn show_wanted(&mut self, withheld: &mut Withheld, mut show: impl FnMut(EntityId) -> usize) {
        while let Some(id) = self.wanted.pop_if(|_| self.spendable > 0) {
            if withheld.cause(id) == Some(Cause::Rationed) {
                withheld.remove(id);
                self.spendable -= show(id) as i64;
            }
        }
    }

    /// Ends a tick whose frame had so many bytes.
    pub(super) fn charge(&mut self, bytes: usize) {
        self.credit = (self.credit + self.rate() / SECOND - bytes as i64).clamp(-self.rate(), self.burst());
        self.spendable = self.credit;
    }
}

pub(super) fn distance(from: Position, to: Position) -> u32 {
    from.distance_squared(to).isqrt() as u32
}
