//! The components of one entity: Rust values by their numbers, and fields by their names.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use coldflame_protocol::Value;
use serde::Serialize;

use crate::save::{Erased, Numbered};
use crate::saved;

/// The numbers that typed components can have.
pub(crate) const TYPED_NUMBERS: Range<u32> = 1..u64::BITS;

#[derive(Clone, Debug, Default, PartialEq)]
// The bits come first, so that they share a cache line with what a step touches.
#[repr(C)]
pub(crate) struct ComponentStore {
    /// A bit for each of `typed`, so that finding one, or that there is none, takes no search.
    numbers: u64,
    /// By rising number.
    typed: Box<[Box<dyn Erased>]>,
    /// They go by names, so they outlast their mechanic.
    pub(crate) named: Vec<Attached>,
}

/// How an entity's component differs from what its prefab and the defaults say.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Attached {
    pub(crate) name: Arc<str>,
    /// The prefab has it, but this entity no longer does.
    pub(crate) is_removed: bool,
    /// Those that have been written.
    pub(crate) fields: Vec<Written>,
}

saved!(Attached { 1: name, 2: is_removed, 3: fields });

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Written {
    pub(crate) name: Arc<str>,
    pub(crate) value: Value,
}

saved!(Written { 1: name, 2: value });

impl ComponentStore {
    /// Where the component of that number is, or else where it would go.
    #[inline]
    fn place(&self, number: u32) -> Result<usize, usize> {
        let bit = 1u64.unbounded_shl(number);
        let place = (self.numbers & bit.wrapping_sub(1)).count_ones() as usize;
        if self.numbers & bit == 0 { Err(place) } else { Ok(place) }
    }

    #[inline]
    pub(crate) fn get<T: Numbered>(&self) -> Option<&T> {
        (&*self.typed[self.place(T::NUMBER).ok()?] as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn get_mut<T: Numbered>(&mut self) -> Option<&mut T> {
        (&mut *self.typed[self.place(T::NUMBER).ok()?] as &mut dyn Any).downcast_mut()
    }

    pub(crate) fn insert(&mut self, component: Box<dyn Erased>) {
        match self.place(component.number()) {
            Ok(place) => self.typed[place] = component,
            Err(place) => {
                self.numbers |= 1u64.unbounded_shl(component.number());
                let mut all = std::mem::take(&mut self.typed).into_vec();
                all.reserve_exact(1);
                all.insert(place, component);
                self.typed = all.into();
            }
        }
    }

    /// Keeps the typed ones whose numbers are wanted.
    pub(crate) fn retain(&mut self, is_wanted: impl Fn(u32) -> bool) {
        self.typed = std::mem::take(&mut self.typed).into_iter().filter(|each| is_wanted(each.number())).collect();
        self.numbers = self.typed.iter().fold(0, |numbers, each| numbers | 1u64.unbounded_shl(each.number()));
    }

    #[inline]
    pub(crate) fn typed(&self) -> &[Box<dyn Erased>] {
        &self.typed
    }

    #[inline]
    pub(crate) fn named(&self, name: &str) -> Option<&Attached> {
        self.named.iter().find(|own| &*own.name == name)
    }

    /// Gives it other state for a component, or none.
    pub(crate) fn replace_named(&mut self, name: &str, state: Option<Attached>) {
        let place = self.named.iter().position(|own| &*own.name == name).unwrap_or(self.named.len());
        self.named.retain(|own| &*own.name != name);
        if let Some(state) = state {
            self.named.insert(place, state);
        }
    }

    pub(super) fn write(&mut self, component: &str, field: &str, value: Value) {
        let mut own = self
            .named(component)
            .cloned()
            .unwrap_or_else(|| Attached { name: component.into(), ..Attached::default() });
        match own.fields.iter_mut().find(|written| &*written.name == field) {
            Some(written) => written.value = value,
            None => own.fields.push(Written { name: field.into(), value }),
        }
        self.replace_named(component, Some(own));
    }
}
