//! The biomes that mods have put in the place of a zone's generated ones.

use coldflame_protocol::Fields;
use coldflame_protocol::tiles::{Grid, Square, Tile};

use super::Recipe;
use super::land::Land;
use crate::content::Layer;
use crate::saved;

/// It is saved with its zone, so it goes by names, which outlast an edit of the preset.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Painting {
    biomes: Vec<String>,
    /// The squares along a side of the zone when it was last painted.
    side: u32,
    /// For each square, one more than a place in `biomes`, or none.
    squares: Layer,
}

saved!(Painting { 1: biomes, 2: side, 3: squares });

impl Painting {
    /// `earlier` with these squares' biomes over it. Those outside the grid are left out.
    pub(crate) fn new(recipe: &Recipe, earlier: Option<&Self>, strokes: &[(Square, &str)]) -> Result<Self, String> {
        let (grid, side) = (recipe.grid, usize::from(recipe.grid.width));
        let mut squares = vec![Tile::NONE; side * side];
        let mut put = |square: Square, biome: u8| {
            if grid.contains(square) {
                squares[square.row as usize * side + square.column as usize] = Tile(u32::from(biome) + 1);
            }
        };
        for (square, biome) in earlier.into_iter().flat_map(|earlier| earlier.strokes(recipe)) {
            put(square, biome);
        }
        for (square, name) in strokes {
            put(*square, recipe.table.biome(name)?);
        }
        let biomes = recipe.table.biomes.iter().map(|biome| biome.name.get_ref().clone()).collect();
        Ok(Self { biomes, side: side as u32, squares: Layer::new("", Fields::new(), &squares) })
    }

    pub(super) fn put_on(&self, land: &mut Land, recipe: &Recipe) {
        for (square, biome) in self.strokes(recipe) {
            if let Some(index) = land.index(square) {
                land.biomes[index] = biome;
            }
        }
    }

    /// Under the preset as it is now: about the same centre, and without the biomes that have gone.
    fn strokes(&self, recipe: &Recipe) -> impl Iterator<Item = (Square, u8)> {
        let numbers = Vec::from_iter(self.biomes.iter().map(|name| recipe.table.biome(name).ok()));
        let (Grid { width, .. }, side) = (recipe.grid, self.side.min(crate::limits::MAP_SIDE_MAX) as i32);
        let shift = (i32::from(width) - side) / 2;
        (0..side * side).zip(self.squares.tiles()).filter_map(move |(index, Tile(number))| {
            let biome = (*numbers.get(number.checked_sub(1)? as usize)?)?;
            Some((Square { column: index % side + shift, row: index / side + shift }, biome))
        })
    }
}
