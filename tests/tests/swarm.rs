//! The swarm against the real server.

use coldflame_protocol::component::Buff;
use coldflame_tests::{Finished, Process, Setup, Signal, eventually, run};
use serde_json::Value;

fn report(swarm: &Finished) -> Value {
    swarm.stdout.lines().last().unwrap_or_else(|| panic!("{swarm:?}")).parse().unwrap()
}

#[test]
fn thirty_two_bots_bring_the_mechanics_about_in_the_default_world_with_no_divergence() {
    let server = Setup::default_world().start();
    let mut onlooker = server.join("onlooker");
    let mut swarm = Process::start(&mut server.stub("swarm --clients 32 --for 3m --json"));
    let is_buffed = |entity: &coldflame_protocol::Entity| entity.components.get::<Buff>().is_some();
    onlooker.wait_until("a buffed follower", |onlooker| onlooker.replica().entities().any(is_buffed));
    eventually("a corpse", || (server.status()["corpses"] != 0).then_some(()));
    // What the onlooker is told, the bots have been told too.
    let tick = server.status()["tick"].as_u64().unwrap();
    onlooker.wait_for_tick(tick + 30);

    swarm.signal(Signal::TERM);
    let swarm = swarm.finish();
    let report = report(&swarm);
    assert_eq!([&report["joined"], &report["dropped"], &report["divergences"]], [32, 0, 0], "{report}");
    assert!(report["checksums_verified"].as_u64() >= Some(32), "{report}");
    for thing in ["coaching", "buffed_followers", "lit_torches", "corpses"] {
        assert!(report["saw"][thing].as_u64() > Some(0), "no {thing} in {report}");
    }
    swarm.success();
}

#[test]
fn a_hundred_clients_end_with_checksums_verified_and_the_promised_figures() {
    let server = Setup::default_world().set("world.preset", "village").set("server.max_players", 100).start();
    let swarm = run(&mut server.stub("swarm --clients 100 --for 10s --json"), "");
    let report = report(&swarm);
    assert_eq!([&report["joined"], &report["dropped"], &report["divergences"]], [100, 0, 0], "{report}");
    for figure in ["checksums_verified", "down_bytes_per_client_s", "frame_delay_ms/p99", "action_ms/p50"] {
        assert!(report.pointer(&format!("/{figure}")).and_then(Value::as_f64) > Some(0.0), "no {figure} in {report}");
    }
    swarm.success();
    eventually("the bots to be gone", || (server.status()["players"] == 0).then_some(()));
}

#[test]
fn a_swarm_fails_if_a_bot_never_joins() {
    let server = Setup::empty_world().set("server.max_players", 2).start();
    let swarm = run(&mut server.stub("swarm --clients 3 --for 3s --json"), "");
    let report = report(&swarm);
    assert!(report["joined"].as_u64() < Some(3) && report["failures"].to_string().contains("never joined"), "{report}");
    assert_eq!(swarm.status.code(), Some(1));
}
