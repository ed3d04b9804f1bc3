//! A thing in the world.

use std::collections::BTreeSet;

use coldflame_protocol::component::Light;
use coldflame_protocol::{EntityId, Fields, Heading, Position, PrefabId, TagId, Value};
use serde::Serialize;

use super::{Batch, ComponentStore, Location, Pending, Player, SerialRange, Sight, View, ZoneId};
use crate::limits::{HELD_MAX, STEP_MAX};
use crate::save::Numbered;
use crate::saved;

/// A thing in the world: a place, tags, components and timers.
#[derive(Clone, Debug, Default, PartialEq)]
// In this order, what a step touches shares a cache line with the count of the `Arc` that holds it.
#[repr(C)]
pub struct Entity {
    pub(crate) id: EntityId,
    pub(crate) zone: ZoneId,
    pub(crate) position: Position,
    pub(crate) prefab: PrefabId,
    /// The way that it means to walk.
    pub(crate) heading: Option<Heading>,
    /// The way that it did walk in the last tick.
    pub(crate) stride: Option<Heading>,
    pub(crate) asleep: bool,
    pub(crate) sparse: Option<Box<Sparse>>,
    pub(crate) components: ComponentStore,
    pub(crate) label: Option<String>,
    /// Sorted.
    pub(crate) tags: Vec<TagId>,
    pub(crate) parent: Option<EntityId>,
    pub(crate) children: Vec<EntityId>,
    /// Those that go by a number come first.
    pub(crate) timers: Vec<Pending>,
    pub(crate) route: Option<Box<Route>>,
}

/// What few entities have. In a save, its record also holds the components and timers that go by names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Sparse {
    pub(crate) holder: Option<EntityId>,
    /// In the order that they were taken.
    pub(crate) held: Vec<EntityId>,
    pub(crate) light: Option<Light>,
    /// A tick's walk, in place of the prefab's.
    pub(crate) step: Option<u32>,
    /// What it is known by in all linked worlds, if that does not follow from its id.
    pub(crate) serials: Vec<SerialRange>,
    /// What it was made from, in a linked world.
    pub(crate) batches: Vec<Batch>,
    pub(crate) appearance: Option<Box<Appearance>>,
}

/// What mechanics have changed of how an entity looks, and of what a player sees and hears.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Appearance {
    /// As JSON, which is how clients are sent it, or empty.
    pub(crate) look: String,
    /// Likewise.
    pub(crate) camera: String,
    pub(crate) music: Option<String>,
}

saved!(Appearance { 1: look, 2: camera, 3: music });

/// A walk to a place.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Route {
    pub(crate) goal: Position,
    /// It ends at its goal. Otherwise it lasts for as long as a mechanic keeps renewing it.
    pub(crate) stops_at_goal: bool,
    /// The next is last. Without any, the way is straight.
    pub(crate) corners: Vec<Position>,
    /// The goal when the corners were found.
    pub(crate) searched_for: Position,
    /// The world time from which it may search again.
    pub(crate) search_at: u64,
    /// The way that it last steered. If the entity heads another, someone else has taken over.
    pub(crate) heading: Option<Heading>,
    pub(crate) guide: Guide,
    /// The world time since which it has waited for a shared search.
    pub(crate) waits_since: Option<u64>,
    /// Listeners have yet to hear how it ends.
    pub(crate) is_awaited: bool,
}

saved!(Route {
    1: goal,
    2: stops_at_goal,
    3: corners,
    4: searched_for,
    5: search_at,
    6: heading,
    7: guide,
    8: waits_since,
    9: is_awaited
});

/// Where a route gets its corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) enum Guide {
    /// From a search of what is near, for as long as that will do.
    #[default]
    Near,
    /// From a search of the whole zone.
    Shared,
    /// From a search of what is near, as the other has done all it can.
    OnlyNear,
}

saved!(enum Guide { 1: Near, 2: Shared, 3: OnlyNear });

impl Entity {
    /// Its id.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its kind; [`World::prefab_name`](crate::World::prefab_name) has the name.
    pub fn prefab(&self) -> PrefabId {
        self.prefab
    }

    /// Where it is in its zone. Compare [locations](Self::location) to know how near another is.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The zone that it is in.
    #[inline]
    pub fn zone(&self) -> ZoneId {
        self.zone
    }

    /// Where it is.
    #[inline]
    pub fn location(&self) -> Location {
        self.zone.at(self.position)
    }

    /// Whether it only has the components and timers of a zone, as the world's own does for the main one.
    #[inline]
    pub(crate) fn is_zone(&self) -> bool {
        self.id == self.zone.0
    }

    pub(crate) fn set_location(&mut self, location: Location) {
        (self.zone, self.position) = (location.zone, location.position);
    }

    /// The way that it means to walk, even if something holds it up.
    pub fn heading(&self) -> Option<Heading> {
        self.heading
    }

    /// The way that it did walk in the last tick.
    pub fn stride(&self) -> Option<Heading> {
        self.stride
    }

    /// Whether no player is near.
    pub fn is_asleep(&self) -> bool {
        self.asleep
    }

    /// What commands may call it.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// What it belongs to, and goes with.
    pub fn parent(&self) -> Option<EntityId> {
        self.parent
    }

    /// What holds it. A held entity is nowhere on the ground; [`World::carrier`](crate::World::carrier) has its place.
    #[inline]
    pub fn holder(&self) -> Option<EntityId> {
        self.sparse.as_ref()?.holder
    }

    /// What it holds, in the order that it was taken.
    pub fn held(&self) -> &[EntityId] {
        self.sparse.as_ref().map_or(&[], |sparse| &sparse.held)
    }

    /// The light that a mechanic has [given](crate::Game::set_light) it.
    pub fn light(&self) -> Option<Light> {
        self.sparse.as_ref()?.light
    }

    #[inline]
    pub(crate) fn appearance(&self) -> Option<&Appearance> {
        self.sparse.as_ref()?.appearance.as_deref()
    }

    /// Whether it is a player's character.
    #[inline]
    pub fn is_player(&self) -> bool {
        self.has::<Player>()
    }

    /// A player's name: the one joined under, or else the label.
    pub fn player_name(&self) -> Option<&str> {
        self.get::<Player>()?.account.as_deref().or(self.label())
    }

    /// The cells that a player sees.
    pub fn view(&self) -> Option<&View> {
        self.get::<Sight>().map(|sight| &sight.view)
    }

    /// Its component of that type.
    #[inline]
    pub fn get<T: Numbered>(&self) -> Option<&T> {
        self.components.get()
    }

    /// Whether it has one.
    #[inline]
    pub fn has<T: Numbered>(&self) -> bool {
        self.get::<T>().is_some()
    }

    /// As [`get`](Self::get), for an entity that is not in a world yet.
    #[inline]
    pub fn get_mut<T: Numbered>(&mut self) -> Option<&mut T> {
        self.components.get_mut()
    }

    /// Gives an entity that is not in a world yet a component, or takes it away.
    pub fn set<T: Numbered>(&mut self, component: Option<T>) {
        match (component, self.get_mut()) {
            (Some(component), Some(earlier)) => *earlier = component,
            (Some(component), None) => self.components.insert(Box::new(component)),
            (None, Some(_)) => self.components.retain(|number| number != T::NUMBER),
            (None, None) => {}
        }
    }

    /// Gives an entity that is not in a world yet its label.
    pub fn set_label(&mut self, label: Option<String>) {
        self.label = label;
    }

    pub(crate) fn sparse_mut(&mut self) -> &mut Sparse {
        self.sparse.get_or_insert_default()
    }

    /// What was last written to a field, whether or not any mechanic knows it.
    pub(crate) fn written(&self, component: &str, field: &str) -> Option<&Value> {
        let written = self.components.named(component)?.fields.iter().find(|written| &*written.name == field)?;
        Some(&written.value)
    }

    /// Writes a field unchecked.
    pub(crate) fn write_field(&mut self, component: &str, field: &str, value: Value) {
        self.sparse_mut();
        self.components.write(component, field, value);
    }

    pub(crate) fn named_timers(&self) -> impl Iterator<Item = &Pending> {
        self.timers.iter().filter(|timer| timer.is_named())
    }

    /// Each timer keeps the time that it had left. One that has failed is due at once, as a reload may miss it meanwhile.
    pub(crate) fn move_timers(&mut self, from: u64, to: u64) {
        for timer in &mut self.timers {
            timer.due = if timer.kind.has_failed() { 1 } else { timer.due.saturating_sub(from) }.saturating_add(to);
        }
    }

    /// Gives another id to each entity that it holds, is held by, or has in a field.
    pub(crate) fn renumber(&mut self, new: &impl Fn(EntityId) -> EntityId) {
        let Sparse { holder, held, .. } = self.sparse_mut();
        for id in holder.iter_mut().chain(held) {
            *id = new(*id);
        }
        for written in self.components.named.iter_mut().flat_map(|attached| &mut attached.fields) {
            written.value = renumbered(&written.value, new);
        }
    }

    /// Whether what it holds and its speed are as the engine takes for granted.
    pub(crate) fn is_sound(&self) -> bool {
        let (held, step) = (BTreeSet::from_iter(self.held()), self.sparse.as_ref().and_then(|sparse| sparse.step));
        held.len() == self.held().len() && held.len() <= HELD_MAX && step.is_none_or(|step| step <= STEP_MAX)
    }
}

/// The value with another id for each entity in it.
pub(crate) fn renumbered(value: &Value, new: &impl Fn(EntityId) -> EntityId) -> Value {
    match value {
        Value::Entity(id) if *id != EntityId::WORLD => new(*id).into(),
        Value::List(items) => Value::List(items.iter().map(|item| renumbered(item, new)).collect()),
        Value::Map(entries) => {
            Fields::from_iter(entries.iter().map(|(key, value)| (key.clone(), renumbered(value, new)))).into()
        }
        plain => plain.clone(),
    }
}
