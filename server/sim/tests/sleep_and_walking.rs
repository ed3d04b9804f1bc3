//! Views, sleep, and walking.

mod support;

use coldflame_protocol::{Heading, Position};
use coldflame_sim::Cell;
use coldflame_sim::torches;
use proptest::prelude::*;
use support::{Game, SECOND, seeded};

fn check_view(game: &Game) {
    let (centre, view) = (game.get("ann").position(), game.get("ann").view().unwrap());
    let point = |heading, distance| {
        let (x, z) = Heading(heading).step(distance);
        centre.offset(x, z, u32::MAX)
    };
    for heading in 0..=u8::MAX {
        for distance in [0, 30_000, 63_995] {
            assert!(
                view.contains(Cell::of(coldflame_sim::ZoneId::MAIN.at(point(heading, distance)))),
                "{centre:?} misses {heading} at {distance}"
            );
        }
        for distance in [96_005, 110_000, 400_000] {
            assert!(
                !view.contains(Cell::of(coldflame_sim::ZoneId::MAIN.at(point(heading, distance)))),
                "{centre:?} sees {heading} at {distance}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_view_holds_all_within_64_units_and_nothing_beyond_96(
        start in prop::sample::select(&[0.0, -999_900.0, 999_900.0][..]),
        legs in prop::collection::vec((0..360u32, 1..60u64, prop::option::of((-60.0..60.0, -60.0..60.0))), 1..8),
    ) {
        let mut game = Game::still(&format!("spawn ann wilson {start} {start}"));
        for (degrees, ticks, jump) in legs {
            if let Some((x, z)) = jump {
                game.run(&format!("teleport ann {} {}", start + x, start + z));
                check_view(&game);
            }
            game.run(&format!("walk ann {degrees}"));
            for _ in 0..ticks {
                game.tick(1);
                check_view(&game);
            }
        }
    }

    #[test]
    fn pacing_ten_units_back_and_forth_makes_nothing_flap(x in -50.0..50.0, z in -50.0..50.0, degrees in 0..180u32) {
        let mut game = Game::still(&format!("spawn ann wilson {x} {z}"));
        for leg in 0..6 {
            game.run(&format!("walk ann {}", degrees + leg % 2 * 180));
            for _ in 0..50 {
                let before = *game.get("ann").view().unwrap();
                game.tick(1);
                prop_assert_eq!(before.without(game.get("ann").view().unwrap()).cells().count(), 0);
            }
        }
    }
}

#[test]
fn what_walks_out_of_every_view_falls_asleep() {
    let mut game = Game::still("spawn ann wilson 0 0; random 0; spawn walker walker 60 0");
    game.within(10, |game| game.get("walker").is_asleep());
    assert!((64.0..=96.0).contains(&game.distance("ann", "walker")));
}

#[test]
fn a_tick_in_which_nobody_is_near_touches_nothing() {
    let mut game = Game::of(coldflame_sim::Content::built_in(), "default");
    game.tick(20 * SECOND);
    assert_eq!(game.world.asleep_count(), game.world.entity_count());
    assert!(game.history.iter().all(|changes| changes.touched.is_empty() && changes.events.is_empty()));
}

#[test]
fn a_player_walks_six_units_a_second_until_told_to_stop() {
    let mut game = Game::living("join ann; walk ann 90");
    game.tick(SECOND);
    game.run("stop ann");
    game.tick(SECOND);
    assert_eq!(game.at("ann"), [0.0, 6.0]);
}

#[test]
fn nobody_gets_past_the_edge() {
    let mut game = Game::living("join ann; teleport ann 510 -510; walk ann -45");
    game.tick(SECOND);
    assert_eq!(game.at("ann"), [512.0, -512.0]);
    assert!(game.error("teleport ann 513 0").contains("beyond the world's edge, which is at ±512"));
}

#[test]
fn walkers_go_round_obstacles_wherever_those_have_been_put() {
    let mut game = Game::living("join ann; spawn rock rock 100 100; teleport rock 12.5 0.1; walk ann 0");
    for _ in 0..4 * SECOND {
        game.tick(1);
        assert!(game.distance("ann", "rock") >= 1.499);
    }
    assert!(game.at("ann")[0] > 15.0);
    game.run("remove rock; teleport ann 0 0");
    game.tick(4 * SECOND);
    assert_eq!(game.get("ann").position(), Position::from_units(24, 0));
}

#[test]
fn in_a_pause_ticks_go_on_and_time_does_not() {
    let mut game = Game::living("join ann; spawn t vault_torch 0 2; use ann t; walk ann 0; pause");
    game.tick(SECOND);
    assert_eq!((game.world.tick(), game.world.time(), game.at("ann")), (SECOND, 0, [0.0, 0.0]));
    assert_eq!(game.refusal("use ann t"), coldflame_protocol::Refusal::Paused);
    game.run("resume");
    assert_eq!(game.within(1, |game| torches::state(game.get("t")).unwrap().flame > 0), 7);
    assert_eq!(game.world.clock().time(game.world.tick()), 7);
}
