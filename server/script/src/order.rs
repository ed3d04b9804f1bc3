//! `next`, in the order that the prelude's `pairs` has: numbers, text, booleans, entities.

use std::sync::Arc;

use mlua::{BorrowedBytes, Error, Function, Lua, Table, Value};

use crate::meter::Meter;

#[derive(PartialEq, PartialOrd)]
enum Rank<'a> {
    Number(f64),
    Text(&'a [u8]),
    Boolean(bool),
    Entity(usize),
}

/// A key, with its text at hand if it has any.
struct Key(Value, Option<BorrowedBytes>);

impl Key {
    fn new(value: Value) -> Self {
        let text = value.as_string().map(|text| text.as_bytes());
        Self(value, text)
    }

    fn rank(&self) -> mlua::Result<Rank<'_>> {
        match self {
            Self(_, Some(text)) => Ok(Rank::Text(text)),
            Self(Value::Integer(number), _) => Ok(Rank::Number(*number as f64)),
            Self(Value::Number(number), _) => Ok(Rank::Number(*number)),
            Self(Value::Boolean(value), _) => Ok(Rank::Boolean(*value)),
            Self(Value::LightUserData(entity), _) => Ok(Rank::Entity(entity.0 as usize)),
            Self(other, _) => Err(Error::runtime(format!(
                "a table with a {} for a key has no fixed order; use numbers, text or entities as keys",
                other.type_name()
            ))),
        }
    }
}

/// It keeps no state, so each call looks at every key, at a step for each.
pub(crate) fn next(lua: &Lua, meter: &Arc<Meter>) -> mlua::Result<Function> {
    let meter = Arc::clone(meter);
    lua.create_function(move |_, (table, after): (Table, Value)| {
        let after = (!after.is_nil()).then(|| Key::new(after));
        let after = after.as_ref().map(Key::rank).transpose()?;
        let mut least: Option<(Key, Value)> = None;
        table.for_each(|key: Value, value: Value| {
            meter.charge(1)?;
            let key = Key::new(key);
            let (rank, least_rank) = (key.rank()?, least.as_ref().map(|(least, _)| least.rank()).transpose()?);
            if after.as_ref().is_none_or(|after| *after < rank) && least_rank.is_none_or(|least| rank < least) {
                least = Some((key, value));
            }
            Ok(())
        })?;
        let found = least.map_or(vec![Value::Nil], |(Key(key, _), value)| vec![key, value]);
        Ok(mlua::MultiValue::from_vec(found))
    })
}
