//! Teams, and what a mod decides about death.

use crate::{Design, Game, SECOND};

const SIDES: &str = "
[worlds.melee]
friendly_fire = true
[worlds.duel]
respawn = false
[prefabs.guard]
team = 'red'
speed = 4
health = 500
attack = { damage = 1, seconds = 1 }
brain = { hunts_within = 10 }
[prefabs.dart]
speed = 30
body = { radius = 0.1 }
";

/// Ann and Bob are red and Cat is blue, side by side and no longer safe.
fn sides(preset: &str, luau: &str) -> Game {
    let mut game = Design::new(SIDES, luau).try_in(preset).unwrap();
    for (name, team) in [("ann", "red"), ("bob", "red"), ("cat", "blue")] {
        game.run(&format!("join {name}; teleport {name} 0 0; eval game.entity('{name}'):set_team('{team}')"));
    }
    game.tick(4 * SECOND);
    game
}

fn is_hurt(game: &Game, name: &str) -> bool {
    game.0.summary(game.0.find(&name.into()).unwrap())["health"].as_f64().unwrap() < 150.0
}

#[test]
fn enemies_can_hurt_each_other_and_allies_only_with_friendly_fire() {
    let mut game = sides("field", "");
    game.run("join dan; teleport dan 0 0");
    game.tick(4 * SECOND);
    for target in ["ann", "bob", "dan"] {
        assert_eq!(game.say(&format!("attack ann {target}")), "error: refused: wrong-kind");
    }
    game.run("eval game.entity('bob'):hurt(5, game.entity('ann')); attack ann cat");
    assert_eq!(["bob", "cat"].map(|name| is_hurt(&game, name)), [false, true]);

    let mut game = sides("melee", "");
    game.run("attack ann bob");
    assert!(is_hurt(&game, "bob"));
}

#[test]
fn a_team_is_handed_down_found_and_saved() {
    let mut game = sides("field", "");
    game.run("spawn pig pigman 90 0; follow pig cat; spawn it guard 90 90; eval game.entity('it'):set_team('blue')");
    game.reopen();
    assert_eq!(game.eval("game.entity('pig').team, #game.find({ team = 'blue' })"), "blue 3");
    game.run("eval game.entity('it'):set_team(nil)");
    assert_eq!(
        game.eval("game.entity('it'):is_ally(game.entity('ann')), game.entity('it'):is_ally(game.entity('cat'))"),
        "true false"
    );
    assert!(game.eval("game.entity('it'):set_team('')").contains("is not a name"));
}

#[test]
fn a_projectile_is_in_its_launchers_team() {
    let mut game = sides("field", "game.on('hit', function(dart, other) other:hurt(5, dart) dart:remove() end)");
    game.run("teleport bob 5 0; teleport cat -5 0");
    assert_eq!(game.eval("game.entity('ann'):launch('dart', 5, 0).team"), "red");
    assert_eq!(game.eval("game.entity('ann'):launch('dart', -5, 0):is_ally(game.entity('cat'))"), "false");
    game.until(2, |game| is_hurt(game, "cat"));
    game.tick(SECOND);
    assert_eq!(game.eval("#game.find({ prefab = 'dart' })"), "0");
    assert!(!is_hurt(&game, "bob"));

    // It keeps its side when its launcher has left.
    game.run("eval game.entity('ann'):launch('dart', 0, 50); leave ann");
    assert_eq!(game.eval("game.find({ prefab = 'dart' })[1].team"), "red");
}

#[test]
fn a_hunter_goes_for_other_teams_and_never_its_own() {
    let mut game = sides("field", "");
    game.run("teleport cat 8 0; spawn it guard 1 0");
    game.until(5, |game| is_hurt(game, "cat"));
    assert!(!is_hurt(&game, "ann") && !is_hurt(&game, "bob"));
    game.run(
        "leave cat; spawn foe guard 5 0; eval game.entity('foe'):set_team('blue') game.entity('foe'):set_speed(0)",
    );
    game.tick(5 * SECOND);
    assert_eq!(game.eval("game.entity('it').target.name"), "foe");
}

#[test]
fn a_mod_decides_when_the_dead_come_back_and_what_they_can_do() {
    let mut game = sides(
        "duel",
        "game.action('return', { when_dead = true }, function(player) player:revive() end)
        game.action('wave', function() end)
        game.on('death', function(entity) if entity.name == 'bob' then entity:revive() end end)
        game.on('respawn', function(player) player:teleport(9, 9) end)",
    );
    game.run("kill ann; kill bob; kill cat; leave ann; join ann");
    game.tick(20 * SECOND);
    assert_eq!(game.eval("game.entity('ann').is_alive, game.entity('bob').is_alive"), "false true");
    assert_eq!(game.say("do ann wave"), "error: refused: dead");
    game.run("do ann return; do ann wave");
    assert_eq!(game.place("ann"), "main 9 9");

    game.run("zone create field lobby; teleport cat 0 0 lobby");
    game.tick(6 * SECOND);
    assert_eq!((game.eval("game.entity('cat').is_alive"), game.place("cat")), ("true".into(), "lobby 9 9".into()));
}
