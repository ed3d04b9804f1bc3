//! Setting out for a linked world from a zone.

use coldflame_sim::{Command, Crossing, TravelRequest, Way, travel};

use crate::{Design, Game};

fn linked(name: &str) -> Game {
    let mut game = Design::new("", "").try_in("yard").unwrap();
    game.0.apply(&Command::Link { world: name.into(), run: 1 }).unwrap();
    game
}

/// Has Ann, who is away, set out for the world `b`.
fn set_out(game: &mut Game) -> Crossing {
    let payload = travel::payload(&game.0, &TravelRequest { name: "ann".into(), to: "b".into(), at: None }).unwrap();
    let (world, name) = ("b".into(), "ann".into());
    let crossing = Crossing { number: 1, run: 1, way: Way::Left, world, name, generation: 1, payload };
    game.0.apply(&Command::Cross { crossing: crossing.clone().into(), again: false }).unwrap();
    crossing
}

fn arrive(game: &mut Game, crossing: &Crossing) -> String {
    let crossing = Crossing { number: 2, way: Way::Came, ..crossing.clone() }.into();
    assert_eq!(game.0.apply(&Command::Cross { crossing, again: false }).unwrap().text, None);
    game.run("join ann");
    game.tick(1);
    game.reopen();
    game.place("ann")
}

#[test]
fn a_traveller_comes_into_the_main_zone_and_one_who_is_sent_back_to_where_it_set_out() {
    for (meanwhile, expected) in [("resume", "cave 7 9"), ("zone remove cave", "main 3 3")] {
        let (mut home, mut other) = (linked("a"), linked("b"));
        other.run("zone create yard cave");
        home.run("zone create yard cave; join ann; teleport ann 7 9 cave; leave ann");
        let crossing = set_out(&mut home);
        home.run(meanwhile);
        assert_eq!(arrive(&mut other, &crossing), "main 3 3");
        assert_eq!(arrive(&mut home, &crossing), expected);
    }
}
