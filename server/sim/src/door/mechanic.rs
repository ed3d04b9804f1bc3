//! What a mechanic registers.

use std::fmt;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Value};

use super::{Act, Action, Component, Failure, Game};
use crate::content::Mod;

/// A mechanic's function: given an entity and further arguments, it does something and may give a value.
///
/// It has to keep no state of its own, and to read no clock, file or other source of chance than [`Game::random`].
pub trait Handler<R>: Fn(&mut Game<'_>, EntityId, &[Value]) -> Result<R, Failure> + Send + Sync + 'static {}

impl<R, F: Fn(&mut Game<'_>, EntityId, &[Value]) -> Result<R, Failure> + Send + Sync + 'static> Handler<R> for F {}

/// Turns the content's mods into mechanics.
pub trait ModLoader: Send + Sync {
    /// Loads them in this order. An error names the file and the line.
    fn load(&self, mods: &[Mod]) -> Result<Vec<Mechanic>, String>;
}

/// A handler under its name.
#[derive(Clone)]
pub(crate) struct Hook {
    /// What kind of thing it is, for messages.
    pub(crate) role: &'static str,
    pub(crate) name: Arc<str>,
    /// It is only for entities that have this component.
    pub(crate) component: Option<Arc<str>>,
    /// Its mechanic's place in the registry.
    pub(crate) mechanic: usize,
    pub(crate) run: Arc<dyn Handler<Value>>,
}

impl fmt::Debug for Hook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {} `{}`", self.role, self.name)
    }
}

fn hook<R: Into<Value>>(role: &'static str, name: &str, component: Option<&str>, run: impl Handler<R>) -> Hook {
    let run = move |game: &mut Game<'_>, id, arguments: &[Value]| run(game, id, arguments).map(Into::into);
    Hook { role, name: name.into(), component: component.map(Into::into), mechanic: 0, run: Arc::new(run) }
}

/// A set of rules. Mistakes in it, such as a name that is taken, are reported when a world is made or loaded with it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Mechanic {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) is_unlisted: bool,
    pub(crate) components: Vec<Component>,
    pub(crate) actions: Vec<(Action, Hook)>,
    pub(crate) timers: Vec<Hook>,
    pub(crate) listeners: Vec<Hook>,
    pub(crate) persist_sources: Vec<Hook>,
    pub(crate) vanish_hooks: Vec<Hook>,
    /// Each with its line of help.
    pub(crate) commands: Vec<(String, Hook)>,
}

impl Mechanic {
    /// One that registers nothing yet.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// With a version, it hears `start` when a world first meets it, and `migrate` when a reload changes the version.
    pub fn version(self, version: &str) -> Self {
        Self { version: version.to_owned(), ..self }
    }

    /// Makes it a part of the server, which is never listed or switched off.
    #[doc(hidden)]
    pub fn unlisted(self) -> Self {
        Self { is_unlisted: true, ..self }
    }

    /// Adds a kind of state that entities and the world can have.
    pub fn component(mut self, component: Component) -> Self {
        self.components.push(component);
        self
    }

    /// Adds something that players can do. Its target and arguments have been checked before `run` is called.
    pub fn action<R: Into<Value>>(
        mut self,
        action: Action,
        run: impl Fn(&mut Game<'_>, Act<'_>) -> Result<R, Failure> + Send + Sync + 'static,
    ) -> Self {
        let run = move |game: &mut Game<'_>, target, values: &[Value]| run(game, Act::unpack(target, values));
        let hook = hook("action", &action.schema.name, None, run);
        self.actions.push((action, hook));
        self
    }

    /// Says what [`Game::after`] does for this name, on any entity or on the world.
    pub fn timer<R: Into<Value>>(mut self, name: &str, run: impl Handler<R>) -> Self {
        self.timers.push(hook("timer", name, None, run));
        self
    }

    /// As [`timer`](Self::timer), for entities that have the component. Other components can use the same name.
    pub fn timer_of<R: Into<Value>>(mut self, component: &str, name: &str, run: impl Handler<R>) -> Self {
        self.timers.push(hook("timer", name, Some(component), run));
        self
    }

    /// Listens to one of the [`EVENTS`](super::EVENTS), or to one that a mechanic [raises](Game::raise). Listeners are
    /// called in the order that they were registered.
    pub fn listener<R: Into<Value>>(mut self, event: &str, run: impl Handler<R>) -> Self {
        self.listeners.push(hook("listener", event, None, run));
        self
    }

    /// As [`listener`](Self::listener), for entities that have the component.
    pub fn listener_of<R: Into<Value>>(mut self, component: &str, event: &str, run: impl Handler<R>) -> Self {
        self.listeners.push(hook("listener", event, Some(component), run));
        self
    }

    /// Adds a persist source, which says whether a creature or corpse is wanted. It can only look at the world.
    pub fn persist_source(mut self, key: &str, wants: impl Handler<bool>) -> Self {
        self.persist_sources.push(hook("persist source", key, None, wants));
        self
    }

    /// Adds a hook that prefabs and commands can name. It runs as an entity vanishes, while that is still there.
    pub fn vanish_hook<R: Into<Value>>(mut self, key: &str, run: impl Handler<R>) -> Self {
        self.vanish_hooks.push(hook("vanish hook", key, None, run));
        self
    }

    /// Adds a command to the console and to scenarios. It is given the rest of the line, and gives its answer.
    pub fn command(
        mut self,
        name: &str,
        help: &str,
        run: impl Fn(&mut Game<'_>, &str) -> Result<String, Failure> + Send + Sync + 'static,
    ) -> Self {
        let run = move |game: &mut Game<'_>, _, line: &[Value]| {
            run(game, line.first().and_then(Value::as_text).unwrap_or_default())
        };
        self.commands.push((help.to_owned(), hook("command", name, None, run)));
        self
    }
}
