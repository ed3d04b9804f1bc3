//! A switch with a cooldown, for any machine. It keeps the tags `turnedon`, `enabled` and `cooldown` true.

use coldflame_protocol::{EntityId, Refusal};
use serde::Serialize;

use super::{Part, Timer};
use crate::World;
use crate::content::Prefab;
use crate::save::saved;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Switch {
    pub(crate) on: bool,
    /// Players cannot use it; the world still can.
    disabled: bool,
}

saved!(Switch { 1: on, 2: disabled });

impl Part for Switch {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.torch.is_some().then(Self::default)
    }

    fn on_spawn(world: &mut World, id: EntityId) {
        set_enabled(world, id, true);
    }
}

pub(crate) fn is_on(world: &World, id: EntityId) -> bool {
    world.part::<Switch>(id).is_some_and(|switch| switch.on)
}

pub(crate) fn set(world: &mut World, id: EntityId, on: bool) {
    if let Some(switch) = world.part_mut::<Switch>(id) {
        switch.on = on;
        world.set_tag(id, "turnedon", on);
    }
}

pub(crate) fn set_enabled(world: &mut World, id: EntityId, enabled: bool) {
    if let Some(switch) = world.part_mut::<Switch>(id) {
        switch.disabled = !enabled;
        world.set_tag(id, "enabled", enabled);
    }
}

pub(crate) fn restart_cooldown(world: &mut World, id: EntityId, ticks: u64) {
    world.restart_timer(id, Timer::Cooldown, ticks);
    world.set_tag(id, "cooldown", true);
}

pub(crate) fn end_cooldown(world: &mut World, id: EntityId) {
    world.cancel_timer(id, Timer::Cooldown);
    world.set_tag(id, "cooldown", false);
}

/// Whether the player may use the switch now.
pub(crate) fn check_use(world: &World, id: EntityId, player: EntityId) -> Result<(), Refusal> {
    let switch = world.part::<Switch>(id).ok_or(Refusal::WrongKind)?;
    super::players::check_reach(world, player, id, world.rules().players.reach.get())?;
    if switch.disabled {
        return Err(Refusal::Broken);
    }
    if world.timer_ticks_left(id, Timer::Cooldown).is_some() { Err(Refusal::Cooldown) } else { Ok(()) }
}
