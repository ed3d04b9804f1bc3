//! A mechanic's life in a world: being on, starting and migrating.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Value};

use super::{Listing, Occasion, Registry, Typed, calls, renames};
use crate::command::{Command, Grammar, Line};
use crate::state::{Entity, Installed};
use crate::world::{World, migration};

/// Finds which mechanics are on, and gives the keys of content that belong to the others.
pub(crate) fn activate(world: &mut World) -> Vec<&'static str> {
    let registry = Arc::clone(&world.registry);
    let is_picked = |name: &String| match registry.catalog.preset(world.preset()) {
        Some(preset) => preset.mechanics.as_ref().is_none_or(|all| all.iter().any(|picked| picked.get_ref() == name)),
        None => !world.state().terrain().left_out.contains(name),
    };
    let is_on = Vec::from_iter(registry.mechanics.iter().map(|mechanic| match mechanic.listing {
        Listing::Listed => !world.state().mechanics.get(&mechanic.name).is_some_and(|installed| installed.is_off),
        Listing::Optional => is_picked(&mechanic.name),
        Listing::Unlisted => true,
    }));
    let those = |wanted: bool| {
        registry.mechanics.iter().zip(&is_on).filter(move |(_, is_on)| **is_on == wanted).map(|(each, _)| &each.typed)
    };
    let (active, unused_keys) = (Typed::merged(those(true)), those(false).flat_map(|typed| &typed.schema.keys));
    let unused_keys = unused_keys.map(|key| key.name).collect();
    // A mod's command that has the word of a rule's is still there for `run`.
    let added = registry.commands.iter().filter(|(name, _)| active.lines.iter().all(|line| line.word != ***name));
    let added = added.map(|(name, (help, _))| {
        let (word, name) = (name.to_string().into(), name.to_string());
        let parse =
            move |words: &mut crate::text::Words<'_>| Ok(Command::Run { name: name.clone(), rest: words.verbatim() });
        Line { word, rest: "", help: help.clone().into(), parse: Arc::new(parse) }
    });
    world.index.grammar = Grammar(active.lines.iter().cloned().chain(added).collect());
    (world.index.active, world.index.is_on) = (Arc::new(active), is_on);
    unused_keys
}

pub(super) fn installed<'a>(world: &'a mut World, name: &str) -> &'a mut Installed {
    world.store.state_mut().mechanics.entry(name.to_owned()).or_default()
}

/// Tells each mechanic that is new to the world, or has another version than it last had. One that is new, or that
/// `earlier` lacked, also hears of the players who are here already. Gives the first fault.
pub(crate) fn start(world: &mut World, earlier: Option<&Registry>) -> Option<String> {
    super::switch::tell_rules(world);
    let (registry, earlier_stops) = (Arc::clone(&world.registry), world.calls.stops.len());
    let old_names = renames::follow(world, earlier);
    for (place, mechanic) in registry.mechanics.iter().enumerate().filter(|(_, each)| !each.version.is_empty()) {
        let version = std::mem::replace(&mut installed(world, &mechanic.name).version, mechanic.version.clone());
        match &*version {
            "" => _ = tell(world, place, "start", EntityId::WORLD, &[]),
            same if same == mechanic.version => {}
            other if world.source().is_first_revision() => {
                tell(world, place, "migrate", EntityId::WORLD, &[other.into()]);
            }
            other => migration::migrate_world(world, place, other),
        }
        let name_before = old_names.get(&mechanic.name).unwrap_or(&mechanic.name);
        if version.is_empty() || earlier.is_some_and(|earlier| earlier.listed(name_before).is_none()) {
            for id in Vec::from_iter(world.players().map(Entity::id)) {
                tell(world, place, "join", id, &[]);
            }
        }
    }
    world.deliver_queued();
    let fault = world.calls.stops[earlier_stops..].iter().find_map(|stop| stop.fault.as_ref()).map(ToString::to_string);
    // One traveller whose migration fails is no reason to refuse new content.
    migration::catch_up(world, &migration::stamped(world));
    fault
}

/// Calls the listeners of the mechanic at that place alone, and says whether all succeeded.
pub(crate) fn tell(world: &mut World, place: usize, event: &str, id: EntityId, arguments: &[Value]) -> bool {
    let (registry, mut has_succeeded) = (Arc::clone(&world.registry), true);
    for hook in registry.listeners.get(event).into_iter().flatten().filter(|hook| hook.mechanic == place) {
        if world.applies(hook, id) {
            has_succeeded &= calls::call(world, hook, Occasion::Bulk, id, arguments).is_ok();
        }
    }
    has_succeeded
}
