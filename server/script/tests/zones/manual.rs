//! The Luau in the pages on zones and teams does what they say.

use coldflame_sim::content::Drawing;

use crate::{Design, SECOND, object};

const ZONES: &str = include_str!("../../../../docs/zones.md");
const TEAMS: &str = include_str!("../../../../docs/teams.md");

/// All of a page's Luau, as one mod.
fn design_of(page: &str, toml: &str) -> Design {
    let blocks = page.split("```luau\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    Design::new(toml, &String::from_iter(blocks))
}

#[test]
fn a_lock_keeps_a_door_shut() {
    let mut design = design_of(ZONES, "[prefabs.gate]\ndoor = { to = 'cellar' }\ncomponents.lock.key = 'brass'");
    design.yard.objects.push(object(3, "gate", [7, 3], &[]));
    let mut game = design.play();
    game.run("walk ann 0");
    game.tick(2 * SECOND);
    assert_eq!(game.zone_of("ann"), "main");
    game.run("tag ann brass on; walk ann 180");
    game.until(2, |game| game.zone_of("ann") == "cellar");
}

#[test]
fn a_match_ends_by_its_clock() {
    let mut game = design_of(ZONES, "[worlds.pitch]\nsize = 40").play();
    game.run("do ann play");
    game.tick(299 * SECOND);
    assert_eq!(game.zone_of("ann"), "pitch");
    game.tick(2 * SECOND);
    assert_eq!((game.place("ann"), game.zone_count()), ("main 3 3".into(), 1));
}

#[test]
fn a_sentry_stands_still_while_nobody_is_near() {
    let mut game = design_of(ZONES, "[prefabs.sentry]\nspeed = 1\ncomponents.patrol = {}").play();
    game.run("zone create field far; spawn it sentry 0 0 far");
    for (zone, is_walking) in [("main", "false"), ("far", "true"), ("main", "false")] {
        game.run(&format!("teleport ann 3 3 {zone}"));
        game.tick(SECOND);
        assert_eq!(game.eval("game.entity('it').is_walking"), is_walking);
    }
}

#[test]
fn soft_walls_are_dug_and_no_tower_closes_the_last_way() {
    let mut design = design_of(ZONES, "");
    let mut rows = vec![format!("{0}#{0}", ".".repeat(16)); 22];
    rows[0] = ".".repeat(33);
    design.yard = Drawing::sketch(&rows);
    design.yard.kinds[1].properties.extend([("soft".to_owned(), true.into())]);
    design.yard.kinds[2].class = "tower".into();
    let mut game = design.play();
    assert!(game.say("do ann build 33 1").contains("that would close the last way"));
    game.run("do ann dig 33 9; do ann build 33 1");
    assert!(game.say("do ann dig 33 1").contains("that is too hard"));
    assert_eq!(game.eval("game.world:is_solid(33, 1), game.world:is_solid(33, 9)"), "true false");
}

#[test]
fn teams_are_even_and_the_dead_wait_or_give_up() {
    let mut game = design_of(TEAMS, "[worlds.duel]\nrespawn = false").try_in("field").unwrap();
    game.run("join ann; join bob; join cat; join dan; zone create duel duel");
    assert_eq!(game.eval("#game.find({ team = 'red' }), #game.find({ team = 'blue' })"), "2 2");
    game.run("teleport ann 0 0 duel; teleport bob 0 0 duel; kill ann; kill bob; do bob give_up");
    assert_eq!(game.zone_of("bob"), "main");
    game.tick(9 * SECOND);
    assert_eq!(game.eval("game.entity('ann').is_alive"), "false");
    game.tick(2 * SECOND);
    assert_eq!(game.eval("game.entity('ann').is_alive, game.entity('bob').is_alive"), "true true");
}
