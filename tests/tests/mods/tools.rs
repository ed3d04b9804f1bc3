//! `mod new`, `mod test` and `eval`.

use std::path::Path;

use coldflame_tests::{Setup, coldflame, run};

use crate::{command, write, write_mod};

#[test]
fn a_new_mod_passes_its_test_until_it_is_changed_and_then_shows_how() {
    let setup = Setup::empty_world();
    command(&setup, "mod new gems").success();
    assert!(command(&setup, "mod test gems").success().ends_with("1 passed, 0 failed\n"));
    command(&setup, "check-config gems/coldflame.toml").success();
    command(&setup, "mod new gems").failure(&["is there already"]);
    command(&setup, "mod new a.b").failure(&["will not do as a name"]);

    let script = std::fs::read_to_string(setup.path("gems/init.luau")).unwrap();
    write(
        &setup,
        "gems/init.luau",
        script.replace("Pouch:add(player).shards += 1", "Pouch:add(player).shards += 1 player:tell('Tink.')"),
    );
    let failed = command(&setup, "mod test gems");
    assert_eq!(failed.status.code(), Some(1));
    for part in ["FAILED  gems/tests/chip.scenario", "\n+1 ann told Tink.\n"] {
        assert!(failed.stdout.contains(part), "no {part:?} in\n{}", failed.stdout);
    }
    command(&setup, "mod test gems --write").success();
    // A trace does not depend on where the mod is, nor on how its file was saved since.
    std::fs::rename(setup.path("gems"), setup.path("moved")).unwrap();
    let trace = std::fs::read_to_string(setup.path("moved/tests/chip.trace")).unwrap();
    write(&setup, "moved/tests/chip.trace", trace.trim_end().replace('\n', "\r\n"));
    run(coldflame(["mod", "test"]).current_dir(setup.path("moved")), "").success();
}

#[test]
fn writing_traces_turns_no_failure_into_a_pass() {
    let setup = Setup::empty_world();
    write_mod(&setup, "m", 1, "", "game.command('check', '', function() assert(false, 'too few') end)");
    for (scenario, says) in [
        ("0 eval assert(1 == 2, 'unequal')", "unequal"),
        ("0 eval assert(1 ==)", "refused"),
        ("0 check", "too few"),
        ("0 eval 1\n0 expect answer 2", "a.scenario, line 2: expected the answer `2`"),
    ] {
        write(&setup, "m/tests/a.scenario", scenario);
        let failed = command(&setup, "mod test m --write");
        assert!(failed.status.code() == Some(1) && failed.stdout.contains(says), "{scenario}: {}", failed.stdout);
        assert!(!setup.path("m/tests/a.trace").exists());
    }
    write(&setup, "m/tests/a.scenario", "0 check\n0 expect fault too few");
    for line in ["mod test m", "mod test m --write", "mod test m"] {
        command(&setup, line).success();
    }
}

#[test]
fn a_test_has_the_mods_own_settings_but_needs_none_of_their_secrets() {
    let setup = Setup::empty_world().file("other.toml", "");
    let script = "game.command('ask', '', function() return `{game.settings.n}` end)";
    write_mod(&setup, "m", 1, "settings.n = 1\nallowed.n.max = 5", script);
    write(&setup, "m/coldflame.toml", "content.mods = ['.']\nserver.password_file = 'absent'\nmods.m.n = 2");
    write(&setup, "m/tests/a.scenario", "0 ask\n0 expect answer 2");
    command(&setup, "mod test m").success();
    assert!(command(&setup, "mod test m --config other.toml").stdout.contains("but got the answer `1`"));
    write(&setup, "m/coldflame.toml", "mods.m.n = 6");
    command(&setup, "mod test m").failure(&["m/coldflame.toml: `mods.m.n` has to be a number of at most 5"]);
}

#[test]
fn no_clock_stops_a_call_in_a_test() {
    let setup = Setup::empty_world();
    // It takes few steps, and several times as long as a server allows.
    let script = "game.action('sort', function() local a, b = ('a'):rep(4e6), ('a'):rep(4e6) .. 'b'\n\
        for _ = 1, 2000 do assert(a < b) end end)";
    write_mod(&setup, "m", 1, "", script);
    write(&setup, "m/tests/a.scenario", "0 join ann\n0 do ann sort\n0 expect ok");
    command(&setup, "mod test m").success();
}

#[test]
fn a_test_finds_what_its_mod_needs_in_the_settings_or_else_beside_it() {
    let setup = Setup::empty_world().file("other.toml", "content.mods = ['far/base']");
    write_mod(
        &setup,
        "top",
        1,
        "needs = ['base']",
        "local base = require('@base') game.command('ask', '', function() return base end)",
    );
    write(&setup, "top/tests/ask.scenario", "0 ask");
    command(&setup, "mod test top").failure(&["needs `base`"]);

    write_mod(&setup, "base", 1, "needs = ['survival']", "return 'near'");
    write(&setup, "far/base/mod.toml", "name = 'base'\nversion = '1'\napi = 1");
    write(&setup, "far/base/init.luau", "return 'far'");
    assert!(command(&setup, "mod test top").stdout.contains("there is no top/tests/ask.trace"));
    for (options, answer) in [("", "answer near"), (" --config other.toml", "answer far")] {
        command(&setup, &format!("mod test top --write{options}")).success();
        assert!(std::fs::read_to_string(setup.path("top/tests/ask.trace")).unwrap().contains(answer));
    }
    command(&setup, "mod test base").failure(&["base/tests"]);
}

#[test]
fn every_mod_that_ships_passes_its_tests() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = ["config", "examples", "server/template"].map(|folder| walkdir::WalkDir::new(root.join(folder)));
    let is_tested =
        |file: &walkdir::DirEntry| file.file_name() == "mod.toml" && file.path().with_file_name("tests").is_dir();
    let manifests = Vec::from_iter(files.into_iter().flatten().map(Result::unwrap).filter(is_tested));
    assert!(!manifests.is_empty());
    for manifest in manifests {
        run(coldflame(["mod", "test"]).arg(manifest.path().parent().unwrap()), "").success();
    }
}

#[test]
fn eval_takes_its_code_as_typed_and_is_journalled() {
    let mut server = Setup::empty_world().start();
    let code = r#"game.spawn("rock", 1, -2).prefab .. ' # "' .. #"a\\b""#;
    let as_one_line = format!("eval {code}");
    for words in [vec![&*as_one_line], vec!["eval", code], as_one_line.split(' ').collect()] {
        let words = ["--"].into_iter().chain(words);
        assert_eq!(run(&mut server.ctl_command(words), "").success(), "rock # \"3\n");
    }
    assert_eq!(run(&mut server.ctl_command(["eval", "local a = 2\nreturn -a"]), "").success(), "-2\n");
    server.kill();
    server.restart();
    assert_eq!(server.entities().len(), 3);
}
