//! Vanish on sleep: an entity that stays asleep for 10 s is removed.

use std::fmt;

use coldflame_engine::content::{Checking, Decimal, Key, Mistake, Name, Prefab, Seconds, Table};
use coldflame_engine::{Apply, CommandError, Done, Entity, Journey, Mechanic, Moment, Rule, Seen, Target, Timer};
use coldflame_engine::{TraceLine, TypedCommand, Words, World, numbered, numbers};
use coldflame_protocol::{EntityId, RemovalCause};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::HookCall;

/// The role of a [hook](Mechanic::hook) that prefabs and commands can name. It runs as an entity vanishes, while that
/// is still there.
pub const VANISH_HOOK: &str = "vanish hook";

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("vanishing")
        .numbers::<Numbers>()
        .key::<VanishOnSleep>(Table::Prefab, "vanish_on_sleep")
        .key::<HookKey>(Table::Prefab, "vanish_hook")
        .typed::<Vanish>("vanish", Journey::Kept)
        .typed_timer(COUNTDOWN)
        .typed_command::<SetVanish>()
        .line(("vanish", "NAME on|off [HOOK]", "add or remove vanish-on-sleep"), |words| {
            let (target, on) = (Target::read(words)?, words.switch()?);
            Ok(SetVanish { target, on, hook: words.optional()?.map(HookCall::plain) }.into())
        })
        .records(&["vanish"])
        .rule(&Vanishing)
}

numbers!(Numbers {
    vanish.seconds: Seconds = Decimal::whole(10),
});

#[derive(Debug, Deserialize)]
struct VanishOnSleep(bool);

impl Key for VanishOnSleep {}

fn vanishes(prefab: &Prefab) -> bool {
    matches!(prefab.get(), Some(VanishOnSleep(true)))
}

#[derive(Debug, Deserialize)]
struct HookKey(Name);

impl Key for HookKey {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        checking.require(vanishes(checking.prefab), "needs `vanish_on_sleep` for its hook")
    }

    fn needs_hook(&self) -> Option<(&'static str, &Name)> {
        Some((VANISH_HOOK, &self.0))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Vanish {
    hook: Option<HookCall>,
}

numbered!(Vanish = 11 { 1: hook });

impl Vanish {
    fn with_hook_of(prefab: &Prefab) -> Self {
        Self { hook: prefab.get().map(|HookKey(name)| HookCall::plain(name.get_ref())) }
    }
}

const COUNTDOWN: Timer = Timer::new(1, "vanish", |world, id| {
    if let Some(hook) = world.get::<Vanish>(id).and_then(|vanish| vanish.hook.clone()) {
        world.call_hook(VANISH_HOOK, &hook.key, id, &hook.arguments());
    }
    vanish(world, id);
});

#[derive(Debug)]
struct Vanishing;

impl Rule for Vanishing {
    fn equip(&self, _: &World, prefab: &Prefab, entity: &mut Entity) {
        entity.set(vanishes(prefab).then(|| Vanish::with_hook_of(prefab)));
    }

    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {
        match moment {
            Moment::Slept if world.get::<Vanish>(id).is_some() => {
                world.ensure_timer(id, COUNTDOWN, world.numbers::<Numbers>().seconds.ticks());
            }
            Moment::Woke => world.cancel_timer(id, COUNTDOWN),
            _ => {}
        }
    }

    fn summarise(&self, world: &World, entity: &Entity, out: &mut Map<String, Value>) {
        out.insert("vanishes_in_ticks".into(), countdown(world, entity).into());
    }

    fn trace(&self, _: &World, seen: Seen<'_>, out: &mut Vec<TraceLine>) {
        out.extend(matches!(seen, Seen::Removal(RemovalCause::Vanished)).then(|| TraceLine::word("vanish")));
    }

    fn carry_over(&self, world: &World, entity: &mut Entity, _: u64, _: u64) {
        if let Some(vanish) = entity.get_mut::<Vanish>() {
            vanish.hook.take_if(|hook| world.check_hook(VANISH_HOOK, &hook.key).is_err());
        }
    }
}

/// The ticks until the entity vanishes, if its countdown is running.
pub fn countdown(world: &World, entity: &Entity) -> Option<u64> {
    world.ticks_left(entity.id(), COUNTDOWN)
}

pub(crate) fn vanish(world: &mut World, id: EntityId) {
    if world.entity(id).is_some() {
        world.record("vanish", None, id, |world| world.noun(id).to_owned());
        world.remove(id, RemovalCause::Vanished);
    }
}

/// Adds or removes vanish-on-sleep. Adding it starts nothing, even on a sleeper.
#[derive(Clone, Debug, PartialEq)]
pub struct SetVanish {
    /// The entity.
    pub target: Target,
    /// Whether it is to have it.
    pub on: bool,
    /// If given, it replaces the hook that the entity has.
    pub hook: Option<HookCall>,
}

numbered!(SetVanish = 13 { 1: target, 2: on, 3: hook });

impl TypedCommand for SetVanish {
    fn targets(&self) -> Vec<&Target> {
        vec![&self.target]
    }
}

impl fmt::Display for SetVanish {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "vanish {} {}", self.target, if self.on { "on" } else { "off" })?;
        self.hook.as_ref().map_or(Ok(()), |hook| write!(formatter, " {}", Words::escape(&hook.key)))
    }
}

impl Apply for SetVanish {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        let entity = world.find(&self.target)?;
        let (id, own) =
            (entity.id(), entity.get().cloned().unwrap_or_else(|| Vanish::with_hook_of(world.prefab(entity))));
        self.hook.as_ref().map_or(Ok(()), |hook| world.check_hook(VANISH_HOOK, &hook.key))?;
        if !self.on {
            world.cancel_timer(id, COUNTDOWN);
        }
        world.set(id, self.on.then(|| Vanish { hook: self.hook.clone().or(own.hook) }));
        Ok(Done::default())
    }
}
