//! Keeps this world's names, bans and other lists the same as the cluster's.
//!
//! Each world has a whole copy, in its own save, and goes by that. It also keeps each entry as it last saw it in the
//! cluster. So it can tell its own changes, even those from before a restart, and it merges before it writes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_sim::text::printable;
use serde_json::Value;
use tracing::warn;

use super::merge::{is_clash, merge};
use super::store::{Record, Store};
use crate::limits::{RECORDS_PER_WRITE, RECORDS_READ_AGAIN};
use crate::storage;

/// The records of the save that hold the cluster's side of each entry.
const AGREED: &str = "cluster.agreed";

/// A list that the worlds share. Its entries are JSON, and `null` is none.
pub(crate) trait List: Send + Sync {
    fn name(&self) -> &'static str;
    fn keys(&self) -> Vec<String>;
    fn get(&self, key: &str) -> Value;
    /// Changes and saves the entry, with no other change in between.
    fn update(&self, key: &str, change: &dyn Fn(Value) -> Value) -> Result<(), String>;
}

/// A list's name, and a key in it.
pub(super) type Key = (String, String);

pub(super) struct Lists {
    disk: storage::Store,
    lists: BTreeMap<&'static str, Arc<dyn List>>,
    agreed: BTreeMap<Key, String>,
    /// Entries that may differ from the cluster's.
    pub(super) unsent: BTreeSet<Key>,
    /// The version up to which the cluster's changes have been taken in.
    seen: Option<u64>,
    /// The lists that those have changed, until someone takes note.
    pub(super) changed: BTreeSet<&'static str>,
}

impl Lists {
    pub(super) fn load(disk: storage::Store, lists: Vec<Arc<dyn List>>) -> anyhow::Result<Self> {
        let agreed = disk.records(AGREED)?.into_iter().filter_map(|(key, value)| {
            let (list, key) = key.split_once(' ')?;
            Some(((list.to_owned(), key.to_owned()), String::from_utf8(value).ok()?))
        });
        let lists = lists.into_iter().map(|list| (list.name(), list)).collect();
        let (unsent, seen, changed) = Default::default();
        Ok(Self { agreed: agreed.collect(), disk, lists, unsent, seen, changed })
    }

    /// For a cluster that has never had this world's entries.
    pub(super) fn forget_agreement(&mut self) {
        self.agreed.clear();
    }

    /// A failover may have lost the last changes, and given their versions to others.
    pub(super) fn note_new_connection(&mut self, version: u64) {
        self.seen = self.seen.filter(|seen| *seen <= version).map(|seen| seen.saturating_sub(RECORDS_READ_AGAIN));
    }

    /// The entries of that list that have one owner here and another in the cluster. It changes nothing.
    pub(super) fn clashes(&self, store: &mut Store, name: &str) -> anyhow::Result<Vec<Value>> {
        let mut clashes = Vec::new();
        store.read_records(0, |Record { list, key, value }| {
            let key = (list, key);
            if key.0 == name && is_clash(&self.base(&key), &self.ours(&key), &parse(&value)) {
                clashes.push(self.ours(&key));
            }
        })?;
        Ok(clashes)
    }

    /// Takes in the cluster's changes up to `version` at least, and then writes this world's, and the notices.
    pub(super) fn sync(&mut self, store: &mut Store, version: u64, mut notices: Vec<String>) -> anyhow::Result<()> {
        self.pull(store, version)?;
        while !notices.is_empty() || !self.outgoing().is_empty() {
            let written = store.contribute(&std::mem::take(&mut notices), |store, version| {
                self.pull(store, version).map(|()| self.outgoing())
            })?;
            for Record { list, key, value } in written {
                let key = (list, key);
                self.unsent.remove(&key);
                self.agree(key, value, &|ours| ours);
            }
        }
        Ok(())
    }

    fn pull(&mut self, store: &mut Store, version: u64) -> anyhow::Result<()> {
        match self.seen {
            Some(seen) if seen == version => {}
            Some(seen) => store.read_records(seen, |record| self.take(record))?,
            None => self.pull_all(store)?,
        }
        self.seen = Some(version);
        Ok(())
    }

    /// What the cluster lacks, perhaps because its database has gone back, is sent again.
    fn pull_all(&mut self, store: &mut Store) -> anyhow::Result<()> {
        let mut missing: BTreeSet<Key> = self.agreed.keys().cloned().collect();
        store.read_records(0, |record| {
            missing.remove(&(record.list.clone(), record.key.clone()));
            self.take(record);
        })?;
        missing.into_iter().for_each(|key| self.agree(key, Value::Null.to_string(), &|ours| ours));
        let ours =
            self.lists.iter().flat_map(|(name, list)| list.keys().into_iter().map(|key| (name.to_string(), key)));
        self.unsent.extend(ours.chain(self.agreed.keys().cloned()));
        Ok(())
    }

    fn take(&mut self, Record { list, key, value }: Record) {
        let key = (list, key);
        let (base, theirs) = (self.base(&key), parse(&value));
        if let Some((name, _)) = self.lists.get_key_value(&*key.0).filter(|_| theirs != base) {
            self.changed.insert(name);
            self.agree(key, value, &|ours| merge(&base, ours, &theirs));
        }
    }

    /// The list's entry is saved first, or after a crash its old state would pass for a change of this world's.
    fn agree(&mut self, key: Key, theirs: String, change: &dyn Fn(Value) -> Value) {
        let Some(list) = self.lists.get(&*key.0) else { return };
        let theirs = Some(theirs).filter(|theirs| theirs != "null");
        let saved = list.update(&key.1, change).and_then(|()| {
            self.disk.put_later(AGREED, format!("{} {}", key.0, key.1), theirs.clone().map(String::into_bytes))
        });
        if let Err(error) = saved {
            warn!(list = key.0, key = printable(&key.1), error = printable(&error), "an entry from the cluster");
        }
        match theirs {
            Some(theirs) => self.agreed.insert(key, theirs),
            None => self.agreed.remove(&key),
        };
    }

    /// The next few entries that do differ. Those that it passes over are no longer unsent.
    fn outgoing(&mut self) -> Vec<Record> {
        let (mut records, mut same) = (Vec::new(), Vec::new());
        for key in &self.unsent {
            match self.ours(key) {
                _ if records.len() == RECORDS_PER_WRITE => break,
                ours if ours == self.base(key) => same.push(key.clone()),
                ours => records.push(Record { list: key.0.clone(), key: key.1.clone(), value: ours.to_string() }),
            }
        }
        same.iter().for_each(|key| _ = self.unsent.remove(key));
        records
    }

    fn ours(&self, (list, key): &Key) -> Value {
        self.lists.get(&**list).map_or(Value::Null, |list| list.get(key))
    }

    fn base(&self, key: &Key) -> Value {
        self.agreed.get(key).map_or(Value::Null, |value| parse(value))
    }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_default()
}
