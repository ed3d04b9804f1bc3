//! A list that is read from memory and written through to the store, as JSON.

use std::collections::BTreeMap;

use anyhow::Context;
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::limits::LIST_ENTRIES_MAX;
use crate::storage::Store;

pub(super) struct Table<T> {
    name: &'static str,
    store: Store,
    rows: Mutex<BTreeMap<String, T>>,
}

impl<T: Serialize + DeserializeOwned> Table<T> {
    pub(super) fn load(name: &'static str, store: &Store) -> anyhow::Result<Self> {
        let parse = |(key, value): (String, Vec<u8>)| {
            let row = serde_json::from_slice(&value).with_context(|| format!("an entry of the {name} is damaged"))?;
            Ok((key, row))
        };
        let rows = store.records(name)?.into_iter().map(parse).collect::<anyhow::Result<_>>()?;
        Ok(Self { name, store: store.clone(), rows: Mutex::new(rows) })
    }

    /// A change is in force at once, and lasts once it is [saved](Self::save).
    pub(super) fn rows(&self) -> MutexGuard<'_, BTreeMap<String, T>> {
        self.rows.lock()
    }

    /// Stores the row as it now is, or that there is none.
    pub(super) async fn save(&self, key: String) -> Result<(), String> {
        self.save_later(key)?;
        self.store.flush().await.map_err(not_saved)
    }

    /// The same, with no wait for the disk.
    pub(super) fn save_later(&self, key: String) -> Result<(), String> {
        // Locked to the end, so that an older state of the row cannot overtake this one.
        let rows = self.rows();
        let value = rows.get(&key).map(serde_json::to_vec).transpose().map_err(|error| error.to_string())?;
        self.store.put_later(self.name, key, value).map_err(not_saved)
    }

    /// For the lists that an operator fills.
    pub(super) async fn add(&self, key: String, row: T) -> Result<(), String> {
        {
            let mut rows = self.rows();
            if rows.len() >= LIST_ENTRIES_MAX && !rows.contains_key(&key) {
                return Err(format!("the list is full: it holds at most {LIST_ENTRIES_MAX} entries"));
            }
            rows.insert(key.clone(), row);
        }
        self.save(key).await
    }
}

fn not_saved(error: String) -> String {
    format!("it is in force, but not yet saved: {error}")
}
