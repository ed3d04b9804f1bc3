//! Small maps from text, for tests.

use coldflame_protocol::tiles::Tile;
use coldflame_protocol::{Fields, Position, Value};

use super::{Drawing, IdRange, Layer, Map, MapObject, TileKind};

impl Drawing {
    /// A map with the layers `Ground` and `Walls`, and no pictures.
    ///
    /// | character | is | tile | on |
    /// |---|---|---|---|
    /// | `#` | a `wall` | 2 | `Walls` |
    /// | `~` | `water`, which stops bodies and not sight | 3 | `Ground` |
    /// | `,` | `mud`, at half speed | 4 | `Ground` |
    /// | `@` | a start, on the floor | | |
    /// | any other | `floor` | 1 | `Ground` |
    pub fn sketch(rows: &[impl AsRef<str>]) -> Self {
        let width = rows.iter().map(|row| row.as_ref().len()).max().unwrap_or(0);
        let (mut ground, mut walls) = (vec![Tile(1); width * rows.len()], vec![Tile::NONE; width * rows.len()]);
        let mut objects = Vec::new();
        for (row, text) in rows.iter().enumerate() {
            for (column, character) in text.as_ref().bytes().enumerate() {
                match character {
                    b'#' => walls[row * width + column] = Tile(2),
                    b'~' => ground[row * width + column] = Tile(3),
                    b',' => ground[row * width + column] = Tile(4),
                    b'@' => {
                        let [x, z] = [column, row].map(|count| count as i32 * Self::SQUARE + Self::SQUARE / 2);
                        let (id, position) = (objects.len() as u32 + 1, Position { x, z });
                        objects.push(MapObject { id, class: "start".into(), position, ..MapObject::default() });
                    }
                    _ => {}
                }
            }
        }
        let kind = |id, class: &str, properties: &[(&str, Value)]| TileKind {
            id,
            class: class.into(),
            properties: properties.iter().map(|(key, value)| (key.to_string(), value.clone())).collect(),
            has_shapes: false,
        };
        Self {
            width: width as u32,
            height: rows.len() as u32,
            layers: vec![Layer::new("Ground", Fields::new(), &ground), Layer::new("Walls", Fields::new(), &walls)],
            ids: vec![IdRange { first: 1, end: 5 }],
            kinds: vec![
                kind(1, "floor", &[]),
                kind(2, "wall", &[("collides", true.into())]),
                kind(3, "water", &[("collides", true.into()), ("opaque", false.into())]),
                kind(4, "mud", &[("speed", 0.5.into())]),
            ],
            objects,
            tilesets: Vec::new(),
            properties: Fields::new(),
            sheet: r#"{"tile_width":16,"tile_height":16,"render_order":"right-down","tilesets":[],"layers":[]}"#.into(),
        }
    }
}

impl Map {
    /// What a preset with no other key makes of [`Drawing::sketch`].
    ///
    /// # Panics
    /// If the sketch is empty or too large.
    pub fn sketch(rows: &[impl AsRef<str>]) -> Self {
        Self::plain(Drawing::sketch(rows)).expect("a sketch is a map")
    }
}
