//! The server as hosting panels and containers run it.

use std::net::TcpListener;
use std::process::Command;

use coldflame_tests::{Process, Setup, eventually, run};

#[test]
fn piped_commands_are_answered_and_the_server_outlasts_its_input() {
    let mut server = Setup::empty_world().start();
    server.process.send("\u{feff}spawn a rock 0 0\r\n\nstop\nspawn b rock 1 1");
    let answers = [(); 3].map(|()| server.process.wait_for_line("an answer", |_| true));
    assert_eq!([&answers[0], &answers[2]], ["ok: entity 1", "ok: entity 2"]);
    assert!(answers[1].starts_with("error: ") && answers[1].ends_with("use `shutdown`"), "{answers:?}");
    server.process.close_input();
    assert_eq!(server.entities().len(), 2);
    server.terminate().success();

    assert!(run(&mut server.setup.command(), "remove a\nshutdown").success().ends_with("ok\nshutting down now\n"));
}

#[test]
#[ignore = "needs util-linux's `script`, for a terminal"]
fn lines_pasted_at_once_all_run_on_any_kind_of_terminal() {
    let lines = "spawn a rock 0 0\rspawn b rock 1 1\rspawn c rock 2 2";
    let bracketed = format!("\u{1b}[200~{lines}\u{1b}[201~");
    let cases = [("xterm", lines, ""), ("xterm", &bracketed, ""), ("dumb", lines, ""), ("xterm", lines, "| cat")];
    for (terminal, pasted, pipe) in cases {
        let (setup, mut script) = (Setup::empty_world(), Command::new("script"));
        let server = setup.command();
        let words = [server.get_program()].into_iter().chain(server.get_args());
        let line = words.map(|word| format!("'{}' ", word.display())).collect::<String>() + pipe;
        script
            .args(["--quiet", "--return", "--command", &line, "/dev/null"])
            .env("TERM", terminal)
            .env("SHELL", "/bin/sh");
        let mut session = Process::start(&mut script);
        session.wait_for_line("ready", |line| line.contains(if pipe.is_empty() { "Type `help`" } else { "ready " }));
        session.send(pasted);
        session.wait_for_line("the third answer", |line| line.contains("ok: entity 3"));
        session.send("shutdown");
        session.finish().success();
    }
}

#[test]
fn settings_that_only_a_new_world_has_use_for_are_not_ignored_in_silence() {
    let setup = Setup::empty_world().set("world.seed", 7);
    let warnings = |setup: Setup| {
        let log = setup.start().terminate().stderr;
        ["world.seed only counts", "world.preset only counts"].map(|warning| log.contains(warning))
    };
    assert_eq!([warnings(setup.clone()), warnings(setup.clone())], [[false; 2]; 2]);
    assert_eq!(warnings(setup.clone().set("world.seed", 1)), [true, false]);
    assert_eq!(warnings(setup.set("world.preset", "default")), [false, true]);
}

#[test]
fn the_token_never_goes_to_whoever_has_a_dead_servers_port() {
    let mut server = Setup::empty_world().start();
    let mut script = Process::start(&mut server.ctl_command([]));
    script.send("spawn _ rock 0 0");
    script.wait_for_line("an answer", |_| true);
    server.kill();
    let squatter = eventually("the port", || TcpListener::bind(server.http).ok());
    squatter.set_nonblocking(true).unwrap();

    script.send("status");
    for refused in [script.finish(), server.try_ctl("status"), server.setup.run("health")] {
        refused.failure(&["no server is running"]);
    }
    // A server that is still recovering has the folder, but has not written its own file yet.
    let folder = std::fs::File::open(server.setup.data_dir()).unwrap();
    folder.lock().unwrap();
    server.try_ctl("status").failure(&["no server is running"]);
    assert!(squatter.accept().is_err());
}

#[test]
fn a_backup_is_streamed_out_and_restored() {
    let server = Setup::empty_world().set("backup.interval_seconds", 0).start();
    server.ctl("spawn kept post 0 0");
    let files = || server.setup.data_dir().read_dir().unwrap().chain(server.setup.path("").read_dir().unwrap()).count();
    let (before, streamed) = (files(), server.ctl_command(["backup", "-"]).output().unwrap());
    assert!(streamed.status.success(), "{streamed:?}");
    run(&mut server.ctl_command([]), "backup -").failure(&["only `coldflame ctl backup -`"]);
    assert_eq!(files(), before);

    let elsewhere = Setup::empty_world();
    std::fs::create_dir(elsewhere.data_dir()).unwrap();
    let restored = elsewhere.file("data/coldflame.db", streamed.stdout).start();
    assert_eq!((&restored.fingerprint, restored.entities()), (&server.fingerprint, server.entities()));
}
