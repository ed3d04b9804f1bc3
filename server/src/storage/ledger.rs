//! What has crossed between this world and others. It is among the records, so it is never rolled back.

use std::collections::VecDeque;

use anyhow::Context;
use coldflame_sim::Crossing;

use super::{Journal, Store};

const LEDGER: &str = "cluster.ledger";

/// The travellers who have come and not joined since, by name.
const NEWCOMERS: &str = "cluster.newcomers";

/// Knows which crossings are on disk, so that the oldest can go.
pub(crate) struct Ledger {
    /// Each one's number and size.
    kept: VecDeque<(u64, usize)>,
    bytes: usize,
    bytes_max: usize,
}

/// Keys sort as their numbers do.
fn key(number: u64) -> String {
    format!("{number:020}")
}

impl Ledger {
    /// At least the newest `bytes_max` stay.
    pub(crate) fn load(store: &Store, bytes_max: usize) -> anyhow::Result<(Self, Vec<Crossing>)> {
        let (mut kept, mut crossings) = (VecDeque::new(), Vec::new());
        for (_, bytes) in store.records(LEDGER)? {
            let crossing = Crossing::decode(&bytes).context("the ledger of travel cannot be read")?;
            kept.push_back((crossing.number, bytes.len()));
            crossings.push(crossing);
        }
        Ok((Self { bytes: kept.iter().map(|(_, bytes)| bytes).sum(), kept, bytes_max }, crossings))
    }

    pub(crate) fn newcomers(store: &Store) -> anyhow::Result<Vec<String>> {
        Ok(store.records(NEWCOMERS)?.into_iter().map(|(name, _)| name).collect())
    }

    /// As with [`Self::append`], no crash can keep a player's join and lose this.
    pub(crate) fn set_newcomer(name: String, is_one: bool, journal: &mut Journal) {
        journal.set_record(NEWCOMERS, name, is_one.then(Vec::new));
    }

    /// It reaches the disk no later than whatever the journal is given next.
    pub(crate) fn append(&mut self, crossing: &Crossing, journal: &mut Journal) {
        let bytes = crossing.encode();
        self.bytes += bytes.len();
        self.kept.push_back((crossing.number, bytes.len()));
        journal.set_record(LEDGER, key(crossing.number), Some(bytes));
        while let Some((number, bytes)) = self.kept.pop_front_if(|(_, bytes)| self.bytes - *bytes >= self.bytes_max) {
            self.bytes -= bytes;
            journal.set_record(LEDGER, key(number), None);
        }
    }
}
