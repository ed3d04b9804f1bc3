//! The corpse manager, which keeps the corpses that some persist source wants and lets the rest erode.
//!
//! It describes nothing, so clients learn nothing of its list, its sources or its countdown.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use coldflame_engine::content::{Catalog, Checking, Count, Decimal, Key, Mistake, Name, Prefab, Seconds, Table};
use coldflame_engine::text::{Thousandths, check_name, quoted, suggestion};
use coldflame_engine::{Apply, Command, CommandError, Done, Entity, Journey, Mechanic, Moment, ParseError, Rule, Seen};
use coldflame_engine::{Timer, TraceLine, TypedCommand, Words, World, numbered, numbers};
use coldflame_protocol::{EntityId, RemovalCause, TICKS_PER_SECOND};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{HookCall, fighting};

/// The role of a [hook](Mechanic::hook) that says whether a creature or corpse is wanted. It can only look at the
/// world, and is a persist source under its name until that is removed.
pub const PERSIST_SOURCE: &str = "persist source";

/// The most persist sources; every check asks each of them about each corpse.
pub const SOURCES_MAX: usize = 256;

/// The built-in rules of sources. The first parameter of the second is the age in ticks at which a corpse is let go.
const KINDS: &str = "kinds";
const FRESH_KINDS: &str = "fresh-kinds";

pub(crate) fn mechanic() -> Mechanic {
    Mechanic::new("corpses")
        .numbers::<Numbers>()
        .key::<Sources>(Table::File, "sources")
        .key::<PresetSources>(Table::Preset, "sources")
        .derived_prefabs(corpse_prefab)
        .typed::<Corpse>("corpse", Journey::Dropped)
        .typed_of_the_world::<Manager>()
        .typed_timer(RELEASED)
        .typed_timer(ERODED)
        .typed_command::<AddSource>()
        .typed_command::<RemoveSource>()
        .line(("source", "add KEY KIND[,KIND...] [SECONDS] | remove KEY", "add or remove a persist source"), parse)
        .records(&["corpse"])
        .rule(&Corpses)
}

numbers!(Numbers {
    corpses.limit: Count<0, 100_000> = Count(200),
    corpses.check_seconds: Seconds = Decimal::whole(10),
    corpses.check_spread_seconds: Seconds = Decimal::whole(5),
    corpses.erode_seconds: Seconds = Decimal::whole(2),
});

/// A file's `[sources]`. One replaces that of its name in an earlier file.
#[derive(Debug, Deserialize)]
struct Sources(BTreeMap<Name, SourceKey>);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceKey {
    kinds: Vec<Name>,
    seconds: Option<Seconds>,
}

fn source_named<'a>(catalog: &'a Catalog, name: &str) -> Option<&'a SourceKey> {
    catalog.file_keys().find_map(|Sources(sources)| sources.get(name))
}

impl Key for Sources {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        for (name, source) in &self.0 {
            check_name(name.get_ref()).map_err(|why| (name.clone(), why))?;
            let is_in_force = source_named(checking.catalog, name.get_ref()).is_some_and(|it| std::ptr::eq(it, source));
            for kind in source.kinds.iter().filter(|_| is_in_force) {
                let kind = checking.named(kind)?;
                kind.require(fighting::is_a_creatures(kind.prefab), "is not a creature")?;
            }
        }
        Ok(())
    }
}

/// Those that a world starts with.
#[derive(Debug, Deserialize)]
struct PresetSources(Vec<Name>);

impl Key for PresetSources {
    fn check(&self, checking: &Checking<'_>) -> Result<(), Mistake> {
        checking.require(self.0.len() <= SOURCES_MAX, &format!("has over {SOURCES_MAX} sources"))?;
        let Some(name) = self.0.iter().find(|name| source_named(checking.catalog, name.get_ref()).is_none()) else {
            return Ok(());
        };
        let known = checking.catalog.file_keys().flat_map(|Sources(sources)| sources.keys());
        let hint = suggestion(name.get_ref(), known.map(|known| known.get_ref().as_str()));
        Err((name.clone(), format!("{} is not a source{hint}", quoted(name.get_ref()))))
    }
}

/// The creature that a prefab was made for.
#[derive(Debug)]
struct CorpseOf(String);

impl Key for CorpseOf {
    fn tag(&self, _: &Prefab) -> Option<&'static str> {
        Some("corpse")
    }
}

fn corpse_prefab(name: &str, creature: &Prefab) -> Option<(String, Prefab)> {
    let mut corpse = Prefab::default();
    corpse.keys.insert("corpse_of", CorpseOf(name.to_owned()));
    fighting::is_a_creatures(creature).then(|| (prefab_name(name), corpse))
}

fn prefab_name(creature: &str) -> String {
    format!("{creature}corpse")
}

#[derive(Clone, Debug, PartialEq)]
struct Manager {
    /// Each persist source's rule, by key.
    sources: BTreeMap<String, HookCall>,
    countdown_ticks: u64,
    /// The keys of mechanics' sources that have been removed. The others count without being listed.
    withdrawn: Vec<String>,
}

numbered!(Manager = 10 { 1: sources, 2: countdown_ticks, 3: withdrawn });

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Corpse {
    /// The keys of the sources that hold it, sorted.
    sources: Vec<String>,
    /// The world time of its creation.
    since: u64,
}

numbered!(Corpse = 10 { 1: sources, 2: since });

const RELEASED: Timer = Timer::new(9, "corpse released", erode_unless_held);
const ERODED: Timer = Timer::new(10, "corpse eroded", |world, id| {
    world.record("corpse", None, id, |world| format!("{} eroded", world.noun(id)));
    world.remove(id, RemovalCause::Eroded);
});

#[derive(Debug)]
struct Corpses;

impl Rule for Corpses {
    fn equip(&self, world: &World, prefab: &Prefab, entity: &mut Entity) {
        entity.set(prefab.get::<CorpseOf>().map(|_| Corpse { sources: Vec::new(), since: world.time() }));
    }

    fn react(&self, world: &mut World, _: EntityId, moment: Moment<'_>) {
        match moment {
            Moment::AfterTimers => manage(world),
            Moment::Reloaded { earlier, earlier_hooks } => {
                take_sources_of_preset(world, earlier);
                for (_, key) in earlier_hooks.iter().filter(|(role, _)| *role == PERSIST_SOURCE) {
                    if !sources(world).contains(&**key) {
                        release_all_from(world, key);
                    }
                }
            }
            _ => {}
        }
    }

    fn summarise(&self, _: &World, entity: &Entity, out: &mut Map<String, Value>) {
        out.insert("sources".into(), json!(sources_of(entity)));
    }

    fn trace(&self, world: &World, seen: Seen<'_>, out: &mut Vec<TraceLine>) {
        let joined = |sources: &[String]| if sources.is_empty() { "-".into() } else { sources.join(",") };
        match seen {
            Seen::Entity(entity) => {
                out.push(TraceLine::state(4, "eroding", false, world.has_tag(entity, "eroding")));
                out.extend(sources_of(entity).map(|sources| TraceLine::state(7, "sources", "-", joined(sources))));
            }
            Seen::World => out.push(TraceLine::state(0, "corpses", 0, count(world))),
            _ => {}
        }
    }

    fn check(&self, world: &World) -> Result<(), String> {
        let mut rules = world.own::<Manager>().into_iter().flat_map(|manager| manager.sources.values());
        rules.try_for_each(|rule| check_rule(world, rule))
    }
}

/// The corpses, in order of creation.
pub fn all(world: &World) -> impl Iterator<Item = &Entity> {
    world.entities_with::<Corpse>().filter_map(|id| world.entity(id))
}

/// How many there are.
pub fn count(world: &World) -> usize {
    world.entities_with::<Corpse>().len()
}

/// How many the manager keeps.
pub fn limit(world: &World) -> usize {
    world.numbers::<Numbers>().limit.0 as usize
}

/// Whether there are so many that a death leaves no more.
pub fn is_full(world: &World) -> bool {
    count(world) >= limit(world)
}

/// The manager's debug string.
pub fn summary(world: &World) -> String {
    format!("Persisting {} corpses", count(world))
}

pub(crate) fn is_corpse(entity: &Entity) -> bool {
    entity.has::<Corpse>()
}

/// The keys of the persist sources that hold a corpse, sorted.
pub fn sources_of(entity: &Entity) -> Option<&[String]> {
    entity.get::<Corpse>().map(|corpse| &corpse.sources[..])
}

/// The keys of the persist sources.
pub fn sources(world: &World) -> BTreeSet<&str> {
    let mut keys = BTreeSet::from_iter(world.hook_names(PERSIST_SOURCE));
    if let Some(Manager { sources, withdrawn, .. }) = world.own() {
        withdrawn.iter().for_each(|key| _ = keys.remove(key.as_str()));
        keys.extend(sources.keys().map(String::as_str));
    }
    keys
}

/// The rule that wants these creatures, and their corpses for ever or until they are so many ticks old.
pub fn rule_of_kinds(kinds: impl IntoIterator<Item = impl Into<String>>, ticks: Option<u64>) -> HookCall {
    let parameters = ticks.map(|ticks| ticks.to_string()).into_iter().chain(kinds.into_iter().map(Into::into));
    HookCall::new(if ticks.is_some() { FRESH_KINDS } else { KINDS }, parameters)
}

/// What [`rule_of_kinds`] was given, if it made the rule.
fn kinds_of(rule: &HookCall) -> Option<(&[String], Option<u64>)> {
    match (rule.key.as_str(), &rule.parameters[..]) {
        (KINDS, kinds) => Some((kinds, None)),
        (FRESH_KINDS, [ticks, kinds @ ..]) => Some((kinds, Some(ticks.parse().unwrap_or(0)))),
        _ => None,
    }
}

fn check_rule(world: &World, rule: &HookCall) -> Result<(), String> {
    if kinds_of(rule).is_some() { Ok(()) } else { world.check_hook(PERSIST_SOURCE, &rule.key) }
}

fn wants(world: &mut World, key: &str, id: EntityId) -> bool {
    let rule = world.own::<Manager>().and_then(|manager| manager.sources.get(key));
    if let Some(((kinds, ticks), entity)) = rule.and_then(kinds_of).zip(world.entity(id)) {
        let kind = world.prefab(entity).get().map_or(world.prefab_name(entity), |CorpseOf(creature)| creature);
        let age = entity.get::<Corpse>().map_or(0, |corpse| world.time().saturating_sub(corpse.since));
        return ticks.is_none_or(|ticks| age < ticks) && kinds.iter().any(|wanted| wanted == kind);
    }
    let rule = rule.cloned().unwrap_or_else(|| HookCall::plain(key));
    match world.ask_hook(PERSIST_SOURCE, &rule.key, id, &rule.arguments()) {
        Ok(answer) => answer == true.into(),
        Err(_) if world.source().is_first_revision() => false,
        // One that cannot be asked loses nothing by it.
        Err(_) => world.get::<Corpse>(id).is_none_or(|corpse| corpse.sources.iter().any(|held| held == key)),
    }
}

/// Whether the creature would leave a corpse if it died now.
pub fn would_retain(world: &mut World, id: EntityId) -> bool {
    let keys = Vec::from_iter(sources(world).into_iter().map(str::to_owned));
    world.has_rule("corpses") && !is_full(world) && keys.iter().any(|key| wants(world, key, id))
}

/// Makes the preset's sources those of the present content, where it differs from `earlier`.
fn take_sources_of_preset(world: &mut World, earlier: Option<&Catalog>) {
    let of_preset = |catalog: &Catalog| {
        let keys = catalog
            .preset(world.preset())
            .and_then(|preset| preset.keys.get())
            .map_or(&[][..], |PresetSources(keys)| keys);
        let rule = |it: &SourceKey| rule_of_kinds(it.kinds.iter().map(Name::get_ref), it.seconds.map(Seconds::ticks));
        Vec::from_iter(
            keys.iter().filter_map(|key| Some((key.get_ref().clone(), rule(source_named(catalog, key.get_ref())?)))),
        )
    };
    let (before, after) = (earlier.map(of_preset).unwrap_or_default(), of_preset(world.catalog()));
    for (key, _) in before.iter().filter(|(key, _)| after.iter().all(|(kept, _)| kept != key)) {
        remove_source(world, key);
    }
    world.own_mut::<Manager>().sources.extend(after.into_iter().filter(|source| !before.contains(source)));
}

/// Says whether there was one.
fn remove_source(world: &mut World, key: &str) -> bool {
    if !sources(world).contains(key) {
        return false;
    }
    let is_a_mechanics = world.check_hook(PERSIST_SOURCE, key).is_ok();
    let manager = world.own_mut::<Manager>();
    manager.sources.remove(key);
    manager.withdrawn.retain(|withdrawn| withdrawn != key);
    manager.withdrawn.extend(is_a_mechanics.then(|| key.to_owned()));
    release_all_from(world, key);
    true
}

/// Brings back a mechanic's persist source that has been removed.
pub fn restore_source(world: &mut World, key: &str) -> Result<(), String> {
    world.check_hook(PERSIST_SOURCE, key)?;
    world.own_mut::<Manager>().withdrawn.retain(|withdrawn| withdrawn != key);
    Ok(())
}

fn release_all_from(world: &mut World, key: &str) {
    for id in Vec::from_iter(world.entities_with::<Corpse>()) {
        if let Some(corpse) = world.get_mut::<Corpse>(id) {
            corpse.sources.retain(|held| held != key);
        }
        release(world, id);
    }
}

/// Removes a creature that has died, and gives its corpse if it leaves one.
pub(crate) fn bury(world: &mut World, id: EntityId) -> Option<EntityId> {
    let is_wanted = would_retain(world, id);
    let creature = world.entity(id)?;
    let corpse = world.prefab_named(&prefab_name(world.prefab_name(creature))).filter(|_| is_wanted);
    let (place, label) = (creature.location(), creature.label().map(|label| format!("{label}.corpse")));
    world.remove(id, RemovalCause::Died);
    // A listener may have removed the zone, as when a dungeon ends with its boss.
    world.zone(place.zone)?;
    let corpse = world.spawn(corpse?, place, |corpse| corpse.set_label(label));
    world.record("corpse", None, corpse, |world| world.noun(corpse).to_owned());
    Some(corpse)
}

/// Step 4 of a tick.
fn manage(world: &mut World) {
    if sources(world).is_empty() {
        return;
    }
    if let countdown @ 1.. = &mut world.own_mut::<Manager>().countdown_ticks {
        *countdown -= 1;
        return;
    }
    let rules = world.numbers::<Numbers>();
    world.own_mut::<Manager>().countdown_ticks =
        rules.check_seconds.ticks_plus_random(rules.check_spread_seconds, world.random());
    check(world);
}

fn check(world: &mut World) {
    let keys = Vec::from_iter(sources(world).into_iter().map(str::to_owned));
    for (place, id) in Vec::from_iter(world.entities_with::<Corpse>()).into_iter().enumerate() {
        let is_kept = place < limit(world);
        let sources: Vec<String> = keys.iter().filter(|key| is_kept && wants(world, key, id)).cloned().collect();
        if sources.len() < keys.len() {
            release(world, id);
        }
        if let Some(corpse) = world.get_mut::<Corpse>(id) {
            corpse.sources = sources;
        }
    }
}

fn release(world: &mut World, id: EntityId) {
    world.restart_timer(id, RELEASED, 1);
}

fn erode_unless_held(world: &mut World, id: EntityId) {
    if world.get::<Corpse>(id).is_some_and(|corpse| corpse.sources.is_empty()) {
        world.set_tag(id, "eroding", true);
        world.ensure_timer(id, ERODED, world.numbers::<Numbers>().erode_seconds.ticks());
    }
}

fn parse(words: &mut Words<'_>) -> Result<Command, ParseError> {
    let (verb, key) = (words.choice(&["add", "remove"])?, words.word("KEY")?);
    if verb == "remove" {
        return Ok(RemoveSource { key }.into());
    }
    let mut kinds = words.word("KIND")?;
    while kinds.ends_with(',') {
        kinds += &words.word("KIND")?;
    }
    let seconds = if words.is_empty() { None } else { Some(words.number("SECONDS", 0.0..=31_536_000.0)?) };
    let ticks = seconds.map(|seconds| Seconds::ticks(Decimal((seconds * 1000.0).round() as i64)));
    Ok(AddSource { key, rule: rule_of_kinds(kinds.split(',').map(str::trim), ticks) }.into())
}

/// Adds a persist source, or replaces its rule.
#[derive(Clone, Debug, PartialEq)]
pub struct AddSource {
    /// Its name.
    pub key: String,
    /// What [`rule_of_kinds`] gives, or a mechanic's [hook](PERSIST_SOURCE).
    pub rule: HookCall,
}

numbered!(AddSource = 14 { 1: key, 2: rule });

impl TypedCommand for AddSource {}

impl fmt::Display for AddSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "source add {} ", Words::escape(&self.key))?;
        let Some((kinds, ticks)) = kinds_of(&self.rule) else {
            return write!(formatter, "{}({})", self.rule.key, self.rule.parameters.join(","));
        };
        // Rounded down, as reading it rounds up.
        let seconds = |ticks: u64| Thousandths((ticks.saturating_mul(1000) / u64::from(TICKS_PER_SECOND)) as i64);
        write!(
            formatter,
            "{}{}",
            kinds.join(","),
            ticks.map(|ticks| format!(" {}", seconds(ticks))).unwrap_or_default()
        )
    }
}

impl Apply for AddSource {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        check_name(&self.key).and_then(|()| check_rule(world, &self.rule))?;
        for kind in kinds_of(&self.rule).into_iter().flat_map(|(kinds, _)| kinds) {
            if !fighting::is_a_creatures(
                world.catalog().prefab(kind).ok_or_else(|| world.catalog().no_such_prefab(kind))?,
            ) {
                return Err(format!("{} is not a creature", quoted(kind)).into());
            }
        }
        let sources = &mut world.own_mut::<Manager>().sources;
        if sources.len() >= SOURCES_MAX && !sources.contains_key(&self.key) {
            return Err(format!("a world can have at most {SOURCES_MAX} persist sources").into());
        }
        sources.insert(self.key.clone(), self.rule.clone());
        Ok(Done::default())
    }
}

/// Removes a persist source. An unknown key is no error, as journals have such commands.
#[derive(Clone, Debug, PartialEq)]
pub struct RemoveSource {
    /// Its name.
    pub key: String,
}

numbered!(RemoveSource = 15 { 1: key });

impl TypedCommand for RemoveSource {}

impl fmt::Display for RemoveSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "source remove {}", Words::escape(&self.key))
    }
}

impl Apply for RemoveSource {
    fn apply(&self, world: &mut World) -> Result<Done, CommandError> {
        let mut done = Done::default();
        if !remove_source(world, &self.key) {
            let hint = suggestion(&self.key, sources(world));
            done.text = Some(format!("nothing was removed: there is no persist source {}{hint}", quoted(&self.key)));
        }
        Ok(done)
    }
}
