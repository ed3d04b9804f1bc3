//! Maps in a mod's folder: `check-map`, `mod new --map`, and saving in Tiled.

use coldflame_tests::{Setup, eventually};
use serde_json::{Value, json};

use crate::{command, with_mod, write};

const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="32" height="16"/>"#;

fn tileset(collides: bool) -> String {
    format!(
        r#"<tileset tilewidth="16" tileheight="16"><image source="Tiles.SVG"/>
        <tile id="1"><properties><property name="collides" value="{collides}"/></properties></tile></tileset>"#
    )
}

fn map(tileset: &str, tiles: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="3" height="1" tilewidth="16" tileheight="16">
        <tileset firstgid="1" source="{tileset}"/><layer name="Ground"><data encoding="csv">{tiles}</data></layer>
        <objectgroup><object id="1" type="start" x="8" y="8"/></objectgroup></map>"#
    )
}

/// A map in the mod `m`, whose tileset is beside the mod.
fn with_map() -> Setup {
    let setup = with_mod("").set("world.preset", "yard");
    write(&setup, "m/world.toml", "[worlds.yard]\nmap = 'yard.tmx'");
    write(&setup, "m/yard.tmx", map("../art/tiles.tsx", "1,1,2"));
    write(&setup, "art/tiles.tsx", tileset(true));
    write(&setup, "art/tiles.svg", PICTURE);
    setup
}

#[test]
fn check_map_says_what_it_made_of_a_map() {
    let setup = with_map();
    let report: Value = serde_json::from_str(&command(&setup, "check-map m/yard.tmx --json").success()).unwrap();
    assert_eq!([&report["width"], &report["height"], &report["solid"]], [&json!(3), &json!(1), &json!(["..#"])]);
    assert_eq!(report["layers"], json!([{ "name": "Ground", "tiles": [1, 1, 2] }]));
    assert_eq!((&report["objects"][0]["class"], &report["objects"][0]["x"]), (&json!("start"), &json!(1.0)));
    assert!(command(&setup, "check-map m/yard.tmx").success().contains("solid tiles: 1\n    ..#\n"));
    write(&setup, "m/yard.tmx", map("../art/tiles.tsx", "1,9,2"));
    command(&setup, "check-map m/yard.tmx").failure(&["m/yard.tmx: layer `Ground`: at column 1, row 0"]);
}

#[test]
fn a_mod_from_a_map_needs_none_of_the_originals() {
    let setup = with_map();
    command(&setup, "mod new walk --map m/none.tmx").failure(&["none.tmx"]);
    command(&setup, "mod new walk --map m/yard.tmx").success();
    for folder in ["m", "art"] {
        std::fs::remove_dir_all(setup.path(folder)).unwrap();
    }
    write(
        &setup,
        "walk/tests/wall.scenario",
        "0 world walk\n0 join ann\n0 walk ann 0\n60 expect eval game.find({ tag = 'player' })[1].x == 3.5",
    );
    assert!(command(&setup, "mod test walk").success().ends_with("2 passed, 0 failed\n"));
}

#[test]
fn a_mods_map_cannot_take_pictures_from_far_away() {
    let setup = with_map().file("far.toml", "content.mods = ['mods/others/m']");
    std::fs::create_dir_all(setup.path("mods/others")).unwrap();
    write(&setup, "m/yard.tmx", map("../../../art/tiles.tsx", "1,1,2"));
    std::fs::rename(setup.path("m"), setup.path("mods/others/m")).unwrap();
    command(&setup, "check-config far.toml").failure(&["not in or beside the mod's folder"]);
}

#[test]
fn saving_a_map_or_what_it_uses_reloads_it() {
    let setup = with_map();
    let server = setup.arguments(["--watch"]).start();
    let ground = "eval `{game.world:is_solid(3, 1)} {game.world:is_solid(5, 1)} {game.world:tile_info(3) ~= nil}`";
    let wait_for = |expected: &str| eventually(expected, || (server.ctl(ground).trim() == expected).then_some(()));
    wait_for("false true false");
    write(&server.setup, "m/yard.tmx", map("../art/tiles.tsx", "1,2,2"));
    wait_for("true true false");
    write(&server.setup, "art/tiles.tsx", tileset(false));
    wait_for("false false false");
    write(&server.setup, "art/tiles.svg", PICTURE.replace("32", "48"));
    wait_for("false false true");
}
