//! Worlds that join a cluster, leave it, or are replaced.

use super::*;

#[test]
fn a_world_joins_with_its_players_once_no_name_clashes_and_leaves_with_them() {
    let database = Database::new();
    let (first, linked) = (database.world(0).start(), database.world(1));
    let mut second = unlinked(&linked).start();
    [(&first, "ann"), (&second, "ann"), (&second, "bob")]
        .into_iter()
        .for_each(|(world, name)| join(world, name).leave());
    [&first, &second].into_iter().for_each(|world| Player::join(world.options("cy")).leave());
    second.ctl("ban eve");
    second.try_ctl("worlds").failure(&["not linked"]);
    second.terminate().success();
    linked.try_start().expect_err("it started").failure(&["clash", "`ann`, `cy`\n"]);
    assert_eq!((rows(first.ctl_json("worlds")).len(), first.ctl("bans").contains("eve")), (1, false));

    second.restart();
    second.ctl_lines("forget ann\nforget cy");
    second.terminate().success();
    second = linked.start();
    assert!(first.ctl("bans").contains("eve"));
    assert!(is_in(&join(&first, "bob"), &second));
    first.ctl("send ann w1");
    assert!(is_in(&join(&first, "ann"), &second));

    second.terminate().success();
    first.try_ctl("retire w1").failure(&["2 characters", "confirm"]);
    first.ctl("retire w1 confirm");
    linked.try_start().expect_err("it started").failure(&["retired"]);
    second = with(&unlinked(&linked), "--leave-cluster").start();
    assert!(has_character(&second, "ann") && is_in(&join(&second, "bob"), &second));
    refused(second.options("ann"), CloseReason::NameTaken);
    assert!(is_in(&join(&first, "bob"), &first));
}

#[test]
fn a_cluster_moves_to_a_new_database_by_leaving_the_old() {
    let (old, new) = (Database::new(), Database::new());
    let mut worlds = old.start_both();
    ann_in_the_second(&worlds).leave();
    for world in &mut worlds {
        world.terminate().success();
        let moved = world.setup.clone().set("cluster.database", &new.setting);
        moved.try_start().expect_err("it started").failure(&["not the database that this world is linked to"]);
        with(&unlinked(&moved), "--leave-cluster").start().terminate().success();
        *world = moved.start();
    }
    let mut ann = join(&worlds[0], "ann");
    worlds[1].ctl("send ann w0");
    arrives(&mut ann, &worlds[0]);
    assert_eq!(census(&worlds), ["ann"]);
}

#[test]
fn words_for_psql_name_a_server_and_never_a_file() {
    let database = Database::new();
    let words = format!("host='{}' user=ann password=hunter2", database.folder.path().display());
    let world = Setup::empty_world().config(&format!("[cluster]\nworld = 'w0'\ndatabase = \"{words}\""));
    let error = world.try_start().expect_err("it started").failure(&["port 5432", "error connecting to server"]);
    let files = walkdir::WalkDir::new(world.path("")).into_iter().map(|entry| entry.unwrap().into_path());
    assert!(!format!("{error} {:?}", Vec::from_iter(files)).contains("hunter2"), "{error}");
}

#[test]
fn bad_settings_are_refused_without_showing_the_password() {
    let database = Database::new();
    let foreign = database.folder.path().join("notes.txt");
    std::fs::write(&foreign, "these are not tables, and stay as they are").unwrap();
    for (key, value, words) in [
        ("cluster.world", "", "set both"),
        ("cluster.world", "the caves", "letters, digits"),
        ("cluster.address", "play.example", "a host and a port"),
        ("cluster.database", "mysql://ann:hunter2@localhost/game", "postgres://"),
        ("cluster.database", "postgres://ann:hunter2@localhost/game?sslmode=verify", "verify-full"),
        ("cluster.database", "Host=localhost;Password=hunter2", "postgres://"),
        ("cluster.database", "ann:hunter2@localhost/game", "postgres://"),
        ("cluster.database", foreign.to_str().unwrap(), "not a database"),
    ] {
        let error = database.world(0).set(key, value).try_start().expect_err("it started").failure(&[words]);
        assert!(!error.contains("hunter2"), "{error}");
    }
}
