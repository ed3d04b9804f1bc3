//! Biomes as tiles.
//!
//! The layer `Ground` has each square's own. Wherever biomes meet, four layers of edges lie over it, shifted by half a
//! square, so that each of their tiles joins the centres of four squares: one fills that, and the rest draw higher biomes.

use coldflame_protocol::tiles::{Square, Tile};
use coldflame_protocol::{Fields, Position};
use serde_json::json;

use super::land::Land;
use super::noise::mix;
use super::table::Table;
use crate::content::{Asset, Drawing, IdRange, Layer, MapObject, TileKind};

const LAYERS: [&str; 5] = ["Ground", "Edges 1", "Edges 2", "Edges 3", "Edges 4"];

/// A biome's row has its plain tile, then an edge for each set of corners, and from here on tiles to vary it.
const FIRST_VARIANT: u32 = 16;
const COLUMNS: u32 = 20;

/// One square in so many has a variant.
const VARIANT_ODDS: u64 = 3;

/// The side and the padding of the tiles that are made from colours.
const PLAIN_CELL: (u32, u32) = (32, 2);

fn tile(biome: u8, column: u32) -> Tile {
    Tile(1 + u32::from(biome) * COLUMNS + column)
}

fn own_columns() -> impl Iterator<Item = u32> {
    [0].into_iter().chain(FIRST_VARIANT..COLUMNS)
}

pub(super) fn drawing(table: &Table, land: &Land, seed: u64, sheet: &Asset) -> Drawing {
    let (width, height) = (i32::from(land.grid.width), i32::from(land.grid.height));
    let at =
        |column: i32, row: i32| land.biomes[(row.clamp(0, height - 1) * width + column.clamp(0, width - 1)) as usize];
    let corners = |column, row| [at(column - 1, row - 1), at(column, row - 1), at(column - 1, row), at(column, row)];
    let mut layers = LAYERS.map(|_| vec![Tile::NONE; land.biomes.len()]);
    let squares = (0..height).flat_map(|row| (0..width).map(move |column| Square { column, row }));
    for (index, Square { column, row }) in squares.enumerate() {
        let (own, here, luck) = (land.biomes[index], corners(column, row), mix(seed, index as u64) >> 32);
        // Edges would cut through what a variant shows.
        let is_inland =
            || [(0, 0), (1, 0), (0, 1), (1, 1)].iter().all(|(x, z)| corners(column + x, row + z) == [own; 4]);
        let variant = FIRST_VARIANT + (luck / VARIANT_ODDS) as u32 % (COLUMNS - FIRST_VARIANT);
        layers[0][index] = tile(own, if luck % VARIANT_ODDS == 0 && is_inland() { variant } else { 0 });
        if here != [own; 4] {
            let mut present = here.to_vec();
            present.sort_unstable();
            present.dedup();
            for (layer, biome) in layers[1..].iter_mut().zip(present) {
                layer[index] = tile(biome, (0..4).filter(|bit| here[*bit] >= biome).map(|bit| 1 << bit).sum());
            }
        }
    }
    let centre = Position { x: width * Drawing::SQUARE / 2, z: height * Drawing::SQUARE / 2 };
    let start = MapObject { id: 1, class: "start".into(), position: centre, ..MapObject::default() };
    Drawing {
        width: width as u32,
        height: height as u32,
        layers: LAYERS.iter().zip(&layers).map(|(name, tiles)| Layer::new(*name, Fields::new(), tiles)).collect(),
        ids: vec![IdRange { first: 1, end: tile(table.biomes.len() as u8, 0).0 }],
        kinds: kinds(table),
        objects: land.is_open(Position::default()).then_some(start).into_iter().collect(),
        sheet: sheet.text().unwrap_or_default().to_owned(),
        ..Drawing::default()
    }
}

fn kinds(table: &Table) -> Vec<TileKind> {
    let mut kinds = Vec::new();
    for (number, biome) in (0..).zip(&table.biomes) {
        let mut properties = Fields::from([
            ("label".into(), biome.label.as_str().into()),
            ("collides".into(), biome.collides.into()),
            ("opaque".into(), biome.opaque.unwrap_or(biome.collides).into()),
        ]);
        properties.extend(biome.speed.map(|speed| ("speed".into(), (speed.0 as f64 / 1000.0).into())));
        for id in own_columns().map(|column| tile(number, column).0) {
            let (class, properties) = (biome.name.get_ref().clone(), properties.clone());
            kinds.push(TileKind { id, class, properties, has_shapes: false });
        }
    }
    kinds
}

/// It is the same for every seed.
pub(super) fn sheet(table: &Table, picture: &Asset) -> Asset {
    let (side, padding) = table.tiles.as_ref().map_or(PLAIN_CELL, |atlas| (atlas.size.0, atlas.padding.0));
    let (cell, mut tiles) = (side + 2 * padding, serde_json::Map::new());
    for (number, biome) in (0..).zip(&table.biomes).filter(|(_, biome)| !biome.label.is_empty()) {
        let labelled = |column| ((tile(number, column).0 - 1).to_string(), json!({ "label": biome.label }));
        tiles.extend(own_columns().map(labelled));
    }
    let layer = |(index, name): (usize, &&str)| {
        let offset = if index == 0 { 0.0 } else { -f64::from(side) / 2.0 };
        json!({
            "kind": "tiles", "index": index, "name": name, "depth": "under", "opacity": 1, "offset": [offset, offset],
            "parallax": [1, 1],
        })
    };
    let is_svg = table.tiles.as_ref().is_none_or(|atlas| atlas.picture.get_ref().to_lowercase().ends_with(".svg"));
    let mut sheet = json!({
        "tile_width": side, "tile_height": side, "render_order": "right-down", "smooth": is_svg,
        "tilesets": [{
            "first": 1, "tile_width": side, "tile_height": side, "offset": [0, 0], "columns": COLUMNS,
            "picture": { "asset": picture.id(), "width": COLUMNS * cell, "height": table.biomes.len() as u32 * cell },
            "margin": padding, "spacing": 2 * padding, "tiles": tiles,
        }],
        "layers": Vec::from_iter(LAYERS.iter().enumerate().map(layer)),
    });
    if let Some(colour) = table.biomes.first().and_then(|biome| biome.colour.as_ref()) {
        sheet["background"] = colour.0.as_str().into();
    }
    Asset::new(sheet.to_string().into_bytes())
}

/// The picture of a terrain that has none of its own: each biome's colour, with corners that are cut straight.
pub(super) fn plain_picture(table: &Table) -> Asset {
    let (side, padding) = PLAIN_CELL;
    let (cell, mut outline) = (side + 2 * padding, String::new());
    let (half, far) = (cell / 2, cell - padding);
    // Clockwise: each corner with its bit, and the outer and the inner end of the cut in the side that follows it.
    let corners = [
        (1, [(0, 0), (half, 0), (half, padding)]),
        (2, [(cell, 0), (cell, half), (far, half)]),
        (8, [(cell, cell), (half, cell), (half, far)]),
        (4, [(0, cell), (0, half), (padding, half)]),
    ];
    for column in 0..COLUMNS {
        let has = |bit: u32| column == 0 || column >= FIRST_VARIANT || column & bit != 0;
        let mut points = Vec::new();
        for (&(bit, [corner, outer, inner]), &(next, _)) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            match (has(bit), has(next)) {
                (true, true) => points.push(corner),
                (true, false) => points.extend([corner, outer, inner]),
                (false, true) => points.extend([inner, outer]),
                (false, false) => {}
            }
        }
        let points = Vec::from_iter(points.iter().map(|(x, y)| format!("{} {y}", column * cell + x)));
        outline += &format!("M{}Z", points.join(" "));
    }
    let (width, height) = (COLUMNS * cell, table.biomes.len() as u32 * cell);
    let mut svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">"#);
    for (row, colour) in (0..).zip(table.biomes.iter().filter_map(|biome| biome.colour.as_ref())) {
        svg += &format!(r#"<path transform="translate(0 {})" fill="{}" d="{outline}"/>"#, row * cell, colour.0);
    }
    Asset::new((svg + "</svg>").into_bytes())
}
