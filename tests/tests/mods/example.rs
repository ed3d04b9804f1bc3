//! The berry bushes, through every way in.

use coldflame_tests::{Process, Setup};
use serde_json::json;

use crate::{command, write};

fn berries() -> Setup {
    let setup = Setup::default_world().config("[content]\nmods = [\"berries\"]\n");
    write(&setup, "berries/mod.toml", include_str!("berries/mod.toml"));
    write(&setup, "berries/prefabs.toml", include_str!("berries/prefabs.toml"));
    write(&setup, "berries/init.luau", include_str!("berries/init.luau"));
    setup
}

#[test]
fn players_and_the_operator_pick_berries_and_each_sees_only_their_share() {
    let server = berries().start();
    let [mut ann, mut bob] = ["ann", "bob"].map(|name| {
        let mut player = Process::start(&mut server.stub(&format!("play --json --name {name}")));
        player.wait_for_json("the view", |line| line["type"] == "view");
        player
    });
    let id = server.ctl_json("spawn shrub berry_bush 0 0")["id"].clone();
    for player in [&mut ann, &mut bob] {
        let bush = player.wait_for_json("the bush", |line| line["id"] == id);
        assert_eq!(bush["components"], json!({ "bush": { "berries": 2 } }));
    }

    ann.send(&format!("do pick {id}"));
    ann.wait_for_json("a fuller belly", |line| line["components"]["belly"]["food"] == 60);
    bob.wait_for_json("one berry", |line| line["components"]["bush"] == json!({ "berries": 1 }));
    server.ctl("do ann pick shrub");
    server.try_ctl("do bob pick shrub").failure(&["the bush is bare"]);
    bob.send(&format!("do pick {id}"));
    assert_eq!(bob.wait_for_json("the answer", |line| line["type"] == "answer")["reason"], "the bush is bare");

    let whole = json!({ "bush": { "berries": 0, "picks": 2 } });
    assert_eq!(server.ctl_json("inspect shrub")["components"], whole);
    assert_eq!(server.ctl_json("entities berry_bush")[0]["components"], whole);
    assert_eq!(server.ctl_json("inspect ann")["components"]["belly"]["food"], 70);
    assert_eq!(server.ctl("harvest"), "2 picks\n");
    let listed = &server.ctl_json("mods")[1];
    assert_eq!(
        [&listed["name"], &listed["version"], &listed["faults"]],
        [&json!("berries"), &json!("1.0.0"), &json!(0)]
    );
    assert!(listed["on"] == true && listed["calls"].as_u64() >= Some(7) && listed["time_ms"].as_f64() > Some(0.0));

    let seen_by_bob = bob.output();
    assert!(!seen_by_bob.contains("picks"));
    assert!(seen_by_bob.lines().filter(|line| line.contains("belly")).all(|line| line.contains(r#""food":50"#)));
    assert_eq!(server.status()["divergences"], 0);
}

#[test]
fn a_scenario_has_the_mod_only_with_the_settings_and_its_hooks_run() {
    let scenario = "0 join ann\n0 spawn shrub berry_bush 1 0\n0 spawn giant bearger 9 0\n0 spawn far post 500 0\n\
        0 vanish far on leave-a-rock\n1 do ann pick shrub\n2 harvest\n2 kill giant\n1801 end";
    let setup = berries().file("pick.scenario", scenario);
    let trace = command(&setup, "scenario pick.scenario --config coldflame.toml").success();
    for line in ["1 ann belly.food 60", "2 world answer 1 picks", "2 world corpses 1", "1801 shrub bush.berries 2"] {
        assert!(trace.lines().any(|traced| traced == line), "no {line:?} in\n{trace}");
    }
    assert!(trace.contains(" spawn rock\n"), "{trace}");
    command(&setup, "scenario pick.scenario").failure(&["harvest"]);
}
