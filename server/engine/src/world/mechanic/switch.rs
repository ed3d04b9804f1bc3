//! Switching a mechanic or a mod off and on, which only its operator does.

use coldflame_protocol::TICKS_PER_SECOND;

use super::lifecycle::installed;
use crate::text::{quoted, suggestion};
use crate::world::{World, index, timers};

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
