//! The cases in which replication usually goes wrong, each on its own. The arena checks every frame on the way.

use coldflame_host::Input;
use coldflame_protocol::limits::PART_BYTES_MAX;
use coldflame_protocol::{Action, Change, Heading, Refusal, RemovalCause};
use coldflame_sim::content::{ContentFile, Rules};
use coldflame_sim::{Callbacks, Command, Content, World, torches};

use crate::arena::Arena;
use crate::link::Faults;

const BAD_LINK: Faults =
    Faults { loss: 0.2, repeat: 0.1, delay_ticks: 2, jitter_ticks: 3, stall: 0.01, bytes_per_second: 0 };

fn with_ann(faults: Faults) -> Arena {
    let mut arena = Arena::of_preset("empty");
    arena.join("ann", "", faults);
    arena.catch_up();
    arena
}

fn crowd_at(arena: &mut Arena, x: i32, count: i32) {
    for index in 0..count {
        arena.command(&format!("spawn _ pigman {} {}", x + index % 40, index / 40 % 40));
    }
}

#[test]
fn a_view_keeps_up_with_the_fastest_walker() {
    let mut files = Content::built_in_files();
    files.push(ContentFile::new(
        "dash.toml",
        "prefabs.dart = { player = true, speed = 240 }\nworlds.dash.character = 'dart'",
    ));
    let content = Content::with_mods(&Rules::default(), files, Vec::new()).unwrap();
    let mut arena = Arena::new(World::new(content, Callbacks::default(), "dash", 1).unwrap());
    for x in (20..400).step_by(10) {
        arena.command(&format!("spawn _ rock {x} {}", x % 30));
    }
    arena.join("ann", "", BAD_LINK);
    arena.join("bob", "", Faults::default());
    arena.catch_up();
    arena.act(0, Action::Walk(Heading(1)));
    arena.run(60);
    arena.catch_up();
    let replica = &arena.clients[0].replica;
    assert!(replica.position(replica.player().unwrap()).x > 300_000);
}

#[test]
fn the_last_change_before_a_silence_arrives_though_it_is_lost() {
    let mut arena = with_ann(Faults::default());
    let pig = arena.spawn("spawn pig pigman 1 1");
    arena.catch_up();
    arena.clients[0].link.faults = Faults { loss: 0.97, delay_ticks: 2, ..Faults::default() };
    arena.command("remove pig");
    arena.run(3);
    assert!(arena.clients[0].replica.entity(pig).is_some(), "the removal should have been lost");
    arena.catch_up();
    assert!(arena.clients[0].replica.entity(pig).is_none());
}

#[test]
fn datagrams_carry_a_client_past_a_stream_that_is_held_up() {
    let mut arena = with_ann(Faults { loss: 0.01, ..Faults::default() });
    arena.clients[0].link.stream_blocked = true;
    let pig = arena.spawn("spawn pig pigman 1 1");
    arena.run(3);
    assert!(arena.clients[0].replica.entity(pig).is_some());
}

#[test]
fn entities_that_live_a_moment_or_flit_in_and_out_leave_no_ghost_and_no_double() {
    let mut arena = with_ann(BAD_LINK);
    arena.command("spawn flitter pigman 1 1");
    let (mut entered, mut removed) = (0, 0);
    for round in 0..200 {
        arena.command(&format!("spawn brief{round} hound 2 2"));
        for tick in 0..round % 3 + 1 {
            if tick == round % 3 {
                arena.command(&format!("kill brief{round}"));
            }
            arena.command(["teleport flitter 500 0", "teleport flitter 1 1"][(round + tick) % 2]);
            arena.tick();
            for change in &arena.clients[0].changes {
                entered += u32::from(matches!(change, Change::Entered(_)));
                removed += u32::from(matches!(change, Change::Removed(_, RemovalCause::Died)));
            }
        }
    }
    arena.command("remove flitter");
    arena.catch_up();
    assert_eq!(arena.clients[0].replica.entities().len(), 1);
    assert!(removed > 100 && entered > removed + 100, "{entered} entered and {removed} died");
}

#[test]
fn an_action_on_what_has_just_gone_is_refused_and_touches_nothing_else() {
    let mut arena = with_ann(Faults { delay_ticks: 3, ..Faults::default() });
    let old = arena.spawn("spawn torch vault_torch 1 0");
    arena.catch_up();
    let action = arena.act(0, Action::Use(old));
    arena.command("remove torch");
    let new = arena.spawn("spawn torch vault_torch 1 0");
    assert_eq!(arena.answer(0, action), Err(Refusal::Gone));
    assert!(!torches::state(arena.world().entity(new).unwrap()).unwrap().on);
}

#[test]
fn ticks_frame_numbers_and_ids_pass_16_and_32_bits() {
    for boundary in [1 << 16, 1 << 32] {
        let mut arena = Arena::of_preset("empty");
        arena.input(Input::Command(Command::Skip { tick: boundary - 50, last_id: boundary - 50 }));
        arena.config.first_frame = boundary - 50;
        arena.join("ann", "", BAD_LINK);
        for _ in 0..100 {
            arena.command("spawn _ walker 0 0");
            arena.tick();
        }
        arena.catch_up();
        let client = &arena.clients[0];
        assert!(client.replica.tick() > boundary && client.last_frame_number > boundary);
        assert!(client.replica.entities().last().unwrap().id.0 > boundary);
        assert!(client.replica.checksums_verified() >= 3);
    }
}

#[test]
fn a_first_view_and_a_teleport_far_larger_than_a_part_arrive_whole() {
    let mut arena = Arena::of_preset("empty");
    crowd_at(&mut arena, 0, 6000);
    crowd_at(&mut arena, 1000, 8000);
    arena.join("ann", "", Faults { loss: 0.05, ..Faults::default() });
    arena.catch_up();
    assert_eq!(arena.clients[0].replica.entities().len(), 6001);
    arena.command("teleport ann 1000 0");
    let before = arena.clients[0].link.bytes_taken;
    arena.catch_up();
    assert_eq!((arena.clients[0].replica.entities().len(), arena.clients[0].replica.epoch()), (8001, 1));
    assert!(arena.clients[0].link.bytes_taken - before > 5 * PART_BYTES_MAX as u64);
}

#[test]
fn walking_straight_and_standing_still_cost_only_heartbeats_and_checksums() {
    let mut arena = with_ann(Faults::default());
    arena.command("spawn bob wilson -20 3");
    arena.command("walk bob 0");
    arena.catch_up();
    let before = arena.clients[0].frames;
    for _ in 0..210 {
        arena.tick();
        assert_eq!(arena.clients[0].changes, []);
    }
    assert_eq!(arena.clients[0].frames - before, 35);
}
