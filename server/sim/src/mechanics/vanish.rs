//! Vanish on sleep: an entity that stays asleep for 10 s is removed.

use coldflame_protocol::{EntityId, RemovalCause};
use serde::Serialize;

use super::{Part, Timer};
use crate::content::Prefab;
use crate::save::saved;
use crate::{Callback, Entity, World};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Vanish {
    pub(crate) hook: Option<Callback>,
}

saved!(Vanish { 1: hook });

impl Vanish {
    fn with_hook_of(prefab: &Prefab) -> Self {
        Self { hook: prefab.vanish_hook.as_ref().map(|key| Callback::new(key.get_ref(), [""; 0])) }
    }
}

impl Part for Vanish {
    fn create(prefab: &Prefab, _: &World) -> Option<Self> {
        prefab.vanish_on_sleep.then(|| Self::with_hook_of(prefab))
    }

    fn on_sleep(world: &mut World, id: EntityId) {
        world.ensure_timer(id, Timer::Vanish, world.rules().vanish.seconds.ticks());
    }

    fn on_wake(world: &mut World, id: EntityId) {
        world.cancel_timer(id, Timer::Vanish);
    }
}

/// Adds or removes the component. Adding it starts nothing, even on a sleeper.
pub(crate) fn set(world: &mut World, id: EntityId, on: bool, hook: Option<&Callback>) -> Result<(), String> {
    hook.map_or(Ok(()), |hook| world.registry.check_vanish_hook(&hook.key, &world.callbacks))?;
    if !on {
        world.cancel_timer(id, Timer::Vanish);
        world.set_part::<Vanish>(id, None);
    } else if hook.is_some() {
        world.set_part(id, Some(Vanish { hook: hook.cloned() }));
    } else if world.part::<Vanish>(id).is_none() {
        world.set_part(id, world.prefab_of(id).as_deref().map(Vanish::with_hook_of));
    }
    Ok(())
}

pub(super) fn end_countdown(world: &mut World, id: EntityId) {
    if let Some(hook) = world.part::<Vanish>(id).and_then(|vanish| vanish.hook.clone()) {
        match world.callbacks.vanish_hooks.get(&hook.key).cloned() {
            Some(run) => run(world, id, &hook.parameters),
            None => world.call_vanish_hook(&hook.key, id),
        }
    }
    world.remove(id, RemovalCause::Vanished);
}

impl World {
    /// The ticks until the entity vanishes, if its countdown is running.
    pub fn vanish_countdown(&self, entity: &Entity) -> Option<u64> {
        self.timer_ticks_left(entity.id, Timer::Vanish)
    }
}
