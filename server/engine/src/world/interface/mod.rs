//! Windows, panels and labels. Each is a field of a component that no mechanic registers, on its player, entity, zone
//! or world. So it is saved, undone, rolled back and sent as any field is.

mod closing;
mod knowledge;
mod node;
pub(crate) mod press;
mod property;
mod sent;
mod standing;

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::interface::{InterfaceSchema, Node, keys, properties, resolve};
use coldflame_protocol::{EntityId, Fields, Value};

pub(crate) use self::closing::LOOK_AROUND;
use self::knowledge::Knowledge;
pub(crate) use self::knowledge::check_needs;
pub use self::node::Tree;
pub(crate) use self::sent::{describe, describe_to_player};
pub use self::standing::{Theme, needs};
pub(crate) use self::standing::{adopt, publish};
use super::World;
use super::mechanic::{Failure, Field, Game, Visibility};
use crate::limits::{COMPONENTS_PER_ENTITY_MAX, TREES_PER_ENTITY_MAX};
use crate::state::{Attached, Entity, Written, ZoneId};
use crate::text::check_name;

/// The role of the [hooks](super::mechanic::Mechanic::hook) that nodes name. One is given the player, the node's
/// values, and then a map of `inputs` and of what was pressed or dragged.
pub const HANDLER: &str = "handler";

const TREES: &str = "(interface)";

/// What a player agrees to by pressing a node. Its stamp changes with these.
const MEANING: [&str; 4] = ["on_press", "on_drop", "action", "value"];

/// What mechanics have said of the interface as they loaded: the title, the colours and the like.
pub fn schema(world: &World) -> &InterfaceSchema {
    &world.registry.interface
}

/// Shows a tree to a player, a zone or the [world](EntityId::WORLD), in place of the one of that name. A label with no
/// `over` stands over the entity, for all who see it.
pub fn show(game: &mut Game<'_>, to: EntityId, name: &str, tree: &Tree) -> Result<(), Failure> {
    let mechanic = game.mechanic();
    game.change(|world| {
        check_name(name)?;
        let (mut nodes, owner) = (tree.flattened()?, world.subject(to)?);
        nodes.iter().try_for_each(|node| standing::check(&world.registry, node))?;
        let is_place = world.zone(ZoneId(to)).is_some();
        if is_place && is_public(&nodes[0]) {
            return Err("this label needs `over`, the entity to stand over".into());
        }
        if !(is_place || owner.is_player() || is_public(&nodes[0])) {
            return Err("only a player has a screen; another entity can be shown a label with no `over`".into());
        }
        let has_near = nodes[0].contains_key("near");
        if has_near && is_place {
            // Its players come and go, so each client shows it or not as they do.
            nodes[0].insert("while_near".to_owned(), true.into());
            nodes[0].entry("range".to_owned()).or_insert(closing::RANGE.into());
        }
        let name_of_mod = &world.registry.mechanics[mechanic].name;
        if world.registry.listed(name_of_mod).is_some() {
            nodes[0].insert("mod".to_owned(), name_of_mod.as_str().into());
        }
        let nodes = stamped(nodes, stored(owner, name).unwrap_or_default(), world.tick());
        let value = Field::new(name, Visibility::Server, Vec::new()).admit(nodes.into())?;
        write(world, to, name, Some(value))?;
        if has_near && !is_place {
            world.ensure_timer(to, LOOK_AROUND, closing::LOOK_AROUND_TICKS);
        }
        Ok(())
    })
}

/// Takes away what [`show`] put there, if anything. No handler is called.
pub fn hide(game: &mut Game<'_>, from: EntityId, name: &str) -> Result<(), Failure> {
    game.change(|world| write(world, from, name, None))
}

/// Whether [`show`] has put a tree of that name there, which has not been hidden or closed since.
pub fn is_shown(world: &World, to: EntityId, name: &str) -> bool {
    world.subject(to).is_ok_and(|owner| stored(owner, name).is_some())
}

fn is_public(root: &Fields) -> bool {
    root.get("kind").and_then(Value::as_text) == Some("label") && !root.contains_key("over")
}

/// Gives the root, and each node that can be pressed, the tick since which it has meant what it does. A press names
/// that stamp, so that nobody agrees to what has changed while the press was on its way.
fn stamped(nodes: Vec<Fields>, before: &[Value], tick: u64) -> Vec<Value> {
    let mut nodes = Vec::from_iter(nodes.into_iter().map(Value::from));
    let earlier = BTreeMap::from_iter(keys(before).into_iter().zip(before.iter().map(properties)));
    for (key, node) in keys(&nodes).into_iter().zip(&mut nodes) {
        let Value::Map(node) = node else { continue };
        let is_item = node.get("kind").and_then(Value::as_text) == Some("item");
        let meaning = &MEANING[..if is_item { 4 } else { 3 }];
        if key.is_empty() || meaning.iter().any(|name| node.contains_key(*name)) {
            let same = earlier.get(&key).filter(|old| meaning.iter().all(|name| old.get(*name) == node.get(*name)));
            let stamp = same.and_then(|old| old.get("stamp").cloned()).unwrap_or((tick as f64).into());
            Arc::make_mut(node).insert("stamp".to_owned(), stamp);
        }
    }
    nodes
}

fn write(world: &mut World, id: EntityId, name: &str, value: Option<Value>) -> Result<(), String> {
    let owner = world.subject(id)?;
    if owner.written(TREES, name) == value.as_ref() {
        return Ok(());
    }
    let mut trees = owner.components.named(TREES).cloned().unwrap_or_default();
    if trees.fields.is_empty() && owner.components.named.len() >= COMPONENTS_PER_ENTITY_MAX {
        return Err(format!("an entity can have at most {COMPONENTS_PER_ENTITY_MAX} components"));
    }
    trees.fields.retain(|tree| !closing::is_stale(world, tree));
    match (trees.fields.iter().position(|tree| &*tree.name == name), value) {
        (Some(place), Some(value)) => trees.fields[place].value = value,
        (Some(place), None) => _ = trees.fields.remove(place),
        (None, value) => trees.fields.extend(value.map(|value| Written { name: name.into(), value })),
    }
    if trees.fields.len() > TREES_PER_ENTITY_MAX {
        return Err(format!(
            "at most {TREES_PER_ENTITY_MAX} windows, panels and labels can be shown to one; hide some"
        ));
    }
    let state = Some(Attached { name: TREES.into(), ..trees }).filter(|trees| !trees.fields.is_empty());
    if world.entity(id).is_some() {
        world.replace_component(id, &TREES.into(), state);
    } else if let Some(place) = world.store.entity_mut(id) {
        place.sparse_mut();
        place.components.replace_named(TREES, state);
        world.touch(id);
    }
    if id == EntityId::WORLD {
        closing::touch_closers(world, name);
    }
    Ok(())
}

fn stored<'a>(owner: &'a Entity, name: &str) -> Option<&'a [Value]> {
    if let Value::List(nodes) = owner.written(TREES, name)? { Some(nodes) } else { None }
}

/// The entity's labels for all, or else its other trees. Those of a mod that has been taken away wait for its return,
/// as do the windows of one that is switched off, which could neither be answered nor got rid of.
fn trees<'a>(world: &'a World, owner: &'a Entity, public: bool) -> impl Iterator<Item = (&'a str, &'a [Value])> {
    let all = owner.components.named(TREES).into_iter().flat_map(|trees| &trees.fields);
    all.filter_map(move |Written { name, value }| {
        let Value::List(nodes) = value else { return None };
        let root = properties(nodes.first()?);
        let is_live = root.get("mod").and_then(Value::as_text).is_none_or(|name| {
            let place = world.registry.listed(super::migration::present_name(world, name));
            place.is_some_and(|place| public || world.index.is_on[place])
        });
        (is_live && is_public(root) == public).then_some((&**name, &nodes[..]))
    })
}

/// What keeps the trees of the player's zone, unless that is the world itself.
fn zone_of<'a>(world: &'a World, player: &Entity) -> Option<&'a Entity> {
    Some(player.zone()).filter(|zone| *zone != ZoneId::MAIN).and_then(|zone| world.subject(zone.0).ok())
}

/// The entities that have a tree, which a reload may take away with its mod.
pub(crate) fn owners(world: &World) -> Vec<EntityId> {
    world.index.by_name.get(TREES).into_iter().flatten().copied().collect()
}

/// A tree as the server keeps it, and whose it is unless it is part of a mod.
#[derive(Clone, Copy)]
struct Kept<'a> {
    name: &'a str,
    nodes: &'a [Value],
    owner: Option<EntityId>,
}

/// All that is shown to a player, whether or not they have closed it. Of namesakes, the last counts.
fn offered<'a>(world: &'a World, player: &'a Entity) -> Vec<Kept<'a>> {
    let standing = world.registry.mechanics.iter().flat_map(|mechanic| &mechanic.standing);
    let standing = standing.filter(|tree| tree.component.is_none());
    let standing = standing.map(|tree| Kept { name: &tree.name, nodes: &tree.nodes, owner: None });
    let owners = [&*world.table().world].into_iter().chain(zone_of(world, player)).chain([player]);
    let kept =
        |owner: &'a Entity| trees(world, owner, false).map(|(name, nodes)| Kept { name, nodes, owner: Some(owner.id) });
    let mut all = Vec::<Kept<'_>>::new();
    for tree in standing.chain(owners.flat_map(kept)) {
        all.retain(|earlier| earlier.name != tree.name);
        all.push(tree);
    }
    all
}

/// Those of them that are still open.
fn on_screen<'a>(world: &'a World, player: &'a Entity) -> impl Iterator<Item = Kept<'a>> {
    offered(world, player).into_iter().filter(|tree| !closing::has_closed(player, tree))
}

/// What is on a player's screen, as its client draws it, and the labels that have been put over any entity.
pub fn shown(world: &World, entity: &Entity) -> Vec<Node> {
    let knowledge = Knowledge::of(world, entity);
    let screen = entity.is_player().then(|| on_screen(world, entity)).into_iter().flatten();
    let all = screen.map(|tree| (tree.name, tree.nodes)).chain(trees(world, entity, true));
    let subject = |nodes: &[Value]| properties(nodes.first()?).get("over")?.as_entity();
    all.filter_map(|(name, nodes)| resolve(name, nodes, subject(nodes).unwrap_or(entity.id), &knowledge)).collect()
}
