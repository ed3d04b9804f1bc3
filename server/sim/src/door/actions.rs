//! Actions by name, and mechanics' console commands.

use std::sync::Arc;

use coldflame_protocol::schema::{ActionSchema, ArgumentSchema, TargetSchema};
use coldflame_protocol::{EntityId, Kind, Refusal, Value};

use super::Occasion;
use crate::content::Rules;
use crate::limits::{ARGUMENTS_MAX, REACH_MAX};
use crate::mechanics::{chat, players};
use crate::text::{check_name, quoted, suggestion};
use crate::{CommandError, Done, Target, World};

/// Something that players can do. Without a target or arguments, it is done by its name alone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Action {
    pub(super) schema: ActionSchema,
    reach: Option<u32>,
}

/// An argument of an action.
#[derive(Clone, Debug)]
#[must_use]
pub struct Argument(ArgumentSchema);

/// An action that a player is doing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Act<'a> {
    /// Who does it.
    pub player: EntityId,
    /// What it is done to; for an action with no target, the player.
    pub target: EntityId,
    /// One for each that the action takes. An optional one that was left out is [`Value::Nothing`].
    pub arguments: &'a [Value],
}

impl<'a> Act<'a> {
    /// A hook is given the player as its first value.
    pub(super) fn unpack(target: EntityId, values: &'a [Value]) -> Self {
        let player = values.first().and_then(Value::as_entity).unwrap_or(target);
        Self { player, target, arguments: values.get(1..).unwrap_or_default() }
    }
}

impl Argument {
    /// A boolean, a number, a line of plain text, or an entity in the player's view.
    pub fn new(name: &str, kind: Kind) -> Self {
        let mut schema = ArgumentSchema::default();
        (schema.name, schema.kind) = (name.to_owned(), kind);
        Self(schema)
    }

    /// It can be left out.
    pub fn optional(mut self) -> Self {
        self.0.optional = true;
        self
    }

    /// The entity is one that the player holds.
    pub fn held(mut self) -> Self {
        self.0.held = true;
        self
    }

    /// The text is one of these.
    pub fn choices(mut self, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.choices = choices.into_iter().map(Into::into).collect();
        self
    }

    /// Menus should offer the keys of this map field of the target's component.
    pub fn keys_of(mut self, field: &str) -> Self {
        self.0.keys_of = Some(field.to_owned());
        self
    }
}

impl Action {
    /// One with no target and no arguments yet.
    pub fn new(name: &str) -> Self {
        let mut schema = ActionSchema::default();
        schema.name = name.to_owned();
        Self { schema, reach: None }
    }

    fn target(&mut self) -> &mut TargetSchema {
        self.schema.target.get_or_insert_default()
    }

    /// It is done to an entity within reach that has the component. Actions on different targets can share a name.
    pub fn on_component(mut self, component: &str) -> Self {
        self.target().component = Some(component.to_owned());
        self
    }

    /// It is done to an entity within reach that has the tag.
    pub fn on_tag(mut self, tag: &str) -> Self {
        self.target().tag = Some(tag.to_owned());
        self
    }

    /// Its target is one that the player holds, rather than one on the ground.
    pub fn on_held(mut self) -> Self {
        self.target().held = true;
        self
    }

    /// Its target can be this many thousandths of a unit away, rather than the rules' `players.reach`.
    pub fn reach(mut self, reach: u32) -> Self {
        self.target();
        Self { reach: Some(reach), ..self }
    }

    /// Adds an argument.
    pub fn argument(mut self, argument: Argument) -> Self {
        self.schema.arguments.push(argument.0);
        self
    }

    /// Says what a menu should call it, under which heading, and with what line of help. Each can be empty.
    pub fn in_menu(mut self, label: &str, group: &str, description: &str) -> Self {
        (self.schema.label, self.schema.group, self.schema.description) =
            (label.into(), group.into(), description.into());
        self
    }

    pub(super) fn component(&self) -> Option<&str> {
        self.schema.target.as_ref()?.component.as_deref()
    }

    fn reach_under(&self, rules: &Rules) -> u32 {
        self.reach.unwrap_or(rules.players.reach.get())
    }

    pub(super) fn describe(&self, rules: &Rules) -> ActionSchema {
        let mut schema = self.schema.clone();
        schema.target.iter_mut().for_each(|target| target.reach = self.reach_under(rules));
        schema
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let arguments = &self.schema.arguments;
        arguments
            .iter()
            .try_for_each(|argument| check_name(&argument.name).map_err(|why| format!("is wrong: {why}")))?;
        let is_plain = |kind| matches!(kind, Kind::Boolean | Kind::Number | Kind::Text | Kind::Entity);
        if arguments.len() > ARGUMENTS_MAX || !arguments.iter().all(|argument| is_plain(argument.kind)) {
            return Err(format!("can take up to {ARGUMENTS_MAX} booleans, numbers, texts and entities"));
        }
        if self.reach.is_some_and(|reach| reach > REACH_MAX) {
            return Err(format!("can reach at most {} units", REACH_MAX / 1000));
        }
        Ok(())
    }

    /// Whether a target could not tell the two apart.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        self.schema.target.is_none() || other.schema.target.is_none() || self.schema.target == other.schema.target
    }

    fn usage(&self) -> String {
        let word = |argument: &ArgumentSchema| match argument.name.to_uppercase() {
            name if argument.optional => format!(" [{name}]"),
            name => format!(" {name}"),
        };
        let target = if self.schema.target.is_some() { " TARGET" } else { "" };
        format!("do PLAYER {}{target}{}", self.schema.name, String::from_iter(self.schema.arguments.iter().map(word)))
    }
}

/// One action's values, which are words if someone typed them. A client's mistake is a refusal; a typist's is explained.
struct Given<'a> {
    world: &'a World,
    player: EntityId,
    is_typed: bool,
}

impl Given<'_> {
    fn mistake(&self, refusal: Refusal, explanation: impl FnOnce() -> String) -> CommandError {
        if self.is_typed { explanation().into() } else { refusal.into() }
    }

    fn misuse(&self, action: &Action, what: &str) -> CommandError {
        self.mistake(Refusal::BadArguments, || format!("{what} (usage: {})", action.usage()))
    }

    /// A typed word can also be the prefab of something that the player holds.
    fn entity(&self, value: &Value) -> Option<Result<EntityId, CommandError>> {
        let world = self.world;
        match value {
            Value::Entity(id) => Some(world.entity(*id).map(|_| *id).ok_or(Refusal::Gone.into())),
            Value::Text(word) if self.is_typed => {
                let held = world.entity(self.player).into_iter().flat_map(|player| player.held());
                let mut held = held.filter_map(|id| world.entity(*id));
                let found = world.find(&Target::Name(word.to_string()));
                let found = found.or_else(|error| held.find(|held| world.prefab_name(held) == &**word).ok_or(error));
                Some(found.map(|entity| entity.id))
            }
            _ => None,
        }
    }

    fn is_held(&self, id: EntityId) -> bool {
        id != self.player && self.world.carrier(id).is_some_and(|carrier| carrier.id == self.player)
    }

    fn fits(&self, id: EntityId, wanted: &TargetSchema) -> bool {
        let world = self.world;
        world.entity(id).is_some_and(|entity| {
            (if wanted.held { self.is_held(id) } else { entity.holder().is_none() })
                && wanted.component.as_ref().is_none_or(|name| world.has_component(id, name))
                && wanted.tag.as_ref().is_none_or(|tag| world.has_tag(entity, tag))
        })
    }

    fn argument(&self, action: &Action, wanted: &ArgumentSchema, value: Option<&Value>) -> Result<Value, CommandError> {
        let wrong = |why: &str| self.misuse(action, &format!("{} {why}", wanted.name.to_uppercase()));
        let value = match value {
            None | Some(Value::Nothing) => {
                return wanted.optional.then_some(Value::Nothing).ok_or_else(|| wrong("is missing"));
            }
            Some(Value::Text(word)) if self.is_typed && wanted.kind != Kind::Entity => wanted.kind.parse(word),
            Some(value) if wanted.kind == Kind::Entity => self.entity(value).transpose()?.map(Value::from),
            Some(value) => Some(value.clone()),
        };
        match value.filter(|value| value.kind() == wanted.kind) {
            None => Err(wrong(&format!("is not a {}", wanted.kind.name()))),
            Some(Value::Entity(id)) if wanted.held && !self.is_held(id) => Err(Refusal::WrongKind.into()),
            Some(Value::Entity(id)) if !wanted.held => Ok(self.world.seen_object(self.player, &id.into())?.into()),
            Some(Value::Text(text)) if wanted.choices.is_empty() => Ok(chat::check_line(&text)?.into()),
            Some(Value::Text(text)) if !wanted.choices.iter().any(|choice| *choice == *text) => {
                Err(wrong(&format!("is not one of {}", wanted.choices.join(", "))))
            }
            // As a journal would give it back.
            Some(Value::Number(number)) if number.is_finite() => Ok(Value::Number(number + 0.0)),
            Some(Value::Number(_)) => Err(wrong("is not finite")),
            Some(value) => Ok(value),
        }
    }
}

impl World {
    /// Does an action by name. Its target, if it has one, is the first of `values`.
    pub(crate) fn perform(&mut self, who: &Target, name: &str, values: &[Value]) -> Result<Done, CommandError> {
        let (player, registry) = (self.able_player(who)?, Arc::clone(&self.registry));
        let given = Given { world: self, player, is_typed: matches!(who, Target::Name(_)) };
        let namesakes = registry.actions.get(name).ok_or_else(|| {
            let hint = || suggestion(name, registry.actions.keys().map(|name| &**name));
            given.mistake(Refusal::Unsupported, || format!("there is no action {}{}", quoted(name), hint()))
        })?;
        let (mut values, (mut action, mut hook)) = (values.iter(), (&namesakes[0].0, &namesakes[0].1));
        let mut target = player;
        if action.schema.target.is_some() {
            let named = values.next().and_then(|value| given.entity(value));
            target = named.ok_or_else(|| given.misuse(action, "TARGET is missing"))??;
            if !given.is_held(target) {
                self.seen_object(player, &target.into())?;
            }
            let fits = |action: &Action| action.schema.target.as_ref().is_some_and(|wanted| given.fits(target, wanted));
            let chosen = namesakes.iter().find(|(action, _)| fits(action)).ok_or(Refusal::WrongKind)?;
            (action, hook) = (&chosen.0, &chosen.1);
            if !given.is_held(target) {
                players::check_reach(self, player, target, action.reach_under(self.rules()))?;
            }
        }
        let mut arguments = vec![Value::from(player)];
        for wanted in &action.schema.arguments {
            arguments.push(given.argument(action, wanted, values.next())?);
        }
        if values.next().is_some() {
            return Err(given.misuse(action, "there are too many words"));
        }
        if !self.is_on(hook.mechanic) {
            return Err(CommandError::Declined("that is switched off for now".into()));
        }
        self.ask_about_action(player, name, action.schema.target.as_ref().map(|_| target))?;
        self.entity(target).ok_or(Refusal::Gone)?;
        self.record(name.to_owned(), Some(player), target, |world| {
            world.action_in_words(player, target, &arguments[1..])
        });
        let answer = self.call(hook, Occasion::Deferrable, target, &arguments)?;
        Ok(Done { text: answer.as_text().map(crate::text::line_for_players), ..Done::default() })
    }

    fn action_in_words(&self, player: EntityId, target: EntityId, arguments: &[Value]) -> String {
        let word = |value: &Value| match value {
            Value::Entity(id) => Some(self.noun(*id).to_owned()),
            Value::Text(text) => Some(text.to_string()),
            Value::Number(number) => Some(number.to_string()),
            Value::Boolean(flag) => Some(flag.to_string()),
            _ => None,
        };
        let target = (target != player).then_some(Value::Entity(target));
        Vec::from_iter(target.iter().chain(arguments).filter_map(word)).join(" ")
    }

    #[inline]
    pub(crate) fn ask_about_action(
        &mut self,
        player: EntityId,
        name: &str,
        target: Option<EntityId>,
    ) -> Result<(), CommandError> {
        if self.registry.listens_to("action") {
            self.ask("action", player, &mut [name.into(), target.into()])?;
        }
        Ok(())
    }

    /// The console commands that mechanics have added, each with its line of help.
    pub fn commands(&self) -> impl Iterator<Item = (&str, &str)> {
        self.registry.commands.iter().map(|(name, (help, _))| (&**name, help.as_str()))
    }

    pub(crate) fn run_command(&mut self, name: &str, rest: &str) -> Result<Done, CommandError> {
        let Some((_, hook)) = self.registry.commands.get(&*name.to_lowercase()).cloned() else {
            let hint = suggestion(name, self.commands().map(|(name, _)| name));
            return Err(format!("there is no command {}{hint}", quoted(name)).into());
        };
        if !self.is_on(hook.mechanic) {
            let owner = &self.registry.mechanics[hook.mechanic].name;
            return Err(format!("`{owner}` is switched off; `mod {owner} on` switches it on").into());
        }
        let answer = self.call(&hook, Occasion::Bulk, EntityId::WORLD, &[rest.into()])?;
        Ok(Done { text: answer.as_text().map(str::to_owned), ..Done::default() })
    }
}
