//! Blows, death, and what creatures do by themselves.

mod support;

use coldflame_protocol::{Refusal, RemovalCause};
use coldflame_sim::corpses;
use support::{Game, SECOND, content};

#[test]
fn a_player_strikes_for_34_every_twelve_ticks_from_two_units() {
    let mut game = Game::still("spawn ann wilson 0 0; spawn hound hound 2.001 0");
    assert_eq!(game.refusal("attack ann hound"), Refusal::TooFar);
    game.run("teleport hound 2 0; attack ann hound");
    game.tick(11);
    assert_eq!(game.refusal("attack ann hound"), Refusal::TooFast);
    game.tick(1);
    game.run("attack ann hound");
    assert_eq!(game.health("hound"), 150.0 - 2.0 * 34.0);
}

#[test]
fn only_wild_creatures_in_view_can_be_attacked() {
    let mut game = Game::still("spawn ann wilson 0 0; spawn bob wilson 1 0; spawn pig pigman 1 0; follow pig bob");
    game.run("spawn tree tree 1 0; spawn corpse houndcorpse 1 0; spawn far hound 200 0; spawn gone hound 1 0");
    for target in ["ann", "bob", "pig", "tree", "corpse"] {
        assert_eq!(game.refusal(&format!("attack ann {target}")), Refusal::WrongKind, "{target}");
    }
    assert_eq!(game.refusal("attack ann far"), Refusal::Unseen);
    let target = game.id("gone");
    game.run("remove gone");
    assert_eq!(
        game.failure(&game.world.verb_command("attack", game.id("ann"), Some(target), 0).unwrap()),
        Refusal::Gone.into()
    );
}

#[test]
fn a_last_blow_goes_through_the_corpse_manager() {
    let mut game = Game::still("source add dogs hound; spawn ann wilson 0 0; spawn hound hound 1 1");
    let hound = game.id("hound");
    for _ in 0..5 {
        game.run("attack ann hound");
        game.tick(12);
    }
    assert_eq!(game.end_of(hound), Some((48, RemovalCause::Died)));
    assert_eq!(
        (game.world.prefab_name(game.get("hound.corpse")), game.at("hound.corpse")),
        ("houndcorpse", [1.0, 1.0])
    );
    assert_eq!(corpses::summary(&game.world), "Persisting 1 corpses");
}

#[test]
fn hostile_creatures_chase_and_strike_with_the_originals_numbers() {
    let tough = content("", "prefabs.wilson = { player = true, health = 10000 }");
    for (prefab, health, damage, seconds, reach) in
        [("hound", 150.0, 20, 2, 2.0), ("deerclops", 4000.0, 75, 4, 8.0), ("bearger", 6000.0, 87, 3, 5.0)]
    {
        let mut game = Game::of(tough.clone(), "meadow").after(&format!("join ann; spawn it {prefab} 11 0"));
        game.within(15, |game| game.blows(game.id("it")).len() == 2);
        let blows = game.blows(game.id("it"));
        assert_eq!((game.health("it"), blows[0].1, blows[1].0 - blows[0].0), (health, damage, seconds * SECOND));
        assert!((reach - 2.0..=reach).contains(&game.distance("ann", "it")), "{prefab}");
    }
}

#[test]
fn a_hunter_gives_up_at_the_end_of_its_leash_and_goes_home() {
    let mut game =
        Game::living("spawn ann wilson 0 0; spawn home post -10 0; spawn deerclops deerclops -10 0; walk ann 0");
    game.within(2, |game| game.at("deerclops")[0] > -9.0);
    game.within(2, |game| game.at("ann")[0] > 9.0);
    game.run("stop ann");
    for _ in 0..30 {
        game.tick(SECOND);
        assert!(game.distance("deerclops", "home") < 7.0);
    }
    assert_eq!(game.health("ann"), 150.0);
}

#[test]
fn a_pig_is_peaceful_until_struck() {
    let mut game = Game::living("join ann; spawn pig pigman 1 0");
    game.tick(10 * SECOND);
    assert_eq!(game.health("ann"), 150.0);
    game.run("teleport pig 1 0; attack ann pig");
    game.within(1, |game| game.health("ann") == 117.0);
}

#[test]
fn creatures_wander_near_home_and_only_while_awake() {
    let mut game = Game::living("spawn home post 30 0; spawn pig pigman 30 0");
    game.tick(30 * SECOND);
    assert_eq!(game.at("pig"), [30.0, 0.0]);
    game.run("join ann");
    game.within(60, |game| game.distance("pig", "home") > 2.0);
    game.run("leave ann");
    game.tick(1);
    let asleep_at = game.at("pig");
    game.tick(30 * SECOND);
    assert_eq!(game.at("pig"), asleep_at);
    game.run("join ann");
    for _ in 0..120 {
        game.tick(SECOND);
        assert!(game.distance("pig", "home") < 8.0);
    }
}

#[test]
fn nothing_thinks_in_a_still_world() {
    let mut game = Game::still("spawn ann wilson 0 0; spawn hound hound 1 0; spawn den hound_den 5 0");
    game.tick(20 * SECOND);
    assert_eq!((game.health("ann"), game.at("hound"), game.world.entity_count()), (150.0, [1.0, 0.0], 3));
}

#[test]
fn a_dead_player_can_only_talk_and_is_back_at_the_spawn_point_in_five_seconds() {
    let mut game = Game::living("join ann wolfgang; whistle ann; teleport ann 300 0; spawn giant deerclops 305 0");
    game.within(15, |game| game.has_tag("ann", "dead"));
    assert!(!game.has_tag("ann", "coaching"));
    for action in ["walk ann 0", "whistle ann", "attack ann giant", "use ann giant", "recruit ann giant"] {
        assert_eq!(game.refusal(action), Refusal::Dead);
    }
    game.run("chat ann ouch");
    assert_eq!(game.within(6, |game| !game.has_tag("ann", "dead")), 5 * SECOND);
    assert_eq!((game.at("ann"), game.health("ann")), ([0.0, 0.0], 200.0));
    assert_eq!(game.blows(game.id("giant")).len(), 3);
}
