//! What a node's property can hold, and the check of a value against that.

use coldflame_protocol::interface::{ROWS_MAX, TEXT_CHARS_MAX, properties};
use coldflame_protocol::{EntityId, Fields, Kind, Value};

use self::Type::*;
use crate::limits::{NAME_BYTES_MAX, NEEDS_MAX};
use crate::text::{is_plain, quoted, suggestion};

/// What a property holds.
#[derive(Clone, Copy)]
pub(super) enum Type {
    /// Texts, numbers, entities and bindings, one after another.
    Text,
    Word,
    Words,
    OneOf(&'static [&'static str]),
    Key,
    Boolean,
    Number,
    Entity,
    Colour,
    Scalar,
    /// A handler's name, and values for it.
    Handler,
    Needs,
    Binding,
    /// That, or a binding.
    Bound(&'static Type),
}

pub(super) type Properties = &'static [(&'static str, Type)];

/// The value as it is kept, or the rest of a sentence that says why it does not fit.
pub(super) fn admit(wanted: Type, value: Value) -> Result<Value, String> {
    let list_of = |items: &[Value], each| items.iter().map(|item| admit(each, item.clone())).collect::<Result<_, _>>();
    Ok(match (wanted, value) {
        (_, Value::Number(number)) if !number.is_finite() => return Err(format!("cannot be {number}")),
        (Text | Words, Value::List(items)) if items.len() > ROWS_MAX => {
            return Err(format!("lists at most {ROWS_MAX}"));
        }
        (Binding | Bound(_) | Text, Value::Map(binding)) => admit_binding(&binding, &[])?,
        (Bound(plain), value) => admit(*plain, value)?,
        (Text, Value::List(parts)) if parts.len() == 1 => admit(Text, parts[0].clone())?,
        (Text, Value::List(parts)) => Vec::into(list_of(&parts, Bound(&Scalar))?),
        (Text | Word | Scalar, Value::Text(text)) => paragraph(&text)?.into(),
        (Text | Scalar, value @ (Value::Number(_) | Value::Boolean(_) | Value::Entity(_))) => value,
        (Boolean, value @ Value::Boolean(_)) | (Number, value @ Value::Number(_)) => value,
        (Entity, value @ Value::Entity(_)) => value,
        (Words, Value::List(words)) => Vec::into(list_of(&words, Word)?),
        (OneOf(words), Value::Text(word)) if words.contains(&&*word) => Value::Text(word),
        (OneOf(words), _) => return Err(format!("is one of {}", words.join(", "))),
        (Key, Value::Number(number)) => number.to_string().into(),
        (Key, Value::Entity(id)) => id.to_string().into(),
        (Key, Value::Text(key)) if (1..=NAME_BYTES_MAX).contains(&key.len()) => {
            // Those are for the keys that are made up for nodes with none.
            key.replace('%', "%25").replace('~', "%7E").replace('/', "%2F").into()
        }
        (Colour, Value::Text(colour)) if is_colour(&colour) => Value::Text(colour),
        (Handler, name @ Value::Text(_)) => vec![name].into(),
        (Handler, Value::List(call)) if call.first().is_some_and(|name| name.kind() == Kind::Text) => Value::List(call),
        (Needs, Value::List(needs)) => admit_needs(&needs)?.into(),
        (Needs, need @ Value::Map(_)) => admit_needs(&[need])?.into(),
        (wanted, _) => return Err(format!("has to be {}", expected(wanted))),
    })
}

fn expected(wanted: Type) -> &'static str {
    match wanted {
        Text | Scalar => "text, a number, a boolean or an entity",
        Word | OneOf(_) | Bound(_) => "text",
        Words => "a list of texts",
        Key => "a number, an entity or a short text",
        Boolean => "true or false",
        Number => "a number",
        Entity => "an entity",
        Colour => "a colour such as \"#ffcc66\"",
        Handler => "a handler's name, or a list of that and values for it",
        Needs => "a list of needs",
        Binding => "a binding, such as `ui.bind` gives",
    }
}

pub(super) fn is_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    matches!(digits.len(), 3 | 4 | 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Text that shows as itself, in lines.
pub(super) fn paragraph(text: &str) -> Result<String, String> {
    if text.chars().count() > TEXT_CHARS_MAX {
        return Err(format!("has at most {TEXT_CHARS_MAX} characters"));
    }
    Ok(text.chars().map(|character| if is_plain(character) || character == '\n' { character } else { ' ' }).collect())
}

pub(super) fn admit_needs(needs: &[Value]) -> Result<Vec<Value>, String> {
    const TESTS: Properties = &[
        ("is", Scalar),
        ("is_not", Scalar),
        ("at_least", Number),
        ("at_most", Number),
        ("is_player", Boolean),
        ("why", Word),
    ];
    if needs.len() > NEEDS_MAX {
        return Err(format!("lists at most {NEEDS_MAX}"));
    }
    needs.iter().map(|need| admit_binding(properties(need), TESTS)).collect()
}

fn admit_binding(binding: &Fields, further: Properties) -> Result<Value, String> {
    const OWN: Properties = &[
        ("field", Word),
        ("holds", Word),
        ("time", Number),
        ("of", OneOf(&["player", "world"])),
        ("countdown", Boolean),
    ];
    let mut admitted = Fields::new();
    for (name, value) in binding {
        let all = || OWN.iter().chain(further);
        let value = match (all().find(|(known, _)| known == name), value) {
            (Some(("of", _)), Value::Entity(EntityId::WORLD)) => "world".into(),
            (Some(("of", _)), Value::Entity(_)) => value.clone(),
            (Some((_, wanted)), _) => {
                admit(*wanted, value.clone()).map_err(|why| format!("has `{name}`, which {why}"))?
            }
            (None, _) => {
                return Err(format!(
                    "cannot have {}{}",
                    quoted(name),
                    suggestion(name, all().map(|(known, _)| *known))
                ));
            }
        };
        admitted.insert(name.clone(), value);
    }
    if ["field", "holds", "time"].iter().filter(|name| admitted.contains_key(**name)).count() != 1 {
        return Err("has to name either a `field`, as in \"purse.coins\", or a prefab that the player `holds`".into());
    }
    Ok(admitted.into())
}
