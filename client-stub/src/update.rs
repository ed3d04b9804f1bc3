//! What a client tells its game.

use std::time::Duration;

use coldflame_protocol::message::{Destination, Features};
use coldflame_protocol::{AssetId, Change, Divergence, EntityId};

use crate::{Error, Fingerprint};

/// Something that has happened. When a client hands one over, its replica is as of that moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Update {
    /// The server has admitted the player, for the first time or again. A fresh view follows.
    Joined(Welcome),
    /// A frame was applied to the replica. After a divergence, it has only answers and notices.
    Frame(FrameUpdate),
    /// The replica is not what the server has. It stands still until the fresh view that has been asked for.
    Diverged(Divergence),
    /// The connection is lost, and is being made again. The replica stands still meanwhile.
    Disconnected(Error),
    /// The character is in another world of the server's cluster, and the client is on its way there. The replica stands
    /// still until the fresh view, in which every entity leaves or enters, as ids mean nothing across worlds. The
    /// world's name is empty if the client is back at the address that it was given.
    Moved(Box<Destination>),
    /// An asset that was asked for has come, or cannot. [`Client::asset`](crate::Client::asset) now says which.
    Asset(AssetId),
}

/// What one tick changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameUpdate {
    /// The tick.
    pub tick: u64,
    /// Whether it replaced the whole view. The changes are still only the difference.
    pub fresh: bool,
    /// From the tick's end on the server until it was applied here, once the server's clock is known.
    pub delay: Option<Duration>,
    /// What changed, with the answers to actions. A heartbeat has nothing.
    pub changes: Vec<Change>,
}

impl FrameUpdate {
    /// The entity of the player whose chat in this frame is `from` that name. The first release's server does not say.
    pub fn speaker(&self, from: &str) -> Option<EntityId> {
        self.changes.iter().find_map(|change| match change {
            Change::Speaker { id, name } if name == from => Some(*id),
            _ => None,
        })
    }
}

/// What a server says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Welcome {
    /// What its operator calls it.
    pub server_name: String,
    /// The player's name as it spells it.
    pub player_name: String,
    /// The preset that its world was made from.
    pub world: String,
    /// That world's name among linked worlds, as [`Update::Moved`] gives it. One that is not linked goes by its preset.
    pub world_name: String,
    /// Its key.
    pub fingerprint: Fingerprint,
    /// Whether that key was taken on trust and pinned just now.
    pub first_use: bool,
    /// What it can use, as far as it says.
    pub(crate) features: Features,
}

/// How the connection is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Frames are arriving.
    Connected,
    /// Three heartbeats have not come. The link may yet recover.
    Silent,
    /// The connection is lost and is being made again, or the client is moving to another world.
    Reconnecting,
    /// The client has ended with an error.
    Ended,
}

/// Counts over a client's life, across reconnections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Frames applied.
    pub frames: u64,
    /// The bytes of their groups.
    pub frame_bytes: u64,
    /// Checksums that matched.
    pub checksums_verified: u64,
    /// Times that the replica was not what the server had.
    pub divergences: u64,
    /// Times that it has joined again, other than in another world.
    pub reconnects: u64,
    /// UDP packets received.
    pub down_packets: u64,
    /// The bytes in them, QUIC's own included.
    pub down_bytes: u64,
    /// UDP packets sent.
    pub up_packets: u64,
    /// The bytes in them, QUIC's own included.
    pub up_bytes: u64,
}
