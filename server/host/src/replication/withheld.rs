//! The entities that are in a viewer's cells but not in its replica.
//!
//! An entity is withheld whole, as if it were out of view. So all that a replica holds stays true and checked, and there
//! is never a queue of old news about it: when it is shown again, it is shown as it is then.

use coldflame_protocol::EntityId;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// The player may not see it.
    Hidden,
    /// The player may, but the link has no room for it.
    Rationed,
}

#[derive(Default)]
pub(super) struct Withheld {
    causes: FxHashMap<EntityId, Cause>,
    rationed: usize,
}

impl Withheld {
    #[inline]
    pub(super) fn cause(&self, id: EntityId) -> Option<Cause> {
        self.causes.get(&id).copied()
    }

    /// Says whether it was shown until now.
    pub(super) fn insert(&mut self, id: EntityId, cause: Cause) -> bool {
        let before = self.causes.insert(id, cause);
        self.rationed += usize::from(cause == Cause::Rationed);
        self.rationed -= usize::from(before == Some(Cause::Rationed));
        before.is_none()
    }

    /// Says whether it was withheld.
    #[inline]
    pub(super) fn remove(&mut self, id: EntityId) -> bool {
        let before = if self.causes.is_empty() { None } else { self.causes.remove(&id) };
        self.rationed -= usize::from(before == Some(Cause::Rationed));
        before.is_some()
    }

    pub(super) fn is_any_rationed(&self) -> bool {
        self.rationed > 0
    }

    /// In no order that means anything.
    pub(super) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.causes.keys().copied()
    }
}
