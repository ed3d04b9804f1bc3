//! The difference between two lists of components in bytes, so that a change sends only itself.
//!
//! ```text
//! splice:  edit ...
//! edit:    bytes to keep │ bytes to skip, or below zero to go back │ length │ bytes to insert
//! ```
//!
//! What follows the last edit is kept. Only the writer knows what the bytes mean: it pairs components, fields, the keys
//! of maps and the items of lists, and goes into those that differ.

mod part;

use std::collections::BTreeMap;
use std::ops::Range;

use self::part::{Part, Shape};
use crate::codec::{Reader, put, put_bytes};
use crate::limits::FRAME_BYTES_MAX;
use crate::{Components, DecodeError};

/// What an edit takes beside its insertion, at least. Fewer bytes are sent again rather than kept.
const EDIT_BYTES: usize = 3;

/// A difference of up to so many bytes is sent without looking into it.
const SMALL_BYTES: usize = 8;

/// A splice that is being written. Lists that begin alike share the work on that beginning, by cloning it.
#[derive(Clone, Debug, Default)]
pub struct Splice {
    edits: Vec<u8>,
    /// The edit that is under way keeps so many bytes up to `cursor` in the old list, and then inserts these.
    kept: usize,
    cursor: usize,
    inserted: Vec<u8>,
    /// The last of those repeat this much of the old list, which is too little to keep unless more follows.
    repeated: Range<usize>,
    /// The length of the old list so far.
    end: usize,
}

impl Splice {
    /// The splice that turns one list into another.
    pub fn between(old: &Components, new: &Components) -> Vec<u8> {
        Self::default().then(old, new).finish()
    }

    /// Goes on with the next components of the old list, and those that take their place.
    #[must_use]
    pub fn then(mut self, old: &Components, new: &Components) -> Self {
        self.compare(&Part::list(&old.0, self.end), &Part::list(&new.0, 0));
        self.end += old.0.len();
        self
    }

    /// Goes on with components that have not changed.
    #[must_use]
    pub fn then_same(mut self, same: &Components) -> Self {
        self.keep(self.end, &same.0);
        self.end += same.0.len();
        self
    }

    /// Its bytes.
    pub fn finish(mut self) -> Vec<u8> {
        self.go_to(self.end);
        self.edits
    }

    fn compare(&mut self, old: &Part<'_>, new: &Part<'_>) {
        let (same_start, same_end) = same_ends(old.bytes, new.bytes);
        if new.bytes.len() - same_start - same_end > SMALL_BYTES
            && let (Some((old_head, old_parts)), Some((new_head, new_parts))) = (old.split(), new.split())
        {
            self.compare(&old_head, &new_head);
            return self.compare_all(&old_parts, &new_parts);
        }
        let end = new.bytes.len() - same_end;
        self.keep(old.start, &new.bytes[..same_start]);
        self.insert(&new.bytes[same_start..end]);
        self.keep(old.start + old.bytes.len() - same_end, &new.bytes[end..]);
    }

    fn compare_all(&mut self, old: &[Part<'_>], new: &[Part<'_>]) {
        let from_the_end = old.iter().rev().zip(new.iter().rev());
        let same_from = new.len() - from_the_end.take_while(|(old, new)| old.key == new.key).count();
        // Most parts are where they were, so this is made only once one is not.
        let mut places = None;
        let mut next = 0;
        for (index, part) in new.iter().enumerate() {
            let is_at = |place: usize, part: &Part<'_>| old.get(place).is_some_and(|old| old.key == part.key);
            let place = if index >= same_from {
                Some(old.len() - (new.len() - index))
            } else if is_at(next, part) {
                Some(next)
            } else {
                let found = places.get_or_insert_with(|| unique_places(old)).get(part.key).copied().flatten();
                if part.shape == Shape::Value {
                    // An item of a list has no key but its bytes, and a short one can match by chance. Unless it has
                    // clearly moved, it is taken for a change to the next.
                    let has_moved = |place: &usize| {
                        part.bytes.len() > SMALL_BYTES
                            || new.get(index + 1).is_some_and(|after| is_at(place + 1, after))
                    };
                    found.filter(has_moved).or((next < old.len()).then_some(next))
                } else {
                    found
                }
            };
            if let Some(place) = place {
                self.compare(&old[place], part);
                next = place + 1;
            } else {
                self.insert(part.bytes);
            }
        }
    }

    fn insert(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.inserted.extend_from_slice(bytes);
            self.repeated = 0..0;
        }
    }

    /// The old list has these bytes at `start`.
    fn keep(&mut self, start: usize, bytes: &[u8]) {
        let end = start + bytes.len();
        if bytes.is_empty() {
            return;
        }
        if start != self.cursor || !self.inserted.is_empty() {
            let from = if self.repeated.end == start { self.repeated.start } else { start };
            if end - from < EDIT_BYTES {
                self.inserted.extend_from_slice(bytes);
                self.repeated = from..end;
                return;
            }
            self.inserted.truncate(self.inserted.len() - (start - from));
            self.go_to(from);
            self.repeated = 0..0;
        }
        self.kept += end - self.cursor;
        self.cursor = end;
    }

    fn go_to(&mut self, start: usize) {
        if start != self.cursor || !self.inserted.is_empty() {
            put(&mut self.edits, (self.kept, start as i64 - self.cursor as i64));
            put_bytes(&mut self.edits, &self.inserted);
            self.inserted.clear();
            (self.kept, self.cursor) = (0, start);
        }
    }
}

/// The place of each key, unless several parts have it.
fn unique_places<'a>(parts: &[Part<'a>]) -> BTreeMap<&'a [u8], Option<usize>> {
    let mut places = BTreeMap::new();
    for (place, part) in parts.iter().enumerate() {
        places.entry(part.key).and_modify(|known| *known = None).or_insert(Some(place));
    }
    places
}

/// How many bytes the two share at their starts, and how many of the rest at their ends.
fn same_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    if old == new {
        return (old.len(), 0);
    }
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let from_the_end = old[start..].iter().rev().zip(new[start..].iter().rev());
    (start, from_the_end.take_while(|(old, new)| old == new).count())
}

impl Components {
    /// This list once the [splice](Splice) is applied.
    pub fn spliced(&self, splice: &[u8]) -> Result<Self, DecodeError> {
        const OUTSIDE: DecodeError = DecodeError::Invalid("a splice reaches outside its list");
        let (mut edits, mut cursor, mut new) = (Reader(splice), 0, Vec::with_capacity(self.0.len()));
        while !edits.is_empty() {
            let (kept, skipped, inserted): (usize, isize, &[u8]) = edits.take()?;
            new.extend_from_slice(self.0[cursor..].get(..kept).ok_or(OUTSIDE)?);
            new.extend_from_slice(inserted);
            cursor = (cursor + kept).checked_add_signed(skipped).filter(|at| *at <= self.0.len()).ok_or(OUTSIDE)?;
            // By going back, a few bytes could ask for any number of copies.
            if new.len() > FRAME_BYTES_MAX {
                return Err(DecodeError::TooLong { length: new.len() as u64, limit: FRAME_BYTES_MAX });
            }
        }
        new.extend_from_slice(&self.0[cursor..]);
        Ok(Self(new))
    }
}
