//! What a scenario prints. It is only an observer, and reads the same [`Changes`] that replication does.

use std::collections::BTreeMap;

use coldflame_protocol::{EntityId, Event, Value};

use crate::state::Entity;
use crate::text::printable;
use crate::world::mechanic::{Seen, TraceLine};
use crate::world::{Changes, World};

pub(super) fn name_of(entity: &Entity) -> Option<&str> {
    entity.label().or(entity.player_name())
}

#[derive(Debug, Default)]
pub(super) struct Trace {
    /// With mechanics it also has what they can change, and entities that have no name.
    is_full: bool,
    named: BTreeMap<EntityId, Named>,
    pub(super) lines: Vec<String>,
}

#[derive(Debug)]
struct Named {
    name: String,
    printed: BTreeMap<String, String>,
}

impl Trace {
    pub(super) fn of(world: &World) -> Self {
        let named = BTreeMap::from([(EntityId::WORLD, Named { name: "world".into(), printed: BTreeMap::new() })]);
        Self { is_full: world.mechanics().next().is_some(), named, lines: Vec::new() }
    }

    pub(super) fn observe(&mut self, world: &World, changes: &Changes) {
        let carriers = || changes.touched.iter().filter_map(|id| world.entity(*id));
        let touched =
            || carriers().flat_map(|one| [one].into_iter().chain(one.held().iter().filter_map(|id| world.entity(*id))));
        for entity in changes.removed.iter().map(|removal| removal.entity.as_ref()).chain(touched()) {
            self.introduce(world, entity);
        }
        for happening in &changes.events {
            let Some(Named { name, .. }) = self.named.get(&happening.id) else { continue };
            let of_rules = from_rules(world, Seen::Event(&happening.event)).into_iter().map(|line| line.key.to_owned());
            self.lines.extend(
                event_words(&happening.event).into_iter().chain(of_rules).map(|words| format!("{name} {words}")),
            );
        }
        for removal in &changes.removed {
            if world.entity(removal.entity.id).is_some_and(|entity| !entity.is_player()) {
                continue;
            }
            let Some(Named { name, .. }) = self.named.remove(&removal.entity.id) else { continue };
            self.lines.extend(
                from_rules(world, Seen::Removal(removal.cause)).iter().map(|line| format!("{name} {}", line.key)),
            );
            self.lines.push(format!("{name} remove"));
        }
        for entity in touched() {
            self.introduce(world, entity);
            self.print(entity.id, "asleep", "false", entity.asleep.to_string());
            for TraceLine { key, default, value, .. } in from_rules(world, Seen::Entity(entity)) {
                self.print(entity.id, key, &default, value);
            }
            if self.is_full {
                self.print(entity.id, "holder", "-", self.word_for(&entity.holder().into()));
                self.print_fields(world, entity.id);
            }
        }
        if self.is_full {
            self.observe_the_rest(world, changes);
        }
        for TraceLine { key, default, value, .. } in from_rules(world, Seen::World) {
            self.print(EntityId::WORLD, key, &default, value);
        }
    }

    fn observe_the_rest(&mut self, world: &World, changes: &Changes) {
        self.print_fields(world, EntityId::WORLD);
        for notice in changes.notices.iter().filter(|notice| notice.from.is_empty()) {
            self.lines.push(format!("{} told {}", self.word_for(&notice.to.unwrap_or_default().into()), notice.text));
        }
        self.lines.extend(changes.lines.iter().map(|line| format!("{} log {}", line.mechanic, printable(&line.text))));
        for fault in &changes.faults {
            let cause = printable(fault.message.lines().next().unwrap_or_default());
            self.lines.push(format!("{} fault in {}: {cause}", fault.mechanic, fault.what));
        }
    }

    fn print_fields(&mut self, world: &World, id: EntityId) {
        for (component, fields) in world.components(id) {
            for (field, value) in fields {
                self.print(id, &format!("{component}.{field}"), "", self.word_for(&value));
            }
        }
    }

    fn word_for(&self, value: &Value) -> String {
        match value {
            Value::Nothing => "-".into(),
            Value::Entity(id) => self.named.get(id).map_or_else(|| format!("#{id}"), |named| named.name.clone()),
            other => printable(&serde_json::json!(other).to_string()),
        }
    }

    /// Prints the value unless it is the last that was, or at first the default.
    fn print(&mut self, id: EntityId, key: &str, default: &str, value: String) {
        let Some(Named { name, printed }) = self.named.get_mut(&id) else { return };
        if printed.get(key).map_or(default, String::as_str) != value {
            self.lines.push(format!("{name} {key} {value}"));
            printed.insert(key.to_owned(), value);
        }
    }

    fn introduce(&mut self, world: &World, entity: &Entity) {
        let unnamed = self.is_full.then(|| format!("{}#{}", world.prefab_name(entity), entity.id));
        if let Some(name) = name_of(entity).or(unnamed.as_deref()).filter(|_| !self.named.contains_key(&entity.id)) {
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
        _ => return None,
    })
}

fn from_rules(world: &World, seen: Seen<'_>) -> Vec<TraceLine> {
    let mut lines = Vec::new();
    world.rules().iter().for_each(|rule| rule.trace(world, seen, &mut lines));
    lines.sort_by_key(|line| line.rank);
    lines
}
