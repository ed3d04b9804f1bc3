//! Telling listeners what happens, and asking them before it does.

use std::sync::Arc;

use coldflame_protocol::{EntityId, Value};

use super::mechanic::Hook;
use super::{Failure, Game, Occasion};
use crate::World;

/// Its name is one that no mod will have taken for an event of its own.
pub(crate) const RECOUNT: &str = "coldflame.recount";

/// The events of the built-in rules: the name, what a listener is given, and when.
///
/// A listener of `action`, `use`, `chat` or `damage` cancels it by refusing. One of `damage` can also give another amount,
/// and one of `inspect` a status.
pub const EVENTS: &[(&str, &str, &str)] = &[
    ("start", "", "the world meets this mechanic for the first time"),
    ("migrate", "earlier version", "the mechanic has another version than the world last knew"),
    ("spawn", "entity", "an entity has been made"),
    ("remove", "entity, cause", "an entity is about to be removed"),
    ("sleep", "entity", "no player is near it any more"),
    ("wake", "entity", "a player has come near it"),
    ("join", "player", "a player has come into the world, or is there as the mod is added"),
    ("leave", "player", "a player is about to leave it"),
    ("damage", "entity, amount, attacker", "an entity is about to be hurt"),
    ("death", "entity, killer", "a creature or player is about to die"),
    ("respawn", "player", "a dead player has come back"),
    ("action", "player, name, target", "a player is about to do anything but walk or chat"),
    ("use", "entity, player", "a player is about to use something"),
    ("inspect", "entity, player", "a player asks for something's status"),
    ("chat", "player, text", "a player is about to say something"),
    ("coach", "player", "a coach's round has made an attempt"),
    ("solved", "vault", "a vault has been solved"),
    (RECOUNT, "entity", "a restore or a rollback has changed what it holds, without any action"),
    ("phase", "name", "day, dusk or night has begun"),
];

impl World {
    /// Tells each listener in turn, whatever the others say.
    #[inline]
    pub(crate) fn notify(&mut self, event: &str, id: EntityId, arguments: &[Value]) {
        if self.registry.listens_to(event) {
            self.each_listener(event, id, |world, hook| {
                world.call(hook, Occasion::Immediate, id, arguments).ok();
                Ok(())
            })
            .ok();
        }
    }

    /// As [`Self::notify`] for an entity's end, which its listeners may hasten without being told again.
    #[inline]
    pub(crate) fn notify_of_end(&mut self, event: &'static str, id: EntityId, argument: impl FnOnce() -> Value) {
        if self.registry.listens_to(event) && !self.calls.ending.contains(&(event, id)) {
            self.calls.ending.push((event, id));
            self.notify(event, id, &[argument()]);
            self.calls.ending.pop();
        }
    }

    /// Asks each listener in turn until one refuses, and gives the last answer that was a value. One that gives a number
    /// replaces a first argument that is one. A listener that fails has no say.
    #[inline]
    pub(crate) fn ask(&mut self, event: &str, id: EntityId, arguments: &mut [Value]) -> Result<Value, Failure> {
        let mut last = Value::Nothing;
        if self.registry.listens_to(event) {
            self.each_listener(event, id, |world, hook| {
                match (world.call(hook, Occasion::Immediate, id, arguments), arguments.first_mut()) {
                    (Err(refusal @ Failure::Refusal(_)), _) => return Err(refusal),
                    (Err(_) | Ok(Value::Nothing), _) => {}
                    (Ok(number @ Value::Number(_)), Some(first @ Value::Number(_))) => *first = number,
                    (Ok(answer), _) => last = answer,
                }
                Ok(())
            })?;
        }
        Ok(last)
    }

    fn each_listener(
        &mut self,
        event: &str,
        id: EntityId,
        mut tell: impl FnMut(&mut Self, &Hook) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let registry = Arc::clone(&self.registry);
        for hook in registry.listeners.get(event).into_iter().flatten() {
            if self.applies(hook, id) {
                tell(self, hook)?;
            }
        }
        Ok(())
    }

    /// Whether the hook's mechanic is on, and the entity is still there and has the hook's component.
    pub(super) fn applies(&self, hook: &Hook, id: EntityId) -> bool {
        let exists = || id == EntityId::WORLD || self.entity(id).is_some();
        hook.component.as_ref().map_or_else(exists, |name| self.has_component(id, name)) && self.is_on(hook.mechanic)
    }

    /// Tells listeners once the built-in rules are no longer halfway through something.
    #[inline]
    pub(crate) fn queue(&mut self, event: &'static str, id: EntityId) {
        if self.registry.listens_to(event) {
            self.calls.queued.push((event, id));
        }
    }

    #[inline]
    pub(crate) fn deliver_queued(&mut self) {
        if self.calls.depth == 0 {
            self.deliver_queued_since(0);
        }
    }

    /// Those from before a call belong to whatever the call has interrupted, and keep waiting.
    #[inline]
    pub(super) fn deliver_queued_since(&mut self, start: usize) {
        while self.calls.queued.len() > start {
            for (event, id) in self.calls.queued.split_off(start) {
                self.notify(event, id, &[]);
            }
        }
    }

    pub(crate) fn notify_of_phase(&mut self) {
        if self.registry.listens_to("phase")
            && let Some(phase) = self.new_phase()
        {
            self.notify("phase", EntityId::WORLD, &[phase.name().into()]);
        }
    }

    /// Runs a mechanic's vanish hook, if one has that key.
    pub(crate) fn call_vanish_hook(&mut self, key: &str, id: EntityId) {
        if let Some(hook) = self.registry.vanish_hooks.get(key).filter(|hook| self.applies(hook, id)).cloned() {
            self.call(&hook, Occasion::Immediate, id, &[]).ok();
        }
    }

    /// Asks a mechanic's persist source. One that fails wants nothing.
    pub(crate) fn call_persist_source(&mut self, key: &str, id: EntityId) -> bool {
        let hook = self.registry.persist_sources.get(key).filter(|hook| self.applies(hook, id)).cloned();
        hook.is_some_and(|hook| {
            let wanted = self.call_with(&hook, Occasion::Immediate, |game| (hook.run)(&mut game.looking(), id, &[]));
            wanted == Ok(true.into())
        })
    }

    /// As [`Self::call_persist_source`], for whoever only looks at the world. It is no call of the tick's.
    pub(crate) fn peek_persist_source(&self, key: &str, id: EntityId) -> bool {
        let hook = self.registry.persist_sources.get(key).filter(|hook| self.applies(hook, id));
        hook.is_some_and(|hook| (hook.run)(&mut Game::looking_at(self, hook.mechanic), id, &[]) == Ok(true.into()))
    }
}
