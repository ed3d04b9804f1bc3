//! The world's state, behind the log by which a call is undone. Its fields are private to this file and can be written
//! only through what notes their past, so nothing can forget to.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Value};
use smol_str::SmolStr;

use super::World;
use super::changes::Lengths;
use super::migration::Focus;
use super::steps::Watch;
use crate::state::{Counters, Entities, Entity, Pending, Snapshot, State};

#[derive(Debug)]
pub(crate) struct Store {
    state: State,
    entities: Entities,
    /// Each savepoint has a copy.
    pub(crate) counters: Counters,
    log: Vec<Undo>,
    /// Where the innermost savepoint's part of the log starts, while there is one.
    log_start: Option<usize>,
    /// Where the log last took a copy of `state`.
    state_logged_at: Option<usize>,
    /// Set while a restore is being worked out.
    pub(crate) watch: Option<Box<Watch>>,
    /// The absent characters that the open step has asked for, with their names.
    pub(super) visited: BTreeMap<EntityId, String>,
    /// Narrowed during a migration.
    pub(super) focus: Focus,
}

/// What puts one change right.
#[derive(Debug)]
enum Undo {
    /// The entity as it was, if it was.
    Entity(EntityId, Option<Arc<Entity>>),
    State(Box<State>),
    /// The usual changes, which need no copy of the entity: a field has a new value, or the last timer is new.
    Field {
        id: EntityId,
        component: usize,
        field: usize,
        before: Value,
    },
    Timer(EntityId),
    /// A copy of the state would do, but then each call would copy its way down the store's trees.
    Record {
        store: SmolStr,
        key: SmolStr,
        before: Value,
    },
}

impl Store {
    pub(super) fn new(Snapshot { state, counters, entities, .. }: Snapshot) -> Self {
        Self {
            state,
            entities,
            counters,
            log: Vec::new(),
            log_start: None,
            state_logged_at: None,
            watch: None,
            visited: BTreeMap::new(),
            focus: Focus::All,
        }
    }

    #[inline]
    pub(super) fn state(&self) -> &State {
        &self.state
    }

    #[inline]
    pub(super) fn entities(&self) -> &Entities {
        &self.entities
    }

    pub(crate) fn is_undoable(&self) -> bool {
        self.log_start.is_some()
    }

    pub(crate) fn state_mut(&mut self) -> &mut State {
        if self.state_logged_at < self.log_start {
            self.state_logged_at = Some(self.log.len());
            self.log.push(Undo::State(Box::new(self.state.clone())));
        }
        &mut self.state
    }

    /// The id can be the world's or a zone's.
    #[inline]
    pub(crate) fn entity_mut(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.remember(id);
        self.entities.get_mut(id)
    }

    pub(super) fn insert(&mut self, entity: Arc<Entity>) {
        self.remember(entity.id);
        self.entities.insert(entity);
    }

    pub(super) fn remove(&mut self, id: EntityId) -> Option<Arc<Entity>> {
        self.entities.get(id)?;
        self.remember(id);
        self.entities.remove(id)
    }

    /// Adds what has a new zone's components and timers.
    pub(super) fn insert_zone(&mut self, own: Entity) {
        self.remember(own.id);
        self.entities.zones.insert(own.id, Arc::new(own));
    }

    pub(super) fn remove_zone(&mut self, id: EntityId) -> Option<Arc<Entity>> {
        self.remember(id);
        self.entities.zones.remove(&id)
    }

    /// Replaces a field that has been written before, by its places.
    #[inline]
    pub(super) fn replace_field(&mut self, id: EntityId, component: usize, field: usize, value: Value) {
        self.note_for_step(id);
        let Some(entity) = self.entities.get_mut(id) else { return };
        let before = std::mem::replace(&mut entity.components.named[component].fields[field].value, value);
        if self.is_undoable() {
            self.log.push(Undo::Field { id, component, field, before });
        }
    }

    /// [`Value::Nothing`] deletes it.
    pub(super) fn replace_record(&mut self, store: &str, key: SmolStr, value: Value) {
        let stores = &mut self.state.stores;
        let records = match stores.get_mut(store) {
            Some(records) => records,
            None => stores.entry(store.to_owned()).or_default(),
        };
        let before = records.replace(&key, value);
        if records.count() == 0 {
            stores.remove(store);
        }
        if self.is_undoable() {
            self.log.push(Undo::Record { store: store.into(), key, before });
        }
    }

    /// Adds a timer that goes by a name.
    #[inline]
    pub(super) fn push_timer(&mut self, id: EntityId, timer: Pending) {
        if self.entities.get_any(id).is_some_and(|entity| entity.sparse.is_none()) {
            self.entity_mut(id).map(Entity::sparse_mut);
        }
        self.note_for_step(id);
        let Some(entity) = self.entities.get_mut(id) else { return };
        entity.timers.push(timer);
        if self.is_undoable() {
            self.log.push(Undo::Timer(id));
        }
    }

    #[inline]
    fn remember(&mut self, id: EntityId) {
        self.note_for_step(id);
        if let Some(start) = self.log_start
            && !matches!(self.log[start..].last(), Some(Undo::Entity(last, _)) if *last == id)
        {
            self.log.push(Undo::Entity(id, self.entities.get_any(id).cloned()));
        }
    }

    #[inline]
    fn note_for_step(&mut self, id: EntityId) {
        if let Some(watch) = self.watch.as_mut().filter(|_| id != EntityId::WORLD) {
            watch.note_change(id, self.entities.get(id));
        }
    }
}

/// A point that the world can go back to.
pub(super) struct Savepoint {
    log_start: usize,
    outer_log_start: Option<usize>,
    counters: Counters,
    outputs: Lengths,
}

impl Savepoint {
    #[inline]
    pub(super) fn begin(world: &mut World) -> Self {
        let (store, outputs) = (&mut world.store, world.outputs.lengths());
        let log_start = store.log.len();
        Self { log_start, outer_log_start: store.log_start.replace(log_start), counters: store.counters, outputs }
    }

    #[inline]
    pub(super) fn commit(self, world: &mut World) {
        world.store.log_start = self.outer_log_start;
        if self.outer_log_start.is_none() {
            world.store.log.clear();
            world.store.state_logged_at = None;
        }
    }

    pub(super) fn undo(self, world: &mut World) {
        (world.store.log_start, world.store.state_logged_at) = (None, None);
        for undo in world.store.log.split_off(self.log_start).into_iter().rev() {
            put_right(world, undo);
        }
        (world.store.log_start, world.store.counters) = (self.outer_log_start, self.counters);
        world.outputs.truncate(&self.outputs);
    }
}

fn put_right(world: &mut World, undo: Undo) {
    match undo {
        Undo::Entity(EntityId::WORLD, Some(before)) => {
            world.index.remove_contents(&world.store.entities.world);
            world.index.add_contents(&before);
            world.store.entities.world = before;
        }
        Undo::Entity(id, before)
            if before.as_ref().map_or_else(|| world.store.entities.zones.contains_key(&id), |it| it.is_zone()) =>
        {
            if let Some(now) = world.store.entities.zones.remove(&id) {
                world.index.remove_contents(&now);
            }
            if let Some(before) = before {
                world.index.add_contents(&before);
                world.store.entities.zones.insert(id, before);
            }
        }
        Undo::Entity(id, before) => {
            world.withdraw(id);
            if let Some(entity) = before {
                world.insert(entity);
            }
        }
        Undo::State(before) => world.store.state = *before,
        Undo::Field { id, component, field, before } => world.store.replace_field(id, component, field, before),
        Undo::Record { store, key, before } => world.store.replace_record(&store, key, before),
        Undo::Timer(id) => {
            if let Some(timer) = world.store.entity_mut(id).and_then(|entity| entity.timers.pop()) {
                world.index.timers.remove(&timer);
            }
        }
    }
}
