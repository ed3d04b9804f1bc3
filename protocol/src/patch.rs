//! The difference between two lists of components, so that a change sends only its own component.
//!
//! ```text
//! patch:  edit ...
//! edit:   components to keep │ components to drop │ length │ components to insert
//! ```
//!
//! What follows the last edit is kept.

use crate::codec::{Reader, put};
use crate::{Components, DecodeError};

impl Components {
    /// Replaces `out` with the patch that turns this list into `new`.
    pub fn patch_to(&self, new: &Self, out: &mut Vec<u8>) {
        out.clear();
        let (mut old, mut kept, mut inserted) = (self.pieces(), 0_usize, Vec::new());
        for piece in new.pieces() {
            let Some(dropped) = old.clone().position(|candidate| candidate == piece) else {
                inserted.extend_from_slice(piece);
                continue;
            };
            if dropped > 0 || !inserted.is_empty() {
                put(out, (std::mem::take(&mut kept), dropped, std::mem::take(&mut inserted)));
            }
            old.nth(dropped);
            kept += 1;
        }
        let dropped = old.count();
        if dropped > 0 || !inserted.is_empty() {
            put(out, (kept, dropped, inserted));
        }
    }

    /// This list once the patch is applied.
    pub fn patched(&self, patch: &[u8]) -> Result<Self, DecodeError> {
        let (mut old, mut edits, mut new) = (self.pieces(), Reader(patch), Vec::new());
        let mut next = || old.next().ok_or(DecodeError::Invalid("a patch is longer than its list"));
        while !edits.is_empty() {
            let (kept, dropped, inserted): (u64, u64, &[u8]) = edits.take()?;
            (0..kept).try_for_each(|_| next().map(|piece| new.extend_from_slice(piece)))?;
            (0..dropped).try_for_each(|_| next().map(drop))?;
            new.extend_from_slice(inserted);
        }
        old.for_each(|piece| new.extend_from_slice(piece));
        Ok(Self(new))
    }

    /// Each component's bytes, with its kind and length.
    fn pieces(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let mut list = Reader(&self.0);
        std::iter::from_fn(move || {
            let start = list.0;
            list.take::<(u8, &[u8])>().ok().map(|_| &start[..start.len() - list.0.len()])
        })
    }
}
