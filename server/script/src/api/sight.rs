//! Who sees an entity, and spectators.

use coldflame_engine::sight;
use coldflame_protocol::Value;

use super::entity::existing;
use super::{Library, charge};
use crate::convert::{Handle, from_lua};
use crate::limits::CHANGE_STEPS;

pub(super) fn methods(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("show_to", |lua, game, (Handle(id), audience): (_, mlua::Value)| {
        let wanted = "show_to takes a list of players and names of teams, or nil for everyone";
        let members = match from_lua(&audience)? {
            Value::Nothing => return Ok(game.show_to_all(id)?),
            Value::List(members) => members.to_vec(),
            Value::Map(entries) if entries.is_empty() => Vec::new(),
            other => return Err(format!("{wanted}, not a {}", other.kind().name()).into()),
        };
        charge(lua, members.len() as u64)?;
        let (mut players, mut teams) = (Vec::new(), Vec::new());
        for member in members {
            match member {
                Value::Entity(player) => players.push(player),
                Value::Text(team) => teams.push(team.to_string()),
                other => return Err(format!("{wanted}, and this list has a {}", other.kind().name()).into()),
            }
        }
        Ok(game.show_to(id, &players, &teams)?)
    })?;
    entity.add("show_through_walls", |_, game, (Handle(id), is_shown): (_, Option<bool>)| {
        Ok(game.show_through_walls(id, is_shown.unwrap_or(true))?)
    })?;
    entity.add("is_shown_to", |lua, game, (Handle(id), Handle(player))| {
        charge(lua, CHANGE_STEPS)?;
        Ok(sight::sees(game.world(), existing(game, player)?, existing(game, id)?))
    })?;
    entity.add("spectate", |_, game, (Handle(id), followed): (_, Option<Handle>)| {
        Ok(game.spectate(id, followed.map(|Handle(id)| id))?)
    })?;
    entity.add("stop_spectating", |_, game, Handle(id)| Ok(game.stop_spectating(id)?))
}
