//! Ids that hold across worlds. A thing has one, and a stack has one for each of its units, so they come in runs.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::save::saved;

/// The ids of an era from `first` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Lot {
    pub(super) era: u64,
    pub(super) first: u64,
    pub(super) end: u64,
}

saved!(Lot { 1: era, 2: first, 3: end });

impl Lot {
    pub(super) fn count(self) -> u64 {
        self.end.saturating_sub(self.first)
    }
}

pub(super) fn total(lots: &[Lot]) -> u64 {
    lots.iter().fold(0, |sum, lot| sum.saturating_add(lot.count()))
}

/// Moves up to `count` ids from the end of one list to the end of another.
pub(super) fn transfer(mut count: u64, from: &mut Vec<Lot>, to: &mut Vec<Lot>) {
    while let Some(last) = from.last_mut().filter(|_| count > 0) {
        let moved = Lot { first: last.end - last.count().min(count), ..*last };
        (last.end, count) = (moved.first, count - moved.count());
        from.pop_if(|last| last.count() == 0);
        to.push(moved);
    }
}

/// Sorts the lots, and joins those that meet.
pub(super) fn tidy(lots: &mut Vec<Lot>) {
    lots.sort_unstable_by_key(|lot| (lot.era, lot.first, lot.end));
    lots.dedup_by(|later, earlier| {
        let meets = (earlier.era, earlier.end) == (later.era, later.first);
        earlier.end = if meets { later.end } else { earlier.end };
        meets
    });
}

/// The end of each lot, by its era and first id. None overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct LotSet(BTreeMap<(u64, u64), u64>);

impl LotSet {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn lots(&self) -> impl Iterator<Item = Lot> {
        self.0.iter().map(|(&(era, first), &end)| Lot { era, first, end })
    }

    /// The last comes first.
    fn overlapping(&self, lot: Lot) -> impl Iterator<Item = Lot> {
        let before_its_end = self.0.range((lot.era, 0)..(lot.era, lot.end)).rev();
        before_its_end.map(|(&(era, first), &end)| Lot { era, first, end }).take_while(move |own| own.end > lot.first)
    }

    pub(super) fn has_any_of(&self, lots: &[Lot]) -> bool {
        lots.iter().any(|lot| self.overlapping(*lot).next().is_some())
    }

    /// The parts of these lots that it lacks.
    pub(super) fn lacking(&self, lots: &[Lot]) -> Vec<Lot> {
        let mut parts = Vec::new();
        for mut rest in lots.iter().copied() {
            for own in self.overlapping(rest) {
                parts.push(Lot { first: own.end, ..rest });
                rest.end = own.first;
            }
            parts.push(rest);
        }
        parts.retain(|part| part.count() > 0);
        parts
    }

    pub(crate) fn insert(&mut self, lots: &[Lot]) {
        for lot in lots {
            let parts = self.lacking(&[*lot]);
            self.0.extend(parts.into_iter().map(|part| ((part.era, part.first), part.end)));
        }
    }

    pub(crate) fn remove(&mut self, lots: &[Lot]) {
        for lot in lots {
            for own in Vec::from_iter(self.overlapping(*lot)) {
                self.0.remove(&(own.era, own.first));
                self.insert(&[Lot { end: lot.first, ..own }, Lot { first: lot.end, ..own }]);
            }
        }
    }
}

impl From<&[Lot]> for LotSet {
    fn from(lots: &[Lot]) -> Self {
        let mut set = Self::default();
        set.insert(lots);
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random::Random;

    fn ids(lots: impl IntoIterator<Item = Lot>) -> Vec<(u64, u64)> {
        let mut ids =
            Vec::from_iter(lots.into_iter().flat_map(|lot| (lot.first..lot.end).map(move |id| (lot.era, id))));
        ids.sort_unstable();
        ids
    }

    #[test]
    fn a_set_of_lots_is_the_set_of_their_ids() {
        let (mut random, mut set, mut model) = (Random::new(1), LotSet::default(), BTreeSet::new());
        for _ in 0..2000 {
            let first = random.below(40);
            let lot = Lot { era: random.below(2), first, end: first + 1 + random.below(12) };
            let lacking = Vec::from_iter(ids([lot]).into_iter().filter(|id| !model.contains(id)));
            assert_eq!(ids(set.lacking(&[lot])), lacking);
            assert_eq!(set.has_any_of(&[lot]), (lacking.len() as u64) < lot.count());
            if random.below(2) == 0 {
                set.insert(&[lot]);
                model.extend(ids([lot]));
            } else {
                set.remove(&[lot]);
                ids([lot]).iter().for_each(|id| _ = model.remove(id));
            }
            assert_eq!(ids(set.lots()), Vec::from_iter(model.iter().copied()));
        }
    }
}
