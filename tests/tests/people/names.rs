//! Commands find the player who is meant, here or away, and say so when there is none.

use coldflame_protocol::{CloseReason, Position};
use coldflame_tests::{Player, Setup, eventually, run};
use serde_json::{Value, json};

#[test]
fn a_name_of_two_words_is_never_taken_for_its_first() {
    let server = Setup::empty_world().start();
    let mut lee = server.join("Ann Lee");
    assert_eq!(server.ctl("mute ann lee 2h griefing"), "ann lee is muted for 2h: griefing\n");

    let _ann = server.join("Ann");
    for line in ["ban Ann Lee 2h griefing", "kick Ann Lee", "chat Ann Lee hi", "teleport Ann Lee", "join Ann Lee"] {
        server.try_ctl(line).failure(&["could mean `Ann` or `Ann Lee`"]);
    }
    server.try_ctl("ban Ann Lea 2h griefing").failure(&["`Lea` is between the name and the duration"]);
    assert_eq!(server.ctl_json("bans"), json!([]));
    let banned = run(&mut server.ctl_command(["ban", "Ann Lee", "2h", "griefing"]), "").success();
    assert_eq!(banned, "Ann Lee is banned for 2h: griefing\ndisconnected Ann Lee\n");
    assert_eq!(lee.wait_for_end().close_reason(), Some(CloseReason::Banned));
}

#[test]
fn a_name_that_is_both_a_label_and_a_players_needs_an_id() {
    let server = Setup::empty_world().start();
    let rock = server.ctl_json("spawn ann rock 5 5")["id"].clone();
    let ann = server.join("ann");
    for line in ["remove ann", "inspect ann", "teleport ann 1 1"] {
        server.try_ctl(line).failure(&[&format!("the player {} or the entity {rock}", ann.id())]);
    }
    server.ctl_lines(&format!("remove {rock}\ninspect ann"));
}

#[test]
fn a_command_on_something_unknown_says_so() {
    let server = Setup::empty_world().start();
    server.join("mallory").leave();
    for verb in ["ban", "mute", "allow"] {
        let answer = server.ctl(&format!("{verb} malory"));
        assert!(answer.contains("nobody has joined under that name, `malory`; did you mean `mallory`?"), "{answer}");
        assert!(!server.ctl(&format!("{verb} mallory")).contains("nobody"));
    }
    server.ctl_lines("source add pigs pigman\nspawn pig pigman 0 0");
    assert!(server.ctl("source remove pig").contains("no persist source `pig`; did you mean `pigs`?"));
    assert_eq!(server.ctl("source remove pigs"), "ok\n");
    assert!(server.ctl("tag pig famous off").contains("has no tag `famous`"));
    server.try_ctl("tell dan hello").failure(&["no player `dan` is connected"]);
}

#[test]
fn an_absent_player_is_listed_inspected_and_teleported() {
    let mut server = Setup::default_world().start();
    let (ann, _bob) = (server.join("Ann"), server.join("bob"));
    let present = server.ctl_json("inspect Ann");
    ann.leave();
    let absent = eventually("her to leave", || Some(server.ctl_json("inspect ann")).filter(|it| it["absent"] == true));
    let components = |details: &Value| Vec::from_iter(details["components"].as_object().unwrap().keys().cloned());
    assert_eq!((&absent["id"], components(&absent)), (&present["id"], components(&present)));
    assert_eq!(absent["carries"].as_array().unwrap().len(), present["held"].as_array().map_or(0, Vec::len));
    server.ctl_lines("teleport ann 200 -200\nteleport bob ann");
    assert_eq!(server.ctl_json("inspect bob")["x"], 200.0);
    server.try_ctl("teleport ann 5").failure(&["Z is missing"]);
    assert_eq!(server.ctl_json("names BO")[0]["connected"], true);

    server.terminate();
    server.restart();
    let listed = &server.ctl_json("names")[0];
    assert_eq!(
        [&listed["name"], &listed["connected"], &listed["address"]],
        [&json!("Ann"), &json!(false), &json!("127.0.0.1")]
    );
    assert!(listed["last_seen"].as_str().unwrap() > "2026", "{listed}");
    let ann = server.join("Ann");
    assert_eq!(ann.position(ann.id()), Position::from_units(200, -200));
    server.setup.run("replay --verify").success();
}

#[test]
fn the_time_of_day_is_set_for_the_server_and_its_clients() {
    use coldflame_protocol::component::{Clock, Phase};

    let server = Setup::default_world().start();
    let mut ann = server.join("ann");
    server.ctl("time dusk");
    assert_eq!(server.status()["phase"], "dusk");
    ann.wait_until("dusk", |ann| {
        ann.replica().private().get::<Clock>().is_some_and(|clock| clock.phase(ann.replica().tick()) == Phase::Dusk)
    });
}

#[test]
fn status_has_the_countdown_and_the_maps_address_may_end_in_a_slash() {
    let server = Setup::empty_world().start();
    assert_eq!(server.status().get("shutdown_in_seconds"), Some(&Value::Null));
    server.ctl("shutdown 2d");
    assert!((170_000..=172_800).contains(&server.status()["shutdown_in_seconds"].as_u64().unwrap()));
    assert!(server.ctl("status").contains("shutdown     in 2d"));

    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build());
    let page = |path| agent.get(format!("http://{}{path}", server.http)).call().unwrap().into_body().read_to_string();
    assert_eq!(page("/admin/").unwrap(), page("/admin").unwrap());
}

#[test]
fn guests_are_forgotten_with_their_characters_and_nobody_else_is() {
    let server = Setup::empty_world().set("access.guest_seconds", 1).start();
    let as_guest = |name| Player::join(server.options(name).guest());
    let _staying = as_guest("staying");
    server.join("regular").leave();
    as_guest("regular").leave();
    run(&mut server.stub("swarm --clients 3 --for 1s"), "").success();
    let names = || Vec::from_iter(server.ctl_json("names").as_array().unwrap().iter().map(|row| row["name"].clone()));
    eventually("the bots to be forgotten", || (names() == ["regular", "staying"]).then_some(()));
    eventually("their characters to go", || (!server.try_ctl("inspect bot-2").status.success()).then_some(()));
    server.ctl("inspect regular");
}
