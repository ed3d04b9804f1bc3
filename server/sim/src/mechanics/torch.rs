//! The vault torch: a switch, a mode, a resting pose, a flame, and at most one pending step.

use coldflame_protocol::{Components, EntityId, Event, Pose, Refusal, TorchMode, component};
use serde::Serialize;

use super::switch::{self, Switch};
use super::{Part, Timer, flame};
use crate::content::{Prefab, Rules};
use crate::save::saved;
use crate::{Entity, TorchOrder, World};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Torch {
    pub(crate) mode: TorchMode,
    pose: Pose,
    /// The flame that is burning. One that has gone out is only a child.
    pub(crate) flame: Option<EntityId>,
}

saved!(Torch { 1: mode, 2: pose, 3: flame });

impl Part for Torch {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.torch.is_some().then_some(Self { mode: TorchMode::Normal, pose: Pose::IdleOff, flame: None })
    }

    fn describe(&self, entity: &Entity, _: &Prefab, _: &Rules, out: &mut Components) {
        entity.torch().into_iter().for_each(|torch| out.push(torch));
    }
}

impl Torch {
    pub(crate) fn state(&self, switch: &Switch) -> component::Torch {
        let flame = if self.flame.is_some() { self.flame_level() } else { 0 };
        component::Torch { on: switch.on, mode: self.mode, pose: self.pose, flame }
    }

    fn is_stuck(self) -> bool {
        matches!(self.mode, TorchMode::StuckOn | TorchMode::StuckOff)
    }

    fn flame_level(self) -> u8 {
        match self.mode {
            TorchMode::Broken => 1,
            TorchMode::StuckOn => 3,
            _ => 2,
        }
    }

    fn pose_when(self, on: bool) -> Pose {
        match self.mode {
            TorchMode::StuckOn => Pose::StuckIdleOn,
            TorchMode::StuckOff => Pose::StuckIdleOff,
            TorchMode::Broken => Pose::BrokenIdle,
            _ if on => Pose::IdleOn,
            _ => Pose::IdleOff,
        }
    }

    /// The animation and the sound of being turned, for the switch as it then stands.
    fn show_when(self, on: bool) -> (&'static str, &'static str) {
        let click = if on { "switch_on" } else { "switch_off" };
        match self.mode {
            TorchMode::StuckOn => ("stuck_on", "stuck"),
            TorchMode::StuckOff => ("stuck_off", "stuck"),
            TorchMode::Broken => ("broken_hit", click),
            _ => (if on { "turn_on" } else { "turn_off" }, click),
        }
    }
}

/// The torch, where its switch stands, and whether it is asleep.
fn read(world: &World, id: EntityId) -> Option<(Torch, bool, bool)> {
    Some((*world.part::<Torch>(id)?, switch::is_on(world, id), world.entity(id)?.asleep))
}

pub(crate) fn obey(world: &mut World, id: EntityId, order: TorchOrder) -> Result<(), String> {
    match order {
        TorchOrder::Turn { on } => turn(world, id, on),
        TorchOrder::Toggle => toggle(world, id),
        TorchOrder::Mode { mode: TorchMode::Unknown(code) } => return Err(format!("a torch has no mode {code}")),
        TorchOrder::Mode { mode } => set_mode(world, id, mode),
    }
    Ok(())
}

pub(crate) fn use_by(world: &mut World, id: EntityId, player: EntityId) -> Result<(), Refusal> {
    let (torch, on, asleep) = read(world, id).ok_or(Refusal::WrongKind)?;
    switch::check_use(world, id, player)?;
    turn(world, id, !on);
    if torch.is_stuck() && !asleep {
        world.emit(player, Event::Speech("STUCK".into()));
    }
    Ok(())
}

impl World {
    /// What the built-in rules tell a player who inspects the entity.
    pub fn status(&self, id: EntityId) -> Option<&'static str> {
        (self.part::<Torch>(id)?.mode == TorchMode::Broken).then_some("BROKEN")
    }
}

fn turn(world: &mut World, id: EntityId, on: bool) {
    let Some((torch, was_on, _)) = read(world, id) else { return };
    move_switch(world, id, torch, on);
    let shows = match torch.mode {
        TorchMode::Broken => true,
        _ if torch.is_stuck() => on != was_on,
        _ => torch.pose != torch.pose_when(on),
    };
    if shows {
        show(world, id);
    }
}

/// Turns it the other way, with the visible part one step late.
pub(crate) fn toggle(world: &mut World, id: EntityId) {
    let Some((torch, on, asleep)) = read(world, id) else { return };
    if asleep {
        return turn(world, id, !on);
    }
    move_switch(world, id, torch, !on);
    drop_pending_step(world, id);
    world.add_timer(id, Timer::TorchLateStep, world.rules().torch.step_seconds.ticks());
}

pub(super) fn late_step(world: &mut World, id: EntityId) {
    let Some((torch, on, _)) = read(world, id) else { return };
    if torch.is_stuck() {
        move_switch(world, id, torch, on);
    }
    if torch.mode == TorchMode::Normal && torch.pose == torch.pose_when(on) {
        match_flame(world, id);
    } else {
        show(world, id);
    }
}

fn set_mode(world: &mut World, id: EntityId, mode: TorchMode) {
    arrange(world, id, mode, switch::is_on(world, id));
}

/// Silently gives it a mode and, unless that is a stuck one, sets its switch.
pub(crate) fn arrange(world: &mut World, id: EntityId, mode: TorchMode, on: bool) {
    let Some(torch) = world.part_mut::<Torch>(id) else { return };
    torch.mode = mode;
    let on = if torch.is_stuck() { mode == TorchMode::StuckOn } else { on };
    torch.pose = torch.pose_when(on);
    if on != switch::is_on(world, id) {
        switch::set(world, id, on);
        switch::end_cooldown(world, id);
    }
    switch::set_enabled(world, id, mode != TorchMode::Broken);
    drop_pending_step(world, id);
    match_flame(world, id);
}

/// Moves the switch unless it is stuck, and restarts the mode's cooldown.
fn move_switch(world: &mut World, id: EntityId, torch: Torch, on: bool) {
    let rules = world.rules().torch;
    if torch.is_stuck() {
        return switch::restart_cooldown(world, id, rules.stuck_cooldown_seconds.ticks());
    }
    switch::set(world, id, on);
    if torch.mode != TorchMode::Broken {
        switch::restart_cooldown(world, id, rules.cooldown_seconds.ticks());
    }
}

/// The visible part of a turn: animation, sound and pose now, and the flame one step later.
fn show(world: &mut World, id: EntityId) {
    let Some((torch, on, asleep)) = read(world, id) else { return };
    drop_pending_step(world, id);
    world.set_part(id, Some(Torch { pose: torch.pose_when(on), ..torch }));
    if asleep {
        return match_flame(world, id);
    }
    let (animation, sound) = torch.show_when(on);
    world.emit(id, Event::Animation(animation.into()));
    world.emit(id, Event::Sound(sound.into()));
    if !torch.is_stuck() {
        world.add_timer(id, Timer::TorchFlameStep, world.rules().torch.step_seconds.ticks());
    }
}

fn drop_pending_step(world: &mut World, id: EntityId) {
    world.cancel_timer(id, Timer::TorchLateStep);
    world.cancel_timer(id, Timer::TorchFlameStep);
}

/// Lights the flame or puts it out, to match the switch.
pub(super) fn match_flame(world: &mut World, id: EntityId) {
    let Some((torch, on, _)) = read(world, id) else { return };
    let flame = match torch.flame {
        Some(flame) if !on => {
            flame::put_out(world, flame);
            None
        }
        None if on => flame::make(world, id),
        unchanged => unchanged,
    };
    flame.into_iter().for_each(|flame| flame::burn(world, flame, torch.flame_level()));
    world.set_part(id, Some(Torch { flame, ..torch }));
}
