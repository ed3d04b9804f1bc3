//! Bindings, which read what a client knows, and needs, which test it. The server reads them by the same code.

use super::{TEXT_CHARS_MAX, properties};
use crate::{EntityId, Fields, TICKS_PER_SECOND, Value};

/// What one player knows of the world.
pub trait Source {
    /// The player.
    fn player(&self) -> EntityId;
    /// A field, if the entity has the component and the player is sent it.
    fn field(&self, id: EntityId, component: &str, field: &str) -> Option<Value>;
    /// What the player holds, in order.
    fn stacks(&self) -> Vec<Stack>;
    /// How many of a prefab the player holds, or of all things if its name is empty.
    fn count(&self, prefab: &str) -> f64 {
        Stack::total(&self.stacks(), prefab)
    }
    /// Whether an entity is in view, on the ground, and within so many thousandths of a unit of the player.
    fn is_near(&self, id: EntityId, range: u32) -> bool;
    /// What players know an entity as.
    fn name(&self, id: EntityId) -> Option<String>;
    /// What players know a prefab as.
    fn label(&self, prefab: &str) -> String;
    /// The world's time, in ticks.
    fn time(&self) -> u64;
}

/// Something that the player holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Stack {
    /// Which one.
    pub id: EntityId,
    /// The name of its prefab.
    pub prefab: String,
    /// Its field `count`, or 1.
    pub count: f64,
}

impl Stack {
    /// How many of a prefab there are among them, or of all things if its name is empty.
    pub fn total(stacks: &[Self], prefab: &str) -> f64 {
        let stacks = stacks.iter().filter(|stack| prefab.is_empty() || stack.prefab == prefab);
        stacks.fold(0.0, |sum, stack| sum + stack.count)
    }
}

/// Whether an action or a node is there for a player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Offer {
    /// It is.
    Offered,
    /// It is shown, but cannot be used, for this reason.
    Greyed(String),
    /// It is not shown.
    Hidden,
}

/// Tests needs. `subject` is whose fields they mean unless they say: an action's target, or what a label is over.
pub fn offer(needs: &[Value], subject: EntityId, source: &dyn Source) -> Offer {
    let mut outcome = Offer::Offered;
    for need in needs.iter().map(properties).filter(|need| !is_met(need, subject, source)) {
        match need.get("why").and_then(Value::as_text) {
            None => return Offer::Hidden,
            Some(why) if outcome == Offer::Offered => outcome = Offer::Greyed(why.to_owned()),
            Some(_) => {}
        }
    }
    outcome
}

fn is_met(need: &Fields, subject: EntityId, source: &dyn Source) -> bool {
    let value = read(need, subject, source).unwrap_or_default();
    let compared = |bound: &Value| value.as_number()?.partial_cmp(&bound.as_number()?);
    let mut tests = need.iter().filter_map(|(test, wanted)| match test.as_str() {
        "is" => Some(value == *wanted),
        "is_not" => Some(value != *wanted),
        "at_least" => Some(compared(wanted).is_some_and(|order| order.is_ge())),
        "at_most" => Some(compared(wanted).is_some_and(|order| order.is_le())),
        "is_player" => Some((value == source.player().into()) == is_true(wanted)),
        _ => None,
    });
    tests.next().map_or_else(|| is_true(&value), |first| first && tests.all(|passes| passes))
}

/// Whether it is anything but nothing, false, zero or empty.
pub(super) fn is_true(value: &Value) -> bool {
    match value {
        Value::Nothing => false,
        Value::Boolean(value) => *value,
        Value::Number(number) => *number != 0.0,
        Value::Text(text) => !text.is_empty(),
        Value::Entity(_) => true,
        Value::List(items) => !items.is_empty(),
        Value::Map(entries) => !entries.is_empty(),
    }
}

/// What a binding stands for, if the player knows it.
pub(super) fn read(binding: &Fields, subject: EntityId, source: &dyn Source) -> Option<Value> {
    let value = if let Some(prefab) = binding.get("holds").and_then(Value::as_text) {
        source.count(prefab).into()
    } else if let Some(name) = binding.get("field").and_then(Value::as_text) {
        let of = match binding.get("of") {
            None => subject,
            Some(Value::Entity(id)) => *id,
            Some(word) if word.as_text() == Some("world") => EntityId::WORLD,
            Some(_) => source.player(),
        };
        let (component, field) = name.rsplit_once('.')?;
        source.field(of, component, field)?
    } else {
        binding.get("time")?.clone()
    };
    if !binding.contains_key("countdown") {
        return Some(value);
    }
    let left = (value.as_number()? - source.time() as f64 / f64::from(TICKS_PER_SECOND)).ceil().max(0.0) as u64;
    Some(format!("{}:{:02}", left / 60, left % 60).into())
}

/// Values one after another, as a player reads them.
pub(super) fn in_words(values: &[Value], source: &dyn Source) -> String {
    let mut words = String::new();
    values.iter().for_each(|value| add_words(value, source, &mut words));
    words.truncate(words.char_indices().nth(TEXT_CHARS_MAX).map_or(words.len(), |(end, _)| end));
    words
}

/// It stops once the rest is sure to be cut.
fn add_words(value: &Value, source: &dyn Source, out: &mut String) {
    let is_full = |out: &str| out.len() >= 4 * TEXT_CHARS_MAX;
    let mut add_entries = |entries: &mut dyn Iterator<Item = (Option<&String>, &Value)>| {
        for (place, (key, value)) in entries.enumerate() {
            if is_full(out) {
                break;
            }
            out.push_str(if place > 0 { ", " } else { "" });
            out.extend(key.into_iter().flat_map(|key| [key, " "]));
            add_words(value, source, out);
        }
    };
    match value {
        Value::List(items) => add_entries(&mut items.iter().map(|item| (None, item))),
        Value::Map(entries) => add_entries(&mut entries.iter().map(|(key, value)| (Some(key), value))),
        _ if is_full(out) => {}
        Value::Nothing => {}
        Value::Boolean(value) => out.push_str(if *value { "yes" } else { "no" }),
        Value::Number(number) => out.push_str(&((number * 100.0).round() / 100.0 + 0.0).to_string()),
        Value::Text(text) => out.extend(text.chars().take(TEXT_CHARS_MAX)),
        Value::Entity(id) => out.extend(source.name(*id)),
    }
}
