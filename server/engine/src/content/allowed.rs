//! What a mod's setting may be: an entry of `[allowed]` in its manifest.

use coldflame_protocol::{Kind, Value};
use serde::Deserialize;

use super::tables::Literal;
use crate::text::printable;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Allowed {
    r#type: Option<Type>,
    /// Of a number, or of the length of anything else.
    min: Option<f64>,
    max: Option<f64>,
    choices: Vec<Literal>,
    /// For the values of a list or a map.
    each: Option<Box<Allowed>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Type {
    #[serde(alias = "bool")]
    Boolean,
    #[serde(alias = "float")]
    Number,
    #[serde(alias = "int")]
    Integer,
    #[serde(alias = "string")]
    Text,
    #[serde(alias = "array")]
    List,
    #[serde(alias = "table")]
    Map,
}

impl Allowed {
    /// Checks a value that is to take the place of `default`. The error says what it has to be, and leaves the value
    /// out, as that may be a secret.
    pub(super) fn check(&self, value: &Value, default: &Value) -> Result<(), String> {
        if self.admits(value, Some(default.kind())) { Ok(()) } else { Err(self.in_words(Some(default.kind()))) }
    }

    /// The type that it declares, or else the default's, or else the one that its other keys are for.
    fn kind(&self, of_default: Option<Kind>) -> Option<Kind> {
        let declared = self.r#type.map(|declared| match declared {
            Type::Boolean => Kind::Boolean,
            Type::Number | Type::Integer => Kind::Number,
            Type::Text => Kind::Text,
            Type::List => Kind::List,
            Type::Map => Kind::Map,
        });
        declared.or(of_default).or(self.min.or(self.max).map(|_| Kind::Number))
    }

    fn admits(&self, value: &Value, of_default: Option<Kind>) -> bool {
        let (size, items) = match value {
            Value::Number(number) => (Some(*number), None),
            Value::Text(text) => (Some(text.chars().count() as f64), None),
            Value::List(list) => (Some(list.len() as f64), Some(Vec::from_iter(list.iter()))),
            Value::Map(map) => (Some(map.len() as f64), Some(Vec::from_iter(map.values()))),
            _ => (None, None),
        };
        let has_items_that_fit = |each: &Self| items.is_some_and(|all| all.iter().all(|item| each.admits(item, None)));
        self.kind(of_default).is_none_or(|kind| kind == value.kind())
            && (self.r#type != Some(Type::Integer) || value.as_integer().is_some())
            && self.min.is_none_or(|min| size.is_some_and(|size| size >= min))
            && self.max.is_none_or(|max| size.is_some_and(|size| size <= max))
            && (self.choices.is_empty() || self.choices.iter().any(|Literal(choice)| choice == value))
            && self.each.as_deref().is_none_or(has_items_that_fit)
    }

    fn in_words(&self, of_default: Option<Kind>) -> String {
        let (noun, unit) = match self.kind(of_default) {
            _ if self.r#type == Some(Type::Integer) => ("a whole number", ""),
            Some(Kind::Boolean) => ("true or false", ""),
            Some(Kind::Number) => ("a number", ""),
            Some(Kind::Text) => ("text", " characters"),
            Some(Kind::List) => ("a list", " values"),
            Some(Kind::Map) => ("a map", " values"),
            _ => ("a value", ""),
        };
        let mut words = match (self.min, self.max) {
            (Some(min), Some(max)) if unit.is_empty() => format!("{noun} from {min} to {max}"),
            (Some(min), Some(max)) => format!("{noun} of {min} to {max}{unit}"),
            (Some(min), None) => format!("{noun} of at least {min}{unit}"),
            (None, Some(max)) => format!("{noun} of at most {max}{unit}"),
            (None, None) => noun.to_owned(),
        };
        if !self.choices.is_empty() {
            let choices = Vec::from_iter(self.choices.iter().map(|Literal(choice)| as_typed(choice)));
            words += &format!(" that is one of {}", choices.join(", "));
        }
        if let Some(each) = &self.each {
            words += &format!(", with each value {}", each.in_words(None));
        }
        words
    }
}

pub(super) fn as_typed(value: &Value) -> String {
    printable(&serde_json::json!(value).to_string())
}
