//! All that has entered and left a world, in order. It is never rolled back.

use std::collections::VecDeque;

use coldflame_engine::{Crossing, Head};

use crate::limits::{CROSSING_OVERHEAD_BYTES, LEDGER_BYTES_MAX};

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// The last that is no longer kept.
    base: Head,
    kept: VecDeque<Crossing>,
    bytes: usize,
}

fn weight(crossing: &Crossing) -> usize {
    crossing.payload.len() + CROSSING_OVERHEAD_BYTES
}

impl Ledger {
    /// Takes the newest crossings that have no gap between them. With none, it starts from what the world has had.
    pub(super) fn new(crossings: Vec<Crossing>, crossed: Head) -> Self {
        let mut ledger = Self { base: if crossings.is_empty() { crossed } else { Head::default() }, ..Self::default() };
        for crossing in crossings {
            if crossing.number.checked_sub(1) == Some(ledger.head().number) {
                ledger.push(crossing);
            } else {
                ledger = Self { base: Head::from(&crossing), ..Self::default() };
            }
        }
        ledger
    }

    pub(super) fn head(&self) -> Head {
        self.kept.back().map_or(self.base, Head::from)
    }

    /// Whether it once ended there, and still has all that came after.
    pub(super) fn passes(&self, head: Head) -> bool {
        let crossing = || self.after(head.number.checked_sub(1)?).next().map(Head::from);
        head == self.base || crossing() == Some(head)
    }

    pub(super) fn after(&self, number: u64) -> impl DoubleEndedIterator<Item = &Crossing> {
        self.kept.range(number.saturating_sub(self.base.number).min(self.kept.len() as u64) as usize..)
    }

    pub(super) fn push(&mut self, crossing: Crossing) {
        self.bytes += weight(&crossing);
        self.kept.push_back(crossing);
    }

    /// Forgets the oldest beyond its limit, but none after `number`.
    pub(super) fn trim(&mut self, number: u64) {
        while self.bytes > LEDGER_BYTES_MAX
            && let Some(oldest) = self.kept.pop_front_if(|oldest| oldest.number <= number)
        {
            (self.base, self.bytes) = (Head::from(&oldest), self.bytes - weight(&oldest));
        }
    }
}
