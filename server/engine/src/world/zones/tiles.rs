//! Changing a zone's tiles.

use coldflame_protocol::tiles::{Square, Tile};

use super::{has_gone, moving};
use crate::content::Map;
use crate::limits::{TILE_CHANGES_MAX, TILE_EVENTS_PER_TICK_MAX};
use crate::state::{Entity, Location, TileEdit, ZoneId};
use crate::text::{Thousandths, quoted};
use crate::world::mechanic::Playback;
use crate::world::{HistoryEvent, TileChange, World};

/// A zone's map, or why it has none.
pub fn map(world: &World, zone: ZoneId) -> Result<&Map, String> {
    let zone = world.zone(zone).ok_or_else(has_gone)?;
    let none = || format!("the zone {} has no tiles; give its preset a `map`", quoted(zone.name()));
    zone.map().map(AsRef::as_ref).ok_or_else(none)
}

/// The tile that a word stands for: its id in digits, its class, or `none`.
pub fn named(map: &Map, word: &str) -> Result<Tile, String> {
    let found = map.tile_named(word).or_else(|| word.parse().ok().map(Tile));
    let found = found.or((word == "none").then_some(Tile::NONE));
    found.ok_or_else(|| format!("the map's tilesets have no tile of the class {}", quoted(word)))
}

/// The word for a tile: its class if no earlier tile has that, or else its id.
pub fn word_for(map: &Map, tile: Tile) -> String {
    match map.kind(tile) {
        _ if tile == Tile::NONE => "none".into(),
        Some(kind) if map.tile_named(&kind.class) == Some(tile) => kind.class.clone(),
        _ => tile.0.to_string(),
    }
}

/// Puts a tile on the square that holds a place, or with `None` the one that the map has there. Whoever stands where it
/// makes a wall is moved aside.
pub fn set(world: &mut World, place: Location, layer: &str, tile: Option<Tile>) -> Result<(), String> {
    let map = map(world, place.zone)?;
    let (index, grid) = (map.layer(layer)?, map.tiles().grid());
    let square = grid.square_at(place.position);
    if !grid.contains(square) {
        let [x, z] = [place.position.x, place.position.z].map(|length| Thousandths(length.into()));
        return Err(format!("({x}, {z}) is outside the map"));
    }
    let base = map.tiles().tile(index, square);
    let (tile, before) = (tile.unwrap_or(base), world.tiles(place.zone).map_or(base, |now| now.tile(index, square)));
    if tile != Tile::NONE && !map.has_tile(tile) {
        return Err(format!("the map's tilesets have no tile {}", tile.id()));
    }
    if before == base && tile != base && world.state().zones.change_count >= TILE_CHANGES_MAX {
        return Err(format!("a world keeps at most {TILE_CHANGES_MAX} changed tiles"));
    }
    let layer = map.layers()[index].clone();
    let is_recorded = world.calls.playback == Playback::Live && world.outputs.history.len() < TILE_EVENTS_PER_TICK_MAX;
    if is_recorded && tile != before {
        let mut event =
            HistoryEvent::new("tile", format!("{layer}: {} to {}", word_for(map, before), word_for(map, tile)));
        event.player = world.actor().and_then(|id| world.entity(id)?.player_name()).map(str::to_owned);
        event.place(world, place.zone.at(grid.centre(square)));
        world.outputs.history.push(event);
    }
    put(world, &TileEdit { zone: place.zone, layer, square, change: (tile != base).then_some(tile) });
    Ok(())
}

/// As [`set`], with no check. An edit for which the map has no place is only kept.
pub(crate) fn put(world: &mut World, edit: &TileEdit) {
    let &TileEdit { zone: id, ref layer, square, change } = edit;
    let before = world.zone(id).map(|zone| zone.ground.change(layer, square));
    let Some(before) = before.filter(|before| *before != change) else { return };
    if let Some(watch) = &mut world.store.watch {
        watch.note_tile(edit, before);
    }
    let zones = &mut world.store.state_mut().zones;
    zones.change_count = zones.change_count + usize::from(change.is_some()) - usize::from(before.is_some());
    let Some(zone) = zones.get_mut(id) else { return };
    zone.ground.set_change(layer, square, change);
    let Some((map, tiles)) = zone.layout.map.as_ref().zip(zone.layout.tiles.as_mut()) else { return };
    let Some(index) = map.layer_called(layer) else { return };
    let (was_solid, change) = (tiles.footing(square).solid, change.filter(|it| *it == Tile::NONE || map.has_tile(*it)));
    tiles.set_tile(index, square, change.unwrap_or_else(|| map.tiles().tile(index, square)));
    let footing = map.footing(tiles, square);
    tiles.set_footing(square, footing);
    world.outputs.tiles.push(TileChange { zone: id, square });
    if footing.solid && !was_solid {
        clear_square(world, id, square);
    }
}

fn clear_square(world: &mut World, zone: ZoneId, square: Square) {
    let Some(grid) = world.tiles(zone).map(|tiles| tiles.grid()) else { return };
    let nearby = world.entities_within(grid.tile_size.get(), zone.at(grid.centre(square)));
    for id in Vec::from_iter(nearby.filter(|it| grid.square_at(it.position) == square).map(Entity::id)) {
        moving::free_from_walls(world, id);
    }
}
