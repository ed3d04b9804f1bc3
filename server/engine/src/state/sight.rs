//! What mods have said about who sees an entity.

use serde::Serialize;

use coldflame_protocol::EntityId;

use crate::numbered;

/// Who may see an entity, and its children. Without this component anyone may, unless a wall is in the way.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Audience {
    /// Only the players and teams that follow may.
    pub(crate) is_limited: bool,
    /// By name, which holds while a player is away or in a linked world.
    pub(crate) players: Vec<String>,
    pub(crate) teams: Vec<String>,
    pub(crate) through_walls: bool,
}

numbered!(Audience = 56 { 1: is_limited, 2: players, 3: teams, 4: through_walls });

impl Audience {
    /// Whether it lists that player or that team.
    pub(crate) fn has(&self, player: Option<&str>, team: Option<&str>) -> bool {
        let has = |list: &[String], name: Option<&str>| list.iter().any(|listed| Some(listed.as_str()) == name);
        has(&self.players, player) || has(&self.teams, team)
    }
}

/// A player who has no body.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Spectator {
    /// While that one is away or gone, it waits where it is.
    pub(crate) following: Option<EntityId>,
}

numbered!(Spectator = 57 { 1: following });
