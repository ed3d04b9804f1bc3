//! Values in the schema's JSON, where standing trees and needs have them. None of those is an entity.

use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use crate::{Fields, Value};

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Json::deserialize(deserializer).map(from_json)
    }
}

fn from_json(json: Json) -> Value {
    match json {
        Json::Null => Value::Nothing,
        Json::Bool(value) => value.into(),
        Json::Number(number) => number.as_f64().unwrap_or_default().into(),
        Json::String(text) => text.into(),
        Json::Array(items) => Vec::from_iter(items.into_iter().map(from_json)).into(),
        Json::Object(entries) => Fields::from_iter(entries.into_iter().map(|(key, it)| (key, from_json(it)))).into(),
    }
}
