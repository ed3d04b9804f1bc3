//! Follows the units of stacks, so that merging and splitting cannot hide that something has left.
//!
//! A stack is whatever has a number in `item.count`. What stacks lose in one step goes to those of the same prefab that
//! gain in it. Any other gain is new, and any other loss is used up.

use std::collections::BTreeMap;

use coldflame_protocol::{EntityId, PrefabId};

use super::lots::{self, Lot};
use crate::limits::{LOTS_MAX, STACK_UNITS_MAX};
use crate::{Entity, Snapshot, World};

/// The component and the field.
pub(crate) const COUNT: (&str, &str) = ("item", "count");

/// A stack as it was before the step that is under way changed it.
#[derive(Clone, Debug)]
pub(crate) struct Counted {
    id: EntityId,
    prefab: PrefabId,
    lots: Vec<Lot>,
}

impl World {
    pub(super) fn count_of(&self, entity: &Entity) -> Option<f64> {
        self.field_of(entity, COUNT.0, COUNT.1)?.as_number()
    }

    fn units_of(&self, entity: &Entity) -> u64 {
        self.count_of(entity).map_or(0, |count| (count as u64).min(STACK_UNITS_MAX))
    }

    /// What the entity is known by in every world. One that was made here, and is as it was, stores nothing.
    pub(super) fn lots_of(&self, entity: &Entity) -> Vec<Lot> {
        if let Some(extras) = entity.extras.as_ref().filter(|extras| !extras.lots.is_empty()) {
            return extras.lots.clone();
        }
        let passport = self.state.link.passport(entity.id);
        let own_era = || Snapshot::hash_of([passport.era, passport.first].map(u64::to_le_bytes).as_flattened());
        match self.units_of(entity) {
            0 => vec![passport],
            end => vec![Lot { era: own_era(), first: 0, end }],
        }
    }

    /// The entity, which may be a stack, is new, or is about to end or to have its count changed.
    #[inline]
    pub(crate) fn note_stack(&mut self, id: EntityId, is_new: bool) {
        if self.linked_as().is_some()
            && let Some(entity) = self.entity(id).filter(|entity| self.count_of(entity).is_some())
        {
            let lots = if is_new || self.units_of(entity) == 0 { Vec::new() } else { self.lots_of(entity) };
            self.calls.stacks.push(Counted { id, prefab: entity.prefab, lots });
        }
    }

    /// Gives each stack that has been noted as many ids as it has units. It waits until nothing can be undone.
    #[inline]
    pub(crate) fn settle_stacks(&mut self) {
        if !self.calls.stacks.is_empty() && !self.calls.is_undoable() {
            self.settle_noted_stacks();
        }
    }

    fn settle_noted_stacks(&mut self) {
        let mut stacks = std::mem::take(&mut self.calls.stacks);
        stacks.sort_by_key(|stack| stack.id);
        stacks.dedup_by_key(|stack| stack.id);
        let units = |world: &Self, id| world.entity(id).map_or(0, |entity| world.units_of(entity));
        let mut loose = BTreeMap::<u16, Vec<Lot>>::new();
        for Counted { id, prefab, lots } in &mut stacks {
            lots::transfer(
                lots::total(lots).saturating_sub(units(self, *id)),
                lots,
                loose.entry(prefab.0).or_default(),
            );
        }
        for Counted { id, prefab, mut lots } in stacks {
            let wanted = units(self, id);
            lots::transfer(wanted.saturating_sub(lots::total(&lots)), loose.entry(prefab.0).or_default(), &mut lots);
            lots::tidy(&mut lots);
            if lots.len() >= LOTS_MAX {
                lots.sort_by_key(|lot| std::cmp::Reverse(lot.count()));
                lots.truncate(LOTS_MAX - 1);
            }
            let link = &mut self.state.link;
            let (first, era) = (link.units, !link.eras.last().map_or(0, |era| era.name));
            link.units = first.saturating_add(wanted.saturating_sub(lots::total(&lots)));
            lots.extend((link.units > first).then_some(Lot { era, first, end: link.units }));
            self.set_lots(id, lots);
        }
    }

    pub(super) fn set_lots(&mut self, id: EntityId, lots: Vec<Lot>) {
        if let Some(entity) = self.entity_unpublished(id) {
            entity.extras.get_or_insert_default().lots = lots;
        }
    }
}
