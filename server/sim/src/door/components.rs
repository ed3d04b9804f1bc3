//! Components: typed fields with defaults. A field reads as what was last written, else as its prefab's value, else as
//! its default. So a reload has nothing to convert, and an entity that nobody has touched stores nothing.

use std::sync::Arc;

use coldflame_protocol::limits::VALUE_DEPTH_MAX;
use coldflame_protocol::schema::{ComponentSchema, FieldSchema};
use coldflame_protocol::{BUILT_IN_COMPONENTS, Components, EntityId, Fields, Value};

use super::extras::{Attached, Extras, Written};
use super::undo::Undo;
use crate::content::tables::Literals;
use crate::limits::{COMPONENTS_PER_ENTITY_MAX, FIELD_BYTES_MAX, FIELDS_MAX};
use crate::text::{check_name, quoted, suggestion};
use crate::travel::COUNT;
use crate::{Entity, World};

/// Who is sent a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// Everyone who sees the entity.
    Public,
    /// The player who is or holds the entity.
    Owner,
    /// No client.
    Server,
}

/// A field of a component. Its type is that of its default; [`Value::Nothing`] makes it hold an entity.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Field {
    name: Arc<str>,
    visibility: Visibility,
    default: Value,
    label: String,
    max: Option<f64>,
}

impl Field {
    /// A field with no hints for clients.
    pub fn new(name: &str, visibility: Visibility, default: impl Into<Value>) -> Self {
        Self { name: name.into(), visibility, default: default.into(), label: String::new(), max: None }
    }

    /// Asks clients to show it under this label, and with a `max` as a meter.
    pub fn shown(self, label: &str, max: Option<f64>) -> Self {
        Self { label: label.to_owned(), max, ..self }
    }

    /// The value as it is stored, if the field can hold it.
    pub(crate) fn admit(&self, value: Value) -> Result<Value, String> {
        let (name, wanted, given) = (&self.name, self.default.kind(), value.kind());
        match value {
            // Empty, a list and a map look alike in Luau and in TOML's eyes.
            Value::List(items) if items.is_empty() && wanted != given && matches!(self.default, Value::Map(_)) => {
                Ok(Fields::new().into())
            }
            Value::Nothing if wanted != given => Err(format!("`{name}` holds a {}, and cannot be nil", wanted.name())),
            _ if wanted != given => Err(format!("`{name}` holds the type {}, not {}", wanted.name(), given.name())),
            value => storable(value, VALUE_DEPTH_MAX, &mut 0).map_err(|why| format!("`{name}` {why}")),
        }
    }
}

/// The value exactly as a save would give it back, which has no negative zero.
fn storable(value: Value, depth: usize, bytes: &mut usize) -> Result<Value, String> {
    let inner =
        || depth.checked_sub(1).ok_or_else(|| format!("can nest lists and maps at most {VALUE_DEPTH_MAX} deep"));
    *bytes += 8 + value.as_text().map_or(0, str::len);
    if *bytes > FIELD_BYTES_MAX {
        return Err(format!(
            "can hold at most {FIELD_BYTES_MAX} bytes, at 8 for each value and 1 for each byte of text"
        ));
    }
    Ok(match value {
        Value::Number(number) if !number.is_finite() => {
            return Err(format!("can only hold finite numbers, not {number}"));
        }
        Value::Number(number) => Value::Number(number + 0.0),
        Value::List(items) => {
            let depth = inner()?;
            Value::List(items.iter().map(|item| storable(item.clone(), depth, bytes)).collect::<Result<_, _>>()?)
        }
        Value::Map(entries) => {
            let depth = inner()?;
            *bytes += entries.keys().map(String::len).sum::<usize>();
            let entries = entries.iter().map(|(key, value)| Ok((key.clone(), storable(value.clone(), depth, bytes)?)));
            entries.collect::<Result<Fields, String>>()?.into()
        }
        plain => plain,
    })
}

/// The arguments of a message to another world, which together hold as much as a field does.
pub(crate) fn storable_message(arguments: &[Value]) -> Result<Vec<Value>, String> {
    fn has_entity(value: &Value) -> bool {
        match value {
            Value::List(items) => items.iter().any(has_entity),
            Value::Map(entries) => entries.values().any(has_entity),
            other => matches!(other, Value::Entity(_)),
        }
    }
    let mut bytes = 0;
    let stored = |argument: &Value| match storable(argument.clone(), VALUE_DEPTH_MAX, &mut bytes) {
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
    fields: Vec<Field>,
    /// Its place in the schema, if clients know of it.
    number: Option<usize>,
    /// Some action is aimed at it, so everyone has to know who has it.
    is_targeted: bool,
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
            (shown.owner_only, shown.max) = (field.visibility == Visibility::Owner, field.max);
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

/// One component of one entity.
#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    own: Option<&'a Attached>,
    from_prefab: Option<&'a Literals>,
}

impl<'a> Instance<'a> {
    #[inline]
    fn of(extras: Option<&'a Extras>, from_prefab: Option<&'a Literals>, component: &str) -> Option<Self> {
        let own = extras.and_then(|extras| extras.components.iter().find(|own| &*own.name == component));
        own.map_or(from_prefab.is_some(), |own| !own.is_removed).then_some(Self { own, from_prefab })
    }

    /// What was written under a field of another type is kept, but not read.
    #[inline]
    pub(super) fn read(self, field: &'a Field) -> &'a Value {
        let fits = |value: &&Value| value.kind() == field.default.kind();
        let written = self.own.and_then(|own| own.fields.iter().find(|written| written.name == field.name));
        (written.map(|written| &written.value).filter(fits))
            .or_else(|| self.from_prefab?.get(&*field.name).map(|literal| &literal.0).filter(fits))
            .unwrap_or(&field.default)
    }
}

impl World {
    /// The component, if the entity has it.
    #[inline]
    pub(super) fn instance(&self, id: EntityId, component: &str) -> Option<Instance<'_>> {
        let (extras, from_prefab) = match self.entity(id) {
            Some(entity) => (entity.extras.as_deref(), self.prefab(entity).components.get(component)),
            None => (self.extras(id), None),
        };
        Instance::of(extras, from_prefab, component)
    }

    /// A field of an entity that need not be in the world.
    pub(crate) fn field_of<'a>(&'a self, entity: &'a Entity, component: &str, field: &str) -> Option<&'a Value> {
        let instance =
            Instance::of(entity.extras.as_deref(), self.prefab(entity).components.get(component), component)?;
        Some(instance.read(self.registry.find_component(component)?.fields.iter().find(|each| &*each.name == field)?))
    }

    /// Whether an entity, or the [world](EntityId::WORLD), has a mechanic's component.
    #[inline]
    pub fn has_component(&self, id: EntityId, component: &str) -> bool {
        self.instance(id, component).is_some()
    }

    /// The registered components of an entity or of the [world](EntityId::WORLD), with all their fields.
    pub fn components(&self, id: EntityId) -> impl Iterator<Item = (&str, Fields)> {
        self.instances(id).map(|(definition, instance)| {
            let fields = definition.fields.iter().map(|field| (field.name.to_string(), instance.read(field).clone()));
            (&*definition.name, fields.collect())
        })
    }

    fn instances(&self, id: EntityId) -> impl Iterator<Item = (&Definition, Instance<'_>)> {
        let from_prefab = self.entity(id).map(|entity| &self.prefab(entity).components);
        let own = self.extras(id).into_iter().flat_map(|extras| &extras.components).map(|own| &*own.name);
        let added = own.filter(move |name| from_prefab.is_none_or(|components| !components.contains_key(*name)));
        let names = from_prefab.into_iter().flatten().map(|(name, _)| name.get_ref().as_str()).chain(added);
        names.filter_map(move |name| self.registry.find_component(name).zip(self.instance(id, name)))
    }

    /// Appends what a client is sent of the entity's components. With `is_private`, the list is a player's own.
    pub(crate) fn describe_fields(&self, id: EntityId, shown: &[Visibility], is_private: bool, out: &mut Components) {
        for (definition, instance) in self.instances(id) {
            let fields = || definition.fields.iter().enumerate().filter(|(_, field)| shown.contains(&field.visibility));
            let is_for_owners = fields().next().is_none()
                && definition.fields.iter().any(|field| field.visibility == Visibility::Owner)
                && !definition.is_targeted;
            let has_news = if shown.contains(&Visibility::Public) { !is_for_owners } else { fields().next().is_some() };
            if let Some(number) = definition.number.filter(|_| has_news) {
                let values = fields().map(|(number, field)| (number, instance.read(field)));
                out.push_fields(is_private.then_some(id), number, values);
            }
        }
    }

    pub(crate) fn write_field(
        &mut self,
        id: EntityId,
        component: &str,
        name: &str,
        value: Value,
    ) -> Result<(), String> {
        if self.linked_as().is_some() && (component, name) == COUNT {
            self.note_stack(id, false);
        }
        let field = self.registry.component(component)?.field(name)?;
        let (value, is_sent) = (field.admit(value)?, field.visibility != Visibility::Server);
        let own = self.instance(id, component).ok_or_else(|| self.lacks(id, component))?.own;
        // The usual write replaces one value, so undoing it needs no copy of the entity.
        if let Some(place) = own.and_then(|own| own.fields.iter().position(|written| written.name == field.name))
            && let Some(extras) = self.extras_unrecorded(id)
            && let Some(index) = extras.components.iter().position(|own| &*own.name == component)
        {
            let before = std::mem::replace(&mut extras.components[index].fields[place].value, value);
            self.calls.record(Undo::Field { id, component: index, field: place, before });
            if is_sent {
                self.touch(id);
            }
            return Ok(());
        }
        let name = Arc::clone(&self.registry.component(component)?.field(name)?.name);
        self.attach(id, component)?.fields.push(Written { name, value });
        Ok(())
    }

    pub(super) fn add_component(&mut self, id: EntityId, component: &str) -> Result<(), String> {
        if !self.has_component(id, component) {
            self.attach(id, component)?.is_removed = false;
        }
        Ok(())
    }

    pub(super) fn remove_component(&mut self, id: EntityId, component: &str) -> Result<(), String> {
        self.registry.component(component)?;
        if self.has_component(id, component) {
            let attached = self.attach(id, component)?;
            (attached.is_removed, attached.fields) = (true, Vec::new());
        }
        Ok(())
    }

    /// The entity's own state for the component, made if need be.
    fn attach(&mut self, id: EntityId, component: &str) -> Result<&mut Attached, String> {
        let name = Arc::clone(&self.registry.component(component)?.name);
        self.check_exists(id)?;
        let all = self.extras(id).map_or(&[][..], |extras| &extras.components);
        let place = all.iter().position(|own| own.name == name).unwrap_or(all.len());
        if place >= COMPONENTS_PER_ENTITY_MAX {
            return Err(format!("an entity can have at most {COMPONENTS_PER_ENTITY_MAX} components"));
        }
        self.index.by_component.entry(Arc::clone(&name)).or_default().insert(id);
        let all = &mut self.extras_mut(id).ok_or("the entity has gone")?.components;
        all.extend((place == all.len()).then(|| Attached { name, ..Attached::default() }));
        Ok(&mut all[place])
    }

    pub(super) fn lacks(&self, id: EntityId, component: &str) -> String {
        self.check_exists(id).err().unwrap_or_else(|| {
            let who = self.entity(id).map_or("world", |entity| self.prefab_name(entity));
            format!("this {who} has no component {}; add it first", quoted(component))
        })
    }

    pub(super) fn check_exists(&self, id: EntityId) -> Result<(), String> {
        if id == EntityId::WORLD || self.entity(id).is_some() { Ok(()) } else { Err(format!("entity {id} has gone")) }
    }
}
