//! Terrain that a mod generates.

use std::sync::Arc;

use coldflame_protocol::EntityId;
use coldflame_protocol::tiles::Square;

use super::{change, has_gone, layout, moving};
use crate::content::Painting;
use crate::state::ZoneId;
use crate::text::quoted;
use crate::world::World;

/// Gives these squares these biomes in the zone's base, under what play has changed. All of its map is made again, so
/// this is for making a zone, and not for digging in one.
pub fn paint(world: &mut World, id: ZoneId, strokes: &[(Square, &str)]) -> Result<(), String> {
    let zone = world.zone(id).ok_or_else(has_gone)?;
    let recipe = world.catalog().recipe(zone.preset()).filter(|_| zone.seed().is_some());
    let recipe = recipe.ok_or_else(|| format!("the zone {} was not made with a `terrain`", quoted(zone.name())))?;
    let painting = Arc::new(Painting::new(recipe, zone.terrain.painting.as_deref(), strokes)?);
    let before = zone.tiles().cloned();
    change(world, id, |zone| zone.terrain.painting = Some(painting));
    layout::lay_out(world, id);
    // As for a reload, by which clients are sent whichever chunks differ.
    world.touched.push(EntityId::WORLD);
    moving::free_from_new_walls(world, id, before.as_ref());
    Ok(())
}
