//! Tiled's XML formats, read into the model.

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::model::{Chunk, Data, Frame, Layer, LayerKind, Map, Object, Point, Properties, Template, Tile, Tileset};
use crate::xml::Element;

/// What a file holds, in XML or in JSON.
pub(crate) trait Document: DeserializeOwned {
    /// The name of its outermost element.
    const NAME: &str;

    fn from_xml(element: &Element) -> Result<Self>;
}

impl Document for Map {
    const NAME: &str = "map";

    fn from_xml(map: &Element) -> Result<Self> {
        Ok(Self {
            orientation: map.owned("orientation").unwrap_or_default(),
            renderorder: map.owned("renderorder"),
            width: map.number("width")?.unwrap_or(0),
            height: map.number("height")?.unwrap_or(0),
            tilewidth: map.number("tilewidth")?.unwrap_or(0),
            tileheight: map.number("tileheight")?.unwrap_or(0),
            backgroundcolor: map.owned("backgroundcolor"),
            tilesets: map.all("tileset").map(Tileset::from_xml).collect::<Result<_>>()?,
            layers: layers(map)?,
            properties: properties(map)?,
        })
    }
}

impl Document for Tileset {
    const NAME: &str = "tileset";

    fn from_xml(set: &Element) -> Result<Self> {
        let (image, transparentcolor) = image(set)?;
        let offset = |axis| set.child("tileoffset").map_or(Ok(None), |offset| offset.number(axis));
        Ok(Self {
            firstgid: set.number("firstgid")?.unwrap_or(0),
            source: set.owned("source"),
            name: set.owned("name").unwrap_or_default(),
            tilewidth: set.number("tilewidth")?.unwrap_or(0),
            tileheight: set.number("tileheight")?.unwrap_or(0),
            margin: set.number("margin")?.unwrap_or(0),
            spacing: set.number("spacing")?.unwrap_or(0),
            tileoffset: Point { x: offset("x")?.unwrap_or(0.0), y: offset("y")?.unwrap_or(0.0) },
            objectalignment: set.owned("objectalignment").unwrap_or_default(),
            tilerendersize: set.owned("tilerendersize").unwrap_or_default(),
            fillmode: set.owned("fillmode"),
            image,
            transparentcolor,
            tiles: set.all("tile").map(tile).collect::<Result<_>>()?,
            ..Self::default()
        })
    }
}

impl Document for Template {
    const NAME: &str = "template";

    fn from_xml(template: &Element) -> Result<Self> {
        Ok(Self {
            tileset: template.child("tileset").map(Tileset::from_xml).transpose()?,
            object: object(template.child("object").with_context(|| template.mistake("has no object"))?)?,
        })
    }
}

fn tile(tile: &Element) -> Result<Tile> {
    let frame = |frame: &Element| {
        Ok(Frame { tileid: frame.number("tileid")?.unwrap_or(0), duration: frame.number("duration")?.unwrap_or(0) })
    };
    Ok(Tile {
        id: tile.number("id")?.unwrap_or(0),
        kind: tile.owned("type"),
        class: tile.owned("class"),
        image: image(tile)?.0,
        x: tile.number("x")?.unwrap_or(0),
        y: tile.number("y")?.unwrap_or(0),
        width: tile.number("width")?,
        height: tile.number("height")?,
        objectgroup: tile.child("objectgroup").map(|shapes| layer(shapes, LayerKind::ObjectGroup)).transpose()?,
        animation: tile.all("animation").flat_map(|each| each.all("frame")).map(frame).collect::<Result<_>>()?,
        properties: properties(tile)?,
    })
}

/// Its path, and the colour that stands for none.
fn image(owner: &Element) -> Result<(Option<String>, Option<String>)> {
    let Some(image) = owner.child("image") else { return Ok((None, None)) };
    ensure!(image.child("data").is_none(), image.mistake("is held in the file; save it as a file of its own"));
    Ok((image.owned("source"), image.owned("trans")))
}

fn layers(owner: &Element) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    for child in &owner.children {
        let kind = match child.name.as_str() {
            "layer" => LayerKind::TileLayer,
            "objectgroup" => LayerKind::ObjectGroup,
            "imagelayer" => LayerKind::ImageLayer,
            "group" => LayerKind::Group,
            _ => continue,
        };
        layers.push(layer(child, kind)?);
    }
    Ok(layers)
}

fn layer(layer: &Element, kind: LayerKind) -> Result<Layer> {
    let ((image, transparentcolor), tiles) = (image(layer)?, layer.child("data"));
    let encoding = tiles.and_then(|tiles| tiles.owned("encoding")).unwrap_or_default();
    let data =
        |of: &Element| if encoding.is_empty() { Data::Ids(of.tiles.clone()) } else { Data::Text(of.text.clone()) };
    let mut chunks = Vec::new();
    for chunk in tiles.iter().flat_map(|tiles| tiles.all("chunk")) {
        let (x, y) = (chunk.number("x")?.unwrap_or(0), chunk.number("y")?.unwrap_or(0));
        let (width, height) = (chunk.number("width")?.unwrap_or(0), chunk.number("height")?.unwrap_or(0));
        chunks.push(Chunk { x, y, width, height, data: data(chunk) });
    }
    // Before Tiled 0.15, an image layer's offset was its place.
    let offset =
        |new, old| anyhow::Ok(layer.number(new)?.or(layer.number(old)?.filter(|_| kind == LayerKind::ImageLayer)));
    Ok(Layer {
        kind,
        name: layer.owned("name").unwrap_or_default(),
        visible: layer.flag("visible"),
        opacity: layer.number("opacity")?,
        offsetx: offset("offsetx", "x")?.unwrap_or(0.0),
        offsety: offset("offsety", "y")?.unwrap_or(0.0),
        parallaxx: layer.number("parallaxx")?,
        parallaxy: layer.number("parallaxy")?,
        tintcolor: layer.owned("tintcolor"),
        properties: properties(layer)?,
        width: layer.number("width")?,
        height: layer.number("height")?,
        compression: tiles.and_then(|tiles| tiles.owned("compression")).unwrap_or_default(),
        // An infinite map's empty layer has no chunk.
        data: tiles.filter(|tiles| !tiles.tiles.is_empty() || !tiles.text.trim().is_empty()).map(data),
        encoding,
        chunks,
        objects: layer.all("object").map(object).collect::<Result<_>>()?,
        draworder: layer.owned("draworder").unwrap_or_default(),
        image: image.unwrap_or_default(),
        transparentcolor,
        repeatx: layer.flag("repeatx").unwrap_or(false),
        repeaty: layer.flag("repeaty").unwrap_or(false),
        layers: layers(layer)?,
    })
}

fn object(object: &Element) -> Result<Object> {
    Ok(Object {
        id: object.number("id")?.unwrap_or(0),
        template: object.owned("template"),
        name: object.owned("name"),
        kind: object.owned("type"),
        class: object.owned("class"),
        x: object.number("x")?.unwrap_or(0.0),
        y: object.number("y")?.unwrap_or(0.0),
        width: object.number("width")?,
        height: object.number("height")?,
        rotation: object.number("rotation")?,
        gid: object.number("gid")?,
        visible: object.flag("visible"),
        ellipse: object.child("ellipse").is_some(),
        capsule: object.child("capsule").is_some(),
        point: object.child("point").is_some(),
        polygon: object.child("polygon").map(points).transpose()?,
        polyline: object.child("polyline").map(points).transpose()?,
        properties: properties(object)?,
    })
}

fn points(line: &Element) -> Result<Vec<Point>> {
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let point = |pair: &str| pair.split_once(',').and_then(|(x, y)| Some(Point { x: number(x)?, y: number(y)? }));
    let points = line.attribute("points").unwrap_or_default().split_whitespace().map(point);
    points.collect::<Option<_>>().with_context(|| line.mistake("has a point that is not two numbers"))
}

fn properties(owner: &Element) -> Result<Properties> {
    let all = owner.all("properties").flat_map(|list| list.all("property"));
    let named = |property: &Element| Ok((property.owned("name").unwrap_or_default(), value(property)?));
    all.map(named).collect::<Result<_>>().map(Properties)
}

fn value(property: &Element) -> Result<Json> {
    Ok(match property.attribute("type") {
        Some("int" | "float" | "object") => property.number::<f64>("value")?.unwrap_or(0.0).into(),
        Some("bool") => property.flag("value").unwrap_or(false).into(),
        Some("class") => properties(property)?.0.into(),
        Some("list") => property.all("item").map(value).collect::<Result<_>>()?,
        // Text of several lines is between the tags.
        _ => property.attribute("value").unwrap_or(&property.text).into(),
    })
}
