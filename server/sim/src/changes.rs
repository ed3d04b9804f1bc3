//! What a tick did, for whoever publishes it.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Event, NoticeKind, Position, RemovalCause};

use crate::Entity;

/// What one tick did. Walking straight on within a cell is no change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// The tick's number.
    pub tick: u64,
    /// Entities that were made or may have changed, by rising id. Some may have been removed since.
    pub touched: Vec<EntityId>,
    /// Entities that were removed, in order. A player who left may have joined again since.
    pub removed: Vec<Removal>,
    /// Passing events, in order.
    pub events: Vec<Happening>,
    /// Text for all players, in order.
    pub notices: Vec<Notice>,
    /// The world was replaced by an earlier one, so nothing published before still holds.
    pub rewound: bool,
}

/// An entity's end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removal {
    /// The entity as it last was.
    pub entity: Arc<Entity>,
    /// Why it went.
    pub cause: RemovalCause,
}

/// A passing event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Happening {
    /// To whom.
    pub id: EntityId,
    /// Where.
    pub position: Position,
    /// What.
    pub event: Event,
}

/// A line of text for all players.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Notice {
    /// Chat, or an announcement.
    pub kind: NoticeKind,
    /// The player who said it; empty for the operator.
    pub from: String,
    /// What was said.
    pub text: String,
}
