//! A list that is read from memory and written through to the store, as JSON.

use std::collections::BTreeMap;

use anyhow::Context;
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;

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
        let value = self.rows().get(&key).map(serde_json::to_vec).transpose().map_err(|error| error.to_string())?;
        self.store
            .put(self.name, key, value)
            .await
            .map_err(|error| format!("it is in force, but not yet saved: {error}"))
    }
}
