//! What a mod registers as it loads: components, actions, timers, listeners, hooks and commands.

use coldflame_engine::Words;
use coldflame_engine::text::{quoted, suggestion};
use coldflame_engine::{Action, Argument, Component, EventType, Failure, Field, Game, Visibility};
use coldflame_protocol::{EntityId, Fields, Kind, Value};
use mlua::{AnyUserData, Error, Function, MetaMethod, Table, UserData, UserDataMethods, Variadic};
use serde::Deserialize;

use super::component::ComponentRef;
use super::{Library, bodies};
use crate::convert::{Handle, Plain, from_lua, options, thousandths, ticks};
use crate::errors;
use crate::limits::{CALL, COMMAND, SETUP};
use crate::load::{Loading, with_loading};

/// An action's options can be left out, which moves its function up.
pub(super) type ActionArguments = (String, mlua::Value, Option<Function>);

pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    game.add_plain("component", |_, (name, groups): (String, Option<Table>)| component(&name, groups))?;
    game.add_plain("field", |_, spec: Table| FieldSpec::read(&spec))?;
    game.add_plain("action", |_, arguments| action(None, arguments))?;
    game.add_plain("timer", |_, (name, run): (String, Function)| timer(None, &name, run))?;
    game.add_plain("every", |_, (seconds, name, run): (f64, String, Function)| {
        let period = ticks(seconds)?;
        Loading::register(Some(&run.clone()), |mechanic, vm, place| {
            mechanic.every(period, &name, move |game: &mut Game<'_>, _, _: &[Value]| {
                vm.call(game, place, CALL, |lua| errors::call::<()>(lua, &run, ()))
            })
        })
    })?;
    game.add_plain("on", |_, (event, run): (String, Function)| listener(None, &event, run))?;
    game.add_plain("command", |_, (name, help, run): (String, String, Function)| {
        Loading::register(Some(&run.clone()), |mechanic, vm, place| {
            mechanic.command(&name, &help, move |game, line| {
                let mut line = Words::new(line);
                let words = std::iter::from_fn(|| line.optional().transpose()).collect::<Result<Variadic<_>, _>>();
                let words = words.map_err(|error| Failure::refusal(error.to_string()))?;
                vm.call(game, place, COMMAND, |lua| crate::eval::shown(lua, errors::call(lua, &run, words)?))
            })
        })
    })
}

/// What `game.field` gives.
#[derive(Clone)]
struct FieldSpec {
    default: Value,
    hints: FieldOptions,
    /// A table forgets the order of its keys, but calls are made in the order that they are written.
    rank: Option<u32>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct FieldOptions {
    #[serde(rename = "default")]
    _default: serde_json::Value,
    r#type: Option<Kind>,
    label: String,
    max: Option<f64>,
    counts: Option<bool>,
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
        Ok(Self { default, hints, rank: Loading::next_rank() })
    }
}

fn component(component: &str, groups: Option<Table>) -> mlua::Result<ComponentRef> {
    let mut fields = Vec::new();
    for entry in groups.iter().flat_map(Table::pairs) {
        let (group, members): (String, Table) = entry?;
        let visibility = match &*group {
            "public" => Visibility::Public,
            "owner" => Visibility::Owner,
            "team" => Visibility::Team,
            "server" => Visibility::Server,
            _ => {
                return Err(Error::runtime(format!(
                    "fields go under public, team, owner or server, not {}",
                    quoted(&group)
                )));
            }
        };
        for entry in members.pairs() {
            let (name, value): (String, mlua::Value) = entry?;
            let FieldSpec { default, hints, rank } = match value.as_userdata() {
                Some(spec) => spec.borrow::<FieldSpec>()?.clone(),
                None => FieldSpec { default: from_lua(&value)?, hints: FieldOptions::default(), rank: None },
            };
            let mut field = Field::new(&name, visibility, default).shown(&hints.label, hints.max).ranked(rank);
            if let Some(counts) = hints.counts {
                field = field.counts_a_stack(counts);
            }
            fields.push((field, name));
        }
    }
    fields.sort_by(|(_, one), (_, other)| one.cmp(other));
    let mut definition = Component::new(component);
    for (field, _) in fields {
        definition = definition.field(field);
    }
    definition.check().map_err(Error::runtime)?;
    Loading::register(None, |mechanic, _, _| mechanic.component(definition))?;
    Ok(ComponentRef(component.into()))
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
    /// Read from the table itself, as an entity would become a number here.
    #[serde(rename = "needs")]
    _needs: serde_json::Value,
    careful: bool,
    through_walls: bool,
    key: Option<KeyOptions>,
    repeats: bool,
    cooldown: f64,
    dash: Option<DashOptions>,
    launch: Option<String>,
    when_dead: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "the name of a key, or a list of them")]
enum KeyOptions {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DashOptions {
    speed: f64,
    seconds: f64,
}

impl ActionOptions {
    /// Adds all that a client needs to give it a key and to predict it.
    fn add_input(&self, mut action: Action) -> mlua::Result<Action> {
        let keys = match &self.key {
            Some(KeyOptions::One(key)) => std::slice::from_ref(key),
            Some(KeyOptions::Several(keys)) => keys,
            None => &[],
        };
        for key in keys {
            action = action.key(key).map_err(Error::runtime)?;
        }
        if self.repeats {
            action = action.repeats();
        }
        if let Some(DashOptions { speed, seconds }) = self.dash {
            action = action.dash(bodies::step(speed)?, bodies::dash_ticks(seconds)?);
        }
        if let Some(prefab) = &self.launch {
            action = action.launch(prefab);
        }
        Ok(action.cooldown(ticks(self.cooldown)?))
    }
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
        if self.optional {
            argument = argument.optional();
        }
        if self.held {
            argument = argument.held();
        }
        if let Some(field) = &self.keys_of {
            argument = argument.keys_of(field);
        }
        argument
    }
}

pub(super) fn action(component: Option<&str>, (name, second, third): ActionArguments) -> mlua::Result<()> {
    let needs = second.as_table().map(|table| from_lua(&table.get("needs")?)).transpose()?.unwrap_or_default();
    let (wanted, run): (ActionOptions, _) = match (second, third) {
        (mlua::Value::Function(run), None) => (ActionOptions::default(), run),
        (table, Some(run)) => (options(&table)?, run),
        _ => return Err(Error::runtime("an action needs a name, perhaps a table of options, and a function")),
    };
    let has_target = component.is_some() || wanted.tag.is_some() || wanted.held || wanted.reach.is_some();
    let mut action = wanted.add_input(Action::new(&name).in_menu(&wanted.label, &wanted.group, &wanted.description))?;
    if let Some(component) = component {
        action = action.on_component(component);
    }
    if let Some(tag) = &wanted.tag {
        action = action.on_tag(tag);
    }
    if let Some(reach) = wanted.reach {
        action = action.reach(thousandths(reach)?);
    }
    if needs != Value::Nothing {
        action = action.needs(coldflame_engine::interface::needs(&needs).map_err(Error::runtime)?);
    }
    if wanted.careful {
        action = action.careful();
    }
    if wanted.when_dead {
        action = action.when_dead();
    }
    if wanted.through_walls {
        action = action.through_walls();
    }
    if wanted.held {
        action = action.on_held();
    }
    for argument in wanted.arguments {
        action = action.argument(argument.into_argument());
    }
    Loading::register(Some(&run.clone()), |mechanic, vm, place| {
        mechanic.action(action, move |game, act| {
            let (player, rest) = (Handle(act.player), Variadic::from_iter(act.arguments.iter().map(Plain)));
            let answer = vm.call(game, place, CALL, |lua| match has_target {
                true => from_lua(&errors::call(lua, &run, (Handle(act.target), player, rest))?),
                false => from_lua(&errors::call(lua, &run, (player, rest))?),
            })?;
            unless_refused(answer).map(drop)
        })
    })
}

/// Text is a refusal in words, and `false` one without.
#[inline]
pub(super) fn unless_refused(answer: Value) -> Result<Value, Failure> {
    match answer {
        Value::Text(text) => Err(Failure::refusal(&*text)),
        Value::Boolean(false) => Err(Failure::refusal("that cannot be done now")),
        answer => Ok(answer),
    }
}

pub(super) fn timer(component: Option<&str>, name: &str, run: Function) -> mlua::Result<()> {
    Loading::register(Some(&run.clone()), |mechanic, vm, place| {
        let handler = move |game: &mut Game<'_>, id, _: &[Value]| {
            vm.call(game, place, CALL, |lua| errors::call::<()>(lua, &run, Handle(id)))
        };
        match component {
            Some(component) => mechanic.timer_of(component, name, handler),
            None => mechanic.timer(name, handler),
        }
    })
}

/// A mod's own events have a dot in their names, so that a slip in a built-in one is an error.
pub(super) fn check_own_event(event: &str, built_in: &[EventType]) -> Result<(), String> {
    if event.contains('.') {
        return Ok(());
    }
    let hint = suggestion(event, built_in.iter().map(|known| known.name));
    Err(format!("{} is no event of a mod's, whose name has a dot as in \"mymod.harvest\"{hint}", quoted(event)))
}

pub(super) fn listener(component: Option<&str>, event: &str, run: Function) -> mlua::Result<()> {
    let can_cancel = with_loading(|loading| match loading.events.iter().rfind(|known| known.name == event) {
        Some(built_in) => Ok(built_in.can_cancel),
        None => check_own_event(event, &loading.events).map(|()| true).map_err(Error::runtime),
    })??;
    let allowance = if matches!(event, "start" | "migrate") { SETUP } else { CALL };
    let has_answer = event == "inspect";
    Loading::register(Some(&run.clone()), |mechanic, vm, place| {
        let handler = move |game: &mut Game<'_>, id: EntityId, arguments: &[Value]| {
            let entity = Some(Value::Entity(id)).filter(|_| id != EntityId::WORLD);
            let answer = vm.call(game, place, allowance, |lua| {
                let answer = errors::call(lua, &run, Variadic::from_iter(entity.iter().chain(arguments).map(Plain)))?;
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
