//! Generating a zone's terrain.

use std::collections::BTreeMap;

use coldflame_engine::content::Noise;
use coldflame_engine::{ZoneId, zones};
use coldflame_protocol::tiles::Tile;

use super::zone::{existing_zone, map, place};
use super::{Library, charge};
use crate::convert::Handle;
use crate::limits::SQUARES_PER_STEP;

pub(super) fn methods(zone: &Library<'_>) -> mlua::Result<()> {
    zone.add("noise", |_, game, (Handle(id), name, x, z, scale, octaves): (_, String, _, _, f64, Option<u32>)| {
        let octaves = octaves.unwrap_or(3);
        if !(1.0..=100_000.0).contains(&scale) || !(1..=Noise::OCTAVES_MAX).contains(&octaves) || name.len() > 64 {
            let most = Noise::OCTAVES_MAX;
            return Err(format!("noise takes a short name, a scale from 1 to 100000, and 1 to {most} octaves").into());
        }
        let (seed, scale) = (existing_zone(game, id)?.seed().unwrap_or(0), (scale * 1000.0).round() as u32);
        Ok(Noise::new(seed, &name, scale, octaves).at(place(game, id, x, z)?.position))
    })?;
    zone.add("biome", |_, game, (Handle(id), x, z)| {
        let place = place(game, id, x, z)?;
        let zone = existing_zone(game, id)?;
        let tile = zone.tiles().map_or(Tile::NONE, |tiles| tiles.tile(0, tiles.grid().square_at(place.position)));
        Ok(zone.map().and_then(|map| map.kind(tile)).map(|kind| kind.class.clone()).filter(|class| !class.is_empty()))
    })?;
    zone.add("paint", |lua, game, (Handle(id), x, z, rows, legend): (_, _, _, Vec<mlua::LuaString>, Legend)| {
        let grid = map(game, id)?.tiles().grid();
        let corner = grid.square_at(place(game, id, x, z)?.position);
        let letters: usize = rows.iter().map(|row| 1 + row.as_bytes().len()).sum();
        charge(lua, (u64::from(grid.width) * u64::from(grid.height) + letters as u64) / SQUARES_PER_STEP)?;
        if legend.keys().any(|key| key.chars().count() != 1) {
            return Err("each key of the legend is one character, as in { [\"#\"] = \"rock\" }".to_owned().into());
        }
        let mut strokes = Vec::new();
        for (row, text) in (0..).zip(&rows) {
            for (column, letter) in (0..).zip(text.to_str()?.chars()) {
                let biome = legend.get(&*letter.encode_utf8(&mut [0; 4]));
                strokes.extend(biome.map(|biome| (corner.offset(column, row), biome.as_str())));
            }
        }
        Ok(game.change(|world| zones::paint(world, ZoneId(id), &strokes))?)
    })
}

/// Biomes by the characters that stand for them.
type Legend = BTreeMap<String, String>;
