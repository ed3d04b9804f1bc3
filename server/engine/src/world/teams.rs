//! Teams. A team is only a name, and it is for rules and views to say what follows from it.

use std::sync::{Arc, LazyLock};

use coldflame_protocol::EntityId;

use super::World;
use crate::limits::{FAMILY_DEPTH_MAX, HOLDING_DEPTH_MAX};
use crate::state::{Attached, Entity, Written};
use crate::text::check_name;

/// The component and the field that have an entity's own team. No mechanic registers it, so it is copied, restored and
/// carried to linked worlds as any other is, and is sent to no client.
const TEAM: (&str, &str) = ("(team)", "name");

/// Sight asks for every player's team in every tick. With one copy of these names, finding them takes no trip to memory.
static SHARED_NAMES: LazyLock<(Arc<str>, Arc<str>)> = LazyLock::new(|| (TEAM.0.into(), TEAM.1.into()));

/// The entity's own team, else its prefab's, else that of what it belongs to: its holder, leader or parent.
pub fn of<'a>(world: &'a World, entity: &'a Entity) -> Option<&'a str> {
    let owner =
        |entity: &&'a Entity| world.entity(entity.holder().or_else(|| world.leader_of(entity)).or(entity.parent)?);
    let own = |entity: &'a Entity| match entity.written(TEAM.0, TEAM.1) {
        Some(name) => name.as_text(),
        None => world.prefab(entity).team.as_ref().map(|name| name.get_ref().as_str()),
    };
    std::iter::successors(Some(entity), owner).take(HOLDING_DEPTH_MAX + FAMILY_DEPTH_MAX + 2).find_map(own)
}

/// Whether the two are in one team.
pub fn are_allies(world: &World, one: &Entity, other: &Entity) -> bool {
    of(world, one).is_some_and(|team| of(world, other) == Some(team))
}

/// Whether each is in a team, and not in the same.
pub fn are_enemies(world: &World, one: &Entity, other: &Entity) -> bool {
    of(world, one).is_some_and(|team| of(world, other).is_some_and(|others| others != team))
}

/// Gives the entity a team of its own, or takes that away.
pub fn set(world: &mut World, id: EntityId, team: Option<&str>) -> Result<(), String> {
    team.map(check_name).transpose()?;
    let entity = world.entity(id).ok_or_else(|| format!("entity {id} has gone"))?;
    // Who sees them and their fields can change with it.
    for member in world.companions_of(entity).into_iter().chain([id]) {
        super::sight::touch_family(world, member);
    }
    let field = |team: &str| Written { name: Arc::clone(&SHARED_NAMES.1), value: team.into() };
    let state = team.map(|team| Attached { fields: vec![field(team)], ..Attached::default() });
    world.replace_component(id, &SHARED_NAMES.0, state);
    Ok(())
}
