//! The commands that scripts rely on, and their errors.

use std::net::{TcpListener, UdpSocket};
use std::path::Path;

use coldflame_tests::{Finished, Setup, coldflame, run};
use serde_json::{Value, json};

fn scenario(file: &Path) -> Finished {
    run(coldflame(["scenario"]).arg(file), "")
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn scenario_prints_the_recorded_trace_of_every_case() {
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance").read_dir().unwrap();
    let traces = files.map(|file| file.unwrap().path()).filter(|path| path.extension() == Some("trace".as_ref()));
    let traces: Vec<_> = traces.collect();
    assert!(traces.len() >= 25);
    for trace in traces {
        let printed = scenario(&trace.with_extension("scenario")).success();
        assert_eq!(sorted_lines(&printed), sorted_lines(&std::fs::read_to_string(&trace).unwrap()), "{trace:?}");
    }
}

#[test]
fn scenario_reads_a_file_from_windows_and_writes_nothing_to_disk() {
    let text = "\u{feff}0 spawn ann wilson 0 0\r\n1 end\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        let folder = Setup::empty_world().file("case.scenario", bytes);
        let printed = run(coldflame(["scenario", "case.scenario"]).current_dir(folder.path("")), "").success();
        assert_eq!((printed.as_str(), folder.path("").read_dir().unwrap().count()), ("0 ann spawn wilson\n", 1));
    }
}

#[test]
fn a_bad_scenario_is_reported_with_its_file_and_line() {
    for (line, says) in [("1 spwan t vault_torch 0 0", "did you mean `spawn`?"), ("1 kill bob", "no entity `bob`")] {
        let folder = Setup::empty_world().file("bad.scenario", format!("0 spawn ann wilson 0 0\n\n{line}\n"));
        scenario(&folder.path("bad.scenario")).failure(&["bad.scenario", "line 3", says]);
    }
    scenario(&Setup::empty_world().path("missing.scenario")).failure(&["missing.scenario"]);
}

#[test]
fn a_port_in_use_is_named_with_what_to_do() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    Setup::empty_world().listen(address).try_start().unwrap_err().failure(&[
        &address.port().to_string(),
        "in use",
        "--listen",
    ]);

    let (taken, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), Setup::empty_world());
    let address = taken.local_addr().unwrap().to_string();
    let mut server = coldflame(["run", "--listen", "127.0.0.1:0", "--http-listen", &address]);
    run(server.current_dir(folder.path("")), "").failure(&[
        &taken.local_addr().unwrap().port().to_string(),
        "in use",
        "--http-listen",
    ]);
}

#[test]
fn bad_settings_are_reported_with_file_line_and_key() {
    for (line, says) in [
        ("max_palyers = 4", ["max_palyers", "did you mean `max_players`?"]),
        ("max_players = 'many'", ["max_players", "expected"]),
        ("max_players = -1", ["max_players", "-1"]),
    ] {
        let setup = Setup::empty_world().config(&format!("# mine\n[server]\n{line}\n"));
        let checked = run(coldflame(["check-config"]).arg(setup.path("coldflame.toml")), "");
        for ended in [checked, setup.try_start().unwrap_err()] {
            ended.failure(&["coldflame.toml", "line 3", says[0], says[1]]);
        }
        assert!(!setup.data_dir().exists());
    }
    let failure = |setup: Setup, words: &[&str]| setup.try_start().unwrap_err().failure(words);
    failure(Setup::empty_world().set("server.nmae", "x"), &["nmae", "did you mean `server.name`?"]);
    failure(Setup::default_world().set("world.preset", "flat"), &["flat", "village"]);
    failure(Setup::empty_world().arguments(["--config", "missing.toml"]), &["missing.toml"]);
}

#[test]
fn bad_content_is_reported_with_file_line_and_key() {
    let setup =
        Setup::empty_world().file("mine.toml", "[prefabs.spider]\nhelth = 1").config("content.files = ['mine.toml']");
    setup.try_start().unwrap_err().failure(&["mine.toml", "line 2", "did you mean `health`?"]);
}

#[test]
fn set_needs_no_quotes_and_wins_over_the_file() {
    let server =
        Setup::empty_world().config("server.name = 'From the file'").set("server.name", "Ann's 2nd = best").start();
    assert_eq!(server.join("ann").client.welcome().server_name, "Ann's 2nd = best");
}

#[test]
fn what_check_config_prints_is_a_settings_file_with_the_same_effect() {
    let check = |text: &str| {
        let folder = Setup::empty_world().file("some.toml", text);
        run(coldflame(["check-config", "some.toml"]).current_dir(folder.path("")), "").success()
    };
    let in_effect = check("\u{feff}[server]\r\nmax_players = 7\r\n[rules.coach]\r\nradius = 12.5\r\n");
    assert!(
        ["max_players = 7", "radius = 12.5", "limit = 200"].iter().all(|line| in_effect.contains(line)),
        "{in_effect}"
    );
    assert_eq!(check(&in_effect), in_effect);
}

#[test]
fn entities_and_dump_describe_the_same_things_in_the_same_words() {
    let server = Setup::empty_world().start();
    let _ann = server.join("ann");
    server.ctl_lines("spawn t vault_torch -1.5 2\ntorch t stuck-on\nspawn _ hound 500 0");
    let promised = |entity: &Value| {
        Value::from_iter(["id", "prefab", "x", "z", "tags", "name", "on", "mode"].map(|key| (key, entity[key].clone())))
    };
    let listed: Vec<Value> = server.entities().iter().map(promised).collect();
    assert_eq!(
        listed.iter().map(|entity| &entity["prefab"]).collect::<Vec<_>>(),
        ["wilson", "vault_torch", "vault_torch_flame", "hound"]
    );
    assert_eq!(
        [&listed[0]["name"], &listed[1]["x"], &listed[1]["mode"]],
        [&json!("ann"), &json!(-1.5), &json!("stuck-on")]
    );

    let dumped = run(&mut server.stub("dump --name bob"), "").json();
    let others = dumped.as_array().unwrap().iter().filter(|entity| entity["name"] != "bob");
    assert_eq!(others.map(promised).collect::<Vec<_>>(), listed[..3]);
}

#[test]
fn status_has_the_promised_figures() {
    let server = Setup::empty_world().start();
    let _ann = server.join("ann");
    server.ctl_lines("spawn _ houndcorpse 0 0\nspawn _ wilson 0 0");
    let status = server.status();
    assert_eq!([&status["players"], &status["entities"], &status["corpses"]], [1, 3, 1], "{status}");
    for figure in ["/tick", "/send_rate", "/ticks_late", "/tick_ms/p50", "/tick_ms/p99"] {
        assert!(status.pointer(figure).is_some_and(Value::is_number), "no {figure} in {status}");
    }
}

#[test]
fn ctl_takes_ten_thousand_piped_commands_and_names_by_label_player_or_id() {
    let server = Setup::empty_world().start();
    let _ann = server.join("ann");
    server.ctl_lines(&(0..10_000).map(|x| format!("spawn _ post {x} 500\r\n")).collect::<String>());
    server.ctl("spawn mine rock 0 0");
    for (name, x) in [("ann", -1), ("2", -2), ("mine", -3)] {
        server.ctl(&format!("teleport {name} {x} 0"));
    }
    let xs: Vec<f64> = server.entities().iter().map(|entity| entity["x"].as_f64().unwrap()).collect();
    assert_eq!((xs.len(), xs[0], xs[1], xs[10_000], xs[10_001]), (10_002, -1.0, -2.0, 9999.0, -3.0));
}

#[test]
fn ctl_fails_with_the_cause() {
    let mut server = Setup::empty_world().start();
    server.try_ctl("spwan _ rock 0 0").failure(&["did you mean `spawn`?"]);
    server.try_ctl("kill nobody").failure(&["there is no entity `nobody`"]);
    run(&mut server.ctl_command([]), "spawn _ rock 0 0\n\nspawn _ rokc 0 0\n").failure(&["line 3", "`rock`"]);
    server.terminate().success();
    server.try_ctl("status").failure(&[&server.setup.data_dir().display().to_string()]);
}

#[test]
fn watch_prints_for_people_and_leaves_when_its_time_is_up() {
    let server = Setup::default_world().start();
    let printed = run(&mut server.stub("watch --name ann --for 1s"), "").success();
    for words in [
        "as ann",
        "mode=normal",
        "mode=stuck-on",
        "mode=stuck-off",
        "mode=broken",
        "pigman",
        "deerclops",
        "pirate_boat",
    ] {
        assert!(printed.contains(words), "no {words} in {printed}");
    }
}

#[test]
fn a_watcher_whose_reader_has_stopped_still_ends_on_time() {
    let server = coldflame_tests::Setup::empty_world().start();
    server.ctl_lines(&"spawn _ post 5 5\n".repeat(3000));
    let mut watcher =
        server.stub("watch --name ann --json --for 1s").stdout(std::process::Stdio::piped()).spawn().unwrap();
    assert!(coldflame_tests::eventually("its end", || watcher.try_wait().unwrap()).success());
}

#[test]
fn the_stub_exits_with_2_for_a_bad_command_line() {
    let folder = tempfile::tempdir().unwrap();
    for line in
        ["swarm 127.0.0.1:9 --for 0", "swarm 127.0.0.1:9 --for 1s --ramp 2s", "dump ftp://127.0.0.1:9 --name ann"]
    {
        let finished = run(coldflame_tests::stub(line.split(' ')).arg("--identity-dir").arg(folder.path()), "");
        assert_eq!(finished.status.code(), Some(2), "{line}");
    }
}
