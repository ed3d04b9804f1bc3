//! Components that go by names: fields with types and defaults.

use std::sync::Arc;

use coldflame_protocol::limits::VALUE_DEPTH_MAX;
use coldflame_protocol::schema::{ComponentSchema, FieldSchema};
use coldflame_protocol::{BUILT_IN_COMPONENTS, Fields, Value};

use crate::limits::{FIELD_BYTES_MAX, FIELDS_MAX, MESSAGE_BYTES_MAX};
use crate::text::{check_name, quoted, suggestion};

/// Who is sent a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// Everyone who sees the entity.
    Public,
    /// The player who is or holds the entity.
    Owner,
    /// That player, and the players of its team who have it in view.
    Team,
    /// No client.
    Server,
}

/// A field of a component. Its type is that of its default; [`Value::Nothing`] makes it hold an entity.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Field {
    pub(crate) name: Arc<str>,
    pub(crate) visibility: Visibility,
    pub(crate) default: Value,
    label: String,
    max: Option<f64>,
    rank: Option<u32>,
    /// Settled as it is registered.
    pub(crate) counts_stack: Option<bool>,
}

impl Field {
    /// A field with no hints for clients.
    pub fn new(name: &str, visibility: Visibility, default: impl Into<Value>) -> Self {
        Self {
            name: name.into(),
            visibility,
            default: default.into(),
            label: String::new(),
            max: None,
            rank: None,
            counts_stack: None,
        }
    }

    /// Asks clients to show it under this label, and with a `max` as a meter.
    pub fn shown(self, label: &str, max: Option<f64>) -> Self {
        Self { label: label.to_owned(), max, ..self }
    }

    /// Asks clients to show it before the fields of a higher rank, and those of none.
    pub fn ranked(self, rank: Option<u32>) -> Self {
        Self { rank, ..self }
    }

    /// Says whether this number counts the units of a stack, so that no journey, rollback or restore doubles any.
    /// By default one named `count` does if clients are sent it, as they draw it that way.
    pub fn counts_a_stack(self, counts: bool) -> Self {
        Self { counts_stack: Some(counts), ..self }
    }

    /// The value as it is stored, if the field can hold it.
    pub(crate) fn admit(&self, value: Value) -> Result<Value, String> {
        self.admit_up_to(value, FIELD_BYTES_MAX)
    }

    pub(crate) fn admit_up_to(&self, value: Value, bytes_max: usize) -> Result<Value, String> {
        let (name, wanted, given) = (&self.name, self.default.kind(), value.kind());
        match value {
            // Empty, a list and a map look alike in Luau and in TOML's eyes.
            Value::List(items) if items.is_empty() && wanted != given && matches!(self.default, Value::Map(_)) => {
                Ok(Fields::new().into())
            }
            Value::Nothing if wanted != given => Err(format!("`{name}` holds a {}, and cannot be nil", wanted.name())),
            _ if wanted != given => Err(format!("`{name}` holds the type {}, not {}", wanted.name(), given.name())),
            value => storable(value, VALUE_DEPTH_MAX, &mut 0, bytes_max).map_err(|why| format!("`{name}` {why}")),
        }
    }
}

/// The value exactly as a save would give it back, which has no negative zero.
fn storable(value: Value, depth: usize, bytes: &mut usize, bytes_max: usize) -> Result<Value, String> {
    let inner =
        || depth.checked_sub(1).ok_or_else(|| format!("can nest lists and maps at most {VALUE_DEPTH_MAX} deep"));
    *bytes += 8 + value.as_text().map_or(0, str::len);
    if *bytes > bytes_max {
        return Err(format!("can hold at most {bytes_max} bytes, at 8 for each value and 1 for each byte of text"));
    }
    Ok(match value {
        Value::Number(number) if !number.is_finite() => {
            return Err(format!("can only hold finite numbers, not {number}"));
        }
        Value::Number(number) => Value::Number(number + 0.0),
        Value::List(items) => {
            let depth = inner()?;
            Value::List(
                items.iter().map(|item| storable(item.clone(), depth, bytes, bytes_max)).collect::<Result<_, _>>()?,
            )
        }
        Value::Map(entries) => {
            let depth = inner()?;
            *bytes += entries.keys().map(String::len).sum::<usize>();
            let entries =
                entries.iter().map(|(key, value)| Ok((key.clone(), storable(value.clone(), depth, bytes, bytes_max)?)));
            entries.collect::<Result<Fields, String>>()?.into()
        }
        plain => plain,
    })
}

/// A value of a store, as it is stored.
pub(crate) fn storable_record(value: Value) -> Result<Value, String> {
    storable(value, VALUE_DEPTH_MAX, &mut 0, FIELD_BYTES_MAX).map_err(|why| format!("a record {why}"))
}

/// The arguments of a message to another world, as they are stored.
pub(crate) fn storable_message(arguments: &[Value]) -> Result<Vec<Value>, String> {
    fn has_entity(value: &Value) -> bool {
        match value {
            Value::List(items) => items.iter().any(has_entity),
            Value::Map(entries) => entries.values().any(has_entity),
            other => matches!(other, Value::Entity(_)),
        }
    }
    let mut bytes = 0;
    let stored = |argument: &Value| match storable(argument.clone(), VALUE_DEPTH_MAX, &mut bytes, MESSAGE_BYTES_MAX) {
        Ok(value) if has_entity(&value) => Err("a message cannot hold an entity, which is of this world alone".into()),
        outcome => outcome.map_err(|why| format!("a message {why}")),
    };
    arguments.iter().map(stored).collect()
}

/// A kind of state that entities, and the world, can have. Prefabs give it under `components`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Component {
    name: Arc<str>,
    fields: Vec<Field>,
}

impl Component {
    /// One with no fields yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), fields: Vec::new() }
    }

    /// Adds a field.
    pub fn field(mut self, field: Field) -> Self {
        self.fields.push(field);
        self
    }

    /// Adds a field that everyone who sees the entity is sent.
    pub fn public(self, name: &str, default: impl Into<Value>) -> Self {
        self.field(Field::new(name, Visibility::Public, default))
    }

    /// Adds a field that only the player who is or holds the entity is sent.
    pub fn owner(self, name: &str, default: impl Into<Value>) -> Self {
        self.field(Field::new(name, Visibility::Owner, default))
    }

    /// Adds a field that that player and its team are sent.
    pub fn team(self, name: &str, default: impl Into<Value>) -> Self {
        self.field(Field::new(name, Visibility::Team, default))
    }

    /// Adds a field that no client is sent.
    pub fn server(self, name: &str, default: impl Into<Value>) -> Self {
        self.field(Field::new(name, Visibility::Server, default))
    }

    /// Says what is wrong with it, if anything.
    pub fn check(&self) -> Result<(), String> {
        Definition::new(self.clone()).map(drop)
    }
}

/// A component that has been checked.
#[derive(Debug, PartialEq)]
pub(crate) struct Definition {
    pub(crate) name: Arc<str>,
    /// Those that clients know of come first, so a field's place is its number on the wire.
    pub(crate) fields: Vec<Field>,
    /// Its place in the schema, if clients know of it.
    pub(crate) number: Option<usize>,
    /// Some action is aimed at it, so everyone has to know who has it.
    pub(crate) is_targeted: bool,
}

impl Definition {
    pub(super) fn new(Component { name, mut fields }: Component) -> Result<Self, String> {
        check_name(&name)?;
        let mistake = |why: String| format!("the component {} {why}", quoted(&name));
        if BUILT_IN_COMPONENTS.contains(&&*name) {
            return Err(mistake("is built in; choose another name".into()));
        }
        if fields.len() > FIELDS_MAX {
            return Err(mistake(format!("has over {FIELDS_MAX} fields")));
        }
        fields.sort_by_key(|field| field.visibility == Visibility::Server);
        for place in 0..fields.len() {
            let field = &fields[place];
            check_name(&field.name)?;
            if fields[..place].iter().any(|other| other.name == field.name) {
                return Err(mistake(format!("has the field {} twice", quoted(&field.name))));
            }
            if field.counts_stack == Some(true) && field.default.as_number().is_none() {
                return Err(mistake(format!("counts a stack with {}, which is no number", quoted(&field.name))));
            }
            fields[place].default =
                field.admit(field.default.clone()).map_err(|why| mistake(format!("is wrong: {why}")))?;
        }
        Ok(Self { name, fields, number: None, is_targeted: false })
    }

    /// Gives it its place in the schema, unless all of it is the server's and no action is aimed at it.
    pub(super) fn publish(&mut self, number: usize, is_targeted: bool) -> Option<ComponentSchema> {
        let mut schema = ComponentSchema::default();
        schema.name = self.name.to_string();
        for field in self.fields.iter().filter(|field| field.visibility != Visibility::Server) {
            let mut shown = FieldSchema::default();
            (shown.name, shown.kind, shown.label) = (field.name.to_string(), field.default.kind(), field.label.clone());
            (shown.owner_only, shown.max) = (field.visibility != Visibility::Public, field.max);
            shown.rank = field.rank;
            schema.fields.push(shown);
        }
        self.is_targeted = is_targeted;
        self.number = (is_targeted || self.fields.is_empty() || !schema.fields.is_empty()).then_some(number);
        self.number.map(|_| schema)
    }

    #[inline]
    pub(crate) fn field(&self, name: &str) -> Result<&Field, String> {
        self.fields.iter().find(|field| &*field.name == name).ok_or_else(|| {
            let hint = suggestion(name, self.fields.iter().map(|field| &*field.name));
            format!("the component {} has no field {}{hint}", quoted(&self.name), quoted(name))
        })
    }
}
