//! Watches which entities change together.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::EntityId;
use coldflame_protocol::tiles::{Square, Tile};

use super::World;
use super::stacks::{count_of, counter_of, serials_of};
use crate::limits::{HOLDING_DEPTH_MAX, WATCHED_STEPS_MAX};
use crate::saved;
use crate::state::{Entity, Location, Material, SerialRange, TileEdit, ZoneId};

/// What a world has noted since it was last asked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    /// How many steps are open. Those within another are part of it.
    depth: u32,
    /// The entities that the open step has touched, as they were before it.
    before: BTreeMap<EntityId, Option<Arc<Entity>>>,
    /// Those that it has sent away with their player, who still has them.
    away: BTreeMap<EntityId, Arc<Entity>>,
    /// The tiles that it has changed, and the changes that they had before it.
    tiles: BTreeMap<TileKey, Option<Tile>>,
    cause: Cause,
    used_up: Vec<Material>,
    last: StepId,
    pub(crate) log: Vec<Entry>,
    pub(crate) has_overflowed: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Entry {
    Step(Step),
    Left(String),
    Rollback { tick: u64, to: u64 },
}

/// Names a step, the same in every replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StepId {
    pub(crate) tick: u64,
    pub(crate) number: u32,
    /// It stands only for the tools that wore out in the step.
    pub(crate) is_wear: bool,
}

saved!(StepId { 1: tick, 2: number, 3: is_wear });

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Cause {
    #[default]
    Play,
    /// What it takes out is in another world.
    Departure,
    /// What it brings has come from another world: the entities after `last_id`, and the character.
    Arrival {
        last_id: u64,
        character: EntityId,
    },
    Restore {
        scope: String,
        tick: u64,
        undone: Option<Vec<StepId>>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) id: StepId,
    pub(crate) cause: Cause,
    pub(crate) changes: Vec<Change>,
    pub(crate) tiles: Vec<TileStep>,
    /// In a linked world, the units that it used up and made nothing from.
    pub(crate) used_up: Vec<Material>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(crate) id: EntityId,
    pub(crate) before: Option<Version>,
    pub(crate) after: Option<Version>,
}

/// A zone, the name of a layer, and a square.
pub(crate) type TileKey = (ZoneId, String, Square);

/// What a step made of one tile. `None` is what the map has.
#[derive(Clone, Debug)]
pub(crate) struct TileStep {
    pub(crate) key: TileKey,
    pub(crate) place: Location,
    pub(crate) before: Option<Tile>,
    pub(crate) after: Option<Tile>,
}

impl TileStep {
    /// `None` if the change was undone.
    fn new(world: &World, key: TileKey, before: Option<Tile>) -> Option<Self> {
        let (id, layer, square) = &key;
        let zone = world.zone(*id)?;
        let (place, after) = (id.at(zone.tiles()?.grid().centre(*square)), zone.ground.change(layer, *square));
        (after != before).then_some(Self { key, place, before, after })
    }
}

/// An entity as it was at some time.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub(crate) entity: Arc<Entity>,
    /// Set if it is a stack.
    pub(crate) count: Option<u64>,
    /// The component that has that count.
    pub(crate) counter: Option<Arc<str>>,
    pub(crate) standing: Standing,
    /// The player who is, carries or leads it.
    pub(crate) owner: Option<EntityId>,
    /// Where it, or whatever carries it, stands.
    pub(crate) place: Location,
    /// The world time that its timers count from.
    pub(crate) time: u64,
    /// Only of what crosses between worlds.
    pub(crate) serials: Vec<SerialRange>,
}

impl Version {
    /// `find` gives the other entities of that time.
    pub(crate) fn new<'a>(
        world: &World,
        entity: &'a Arc<Entity>,
        find: impl Fn(EntityId) -> Option<&'a Entity>,
    ) -> Self {
        let holders = std::iter::successors(Some(&**entity), |held| find(held.holder()?));
        let carrier = holders.take(HOLDING_DEPTH_MAX + 1).last().unwrap_or(entity);
        Self {
            entity: Arc::clone(entity),
            count: count_of(world, entity).map(|count| count as u64),
            counter: counter_of(world, entity).map(|(component, _)| Arc::clone(component)),
            standing: Standing::of(world, entity),
            owner: owner(world, carrier),
            place: carrier.location(),
            time: world.time(),
            serials: Vec::new(),
        }
    }

    /// Whatever is no stack is one unit.
    pub(crate) fn units(&self) -> u64 {
        self.count.unwrap_or(1)
    }
}

impl Change {
    pub(crate) fn both(&self) -> Option<(&Version, &Version)> {
        self.before.as_ref().zip(self.after.as_ref())
    }
}

/// The player who is or leads something that stands on the ground.
pub(crate) fn owner(world: &World, carrier: &Entity) -> Option<EntityId> {
    if carrier.is_player() { Some(carrier.id) } else { world.leader_of(carrier) }
}

/// In whose hands an entity is. Walking is done between steps, so a new place within one is a teleport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Standing {
    holder: Option<EntityId>,
    leader: Option<EntityId>,
    /// Only of what others have put there.
    place: Option<Location>,
}

impl Standing {
    fn of(world: &World, entity: &Entity) -> Self {
        let leader = world.leader_of(entity);
        Self {
            holder: entity.holder(),
            leader,
            place: Some(entity.location()).filter(|_| !entity.is_player() && leader.is_none()),
        }
    }
}

fn has_moved(world: &World, before: &Entity, after: &Entity) -> bool {
    Standing::of(world, before) != Standing::of(world, after)
}

/// The names of the mechanics' components that differ.
pub(crate) fn changed_components<'a>(before: &'a Entity, after: &'a Entity) -> impl Iterator<Item = &'a Arc<str>> {
    let (before, after) = (&before.components.named, &after.components.named);
    let changed = before.iter().filter(|earlier| !after.contains(earlier));
    let added = after.iter().filter(|later| before.iter().all(|earlier| earlier.name != later.name));
    changed.chain(added).map(|component| &component.name)
}

/// Whether any state differs that could have been traded for something. Typed components are left
/// out, or every blow would tie its two sides together. A family's parts refer to each other, so they count.
pub(crate) fn has_other_state(before: &Entity, after: &Entity) -> bool {
    if changed_components(before, after).next().is_some() {
        return true;
    }
    let is_in_a_family = after.parent.is_some() || !before.children.is_empty() || !after.children.is_empty();
    !after.is_player()
        && (before.tags != after.tags
            || !before.named_timers().eq(after.named_timers())
            || is_in_a_family
                && (before.components.typed(), &before.children) != (after.components.typed(), &after.children))
}

impl Watch {
    fn push(&mut self, entry: Entry) {
        self.has_overflowed |= self.log.len() >= WATCHED_STEPS_MAX;
        if !self.has_overflowed {
            self.log.push(entry);
        }
    }

    /// The entity is about to change.
    #[inline]
    pub(super) fn note_change(&mut self, id: EntityId, entity: Option<&Arc<Entity>>) {
        if self.depth > 0 {
            self.before.entry(id).or_insert_with(|| entity.cloned());
        }
    }

    /// The edit is about to be made.
    pub(crate) fn note_tile(&mut self, edit: &TileEdit, before: Option<Tile>) {
        if self.depth > 0 {
            self.tiles.entry((edit.zone, edit.layer.clone(), edit.square)).or_insert(before);
        }
    }

    /// The entity is about to be packed away with its player.
    pub(crate) fn note_leaving(&mut self, entity: &Arc<Entity>) {
        self.away.insert(entity.id, Arc::clone(entity));
        if let Some(name) = entity.player_name() {
            self.push(Entry::Left(name.to_owned()));
        }
    }

    /// The entity is about to come back with its player, and so is not new, unless it comes from another world.
    pub(crate) fn note_returning(&mut self, entity: &Arc<Entity>) {
        self.away.remove(&entity.id);
        if !matches!(self.cause, Cause::Arrival { last_id, character } if entity.id.0 > last_id || entity.id == character)
        {
            self.before.entry(entity.id).or_insert_with(|| Some(Arc::clone(entity)));
        }
    }

    pub(crate) fn note_rollback(&mut self, tick: u64, to: u64) {
        self.push(Entry::Rollback { tick, to });
    }

    pub(crate) fn note_cause(&mut self, cause: Cause) {
        self.cause = cause;
    }

    pub(crate) fn note_used_up(&mut self, materials: Vec<Material>) {
        if self.depth > 0 {
            self.used_up.extend(materials);
        }
    }

    fn close(&mut self, world: &World) {
        let (before, away) = (std::mem::take(&mut self.before), std::mem::take(&mut self.away));
        let (cause, used_up) = (std::mem::take(&mut self.cause), std::mem::take(&mut self.used_up));
        let tiles = std::mem::take(&mut self.tiles).into_iter();
        let tiles = Vec::from_iter(tiles.filter_map(|(key, before)| TileStep::new(world, key, before)));
        let now = |id| world.table().get(id).or_else(|| away.get(&id));
        let then = |id| before.get(&id).map_or_else(|| now(id), Option::as_ref);
        let differs = |id: &EntityId| match (then(*id), now(*id)) {
            (Some(then), Some(now)) => has_moved(world, then, now) || has_other_state(then, now),
            (then, now) => then.is_some() || now.is_some(),
        };
        let ids = Vec::from_iter(before.keys().copied().filter(differs));
        // Most steps change one thing where it stands, which ties nothing to anything.
        let stands = |(then, now): (&Arc<Entity>, &Arc<Entity>)| {
            !has_moved(world, then, now) && count_of(world, then) == count_of(world, now)
        };
        if ids.is_empty() || ids.len() == 1 && tiles.is_empty() && then(ids[0]).zip(now(ids[0])).is_some_and(stands) {
            return;
        }
        let mut changes = Vec::new();
        for id in ids {
            let mut before = then(id).map(|entity| Version::new(world, entity, |id| then(id).map(Arc::as_ref)));
            let mut after = now(id).map(|entity| Version::new(world, entity, |id| now(id).map(Arc::as_ref)));
            if matches!(cause, Cause::Departure | Cause::Arrival { .. }) {
                before.iter_mut().chain(&mut after).for_each(|each| each.serials = serials_of(world, &each.entity));
            }
            changes.push(Change { id, before, after });
        }
        let number = if self.last.tick == world.tick() { self.last.number + 1 } else { 1 };
        self.last = StepId { tick: world.tick(), number, is_wear: false };
        self.push(Entry::Step(Step { id: self.last, cause, changes, tiles, used_up }));
    }
}

#[inline]
pub(crate) fn open(world: &mut World) {
    if let Some(watch) = &mut world.store.watch {
        watch.depth += 1;
    }
}

#[inline]
pub(crate) fn close(world: &mut World) {
    super::stacks::settle(world);
    super::visits::end(world);
    if let Some(mut watch) = world.store.watch.take() {
        watch.depth -= 1;
        if watch.depth == 0 {
            watch.close(world);
        }
        world.store.watch = Some(watch);
    }
}
