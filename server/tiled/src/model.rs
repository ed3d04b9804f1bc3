//! Tiled's files, under the names of its JSON format. What a file leaves out has Tiled's default.

use std::collections::BTreeMap;
use std::fmt;

use coldflame_protocol::limits::VALUE_DEPTH_MAX;
use coldflame_protocol::{Fields, Value};
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value as Json;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Map {
    pub(crate) orientation: String,
    pub(crate) renderorder: Option<String>,
    pub(crate) width: u64,
    pub(crate) height: u64,
    pub(crate) tilewidth: u32,
    pub(crate) tileheight: u32,
    pub(crate) backgroundcolor: Option<String>,
    pub(crate) tilesets: Vec<Tileset>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) properties: Properties,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LayerKind {
    TileLayer,
    #[default]
    ObjectGroup,
    ImageLayer,
    Group,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Layer {
    #[serde(rename = "type")]
    pub(crate) kind: LayerKind,
    pub(crate) name: String,
    pub(crate) visible: Option<bool>,
    pub(crate) opacity: Option<f64>,
    pub(crate) offsetx: f64,
    pub(crate) offsety: f64,
    pub(crate) parallaxx: Option<f64>,
    pub(crate) parallaxy: Option<f64>,
    pub(crate) tintcolor: Option<String>,
    pub(crate) properties: Properties,

    pub(crate) width: Option<u64>,
    pub(crate) height: Option<u64>,
    pub(crate) encoding: String,
    pub(crate) compression: String,
    pub(crate) data: Option<Data>,
    pub(crate) chunks: Vec<Chunk>,

    pub(crate) objects: Vec<Object>,
    pub(crate) draworder: String,

    pub(crate) image: String,
    pub(crate) transparentcolor: Option<String>,
    pub(crate) repeatx: bool,
    pub(crate) repeaty: bool,

    pub(crate) layers: Vec<Layer>,
}

/// A part of a layer of an infinite map.
#[derive(Deserialize)]
pub(crate) struct Chunk {
    pub(crate) x: i32,
    pub(crate) y: i32,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) data: Data,
}

pub(crate) enum Data {
    Ids(Vec<u32>),
    /// In the layer's encoding.
    Text(String),
}

/// By hand, as serde would hold each number of an untagged list in 32 bytes.
impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = Data;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a list of tile ids, or base64")
            }

            fn visit_str<E>(self, text: &str) -> Result<Data, E> {
                Ok(Data::Text(text.to_owned()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Data, A::Error> {
                std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Data::Ids)
            }
        }
        input.deserialize_any(Either)
    }
}

/// What it leaves out is its template's.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Object {
    pub(crate) id: u32,
    pub(crate) template: Option<String>,
    pub(crate) name: Option<String>,
    /// Tiled 1.9 alone writes it as `class`.
    #[serde(rename = "type")]
    pub(crate) kind: Option<String>,
    pub(crate) class: Option<String>,
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) width: Option<f64>,
    pub(crate) height: Option<f64>,
    pub(crate) rotation: Option<f64>,
    pub(crate) gid: Option<u32>,
    pub(crate) visible: Option<bool>,
    pub(crate) ellipse: bool,
    pub(crate) capsule: bool,
    pub(crate) point: bool,
    pub(crate) polygon: Option<Vec<Point>>,
    pub(crate) polyline: Option<Vec<Point>>,
    pub(crate) properties: Properties,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

#[derive(Deserialize)]
pub(crate) struct Template {
    pub(crate) tileset: Option<Tileset>,
    pub(crate) object: Object,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Tileset {
    pub(crate) firstgid: u32,
    /// The file that has all the rest.
    pub(crate) source: Option<String>,
    pub(crate) name: String,
    pub(crate) tilewidth: u32,
    pub(crate) tileheight: u32,
    pub(crate) margin: u32,
    pub(crate) spacing: u32,
    pub(crate) tileoffset: Point,
    pub(crate) objectalignment: String,
    pub(crate) tilerendersize: String,
    pub(crate) fillmode: Option<String>,
    pub(crate) image: Option<String>,
    pub(crate) transparentcolor: Option<String>,
    #[serde(deserialize_with = "tiles_old_or_new")]
    pub(crate) tiles: Vec<Tile>,
    /// Before Tiled 1.2, by the tiles' ids.
    pub(crate) tileproperties: BTreeMap<u32, Properties>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Tile {
    pub(crate) id: u32,
    #[serde(rename = "type")]
    pub(crate) kind: Option<String>,
    pub(crate) class: Option<String>,
    pub(crate) image: Option<String>,
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) width: Option<u32>,
    pub(crate) height: Option<u32>,
    pub(crate) objectgroup: Option<Layer>,
    pub(crate) animation: Vec<Frame>,
    pub(crate) properties: Properties,
}

#[derive(Deserialize)]
pub(crate) struct Frame {
    pub(crate) tileid: u32,
    pub(crate) duration: u32,
}

/// Before Tiled 1.2, they were keyed by their ids.
fn tiles_old_or_new<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Tile>, D::Error> {
    let tiles = match Json::deserialize(input)? {
        old @ Json::Object(_) => BTreeMap::<u32, Tile>::deserialize(old)
            .map(|tiles| tiles.into_iter().map(|(id, tile)| Tile { id, ..tile }).collect()),
        new => Vec::deserialize(new),
    };
    tiles.map_err(serde::de::Error::custom)
}

/// Custom properties by their names. A class's value is a map, and a list's a list.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Json")]
pub(crate) struct Properties(pub(crate) serde_json::Map<String, Json>);

impl From<Json> for Properties {
    fn from(written: Json) -> Self {
        fn value_of(property: &Json) -> Json {
            match (property["type"].as_str(), &property["value"]) {
                (Some("list"), Json::Array(items)) => items.iter().map(value_of).collect(),
                (_, value) => value.clone(),
            }
        }
        let named = |property: &Json| Some((property["name"].as_str()?.to_owned(), value_of(property)));
        Self(match written {
            Json::Array(properties) => properties.iter().filter_map(named).collect(),
            // Before Tiled 1.2.
            Json::Object(properties) => properties,
            _ => serde_json::Map::new(),
        })
    }
}

impl Properties {
    /// These, with those of `base` that they lack.
    pub(crate) fn over(&self, base: &Self) -> Self {
        Self(base.0.clone().into_iter().chain(self.0.clone()).collect())
    }

    /// As mods get them. What nests more deeply than a value can becomes its JSON.
    pub(crate) fn fields(&self) -> Fields {
        fn fields(entries: &serde_json::Map<String, Json>, depth: usize) -> Fields {
            entries.iter().map(|(name, each)| (name.clone(), value(each, depth))).collect()
        }
        fn value(json: &Json, depth: usize) -> Value {
            match json {
                Json::Null => Value::Nothing,
                Json::Bool(flag) => (*flag).into(),
                Json::Number(number) => Value::Number(number.as_f64().unwrap_or_default() + 0.0),
                Json::String(text) => text.as_str().into(),
                _ if depth == 0 => json.to_string().into(),
                Json::Array(items) => Vec::from_iter(items.iter().map(|item| value(item, depth - 1))).into(),
                Json::Object(entries) => fields(entries, depth - 1).into(),
            }
        }
        fields(&self.0, VALUE_DEPTH_MAX - 1)
    }

    /// Roughly their bytes.
    pub(crate) fn weight(&self) -> usize {
        self.0.iter().map(|(name, value)| size_of::<(String, Value)>() + name.len() + value.to_string().len()).sum()
    }
}

/// Red, green, blue and alpha, from Tiled's `#rrggbb` or `#aarrggbb`.
pub(crate) fn colour(text: &str) -> Option<[u8; 4]> {
    let digits = text.trim_start_matches('#');
    let [alpha, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    match digits.len() {
        6 => Some([red, green, blue, u8::MAX]),
        8 => Some([red, green, blue, alpha]),
        _ => None,
    }
}

pub(crate) fn css(colour: [u8; 4]) -> String {
    format!("#{:08x}", u32::from_be_bytes(colour))
}
