//! The world: its entities, the indexes over them, and the order of a tick.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::{EntityId, Event, Obstacle, Position, PrefabId, RemovalCause, TagId};
use rustc_hash::FxHashMap;

use crate::content::{Prefab, Rules};
use crate::grid::{Cell, Grid};
use crate::mechanics::corpses::{self, CorpseManager};
use crate::mechanics::terrain::{self, Terrain};
use crate::mechanics::{Parts, Slot, movement, sleep};
use crate::names::Names;
use crate::random::Random;
use crate::save::{Saved, saved};
use crate::{Callbacks, Changes, CommandError, Content, Entity, Happening, Removal};

/// The one true world.
#[derive(Debug)]
pub struct World {
    pub(crate) state: State,
    /// Shared with snapshots and copied on write, so that taking a snapshot does not hold up a tick.
    pub(crate) entities: FxHashMap<EntityId, Arc<Entity>>,
    pub(crate) index: Index,
    pub(crate) content: Arc<Content>,
    pub(crate) callbacks: Callbacks,
    pub(crate) changes: Changes,
}

/// Everything but the entities and the content that a save holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct State {
    /// The number of the tick that is under way, or comes next. It never goes back.
    pub(crate) tick: u64,
    /// What timers run on. It stands still in a pause and goes back in a rollback.
    pub(crate) time: u64,
    pub(crate) paused: bool,
    pub(crate) last_id: u64,
    /// Puts timers and joins in order.
    pub(crate) next_order: u64,
    pub(crate) random: Random,
    pub(crate) terrain: Terrain,
    pub(crate) prefab_names: Names,
    pub(crate) tag_names: Names,
    pub(crate) corpse_manager: CorpseManager,
    /// The characters of players who are away, by name.
    pub(crate) absent: BTreeMap<String, Arc<Entity>>,
}

saved!(State {
    1: tick,
    2: time,
    3: paused,
    4: last_id,
    5: next_order,
    6: random,
    7: terrain,
    8: prefab_names,
    9: tag_names,
    10: corpse_manager,
    11: absent,
});

/// What follows from the entities and the content, and is built again after a load.
#[derive(Debug, Default)]
pub(crate) struct Index {
    /// By [`PrefabId`].
    pub(crate) prefabs: Vec<Arc<Prefab>>,
    pub(crate) grid: Grid,
    pub(crate) timers: BTreeMap<(u64, u64), EntityId>,
    pub(crate) walkers: BTreeSet<EntityId>,
    /// Those that may have to fall asleep or wake in the next step 2.
    pub(crate) restless: Vec<EntityId>,
    pub(crate) asleep: usize,
    pub(crate) labels: BTreeSet<(String, EntityId)>,
    /// In the order that they joined.
    pub(crate) players: BTreeMap<u64, EntityId>,
    pub(crate) accounts: BTreeMap<String, EntityId>,
    /// Ids rise, so this is their order of creation.
    pub(crate) corpses: BTreeSet<EntityId>,
}

impl World {
    /// Makes the world that `preset` describes. The same seed gives the same world.
    pub fn new(content: Arc<Content>, callbacks: Callbacks, preset: &str, seed: u64) -> Result<Self, CommandError> {
        let state = State { random: Random::new(seed), ..State::zero() };
        let (entities, index, changes) = Default::default();
        let mut world = Self { state, entities, index, content, callbacks, changes };
        world.check_content(&world.content)?;
        world.reindex(Vec::new());
        terrain::generate(&mut world, preset)?;
        world.changes = Changes::default();
        Ok(world)
    }

    /// Ends the tick whose commands have been applied, and says what it did.
    pub fn advance(&mut self) -> Changes {
        movement::walk_everyone(self);
        sleep::settle(self);
        if !self.state.paused {
            self.run_due_timers();
            corpses::manage(self);
            self.state.time += 1;
        }
        let mut changes = std::mem::take(&mut self.changes);
        changes.touched.sort_unstable();
        changes.touched.dedup();
        changes.tick = self.state.tick;
        self.state.tick += 1;
        changes
    }

    /// The number of the tick that is under way, or comes next.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The ticks that the world has lived through, which leaves out pauses and whatever was rolled back.
    pub fn time(&self) -> u64 {
        self.state.time
    }

    /// Whether its time stands still.
    pub fn is_paused(&self) -> bool {
        self.state.paused
    }

    /// The prefabs, sources and rules in force.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }

    /// The entity, if it is in the world.
    #[inline]
    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.entities.get(&id).map(Arc::as_ref)
    }

    /// Every entity, by rising id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        let mut entities: Vec<_> = self.entities.iter().map(|(id, entity)| (*id, entity.as_ref())).collect();
        entities.sort_unstable_by_key(|(id, _)| *id);
        entities.into_iter().map(|(_, entity)| entity)
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    /// How many of them are asleep.
    pub fn asleep_count(&self) -> usize {
        self.index.asleep
    }

    /// The entities in a cell, by rising id.
    pub fn entities_in(&self, cell: Cell) -> impl Iterator<Item = &Entity> {
        self.index.grid.entities(cell).filter_map(|id| self.entity(id))
    }

    /// The entities that are at most `distance` from `centre`, in an order that depends on the state alone.
    pub(crate) fn entities_within(&self, distance: u32, centre: Position) -> impl Iterator<Item = &Entity> {
        Cell::around(centre, distance)
            .flat_map(|cell| self.entities_in(cell))
            .filter(move |entity| entity.position.is_within(distance, centre))
    }

    /// The name of the entity's prefab.
    pub fn prefab_name(&self, entity: &Entity) -> &str {
        &self.prefab_names()[usize::from(entity.prefab.0)]
    }

    /// The names of the entity's tags.
    pub fn tags<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = &'a str> {
        entity.tags.iter().map(|tag| self.tag_names()[usize::from(tag.0)].as_str())
    }

    /// Whether the entity has the tag.
    pub fn has_tag(&self, entity: &Entity, tag: &str) -> bool {
        self.state.tag_names.number(tag).is_some_and(|tag| entity.tags.contains(&TagId(tag)))
    }

    pub(crate) fn rules(&self) -> &Rules {
        self.content.rules()
    }

    #[inline]
    pub(crate) fn prefab(&self, entity: &Entity) -> &Arc<Prefab> {
        &self.index.prefabs[usize::from(entity.prefab.0)]
    }

    /// A handle that outlives changes to the world.
    pub(crate) fn prefab_of(&self, id: EntityId) -> Option<Arc<Prefab>> {
        self.entity(id).map(|entity| Arc::clone(self.prefab(entity)))
    }

    /// The prefab of that name, unless the content has none.
    pub(crate) fn prefab_named(&self, name: &str) -> Option<PrefabId> {
        self.content.prefab(name).and(self.state.prefab_names.number(name)).map(PrefabId)
    }

    /// The entity, to change. Whatever clients can see of the change reaches them by itself.
    pub(crate) fn entity_mut(&mut self, id: EntityId) -> Option<&mut Entity> {
        let entity = self.entities.get_mut(&id)?;
        self.changes.touched.push(id);
        Some(Arc::make_mut(entity))
    }

    /// The entity, for a change that no client can see. Only hot paths need this.
    #[inline]
    pub(crate) fn entity_unpublished(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.entities.get_mut(&id).map(Arc::make_mut)
    }

    pub(crate) fn part<P: Slot>(&self, id: EntityId) -> Option<&P> {
        P::slot(&self.entity(id)?.parts).as_deref()
    }

    pub(crate) fn part_mut<P: Slot>(&mut self, id: EntityId) -> Option<&mut P> {
        P::slot_mut(&mut self.entity_mut(id)?.parts).as_deref_mut()
    }

    pub(crate) fn set_part<P: Slot>(&mut self, id: EntityId, part: Option<P>) {
        if let Some(entity) = self.entity_mut(id) {
            *P::slot_mut(&mut entity.parts) = part.map(Box::new);
        }
    }

    pub(crate) fn set_tag(&mut self, id: EntityId, tag: &str, present: bool) {
        let tags = &mut self.state.tag_names;
        let Some(tag) = (if present { Some(tags.intern(tag)) } else { tags.number(tag) }).map(TagId) else { return };
        let Some(entity) = self.entity_mut(id) else { return };
        match (entity.tags.binary_search(&tag), present) {
            (Err(index), true) => entity.tags.insert(index, tag),
            (Ok(index), false) => drop(entity.tags.remove(index)),
            _ => {}
        }
    }

    /// Tells those who are watching the entity.
    pub(crate) fn emit(&mut self, id: EntityId, event: Event) {
        if let Some(position) = self.entity(id).map(Entity::position) {
            self.changes.events.push(Happening { id, position, event });
        }
    }

    pub(crate) fn spawn(&mut self, prefab: PrefabId, position: Position) -> EntityId {
        self.spawn_with(prefab, position, |_| {})
    }

    pub(crate) fn spawn_child(&mut self, parent: EntityId, prefab: PrefabId, position: Position) -> EntityId {
        let child = self.spawn_with(prefab, position, |entity| entity.parent = Some(parent));
        if let Some(parent) = self.entity_mut(parent) {
            parent.children.push(child);
        }
        child
    }

    /// Makes an entity, which `prepare` may finish before any mechanic sees it.
    pub(crate) fn spawn_with(&mut self, prefab: PrefabId, at: Position, prepare: impl FnOnce(&mut Entity)) -> EntityId {
        self.state.last_id += 1;
        let id = EntityId(self.state.last_id);
        let recipe = Arc::clone(&self.index.prefabs[usize::from(prefab.0)]);
        let mut tags: Vec<TagId> = recipe.all_tags().map(|tag| TagId(self.state.tag_names.intern(tag))).collect();
        tags.sort_unstable();
        tags.dedup();
        let (position, asleep) = (at.offset(0, 0, self.edge()), self.state.terrain.being_made);
        let parts = Parts::create(&recipe, self);
        let mut entity = Entity { id, prefab, position, asleep, tags, parts, ..Entity::default() };
        prepare(&mut entity);
        self.insert(Arc::new(entity));
        Parts::on_spawn(self, id);
        id
    }

    /// Ends an entity, its timers and its children.
    pub(crate) fn remove(&mut self, id: EntityId, cause: RemovalCause) {
        let mut family = vec![(id, cause)];
        while let Some((id, cause)) = family.pop() {
            let Some(entity) = self.take_out(id, cause) else { continue };
            if let Some(parent) = entity.parent.and_then(|parent| self.entity_mut(parent)) {
                parent.children.retain(|child| *child != id);
            }
            entity.parts.on_remove(self, &entity);
            family.extend(entity.children.iter().rev().map(|child| (*child, RemovalCause::Removed)));
        }
    }

    /// Puts an entity in the world and in every index.
    pub(crate) fn insert(&mut self, entity: Arc<Entity>) {
        let (id, obstacle, index) = (entity.id, self.obstacle(&entity), &mut self.index);
        index.grid.insert(id, Cell::of(entity.position));
        obstacle.into_iter().for_each(|obstacle| index.grid.insert_obstacle(obstacle));
        entity.view().into_iter().flat_map(|view| view.cells()).for_each(|c| index.grid.watch(c, &mut index.restless));
        index.timers.extend(entity.timers.iter().map(|pending| (pending.queue_key(), id)));
        index.walkers.extend(entity.heading.or(entity.stride).map(|_| id));
        index.restless.push(id);
        index.asleep += usize::from(entity.asleep);
        index.labels.extend(entity.label.clone().map(|label| (label, id)));
        index.corpses.extend(entity.parts.corpse.as_ref().map(|_| id));
        if let Some(player) = &entity.parts.player {
            index.players.insert(player.joined, id);
            index.accounts.extend(player.account.clone().map(|account| (account, id)));
        }
        self.changes.touched.push(id);
        self.entities.insert(id, entity);
    }

    /// Undoes [`Self::insert`], and tells no mechanic.
    pub(crate) fn take_out(&mut self, id: EntityId, cause: RemovalCause) -> Option<Arc<Entity>> {
        let entity = self.entities.remove(&id)?;
        let (obstacle, index) = (self.obstacle(&entity), &mut self.index);
        index.grid.remove(id, Cell::of(entity.position));
        obstacle.into_iter().for_each(|obstacle| index.grid.remove_obstacle(obstacle));
        entity
            .view()
            .into_iter()
            .flat_map(|view| view.cells())
            .for_each(|c| index.grid.unwatch(c, &mut index.restless));
        for pending in &entity.timers {
            index.timers.remove(&pending.queue_key());
        }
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
        self.changes.removed.push(Removal { entity: Arc::clone(&entity), cause });
        Some(entity)
    }

    pub(crate) fn obstacle(&self, entity: &Entity) -> Option<Obstacle> {
        self.prefab(entity).radius.map(|radius| Obstacle { position: entity.position, radius: radius.get() as u16 })
    }

    /// Builds a world from what a save holds.
    pub(crate) fn assemble(
        state: State,
        entities: Vec<Arc<Entity>>,
        content: Arc<Content>,
        callbacks: Callbacks,
    ) -> Self {
        let (index, changes) = Default::default();
        let mut world = Self { state, entities: FxHashMap::default(), index, content, callbacks, changes };
        world.entities.reserve(entities.len());
        world.reindex(entities);
        world.changes = Changes::default();
        world
    }

    /// Builds the indexes anew for these entities and the present content.
    pub(crate) fn reindex(&mut self, entities: Vec<Arc<Entity>>) {
        for name in self.content.prefab_names() {
            self.state.prefab_names.intern(name);
        }
        // Now rather than on first use, so that tags added by command cannot take the room that these need.
        for tag in self.content.tags() {
            self.state.tag_names.intern(tag);
        }
        // A prefab that the content has dropped keeps its name and its entities, and does nothing.
        let recipe = |name: &String| self.content.prefab(name).cloned().unwrap_or_default();
        self.index = Index { prefabs: self.prefab_names().iter().map(recipe).collect(), ..Index::default() };
        entities.into_iter().for_each(|entity| self.insert(entity));
    }
}
