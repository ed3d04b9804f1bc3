//! Keys that mechanics add to the tables of content.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::{Checking, Mistake, Name, Prefab};
use crate::text::{FileError, TomlFile};

/// Where a key can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Table {
    /// At the top of a file.
    File,
    /// In a prefab.
    Prefab,
    /// In a world's preset.
    Preset,
    /// In one of the things that a preset places.
    Place,
}

/// The value of a mechanic's key. All of its methods are optional.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Key: Any + Debug + Send + Sync {
    /// Checks that it fits the rest of the content.
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        Ok(())
    }

    /// The tag by which clients know that the prefab has it.
    fn tag(&self, prefab: &Prefab) -> Option<&'static str> {
        None
    }

    /// The prefab of the entities that each of this one's makes, and how many.
    fn makes(&self) -> Option<(&Name, usize)> {
        None
    }

    /// The role and the name of a [hook](crate::Mechanic::hook) that has to be registered.
    fn needs_hook(&self) -> Option<(&'static str, &Name)> {
        None
    }
}

type ReadKey = fn(&TomlFile<'_>, &str, ValueDeserializer<'_>) -> Result<Arc<dyn Key>, FileError>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyType {
    table: Table,
    pub(crate) name: &'static str,
    read: ReadKey,
}

impl KeyType {
    pub(crate) fn of<T: Key + DeserializeOwned>(table: Table, name: &'static str) -> Self {
        Self { table, name, read: |file, name, input| Ok(Arc::new(file.read::<T>(Some(name), input)?)) }
    }
}

/// The mechanics' keys that one table has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keys(Vec<Entry>);

#[derive(Clone, Debug)]
struct Entry {
    name: &'static str,
    value: Arc<dyn Key>,
    /// As it was written, by which a reload knows that it has changed.
    written: Option<toml::Value>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (self.name, &self.written) == (other.name, &other.written)
    }
}

impl Keys {
    /// The value of that type, if the table has one.
    #[inline]
    pub fn get<T: Key>(&self) -> Option<&T> {
        self.0.iter().find_map(|entry| (&*entry.value as &dyn Any).downcast_ref())
    }

    /// Adds one that no file wrote.
    pub fn insert(&mut self, name: &'static str, value: impl Key) {
        self.0.push(Entry { name, value: Arc::new(value), written: None });
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn Key> {
        self.0.iter().map(|entry| &*entry.value)
    }

    pub(crate) fn remove(&mut self, names: &[&str]) {
        self.0.retain(|entry| !names.contains(&entry.name));
    }

    /// Takes them out of the table, which leaves the engine's own.
    pub(super) fn take(
        file: &TomlFile<'_>,
        known: &[KeyType],
        kind: Table,
        table: &mut DeTable<'_>,
    ) -> Result<Self, FileError> {
        let mut keys = Self::default();
        for KeyType { name, read, .. } in known.iter().filter(|key| key.table == kind) {
            if let Some(value) = table.remove(*name) {
                let written = toml::Value::deserialize(ValueDeserializer::from(value.clone())).ok();
                keys.0.push(Entry { name, value: read(file, name, value.into())?, written });
            }
        }
        Ok(keys)
    }

    /// Reads a table of the engine's, in which mechanics have keys too.
    pub(super) fn split<T: DeserializeOwned>(
        file: &TomlFile<'_>,
        known: &[KeyType],
        kind: Table,
        mut table: Spanned<DeValue<'_>>,
    ) -> Result<(T, Self), FileError> {
        let keys = match table.get_mut() {
            DeValue::Table(table) => Self::take(file, known, kind, table)?,
            _ => Self::default(),
        };
        let also = Vec::from_iter(known.iter().filter(|key| key.table == kind).map(|key| key.name));
        Ok((TomlFile { also: &also, ..*file }.read(None, table.into())?, keys))
    }
}
