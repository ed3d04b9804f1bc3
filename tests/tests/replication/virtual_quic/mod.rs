//! Real QUIC connections through the server's own switchboard and state machine, in one thread on virtual time.

mod caller;
mod office;
mod stage;

use coldflame_host::{Goodbye, Input};
use coldflame_protocol::message::ClientMessage;
use coldflame_protocol::{Action, CloseReason, Heading};
use rand::Rng;

use self::stage::{Stage, Weather};
use crate::run_seeds;

/// The link of the benchmark's group `bad-link`.
const AWFUL: Weather = Weather { loss: 0.2, repeat: 0.0, reorder: 0.1, delay_ms: 50, jitter_ms: 30 };

fn command(stage: &mut Stage, line: &str) {
    let command = stage.host.world().parse(line).unwrap();
    stage.board.door.0.borrow_mut().inputs.push(Input::Command(command));
}

/// Gives how many packets there were, and how many frames each client applied.
fn play(seed: u64) -> (u64, Vec<u64>) {
    let loss = [0.0, 0.03, 0.1][seed as usize % 3];
    let mut stage = Stage::new(Weather { loss, repeat: 0.05, delay_ms: seed % 7 * 10, ..AWFUL }, seed);
    stage.board.door.0.borrow_mut().is_pressed = seed % 2 == 1;
    ["ann", "bob", "cy"].into_iter().for_each(|name| stage.dial(name));
    (0..20).for_each(|x| command(&mut stage, &format!("spawn _ jitterer {x} 0")));
    stage.run_until("first views", |stage| stage.callers.iter().all(|caller| caller.frames > 0));

    for tick in 0..300 {
        let (index, address) = (stage.random.random_range(0..3), stage.new_address());
        let caller = &mut stage.callers[index];
        match stage.random.random_range(0..100) {
            _ if tick == 150 => caller.address = address,
            0..30 => caller.act(Action::Walk(Heading(stage.random.random()))),
            30..32 => caller.say(&ClientMessage::Resync { epoch: caller.replica.epoch() }),
            _ => {}
        }
        stage.tick();
    }
    let end = stage.host.world().tick();
    stage.run_until("every answer", |stage| {
        stage.callers.iter().all(|caller| caller.last_answered == caller.last_action && caller.replica.tick() >= end)
    });

    // One leaves, one is kicked, and one is never heard of again.
    let frames = stage.callers.iter().map(|caller| caller.frames).collect();
    stage.weather.loss = 0.0;
    stage.callers[0].quic.close(stage.now, 0u8.into(), Default::default());
    let office = stage.board.door.clone();
    for seat in office.0.borrow_mut().seats.values_mut().filter(|seat| seat.name == "bob") {
        seat.dismissal = Some(Goodbye::new(CloseReason::Kicked, "out"));
        stage.board.wake(seat.key);
    }
    stage.callers.pop();
    stage.run_until("an idle server", |stage| stage.board.is_empty() && stage.board.deadline().is_none());
    assert_eq!((stage.callers[1].goodbye, stage.host.sessions().len()), (Some(CloseReason::Kicked), 0));
    (stage.packets, frames)
}

#[test]
fn play_through_loss_retries_fresh_views_and_new_addresses_keeps_every_replica_right() {
    run_seeds(|seed| play(seed).1.iter().sum());
}

#[test]
fn a_seed_gives_the_same_run_again() {
    assert_eq!(play(5), play(5));
}

#[test]
fn a_frame_does_not_wait_for_a_storm_of_handshakes() {
    let mut stage = Stage::new(Weather::default(), 1);
    stage.dial("ann");
    command(&mut stage, "spawn _ jitterer 0 0");
    stage.run_until("frames", |stage| stage.callers[0].frames > 10);
    for _ in 0..100 {
        let mut stranger = stage.caller("stranger");
        stranger.turn(stage.now).iter().for_each(|bytes| stage.arrive(stranger.address, bytes));
    }
    stage.board.turn(stage.now);
    let mut served = Vec::from_iter(stage.board.outlet.0.iter().map(|(to, _)| *to));
    served.dedup();
    assert_eq!((served[0], served.len()), (stage.callers[0].address, 2));
    assert!(stage.board.has_newcomers());
}

/// Without the server's pings, five of these run out of time. A lost TLS handshake is the client's to try again.
#[test]
fn a_join_that_is_past_tls_gets_through_an_awful_link() {
    for seed in 0..700 {
        let mut stage = Stage::new(AWFUL, seed);
        stage.dial("ann");
        stage.run_until("an end", |stage| stage.callers[0].is_welcome || stage.callers[0].quic.is_closed());
        let ann = &stage.callers[0];
        assert!(ann.is_welcome || ann.quic.stats().frame_rx.handshake_done == 0, "seed {seed}");
    }
}
