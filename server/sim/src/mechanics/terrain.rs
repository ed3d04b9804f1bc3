//! Making a world from a preset and a seed.

use std::collections::BTreeMap;
use std::sync::Arc;

use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{Position, TorchMode, WALKER_RADIUS};
use rustc_hash::FxHashMap;

use super::torch;
use crate::World;
use crate::content::tables::{Place, Scatter};
use crate::save::saved;
use crate::text::quoted;

/// Scattered things try this many places, and then take the last: a crowded world is better than an endless search.
const TRIES: usize = 30;

/// The ground that is kept clear around the spawn point.
const SPAWN_CLEARING: u32 = 10_000;

/// What a world keeps of its preset.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Terrain {
    preset: String,
    pub(crate) edge: u32,
    /// Brains, spawners, collisions and the day all run.
    living: bool,
    pub(crate) spawn_spread: u32,
    pub(crate) character: String,
    /// What is made with the world starts asleep, so nothing is heard and no boat vanishes before anyone has come.
    pub(crate) being_made: bool,
}

saved!(Terrain { 1: preset, 2: edge, 3: living, 4: spawn_spread, 5: character, 6: being_made });

impl World {
    /// The preset that it was made from.
    pub fn preset(&self) -> &str {
        &self.state.terrain.preset
    }

    /// How far it reaches from its centre on each axis, in thousandths of a unit.
    #[inline]
    pub fn edge(&self) -> u32 {
        self.state.terrain.edge
    }

    #[inline]
    pub(crate) fn is_living(&self) -> bool {
        self.state.terrain.living
    }
}

pub(crate) fn generate(world: &mut World, name: &str) -> Result<(), String> {
    let content = Arc::clone(&world.content);
    let preset = content.presets.get(name).ok_or_else(|| {
        let known = content.preset_names().collect::<Vec<_>>().join(", ");
        format!("there is no world preset {}; the content has: {known}", quoted(name))
    })?;
    world.state.terrain = Terrain {
        preset: name.to_owned(),
        edge: preset.size.map_or(COORDINATE_MAX as u32, |size| size.get() / 2),
        living: !preset.still,
        spawn_spread: preset.spawn_spread.get(),
        character: preset.character.as_ref().map(|name| name.get_ref().clone()).unwrap_or_default(),
        being_made: true,
    };
    world.state.corpse_manager.sources.extend(content.sources_of(name));
    let mut clearings = Clearings::default();
    if world.is_living() {
        clearings.add(Position::default(), SPAWN_CLEARING);
    }
    preset.place.iter().for_each(|place| clearings.add(put(world, place), place.clearing.get()));
    preset.scatter.iter().for_each(|scatter| strew(world, scatter, &mut clearings));
    Ok(())
}

pub(crate) fn put(world: &mut World, place: &Place) -> Position {
    let position = Position { x: place.x.0 as i32, z: place.z.0 as i32 };
    let Some(prefab) = world.prefab_named(place.prefab.get_ref()) else { return position };
    let id = world.spawn(prefab, position);
    let mode = place.mode.as_ref().and_then(|mode| TorchMode::from_name(mode.get_ref()));
    torch::arrange(world, id, mode.unwrap_or(TorchMode::Normal), place.on);
    position
}

fn strew(world: &mut World, scatter: &Scatter, clearings: &mut Clearings) {
    let Some(prefab) = world.prefab_named(scatter.prefab.get_ref()) else { return };
    let (clearing, radius) = (scatter.clearing.get(), world.index.prefabs[usize::from(prefab.0)].radius);
    // Obstacles leave room to walk between them.
    let margin = radius.map_or(0, |radius| radius.get()) + 2 * u32::from(WALKER_RADIUS);
    for _ in 0..scatter.count.0 {
        let mut position = Position::default();
        for _ in 0..TRIES {
            position = world.state.random.point(world.edge().saturating_sub(clearing));
            if !position.is_nearer_than(scatter.beyond.get(), Position::default())
                && !clearings.overlap(position, clearing)
                && world.is_clear(position, margin)
            {
                break;
            }
        }
        world.spawn(prefab, position);
        clearings.add(position, clearing);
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
