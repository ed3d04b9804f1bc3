//! Making room in the tables of prefabs' and tags' names, by sweeping out those that nothing uses.

use std::collections::BTreeSet;
use std::sync::Arc;

use coldflame_protocol::{PrefabId, TagId};

use super::{World, index};
use crate::content::Catalog;
use crate::limits::{CONTENT_NAMES_MAX, NAMES_MAX};
use crate::state::{Entity, Names};

/// The tables of prefabs and of tags, without the names that nothing uses.
pub(crate) struct Swept(Names, Names);

/// Checks that the content's names fit, and gives the sweep that it takes, if any.
pub(crate) fn room_for(world: &World, content: &Catalog) -> Result<Option<Swept>, String> {
    let fits = |prefabs: &Names, tags: &Names, limit| {
        prefabs.has_room_for(content.prefab_names(), limit) && tags.has_room_for(content.tags(), limit)
    };
    if fits(&world.state().prefab_names, &world.state().tag_names, NAMES_MAX) {
        return Ok(None);
    }
    check_size(content)?;
    let swept = Some(names_in_use(world, content)).filter(|swept| fits(&swept.0, &swept.1, CONTENT_NAMES_MAX));
    swept.map(Some).ok_or_else(too_many)
}

pub(crate) fn check_size(content: &Catalog) -> Result<(), String> {
    if content.prefab_names().count().max(content.tags().len()) <= NAMES_MAX { Ok(()) } else { Err(too_many()) }
}

fn too_many() -> String {
    format!("a world can know at most {NAMES_MAX} prefabs, and as many tags")
}

/// Makes room for one more tag, if need be by a sweep. That visits the whole world, so no mechanic's call gets one.
pub(crate) fn make_room_for_tag(world: &mut World, tag: &str) -> Result<(), String> {
    if !world.state().tag_names.has_room_for([tag], NAMES_MAX) {
        let swept = (!world.store.is_undoable()).then(|| names_in_use(world, world.catalog()));
        let swept = swept.filter(|swept| swept.1.has_room_for([tag], NAMES_MAX));
        sweep(world, swept.ok_or_else(|| format!("a world can know at most {NAMES_MAX} tags"))?);
    }
    Ok(())
}

fn names_in_use(world: &World, content: &Catalog) -> Swept {
    let (mut prefabs, mut tags) = (BTreeSet::new(), BTreeSet::new());
    let just_removed = world.outputs.removed.iter().map(|removal| &removal.entity);
    for entity in world.table().iter().chain(world.state().away()).chain(just_removed) {
        prefabs.insert(entity.prefab.0);
        tags.extend(entity.tags.iter().map(|tag| tag.0));
    }
    let state = world.state();
    Swept(state.prefab_names.keeping(prefabs, content.prefab_names()), state.tag_names.keeping(tags, content.tags()))
}

/// Numbers every entity's prefab and tags anew. It visits the whole world, but only once in thousands of names.
pub(crate) fn sweep(world: &mut World, Swept(prefabs, tags): Swept) {
    let renumbering = |old: &Names, new: &Names| -> Vec<u16> {
        old.all().iter().map(|name| new.number(name).unwrap_or_default()).collect()
    };
    let (state, old) = (world.state(), world.table().clone());
    let (new_prefab, new_tag) = (renumbering(&state.prefab_names, &prefabs), renumbering(&state.tag_names, &tags));
    let renumbered = |entity: &Arc<Entity>| {
        let prefab = PrefabId(new_prefab[usize::from(entity.prefab.0)]);
        let tags = entity.tags.iter().map(|tag| TagId(new_tag[usize::from(tag.0)])).collect();
        Arc::new(Entity { prefab, tags, ..Entity::clone(entity) })
    };
    old.iter().for_each(|entity| world.store.insert(renumbered(entity)));
    for removal in &mut world.outputs.removed {
        removal.entity = renumbered(&removal.entity);
    }
    let state = world.store.state_mut();
    state.absent = state.absent.iter().map(|(name, entity)| (name.clone(), renumbered(entity))).collect();
    let held = state.held_by_absent.iter();
    state.held_by_absent = held.map(|(name, all)| (name.clone(), Vec::from_iter(all.iter().map(renumbered)))).collect();
    (state.prefab_names, state.tag_names, state.sweeps) = (prefabs, tags, state.sweeps + 1);
    index::rebuild(world);
    world.rewound = true;
}
