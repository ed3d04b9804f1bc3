//! What a zone takes from the content in force, and how it follows a reload.

use std::sync::Arc;

use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::tiles::{CHUNK_SQUARES, Chunk, ChunkId, Tile, Tiles};
use rustc_hash::FxHashMap;

use super::{change, moving, objects};
use crate::content::{Catalog, Map};
use crate::state::{Entity, Ground, Layout, Zone, ZoneId};
use crate::world::{World, sleep};

fn ids(world: &World) -> Vec<ZoneId> {
    world.zones().map(|(id, _)| id).collect()
}

/// A zone that was made before its preset had generated terrain has no seed, and stays as it is.
fn map_of(catalog: &Catalog, zone: &Zone) -> Option<Arc<Map>> {
    let is_generated = catalog.preset(zone.preset())?.is_generated();
    catalog.grounds.map(zone.preset(), if is_generated { zone.seed()? } else { 0 }, zone.terrain.painting.as_deref())
}

pub(crate) fn lay_out_all(world: &mut World) {
    for id in ids(world) {
        lay_out(world, id);
    }
}

/// A zone whose preset the content has dropped has no map until that returns.
pub(super) fn lay_out(world: &mut World, id: ZoneId) {
    let Some(zone) = world.zone(id) else { return };
    let layout = world.catalog().preset(zone.preset()).map_or_else(Layout::default, |preset| {
        let map = map_of(world.catalog(), zone);
        let tiles = match (&map, zone.map()) {
            (Some(map), Some(earlier)) if Arc::ptr_eq(map, earlier) => zone.tiles().cloned(),
            (map, _) => map.as_ref().map(|map| with_changes(map, &zone.ground)),
        };
        // The name and the darkness of a terrain go with it.
        let is_as_preset = map.is_some() || !preset.is_generated();
        Layout {
            label: if is_as_preset { preset.label.clone() } else { String::new() },
            light: preset.light.filter(|_| is_as_preset).map(|light| (light.get() / 10) as u8),
            view_radius: preset.view_radius.map(|radius| radius.get()),
            line_of_sight: preset.line_of_sight,
            map,
            tiles,
        }
    });
    change(world, id, |zone| zone.layout = layout);
}

/// A chunk at a time, as putting one tile copies a layer of its chunk.
fn with_changes(map: &Map, ground: &Ground) -> Tiles {
    let (mut tiles, grid) = (map.tiles().clone(), map.tiles().grid());
    let mut squares = Vec::new();
    for (name, changes) in &ground.changes {
        let Some(layer) = map.layer_called(name) else { continue };
        let mut blocks = FxHashMap::<ChunkId, [Tile; CHUNK_SQUARES]>::default();
        for (&square, &tile) in changes.0.iter().filter(|(_, tile)| **tile == Tile::NONE || map.has_tile(**tile)) {
            let Some((id, index)) = grid.locate(square) else { continue };
            let base = || tiles.chunk(id).and_then(|chunk| chunk.layer(layer)).copied();
            blocks.entry(id).or_insert_with(|| base().unwrap_or([Tile::NONE; CHUNK_SQUARES]))[index] = tile;
            squares.push(square);
        }
        for (id, block) in blocks {
            let mut chunk = tiles.chunk(id).map(|chunk| Chunk::clone(chunk)).unwrap_or_default();
            chunk.set_layer(layer, block);
            tiles.set_chunk(id, Some(Arc::new(chunk)));
        }
    }
    for square in squares {
        tiles.set_footing(square, map.footing(&tiles, square));
    }
    tiles
}

/// Brings the zones' state up to content that has replaced `earlier`.
pub(crate) fn follow_content(world: &mut World, earlier: &Catalog) {
    for id in ids(world) {
        let Some(zone) = world.zone(id) else { continue };
        // Generated terrain has no objects to follow, and is dear to make again.
        let was_drawn = earlier.preset(zone.preset()).is_some_and(|preset| !preset.is_generated());
        let before = if was_drawn { map_of(earlier, zone) } else { None };
        let recipe = earlier.recipe(zone.preset());
        let has_same_ground = recipe.is_some() && recipe == world.catalog().recipe(zone.preset());
        if let Some(map) = zone.map().cloned() {
            hold_the_map(world, id);
            if let Some(before) = &before {
                renumber_tiles(world, id, before, &map);
            }
            objects::follow(world, id, before.as_deref());
            if !has_same_ground {
                moving::free_from_new_walls(world, id, before.as_deref().map(Map::tiles));
            }
        }
    }
    for player in Vec::from_iter(world.players().map(Entity::id)) {
        let Some(zone) = world.zone_of(player).and_then(|zone| world.zone(zone)) else { continue };
        let radius = |catalog: &Catalog| catalog.preset(zone.preset()).and_then(|preset| preset.view_radius);
        if radius(earlier) != radius(world.catalog()) {
            sleep::look_around(world, player);
        }
    }
    // A full world is no reason to refuse content, and a door still makes its zone once there is room.
    super::create_listed(world).ok();
}

/// Widens the zone's edge to its map. It never shrinks, as entities may be out there.
pub(super) fn hold_the_map(world: &mut World, id: ZoneId) {
    if let Some(edge) = world.zone(id).and_then(Zone::map).map(|map| map.edge().min(COORDINATE_MAX as u32)) {
        change(world, id, |zone| zone.terrain.edge = zone.terrain.edge.max(edge));
    }
}

/// Tiles' ids shift when a tileset grows, or another is put before it.
fn renumber_tiles(world: &mut World, id: ZoneId, before: &Map, map: &Map) {
    let Some(zone) = world.zone(id) else { return };
    let mut ground = zone.ground.clone();
    let mut has_shifted = false;
    for (layer, square, tile) in zone.ground.all_changes() {
        let renumbered = map.tile_from(before, tile);
        if renumbered != tile {
            ground.set_change(layer, square, Some(renumbered));
            has_shifted = true;
        }
    }
    if has_shifted {
        change(world, id, |zone| (zone.layout.tiles, zone.ground) = (Some(with_changes(map, &ground)), ground));
    }
}
