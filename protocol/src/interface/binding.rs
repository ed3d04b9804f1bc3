//! Bindings, which read what a client knows, and needs, which test it. The server reads them by the same code.

use super::properties;
use crate::{EntityId, Fields, TICKS_PER_SECOND, Value};

/// What one player knows of the world.
pub trait Source {
    /// The player.
    fn player(&self) -> EntityId;
    /// A field, if the entity has the component and the player is sent it.
    fn field(&self, id: EntityId, component: &str, field: &str) -> Option<Value>;
    /// What the player holds, in order.
    fn stacks(&self) -> Vec<Stack>;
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
        let stacks = source.stacks().into_iter().filter(|stack| prefab.is_empty() || stack.prefab == prefab);
        stacks.fold(0.0, |sum, stack| sum + stack.count).into()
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

/// A value as a player reads it.
pub(super) fn in_words(value: &Value, source: &dyn Source) -> String {
    match value {
        Value::Nothing => String::new(),
        Value::Boolean(value) => if *value { "yes" } else { "no" }.to_owned(),
        Value::Number(number) => ((number * 100.0).round() / 100.0 + 0.0).to_string(),
        Value::Text(text) => text.to_string(),
        Value::Entity(id) => source.name(*id).unwrap_or_default(),
        Value::List(items) => Vec::from_iter(items.iter().map(|item| in_words(item, source))).join(", "),
        Value::Map(entries) => {
            Vec::from_iter(entries.iter().map(|(key, value)| format!("{key} {}", in_words(value, source)))).join(", ")
        }
    }
}
