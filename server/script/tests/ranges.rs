//! What is in range works as it was asked for, and what is not is an error.

mod support;

use coldflame_protocol::{Heading, Position, walk};
use coldflame_sim::content::Rules;
use coldflame_sim::{Content, World};
use support::{Game, a_mod, callbacks, content};

const PREFABS: &str = "[prefabs.dart]\nspeed = 240\n[prefabs.pole]\nradius = 0.5\n[worlds.track]\ncharacter = 'wilson'";

fn with_darts() -> Game {
    Game(World::new(content(vec![a_mod("m", "", &[("prefabs.toml", PREFABS)])]), callbacks(), "track", 1).unwrap())
}

fn place(game: &Game, name: &str) -> Position {
    game.0.find(&name.into()).unwrap().position()
}

fn wall(game: &mut Game, x: i32, half: i32) {
    for z in -half..=half {
        game.run(&format!("spawn _ pole {x} {z}"));
    }
}

#[test]
fn a_speed_is_what_it_is_set_to_and_outlasts_a_restart() {
    for speed in [45, 240] {
        let mut game = with_darts();
        game.run("join ann; walk ann 0");
        game.eval(&format!("game.entity('ann'):set_speed({speed})"));
        game.restore();
        game.tick(30);
        assert_eq!(place(&game, "ann"), Position::from_units(speed, 0));
    }
    let too_fast = a_mod("m", "", &[("prefabs.toml", "prefabs.dart.speed = 241")]);
    let error = Content::with_mods(&Rules::default(), Vec::new(), vec![too_fast]).unwrap_err();
    assert!(error.to_string().contains("from 0 to 240"), "{error}");
}

#[test]
fn an_argument_out_of_range_is_an_error() {
    let mut game = with_darts();
    game.run("join ann");
    for (call, error) in [
        ("ann:set_speed(241)", "a speed is at most 240 units a second"),
        ("ann:set_speed(1e30)", "a speed is at most 240 units a second"),
        ("ann:walk(0/0)", "a direction is a number of degrees, not NaN"),
        ("ann:set_light(3, { intensity = 80 })", "from 0 to 1, not 80"),
        ("ann:set_light(3, { falloff = -1 })", "from 0 to 1, not -1"),
        ("ann:set_sanity(0/0)", "sanity is a number, not NaN"),
        ("game.is_clear(0, 0, 5)", "at most 2.5 units, not 5"),
    ] {
        let answer = game.eval(&format!("local ann = game.entity('ann') {call}"));
        assert!(answer.contains(error), "{call}: {answer}");
    }
}

#[test]
fn no_step_crosses_a_wall_and_each_is_the_one_that_a_client_predicts() {
    for start in 0..16 {
        let mut game = with_darts();
        wall(&mut game, 29, 20);
        game.run(&format!("spawn it dart {start} 0.3"));
        game.eval(&format!("game.entity('it'):walk({})", f64::from(start) * 360.0 / 256.0));
        let obstacles = game.0.obstacles_around(Default::default(), 100_000);
        for _ in 0..6 {
            let predicted =
                walk(place(&game, "it"), Heading(start), 8000, game.0.edge(coldflame_sim::ZoneId::MAIN), &obstacles);
            game.tick(1);
            assert_eq!(place(&game, "it"), predicted);
        }
        let at = place(&game, "it");
        assert!((27_500..29_000).contains(&at.x), "{at:?} is not within a stride of the wall");
    }
}

#[test]
fn a_fast_walker_stops_at_its_goal_and_finds_its_way_round_a_wall() {
    for speed in [31, 45, 100, 240] {
        for (x, z) in [(3, 0), (-37, 11), (23, 1)] {
            let mut game = with_darts();
            wall(&mut game, 17, 8);
            game.run("join ann; spawn it dart 0 0");
            game.eval(&format!("local it = game.entity('it') it:set_speed({speed}) it:go_to({x}, {z})"));
            game.tick(60);
            let at = place(&game, "it");
            assert!(at.is_within(250, Position::from_units(x, z)), "at {speed}, {at:?} is not ({x}, {z})");
            assert_eq!(game.eval("game.entity('it').is_walking"), "false");
        }
    }
}

#[test]
fn a_fast_hunter_catches_its_prey() {
    let mut game = with_darts();
    game.run("join ann; spawn pig pigman 0 3; spawn it hound 9 2");
    game.eval("local it = game.entity('it') it:set_speed(240) it:set_target(game.entity('pig'))");
    game.tick(20);
    assert_eq!(game.eval("game.entity('pig').health < game.entity('pig').max_health"), "true");
}

#[test]
fn a_mod_keeps_the_scores_of_10_000_names() {
    let mut game = Game::with(
        r#"local Board = game.component("board", { public = { scores = { nobody = 0 } } })
        game.on("start", function()
            local scores = {}
            for number = 1, 10000 do scores["a_long_name_" .. number] = number end
            Board:add(game.world, { scores = scores })
        end)
        game.action("score", function(player)
            local scores = table.clone(Board:of(game.world).scores)
            scores[player.name] = 7
            Board:of(game.world).scores = scores
        end)"#,
    );
    game.run("join ann; do ann score");
    game.restore();
    assert_eq!(game.eval("game.component_named('board'):of(game.world).scores.ann"), "7");
}
