//! Notices and answers, which a fresh view does not make up for.

use coldflame_host::Input;
use coldflame_protocol::{Action, CloseReason, NoticeKind, Refusal};
use coldflame_sim::torches;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::arena::Arena;
use crate::link::Faults;

/// Ann has today's client, and Bob one that offers no features.
fn scene(faults: Faults) -> Arena {
    let mut arena = Arena::of_preset("empty");
    arena.has_oracle = false;
    arena.join("ann", "", faults);
    arena.join("bob", "", faults);
    arena.catch_up();
    arena
}

fn resync(arena: &mut Arena, client: usize) {
    let client = &arena.clients[client];
    arena.input(Input::Resync { session: client.session, epoch: client.replica.epoch() });
}

#[test]
fn every_line_arrives_once_and_in_order_however_views_start_afresh() {
    for seed in 0..4 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut arena = scene(Faults { loss: 0.05, delay_ticks: 2, bytes_per_second: 32_000, ..Faults::default() });
        for index in 0..300 {
            arena.command(&format!("spawn _ jitterer {} {}", index % 40, index / 40));
        }
        arena.tick();
        let (past, mut said) = (arena.world().snapshot().encode(), Vec::new());
        for tick in 0..600 {
            match random.random_range(0..60) {
                0 => arena.roll_back(&past),
                1 | 2 => resync(&mut arena, random.random_range(0..2)),
                3 => arena.clients[random.random_range(0..2)].link.stream_blocked ^= true,
                _ => {}
            }
            let text = format!("{tick:0200}");
            if tick % 2 == 0 {
                arena.command(&format!("announce {text}"));
            } else {
                arena.input(Input::Relay { kind: NoticeKind::Chat, from: "cy".into(), text: text.clone() });
            }
            said.push(text);
            arena.tick();
        }
        arena.clients.iter_mut().for_each(|client| client.link.stream_blocked = false);
        arena.catch_up();
        assert_eq!(arena.closed, []);
        for client in &arena.clients {
            assert!(client.replica.epoch() > 3);
            assert!(client.heard == said, "seed {seed}: {} heard {} lines", client.name, client.heard.len());
        }
    }
}

#[test]
fn a_line_in_the_tick_of_a_rollback_arrives() {
    let mut arena = scene(Faults::default());
    let past = arena.world().snapshot().encode();
    arena.command("announce before");
    arena.roll_back(&past);
    arena.command("announce after");
    arena.catch_up();
    assert_eq!(arena.clients[0].heard, ["before", "after"]);
}

#[test]
fn a_client_that_falls_far_behind_misses_no_line_until_it_is_dropped() {
    for (ticks, is_dropped) in [(100, false), (600, true)] {
        let mut arena = scene(Faults::default());
        arena.clients[0].link.stream_blocked = true;
        for _ in 0..ticks {
            (0..15).for_each(|_| arena.command(&format!("announce {}", "a".repeat(200))));
            arena.tick();
        }
        arena.clients[0].link.stream_blocked = false;
        arena.catch_up();
        assert_eq!(arena.closed.contains(&("ann".into(), CloseReason::TooSlow)), is_dropped);
        assert!(arena.clients.iter().all(|client| client.heard.len() == 15 * ticks));
        assert!(is_dropped || arena.clients[0].replica.epoch() > 1);
    }
}

#[test]
fn an_answer_outlasts_a_fresh_view_and_stale_means_not_done() {
    let mut arena = scene(Faults::default());
    let torch = arena.spawn("spawn _ vault_torch 1 0");
    let is_on = |arena: &Arena| torches::state(arena.world().entity(torch).unwrap()).unwrap().on;
    // The answer is still in the host when the view starts afresh.
    arena.clients[0].link.write_every_ticks = u64::MAX;
    arena.run(8);
    let done = arena.act(0, Action::Use(torch));
    arena.run(20);
    resync(&mut arena, 0);
    arena.tick();
    arena.clients[0].link.write_every_ticks = 1;
    assert_eq!((arena.answer(0, done), is_on(&arena)), (Ok(None), true));

    resync(&mut arena, 0);
    let late = arena.act(0, Action::Use(torch));
    assert_eq!((arena.answer(0, late), is_on(&arena)), (Err(Refusal::Stale), true));

    resync(&mut arena, 0);
    let line = arena.act(0, Action::Chat("chat needs no view".into()));
    assert_eq!(arena.answer(0, line), Ok(None));
    assert_eq!(arena.clients[1].heard, ["chat needs no view"]);
}
