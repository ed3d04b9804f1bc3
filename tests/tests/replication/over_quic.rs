//! What only a real connection can show.

use coldflame_protocol::{Action, Change, Heading};
use coldflame_stub::Impairment;
use coldflame_tests::{Player, Server, Setup, eventually};

fn crowd_at(server: &Server, x: i32, count: i32) {
    server.ctl_lines(
        &(0..count).map(|index| format!("spawn _ pigman {} {}\n", x + index % 40, index / 40 % 40)).collect::<String>(),
    );
}

/// Waits for a checksum from after now, and checks that nothing has gone wrong on the way.
fn assert_in_step(player: &mut Player, server: &Server) {
    player.wait_for_tick(server.status()["tick"].as_u64().unwrap() + 31);
    let stats = player.client.stats();
    assert_eq!((stats.divergences, stats.reconnects), (0, 0));
    assert!(stats.checksums_verified > 1);
}

#[test]
fn a_client_whose_address_changes_keeps_its_session() {
    let server = Setup::empty_world().start();
    let mut ann = server.join("ann");
    let address = || server.ctl_json("players")[0]["address"].clone();
    let before = address();
    ann.client.rebind().unwrap();
    assert_eq!(ann.act(Action::Chat("still here".into())), Ok(None));
    assert_in_step(&mut ann, &server);
    assert_ne!(address(), before);
    assert_eq!(ann.replica().epoch(), 1);
}

#[test]
fn an_outage_of_five_seconds_is_survived() {
    let server = Setup::empty_world().start();
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    ann.client.impair(Impairment::outage());
    server.ctl("spawn _ deerclops 1 1");
    bob.wait_for_tick(server.status()["tick"].as_u64().unwrap() + 150);
    while ann.client.poll().unwrap().is_some() {}
    assert_eq!(ann.all("deerclops"), []);
    ann.client.impair(Impairment::default());
    ann.wait_for_prefab("deerclops");
    assert_in_step(&mut ann, &server);
}

#[test]
fn a_walker_whose_link_dies_halts_and_walks_on_when_it_is_back() {
    let server = Setup::empty_world().start();
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    let id = ann.id();
    let is_walking = |bob: &Player| {
        bob.replica().entity(id).is_some_and(|ann| ann.motion.at(bob.replica().tick()).heading.is_some())
    };
    assert_eq!(ann.act(Action::Walk(Heading(0))), Ok(None));
    ann.client.impair(Impairment::outage());
    bob.wait_until("ann to walk", is_walking);
    bob.wait_until("ann to halt", |bob| !is_walking(bob));
    assert_eq!(bob.all("wilson").len(), 2, "she is still connected");
    ann.client.impair(Impairment::default());
    bob.wait_until("ann to walk on", is_walking);
}

#[test]
fn large_views_arrive_whole_over_a_lossy_link() {
    let server = Setup::empty_world().start();
    crowd_at(&server, 0, 2000);
    crowd_at(&server, 1000, 3000);
    let mut ann = Player::join(server.options("ann").impairment(Impairment::default().loss(0.05).reorder(0.05)));
    assert_eq!(ann.all("pigman").len(), 2000);
    server.ctl("teleport ann 1000 0");
    ann.wait_until("the other crowd", |ann| ann.all("pigman").len() == 3000);
    assert_in_step(&mut ann, &server);
}

#[test]
fn a_client_that_stops_reading_holds_up_nobody_and_catches_up() {
    let server = Setup::empty_world().start();
    crowd_at(&server, 1000, 3000);
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    // Ann reads nothing while she is sent megabytes.
    for _ in 0..40 {
        server.ctl("teleport ann 1000 0");
        server.ctl("teleport ann 2000 0");
        assert_eq!(bob.act(Action::Stop), Ok(None));
    }
    assert_in_step(&mut bob, &server);
    assert_in_step(&mut ann, &server);
    server.ctl("teleport ann 1000 0");
    ann.wait_until("the whole crowd", |ann| ann.all("pigman").len() == 3000);
}

#[test]
fn a_thin_link_gets_a_reduced_view_and_the_operator_sees_that() {
    let server = Setup::empty_world().start();
    server.ctl_lines(&String::from_iter((0..300).map(|index| format!("spawn _ jitterer {} 20\n", index % 100 - 50))));
    let mut ann = Player::join(server.options("ann").impairment(Impairment::default().bandwidth(64_000)));
    server.ctl("announce hear ye");
    ann.wait_until("a reduced view", |ann| ann.replica().horizon().is_some() && ann.all("jitterer").len() < 200);
    assert_in_step(&mut ann, &server);
    assert!(ann.changes.iter().any(|(_, change)| matches!(change, Change::Notice { .. })));
    assert!(server.ctl_json("players")[0]["limited_to"].is_u64() && server.status()["players_limited"] == 1);
    server.process.wait_for_log("too thin");
}

#[test]
fn a_game_that_stops_polling_halts_and_walks_on_when_it_polls_again() {
    let server = Setup::empty_world().start();
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    let id = ann.id();
    let is_walking = |seer: &Player| {
        seer.replica().entity(id).is_some_and(|ann| ann.motion.at(seer.replica().tick()).heading.is_some())
    };
    assert_eq!(ann.act(Action::Walk(Heading(0))), Ok(None));
    bob.wait_until("ann to walk", is_walking);
    let halted_at = bob.wait_until("ann to halt", |bob| !is_walking(bob));
    assert_eq!(bob.all("wilson").len(), 2, "she is still in view");
    ann.wait_until("herself to walk on", |ann| ann.replica().tick() > halted_at && is_walking(ann));
}

#[test]
fn a_thin_link_loses_no_announcement_while_large_views_start_afresh() {
    let server = Setup::empty_world().start();
    crowd_at(&server, 0, 1500);
    let mut ann = Player::join(server.options("ann").impairment(Impairment::default().bandwidth(256_000).loss(0.02)));
    let said = Vec::from_iter((0..60).map(|line| format!("line {line}")));
    let heard = |ann: &Player| {
        Vec::from_iter(ann.changes.iter().filter_map(|(_, change)| match change {
            Change::Notice { text, .. } if text.starts_with("line") => Some(text.clone()),
            _ => None,
        }))
    };
    for (round, lines) in said.chunks(20).enumerate() {
        ann.client.corrupt_replica();
        for line in lines {
            server.ctl(&format!("announce {line}"));
            let tick = server.status()["tick"].as_u64();
            eventually("the next ticks", || (server.status()["tick"].as_u64() > tick).then_some(()));
        }
        ann.wait_until("a fresh view", |ann| ann.replica().epoch() > round as u64 + 1);
    }
    ann.wait_until("the last line", |ann| heard(ann).last() == said.last());
    assert_eq!((heard(&ann), ann.client.stats().reconnects), (said, 0));
}
