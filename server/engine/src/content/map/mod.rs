//! The ground that the zones of a preset start from.

mod drawing;
mod sketch;
mod solid;

use std::num::NonZeroU32;
use std::sync::Arc;

use coldflame_protocol::limits::COORDINATE_MAX;
use coldflame_protocol::tiles::{CHUNK_SIDE, CHUNK_SQUARES, Chunk, ChunkId, Footing, Grid, Square, Tile, Tiles};
use coldflame_protocol::{AssetId, Fields, Position};

pub use self::drawing::{Drawing, IdRange, Layer, MapObject, Shape, TileKind, Tileset};
pub(crate) use self::solid::Solid;
use self::solid::{Footings, is_named};
use super::{Asset, ContentFile, Preset, assets};
use crate::limits::TILE_SIZE_MIN;
use crate::text::{Thousandths, quoted, suggestion};

/// The side of a square where a preset gives none.
const TILE_SIZE: u32 = 2000;

/// A map as a preset takes it. Its zones share it, and keep only what play has changed.
#[derive(Debug)]
pub struct Map {
    tiles: Tiles,
    layers: Vec<String>,
    footings: Footings,
    ids: Vec<IdRange>,
    tilesets: Vec<Tileset>,
    kinds: Vec<TileKind>,
    objects: Vec<MapObject>,
    starts: Vec<Position>,
    properties: Fields,
    pub(super) sheet: Asset,
}

impl Map {
    /// What a preset with no other key makes of a drawing.
    pub fn plain(drawing: Drawing) -> Result<Self, String> {
        Self::for_preset(drawing, &Preset::default(), &|_| false)
    }

    /// The map that a preset in `file` names by `path`.
    pub(super) fn drawn(
        file: &ContentFile,
        path: &str,
        preset: &Preset,
        is_a_prefab: &dyn Fn(&str) -> bool,
    ) -> Result<Self, String> {
        let asset = assets::at_path(&file.assets, path).ok_or("the content has no such map")?;
        let bytes = asset.bytes().ok_or_else(|| format!("its asset {} is missing or damaged", asset.id()))?;
        Self::for_preset(Drawing::decode(bytes).map_err(|error| error.to_string())?, preset, is_a_prefab)
    }

    fn for_preset(drawing: Drawing, preset: &Preset, is_a_prefab: &dyn Fn(&str) -> bool) -> Result<Self, String> {
        Drawing::check_size(drawing.width.into(), drawing.height.into(), drawing.layers.len())?;
        let (width, height) = (drawing.width as u16, drawing.height as u16);
        let grid = Grid { origin: Position::default(), tile_size: tile_size(preset)?, width, height };
        Self::new(drawing, grid, &preset.solid, is_a_prefab)
    }

    /// Objects whose class `is_a_prefab` become entities, so its sheet leaves them out.
    pub(super) fn new(
        mut drawing: Drawing,
        grid: Grid,
        solid: &Solid,
        is_a_prefab: &dyn Fn(&str) -> bool,
    ) -> Result<Self, String> {
        let mut objects = std::mem::take(&mut drawing.objects);
        objects.iter_mut().for_each(|object| put_on(grid, object));
        let footings = Footings::new(&drawing, &objects, grid, solid)?;
        let tiles = lay(&drawing.layers, &footings);
        let is_a_start = |object: &&MapObject| is_named(&object.class, "start");
        let mut starts = Vec::from_iter(objects.iter().filter(is_a_start).map(|object| object.position));
        if starts.is_empty() {
            starts.push(grid.centre(free_near_the_centre(&tiles)));
        }
        let mut entities = Vec::from_iter(objects.iter().filter(|each| is_a_prefab(&each.class)).map(|each| each.id));
        entities.sort_unstable();
        let sheet = sheet(&drawing.sheet, &footings, &entities).ok_or("its sheet is damaged")?;
        let Drawing { layers, ids, tilesets, mut kinds, properties, .. } = drawing;
        kinds.sort_by_key(|kind| kind.id);
        let layers = layers.into_iter().map(|layer| layer.name).collect();
        Ok(Self { tiles, layers, footings, ids, tilesets, kinds, objects, starts, properties, sheet })
    }

    /// Its squares.
    pub fn tiles(&self) -> &Tiles {
        &self.tiles
    }

    /// The least edge of a zone that holds all of it.
    pub fn edge(&self) -> u32 {
        let grid = self.tiles.grid();
        let far = grid.corner(Square { column: grid.width.into(), row: grid.height.into() });
        [grid.origin.x, grid.origin.z, far.x, far.z].map(i32::unsigned_abs).into_iter().max().unwrap_or(0)
    }

    /// The names of its layers of tiles, the lowest first.
    pub fn layers(&self) -> &[String] {
        &self.layers
    }

    /// The lowest layer of that name, or else of that name in another letter case.
    pub fn layer(&self, name: &str) -> Result<usize, String> {
        let names = || self.layers.iter().map(String::as_str);
        let found = self.layer_called(name).or_else(|| names().position(|known| is_named(known, name)));
        found.ok_or_else(|| format!("the map has no tile layer {}{}", quoted(name), suggestion(name, names())))
    }

    /// The lowest layer of exactly that name. Play's changes go by this, so that no square of a layer has two.
    pub(crate) fn layer_called(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|known| known == name)
    }

    /// Whether its tilesets have that tile.
    pub fn has_tile(&self, tile: Tile) -> bool {
        self.ids.iter().any(|range| (range.first..range.end).contains(&tile.id()))
    }

    /// The tile that is at the same place in the same tileset as `tile` was in an earlier edit of this map.
    pub fn tile_from(&self, earlier: &Self, tile: Tile) -> Tile {
        let moved = || {
            let place = earlier.tilesets.iter().rposition(|tileset| tileset.first <= tile.id())?;
            let then = &earlier.tilesets[place];
            let namesakes_before = earlier.tilesets[..place].iter().filter(|other| other.name == then.name).count();
            let now = self.tilesets.iter().filter(|other| other.name == then.name).nth(namesakes_before)?;
            let mut local = tile.id() - then.first;
            if then.columns > 0 && now.columns > 0 {
                local = (local / then.columns).checked_mul(now.columns)?.checked_add(local % then.columns)?;
            }
            Some(Tile(tile.0 - tile.id() + Tile(now.first.checked_add(local)?).id()))
        };
        moved().unwrap_or(tile)
    }

    /// The first tile of that class.
    pub fn tile_named(&self, class: &str) -> Option<Tile> {
        self.kinds.iter().find(|kind| !class.is_empty() && kind.class == class).map(|kind| Tile(kind.id))
    }

    /// What its tileset says of a tile, if anything.
    pub fn kind(&self, tile: Tile) -> Option<&TileKind> {
        self.kinds.binary_search_by_key(&tile.id(), |kind| kind.id).ok().map(|place| &self.kinds[place])
    }

    /// The footing that a square of this map has with what `tiles` has on it.
    pub fn footing(&self, tiles: &Tiles, square: Square) -> Footing {
        self.footings.of(tiles, square)
    }

    /// All of its objects, in the order of the file.
    pub fn objects(&self) -> &[MapObject] {
        &self.objects
    }

    /// Where players appear. There is at least one.
    pub fn starts(&self) -> &[Position] {
        &self.starts
    }

    /// The custom properties of the map itself.
    pub fn properties(&self) -> &Fields {
        &self.properties
    }

    /// The asset from which clients draw it.
    pub fn sheet(&self) -> AssetId {
        self.sheet.id()
    }
}

pub(super) fn tile_size(preset: &Preset) -> Result<NonZeroU32, String> {
    let size = NonZeroU32::new(preset.tile_size.map_or(TILE_SIZE, |size| size.get()));
    let too_small = || format!("the `tile_size` has to be at least {}", Thousandths(TILE_SIZE_MIN.into()));
    size.filter(|size| size.get() >= TILE_SIZE_MIN).ok_or_else(too_small)
}

/// Turns an object's lengths from the drawing's into the world's.
fn put_on(grid: Grid, object: &mut MapObject) {
    let square = i64::from(Drawing::SQUARE);
    let scaled = |length: i64| (length * i64::from(grid.tile_size.get()) + square / 2).div_euclid(square);
    for point in object.outline.iter_mut().chain([&mut object.position]) {
        *point = grid.origin.offset(scaled(point.x.into()), scaled(point.z.into()), COORDINATE_MAX as u32);
    }
    for length in [&mut object.width, &mut object.height] {
        *length = scaled((*length).into()).min(COORDINATE_MAX.into()) as u32;
    }
}

/// Unpacks a row of chunks at a time. A chunk that is like the one before it is that one, which makes a sea cheap.
fn lay(layers: &[Layer], footings: &Footings) -> Tiles {
    let mut tiles = footings.bare().clone();
    let (width, (columns, rows)) = (usize::from(tiles.grid().width), tiles.grid().size_in_chunks());
    let (mut layers, mut last) = (Vec::from_iter(layers.iter().map(Layer::tiles)), Arc::<Chunk>::default());
    for row in 0..rows {
        let ids = (0..columns).map(|column| ChunkId { column, row });
        let mut chunks = Vec::from_iter(ids.clone().filter_map(|id| Some(Chunk::clone(tiles.chunk(id)?))));
        for (layer, unpacked) in layers.iter_mut().enumerate() {
            let mut blocks = vec![[Tile::NONE; CHUNK_SQUARES]; chunks.len()];
            for line in 0..CHUNK_SIDE {
                for (column, tile) in (0..width).zip(&mut *unpacked) {
                    blocks[column / CHUNK_SIDE][line * CHUNK_SIDE + column % CHUNK_SIDE] = tile;
                }
            }
            for (chunk, block) in chunks.iter_mut().zip(blocks) {
                footings.add(layer, &block, chunk.footings_mut());
                chunk.set_layer(layer, block);
            }
        }
        for (id, chunk) in ids.zip(chunks) {
            if chunk != *last {
                last = Arc::new(chunk);
            }
            tiles.set_chunk(id, Some(Arc::clone(&last)));
        }
    }
    tiles
}

/// The centre itself if all is solid.
fn free_near_the_centre(tiles: &Tiles) -> Square {
    let (width, height) = (i32::from(tiles.grid().width), i32::from(tiles.grid().height));
    let centre = Square { column: width / 2, row: height / 2 };
    // In half squares, squared.
    let distance = |square: Square| (2 * square.column + 1 - width).pow(2) + (2 * square.row + 1 - height).pow(2);
    let mut best = (i32::MAX, centre);
    for ring in 0..=width.max(height) / 2 {
        if ring > 0 && (2 * ring - 1).pow(2) > best.0 {
            break;
        }
        for along in -ring..=ring {
            for (columns, rows) in [(along, -ring), (along, ring), (-ring, along), (ring, along)] {
                let square = centre.offset(columns, rows);
                if distance(square) < best.0 && !tiles.footing(square).solid {
                    best = (distance(square), square);
                }
            }
        }
    }
    best.1
}

/// The drawing's sheet without what is not drawn: collision layers, and the objects whose ids are in `entities`.
fn sheet(json: &str, footings: &Footings, entities: &[u32]) -> Option<Asset> {
    let mut sheet: serde_json::Value = serde_json::from_str(json).ok()?;
    let layers = sheet.get_mut("layers")?.as_array_mut()?;
    layers.retain(|layer| !layer["index"].as_u64().is_some_and(|index| footings.is_for_collision(index as usize)));
    for objects in layers.iter_mut().filter_map(|layer| layer.get_mut("objects")?.as_array_mut()) {
        objects.retain(|object| object["id"].as_u64().is_none_or(|id| entities.binary_search(&(id as u32)).is_err()));
    }
    Some(Asset::new(sheet.to_string().into_bytes()))
}
