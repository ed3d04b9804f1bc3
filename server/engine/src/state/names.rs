//! The tables that turn names of prefabs and tags into the numbers that entities, saves and frames hold.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::save::{Decoder, Encoder, LoadError, Saved};

/// A table that grows until it is full, and is then swept of those that nothing uses. Snapshots share it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Names(Arc<Table>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Table {
    names: Vec<String>,
    numbers: BTreeMap<String, u16>,
}

impl Names {
    pub(crate) fn number(&self, name: &str) -> Option<u16> {
        self.0.numbers.get(name).copied()
    }

    pub(crate) fn intern(&mut self, name: &str) -> u16 {
        self.number(name).unwrap_or_else(|| {
            let (number, table) = (self.all().len() as u16, Arc::make_mut(&mut self.0));
            table.names.push(name.to_owned());
            table.numbers.insert(name.to_owned(), number);
            number
        })
    }

    /// Whether it could hold all of these different names, and no more than `limit`.
    pub(crate) fn has_room_for<'a>(&self, names: impl IntoIterator<Item = &'a str>, limit: usize) -> bool {
        names.into_iter().filter(|name| self.number(name).is_none()).count() <= limit.saturating_sub(self.all().len())
    }

    pub(crate) fn all(&self) -> &[String] {
        &self.0.names
    }

    /// The table of just these numbers and `names`, in the order that they had.
    pub(crate) fn keeping<'a>(&self, mut numbers: BTreeSet<u16>, names: impl IntoIterator<Item = &'a str>) -> Self {
        numbers.extend(names.into_iter().filter_map(|name| self.number(name)));
        let mut kept = Self::default();
        numbers.into_iter().for_each(|number| _ = kept.intern(&self.all()[usize::from(number)]));
        kept
    }
}

impl Saved for Names {
    fn zero() -> Self {
        Self::default()
    }

    fn save(&self, out: &mut Encoder) {
        self.0.names.save(out);
    }

    fn load(input: &mut Decoder<'_>) -> Result<Self, LoadError> {
        let names = Vec::<String>::load(input)?;
        let numbers: BTreeMap<String, u16> = names.iter().cloned().zip(0..=u16::MAX).collect();
        if numbers.len() != names.len() || names.len() > coldflame_protocol::limits::NAMES_MAX {
            return Err(LoadError::Damaged("a table of names is too long, or repeats a name".into()));
        }
        Ok(Self(Arc::new(Table { names, numbers })))
    }
}
