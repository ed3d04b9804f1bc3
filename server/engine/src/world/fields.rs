//! The fields of components that go by names. A field reads as what was last written, else as its prefab's value, else
//! as its default. So a reload has nothing to convert, and an entity that nobody has touched stores nothing.
//! The records of stores go by names too, and so outlast their mechanics.

use std::sync::Arc;

use coldflame_protocol::{Components, EntityId, Fields, Value};

use super::mechanic::component::{Definition, storable_record};
use super::mechanic::{Field, Visibility};
use super::{World, stacks};
use crate::content::Literals;
use crate::limits::{COMPONENTS_PER_ENTITY_MAX, FIELD_BYTES_MAX, FIRST_FIELD_BYTES_MAX, KEY_BYTES_MAX};
use crate::state::foreign::{UNSEEN, has_foreign, is_foreign};
use crate::state::{Attached, Audience, Entity, Records, Written, renumbered};
use crate::text::{check_name, quoted};

/// One component of one entity.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    own: Option<&'a Attached>,
    from_prefab: Option<&'a Literals>,
}

impl<'a> Instance<'a> {
    /// What was written under a field of another type is kept, but not read.
    #[inline]
    pub(crate) fn read(self, field: &'a Field) -> &'a Value {
        let fits = |value: &&Value| value.kind() == field.default.kind();
        let written = self.own.and_then(|own| own.fields.iter().find(|written| written.name == field.name));
        (written.map(|written| &written.value).filter(fits))
            .or_else(|| self.from_prefab?.get(&*field.name).map(|literal| &literal.0).filter(fits))
            .unwrap_or(&field.default)
    }
}

impl World {
    /// An entity, or what has the world's own components and timers.
    #[inline]
    pub(crate) fn subject(&self, id: EntityId) -> Result<&Entity, String> {
        self.table().get_any(id).map(Arc::as_ref).ok_or_else(|| format!("entity {id} has gone"))
    }

    /// The component, if the entity has it. That need not be in the world.
    #[inline]
    pub(crate) fn instance<'a>(&'a self, entity: &'a Entity, component: &str) -> Option<Instance<'a>> {
        let from_prefab = (!entity.is_zone()).then(|| self.prefab(entity).components.get(component)).flatten();
        let own = entity.components.named(component);
        own.map_or(from_prefab.is_some(), |own| !own.is_removed).then_some(Instance { own, from_prefab })
    }

    #[inline]
    fn required(&self, id: EntityId, component: &str) -> Result<Instance<'_>, String> {
        self.instance(self.subject(id)?, component).ok_or_else(|| {
            let who = self.entity(id).map(|entity| self.prefab_name(entity));
            let who = who.unwrap_or(if id == EntityId::WORLD { "world" } else { "zone" });
            format!("this {who} has no component {}; add it first", quoted(component))
        })
    }

    #[inline]
    pub(crate) fn read_field(&self, id: EntityId, component: &str, field: &str) -> Result<&Value, String> {
        let field = self.registry.component(component)?.field(field)?;
        Ok(self.required(id, component)?.read(field))
    }

    /// A field of an entity that need not be in the world.
    pub(crate) fn field_of<'a>(&'a self, entity: &'a Entity, component: &str, field: &str) -> Option<&'a Value> {
        let field = self.registry.find_component(component)?.fields.iter().find(|each| &*each.name == field)?;
        Some(self.instance(entity, component)?.read(field))
    }

    /// The fields that have been written to a component, also under names and types that it no longer has.
    pub fn written_fields(&self, id: EntityId, component: &str) -> Result<Fields, String> {
        let written = self.subject(id)?.components.named(component).into_iter().flat_map(|own| &own.fields);
        Ok(written.map(|written| (written.name.to_string(), written.value.clone())).collect())
    }

    /// Whether an entity, or the [world](EntityId::WORLD), has a mechanic's component.
    #[inline]
    pub fn has_component(&self, id: EntityId, component: &str) -> bool {
        self.table().get_any(id).is_some_and(|entity| self.instance(entity, component).is_some())
    }

    /// The registered components of an entity or of the [world](EntityId::WORLD), with all their fields.
    pub fn components(&self, id: EntityId) -> impl Iterator<Item = (&str, Fields)> {
        self.subject(id).into_iter().flat_map(|entity| self.instances(entity)).map(|(definition, instance)| {
            let fields = definition.fields.iter().map(|field| (field.name.to_string(), instance.read(field).clone()));
            (&*definition.name, fields.collect())
        })
    }

    pub(crate) fn instances<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = (&'a Definition, Instance<'a>)> {
        let from_prefab = (!entity.is_zone()).then(|| &self.prefab(entity).components);
        let own = entity.components.named.iter().map(|own| &*own.name);
        let added = own.filter(move |name| from_prefab.is_none_or(|components| !components.contains_key(*name)));
        let names = from_prefab.into_iter().flatten().map(|(name, _)| name.get_ref().as_str()).chain(added);
        names.filter_map(move |name| self.registry.find_component(name).zip(self.instance(entity, name)))
    }

    /// Appends what a client is sent of the entity's components. With `is_private`, the list is a player's own.
    pub(crate) fn describe_fields(
        &self,
        entity: &Entity,
        shown: &[Visibility],
        is_private: bool,
        out: &mut Components,
    ) {
        for (definition, instance) in self.instances(entity) {
            let fields = || definition.fields.iter().enumerate().filter(|(_, field)| shown.contains(&field.visibility));
            let is_for_owners = fields().next().is_none()
                && definition
                    .fields
                    .iter()
                    .any(|field| matches!(field.visibility, Visibility::Owner | Visibility::Team))
                && !definition.is_targeted;
            let has_news = if shown.contains(&Visibility::Public) { !is_for_owners } else { fields().next().is_some() };
            if let Some(number) = definition.number.filter(|_| has_news) {
                let values = fields().map(|(number, field)| (number, instance.read(field)));
                if fields().any(|(_, field)| has_foreign(instance.read(field))) {
                    let hide = |id| if is_foreign(id) { UNSEEN } else { id };
                    let values = Vec::from_iter(values.map(|(number, value)| (number, renumbered(value, &hide))));
                    out.push_fields(is_private.then_some(entity.id), number, values.iter().map(|(at, it)| (*at, it)));
                } else {
                    out.push_fields(is_private.then_some(entity.id), number, values);
                }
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
        let field = self.registry.component(component)?.field(name)?;
        let bytes_max = if self.source().is_first_revision() { FIRST_FIELD_BYTES_MAX } else { FIELD_BYTES_MAX };
        let (value, is_sent) = (field.admit_up_to(value, bytes_max)?, field.visibility != Visibility::Server);
        let own = self.required(id, component)?.own;
        let place = own.and_then(|own| own.fields.iter().position(|written| written.name == field.name));
        let name = place.is_none().then(|| Arc::clone(&field.name));
        if field.counts_stack == Some(true) {
            stacks::note(self, id, false);
        }
        let index = self.subject(id)?.components.named.iter().position(|own| &*own.name == component);
        if let Some((index, place)) = index.zip(place) {
            self.store.replace_field(id, index, place, value);
            if is_sent {
                self.touch(id);
            }
        } else if let Some(name) = name {
            self.attach(id, component)?.fields.push(Written { name, value });
        }
        Ok(())
    }

    pub(crate) fn add_component(&mut self, id: EntityId, component: &str) -> Result<(), String> {
        if !self.has_component(id, component) {
            self.attach(id, component)?.is_removed = false;
        }
        Ok(())
    }

    pub(crate) fn remove_component(&mut self, id: EntityId, component: &str) -> Result<(), String> {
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
        let all = &self.subject(id)?.components.named;
        let place = all.iter().position(|own| own.name == name).unwrap_or(all.len());
        if place >= COMPONENTS_PER_ENTITY_MAX {
            return Err(format!("an entity can have at most {COMPONENTS_PER_ENTITY_MAX} components"));
        }
        self.index.by_name.entry(Arc::clone(&name)).or_default().insert(id);
        self.touch(id);
        let entity = self.store.entity_mut(id).ok_or("the entity has gone")?;
        entity.sparse_mut();
        let all = &mut entity.components.named;
        all.extend((place == all.len()).then(|| Attached { name, ..Attached::default() }));
        Ok(&mut all[place])
    }

    /// Gives the entity other state of its own for a component, or none.
    pub(crate) fn replace_component(&mut self, id: EntityId, name: &Arc<str>, state: Option<Attached>) {
        let ids = self.index.by_name.entry(Arc::clone(name)).or_default();
        _ = if state.is_some() { ids.insert(id) } else { ids.remove(&id) };
        if let Some(entity) = self.entity_mut(id) {
            entity.sparse_mut();
            entity.components.replace_named(name, state.map(|state| Attached { name: Arc::clone(name), ..state }));
        }
    }

    /// What the store of that name holds, unless it is empty.
    pub fn records(&self, store: &str) -> Option<&Records> {
        self.state().stores.get(store)
    }

    /// Each store that holds something, by name.
    pub fn stores(&self) -> impl Iterator<Item = (&str, &Records)> {
        self.state().stores.iter().map(|(name, records)| (name.as_str(), records))
    }

    pub(crate) fn write_record(&mut self, store: &str, key: &str, value: Value) -> Result<(), String> {
        if self.records(store).is_none() {
            check_name(store)?;
        }
        if key.len() > KEY_BYTES_MAX {
            return Err(format!("a key is at most {KEY_BYTES_MAX} bytes long, unlike {}", quoted(key)));
        }
        self.store.replace_record(store, key.into(), storable_record(value)?);
        Ok(())
    }

    /// How many entities have the component. It looks only at those that have state of their own for it.
    pub fn count_with(&self, component: &str) -> Result<usize, String> {
        self.registry.component(component)?;
        let mut count = 0;
        for (prefab, ids) in self.index.prefabs.iter().zip(&self.index.by_prefab) {
            if prefab.components.contains_key(component) {
                count += ids.len();
            }
        }
        for entity in self.index.by_name.get(component).into_iter().flatten().filter_map(|id| self.entity(*id)) {
            count += usize::from(self.instance(entity, component).is_some());
            count -= usize::from(self.prefab(entity).components.contains_key(component));
        }
        Ok(count)
    }

    /// Whether the two have the same of all that [`Game::copy`](super::mechanic::Game::copy) copies, but for a stack's count, and hold nothing.
    pub fn are_alike(&self, one: &Entity, other: &Entity) -> bool {
        let light = |entity: &Entity| entity.sparse.as_ref().and_then(|sparse| sparse.light);
        let timers = |entity: &Entity| {
            let mut all = Vec::from_iter(entity.named_timers().map(|timer| (timer.kind.clone(), timer.due)));
            all.sort();
            all
        };
        let mut written = one.components.named.iter().chain(&other.components.named);
        one.prefab == other.prefab
            && one.held().is_empty()
            && other.held().is_empty()
            && one.tags == other.tags
            && light(one) == light(other)
            && one.appearance() == other.appearance()
            && one.get::<Audience>() == other.get()
            && timers(one) == timers(other)
            && written.all(|own| self.is_component_alike(one, other, &own.name))
    }

    fn is_component_alike(&self, one: &Entity, other: &Entity, name: &Arc<str>) -> bool {
        let Some(definition) = self.registry.find_component(name) else {
            // Its mod is away, and may come back.
            return one.components.named(name) == other.components.named(name);
        };
        match (self.instance(one, name), self.instance(other, name)) {
            (Some(ones), Some(others)) => {
                let counter = stacks::counter_of(self, one).filter(|(component, _)| component == name);
                let is_count = |field: &Arc<str>| counter.is_some_and(|(_, count)| count == field);
                definition.fields.iter().all(|field| is_count(&field.name) || ones.read(field) == others.read(field))
            }
            (ones, others) => ones.is_none() && others.is_none(),
        }
    }
}
