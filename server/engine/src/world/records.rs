//! Stores, which hold what belongs to no entity. They go by names, so they outlast their mechanics.

use coldflame_protocol::Value;

use super::World;
use super::mechanic::component::storable_record;
use crate::limits::KEY_BYTES_MAX;
use crate::state::Records;
use crate::text::{check_name, quoted};

impl World {
    /// What the store of that name holds, unless it is empty.
    pub fn records(&self, store: &str) -> Option<&Records> {
        self.state().stores.get(store)
    }

    /// Each store that holds something, by name.
    pub fn stores(&self) -> impl Iterator<Item = (&str, &Records)> {
        self.state().stores.iter().map(|(name, records)| (name.as_str(), records))
    }

    pub(crate) fn write_record(&mut self, store: &str, key: &str, value: Value) -> Result<(), String> {
        if self.records(store).is_none() {
            check_name(store)?;
        }
        if key.len() > KEY_BYTES_MAX {
            return Err(format!("a key is at most {KEY_BYTES_MAX} bytes long, unlike {}", quoted(key)));
        }
        self.store.replace_record(store, key.into(), storable_record(value)?);
        Ok(())
    }
}
