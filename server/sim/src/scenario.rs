//! Scenarios: commands at given ticks in an empty world, and the trace of what they led to.
//!
//! The trace is only an observer. It reads the same [`Changes`] that replication does.

use std::collections::BTreeMap;

use coldflame_protocol::{EntityId, Event, RemovalCause};

use crate::limits::SCENARIO_TICK_MAX;
use crate::mechanics::buff;
use crate::text::{Thousandths, quoted};
use crate::{Callbacks, Changes, Command, CommandError, Content, Entity, World};

/// A line of a scenario that cannot be read or carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct ScenarioError {
    /// Its number, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
}

#[derive(Debug)]
struct Step {
    line: usize,
    tick: u64,
    command: Command,
}

/// A scenario that is being run.
#[derive(Debug)]
pub struct Run {
    /// The world between two ticks. A test may swap it for a saved and loaded copy.
    pub world: World,
    steps: std::iter::Peekable<std::vec::IntoIter<Step>>,
    last_tick: Option<u64>,
    trace: Trace,
}

impl Run {
    /// Reads a scenario: one `TICK COMMAND` a line. Without `end`, the last line's tick is the last to run. Lines of
    /// ticks after an `end` are read but not run.
    pub fn new(text: &str) -> Result<Self, ScenarioError> {
        let (mut steps, mut last_tick, mut end) = (Vec::new(), None, None);
        for (line, content) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let fail = |message: String| ScenarioError { line, message };
            let content = content.trim();
            if content.is_empty() || content.starts_with('#') {
                continue;
            }
            let (tick, command) = content.split_once(char::is_whitespace).unwrap_or((content, ""));
            let tick = tick.parse().ok().filter(|tick| *tick <= SCENARIO_TICK_MAX).ok_or_else(|| {
                fail(format!(
                    "{} is not a tick: a line starts with a whole number up to {SCENARIO_TICK_MAX}",
                    quoted(tick)
                ))
            })?;
            if let Some(last) = last_tick.replace(tick).filter(|last| tick < *last) {
                return Err(fail(format!("tick {tick} comes after tick {last}")));
            }
            if command.split('#').next().is_some_and(|command| command.trim().eq_ignore_ascii_case("end")) {
                end = end.or(Some(tick));
            } else {
                steps.push(Step { line, tick, command: command.parse().map_err(|error| fail(format!("{error}")))? });
            }
        }
        let world = World::new(Content::built_in(), Callbacks::default(), "empty", 0).expect("`empty` is built in");
        Ok(Self { world, steps: steps.into_iter().peekable(), last_tick: end.or(last_tick), trace: Trace::default() })
    }

    /// Runs one tick and gives its lines of the trace, or `None` once the scenario has ended.
    pub fn next_tick(&mut self) -> Result<Option<Vec<String>>, ScenarioError> {
        let tick = self.world.tick();
        if self.last_tick.is_none_or(|last| tick > last) {
            return Ok(None);
        }
        while let Some(Step { line, command, .. }) = self.steps.next_if(|step| step.tick == tick) {
            let actor =
                command.actor().and_then(|actor| self.world.find(actor).ok()).and_then(name_of).map(str::to_owned);
            let said = match (self.world.apply(&command), &command) {
                (Ok(done), Command::Inspect { .. }) => format!("status {}", done.status.unwrap_or("-")),
                (Ok(_), _) => continue,
                (Err(CommandError::Refused(reason)), _) => format!("refused {reason}"),
                (Err(error), _) => return Err(ScenarioError { line, message: error.to_string() }),
            };
            self.trace.lines.extend(actor.map(|actor| format!("{actor} {said}")));
        }
        let changes = self.world.advance();
        self.trace.observe(&self.world, &changes);
        Ok(Some(self.trace.lines.drain(..).map(|line| format!("{tick} {line}")).collect()))
    }
}

fn name_of(entity: &Entity) -> Option<&str> {
    entity.label().or(entity.player_name())
}

#[derive(Debug, Default)]
struct Trace {
    named: BTreeMap<EntityId, Named>,
    corpses: usize,
    lines: Vec<String>,
}

#[derive(Debug)]
struct Named {
    name: String,
    printed: BTreeMap<&'static str, String>,
}

impl Trace {
    fn observe(&mut self, world: &World, changes: &Changes) {
        let touched = || changes.touched.iter().filter_map(|id| world.entity(*id));
        for entity in changes.removed.iter().map(|removal| removal.entity.as_ref()).chain(touched()) {
            self.introduce(world, entity);
        }
        for happening in &changes.events {
            let Some(Named { name, .. }) = self.named.get(&happening.id) else { continue };
            self.lines.extend(event_words(&happening.event).map(|words| format!("{name} {words}")));
        }
        for removal in &changes.removed {
            let Some(Named { name, .. }) = self.named.remove(&removal.entity.id) else { continue };
            self.lines.extend((removal.cause == RemovalCause::Vanished).then(|| format!("{name} vanish")));
            self.lines.push(format!("{name} remove"));
        }
        for entity in touched() {
            self.introduce(world, entity);
            let Some(Named { name, printed }) = self.named.get_mut(&entity.id) else { continue };
            for (key, default, value) in state(world, entity) {
                if printed.get(key).map_or(default, String::as_str) != value {
                    self.lines.push(format!("{name} {key} {value}"));
                    printed.insert(key, value);
                }
            }
        }
        if std::mem::replace(&mut self.corpses, world.corpses().len()) != self.corpses {
            self.lines.push(format!("world corpses {}", self.corpses));
        }
    }

    fn introduce(&mut self, world: &World, entity: &Entity) {
        if let Some(name) = name_of(entity).filter(|_| !self.named.contains_key(&entity.id)) {
            self.lines.push(format!("{name} spawn {}", world.prefab_name(entity)));
            self.named.insert(entity.id, Named { name: name.to_owned(), printed: BTreeMap::new() });
        }
    }
}

fn event_words(event: &Event) -> Option<String> {
    Some(match event {
        Event::Animation(name) => format!("play {name}"),
        Event::Sound(name) => format!("sound {name}"),
        Event::Speech(key) => format!("say {key}"),
        Event::Cheer => "cheer".into(),
        Event::Coach => "coach".into(),
        _ => return None,
    })
}

/// Each key of the entity's state, with its default and its value.
fn state(world: &World, entity: &Entity) -> Vec<(&'static str, &'static str, String)> {
    let tag = |tag| (tag, "false", world.has_tag(entity, tag).to_string());
    let decimal = |thousandths: u32| Thousandths(thousandths.into()).to_string();
    let mut state = vec![
        ("asleep", "false", entity.asleep.to_string()),
        ("damage", "1", decimal(buff::damage_multiplier(entity, world.rules()))),
        tag("cooldown"),
        tag("coaching"),
        tag("eroding"),
    ];
    if let Some(torch) = entity.torch() {
        state.push(("on", "false", torch.on.to_string()));
        state.push(("mode", "normal", torch.mode.to_string()));
        state.push(("pose", "idle_off", torch.pose.to_string()));
        state.push(("flame", "0", torch.flame.to_string()));
    }
    state.extend(entity.sanity().map(|sanity| ("sanity", "200", decimal(sanity))));
    let joined = |sources: &[String]| if sources.is_empty() { "-".into() } else { sources.join(",") };
    state.extend(entity.corpse_sources().map(|sources| ("sources", "-", joined(sources))));
    state
}
