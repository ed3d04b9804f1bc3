//! Which entity a typed word means.

use coldflame_stub::protocol::component::{Name, Torch};
use coldflame_stub::protocol::{Entity, EntityId, Held, Replica};

/// The entity with this id, or the nearest of this kind: if possible one that suits, and is not the player.
pub fn nearest(text: &str, replica: &Replica, suits: impl Fn(&Entity) -> bool) -> Result<EntityId, String> {
    if let Ok(id) = text.parse() {
        return Ok(EntityId(id));
    }
    let me = replica.player().map(|player| player.id);
    let matches = farthest_first(text, replica);
    let nearest = matches.iter().rfind(|entity| Some(entity.id) != me && suits(entity)).or(matches.last());
    nearest.map(|entity| entity.id).ok_or_else(|| format!("no {text:?} is in view; `look` lists what is"))
}

/// The entities with this prefab, tag, component, mode or name; all of them for an empty one.
pub fn farthest_first<'a>(kind: &str, replica: &'a Replica) -> Vec<&'a Entity> {
    let (kind, here) =
        (kind.to_lowercase(), replica.player().map(|player| replica.position(player)).unwrap_or_default());
    let mut matches = Vec::from_iter(replica.entities().filter(|entity| {
        let name = entity.components.get().map(|Name(name)| name);
        let mode = entity.components.get().map(|torch: Torch| torch.mode.name());
        let words = replica.tags(entity).chain(name).chain(mode).chain([replica.prefab_name(entity.prefab)]);
        let mut words = words.chain(replica.components(entity.id).into_keys());
        kind.is_empty() || words.any(|word| word.to_lowercase() == kind)
    }));
    matches.sort_by_key(|entity| std::cmp::Reverse((here.distance_squared(replica.position(entity)), entity.id)));
    matches
}

/// What the player holds with this id, or with this prefab, tag or component: if possible one that suits.
pub fn held(text: &str, replica: &Replica, suits: impl Fn(&Held) -> bool) -> Result<EntityId, String> {
    if let Ok(id) = text.parse() {
        return Ok(EntityId(id));
    }
    let matches = Vec::from_iter(replica.held().filter(|held| {
        let words = held.tags.iter().map(|tag| replica.tag_name(*tag)).chain([replica.prefab_name(held.prefab)]);
        let mut words = words.chain(replica.components(held.id).into_keys());
        text.is_empty() || words.any(|word| word.to_lowercase() == text.to_lowercase())
    }));
    let first = matches.iter().find(|held| suits(held)).or(matches.first());
    first.map(|held| held.id).ok_or_else(|| format!("the player holds no {text:?}"))
}
