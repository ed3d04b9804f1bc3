//! What a scenario prints. It is only an observer, and reads the same [`Changes`] that replication does.

use std::collections::{BTreeMap, BTreeSet};

use coldflame_protocol::{EntityId, Event, Value};

use super::expect::starts_with_words;
use crate::state::{Entity, Zone, ZoneId};
use crate::text::{printable, quoted, suggestion};
use crate::world::mechanic::{Fault, Seen, TraceLine};
use crate::world::zones::tiles::word_for;
use crate::world::{Changes, TileChange, World, interface, teams};

pub(super) fn name_of(entity: &Entity) -> Option<&str> {
    entity.label().or(entity.player_name())
}

#[derive(Debug, Default)]
pub(super) struct Trace {
    /// With mechanics it also has what they can change, and entities that have no name.
    is_full: bool,
    named: BTreeMap<EntityId, Named>,
    /// The names of those that have been removed.
    gone: BTreeSet<String>,
    /// Those of the named that are zones.
    zones: BTreeSet<ZoneId>,
    pub(super) lines: Vec<String>,
}

#[derive(Debug, Default)]
struct Named {
    name: String,
    printed: BTreeMap<String, String>,
    /// The lines of each window, panel and label that it was last shown.
    shown: BTreeMap<String, Vec<String>>,
}

/// A value that is printed when it changes.
#[derive(Clone)]
struct Reading {
    key: String,
    default: String,
    value: String,
}

impl Reading {
    fn new(key: &str, default: &str, value: String) -> Self {
        Self { key: key.into(), default: default.into(), value }
    }
}

impl Trace {
    pub(super) fn of(world: &World) -> Self {
        let named = BTreeMap::from([(EntityId::WORLD, Named { name: "world".into(), ..Named::default() })]);
        Self { is_full: world.has_mechanics(), named, ..Self::default() }
    }

    pub(super) fn observe(&mut self, world: &World, changes: &Changes) {
        let carriers = || changes.touched.iter().filter_map(|id| world.entity(*id));
        let touched =
            || carriers().flat_map(|one| [one].into_iter().chain(one.held().iter().filter_map(|id| world.entity(*id))));
        for entity in changes.removed.iter().map(|removal| removal.entity.as_ref()).chain(touched()) {
            self.introduce(world, entity);
        }
        self.observe_zones(world, changes);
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
            self.gone.insert(name);
        }
        for entity in touched() {
            self.introduce(world, entity);
            self.print(entity.id, self.values(world, entity));
        }
        if self.is_full {
            self.observe_the_rest(world, changes);
        }
        self.print(EntityId::WORLD, values_from_rules(world, Seen::World));
    }

    /// The main zone's fields are the world's, and its tiles go by its own name.
    fn observe_zones(&mut self, world: &World, changes: &Changes) {
        for id in Vec::from_iter(self.zones.extract_if(.., |id| world.zone(*id).is_none())) {
            let Some(Named { name, .. }) = self.named.remove(&id.0) else { continue };
            self.lines.push(format!("{name} remove"));
            self.gone.insert(name);
        }
        for (id, zone) in world.zones().skip(1) {
            if self.zones.insert(id) {
                self.lines.push(format!("{} create {}", zone.name(), zone.preset()));
                self.named.insert(id.0, Named { name: zone.name().to_owned(), ..Named::default() });
            }
            self.print(id.0, self.fields(world, id.0));
        }
        for TileChange { zone, square } in &changes.tiles {
            let Some(zone) = world.zone(*zone) else { continue };
            let Some((map, tiles)) = zone.map().zip(zone.tiles()) else { continue };
            let [x, z] = tiles.grid().centre(*square).to_units();
            let layers = map.layers().iter().enumerate();
            let all = layers.map(|(layer, name)| format!(" {name} {}", word_for(map, tiles.tile(layer, *square))));
            self.lines.push(printable(&format!("{} tile {x} {z}{}", zone.name(), String::from_iter(all))));
        }
    }

    /// The present values of whatever these words start with the name of, each as its line.
    pub(super) fn values_of_subject(&self, world: &World, words: &str) -> Result<Vec<String>, String> {
        let mut lines = Vec::new();
        for (id, Named { name, .. }) in self.named.iter().filter(|(_, named)| starts_with_words(words, &named.name)) {
            let values = match world.entity(*id).filter(|_| *id != EntityId::WORLD) {
                Some(entity) => self.values(world, entity),
                None => [self.fields(world, *id), values_from_rules(world, Seen::World)].concat(),
            };
            lines.extend(values.iter().map(|Reading { key, value, .. }| format!("{name} {key} {value}")));
            for (tree, outline) in world.entity(*id).map(|entity| outlines(world, entity)).unwrap_or_default() {
                lines.extend(outline.iter().map(|line| format!("{name} shown {tree} {line}")));
            }
        }
        // A slip in the name would let every `expect no` pass.
        let mods = Vec::from_iter(world.mechanics().map(|status| status.name));
        let names = self.named.values().map(|named| &named.name).chain(&self.gone).chain(&mods).map(String::as_str);
        let names = names.chain([Zone::MAIN_NAME]);
        let mut speakers = names.clone().chain(self.lines.iter().filter_map(|line| line.split(' ').next()));
        if !speakers.any(|name| starts_with_words(words, name)) {
            let name = words.split(' ').next().unwrap_or_default();
            return Err(format!("the trace has had no {}{}", quoted(name), suggestion(name, names)));
        }
        Ok(lines)
    }

    fn values(&self, world: &World, entity: &Entity) -> Vec<Reading> {
        let mut values = vec![Reading::new("asleep", "false", entity.asleep.to_string())];
        let zone = world.zone_of(entity.id).and_then(|zone| world.zone(zone)).map_or("", Zone::name);
        values.push(Reading::new("zone", Zone::MAIN_NAME, zone.to_owned()));
        values.push(Reading::new("team", "-", teams::of(world, entity).unwrap_or("-").to_owned()));
        values.extend(values_from_rules(world, Seen::Entity(entity)));
        if self.is_full {
            values.push(Reading::new("holder", "-", self.word_for(&entity.holder().into())));
            let look = entity.appearance().map(|own| printable(&own.look)).filter(|look| !look.is_empty());
            values.push(Reading::new("look", "-", look.unwrap_or_else(|| "-".into())));
            values.extend(self.fields(world, entity.id));
        }
        values
    }

    fn observe_the_rest(&mut self, world: &World, changes: &Changes) {
        self.print(EntityId::WORLD, self.fields(world, EntityId::WORLD));
        // A binding can change what a player is shown, though the player has not been touched.
        let touched = changes.touched.iter().filter_map(|id| world.entity(*id)).filter(|entity| !entity.is_player());
        for entity in touched.chain(world.players()) {
            // What a mod always shows only repeats fields, which are printed already. `expect` still finds it.
            let mut trees = outlines(world, entity);
            let standing = &interface::schema(world).windows;
            trees.retain(|name, _| {
                interface::is_shown(world, entity.id, name) || standing.iter().all(|tree| tree.name != *name)
            });
            self.print_interface(entity.id, trees);
        }
        for notice in changes.notices.iter().filter(|notice| notice.from.is_empty()) {
            self.lines.push(format!("{} told {}", self.word_for(&notice.to.unwrap_or_default().into()), notice.text));
        }
        self.lines.extend(changes.lines.iter().map(|line| format!("{} log {}", line.mechanic, printable(&line.text))));
        for fault in &changes.faults {
            self.lines.push(fault_line(fault));
        }
    }

    fn fields(&self, world: &World, id: EntityId) -> Vec<Reading> {
        let mut values = Vec::new();
        for (component, fields) in world.components(id) {
            for (field, value) in fields {
                values.push(Reading::new(&format!("{component}.{field}"), "", self.word_for(&value)));
            }
        }
        values
    }

    fn word_for(&self, value: &Value) -> String {
        match value {
            Value::Nothing => "-".into(),
            Value::Entity(id) => self.named.get(id).map_or_else(|| format!("#{id}"), |named| named.name.clone()),
            other => printable(&serde_json::json!(other).to_string()),
        }
    }

    /// Prints each value unless it is the last that was, or at first the default.
    fn print(&mut self, id: EntityId, values: Vec<Reading>) {
        let Some(Named { name, printed, .. }) = self.named.get_mut(&id) else { return };
        for Reading { key, default, value } in values {
            if *printed.get(&key).unwrap_or(&default) != value {
                self.lines.push(format!("{name} {key} {value}"));
                printed.insert(key, value);
            }
        }
    }

    /// Prints the lines that are new, and the names of the trees that have gone.
    fn print_interface(&mut self, id: EntityId, now: BTreeMap<String, Vec<String>>) {
        let Some(Named { name, shown, .. }) = self.named.get_mut(&id) else { return };
        self.lines
            .extend(shown.keys().filter(|tree| !now.contains_key(*tree)).map(|tree| format!("{name} hidden {tree}")));
        for (tree, outline) in &now {
            let new = outline.iter().filter(|line| shown.get(tree).is_none_or(|before| !before.contains(line)));
            self.lines.extend(new.map(|line| format!("{name} shown {tree} {line}")));
        }
        *shown = now;
    }

    fn introduce(&mut self, world: &World, entity: &Entity) {
        let unnamed = self.is_full.then(|| format!("{}#{}", world.prefab_name(entity), entity.id));
        if let Some(name) = name_of(entity).or(unnamed.as_deref()).filter(|_| !self.named.contains_key(&entity.id)) {
            self.lines.push(format!("{name} spawn {}", world.prefab_name(entity)));
            self.named.insert(entity.id, Named { name: name.to_owned(), ..Named::default() });
        }
    }
}

fn outlines(world: &World, entity: &Entity) -> BTreeMap<String, Vec<String>> {
    let mut outlines = BTreeMap::new();
    for tree in interface::shown(world, entity) {
        let lines = Vec::from_iter(tree.outline().iter().map(|line| printable(line)));
        outlines.extend((!lines.is_empty()).then_some((tree.key, lines)));
    }
    outlines
}

pub(super) fn fault_line(fault: &Fault) -> String {
    let cause = printable(fault.message.lines().next().unwrap_or_default());
    format!("{} fault in {}: {cause}", fault.mechanic, fault.what)
}

fn values_from_rules(world: &World, seen: Seen<'_>) -> Vec<Reading> {
    let lines = from_rules(world, seen).into_iter();
    lines.map(|TraceLine { key, default, value, .. }| Reading::new(key, &default, value)).collect()
}

fn event_words(event: &Event) -> Option<String> {
    Some(match event {
        Event::Animation(name) => format!("play {name}"),
        Event::Sound(name) => format!("sound {name}"),
        Event::Speech(key) => format!("say {key}"),
        Event::Effect { name, .. } => format!("effect {name}"),
        Event::Float { text, .. } => format!("float {text}"),
        _ => return None,
    })
}

fn from_rules(world: &World, seen: Seen<'_>) -> Vec<TraceLine> {
    let mut lines = Vec::new();
    world.rules().iter().for_each(|rule| rule.trace(world, seen, &mut lines));
    lines.sort_by_key(|line| line.rank);
    lines
}
