//! Which biome each square has: by the noise, then clearings and roads, and last what a mod has painted.

use coldflame_protocol::Position;
use coldflame_protocol::tiles::{Grid, Square};

use super::Recipe;
use super::noise::{Noise, ONE, blend, ease};
use super::table::{Field, Roads};
use crate::content::{Decimal, Name};
use crate::limits::NOISES_MAX;
use crate::random::Random;

/// The least ground that is open around a placed thing, and around the centre.
const CLEARING_MIN: u32 = 4000;

/// The size of a road's bends, and about how far they lead aside.
const BEND_SCALE: u32 = 70_000;
const BEND_REACH: i64 = 56_000;

/// Places that are tried for each stop, of which the farthest from other stops is taken, so that they spread out.
const STOP_TRIES: usize = 12;

/// A biome's number for each square of a grid.
pub(super) struct Land {
    pub(super) grid: Grid,
    /// By rows.
    pub(super) biomes: Vec<u8>,
    is_solid: Vec<bool>,
}

impl Land {
    pub(super) fn new(recipe: &Recipe, seed: u64) -> Self {
        let is_solid = recipe.table.biomes.iter().map(|biome| biome.collides).collect();
        let mut land = Self { grid: recipe.grid, biomes: by_noise(recipe, seed), is_solid };
        if let Some(clearing) = &recipe.table.clearing {
            let open = number(recipe, clearing);
            for &(centre, radius) in [(Position::default(), 0)].iter().chain(&recipe.places) {
                land.around(centre, radius.max(CLEARING_MIN), |biome, is_solid| if is_solid { open } else { biome });
            }
        }
        if let Some(roads) = &recipe.table.roads {
            land.build_roads(recipe, roads, seed);
            land.fill_what_is_cut_off();
        }
        land
    }

    pub(super) fn index(&self, square: Square) -> Option<usize> {
        let is_own = self.grid.contains(square);
        is_own.then(|| square.row as usize * usize::from(self.grid.width) + square.column as usize)
    }

    pub(super) fn is_open(&self, position: Position) -> bool {
        self.index(self.grid.square_at(position)).is_some_and(|index| !self.is_solid[usize::from(self.biomes[index])])
    }

    /// Changes each square of which some part may be within the radius, given its biome and whether that is solid.
    fn around(&mut self, centre: Position, radius: u32, change: impl Fn(u8, bool) -> u8) {
        let (side, middle) = (self.grid.tile_size.get(), self.grid.square_at(centre));
        let (reach, radius) = ((radius / side + 1).min(self.grid.width.into()) as i32, radius + side * 3 / 4);
        for rows in -reach..=reach {
            for square in (-reach..=reach).map(|columns| middle.offset(columns, rows)) {
                if let Some(index) = self.index(square).filter(|_| centre.is_within(radius, self.grid.centre(square))) {
                    self.biomes[index] = change(self.biomes[index], self.is_solid[usize::from(self.biomes[index])]);
                }
            }
        }
    }

    /// Joins the centre, some random stops and any placed thing that is cut off, by the shortest tree.
    fn build_roads(&mut self, recipe: &Recipe, roads: &Roads, seed: u64) {
        let (reached, mut random) = (self.reached(), Random::new(seed));
        let is_cut_off = |place: &Position| self.index(self.grid.square_at(*place)).is_some_and(|at| !reached[at]);
        let mut stops = vec![Position::default()];
        stops.extend(recipe.places.iter().map(|(place, _)| *place).filter(is_cut_off));
        for _ in 0..roads.stops.0 {
            let tries = (0..STOP_TRIES).map(|_| random.point(self.grid.origin.x.unsigned_abs() * 7 / 8));
            let room = |place: &Position| stops.iter().map(|stop| stop.distance_squared(*place)).min();
            let best = tries.filter(|place| self.is_open(*place)).max_by_key(room);
            stops.extend(best);
        }
        let mut paving = vec![number(recipe, &roads.biome); self.is_solid.len()];
        for (under, bridge) in &roads.bridges {
            let bridge = number(recipe, bridge);
            (paving[usize::from(number(recipe, under))], paving[usize::from(bridge)]) = (bridge, bridge);
        }
        let radius = (roads.width.get() / 2).saturating_sub(self.grid.tile_size.get() * 3 / 4);
        let bends = ["road x", "road z"].map(|name| Noise::new(seed, name, BEND_SCALE, 2));
        // Prim's algorithm: each stop that is not yet joined, with the nearest that is.
        let mut waiting = Vec::from_iter(stops[1..].iter().map(|stop| (*stop, stops[0])));
        while let Some(next) = (0..waiting.len()).min_by_key(|at| waiting[*at].0.distance_squared(waiting[*at].1)) {
            let (to, from) = waiting.remove(next);
            for point in winding(from, to, self.grid, &bends) {
                self.around(point, radius, |biome, _| paving[usize::from(biome)]);
            }
            for (stop, nearest) in &mut waiting {
                if stop.distance_squared(to) < stop.distance_squared(*nearest) {
                    *nearest = to;
                }
            }
        }
    }

    /// Which squares a walker can get to from the centre.
    fn reached(&self) -> Vec<bool> {
        let (mut reached, mut waiting) =
            (vec![false; self.biomes.len()], vec![self.grid.square_at(Position::default())]);
        while let Some(square) = waiting.pop() {
            for next in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)].map(|(columns, rows)| square.offset(columns, rows)) {
                if let Some(index) = self.index(next)
                    && !reached[index]
                    && !self.is_solid[usize::from(self.biomes[index])]
                {
                    reached[index] = true;
                    waiting.push(next);
                }
            }
        }
        reached
    }

    /// So that nothing is scattered, and nobody arrives, where there is no way out.
    fn fill_what_is_cut_off(&mut self) {
        let is_solid = |biome: &u8| self.is_solid[usize::from(*biome)];
        let Some(mut solid) = self.biomes.iter().copied().find(is_solid).filter(|_| self.is_open(Position::default()))
        else {
            return;
        };
        let reached = self.reached();
        for (biome, is_reached) in self.biomes.iter_mut().zip(reached) {
            if self.is_solid[usize::from(*biome)] {
                solid = *biome;
            } else if !is_reached {
                *biome = solid;
            }
        }
    }
}

/// The table has been checked, so the biome is there.
fn number(recipe: &Recipe, name: &Name) -> u8 {
    recipe.table.biome(name.get_ref()).unwrap_or(0)
}

fn fixed(share: Decimal<1>) -> i64 {
    share.0 * ONE / 1000
}

fn by_noise(recipe: &Recipe, seed: u64) -> Vec<u8> {
    let (table, grid) = (&recipe.table, recipe.grid);
    let mut fields = Vec::new();
    for (name, field) in &table.noise {
        fields.push((field, Noise::new(seed, name, field.scale.get(), field.octaves.map_or(3, |count| count.0))));
    }
    let mut rules = Vec::new();
    for rule in table.rules.iter().rev() {
        let place = |noise: &Name| table.noise.keys().position(|name| name == noise.get_ref()).unwrap_or(0);
        let ranges = rule.when.iter().map(|(noise, [least, most])| (place(noise), fixed(*least)..=fixed(*most)));
        rules.push((number(recipe, &rule.biome), Vec::from_iter(ranges)));
    }
    let mut biomes = Vec::with_capacity(usize::from(grid.width) * usize::from(grid.height));
    for row in 0..grid.height.into() {
        for centre in (0..grid.width.into()).map(|column| grid.centre(Square { column, row })) {
            let distance = centre.distance_squared(Position::default()).isqrt() as i64;
            let mut known = [None; NOISES_MAX];
            let mut value = |place: usize| {
                let (field, noise) = &fields[place];
                *known[place].get_or_insert_with(|| shaped(field, noise.fixed_at(centre), distance, grid))
            };
            let rule = rules.iter().find(|(_, ranges)| ranges.iter().all(|(at, range)| range.contains(&value(*at))));
            biomes.push(rule.map_or(0, |(biome, _)| *biome));
        }
    }
    biomes
}

/// A noise's value, drawn towards its `rim` over the outer third of the zone, and towards its `middle` near the centre.
fn shaped(field: &Field, mut value: i64, distance: i64, grid: Grid) -> i64 {
    if let Some(rim) = field.rim {
        let outwards = distance * ONE / i64::from(grid.origin.x).abs();
        value = blend(value, fixed(rim), ease(3 * outwards - 2 * ONE));
    }
    if let Some(middle) = &field.middle {
        value = blend(fixed(middle.value), value, ease((distance - middle.radius.0) * ONE / (2 * middle.radius.0)));
    }
    value
}

/// Points along a road, each close enough to the last that their squares touch. It is straight at both ends.
fn winding(from: Position, to: Position, grid: Grid, bends: &[Noise; 2]) -> impl Iterator<Item = Position> {
    let length = from.distance_squared(to).isqrt() as i64;
    let steps = 6 * length / i64::from(grid.tile_size.get()) + 1;
    (0..=steps).map(move |step| {
        let along = |from: i32, to: i32| (i64::from(to) - i64::from(from)) * step / steps;
        let straight = from.offset(along(from.x, to.x), along(from.z, to.z), u32::MAX);
        let freedom = ease(step.min(steps - step) * length / steps * ONE / BEND_REACH);
        let aside = |bend: &Noise| (bend.fixed_at(straight) - ONE / 2) * BEND_REACH / ONE * freedom / ONE;
        straight.offset(aside(&bends[0]), aside(&bends[1]), grid.origin.x.unsigned_abs() - 1)
    })
}
