//! Managing a running server: scripts, reloads, pauses, stopping, and what reaches the log.

use std::io::Write;
use std::process::Stdio;

use coldflame_protocol::{Action, Change, CloseReason};
use coldflame_sim::text::is_plain;
use coldflame_tests::{Player, Server, Setup, Signal, coldflame, eventually, run};
use serde_json::{Value, json};

fn wait_for_notice(player: &mut Player, words: &str) {
    player.wait_for_change(words, |change| matches!(change, Change::Notice { text, .. } if text.contains(words)));
}

fn rewrite_settings(server: &Server, text: &str) {
    std::fs::write(server.setup.path("coldflame.toml"), text).unwrap();
}

fn wait_for_pause(server: &Server, paused: bool) {
    eventually("the pause to change", || (server.status()["paused"] == paused).then_some(()));
}

/// Pipes bytes to `ctl`, and gives what it wrote to standard error.
fn pipe(server: &Server, script: &[u8]) -> String {
    let mut command = server.ctl_command([]);
    let mut ctl = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    ctl.stdin.take().unwrap().write_all(script).unwrap();
    String::from_utf8(ctl.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn a_script_is_read_as_any_system_saves_it() {
    let server = Setup::empty_world().start();
    let script = "# trusted\n\n  allow Zoë \t\nallow bob # too\nalow cat";
    let utf16 = format!("\u{feff}{script}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with_bom = format!("\u{feff}{}", script.replace('\n', "\r\n")).into_bytes();
    for saved in [script.into(), script.replace('\n', "\r").into_bytes(), with_bom, utf16] {
        assert_eq!(pipe(&server, &saved), "error: line 5: there is no command `alow`; did you mean `allow`?\n");
        assert_eq!(
            server.ctl_lines("allowed\ndisallow zoë\ndisallow bob").lines().take(2).collect::<String>(),
            "bobZoë"
        );
    }
    assert!(pipe(&server, b"# caf\xe9\nallow Zo\xeb\n").starts_with("error: line 2: the line is not UTF-8"));
    let too_long = format!("announce {}\nallow ann\n", "a".repeat(10_000));
    assert!(pipe(&server, too_long.as_bytes()).starts_with("error: line 1: the line is over the limit"));
    assert_eq!(server.ctl("allowed"), "ann\n");
}

#[test]
fn ten_thousand_piped_commands_are_answered_in_order_and_outlast_a_crash() {
    let mut server = Setup::empty_world().start();
    let line = |index| if index == 7000 { "kill nobody\n".into() } else { format!("spawn _ post {index} 0\n") };
    let finished = run(&mut server.ctl_command(["--json"]), &(0..=10_000).map(line).collect::<String>());
    let id = |line| serde_json::from_str::<Value>(line).unwrap()["id"].as_u64().unwrap();
    assert!(finished.stdout.lines().map(id).eq(1..=10_000));
    finished.failure(&["line 7001"]);
    server.kill();
    server.restart();
    assert_eq!(server.status()["entities"], 10_000);
}

#[test]
fn commands_share_a_tick_across_comments_and_mistakes() {
    let server = Setup::empty_world().start();
    let script = "spawn _ post 0 0\n# a comment\n\nspwan\n".repeat(200);
    assert_eq!(pipe(&server, script.as_bytes()).lines().count(), 200);
    let mut replay = coldflame(["replay", "--from", "0", "--json", "--data-dir"]);
    let listed = run(replay.arg(server.setup.data_dir()), "").success();
    let mut ticks: Vec<_> =
        listed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["tick"].clone()).collect();
    assert_eq!(ticks.len(), 200);
    ticks.dedup();
    assert!(ticks.len() < 100, "{ticks:?}");
}

#[test]
fn a_script_runs_to_its_end_after_its_reader_has_gone() {
    let server = Setup::empty_world().start();
    let mut command = server.ctl_command([]);
    let mut ctl = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    drop(ctl.stdout.take());
    ctl.stdin.take().unwrap().write_all(("spawn _ post 0 0\n".repeat(2500) + "kill nobody").as_bytes()).unwrap();
    assert_eq!((ctl.wait().unwrap().code(), server.status()["entities"].as_u64()), (Some(1), Some(2500)));
}

#[test]
fn a_comment_is_no_part_of_a_file_or_a_moment_and_no_duration_is_too_long_to_refuse() {
    let server = Setup::empty_world().start();
    server.ctl_lines("backup my copy#1.db # nightly\nrollback snapshot # oops");
    run(&mut server.ctl_command(["backup", "copy #2.db"]), "").success();
    assert!(["my copy#1.db", "copy #2.db"].iter().all(|name| server.setup.path(name).exists()));
    for verb in ["shutdown", "ban ann", "rollback"] {
        server.try_ctl(&format!("{verb} 18446744073709551615s1000ms")).failure(&["is not a"]);
    }
}

#[test]
fn settings_that_came_down_a_pipe_are_not_reloaded_as_empty() {
    let setup = Setup::empty_world().arguments(["--config", "/dev/stdin"]);
    let mut process = coldflame_tests::Process::start(&mut setup.command());
    process.send("server.password = 'swordfish'");
    process.close_input();
    process.wait_for_line("ready", |line| line.starts_with("ready "));
    run(coldflame(["ctl", "reload", "--data-dir"]).arg(setup.data_dir()), "").failure(&["is a pipe"]);
}

#[test]
fn old_habits_and_missing_words_get_a_hint() {
    let server = Setup::empty_world().start();
    server.try_ctl("c_listallplayers()").failure(&["did you mean `players`?"]);
    server.try_ctl("kick").failure(&["usage: kick NAME [REASON]"]);
}

#[test]
fn inspect_and_corpses_show_what_only_the_server_knows() {
    let server = Setup::empty_world().start();
    let _ann = server.join("ann");
    server.ctl_lines("source add pigs pigman\nspawn pig pigman 1 1\nkill pig");
    assert!(server.ctl("corpses").starts_with("Persisting 1 corpses"));
    assert_eq!(server.ctl_json("corpses")["sources"]["pigs"], 1);
    let corpse = &server.ctl_json("entities pigmancorpse")[0]["id"];
    assert!(server.ctl(&format!("inspect {corpse}")).contains("pigs"));
    assert!(server.ctl_json("players")[0]["address"].as_str().unwrap().starts_with("127.0.0.1:"));
}

#[test]
fn reload_applies_what_it_can_and_names_the_rest() {
    let server = Setup::empty_world().config("server.name = 'Before'").set("network.send_rate", 10).start();
    let ann = server.join("ann");
    rewrite_settings(
        &server,
        "server.name = 'After'\naccess.allow_list_only = true\nnetwork.send_rate = 20\nlog.level = 'warn'\n\
         rules.corpses.limit = 7",
    );
    let reloaded = server.ctl_json("reload");
    assert_eq!(reloaded["applied"], json!(["access.allow_list_only", "rules.corpses.limit", "server.name"]));
    assert_eq!(reloaded["needs_restart"], json!(["log.level"]));
    assert_eq!((&server.status()["name"], &server.ctl_json("corpses")["limit"]), (&json!("After"), &json!(7)));
    assert_eq!({ ann }.wait_for_end().close_reason(), Some(CloseReason::NotAllowed));
}

#[test]
fn a_bad_file_changes_nothing_whether_ctl_or_sighup_asks() {
    let mut server = Setup::empty_world().config("server.name = 'Good'").start();
    std::fs::write(server.setup.path("bad.toml"), "[prefabs.imp]\nhelth = 3").unwrap();
    for (settings, place) in [
        ("server.name = 'Bad'\nserver.max_player = 3", "coldflame.toml, line 2"),
        ("server.name = 'Bad'\ncontent.files = ['bad.toml']", "bad.toml, line 2"),
    ] {
        rewrite_settings(&server, settings);
        server.try_ctl("reload").failure(&["nothing was changed", place, "did you mean"]);
        server.process.signal(Signal::HUP);
        assert!(server.process.wait_for_log(place).contains("the old settings stay"));
        assert_eq!(server.status()["name"], "Good");
    }
    rewrite_settings(&server, "server.name = 'Better'");
    server.process.signal(Signal::HUP);
    server.process.wait_for_log("reloaded");
    assert_eq!(server.status()["name"], "Better");
}

#[test]
fn ctl_finds_the_server_by_its_settings_even_while_they_have_a_mistake() {
    let mut server = Setup::empty_world().config("").start();
    rewrite_settings(&server, "[server]\ndata_dir = 'data'\nmax_player = 3\npassword_file = 'missing'");
    let settings = server.setup.path("coldflame.toml");
    assert!(
        run(coldflame(["ctl", "status"]).env("COLDFLAME_CONFIG", settings), "").success().contains(&server.fingerprint)
    );

    let mut health = coldflame(["health"]);
    health.env("COLDFLAME_SERVER_DATA_DIR", server.setup.data_dir());
    assert_eq!(run(&mut health, "").success(), "ok\n");
    server.terminate().success();
    run(&mut health, "").failure(&["no server is running"]);
}

#[test]
fn a_pause_stops_the_world_but_not_the_connection() {
    let server = Setup::empty_world().start();
    let mut ann = server.join("ann");
    server.ctl_lines("pause\nspawn torch vault_torch 1 0\ntorch torch on");
    let flames = || server.ctl_json("entities vault_torch_flame");
    let before = (flames(), server.ctl_json("inspect torch"));
    ann.wait_for_tick(server.status()["tick"].as_u64().unwrap() + 30);
    assert_eq!((flames(), server.ctl_json("inspect torch")), before);
    server.ctl("resume");
    eventually("the flame to follow", || (server.ctl_json("inspect torch") != before.1).then_some(()));
}

#[test]
fn pause_when_empty_follows_the_players_and_leaves_an_operators_pause_alone() {
    let mut server = Setup::empty_world().set("server.pause_when_empty", true).start();
    for stop in [Server::terminate, Server::kill] {
        wait_for_pause(&server, true);
        server.ctl("save");
        stop(&mut server);
        server.restart();
        let ann = server.join("ann");
        wait_for_pause(&server, false);
        ann.leave();
    }
    wait_for_pause(&server, true);

    server.ctl("pause");
    server.terminate();
    server.restart();
    let mut ann = server.join("ann");
    ann.wait_for_tick(ann.replica().tick() + 5);
    assert_eq!(server.status()["paused"], true);
}

#[test]
fn a_countdown_is_announced_can_be_cancelled_and_ends_in_a_clean_stop() {
    let mut server = Setup::empty_world().start();
    let mut ann = server.join("ann");
    server.try_ctl("shutdown cancel").failure(&["no shutdown is under way"]);
    server.ctl("shutdown 10m");
    wait_for_notice(&mut ann, "shuts down in 10m");
    server.ctl("shutdown cancel");
    wait_for_notice(&mut ann, "cancelled");
    server.ctl("shutdown 2s");
    wait_for_notice(&mut ann, "shuts down in 2s");
    let finished = server.process.finish();
    assert!(finished.status.success() && finished.stderr.contains("saved and stopped"), "{finished:?}");
}

#[test]
fn the_shortest_visit_starts_the_wait_of_stop_when_empty() {
    let mut server = Setup::empty_world().set("server.stop_when_empty_seconds", 1).start();
    eventually("it to outlast the limit", || (server.status()["uptime_seconds"].as_u64() > Some(2)).then_some(()));
    server.join("ann").leave();
    server.process.finish().success();
}

#[test]
fn commands_are_logged_with_their_source_and_no_control_character_reaches_a_log_or_a_terminal() {
    const HIDDEN: &str = "\u{1b}[2J\u{7}\u{7f}\u{9b}31m\u{202e}\u{2028}";
    for format in ["text", "json"] {
        let mut server = Setup::empty_world().set("log.format", format).set("log.level", "debug").start();
        let mut shown = String::new();
        for options in [server.options(&format!("ann{HIDDEN}")), server.options("ann").character(HIDDEN)] {
            shown += &Player::try_join(options).unwrap_err().to_string();
        }
        server.join("bob").act(Action::Chat(format!("hello{HIDDEN}"))).ok();
        for verb in
            ["", "announce ", "ban ", "ban ann ", "kill ", "help ", "entities ", "backup /nowhere/", "rollback "]
        {
            shown += &run(&mut server.ctl_command([&*format!("{verb}x{HIDDEN}\nforged")]), "").failure(&[]);
        }
        let log = server.terminate().stderr;
        for line in log.lines().chain(shown.lines()) {
            assert!(line.chars().all(is_plain) && !line.starts_with("forged"), "{line:?}");
        }
        assert!(log.lines().any(|line| line.contains("announce x") && line.contains("http 127.0.0.1:")), "{log}");
        assert!(format == "text" || log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
    }
}
