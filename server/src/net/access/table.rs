//! A list that is read from memory and written through to the store, as JSON. In a cluster, all worlds share it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Context;
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::cluster::{Cluster, List};
use crate::limits::LIST_ENTRIES_MAX;
use crate::storage::Store;

/// Where the lists are kept.
#[derive(Clone)]
pub(crate) struct Keeping {
    pub(crate) store: Store,
    pub(crate) cluster: Option<Cluster>,
}

pub(super) struct Table<T> {
    name: &'static str,
    keeping: Keeping,
    rows: Mutex<BTreeMap<String, T>>,
}

impl<T: Serialize + DeserializeOwned> Table<T> {
    pub(super) fn load(name: &'static str, keeping: &Keeping) -> anyhow::Result<Arc<Self>> {
        let parse = |(key, value): (String, Vec<u8>)| {
            let row = serde_json::from_slice(&value).with_context(|| format!("an entry of the {name} is damaged"))?;
            Ok((key, row))
        };
        let rows = keeping.store.records(name)?.into_iter().map(parse).collect::<anyhow::Result<_>>()?;
        Ok(Arc::new(Self { name, keeping: keeping.clone(), rows: Mutex::new(rows) }))
    }

    /// A change is in force at once, and lasts once it is [saved](Self::save).
    pub(super) fn rows(&self) -> MutexGuard<'_, BTreeMap<String, T>> {
        self.rows.lock()
    }

    /// Stores the row as it now is, or that there is none.
    pub(super) async fn save(&self, key: String) -> Result<(), String> {
        self.save_later(key)?;
        self.keeping.store.flush().await.map_err(not_saved)?;
        let Some(cluster) = &self.keeping.cluster else { return Ok(()) };
        cluster
            .catch_up()
            .await
            .map_err(|error| format!("it is in force here, and the other worlds get it later: {error}"))
    }

    /// The same, with no wait for the disk.
    pub(super) fn save_later(&self, key: String) -> Result<(), String> {
        self.keeping.cluster.iter().for_each(|cluster| cluster.note_change(self.name, key.clone()));
        self.write(&self.rows(), key)
    }

    /// The rows stay locked, so that an older state of one cannot overtake this one.
    fn write(&self, rows: &BTreeMap<String, T>, key: String) -> Result<(), String> {
        let value = rows.get(&key).map(serde_json::to_vec).transpose().map_err(|error| error.to_string())?;
        self.keeping.store.put_later(self.name, key, value).map_err(not_saved)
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

impl<T: Serialize + DeserializeOwned + Send> List for Table<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn keys(&self) -> Vec<String> {
        self.rows().keys().cloned().collect()
    }

    fn get(&self, key: &str) -> Value {
        json!(self.rows().get(key))
    }

    fn update(&self, key: &str, change: &dyn Fn(Value) -> Value) -> Result<(), String> {
        let mut rows = self.rows();
        match serde_json::from_value(change(json!(rows.get(key)))).map_err(|error| error.to_string())? {
            Some(row) => rows.insert(key.to_owned(), row),
            None => rows.remove(key),
        };
        self.write(&rows, key.to_owned())
    }
}

fn not_saved(error: String) -> String {
    format!("it is in force, but not yet saved: {error}")
}
