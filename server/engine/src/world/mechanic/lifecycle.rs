//! A mechanic's life in a world: starting, migrating, and being switched off when it keeps failing.

use std::sync::Arc;
use std::time::Duration;

use coldflame_protocol::{EntityId, TICKS_PER_SECOND, Value};

use super::{Listing, Occasion, Registry, Typed, calls};
use crate::command::{Command, Grammar, Line};
use crate::limits::FAULTS_MAX;
use crate::state::{Entity, Installed};
use crate::text::{quoted, suggestion};
use crate::world::{World, index};

/// How a mechanic or mod is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MechanicStatus {
    /// Its name.
    pub name: String,
    /// Its version, or empty.
    pub version: String,
    /// Whether it is being called.
    pub is_on: bool,
    /// How often it has been called since this world was loaded.
    pub calls: u64,
    /// How many of those failed.
    pub faults: u64,
    /// How long they took, as far as it [says](super::Game::report_time).
    pub time: Duration,
}

pub(crate) fn statuses(world: &World) -> impl Iterator<Item = MechanicStatus> {
    let listed = world.registry.mechanics.iter().enumerate().filter(|(_, each)| each.listing == Listing::Listed);
    listed.map(|(place, mechanic)| {
        let usage = world.calls.usage.get(place).copied().unwrap_or_default();
        let (name, version, is_on) = (mechanic.name.clone(), mechanic.version.clone(), world.index.is_on[place]);
        MechanicStatus { name, version, is_on, calls: usage.calls, faults: usage.faults, time: usage.time }
    })
}

/// Finds which mechanics are on, and gives the keys of content that belong to the others.
pub(crate) fn activate(world: &mut World) -> Vec<&'static str> {
    let registry = Arc::clone(&world.registry);
    let picked = registry.catalog.preset(world.preset()).and_then(|preset| preset.mechanics.as_ref());
    let is_on = Vec::from_iter(registry.mechanics.iter().map(|mechanic| match mechanic.listing {
        Listing::Listed => !world.state().mechanics.get(&mechanic.name).is_some_and(|installed| installed.is_off),
        Listing::Optional => picked.is_none_or(|picked| picked.iter().any(|name| *name.get_ref() == mechanic.name)),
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

fn installed<'a>(world: &'a mut World, name: &str) -> &'a mut Installed {
    world.store.state_mut().mechanics.entry(name.to_owned()).or_default()
}

pub(crate) fn switch(world: &mut World, name: &str, on: bool) -> Result<(), String> {
    if world.registry.listed(name).is_none() {
        let known = Vec::from_iter(statuses(world).map(|status| status.name));
        return Err(format!("there is no mod {}{}", quoted(name), suggestion(name, known.iter().map(String::as_str))));
    }
    let installed = installed(world, name);
    (installed.is_off, installed.forgiven_at) = (!on, 0);
    index::take_content(world);
    Ok(())
}

/// New content may have mended them.
pub(crate) fn switch_all_on(world: &mut World) {
    for name in Vec::from_iter(world.state().mechanics.keys().cloned()) {
        let installed = installed(world, &name);
        (installed.is_off, installed.forgiven_at) = (false, 0);
    }
    index::take_content(world);
}

/// Says whether that switched it off.
pub(super) fn count_fault(world: &mut World, name: &str) -> bool {
    let Some(place) = world.registry.listed(name) else { return false };
    world.calls.usage_mut(place).faults += 1;
    let (now, second) = (world.tick(), u64::from(TICKS_PER_SECOND));
    let installed = installed(world, name);
    installed.forgiven_at = installed.forgiven_at.max(now).saturating_add(second);
    let is_one_too_many = installed.forgiven_at - now > FAULTS_MAX * second && !installed.is_off;
    if is_one_too_many {
        installed.is_off = true;
        index::take_content(world);
    }
    is_one_too_many
}

/// Tells each mechanic that is new to the world, or has another version than it last had. One that is new, or that
/// `earlier` lacked, also hears of the players who are here already. Gives the first fault.
pub(crate) fn start(world: &mut World, earlier: Option<&Registry>) -> Option<String> {
    let (registry, earlier_stops) = (Arc::clone(&world.registry), world.calls.stops.len());
    for (place, mechanic) in registry.mechanics.iter().enumerate().filter(|(_, each)| !each.version.is_empty()) {
        let tell = |world: &mut World, event, id, arguments: &[Value]| {
            for hook in registry.listeners.get(event).into_iter().flatten().filter(|hook| hook.mechanic == place) {
                if world.applies(hook, id) {
                    calls::call(world, hook, Occasion::Bulk, id, arguments).ok();
                }
            }
        };
        let version = std::mem::replace(&mut installed(world, &mechanic.name).version, mechanic.version.clone());
        match &*version {
            "" => tell(world, "start", EntityId::WORLD, &[]),
            other if other != mechanic.version => tell(world, "migrate", EntityId::WORLD, &[other.into()]),
            _ => {}
        }
        if version.is_empty() || earlier.is_some_and(|earlier| earlier.listed(&mechanic.name).is_none()) {
            for id in Vec::from_iter(world.players().map(Entity::id)) {
                tell(world, "join", id, &[]);
            }
        }
    }
    world.deliver_queued();
    world.calls.stops[earlier_stops..].iter().find_map(|stop| stop.fault.as_ref()).map(ToString::to_string)
}
