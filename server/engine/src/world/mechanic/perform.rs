//! Doing a player's action, by its name or in its short form, and running a mechanic's console command.

use std::slice::Iter;
use std::sync::Arc;

use coldflame_protocol::schema::{ActionSchema, ArgumentSchema, TargetSchema};
use coldflame_protocol::{EntityId, Fields, Kind, Position, Refusal, Value};

use super::{Act, Action, Occasion, calls};
use crate::command::{Command, CommandError, Done, Screen, Target, Verb};
use crate::limits::COOLDOWN_SLACK_TICKS;
use crate::state::Entity;
use crate::text::{line_for_players, quoted, suggestion};
use crate::world::zones::doors;
use crate::world::{World, chat, interface, link, motion, players, sight};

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

    /// A typed point is two words. A mechanic gets it as a map, so that a mod can write `at.x`.
    fn point(&self, first: &Value, rest: &mut Iter<'_, Value>) -> Option<Value> {
        let number = |word: &Value| Kind::Number.parse(word.as_text()?);
        let point = match first {
            Value::Text(_) if self.is_typed => Value::from(vec![number(first)?, number(rest.next()?)?]).as_point()?,
            whole => whole.as_point()?,
        };
        let [x, z] = point.to_units();
        Some(Fields::from([("x".into(), x.into()), ("z".into(), z.into())]).into())
    }

    fn argument(
        &self,
        action: &Action,
        wanted: &ArgumentSchema,
        values: &mut Iter<'_, Value>,
    ) -> Result<Value, CommandError> {
        let wrong = |why: &str| self.misuse(action, &format!("{} {why}", wanted.name.to_uppercase()));
        let value = match values.next() {
            None | Some(Value::Nothing) => {
                return wanted.optional.then_some(Value::Nothing).ok_or_else(|| wrong("is missing"));
            }
            Some(first) if wanted.kind == Kind::Point => {
                return self.point(first, values).ok_or_else(|| wrong("is not a point, which is two numbers"));
            }
            Some(Value::Text(word)) if self.is_typed && wanted.kind != Kind::Entity => wanted.kind.parse(word),
            Some(value) if wanted.kind == Kind::Entity => self.entity(value).transpose()?.map(Value::from),
            Some(value) => Some(value.clone()),
        };
        match value.filter(|value| value.kind() == wanted.kind) {
            None => Err(wrong(&format!("is not a {}", wanted.kind.name()))),
            Some(Value::Entity(id)) if wanted.held && !self.is_held(id) => Err(Refusal::WrongKind.into()),
            Some(Value::Entity(id)) if !wanted.held => Ok(seen(self.world, self.player, &id.into())?.into()),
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

/// Does an action by name. Its target, if it has one, is the first of `values`.
pub(crate) fn by_name(
    world: &mut World,
    who: &Target,
    name: &str,
    values: &[Value],
    screen: Option<Screen>,
) -> Result<Done, CommandError> {
    if let Some(outcome) = interface::press::answer(world, who, name, values) {
        return outcome;
    }
    let (player, registry) = (world.find_player(who)?, Arc::clone(&world.registry));
    let is_for_all = registry.actions.get(name).is_some_and(|all| all.iter().any(|(it, _)| it.schema.when_dead));
    check_able(world, player, is_for_all)?;
    let given = Given { world, player, is_typed: matches!(who, Target::Name(_)) };
    let namesakes = registry.actions.get(name).ok_or_else(|| {
        let hint = || suggestion(name, registry.actions.keys().map(|name| &**name));
        given.mistake(Refusal::Unsupported, || format!("there is no action {}{}", quoted(name), hint()))
    })?;
    let (mut values, mut chosen, mut target) = (values.iter(), &namesakes[0], None);
    if chosen.0.schema.target.is_some() {
        let named = values.next().and_then(|value| given.entity(value));
        let id = named.ok_or_else(|| given.misuse(&chosen.0, "TARGET is missing"))??;
        if !given.is_held(id) {
            seen(world, player, &id.into())?;
        }
        let fits = |action: &Action| action.schema.target.as_ref().is_some_and(|wanted| given.fits(id, wanted));
        (chosen, target) = (namesakes.iter().find(|(action, _)| fits(action)).ok_or(Refusal::WrongKind)?, Some(id));
        if !given.is_held(id) {
            check_reach(world, &chosen.0, player, id, screen.and_then(|screen| screen.target_at))?;
        }
    }
    let ((action, hook), mut arguments) = (chosen, vec![Value::from(player)]);
    if is_for_all {
        check_able(world, player, action.schema.when_dead)?;
    }
    for wanted in &action.schema.arguments {
        arguments.push(given.argument(action, wanted, &mut values)?);
    }
    if values.next().is_some() {
        return Err(given.misuse(action, "there are too many words"));
    }
    if !world.index.is_on[hook.mechanic] {
        return Err(CommandError::Declined("that is switched off for now".into()));
    }
    interface::check_needs(world, &action.schema.needs, player, target)?;
    check_cooldown(world, &action.schema, player, screen.is_some())?;
    ask_first(world, player, name, target)?;
    let target = world.entity(target.unwrap_or(player)).ok_or(Refusal::Gone)?.id;
    world.record(name.to_owned(), Some(player), target, |world| in_words(world, player, target, &arguments[1..]));
    world.calls.lag_ticks = screen.map_or(0, |screen| screen.lag_ticks);
    // Within the call, so that a refusal takes the cooldown, the dash and the launch back.
    let answer = calls::call_with(world, hook, Occasion::Deferrable, target, |game| {
        let launched = game.change(|world| motion::set_off(world, player, &action.schema, &arguments[1..]))?;
        arguments.extend(launched.map(Value::from));
        (hook.run)(game, target, &arguments)
    });
    world.calls.lag_ticks = 0;
    Ok(Done { text: answer?.as_text().map(line_for_players), ..Done::default() })
}

/// The target can be in reach where it is, or where the player saw it.
fn check_reach(
    world: &World,
    action: &Action,
    player: EntityId,
    target: EntityId,
    seen_at: Option<Position>,
) -> Result<(), Refusal> {
    let (player, target) = world.entity(player).zip(world.entity(target)).ok_or(Refusal::Gone)?;
    let reach = action.reach.unwrap_or(world.reach());
    let check = |place| players::check_reach_at(world, player, (target, place), reach, action.stops_at_walls);
    check(target.position).or_else(|refusal| check(seen_at.ok_or(refusal)?))
}

fn check_cooldown(world: &World, action: &ActionSchema, player: EntityId, is_remote: bool) -> Result<(), CommandError> {
    let left = world.entity(player).map_or(0, |player| motion::cooldown(world, player, &action.name));
    let slack = if is_remote { COOLDOWN_SLACK_TICKS } else { 0 };
    if left > slack { Err(Refusal::Cooldown.into()) } else { Ok(()) }
}

/// The command for a client's action by name, whose screen is so many ticks behind the last that has ended. That counts
/// as far as the rules allow, and goes into the journal only if it can matter.
pub fn as_seen(world: &World, player: EntityId, action: String, arguments: Vec<Value>, lag_ticks: u64) -> Command {
    let lag_ticks = lag_ticks.min(motion::rewind_ticks(world).into()) as u32;
    let namesakes = world.registry.actions.get(&*action).map_or(&[][..], Vec::as_slice);
    let target = arguments.first().filter(|_| namesakes.iter().any(|(each, _)| each.schema.target.is_some()));
    let target_at = target.and_then(|target| motion::seen_at(world, target.as_entity()?, lag_ticks));
    let has_cooldown = namesakes.iter().any(|(each, _)| each.schema.cooldown.is_some());
    if target_at.is_none() && !has_cooldown && !world.index.bodies.keeps_trails() {
        return Command::Do { player: player.into(), action, arguments };
    }
    Command::DoAsSeen { player: player.into(), action, arguments, screen: Screen { lag_ticks, target_at } }
}

/// Does an action in its short form.
pub(crate) fn by_verb(
    world: &mut World,
    verb: Verb,
    who: &Target,
    target: Option<&Target>,
    seen_at: Option<Position>,
) -> Result<Done, CommandError> {
    let &(_, run) = world.index.active.verbs.iter().find(|(known, _)| *known == verb).ok_or(Refusal::Unsupported)?;
    let player = if verb == Verb::INSPECT { world.find_player(who)? } else { able_player(world, who)? };
    let target = match target {
        Some(target) if verb == Verb::USE => Some(usable(world, player, target)?),
        Some(target) => Some(seen(world, player, target)?),
        None => None,
    };
    ask_first(world, player, verb.name, target)?;
    world.calls.seen = target.zip(seen_at).filter(|_| verb.number_as_seen.is_none());
    let outcome = run(world, Act { player, target: target.unwrap_or(player), arguments: &[], seen_at });
    world.calls.seen = None;
    outcome
}

pub(super) fn use_target(world: &mut World, Act { player, target, .. }: Act<'_>) -> Result<Done, CommandError> {
    world.record("use", Some(player), target, |world| world.noun(target).to_owned());
    let mut is_used = link::use_portal(world, player, target)? || doors::use_door(world, player, target)?;
    for rule in &Arc::clone(&world.index.active).rules {
        is_used = is_used || rule.use_on(world, player, target)?;
    }
    if is_used { Ok(Done::default()) } else { Err(Refusal::WrongKind.into()) }
}

pub(super) fn inspect(world: &mut World, Act { player, target, .. }: Act<'_>) -> Result<Done, CommandError> {
    let answer = world.ask("inspect", target, &mut [player.into()])?;
    Ok(Done { text: answer.as_text().or(world.status(target)).map(line_for_players), ..Done::default() })
}

#[inline]
fn ask_first(world: &mut World, player: EntityId, name: &str, target: Option<EntityId>) -> Result<(), CommandError> {
    if world.listens_to("action") {
        world.ask("action", player, &mut [name.into(), target.into()])?;
    }
    Ok(())
}

pub(crate) fn in_words(world: &World, player: EntityId, target: EntityId, arguments: &[Value]) -> String {
    let word = |value: &Value| match value {
        Value::Entity(id) => Some(world.noun(*id).to_owned()),
        Value::Text(text) => Some(text.to_string()),
        Value::Number(number) => Some(number.to_string()),
        Value::Boolean(flag) => Some(flag.to_string()),
        other => other.as_point().map(Position::to_units).map(|[x, z]| format!("{x} {z}")),
    };
    let target = (target != player).then_some(Value::Entity(target));
    Vec::from_iter(target.iter().chain(arguments).filter_map(word)).join(" ")
}

/// A player who can act on the world now.
fn able_player(world: &World, who: &Target) -> Result<EntityId, CommandError> {
    let player = world.find_player(who)?;
    Ok(check_able(world, player, false).map(|()| player)?)
}

fn check_able(world: &World, player: EntityId, despite_hindrance: bool) -> Result<(), Refusal> {
    let paused = world.is_paused().then_some(Refusal::Paused);
    world.hindrance(player).filter(|_| !despite_hindrance).or(paused).map_or(Ok(()), Err)
}

/// What an action is aimed at. A client can name an id that has just gone; a wrong name is the writer's mistake.
fn object<'a>(world: &'a World, target: &Target) -> Result<&'a Entity, CommandError> {
    match (world.find(target), target) {
        (Err(_), Target::Id(_)) => Err(Refusal::Gone.into()),
        (found, _) => found,
    }
}

pub(crate) fn is_seen(world: &World, player: EntityId, object: &Entity) -> bool {
    world.entity(player).is_some_and(|player| sight::sees(world, player, object))
}

fn seen(world: &World, player: EntityId, target: &Target) -> Result<EntityId, CommandError> {
    let object = object(world, target)?;
    if is_seen(world, player, object) { Ok(object.id) } else { Err(Refusal::Unseen.into()) }
}

/// As [`seen`], but what lies on the ground out of view is too far to use.
fn usable(world: &World, player: EntityId, target: &Target) -> Result<EntityId, CommandError> {
    match object(world, target)? {
        object if is_seen(world, player, object) || world.source().is_first_revision() => Ok(object.id),
        object if object.holder().is_none() => Err(Refusal::TooFar.into()),
        _ => Err(Refusal::Unseen.into()),
    }
}

pub(crate) fn run_command(world: &mut World, name: &str, rest: &str) -> Result<Done, CommandError> {
    let registry = Arc::clone(&world.registry);
    let Some((_, hook)) = registry.commands.get(&*name.to_lowercase()) else {
        let hint = suggestion(name, registry.commands.keys().map(|name| &**name));
        return Err(format!("there is no command {}{hint}", quoted(name)).into());
    };
    if !world.index.is_on[hook.mechanic] {
        let owner = &registry.mechanics[hook.mechanic].name;
        return Err(format!("`{owner}` is switched off; `mod {owner} on` switches it on").into());
    }
    let answer = calls::call(world, hook, Occasion::Bulk, EntityId::WORLD, &[rest.into()])?;
    Ok(Done { text: answer.as_text().map(str::to_owned), ..Done::default() })
}
