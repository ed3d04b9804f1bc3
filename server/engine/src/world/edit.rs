//! Making, changing and removing entities.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Event, PrefabId, RemovalCause, TagId};

use super::mechanic::{End, Moment};
use super::{Happening, Removal, World, holding, players, sleep, stacks, zones};
use crate::save::Numbered;
use crate::state::{Entity, Location, ZoneId};

impl World {
    /// Makes an entity, which `prepare` may finish before any mechanic hears of it. If a listener has removed the zone
    /// since the place was chosen, it appears in the main one, as a save with an entity that is nowhere would not load.
    pub fn spawn(&mut self, prefab: PrefabId, at: Location, prepare: impl FnOnce(&mut Entity)) -> EntityId {
        let at = if self.zone(at.zone).is_some() { at } else { players::spawn_point(self, ZoneId::MAIN) };
        self.store.counters.last_id += 1;
        let (id, recipe) = (EntityId(self.last_id()), Arc::clone(&self.index.prefabs[usize::from(prefab.0)]));
        let mut tags = Vec::from_iter(recipe.all_tags().map(|tag| self.intern_tag(tag)));
        tags.sort_unstable();
        tags.dedup();
        let Location { zone, position } = self.within_zone(at);
        let asleep = self.state().terrain().being_made || self.zone(zone).is_some_and(|zone| zone.terrain.being_made);
        let mut entity = Entity { id, prefab, zone, position, asleep, tags, ..Entity::default() };
        if recipe.player {
            players::equip(self, &mut entity);
        }
        self.equip(&mut entity);
        prepare(&mut entity);
        self.insert(Arc::new(entity));
        stacks::note(self, id, true);
        self.queue("spawn", id);
        if recipe.player {
            self.queue("join", id);
            sleep::look_around(self, id);
        }
        self.react(id, Moment::Spawned);
        id
    }

    /// Makes one that belongs to another, and moves and ends with it.
    pub fn spawn_child(&mut self, parent: EntityId, prefab: PrefabId, at: Location) -> EntityId {
        let child = self.spawn(prefab, at, |entity| entity.parent = Some(parent));
        if let Some(parent) = self.entity_mut(parent) {
            parent.children.push(child);
        }
        child
    }

    /// Gives a new entity its rules' components.
    pub(crate) fn equip(&self, entity: &mut Entity) {
        let prefab = self.prefab(entity);
        zones::doors::equip(prefab, entity);
        for rule in self.rules() {
            rule.equip(self, prefab, entity);
        }
    }

    /// Ends an entity, its timers, its children and what it holds.
    pub fn remove(&mut self, id: EntityId, cause: RemovalCause) {
        let mut family = vec![(id, cause)];
        while let Some((id, cause)) = family.pop() {
            self.notify_of_end("remove", id, || cause.name().into());
            stacks::note(self, id, false);
            let Some(entity) = self.take_out(id, cause) else { continue };
            holding::let_go_of(self, &entity);
            if let Some(parent) = entity.parent.and_then(|parent| self.entity_mut(parent)) {
                parent.children.retain(|child| *child != id);
            }
            self.react_to_end(&entity, End::Removed);
            let dependants = entity.children.iter().chain(entity.held());
            family.extend(dependants.rev().map(|dependant| (*dependant, RemovalCause::Removed)));
        }
    }

    /// An entity's component, to change. Whatever clients can see of the change reaches them by itself.
    pub fn get_mut<T: Numbered>(&mut self, id: EntityId) -> Option<&mut T> {
        self.get::<T>(id)?;
        self.entity_mut(id)?.get_mut()
    }

    /// As [`get_mut`](Self::get_mut), for a change that no client can see. Only hot paths need this.
    pub fn get_unseen_mut<T: Numbered>(&mut self, id: EntityId) -> Option<&mut T> {
        self.get::<T>(id)?;
        self.store.entity_mut(id)?.get_mut()
    }

    /// Gives an entity a component, or takes it away.
    pub fn set<T: Numbered>(&mut self, id: EntityId, component: Option<T>) {
        let is_present = component.is_some();
        let Some(entity) = self.entity_mut(id) else { return };
        entity.set(component);
        let ids = self.index.by_number.entry(T::NUMBER).or_default();
        _ = if is_present { ids.insert(id) } else { ids.remove(&id) };
    }

    /// A component of the world itself, to change. It starts as zero, and no client is sent it.
    pub fn own_mut<T: Numbered>(&mut self) -> &mut T {
        let own = self.store.entity_mut(EntityId::WORLD).expect("the world is always there");
        if !own.has::<T>() {
            own.set(Some(T::zero()));
        }
        own.get_mut().expect("it has just been set")
    }

    /// Adds or removes a tag.
    pub fn set_tag(&mut self, id: EntityId, tag: &str, is_present: bool) {
        let tag = if is_present { Some(self.intern_tag(tag)) } else { self.state().tag_names.number(tag).map(TagId) };
        let Some(tag) = tag else { return };
        let Some(entity) = self.entity_mut(id) else { return };
        match (entity.tags.binary_search(&tag), is_present) {
            (Err(index), true) => entity.tags.insert(index, tag),
            (Ok(index), false) => drop(entity.tags.remove(index)),
            _ => {}
        }
    }

    fn intern_tag(&mut self, tag: &str) -> TagId {
        TagId(self.state().tag_names.number(tag).unwrap_or_else(|| self.store.state_mut().tag_names.intern(tag)))
    }

    /// Tells those who are watching the entity.
    pub fn emit(&mut self, id: EntityId, event: Event) {
        if let Some(Location { zone, position }) = self.entity(id).map(Entity::location) {
            self.outputs.events.push(Happening { id, zone, position, event });
        }
    }

    /// The entity, to change. Whatever clients can see of the change reaches them by itself.
    pub(crate) fn entity_mut(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.entity(id)?;
        self.touch(id);
        self.store.entity_mut(id)
    }

    /// Says that what clients see of the entity may have changed. A held one is seen through its carrier, and a zone
    /// through its players.
    #[inline]
    pub(crate) fn touch(&mut self, id: EntityId) {
        let carrier = self.carrier(id).map(Entity::id);
        self.touched.push(carrier.unwrap_or(id));
        if carrier.is_none() {
            self.touched.extend(&self.index.residents.of(ZoneId(id)).players);
        }
    }

    /// Puts an entity in the world and in every index.
    pub(crate) fn insert(&mut self, entity: Arc<Entity>) {
        self.index.add(&entity);
        self.index.sleep_candidates.push(entity.id);
        self.touched.push(entity.id);
        self.store.insert(entity);
    }

    /// Undoes [`Self::insert`].
    pub(crate) fn withdraw(&mut self, id: EntityId) -> Option<Arc<Entity>> {
        self.store.remove(id).inspect(|entity| self.index.remove(entity))
    }

    /// Takes an entity out of the world, and tells clients but no mechanic.
    pub(crate) fn take_out(&mut self, id: EntityId, cause: RemovalCause) -> Option<Arc<Entity>> {
        let entity = self.withdraw(id)?;
        self.outputs.removed.push(Removal { entity: Arc::clone(&entity), cause });
        Some(entity)
    }
}
