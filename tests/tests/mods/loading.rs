//! Which mods a world has: at a start, at a reload, and as its operator changes their mind.

use coldflame_protocol::{Action, EntityId};
use coldflame_tests::{Server, Setup, eventually};
use serde_json::{Value, json};

use crate::{command, mod_names, with_mod, write, write_mod};

fn counter(step: u32) -> String {
    format!(
        "local Tally = game.component('tally', {{ public = {{ count = 0 }} }})\n\
         game.action('count', function() Tally:add(game.world).count += {step} end)\n"
    )
}

fn tally(server: &Server) -> Value {
    server.ctl_json("inspect world")["components"]["tally"]["count"].clone()
}

#[test]
fn a_reload_swaps_a_mod_under_a_player_and_a_bad_one_changes_nothing() {
    let server = with_mod(&counter(1)).start();
    let (setup, mut ann) = (&server.setup, server.join("ann"));
    let mut count_to = |total: i32| {
        assert_eq!(ann.act(Action::Do { name: "count".into(), target: None, arguments: Vec::new() }), Ok(None));
        let fields = Some([("count".to_owned(), total.into())].into());
        ann.wait_until("the count", |ann| ann.replica().component(EntityId::WORLD, "tally") == fields);
    };
    count_to(1);
    write_mod(setup, "m", 1, "", &counter(10));
    assert_eq!(server.ctl_json("reload")["content_changed"], true);
    count_to(11);

    let hidden = "local n = 0\ngame.on('join', function() n += 1 end)";
    for (bad, cause) in [
        ("local = 1", "m/init.luau:3"),
        ("error('no')", "m/init.luau:3"),
        ("while true do end", "too long"),
        (hidden, "m/init.luau:4"),
        ("game.on('migrate', function() error('no') end)", "m/init.luau:3"),
    ] {
        write_mod(setup, "m", 2, "", &(counter(100) + bad));
        server.try_ctl("reload").failure(&[cause]);
    }
    count_to(21);
    assert_eq!(server.ctl_json("mods")[0]["version"], "1");

    write_mod(setup, "m", 1, "", &counter(10));
    write(setup, "m/tests/a.luau", "");
    assert_eq!(server.ctl_json("reload")["content_changed"], false);
    setup.run("replay --verify").success();
}

#[test]
fn the_state_of_a_mod_that_is_taken_away_is_kept_until_it_is_back() {
    let mut server = with_mod(&counter(1)).start();
    server.ctl_lines("join ann\ndo ann count\ndo ann count");
    write(&server.setup, "coldflame.toml", "");
    assert_eq!(server.ctl_json("reload")["applied"], json!(["content.mods"]));
    assert_eq!((mod_names(&server), tally(&server)), (Vec::new(), Value::Null));
    server.terminate().success();

    write(&server.setup, "coldflame.toml", "content.mods = ['m']");
    server.restart();
    assert_eq!(tally(&server), 2);
}

#[test]
fn a_mod_that_cannot_start_or_migrate_stops_a_start_and_loses_nothing() {
    let setup = with_mod("game.on('start', function() error('too soon') end)");
    command(&setup, "check-config coldflame.toml").failure(&["m/init.luau:1", "too soon"]);
    setup.try_start().unwrap_err().failure(&["m/init.luau:1", "too soon"]);

    write_mod(&setup, "m", 1, "", &counter(1));
    let mut server = setup.start();
    server.ctl_lines("join ann\ndo ann count");
    server.terminate().success();
    let migrating = |work: &str| format!("{}game.on('migrate', function() {work} end)", counter(1));
    write_mod(&setup, "m", 2, "", &migrating("Tally:of(game.world).count = 0 error('too late')"));
    setup.try_start().unwrap_err().failure(&["left as it was", "migrate", "m/init.luau:3", "too late"]);
    write_mod(&setup, "m", 2, "", &migrating("Tally:of(game.world).count *= 7"));
    assert_eq!(tally(&setup.start()), 7);
}

#[test]
fn a_mods_settings_come_from_the_file_and_flags_and_its_folder_is_named_as_written() {
    let setup = Setup::empty_world().arguments(["--config", "etc/game.toml"]).set("mods.m.word", 12).set("mods.m.a", 5);
    let manifest = "name = 'm'\nversion = '1'\napi = 1\nsettings = { a = 1, b = 2, c = 3, word = 'x' }";
    let script = "game.command('show', '', function() local s = game.settings return `{s.a} {s.b} {s.c} {#s.word}` end)\n\
        game.command('fail', '', function() error('no') end)";
    write(&setup, "etc/mods/m/mod.toml", manifest);
    write(&setup, "etc/mods/m/init.luau", script);
    let configure = |more: &str| write(&setup, "etc/game.toml", format!("content.mods = ['./mods/m/']\n{more}"));
    configure("[mods.m]\na = 4\nb = 6");
    let server = setup.start();
    assert_eq!(server.ctl("show"), "5 6 3 2\n");
    server.try_ctl("fail").failure(&[" mods/m/init.luau:2"]);

    configure("[mods.m]\nc = 0.5");
    assert_eq!(server.ctl_json("reload")["applied"], json!(["mods.m.b", "mods.m.c"]));
    assert_eq!(server.ctl("show"), "5 2 0.5 2\n");
    for (mistake, advice) in [
        ("mods.m.wrd = 'y'", "did you mean `word`"),
        ("mods.m.b = true", "a number"),
        ("mods.n.b = 1", "does not list"),
    ] {
        configure(mistake);
        command(&setup, "check-config etc/game.toml").failure(&[advice]);
    }
}

#[test]
fn survival_is_in_a_new_default_world_and_in_no_saved_one_until_it_is_asked_for() {
    let setup = Setup::default_world().config("content.survival = false");
    let mut server = setup.start();
    for (setting, is_on) in [("'auto'", false), ("true", true), ("'auto'", true), ("false", false)] {
        write(&setup, "coldflame.toml", format!("content.survival = {setting}"));
        server.ctl("reload");
        assert_eq!(mod_names(&server) == ["survival"], is_on, "{setting}");
        server.terminate().success();
        server.restart();
        assert_eq!(mod_names(&server) == ["survival"], is_on, "{setting}, after a restart");
    }
    assert_eq!(mod_names(&Setup::default_world().start()), ["survival"]);
    assert_eq!(mod_names(&Setup::empty_world().start()), [""; 0]);
}

#[test]
fn a_mod_can_need_survival_or_take_its_place() {
    let setup = with_mod("");
    write_mod(&setup, "m", 1, "needs = ['survival']", "");
    let server = setup.start();
    assert_eq!(mod_names(&server), ["survival", "m"]);

    write_mod(&setup, "survival", 77, "", "");
    write(&setup, "coldflame.toml", "content.mods = ['m', 'survival']");
    server.ctl("reload");
    assert_eq!(server.ctl_json("mods")[0]["version"], "77");
}

#[test]
fn watching_reloads_at_each_save_and_follows_the_settings_to_new_folders() {
    let answering = |text: &str| format!("game.command('ask', '', function() return '{text}' end)");
    let server = with_mod(&answering("one")).arguments(["--watch"]).start();
    let wait_for = |text: &str| eventually(text, || (server.try_ctl("ask").stdout.trim() == text).then_some(()));
    let setup = &server.setup;
    write(setup, "m/.draft", answering("two"));
    std::fs::rename(setup.path("m/.draft"), setup.path("m/init.luau")).unwrap();
    wait_for("two");

    write_mod(setup, "other", 1, "", "local = 1");
    write(setup, "coldflame.toml", "content.mods = ['other']");
    server.process.wait_for_log("other/init.luau");
    assert_eq!(server.ctl("ask"), "two\n");
    write(setup, "other/init.luau", answering("three"));
    wait_for("three");
}
