//! The mods in the release's docs, and those that it shipped, do on today's server what they did on the release.

use std::path::Path;

use coldflame_tests::{Build, Finished, run};
use tempfile::tempdir;

use crate::{RELEASE, git, released_file, write};

/// The blocks of code on one of the release's pages, each with its language.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = released_file(&format!("docs/{page}.md"));
    let blocks = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(language, code)| (language.to_owned(), code.to_owned())).collect()
}

fn blocks_in<const N: usize>(page: &str, language: &str) -> [String; N] {
    let found = Vec::from_iter(blocks(page).into_iter().filter(|block| block.0 == language).map(|block| block.1));
    found.try_into().unwrap_or_else(|found| panic!("{page} has other examples than those that are checked: {found:#?}"))
}

fn coldflame(build: Build, folder: &Path, line: &str) -> Finished {
    run(build.command("coldflame", line.split(' ')).current_dir(folder), "")
}

/// Has the release write the traces of the mod's scenarios, which today's server has to match. Gives `test.trace`.
#[track_caller]
fn assert_same_traces(folder: &Path, scenario: &str) -> String {
    write(&folder.join("tests/test.scenario"), scenario);
    coldflame(Build::Released, folder, "mod test --write").success();
    coldflame(Build::Today, folder, "mod test").success();
    std::fs::read_to_string(folder.join("tests/test.trace")).unwrap()
}

#[test]
#[ignore = "needs the released binaries"]
fn the_examples_of_the_page_on_mods() {
    let [manifest, prefabs] = blocks_in("mods", "toml");
    let [berries, belly, scores, armour, hidden_state, linked] = blocks_in("mods", "lua");
    let board = r#"
        local Board = game.component("board", { public = { scores = game.field({ type = "map" }) } })
        game.on("join", function(player)
            local board = Board:add(Belly:add(player) and player)"#;
    let folder = tempdir().unwrap();
    write(&folder.path().join("mod.toml"), manifest);
    write(&folder.path().join("prefabs.toml"), prefabs);
    write(&folder.path().join("init.luau"), format!("{berries}{belly}{armour}{linked}{board}\n{scores}end)"));
    let scenario = "0 join ann\n0 spawn bush berry_bush 1 0\n0 spawn pig pigman 0 1\n0 tag pig armoured on\n\
                    1 do ann pick bush\n2 do ann pick bush\n3 do ann pick bush\n4 attack ann pig\n\
                    5 eval game.entity('pig').health, game.emit('rescue.fallen', 'bob')\n6 kill ann\n1810 end";
    let trace = assert_same_traces(folder.path(), scenario);
    assert!(["the bush is bare", "233", "has fallen"].iter().all(|words| trace.contains(words)), "{trace}");

    write(&folder.path().join("init.luau"), hidden_state);
    let refusal = coldflame(Build::Today, folder.path(), "mod test");
    assert!(!refusal.status.success() && format!("{refusal:?}").contains("joins"), "{refusal:?}");
}

#[test]
#[ignore = "needs the released binaries"]
fn the_example_that_adds_to_the_survival_mod() {
    let ([_settings, prefabs], [script]) = (blocks_in("survival", "toml"), blocks_in("survival", "lua"));
    let folder = tempdir().unwrap();
    write(&folder.path().join("mod.toml"), "name = 'jam'\nversion = '1'\napi = 1\nneeds = ['survival']");
    write(&folder.path().join("prefabs.toml"), prefabs);
    write(&folder.path().join("init.luau"), script);
    let scenario = "0 join ann\n0 spawn one bramble 1 0\n0 spawn two bramble 0 1\n\
                    1 do ann gather one\n2 do ann gather two\n3 do ann craft_jam\n4 do ann eat jam";
    // The survival mod is today's, so the trace is not the release's.
    write(&folder.path().join("tests/test.scenario"), scenario);
    coldflame(Build::Today, folder.path(), "mod test --write").success();
    let trace = std::fs::read_to_string(folder.path().join("tests/test.trace")).unwrap();
    assert!(trace.contains("spawn jam") && !trace.contains("refused"), "{trace}");
}

#[test]
#[ignore = "needs the released binaries"]
fn the_game_that_the_guide_makes() {
    let home = tempdir().unwrap();
    coldflame(Build::Released, home.path(), "mod new gems").success();
    let folder = home.path().join("gems");
    for (language, code) in blocks("make-your-own-game") {
        if ["lua", "toml", "scenario"].contains(&&*language) {
            // Its first line is a comment that ends with the file's name.
            let file = folder.join(code.lines().next().unwrap().rsplit(' ').next().unwrap());
            write(&file, std::fs::read_to_string(&file).unwrap_or_default() + &code);
        }
    }
    let trace = assert_same_traces(&folder, &std::fs::read_to_string(folder.join("tests/win.scenario")).unwrap());
    assert!(trace.contains("ann wins"), "{trace}");
    coldflame(Build::Today, &folder, "check-config coldflame.toml").success();
}

#[test]
#[ignore = "needs the repository's history"]
fn the_mods_that_the_release_gave_out_to_copy() {
    let home = tempdir().unwrap();
    let files = git(&["ls-tree", "-r", "--name-only", RELEASE, "examples/mods", "config/mods"]);
    for path in files.lines() {
        write(&home.path().join(path), released_file(path));
    }
    let mods = Vec::from_iter(files.lines().filter_map(|path| path.strip_suffix("/mod.toml")));
    assert!(!mods.is_empty());
    for folder in mods {
        coldflame(Build::Today, &home.path().join(folder), "mod test").success();
    }
}
