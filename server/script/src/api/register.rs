//! What a mod registers as it loads: components, actions, timers, listeners, hooks and commands.

use coldflame_protocol::{EntityId, Fields, Kind, Value};
use coldflame_sim::Words;
use coldflame_sim::door::{Action, Argument, Component, EVENTS, Failure, Field, Game, Visibility};
use coldflame_sim::text::{quoted, suggestion};
use mlua::{AnyUserData, Error, Function, MetaMethod, Table, UserData, UserDataMethods, Variadic};
use serde::Deserialize;

use super::Library;
use super::component::ComponentRef;
use crate::convert::{Handle, Plain, from_lua, options, thousandths};
use crate::limits::{CALL, COMMAND, SETUP};
use crate::load::Loading;

/// The events whose listeners can cancel them.
const CANCELLABLE: [&str; 4] = ["action", "use", "chat", "damage"];

/// An action's options can be left out, which moves its function up.
pub(super) type ActionArguments = (String, mlua::Value, Option<Function>);

pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    game.add_plain("component", |_, (name, groups): (String, Option<Table>)| component(&name, groups))?;
    game.add_plain("field", |_, spec: Table| FieldSpec::read(&spec))?;
    game.add_plain("action", |_, arguments| action(None, arguments))?;
    game.add_plain("timer", |_, (name, run): (String, Function)| timer(None, &name, run))?;
    game.add_plain("on", |_, (event, run): (String, Function)| listener(None, &event, run))?;
    game.add_plain("persist_source", |_, (key, run): (String, Function)| {
        Loading::register(Some(&run.clone()), |mechanic, vm, place| {
            mechanic.persist_source(&key, move |game: &mut Game<'_>, id, _: &[Value]| {
                vm.call(game, place, CALL, |_| run.call::<bool>(Handle(id)))
            })
        })
    })?;
    game.add_plain("vanish_hook", |_, (key, run): (String, Function)| {
        Loading::register(Some(&run.clone()), |mechanic, vm, place| {
            mechanic.vanish_hook(&key, move |game: &mut Game<'_>, id, _: &[Value]| {
                vm.call(game, place, CALL, |_| run.call::<()>(Handle(id)))
            })
        })
    })?;
    game.add_plain("command", |_, (name, help, run): (String, String, Function)| {
        Loading::register(Some(&run.clone()), |mechanic, vm, place| {
            mechanic.command(&name, &help, move |game, line| {
                let mut line = Words::new(line);
                let words = std::iter::from_fn(|| line.optional().transpose()).collect::<Result<Variadic<_>, _>>();
                let words = words.map_err(|error| Failure::refusal(error.to_string()))?;
                vm.call(game, place, COMMAND, |lua| crate::eval::shown(lua, run.call(words)?))
            })
        })
    })
}

/// What `game.field` gives.
#[derive(Clone)]
struct FieldSpec {
    default: Value,
    hints: FieldOptions,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FieldOptions {
    #[serde(rename = "default")]
    _default: serde_json::Value,
    r#type: Option<Kind>,
    label: String,
    max: Option<f64>,
}

impl UserData for FieldSpec {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_function(MetaMethod::ToString, |_, _: AnyUserData| Ok("field"));
    }
}

impl FieldSpec {
    fn read(spec: &Table) -> mlua::Result<Self> {
        let hints: FieldOptions = options(&mlua::Value::Table(spec.clone()))?;
        let default = match (from_lua(&spec.get("default")?)?, hints.r#type) {
            (Value::Nothing, Some(Kind::Entity)) => Value::Nothing,
            (Value::Nothing, Some(Kind::Map)) => Fields::new().into(),
            (Value::Nothing, _) => {
                return Err(Error::runtime("a field needs a `default`, or the `type` entity or map"));
            }
            (default, wanted) if wanted.is_none_or(|kind| kind == default.kind()) => default,
            _ => return Err(Error::runtime("a field's `default` has to be of its `type`")),
        };
        Ok(Self { default, hints })
    }
}

fn component(name: &str, groups: Option<Table>) -> mlua::Result<ComponentRef> {
    let mut fields = Vec::new();
    for entry in groups.iter().flat_map(Table::pairs) {
        let (group, members): (String, Table) = entry?;
        let visibility = match &*group {
            "public" => Visibility::Public,
            "owner" => Visibility::Owner,
            "server" => Visibility::Server,
            _ => {
                return Err(Error::runtime(format!("fields go under public, owner or server, not {}", quoted(&group))));
            }
        };
        for entry in members.pairs() {
            let (name, value): (String, mlua::Value) = entry?;
            let FieldSpec { default, hints } = match value.as_userdata() {
                Some(spec) => spec.borrow::<FieldSpec>()?.clone(),
                None => FieldSpec { default: from_lua(&value)?, hints: FieldOptions::default() },
            };
            fields.push((Field::new(&name, visibility, default).shown(&hints.label, hints.max), name));
        }
    }
    fields.sort_by(|(_, one), (_, other)| one.cmp(other));
    let component = fields.into_iter().fold(Component::new(name), |component, (field, _)| component.field(field));
    component.check().map_err(Error::runtime)?;
    Loading::register(None, |mechanic, _, _| mechanic.component(component))?;
    Ok(ComponentRef(name.into()))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ActionOptions {
    label: String,
    group: String,
    description: String,
    tag: Option<String>,
    held: bool,
    reach: Option<f64>,
    arguments: Vec<ArgumentOptions>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ArgumentOptions {
    name: String,
    r#type: Kind,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    held: bool,
    #[serde(default)]
    choices: Vec<String>,
    keys_of: Option<String>,
}

impl ArgumentOptions {
    fn into_argument(self) -> Argument {
        let mut argument = Argument::new(&self.name, self.r#type).choices(self.choices);
        argument = if self.optional { argument.optional() } else { argument };
        argument = if self.held { argument.held() } else { argument };
        self.keys_of.iter().fold(argument, |argument, field| argument.keys_of(field))
    }
}

pub(super) fn action(component: Option<&str>, (name, second, third): ActionArguments) -> mlua::Result<()> {
    let (wanted, run): (ActionOptions, _) = match (second, third) {
        (mlua::Value::Function(run), None) => (ActionOptions::default(), run),
        (table, Some(run)) => (options(&table)?, run),
        _ => return Err(Error::runtime("an action needs a name, perhaps a table of options, and a function")),
    };
    let has_target = component.is_some() || wanted.tag.is_some() || wanted.held || wanted.reach.is_some();
    let mut action = Action::new(&name).in_menu(&wanted.label, &wanted.group, &wanted.description);
    action = component.into_iter().fold(action, Action::on_component);
    action = wanted.tag.as_deref().into_iter().fold(action, Action::on_tag);
    action = wanted.reach.map(thousandths).transpose()?.into_iter().fold(action, Action::reach);
    action = if wanted.held { action.on_held() } else { action };
    action = wanted.arguments.into_iter().map(ArgumentOptions::into_argument).fold(action, Action::argument);
    Loading::register(Some(&run.clone()), |mechanic, vm, place| {
        mechanic.action(action, move |game, act| {
            let (player, rest) = (Handle(act.player), Variadic::from_iter(act.arguments.iter().map(Plain)));
            let answer = vm.call(game, place, CALL, |_| match has_target {
                true => from_lua(&run.call((Handle(act.target), player, rest))?),
                false => from_lua(&run.call((player, rest))?),
            })?;
            unless_refused(answer).map(drop)
        })
    })
}

/// Text is a refusal in words, and `false` one without.
#[inline]
fn unless_refused(answer: Value) -> Result<Value, Failure> {
    match answer {
        Value::Text(text) => Err(Failure::refusal(&*text)),
        Value::Boolean(false) => Err(Failure::refusal("that cannot be done now")),
        answer => Ok(answer),
    }
}

pub(super) fn timer(component: Option<&str>, name: &str, run: Function) -> mlua::Result<()> {
    Loading::register(Some(&run.clone()), |mechanic, vm, place| {
        let handler =
            move |game: &mut Game<'_>, id, _: &[Value]| vm.call(game, place, CALL, |_| run.call::<()>(Handle(id)));
        match component {
            Some(component) => mechanic.timer_of(component, name, handler),
            None => mechanic.timer(name, handler),
        }
    })
}

/// A mod's own events have a dot in their names, so that a slip in a built-in one is an error.
pub(super) fn check_own_event(event: &str) -> Result<(), String> {
    if event.contains('.') {
        return Ok(());
    }
    let hint = suggestion(event, EVENTS.iter().map(|(name, ..)| *name));
    Err(format!("{} is no event of a mod's, whose name has a dot as in \"mymod.harvest\"{hint}", quoted(event)))
}

pub(super) fn listener(component: Option<&str>, event: &str, run: Function) -> mlua::Result<()> {
    let is_built_in = EVENTS.iter().any(|(name, ..)| *name == event);
    if !is_built_in {
        check_own_event(event).map_err(Error::runtime)?;
    }
    let allowance = if matches!(event, "start" | "migrate") { SETUP } else { CALL };
    let (can_cancel, has_answer) = (!is_built_in || CANCELLABLE.contains(&event), event == "inspect");
    Loading::register(Some(&run.clone()), |mechanic, vm, place| {
        let handler = move |game: &mut Game<'_>, id: EntityId, arguments: &[Value]| {
            let entity = Some(Value::Entity(id)).filter(|_| id != EntityId::WORLD);
            let answer = vm.call(game, place, allowance, |_| {
                let answer = run.call(Variadic::from_iter(entity.iter().chain(arguments).map(Plain)))?;
                if can_cancel || has_answer { from_lua(&answer) } else { Ok(Value::Nothing) }
            })?;
            match answer {
                Value::Number(number) if !number.is_finite() => Err(format!("it gave {number} for an amount").into()),
                answer if can_cancel => unless_refused(answer),
                answer => Ok(answer),
            }
        };
        match component {
            Some(component) => mechanic.listener_of(component, event, handler),
            None => mechanic.listener(event, handler),
        }
    })
}
