//! Maps as Tiled saves them, and as it never would.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use base64::Engine;
use coldflame_engine::content::{Drawing, Map, Shape};
use coldflame_protocol::tiles::{Footing, Square, Tile};
use coldflame_protocol::{Position, Value};
use serde_json::{Value as Json, json};

/// Four tiles of 16 pixels, in a row.
const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="64" height="16"/>"#;

const TILESET: &str = r#"<tileset name="t" tilewidth="16" tileheight="16"><image source="t.svg"/>
  <tile id="1" type="wall"><properties><property name="Collides" value="true"/></properties></tile>
  <tile id="2"><objectgroup><object id="1" width="4" height="4"/></objectgroup>
    <properties><property name="opaque" type="bool" value="false"/></properties></tile>
  <tile id="3"><properties><property name="speed" type="float" value="0.5"/></properties>
    <animation><frame tileid="3" duration="100"/><frame tileid="0" duration="50"/></animation></tile>
</tileset>"#;

const TEMPLATE: &str = r#"<template><tileset firstgid="9" source="t.tsx"/>
  <object name="box" gid="10" width="16" height="16"><properties>
    <property name="a" type="int" value="1"/><property name="b" type="int" value="1"/></properties></object></template>"#;

fn compile(map: impl AsRef<[u8]>) -> Result<Drawing, String> {
    let files: [(_, &[u8]); _] = [
        ("maps/m.tmx", map.as_ref()),
        ("art/t.tsx", TILESET.as_bytes()),
        ("art/t.svg", PICTURE.as_bytes()),
        ("art/box.tx", TEMPLATE.as_bytes()),
        ("secret.txt", b"hunter2"),
    ];
    let mut read =
        |path: &Path| Ok(files.iter().find(|(name, _)| Path::new(name) == path).context("it is missing")?.1.to_vec());
    let compiled = coldflame_tiled::compile(Path::new("maps/m.tmx"), &mut read);
    compiled.map(|compiled| compiled.drawing).map_err(|error| error.to_string())
}

fn sized(width: u32, height: u32, inside: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="16" tileheight="16">
        <tileset firstgid="1" source="../art/t.tsx"/>{inside}</map>"#
    )
}

fn tmx(inside: &str) -> String {
    sized(3, 2, inside)
}

fn csv(name: &str, tiles: &str) -> String {
    format!(r#"<layer name="{name}"><data encoding="csv">{tiles}</data></layer>"#)
}

fn packed(compression: &str, bytes: &[u8]) -> String {
    let (level, mut packed) = (flate2::Compression::fast(), Vec::new());
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut packed, level).write_all(bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut packed, level).write_all(bytes).unwrap(),
        "zstd" => packed = ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest),
        _ => packed.extend(bytes),
    }
    let text = base64::engine::general_purpose::STANDARD.encode(packed);
    format!("<layer name=\"L\"><data encoding=\"base64\" compression=\"{compression}\">\n  {text}\n</data></layer>")
}

fn map(text: &str) -> Map {
    Map::plain(compile(text).unwrap()).unwrap()
}

fn footings(map: &Map) -> Vec<Footing> {
    Vec::from_iter((0..6).map(|index| map.tiles().footing(Square { column: index % 3, row: index / 3 })))
}

fn solid(inside: &str) -> String {
    footings(&map(&tmx(inside))).iter().map(|footing| if footing.solid { '#' } else { '.' }).collect()
}

#[test]
fn every_encoding_and_both_formats_give_the_same_map() {
    let ids: [u32; 6] = [1, 0, 2, 0x8000_0003, 4, 4];
    let expected = compile(tmx(&csv("L", "1,0,2,\r\n2147483651,4,4"))).unwrap();
    assert_eq!(Vec::from_iter(expected.layers[0].tiles()), ids.map(Tile));

    let bytes = ids.map(u32::to_le_bytes).concat();
    let mut others = Vec::from(["", "zlib", "gzip", "zstd"].map(|compression| tmx(&packed(compression, &bytes))));
    let elements = ids.map(|id| if id == 0 { "<tile/>".into() } else { format!(r#"<tile gid="{id}"/>"#) }).concat();
    others.push(tmx(&format!(r#"<layer name="L"><data>{elements}</data></layer>"#)));
    let tmj = json!({
        "orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{ "firstgid": 1, "source": "..\\art\\t.tsx" }],
        "layers": [{ "type": "tilelayer", "name": "L", "data": ids }],
    });
    others.push(format!("\u{feff}{tmj}"));
    for other in &others {
        assert_eq!(compile(other).unwrap(), expected, "{other}");
    }
    let utf16 = Vec::from_iter(format!("\u{feff}{}", others[0]).encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(compile(utf16).unwrap(), expected);
}

#[test]
fn an_infinite_map_is_the_box_around_its_chunks() {
    let chunks = r#"<layer name="L"><data encoding="csv">
        <chunk x="-2" y="-1" width="2" height="1">1,2</chunk><chunk x="0" y="0" width="2" height="1">3,4</chunk>
        </data></layer><objectgroup><object id="1" type="Start" x="0" y="0"/></objectgroup>"#;
    let drawing = compile(sized(30, 20, chunks)).unwrap();
    assert_eq!(Vec::from_iter(drawing.layers[0].tiles()), [1, 2, 0, 0, 0, 0, 3, 4].map(Tile));
    assert_eq!(Map::plain(drawing).unwrap().starts(), [Position::from_units(4, 2)]);
}

#[test]
fn a_layer_a_tile_or_an_object_makes_a_square_solid() {
    assert_eq!(solid(&csv("COLLISIONS", "1,0,0,0,0,4")), "#....#");
    assert_eq!(solid(&csv("Ground", "1,2,3,4,0,1073741826")), ".##..#");
    let object = |rest| format!(r#"<objectgroup><object id="1" class="Collision" {rest}</object></objectgroup>"#);
    assert_eq!(solid(&object(r#"x="8" y="0" width="32" height="24">"#)), "##....");
    assert_eq!(solid(&object(r#"x="16" y="0" width="32" height="16" rotation="90">"#)), "#..#..");
    assert_eq!(solid(&object(r#"x="0" y="0"><polygon points="0,0 48,0 48,30"/>"#)), ".##..#");
    assert_eq!(solid(&object(r#"x="0" y="0"><polyline points="0,0 48,0 48,30"/>"#)), "......");
    assert_eq!(solid(&object(r#"x="10" y="0" width="28" height="32"><ellipse/>"#)), ".#..#.");

    let map = map(&tmx(&csv("Ground", "2,3,4,2,2,2")));
    let (clear, slow) = (Footing { opaque: false, ..Footing::WALL }, Footing { speed: 50, ..Footing::OPEN });
    assert_eq!(footings(&map)[..3], [Footing::WALL, clear, slow]);
    assert_eq!(map.starts(), [Position::from_units(5, 1)]);
}

#[test]
fn an_object_has_what_its_template_its_tile_and_its_groups_give() {
    let map = map(&tmx(
        r#"<group offsetx="16"><objectgroup name="Things"><object id="7" template="../art/box.tx" x="0" y="32">
        <properties><property name="b">two
lines &amp; more</property></properties></object></objectgroup></group>"#,
    ));
    let object = &map.objects()[0];
    assert_eq!((object.id, &*object.name, &*object.class, object.shape), (7, "box", "wall", Shape::Rectangle));
    assert_eq!((object.position, object.width), (Position::from_units(3, 3), 2000));
    let expected = [("Collides", "true".into()), ("a", Value::Number(1.0)), ("b", "two\nlines & more".into())];
    assert_eq!(object.properties, expected.map(|(name, value)| (name.to_owned(), value)).into());
}

#[test]
fn the_sheet_has_what_is_drawn_in_its_order() {
    let [ground, above, later] = ["Overworld", "Above Player", "Later"].map(|name| csv(name, "1,1,1,1,1,1"));
    let hidden = ground.replace("<layer", r#"<layer visible="0""#);
    let trees =
        r#"<objectgroup name="Trees"><object id="1" gid="1" y="9"/><object id="2" gid="1" y="3"/></objectgroup>"#;
    let group =
        format!(r#"<group opacity="0.5" offsety="4">{}</group>"#, above.replace("<layer", r#"<layer opacity="0.5""#));
    let sheet: Json =
        serde_json::from_str(&compile(tmx(&[&ground, &hidden, trees, &group, &later].concat())).unwrap().sheet)
            .unwrap();
    let layers = sheet["layers"].as_array().unwrap();
    let seen = Json::from_iter(layers.iter().map(|layer| json!([layer["index"], layer["depth"], layer["opacity"]])));
    assert_eq!(seen, json!([[0, "under", 1.0], [null, "between", 1.0], [2, "over", 0.25], [3, "over", 1.0]]));
    assert_eq!((&layers[1]["objects"][0]["id"], &layers[2]["offset"]), (&json!(2), &json!([0.0, 4.0])));
    assert_eq!(sheet["tilesets"][0]["tiles"]["3"]["animation"], json!([[3, 100], [0, 50]]));
}

#[test]
fn a_changed_tile_is_found_again_when_its_tileset_has_moved() {
    let (earlier, now) = (map(&tmx("")), map(&tmx("").replace(r#"firstgid="1""#, r#"firstgid="101""#)));
    assert_eq!(now.tile_from(&earlier, Tile(0x8000_0003)), Tile(0x8000_0000 + 103));
}

#[test]
fn an_error_names_the_map_the_layer_and_the_place() {
    let image = |path| tmx(&format!(r#"<imagelayer name="Sky"><image source="{path}"/></imagelayer>"#));
    let walls = tmx(&csv("Walls", "0,0,0,0,0,1"));
    for (text, expected) in [
        (tmx(&csv("Walls", "0,0,0,0,5,0")), "layer `Walls`: at column 1, row 1: no tileset has the tile 5"),
        (walls.replace("t.tsx", "u.tsx"), "layer `Walls`: at column 2, row 1: the tileset art/u.tsx: it is missing"),
        (walls.replace("art/t.tsx", "secret.txt"), "it is not a tileset"),
        (walls.replace("orthogonal", "hexagonal"), "is `hexagonal`, and only orthogonal maps"),
        (walls[..walls.len() - 3].to_owned(), "line 2"),
        (tmx(&csv("Walls", "0,0")), "layer `Walls`: it holds 2 tiles, and its size needs 6"),
        (
            tmx(r#"<objectgroup name="T"><object id="4" x="40" template="no.tx"/></objectgroup>"#),
            "layer `T`: object 4 at column 2, row 0: the template maps/no.tx",
        ),
        (image("sky.png"), "layer `Sky`: the picture maps/sky.png: it is missing"),
        (image("../secret.txt"), "it is not a PNG"),
    ] {
        let error = compile(text).unwrap_err();
        assert!(error.starts_with("maps/m.tmx: ") && error.contains(expected) && !error.contains("hunter2"), "{error}");
    }
    assert!(compile(tmx("").replace("t.tsx", "unused.tsx")).is_ok());
}

#[test]
fn a_map_past_a_limit_is_refused_before_it_is_unpacked() {
    let far = r#"<layer><data encoding="csv"><chunk width="1" height="1">1</chunk><chunk x="2000000000" width="1" height="1">1</chunk></data></layer>"#;
    for (text, expected) in [
        (sized(4097, 1, ""), "the limit is 4096 x 4096"),
        (tmx(far), "the limit is 4096 x 4096"),
        (sized(4096, 4096, &"<layer/>".repeat(9)), "the limit at 4096 x 4096 is 8"),
        (tmx(&packed("zlib", &vec![0; 1 << 20])), "more than the 6 tiles"),
        (tmx(&"<group>".repeat(100_000)), "deep"),
    ] {
        let error = compile(text).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
