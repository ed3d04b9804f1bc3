//! A map as it was drawn, in the encoding that saves hold. What it means in a world is for a preset to say.

use std::sync::Arc;

use coldflame_protocol::tiles::Tile;
use coldflame_protocol::{Fields, Position};

use crate::content::Asset;
use crate::limits::{MAP_LAYERS_MAX, MAP_SIDE_MAX, MAP_TILES_MAX};
use crate::save::{self, LoadError, Readers};
use crate::saved;

/// What a compiled map starts with, and no picture or sound does.
const MAGIC: &[u8] = b"Coldflame map\0";

/// A compiled map.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// In squares.
    pub width: u32,
    /// In squares.
    pub height: u32,
    /// Its layers of tiles, the lowest first.
    pub layers: Vec<Layer>,
    /// The ids that its tiles can have.
    pub ids: Vec<IdRange>,
    /// The tiles of which something is said, by id.
    pub kinds: Vec<TileKind>,
    /// Their lengths count [`Self::SQUARE`] to a square.
    pub objects: Vec<MapObject>,
    /// Those of the map itself.
    pub properties: Fields,
    /// The JSON from which clients draw it, with collision layers and all tile objects still in it.
    pub sheet: String,
    /// By their first ids.
    pub tilesets: Vec<Tileset>,
}

saved!(Drawing { 1: width, 2: height, 3: layers, 4: ids, 5: kinds, 6: objects, 7: properties, 8: sheet, 9: tilesets });

impl Drawing {
    /// The side of a square in the lengths of its objects.
    pub const SQUARE: i32 = 4096;

    /// Its encoding, which a preset's `map` can name.
    pub fn asset(&self) -> Asset {
        Asset::new([MAGIC, &save::encode(self)].concat())
    }

    pub(crate) fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, LoadError> {
        let bytes = bytes.strip_prefix(MAGIC).ok_or_else(|| LoadError::Damaged("it is not a map".into()))?;
        save::decode(bytes, &Readers::default())
    }

    /// Says why a map cannot have this size, in squares, and so many layers of tiles.
    pub fn check_size(width: u64, height: u64, layers: usize) -> Result<(), String> {
        if width.min(height) == 0 {
            return Err(format!("it is {width} x {height} tiles, which is no room at all"));
        }
        if width.max(height) > MAP_SIDE_MAX.into() {
            return Err(format!("it is {width} x {height} tiles, and the limit is {MAP_SIDE_MAX} x {MAP_SIDE_MAX}"));
        }
        let layers_max = (MAP_TILES_MAX / (width * height)).min(MAP_LAYERS_MAX as u64);
        if layers as u64 > layers_max {
            return Err(format!("it has {layers} tile layers, and the limit at {width} x {height} is {layers_max}"));
        }
        Ok(())
    }
}

/// The global ids from `first` to just before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the type's comment has them")]
pub struct IdRange {
    pub first: u32,
    pub end: u32,
}

saved!(IdRange { 1: first, 2: end });

/// What a tile is known by when an edit has moved the global ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tileset {
    /// Its name.
    pub name: String,
    /// The global id of its first tile.
    pub first: u32,
    /// The tiles across its picture, or 0 if it has none.
    pub columns: u32,
}

saved!(Tileset { 1: name, 2: first, 3: columns });

/// A layer of tiles.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Its own name, without those of its groups.
    pub name: String,
    /// With those that it has from its groups.
    pub properties: Fields,
    /// By rows: pairs of CBOR numbers, each a tile and how often it repeats.
    runs: Arc<[u8]>,
}

saved!(Layer { 1: name, 2: properties, 3: runs });

impl Layer {
    /// A layer with these tiles, by rows.
    pub fn new(name: impl Into<String>, properties: Fields, tiles: &[Tile]) -> Self {
        let mut out = minicbor::Encoder::new(Vec::new());
        for run in tiles.chunk_by(|one, next| one == next) {
            save::written(out.u32(run[0].0).and_then(|out| out.u32(run.len() as u32)));
        }
        Self { name: name.into(), properties, runs: out.into_writer().into() }
    }

    /// Its tiles, by rows.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        let mut input = minicbor::Decoder::new(&self.runs);
        let run = move || Some(std::iter::repeat_n(Tile(input.u32().ok()?), input.u32().ok()? as usize));
        std::iter::from_fn(run).flatten()
    }
}

/// What a tileset says of one of its tiles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TileKind {
    /// Its global id.
    pub id: u32,
    /// Its class, or nothing.
    pub class: String,
    /// Its custom properties.
    pub properties: Fields,
    /// Whether it has collision shapes.
    pub has_shapes: bool,
}

saved!(TileKind { 1: id, 2: class, 3: properties, 4: has_shapes });

/// The form of an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are named as in Tiled")]
pub enum Shape {
    #[default]
    Point,
    Rectangle,
    Ellipse,
    Polygon,
    Polyline,
}

saved!(enum Shape { 1: Point, 2: Rectangle, 3: Ellipse, 4: Polygon, 5: Polyline });

impl Shape {
    /// What mods and JSON call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Rectangle => "rectangle",
            Self::Ellipse => "ellipse",
            Self::Polygon => "polygon",
            Self::Polyline => "polyline",
        }
    }
}

/// Something that was drawn on an object layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapObject {
    /// The number that Tiled shows.
    pub id: u32,
    /// Its name, or nothing.
    pub name: String,
    /// Its class, or its tile's, or nothing.
    pub class: String,
    /// The name of its layer.
    pub layer: String,
    /// Its form. A tile or a text is a rectangle.
    pub shape: Shape,
    /// The centre of the upright box around it.
    pub position: Position,
    /// Of that box.
    pub width: u32,
    /// Of that box.
    pub height: u32,
    /// Its corners, turned as it is. An ellipse has many, and a point none.
    pub outline: Vec<Position>,
    /// Its custom properties, with those of its template and its tile.
    pub properties: Fields,
}

saved!(MapObject {
    1: id,
    2: name,
    3: class,
    4: layer,
    5: shape,
    6: position,
    7: width,
    8: height,
    9: outline,
    10: properties
});

impl MapObject {
    /// Whether the point is inside it. Its top and left sides are, as a square's. A line has no inside.
    pub fn contains(&self, point: Position) -> bool {
        self.crossings(point.z).filter(|x| *x <= point.x.into()).count() % 2 == 1
    }

    /// Where its sides cross the line at `z`, rounded up and in no order. Its inside lies between each two of them.
    pub(super) fn crossings(&self, z: i32) -> impl Iterator<Item = i64> {
        let corners = if self.shape == Shape::Polyline { &[][..] } else { &self.outline };
        let sides = corners.iter().zip(corners.iter().cycle().skip(1));
        sides.filter(move |(one, other)| (one.z <= z) != (other.z <= z)).map(move |(one, other)| {
            let (top, bottom) = if one.z < other.z { (one, other) } else { (other, one) };
            let span = |from: i32, to: i32| i128::from(to) - i128::from(from);
            let back = (span(bottom.x, top.x) * span(top.z, z)).div_euclid(span(top.z, bottom.z));
            i64::from(top.x) - back as i64
        })
    }
}
