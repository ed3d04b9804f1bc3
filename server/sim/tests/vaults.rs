//! The vault puzzle.

mod support;

use coldflame_protocol::{EntityId, TorchMode, component};
use coldflame_sim::{Callbacks, Content, World, torches};
use proptest::prelude::*;
use support::{Game, SECOND, seeded};

fn vault(seed: u64) -> Game {
    let world = World::new(Content::built_in(), Callbacks::default(), "empty", seed).unwrap();
    Game::from(world).after("spawn ann wilson 0 0; spawn vault vault 0 0")
}

/// Row by row.
fn torches(game: &Game) -> Vec<(EntityId, component::Torch)> {
    game.world.entities().filter_map(|entity| Some((entity.id(), torches::state(entity)?))).collect()
}

fn switches(game: &Game) -> u16 {
    torches(game).iter().zip(0..).map(|((_, torch), place)| u16::from(torch.on) << place).sum()
}

/// Goes to the torch and tries it.
fn try_torch(game: &mut Game, place: usize) -> bool {
    let id = torches(game)[place].0;
    let [x, z] = game.at(&id.to_string());
    game.run(&format!("teleport ann {x} {z}"));
    game.world.apply(&format!("use ann {id}").parse().unwrap()).is_ok()
}

/// The switches that using each torch should flip.
fn moves(game: &Game) -> Vec<u16> {
    const CROSSES: [u16; 9] = [0o013, 0o027, 0o046, 0o131, 0o272, 0o464, 0o310, 0o720, 0o640];
    let torches = torches(game);
    let stuck = torches.iter().position(|(_, torch)| torch.mode == TorchMode::StuckOn).unwrap();
    let flips = |(cross, (_, torch)): (u16, (_, component::Torch))| {
        if torch.mode == TorchMode::Normal { cross & !(1 << stuck) } else { 0 }
    };
    CROSSES.into_iter().zip(torches).map(flips).collect()
}

fn solve(game: &mut Game) {
    let (moves, now) = (moves(game), switches(game));
    let places = |chosen: u16| (0..9).filter(move |place| chosen >> place & 1 == 1);
    let solves = |chosen: &u16| places(*chosen).fold(now, |state, place| state ^ moves[place]) == 0o777;
    for place in places((0..512).find(solves).expect("there is a solution")) {
        game.tick(16);
        assert!(try_torch(game, place));
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_state_that_players_can_reach_can_be_solved(
        seed: u64,
        tries in prop::collection::vec((0..9usize, 0..20u64), 0..25),
    ) {
        let mut game = vault(seed);
        let count = |mode| torches(&game).iter().filter(|(_, torch)| torch.mode == mode).count();
        prop_assert_eq!([TorchMode::Normal, TorchMode::StuckOn, TorchMode::Broken].map(count), [7, 1, 1]);
        prop_assert_ne!(switches(&game), 0o777);
        for (place, pause) in tries {
            let before = switches(&game);
            let flipped = if try_torch(&mut game, place) { moves(&game)[place] } else { 0 };
            game.tick(pause);
            prop_assert_eq!(switches(&game), before ^ flipped);
        }
        solve(&mut game);
        prop_assert_eq!(switches(&game), 0o777);
        prop_assert!(game.has_tag("vault", "solved"));
    }
}

#[test]
fn the_torches_stand_three_by_three_six_units_apart() {
    let game = vault(1);
    let places: Vec<_> = torches(&game).iter().map(|(id, _)| game.at(&id.to_string())).collect();
    assert_eq!(places, [-6.0, 0.0, 6.0].map(|z| [-6.0, 0.0, 6.0].map(|x| [x, z])).concat());
}

#[test]
fn solving_it_restores_those_inside_and_a_minute_later_it_is_set_anew() {
    let mut game = vault(1).after("spawn bob wilson 15 0; spawn cy wilson 15.1 0");
    game.run("sanity ann 10; sanity bob 10; sanity cy 10");
    solve(&mut game);
    assert_eq!(["ann", "bob", "cy"].map(|name| game.sanity(name)), [200.0, 200.0, 10.0]);
    assert_eq!(game.within(61, |game| !game.has_tag("vault", "solved")), 60 * SECOND + 1);
    assert_ne!(switches(&game), 0o777);
    solve(&mut game);
    assert!(game.has_tag("vault", "solved"));
}
