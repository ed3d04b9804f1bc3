//! Who gets in, who is sent away, and what becomes of a client that does not keep up.

use coldflame_host::Input;
use coldflame_protocol::CloseReason;

use crate::arena::Arena;
use crate::link::Faults;

/// Ann and Bob, among so many that turn on every tick.
fn scene(jitterers: u32) -> Arena {
    let mut arena = Arena::of_preset("empty");
    ["ann", "bob"].into_iter().for_each(|name| arena.join(name, "", Faults::default()));
    (0..jitterers).for_each(|_| arena.command("spawn _ jitterer 0 0"));
    arena.run(2);
    arena
}

#[test]
fn a_client_that_stops_reading_costs_bounded_memory_delays_nobody_and_gets_a_fresh_view() {
    let mut arena = scene(200);
    arena.clients[0].link.stream_blocked = true;
    for _ in 0..600 {
        // News of entities can be withheld, but this has to wait.
        (0..3).for_each(|_| arena.command(&format!("announce {}", "a".repeat(200))));
        arena.tick();
        assert!(arena.host.backlog_bytes(arena.clients[0].session) < 140 * 1024);
        assert_eq!(arena.clients[1].replica.tick(), arena.world().tick() - 1);
    }
    arena.clients[0].link.stream_blocked = false;
    arena.catch_up();
    assert_eq!((arena.clients[0].replica.epoch(), arena.closed), (2, Vec::new()));
}

#[test]
fn a_client_that_never_reads_is_dropped_half_a_minute_after_its_link_is_full_however_busy_the_scene() {
    for jitterers in [30, 400] {
        let mut arena = scene(jitterers);
        arena.has_oracle = false;
        arena.clients[0].link.stream_blocked = true;
        while arena.clients[0].link.state(1).full_at_bytes.is_none() {
            arena.tick();
        }
        arena.run(901);
        assert_eq!(arena.closed, []);
        arena.tick();
        assert_eq!(arena.closed, [("ann".to_owned(), CloseReason::TooSlow)], "among {jitterers}");
        assert_eq!(arena.world().account("ann"), None);
    }
}

#[test]
fn a_client_that_reads_now_and_then_is_not_dropped() {
    let mut arena = scene(400);
    arena.has_oracle = false;
    for tick in 0..2400 {
        arena.clients[0].link.stream_blocked = tick % 800 != 0;
        arena.tick();
    }
    assert_eq!(arena.closed, []);
}

#[test]
fn a_full_server_refuses_a_newcomer_but_lets_a_player_replace_their_own_connection() {
    let mut arena = scene(0);
    arena.config.max_players = 2;
    let character = arena.world().account("ann");
    ["cy", "ann"].into_iter().for_each(|name| arena.join(name, "", Faults::default()));
    arena.catch_up();
    assert_eq!(arena.closed, [("cy".to_owned(), CloseReason::Full), ("ann".to_owned(), CloseReason::Replaced)]);
    assert_eq!(arena.clients[1].replica.player().map(|player| player.id), character);
}

#[test]
fn a_rollback_brings_in_those_who_are_connected_and_no_others() {
    let mut arena = scene(0);
    let past = arena.world().snapshot().encode();
    arena.leave(1);
    arena.join("cy", "wolfgang", Faults::default());
    arena.catch_up();
    arena.roll_back(&past);
    arena.catch_up();
    let world = arena.world();
    let players: Vec<_> =
        world.accounts().map(|(name, id)| (name, world.prefab_name(world.entity(id).unwrap()))).collect();
    assert_eq!(players, [("ann", "wilson"), ("cy", "wolfgang")]);
    assert!(arena.clients.iter().all(|client| client.replica.epoch() == 2));
}

#[test]
fn a_pause_for_want_of_players_ends_with_a_join_or_a_stop_and_an_operators_does_not() {
    let mut arena = Arena::of_preset("empty");
    arena.config.pause_when_empty = true;
    let mut is_paused_after = |happening: fn(&mut Arena)| {
        happening(&mut arena);
        arena.tick();
        arena.world().is_paused()
    };
    assert!(is_paused_after(|_| {}));
    assert!(!is_paused_after(|arena| arena.join("ann", "", Faults::default())));
    assert!(is_paused_after(|arena| arena.leave(0)));
    assert!(is_paused_after(|arena| arena.command("pause")));
    assert!(is_paused_after(|arena| arena.join("ann", "", Faults::default())));
    assert!(!is_paused_after(|arena| arena.command("resume")));
    assert!(is_paused_after(|arena| arena.leave(0)));
    assert!(!is_paused_after(|arena| arena.input(Input::Stop)));
}
