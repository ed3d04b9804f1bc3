//! Compiles a map of [Tiled](https://www.mapeditor.org) to the engine's [`Drawing`].
//!
//! `tmx` and serde read the XML and the JSON formats into one `model`, and the rest works on that. The caller reads the
//! files, and so decides which may be read.

mod cells;
mod files;
mod layers;
mod limits;
mod model;
mod objects;
mod tilesets;
mod tmx;
mod xml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use coldflame_engine::content::{Asset, Drawing};
use coldflame_engine::text::{printable, quoted};
use serde_json::json;

use self::files::Files;
pub use self::files::cleaned;
use self::layers::Layers;
pub use self::limits::FILE_BYTES_MAX;
use self::limits::TILE_PIXELS_MAX;
use self::tilesets::Tilesets;

/// What a map's files come to.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The map.
    pub drawing: Drawing,
    /// The pictures that its sheet names, by their paths.
    pub pictures: BTreeMap<PathBuf, Asset>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// Compiles the TMX or TMJ file at `path`. `read` gives the bytes of that, and of each file that it refers to.
///
/// An error names the map, and where it can the layer and the place. What a map refers to has to be a tileset, a
/// template or a picture by its bytes, so a map cannot have any other file sent to players.
pub fn compile(path: &Path, read: &mut dyn FnMut(&Path) -> anyhow::Result<Vec<u8>>) -> anyhow::Result<Compiled> {
    // With its causes in one line, as some callers show only the outermost.
    compile_with(path, Files::new(read))
        .or_else(|error| bail!("{}", printable(&format!("{}: {error:#}", path.display()))))
}

fn compile_with(path: &Path, mut files: Files<'_>) -> anyhow::Result<Compiled> {
    let mut map: model::Map = files.document(path)?;
    ensure!(
        map.orientation == "orthogonal",
        "the map is {}, and only orthogonal maps, with square tiles in rows, can be played",
        if map.orientation.is_empty() { "of no orientation".to_owned() } else { quoted(&map.orientation) }
    );
    let (tile_width, tile_height) = (map.tilewidth, map.tileheight);
    ensure!(
        [tile_width, tile_height].iter().all(|pixels| (1..=TILE_PIXELS_MAX).contains(pixels)),
        "its tiles are {tile_width} x {tile_height} pixels, and each side has to be from 1 to {TILE_PIXELS_MAX}"
    );
    let bounds = cells::bounds(&map)?;
    let mut tilesets = Tilesets::read(std::mem::take(&mut map.tilesets), path, &mut files)?;
    let Layers { tiles, objects, drawn } = layers::compile(&map, bounds, path, &mut tilesets, &mut files)?;
    let mut sheet = json!({
        "tile_width": tile_width,
        "tile_height": tile_height,
        "render_order": map.renderorder.as_deref().unwrap_or("right-down"),
        "tilesets": tilesets.for_the_sheet(),
        "layers": drawn,
    });
    if let Some(colour) = map.backgroundcolor.as_deref().and_then(model::colour) {
        sheet["background"] = model::css(colour).into();
    }
    let drawing = Drawing {
        width: bounds.width,
        height: bounds.height,
        layers: tiles,
        ids: tilesets.ids(),
        kinds: tilesets.kinds(),
        objects,
        properties: map.properties.fields(),
        sheet: sheet.to_string(),
        tilesets: tilesets.places(),
    };
    Ok(Compiled { drawing, pictures: files.into_pictures(), notes: tilesets.notes() })
}
