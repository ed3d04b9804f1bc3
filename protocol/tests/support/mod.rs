//! Reads the fixtures' JSON as the protocol's values.

#![allow(dead_code, reason = "each test file uses its own share")]

use coldflame_protocol::{EntityId, Heading, Placement, Position};
use serde_json::Value;

pub fn fixture(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// A list of cases, which must not be empty, or a misspelt key would test nothing.
pub fn cases<'a>(fixture: &'a Value, key: &str) -> &'a [Value] {
    let cases = list(&fixture[key]);
    assert!(!cases.is_empty(), "no cases under {key}");
    cases
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(text(value)).unwrap()
}

pub fn array<const N: usize>(value: &Value) -> [u8; N] {
    bytes(value).try_into().unwrap()
}

pub fn number<T: TryFrom<i128>>(value: &Value) -> T {
    let wide: i128 = value.to_string().trim_matches('"').parse().unwrap();
    T::try_from(wide).unwrap_or_else(|_| panic!("{value} is out of range"))
}

pub fn entity(value: &Value) -> EntityId {
    EntityId(number(value))
}

/// A member of a one-byte set, by name or by code.
pub fn member<T: From<u8>>(value: &Value, from_name: fn(&str) -> Option<T>) -> T {
    value.as_str().map_or_else(|| number::<u8>(value).into(), |name| from_name(name).unwrap())
}

pub fn heading(value: &Value) -> Option<Heading> {
    (!value.is_null()).then(|| Heading(number(value)))
}

/// From `[x, z]`, or from an object with those fields.
pub fn position(value: &Value) -> Position {
    let (x, z) = if value.is_array() { (&value[0], &value[1]) } else { (&value["x"], &value["z"]) };
    Position { x: number(x), z: number(z) }
}

pub fn placement(value: &Value) -> Placement {
    Placement { position: position(value), speed: number(&value["speed"]), heading: heading(&value["heading"]) }
}
