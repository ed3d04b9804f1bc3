//! The lists that all worlds share, and what they tell each other's players.
//!
//! Each change takes the cluster's next version, under a lock that lasts until it commits. So whoever has read up to a
//! version has missed nothing before it, which a sequence would not promise.

use super::{Store, values};
use crate::limits::RECORDS_PER_READ;

/// An entry of a list.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::cluster) struct Record {
    pub(in crate::cluster) list: String,
    pub(in crate::cluster) key: String,
    /// JSON, which is `null` once the entry has been deleted.
    pub(in crate::cluster) value: String,
}

impl Store {
    pub(in crate::cluster) fn version(&mut self) -> anyhow::Result<u64> {
        self.number("SELECT version FROM cluster", &[])
    }

    /// Takes each record of a later version than that, in order.
    pub(in crate::cluster) fn read_records(&mut self, after: u64, mut take: impl FnMut(Record)) -> anyhow::Result<()> {
        let mut next = Some(after);
        while let Some(after) = next {
            let page = self.all(
                "SELECT version, list, key, value FROM records WHERE version > $1 ORDER BY version LIMIT $2",
                values![after, RECORDS_PER_READ as u64],
                |row| Ok((row.number()?, Record { list: row.text()?, key: row.text()?, value: row.text()? })),
            )?;
            next = page.get(RECORDS_PER_READ - 1).map(|(version, _)| *version);
            page.into_iter().for_each(|(_, record)| take(record));
        }
        Ok(())
    }

    /// The first notices of other worlds whose versions are in that range.
    pub(in crate::cluster) fn notices(&mut self, after: u64, until: u64) -> anyhow::Result<Vec<String>> {
        self.all(
            "SELECT notice FROM notices WHERE version > $1 AND version <= $2 AND origin <> $3 ORDER BY version LIMIT $4",
            values![after, until, &self.world, RECORDS_PER_READ as u64],
            |row| row.text(),
        )
    }

    /// Writes the records that `make` gives, which is told the version so far while nobody else can add to it.
    pub(in crate::cluster) fn contribute(
        &mut self,
        notices: &[String],
        make: impl FnOnce(&mut Self, u64) -> anyhow::Result<Vec<Record>>,
    ) -> anyhow::Result<Vec<Record>> {
        self.write(|store| {
            let mut version = store.number("UPDATE cluster SET version = version RETURNING version", &[])?;
            let records = make(store, version)?;
            for Record { list, key, value } in &records {
                version = version.saturating_add(1);
                store.run(
                    "INSERT INTO records VALUES ($1, $2, $3, $4)
                     ON CONFLICT (list, key) DO UPDATE SET version = excluded.version, value = excluded.value",
                    values![list, key, version, value],
                )?;
            }
            for notice in notices {
                version = version.saturating_add(1);
                store.run("INSERT INTO notices VALUES ($1, $2, {now}, $3)", values![version, &store.world, notice])?;
            }
            store.run("UPDATE cluster SET version = $1", values![version])?;
            Ok(records)
        })
    }
}
