//! Follows the units of stacks, so that merging and splitting cannot hide that something has left.
//!
//! A stack is whatever has a number in `item.count`. What stacks lose in one step goes to those of the same prefab that
//! gain in it. Any other gain is new, and is made from the other losses: see [`super::materials`].

use std::collections::BTreeMap;

use coldflame_protocol::{EntityId, PrefabId};

use super::materials::{Batch, Material};
use super::serials::{self, SerialRange, SerialSet};
use crate::limits::{SERIAL_RANGES_MAX, STACK_UNITS_MAX};
use crate::{Entity, Snapshot, World};

/// The component and the field.
pub(crate) const COUNT: (&str, &str) = ("item", "count");

/// A stack, or a thing that may be a material or a product, as it was before the step that is under way changed it.
#[derive(Clone, Debug)]
pub(crate) struct Counted {
    id: EntityId,
    prefab: PrefabId,
    is_stack: bool,
    serials: Vec<SerialRange>,
    batches: Vec<Batch>,
}

/// The most units that the server itself puts in a stack like this one: its `item.stack`, or else as many as it has.
pub(crate) fn stack_limit(world: &World, stack: &Entity) -> u64 {
    let declared = world.field_of(stack, COUNT.0, "stack").and_then(|limit| limit.as_number());
    declared.map_or(0, |limit| limit as u64).max(world.units_of(stack)).max(1)
}

impl World {
    pub(crate) fn count_of(&self, entity: &Entity) -> Option<f64> {
        self.field_of(entity, COUNT.0, COUNT.1)?.as_number()
    }

    fn units_of(&self, entity: &Entity) -> u64 {
        self.count_of(entity).map_or(0, |count| (count as u64).min(STACK_UNITS_MAX))
    }

    /// What the entity is known by in every world. One that was made here, and is as it was, stores nothing.
    pub(crate) fn serials_of(&self, entity: &Entity) -> Vec<SerialRange> {
        if let Some(extras) = entity.extras.as_ref().filter(|extras| !extras.serials.is_empty()) {
            return extras.serials.clone();
        }
        let passport = self.state.link.passport(entity.id);
        let own_era = || Snapshot::hash_of([passport.era, passport.first].map(u64::to_le_bytes).as_flattened());
        match self.units_of(entity) {
            0 => vec![passport],
            end => vec![SerialRange { era: own_era(), first: 0, end }],
        }
    }

    /// The entity, which may be a stack, is new, or is about to end or to have its count changed.
    #[inline]
    pub(crate) fn note_stack(&mut self, id: EntityId, is_new: bool) {
        if self.linked_as().is_some()
            && let Some(counted) = self.entity(id).and_then(|entity| Counted::of(self, entity, is_new))
        {
            self.calls.stacks.push(counted);
        }
    }

    /// Gives each stack that has been noted as many serials as it has units. It waits until nothing can be undone.
    #[inline]
    pub(crate) fn settle_stacks(&mut self) {
        if !self.calls.stacks.is_empty() && !self.calls.is_undoable() {
            let mut settlement = Settlement::begin(self, Vec::new());
            settlement.craft(self);
            settlement.end(self);
        }
    }

    pub(super) fn set_serials(&mut self, id: EntityId, serials: Vec<SerialRange>) {
        if let Some(entity) = self.entity_unpublished(id) {
            entity.extras.get_or_insert_default().serials = serials;
        }
    }
}

/// Settles what a restore has changed. What it has brought back gets the serials in `revived`, and each made thing
/// takes the materials that it had, as the restore may have undone many unrelated steps.
pub(crate) fn settle_restored(world: &mut World, revived: Vec<Material>) {
    let mut settlement = Settlement::begin(world, revived);
    for place in 0..settlement.stacks.len() {
        let stack = &settlement.stacks[place];
        let missing = stack.missing(world);
        let recipe = world.entity(stack.id).and_then(|entity| Batch::of(entity).last().cloned());
        if let Some(recipe) = recipe.filter(|_| missing > 0) {
            let made = world.state.link.new_serials(missing);
            settlement.stacks[place].serials.push(made);
            settlement.batches.push(recipe.repeat(made, &mut settlement.spare));
        }
    }
    settlement.end(world);
}

impl Counted {
    fn of(world: &World, entity: &Entity, is_new: bool) -> Option<Self> {
        let is_stack = world.count_of(entity).is_some();
        let can_be_a_product = is_new && entity.parent.is_none() && entity.parts.player.is_none();
        // A tree that is felled is no material, or a rollback would take the whole tree for its last log.
        let can_be_a_material = entity.holder().is_some() || !Batch::of(entity).is_empty();
        if !(is_stack || world.rules().travel.follow_materials && (can_be_a_product || can_be_a_material)) {
            return None;
        }
        let is_empty = is_new || is_stack && world.units_of(entity) == 0;
        let serials = if is_empty { Vec::new() } else { world.serials_of(entity) };
        let batches = if is_empty { Vec::new() } else { Batch::of(entity).to_vec() };
        Some(Self { id: entity.id, prefab: entity.prefab, is_stack, serials, batches })
    }

    fn units(&self, world: &World) -> u64 {
        world.entity(self.id).map_or(0, |entity| if self.is_stack { world.units_of(entity) } else { 1 })
    }

    /// How many of its units have no serial yet.
    fn missing(&self, world: &World) -> u64 {
        self.units(world).saturating_sub(serials::total(&self.serials))
    }

    fn take_from(&mut self, world: &World, spare: &mut Vec<SerialRange>) {
        serials::transfer(self.missing(world), spare, &mut self.serials);
    }
}

/// One step's stacks, while their serials are shared out.
struct Settlement {
    stacks: Vec<Counted>,
    /// All that any of their units belong to.
    batches: Vec<Batch>,
    /// The raw materials that the step has used up, by prefab.
    spare: BTreeMap<String, Vec<SerialRange>>,
}

impl Settlement {
    /// Moves serials from the stacks that have lost units to those that have gained.
    fn begin(world: &mut World, revived: Vec<Material>) -> Self {
        let mut stacks = std::mem::take(&mut world.calls.stacks);
        stacks.sort_by_key(|stack| stack.id);
        stacks.dedup_by_key(|stack| stack.id);
        let mut batches = Vec::from_iter(stacks.iter_mut().flat_map(|stack| std::mem::take(&mut stack.batches)));
        batches.sort_by_key(|batch| (batch.made.era, batch.made.first));
        batches.dedup();

        let mut loose = BTreeMap::<u16, Vec<SerialRange>>::new();
        for stack in &mut stacks {
            let lost = serials::total(&stack.serials).saturating_sub(stack.units(world));
            serials::transfer(lost, &mut stack.serials, loose.entry(stack.prefab.0).or_default());
        }
        for stack in &mut stacks {
            stack.take_from(world, loose.entry(stack.prefab.0).or_default());
        }

        // What is taken apart gives back the very units that went into it.
        let mut spare = BTreeMap::<String, Vec<SerialRange>>::new();
        let used_up = loose.into_iter().flat_map(|(prefab, serials)| {
            Material { prefab: world.prefab_names()[usize::from(prefab)].clone(), serials }.raw(&batches)
        });
        for Material { prefab, serials } in used_up.chain(revived) {
            spare.entry(prefab).or_default().extend(serials);
        }
        for stack in &mut stacks {
            if let Some(serials) = spare.get_mut(&world.prefab_names()[usize::from(stack.prefab.0)]) {
                stack.take_from(world, serials);
            }
        }
        Self { stacks, batches, spare }
    }

    /// Whatever is new was made from whatever has been used up.
    fn craft(&mut self, world: &mut World) {
        let products = Vec::from_iter(self.stacks.iter_mut().filter(|stack| stack.missing(world) > 0));
        if products.is_empty() || self.spare.values().all(Vec::is_empty) || !world.rules().travel.follow_materials {
            return;
        }
        let count = products.iter().map(|stack| stack.missing(world)).sum();
        let made = world.state.link.new_serials(count);
        let is_mixed = products.iter().any(|stack| stack.prefab != products[0].prefab);
        self.batches.push(Batch::new(made, is_mixed, Material::list(std::mem::take(&mut self.spare)), &self.batches));
        let mut serials = vec![made];
        for stack in products {
            stack.take_from(world, &mut serials);
        }
    }

    fn end(self, world: &mut World) {
        for mut stack in self.stacks.into_iter().filter(|stack| stack.is_stack || !stack.serials.is_empty()) {
            serials::tidy(&mut stack.serials);
            if stack.serials.len() >= SERIAL_RANGES_MAX {
                stack.serials.sort_by_key(|range| std::cmp::Reverse(range.count()));
                stack.serials.truncate(SERIAL_RANGES_MAX - 1);
            }
            let missing = stack.missing(world);
            if missing > 0 {
                stack.serials.push(world.state.link.new_serials(missing));
            }
            let own = if self.batches.is_empty() { SerialSet::default() } else { SerialSet::from(&stack.serials[..]) };
            let batches = self.batches.iter().filter(|batch| own.has_any_of(&[batch.made]));
            if let Some(entity) = world.entity_unpublished(stack.id) {
                let extras = entity.extras.get_or_insert_default();
                extras.batches = batches.rev().take(SERIAL_RANGES_MAX).cloned().collect();
                extras.serials = stack.serials;
            }
        }
        if let Some(watch) = &mut world.calls.watch {
            watch.note_used_up(Material::list(self.spare));
        }
    }
}
