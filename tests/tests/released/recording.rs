//! The release plays two linked worlds, with bots and mods, and takes a snapshot of each every second.

use std::collections::BTreeSet;

use coldflame_tests::{Build, Server, Setup, eventually, repository_folder, run};
use serde_json::Value;

use crate::{Swarm, copy_folder, let_ticks_pass, released_file, tick_of, write};

/// The rules' times are cut short, so that each of their timers runs out many times.
const SETTINGS: &str = "
content = { mods = ['mods/meddler', 'mods/unruly'], files = ['mine.toml'] }
storage = { snapshot_seconds = 1, hash_seconds = 1 }
world.preset = 'arena'
mods.survival = { rot_seconds = 4, hunger_seconds = 20, log_seconds = 2, ashes_seconds = 2, abandoned_seconds = 3 }

[rules]
players = { respawn_seconds = 1, safe_seconds = 1 }
vanish.seconds = 1
coach = { first_round_seconds = 1, round_seconds = 1, round_spread_seconds = 1, attempt_gap_seconds = 1, buff_seconds = 2 }
corpses = { limit = 8, check_seconds = 1, check_spread_seconds = 1, erode_seconds = 1 }
followers.wait_seconds = 3
day = { daylight_seconds = 3, dusk_seconds = 2, night_seconds = 6 }
vault.reset_seconds = 2
";

/// The ways in which the mod `unruly` fails.
const FAULTS: [&str; 6] = ["error", "loop", "memory", "recursion", "state", "clock"];

/// What the mod `meddler` has to have counted, besides its steps and the API's events.
const COUNTED: &str =
    "ring halt discard slay jam rattle weigh wish flotsam meddler.asked meddler.hailed survival.craft";

/// The forest, which has crashed twice, and the caves, which were stopped. Ann is in the caves.
pub struct Recording {
    pub forest: Setup,
    pub caves: Setup,
}

impl Recording {
    pub fn make() -> Self {
        let forest = world("forest");
        let database = forest.path("cluster.db").display().to_string();
        let [mut forest, mut caves] = [forest, world("caves")].map(|it| it.set("cluster.database", &database).start());
        // In a linked world, only a client makes a character. The console plays these from then on.
        for player in ["ann", "bob --character wolfgang", "cat"] {
            run(&mut forest.stub_of(Build::Released, &format!("dump --name {player}")), "").success();
        }
        eventually("them to be gone", || (forest.status()["players"] == 0).then_some(()));
        forest.ctl_lines("spawn _ gate 0 -5\nspawn _ sinkhole 0 5\njoin ann\njoin bob\nban mallory 7d");
        caves.ctl("spawn _ hatch 0 -5");
        let swarm = Swarm::join_with(&forest, Build::Released, "--travel 8s --churn 0.3");

        let scenes = [trade_and_build, play_by_the_built_in_rules, fail, restore, reload, roll_back];
        for scene in scenes {
            scene(&forest);
            let_ticks_pass(&forest, 45);
        }
        forest.kill();
        forest.restart();
        travel(&forest, &caves);
        wait_for_all_of_the_api(&forest, &caves);

        drop(swarm);
        caves.terminate().success();
        forest.kill();
        Self { forest: forest.setup, caves: caves.setup }
    }
}

fn world(name: &str) -> Setup {
    let setup = Setup::default_world().build(Build::Released).file("mine.toml", "").config(SETTINGS);
    copy_folder(&repository_folder("tests/tests/released/mods"), &setup.path("mods"));
    setup.set("cluster.world", name)
}

/// Gives commands that the rules may refuse, as they do if the player has just been killed.
fn attempt(server: &Server, lines: &str) {
    print!("{}", run(&mut server.ctl_command([]), lines).stderr);
}

/// Gives commands until the rules take them all.
fn insist(server: &Server, lines: &str) {
    eventually(lines, || run(&mut server.ctl_command([]), lines).status.success().then_some(()));
}

fn trade_and_build(forest: &Server) {
    forest.ctl_lines("spawn oak tree 61 60\nspawn coffer chest 60 62\nspawn scales crate 60 59\nsave untouched");
    let lines = [
        "do ann gather oak",
        "do ann give bob log 1",
        "do ann gather oak",
        "do ann store coffer log",
        "do bob take coffer log 1",
        "do ann weigh scales -1",
    ];
    for line in lines {
        attempt(forest, &format!("teleport ann 60 60\nteleport bob 59 61\n{line}"));
    }
    for line in ["do ann weigh scales 2", "do ann wish rock"] {
        insist(forest, &format!("teleport ann 60 60\n{line}"));
    }
    for (x, thing) in (64..).step_by(4).zip(["spear", "axe", "wall", "chest", "campfire"]) {
        attempt(forest, &format!("supply bob\nteleport bob {x} 70\ndo bob craft_{thing}"));
    }
}

fn play_by_the_built_in_rules(forest: &Server) {
    forest.ctl_lines("spawn lamp vault_torch -60 61\nspawn pal pigman -61 60\nspawn prey hound -60 59");
    attempt(forest, "teleport ann -60 60\nteleport bob -59 60\nrecruit bob pal\nwhistle bob\nattack ann prey");
    for line in ["use ann lamp", "inspect ann lamp", "chat ann hello", "kill ann"] {
        insist(forest, &format!("teleport ann -60 60\n{line}"));
    }
    attempt(forest, "walk bob 45\nsanity bob 20\ntime night\nsource add pigs pigman 2\ntorch lamp broken\npause");
    let_ticks_pass(forest, 5);
    forest.ctl_lines("resume\nleave bob\nforget cat");
    let_ticks_pass(forest, 30);
    forest.ctl("join bob");
}

fn fail(forest: &Server) {
    for fault in FAULTS {
        attempt(forest, &format!("do bob fail_{fault}\nfail {fault}\ndo bob fail_none"));
    }
    attempt(forest, "spawn wreck post 190 190\nvanish wreck on sink\neval while true do end");
    insist(forest, "fail error 120");
    forest.process.wait_for_log("is switched off");
    forest.ctl("mod unruly on");
}

fn restore(forest: &Server) {
    let snapshots = forest.ctl_json("snapshots");
    let tick = &snapshots.as_array().unwrap().iter().find(|each| each["labels"][0] == "untouched").unwrap()["tick"];
    let undo = forest.ctl_json(&format!("restore 60 60 15 {tick}"))["undo"].clone();
    let_ticks_pass(forest, 15);
    forest.ctl(undo.as_str().unwrap());
    forest.ctl(&format!("restore bob {tick}"));
}

/// Changes a prefab, and gives a mod another version.
fn reload(forest: &Server) {
    write(&forest.setup.path("mine.toml"), "[prefabs.statue]\nradius = 1\n[extend.pigman]\ntags = ['pink']");
    let manifest = forest.setup.path("mods/meddler/mod.toml");
    write(&manifest, std::fs::read_to_string(&manifest).unwrap().replace("version = \"1\"", "version = \"2\""));
    forest.ctl_lines("reload\nspawn _ statue 5 5");
}

/// To before the reload, so the mod migrates again, and past some journeys.
fn roll_back(forest: &Server) {
    forest.ctl(&format!("rollback {}", tick_of(forest) - 120));
}

fn travel(forest: &Server, caves: &Server) {
    let before = [forest, caves].map(tick_of);
    insist(forest, "send ann caves");
    eventually("Ann to arrive", || caves.try_ctl("inspect ann").status.success().then_some(()));
    for (server, tick) in [forest, caves].into_iter().zip(before) {
        let_ticks_pass(server, 20);
        server.ctl(&format!("rollback {tick}"));
    }
    attempt(forest, "join bob");
    let_ticks_pass(forest, 45);
}

/// So that nothing goes unchecked because the mod never came to do it.
fn wait_for_all_of_the_api(forest: &Server, caves: &Server) {
    let page = released_file("docs/mod-api.md");
    let events = page.split("\n## ").find(|section| section.starts_with("Events")).unwrap();
    let events = events.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    let steps = include_str!("mods/meddler/steps.luau").lines();
    let steps = steps.filter_map(|line| line.strip_prefix("function steps.")?.split('(').next());
    let mut missing: BTreeSet<&str> = events.chain(steps).chain(COUNTED.split(' ')).collect();
    eventually("the mod to have done everything", || {
        for server in [forest, caves] {
            let counts: Value = server.ctl_json("inspect world")["components"]["notes"]["counts"].take();
            missing.retain(|name| counts[name].is_null());
        }
        println!("not yet done: {missing:?}");
        missing.is_empty().then_some(())
    });
}

#[test]
#[ignore = "needs the repository's history"]
fn the_mod_names_every_member_of_the_released_api() {
    let source = [include_str!("mods/meddler/init.luau"), include_str!("mods/meddler/steps.luau")].concat();
    let words: BTreeSet<&str> = source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    let page = released_file("docs/mod-api.md");
    // Only menus read `keys_of`.
    let members = page.lines().filter_map(|row| row.strip_prefix("| `")?.split([':', '(', '`']).next());
    let (used, unused): (Vec<_>, Vec<_>) = members.partition(|member| words.contains(member) || *member == "keys_of");
    assert!(used.len() > 100 && unused.is_empty(), "unused: {unused:?}");
}
