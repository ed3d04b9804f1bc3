//! The indexes over the entities. They follow from the entities and the content, and are built again after a load.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::{EntityId, Obstacle, RemovalCause};

use crate::content::Prefab;
use crate::grid::{Cell, Grid};
use crate::{Entity, Removal, World};

/// Timers by when they are due, and then by when they were set.
pub(crate) type TimerQueue = BTreeMap<(u64, u64), EntityId>;

#[derive(Debug, Default)]
pub(crate) struct Index {
    /// These two are by [`PrefabId`](coldflame_protocol::PrefabId).
    pub(crate) prefabs: Vec<Arc<Prefab>>,
    pub(crate) by_prefab: Vec<BTreeSet<EntityId>>,
    /// Those that have state of their own for a component, which they may also have from their prefab.
    pub(crate) by_component: BTreeMap<Arc<str>, BTreeSet<EntityId>>,
    pub(crate) grid: Grid,
    pub(crate) timers: TimerQueue,
    pub(crate) named_timers: TimerQueue,
    /// Named timers that came due while their mechanic was away.
    pub(crate) dormant_timers: TimerQueue,
    /// The timers of followers who wait for their leaders, by when they were set.
    pub(crate) waiting: BTreeMap<u64, EntityId>,
    /// What searches for a way have cost since this tick's walk.
    pub(crate) search_steps: u32,
    pub(crate) walkers: BTreeSet<EntityId>,
    /// Those that may have to fall asleep or wake in the next step 2.
    pub(crate) sleep_candidates: Vec<EntityId>,
    pub(crate) asleep: usize,
    pub(crate) labels: BTreeSet<(String, EntityId)>,
    /// In the order that they joined.
    pub(crate) players: BTreeMap<u64, EntityId>,
    pub(crate) accounts: BTreeMap<String, EntityId>,
    /// Ids rise, so this is their order of creation.
    pub(crate) corpses: BTreeSet<EntityId>,
}

impl World {
    /// Puts an entity in the world and in every index.
    pub(crate) fn insert(&mut self, entity: Arc<Entity>) {
        self.remember(entity.id);
        self.add_to_indexes(&entity);
        self.index.sleep_candidates.push(entity.id);
        self.changes.touched.push(entity.id);
        self.entities.insert(entity);
    }

    /// Takes an entity out of the world, and tells clients but no mechanic.
    pub(crate) fn take_out(&mut self, id: EntityId, cause: RemovalCause) -> Option<Arc<Entity>> {
        let entity = self.withdraw(id)?;
        self.changes.removed.push(Removal { entity: Arc::clone(&entity), cause });
        Some(entity)
    }

    /// Undoes [`Self::insert`].
    pub(crate) fn withdraw(&mut self, id: EntityId) -> Option<Arc<Entity>> {
        self.remember(id);
        let entity = self.entities.remove(id)?;
        let (obstacle, index) = (self.obstacle(&entity), &mut self.index);
        index.grid.remove(id, Cell::of(entity.position));
        obstacle.into_iter().for_each(|obstacle| index.grid.remove_obstacle(obstacle));
        for cell in entity.view().into_iter().flat_map(|view| view.cells()) {
            index.grid.unwatch(cell, &mut index.sleep_candidates);
        }
        entity.timers.iter().for_each(|pending| pending.leave_index(index));
        entity.extras.iter().for_each(|extras| extras.leave_index(id, index));
        index.by_prefab[usize::from(entity.prefab.0)].remove(&id);
        index.walkers.remove(&id);
        index.asleep -= usize::from(entity.asleep);
        if let Some(label) = entity.label.clone() {
            index.labels.remove(&(label, id));
        }
        index.corpses.remove(&id);
        if let Some(player) = &entity.parts.player {
            index.players.remove(&player.joined);
            player.account.as_ref().and_then(|account| index.accounts.remove(account));
        }
        Some(entity)
    }

    fn add_to_indexes(&mut self, entity: &Entity) {
        let (id, obstacle, index) = (entity.id, self.obstacle(entity), &mut self.index);
        if entity.holder().is_none() {
            index.grid.insert(id, Cell::of(entity.position));
        }
        obstacle.into_iter().for_each(|obstacle| index.grid.insert_obstacle(obstacle));
        for cell in entity.view().into_iter().flat_map(|view| view.cells()) {
            index.grid.watch(cell, &mut index.sleep_candidates);
        }
        entity.timers.iter().for_each(|pending| pending.enter_index(id, index));
        entity.extras.iter().for_each(|extras| extras.enter_index(id, index));
        index.by_prefab[usize::from(entity.prefab.0)].insert(id);
        index.walkers.extend(entity.heading.or(entity.stride).map(|_| id));
        index.asleep += usize::from(entity.asleep);
        index.labels.extend(entity.label.clone().map(|label| (label, id)));
        index.corpses.extend(entity.parts.corpse.as_ref().map(|_| id));
        if let Some(player) = &entity.parts.player {
            index.players.insert(player.joined, id);
            index.accounts.extend(player.account.clone().map(|account| (account, id)));
        }
    }

    /// Builds every index anew.
    pub(crate) fn reindex(&mut self) {
        self.index = Index::default();
        self.index_prefabs();
        self.state.extras.enter_index(EntityId::WORLD, &mut self.index);
        let entities = self.entities.clone();
        entities.iter().for_each(|entity| self.add_to_indexes(entity));
        // Found here, which may be beside the tick, rather than in the next step 2.
        let is_wrong = |entity: &&Arc<Entity>| entity.asleep == self.index.grid.is_watched(Cell::of(entity.position));
        self.index.sleep_candidates = entities.iter().filter(is_wrong).map(|entity| entity.id).collect();
    }

    /// Numbers the content's prefabs and tags.
    pub(crate) fn index_prefabs(&mut self) {
        for name in self.content.prefab_names() {
            self.state.prefab_names.intern(name);
        }
        // Now rather than on first use, so that tags added by command cannot take the room that these need.
        for tag in self.content.tags() {
            self.state.tag_names.intern(tag);
        }
        // A prefab that the content has dropped keeps its name and its entities, and does nothing.
        let recipe = |name: &String| self.content.prefab(name).cloned().unwrap_or_default();
        self.index.prefabs = self.prefab_names().iter().map(recipe).collect();
        self.index.by_prefab.resize_with(self.index.prefabs.len(), BTreeSet::new);
    }

    pub(crate) fn obstacle(&self, entity: &Entity) -> Option<Obstacle> {
        let radius = self.prefab(entity).radius.filter(|_| entity.holder().is_none())?;
        Some(Obstacle { position: entity.position, radius: radius.get() as u16 })
    }

    /// Those that a walker in the cell could touch, in no order that means anything.
    #[inline]
    pub(crate) fn obstacles(&self, cell: Cell) -> Cow<'_, [Obstacle]> {
        self.index.grid.obstacles(cell).map_or_else(|| self.find_obstacles(cell).into(), Cow::Borrowed)
    }

    /// Keeps the cell's obstacles at hand again, if a reload has changed radii since they were listed.
    #[inline]
    pub(crate) fn refresh_obstacles(&mut self, cell: Cell) {
        if self.index.grid.obstacles(cell).is_none() {
            self.index.grid.set_obstacles(cell, self.find_obstacles(cell));
        }
    }

    fn find_obstacles(&self, cell: Cell) -> Vec<Obstacle> {
        let nearby = cell.with_neighbours().flat_map(|cell| self.entities_in(cell));
        let obstacles = nearby.filter_map(|entity| self.obstacle(entity));
        obstacles.filter(|obstacle| Grid::cells_near(*obstacle).any(|near| near == cell)).collect()
    }
}
