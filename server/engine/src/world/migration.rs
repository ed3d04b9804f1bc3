//! Brings a mechanic's state up to its version: that of the whole world at once, and that of travellers as they come.
//!
//! What is in a world is of the version that the world last knew, unless it has a *stamp* that says otherwise. All that
//! travels is stamped, and loses the stamp once it agrees with the world.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use coldflame_protocol::{EntityId, RemovalCause};

use super::mechanic::{Mechanic, lifecycle};
use super::store::Savepoint;
use super::{World, holding, players, stacks};
use crate::state::{Entity, Records};

/// A component with a version for each mechanic. No mechanic registers it, and every release carries it along.
const STAMPS: &str = "(versions)";

/// What searches and lists find.
#[derive(Debug, Default)]
pub(crate) enum Focus {
    #[default]
    All,
    /// These, and those made after `last_id`.
    Only {
        ids: BTreeSet<EntityId>,
        last_id: u64,
    },
    AllBut(BTreeSet<EntityId>),
}

impl Focus {
    #[inline]
    pub(super) fn includes(&self, id: EntityId) -> bool {
        match self {
            Self::All => true,
            Self::Only { ids, last_id } => id.0 > *last_id || ids.contains(&id),
            Self::AllBut(ids) => !ids.contains(&id),
        }
    }
}

impl Mechanic {
    /// Whether a new version of it changes the state of an earlier one.
    pub(crate) fn migrates(&self) -> bool {
        self.listeners.iter().any(|hook| &*hook.name == "migrate")
    }
}

/// For an entity that is about to leave the world.
pub(crate) fn stamp(world: &World, entity: &mut Entity) {
    for (mechanic, installed) in &world.state().mechanics {
        if !installed.version.is_empty() && stamp_of(world, entity, mechanic).is_none() {
            entity.write_field(STAMPS, mechanic, installed.version.as_str().into());
        }
    }
}

/// One under the mechanic's present name counts before one under a former name.
fn stamp_of<'a>(world: &World, entity: &'a Entity, mechanic: &str) -> Option<&'a str> {
    let stamps = &entity.components.named(STAMPS)?.fields;
    let former = || stamps.iter().find(|stamp| present_name(world, &stamp.name) == mechanic).map(|stamp| &stamp.value);
    entity.written(STAMPS, mechanic).or_else(former)?.as_text()
}

/// What the mechanic of a stamp is called now.
pub(super) fn present_name<'a>(world: &'a World, stamped: &'a str) -> &'a str {
    let all = &world.state().mechanics;
    let renamed = all.iter().find(|(_, each)| each.former_names.iter().any(|name| name == stamped));
    renamed.filter(|_| !all.contains_key(stamped)).map_or(stamped, |(name, _)| name)
}

fn remove_stamp(world: &mut World, id: EntityId, mechanic: &str) {
    let Some(mut stamps) = world.entity(id).and_then(|entity| entity.components.named(STAMPS)).cloned() else { return };
    stamps.fields.retain(|stamp| present_name(world, &stamp.name) != mechanic);
    world.replace_component(id, &STAMPS.into(), Some(stamps).filter(|stamps| !stamps.fields.is_empty()));
}

/// The entities in the world that have any stamp.
pub(crate) fn stamped(world: &World) -> Vec<EntityId> {
    world.index.by_name.get(STAMPS).into_iter().flatten().copied().collect()
}

/// Has the mechanic at that place migrate the world, with every absent character in it for the while.
pub(crate) fn migrate_world(world: &mut World, place: usize, earlier: &str) {
    if !world.registry.mechanics[place].migrates() {
        return;
    }
    let names = Vec::from_iter(world.state().absent.keys().cloned());
    let absent = Vec::from_iter(names.into_iter().filter_map(|name| Some((players::unpack(world, &name)?, name))));
    let mechanic = world.registry.mechanics[place].name.clone();
    let others = stamped(world).into_iter().filter_map(|id| world.table().get(id).cloned());
    let others = Vec::from_iter(others.filter(|entity| stamp_of(world, entity, &mechanic).is_some()));

    world.store.focus = Focus::AllBut(others.iter().map(|entity| entity.id).collect());
    lifecycle::tell(world, place, "migrate", EntityId::WORLD, &[earlier.into()]);
    world.store.focus = Focus::All;
    // They can still have been reached through what holds them.
    for before in others {
        let Some(after) = world.table().get(before.id).cloned() else { continue };
        for name in after.components.named.iter().chain(&before.components.named).map(|own| &own.name) {
            world.replace_component(before.id, name, before.components.named(name).cloned());
        }
    }
    catch_up_with(world, &stamped(world), |name| name == mechanic);
    for (id, name) in absent {
        players::pack_unseen(world, name, id);
    }
}

/// Migrates those of the entities that are behind the world. One that is ahead of it, or whose migration fails, keeps
/// its stamp for another time.
pub(crate) fn catch_up(world: &mut World, ids: &[EntityId]) {
    catch_up_with(world, ids, |_| true);
}

fn catch_up_with(world: &mut World, ids: &[EntityId], is_meant: impl Fn(&str) -> bool) {
    if world.source().is_first_revision() {
        return;
    }
    let mut groups = BTreeMap::<(String, String), BTreeSet<EntityId>>::new();
    for entity in ids.iter().filter_map(|id| world.entity(*id)) {
        for stamp in entity.components.named(STAMPS).into_iter().flat_map(|stamps| &stamps.fields) {
            let mechanic = present_name(world, &stamp.name);
            let version = stamp_of(world, entity, mechanic).unwrap_or_default();
            groups.entry((mechanic.to_owned(), version.to_owned())).or_default().insert(entity.id);
        }
    }
    // In the order that they load, as one mod's migration can count on that of another which it needs.
    let mut groups = Vec::from_iter(groups.into_iter().filter(|((mechanic, _), _)| is_meant(mechanic)));
    groups.sort_by_key(|((mechanic, _), _)| world.registry.listed(mechanic));
    for ((mechanic, version), ids) in groups {
        let Some(current) = world.state().mechanics.get(&mechanic).map(|known| known.version.clone()) else {
            continue;
        };
        let place = world.registry.listed(&mechanic).filter(|place| world.index.is_on[*place]);
        let is_behind = precedence(&version) < precedence(&current);
        if version == current || is_behind && place.is_some_and(|place| migrate_only(world, place, &version, &ids)) {
            ids.into_iter().for_each(|id| remove_stamp(world, id, &mechanic));
        }
    }
}

/// What orders versions: 1.9, 1.10-rc.1, 1.10.
fn precedence(version: &str) -> impl Ord {
    let (release, preview) = version.split_once('-').unwrap_or((version, ""));
    let [release, preview_parts] =
        [release, preview].map(|text| Vec::from_iter(text.split('.').map(|part| (part.len(), part))));
    (release, preview.is_empty(), preview_parts)
}

/// A migration is written for a whole world, and the rest of this one has had it. So it is run and undone, and then what
/// it did to these entities is put back. Says whether it succeeded.
fn migrate_only(world: &mut World, place: usize, earlier: &str, ids: &BTreeSet<EntityId>) -> bool {
    let (last_id, watch) = (world.last_id(), world.store.watch.take());
    let (stores_before, savepoint) = (world.state().stores.clone(), Savepoint::begin(world));
    world.store.focus = Focus::Only { ids: ids.clone(), last_id };
    let has_succeeded = lifecycle::tell(world, place, "migrate", EntityId::WORLD, &[earlier.into()]);
    world.store.focus = Focus::All;

    let is_given = |id: &EntityId| holding::with_holders(world, *id).any(|holder| ids.contains(&holder.id));
    let given = (last_id + 1..=world.last_id()).map(EntityId).filter(is_given);
    let migrated = Vec::from_iter(ids.iter().copied().chain(given).map(|id| (id, world.table().get(id).cloned())));
    let (stores_after, counters) = (world.state().stores.clone(), world.store.counters);
    savepoint.undo(world);
    world.store.watch = watch;
    if !has_succeeded {
        return false;
    }

    world.store.counters = counters;
    for (id, entity) in &migrated {
        replace(world, *id, entity.clone());
    }
    migrated.iter().for_each(|(id, _)| holding::mend_holding(world, *id));
    let characters = ids.iter().filter_map(|id| world.entity(*id));
    let owners = characters.filter_map(|entity| Some([entity.player_name()?.to_owned(), entity.account_id()?]));
    let (owners, empty) = (Vec::from_iter(owners.flatten()), Records::default());
    for store in BTreeSet::from_iter(stores_before.keys().chain(stores_after.keys())) {
        let [before, after] = [&stores_before, &stores_after].map(|stores| stores.get(store).unwrap_or(&empty));
        keep_records(world, store, before, after, &owners);
    }
    true
}

fn replace(world: &mut World, id: EntityId, migrated: Option<Arc<Entity>>) {
    stacks::note(world, id, false);
    let before = if migrated.is_some() { world.withdraw(id) } else { world.take_out(id, RemovalCause::Removed) };
    if let Some(before) = before.as_ref().filter(|it| migrated.as_ref().and_then(|it| it.holder()) != it.holder()) {
        holding::let_go_of(world, before);
    }
    if let Some(migrated) = migrated {
        world.insert(migrated);
        if before.is_none() {
            stacks::note(world, id, true);
        }
    }
}

/// Writes again the records that are new, or whose keys name one of the owners.
fn keep_records(world: &mut World, store: &str, before: &Records, after: &Records, owners: &[String]) {
    for (key, value) in after.changes_since(before) {
        let is_owned = [key].into_iter().chain(key.split(':')).any(|part| owners.iter().any(|owner| owner == part));
        if is_owned || before.get(key).is_none() {
            world.store.replace_record(store, key.into(), value);
        }
    }
}
