//! How entities look, and what players see and hear.

use coldflame_engine::ZoneId;
use coldflame_protocol::{Fields, Value};

use super::entity::existing;
use super::{Library, Mistake};
use crate::convert::{Handle, from_lua, position};

pub(super) fn methods(entity: &Library<'_>) -> mlua::Result<()> {
    entity.add("set_look", |_, game, (Handle(id), changes): (_, mlua::Value)| {
        Ok(game.set_look(id, keys_of(&changes)?.as_ref())?)
    })?;
    entity.add("look", |lua, game, Handle(id)| {
        let look = lua.create_table()?;
        for (key, value) in existing(game, id)?.look() {
            match value.as_str() {
                Some(text) => look.set(key, text)?,
                None => look.set(key, value.as_f64())?,
            }
        }
        look.set_readonly(true);
        Ok(look)
    })?;
    entity.add("effect", |_, game, (Handle(id), name, x, z): (_, String, Option<f64>, Option<f64>)| {
        let zone = ZoneId(id);
        if game.world().zone(zone).is_none() {
            return Ok(game.effect(id, &name)?);
        }
        let (x, z) = x.zip(z).ok_or_else(|| "a zone's effect needs `x` and `z`".to_owned())?;
        Ok(game.effect_at(zone.at(position(x, z, game.world().edge(zone))?), &name)?)
    })?;
    entity.add("float", |_, game, (Handle(id), text, colour): (_, String, _)| Ok(game.float(id, &text, colour)?))?;
    entity.add("set_music", |_, game, (Handle(id), sound): (_, Option<String>)| {
        Ok(game.set_music(id, sound.as_deref())?)
    })?;
    entity.add("set_camera", |_, game, (Handle(id), keys): (_, mlua::Value)| {
        Ok(game.set_camera(id, &keys_of(&keys)?.unwrap_or_default())?)
    })
}

fn keys_of(table: &mlua::Value) -> Result<Option<Fields>, Mistake> {
    match from_lua(table)? {
        Value::Nothing => Ok(None),
        Value::Map(keys) => Ok(Some(Fields::clone(&keys))),
        Value::List(items) if items.is_empty() => Ok(Some(Fields::new())),
        other => Err(format!("expected a table of keys or nil, not a {}", other.kind().name()).into()),
    }
}
