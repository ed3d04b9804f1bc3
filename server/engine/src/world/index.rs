//! What follows from the entities and the content, and is built again after a load.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::{EntityId, Obstacle};

use super::mechanic::{Typed, lifecycle};
use super::motion::body::{self, Bodies};
use super::{World, zones};
use crate::command::Grammar;
use crate::content::Prefab;
use crate::state::{Cell, Entity, Grid, Player, TimerQueue};

#[derive(Debug, Default)]
pub(crate) struct Index {
    /// By a mechanic's place in the registry.
    pub(crate) is_on: Vec<bool>,
    /// What those that are on have registered.
    pub(crate) active: Arc<Typed>,
    pub(crate) grammar: Grammar,
    /// These two are by [`PrefabId`](coldflame_protocol::PrefabId). A prefab lacks the keys of mechanics that are off.
    pub(crate) prefabs: Vec<Arc<Prefab>>,
    pub(crate) by_prefab: Vec<BTreeSet<EntityId>>,
    /// Those that have state of their own for a component, which they may also have from their prefab.
    pub(crate) by_name: BTreeMap<Arc<str>, BTreeSet<EntityId>>,
    pub(crate) by_number: BTreeMap<u32, BTreeSet<EntityId>>,
    pub(crate) grid: Grid,
    pub(crate) residents: zones::Residents,
    pub(crate) timers: TimerQueue,
    /// What searches for a way have cost since this tick's walk.
    pub(crate) search_steps: u32,
    pub(crate) walkers: BTreeSet<EntityId>,
    pub(crate) bodies: Bodies,
    /// Those that may have to fall asleep or wake in the next step 2.
    pub(crate) sleep_candidates: Vec<EntityId>,
    pub(crate) asleep: usize,
    pub(crate) labels: BTreeSet<(String, EntityId)>,
    /// In the order that they joined.
    pub(crate) players: BTreeMap<u64, EntityId>,
    pub(crate) accounts: BTreeMap<String, EntityId>,
}

impl Index {
    pub(super) fn add(&mut self, entity: &Entity) {
        let id = entity.id;
        if entity.holder().is_none() {
            self.grid.insert(id, Cell::of(entity.location()));
        }
        if let Some(obstacle) = self.obstacle(entity) {
            self.grid.insert_obstacle(entity.zone, obstacle);
        }
        for cell in entity.view().into_iter().flat_map(|view| view.cells()) {
            self.grid.watch(cell, &mut self.sleep_candidates);
        }
        self.residents.add(entity);
        self.add_contents(entity);
        self.by_prefab[usize::from(entity.prefab.0)].insert(id);
        self.walkers.extend(entity.heading.or(entity.stride).map(|_| id));
        self.bodies.note(entity);
        self.asleep += usize::from(entity.asleep);
        self.labels.extend(entity.label.clone().map(|label| (label, id)));
        if let Some(player) = entity.get::<Player>() {
            self.players.insert(player.joined, id);
            self.accounts.extend(player.account.clone().map(|account| (account, id)));
        }
    }

    pub(super) fn remove(&mut self, entity: &Entity) {
        let id = entity.id;
        self.grid.remove(id, Cell::of(entity.location()));
        if let Some(obstacle) = self.obstacle(entity) {
            self.grid.remove_obstacle(entity.zone, obstacle);
        }
        for cell in entity.view().into_iter().flat_map(|view| view.cells()) {
            self.grid.unwatch(cell, &mut self.sleep_candidates);
        }
        self.residents.remove(entity);
        self.remove_contents(entity);
        self.by_prefab[usize::from(entity.prefab.0)].remove(&id);
        self.walkers.remove(&id);
        self.asleep -= usize::from(entity.asleep);
        if let Some(label) = entity.label.clone() {
            self.labels.remove(&(label, id));
        }
        if let Some(player) = entity.get::<Player>() {
            self.players.remove(&player.joined);
            player.account.as_ref().and_then(|account| self.accounts.remove(account));
        }
    }

    /// Its timers and components, which the world itself has too.
    pub(super) fn add_contents(&mut self, entity: &Entity) {
        for timer in &entity.timers {
            self.timers.insert(entity.id, timer);
        }
        for attached in &entity.components.named {
            self.by_name.entry(Arc::clone(&attached.name)).or_default().insert(entity.id);
        }
        // The world numbers its own components apart.
        for component in entity.components.typed().iter().filter(|_| entity.id != EntityId::WORLD) {
            self.by_number.entry(component.number()).or_default().insert(entity.id);
        }
    }

    pub(super) fn remove_contents(&mut self, entity: &Entity) {
        for timer in &entity.timers {
            self.timers.remove(timer);
        }
        for attached in &entity.components.named {
            self.by_name.get_mut(&attached.name).map(|ids| ids.remove(&entity.id));
        }
        for component in entity.components.typed() {
            self.by_number.get_mut(&component.number()).map(|ids| ids.remove(&entity.id));
        }
    }

    pub(super) fn obstacle(&self, entity: &Entity) -> Option<Obstacle> {
        let radius = self.prefabs[usize::from(entity.prefab.0)].radius.filter(|_| entity.holder().is_none())?;
        Some(Obstacle { position: entity.position, radius: radius.get() as u16 })
    }
}

/// Builds every index anew.
pub(crate) fn rebuild(world: &mut World) {
    world.index = Index::default();
    take_content(world);
    let (entities, index) = (world.store.entities(), &mut world.index);
    index.add_contents(&entities.world);
    entities.zones.values().for_each(|own| index.add_contents(own));
    entities.iter().for_each(|entity| index.add(entity));
    // Found here, which may be beside the tick, rather than in the next step 2.
    let is_wrong = |entity: &&Arc<Entity>| entity.asleep == index.grid.is_watched(Cell::of(entity.location()));
    index.sleep_candidates = entities.iter().filter(is_wrong).map(|entity| entity.id).collect();
}

/// Numbers the content's prefabs and tags, and finds which mechanics are on.
pub(crate) fn take_content(world: &mut World) {
    let (registry, state) = (Arc::clone(&world.registry), world.store.state_mut());
    for name in registry.catalog.prefab_names() {
        state.prefab_names.intern(name);
    }
    // Now rather than on first use, so that tags added by command cannot take the room that these need.
    for tag in registry.catalog.tags() {
        state.tag_names.intern(tag);
    }
    let unused_keys = lifecycle::activate(world);
    // A prefab that the content has dropped keeps its name and its entities, and does nothing.
    let in_force = |name: &String| {
        let mut prefab = registry.catalog.prefab(name).cloned().unwrap_or_default();
        if !unused_keys.is_empty() {
            Arc::make_mut(&mut prefab).keys.remove(&unused_keys);
        }
        prefab
    };
    world.index.prefabs = world.prefab_names().iter().map(in_force).collect();
    world.index.by_prefab.resize_with(world.index.prefabs.len(), BTreeSet::new);
    body::take_content(world);
    zones::layout::lay_out_all(world);
}

/// Those that a walker in the cell could touch, in no order that means anything.
#[inline]
pub(super) fn obstacles(world: &World, cell: Cell) -> Cow<'_, [Obstacle]> {
    world.index.grid.obstacles(cell).map_or_else(|| find_obstacles(world, cell).into(), Cow::Borrowed)
}

/// Keeps the cell's obstacles at hand again, if a reload has changed radii since they were listed.
#[inline]
pub(super) fn refresh_obstacles(world: &mut World, cell: Cell) {
    if world.index.grid.obstacles(cell).is_none() {
        world.index.grid.set_obstacles(cell, find_obstacles(world, cell));
    }
}

fn find_obstacles(world: &World, cell: Cell) -> Vec<Obstacle> {
    let nearby = cell.with_neighbours().flat_map(|cell| world.entities_in(cell));
    let obstacles = nearby.filter_map(|entity| world.obstacle(entity));
    obstacles.filter(|obstacle| Grid::cells_near(cell.zone, *obstacle).any(|near| near == cell)).collect()
}
