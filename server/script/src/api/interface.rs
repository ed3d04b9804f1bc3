//! `game.ui`, and the methods that show its trees.

use coldflame_engine::Game;
use coldflame_engine::interface::{self, HANDLER, Theme, Tree};
use coldflame_protocol::{EntityId, Fields, Value};
use mlua::{AnyUserData, Error, FromLua, Function, Lua, MetaMethod, Table, UserData, UserDataMethods, Variadic};

use super::register::unless_refused;
use super::{Library, Mistake, charge, with_game};
use crate::convert::{Handle, Plain, from_lua, options};
use crate::errors;
use crate::foreign::LOADING;
use crate::limits::{CALL, NODE_STEPS};
use crate::load::Loading;

/// What `ui.text` and the like give. It cannot be changed, so a mod can keep one and use it again.
#[derive(Clone)]
pub(super) struct Node(Tree);

impl UserData for Node {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_function(MetaMethod::ToString, |_, _: AnyUserData| Ok("node"));
    }
}

impl FromLua for Node {
    fn from_lua(value: mlua::Value, _: &Lua) -> mlua::Result<Self> {
        let node = value.as_userdata().and_then(|node| node.borrow::<Self>().ok()).map(|node| node.clone());
        let name = value.type_name();
        node.ok_or_else(|| Error::runtime(format!("expected a node, such as `ui.window` gives, not {name}")))
    }
}

pub(super) fn install(game: &Library<'_>) -> mlua::Result<()> {
    let ui = Library { lua: game.lua, table: game.lua.create_table()? };
    for (kind, has_children) in Tree::kinds() {
        ui.add_plain(kind, move |lua, given: mlua::Value| node(lua, kind, has_children, given))?;
    }
    ui.add_plain("bind", |lua, (field, of): (mlua::LuaString, mlua::Value)| {
        lua.create_table_from([("field", mlua::Value::String(field)), ("of", of)])
    })?;
    ui.add_plain("held", |lua, prefab: Option<String>| lua.create_table_from([("holds", prefab.unwrap_or_default())]))?;
    ui.add_plain("countdown", |lua, until: mlua::Value| {
        let mut binding = match from_lua(&until)? {
            Value::Map(binding) => Fields::clone(&binding),
            time => Fields::from([("time".to_owned(), time)]),
        };
        binding.insert("countdown".to_owned(), true.into());
        crate::convert::to_lua(lua, &binding.into())
    })?;
    ui.add_plain("configure", |_, theme: mlua::Value| {
        let theme: Theme = options(&theme)?;
        Loading::try_register(|mechanic| mechanic.theme(&theme))
    })?;
    ui.add_plain("on", |_, (name, run): (String, Function)| {
        Loading::register(Some(&run.clone()), |mechanic, vm, place| {
            mechanic.hook(HANDLER, &name, move |game: &mut Game<'_>, player, values: &[Value]| {
                let arguments = (Handle(player), Variadic::from_iter(values.iter().map(Plain)));
                let answer = vm.call(game, place, CALL, |lua| from_lua(&errors::call(lua, &run, arguments)?))?;
                unless_refused(answer).map(drop)
            })
        })
    })?;
    game.table.set("ui", ui.table)?;
    game.add_plain("show", |lua, (name, node): (String, Node)| {
        if LOADING.is_set() {
            return stand(None, &name, &node);
        }
        with_game(|game| show(lua, game, EntityId::WORLD, &name, &node.0).map_err(|Mistake(failure)| failure))
    })?;
    game.add("hide", |_, game, name: String| Ok(interface::hide(game, EntityId::WORLD, &name)?))
}

pub(super) fn methods(entity: &Library<'_>) -> mlua::Result<()> {
    entity
        .add("show", |lua, game, (Handle(id), name, Node(tree)): (_, String, _)| show(lua, game, id, &name, &tree))?;
    entity.add("hide", |_, game, (Handle(id), name): (_, String)| Ok(interface::hide(game, id, &name)?))?;
    entity
        .add("is_shown", |_, game, (Handle(id), name): (_, String)| Ok(interface::is_shown(game.world(), id, &name)))?;
    entity.add("ask", |lua, game, (Handle(id), text, choices, wanted): (_, mlua::Value, Vec<_>, mlua::Value)| {
        show(lua, game, id, "question", &question(lua, &text, &choices, &wanted)?)
    })
}

/// Makes a tree part of the mod that is loading.
pub(super) fn stand(component: Option<&str>, name: &str, Node(tree): &Node) -> mlua::Result<()> {
    Loading::try_register(|mechanic| mechanic.standing(name, component, tree))
}

fn show(lua: &Lua, game: &mut Game<'_>, to: EntityId, name: &str, tree: &Tree) -> Result<(), Mistake> {
    charge(lua, tree.size() as u64 * NODE_STEPS)?;
    Ok(interface::show(game, to, name, tree)?)
}

/// A table's named entries are properties. The others are its children, or the parts of its text if it can have none.
fn node(lua: &Lua, kind: &str, has_children: bool, given: mlua::Value) -> mlua::Result<Node> {
    let (mut properties, contents) = match given {
        mlua::Value::Table(table) if !is_binding(&table)? => entries(&table)?,
        mlua::Value::Nil => Default::default(),
        single => (Fields::new(), vec![single]),
    };
    let mut children = Vec::new();
    if has_children {
        add_children(lua, contents, true, &mut children)?;
    } else if !contents.is_empty() {
        let main = if kind == "picture" { "picture" } else { "text" };
        let mut parts = contents.iter().map(from_lua).collect::<mlua::Result<Vec<_>>>()?;
        properties.insert(main.to_owned(), if parts.len() == 1 { parts.remove(0) } else { parts.into() });
    }
    made(lua, kind, properties, children).map(Node)
}

/// A node is kept outside the memory that Luau counts, so its text is charged in steps.
fn made(lua: &Lua, kind: &str, properties: Fields, children: Vec<Tree>) -> mlua::Result<Tree> {
    fn weight(value: &Value) -> u64 {
        match value {
            Value::Text(text) => 2 + text.len() as u64 / 16,
            Value::List(items) => 2 + items.iter().map(weight).sum::<u64>(),
            Value::Map(entries) => 2 + entries.iter().map(|(key, it)| key.len() as u64 / 16 + weight(it)).sum::<u64>(),
            _ => 2,
        }
    }
    charge(lua, NODE_STEPS + children.len() as u64 + properties.values().map(weight).sum::<u64>())?;
    Tree::new(kind, properties, children).map_err(Error::runtime)
}

fn is_binding(table: &Table) -> mlua::Result<bool> {
    Ok(table.contains_key("field")? || table.contains_key("holds")? || table.contains_key("countdown")?)
}

/// A table's named entries, and its others in order. `false` and gaps are skipped, so `cond and node` can be one.
fn entries(table: &Table) -> mlua::Result<(Fields, Vec<mlua::Value>)> {
    let (mut named, mut listed) = (Fields::new(), Vec::new());
    table.for_each(|key: mlua::Value, value: mlua::Value| {
        match (key.as_string(), key.as_integer()) {
            (Some(name), _) => _ = named.insert(name.to_str()?.to_owned(), from_lua(&value)?),
            (_, Some(place)) => listed.push((place, value)),
            _ => return Err(Error::runtime("a node's table has properties by name, and a list of what is in it")),
        }
        Ok(())
    })?;
    listed.sort_by_key(|(place, _)| *place);
    Ok((named, listed.into_iter().map(|(_, value)| value).filter(|value| value.as_boolean() != Some(false)).collect()))
}

fn add_children(lua: &Lua, contents: Vec<mlua::Value>, takes_lists: bool, out: &mut Vec<Tree>) -> mlua::Result<()> {
    charge(lua, contents.len() as u64)?;
    for child in contents {
        match &child {
            mlua::Value::UserData(_) => out.push(Node::from_lua(child, lua)?.0),
            mlua::Value::Table(list) if !is_binding(list)? => match entries(list)? {
                (named, listed) if takes_lists && named.is_empty() => add_children(lua, listed, false, out)?,
                _ => {
                    return Err(Error::runtime("a node holds nodes, texts and lists of those; is a `ui.row` missing?"));
                }
            },
            _ => out.push(made(lua, "text", Fields::from([("text".to_owned(), from_lua(&child)?)]), Vec::new())?),
        }
    }
    Ok(())
}

/// A window with the text and a button for each choice, any of which closes it.
fn question(lua: &Lua, text: &mlua::Value, choices: &[mlua::Value], wanted: &mlua::Value) -> mlua::Result<Tree> {
    let mut window = wanted.as_table().map(entries).transpose()?.unwrap_or_default().0;
    window.entry("at".to_owned()).or_insert("bottom".into());
    let mut said = Vec::new();
    if let Some(picture) = window.remove("picture") {
        said.push(made(lua, "picture", Fields::from([("picture".to_owned(), picture)]), Vec::new())?);
    }
    let words = Fields::from([("text".to_owned(), from_lua(text)?), ("grow".to_owned(), true.into())]);
    said.push(made(lua, "text", words, Vec::new())?);
    let mut children = vec![made(lua, "row", Fields::new(), said)?];
    for choice in choices.iter().filter(|choice| choice.as_boolean() != Some(false)) {
        let (mut button, listed) = match choice {
            mlua::Value::Table(table) => entries(table)?,
            text => (Fields::new(), vec![text.clone()]),
        };
        let Some(label) = listed.first() else { return Err(Error::runtime("a choice begins with its text")) };
        button.extend([("text".to_owned(), from_lua(label)?), ("closes".to_owned(), true.into())]);
        // Read again, as `false` is a value like any other to a handler.
        let call = choice.as_table().into_iter().flat_map(|table| table.sequence_values::<mlua::Value>().skip(1));
        let call = call.map(|value| from_lua(&value?)).collect::<mlua::Result<Vec<_>>>()?;
        button.extend((!call.is_empty()).then(|| ("on_press".to_owned(), call.into())));
        children.push(made(lua, "button", button, Vec::new())?);
    }
    made(lua, "window", window, children)
}
