//! What things were made from. A spear that has left for another world takes its logs along: a world that goes back
//! to before it was made loses those, and one in which a log has left instead has the spear taken apart.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Entity;
use super::serials::{self, SerialRange, SerialSet};
use crate::limits::{BATCH_SOURCES_MAX, SERIAL_RANGES_MAX};
use crate::saved;

/// Some units of one prefab.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Material {
    pub(crate) prefab: String,
    pub(crate) serials: Vec<SerialRange>,
}

saved!(Material { 1: prefab, 2: serials });

/// The units that one step made, and the raw materials that went into them. Each unit has an even share of those.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Batch {
    pub(crate) made: SerialRange,
    /// Its units are of several prefabs, so nothing says which has what: each stands for all of the materials.
    pub(crate) is_mixed: bool,
    pub(crate) materials: Vec<Material>,
    /// The batches of those materials that share theirs with other units, as four planks do a log. Nearest first.
    pub(crate) sources: Vec<Batch>,
}

saved!(Batch { 1: made, 2: is_mixed, 3: materials, 4: sources });

impl Material {
    pub(crate) fn list(by_prefab: BTreeMap<String, Vec<SerialRange>>) -> Vec<Self> {
        let mut list = Vec::new();
        for (prefab, mut serials) in by_prefab.into_iter().filter(|(_, serials)| !serials.is_empty()) {
            serials::tidy(&mut serials);
            serials.truncate(SERIAL_RANGES_MAX);
            list.push(Self { prefab, serials });
        }
        list
    }

    /// These units, with each that has materials all to itself replaced by those.
    pub(crate) fn raw(mut self, batches: &[Batch]) -> Vec<Self> {
        let mut raw = Vec::new();
        for batch in batches.iter().filter(|batch| batch.is_even()) {
            raw.extend(batch.materials_in(&self.serials));
            self.serials = SerialSet::from(&[batch.made][..]).lacking(&self.serials);
        }
        raw.push(self);
        raw
    }
}

impl Batch {
    /// `known` has the batches of all that has been used up.
    pub(crate) fn new(made: SerialRange, is_mixed: bool, materials: Vec<Material>, known: &[Self]) -> Self {
        let mut used = SerialSet::default();
        materials.iter().for_each(|material| used.insert(&material.serials));
        let mut sources = Vec::new();
        for batch in known.iter().chain(known.iter().flat_map(|batch| &batch.sources)) {
            let source = Self { sources: Vec::new(), ..batch.clone() };
            let shares = batch.materials_in(&used.among(&[batch.made]));
            if !shares.is_empty() && sources.len() < BATCH_SOURCES_MAX && !sources.contains(&source) {
                shares.iter().for_each(|material| used.insert(&material.serials));
                sources.push(source);
            }
        }
        Self { made, is_mixed, materials, sources }
    }

    pub(crate) fn of(entity: &Entity) -> &[Self] {
        entity.sparse.as_ref().map_or(&[], |sparse| &sparse.batches)
    }

    /// Whether no two of its units share a unit of material.
    pub(crate) fn is_even(&self) -> bool {
        let divides = |material: &Material| serials::total(&material.serials).is_multiple_of(self.made.count());
        !self.is_mixed && self.materials.iter().all(divides)
    }

    /// The materials of which any part is in those of `units` that are of this batch.
    pub(crate) fn materials_in(&self, units: &[SerialRange]) -> Vec<Material> {
        self.shares(units, true)
    }

    /// The materials that are in those, and in no other of its units.
    pub(crate) fn materials_only_in(&self, units: &[SerialRange]) -> Vec<Material> {
        self.shares(units, false)
    }

    fn shares(&self, units: &[SerialRange], with_shared: bool) -> Vec<Material> {
        let mut own = SerialSet::from(&[self.made][..]).among(units);
        serials::tidy(&mut own);
        if self.is_mixed {
            let has_all = if with_shared { !own.is_empty() } else { own == [self.made] };
            return if has_all { self.materials.clone() } else { Vec::new() };
        }
        let share = |material: &Material| {
            let (total, made) = (u128::from(serials::total(&material.serials)), u128::from(self.made.count().max(1)));
            let place = |serial: u64, rounds_up: bool| {
                let scaled = u128::from(serial - self.made.first) * total;
                (if rounds_up { scaled.div_ceil(made) } else { scaled / made }) as u64
            };
            let parts = own.iter().flat_map(|range| {
                serials::slice(&material.serials, place(range.first, !with_shared), place(range.end, with_shared))
            });
            Material { prefab: material.prefab.clone(), serials: parts.collect() }
        };
        self.materials.iter().map(share).filter(|material| !material.serials.is_empty()).collect()
    }

    /// A batch of other units by the same recipe, with materials that it takes from `spare`.
    pub(crate) fn repeat(&self, made: SerialRange, spare: &mut BTreeMap<String, Vec<SerialRange>>) -> Self {
        let mut taken = BTreeMap::<String, Vec<SerialRange>>::new();
        for Material { prefab, serials } in &self.materials {
            let count = serials::total(serials).saturating_mul(made.count()).div_ceil(self.made.count().max(1));
            serials::transfer(
                count,
                spare.entry(prefab.clone()).or_default(),
                taken.entry(prefab.clone()).or_default(),
            );
        }
        Self { made, is_mixed: false, materials: Material::list(taken), sources: self.sources.clone() }
    }
}
