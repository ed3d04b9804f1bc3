//! Keys in the order of their numbers. The library's trees do not count their branches, so this is a tree of blocks: a
//! rank among a million adds up the lengths of some 2,000. A change is only noted in its block, and sorted in with many
//! others, as finding its exact place would wait for memory at every step.

use std::cmp::Ordering;
use std::sync::Arc;

use imbl::OrdMap;
use smol_str::SmolStr;

/// A larger block is cut up, and a smaller one joins the one before it.
const BLOCK_MAX: usize = 1024;
const BLOCK_MIN: usize = BLOCK_MAX / 4;

/// The changes that a block notes before they are sorted in.
const CHANGES_MAX: usize = 128;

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

/// It has what is sorted or added, less what is removed.
#[derive(Clone, Debug, Default)]
struct Block {
    sorted: Arc<[Entry]>,
    added: Vec<Entry>,
    removed: Vec<Entry>,
}

impl Block {
    fn len(&self) -> usize {
        self.sorted.len() + self.added.len() - self.removed.len()
    }

    fn count_above(&self, entry: &Entry) -> usize {
        let above = |entries: &[Entry]| entries.iter().filter(|other| *other < entry).count();
        self.sorted.partition_point(|other| other < entry) + above(&self.added) - above(&self.removed)
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        let mut all = Vec::from_iter(self.sorted.iter().chain(&self.added));
        let mut removed = Vec::from_iter(&self.removed);
        all.sort();
        removed.sort();
        let mut removed = removed.into_iter().peekable();
        all.into_iter().filter(move |entry| removed.next_if_eq(entry).is_none())
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ranking {
    /// Each has the entries from its key up to the next one's.
    blocks: OrdMap<Entry, Arc<Block>>,
}

impl Ranking {
    pub(super) fn insert(&mut self, key: &SmolStr, number: f64) {
        if self.blocks.is_empty() {
            self.blocks.insert(FIRST, Arc::default());
        }
        self.note(Entry { number, key: key.clone() }, |block| &mut block.added);
    }

    /// The key has to have that number.
    pub(super) fn remove(&mut self, key: &SmolStr, number: f64) {
        self.note(Entry { number, key: key.clone() }, |block| &mut block.removed);
    }

    fn note(&mut self, entry: Entry, changes: fn(&mut Block) -> &mut Vec<Entry>) {
        let Some((start, block)) = self.blocks.get_prev_mut(&entry) else { return };
        let block = Arc::make_mut(block);
        changes(block).push(entry);
        if block.added.len() + block.removed.len() >= CHANGES_MAX {
            let (start, entries) = (start.clone(), block.entries().cloned().collect());
            self.replace_block(start, entries);
        }
    }

    fn replace_block(&mut self, mut start: Entry, mut entries: Vec<Entry>) {
        if entries.len() < BLOCK_MIN && start != FIRST {
            self.blocks.remove(&start);
            if let Some((earlier, block)) = self.blocks.get_prev(&start) {
                (start, entries) = (earlier.clone(), block.entries().cloned().chain(entries).collect());
            }
        }
        let block = |entries: Vec<Entry>| Arc::new(Block { sorted: entries.into(), ..Block::default() });
        while entries.len() > BLOCK_MAX {
            let last = entries.split_off(entries.len() - BLOCK_MAX / 2);
            self.blocks.insert(last[0].clone(), block(last));
        }
        self.blocks.insert(start, block(entries));
    }

    pub(super) fn count_above(&self, key: &str, number: f64) -> usize {
        let entry = Entry { number, key: key.into() };
        let Some((start, block)) = self.blocks.get_prev(&entry) else { return 0 };
        let in_earlier_blocks: usize = self.blocks.range::<_, Entry>(..start).map(|(_, block)| block.len()).sum();
        in_earlier_blocks + block.count_above(&entry)
    }

    pub(super) fn starting_at(&self, mut skipped: usize) -> impl Iterator<Item = (&str, f64)> {
        let mut blocks = self.blocks.values().peekable();
        while let Some(block) = blocks.next_if(|block| block.len() <= skipped) {
            skipped -= block.len();
        }
        blocks.flat_map(|block| block.entries()).skip(skipped).map(|entry| (entry.key.as_str(), entry.number))
    }
}
