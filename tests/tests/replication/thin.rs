//! Links that carry less than the scene needs.

use coldflame_protocol::{Action, Change, Position, UNIT};

use crate::arena::Arena;
use crate::link::Faults;

const SECOND: u64 = 30;

fn thin(kilobits: u64) -> Faults {
    Faults { delay_ticks: 1, bytes_per_second: kilobits * 125, ..Faults::default() }
}

/// Two clients, one of today and one of the release, amid so many jitterers and a few rocks.
fn scene(jitterers: i32, faults: Faults) -> Arena {
    let mut arena = Arena::of_preset("empty");
    for index in 0..jitterers {
        arena.command(&format!("spawn _ jitterer {} {}", index * 37 % 111 - 55, index * 53 % 109 - 54));
    }
    (0..10).for_each(|index| arena.command(&format!("spawn _ rock 60 {}", index * 2)));
    arena.join("ann", "", faults);
    arena.join("bob", "", faults);
    arena
}

fn count(arena: &Arena, client: usize, prefab: &str) -> usize {
    let replica = &arena.clients[client].replica;
    replica.entities().filter(|entity| replica.prefab_name(entity.prefab) == prefab).count()
}

#[test]
fn what_is_near_comes_on_time_and_no_notice_is_lost() {
    for (jitterers, kilobits) in [(600, 128), (200, 64)] {
        let mut arena = scene(jitterers, thin(kilobits));
        let (mut heard, mut ages, mut near_missing) = ([0; 2], Vec::new(), 0);
        for tick in 0..25 * SECOND {
            if tick % 10 == 5 && tick < 24 * SECOND {
                arena.command("announce hear ye");
            }
            arena.tick();
            for (client, heard) in arena.clients.iter().zip(&mut heard) {
                *heard += client.changes.iter().filter(|change| matches!(change, Change::Notice { .. })).count();
                if tick >= 10 * SECOND {
                    ages.push(arena.world().tick() - client.replica.tick());
                    let centre =
                        client.replica.player().map_or(Position::default(), |own| client.replica.position(own));
                    let near = arena.world().entities().filter(|it| it.position().is_within(16 * UNIT as u32, centre));
                    near_missing += near.filter(|it| client.replica.entity(it.id()).is_none()).count();
                }
            }
        }
        ages.sort_unstable();
        assert!(ages[ages.len() * 95 / 100] <= 7, "{jitterers}: a view was {} ticks old", ages[ages.len() * 95 / 100]);
        assert_eq!((heard, near_missing), ([72; 2], 0), "{jitterers}");
        assert!(arena.clients.iter().all(|client| client.replica.epoch() == 1));
        assert!(arena.clients[1].replica.horizon().is_some() && count(&arena, 1, "jitterer") < jitterers as usize);
        assert_eq!(count(&arena, 1, "rock"), 10, "what is still costs nothing, however far it is");
    }
}

#[test]
fn a_view_is_whole_again_once_its_link_has_widened() {
    let mut arena = scene(300, thin(64));
    arena.run(8 * SECOND);
    assert_eq!(arena.host.reduced_count(), 2);
    arena.clients.iter_mut().for_each(|client| client.link.faults.bytes_per_second = 1 << 20);
    arena.run(20 * SECOND);
    assert_eq!(arena.host.reduced_count(), 0);
    assert!(arena.clients.iter().all(|client| client.replica.horizon().is_none()));
}

#[test]
fn the_operators_cap_holds_from_the_first_frame_on() {
    let mut arena = scene(600, Faults::default());
    arena.config.bytes_per_client = 10_000;
    for second in 1..=8 {
        arena.run(SECOND);
        for client in &arena.clients {
            // Headers take 1,800 bytes a second, and a first frame can borrow.
            let allowed = 8200 * second + 2000;
            assert!((allowed / 2..=allowed).contains(&client.link.bytes_taken), "{}", client.link.bytes_taken);
        }
    }
}

#[test]
fn repeats_do_not_swamp_a_lossy_link_that_carries_the_scene() {
    let mut arena = scene(30, Faults { loss: 0.02, ..thin(64) });
    arena.run(5 * SECOND);
    let mut waits = Vec::from_iter((0..100).map(|_| {
        let (number, asked) = (arena.act(1, Action::Stop), arena.world().tick());
        arena.answer(1, number).unwrap();
        arena.world().tick() - asked
    }));
    waits.sort_unstable();
    assert!(waits[94] <= 9, "{waits:?}");
}

#[test]
fn a_client_that_stops_reading_for_a_while_misses_no_notice_and_is_sent_no_old_news() {
    let mut arena = scene(600, Faults::default());
    arena.run(SECOND);
    arena.clients[0].link.stream_blocked = true;
    for _ in 0..20 {
        arena.command("announce hear ye");
        arena.run(SECOND);
    }
    assert!(arena.host.backlog_bytes(arena.clients[0].session) < 48 * 1024);
    arena.clients[0].link.stream_blocked = false;
    let heard = (0..SECOND).flat_map(|_| {
        arena.tick();
        arena.clients[0].changes.clone()
    });
    assert_eq!(heard.filter(|change| matches!(change, Change::Notice { .. })).count(), 20);
    assert_eq!((arena.clients[0].replica.epoch(), arena.clients[0].replica.horizon()), (1, None));
}
