//! Follows the units of stacks, so that merging and splitting cannot hide that something has left.
//!
//! A stack is whatever has a field that counts one. What stacks lose in one step goes to those of the same prefab that
//! gain in it. Any other gain is new, and is made from the other losses: see [`Batch`].

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{EntityId, PrefabId};

use super::World;
use super::link::link_mut;
use crate::limits::{SERIAL_RANGES_MAX, STACK_UNITS_MAX};
use crate::state::{Batch, Entity, Material, SerialRange, SerialSet, Snapshot, serials};

/// A stack, or a thing that may be a material or a product, as it was before the step that is under way changed it.
#[derive(Clone, Debug)]
pub(crate) struct Counted {
    id: EntityId,
    prefab: PrefabId,
    is_stack: bool,
    serials: Vec<SerialRange>,
    batches: Vec<Batch>,
}

/// The most units that the server itself puts in a stack like this one: the field `stack` beside its count, or else as many as it has.
pub(crate) fn stack_limit(world: &World, stack: &Entity) -> u64 {
    let declared =
        counter_of(world, stack).and_then(|(component, _)| world.field_of(stack, component, "stack")?.as_number());
    declared.map_or(0, |limit| limit as u64).max(units_of(world, stack)).max(1)
}

/// The component and the field that count the entity's units, if it is a stack.
pub(crate) fn counter_of<'a>(world: &'a World, entity: &Entity) -> Option<&'a (Arc<str>, Arc<str>)> {
    let mut counters = world.registry.counters.iter().filter(|_| !entity.is_player());
    counters.find(|(component, _)| world.instance(entity, component).is_some())
}

/// Changes the number of a stack, unbeknown to the step that is under way.
pub(crate) fn set_count(world: &mut World, id: EntityId, count: f64) {
    if let Some((component, field)) = world.entity(id).and_then(|stack| counter_of(world, stack)).cloned() {
        let noted = world.outputs.stacks.len();
        world.write_field(id, &component, &field, count.into()).ok();
        world.outputs.stacks.truncate(noted);
    }
}

pub(crate) fn follows_materials(world: &World) -> bool {
    !world.source().is_first_revision()
}

pub(crate) fn count_of(world: &World, entity: &Entity) -> Option<f64> {
    let (component, field) = counter_of(world, entity)?;
    world.field_of(entity, component, field)?.as_number()
}

fn units_of(world: &World, entity: &Entity) -> u64 {
    count_of(world, entity).map_or(0, |count| (count as u64).min(STACK_UNITS_MAX))
}

/// What the entity is known by in every world. One that was made here, and is as it was, stores nothing.
pub(crate) fn serials_of(world: &World, entity: &Entity) -> Vec<SerialRange> {
    if let Some(sparse) = entity.sparse.as_ref().filter(|sparse| !sparse.serials.is_empty()) {
        return sparse.serials.clone();
    }
    let own_serial = world.state().link.serial_of(entity.id);
    let own_era = || Snapshot::hash_of([own_serial.era, own_serial.first].map(u64::to_le_bytes).as_flattened());
    match units_of(world, entity) {
        0 => vec![own_serial],
        end => vec![SerialRange { era: own_era(), first: 0, end }],
    }
}

/// The entity, which may be a stack, is new, or is about to end or to have its count changed.
#[inline]
pub(crate) fn note(world: &mut World, id: EntityId, is_new: bool) {
    if world.linked_as().is_some()
        && let Some(counted) = world.entity(id).and_then(|entity| Counted::of(world, entity, is_new))
    {
        world.outputs.stacks.push(counted);
    }
}

/// Gives each stack that has been noted as many serials as it has units. It waits until nothing can be undone.
#[inline]
pub(crate) fn settle(world: &mut World) {
    if !world.outputs.stacks.is_empty() && !world.store.is_undoable() {
        let mut settlement = Settlement::begin(world, Vec::new());
        settlement.craft(world);
        settlement.end(world);
    }
}

pub(crate) fn set_serials(world: &mut World, id: EntityId, serials: Vec<SerialRange>) {
    if let Some(entity) = world.store.entity_mut(id) {
        entity.sparse_mut().serials = serials;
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
            let made = link_mut(world).new_serials(missing);
            settlement.stacks[place].serials.push(made);
            settlement.batches.push(recipe.repeat(made, &mut settlement.spare));
        }
    }
    settlement.end(world);
}

impl Counted {
    fn of(world: &World, entity: &Entity, is_new: bool) -> Option<Self> {
        let is_stack = count_of(world, entity).is_some();
        let can_be_a_product = is_new && entity.parent.is_none() && !entity.is_player();
        // A tree that is felled is no material, or a rollback would take the whole tree for its last log.
        let can_be_a_material = entity.holder().is_some() || !Batch::of(entity).is_empty();
        if !(is_stack || follows_materials(world) && (can_be_a_product || can_be_a_material)) {
            return None;
        }
        let is_empty = is_new || is_stack && units_of(world, entity) == 0;
        let serials = if is_empty { Vec::new() } else { serials_of(world, entity) };
        let batches = if is_empty { Vec::new() } else { Batch::of(entity).to_vec() };
        Some(Self { id: entity.id, prefab: entity.prefab, is_stack, serials, batches })
    }

    fn units(&self, world: &World) -> u64 {
        world.entity(self.id).map_or(0, |entity| if self.is_stack { units_of(world, entity) } else { 1 })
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
        let mut stacks = std::mem::take(&mut world.outputs.stacks);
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
        if products.is_empty() || self.spare.values().all(Vec::is_empty) || !follows_materials(world) {
            return;
        }
        let count = products.iter().map(|stack| stack.missing(world)).sum();
        let made = link_mut(world).new_serials(count);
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
                stack.serials.push(link_mut(world).new_serials(missing));
            }
            let own = if self.batches.is_empty() { SerialSet::default() } else { SerialSet::from(&stack.serials[..]) };
            let batches = self.batches.iter().filter(|batch| own.has_any_of(&[batch.made]));
            if let Some(entity) = world.store.entity_mut(stack.id) {
                let sparse = entity.sparse_mut();
                sparse.batches = batches.rev().take(SERIAL_RANGES_MAX).cloned().collect();
                sparse.serials = stack.serials;
            }
        }
        if let Some(watch) = &mut world.store.watch {
            watch.note_used_up(Material::list(self.spare));
        }
    }
}
