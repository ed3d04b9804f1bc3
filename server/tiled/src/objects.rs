//! Objects, with what they have from their templates and tiles.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use coldflame_engine::content::{Drawing, MapObject, Shape};
use coldflame_protocol::Position;
use coldflame_protocol::tiles::Tile;
use serde_json::{Value as Json, json};

use crate::files::{Files, beside};
use crate::model::{Object, Point, Template};
use crate::tilesets::Tilesets;

/// The corners that stand for a whole curve. They stray from it by an 800th of its radius.
const CURVE_CORNERS: u32 = 64;

/// The objects of the templates that have been read, with their tiles under the map's ids.
#[derive(Default)]
pub(crate) struct Templates(BTreeMap<PathBuf, Object>);

impl Templates {
    /// The object with all that it leaves to its template.
    pub(crate) fn fill(
        &mut self,
        object: &Object,
        map: &Path,
        tilesets: &mut Tilesets,
        files: &mut Files<'_>,
    ) -> Result<Object> {
        let own = Object { class: object.class.clone().or(object.kind.clone()), ..object.clone() };
        let Some(path) = object.template.as_ref().map(|template| beside(map, template)) else { return Ok(own) };
        if !self.0.contains_key(&path) {
            let read = read_template(&path, tilesets, files);
            self.0.insert(path.clone(), read.with_context(|| format!("the template {}", path.display()))?);
        }
        let base = self.0[&path].clone();
        let has_a_shape = own.ellipse || own.capsule || own.point || own.polygon.is_some() || own.polyline.is_some();
        let shaped = if has_a_shape { own.clone() } else { base.clone() };
        Ok(Object {
            id: own.id,
            x: own.x,
            y: own.y,
            name: own.name.or(base.name),
            class: own.class.filter(|class| !class.is_empty()).or(base.class).or(base.kind),
            width: own.width.or(base.width),
            height: own.height.or(base.height),
            rotation: own.rotation.or(base.rotation),
            gid: own.gid.or(base.gid),
            visible: own.visible.or(base.visible),
            properties: own.properties.over(&base.properties),
            ..shaped
        })
    }
}

fn read_template(path: &Path, tilesets: &mut Tilesets, files: &mut Files<'_>) -> Result<Object> {
    let Template { tileset, mut object } = files.document(path)?;
    if let Some(tile) = object.gid.map(Tile).filter(|tile| tile.id() != 0) {
        let named = tileset.as_ref().and_then(|set| Some((set.source.as_ref()?, tile.id().checked_sub(set.firstgid)?)));
        let (source, local) = named.with_context(|| format!("no tileset has the tile {}", tile.id()))?;
        let id = Tile(tilesets.first_of(source, path, files)? + local).id();
        object.gid = Some(tile.0 - tile.id() + id);
    }
    Ok(object)
}

/// Where a layer's pixels lie on the map.
pub(crate) struct Placing {
    pub(crate) offset: [f64; 2],
    pub(crate) tile_size: [f64; 2],
}

/// What the engine keeps of an object, and what clients draw of it.
pub(crate) fn compile(
    object: Object,
    layer: &str,
    placing: &Placing,
    tilesets: &Tilesets,
) -> Result<(MapObject, Option<Json>)> {
    let (mut class, mut properties) = (object.class.clone().unwrap_or_default(), object.properties.clone());
    let (mut size, mut anchor) = ([object.width, object.height].map(|side| side.unwrap_or(0.0)), [0.0; 2]);
    let (rotation, mut drawn) = (object.rotation.unwrap_or(0.0), None);
    if let Some(tile) = object.gid.map(Tile).filter(|tile| tile.id() != 0) {
        let found = tilesets.find(tile)?;
        if let Some(detail) = found.detail {
            properties = properties.over(&detail.properties);
            if class.is_empty() {
                class.clone_from(&detail.class);
            }
        }
        size = [0, 1].map(|axis| if size[axis] == 0.0 { found.size[axis].into() } else { size[axis] });
        anchor = found.tileset.anchor;
        drawn = object.visible.unwrap_or(true).then(|| {
            json!({
                "id": object.id, "tile": tile.0, "x": object.x, "y": object.y, "width": size[0], "height": size[1],
                "rotation": rotation, "anchor": anchor,
            })
        });
    }
    let (shape, corners) = outline(&object, size);
    let (sine, cosine) = rotation.to_radians().sin_cos();
    let place = |corner: &Point| {
        let (x, y) = (corner.x - anchor[0] * size[0], corner.y - anchor[1] * size[1]);
        let pixels = [object.x + x * cosine - y * sine, object.y + x * sine + y * cosine];
        let squares = |axis: usize| (pixels[axis] + placing.offset[axis]) / placing.tile_size[axis];
        let [x, z] = [0, 1].map(|axis| (squares(axis) * f64::from(Drawing::SQUARE)).round() as i32);
        Position { x, z }
    };
    let (outline, own) = (Vec::from_iter(corners.iter().map(place)), place(&Point::default()));
    let span = |of: fn(&Position) -> i32| {
        let (least, most) = (outline.iter().map(of).min(), outline.iter().map(of).max());
        least.zip(most).map_or((of(&own), 0), |(least, most)| (least.midpoint(most), least.abs_diff(most)))
    };
    let ((x, width), (z, height)) = (span(|corner| corner.x), span(|corner| corner.z));
    let (id, name, layer, position) = (object.id, object.name.unwrap_or_default(), layer.to_owned(), Position { x, z });
    let properties = properties.fields();
    Ok((MapObject { id, name, class, layer, shape, position, width, height, outline, properties }, drawn))
}

/// Its corners from its own place, before it is turned.
fn outline(object: &Object, [width, height]: [f64; 2]) -> (Shape, Vec<Point>) {
    match (&object.polygon, &object.polyline) {
        (Some(corners), _) => (Shape::Polygon, corners.clone()),
        (_, Some(corners)) => (Shape::Polyline, corners.clone()),
        _ if object.point || width == 0.0 && height == 0.0 => (Shape::Point, Vec::new()),
        _ if object.ellipse => (Shape::Ellipse, rounded([width, height], [width / 2.0, height / 2.0])),
        _ if object.capsule => (Shape::Polygon, rounded([width, height], [width.min(height) / 2.0; 2])),
        _ => {
            let corners = [(0.0, 0.0), (width, 0.0), (width, height), (0.0, height)];
            (Shape::Rectangle, corners.map(|(x, y)| Point { x, y }).into())
        }
    }
}

/// A rectangle whose corners are quarters of an ellipse.
fn rounded(size: [f64; 2], radii: [f64; 2]) -> Vec<Point> {
    let along = |axis: usize, share: f64| {
        let centre = if share > 0.0 { size[axis] - radii[axis] } else { radii[axis] };
        centre + share * radii[axis]
    };
    let corner = |count| {
        let (sine, cosine) = (f64::from(count) * TAU / f64::from(CURVE_CORNERS)).sin_cos();
        Point { x: along(0, cosine), y: along(1, sine) }
    };
    (0..CURVE_CORNERS).map(corner).collect()
}
