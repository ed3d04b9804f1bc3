//! What a restore puts back, and what it leaves alone.

use coldflame_protocol::{EntityId, component};
use coldflame_sim::{Command, World, fighting, followers, torches};

use crate::timeline::{Timeline, area, character, field};

/// Ann keeps 10 logs in a chest at the origin, and has gone elsewhere. Bob stands by with 4 of his own.
fn with_a_chest() -> Timeline {
    let mut game = Timeline::new("empty", 1);
    game.run("join ann; join bob; join cy; spawn box chest 1 1");
    let logs = game.scatter("log", 10, 0, 0);
    game.run(&format!("do ann pick_up {logs}; do ann store box log; teleport ann 40 40"));
    let logs = game.scatter("log", 4, 0, 0);
    game.run(&format!("do bob pick_up {logs}"));
    game
}

#[test]
fn a_wrecked_vault_is_put_back_whole_and_that_can_be_undone() {
    let mut game = Timeline::new("empty", 1);
    game.run("join ann; spawn _ vault 0 0; spawn far rock 30 0");
    let torches = game.all("vault_torch");
    let look = |game: &Timeline| -> (Vec<Option<component::Torch>>, usize) {
        let flames =
            game.world.entities().filter(|entity| entity.parent().is_some_and(|torch| torches.contains(&torch)));
        (torches.iter().map(|id| torches::state(game.world.entity(*id)?)).collect(), flames.count())
    };
    let (moment, whole) = (game.wait(30), look(&game));
    game.run(&format!("torch {} toggle; remove {}; spawn junk rock 1 1", torches[4], torches[0]));
    game.run("teleport far 31 0; teleport ann 2 2; spawn new tree 20 20");
    let (_, wrecked) = (game.wait(120), look(&game));

    // The circle holds only the middle torch.
    let (undo, said) = game.restore(area(0, 0, 3), moment);
    assert!(said.contains("brought back:") && said.contains("rock") && !said.contains("players"), "{said}");
    assert_eq!(look(&game), whole);
    assert_eq!(
        [game.get("far"), game.get("ann")].map(|entity| entity.position().to_units()),
        [[31.0, 0.0], [2.0, 2.0]]
    );
    assert_eq!((game.all("rock").len(), game.all("tree").len()), (1, 1));
    assert_eq!(game.restore(area(0, 0, 3), moment).1, "nothing had changed");

    game.restore(area(0, 0, 3), undo);
    assert_eq!((look(&game), game.all("rock").len()), (wrecked, 2));
}

#[test]
fn loot_comes_back_though_it_was_merged_shared_built_with_and_taken_offline() {
    let mut game = with_a_chest();
    let moment = game.world.tick();
    let stones = game.scatter("stone", 5, 50, 50);
    game.run("do bob take box log 9; teleport bob 50 50; teleport cy 50 51");
    game.run(&format!("do cy pick_up {stones}; do bob give cy log 6; do bob craft_chest; leave bob"));

    // Of the six logs that Bob gave away, four were his own.
    let (undo, said) = game.restore(area(0, 0, 5), moment);
    let lines = "put back: chest\nbrought back: 9 × log\nremoved: chest, 3 × log\n\
                 bob loses: chest, log\ncy loses: 2 × log\nplayers affected: bob, cy";
    assert_eq!(said, lines);
    assert!(game.world.account("bob").is_none());
    game.run("join bob");
    assert_eq!(["box", "bob", "cy"].map(|name| game.bag(name)), ["10 log", "", "4 log, 5 stone"]);
    assert_eq!((game.all("chest").len(), game.get("cy").position().to_units()), (1, [50.0, 51.0]));

    game.restore(area(0, 0, 5), undo);
    assert_eq!(["box", "bob", "cy"].map(|name| game.bag(name)), ["1 log", "1 log", "5 stone, 6 log"]);
    assert_eq!(game.all("chest").len(), 2);

    // The operator thinks again, and then tries a wider circle.
    for radius in [5, 6] {
        game.restore(area(0, 0, radius), moment);
        assert_eq!(["box", "bob", "cy"].map(|name| game.bag(name)), ["10 log", "", "4 log, 5 stone"]);
    }
}

#[test]
fn whoever_has_only_shared_a_tree_with_the_thief_loses_nothing() {
    let mut game = Timeline::new("empty", 1);
    let moment = game.run(
        "join ann; join bob; spawn near tree 1 0; spawn far tree 60 0; spawn other tree 61 1; spawn third tree 61 -1",
    );
    game.run("do ann gather near; teleport ann 60 1; do ann gather far; teleport bob 60 -1");
    ["far", "far", "other", "other", "other", "third", "third"]
        .iter()
        .for_each(|tree| _ = game.run(&format!("do bob gather {tree}")));
    game.run("teleport bob 50 20; do bob craft_chest");

    let restored = game.restore_during(area(1, 0, 1), moment, |_| {}).unwrap();
    assert_eq!(restored.to_string(), "put back: tree\nremoved: log\nann loses: log\nplayers affected: ann");
    assert_eq!(["ann", "bob"].map(|name| game.bag(name)), ["1 log", "1 log"]);
    assert_eq!((game.all("chest").len(), game.all("stump").len()), (1, 2));
}

#[test]
fn a_thing_made_from_loot_goes_and_its_other_materials_and_contents_stay() {
    let mut game = with_a_chest();
    let (stones, moment) = (game.scatter("stone", 5, 50, 50), game.world.tick());
    game.run("do bob take box log 2; teleport bob 50 50; do bob craft_chest; teleport cy 50 50");
    let chest = game.all("chest")[1];
    game.run(&format!("do cy pick_up {stones}; do cy store {chest} stone"));

    let (_, said) = game.restore(area(0, 0, 5), moment);
    assert!(said.ends_with("bob loses: chest\nbob gets: 4 × log\nplayers affected: bob"), "{said}");
    assert_eq!(["box", "bob"].map(|name| game.bag(name)), ["10 log", "4 log"]);
    game.run(&format!("do cy pick_up {stones}"));
    assert_eq!((game.bag("cy"), game.all("chest").len()), ("5 stone".into(), 1));
}

#[test]
fn what_was_gathered_with_a_stolen_axe_is_no_loot_even_as_that_wears_out() {
    let mut game = with_a_chest();
    let axe = game.scatter("axe", 1, 0, 0);
    let moment = game
        .run("eval game.component_named('wear'):of(game.find({ prefab = 'axe' })[1]).uses = 2; spawn far tree 50 0");
    game.run(&format!("do cy pick_up {axe}; teleport cy 50 1; do cy gather far; do cy gather far"));
    assert_eq!(game.all("axe"), []);
    game.restore(area(0, 0, 5), moment);
    assert_eq!((game.bag("cy"), game.all("axe")), ("4 log".into(), vec![EntityId(axe)]));
}

#[test]
fn loot_that_has_become_a_number_is_taken_back_or_else_left_out_or_made_anew() {
    let mut game = with_a_chest();
    let (berries, _) = (game.scatter("berries", 2, 0, 0), game.run("spawn fire campfire 50 0"));
    let food = |game: &Timeline| field(&game.world, game.get("cy").id(), "body", "food").unwrap().as_number().unwrap();
    let (moment, hungry) = (game.world.tick(), food(&game));
    game.run(&format!(
        "do cy pick_up {berries}; do cy eat berries; do cy take box log 1; teleport cy 50 1; do cy feed fire"
    ));
    // Bob has a stake in the fire now.
    game.run("teleport bob 50 1; do bob feed fire");
    game.wait(150);

    let (_, said) = game.restore(area(0, 0, 5), moment);
    assert!(said.contains("brought back: 2 × berries\n") && said.contains("makes it anew): log\n"), "{said}");
    assert!((hungry - 2.0..hungry).contains(&food(&game)), "{}", food(&game));
    assert_eq!(game.bag("box"), "9 log");

    for made in ["brought back: log\nmade anew: log", "nothing had changed"] {
        let (command, restored) =
            game.plan(area(0, 0, 5), moment).unwrap().remake(true).finish(&mut game.world).unwrap();
        assert!(game.tick(Some(command)) && restored.to_string().ends_with(made), "{restored}");
        assert_eq!(game.bag("box"), "10 log");
    }
}

#[test]
fn a_player_who_is_restored_to_just_before_death_has_time_to_act() {
    let mut game = Timeline::new("glade", 1);
    game.run("join ann; teleport ann 20 20");
    game.wait(100);
    game.run("eval game.entity('ann'):hurt(game.entity('ann').health - 1)");
    game.wait(10);
    game.run("spawn _ hound 21 20; spawn _ hound 20 21");
    assert!((0..300).any(|_| game.wait(1) > 0 && fighting::health(game.get("ann")) == Some(0)));
    let moment = game.world.tick() - 4;
    for is_away in [false, true] {
        if is_away {
            game.run("leave ann");
        }
        game.restore(character("ann"), moment);
        game.wait(if is_away { 400 } else { 0 });
        // Harm that has no attacker, such as the dark's, counts too.
        game.run("join ann; eval game.entity('ann'):hurt(50)");
        game.wait(280);
        assert_eq!(fighting::health(game.get("ann")), Some(1000));
        game.wait(20);
        game.run("eval game.entity('ann'):hurt(50)");
        assert_eq!(fighting::health(game.get("ann")), Some(0));
    }
}

#[test]
fn what_is_taken_while_the_restore_is_worked_out_comes_back_too() {
    let mut game = with_a_chest();
    let steal = |game: &mut Timeline| _ = game.run("do bob take box log 3; do cy take box log; leave cy");
    game.restore_during(area(0, 0, 5), game.world.tick(), steal).unwrap();
    game.run("join cy");
    assert_eq!(["box", "bob", "cy"].map(|name| game.bag(name)), ["10 log", "4 log", ""]);
}

#[test]
fn a_character_gets_its_place_health_things_and_followers_back() {
    let mut game = with_a_chest();
    let moment = game.run("spawn pig pigman 1 0; spawn hog pigman 0 1; recruit bob pig");
    let (pig, health) = (game.get("pig").id(), fighting::health(game.get("bob")));
    game.run("recruit bob hog; kill pig; teleport bob 20 0; kill bob; teleport cy 20 0");
    let spilled = game.all("log")[1];
    game.run(&format!("do cy pick_up {spilled}; teleport cy 0 0; do cy store box log"));
    assert_eq!((game.bag("box"), game.all("meat").len()), ("14 log".into(), 1));

    let (undo, _) = game.restore(character("bob"), moment);
    let bob = game.get("bob");
    assert_eq!(
        (bob.position().to_units(), fighting::health(bob), game.world.has_tag(bob, "dead")),
        ([0.0, 0.0], health, false)
    );
    assert_eq!(Vec::from_iter(followers::of(&game.world, bob).map(|follower| follower.id())), [pig]);
    assert_eq!(["box", "bob"].map(|name| game.bag(name)), ["10 log", "4 log"]);
    assert_eq!((game.all("pigman").len(), game.all("meat").len(), followers::leader(game.get("hog"))), (2, 0, None));

    game.restore(character("bob"), undo);
    assert_eq!(
        (game.bag("box"), fighting::health(game.get("bob")), game.all("pigman").len()),
        ("14 log".into(), Some(0), 1)
    );
}

#[test]
fn a_character_can_be_away_then_or_now() {
    let mut game = with_a_chest();
    let (present, away) = (game.world.tick(), game.run("do bob take box log 1; leave bob"));
    game.run("join bob; do bob take box log 2; teleport bob 9 9");
    game.restore(character("bob"), away);
    assert_eq!((game.bag("bob"), game.get("bob").position().to_units()), ("5 log".into(), [0.0, 0.0]));

    game.run("leave bob");
    game.restore(character("bob"), present);
    game.run("join bob");
    assert_eq!(["box", "bob"].map(|name| game.bag(name)), ["10 log", "4 log"]);

    let refusal = |game: &mut Timeline, name| game.restore_during(character(name), present, |_| {}).unwrap_err();
    assert!(refusal(&mut game, "dee").contains("had no character"));
    game.run("forget bob; join bob");
    assert!(refusal(&mut game, "bob").contains("ended for good"));
}

#[test]
fn a_creature_that_comes_back_takes_the_place_of_its_replacement() {
    let mut game = Timeline::new("glade", 1);
    game.run("spawn _ pig_village 15 15");
    let (moment, pigs) = (game.wait(1), game.all("pigman"));
    let [x, z] = game.world.entity(pigs[0]).unwrap().position().to_units().map(|units| units.round() as i32);
    game.run(&format!("kill {}", pigs[0]));
    game.wait(400);
    let replacement: EntityId = *game.all("pigman").last().unwrap();
    assert!(!pigs.contains(&replacement));
    game.run(&format!("teleport {replacement} -20 -20"));

    game.restore(area(x, z, 1), moment);
    game.wait(400);
    assert_eq!((game.all("pigman"), game.all("meat").len()), (pigs, 0));
}

#[test]
fn a_timer_that_is_put_back_has_the_time_that_it_had() {
    let mut game = Timeline::new("empty", 1);
    let moment = game.run("spawn fire campfire 0 0");
    let left = |world: &mut World| world.apply(&world.parse("eval game.entity('fire'):time_left('burn')").unwrap());
    game.run("tag fire old on; remove fire");
    game.wait(200);
    game.restore(area(0, 0, 1), moment);
    assert_eq!(
        left(&mut game.world).unwrap().text.unwrap(),
        left(&mut game.world_at(moment + 1)).unwrap().text.unwrap()
    );
}

#[test]
fn a_restore_follows_rollbacks_and_refuses_a_moment_that_one_has_cut_off() {
    let mut game = with_a_chest();
    let start = game.world.tick();
    let one_taken = game.run("do bob take box log 1");
    let (both_taken, undo) = (game.run("do cy take box log 2"), game.wait(1));
    game.roll_back(one_taken);
    let refusal = game.restore_during(area(0, 0, 5), both_taken, |_| {}).unwrap_err();
    assert!(refusal.contains(&format!("up to tick {one_taken} or after tick {undo}")), "{refusal}");

    game.roll_back(undo);
    game.restore(area(0, 0, 5), both_taken);
    assert_eq!(["box", "bob", "cy"].map(|name| game.bag(name)), ["7 log", "5 log", "2 log"]);
    game.restore(area(0, 0, 5), start);
    assert_eq!(["box", "bob", "cy"].map(|name| game.bag(name)), ["10 log", "4 log", ""]);
}

#[test]
fn a_restore_from_a_damaged_journal_is_refused_or_leaves_a_world_that_runs() {
    let mut game = with_a_chest();
    let moment = game.world.tick();
    game.run("do bob take box log 7; do cy take box log; leave cy; remove box");
    let planned = game.plan(area(0, 0, 5), moment).unwrap().finish(&mut game.world);
    let Ok((Command::Restore { scope, tick, changes }, _)) = planned else { panic!("{planned:?}") };
    let (copy, mut refused) = (game.world.fork(), 0);
    for (place, flip) in (0..changes.len()).flat_map(|place| [(place, 1), (place, 6)]) {
        let (mut world, mut bytes) = (copy(), changes.to_vec());
        bytes[place] ^= flip;
        if world.apply(&Command::Restore { scope: scope.clone(), tick, changes: bytes.into() }).is_err() {
            assert_eq!(world.hash(), game.world.hash());
            refused += 1;
        }
        world.apply(&"join cy".parse().unwrap()).unwrap();
        world.advance();
    }
    assert!(refused > 0);
}

#[test]
fn a_tree_that_has_been_felled_and_has_grown_back_is_put_back_with_all_of_its_logs() {
    let mut game = Timeline::new("empty", 1);
    game.run("join ann; join bob; spawn tree tree 1 0; do ann gather tree");
    let moment = game.run("eval game.component_named('resource'):of(game.entity('tree')).regrow_seconds = 1");
    let tree = game.get("tree").id();
    game.run("do ann gather tree; do bob gather tree");
    game.wait(40);
    game.run(&format!("do bob gather {}", game.all("tree")[0]));

    game.restore(area(1, 0, 1), moment);
    assert_eq!((game.all("tree"), game.all("stump")), (vec![tree], vec![]));
    assert_eq!(field(&game.world, tree, "resource", "left"), Some(2.into()));
    assert_eq!(["ann", "bob"].map(|name| game.bag(name)), ["1 log", ""]);
}

#[test]
fn a_restored_character_gives_back_what_it_has_gathered_but_takes_no_tree_from_others() {
    let mut game = Timeline::new("empty", 1);
    let moment = game.run("join ann; join bob; spawn own tree 1 0; spawn shared tree 0 1");
    game.run("do ann gather own; do ann gather own; do ann gather own");
    game.run("do ann gather shared; do bob gather shared; do bob gather shared");

    game.restore(character("ann"), moment);
    assert_eq!(["ann", "bob"].map(|name| game.bag(name)), ["", "2 log"]);
    assert_eq!(field(&game.world, game.get("own").id(), "resource", "left"), Some(3.into()));
    assert_eq!((game.all("tree").len(), game.all("stump").len()), (1, 1));
}

#[test]
fn a_tree_stays_short_of_the_log_that_cannot_be_taken_back() {
    let mut game = Timeline::new("empty", 1);
    let moment = game.run("join ann; join bob; spawn tree tree 1 0; spawn fire campfire 50 0");
    game.run("do ann gather tree; do bob gather tree; teleport ann 50 1; do ann feed fire");
    game.run("eval game.component_named('fire'):of(game.entity('fire')).logs -= 1");

    let restored = game.restore_during(area(1, 0, 1), moment, |_| {}).unwrap();
    assert_eq!((restored.left_out, game.bag("bob")), ([("log".into(), 1)].into(), String::new()));
    assert_eq!(field(&game.world, game.get("tree").id(), "resource", "left"), Some(2.into()));
}
