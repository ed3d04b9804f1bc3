//! Recruiting, and what followers do.

mod support;

use coldflame_protocol::{Event, Refusal, RemovalCause};
use coldflame_sim::followers;
use support::{Game, SECOND, content};

#[test]
fn a_player_recruits_up_to_five_free_pigs_within_reach() {
    let mut game = Game::still("spawn ann wilson 0 0; spawn bob wilson 0 0; spawn hound hound 1 0");
    for pig in 0..6 {
        game.run(&format!("spawn pig{pig} pigman 4 0"));
    }
    for pig in 0..5 {
        game.run(&format!("recruit ann pig{pig}"));
    }
    assert_eq!(game.refusal("recruit ann pig5"), Refusal::TooManyFollowers);
    assert_eq!(game.refusal("recruit bob pig0"), Refusal::Taken);
    assert_eq!(game.refusal("recruit bob hound"), Refusal::WrongKind);
    game.run("teleport bob -0.001 0");
    assert_eq!(game.refusal("recruit bob pig5"), Refusal::TooFar);

    let before = game.world.hash();
    game.run("recruit ann pig0");
    assert_eq!(game.world.hash(), before);
    game.run("kill pig1; recruit ann pig5");
    assert_eq!(followers::leader(game.get("pig5")), Some(game.id("ann")));
}

#[test]
fn a_follower_that_changes_sides_and_comes_back_cheers_last_and_once() {
    let mut game = Game::still("spawn ann wolfgang 0 0; spawn bob wilson 30 0; coach ann on");
    for pig in ["a", "b", "c"] {
        game.run(&format!("spawn {pig} pigman 1 0; follow {pig} ann"));
    }
    game.run("follow a bob; follow a ann");
    game.tick(8 * SECOND);
    assert_eq!(
        ["b", "c", "a"].map(|pig| game.events(game.id(pig))),
        [219, 222, 225].map(|at| vec![(at, Event::Cheer)])
    );
}

#[test]
fn followers_keep_up_with_a_leader_who_is_faster_or_teleports() {
    let mut game = Game::living("join ann; spawn pig pigman 2 0; recruit ann pig; walk ann 0");
    for _ in 0..60 {
        game.tick(SECOND);
        assert!(game.distance("ann", "pig") < 26.0);
    }
    game.run("stop ann");
    game.within(6, |game| game.distance("ann", "pig") <= 3.0);
    game.run("teleport ann -400 0");
    game.within(2, |game| game.distance("ann", "pig") < 4.0 && !game.get("pig").is_asleep());
}

#[test]
fn followers_fight_what_their_leader_fights_and_the_buff_doubles_their_blows() {
    let mut game = Game::of(content("", "prefabs.dummy = { health = 100000 }"), "meadow");
    game.run(
        "random 0.99; join ann wolfgang; spawn pig pigman -3 0; spawn dummy dummy 2 0; recruit ann pig; whistle ann",
    );
    game.run("attack ann dummy");
    game.tick(21 * SECOND);
    let damage: Vec<u32> = game.blows(game.id("pig")).iter().map(|(_, damage)| *damage).collect();
    assert_eq!(damage, [33, 33, 33, 66, 66, 66, 33]);
}

#[test]
fn a_pig_that_is_recruited_forgets_its_quarrel() {
    let mut game = Game::living("join ann; join bob; spawn pig pigman 1 0; attack ann pig; recruit bob pig");
    game.tick(5 * SECOND);
    assert_eq!(game.health("ann"), 150.0);
}

#[test]
fn followers_wait_for_a_leader_who_has_left_but_not_for_ever() {
    let mut game = Game::of(content("followers.wait_seconds = 20", ""), "meadow");
    game.run("join ann; join bob; spawn pig pigman 2 0; recruit ann pig; leave ann");
    let pig = game.id("pig");
    game.tick(19 * SECOND);
    assert_eq!((game.at("pig"), game.refusal("recruit bob pig")), ([2.0, 0.0], Refusal::Taken));
    game.run("join ann; teleport ann 15 0");
    game.tick(21 * SECOND);
    assert!(game.distance("ann", "pig") <= 3.0);
    game.run("leave ann");
    game.tick(21 * SECOND);
    assert_eq!(game.end_of(pig), Some((60 * SECOND, RemovalCause::Vanished)));
}

#[test]
fn the_followers_of_a_removed_player_are_free() {
    let game = Game::still("spawn ann wilson 0 0; spawn pig pigman 1 0; follow pig ann; remove ann");
    assert_eq!(followers::leader(game.get("pig")), None);
}
