//! A change to a large field sends only itself.

use std::collections::BTreeMap;

use coldflame_protocol::{EntityId, Value};
use coldflame_sim::door::{Action, Component, Failure, Game, Mechanic};
use coldflame_sim::{Callbacks, Content, World};

use crate::arena::Arena;
use crate::link::Faults;
use crate::mechanic::order;

/// Ann's client reads splices, Bob's whole lists and Cat's patches. The world and a post each get a board.
fn with_boards(names: i32) -> (Arena, [EntityId; 2]) {
    let scores = BTreeMap::from_iter((0..names).map(|number| (format!("name{number:04}"), Value::from(number % 100))));
    let boards = Mechanic::new("boards")
        .component(Component::new("board").public("scores", scores))
        .action(Action::new("score"), |game, _| score(game, EntityId::WORLD))
        .action(Action::new("carve"), |game, _| {
            let post = game.world().find(&"post".into()).unwrap().id();
            score(game, post)
        });
    let callbacks = Callbacks::default().with_mechanic(boards);
    let mut arena = Arena::new(World::new(Content::built_in(), callbacks, "empty", 1).unwrap());
    let post = arena.spawn("spawn post post 3 3");
    for name in ["ann", "bob", "cat"] {
        arena.join(name, "", Faults::default());
    }
    arena.catch_up();
    arena.act(0, order("score", None));
    arena.act(0, order("carve", None));
    arena.catch_up();
    (arena, [EntityId::WORLD, post])
}

fn score(game: &mut Game<'_>, id: EntityId) -> Result<(), Failure> {
    game.add(id, "board")?;
    let Value::Map(scores) = game.get(id, "board", "scores")? else { unreachable!() };
    let mut scores = BTreeMap::clone(scores);
    scores.insert("name0300".into(), (scores["name0300"].as_number().unwrap() + 1.0).into());
    game.set(id, "board", "scores", scores)
}

#[test]
fn one_score_of_600_takes_a_few_bytes_and_older_clients_still_get_it() {
    let (mut arena, boards) = with_boards(600);
    for (action, board) in ["score", "carve"].into_iter().zip(boards) {
        arena.clients.iter_mut().for_each(|client| client.frame_bytes = 0);
        arena.act(1, order(action, None));
        arena.catch_up();
        let [spliced, whole, patched] = [0, 1, 2].map(|index| arena.clients[index].frame_bytes);
        println!("{action}: {spliced} bytes as a splice, {patched} as a patch and {whole} as a whole list");
        assert!(spliced <= 16 && patched > 6600 && whole > 6600);
        let Value::Map(scores) = &arena.clients[0].replica.component(board, "board").unwrap()["scores"] else {
            panic!()
        };
        assert_eq!((scores.len(), &scores["name0300"]), (600, &2.into()));
    }

    // One who comes in the tick of a change gets the board as it is after it.
    arena.join("dan", "", Faults::default());
    arena.act(0, order("score", None));
    arena.run(61);
    for client in &arena.clients {
        assert!(client.replica.checksums_verified() > 2 && client.replica.epoch() == 1);
    }
}

#[test]
fn a_thin_link_keeps_a_large_board_that_changes_in_every_tick() {
    let (mut arena, [_, post]) = with_boards(600);
    // Until the cost of putting the board up is forgotten.
    arena.run(30);
    arena.config.bytes_per_client = 6000;
    for _ in 0..60 {
        arena.act(0, order("carve", None));
        arena.tick();
        assert!(arena.clients[0].replica.entity(post).is_some());
    }
    assert!(arena.clients[2].replica.entity(post).is_none(), "patches of it are too much for this link");
}
