//! Fields for a team's eyes. They go in each member's private state, so what all are sent is still encoded once.

use coldflame_protocol::Components;

use super::limit;
use crate::state::{Audience, Entity};
use crate::world::mechanic::Visibility;
use crate::world::{World, teams};

/// All that decides what an entity adds to the private state of those who have it in view. It is only for comparing.
#[derive(Debug, PartialEq)]
pub struct TeamFields {
    team: String,
    audience: Option<Audience>,
    fields: Components,
}

impl TeamFields {
    /// Whether any entity of the world could have some.
    pub fn are_possible(world: &World) -> bool {
        world.registry.has_team_fields
    }

    /// `None` if it adds nothing.
    #[inline]
    pub fn of(world: &World, entity: &Entity) -> Option<Self> {
        let team = world.registry.has_team_fields.then(|| teams::of(world, entity))??;
        let mut fields = Components::default();
        world.describe_fields(entity, &[Visibility::Team], true, &mut fields);
        let audience = limit(world, entity).map(|(_, audience)| audience.clone());
        (!fields.as_bytes().is_empty()).then(|| Self { team: team.to_owned(), audience, fields })
    }
}

/// Whether the player is sent the team's fields of another entity that is in its view.
pub(crate) fn is_told(world: &World, player: &Entity, entity: &Entity) -> bool {
    teams::are_allies(world, entity, player)
        && limit(world, entity).is_none_or(|(_, audience)| audience.has(player.player_name(), teams::of(world, player)))
}

pub(crate) fn describe_to_player(world: &World, player: &Entity, out: &mut Components) {
    if !world.registry.has_team_fields || teams::of(world, player).is_none() {
        return;
    }
    let in_view = player.view().into_iter().flat_map(|view| view.cells()).flat_map(|cell| world.entities_in(cell));
    let mut mates = Vec::from_iter(in_view.filter(|other| other.id != player.id && is_told(world, player, other)));
    // So that nothing changes as they walk from cell to cell.
    mates.sort_unstable_by_key(|mate| mate.id);
    for mate in mates {
        world.describe_fields(mate, &[Visibility::Team], true, out);
    }
}
