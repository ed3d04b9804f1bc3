//! Trees as clients are sent them.

use coldflame_protocol::interface::properties;
use coldflame_protocol::{AssetId, Components, Fields, Value};

use super::{closing, trees};
use crate::content::Asset;
use crate::state::foreign::{UNSEEN, has_foreign, is_foreign};
use crate::state::{Entity, renumbered};
use crate::world::World;
use crate::world::mechanic::Registry;

/// Appends the entity's labels for all, or else its other trees.
pub(crate) fn describe(world: &World, owner: &Entity, public: bool, out: &mut Components) {
    for (name, nodes) in trees(world, owner, public) {
        let author = properties(&nodes[0]).get("mod").and_then(Value::as_text).unwrap_or_default();
        out.push_tree(owner.id, name, nodes.iter().map(|node| for_clients(&world.registry, author, node)));
    }
}

/// Appends the player's own trees, and an empty one over each that the player has closed.
pub(crate) fn describe_to_player(world: &World, player: &Entity, out: &mut Components) {
    describe(world, player, false, out);
    for name in closing::closed_by(world, player) {
        out.push_tree(player.id, name, []);
    }
}

/// The file of the mod `author`, or else of another, whose code that may have called.
pub(super) fn picture(registry: &Registry, author: &str, path: &str) -> Option<AssetId> {
    let mods = registry.catalog.mods();
    let own = mods.iter().filter(|each| each.name() == author);
    own.chain(mods).find_map(|each| each.asset(path)).map(Asset::id)
}

/// Handlers' values stay on the server. A file becomes its asset only now, so that it follows a reload.
pub(super) fn for_clients(registry: &Registry, author: &str, node: &Value) -> Value {
    let is_handler = |name: &str| name.starts_with("on_");
    let sent = |(name, value): (&String, &Value)| match name.as_str() {
        "mod" => None,
        "file" => Some(("asset".to_owned(), picture(registry, author, value.as_text()?)?.to_string().into())),
        _ => Some((name.clone(), if is_handler(name) { true.into() } else { value.clone() })),
    };
    let mut shown = node.clone();
    if properties(node).keys().any(|name| is_handler(name) || name == "mod" || name == "file") {
        shown = Fields::from_iter(properties(node).iter().filter_map(sent)).into();
    }
    if has_foreign(&shown) { renumbered(&shown, &|id| if is_foreign(id) { UNSEEN } else { id }) } else { shown }
}
