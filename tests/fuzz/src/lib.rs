//! What the targets share.

use coldflame_sim::{Callbacks, Content, World};

/// Lines that leave a little of every mechanic under way.
pub const PLAY: &[&str] = &[
    "join ann wolfgang",
    "join bob",
    "spawn torch vault_torch 1 0",
    "spawn pig pigman 2 2",
    "spawn hound hound 9 9",
    "spawn prey pigman 3 0",
    "spawn boat pirate_boat 20 0",
    "source add pigs pigman 60",
    "vanish boat on",
    "use ann torch",
    "follow pig ann",
    "coach ann on",
    "walk ann 45",
    "kill prey",
    "chat ann hello",
    "leave bob",
];

/// The files that follow a map in an input of the target `map`.
pub const MAP_FILES: [&str; 3] = ["tiles.tsx", "crate.tx", "tiles.svg"];

/// A small world in the middle of [`PLAY`].
pub fn busy_world() -> World {
    let mut world = World::new(Content::built_in(), Callbacks::default(), "empty", 1).expect("it is built in");
    for line in PLAY {
        world.apply(&world.parse(line).expect(line)).expect(line);
    }
    world.advance();
    world
}

/// Whatever was accepted has to be fit to run, show, save and load again.
pub fn exercise(mut world: World) {
    for _ in 0..12 {
        world.advance();
    }
    for entity in world.entities() {
        world.details(entity);
    }
    let loaded = World::load(&world.snapshot().encode(), Callbacks::default()).expect("what was saved loads");
    assert_eq!(loaded.hash(), world.hash());
}

/// A message for a person must be fit for a terminal.
pub fn assert_plain(message: impl ToString) {
    let message = message.to_string();
    assert!(message.chars().all(coldflame_sim::text::is_plain), "{message:?}");
}
