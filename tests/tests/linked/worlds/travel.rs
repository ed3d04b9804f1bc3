//! Going from one to the other, whatever happens to either.

use super::*;

#[test]
fn a_player_takes_all_along_and_is_led_there_from_any_world() {
    let database = Database::new();
    let worlds @ [first, second] = &database.start_both();
    let mut ann = ann_in_the_second(worlds);
    assert_eq!((census([first]), census([second])), (vec![], vec!["ann".into()]));
    assert_eq!(first.ctl_json("where ANN")["world"], "w1");
    first.try_ctl("send ann w1").failure(&["ann is in `w1`"]);
    first.try_ctl("forget ann").failure(&["ann is in `w1`"]);
    second.try_ctl("send ann w7").failure(&["w7"]);

    let portal = ann.wait_for_prefab("portal");
    ann.client.act(Action::Use(portal)).unwrap();
    arrives(&mut ann, first);
    ann.leave();
    let ann = join(second, "ann");
    assert!(is_in(&ann, first) && !has_character(second, "ann"));
    assert_eq!(census(worlds), ["ann"]);
    worlds.iter().for_each(|world| _ = world.setup.run("replay --verify").success());
}

#[test]
fn neither_a_rollback_nor_a_restored_backup_brings_back_one_who_has_left() {
    let database = Database::new();
    let mut worlds = database.start_both();
    let _ann = ann_in_the_second(&worlds);
    let [first, _] = &mut worlds;
    first.ctl("rollback before");
    assert!(!has_character(first, "ann"));

    first.kill();
    std::fs::remove_dir_all(first.setup.data_dir()).and_then(|()| std::fs::create_dir(first.setup.data_dir())).unwrap();
    std::fs::rename(first.setup.path("before.db"), first.setup.data_dir().join("before.db")).unwrap();
    first.restart();
    eventually("the correction", || (!has_character(first, "ann")).then_some(()));
    first.setup.run("replay --verify").success();
    assert_eq!(census(&worlds), ["ann"]);
}

#[test]
fn a_world_that_is_gone_gives_up_its_players_only_to_a_rescue() {
    let database = Database::new();
    let mut worlds = database.start_both();
    ann_in_the_second(&worlds).leave();
    let [first, second] = &mut worlds;
    first.try_ctl("rescue w1 confirm").failure(&["`w1` is up"]);
    second.terminate().success();
    let (listed, _bob) = (rows(first.ctl_json("worlds")), join(first, "bob"));
    assert_eq!((&listed[0]["up"], &listed[1]["name"], &listed[1]["up"]), (&true.into(), &"w1".into(), &false.into()));
    first.try_ctl("send bob w1").failure(&["w1"]);
    first.ctl("forget bob");
    refused(as_player(first, "ann"), CloseReason::Busy);

    first.try_ctl("rescue w1").failure(&["as it was when it last travelled", "confirm"]);
    first.ctl("rescue w1 confirm");
    let _ann = join(first, "ann");
    second.restart();
    eventually("the correction", || (!has_character(second, "ann")).then_some(()));
    assert_eq!(census(&worlds), ["ann"]);
}

#[test]
fn while_the_database_fails_those_who_belong_play_and_bans_wait() {
    let database = Database::new();
    let [mut first, second] = database.start_both();
    join(&first, "ann").leave();
    // A crash may take the last second with it, and so a character that is this new.
    first.ctl("save");
    database.run("ALTER TABLE worlds RENAME TO hidden");
    first.process.wait_for_log("cannot be reached");
    first.kill();
    first.restart();
    let mut ann = join(&first, "ann");
    refused(as_player(&first, "bob"), CloseReason::Busy);
    first.try_ctl("send ann w1").failure(&["cannot be reached"]);
    first.try_ctl("ban eve").failure(&["in force here"]);
    assert!(first.status()["cluster"]["database_error"].is_string());

    first.kill();
    database.run("ALTER TABLE hidden RENAME TO worlds");
    first.restart();
    eventually("the ban", || second.ctl("bans").contains("eve").then_some(()));
    eventually("the journey", || first.try_ctl("send ann w1").status.success().then_some(()));
    arrives(&mut ann, &second);
}

#[test]
fn a_player_whom_the_next_world_will_not_take_comes_back_and_is_told_why() {
    for (key, value, reason) in [
        ("server.password", "another", "this server needs a password"),
        ("access.allow_list_only", "true", "allow list"),
        ("access.ticket_secrets", "secret", "ticket"),
    ] {
        let database = Database::new();
        let second = database.world(1).file("secret", "0123456789abcdef".repeat(4)).set(key, value).start();
        let first = database.world(0).start();
        let mut ann = join(&first, "ann");
        equip(&first, &["ann".into()]);
        let portal = ann.wait_for_prefab("portal");
        ann.client.act(Action::Use(portal)).unwrap();
        ann.wait_for_change(reason, |change| {
            matches!(change, Change::Notice { text, .. } if text.starts_with("You cannot travel to w1: ") && text.contains(reason))
        });
        assert!(is_in(&ann, &first) && !has_character(&second, "ann"));
        assert_eq!(census([&first, &second]), ["ann"]);
    }
}

#[test]
fn a_player_who_cannot_reach_the_next_world_comes_back() {
    let (database, silent) = (Database::new(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    let _second = database.world(1).set("cluster.address", silent.local_addr().unwrap()).start();
    let first = database.world(0).start();
    let mut ann = join(&first, "ann");
    first.ctl("send ann w1");
    hears(&mut ann, "You cannot travel to w1: your client cannot reach it.");
    assert!(is_in(&ann, &first));
}

#[test]
fn nobody_is_sent_to_a_world_that_could_not_read_what_goes_along() {
    let database = Database::new();
    let [first, _second] = &database.start_both();
    ["ann", "bob"].into_iter().for_each(|name| join(first, name).leave());
    // As if it ran the release from before that table, which reads whatever has not been crafted.
    database.run("UPDATE saves SET epoch = 0 WHERE world = 'w1'");
    first.ctl("send bob w1");
    database.run("UPDATE saves SET epoch = 1, payload_format = 0 WHERE world = 'w1'");
    first.try_ctl("send ann w1").failure(&["`w1` has to be upgraded first"]);
    assert!(has_character(first, "ann"));
}
