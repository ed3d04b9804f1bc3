//! Mechanics: what they register, and how they are called.

mod action;
pub(crate) mod calls;
pub(crate) mod component;
mod game;
mod keys;
pub(crate) mod lifecycle;
pub(crate) mod perform;
mod registry;
pub(crate) mod renames;
mod rule;
mod set;
pub(crate) mod switch;
pub(crate) mod usage;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use coldflame_protocol::{EntityId, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::action::{Act, Action, Argument};
pub(crate) use self::calls::Calls;
pub use self::calls::{Failure, Fault, LogLine, Occasion, Playback};
pub use self::component::{Component, Field, Visibility};
pub use self::game::Game;
pub(crate) use self::game::check_room_to_pass;
pub(crate) use self::registry::Registry;
pub(crate) use self::rule::Typed;
use self::rule::{CommandType, ComponentType, VerbHandler};
pub use self::rule::{End, Journey, Moment, Rule, Seen, TraceLine};
pub use self::set::{Mechanics, ModLoader, encode_commands};
pub use self::usage::{Cost, MechanicStatus};
use super::{EventType, Timer, World};
use crate::command::{Command, CommandError, Done, Line, TypedCommand, Usage, Verb};
use crate::content::{Key, KeyType, Numbers, NumbersType, Prefab, Table};
use crate::save::{Numbered, read_erased};
use crate::state::TimerName;
use crate::text::{ParseError, Words};

/// A mechanic's function: given an entity and further arguments, it does something and may give a value.
///
/// It has to keep no state of its own, and to read no clock, file or other source of chance than [`Game::random`].
pub trait Handler<R>: Fn(&mut Game<'_>, EntityId, &[Value]) -> Result<R, Failure> + Send + Sync + 'static {}

impl<R, F: Fn(&mut Game<'_>, EntityId, &[Value]) -> Result<R, Failure> + Send + Sync + 'static> Handler<R> for F {}

/// What one of a mechanic's own commands does.
pub trait Apply: TypedCommand + Numbered {
    /// Carries it out, or fails before it has changed anything.
    fn apply(&self, world: &mut World) -> Result<Done, CommandError>;
}

/// Who decides whether a mechanic runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Listing {
    /// Operators, who see it listed.
    #[default]
    Listed,
    /// A world's preset.
    Optional,
    /// Nobody: it is a part of the server.
    Unlisted,
}

/// A handler under its name.
#[derive(Clone)]
pub(crate) struct Hook {
    /// What kind of thing it is, for messages.
    pub(crate) role: &'static str,
    pub(crate) name: Arc<str>,
    /// It is only for entities that have this component.
    pub(crate) component: Option<Arc<str>>,
    /// Its mechanic's place in the registry, and its own among all handlers.
    pub(crate) mechanic: usize,
    pub(crate) number: usize,
    /// The timer that a listener waits as, if it can be put off.
    pub(crate) waits_as: Option<Arc<TimerName>>,
    pub(crate) run: Arc<dyn Handler<Value>>,
}

impl fmt::Debug for Hook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {} `{}`", self.role, self.name)
    }
}

fn hook<R: Into<Value>>(role: &'static str, name: &str, component: Option<&str>, run: impl Handler<R>) -> Hook {
    let run = move |game: &mut Game<'_>, id, arguments: &[Value]| run(game, id, arguments).map(Into::into);
    Hook {
        role,
        name: name.into(),
        component: component.map(Into::into),
        mechanic: 0,
        number: 0,
        waits_as: None,
        run: Arc::new(run),
    }
}

/// A set of rules. Mistakes in it, such as a name that is taken, are reported when a world is made or loaded with it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Mechanic {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) listing: Listing,
    pub(crate) components: Vec<Component>,
    pub(crate) actions: Vec<(Action, Hook)>,
    pub(crate) timers: Vec<Hook>,
    /// The timers of the world that are kept running, and their ticks.
    pub(crate) periods: Vec<(Arc<str>, u32)>,
    pub(crate) listeners: Vec<Hook>,
    pub(crate) hooks: Vec<Hook>,
    /// Each with its line of help.
    pub(crate) commands: Vec<(String, Hook)>,
    pub(crate) themes: Vec<super::interface::Theme>,
    pub(crate) standing: Vec<coldflame_protocol::interface::Standing>,
    pub(crate) typed: Typed,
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
        Self { listing: Listing::Unlisted, ..self }
    }

    /// Makes it a built-in rule, which a preset can leave out of its `mechanics`. A mod can have the same name.
    pub fn optional(self) -> Self {
        Self { listing: Listing::Optional, ..self }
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

    /// Adds a timer of the world that runs every so many ticks, for as long as the world has this mechanic.
    pub fn every<R: Into<Value>>(mut self, ticks: u32, name: &str, run: impl Handler<R>) -> Self {
        self.periods.push((name.into(), ticks));
        self.timer(name, run)
    }

    /// As [`timer`](Self::timer), for entities that have the component. Other components can use the same name.
    pub fn timer_of<R: Into<Value>>(mut self, component: &str, name: &str, run: impl Handler<R>) -> Self {
        self.timers.push(hook("timer", name, Some(component), run));
        self
    }

    /// Listens to one of the engine's [`EVENTS`](crate::EVENTS) or a rule's, or to one that a mechanic
    /// [raises](Game::raise). Listeners are called in the order that they were registered.
    pub fn listener<R: Into<Value>>(mut self, event: &str, run: impl Handler<R>) -> Self {
        self.listeners.push(hook("listener", event, None, run));
        self
    }

    /// As [`listener`](Self::listener), for entities that have the component.
    pub fn listener_of<R: Into<Value>>(mut self, component: &str, event: &str, run: impl Handler<R>) -> Self {
        self.listeners.push(hook("listener", event, Some(component), run));
        self
    }

    /// Adds a function under a name, for a rule that [calls](World::call_hook) hooks of that role.
    pub fn hook<R: Into<Value>>(mut self, role: &'static str, name: &str, run: impl Handler<R>) -> Self {
        self.hooks.push(hook(role, name, None, run));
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

/// What only Rust can register. The numbers that saves know things by are shared by all mechanics: the built-in rules
/// leave free those from 32 to 63 for components and timers, and those from 64 for commands and verbs.
impl Mechanic {
    /// Has the engine consult it.
    pub fn rule(mut self, rule: &'static dyn Rule) -> Self {
        self.typed.rules.push(rule);
        self
    }

    /// Adds a component that is a Rust value. `name` is what `inspect` calls it.
    pub fn typed<T: Numbered + Serialize>(mut self, name: &'static str, journey: Journey) -> Self {
        let show = |entity: &crate::state::Entity| serde_json::json!(entity.get::<T>());
        self.typed.components.push(ComponentType { number: T::NUMBER, name, journey, show });
        self.typed.readers.of_entities.insert(T::NUMBER, read_erased::<T>);
        self
    }

    /// Adds one that the [world itself](World::own) has.
    pub fn typed_of_the_world<T: Numbered>(mut self) -> Self {
        self.typed.readers.of_the_world.insert(T::NUMBER, read_erased::<T>);
        self
    }

    /// Adds a timer that [`World::add_timer`] can set.
    pub fn typed_timer(mut self, timer: Timer) -> Self {
        self.typed.timers.push(timer);
        self
    }

    /// Adds a command that journals can hold.
    pub fn typed_command<T: Apply>(mut self) -> Self {
        self.typed.commands.push(CommandType {
            number: T::NUMBER,
            read: |input| Ok(T::load(input)?.into()),
            apply: |command, world| match (command as &dyn Any).downcast_ref::<T>() {
                Some(command) => command.apply(world),
                None => Err(format!("another command has the number of `{command}`").into()),
            },
        });
        self
    }

    /// Adds a line to the console and to scenarios. `parse` is given the words after the first.
    pub fn line(mut self, usage: Usage<'static>, parse: fn(&mut Words<'_>) -> Result<Command, ParseError>) -> Self {
        let (word, rest, help) = usage;
        self.typed.lines.push(Line { word: word.into(), rest, help: help.into(), parse: Arc::new(parse) });
        self
    }

    /// Adds an action with a short form. The player can act and sees the target, and no listener has refused, before
    /// `run` is called.
    pub fn verb(mut self, verb: Verb, help: &'static str, run: VerbHandler) -> Self {
        self.typed.verbs.push((verb, run));
        self.typed.lines.push(Line::of_verb(verb, help));
        self
    }

    /// Adds a key to the tables of content.
    pub fn key<T: Key + DeserializeOwned>(mut self, table: Table, name: &'static str) -> Self {
        self.typed.schema.keys.push(KeyType::of::<T>(table, name));
        self
    }

    /// Has content make a prefab for each of those for which `derive` gives one.
    pub fn derived_prefabs(mut self, derive: fn(&str, &Prefab) -> Option<(String, Prefab)>) -> Self {
        self.typed.schema.derived.push(derive);
        self
    }

    /// Adds numbers to `[rules]`.
    pub fn numbers<T: Numbers>(mut self) -> Self {
        self.typed.schema.numbers.push(NumbersType::of::<T>());
        self
    }

    /// Adds an event that it raises, and no other mechanic can.
    pub fn event(mut self, event: EventType) -> Self {
        self.typed.events.push(event);
        self
    }

    /// Has a field of that name [count a stack](Field::counts_a_stack) by default, whichever mechanic defines it.
    pub fn stack_field(mut self, component: &'static str, field: &'static str) -> Self {
        self.typed.stack_fields.push((component, field));
        self
    }

    /// Names the kinds of event that it [records](World::record), and no other mechanic can.
    pub fn records(mut self, kinds: &[&'static str]) -> Self {
        self.typed.history_kinds.extend(kinds);
        self
    }
}
