//! What mechanics say of the interface as they load, and the check of the names that a tree uses.

use coldflame_protocol::interface::{InterfaceSchema, Standing, properties};
use coldflame_protocol::schema::Schema;
use coldflame_protocol::{BUILT_IN_COMPONENTS, Fields, Value};
use serde::Deserialize;

use super::HANDLER;
use super::node::Tree;
use super::property::{admit_needs, is_colour, paragraph};
use super::sent::{for_clients, picture};
use crate::text::{check_name, line_for_players, quoted, suggestion};
use crate::world::mechanic::{Mechanic, Registry, Visibility};

/// The panels that a client has of its own.
const PANELS: [&str; 8] = ["vitals", "fields", "day", "bag", "actions", "chat", "help", "hint"];
const COLOURS: [&str; 3] = ["panel", "text", "accent"];

/// How a game's page looks. Where two mechanics set the same thing, the later one's counts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Theme {
    /// The game's name.
    pub title: Option<String>,
    /// Words for the join screen.
    pub welcome: Option<String>,
    /// The colours `panel`, `text` and `accent`.
    pub colours: std::collections::BTreeMap<String, String>,
    /// The built-in panels to leave out.
    pub hide: Vec<String>,
}

impl Theme {
    fn apply(&self, schema: &mut InterfaceSchema) -> Result<(), String> {
        if let Some(title) = &self.title {
            schema.title = line_for_players(title);
        }
        if let Some(welcome) = &self.welcome {
            schema.welcome = paragraph(welcome).map_err(|why| format!("`welcome` {why}"))?;
        }
        for (name, colour) in &self.colours {
            if !COLOURS.contains(&name.as_str()) || !is_colour(colour) {
                return Err(format!("the colours are {}, each such as \"#ffcc66\"", COLOURS.join(", ")));
            }
            schema.colours.insert(name.clone(), colour.clone());
        }
        for name in &self.hide {
            if !PANELS.contains(&name.as_str()) {
                return Err(format!("there is no built-in panel {}; they are {}", quoted(name), PANELS.join(", ")));
            }
            schema.hide.push(name.clone());
        }
        Ok(())
    }
}

impl Mechanic {
    /// Sets the title, the colours and the like.
    pub fn theme(mut self, theme: &Theme) -> Result<Self, String> {
        theme.apply(&mut InterfaceSchema::default())?;
        self.themes.push(theme.clone());
        Ok(self)
    }

    /// Adds a window or a panel that every player has, or with a component, a label over all that have that.
    pub fn standing(mut self, name: &str, component: Option<&str>, tree: &Tree) -> Result<Self, String> {
        check_name(name)?;
        let nodes = tree.flattened()?;
        if (nodes[0]["kind"] == "label".into()) != component.is_some() {
            return Err("while a mod loads, `game.show` takes a window or a panel, and a component's a label".into());
        }
        if nodes[0].contains_key("near") {
            return Err("a window can be `near` something only in play".into());
        }
        let (name, component) = (name.to_owned(), component.map(str::to_owned));
        self.standing.push(Standing { name, component, nodes: nodes.into_iter().map(Value::from).collect() });
        Ok(self)
    }
}

/// The needs of an action as they are kept.
pub fn needs(given: &Value) -> Result<Vec<Value>, String> {
    let list = if let Value::List(needs) = given { &needs[..] } else { std::slice::from_ref(given) };
    admit_needs(list).map_err(|why| format!("`needs` {why}"))
}

/// Puts what the registry's mechanics have said in the schema.
pub(crate) fn publish(registry: &Registry, schema: &mut InterfaceSchema) -> Result<(), String> {
    for mechanic in &registry.mechanics {
        mechanic.themes.iter().try_for_each(|theme| theme.apply(schema))?;
        for Standing { name, component, nodes } in &mechanic.standing {
            schema.windows.retain(|earlier| (&earlier.name, &earlier.component) != (name, component));
            let nodes = nodes.iter().map(|node| for_clients(registry, &mechanic.name, node)).collect();
            schema.windows.push(Standing { name: name.clone(), component: component.clone(), nodes });
        }
    }
    Ok(())
}

/// Keeps what is needed of the finished schema, and checks the names in standing trees and in actions' needs.
pub(crate) fn adopt(registry: &mut Registry, schema: Schema) -> Result<(), String> {
    registry.labels = schema.looks.into_iter().map(|(name, look)| (name, look.label)).collect();
    registry.interface = schema.interface;
    for mechanic in &registry.mechanics {
        let within = |what: String| move |why| format!("in {}: {what}: {why}", quoted(&mechanic.name));
        for (action, hook) in &mechanic.actions {
            let mut needs = action.schema().needs.iter();
            needs
                .try_for_each(|need| check_binding(registry, properties(need)))
                .map_err(within(format!("{hook:?}")))?;
        }
        for Standing { name, component, nodes } in &mechanic.standing {
            let known = component.as_deref().map_or(Ok(()), |component| registry.component(component).map(drop));
            let checked = known.and_then(|()| nodes.iter().try_for_each(|node| check(registry, properties(node))));
            checked.map_err(within(format!("the tree {}", quoted(name))))?;
        }
    }
    Ok(())
}

/// Checks that the handlers, actions, pictures and fields which a node names are there.
pub(super) fn check(registry: &Registry, node: &Fields) -> Result<(), String> {
    for (property, value) in node {
        match (property.as_str(), value) {
            ("on_press" | "on_drop" | "on_close", Value::List(call)) => {
                registry.check_hook(HANDLER, call.first().and_then(Value::as_text).unwrap_or_default())?;
            }
            ("action", Value::Text(name)) => {
                let action = registry.actions.get(name).and_then(|namesakes| namesakes.first());
                let hint = || suggestion(name, registry.actions.keys().map(|name| &**name));
                let schema = action.ok_or_else(|| format!("there is no action {}{}", quoted(name), hint()))?.0.schema();
                if schema.target.is_some() || schema.arguments.iter().any(|argument| !argument.optional) {
                    return Err(format!("a button cannot do {}, which takes a target or arguments", quoted(name)));
                }
            }
            ("picture", Value::Text(name)) if !registry.labels.contains_key(&**name) => check_prefab(registry, name)?,
            ("file", Value::Text(path)) if picture(registry, "", path).is_none() => {
                let all = registry.catalog.mods().iter().flat_map(|each| each.assets().map(|(path, _)| path));
                return Err(format!("no mod has the picture {}{}", quoted(path), suggestion(path, all)));
            }
            (_, Value::Map(binding)) => check_binding(registry, binding)?,
            (_, Value::List(parts)) => parts.iter().try_for_each(|part| check_binding(registry, properties(part)))?,
            _ => {}
        }
    }
    Ok(())
}

fn check_prefab(registry: &Registry, name: &str) -> Result<(), String> {
    registry.catalog.prefab(name).map(drop).ok_or_else(|| registry.catalog.no_such_prefab(name))
}

fn check_binding(registry: &Registry, binding: &Fields) -> Result<(), String> {
    if let Some(prefab) = binding.get("holds").and_then(Value::as_text).filter(|prefab| !prefab.is_empty()) {
        check_prefab(registry, prefab)?;
    }
    let Some(name) = binding.get("field").and_then(Value::as_text) else { return Ok(()) };
    let misspelt = || format!("{} is no field, which is written as in \"purse.coins\"", quoted(name));
    let (component, field) = name.rsplit_once('.').ok_or_else(misspelt)?;
    if !BUILT_IN_COMPONENTS.contains(&component)
        && registry.component(component)?.field(field)?.visibility == Visibility::Server
    {
        return Err(format!("no client is sent {}; put it under `public` or `owner`", quoted(name)));
    }
    Ok(())
}
