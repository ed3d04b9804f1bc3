//! Text and values in C's form. They own what their pointers lead to, which stays put when they are moved.

use std::ffi::c_char;

use coldflame_stub::protocol;
use coldflame_stub::protocol::interface::Node;

use crate::types::{Value, ValueKind};

/// Empty text has no allocation.
#[derive(Default, PartialEq)]
pub struct Text(String);

impl Text {
    pub fn as_ptr(&self) -> *const c_char {
        if self.0.is_empty() { c"".as_ptr() } else { self.0.as_ptr().cast() }
    }

    pub fn as_str(&self) -> &str {
        self.0.trim_end_matches('\0')
    }
}

/// A zero within the text would cut it short, so it is replaced.
impl From<&str> for Text {
    fn from(text: &str) -> Self {
        if text.is_empty() { Self::default() } else { Self(text.replace('\0', "\u{fffd}") + "\0") }
    }
}

/// A value with all that is in it.
pub struct Tree {
    kind: ValueKind,
    key: Text,
    number: f64,
    entity: u64,
    pub text: Text,
    pub branches: Vec<Tree>,
    /// The branches as C reads them.
    items: Vec<Value>,
}

impl Tree {
    fn of(kind: ValueKind, branches: impl IntoIterator<Item = Self>) -> Self {
        let (branches, (key, text)) = (Vec::from_iter(branches), Default::default());
        let items = branches.iter().map(Self::lend).collect();
        Self { kind, key, number: 0.0, entity: 0, text, branches, items }
    }

    pub fn text(text: &str) -> Self {
        Self { text: text.into(), ..Self::of(ValueKind::Text, []) }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::of(ValueKind::List, items)
    }

    pub fn map<K: AsRef<str>>(entries: impl IntoIterator<Item = (K, impl Into<Self>)>) -> Self {
        let keyed = entries.into_iter().map(|(key, value)| Self { key: key.as_ref().into(), ..value.into() });
        Self::of(ValueKind::Map, keyed)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.branches.iter().find(|branch| branch.key.as_str() == key)
    }

    pub fn lend(&self) -> Value {
        let Self { kind, number, entity, .. } = *self;
        let (key, text) = (self.key.as_ptr(), self.text.as_ptr());
        Value { kind, key, number, entity, text, items: self.items.as_ptr(), count: self.items.len() }
    }
}

impl From<&protocol::Value> for Tree {
    fn from(value: &protocol::Value) -> Self {
        use protocol::Value::{Boolean, Entity, List, Map, Number, Text};
        match value {
            Boolean(value) => Self { number: u8::from(*value).into(), ..Self::of(ValueKind::Boolean, []) },
            Number(number) => Self { number: *number, ..Self::of(ValueKind::Number, []) },
            Text(text) => Self::text(text),
            Entity(id) => Self { entity: id.0, ..Self::of(ValueKind::Entity, []) },
            List(items) => Self::list(items.iter().map(Self::from)),
            Map(entries) => Self::map(entries.iter()),
            _ => Self::of(ValueKind::Nothing, []),
        }
    }
}

impl From<&serde_json::Value> for Tree {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value::{Array, Bool, Null, Number, Object, String};
        match json {
            Null => Self::of(ValueKind::Nothing, []),
            Bool(value) => Self::from(&protocol::Value::Boolean(*value)),
            Number(number) => Self::from(&protocol::Value::Number(number.as_f64().unwrap_or_default())),
            String(text) => Self::text(text),
            Array(items) => Self::list(items.iter().map(Self::from)),
            Object(entries) => Self::map(entries),
        }
    }
}

impl From<&Node> for Tree {
    fn from(node: &Node) -> Self {
        let children = Self::list(node.children.iter().map(Self::from));
        let own = [("kind", Self::text(&node.kind)), ("key", Self::text(&node.key)), ("children", children)];
        Self::map(own.into_iter().chain(node.properties.iter().map(|(name, value)| (name.as_str(), value.into()))))
    }
}
