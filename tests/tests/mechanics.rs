//! The four mechanics, as two `coldflame-stub play` processes see them.

use coldflame_tests::{Process, Server, Setup, eventually};
use serde_json::{Value, json};

/// Ann, who is a coach, and Bob, both at the spawn point of an empty world.
fn two_players() -> (Server, [Process; 2]) {
    let server = Setup::empty_world().start();
    let players = ["--name ann --character wolfgang", "--name bob"].map(|who| {
        let mut player = Process::start(&mut server.stub(&format!("play --json {who}")));
        sees(&mut player, json!({ "type": "view" }));
        player
    });
    (server, players)
}

fn contains(value: &Value, part: &Value) -> bool {
    match part.as_object() {
        Some(fields) => fields.iter().all(|(key, part)| contains(&value[key], part)),
        None => value == part,
    }
}

/// Waits for a line that has all of `part`, and gives its tick.
#[track_caller]
fn sees(player: &mut Process, part: Value) -> u64 {
    player.wait_for_json(&part.to_string(), |line| contains(line, &part))["tick"].as_u64().unwrap()
}

/// The same, for what both have to see in the same tick.
#[track_caller]
fn both_see([ann, bob]: &mut [Process; 2], part: Value) -> u64 {
    let tick = sees(ann, part.clone());
    assert_eq!(sees(bob, part), tick);
    tick
}

/// Has both walk until `part` happens, and gives the later of the ticks at which it does.
#[track_caller]
fn both_walk(players: &mut [Process; 2], direction: &str, part: Value) -> u64 {
    players.iter_mut().for_each(|player| player.send(&format!("walk {direction}")));
    let arrive = |player: &mut Process| {
        let tick = sees(player, part.clone());
        player.send("stop");
        tick
    };
    players.iter_mut().map(arrive).max().unwrap()
}

#[test]
fn one_uses_a_torch_and_both_see_it_switch_and_its_flame_six_ticks_later() {
    let (server, mut players) = two_players();
    server.ctl("spawn torch vault_torch 2 -1");
    both_see(&mut players, json!({ "type": "enter", "prefab": "vault_torch", "on": false }));
    players[0].send("use vault_torch");
    let switched = both_see(&mut players, json!({ "changed": { "on": true, "pose": "idle_on" }, "flame": 0 }));
    assert_eq!(both_see(&mut players, json!({ "event": "sound", "name": "switch_on" })), switched);
    let light = json!({ "radius": 3.0, "intensity": 0.25, "falloff": 0.5, "colour": [180, 240, 255] });
    assert_eq!(both_see(&mut players, json!({ "type": "enter", "tags": ["FX"], "light": light })), switched + 6);
    assert_eq!(both_see(&mut players, json!({ "tags_removed": ["cooldown"], "flame": 2 })), switched + 15);
}

#[test]
fn one_blows_the_whistle_and_the_other_sees_coaching_and_what_comes_of_it() {
    let (server, [mut ann, mut bob]) = two_players();
    server.ctl_lines("spawn pig pigman 3 0\nfollow pig bob\nsanity bob 100");
    ann.send("whistle");
    let began = sees(&mut bob, json!({ "name": "ann", "tags_added": ["coaching"] }));
    assert_eq!(sees(&mut bob, json!({ "type": "sanity", "sanity": 105.0 })), began + 210);
    let buff = json!({ "prefab": "pigman", "changed": { "buff": "wolfgang_coach_buff", "damage_multiplier": 2.0 } });
    assert_eq!(sees(&mut bob, buff), began + 219);
    ann.send("whistle");
    sees(&mut bob, json!({ "name": "ann", "tags_removed": ["coaching"] }));

    ann.close_input();
    let all_that_ann_saw = ann.finish().success();
    assert_eq!(all_that_ann_saw.matches(r#""type":"sanity""#).count(), 1, "Bob's sanity is his alone to see");
}

#[test]
fn a_killed_deerclops_leaves_a_corpse_that_erodes_for_both_when_its_source_is_removed() {
    let (server, mut players) = two_players();
    server.ctl_lines("source add monster bearger,deerclops\nspawn giant deerclops 10 0");
    both_see(&mut players, json!({ "type": "enter", "prefab": "deerclops" }));
    server.ctl("kill giant");
    both_see(&mut players, json!({ "type": "remove", "prefab": "deerclops", "cause": "died" }));
    both_see(&mut players, json!({ "type": "enter", "prefab": "deerclopscorpse", "x": 10.0 }));
    assert_eq!(server.status()["corpses"], 1);

    server.ctl("source remove monster");
    let began = both_see(&mut players, json!({ "prefab": "deerclopscorpse", "tags_added": ["eroding"] }));
    assert_eq!(both_see(&mut players, json!({ "type": "remove", "cause": "eroded" })), began + 60);
    assert_eq!(server.status()["corpses"], 0);
}

/// Both have just walked out of sight of a boat and a post beside it, at the tick given.
fn away_from_a_boat() -> (Server, [Process; 2], u64) {
    let (server, mut players) = two_players();
    server.ctl_lines("spawn boat pirate_boat 61 0\nspawn post post 61 1");
    both_see(&mut players, json!({ "type": "enter", "prefab": "pirate_boat" }));
    // Most of the way, which would only take time.
    server.ctl_lines("teleport ann -19 0\nteleport bob -19 0");
    let left = both_walk(&mut players, "west", json!({ "type": "leave", "prefab": "pirate_boat" }));
    (server, players, left)
}

#[test]
fn a_boat_is_gone_when_both_have_stayed_away_ten_seconds() {
    let (server, mut players, left) = away_from_a_boat();
    eventually("ten seconds to pass", || (server.status()["tick"].as_u64() > Some(left + 301)).then_some(()));
    both_walk(&mut players, "east", json!({ "type": "enter", "prefab": "post" }));
    for player in &mut players {
        player.close_input();
        let seen = player.finish().success();
        let about_the_boat = seen.lines().filter(|line| line.contains("pirate_boat"));
        let kinds: Vec<Value> = about_the_boat.map(|line| line.parse::<Value>().unwrap()["type"].take()).collect();
        assert_eq!(kinds, ["enter", "leave"]);
    }
    assert!(server.entities().iter().all(|entity| entity["prefab"] != "pirate_boat"));
}

#[test]
fn a_boat_is_still_there_when_they_come_back_sooner() {
    let (server, mut players, _) = away_from_a_boat();
    both_walk(&mut players, "east", json!({ "type": "enter", "prefab": "pirate_boat" }));
    let boat = server.entities().into_iter().find(|entity| entity["label"] == "boat").unwrap();
    assert_eq!((&boat["asleep"], &boat["vanishes_in_ticks"]), (&json!(false), &Value::Null));
}
