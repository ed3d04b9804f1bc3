//! What a mechanic says of an action: its target and its arguments.

use coldflame_protocol::schema::{ActionSchema, ArgumentSchema, DashSchema, TargetSchema};
use coldflame_protocol::{EntityId, Kind, Position, Value};

use crate::limits::{ARGUMENTS_MAX, DASH_TICKS_MAX, REACH_MAX, STEP_MAX};
use crate::text::check_name;

/// Something that players can do. Without a target or arguments, it is done by its name alone.
#[derive(Clone, Debug)]
#[must_use]
pub struct Action {
    pub(super) schema: ActionSchema,
    pub(super) reach: Option<u32>,
    pub(super) stops_at_walls: bool,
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
    /// Where the target was on the player's screen, for a [verb](crate::Verb) that is judged by that, if elsewhere.
    pub seen_at: Option<Position>,
}

impl<'a> Act<'a> {
    /// A hook is given the player as its first value.
    pub(super) fn unpack(target: EntityId, values: &'a [Value]) -> Self {
        let player = values.first().and_then(Value::as_entity).unwrap_or(target);
        Self { player, target, arguments: values.get(1..).unwrap_or_default(), seen_at: None }
    }
}

impl Argument {
    /// A boolean, a number, a line of plain text, an entity in the player's view, or a [point](Value::as_point).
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
        Self { schema, reach: None, stops_at_walls: true }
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

    /// A player who is [hindered](super::Rule::hindrance) can do it too.
    pub fn when_dead(mut self) -> Self {
        self.schema.when_dead = true;
        self
    }

    /// Its target can be behind a wall.
    pub fn through_walls(self) -> Self {
        Self { stops_at_walls: false, ..self }
    }

    /// Adds a key or a button that does it, such as `R`, `Space`, `Mouse1` or `PadA`.
    pub fn key(mut self, name: &str) -> Result<Self, String> {
        self.schema.keys.push(super::keys::spelled_out(name)?);
        Ok(self)
    }

    /// Clients do it again and again while its key is held.
    pub fn repeats(mut self) -> Self {
        self.schema.repeats = true;
        self
    }

    /// Once a player has done it, that player is refused it for so many ticks.
    pub fn cooldown(mut self, ticks: u32) -> Self {
        self.schema.cooldown = (ticks > 0).then_some(ticks);
        self
    }

    /// The player dashes towards its first point, by `speed` in each of so many ticks.
    pub fn dash(mut self, speed: u16, ticks: u16) -> Self {
        self.schema.dash = Some(DashSchema { speed, ticks });
        self
    }

    /// The player launches one of this prefab at its first point. The handler gets that as a last argument.
    pub fn launch(mut self, prefab: &str) -> Self {
        self.schema.launch.get_or_insert_default().prefab = prefab.to_owned();
        self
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

    /// It is offered, and done, only while these [needs](crate::interface::needs) are met.
    pub fn needs(mut self, needs: Vec<Value>) -> Self {
        self.schema.needs = needs;
        self
    }

    /// Doing it by a slip would do harm, so clients have it chosen from a menu.
    pub fn careful(mut self) -> Self {
        self.schema.careful = true;
        self
    }

    pub(crate) fn schema(&self) -> &ActionSchema {
        &self.schema
    }

    pub(super) fn component(&self) -> Option<&str> {
        self.schema.target.as_ref()?.component.as_deref()
    }

    pub(super) fn describe(&self, usual_reach: u32) -> ActionSchema {
        let mut schema = self.schema.clone();
        if let Some(target) = &mut schema.target {
            target.reach = self.reach.unwrap_or(usual_reach);
        }
        schema
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let arguments = &self.schema.arguments;
        arguments
            .iter()
            .try_for_each(|argument| check_name(&argument.name).map_err(|why| format!("is wrong: {why}")))?;
        let is_plain = |kind| matches!(kind, Kind::Boolean | Kind::Number | Kind::Text | Kind::Entity | Kind::Point);
        if arguments.len() > ARGUMENTS_MAX || !arguments.iter().all(|argument| is_plain(argument.kind)) {
            return Err(format!("can take up to {ARGUMENTS_MAX} booleans, numbers, texts, entities and points"));
        }
        let is_possible =
            |dash: DashSchema| u32::from(dash.speed) <= STEP_MAX && (1..=DASH_TICKS_MAX).contains(&dash.ticks);
        if !self.schema.dash.is_none_or(is_possible) {
            return Err(format!(
                "can dash for 1 to {DASH_TICKS_MAX} ticks, by up to {} units in each",
                STEP_MAX / 1000
            ));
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

    pub(super) fn usage(&self) -> String {
        let word = |argument: &ArgumentSchema| {
            let name = if argument.kind == Kind::Point { "X Z".to_owned() } else { argument.name.to_uppercase() };
            if argument.optional { format!(" [{name}]") } else { format!(" {name}") }
        };
        let target = if self.schema.target.is_some() { " TARGET" } else { "" };
        format!("do PLAYER {}{target}{}", self.schema.name, String::from_iter(self.schema.arguments.iter().map(word)))
    }
}
