//! What a tick did, for whoever publishes it.

use std::sync::Arc;

use coldflame_protocol::tiles::Square;
use coldflame_protocol::{EntityId, Event, NoticeKind, Position, RemovalCause, Value};

use super::HistoryEvent;
use super::mechanic::{Fault, LogLine};
use super::stacks::Counted;
use crate::command::Command;
use crate::state::{Entity, TravelRequest, ZoneId};

macro_rules! outputs {
    ($($(#[$doc:meta])* $list:ident: $item:ty,)*) => {
        /// The lists that grow during a tick. A call that fails is cut from each.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Outputs {
            $($(#[$doc])* pub(crate) $list: Vec<$item>,)*
        }

        pub(super) struct Lengths {
            $($list: usize,)*
        }

        impl Outputs {
            #[inline]
            pub(super) fn lengths(&self) -> Lengths {
                Lengths { $($list: self.$list.len(),)* }
            }

            pub(super) fn truncate(&mut self, lengths: &Lengths) {
                $(self.$list.truncate(lengths.$list);)*
            }
        }
    };
}

outputs! {
    removed: Removal,
    events: Happening,
    notices: Notice,
    tiles: TileChange,
    /// Those that have turned, slid, entered another cell or got another view.
    moved: EntityId,
    history: HistoryEvent,
    travel_requests: TravelRequest,
    /// Events that wait for a moment at which no rule is halfway through something.
    queued: (&'static str, EntityId, Option<Value>),
    /// The stacks of a linked world that the open step has changed.
    stacks: Counted,
}

/// What one tick did. Walking straight on within a cell is no change.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// The tick's number.
    pub tick: u64,
    /// Entities that were made or may have changed, by rising id. Some may have been removed or be held since.
    /// [`EntityId::WORLD`] is among them if what every player is told may have changed.
    pub touched: Vec<EntityId>,
    /// Those of them that have only moved, by rising id. Nothing has changed but their placement, and a player's view.
    pub moved: Vec<EntityId>,
    /// Entities that were removed, in order. A player who left may have joined again since. One that is
    /// still in the world may be [held](Entity::holder), and so no longer on the ground.
    pub removed: Vec<Removal>,
    /// Passing events, in order.
    pub events: Vec<Happening>,
    /// Text for all players, in order.
    pub notices: Vec<Notice>,
    /// Squares whose tiles or footing may have changed, sorted and each once. Their zones may have gone since. When
    /// [`EntityId::WORLD`] is touched, a reload may also have given any zone another map.
    pub tiles: Vec<TileChange>,
    /// The world was replaced by an earlier one, so nothing published before still holds.
    pub rewound: bool,
    /// What a journal has to put before this tick's commands, so that a replay stops the same calls.
    pub stops: Vec<Command>,
    /// Mechanics' calls that failed, in order.
    pub faults: Vec<Fault>,
    /// What mechanics wrote for the log.
    pub lines: Vec<LogLine>,
    /// Who did what, in order. A replay leaves it empty.
    pub history: Vec<HistoryEvent>,
    /// Players who are to travel.
    #[doc(hidden)]
    pub travel_requests: Vec<TravelRequest>,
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

/// A square that has changed. [`World::tiles`](crate::World::tiles) has what it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct TileChange {
    /// In which zone.
    pub zone: ZoneId,
    /// Which.
    pub square: Square,
}

/// A passing event.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Happening {
    /// To whom.
    pub id: EntityId,
    /// In which zone.
    pub zone: ZoneId,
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
    /// That player's entity.
    pub speaker: Option<EntityId>,
    /// What was said.
    pub text: String,
    /// The one player that it is for, if it is not for all.
    pub to: Option<EntityId>,
}
