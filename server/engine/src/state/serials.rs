//! Serial numbers, which hold across worlds. A thing has one, and a stack one for each unit, so they come in ranges.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::saved;

/// The serials of an era from `first` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct SerialRange {
    pub(crate) era: u64,
    pub(crate) first: u64,
    pub(crate) end: u64,
}

saved!(SerialRange { 1: era, 2: first, 3: end });

impl SerialRange {
    pub(crate) fn count(self) -> u64 {
        self.end.saturating_sub(self.first)
    }
}

pub(crate) fn total(serials: &[SerialRange]) -> u64 {
    serials.iter().fold(0, |sum, range| sum.saturating_add(range.count()))
}

/// Moves up to `count` serials from the end of one list to the end of another.
pub(crate) fn transfer(mut count: u64, from: &mut Vec<SerialRange>, to: &mut Vec<SerialRange>) {
    while let Some(last) = from.last_mut().filter(|_| count > 0) {
        let moved = SerialRange { first: last.end - last.count().min(count), ..*last };
        (last.end, count) = (moved.first, count - moved.count());
        from.pop_if(|last| last.count() == 0);
        to.push(moved);
    }
}

/// The serials from place `first` in the list up to but not including place `end`.
pub(crate) fn slice(serials: &[SerialRange], first: u64, end: u64) -> Vec<SerialRange> {
    let (mut rest, mut part) = (serials.to_vec(), Vec::new());
    transfer(total(serials).saturating_sub(end), &mut rest, &mut Vec::new());
    transfer(end.saturating_sub(first), &mut rest, &mut part);
    part
}

/// Sorts the ranges, and joins those that meet.
pub(crate) fn tidy(serials: &mut Vec<SerialRange>) {
    serials.sort_unstable_by_key(|range| (range.era, range.first, range.end));
    serials.dedup_by(|later, earlier| {
        let meets = (earlier.era, earlier.end) == (later.era, later.first);
        earlier.end = if meets { later.end } else { earlier.end };
        meets
    });
}

/// The end of each range, by its era and first id. None overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct SerialSet(BTreeMap<(u64, u64), u64>);

impl SerialSet {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[cfg(test)]
    fn serials(&self) -> impl Iterator<Item = SerialRange> {
        self.0.iter().map(|(&(era, first), &end)| SerialRange { era, first, end })
    }

    /// The last comes first.
    fn overlapping(&self, range: SerialRange) -> impl Iterator<Item = SerialRange> {
        let before_its_end = self.0.range((range.era, 0)..(range.era, range.end)).rev();
        before_its_end
            .map(|(&(era, first), &end)| SerialRange { era, first, end })
            .take_while(move |own| own.end > range.first)
    }

    pub(crate) fn has_any_of(&self, serials: &[SerialRange]) -> bool {
        serials.iter().any(|range| self.overlapping(*range).next().is_some())
    }

    /// The parts of these ranges that it has.
    pub(crate) fn among(&self, serials: &[SerialRange]) -> Vec<SerialRange> {
        let mut parts = Vec::new();
        for range in serials {
            for own in self.overlapping(*range) {
                parts.push(SerialRange { first: own.first.max(range.first), end: own.end.min(range.end), ..own });
            }
        }
        parts
    }

    /// The parts of these ranges that it lacks.
    pub(crate) fn lacking(&self, serials: &[SerialRange]) -> Vec<SerialRange> {
        let mut parts = Vec::new();
        for mut rest in serials.iter().copied() {
            for own in self.overlapping(rest) {
                parts.push(SerialRange { first: own.end, ..rest });
                rest.end = own.first;
            }
            parts.push(rest);
        }
        parts.retain(|part| part.count() > 0);
        parts
    }

    pub(crate) fn insert(&mut self, serials: &[SerialRange]) {
        for range in serials {
            let parts = self.lacking(&[*range]);
            self.0.extend(parts.into_iter().map(|part| ((part.era, part.first), part.end)));
        }
    }

    pub(crate) fn remove(&mut self, serials: &[SerialRange]) {
        for range in serials {
            for own in Vec::from_iter(self.overlapping(*range)) {
                self.0.remove(&(own.era, own.first));
                self.insert(&[SerialRange { end: range.first, ..own }, SerialRange { first: range.end, ..own }]);
            }
        }
    }
}

impl From<&[SerialRange]> for SerialSet {
    fn from(serials: &[SerialRange]) -> Self {
        let mut set = Self::default();
        set.insert(serials);
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random::Random;

    fn ids(serials: impl IntoIterator<Item = SerialRange>) -> Vec<(u64, u64)> {
        let mut ids = Vec::from_iter(
            serials.into_iter().flat_map(|range| (range.first..range.end).map(move |id| (range.era, id))),
        );
        ids.sort_unstable();
        ids
    }

    #[test]
    fn a_set_of_ranges_is_the_set_of_their_serials() {
        let (mut random, mut set, mut model) = (Random::new(1), SerialSet::default(), BTreeSet::new());
        for _ in 0..2000 {
            let first = random.below(40);
            let range = SerialRange { era: random.below(2), first, end: first + 1 + random.below(12) };
            let lacking = Vec::from_iter(ids([range]).into_iter().filter(|id| !model.contains(id)));
            assert_eq!(ids(set.lacking(&[range])), lacking);
            assert_eq!(
                ids(set.among(&[range])),
                Vec::from_iter(ids([range]).into_iter().filter(|id| model.contains(id)))
            );
            assert_eq!(set.has_any_of(&[range]), (lacking.len() as u64) < range.count());
            if random.below(2) == 0 {
                set.insert(&[range]);
                model.extend(ids([range]));
            } else {
                set.remove(&[range]);
                ids([range]).iter().for_each(|id| _ = model.remove(id));
            }
            assert_eq!(ids(set.serials()), Vec::from_iter(model.iter().copied()));
        }
    }
}
