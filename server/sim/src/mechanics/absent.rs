//! What an operator can do with the character of a player who is away.

use std::sync::Arc;

use coldflame_protocol::Position;
use serde_json::Value;

use crate::{Entity, Snapshot, Target, World, door};

impl World {
    /// As [`details`](Self::details), of a player who is away, with what the player holds under `carries`.
    pub fn details_of_absent(&self, target: &Target) -> Option<Value> {
        let (name, character) = find(self, target)?;
        // A world with nothing else in it, so that the character is described as any entity is.
        let empty = Snapshot { entities: Default::default(), ..self.snapshot() };
        let mut alone =
            Self::assemble(empty, Arc::clone(&self.content), Arc::clone(&self.registry), self.callbacks.clone());
        let luggage = self.state.luggage.get(name).map_or(&[][..], Vec::as_slice);
        luggage.iter().chain([character]).for_each(|entity| door::unpack(&mut alone, Entity::clone(entity)));
        let mut details = alone.details(alone.entity(character.id)?);
        details["absent"] = true.into();
        details["carries"] = luggage.iter().map(|held| alone.summary(held)).collect();
        Some(details)
    }
}

/// The name as the world spells it, and the character.
pub(crate) fn find<'a>(world: &'a World, target: &Target) -> Option<(&'a String, &'a Arc<Entity>)> {
    fn in_lower_case(name: &str) -> impl Iterator<Item = char> {
        name.chars().flat_map(char::to_lowercase)
    }
    let (Target::Name(name), absent) = (target, &world.state.absent) else { return None };
    absent.get_key_value(name).or_else(|| absent.iter().find(|(other, _)| in_lower_case(other).eq(in_lower_case(name))))
}

/// Has the player come back at that place, and says whether there is such a player.
pub(crate) fn teleport(world: &mut World, target: &Target, to: Position) -> bool {
    let Some((name, character)) = find(world, target) else { return false };
    let mut moved = Entity { position: to, ..Entity::clone(character) };
    moved.parts.sight.iter_mut().for_each(|sight| sight.recentre(to));
    world.state.absent.insert(name.clone(), Arc::new(moved));
    true
}
