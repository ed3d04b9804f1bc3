//! A player's answers to the interface. Each is checked against the tree as that player is shown it.

use std::sync::Arc;

use coldflame_protocol::interface::{BAG, CLOSE, DRAG, Node, PRESS, Source, properties, resolve};
use coldflame_protocol::{EntityId, Fields, Kind, Refusal, Value};

use super::closing::{self, check_near, shut};
use super::knowledge::Knowledge;
use super::{HANDLER, on_screen};
use crate::command::{CommandError, Done, Target};
use crate::text::{line_for_players, quoted};
use crate::world::mechanic::{Occasion, calls, perform};
use crate::world::{World, chat};

/// Carries out one of the interface's actions, if that is what the name means. Whoever types one can leave out its
/// brackets and the stamps, and name a node by its text.
pub(crate) fn answer(
    world: &mut World,
    who: &Target,
    name: &str,
    values: &[Value],
) -> Option<Result<Done, CommandError>> {
    let is_typed = matches!(who, Target::Name(_));
    let is_meant = |action: &&str| {
        *action == name
            || is_typed && action[1..action.len() - 1] == *name && !world.registry.actions.contains_key(name)
    };
    let action = [PRESS, DRAG, CLOSE].into_iter().find(is_meant)?;
    Some(world.find_player(who).and_then(|player| {
        let answer = Answer { player, is_typed, values };
        match action {
            _ if world.is_paused() => Err(Refusal::Paused.into()),
            PRESS => answer.press(world, who),
            DRAG => answer.drag(world),
            _ => answer.close(world),
        }
    }))
}

struct Answer<'a> {
    player: EntityId,
    is_typed: bool,
    /// Those that are yet to be read.
    values: &'a [Value],
}

fn declined(why: impl AsRef<str>) -> CommandError {
    CommandError::Declined(line_for_players(why.as_ref()))
}

impl<'a> Answer<'a> {
    fn press(mut self, world: &mut World, who: &Target) -> Result<Done, CommandError> {
        let window = self.window(world)?;
        let node = self.node(&window)?;
        if !node.is_pressable() {
            return Err(declined("that cannot be pressed"));
        }
        // One that has a `button` is shut on the player's screen alone, and stays to be opened again.
        let closes = *node.get("closes") == true.into() && *window.get("button") == Value::Nothing;
        let closed = closes.then_some(window.key.as_str());
        if let Value::List(call) = node.get("on_press") {
            let mut event = Fields::from([("inputs".to_owned(), self.inputs(&window)?.into())]);
            event.extend((node.kind == "item").then(|| ("item".to_owned(), node.get("value").clone())));
            return handle(world, self.player, call, event, closed);
        }
        let done = match node.get("action").as_text() {
            Some(action) => perform::by_name(world, who, action, &[], None)?,
            None => Done::default(),
        };
        if let Some(name) = closed {
            shut(world, self.player, name)?;
        }
        Ok(done)
    }

    fn drag(mut self, world: &mut World) -> Result<Done, CommandError> {
        let source = self.window(world)?;
        let item = self.node(&source)?;
        let window = self.window(world)?;
        let onto = self.node(&window)?;
        let grid = source.all().find(|grid| grid.kind == "grid" && grid.children.iter().any(|it| it.key == item.key));
        let (Some(grid), Value::List(call)) = (grid, onto.get("on_drop")) else {
            return Err(declined("that cannot be dropped there"));
        };
        let mut event = Fields::from([
            ("inputs".to_owned(), self.inputs(&window)?.into()),
            ("item".to_owned(), item.get("value").clone()),
            ("from".to_owned(), grid.key.as_str().into()),
        ]);
        event.extend((onto.kind == "item").then(|| ("onto".to_owned(), onto.get("value").clone())));
        handle(world, self.player, call, event, None)
    }

    fn close(mut self, world: &mut World) -> Result<Done, CommandError> {
        let name = self.word()?;
        let player = world.entity(self.player).ok_or(Refusal::Gone)?;
        // One that has just gone by itself is as the player wants it.
        let window = on_screen(world, player).find(|tree| tree.name == name);
        if let Some(root) = window.map(|window| properties(&window.nodes[0])) {
            let stays = root.get("closable") == Some(&false.into()) || root.contains_key("button");
            if stays || root.get("kind") != Some(&"window".into()) {
                return Err(declined("that cannot be closed"));
            }
            shut(world, self.player, name)?;
        }
        Ok(Done::default())
    }

    fn word(&mut self) -> Result<&'a str, CommandError> {
        const USAGE: &str = "usage: do PLAYER press WINDOW NODE [INPUT VALUE]..., \
                             do PLAYER drag WINDOW ITEM WINDOW NODE, or do PLAYER close WINDOW";
        let mistake = if self.is_typed { USAGE.to_owned().into() } else { CommandError::from(Refusal::BadArguments) };
        self.values.split_off_first().and_then(Value::as_text).ok_or(mistake)
    }

    fn window(&mut self, world: &World) -> Result<Node, CommandError> {
        let (name, player) = (self.word()?, world.entity(self.player).ok_or(Refusal::Gone)?);
        let knowledge = Knowledge::of(world, player);
        let window = match on_screen(world, player).find(|tree| tree.name == name) {
            Some(tree) => resolve(name, tree.nodes, player.id, &knowledge),
            None if name == BAG => bag(&knowledge),
            None => None,
        };
        let window = window.ok_or_else(|| declined("that window is not open"))?;
        check_near(world, player.id, &window.properties)?;
        Ok(window)
    }

    fn node<'w>(&mut self, window: &'w Node) -> Result<&'w Node, CommandError> {
        let key = self.word()?;
        let node = if self.is_typed {
            window.find_named(key).ok_or_else(|| declined(format!("{} is not shown", quoted(key))))?
        } else {
            let stamp = self.values.split_off_first().ok_or(Refusal::BadArguments)?;
            let node = window.find(key).filter(|node| node.get("stamp") == stamp);
            node.ok_or_else(|| declined("that has just changed: look again"))?
        };
        match node.disabled() {
            None => Ok(node),
            Some("") => Err(declined("that cannot be done now")),
            Some(why) => Err(declined(why)),
        }
    }

    /// The value of each of the window's inputs: what was given, or else what it was shown with.
    fn inputs(&mut self, window: &Node) -> Result<Fields, CommandError> {
        let inputs = Vec::from_iter(window.all().filter(|node| node.kind == "input"));
        let mut given = Fields::new();
        while !self.values.is_empty() {
            let key = self.word()?;
            if self.is_typed && !inputs.iter().any(|input| input.key == key) {
                return Err(format!("the window has no input {}", quoted(key)).into());
            }
            given.insert(key.to_owned(), self.values.split_off_first().ok_or(Refusal::BadArguments)?.clone());
        }
        let mut values = Fields::new();
        for input in inputs {
            let value = match input.disabled() {
                Some(_) => input.get("value").clone(),
                None => self.input(input, given.get(&input.key).unwrap_or(input.get("value")))?,
            };
            values.insert(input.key.clone(), value);
        }
        Ok(values)
    }

    fn input(&self, input: &Node, value: &Value) -> Result<Value, CommandError> {
        let name = if input.text().is_empty() { &input.key } else { input.text() };
        let wrong = |wanted: String| declined(format!("{name} has to be {wanted}"));
        let kind = match input.get("type").as_text() {
            Some("number") => Kind::Number,
            Some("boolean") => Kind::Boolean,
            _ => Kind::Text,
        };
        let value = match value {
            Value::Text(word) if self.is_typed => kind.parse(word).unwrap_or(value.clone()),
            Value::Nothing if kind == Kind::Boolean => false.into(),
            Value::Nothing if kind == Kind::Text => match input.get("choices") {
                Value::List(choices) => choices.first().cloned().unwrap_or_default(),
                _ => "".into(),
            },
            value => value.clone(),
        };
        let number = |property, default| input.get(property).as_number().unwrap_or(default);
        // Unless a mod says otherwise, a number is a count, as a negative or a fraction would be a way to cheat.
        let (min, max, step) = (number("min", 0.0), number("max", (1_u64 << 53) as f64), number("step", 1.0));
        match (&value, input.get("choices")) {
            _ if value.kind() != kind => Err(wrong(format!("a {}", kind.name()))),
            (_, Value::List(choices)) if !choices.contains(&value) => Err(wrong("one of its choices".to_owned())),
            (Value::Text(text), Value::Nothing) if text.trim().is_empty() => Ok("".into()),
            (Value::Text(text), Value::Nothing) => Ok(chat::check_line(text)?.into()),
            (Value::Number(number), _) if *number < min => Err(wrong(format!("at least {min}"))),
            (Value::Number(number), _) if *number > max => Err(wrong(format!("at most {max}"))),
            (Value::Number(number), _) if step.fract() == 0.0 && step > 0.0 && number.fract() != 0.0 => {
                Err(wrong("a whole number".to_owned()))
            }
            // As a journal would give it back.
            (Value::Number(number), _) => Ok((number + 0.0).into()),
            _ => Ok(value),
        }
    }
}

/// The client's own panel of what the player holds, from which items can be dragged.
fn bag(source: &dyn Source) -> Option<Node> {
    let map = |entries: &[(&str, Value)]| {
        Value::from(Fields::from_iter(entries.iter().map(|(name, value)| ((*name).to_owned(), value.clone()))))
    };
    let items = map(&[("holds", "".into())]);
    let grid = map(&[("kind", "grid".into()), ("depth", 1.into()), ("key", "items".into()), ("items", items)]);
    resolve(BAG, &[map(&[("kind", "panel".into())]), grid], source.player(), source)
}

/// Calls the handler that `call` begins with. If that refuses, the window that it was to close stays.
fn handle(
    world: &mut World,
    player: EntityId,
    call: &[Value],
    event: Fields,
    closed: Option<&str>,
) -> Result<Done, CommandError> {
    let (registry, name) = (Arc::clone(&world.registry), call.first().and_then(Value::as_text).unwrap_or_default());
    // A reload may have taken it away since the tree was shown.
    let hook = registry.hook(HANDLER, name).ok_or_else(|| declined("that no longer does anything"))?;
    if !world.index.is_on[hook.mechanic] {
        return Err(declined("that is switched off for now"));
    }
    world.record(name.to_owned(), Some(player), player, |world| perform::in_words(world, player, player, &call[1..]));
    let values = [&call[1..], &[event.into()]].concat();
    calls::call_with(world, hook, Occasion::Deferrable, player, |game| {
        if let Some(name) = closed {
            game.change(|world| closing::take_away(world, player, name))?;
        }
        (hook.run)(game, player, &values)
    })?;
    Ok(Done::default())
}
