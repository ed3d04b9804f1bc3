//! A server whose tick has died does not go on looking well.

use std::process::Command;

use coldflame_tests::{Process, Setup, coldflame, eventually, run};

fn start_and_run_hook(setup: &Setup, hook: &str) -> Process {
    let mut faulty = Command::new(env!("CARGO_BIN_EXE_faulty-server"));
    let mut server = Process::start(faulty.args(setup.command().get_args()).env_clear());
    server.wait_for_line("ready", |line| line.starts_with("ready "));
    let script = format!("spawn doomed rock 0 0\nvanish doomed on {hook}");
    run(coldflame(["ctl", "--data-dir"]).arg(setup.data_dir()), &script);
    server
}

fn setup() -> Setup {
    Setup::empty_world().set("rules.vanish.seconds", 1)
}

#[test]
fn a_panic_in_the_tick_ends_the_process_with_a_failure() {
    let finished = start_and_run_hook(&setup(), "panic").finish();
    assert!(!finished.status.success() && finished.stderr.contains("a bug in a hook"), "{finished:?}");
}

#[test]
fn a_tick_that_hangs_fails_the_health_check_and_does_not_hold_up_a_stop() {
    let setup = setup();
    let mut server = start_and_run_hook(&setup, "hang");
    let check = || run(coldflame(["health", "--data-dir"]).arg(setup.data_dir()), "");
    eventually("the check to fail", || Some(check()).filter(|check| !check.status.success())).failure(&["stalled"]);
    server.signal(coldflame_tests::Signal::TERM);
    server.finish().failure(&["the tick has stalled"]);
}
