//! The state that mechanics keep on an entity, or on the world. It goes by names, so it outlasts its mechanic.

use std::collections::BTreeSet;
use std::sync::Arc;

use coldflame_protocol::component::Light;
use coldflame_protocol::{EntityId, Fields, Value};
use serde::Serialize;

use crate::index::Index;
use crate::limits::HELD_MAX;
use crate::save::saved;
use crate::travel::{Batch, SerialRange};
use crate::{Entity, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Extras {
    pub(super) components: Vec<Attached>,
    pub(super) timers: Vec<NamedTimer>,
    pub(crate) holder: Option<EntityId>,
    /// In the order that they were taken.
    pub(crate) held: Vec<EntityId>,
    pub(crate) light: Option<Light>,
    /// A tick's walk, in place of the prefab's.
    pub(crate) step: Option<u32>,
    /// What it is known by in all linked worlds, if that does not follow from its id.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) serials: Vec<SerialRange>,
    /// What it was made from, in a linked world.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) batches: Vec<Batch>,
}

saved!(Extras { 1: components, 2: timers, 3: holder, 4: held, 5: light, 6: step, 7: serials, 8: batches });

/// How an entity's component differs from what its prefab and the defaults say.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Attached {
    pub(crate) name: Arc<str>,
    /// The prefab has it, but this entity no longer does.
    pub(super) is_removed: bool,
    /// Those that have been written.
    pub(super) fields: Vec<Written>,
}

saved!(Attached { 1: name, 2: is_removed, 3: fields });

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Written {
    pub(super) name: Arc<str>,
    pub(super) value: Value,
}

saved!(Written { 1: name, 2: value });

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct NamedTimer {
    pub(super) name: Arc<str>,
    pub(super) component: Option<Arc<str>>,
    /// The world time at which it runs; while its player is away, the ticks that are left.
    pub(super) due: u64,
    pub(super) order: u64,
}

saved!(NamedTimer { 1: name, 2: component, 3: due, 4: order });

impl Attached {
    pub(crate) fn field_names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.fields.iter().map(|written| &written.name)
    }
}

impl NamedTimer {
    pub(super) fn queue_key(&self) -> (u64, u64) {
        (self.due, self.order)
    }

    pub(super) fn leave_index(&self, index: &mut Index) {
        index.named_timers.remove(&self.queue_key()).or_else(|| index.dormant_timers.remove(&self.queue_key()));
    }
}

impl Extras {
    /// The entity's own state of its components.
    pub(crate) fn of(entity: &Entity) -> &[Attached] {
        entity.extras.as_ref().map_or(&[], |extras| &extras.components)
    }

    pub(crate) fn have_same_timers(one: &Entity, other: &Entity) -> bool {
        let [one, other] = [one, other].map(|entity| entity.extras.as_ref().map_or(&[][..], |extras| &extras.timers));
        one == other
    }

    /// Writes a field of an entity that is not in the world.
    pub(crate) fn write(&mut self, component: &str, field: &str, value: Value) {
        let place = self.components.iter().position(|own| &*own.name == component).unwrap_or_else(|| {
            self.components.push(Attached { name: component.into(), ..Attached::default() });
            self.components.len() - 1
        });
        let fields = &mut self.components[place].fields;
        match fields.iter_mut().find(|written| &*written.name == field) {
            Some(written) => written.value = value,
            None => fields.push(Written { name: field.into(), value }),
        }
    }

    /// Takes on all that mechanics have kept in `other`, but stays with its holder and keeps what it holds.
    pub(crate) fn take_state_of(&mut self, other: Self) {
        (self.components, self.timers, self.light, self.step) =
            (other.components, other.timers, other.light, other.step);
    }

    /// Gives it other state of its own for a component, or none.
    pub(crate) fn replace(&mut self, name: &str, state: Option<Attached>) {
        let place = self.components.iter().position(|own| &*own.name == name).unwrap_or(self.components.len());
        self.components.retain(|own| &*own.name != name);
        if let Some(state) = state {
            self.components.insert(place, state);
        }
    }

    pub(crate) fn drop_timers(&mut self) {
        self.timers.clear();
    }

    pub(crate) fn timer_dues(&mut self) -> impl Iterator<Item = &mut u64> {
        self.timers.iter_mut().map(|timer| &mut timer.due)
    }

    /// When each timer is due, and its order.
    pub(crate) fn timer_keys(&mut self) -> impl Iterator<Item = (&mut u64, &mut u64)> {
        self.timers.iter_mut().map(|timer| (&mut timer.due, &mut timer.order))
    }

    /// Gives each entity that it refers to another id.
    pub(crate) fn renumber(&mut self, new: &impl Fn(EntityId) -> EntityId) {
        self.holder.iter_mut().chain(&mut self.held).for_each(|id| *id = new(*id));
        for written in self.components.iter_mut().flat_map(|attached| &mut attached.fields) {
            written.value = renumbered(&written.value, new);
        }
    }

    pub(crate) fn enter_index(&self, id: EntityId, index: &mut Index) {
        index.named_timers.extend(self.timers.iter().map(|timer| (timer.queue_key(), id)));
        for attached in &self.components {
            index.by_component.entry(Arc::clone(&attached.name)).or_default().insert(id);
        }
    }

    pub(crate) fn leave_index(&self, id: EntityId, index: &mut Index) {
        self.timers.iter().for_each(|timer| timer.leave_index(index));
        for attached in &self.components {
            index.by_component.get_mut(&attached.name).map(|ids| ids.remove(&id));
        }
    }

    /// Whether it is as the rules take for granted.
    pub(crate) fn is_sound(&self) -> bool {
        let held = BTreeSet::from_iter(&self.held);
        held.len() == self.held.len() && held.len() <= HELD_MAX && self.step.is_none_or(|step| step <= 1000)
    }
}

fn renumbered(value: &Value, new: &impl Fn(EntityId) -> EntityId) -> Value {
    match value {
        Value::Entity(id) if *id != EntityId::WORLD => new(*id).into(),
        Value::List(items) => Value::List(items.iter().map(|item| renumbered(item, new)).collect()),
        Value::Map(entries) => {
            Fields::from_iter(entries.iter().map(|(key, value)| (key.clone(), renumbered(value, new)))).into()
        }
        plain => plain.clone(),
    }
}

impl World {
    #[inline]
    pub(super) fn extras(&self, id: EntityId) -> Option<&Extras> {
        if id == EntityId::WORLD { Some(&self.state.extras) } else { self.entity(id)?.extras.as_deref() }
    }

    /// The extras of an entity or of the world, to change. Whoever sees the change is told.
    pub(super) fn extras_mut(&mut self, id: EntityId) -> Option<&mut Extras> {
        self.remember(id);
        self.touch(id);
        self.extras_unrecorded(id)
    }

    /// For a change that sees to its own undoing and publishing.
    #[inline]
    pub(super) fn extras_unrecorded(&mut self, id: EntityId) -> Option<&mut Extras> {
        if id == EntityId::WORLD {
            return Some(Arc::make_mut(&mut self.state.extras));
        }
        self.note_for_step(id);
        Some(self.entities.get_mut(id)?.extras.get_or_insert_default())
    }

    /// Gives the entity other state of its own for a component, or none.
    pub(crate) fn replace_component(&mut self, id: EntityId, name: &Arc<str>, state: Option<Attached>) {
        let ids = self.index.by_component.entry(Arc::clone(name)).or_default();
        _ = if state.is_some() { ids.insert(id) } else { ids.remove(&id) };
        if let Some(extras) = self.extras_mut(id) {
            extras.replace(name, state.map(|state| Attached { name: Arc::clone(name), ..state }));
        }
    }
}
