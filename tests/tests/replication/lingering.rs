//! A character with the tag `lingers` stays in the world for a while after its player quits.

use coldflame_host::Input;

use crate::arena::Arena;
use crate::link::Faults;

/// Ann, who was alone, has just quit in a fight.
fn scene() -> Arena {
    let mut arena = Arena::of_preset("empty");
    arena.config.pause_when_empty = true;
    arena.join("ann", "", Faults::default());
    arena.run(2);
    arena.command("tag ann lingers on");
    arena.run(2);
    arena.leave(0);
    arena.run(30);
    assert!(arena.world().account("ann").is_some() && !arena.world().is_paused());
    arena
}

#[test]
fn it_leaves_once_the_tag_has_gone() {
    let mut arena = scene();
    arena.command("tag ann lingers off");
    arena.run(2);
    assert!(arena.world().account("ann").is_none() && arena.world().is_paused());
}

#[test]
fn it_leaves_after_ten_seconds_whatever_the_game_asks() {
    let mut arena = scene();
    arena.run(260);
    assert!(arena.world().account("ann").is_some());
    arena.run(20);
    assert_eq!(arena.world().account("ann"), None);
}

#[test]
fn a_player_who_comes_back_takes_it_over_and_stays() {
    let mut arena = scene();
    arena.join("ann", "", Faults::default());
    arena.run(400);
    assert_eq!((arena.closed.len(), arena.host.sessions().count()), (0, 1));
}

#[test]
fn it_leaves_when_the_server_stops() {
    let mut arena = scene();
    arena.host.step(std::time::Duration::from_secs(60), [Input::Stop]);
    assert_eq!(arena.world().account("ann"), None);
}
