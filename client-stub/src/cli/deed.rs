//! `do ACTION [TARGET] [ARGUMENTS]`: an action of the server's schema, which says how to read each word.

use coldflame_stub::protocol::schema::{ActionSchema, ArgumentSchema, TargetSchema};
use coldflame_stub::protocol::{Action, EntityId, Kind, Replica, Value};

use crate::target;

/// Reads what follows `do`. Of several actions with one name, it takes the first whose target fits.
pub fn parse(text: &str, replica: &Replica) -> Result<Action, String> {
    let mut words = Words(text);
    let name = words.next()?.unwrap_or_default();
    let named = replica.schema().actions.iter().filter(|action| action.name.eq_ignore_ascii_case(&name));
    // One that does not fit is sent all the same, for the server to say why.
    let best = named.map(|action| read(action, words, replica)).min_by_key(|reading| match reading {
        Ok(Reading { fits: true, .. }) => 0,
        Ok(_) => 1,
        Err(_) => 2,
    });
    Ok(best.ok_or_else(|| format!("the server has no action {name:?}; `help` lists them"))??.action)
}

/// Its usage, and what it is for.
pub fn help(action: &ActionSchema) -> String {
    let about = if action.description.is_empty() { &action.label } else { &action.description };
    format!("{:16}  {about}", usage(action)).trim_end().to_owned()
}

fn usage(action: &ActionSchema) -> String {
    let target = action.target.iter().map(|target| {
        let kind = target.component.as_deref().or(target.tag.as_deref()).unwrap_or("target").to_uppercase();
        if target.held { format!("HELD-{kind}") } else { kind }
    });
    let arguments = action.arguments.iter().map(|ArgumentSchema { name, kind, choices, optional, .. }| {
        let word = match kind {
            Kind::Point => "X Z".to_owned(),
            _ if choices.is_empty() => name.to_uppercase(),
            _ => choices.join("|"),
        };
        if *optional { format!("[{word}]") } else { word }
    });
    ["do".into(), action.name.clone()].into_iter().chain(target).chain(arguments).collect::<Vec<_>>().join(" ")
}

struct Reading {
    action: Action,
    /// Whether the target is of the kind that the action is for.
    fits: bool,
}

fn read(action: &ActionSchema, mut words: Words<'_>, replica: &Replica) -> Result<Reading, String> {
    let misuse = || format!("write it as `{}`", usage(action));
    let (mut target, mut is_fit) = (None, true);
    if let Some(wanted) = &action.target {
        let word = words.next()?.ok_or_else(misuse)?;
        let id = if wanted.held {
            target::held(&word, replica, |held| fits(wanted, held.id, replica))?
        } else {
            target::nearest(&word, replica, |entity| fits(wanted, entity.id, replica))?
        };
        (target, is_fit) = (Some(id), fits(wanted, id, replica));
    }
    let mut arguments = Vec::new();
    for (index, argument) in action.arguments.iter().enumerate() {
        let takes_the_rest = argument.kind == Kind::Text && index + 1 == action.arguments.len();
        arguments.push(match if takes_the_rest { words.rest()? } else { words.next()? } {
            Some(x) if argument.kind == Kind::Point && x != "-" => {
                let z = words.next()?.ok_or_else(misuse)?;
                let coordinates = [x, z].map(|word| Kind::Number.parse(&word).unwrap_or_default());
                Value::List(coordinates.into()).as_point().ok_or_else(misuse)?.into()
            }
            Some(word) => value(argument, &word, replica)?,
            None if argument.optional => Value::Nothing,
            None => return Err(misuse()),
        });
    }
    match words.next()? {
        Some(_) => Err(misuse()),
        None => Ok(Reading { action: Action::Do { name: action.name.clone(), target, arguments }, fits: is_fit }),
    }
}

fn fits(wanted: &TargetSchema, id: EntityId, replica: &Replica) -> bool {
    let tags = if wanted.held {
        replica.held().find(|held| held.id == id).map(|held| held.tags)
    } else {
        replica.entity(id).map(|entity| entity.components.tags().collect())
    };
    tags.is_some_and(|tags| wanted.tag.iter().all(|name| tags.iter().any(|tag| replica.tag_name(*tag) == name)))
        && wanted.component.iter().all(|name| replica.component(id, name).is_some())
}

fn value(argument: &ArgumentSchema, word: &str, replica: &Replica) -> Result<Value, String> {
    let ArgumentSchema { name, kind, choices, .. } = argument;
    match kind {
        _ if argument.optional && word == "-" => Ok(Value::Nothing),
        Kind::Entity if argument.held => target::held(word, replica, |_| true).map(Value::Entity),
        Kind::Entity => target::nearest(word, replica, |_| true).map(Value::Entity),
        Kind::Text if !choices.is_empty() => {
            let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(word));
            choice
                .map(|choice| choice.as_str().into())
                .ok_or_else(|| format!("{name} is one of {}", choices.join(", ")))
        }
        _ => kind.parse(word).ok_or_else(|| format!("{name} is a {}, which {word:?} is not", kind.name())),
    }
}

/// Words between spaces, or in double quotes.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a str);

impl Words<'_> {
    pub fn next(&mut self) -> Result<Option<String>, String> {
        let text = self.0.trim_start();
        let (word, rest) = match text.strip_prefix('"') {
            Some(inside) => inside.split_once('"').ok_or("a quote is not closed")?,
            None => text.split_once(char::is_whitespace).unwrap_or((text, "")),
        };
        self.0 = rest;
        Ok((!text.is_empty()).then(|| word.to_owned()))
    }

    /// All that is left, so that a last text needs no quotes.
    fn rest(&mut self) -> Result<Option<String>, String> {
        match self.0.trim() {
            text if text.is_empty() || text.starts_with('"') => self.next(),
            _ => Ok(Some(std::mem::take(&mut self.0).trim().to_owned())),
        }
    }
}
