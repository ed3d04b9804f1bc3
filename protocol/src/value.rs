//! What the fields of mechanics' components, and the arguments of their actions, hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use crate::codec::{Reader, put};
use crate::limits::{COORDINATE_MAX, VALUE_DEPTH_MAX};
use crate::{DecodeError, EntityId, Position, UNIT};

pub(crate) const LIST: u8 = 7;
pub(crate) const MAP: u8 = 8;

/// A field's or an argument's value. It is cheap to clone. As JSON, an entity is its id.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Value {
    /// No entity, or an optional argument that was left out.
    #[default]
    Nothing,
    /// True or false.
    Boolean(bool),
    /// A finite number.
    Number(f64),
    /// Text.
    Text(Arc<str>),
    /// An entity, which may be out of view or gone.
    Entity(EntityId),
    /// Values in order.
    List(Arc<[Value]>),
    /// Values by key.
    Map(Arc<BTreeMap<String, Value>>),
}

/// The type of a field or an argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are named as the values are")]
pub enum Kind {
    Boolean,
    Number,
    Text,
    /// An entity, or nothing.
    Entity,
    List,
    Map,
    /// A place on the ground, which only an argument can be. It travels as a list of x and z, in units.
    Point,
    /// A type from a later release.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Kind {
    /// The name by which people and JSON know it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Number => "number",
            Self::Text => "text",
            Self::Entity => "entity",
            Self::List => "list",
            Self::Map => "map",
            Self::Point => "point",
            Self::Unknown => "unknown",
        }
    }

    /// Reads a typed word as a value of this type. An entity is given by its id.
    pub fn parse(self, word: &str) -> Option<Value> {
        match (self, &*word.to_ascii_lowercase()) {
            (Self::Boolean, "true" | "on" | "yes") => Some(true.into()),
            (Self::Boolean, "false" | "off" | "no") => Some(false.into()),
            (Self::Number, digits) => digits.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number),
            (Self::Text, _) => Some(word.into()),
            (Self::Entity, digits) => digits.parse().ok().map(|id| EntityId(id).into()),
            _ => None,
        }
    }
}

impl Value {
    /// Its type.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Boolean(_) => Kind::Boolean,
            Self::Number(_) => Kind::Number,
            Self::Text(_) => Kind::Text,
            Self::Nothing | Self::Entity(_) => Kind::Entity,
            Self::List(_) => Kind::List,
            Self::Map(_) => Kind::Map,
        }
    }

    /// The boolean that it is, if it is one.
    pub fn as_boolean(&self) -> Option<bool> {
        if let Self::Boolean(value) = self { Some(*value) } else { None }
    }

    /// The number that it is, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The whole number that it is, if it is one that a float holds exactly.
    pub fn as_integer(&self) -> Option<i64> {
        let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() <= (1_u64 << 53) as f64;
        self.as_number().filter(is_exact).map(|number| number as i64)
    }

    /// The text that it is, if it is text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The entity that it names, if it names one.
    pub fn as_entity(&self) -> Option<EntityId> {
        if let Self::Entity(id) = self { Some(*id) } else { None }
    }

    /// The place that it is, to a thousandth of a unit, if it is a list or a map of an x and a z that a world can have.
    pub fn as_point(&self) -> Option<Position> {
        let (x, z) = match self {
            Self::List(items) if items.len() == 2 => (&items[0], &items[1]),
            Self::Map(entries) if entries.len() == 2 => (entries.get("x")?, entries.get("z")?),
            _ => return None,
        };
        let coordinate = |value: &Self| {
            let thousandths = (value.as_number()? * f64::from(UNIT)).round();
            (thousandths.abs() <= COORDINATE_MAX.into()).then_some(thousandths as i32)
        };
        Some(Position { x: coordinate(x)?, z: coordinate(z)? })
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Nothing => out.push(0),
            Self::Boolean(value) => out.push(1 + u8::from(*value)),
            Self::Number(number) => match self.as_integer() {
                Some(integer) => put(out, (3u8, integer)),
                None => put(out, (4u8, number)),
            },
            Self::Text(text) => put(out, (5u8, &**text)),
            Self::Entity(id) => put(out, (6u8, id)),
            Self::List(items) => {
                put(out, (LIST, items.len()));
                items.iter().for_each(|item| item.encode(out));
            }
            Self::Map(entries) => {
                put(out, (MAP, entries.len()));
                for (key, value) in entries.iter() {
                    put(out, key);
                    value.encode(out);
                }
            }
        }
    }

    pub(crate) fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::decode_within(reader, VALUE_DEPTH_MAX)
    }

    /// Passes over a value that this end has written, without making it.
    pub(crate) fn skip(reader: &mut Reader<'_>) -> Result<(), DecodeError> {
        match reader.take()? {
            0..=2u8 => Ok(()),
            4 => reader.take::<f64>().map(drop),
            5 => reader.take::<&[u8]>().map(drop),
            LIST => (0..reader.take::<u64>()?).try_for_each(|_| Self::skip(reader)),
            MAP => (0..reader.take::<u64>()?).try_for_each(|_| {
                reader.take::<&[u8]>()?;
                Self::skip(reader)
            }),
            _ => reader.take::<u64>().map(drop),
        }
    }

    /// Collecting through `Result` reserves nothing for a length that lies.
    fn decode_within(reader: &mut Reader<'_>, depth: usize) -> Result<Self, DecodeError> {
        let inner = || depth.checked_sub(1).ok_or(DecodeError::Invalid("a value is nested too deeply"));
        Ok(match reader.take()? {
            0u8 => Self::Nothing,
            tag @ (1 | 2) => Self::Boolean(tag == 2),
            3 => Self::Number(reader.take::<i64>()? as f64),
            4 => Some(reader.take()?)
                .filter(|number: &f64| number.is_finite())
                .map(Self::Number)
                .ok_or(DecodeError::Invalid("a number is not finite"))?,
            5 => reader.take::<&str>()?.into(),
            6 => Self::Entity(reader.take()?),
            LIST => {
                let (depth, length) = (inner()?, reader.take::<u64>()?);
                Self::List((0..length).map(|_| Self::decode_within(reader, depth)).collect::<Result<_, _>>()?)
            }
            MAP => {
                let (depth, length) = (inner()?, reader.take::<u64>()?);
                let entries = (0..length).map(|_| Ok((reader.take_text()?, Self::decode_within(reader, depth)?)));
                Self::Map(Arc::new(entries.collect::<Result<_, DecodeError>>()?))
            }
            _ => return Err(DecodeError::Invalid("a value is of no known type")),
        })
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => true,
            (Self::Boolean(ours), Self::Boolean(theirs)) => ours == theirs,
            (Self::Number(ours), Self::Number(theirs)) => ours == theirs || ours.is_nan() && theirs.is_nan(),
            (Self::Text(ours), Self::Text(theirs)) => ours == theirs,
            (Self::Entity(ours), Self::Entity(theirs)) => ours == theirs,
            (Self::List(ours), Self::List(theirs)) => ours == theirs,
            (Self::Map(ours), Self::Map(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nothing => serializer.serialize_none(),
            Self::Boolean(value) => value.serialize(serializer),
            Self::Number(number) => match self.as_integer() {
                Some(integer) => integer.serialize(serializer),
                None => number.serialize(serializer),
            },
            Self::Text(text) => serializer.serialize_str(text),
            Self::Entity(id) => id.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items.iter()),
            Self::Map(entries) => serializer.collect_map(entries.iter()),
        }
    }
}

macro_rules! conversions {
    ($($type:ty => $convert:expr;)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    () => |()| Self::Nothing;
    bool => Self::Boolean;
    f64 => Self::Number;
    i32 => |number: i32| Self::Number(number.into());
    &str => |text: &str| Self::Text(text.into());
    String => |text: String| Self::Text(text.into());
    EntityId => Self::Entity;
    Option<EntityId> => |id: Option<EntityId>| id.map_or(Self::Nothing, Self::Entity);
    Position => |point: Position| Self::List(point.to_units().map(Self::Number).into());
    Vec<Value> => |items: Vec<Value>| Self::List(items.into());
    BTreeMap<String, Value> => |entries| Self::Map(Arc::new(entries));
}
