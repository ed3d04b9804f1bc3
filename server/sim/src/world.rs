//! The world: its state, its entities, and the order of a tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Event, Position, PrefabId, RemovalCause, TagId};
use imbl::OrdMap;

use crate::content::{Prefab, Rules};
use crate::door::{Calls, Extras, Installed, Playback, Registry};
use crate::entities::Entities;
use crate::grid::Cell;
use crate::index::Index;
use crate::limits::IDS_LEFT_TO_PREDECESSOR;
use crate::mechanics::corpses::{self, CorpseManager};
use crate::mechanics::terrain::{self, Terrain};
use crate::mechanics::{Parts, Slot, movement, sleep};
use crate::names::Names;
use crate::random::Random;
use crate::save::{Saved, saved};
use crate::travel::Link;
use crate::{Callbacks, Changes, CommandError, Content, Entity, Happening, Snapshot};

/// The one true world.
#[derive(Debug)]
pub struct World {
    pub(crate) state: State,
    pub(crate) entities: Entities,
    pub(crate) index: Index,
    pub(crate) content: Arc<Content>,
    /// What the callbacks' mechanics and the content's mods have registered.
    pub(crate) registry: Arc<Registry>,
    pub(crate) callbacks: Callbacks,
    pub(crate) changes: Changes,
    pub(crate) calls: Calls,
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
    /// The characters of players who are away, by name, and what each holds. Snapshots share both maps.
    pub(crate) absent: OrdMap<String, Arc<Entity>>,
    pub(crate) luggage: OrdMap<String, Vec<Arc<Entity>>>,
    /// How often the tables of names have been numbered anew.
    pub(crate) sweeps: u64,
    /// The world's own components and timers.
    pub(crate) extras: Arc<Extras>,
    pub(crate) mechanics: BTreeMap<String, Installed>,
    /// The ticks by which operators have moved the time of day ahead of `time`.
    pub(crate) day_skipped: u64,
    pub(crate) link: Link,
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
    12: luggage,
    13: sweeps,
    14: extras,
    15: mechanics,
    16: day_skipped,
    17: link,
});

impl State {
    /// Absent players' characters, and all that they hold.
    pub(crate) fn away(&self) -> impl Iterator<Item = &Arc<Entity>> {
        self.absent.values().chain(self.luggage.values().flatten())
    }

    /// Whether an entity that was read from a file is as the rules take for granted.
    pub(crate) fn is_sound(&self, entity: &Entity, last_id: u64) -> bool {
        (1..=last_id).contains(&entity.id.0)
            && usize::from(entity.prefab.0) < self.prefab_names.all().len()
            && entity.tags.iter().all(|tag| usize::from(tag.0) < self.tag_names.all().len())
            && entity.position.offset(0, 0, self.terrain.edge) == entity.position
            && [&entity.id].into_iter().chain(&entity.children).is_sorted_by(|earlier, later| earlier < later)
            && entity.extras.as_ref().is_none_or(|extras| extras.is_sound())
    }
}

impl World {
    /// Makes the world that `preset` describes. The same seed gives the same world.
    pub fn new(content: Arc<Content>, callbacks: Callbacks, preset: &str, seed: u64) -> Result<Self, CommandError> {
        Self::generate(State { random: Random::new(seed), ..State::zero() }, content, callbacks, preset)
    }

    /// Gives a function that makes a new world under this one's content, on any thread. A [`Command::Rollback`] to its
    /// snapshot puts it in this one's place.
    ///
    /// [`Command::Rollback`]: crate::Command::Rollback
    pub fn successor(&self, preset: String, seed: u64) -> impl FnOnce() -> Result<Self, CommandError> + Send + use<> {
        let (content, callbacks) = (Arc::clone(&self.content), self.callbacks.clone());
        // It numbers its names for itself, as after a sweep.
        let (last_id, sweeps) = (self.state.last_id + IDS_LEFT_TO_PREDECESSOR, self.state.sweeps + 1);
        let link = self.state.link.of_successor();
        let state = State { random: Random::new(seed), last_id, sweeps, link, ..State::zero() };
        move || Self::generate(state, content, callbacks, &preset)
    }

    fn generate(state: State, content: Arc<Content>, callbacks: Callbacks, preset: &str) -> Result<Self, CommandError> {
        let (registry, (entities, index, changes, calls)) = (Registry::new(&callbacks, &content)?, Default::default());
        let mut world = Self { state, entities, index, content, registry, callbacks, changes, calls };
        world.room_for_content(&world.content)?;
        world.reindex();
        terrain::generate(&mut world, preset)?;
        // Making a world is no tick, so it has no tick's limits.
        world.set_playback(Playback::Replay);
        world.start_mechanics(None).map_or(Ok(()), Err)?;
        world.state.terrain.being_made = false;
        (world.changes, world.calls) = Default::default();
        Ok(world)
    }

    /// Ends the tick whose commands have been applied, and says what it did.
    pub fn advance(&mut self) -> Changes {
        movement::walk_everyone(self);
        sleep::settle(self);
        if !self.state.paused {
            self.notify_of_phase();
            self.run_due_timers();
            self.run_due_named_timers();
            corpses::manage(self);
            self.state.time += 1;
        }
        self.settle_stacks();
        self.end_calls();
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
        self.entities.get(id).map(Arc::as_ref)
    }

    /// Every entity, by rising id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        Vec::from_iter(self.entities.iter()).into_iter().map(Arc::as_ref)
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
        self.entity(id)?;
        self.touch(id);
        self.entity_unpublished(id)
    }

    /// The entity, for a change that no client can see. Only hot paths need this.
    #[inline]
    pub(crate) fn entity_unpublished(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.remember(id);
        self.entities.get_mut(id)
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
        self.note_stack(id, true);
        self.queue("spawn", id);
        Parts::on_spawn(self, id);
        id
    }

    /// Ends an entity, its timers, its children and what it holds.
    pub(crate) fn remove(&mut self, id: EntityId, cause: RemovalCause) {
        let mut family = vec![(id, cause)];
        while let Some((id, cause)) = family.pop() {
            self.notify_of_end("remove", id, || cause.name().into());
            match cause {
                _ if self.entity(id).is_none() => continue,
                RemovalCause::Vanished => self.record("vanish", None, id, |world| world.noun(id).to_owned()),
                RemovalCause::Eroded => self.record("corpse", None, id, |world| format!("{} eroded", world.noun(id))),
                _ => {}
            }
            self.note_stack(id, false);
            let Some(entity) = self.take_out(id, cause) else { continue };
            self.let_go_of(&entity);
            if let Some(parent) = entity.parent.and_then(|parent| self.entity_mut(parent)) {
                parent.children.retain(|child| *child != id);
            }
            entity.parts.on_remove(self, &entity);
            let dependants = entity.children.iter().chain(entity.held());
            family.extend(dependants.rev().map(|dependant| (*dependant, RemovalCause::Removed)));
        }
    }

    /// Builds a world from what a save holds.
    pub(crate) fn assemble(
        saved: Snapshot,
        content: Arc<Content>,
        registry: Arc<Registry>,
        callbacks: Callbacks,
    ) -> Self {
        let (Snapshot { state, entities, .. }, (index, changes, calls)) = (saved, Default::default());
        let mut world = Self { state, entities, index, content, registry, callbacks, changes, calls };
        world.reindex();
        world
    }
}
