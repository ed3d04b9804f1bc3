//! Making a world from a preset and a seed.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{Position, WALKER_RADIUS, collision};
use rustc_hash::FxHashMap;

use super::World;
use super::mechanic::Moment;
use crate::content::{Catalog, Map, Place, Scatter};
use crate::state::{Terrain, Zone, ZoneId};
use crate::text::quoted;

/// Scattered things try this many places, and then take the last: a crowded world is better than an endless search.
const TRIES: usize = 30;

/// On a map, the places that are tried for each thing, on average. Those that find none are left out.
const TRIES_ON_A_MAP: u64 = 200;

/// The ground that is kept clear around the spawn point, and around each start of a drawn map.
const SPAWN_CLEARING: u32 = 10_000;
const START_CLEARING: u32 = 2000;

pub(crate) fn of_preset(catalog: &Catalog, name: &str) -> Result<Terrain, String> {
    let preset = catalog.preset(name).ok_or_else(|| {
        let known = catalog.preset_names().collect::<Vec<_>>().join(", ");
        format!("there is no world preset {}; the content has: {known}", quoted(name))
    })?;
    Ok(Terrain {
        left_out: Vec::new(),
        seed: None,
        painting: None,
        preset: name.to_owned(),
        edge: preset.size.map_or(COORDINATE_MAX as u32, |size| size.get() / 2),
        living: !preset.still,
        spawn_spread: preset.spawn_spread.get(),
        character: preset.character.as_ref().map(|name| name.get_ref().clone()).unwrap_or_default(),
        being_made: true,
    })
}

/// Makes what a zone's preset places and scatters.
pub(crate) fn populate(world: &mut World, zone: ZoneId) {
    let registry = Arc::clone(&world.registry);
    let Some(preset) = world.zone(zone).and_then(|zone| registry.catalog.preset(zone.preset())) else { return };
    let mut clearings = Clearings::default();
    let map = world.zone(zone).and_then(Zone::map).cloned();
    match &map {
        Some(map) if !preset.is_generated() => map.starts().iter().for_each(|at| clearings.add(*at, START_CLEARING)),
        _ if world.is_still() => {}
        _ => clearings.add(Position::default(), SPAWN_CLEARING),
    }
    preset.place.iter().for_each(|place| clearings.add(put(world, zone, place), place.clearing.get()));
    for scatter in &preset.scatter {
        match &map {
            Some(map) => strew_on(world, zone, map, scatter, &mut clearings),
            None => strew(world, zone, scatter, &mut clearings),
        }
    }
}

pub(crate) fn put(world: &mut World, zone: ZoneId, place: &Place) -> Position {
    let position = Position { x: place.x.0 as i32, z: place.z.0 as i32 };
    let Some(prefab) = world.prefab_named(place.prefab.get_ref()) else { return position };
    let id = world.spawn(prefab, zone.at(position), |_| {});
    world.react(id, Moment::Placed(place));
    position
}

fn strew(world: &mut World, zone: ZoneId, scatter: &Scatter, clearings: &mut Clearings) {
    let Some(prefab) = world.prefab_named(scatter.prefab.get_ref()) else { return };
    let (clearing, radius) = (scatter.clearing.get(), world.index.prefabs[usize::from(prefab.0)].radius);
    // Obstacles leave room to walk between them.
    let margin = radius.map_or(0, |radius| radius.get()) + 2 * u32::from(WALKER_RADIUS);
    for _ in 0..scatter.count.0 {
        let mut position = Position::default();
        for _ in 0..TRIES {
            let spread = world.edge(zone).saturating_sub(clearing);
            position = world.random().point(spread);
            if !position.is_nearer_than(scatter.beyond.get(), Position::default())
                && !clearings.overlap(position, clearing)
                && world.is_clear(zone.at(position), margin)
            {
                break;
            }
        }
        world.spawn(prefab, zone.at(position), |_| {});
        clearings.add(position, clearing);
    }
}

fn strew_on(world: &mut World, zone: ZoneId, map: &Map, scatter: &Scatter, clearings: &mut Clearings) {
    let Some(prefab) = world.prefab_named(scatter.prefab.get_ref()) else { return };
    let (clearing, radius) = (scatter.clearing.get(), world.index.prefabs[usize::from(prefab.0)].radius);
    let margin = radius.map_or(0, |radius| radius.get()) + 2 * u32::from(WALKER_RADIUS);
    let (tiles, grid) = (map.tiles(), map.tiles().grid());
    let belongs = |position: Position| {
        let kinds = (0..map.layers().len()).filter_map(|layer| map.kind(tiles.tile(layer, grid.square_at(position))));
        let mut classes = kinds.map(|kind| &kind.class);
        scatter.on.is_empty() || classes.any(|class| scatter.on.iter().any(|name| name.get_ref() == class))
    };
    let mut left = scatter.count.0;
    for _ in 0..(u64::from(left) + 10) * TRIES_ON_A_MAP {
        if left == 0 {
            return;
        }
        let mut along =
            |squares: u16| world.random().below(u64::from(squares) * u64::from(grid.tile_size.get())) as i64;
        let position = grid.origin.offset(along(grid.width), along(grid.height), u32::MAX);
        if belongs(position)
            && !map.starts().iter().any(|start| position.is_nearer_than(scatter.beyond.get(), *start))
            && !clearings.overlap(position, clearing)
            && world.is_clear(zone.at(position), margin)
            && collision::fits(tiles, position, clearing as u16)
        {
            world.spawn(prefab, zone.at(position), |_| {});
            clearings.add(position, clearing);
            left -= 1;
        }
    }
}

/// Circles that later things stay out of. Each is kept once, under its centre, in a grid whose squares suit its size.
#[derive(Default)]
struct Clearings {
    /// By the side of their squares, which no radius in them exceeds.
    grids: BTreeMap<u32, FxHashMap<(i64, i64), Vec<Circle>>>,
}

type Circle = (Position, u32);

impl Clearings {
    /// Smaller squares would only be more to look through.
    const SIDE_MIN: u32 = 16_384;

    fn square(point: Position, offset: i64, side: u32) -> (i64, i64) {
        [point.x, point.z].map(|coordinate| (i64::from(coordinate) + offset).div_euclid(side.into())).into()
    }

    fn add(&mut self, centre: Position, radius: u32) {
        if radius > 0 {
            let side = radius.next_power_of_two().max(Self::SIDE_MIN);
            self.grids
                .entry(side)
                .or_default()
                .entry(Self::square(centre, 0, side))
                .or_default()
                .push((centre, radius));
        }
    }

    fn overlap(&self, centre: Position, radius: u32) -> bool {
        self.grids.iter().any(|(&side, grid)| {
            let reach = i64::from(radius + side);
            let (low, high) = (Self::square(centre, -reach, side), Self::square(centre, reach, side));
            let squares = (low.0..=high.0).flat_map(|x| (low.1..=high.1).map(move |z| (x, z)));
            let mut nearby = squares.filter_map(|square| grid.get(&square)).flatten();
            nearby.any(|(other, other_radius)| centre.is_nearer_than(radius + other_radius, *other))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn clearings_of_any_size_are_kept_once_and_all_found() {
        let (mut random, mut clearings, mut all) = (Random::new(1), Clearings::default(), Vec::<Circle>::new());
        let mut overlaps = 0;
        for radius in [1_000_000].into_iter().chain([64_000, 16_384, 40_000, 1, 9_000, 0].repeat(500)) {
            let centre = random.point(2_000_000);
            let expected = all.iter().any(|(other, other_radius)| centre.is_nearer_than(radius + other_radius, *other));
            assert_eq!(clearings.overlap(centre, radius), expected);
            overlaps += usize::from(expected);
            clearings.add(centre, radius);
            all.extend((radius > 0).then_some((centre, radius)));
        }
        assert!((1000..2000).contains(&overlaps), "{overlaps}");
        assert_eq!(clearings.grids.values().flat_map(FxHashMap::values).flatten().count(), all.len());
    }
}
