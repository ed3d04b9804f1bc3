//! What a world asks of the cluster's store: one kind of request, which is one transaction.
//!
//! The store keeps a copy of each world's ledger, a row for each traveller, and mods' messages that are on their way.
//! For the world that asks, it does these in order:
//!
//! 1. It checks the world's epoch, and notes its heartbeat.
//! 2. If its copy of the ledger does not end at [`Request::head`], it fills in [`Reply::missed`] and skips to 7.
//! 3. It appends each of [`Request::crossings`], with its effect. At the first that does not fit, it stops appending.
//!
//!    | [`Way`](coldflame_engine::Way) | fits if the row `name` is | effect |
//!    |---|---|---|
//!    | `Left` | here, `generation`, settled | in `world`, `generation` + 1, unclaimed, from here, with `payload` |
//!    | `Came` | here, `generation`, not settled | settled. It keeps its payload, for a rescue |
//!    | `Sent` | always | a message to `world`, from here, with `number` and `payload` |
//!    | `Heard` | always | the message from `world` with the number `generation` is deleted |
//!
//! 4. It recalls each *unclaimed* row from here whose world is not up: here, generation + 1, from that world.
//! 5. It claims the rows that are here and not settled, and lists them and the oldest messages in [`Reply::inbox`].
//! 6. It looks up [`Request::locate`]. A name that has no row gets one: here, generation 0, settled.
//! 7. It gives its head and the worlds.
//!
//! A request may be carried out late, twice or not at all, whatever its world was told.

use coldflame_engine::{Crossing, Head};
use coldflame_protocol::message::Destination;

/// One transaction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// Where the world takes the store's copy of its ledger to end.
    pub head: Head,
    /// Those that come next. They are on the world's disk already.
    pub crossings: Vec<Crossing>,
    /// Players' names.
    pub locate: Vec<String>,
}

/// What the store held when it had carried a request out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// Where its copy of the world's ledger ends.
    pub head: Head,
    /// `Some` if it did not end at [`Request::head`]: up to [`BATCH_MAX`](crate::BATCH_MAX) of its crossings, in order,
    /// starting with the one *of* that head's number, or else the first after it.
    pub missed: Option<Vec<Crossing>>,
    /// Up to [`BATCH_MAX`](crate::BATCH_MAX) travellers and as many messages. Those of one sender are in order.
    pub inbox: Vec<Parcel>,
    /// The row of each name that was asked for.
    pub located: Vec<Traveller>,
    /// Every world of the cluster.
    pub worlds: Vec<Peer>,
}

/// A traveller or a message, for the world that asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parcel {
    /// The player, or `None` for a message.
    pub name: Option<String>,
    /// The world that it comes from.
    pub from: String,
    /// The row's generation, or the message's number.
    pub generation: u64,
    /// Empty for a rescued player who has never travelled.
    pub payload: std::sync::Arc<[u8]>,
}

/// Where a character is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Traveller {
    /// The player.
    pub name: String,
    /// The world that it is in, or on its way to.
    pub world: String,
    /// Rises with each journey.
    pub generation: u64,
    /// That world has its arrival on disk.
    pub is_settled: bool,
}

/// A world of the cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Peer {
    /// Its name, and how a client gets there.
    pub destination: Destination,
    /// Its heartbeat is fresh, by the store's clock.
    pub is_up: bool,
    /// The [`Crossing::FORMAT`] of its server.
    pub payload_format: u64,
}
