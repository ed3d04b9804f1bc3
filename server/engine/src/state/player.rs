//! The engine's own components, which make an entity a player.

use coldflame_protocol::Position;
use serde::Serialize;

use super::view::SLACK;
use super::{Location, View};
use crate::numbered;

/// A player's character.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Player {
    /// The name joined under. One that was only spawned has none, and is not kept when removed.
    pub(crate) account: Option<String>,
    /// Rises with each join.
    pub(crate) joined: u64,
    /// The tick by which all that the player has said is paid for.
    pub(crate) chat_paid_at: u64,
    /// The world time until which the rules should spare it, as it has just appeared.
    pub safe_until: Option<u64>,
    /// It has appeared by a restore, perhaps at a moment of danger.
    pub is_restored: bool,
    /// Where it left each zone on its way from the main one to this.
    pub(crate) trail: Vec<Location>,
    /// The world time from which a door makes it another instance.
    pub(crate) next_instance_at: u64,
}

numbered!(Player = 1 { 1: account, 2: joined, 3: chat_paid_at, 4: safe_until, 5: is_restored, 6: trail, 7: next_instance_at });

/// What a player watches. It depends on the way that the player came, so it is state.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Sight {
    /// Where the view was last worked out from.
    centre: Position,
    #[serde(skip)]
    pub(crate) view: View,
}

numbered!(Sight = 2 { 1: centre, 2: view });

impl Sight {
    pub(crate) fn is_stale_at(&self, position: Position) -> bool {
        !position.is_within(SLACK, self.centre)
    }

    pub(crate) fn recentre(&mut self, centre: Location, radius: u32) {
        *self = Self { centre: centre.position, view: self.view.recentred(centre, radius) };
    }
}
