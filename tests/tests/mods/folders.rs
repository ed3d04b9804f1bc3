//! Mods' folders as tools and other systems leave them, and replace them under `--watch`.

use std::fs::{remove_dir_all, remove_file, rename};
use std::os::unix::fs::symlink;

use coldflame_tests::{Finished, Setup, eventually};

use crate::{command, with_mod, write, write_mod};

const MANIFEST: &str = "name = 'm'\nversion = '1'\napi = 1\n";

const CODE: &str = "game.command('ask', '', function() return 'here' end)\n";

fn folder_with(files: &[(&str, &str)]) -> Setup {
    let setup = Setup::empty_world().config("content.mods = ['m']").file("ask.scenario", "0 ask\n0 expect answer here");
    for (name, text) in files {
        write(&setup, &format!("m/{name}"), text);
    }
    setup
}

fn ask(setup: &Setup) -> Finished {
    command(setup, "scenario ask.scenario --config coldflame.toml")
}

#[test]
fn a_mod_runs_its_code_in_every_usual_layout() {
    let (manifest, pictured) = (("mod.toml", MANIFEST), "[prefabs.gem]\nlook.picture = 'gem.svg'");
    let tools = "[tools]\nwally = 'UpliftGames/wally@0.3.2'";
    let deep = format!("node_modules/{}x.luau", "a/".repeat(12));
    let layouts: [&[(&str, &str)]; 11] = [
        &[("MOD.TOML", MANIFEST), ("INIT.LUAU", CODE), ("GEMS.TOML", pictured), ("GEM.SVG", "<svg/>")],
        &[manifest, ("Init.luau", "require('./Ask')"), ("Ask.Luau", CODE)],
        &[manifest, ("init.lua", CODE)],
        &[manifest, ("src/init.luau", "require('./ask')"), ("src/ask.luau", CODE)],
        &[manifest, ("Src\\Init.lua", CODE)],
        &[("m-main/m/mod.toml", MANIFEST), ("m-main/m/init.luau", CODE), ("__MACOSX/m-main/._mod.toml", "\0")],
        &[manifest, ("init.luau", CODE), ("._init.luau", "\0"), ("__MACOSX/a.luau", "\0"), (".git/a.toml", "\0")],
        &[manifest, ("init.luau", CODE), (&deep, "\0"), ("Packages/_Index/a.lua", "\0")],
        &[manifest, ("init.luau", CODE), ("wally.toml", "[package]"), ("rokit.toml", tools), ("aftman.toml", tools)],
        &[manifest, ("init.luau", "require('./Packages/ask')"), ("Packages/ask.luau", CODE), ("Foreman.toml", tools)],
        &[
            manifest,
            ("pesde.toml", "name = 'me/m'"),
            ("init.luau", "require('./luau_packages/ask')"),
            ("luau_packages/ask.luau", "return require('./.pesde/me+ask/1.0.0/ask/src')"),
            ("luau_packages/.pesde/me+ask/1.0.0/ask/src/init.luau", CODE),
        ],
    ];
    for files in layouts {
        let finished = ask(&folder_with(files));
        assert!(finished.status.success(), "{files:?}: {}", finished.stderr);
    }
}

#[test]
fn links_other_encodings_and_content_under_a_tools_name_are_read() {
    let setup = folder_with(&[("mod.toml", &format!("\u{feff}{MANIFEST}")), ("foreman.toml", "[prefabs.foreman]")]);
    let utf16 = Vec::from_iter(format!("\u{feff}--\r\n{CODE}").encode_utf16().flat_map(u16::to_le_bytes));
    write(&setup, "shared/init.luau", utf16);
    for (target, link) in [("../shared", "m/src"), (".", "m/self"), ("nowhere", "m/result")] {
        symlink(target, setup.path(link)).unwrap();
    }
    write(&setup, "ask.scenario", "0 spawn _ foreman 0 0\n0 ask\n0 expect answer here");
    ask(&setup).success();
}

#[test]
fn a_mod_never_loads_without_its_code() {
    let (manifest, content) = (("mod.toml", MANIFEST), ("gems.toml", "[prefabs.gem]"));
    let check = |setup: &Setup| command(setup, "check-config coldflame.toml");
    for stray in ["main.luau", "src/init.server.lua", "init.luau.txt", "m/init.luau"] {
        check(&folder_with(&[manifest, content, (stray, CODE)])).failure(&[stray, "no init.luau"]);
    }
    check(&folder_with(&[manifest])).failure(&["would do nothing"]);
    check(&folder_with(&[manifest, ("init.luau", ""), ("Init.luau", CODE)])).failure(&["letter case"]);
    let setup = folder_with(&[manifest, content]);
    check(&setup).success();
    symlink("nowhere", setup.path("m/src")).unwrap();
    check(&setup).failure(&["m/src", "no init.luau"]);
}

#[test]
fn watching_follows_every_way_to_replace_a_file_or_a_folder() {
    let answering = |text: &str| CODE.replace("here", text);
    let server = with_mod(CODE).file("m/gems.toml", "[prefabs.gem]").arguments(["--watch"]).start();
    let wait_for = |text: &str| eventually(text, || (server.try_ctl("ask").stdout.trim() == text).then_some(()));
    let (setup, path) = (&server.setup, |name: &str| server.setup.path(name));
    let release = |folder: &str| {
        write(setup, &format!("{folder}/mod.toml"), MANIFEST);
        write(setup, &format!("{folder}/init.luau"), answering(folder));
    };
    let link = |target: &str, name: &str| {
        symlink(target, path("link")).unwrap();
        rename(path("link"), path(name)).unwrap();
    };

    remove_file(path("m/init.luau")).unwrap();
    server.process.wait_for_log("has lost its init.luau");
    assert_eq!(server.ctl("ask"), "here\n");

    remove_dir_all(path("m")).unwrap();
    server.process.wait_for_log("cannot read the mod's folder");
    write_mod(setup, "m", 1, "", &answering("again"));
    wait_for("again");

    write(setup, "m/lib/v1.2/ask.luau", answering("deep"));
    write(setup, "m/init.luau", "require('./lib/v1.2/ask')");
    wait_for("deep");
    write(setup, "m/lib/v1.2/ask.luau", answering("deeper"));
    wait_for("deeper");

    release("swapped");
    rename(path("m"), path("old")).unwrap();
    rename(path("swapped"), path("m")).unwrap();
    wait_for("swapped");

    // A link to a link, as Kubernetes and deploy tools make them.
    release("v1");
    release("v2");
    remove_dir_all(path("m")).unwrap();
    link("v1", "current");
    link("current", "m");
    wait_for("v1");
    link("v2", "current");
    wait_for("v2");

    write(setup, "outside.luau", answering("linked"));
    link("../outside.luau", "v2/init.luau");
    wait_for("linked");
    write(setup, "outside.luau", answering("edited"));
    wait_for("edited");

    write_mod(setup, "other", 1, "", &answering("other"));
    write(setup, "next.toml", "content.mods = ['other']");
    link("next.toml", "coldflame.toml");
    wait_for("other");
}
