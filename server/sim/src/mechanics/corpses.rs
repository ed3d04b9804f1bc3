//! The corpse manager, which keeps the corpses that some persist source wants and lets the rest erode.
//!
//! It has no `describe`, so clients learn nothing of its list, its sources or its countdown.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::{EntityId, RemovalCause};
use serde::Serialize;

use super::{Part, Timer};
use crate::content::Prefab;
use crate::door::Registry;
use crate::limits::SOURCES_MAX;
use crate::save::saved;
use crate::text::{check_name, quoted};
use crate::{Callback, Entity, World};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CorpseManager {
    /// Each persist source's rule, by key.
    pub(crate) sources: BTreeMap<String, Callback>,
    countdown_ticks: u64,
    /// The keys of mechanics' sources that have been removed. The others count without being listed.
    withdrawn: Vec<String>,
}

saved!(CorpseManager { 1: sources, 2: countdown_ticks, 3: withdrawn });

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Corpse {
    /// The keys of the sources that hold it, sorted.
    pub(crate) sources: Vec<String>,
    /// The world time of its creation.
    since: u64,
}

saved!(Corpse { 1: sources, 2: since });

impl Part for Corpse {
    fn create(prefab: &Prefab, world: &World) -> Option<Self> {
        prefab.corpse_of.is_some().then(|| Self { sources: Vec::new(), since: world.time() })
    }
}

pub(crate) fn prefab_name(creature: &str) -> String {
    format!("{creature}corpse")
}

impl World {
    /// The corpses, in order of creation.
    pub fn corpses(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.index.corpses.iter().map(|id| self.entity(*id).expect("the index lists only what is in the world"))
    }

    /// Whether there is any corpse.
    pub fn has_corpses(&self) -> bool {
        !self.index.corpses.is_empty()
    }

    /// How many corpses the manager keeps.
    pub fn corpse_limit(&self) -> usize {
        self.rules().corpses.limit.0 as usize
    }

    /// Whether there are so many corpses that a death leaves no more.
    pub fn is_corpse_limit_reached(&self) -> bool {
        self.index.corpses.len() >= self.corpse_limit()
    }

    /// Whether the creature would leave a corpse if it died now.
    pub fn would_retain(&self, creature: &Entity) -> bool {
        let wants = |key| self.rule_wants(key, creature).unwrap_or_else(|| self.peek_persist_source(key, creature.id));
        !self.is_corpse_limit_reached() && self.persist_sources().any(wants)
    }

    /// The manager's debug string.
    pub fn corpse_summary(&self) -> String {
        format!("Persisting {} corpses", self.index.corpses.len())
    }

    /// The keys of the persist sources, sorted.
    pub fn persist_sources(&self) -> impl Iterator<Item = &str> {
        let manager = &self.state.corpse_manager;
        let of_mechanics = self.registry.persist_sources.keys().map(|key| &**key);
        let of_mechanics = of_mechanics.filter(|key| !manager.withdrawn.iter().any(|withdrawn| withdrawn == key));
        BTreeSet::from_iter(manager.sources.keys().map(String::as_str).chain(of_mechanics)).into_iter()
    }

    /// The name of the creature that the entity is, or is the corpse of.
    pub fn creature_kind<'a>(&'a self, entity: &Entity) -> &'a str {
        self.prefab(entity).corpse_of.as_deref().unwrap_or_else(|| self.prefab_name(entity))
    }

    /// What the source says, unless it is a mechanic's.
    fn rule_wants(&self, key: &str, entity: &Entity) -> Option<bool> {
        let rule = self.state.corpse_manager.sources.get(key)?;
        Some(self.callbacks.persist_rules.get(&rule.key).is_some_and(|wants| wants(self, entity, &rule.parameters)))
    }
}

fn wants(world: &mut World, key: &str, id: EntityId) -> bool {
    world
        .entity(id)
        .and_then(|entity| world.rule_wants(key, entity))
        .unwrap_or_else(|| world.call_persist_source(key, id))
}

/// As [`World::would_retain`], by calls that count as the tick's.
pub(crate) fn is_wanted(world: &mut World, id: EntityId) -> bool {
    let keys = Vec::from_iter(world.persist_sources().map(str::to_owned));
    !world.is_corpse_limit_reached() && keys.iter().any(|key| wants(world, key, id))
}

/// The persist rule `kinds`.
pub(crate) fn is_of_kinds(world: &World, entity: &Entity, kinds: &[String]) -> bool {
    kinds.iter().any(|kind| kind == world.creature_kind(entity))
}

/// The persist rule `fresh-kinds`, whose first parameter is the age in ticks at which a corpse is let go.
pub(crate) fn is_fresh_and_of_kinds(world: &World, entity: &Entity, parameters: &[String]) -> bool {
    let Some((ticks, kinds)) = parameters.split_first() else { return false };
    let age = entity.parts.corpse.as_ref().map_or(0, |corpse| world.time().saturating_sub(corpse.since));
    ticks.parse().is_ok_and(|ticks: u64| age < ticks) && is_of_kinds(world, entity, kinds)
}

pub(crate) fn add_source(world: &mut World, key: &str, rule: &Callback) -> Result<(), String> {
    check_name(key)?;
    if !world.callbacks.persist_rules.contains_key(&rule.key) {
        return Err(format!("no persist rule {} is registered", quoted(&rule.key)));
    }
    for kind in rule.named_kinds() {
        if !world.content.prefab(kind).ok_or_else(|| world.content.no_such_prefab(kind))?.is_creature() {
            return Err(format!("{} is not a creature", quoted(kind)));
        }
    }
    let sources = &mut world.corpse_manager_mut().sources;
    if sources.len() >= SOURCES_MAX && !sources.contains_key(key) {
        return Err(format!("a world can have at most {SOURCES_MAX} persist sources"));
    }
    sources.insert(key.to_owned(), rule.clone());
    Ok(())
}

pub(crate) fn remove_source(world: &mut World, key: &str) {
    if !world.persist_sources().any(|known| known == key) {
        return;
    }
    let is_a_mechanics = world.registry.persist_sources.contains_key(key);
    let manager = world.corpse_manager_mut();
    manager.sources.remove(key);
    manager.withdrawn.retain(|withdrawn| withdrawn != key);
    manager.withdrawn.extend(is_a_mechanics.then(|| key.to_owned()));
    release_all_from(world, key);
}

pub(crate) fn restore_source(world: &mut World, key: &str) -> Result<(), String> {
    world
        .registry
        .persist_sources
        .get(key)
        .ok_or_else(|| format!("no persist source {} is registered", quoted(key)))?;
    world.corpse_manager_mut().withdrawn.retain(|withdrawn| withdrawn != key);
    Ok(())
}

/// A reload has taken away what `earlier` had registered.
pub(crate) fn release_from_lost_sources(world: &mut World, earlier: &Registry) {
    for key in earlier.persist_sources.keys() {
        if !world.persist_sources().any(|known| known == &**key) {
            release_all_from(world, key);
        }
    }
}

fn release_all_from(world: &mut World, key: &str) {
    for id in world.index.corpses.clone() {
        if let Some(corpse) = world.part_mut::<Corpse>(id) {
            corpse.sources.retain(|held| held != key);
        }
        release(world, id);
    }
}

/// Removes a creature that has died, and gives its corpse if it leaves one.
pub(crate) fn bury(world: &mut World, id: EntityId) -> Option<EntityId> {
    let is_wanted = is_wanted(world, id);
    let creature = world.entity(id)?;
    let corpse = world.prefab_named(&prefab_name(world.prefab_name(creature))).filter(|_| is_wanted);
    let (position, label) = (creature.position, creature.label.as_ref().map(|label| format!("{label}.corpse")));
    world.remove(id, RemovalCause::Died);
    let corpse = world.spawn_with(corpse?, position, |corpse| corpse.label = label);
    world.record("corpse", None, corpse, |world| world.noun(corpse).to_owned());
    Some(corpse)
}

/// Step 4 of a tick.
pub(crate) fn manage(world: &mut World) {
    if world.state.corpse_manager.sources.is_empty() && world.persist_sources().next().is_none() {
        return;
    }
    let (rules, manager) = (world.content.rules().corpses, &mut world.state.corpse_manager);
    if manager.countdown_ticks > 0 {
        manager.countdown_ticks -= 1;
        return;
    }
    manager.countdown_ticks =
        rules.check_seconds.ticks_plus_random(rules.check_spread_seconds, &mut world.state.random);
    check(world);
}

fn check(world: &mut World) {
    let keys = Vec::from_iter(world.persist_sources().map(str::to_owned));
    for (place, id) in world.index.corpses.clone().into_iter().enumerate() {
        let is_kept = place < world.corpse_limit();
        let sources: Vec<String> = keys.iter().filter(|key| is_kept && wants(world, key, id)).cloned().collect();
        if sources.len() < keys.len() {
            release(world, id);
        }
        if let Some(corpse) = world.part_mut::<Corpse>(id) {
            corpse.sources = sources;
        }
    }
}

fn release(world: &mut World, id: EntityId) {
    world.restart_timer(id, Timer::CorpseReleased, 1);
}

pub(super) fn erode_unless_held(world: &mut World, id: EntityId) {
    if world.part::<Corpse>(id).is_some_and(|corpse| corpse.sources.is_empty()) {
        world.set_tag(id, "eroding", true);
        world.ensure_timer(id, Timer::CorpseEroded, world.rules().corpses.erode_seconds.ticks());
    }
}

pub(super) fn finish_eroding(world: &mut World, id: EntityId) {
    world.remove(id, RemovalCause::Eroded);
}
