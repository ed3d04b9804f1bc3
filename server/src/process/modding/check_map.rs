//! `coldflame check-map`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write, stdout};
use std::path::Path;

use anyhow::anyhow;
use coldflame_protocol::tiles::{Square, Tiles};
use coldflame_sim::content::{Map, MapObject};
use coldflame_sim::text::{Thousandths, printable, quoted};
use coldflame_tiled::Compiled;
use serde_json::json;

use crate::settings::maps::NamedMap;

/// The largest map that is drawn in letters, which is about what a terminal holds.
const SHOWN_MAX: (u16, u16) = (120, 60);

pub(in crate::process) fn check_map(file: &Path, as_json: bool) -> anyhow::Result<()> {
    let Compiled { drawing, pictures, notes, .. } = NamedMap::at(file).compile(&mut |_| {})?;
    let map = Map::plain(drawing).map_err(|why| anyhow!("{}: {why}", file.display()))?;
    let mut out = BufWriter::new(stdout().lock());
    if as_json {
        write_json(&map, &notes, &mut out)?;
    } else {
        describe(&map, &mut out)?;
        for path in pictures.keys() {
            writeln!(out, "picture {}", printable(&path.to_string_lossy()))?;
        }
        notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
    }
    Ok(out.flush()?)
}

fn row(tiles: &Tiles, row: u16) -> impl Iterator<Item = Square> + use<> {
    (0..tiles.grid().width).map(move |column| Square { column: column.into(), row: row.into() })
}

fn solid_rows(tiles: &Tiles) -> Vec<String> {
    let letter = |square| if tiles.footing(square).solid { '#' } else { '.' };
    (0..tiles.grid().height).map(|number| row(tiles, number).map(letter).collect()).collect()
}

fn tiles_of(tiles: &Tiles, layer: usize) -> impl Iterator<Item = u32> {
    (0..tiles.grid().height).flat_map(|number| row(tiles, number)).map(move |square| tiles.tile(layer, square).0)
}

/// The tiles are written as they come, as a tree of them would take gigabytes.
fn write_json(map: &Map, notes: &[String], out: &mut impl Write) -> io::Result<()> {
    let (tiles, grid) = (map.tiles(), map.tiles().grid());
    write!(out, r#"{{"width":{},"height":{},"layers":["#, grid.width, grid.height)?;
    for (layer, name) in map.layers().iter().enumerate() {
        write!(out, r#"{}{{"name":{},"tiles":["#, if layer > 0 { "," } else { "" }, json!(name))?;
        for (place, tile) in tiles_of(tiles, layer).enumerate() {
            write!(out, "{}{tile}", if place > 0 { "," } else { "" })?;
        }
        write!(out, "]}}")?;
    }
    let objects = json!(Vec::from_iter(map.objects().iter().map(object_as_json)));
    let starts = json!(Vec::from_iter(map.starts().iter().map(|start| start.to_units())));
    let (solid, notes) = (json!(solid_rows(tiles)), json!(notes));
    writeln!(out, r#"],"solid":{solid},"objects":{objects},"starts":{starts},"notes":{notes}}}"#)
}

fn object_as_json(object: &MapObject) -> serde_json::Value {
    let MapObject { id, name, class, layer, shape, position, width, height, outline, properties } = object;
    let ([x, z], [width, height]) = (position.to_units(), [width, height].map(|length| f64::from(*length) / 1000.0));
    json!({
        "id": id, "name": name, "class": class, "layer": layer, "shape": shape.name(), "x": x, "z": z,
        "width": width, "height": height, "properties": properties,
        "outline": Vec::from_iter(outline.iter().map(|corner| corner.to_units())),
    })
}

fn describe(map: &Map, out: &mut impl Write) -> io::Result<()> {
    let (tiles, grid) = (map.tiles(), map.tiles().grid());
    writeln!(out, "{} x {} tiles of {} units", grid.width, grid.height, Thousandths(grid.tile_size.get().into()))?;
    for (layer, name) in map.layers().iter().enumerate() {
        writeln!(out, "layer {}: {} tiles", quoted(name), tiles_of(tiles, layer).filter(|tile| *tile != 0).count())?;
    }
    let mut classes = BTreeMap::<&str, usize>::new();
    map.objects().iter().for_each(|object| *classes.entry(&object.class).or_default() += 1);
    for (class, count) in classes {
        let class = if class.is_empty() { "no class".to_owned() } else { format!("the class {}", quoted(class)) };
        writeln!(out, "objects of {class}: {count}")?;
    }
    let rows = solid_rows(tiles);
    match rows.iter().map(|row| row.matches('#').count()).sum() {
        0 => writeln!(
            out,
            "no tile is solid; add a tile layer named `collision`, or give tiles the property `collides`"
        )?,
        count => writeln!(out, "solid tiles: {count}")?,
    }
    if grid.width <= SHOWN_MAX.0 && grid.height <= SHOWN_MAX.1 {
        rows.iter().try_for_each(|row| writeln!(out, "    {row}"))?;
    }
    for start in map.starts() {
        let ([x, z], is_solid) = (start.to_units(), tiles.footing_at(*start).solid);
        writeln!(out, "players start at {x}, {z}{}", if is_solid { ", which is solid" } else { "" })?;
    }
    Ok(())
}
