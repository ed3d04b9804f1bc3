//! Where zones, bodies, sight and reloads meet.

use coldflame_sim::content::Drawing;
use coldflame_sim::{RestorePlan, RestoreScope};

use crate::{Design, SECOND, YARD};

/// The yard with a wall at (7, 5).
fn walled_yard() -> Drawing {
    let mut rows = YARD;
    rows[2] = "#..#..#....#";
    Drawing::sketch(&rows)
}

#[test]
fn a_dungeon_can_end_with_its_boss() {
    let ends = "game.on('remove', function(it) if it.prefab == 'hound' then it.zone:remove() end end)";
    let mut game = Design::new("", ends).play();
    game.run(
        "eval game.corpses.add_source('all', { 'hound' }); zone create cellar c; spawn boss hound 3 3 c; kill boss",
    );
    game.tick(1);
    assert_eq!((game.zone_count(), game.0.entity_count()), (1, 2));
    game.reopen();
}

#[test]
fn listeners_hear_of_a_spectator_in_the_tick_in_which_it_follows() {
    let mut game = Design::new("", "game.on('enter_zone', function(it) print(it.name) end)").play();
    game.run(
        "join bob; eval game.entity('bob'):spectate(game.entity('ann')); zone create cellar c; teleport ann 3 3 c",
    );
    game.run("pause");
    assert_eq!(Vec::from_iter(game.tick(1).lines.into_iter().map(|line| line.text)), ["ann", "bob"]);
}

#[test]
fn loot_for_one_player_can_be_picked_up_and_stays_so() {
    let mut game = Design::new("", "").play();
    game.run("join bob; spawn loot crate 5 5; eval game.entity('loot'):show_to({ game.entity('ann') })");
    game.run("eval game.entity('ann'):hold(game.entity('loot'))");
    game.reopen();
    game.run("teleport loot 5 5");
    let is_shown = |name: &str| format!("game.entity('loot'):is_shown_to(game.entity('{name}'))");
    assert_eq!(["ann", "bob"].map(|name| game.eval(&is_shown(name))), ["true", "false"]);
}

#[test]
fn a_door_that_has_been_carried_off_opens_where_it_is() {
    let mut game = Design::new("[prefabs.hatch]\ndoor = { to = 'cellar' }", "").try_in("field").unwrap();
    game.run("join ann; teleport ann 90 0; spawn ship crate 0 0; spawn it hatch 0 0");
    game.run("eval game.entity('it'):attach(game.entity('ship')) game.entity('ship'):dash(100, 0, 100, 1)");
    game.tick(SECOND);
    game.run("walk ann 0");
    game.until(3, |game| game.zone_of("ann") == "cellar");
}

#[test]
fn a_new_wall_moves_aside_just_those_that_it_would_trap() {
    let mut design = Design::new("[prefabs]\nant = { speed = 1 }\nghost = { speed = 1, body = { hits = [] } }", "");
    let mut game = design.play();
    game.run("zone create yard a; spawn one ant 7 5; spawn two ant 7 5 a; spawn boo ghost 7 5; spawn clerk ant 13 5");
    design.yard = walled_yard();
    game.reload(design.mods()).unwrap();
    assert_eq!(["one", "two", "boo", "clerk"].map(|it| game.place(it)), ["main 5 5", "a 5 5", "main 7 5", "main 13 5"]);
    game.run("teleport boo 9 9; tile Walls 9 9 wall");
    assert_eq!(game.place("boo"), "main 9 9");
}

#[test]
fn a_layer_that_changes_its_case_is_the_same_in_a_save() {
    let mut design = Design::new("", "");
    let mut game = design.play();
    game.run("tile Walls 9 9 wall");
    design.yard.layers[1].name = "walls".into();
    game.reload(design.mods()).unwrap();
    game.run("tile walls 9 9 reset");
    game.reopen();
    assert_eq!(game.eval("game.world:is_solid(9, 9)"), "false");
}

#[test]
fn what_is_attached_is_not_left_in_a_wall_nor_chained_without_end() {
    let mut game = Design::new("", "").play();
    game.run("spawn flag crate 3 3; eval game.entity('flag'):attach(game.entity('ann'), 0, -2); leave ann");
    game.tick(1);
    assert_eq!(game.place("flag"), "main 3 3");
    let chain = |links| {
        format!(
            "local it = game.spawn('crate', 3, 3) for _ = 1, {links} do local to = it:copy() it:attach(to) it = to end"
        )
    };
    assert_eq!(game.eval(&chain(4)), "");
    assert!(game.eval(&chain(5)).contains("at most 4 deep"));
}

#[test]
fn a_rider_who_is_moved_while_away_stays_there() {
    let mut game = Design::new("", "").play();
    game.run("spawn raft crate 5 5; eval game.entity('ann'):attach(game.entity('raft')); leave ann; teleport ann 9 9");
    game.run("join ann");
    game.tick(1);
    assert_eq!(game.place("ann"), "main 9 9");
}

#[test]
fn an_arrow_that_sticks_in_its_last_tick_lasts() {
    let toml = "[prefabs.arrow]\nspeed = 120\nbody = { radius = 0.1, life = 0.01 }";
    let mut game = Design::new(toml, "game.on('hit', function(arrow, other) arrow:attach(other) end)").play();
    game.run("join bob; teleport bob 6 3; eval game.entity('ann'):launch('arrow', 6, 3)");
    game.tick(2);
    assert_eq!(game.eval("game.find({ prefab = 'arrow' })[1].attached_to.name"), "bob");
}

#[test]
fn a_spectators_followers_wait_for_it() {
    let mut game = Design::new("", "").play();
    game.run("spawn pig pigman 5 5; follow pig ann; zone create cellar c; eval game.entity('ann'):spectate()");
    game.run("teleport ann 3 3 c");
    game.tick(5 * SECOND);
    assert_eq!(game.zone_of("pig"), "main");
    game.run("eval game.entity('ann'):stop_spectating()");
    game.until(5, |game| game.zone_of("pig") == "c");
}

#[test]
fn listeners_hear_when_a_restore_takes_a_player_out_of_a_zone() {
    let mut game = Design::new("", "game.on('zone_emptied', function(zone) print(zone.name) end)").play();
    let plan = RestorePlan::new(&mut game.0, RestoreScope::Character("ann".into())).unwrap();
    game.run("zone create cellar c; teleport ann 3 3 c");
    game.tick(1);
    let (command, _) = plan.finish(&mut game.0).unwrap();
    game.0.apply(&command).unwrap();
    assert_eq!(game.tick(1).lines[0].text, "c");
}

#[test]
fn what_only_a_live_world_has_listed_makes_no_difference() {
    let lure = "game.on('wake', function(it) if it.name == 'a' then game.entity('ann'):teleport(-170, 0) end end)";
    let design = Design::new("[prefabs.ox]\nspeed = 1\nbody = {}", lure);
    for lines in ["walk ann 0; stop ann", "teleport a 1 0; teleport b -170 0"] {
        let [mut live, mut saved] = [(); 2].map(|()| design.try_in("field").unwrap());
        for game in [&mut live, &mut saved] {
            game.run("join ann; teleport ann 0 0; spawn a crate 150 0; spawn b crate -150 0");
            game.tick(1);
            game.run(lines);
        }
        saved.reopen();
        live.tick(1);
        saved.tick(1);
        assert_eq!(live.0.hash(), saved.0.hash(), "{lines}");
    }
}

#[test]
fn a_spread_puts_nobody_behind_a_wall() {
    let mut design = Design::new("[worlds.spread]\nmap = 'yard.tmx'\nspawn_spread = 20", "");
    design.yard = Drawing::sketch(&["#########", "#.@.#...#", "#...#...#", "#########"]);
    let mut game = design.try_in("spread").unwrap();
    for number in 0..40 {
        game.run(&format!("join player{number}"));
    }
    let places = Vec::from_iter(game.0.players().map(|player| player.position().x));
    assert!(places.iter().all(|x| (2500..=7500).contains(x)), "{places:?}");
    assert!(places.iter().any(|x| *x != places[0]));
}
