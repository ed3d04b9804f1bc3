//! Going back to an earlier world.

mod support;

use coldflame_sim::Command;
use coldflame_sim::vanishing;
use support::{Game, SECOND, reload, saved};

fn back_to(game: &Game) -> Command {
    Command::Rollback { snapshot: saved(&game.world).into() }
}

#[test]
fn time_goes_back_but_ticks_and_ids_do_not() {
    let mut game = Game::living("join ann; teleport ann 300 0; spawn boat pirate_boat 0 0");
    game.tick(4 * SECOND);
    let past = back_to(&game);
    game.tick(10 * SECOND);
    let newest = game.run("join bob").entity.unwrap();
    assert!(!game.has("boat"));

    game.world.apply(&past).unwrap();
    assert_eq!((game.world.tick(), game.world.time()), (14 * SECOND, 4 * SECOND));
    assert_eq!((game.has("bob"), vanishing::countdown(&game.world, game.get("boat"))), (false, Some(6 * SECOND)));
    assert_eq!(game.within(7, |game| !game.has("boat")), 6 * SECOND + 1);
    assert_eq!(game.history.iter().filter(|changes| changes.rewound).count(), 1);
    assert!(game.run("join bob").entity.unwrap() > newest);
}

#[test]
fn a_rollback_can_be_undone() {
    let mut game = Game::living("join ann");
    let past = back_to(&game);
    game.run("walk ann 0");
    game.tick(SECOND);
    let (future, hash) = (back_to(&game), game.world.hash());
    game.world.apply(&past).unwrap();
    assert_eq!(game.at("ann"), [0.0, 0.0]);
    game.world.apply(&future).unwrap();
    assert_eq!(game.world.hash(), hash);
}

#[test]
fn content_a_pause_and_what_was_just_said_outlast_a_rollback() {
    let mut game = Game::living("");
    let past = back_to(&game);
    game.world.apply(&reload("", "prefabs.lamp = {}")).unwrap();
    game.run("pause; announce going back");
    game.world.apply(&past).unwrap();
    game.run("spawn _ lamp 0 0");
    assert!(game.world.is_paused());
    assert_eq!(game.world.advance().notices[0].text, "going back");
}

#[test]
fn only_the_worlds_own_past_will_do() {
    let mut game = Game::living("join ann; tag ann red on");
    let other = back_to(&Game::living("join ann; tag ann blue on"));
    assert!(game.failure(&other).to_string().contains("not from this world's past"));
    let junk = Command::Rollback { snapshot: b"\x01junk"[..].into() };
    assert!(game.failure(&junk).to_string().contains("damaged"));
}

#[test]
fn a_skip_only_raises_the_tick_and_the_ids() {
    let mut game = Game::living("");
    game.world.apply(&Command::Skip { tick: 1 << 33, last_id: 70 }).unwrap();
    game.world.apply(&Command::Skip { tick: 5, last_id: 5 }).unwrap();
    assert_eq!((game.world.tick(), game.world.time(), game.run("join ann").entity.unwrap().0), (1 << 33, 0, 71));
}
