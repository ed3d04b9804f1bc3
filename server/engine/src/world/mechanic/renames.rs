//! Knowing a mod under a new name, so that it goes on and does not start again.
//!
//! A mod's state is kept under the names that it registers, not under its own. So a new mod is one that the world has
//! lost if it registers most of what that one did, or has the very same code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::component::Definition;
use super::{Mechanic, Registry};
use crate::save;
use crate::state::Installed;
use crate::world::{World, index};

/// Moves what the world keeps of each renamed mod to its new name. Gives the old names by the new.
pub(super) fn follow(world: &mut World, earlier: Option<&Registry>) -> BTreeMap<String, String> {
    let (registry, mut old_names) = (Arc::clone(&world.registry), BTreeMap::new());
    if world.source().is_first_revision() {
        return old_names;
    }
    // A world from before these were kept may meet a rename at its first reload.
    for (name, marks) in earlier.map(marks_of_mods).unwrap_or_default() {
        if let Some(installed) = world.store.state_mut().mechanics.get_mut(name) {
            (installed.code, installed.registered) = marks;
        }
    }
    for (name, (code, registered)) in marks_of_mods(&registry) {
        let all = &mut world.store.state_mut().mechanics;
        let lost = all.iter().filter(|(old, _)| !all.contains_key(name) && registry.listed(old).is_none());
        let likest = lost.filter_map(|(old, installed)| Some((likeness(installed, code, &registered)?, old))).max();
        let old_name = likest.map(|(_, old)| old.clone());
        let mut kept = all.remove(old_name.as_deref().unwrap_or(name)).unwrap_or_default();
        kept.former_names.retain(|former| former != name);
        kept.former_names.extend(old_name.clone());
        all.insert(name.to_owned(), Installed { code, registered, ..kept });
        old_names.extend(old_name.map(|old| (name.to_owned(), old)));
    }
    if !old_names.is_empty() {
        // One that was switched off stays so.
        index::take_content(world);
    }
    old_names
}

/// Before a rollback, marks each mod of the past as what it has become. It may have been rewritten since its rename.
pub(crate) fn recall(past: &mut World, present: &World) {
    for now in present.state().mechanics.values() {
        for former in &now.former_names {
            if let Some(then) = past.store.state_mut().mechanics.get_mut(former) {
                (then.code, then.registered) = (now.code, now.registered.clone());
            }
        }
    }
}

/// Greater for a better match, and `None` for another mod.
fn likeness(lost: &Installed, code: u64, registered: &[String]) -> Option<(bool, usize)> {
    let is_same_code = code != 0 && code == lost.code;
    let shared = lost.registered.iter().filter(|name| registered.binary_search(name).is_ok()).count();
    (is_same_code || shared * 2 > lost.registered.len()).then_some((is_same_code, shared))
}

/// Each mod's name, with the hash of its code and what it registers.
fn marks_of_mods(registry: &Registry) -> Vec<(&str, (u64, Vec<String>))> {
    let mut marks = Vec::new();
    for each in registry.catalog.mods() {
        let Some(place) = registry.listed(each.name()) else { continue };
        marks.push((each.name(), (hash_of(each.code()), registered_by(&registry.mechanics[place]))));
    }
    marks
}

fn hash_of<'a>(files: impl Iterator<Item = &'a str>) -> u64 {
    let code = String::from_iter(files);
    if code.is_empty() { 0 } else { save::hash(code.as_bytes()) }
}

/// Sorted.
fn registered_by(mechanic: &Mechanic) -> Vec<String> {
    let mut names = BTreeSet::new();
    for component in mechanic.components.iter().cloned().flat_map(Definition::new) {
        names.insert(format!("component {}", component.name));
        names.extend(component.fields.iter().map(|field| format!("field {}.{}", component.name, field.name)));
    }
    let (actions, commands) = (mechanic.actions.iter(), mechanic.commands.iter());
    let hooks = actions.map(|(_, hook)| hook).chain(commands.map(|(_, hook)| hook)).chain(&mechanic.timers);
    names.extend(hooks.map(|hook| format!("{} {}", hook.role, hook.name)));
    Vec::from_iter(names)
}
