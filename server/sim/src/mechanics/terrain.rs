//! Making a world from a preset and a seed.

use std::sync::Arc;

use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::{Position, TorchMode, WALKER_RADIUS};
use rustc_hash::FxHashMap;

use super::torch;
use crate::content::tables::{Place, Scatter};
use crate::save::saved;
use crate::text::quoted;
use crate::{Cell, World};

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
    preset.place.iter().for_each(|place| put(world, place, &mut clearings));
    preset.scatter.iter().for_each(|scatter| strew(world, scatter, &mut clearings));
    Ok(())
}

fn put(world: &mut World, place: &Place, clearings: &mut Clearings) {
    let Some(prefab) = world.prefab_named(place.prefab.get_ref()) else { return };
    let position = Position { x: place.x.0 as i32, z: place.z.0 as i32 };
    let id = world.spawn(prefab, position);
    let mode = place.mode.as_ref().and_then(|mode| TorchMode::from_name(mode.get_ref()));
    torch::arrange(world, id, mode.unwrap_or(TorchMode::Normal), place.on);
    clearings.add(position, place.clearing.get());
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

/// Circles that later things stay out of, under every cell that they touch.
#[derive(Default)]
struct Clearings(FxHashMap<Cell, Vec<(Position, u32)>>);

impl Clearings {
    fn add(&mut self, centre: Position, radius: u32) {
        for cell in Cell::around(centre, radius).filter(|_| radius > 0) {
            self.0.entry(cell).or_default().push((centre, radius));
        }
    }

    fn overlap(&self, centre: Position, radius: u32) -> bool {
        let mut nearby = Cell::around(centre, radius).filter_map(|cell| self.0.get(&cell)).flatten();
        nearby.any(|(other, other_radius)| centre.is_nearer_than(radius + other_radius, *other))
    }
}
