//! What applying a frame reports.

use std::fmt;

use crate::frame::{Record, records};
use crate::tiles::{ChunkId, Square};
use crate::{Components, DecodeError, Entity, EntityId, Event, Frame, NoticeKind, Refusal, RemovalCause};

/// Something that a frame did to a replica, or told it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum Change {
    /// The entity came into view.
    Entered(EntityId),
    /// The entity, as it last was, went out of view.
    Left(Entity),
    /// The entity, as it last was, is no longer in the world.
    Removed(Entity, RemovalCause),
    /// The entity's components are no longer `before`.
    Updated { id: EntityId, before: Components },
    /// The entity turned, stopped or was put somewhere.
    Moved(EntityId),
    /// The private components are no longer `before`.
    Private { before: Components },
    /// Something happened to the entity, which may have gone since.
    Event { id: EntityId, event: Event },
    /// The action of this number was done (an inspection may give a status), or was refused.
    Answer { number: u64, outcome: Result<Option<String>, Refusal> },
    /// A line of text for all players.
    Notice { kind: NoticeKind, from: String, text: String },
    /// [`Replica::schema`](crate::Replica::schema) is another, so lists of components from before this frame no longer read by it.
    Schema,
    /// Why the action of this number is refused, in words for the player. Its answer follows.
    Reason { number: u64, text: String },
    /// Which entity, in view or not, is the player of this name. A [`Notice`](Self::Notice) from that name follows.
    Speaker { id: EntityId, name: String },
    /// This chunk of [`Replica::tiles`](crate::Replica::tiles) came, went or was replaced.
    Chunk(ChunkId),
    /// A tile or the footing of this square changed.
    Square(Square),
}

impl Frame {
    /// Its answers and notices, which need no replica. They are all that counts of a frame after a divergence.
    pub fn messages(&self) -> impl Iterator<Item = Change> {
        records(&self.groups).flatten().filter_map(message)
    }
}

pub(crate) fn message(record: Record<'_>) -> Option<Change> {
    Some(match record {
        Record::Answer { number, outcome } => {
            Change::Answer { number, outcome: outcome.map(|status| (!status.is_empty()).then(|| status.to_owned())) }
        }
        Record::Reason { number, text } => Change::Reason { number, text: text.to_owned() },
        Record::Notice { kind, from, text } => Change::Notice { kind, from: from.to_owned(), text: text.to_owned() },
        Record::Speaker { id, name } => Change::Speaker { id, name: name.to_owned() },
        _ => return None,
    })
}

/// Proof that a replica is not what the server has. Only a fresh view mends it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Divergence {
    /// The checksums differ at this tick.
    Checksum(u64),
    /// Those of the tiles do.
    Tiles(u64),
    /// The server spoke of an entity that is not in view.
    Missing(EntityId),
    /// The server introduced an entity that is in view already.
    Double(EntityId),
    /// The frame cannot be read.
    Malformed(DecodeError),
}

impl fmt::Display for Divergence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Checksum(tick) => write!(formatter, "the view's checksum is not the server's at tick {tick}"),
            Self::Tiles(tick) => write!(formatter, "the tiles' checksum is not the server's at tick {tick}"),
            Self::Missing(id) => write!(formatter, "entity {id} changed but is not in view"),
            Self::Double(id) => write!(formatter, "entity {id} entered the view twice"),
            Self::Malformed(error) => write!(formatter, "a frame is malformed: {error}"),
        }
    }
}

impl std::error::Error for Divergence {}

impl From<DecodeError> for Divergence {
    fn from(error: DecodeError) -> Self {
        Self::Malformed(error)
    }
}
