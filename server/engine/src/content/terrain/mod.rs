//! Generated terrain: a map that is a pure function of a preset, a seed and what mods have painted.
//!
//! Saves hold only those, so what this gives for them must never change. A new way to make land needs a new key.

mod drawn;
mod land;
mod noise;
mod painting;
mod table;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use coldflame_protocol::Position;
use coldflame_protocol::tiles::Grid;

use self::land::Land;
pub use self::noise::Noise;
pub(crate) use self::painting::Painting;
pub(crate) use self::table::Table as TerrainTable;
use super::map::{Solid, tile_size};
use super::{Asset, Drawing, Map, Mistake, Name, Preset};
use crate::text::quoted;

/// All of a preset that its terrain follows from.
#[derive(Debug, PartialEq)]
pub(crate) struct Recipe {
    table: TerrainTable,
    pub(crate) grid: Grid,
    /// Where things are placed, and the ground that each keeps clear.
    places: Vec<(Position, u32)>,
    pub(super) picture: Asset,
    pub(super) sheet: Asset,
}

impl Recipe {
    pub(super) fn new<'a>(
        name: &Name,
        preset: &Preset,
        table: &TerrainTable,
        find_picture: impl Fn(&str) -> Option<&'a Asset>,
    ) -> Result<Self, Mistake> {
        let mistake = |why: &str| (name.clone(), format!("{}: {why}", quoted(name.get_ref())));
        if preset.map.is_some() {
            return Err(mistake("it can have a `map` or a `terrain`, and not both"));
        }
        table.check(name)?;
        let size = preset.size.ok_or_else(|| mistake("it needs a `size` for its terrain to fill"))?;
        let tile_size = tile_size(preset).map_err(|why| mistake(&why))?;
        let half = size.get().div_ceil(2 * tile_size.get());
        Drawing::check_size(2 * u64::from(half), 2 * u64::from(half), 1).map_err(|why| mistake(&why))?;
        let (corner, side) = (-((half * tile_size.get()) as i32), 2 * half as u16);
        let grid = Grid { origin: Position { x: corner, z: corner }, tile_size, width: side, height: side };
        let picture = match table.tiles.as_ref().map(|atlas| &atlas.picture) {
            Some(path) => find_picture(path.get_ref())
                .ok_or_else(|| (path.clone(), format!("there is no picture {}", quoted(path.get_ref()))))?
                .clone(),
            None => drawn::plain_picture(table),
        };
        let places = preset.place.iter().chain(&preset.linked);
        let places = places.map(|place| (Position { x: place.x.0 as i32, z: place.z.0 as i32 }, place.clearing.get()));
        Ok(Self { table: table.clone(), grid, places: places.collect(), sheet: drawn::sheet(table, &picture), picture })
    }

    /// Says that it has no biome of that name, unless it has.
    pub(super) fn require_biome(&self, name: &str) -> Result<(), String> {
        self.table.biome(name).map(drop)
    }

    fn generate(&self, seed: u64, painting: Option<&Painting>) -> Option<Map> {
        let mut land = Land::new(self, seed);
        if let Some(painting) = painting {
            painting.put_on(&mut land, self);
        }
        Map::new(drawn::drawing(&self.table, &land, seed, &self.sheet), self.grid, &Solid::default(), &|_| false).ok()
    }
}

/// The generated maps that some zone still holds, so that a reload or a rollback does not make them again.
#[derive(Clone, Debug, Default)]
pub(super) struct Generated(Arc<Mutex<Vec<Entry>>>);

#[derive(Debug)]
struct Entry {
    seed: u64,
    recipe: Arc<Recipe>,
    painting: Option<Painting>,
    map: Weak<Map>,
}

impl Generated {
    pub(super) fn get(&self, recipe: &Arc<Recipe>, seed: u64, painting: Option<&Painting>) -> Option<Arc<Map>> {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it =
            |entry: &&Entry| entry.seed == seed && entry.recipe == *recipe && entry.painting.as_ref() == painting;
        if let Some(map) = entries().iter().filter(is_it).find_map(|entry| entry.map.upgrade()) {
            return Some(map);
        }
        // Without the lock, as the tick may want it while another thread rebuilds a past world.
        let map = Arc::new(recipe.generate(seed, painting)?);
        let mut entries = entries();
        entries.retain(|entry| entry.map.strong_count() > 0);
        entries.push(Entry {
            seed,
            recipe: Arc::clone(recipe),
            painting: painting.cloned(),
            map: Arc::downgrade(&map),
        });
        Some(map)
    }
}
