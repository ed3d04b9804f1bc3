//! The day, and what wears sanity down.

mod support;

use coldflame_protocol::component::Phase;
use coldflame_sim::day;
use support::{Game, SECOND, content};

#[test]
fn a_day_costs_ten_at_dusk_and_then_fifty_in_the_dark_or_five_in_a_torchs_light() {
    let mut game = Game::living("join ann; join bob; teleport bob 4.1 0; spawn t vault_torch 1 0; torch t on");
    game.tick(1);
    let mut after = |seconds| {
        game.tick(seconds * SECOND);
        (game.world.clock().phase(game.world.tick()), game.sanity("ann").round(), game.sanity("bob").round())
    };
    assert_eq!(after(299), (Phase::Day, 200.0, 200.0));
    assert_eq!(after(120), (Phase::Dusk, 190.0, 190.0));
    assert_eq!(after(60), (Phase::Night, 185.0, 140.0));
    assert_eq!(after(100), (Phase::Day, 185.0, 140.0));
}

#[test]
fn a_corpse_costs_forty_a_minute_beside_it_and_less_farther_off() {
    let mut game = Game::living("spawn _ houndcorpse 0 0; spawn _ houndcorpse 0 0");
    game.run("spawn ann wilson 1 0; spawn bob wilson 4.5 0; spawn cy wilson 8 0");
    game.tick(60 * SECOND + 1);
    assert_eq!(["ann", "bob", "cy"].map(|name| game.sanity(name)), [160.0, 180.0, 200.0]);
}

#[test]
fn sanity_stays_between_nothing_and_the_most() {
    let mut game = Game::living("spawn _ houndcorpse 0 0; join ann; sanity ann 1");
    game.tick(5 * SECOND);
    assert_eq!(game.sanity("ann"), 0.0);
    assert_eq!(game.error("sanity ann 201"), "sanity goes from 0 to 200");
}

#[test]
fn a_part_of_the_day_that_has_no_length_never_comes() {
    let rules = "day = { daylight_seconds = 1, dusk_seconds = 0, night_seconds = 0 }";
    let clock = Game::of(content(rules, ""), "meadow").world.clock();
    assert!((0..100).all(|tick| clock.phase(tick) == Phase::Day));
}

#[test]
fn a_still_world_has_no_night_and_no_fear_of_corpses() {
    let mut game = Game::still("spawn _ houndcorpse 0 0; join ann");
    game.tick(480 * SECOND);
    assert_eq!(game.sanity("ann"), 200.0);
}

#[test]
fn the_time_of_day_moves_on_at_any_age_of_the_world_and_no_timer_with_it() {
    use coldflame_protocol::component::Phase::{Day, Dusk, Night};

    let rules = "[day]\ndaylight_seconds = 3\ndusk_seconds = 2\nnight_seconds = 1";
    let whole_day = [vec![Day; 90], vec![Dusk; 60], vec![Night; 30]].concat();
    for age in [0, 1, 100, 179, 180, 500] {
        for (line, start) in [("time day", 0), ("time dusk", 90), ("time night", 150)] {
            let mut game = Game::of(support::content(rules, ""), "meadow");
            game.tick(age);
            let day = day::number(&game.world);
            game.run(line);
            assert!(game.world.time() == age && day::number(&game.world) >= day);
            for expected in whole_day.iter().cycle().skip(start).take(400) {
                assert_eq!(game.world.clock().phase(game.world.tick()), *expected, "`{line}` at {age}");
                game.tick(1);
            }
        }
    }
    assert_eq!(Game::still("").error("time night"), "it is always day in this world");
}
