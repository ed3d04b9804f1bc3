//! Linked worlds.

mod store;

use coldflame_sim::Crossing;

pub use self::store::{Head, Parcel, Peer, Reply, Request, Traveller};

/// How a world takes part in a cluster.
#[derive(Clone, Debug)]
pub struct Membership {
    /// The world's name.
    pub world: String,
    /// A random number other than 0, drawn anew at each start.
    pub run: u64,
    /// The newest of the ledger, in order: all that is on disk, or at least [`LEDGER_BYTES_MAX`](crate::LEDGER_BYTES_MAX).
    pub ledger: Vec<Crossing>,
}

/// What concerns the cluster, of all that a host is told.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum ClusterInput {
    /// The answer to the last [`Outputs::request`](crate::Outputs::request), or why there is none.
    Reply(Result<Reply, String>),
    /// The ledger is on disk up to this number.
    Synced(u64),
    /// The store may have something for this world, so it asks now rather than within a second.
    Poll,
    /// An operator sends a character that is in this world to another. An [`Event::Sent`](crate::Event::Sent) follows.
    Send { name: String, to: String },
}

/// How travel is going.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TravelStatus {
    /// Why nobody can travel just now.
    pub refusal: Option<String>,
    /// The store disagrees with the ledger, which takes an operator to put right.
    pub is_halted: bool,
    /// Crossings that the store does not have yet.
    pub unpublished: u64,
}
