//! The vault torch: a switch with a cooldown, a mode, a resting pose, a flame, and at most one pending step. The flame
//! is an entity of its own, which gives light, and smokes once it is out.

use std::fmt;

use coldflame_engine::content::{Checking, Decimal, Key, Mistake, Name, Prefab, Seconds, Table};
use coldflame_engine::limits::LIGHT_RADIUS_MAX;
use coldflame_engine::save::Coded;
use coldflame_engine::text::quoted;
use coldflame_engine::{
    Apply, Command, CommandError, Done, End, Entity, Journey, Location, Mechanic, Moment, ParseError, Rule,
};
use coldflame_engine::{Seen, Target, Timer, TraceLine, TypedCommand, Words, World, numbered, numbers, players, saved};
use coldflame_protocol::component::{self, Light};
use coldflame_protocol::{Components, EntityId, Event, Pose, Refusal, RemovalCause, TorchMode, UNIT};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::vaults;

const BRIGHTEST_LEVEL: u8 = 3;

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("torches")
        .numbers::<Numbers>()
        .key::<TorchKey>(Table::Prefab, "torch")
        .key::<PlacedMode>(Table::Place, "mode")
        .key::<PlacedOn>(Table::Place, "on")
        .typed::<Switch>("switch", Journey::Dropped)
        .typed::<Torch>("torch", Journey::Dropped)
        .typed::<Flame>("flame", Journey::Dropped)
        .typed_timer(COOLDOWN)
        .typed_timer(LATE_STEP)
        .typed_timer(FLAME_STEP)
        .typed_timer(SMOKE_ENDS)
        .typed_command::<SetTorch>()
        .line(
            ("torch", "NAME on|off|toggle|normal|stuck-on|stuck-off|broken", "turn a torch, or change its mode"),
            parse,
        )
        .rule(&Torches)
}

numbers!(Numbers {
    torch.cooldown_seconds: Seconds = Decimal(500),
    torch.stuck_cooldown_seconds: Seconds = Decimal(250),
    torch.step_seconds: Seconds = Decimal(200),
    torch.smoke_seconds: Seconds = Decimal::whole(1),
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct TorchKey {
    flame: Name,
}

impl Key for TorchKey {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        require_fixed(checking)?;
        checking.require(!checking.prefab.is_portal(), "cannot be both a torch and a portal")?;
        let flame = checking.named(&self.flame)?;
        flame.require(!flame.prefab.player, "is a player, not a flame")
    }

    fn makes(&self) -> Option<(&Name, usize)> {
        Some((&self.flame, 1))
    }
}

pub(crate) fn require_fixed(checking: &Checking<'_>) -> Result<(), Mistake> {
    checking.require_no_player()?;
    checking.require(checking.prefab.speed.get() == 0, "cannot walk, as its flame or torches would stay behind")
}

pub(crate) fn require_torch(checking: &Checking<'_>) -> Result<(), Mistake> {
    checking.require(checking.prefab.get::<TorchKey>().is_some(), "is not a torch")
}

#[derive(Debug, Deserialize)]
struct PlacedMode(Name);

impl Key for PlacedMode {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        require_torch(checking)?;
        let unknown =
            || format!("{} is not a mode: use normal, stuck-on, stuck-off or broken", quoted(self.0.get_ref()));
        TorchMode::from_name(self.0.get_ref()).map(drop).ok_or_else(|| (self.0.clone(), unknown()))
    }
}

#[derive(Debug, Deserialize)]
struct PlacedOn(bool);

impl Key for PlacedOn {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        if self.0 { require_torch(checking) } else { Ok(()) }
    }
}

/// It keeps the tags `turnedon` and `enabled` true.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
struct Switch {
    on: bool,
    /// Players cannot use it; the world still can.
    disabled: bool,
}

numbered!(Switch = 12 { 1: on, 2: disabled });

/// A flame that is burning.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Flame {
    level: u8,
}

numbered!(Flame = 14 { 1: level });

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Torch {
    mode: Coded<TorchMode>,
    pose: Coded<Pose>,
    /// The flame that is burning. One that has gone out is only a child.
    flame: Option<EntityId>,
}

numbered!(Torch = 13 { 1: mode, 2: pose, 3: flame });

impl Torch {
    fn is_stuck(self) -> bool {
        matches!(self.mode.0, TorchMode::StuckOn | TorchMode::StuckOff)
    }

    fn flame_level(self) -> u8 {
        match self.mode.0 {
            TorchMode::Broken => 1,
            TorchMode::StuckOn => 3,
            _ => 2,
        }
    }

    fn pose_when(self, on: bool) -> Pose {
        match self.mode.0 {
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
        match self.mode.0 {
            TorchMode::StuckOn => ("stuck_on", "stuck"),
            TorchMode::StuckOff => ("stuck_off", "stuck"),
            TorchMode::Broken => ("broken_hit", click),
            _ => (if on { "turn_on" } else { "turn_off" }, click),
        }
    }
}

const COOLDOWN: Timer = Timer::new(2, "cooldown", end_cooldown);
const LATE_STEP: Timer = Timer::new(3, "torch's late step", late_step);
const FLAME_STEP: Timer = Timer::new(4, "torch's flame step", match_flame);
const SMOKE_ENDS: Timer = Timer::new(5, "smoke ends", |world, id| world.remove(id, RemovalCause::Removed));

#[derive(Debug)]
struct Torches;

impl Rule for Torches {
    fn equip(&self, _: &World, prefab: &Prefab, entity: &mut Entity) {
        if prefab.get::<TorchKey>().is_some() {
            entity.set(Some(Switch::default()));
            entity.set(Some(Torch { mode: Coded(TorchMode::Normal), pose: Coded(Pose::IdleOff), flame: None }));
        }
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        match moment {
            Moment::Spawned => set_enabled(world, id, true),
            Moment::Placed(place) => {
                let mode = place.keys.get().and_then(|PlacedMode(mode)| TorchMode::from_name(mode.get_ref()));
                arrange(world, id, mode.unwrap_or(TorchMode::Normal), matches!(place.keys.get(), Some(PlacedOn(true))));
            }
            _ => {}
        }
    }

    fn react_to_end(&self, world: &mut World, entity: &Entity, end: End) {
        let parent = entity.parent().filter(|_| end == End::Removed && entity.has::<Flame>());
        if let Some(torch) = parent.and_then(|torch| world.get_mut::<Torch>(torch)) {
            torch.flame = None;
        }
    }

    fn hindrance(&self, entity: &Entity) -> Option<Refusal> {
        entity.has::<Torch>().then_some(Refusal::WrongKind)
    }

    fn use_on(&self, world: &mut World, player: EntityId, id: EntityId) -> Result<bool, CommandError> {
        if world.get::<Torch>(id).is_none() {
            return Ok(false);
        }
        check_use(world, id, player)?;
        world.ask("use", id, &mut [player.into()])?;
        // A listener may have changed it.
        check_use(world, id, player)?;
        let (torch, on, asleep) = read(world, id).ok_or(Refusal::WrongKind)?;
        turn(world, id, !on);
        if torch.is_stuck() && !asleep {
            world.emit(player, Event::Speech("STUCK".into()));
        }
        vaults::spread(world, id);
        Ok(true)
    }

    fn status(&self, entity: &Entity) -> Option<&'static str> {
        (state(entity)?.mode == TorchMode::Broken).then_some("BROKEN")
    }

    fn describe(&self, _: &World, entity: &Entity, out: &mut Components) {
        if let Some(torch) = state(entity) {
            out.push(torch);
        }
        if let Some(Flame { level }) = entity.get() {
            out.push(Light { radius: light_radius(*level), intensity: 25, falloff: 50, colour: [180, 240, 255] });
        }
    }

    fn summarise(&self, _: &World, entity: &Entity, out: &mut Map<String, Value>) {
        if let Some(component::Torch { on, mode, pose, flame }) = state(entity) {
            let fields = [
                ("on", on.into()),
                ("mode", mode.name().into()),
                ("pose", pose.name().into()),
                ("flame", flame.into()),
            ];
            out.extend(fields.map(|(key, value)| (key.to_owned(), value)));
        }
    }

    fn trace(&self, world: &World, seen: Seen<'_>, out: &mut Vec<TraceLine>) {
        let Seen::Entity(entity) = seen else { return };
        out.push(TraceLine::state(2, "cooldown", false, world.has_tag(entity, "cooldown")));
        if let Some(component::Torch { on, mode, pose, flame }) = state(entity) {
            out.push(TraceLine::state(5, "on", false, on));
            out.push(TraceLine::state(5, "mode", TorchMode::Normal, mode));
            out.push(TraceLine::state(5, "pose", Pose::IdleOff, pose));
            out.push(TraceLine::state(5, "flame", 0, flame));
        }
    }
}

/// A torch as clients know it.
pub fn state(entity: &Entity) -> Option<component::Torch> {
    let (torch, switch) = (entity.get::<Torch>()?, entity.get::<Switch>()?);
    let flame = if torch.flame.is_some() { torch.flame_level() } else { 0 };
    Some(component::Torch { on: switch.on, mode: torch.mode.0, pose: torch.pose.0, flame })
}

/// Whether a flame, or a light that a mechanic has set, reaches the point.
pub fn is_lit(world: &World, point: Location) -> bool {
    let radius = |entity: &Entity| {
        entity.get().map(|Flame { level }| light_radius(*level)).or(entity.light().map(|light| light.radius))
    };
    let reach = if world.has_mechanics() { LIGHT_RADIUS_MAX } else { light_radius(BRIGHTEST_LEVEL) };
    let mut nearby = world.entities_within(reach, point);
    nearby.any(|entity| radius(entity).is_some_and(|radius| point.is_within(radius, entity.location())))
}

fn light_radius(level: u8) -> u32 {
    (u32::from(level) + 1) * UNIT as u32
}

/// The torch, where its switch stands, and whether it is asleep.
fn read(world: &World, id: EntityId) -> Option<(Torch, bool, bool)> {
    Some((*world.get::<Torch>(id)?, is_on(world, id), world.entity(id)?.is_asleep()))
}

pub(crate) fn is_on(world: &World, id: EntityId) -> bool {
    world.get::<Switch>(id).is_some_and(|switch| switch.on)
}

fn set_switch(world: &mut World, id: EntityId, on: bool) {
    if let Some(switch) = world.get_mut::<Switch>(id) {
        switch.on = on;
        world.set_tag(id, "turnedon", on);
    }
}

fn set_enabled(world: &mut World, id: EntityId, enabled: bool) {
    if let Some(switch) = world.get_mut::<Switch>(id) {
        switch.disabled = !enabled;
        world.set_tag(id, "enabled", enabled);
    }
}

fn restart_cooldown(world: &mut World, id: EntityId, ticks: u64) {
    world.restart_timer(id, COOLDOWN, ticks);
    world.set_tag(id, "cooldown", true);
}

fn end_cooldown(world: &mut World, id: EntityId) {
    world.cancel_timer(id, COOLDOWN);
    world.set_tag(id, "cooldown", false);
}

/// Whether the player may use the switch now.
fn check_use(world: &World, id: EntityId, player: EntityId) -> Result<(), Refusal> {
    let switch = world.get::<Switch>(id).ok_or(Refusal::WrongKind)?;
    players::check_reach(world, player, id, world.reach())?;
    if switch.disabled {
        return Err(Refusal::Broken);
    }
    if world.ticks_left(id, COOLDOWN).is_some() { Err(Refusal::Cooldown) } else { Ok(()) }
}

fn turn(world: &mut World, id: EntityId, on: bool) {
    let Some((torch, was_on, _)) = read(world, id) else { return };
    move_switch(world, id, torch, on);
    let shows = match torch.mode.0 {
        TorchMode::Broken => true,
        _ if torch.is_stuck() => on != was_on,
        _ => torch.pose.0 != torch.pose_when(on),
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
    world.add_timer(id, LATE_STEP, world.numbers::<Numbers>().step_seconds.ticks());
}

fn late_step(world: &mut World, id: EntityId) {
    let Some((torch, on, _)) = read(world, id) else { return };
    if torch.is_stuck() {
        move_switch(world, id, torch, on);
    }
    if torch.mode.0 == TorchMode::Normal && torch.pose.0 == torch.pose_when(on) {
        match_flame(world, id);
    } else {
        show(world, id);
    }
}

/// Silently gives it a mode and, unless that is a stuck one, sets its switch.
pub(crate) fn arrange(world: &mut World, id: EntityId, mode: TorchMode, on: bool) {
    let Some(torch) = world.get_mut::<Torch>(id) else { return };
    torch.mode.0 = mode;
    let on = if torch.is_stuck() { mode == TorchMode::StuckOn } else { on };
    torch.pose.0 = torch.pose_when(on);
    if on != is_on(world, id) {
        set_switch(world, id, on);
        end_cooldown(world, id);
    }
    set_enabled(world, id, mode != TorchMode::Broken);
    drop_pending_step(world, id);
    match_flame(world, id);
}

/// Moves the switch unless it is stuck, and restarts the mode's cooldown.
fn move_switch(world: &mut World, id: EntityId, torch: Torch, on: bool) {
    let rules = world.numbers::<Numbers>();
    if torch.is_stuck() {
        return restart_cooldown(world, id, rules.stuck_cooldown_seconds.ticks());
    }
    set_switch(world, id, on);
    if torch.mode.0 != TorchMode::Broken {
        restart_cooldown(world, id, rules.cooldown_seconds.ticks());
    }
}

/// The visible part of a turn: animation, sound and pose now, and the flame one step later.
fn show(world: &mut World, id: EntityId) {
    let Some((torch, on, asleep)) = read(world, id) else { return };
    drop_pending_step(world, id);
    world.set(id, Some(Torch { pose: Coded(torch.pose_when(on)), ..torch }));
    if asleep {
        return match_flame(world, id);
    }
    let (animation, sound) = torch.show_when(on);
    world.emit(id, Event::Animation(animation.into()));
    world.emit(id, Event::Sound(sound.into()));
    if !torch.is_stuck() {
        world.add_timer(id, FLAME_STEP, world.numbers::<Numbers>().step_seconds.ticks());
    }
}

fn drop_pending_step(world: &mut World, id: EntityId) {
    world.cancel_timer(id, LATE_STEP);
    world.cancel_timer(id, FLAME_STEP);
}

/// Lights the flame or puts it out, to match the switch.
fn match_flame(world: &mut World, id: EntityId) {
    let Some((torch, on, _)) = read(world, id) else { return };
    let flame = match torch.flame {
        Some(flame) if !on => {
            world.set::<Flame>(flame, None);
            world.set_tag(flame, "smoking", true);
            world.add_timer(flame, SMOKE_ENDS, world.numbers::<Numbers>().smoke_seconds.ticks());
            None
        }
        None if on => make_flame(world, id),
        unchanged => unchanged,
    };
    if let Some(flame) = flame {
        world.set(flame, Some(Flame { level: torch.flame_level() }));
    }
    world.set(id, Some(Torch { flame, ..torch }));
}

fn make_flame(world: &mut World, torch: EntityId) -> Option<EntityId> {
    let prefab = world.prefab_named(world.key::<TorchKey>(torch)?.flame.get_ref())?;
    Some(world.spawn_child(torch, prefab, world.entity(torch)?.location()))
}

/// What the world does to a torch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant's text covers its fields")]
pub enum TorchOrder {
    /// Turns it the other way, with the visible part late.
    Toggle,
    /// Turns it on or off.
    Turn { on: bool },
    /// Changes its mode.
    Mode { mode: Coded<TorchMode> },
}

saved!(enum TorchOrder { 1: Toggle, 2: Turn { 1: on }, 3: Mode { 1: mode } });

/// Turns or toggles a torch, or changes its mode.
#[derive(Clone, Debug, PartialEq)]
pub struct SetTorch {
    /// The torch.
    pub target: Target,
    /// What is done to it.
    pub order: TorchOrder,
}

numbered!(SetTorch = 9 { 1: target, 2: order });

fn parse(words: &mut Words<'_>) -> Result<Command, ParseError> {
    let target = Target::read(words)?;
    let word = words.choice(&["on", "off", "toggle", "normal", "stuck-on", "stuck-off", "broken"])?;
    let order = match TorchMode::from_name(word) {
        Some(mode) => TorchOrder::Mode { mode: Coded(mode) },
        None if word == "toggle" => TorchOrder::Toggle,
        None => TorchOrder::Turn { on: word == "on" },
    };
    Ok(SetTorch { target, order }.into())
}

impl TypedCommand for SetTorch {
    fn targets(&self) -> Vec<&Target> {
        vec![&self.target]
    }
}

impl fmt::Display for SetTorch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.order {
            TorchOrder::Toggle => write!(formatter, "torch {} toggle", self.target),
            TorchOrder::Turn { on } => write!(formatter, "torch {} {}", self.target, if on { "on" } else { "off" }),
            TorchOrder::Mode { mode } => write!(formatter, "torch {} {}", self.target, mode.0),
        }
    }
}

impl Apply for SetTorch {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        let id = world.find_a("torch", |entity| state(entity).is_some(), &self.target)?;
        match self.order {
            TorchOrder::Turn { on } => turn(world, id, on),
            TorchOrder::Toggle => toggle(world, id),
            TorchOrder::Mode { mode: Coded(TorchMode::Unknown(code)) } => {
                return Err(format!("a torch has no mode {code}").into());
            }
            TorchOrder::Mode { mode } => arrange(world, id, mode.0, is_on(world, id)),
        }
        vaults::judge(world, id);
        Ok(Done::default())
    }
}
