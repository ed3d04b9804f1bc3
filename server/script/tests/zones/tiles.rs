//! Tiles and objects, and a map that is edited under them.

use coldflame_protocol::tiles::{Square, Tile};
use coldflame_protocol::{Fields, Value};
use coldflame_sim::content::{Drawing, Layer};

use crate::{Design, YARD, object};

#[test]
fn a_mod_reads_and_changes_tiles_and_only_what_differs_is_saved() {
    let mut game = Design::new("", "").play();
    game.run("zone create yard other");
    game.tick(1);
    let untouched = game.0.snapshot().encode().len();
    let read = "game.world:is_solid(13, 3), game.world:tile('Walls', 13, 3), game.zone('other'):is_solid(13, 3)";
    assert_eq!(game.eval(read), "true 2 true");
    assert_eq!(
        game.eval("game.world:tile_info(2).class, game.world:tile_info('wall').properties.collides"),
        "wall true"
    );
    assert_eq!(
        game.eval("game.world:is_solid(-1, 3), game.world:is_clear(11.8, 3), game.world.columns"),
        "true false 12"
    );

    game.run("eval game.world:set_tile('Walls', 13, 3, nil)");
    let changes = game.tick(1);
    assert_eq!(Vec::from_iter(changes.tiles.iter().map(|change| change.square)), [Square { column: 6, row: 1 }]);
    let event = changes.history.iter().find(|event| event.what == "tile").unwrap();
    assert_eq!((&*event.text, event.position.unwrap().to_units()), ("Walls: wall to none", [13.0, 3.0]));
    game.reopen();
    assert_eq!(game.eval(read), "false nil true");
    game.run("eval game.world:set_tile('walls', 13, 3, 'wall'); eval game.world:set_tile('Walls', -1, 3, nil)");
    assert_eq!(game.0.snapshot().encode().len(), untouched);

    for (call, why) in [
        ("set_tile('Wals', 3, 3, nil)", "did you mean `Walls`"),
        ("set_tile('Walls', 99, 3, 'wall')", "outside the map"),
        ("set_tile('Walls', 3, 3, 77)", "no tile 77"),
        ("set_tile('Walls', 3, 3, 1.5)", "a tile is its id"),
        ("set_tile('Walls', 3, 3, 'lava')", "no tile of the class `lava`"),
    ] {
        let answer = game.eval(&format!("game.world:{call}"));
        assert!(answer.contains(why), "{answer}");
    }
    assert!(game.eval("game.create_zone('field'):tile('Walls', 0, 0)").contains("give its preset a `map`"));
}

#[test]
fn nobody_is_left_in_a_wall() {
    let mut game = Design::new("", "").play();
    game.run("join bob; teleport bob 7.4 7; leave bob; tile Walls 7 7 wall; teleport ann 3.4 3; tile Walls 3 3 wall");
    assert_eq!(game.place("ann"), "main 5 3");
    game.run("join bob; join cat");
    assert_eq!(game.place("bob"), "main 9 7");
    assert_eq!(game.eval("game.world:is_solid(game.entity('cat').x, game.entity('cat').z)"), "false");
    assert!(game.say("teleport ann 30 3").contains("outside the map"));
}

#[test]
fn an_edited_map_shows_at_once_with_the_changes_of_play() {
    let mut design = Design::new("", "");
    design.yard.objects.extend([object(3, "crate", [19, 7], &[]), object(4, "crate", [19, 9], &[])]);
    let mut game = design.play();
    game.run("tile Walls 13 3 none; tile Ground 5 5 mud; teleport ann 9.4 9");
    let crates = "local all = {} for _, it in game.find({ prefab = 'crate' }) do \
                  table.insert(all, `{it.x},{it.z}:{game.component_named('crate'):of(it).gold}`) end return table.concat(all, ' ')";
    game.run("eval game.find({ x = 19, z = 9, radius = 0 })[1]:remove()");
    game.run("eval game.component_named('crate'):of(game.find({ x = 19, z = 3, radius = 0 })[1]).gold = 8");

    let mut rows = YARD;
    rows[4] = "#...#.#....#";
    design.yard = Drawing::sketch(&rows);
    design.yard.layers.insert(0, Layer::new("Below", Fields::new(), &[Tile(1); 96]));
    design.yard.objects.extend([
        object(2, "crate", [17, 3], &[("crate.gold", 3.into())]),
        object(4, "crate", [19, 9], &[]),
        object(5, "crate", [5, 5], &[("crate.gold", 1.into()), ("crate.key", 2.into())]),
    ]);
    game.reload(design.mods()).unwrap();
    assert_eq!(
        game.eval("game.world:is_solid(9, 9), game.world:is_solid(13, 3), game.world:tile('Ground', 5, 5)"),
        "true false 4"
    );
    assert_eq!(game.place("ann"), "main 11 9");
    assert_eq!(game.eval(crates), "17,3:8 5,5:1");
    assert_eq!(game.eval("game.component_named('crate'):of(game.find({ x = 5, z = 5, radius = 0 })[1]).key.x"), "17");
    game.tick(1);
    game.reopen();
}

#[test]
fn a_slip_in_an_objects_property_names_the_object() {
    for (name, value, why) in [
        ("crate.gld", Value::from(1), "did you mean `gold`"),
        ("crate.gold", "much".into(), "gold"),
        ("crat.gold", 1.into(), "`crat`"),
    ] {
        let mut design = Design::new("", "");
        design.cellar.objects.push(object(7, "crate", [3, 3], &[(name, value)]));
        let error = design.try_in("yard").err().unwrap();
        assert!(error.contains("`cellar`") && error.contains("object 7") && error.contains(why), "{error}");
    }
}

#[test]
fn objects_are_found_by_a_place_within_their_outline() {
    let mut design = Design::new("", "");
    let corner = |at| crate::object(0, "", at, &[]).position;
    let mut field = crate::object(3, "field", [6, 6], &[]);
    field.outline = [[2, 2], [10, 2], [2, 10]].map(corner).into();
    design.yard.objects.push(field);
    let mut game = design.play();
    let counts =
        "#game.world:objects('field', 3, 3), #game.world:objects('field', 9, 9), #game.world:objects(nil, 3, 3)";
    assert_eq!(game.eval(counts), "1 0 1");
    assert!(game.eval("game.world:objects('field', 3)").contains("needs both x and z"));
}
