//! A server whose tick has died does not go on looking well, and its operator has a way out.

use coldflame_tests::{Server, Setup, eventually};
use serde_json::json;

/// A hook that will run a second after the moment that this also gives.
fn doomed_server(hook: &str) -> (Server, u64) {
    let server = Setup::empty_world().program("faulty-server").set("rules.vanish.seconds", 1).start();
    server.ctl("spawn kept post 0 0");
    let before = server.status()["tick"].as_u64().unwrap();
    server.ctl_lines(&format!("spawn doomed rock 0 0\nvanish doomed on {hook}"));
    (server, before)
}

#[track_caller]
fn assert_panics(server: &mut Server) {
    let finished = server.process.finish();
    let says = |text| finished.stderr.contains(text);
    assert!(
        !finished.status.success() && ["a bug in a hook", "--paused", "--rollback-to"].into_iter().all(says),
        "{finished:?}"
    );
}

/// Runs it past the time of the hook, and gives what `replay --verify` skipped.
#[track_caller]
fn assert_is_well(mut server: Server) -> serde_json::Value {
    let end = server.status()["tick"].as_u64().unwrap() + 45;
    eventually("the hook's time to pass", || (server.status()["tick"].as_u64() > Some(end)).then_some(()));
    assert_eq!(Vec::from_iter(server.entities().iter().map(|entity| entity["label"].clone())), ["kept"]);
    server.terminate().success();
    server.setup.run("replay --verify --json").json()["skipped"].take()
}

#[test]
fn a_panic_comes_back_at_every_start_until_its_cause_is_removed_in_a_pause() {
    let (mut server, _) = doomed_server("panic");
    assert_panics(&mut server);
    let again = coldflame_tests::run(&mut server.setup.command(), "");
    assert!(again.stderr.contains("a bug in a hook"), "{again:?}");

    let server = server.setup.clone().arguments(["--paused"]).start();
    server.process.wait_for_log("the world is paused");
    server.ctl_lines("vanish doomed off\nremove doomed\nresume");
    assert_eq!(assert_is_well(server), json!([]));
}

#[test]
fn a_stopped_world_is_rolled_back_to_before_a_panic() {
    let (mut server, before) = doomed_server("panic");
    assert_panics(&mut server);
    let rolled_back = |moment: &str| server.setup.clone().arguments(["--rollback-to", moment]).try_start();
    rolled_back("1h").unwrap_err().failure(&["--rollback-to", "history goes back only"]);
    assert_eq!(assert_is_well(rolled_back(&before.to_string()).unwrap()), json!([]));
    Setup::empty_world().arguments(["--rollback-to", "1s"]).try_start().unwrap_err().failure(&["there is no world"]);
}

#[test]
fn a_journal_that_panics_only_when_replayed_is_gone_round() {
    let (mut server, before) = doomed_server("fragile");
    eventually("the hook to run", || (server.entities().len() == 1).then_some(()));
    server.ctl("announce this is on disk");
    server.kill();

    let upgraded = server.setup.clone().variable("HAS_A_NEW_BUG", 1);
    let refusal = upgraded.try_start().unwrap_err();
    let says = |text| refusal.stderr.contains(text);
    assert!(refusal.status.code() == Some(1) && says("--rollback-to") && says("--paused"), "{refusal:?}");
    let skipped = assert_is_well(upgraded.arguments(["--rollback-to", &before.to_string()]).start());
    assert!(skipped[0].as_str().unwrap().contains("panics"), "{skipped}");
}

#[test]
fn a_tick_that_hangs_fails_the_health_check_and_does_not_hold_up_a_stop() {
    let (mut server, _) = doomed_server("hang");
    let check = || server.setup.run("health");
    eventually("the check to fail", || Some(check()).filter(|check| !check.status.success())).failure(&["stalled"]);
    server.terminate().failure(&["the tick has stalled", "--paused", "--rollback-to"]);
}
