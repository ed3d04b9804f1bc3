//! How a window leaves a player's screen other than by `hide`.
//!
//! The player's own is removed. One that is shown to many stays for the others, so the player keeps a note under its
//! name, of whose it is and of its stamp. That holds until the window is hidden, and so not for the next of its name.

use coldflame_protocol::interface::properties;
use coldflame_protocol::{EntityId, Fields, Refusal, TICKS_PER_SECOND, Value};

use super::{HANDLER, Kept, TREES, offered, on_screen, stored, trees, write};
use crate::state::{Entity, Written};
use crate::world::{Timer, World, players};

/// Closes the windows that their player has walked away from.
pub(crate) const LOOK_AROUND: Timer = Timer::new(31, "look around", look_around).travelling();
pub(super) const LOOK_AROUND_TICKS: u64 = TICKS_PER_SECOND as u64 / 3;

/// How far a player can be from what a window is `near`, in units, unless it says.
pub(super) const RANGE: f64 = 8.0;

fn note(owner: Option<EntityId>, nodes: &[Value]) -> Value {
    let stamp = nodes.first().and_then(|root| properties(root).get("stamp")).cloned().unwrap_or_default();
    Fields::from([("of".to_owned(), owner.into()), ("stamp".to_owned(), stamp)]).into()
}

fn is_note(value: &Value) -> bool {
    matches!(value, Value::Map(_))
}

pub(super) fn has_closed(player: &Entity, tree: &Kept<'_>) -> bool {
    player.written(TREES, tree.name).is_some_and(|kept| is_note(kept) && *kept == note(tree.owner, tree.nodes))
}

/// The names of the windows that others have, and that this player has closed.
pub(super) fn closed_by<'a>(world: &'a World, player: &'a Entity) -> impl Iterator<Item = &'a str> {
    let has_notes = player.components.named(TREES).is_some_and(|all| all.fields.iter().any(|it| is_note(&it.value)));
    let all = if has_notes { offered(world, player) } else { Vec::new() };
    all.into_iter().filter(|tree| has_closed(player, tree)).map(|tree| tree.name)
}

/// Whether it is a note of a window that has gone since.
pub(super) fn is_stale(world: &World, Written { name, value }: &Written) -> bool {
    let Value::Map(kept) = value else { return false };
    let Some(of) = kept.get("of").and_then(Value::as_entity) else {
        return world.registry.interface.windows.iter().all(|tree| *tree.name != **name);
    };
    let nodes = world.subject(of).ok().and_then(|owner| stored(owner, name));
    nodes.is_none_or(|nodes| *value != note(Some(of), nodes))
}

/// What those who have closed the world's window are sent depends on that, in whatever zone they are.
pub(super) fn touch_closers(world: &mut World, name: &str) {
    let closers = world.players().filter(|player| player.written(TREES, name).is_some_and(is_note));
    for id in Vec::from_iter(closers.map(Entity::id)) {
        world.touch(id);
    }
}

/// Takes a window from one player's screen, and gives its `on_close`.
pub(super) fn take_away(world: &mut World, id: EntityId, name: &str) -> Result<Option<Value>, String> {
    let Some(tree) = on_screen(world, world.subject(id)?).find(|tree| tree.name == name) else { return Ok(None) };
    let on_close = properties(&tree.nodes[0]).get("on_close").cloned();
    let kept = (tree.owner != Some(id)).then(|| note(tree.owner, tree.nodes));
    write(world, id, name, kept).map(|()| on_close)
}

/// Closes a window for one player, whatever its `on_close` then makes of that.
pub(super) fn shut(world: &mut World, player: EntityId, name: &str) -> Result<(), String> {
    if let Some(Value::List(call)) = take_away(world, player, name)?
        && let Some((Value::Text(handler), values)) = call.split_first()
    {
        world.call_hook(HANDLER, handler, player, values);
    }
    Ok(())
}

pub(super) fn check_near(world: &World, player: EntityId, root: &Fields) -> Result<(), Refusal> {
    let Some(near) = root.get("near").and_then(Value::as_entity) else { return Ok(()) };
    // A window that is near something stands for being there, as the dead are not.
    world.hindrance(player).map_or(Ok(()), Err)?;
    let range = root.get("range").and_then(Value::as_number).unwrap_or(RANGE);
    players::check_reach(world, player, world.carrier(near).ok_or(Refusal::Gone)?.id, (range * 1000.0) as u32)
}

fn look_around(world: &mut World, id: EntityId) {
    let Some(player) = world.entity(id) else { return };
    let names = Vec::from_iter(trees(world, player, false).map(|(name, _)| name.to_owned()));
    for name in names {
        // One window's `on_close` may have hidden or replaced the next.
        let nodes = world.entity(id).and_then(|player| stored(player, &name));
        let root = nodes.map(|nodes| properties(&nodes[0])).filter(|root| root.contains_key("near"));
        match root.map(|root| check_near(world, id, root)) {
            Some(Ok(())) => world.ensure_timer(id, LOOK_AROUND, LOOK_AROUND_TICKS),
            Some(Err(_)) => _ = shut(world, id, &name),
            None => {}
        }
    }
}
