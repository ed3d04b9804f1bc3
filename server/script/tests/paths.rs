//! Walkers that mods send across a zone.

mod support;

use coldflame_protocol::Position;
use coldflame_sim::World;
use coldflame_sim::content::{Drawing, ModSource};
use support::{Game, a_mod, callbacks, content};

const CONTENT: &str = "
[worlds.w]
map = 'w.tmx'
mechanics = []

[worlds.meadow]
mechanics = []

[prefabs.creep]
speed = 12
components = { trip = {} }

[prefabs.post]
radius = 0.9
";

const CODE: &str = r#"
local Trip = game.component("trip", { server = { arrived = 0, failed = 0 } })
Trip:on("path_arrived", function(creep) Trip:of(creep).arrived += 1 end)
Trip:on("path_failed", function(creep) Trip:of(creep).failed += 1 end)

game.command("outcomes", "count them", function()
    local arrived, failed = 0, 0
    for _, creep in game.find({ prefab = "creep" }) do
        arrived += Trip:of(creep).arrived
        failed += Trip:of(creep).failed
    end
    return `{arrived} arrived, {failed} failed`
end)
"#;

/// A corridor that doubles back, with its ends at (3, 3) and (3, 11) and 240 units between them.
fn hairpin() -> Vec<String> {
    let (wall, open) = ("#".repeat(63), ".".repeat(61));
    vec![
        wall.clone(),
        format!("#{open}#"),
        format!("{}.#", &wall[2..]),
        format!("{}.#", &wall[2..]),
        format!("{}.#", &wall[2..]),
        format!("#{open}#"),
        wall,
    ]
}

fn creeps(rows: &[String]) -> ModSource {
    let rows = Vec::from_iter(rows.iter().map(String::as_str));
    a_mod("m", "", &[("init.luau", CODE), ("w.toml", CONTENT)]).with_asset("w.tmx", Drawing::sketch(&rows).asset())
}

fn on_map(rows: &[String]) -> Game {
    Game(World::new(content(vec![creeps(rows)]), callbacks(), "w", 1).unwrap())
}

#[track_caller]
fn send(game: &mut Game, from: (f64, f64), to: (f64, f64)) {
    game.run(&format!("eval game.spawn('creep', {}, {}):go_to({}, {})", from.0, from.1, to.0, to.1));
}

fn places(game: &Game) -> Vec<Position> {
    let creeps = game.0.entities().filter(|entity| game.0.prefab_name(entity) == "creep");
    creeps.map(|creep| creep.position()).collect()
}

#[test]
fn a_walker_goes_the_long_way_round_and_the_mod_hears_once() {
    let mut game = on_map(&hairpin());
    send(&mut game, (3.0, 3.0), (3.0, 11.0));
    game.tick(580);
    assert_eq!(game.say("outcomes"), "0 arrived, 0 failed");
    game.tick(80);
    assert_eq!(game.say("outcomes"), "1 arrived, 0 failed");
    assert!(places(&game)[0].is_within(300, Position::from_units(3, 11)));
}

#[test]
fn a_long_wall_of_obstacles_is_passed_where_there_is_no_map() {
    let mut game = Game(World::new(content(vec![creeps(&hairpin())]), callbacks(), "meadow", 1).unwrap());
    game.run("eval for z = -60, 60 do game.spawn('post', 0, z) end");
    send(&mut game, (-3.0, 0.0), (3.0, 0.0));
    game.tick(450);
    assert_eq!(game.say("outcomes"), "1 arrived, 0 failed");
}

#[test]
fn one_that_is_there_already_or_is_sent_into_something_arrives_after_the_call() {
    let mut game = on_map(&hairpin());
    game.run("eval game.spawn('post', 41, 3)");
    send(&mut game, (3.0, 3.0), (3.0, 3.0));
    send(&mut game, (3.0, 3.0), (41.0, 3.0));
    send(&mut game, (3.0, 11.0), (21.0, 13.0));
    assert_eq!(game.say("outcomes"), "0 arrived, 0 failed");
    game.tick(200);
    assert_eq!(game.say("outcomes"), "3 arrived, 0 failed");
}

#[test]
fn a_way_that_is_closed_meanwhile_fails_and_one_that_is_opened_is_taken() {
    let mut game = on_map(&hairpin());
    send(&mut game, (3.0, 3.0), (3.0, 11.0));
    game.tick(30);
    game.run("eval game.world:set_tile('Walls', 123, 7, 2)");
    game.tick(150);
    assert_eq!(game.say("outcomes"), "0 arrived, 1 failed");

    game.run("eval game.world:set_tile('Walls', 123, 7, nil)");
    send(&mut game, (3.0, 3.0), (3.0, 11.0));
    game.tick(20);
    game.run("eval for z = 5, 9, 2 do game.world:set_tile('Walls', 61, z, nil) end");
    game.tick(370);
    assert_eq!(game.say("outcomes"), "1 arrived, 1 failed");
}

#[test]
fn a_mod_can_ask_whether_a_wall_or_an_obstacle_would_close_the_way() {
    let mut game = on_map(&hairpin());
    let after = |game: &mut Game, change: &str| game.eval(&format!("{change} return game.world:has_way(3, 3, 3, 11)"));
    assert_eq!(after(&mut game, ""), "true");
    assert_eq!(after(&mut game, "game.world:set_tile('Walls', 123, 7, 2)"), "false");
    assert_eq!(after(&mut game, "game.world:set_tile('Walls', 123, 7, nil)"), "true");
    assert_eq!(after(&mut game, "game.spawn('post', 60, 3)"), "false");
}

#[test]
fn a_walker_that_is_stopped_while_it_waits_for_a_way_stays() {
    let mut game = on_map(&hairpin());
    send(&mut game, (3.0, 3.0), (3.0, 11.0));
    game.tick(2);
    game.run("eval game.find({ prefab = 'creep' })[1]:stop()");
    game.tick(60);
    assert_eq!((places(&game), game.say("outcomes")), (vec![Position::from_units(3, 3)], "0 arrived, 0 failed".into()));
}

#[test]
fn slow_ground_is_gone_round() {
    let rows = ["###########", "#.,,,,,,,.#", "#.#######.#", "#.........#", "###########"];
    let mut game = on_map(&rows.map(String::from));
    send(&mut game, (3.0, 5.0), (19.0, 3.0));
    game.tick(25);
    assert_eq!(places(&game)[0].z / 2000, 3);
}

#[test]
fn a_crowd_shares_one_search_and_takes_the_same_steps_from_any_save() {
    let [mut game, mut saved] = [(); 2].map(|()| on_map(&hairpin()));
    let before = game.0.snapshot().encode().len();
    for game in [&mut game, &mut saved] {
        game.run("eval for x = 3, 102 do game.spawn('creep', x, 3):go_to(3, 11) end");
    }
    for _ in 0..30 {
        game.tick(1);
        saved.tick(1);
        saved.0 =
            World::load(&saved.0.snapshot().encode(), callbacks().with_assets(game.0.catalog().assets())).unwrap();
    }
    assert_eq!(game.0.snapshot().encode(), saved.0.snapshot().encode());
    // A search of its own would take each of them more than a kilobyte.
    assert!(game.0.snapshot().encode().len() - before < 100 * 250);
    game.tick(660);
    assert_eq!(game.say("outcomes"), "100 arrived, 0 failed");
}
