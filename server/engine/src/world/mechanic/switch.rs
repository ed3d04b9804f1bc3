//! Switching a mod off and on, which only its operator does, and a built-in rule, which its preset does.

use std::sync::Arc;

use coldflame_protocol::{EntityId, TICKS_PER_SECOND};

use super::lifecycle::installed;
use super::{Listing, Moment};
use crate::text::{quoted, suggestion};
use crate::world::{World, index, motion, timers};

/// Under content of the first revision a mechanic was switched off at this many faults, of which one was forgiven
/// each second. Its journals replay only that way.
const FAULTS_MAX: u64 = 100;

pub(crate) fn switch(world: &mut World, name: &str, on: bool) -> Result<(), String> {
    if world.registry.listed(name).is_none() {
        let known = Vec::from_iter(world.mechanics().map(|status| status.name));
        return Err(format!("there is no mod {}{}", quoted(name), suggestion(name, known.iter().map(String::as_str))));
    }
    let installed = installed(world, name);
    (installed.is_off, installed.forgiven_at) = (!on, 0);
    index::take_content(world);
    // Its windows go and come with it.
    world.touched.extend(world.index.players.values().chain([&EntityId::WORLD]));
    Ok(())
}

/// New content may have mended whatever failed.
pub(crate) fn give_another_chance(world: &mut World) {
    let is_first_revision = world.source().is_first_revision();
    for name in Vec::from_iter(world.state().mechanics.keys().cloned()) {
        let installed = installed(world, &name);
        installed.is_off &= installed.forgiven_at == 0 && !is_first_revision;
        installed.forgiven_at = 0;
    }
    index::take_content(world);
    timers::retry_now(world);
}

/// Tells each built-in rule that the content in force has switched on or off.
pub(super) fn tell_rules(world: &mut World) {
    let registry = Arc::clone(&world.registry);
    for (place, mechanic) in registry.mechanics.iter().enumerate().filter(|(_, each)| each.listing == Listing::Optional)
    {
        let is_on = world.index.is_on[place];
        if is_on != world.state().terrain().left_out.contains(&mechanic.name) {
            continue;
        }
        let left_out = &mut world.store.state_mut().terrain_mut().left_out;
        left_out.retain(|name| *name != mechanic.name);
        left_out.extend((!is_on).then(|| mechanic.name.clone()));
        let moment = if is_on { Moment::Reloaded { earlier: None, earlier_hooks: &[] } } else { Moment::SwitchedOff };
        for rule in &mechanic.typed.rules {
            rule.react(world, EntityId::WORLD, moment);
        }
        // Nothing would end a walk that the rule has begun.
        for component in mechanic.typed.components.iter().filter(|_| !is_on) {
            for id in world.index.by_number.get(&component.number).cloned().unwrap_or_default() {
                if world.entity(id).is_some_and(|entity| entity.heading().is_some() && !entity.is_player()) {
                    motion::steer(world, id, None);
                }
            }
        }
    }
}

pub(super) fn count_fault_of_first_revision(world: &mut World, name: &str) {
    if !world.source().is_first_revision() || world.registry.listed(name).is_none() {
        return;
    }
    let (now, second) = (world.tick(), u64::from(TICKS_PER_SECOND));
    let installed = installed(world, name);
    installed.forgiven_at = installed.forgiven_at.max(now).saturating_add(second);
    if installed.forgiven_at - now > FAULTS_MAX * second && !installed.is_off {
        installed.is_off = true;
        index::take_content(world);
    }
}
