//! Values between Luau and the world.

use std::ptr::without_provenance_mut;

use coldflame_protocol::limits::VALUE_DEPTH_MAX;
use coldflame_protocol::{EntityId, Fields, Position, TICKS_PER_SECOND, UNIT, Value};
use mlua::{Error, FromLua, IntoLua, LightUserData, Lua, Table};
use serde::de::DeserializeOwned;

use crate::limits::{DELAY_SECONDS_MAX, VALUES_MAX};

const _: () = assert!(size_of::<usize>() >= size_of::<EntityId>(), "a handle has to hold an id");

/// An entity in Luau: a light userdata that holds its id. It costs no memory, compares by value, and never rounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handle(pub(crate) EntityId);

impl IntoLua for Handle {
    #[inline]
    fn into_lua(self, _: &Lua) -> mlua::Result<mlua::Value> {
        Ok(mlua::Value::LightUserData(LightUserData(without_provenance_mut(self.0.0 as usize))))
    }
}

impl FromLua for Handle {
    #[inline]
    fn from_lua(value: mlua::Value, _: &Lua) -> mlua::Result<Self> {
        match value {
            mlua::Value::LightUserData(handle) => Ok(Self(EntityId(handle.0.addr() as u64))),
            other => Err(Error::runtime(format!("expected an entity, not {}", other.type_name()))),
        }
    }
}

/// Lists and maps come out read-only, so that changing one is an error rather than lost.
#[inline]
pub(crate) fn to_lua(lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
    let table = match value {
        Value::Boolean(value) => return Ok(mlua::Value::Boolean(*value)),
        Value::Number(number) => return Ok(mlua::Value::Number(*number)),
        Value::Text(text) => return (&**text).into_lua(lua),
        Value::Entity(id) => return Handle(*id).into_lua(lua),
        Value::List(items) => lua.create_sequence_from(items.iter().map(Plain))?,
        Value::Map(entries) => {
            lua.create_table_from(entries.iter().map(|(key, value)| (key.as_str(), Plain(value))))?
        }
        _ => return Ok(mlua::Value::Nil),
    };
    table.set_readonly(true);
    Ok(mlua::Value::Table(table))
}

pub(crate) struct Plain<'a>(pub(crate) &'a Value);

impl IntoLua for Plain<'_> {
    fn into_lua(self, lua: &Lua) -> mlua::Result<mlua::Value> {
        to_lua(lua, self.0)
    }
}

#[inline]
pub(crate) fn from_lua(value: &mlua::Value) -> mlua::Result<Value> {
    from_lua_within(value, VALUE_DEPTH_MAX, &mut 0)
}

fn from_lua_within(value: &mlua::Value, depth: usize, count: &mut usize) -> mlua::Result<Value> {
    *count += 1;
    Ok(match value {
        _ if *count > VALUES_MAX => {
            return Err(Error::runtime(format!("a table can hold at most {VALUES_MAX} values here")));
        }
        mlua::Value::Nil => Value::Nothing,
        mlua::Value::Boolean(value) => Value::Boolean(*value),
        mlua::Value::Integer(number) => Value::Number(*number as f64),
        mlua::Value::Number(number) => Value::Number(*number),
        mlua::Value::String(text) => Value::from(&*text.to_str()?),
        mlua::Value::LightUserData(handle) => Value::Entity(EntityId(handle.0.addr() as u64)),
        mlua::Value::Table(table) => {
            let too_deep = || Error::runtime(format!("tables can nest at most {VALUE_DEPTH_MAX} deep here"));
            from_table(table, depth.checked_sub(1).ok_or_else(too_deep)?, count)?
        }
        other => return Err(Error::runtime(format!("a {} cannot be kept or handed on", other.type_name()))),
    })
}

fn from_table(table: &Table, depth: usize, count: &mut usize) -> mlua::Result<Value> {
    let mixed = || Error::runtime("a table has to be a list with no gaps, or a map with text for keys");
    let (mut items, mut entries) = (Vec::new(), Fields::new());
    table.for_each(|key: mlua::Value, value: mlua::Value| {
        let value = from_lua_within(&value, depth, count)?;
        match key {
            mlua::Value::String(key) => _ = entries.insert(key.to_str()?.to_owned(), value),
            key => items.push((key.as_integer().ok_or_else(mixed)?, value)),
        }
        Ok(())
    })?;
    items.sort_by_key(|(place, _)| *place);
    let has_no_gaps = items.iter().zip(1..).all(|((place, _), wanted)| *place == wanted);
    match (entries.is_empty(), items.is_empty()) {
        (true, _) if has_no_gaps => Ok(Vec::from_iter(items.into_iter().map(|(_, item)| item)).into()),
        (false, true) => Ok(entries.into()),
        _ => Err(mixed()),
    }
}

/// A table of options. One that is left out is empty.
pub(crate) fn options<T: DeserializeOwned + Default>(table: &mlua::Value) -> mlua::Result<T> {
    match from_lua(table)? {
        Value::Nothing => Ok(T::default()),
        table => serde_json::from_value(serde_json::json!(table)).map_err(Error::runtime),
    }
}

/// A length or an amount of health in thousandths.
pub(crate) fn thousandths(amount: f64) -> mlua::Result<u32> {
    let fits = amount.is_finite() && amount >= 0.0;
    fits.then(|| (amount * 1000.0).round() as u32)
        .ok_or_else(|| Error::runtime(format!("{amount} is not a number from 0 up")))
}

pub(crate) fn whole(thousandths: u32) -> f64 {
    f64::from(thousandths) / 1000.0
}

/// A place beyond the world's edge is moved to it.
pub(crate) fn position(x: f64, z: f64, edge: u32) -> mlua::Result<Position> {
    if !(x.is_finite() && z.is_finite()) {
        return Err(Error::runtime(format!("({x}, {z}) is not a place")));
    }
    let [x, z] = [x, z].map(|units| (units * f64::from(UNIT)).round() as i64);
    Ok(Position::default().offset(x, z, edge))
}

/// Rounded up, but not by the error of a float: 0.2 + 0.1 seconds are 9 ticks.
#[inline]
pub(crate) fn ticks(seconds: f64) -> mlua::Result<u32> {
    if !(0.0..=DELAY_SECONDS_MAX).contains(&seconds) {
        return Err(Error::runtime(format!("a delay is from 0 to {DELAY_SECONDS_MAX} seconds, not {seconds}")));
    }
    Ok((seconds * f64::from(TICKS_PER_SECOND) - 1e-6).ceil() as u32)
}

pub(crate) fn seconds(ticks: u64) -> f64 {
    ticks as f64 / f64::from(TICKS_PER_SECOND)
}
