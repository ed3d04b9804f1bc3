//! Keys in the order of their numbers. The tree does not count its branches, so it is cut into counted blocks: a rank
//! among a million adds up some 2,000 of those, and walks part of one.

use std::cmp::Ordering;

use imbl::{OrdMap, OrdSet};
use smol_str::SmolStr;

/// A larger block is halved, and a smaller one joins the one before it.
const BLOCK_MAX: usize = 1024;
const BLOCK_MIN: usize = BLOCK_MAX / 4;

#[derive(Clone, Debug)]
struct Entry {
    number: f64,
    key: SmolStr,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.number.total_cmp(&self.number).then_with(|| self.key.cmp(&other.key))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

/// Where the first block starts. Numbers are finite.
const FIRST: Entry = Entry { number: f64::INFINITY, key: SmolStr::new_static("") };

#[derive(Clone, Debug, Default)]
pub(super) struct Ranking {
    entries: OrdSet<Entry>,
    /// How many entries there are from each of these up to the next.
    blocks: OrdMap<Entry, usize>,
}

impl Ranking {
    pub(super) fn insert(&mut self, key: &SmolStr, number: f64) {
        let entry = Entry { number, key: key.clone() };
        self.entries.insert(entry.clone());
        self.grow_block_of(&entry, 1);
    }

    pub(super) fn remove(&mut self, key: &SmolStr, number: f64) {
        let entry = Entry { number, key: key.clone() };
        self.entries.remove(&entry);
        let Some((start, count)) = self.blocks.get_prev_mut(&entry) else { return };
        *count -= 1;
        if *count < BLOCK_MIN && *start != FIRST {
            let (start, count) = (start.clone(), *count);
            self.blocks.remove(&start);
            self.grow_block_of(&start, count);
        }
    }

    fn grow_block_of(&mut self, entry: &Entry, added: usize) {
        let Some((start, count)) = self.blocks.get_prev_mut(entry) else {
            self.blocks.insert(FIRST, added);
            return;
        };
        *count += added;
        if *count > BLOCK_MAX
            && let Some(middle) = self.entries.range::<_, Entry>(start..).nth(BLOCK_MAX / 2)
        {
            let rest = std::mem::replace(count, BLOCK_MAX / 2) - BLOCK_MAX / 2;
            self.blocks.insert(middle.clone(), rest);
        }
    }

    pub(super) fn count_above(&self, key: &str, number: f64) -> usize {
        let entry = Entry { number, key: key.into() };
        let Some((start, _)) = self.blocks.get_prev(&entry) else { return 0 };
        let in_earlier_blocks: usize = self.blocks.range::<_, Entry>(..start).map(|(_, count)| count).sum();
        in_earlier_blocks + self.entries.range::<_, Entry>(start..).take_while(|other| **other < entry).count()
    }

    pub(super) fn starting_at(&self, mut skipped: usize) -> impl Iterator<Item = (&str, f64)> {
        let mut rest = None;
        for (start, count) in &self.blocks {
            if skipped < *count {
                rest = Some(self.entries.range::<_, Entry>(start..).skip(skipped));
                break;
            }
            skipped -= count;
        }
        rest.into_iter().flatten().map(|entry| (entry.key.as_str(), entry.number))
    }
}
