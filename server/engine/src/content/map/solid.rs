//! What makes a square solid, clear or slow.

use coldflame_protocol::tiles::{CHUNK_SQUARES, Footing, Grid, Square, Tile, Tiles};
use coldflame_protocol::{Fields, Position, Value};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Drawing, MapObject, TileKind};
use crate::limits::MAP_SOLID_WORK_MAX;
use crate::text::quoted;

/// A preset's key `solid`: the ways in which its map marks what is solid.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Solid {
    layers: Vec<String>,
    properties: Vec<String>,
    classes: Vec<String>,
    shapes: bool,
}

impl Default for Solid {
    fn default() -> Self {
        Self {
            layers: vec!["collision".into(), "collisions".into()],
            properties: vec!["collides".into()],
            classes: vec!["collision".into()],
            shapes: true,
        }
    }
}

pub(super) fn is_named(name: &str, other: &str) -> bool {
    name.trim().chars().flat_map(char::to_lowercase).eq(other.trim().chars().flat_map(char::to_lowercase))
}

fn property<'a>(properties: &'a Fields, name: &str) -> Option<&'a Value> {
    properties.iter().find(|(key, _)| is_named(key, name)).map(|(_, value)| value)
}

/// Tiled makes a property text unless it is told otherwise, so `"true"` and `1` count too.
fn flag(properties: &Fields, name: &str) -> Option<bool> {
    Some(match property(properties, name)? {
        Value::Boolean(value) => *value,
        Value::Number(number) => *number != 0.0,
        Value::Text(text) => !["false", "no", "off", "0"].iter().any(|no| is_named(text, no)),
        _ => true,
    })
}

/// What one tile, layer or object does to its squares.
#[derive(Clone, Copy, Debug, Default)]
struct Effect {
    solid: bool,
    opaque: bool,
    speed: Option<u8>,
}

impl Effect {
    fn of(solid: bool, properties: &Fields) -> Result<Self, String> {
        let hundredths = |value: &Value| {
            let speed = value.as_number().or_else(|| value.as_text()?.trim().parse().ok());
            let speed = speed.filter(|speed| (0.01..=2.5).contains(speed));
            speed.map(|speed| (speed * 100.0).round() as u8).ok_or("its `speed` has to be a number from 0.01 to 2.5")
        };
        let speed = property(properties, "speed").map(hundredths).transpose()?;
        Ok(Self { solid, opaque: flag(properties, "opaque").unwrap_or(solid), speed })
    }

    /// From the lowest layer up, so the highest that has a speed sets it.
    fn apply(self, footing: &mut Footing) {
        footing.solid |= self.solid;
        footing.opaque |= self.opaque;
        footing.speed = self.speed.unwrap_or(footing.speed);
    }
}

/// All that a square's footing follows from, but for its tiles.
#[derive(Debug)]
pub(super) struct Footings {
    by_tile: FxHashMap<u32, Effect>,
    /// Set for the layers on which any tile is solid.
    by_layer: Vec<Option<Effect>>,
    /// What objects give, and no tile.
    of_objects: Tiles,
}

impl Footings {
    pub(super) fn new(drawing: &Drawing, objects: &[MapObject], grid: Grid, solid: &Solid) -> Result<Self, String> {
        let mut by_tile = FxHashMap::default();
        for TileKind { id, properties, has_shapes, .. } in &drawing.kinds {
            let said = solid.properties.iter().filter_map(|name| flag(properties, name)).max();
            let effect = Effect::of(said.unwrap_or(solid.shapes && *has_shapes), properties);
            by_tile.insert(*id, effect.map_err(|why| format!("tile {id}: {why}"))?);
        }
        let mut by_layer = Vec::new();
        for layer in &drawing.layers {
            let is_solid = solid.layers.iter().any(|name| is_named(name, &layer.name));
            let effect = is_solid.then(|| Effect::of(true, &layer.properties)).transpose();
            by_layer.push(effect.map_err(|why| format!("layer {}: {why}", quoted(&layer.name)))?);
        }
        let (mut of_objects, mut work) = (Tiles::blank(grid), 0);
        for object in objects.iter().filter(|object| solid.classes.iter().any(|name| is_named(name, &object.class))) {
            let at_fault = |why| format!("layer {}, object {}: {why}", quoted(&object.layer), object.id);
            let effect = Effect::of(true, &object.properties).map_err(at_fault)?;
            cover(&mut of_objects, object, effect, &mut work).map_err(at_fault)?;
        }
        Ok(Self { by_tile, by_layer, of_objects })
    }

    pub(super) fn is_for_collision(&self, layer: usize) -> bool {
        self.by_layer.get(layer).is_some_and(Option::is_some)
    }

    /// A grid with no tile yet, and so with only what objects give.
    pub(super) fn bare(&self) -> &Tiles {
        &self.of_objects
    }

    pub(super) fn of(&self, tiles: &Tiles, square: Square) -> Footing {
        let mut footing = self.of_objects.footing(square);
        for layer in 0..self.by_layer.len() {
            self.effect(layer, tiles.tile(layer, square)).apply(&mut footing);
        }
        footing
    }

    /// Adds a layer to a chunk's footings.
    pub(super) fn add(&self, layer: usize, tiles: &[Tile; CHUNK_SQUARES], footings: &mut [Footing; CHUNK_SQUARES]) {
        let mut last = (Tile::NONE, Effect::default());
        for (tile, footing) in tiles.iter().zip(footings) {
            if *tile != last.0 {
                last = (*tile, self.effect(layer, *tile));
            }
            last.1.apply(footing);
        }
    }

    fn effect(&self, layer: usize, tile: Tile) -> Effect {
        let of_layer = self.by_layer[layer].filter(|_| tile.id() != 0);
        of_layer.or_else(|| self.by_tile.get(&tile.id()).copied()).unwrap_or_default()
    }
}

/// Applies the effect to each square whose centre is in the object.
fn cover(tiles: &mut Tiles, object: &MapObject, effect: Effect, work: &mut usize) -> Result<(), String> {
    let grid = tiles.grid();
    let rows = || object.outline.iter().map(|corner| grid.square_at(*corner).row);
    let (top, bottom) = (rows().min().unwrap_or(0).max(0), rows().max().unwrap_or(0).min(i32::from(grid.height) - 1));
    for row in top..=bottom {
        let Position { x: first_centre, z } = grid.centre(Square { column: 0, row });
        let side = i64::from(grid.tile_size.get());
        let first_from = |x: i64| (x - i64::from(first_centre) + side - 1).div_euclid(side).clamp(0, grid.width.into());
        let mut columns = Vec::from_iter(object.crossings(z).map(|x| first_from(x) as i32));
        columns.sort_unstable();
        *work += object.outline.len();
        for pair in columns.chunks_exact(2) {
            *work += (pair[1] - pair[0]) as usize;
            for square in (pair[0]..pair[1]).map(|column| Square { column, row }) {
                let mut footing = tiles.footing(square);
                effect.apply(&mut footing);
                tiles.set_footing(square, footing);
            }
        }
        if *work > MAP_SOLID_WORK_MAX {
            return Err(format!("solid objects cover over {MAP_SOLID_WORK_MAX} tiles; use a collision layer"));
        }
    }
    Ok(())
}
