//! Telling rules, listeners and hooks what happens, and asking them before it does.

use std::borrow::Cow;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Refusal, Value};

use super::mechanic::{End, Failure, Hook, Moment, Occasion, Playback, Rule, calls};
use super::timers;
use super::{HistoryEvent, World};
use crate::state::Entity;

/// An event that the engine or a rule raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventType {
    /// What listeners know it by.
    pub name: &'static str,
    /// What they are given.
    pub arguments: &'static str,
    /// When it is raised.
    pub when: &'static str,
    /// Whether a listener cancels it by refusing. If its first argument is an amount, one can also give another.
    pub can_cancel: bool,
    /// Whether a mechanic can raise an event of its own by this name, as it could before the engine had one.
    pub(crate) is_shared: bool,
}

impl EventType {
    /// One that listeners are told of.
    pub const fn told(name: &'static str, arguments: &'static str, when: &'static str) -> Self {
        Self { name, arguments, when, can_cancel: false, is_shared: false }
    }

    /// One that they are asked about.
    pub const fn asked(name: &'static str, arguments: &'static str, when: &'static str) -> Self {
        Self { name, arguments, when, can_cancel: true, is_shared: false }
    }

    pub(crate) const fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }
}

/// Its name is one that no mod will have taken for an event of its own.
pub(crate) const RECOUNT: &str = "coldflame.recount";

/// The engine's events. A listener of `inspect` can give a status.
pub const EVENTS: &[EventType] = &[
    EventType::told("start", "", "the world meets this mechanic for the first time"),
    EventType::told("migrate", "earlier version", "the mechanic has another version than the world last knew"),
    EventType::told("spawn", "entity", "an entity has been made"),
    EventType::told("remove", "entity, cause", "an entity is about to be removed"),
    EventType::told("sleep", "entity", "no player is near it any more"),
    EventType::told("wake", "entity", "a player has come near it"),
    EventType::told("join", "player", "a player has come into the world, or is there as the mod is added"),
    EventType::told("leave", "player", "a player is about to leave it"),
    EventType::asked("action", "player, name, target", "a player is about to do anything but walk or chat"),
    EventType::asked("use", "entity, player", "a player is about to use something"),
    EventType::told("inspect", "entity, player", "a player asks for something's status"),
    EventType::asked("chat", "player, text", "a player is about to say something"),
    EventType::told("path_arrived", "entity", "it has got to where `go_to` sent it").shared(),
    EventType::told("path_failed", "entity", "it has no way to there, and goes as near as it can").shared(),
    EventType::asked("hit", "entity, other", "it has run into a body, or with no other into a solid tile or the edge")
        .shared(),
    EventType::told("enter", "area, entity", "a body has come into an area").shared(),
    EventType::told("exit", "area, entity", "it has left that area, and may be gone").shared(),
    EventType::told(RECOUNT, "entity", "a restore or a rollback has changed what it holds, without any action"),
];

impl World {
    /// The rules that are on.
    #[inline]
    pub(crate) fn rules(&self) -> &[&'static dyn Rule] {
        &self.index.active.rules
    }

    pub(crate) fn react(&mut self, id: EntityId, moment: Moment<'_>) {
        for place in 0..self.rules().len() {
            self.rules()[place].react(self, id, moment);
        }
    }

    pub(crate) fn react_to_end(&mut self, entity: &Entity, end: End) {
        for place in 0..self.rules().len() {
            self.rules()[place].react_to_end(self, entity, end);
        }
    }

    /// The events that the engine and the program's mechanics raise.
    pub fn events(&self) -> &[EventType] {
        &self.registry.typed.events
    }

    /// Why the entity can neither walk nor act.
    pub fn hindrance(&self, id: EntityId) -> Option<Refusal> {
        let entity = self.entity(id)?;
        let as_spectator = entity.is_spectator().then_some(Refusal::Dead);
        as_spectator.or_else(|| self.rules().iter().find_map(|rule| rule.hindrance(entity)))
    }

    /// What the rules tell a player who inspects the entity.
    pub fn status(&self, id: EntityId) -> Option<&'static str> {
        let entity = self.entity(id)?;
        self.rules().iter().find_map(|rule| rule.status(entity))
    }

    /// Whether any mechanic listens to the event.
    #[inline]
    pub fn listens_to(&self, event: &str) -> bool {
        self.registry.listens_to(event)
    }

    /// Tells each listener in turn, whatever the others say.
    #[inline]
    pub fn notify(&mut self, event: &str, id: EntityId, arguments: &[Value]) {
        if self.listens_to(event) {
            self.tell_listeners(event, id, arguments);
        }
    }

    fn tell_listeners(&mut self, event: &str, id: EntityId, arguments: &[Value]) {
        timers::catch_up_listeners(self, id);
        let registry = Arc::clone(&self.registry);
        for hook in registry.listeners.get(event).into_iter().flatten() {
            let occasion = if hook.waits_as.is_some() { Occasion::Deferrable } else { Occasion::Immediate };
            let is_busy =
                self.applies(hook, id) && calls::call(self, hook, occasion, id, arguments) == Err(Failure::Busy);
            if is_busy && let Some(timer) = &hook.waits_as {
                timers::put_off_listener(self, id, timer);
            }
        }
    }

    /// As [`Self::notify`] for an entity's end, which its listeners may hasten without being told again.
    #[inline]
    pub fn notify_of_end(&mut self, event: &'static str, id: EntityId, argument: impl FnOnce() -> Value) {
        timers::catch_up_listeners(self, id);
        if self.listens_to(event) && !self.is_telling(event, id) {
            self.calls.ending.push((event, id));
            self.notify(event, id, &[argument()]);
            self.calls.ending.pop();
        }
    }

    /// Whether listeners are being told of that end of the entity.
    pub fn is_telling(&self, event: &'static str, id: EntityId) -> bool {
        self.calls.ending.contains(&(event, id))
    }

    /// Asks each listener in turn until one refuses, and gives the last answer that was a value. One that gives a number
    /// replaces a first argument that is one. If one cannot be asked about what it could cancel, that does not happen.
    #[inline]
    pub fn ask(&mut self, event: &str, id: EntityId, arguments: &mut [Value]) -> Result<Value, Failure> {
        if !self.listens_to(event) {
            return Ok(Value::Nothing);
        }
        // The last, as a rule's own event counts rather than a shared one of the engine's.
        let built_in = self.events().iter().rfind(|known| known.name == event).copied();
        self.ask_listeners(event, built_in, id, arguments)
    }

    pub(crate) fn ask_listeners(
        &mut self,
        event: &str,
        built_in: Option<EventType>,
        id: EntityId,
        arguments: &mut [Value],
    ) -> Result<Value, Failure> {
        timers::catch_up_listeners(self, id);
        let (registry, mut outcome) = (Arc::clone(&self.registry), Ok(Value::Nothing));
        // A mechanic's own event may be mere news, which every listener has to get.
        let occasion = if built_in.is_some() { Occasion::Asked } else { Occasion::Immediate };
        for hook in registry.listeners.get(event).into_iter().flatten() {
            if !self.applies(hook, id) {
                continue;
            }
            match (calls::call(self, hook, occasion, id, arguments), arguments.first_mut()) {
                (Err(refusal @ Failure::Refusal(_)), _) => return Err(refusal),
                (Err(_), _) if self.source().is_first_revision() => {}
                (Err(failure), _) => match built_in {
                    Some(EventType { can_cancel: true, .. }) => return Err(failure),
                    Some(_) => {}
                    None => outcome = Err(failure),
                },
                (Ok(Value::Nothing), _) => {}
                (Ok(number @ Value::Number(_)), Some(first @ Value::Number(_))) => *first = number,
                (Ok(answer), _) => outcome = outcome.and(Ok(answer)),
            }
        }
        outcome
    }

    /// Whether the hook's mechanic is on, and the entity is still there and has the hook's component.
    pub(crate) fn applies(&self, hook: &Hook, id: EntityId) -> bool {
        let exists = || self.table().get_any(id).is_some();
        hook.component.as_ref().map_or_else(exists, |name| self.has_component(id, name))
            && self.index.is_on[hook.mechanic]
    }

    /// Tells listeners once no rule is halfway through something.
    #[inline]
    pub fn queue(&mut self, event: &'static str, id: EntityId) {
        self.queue_with(event, id, None);
    }

    /// As [`queue`](Self::queue), for an event that has an argument.
    #[inline]
    pub fn queue_with(&mut self, event: &'static str, id: EntityId, argument: Option<Value>) {
        if self.listens_to(event) {
            self.outputs.queued.push((event, id, argument));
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
    pub(crate) fn deliver_queued_since(&mut self, start: usize) {
        while self.outputs.queued.len() > start {
            for (event, id, argument) in self.outputs.queued.split_off(start) {
                self.notify(event, id, argument.as_slice());
            }
        }
    }

    /// The names of the hooks that have that role, sorted.
    pub fn hook_names<'a>(&'a self, role: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.registry.hook_names(role)
    }

    /// Checks that a hook is registered.
    pub fn check_hook(&self, role: &str, name: &str) -> Result<(), String> {
        self.registry.check_hook(role, name)
    }

    /// Runs a hook, if a mechanic that is on has one of that role and name.
    pub fn call_hook(&mut self, role: &str, name: &str, id: EntityId, arguments: &[Value]) {
        if let Some(hook) = self.registry.hook(role, name).filter(|hook| self.applies(hook, id)).cloned() {
            calls::call(self, &hook, Occasion::Immediate, id, arguments).ok();
        }
    }

    /// As [`call_hook`](Self::call_hook), for one that can only look at the world. It gives nothing if there is none.
    pub fn ask_hook(&mut self, role: &str, name: &str, id: EntityId, arguments: &[Value]) -> Result<Value, Failure> {
        let Some(hook) = self.registry.hook(role, name).filter(|hook| self.applies(hook, id)).cloned() else {
            return Ok(Value::Nothing);
        };
        calls::call_with(self, &hook, Occasion::Immediate, id, |game| (hook.run)(&mut game.looking(), id, arguments))
    }

    /// The player whose action is being carried out.
    pub fn actor(&self) -> Option<EntityId> {
        self.calls.actor
    }

    /// Records an event for operators' history, where the entity or its carrier is. A replay has no use for one.
    pub fn record(
        &mut self,
        what: impl Into<Cow<'static, str>>,
        player: Option<EntityId>,
        about: EntityId,
        text: impl FnOnce(&Self) -> String,
    ) {
        if self.calls.playback == Playback::Live {
            let player = player.and_then(|id| self.entity(id)?.player_name()).map(str::to_owned);
            let mut event = HistoryEvent { player, ..HistoryEvent::new(what, text(self)) };
            event.about(self, about);
            self.outputs.history.push(event);
        }
    }

    /// The events of the tick that is under way, for the host to add its own.
    #[doc(hidden)]
    pub fn history_mut(&mut self) -> &mut Vec<HistoryEvent> {
        &mut self.outputs.history
    }
}
