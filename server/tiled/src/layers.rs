//! A map's layers in the order that they are drawn, each with what its groups give it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use coldflame_engine::content::{self as engine, MapObject};
use coldflame_engine::text::quoted;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::cells::{self, Bounds};
use crate::files::{Files, beside};
use crate::limits::{LAYERS_MAX, OBJECTS_MAX};
use crate::model::{self, Layer, LayerKind, Map, Properties};
use crate::objects::{self, Placing, Templates};
use crate::tilesets::Tilesets;

/// Where a layer is drawn, against the entities.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Depth {
    Under,
    Between,
    Over,
}

impl Depth {
    /// What its property `depth` says.
    fn stated(properties: &Properties) -> Result<Option<Self>> {
        let Some((_, value)) = properties.0.iter().find(|(name, _)| name.eq_ignore_ascii_case("depth")) else {
            return Ok(None);
        };
        Ok(match value.as_str().map(|word| word.trim().to_lowercase()).as_deref() {
            Some("under") => Some(Self::Under),
            Some("between") => Some(Self::Between),
            Some("over") => Some(Self::Over),
            // Other engines have a number of this name.
            Some(word) if word.parse::<f64>().is_err() => bail!("its `depth` has to be under, between or over"),
            _ => None,
        })
    }

    /// What games commonly mean by the first word of a layer's name, as in `Above Player`, `overHead` or `Fringe2`.
    fn by_name(name: &str) -> Self {
        let starts_with = |word: &&str| {
            name.split_at_checked(word.len())
                .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_lowercase))
        };
        if ["above", "over", "overhead", "roof", "roofs", "foreground"].iter().any(starts_with) {
            return Self::Over;
        }
        if starts_with(&"fringe") { Self::Between } else { Self::Under }
    }
}

/// What a layer has, with all that its groups add.
#[derive(Clone)]
struct Style {
    is_visible: bool,
    opacity: f64,
    offset: [f64; 2],
    parallax: [f64; 2],
    tint: [u8; 4],
    properties: Properties,
}

impl Style {
    fn within(&self, layer: &Layer) -> Self {
        let tint = layer.tintcolor.as_deref().and_then(model::colour).unwrap_or([u8::MAX; 4]);
        let parallax = [layer.parallaxx, layer.parallaxy].map(|factor| factor.unwrap_or(1.0));
        Self {
            is_visible: self.is_visible && layer.visible.unwrap_or(true),
            opacity: self.opacity * layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0),
            offset: [self.offset[0] + layer.offsetx, self.offset[1] + layer.offsety],
            parallax: [self.parallax[0] * parallax[0], self.parallax[1] * parallax[1]],
            tint: [0, 1, 2, 3].map(|part| ((u16::from(self.tint[part]) * u16::from(tint[part]) + 127) / 255) as u8),
            properties: layer.properties.over(&self.properties),
        }
    }
}

#[derive(Default)]
pub(crate) struct Layers {
    pub(crate) tiles: Vec<engine::Layer>,
    pub(crate) objects: Vec<MapObject>,
    /// For the sheet.
    pub(crate) drawn: Vec<Json>,
}

pub(crate) fn compile(
    map: &Map,
    bounds: Bounds,
    path: &Path,
    tilesets: &mut Tilesets,
    files: &mut Files<'_>,
) -> Result<Layers> {
    let mut walk = Walk {
        path,
        bounds,
        tile_size: [map.tilewidth, map.tileheight].map(f64::from),
        tilesets,
        files,
        templates: Templates::default(),
        depth: Depth::Under,
        count: 0,
        standing: Vec::new(),
        layers: Layers::default(),
    };
    let (offset, parallax, tint) = ([0.0; 2], [1.0; 2], [u8::MAX; 4]);
    walk.all(
        &map.layers,
        &Style { is_visible: true, opacity: 1.0, offset, parallax, tint, properties: Properties::default() },
    )?;
    for place in walk.standing {
        walk.layers.drawn[place]["depth"] = json!(Depth::Between);
    }
    Ok(walk.layers)
}

struct Walk<'a, 'f> {
    path: &'a Path,
    bounds: Bounds,
    tile_size: [f64; 2],
    tilesets: &'a mut Tilesets,
    files: &'a mut Files<'f>,
    templates: Templates,
    /// That of the layers so far. Later ones are no lower unless they say so, which keeps the picture as Tiled has it.
    depth: Depth,
    count: usize,
    /// The drawn layers of tile objects, such as trees, that can stand among the entities as no ground covers them.
    standing: Vec<usize>,
    layers: Layers,
}

impl Walk<'_, '_> {
    fn all(&mut self, layers: &[Layer], outer: &Style) -> Result<()> {
        for layer in layers {
            self.count += 1;
            ensure!(self.count <= LAYERS_MAX, "the map has over {LAYERS_MAX} layers");
            let (style, word) = (outer.within(layer), if layer.kind == LayerKind::Group { "group" } else { "layer" });
            self.one(layer, &style).with_context(|| format!("{word} {}", quoted(&layer.name)))?;
        }
        Ok(())
    }

    fn one(&mut self, layer: &Layer, style: &Style) -> Result<()> {
        self.files.charge(style.properties.weight())?;
        let stated = Depth::stated(&style.properties)?;
        if style.is_visible {
            self.depth = self.depth.max(Depth::by_name(&layer.name));
        }
        // Tiles are cut to the bounds, and the rest is moved with them.
        let corner = [self.bounds.left, self.bounds.top].map(|squares| squares as f64);
        let mut offset = [0, 1].map(|axis| style.offset[axis] - corner[axis] * self.tile_size[axis]);
        let drawn = match layer.kind {
            LayerKind::Group => return self.all(&layer.layers, style),
            LayerKind::TileLayer => {
                let tiles = cells::of(layer, self.bounds, self.tilesets)?;
                self.layers.tiles.push(engine::Layer::new(&layer.name, style.properties.fields(), &tiles));
                offset = style.offset;
                Some(json!({ "kind": "tiles", "index": self.layers.tiles.len() - 1 }))
            }
            LayerKind::ImageLayer if layer.image.is_empty() || !style.is_visible => None,
            LayerKind::ImageLayer => {
                let picture = self.files.picture(&beside(self.path, &layer.image))?;
                let picture = picture.for_the_sheet(layer.transparentcolor.as_deref());
                Some(json!({ "kind": "image", "picture": picture, "repeat": [layer.repeatx, layer.repeaty] }))
            }
            LayerKind::ObjectGroup => {
                let objects = self.objects(layer, &Placing { offset, tile_size: self.tile_size })?;
                (!objects.is_empty()).then(|| json!({ "kind": "objects", "objects": objects }))
            }
        };
        if let Some(mut drawn) = drawn.filter(|_| style.is_visible) {
            let depth = stated.unwrap_or(self.depth);
            if layer.kind == LayerKind::ObjectGroup && stated.is_none() && depth == Depth::Under {
                self.standing.push(self.layers.drawn.len());
            } else if depth == Depth::Under {
                self.standing.clear();
            }
            (drawn["name"], drawn["depth"], drawn["opacity"]) = (json!(layer.name), json!(depth), json!(style.opacity));
            (drawn["offset"], drawn["parallax"]) = (json!(offset), json!(style.parallax));
            if style.tint != [u8::MAX; 4] {
                drawn["tint"] = model::css(style.tint).into();
            }
            self.layers.drawn.push(drawn);
        }
        // It is where WorkAdventure's maps have their players.
        if layer.kind == LayerKind::ObjectGroup && layer.name.eq_ignore_ascii_case("floorLayer") {
            self.depth = Depth::Over;
        }
        Ok(())
    }

    /// Keeps the layer's objects, and gives those that are drawn.
    fn objects(&mut self, layer: &Layer, placing: &Placing) -> Result<Vec<Json>> {
        let mut drawn = Vec::new();
        for written in &layer.objects {
            ensure!(self.layers.objects.len() < OBJECTS_MAX, "the map has over {OBJECTS_MAX} objects");
            let mut compile = || {
                let mut filled = self.templates.fill(written, self.path, self.tilesets, self.files)?;
                // Before Tiled 0.11, objects had no ids.
                if filled.id == 0 {
                    filled.id = self.layers.objects.len() as u32 + 1;
                }
                let (object, seen) = objects::compile(filled, &layer.name, placing, self.tilesets)?;
                let properties = serde_json::to_string(&object.properties)?.len();
                let names = object.name.len() + object.class.len() + object.layer.len();
                self.files.charge(size_of_val(&object.outline[..]) + names + 4 * properties)?;
                anyhow::Ok((object, seen))
            };
            let (object, seen) = compile().with_context(|| {
                let (column, row) =
                    ((written.x / placing.tile_size[0]).floor(), (written.y / placing.tile_size[1]).floor());
                format!("object {} at column {column}, row {row}", written.id)
            })?;
            self.layers.objects.push(object);
            drawn.extend(seen.map(|seen| (written.y, seen)));
        }
        if layer.draworder != "index" {
            drawn.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        }
        Ok(drawn.into_iter().map(|(_, seen)| seen).collect())
    }
}
