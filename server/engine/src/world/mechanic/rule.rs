//! What a mechanic in Rust can register beyond what a mod can: typed state, and code that cannot fail.

use std::fmt::Debug;
use std::sync::Arc;

use coldflame_protocol::component::{Clock, Ranges};
use coldflame_protocol::{Components, EntityId, Event, Position, Refusal, RemovalCause};
use serde_json::{Map, Value};

use super::Act;
use crate::command::{Command, CommandError, Done, Line, TypedCommand, Verb};
use crate::content::{Catalog, Place, Prefab, Schema};
use crate::save::{Decoder, LoadError, Readers};
use crate::state::Entity;
use crate::world::{EventType, Timer, World};

/// The points at which the engine consults a mechanic in Rust. All are optional, and each is called for every entity,
/// so a rule looks for its own components.
///
/// Unlike a listener, it is called at once and cannot fail. What it changes within a call that fails is undone too.
#[expect(unused_variables, reason = "the names document the methods")]
pub trait Rule: Debug + Sync {
    /// Gives a new entity the components that its prefab asks for.
    fn equip(&self, world: &World, prefab: &Prefab, entity: &mut Entity) {}

    /// Something has happened to an entity, or to the [world](EntityId::WORLD).
    fn react(&self, world: &mut World, id: EntityId, moment: Moment<'_>) {}

    /// The entity is no longer in the world.
    fn react_to_end(&self, world: &mut World, entity: &Entity, end: End) {}

    /// Why the entity can neither walk nor act.
    fn hindrance(&self, entity: &Entity) -> Option<Refusal> {
        None
    }

    /// Has the player use the target, and says whether that is something which it knows how to use.
    fn use_on(&self, world: &mut World, player: EntityId, target: EntityId) -> Result<bool, CommandError> {
        Ok(false)
    }

    /// What a player who inspects the entity is told.
    fn status(&self, entity: &Entity) -> Option<&'static str> {
        None
    }

    /// How many ticks back its verbs may be judged.
    fn rewind_ticks(&self, world: &World) -> u64 {
        0
    }

    /// Adds the compact components that anyone who sees the entity is sent. They can only change when it does.
    fn describe(&self, world: &World, entity: &Entity, out: &mut Components) {}

    /// Adds what only the player's own client is sent.
    fn describe_to_player(&self, world: &World, player: &Entity, ranges: &mut Ranges, out: &mut Components) {}

    /// The clock that clients are sent, if it keeps one of its own.
    fn clock(&self, world: &World) -> Option<Clock> {
        None
    }

    /// Adds fields to what operators' tools list of the entity. One that is null is left out.
    fn summarise(&self, world: &World, entity: &Entity, out: &mut Map<String, Value>) {}

    /// Adds lines to the trace of a scenario.
    fn trace(&self, world: &World, seen: Seen<'_>, out: &mut Vec<TraceLine>) {}

    /// Checks its state in a world that has been read from a file.
    fn check(&self, world: &World) -> Result<(), String> {
        Ok(())
    }

    /// The player that the entity goes along with, to a linked world or into the past.
    fn leader(&self, entity: &Entity) -> Option<EntityId> {
        None
    }

    /// Those that go along with the player.
    fn companions(&self, world: &World, player: &Entity) -> Vec<EntityId> {
        Vec::new()
    }

    /// Has an entity that is not in the world go along with that player, or with none.
    fn set_leader(&self, entity: &mut Entity, player: Option<EntityId>) {}

    /// The entity is on its way between worlds, where the time that was `from` is `to`.
    fn carry_over(&self, world: &World, entity: &mut Entity, from: u64, to: u64) {}
}

/// What a rule can [react](Rule::react) to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Moment<'a> {
    /// The world's preset no longer picks this rule, which hears nothing more until it does.
    SwitchedOff,
    /// The new entity is in the world.
    Spawned,
    /// A preset has put it at this place.
    Placed(&'a Place),
    /// It was awake and is asleep.
    Slept,
    /// It was asleep and is awake.
    Woke,
    /// A mechanic or a journey has made this the place where it belongs.
    SentTo(Position),
    /// The player has joined for the first time.
    Joined,
    /// The player has come back.
    Rejoined,
    /// The player is about to leave.
    Leaving,
    /// A restore or a journey has put it in the world, from a time or a place where others may have differed.
    PutBack,
    /// Every rule has heard that.
    Resumed,
    /// That restore or journey is over, and its players who are away have left again.
    Settled,
    /// The restore was of this very character, whose player may be away.
    Restored {
        /// Whether the player is.
        is_away: bool,
    },
    /// The player that it went along with is no longer of this world.
    Abandoned,
    /// Of the world: a restore has replaced entities. These are all of them, as they were and as they are.
    Replaced(&'a [Arc<Entity>]),
    /// Of the world: other content is in force, or with nothing earlier, the world is being made.
    Reloaded {
        /// What was in force.
        earlier: Option<&'a Catalog>,
        /// The role and the name of each hook that it had.
        earlier_hooks: &'a [(&'static str, Arc<str>)],
    },
    /// Of the world, in each tick unless it is paused: its timers are about to run.
    BeforeTimers,
    /// Of the world: they have run.
    AfterTimers,
}

/// How an entity has [ended](Rule::react_to_end).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// It was removed.
    Removed,
    /// It is in a linked world now.
    Departed,
    /// It was the character of a player who was away, and has been deleted.
    Forgotten,
}

/// What becomes of a typed component when its entity goes to a linked world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Journey {
    /// It belongs to its place.
    Dropped,
    /// It ties the entity to another of its place. A restore that only moves the entity back restores this too.
    Tie,
    /// It goes along.
    Kept,
    /// The entity gets what a new one would.
    Renewed,
}

/// What a scenario's trace can be [about](Rule::trace).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Seen<'a> {
    /// An entity that may have changed.
    Entity(&'a Entity),
    /// Something that an entity did.
    Event(&'a Event),
    /// An entity's removal.
    Removal(RemovalCause),
    /// The world, at the end of each tick.
    World,
}

/// A line of a trace: a word for what has happened, or a key whose value is printed when it changes.
#[derive(Clone, Debug, Default)]
pub struct TraceLine {
    /// An entity's lines come in this order.
    pub rank: u8,
    /// The word or the key.
    pub key: &'static str,
    /// The value that goes without saying at first.
    pub default: String,
    /// The present one.
    pub value: String,
}

impl TraceLine {
    /// A key with its value.
    pub fn state(rank: u8, key: &'static str, default: impl ToString, value: impl ToString) -> Self {
        Self { rank, key, default: default.to_string(), value: value.to_string() }
    }

    /// A word alone.
    pub fn word(key: &'static str) -> Self {
        Self { key, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ComponentType {
    pub(crate) number: u32,
    pub(crate) name: &'static str,
    pub(crate) journey: Journey,
    pub(crate) show: fn(&Entity) -> Value,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CommandType {
    pub(crate) number: u32,
    pub(crate) read: fn(&mut Decoder<'_>) -> Result<Command, LoadError>,
    pub(crate) apply: fn(&dyn TypedCommand, &mut World) -> Result<Done, CommandError>,
}

pub(crate) type VerbHandler = fn(&mut World, Act<'_>) -> Result<Done, CommandError>;

/// All of that kind that one mechanic has registered, or several.
#[derive(Clone, Debug, Default)]
pub(crate) struct Typed {
    pub(crate) rules: Vec<&'static dyn Rule>,
    pub(crate) schema: Schema,
    pub(crate) readers: Readers,
    pub(crate) components: Vec<ComponentType>,
    pub(crate) timers: Vec<Timer>,
    pub(crate) verbs: Vec<(Verb, VerbHandler)>,
    pub(crate) commands: Vec<CommandType>,
    pub(crate) lines: Vec<Line>,
    pub(crate) events: Vec<EventType>,
    pub(crate) history_kinds: Vec<&'static str>,
    pub(crate) stack_fields: Vec<(&'static str, &'static str)>,
}

impl Typed {
    pub(crate) fn merged<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut merged = Self::default();
        for Self {
            rules,
            schema,
            readers,
            components,
            timers,
            verbs,
            commands,
            lines,
            events,
            history_kinds,
            stack_fields,
        } in all
        {
            merged.rules.extend(rules);
            merged.schema.keys.extend(&schema.keys);
            merged.schema.numbers.extend(&schema.numbers);
            merged.schema.derived.extend(&schema.derived);
            merged.readers.of_entities.extend(&readers.of_entities);
            merged.readers.of_the_world.extend(&readers.of_the_world);
            merged.components.extend(components);
            merged.timers.extend(timers);
            merged.verbs.extend(verbs);
            merged.commands.extend(commands);
            merged.lines.extend_from_slice(lines);
            merged.events.extend(events);
            merged.history_kinds.extend(history_kinds);
            merged.stack_fields.extend(stack_fields);
        }
        merged
    }

    pub(crate) fn timer(&self, number: u32) -> Option<&Timer> {
        self.timers.iter().find(|timer| timer.number == number)
    }

    pub(crate) fn journey(&self, number: u32) -> Option<Journey> {
        self.components.iter().find(|component| component.number == number).map(|component| component.journey)
    }
}
