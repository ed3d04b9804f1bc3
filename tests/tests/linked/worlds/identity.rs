//! Copies, empty folders and forgotten settings: only one save is a world.

use coldflame_tests::Finished;

use super::*;

/// Another machine with the first world's settings, and its backup from before Ann left.
fn copy_of(database: &Database, first: &Server) -> Setup {
    let copy = database.world(0);
    std::fs::create_dir(copy.data_dir()).unwrap();
    std::fs::copy(first.setup.path("before.db"), copy.data_dir().join("before.db")).unwrap();
    copy
}

/// Checks that it ended for good, and gives the flag that it offers.
#[track_caller]
fn is_set_aside(ended: Finished, words: &str) -> String {
    assert_eq!(ended.status.code(), Some(3), "{}", ended.stderr);
    take_over_in(&ended.failure(&[words, "--test-copy"]))
}

fn take_over_in(error: &str) -> String {
    let (_, after) = error.rsplit_once("--take-over ").expect(error);
    format!("--take-over={}", String::from_iter(after.chars().take_while(char::is_ascii_digit)))
}

#[track_caller]
fn refusal(setup: &Setup) -> Finished {
    setup.try_start().expect_err("it started")
}

#[test]
fn a_copy_is_refused_while_the_world_lives_and_when_it_pauses_and_the_world_comes_back_from_a_crash() {
    let database = Database::new();
    let mut worlds = database.start_both();
    let mut ann = ann_in_the_second(&worlds);
    let copy = copy_of(&database, &worlds[0]);
    is_set_aside(refusal(&copy), "another server is running as `w0`");
    worlds[0].kill();
    is_set_aside(refusal(&copy), "in its place");
    worlds[0].restart();
    worlds[1].ctl("send ann w0");
    arrives(&mut ann, &worlds[0]);
    assert_eq!(census(&worlds), ["ann"]);
}

#[test]
fn a_copy_that_starts_while_the_database_is_away_stops_when_that_is_back() {
    let database = Database::new();
    let worlds = database.start_both();
    let _ann = ann_in_the_second(&worlds);
    database.run("ALTER TABLE worlds RENAME TO hidden");
    let mut copy = copy_of(&database, &worlds[0]).start();
    database.run("ALTER TABLE hidden RENAME TO worlds");
    is_set_aside(copy.process.finish(), "another server is running as `w0`");
    is_set_aside(refusal(&copy.setup), "in its place");
    assert_eq!(rows(worlds[1].ctl_json("worlds"))[0]["address"], worlds[0].game.to_string());
}

#[test]
fn a_take_over_stops_the_other_for_good_and_counts_once() {
    let database = Database::new();
    let mut worlds = database.start_both();
    let _ann = ann_in_the_second(&worlds);
    let (copy, [first, _]) = (copy_of(&database, &worlds[0]), &mut worlds);
    let mut usurper = with(&copy, &is_set_aside(refusal(&copy), "is running")).start();
    let ended = first.process.finish();
    assert_eq!(ended.status.code(), Some(3));
    ended.failure(&["another server has taken this world's name"]);
    eventually("the correction", || (!has_character(&usurper, "ann")).then_some(()));

    usurper.terminate().success();
    is_set_aside(refusal(&first.setup), "in its place");
    usurper.restart();
    let _first = with(&first.setup, &is_set_aside(refusal(&first.setup), "in its place")).start();
    usurper.process.finish();
    is_set_aside(refusal(&usurper.setup), "in its place");
}

#[test]
fn a_test_copy_reaches_neither_the_cluster_nor_the_backups_of_its_original() {
    let database = Database::new();
    let mut worlds = database.start_both();
    let _ann = ann_in_the_second(&worlds);
    let backups = database.folder.path().join("backups");
    let copy = copy_of(&database, &worlds[0]).set("backup.target_dir", backups.display());
    let mut test = with(&copy, "--test-copy").start();
    assert!(has_character(&test, "ann") && test.status()["cluster"].is_null());
    test.ctl_lines("reload\nban eve\nreset");
    test.terminate().success();
    assert!(!backups.exists() && !worlds[0].ctl("bans").contains("eve"));

    worlds[0].terminate().success();
    is_set_aside(refusal(&copy), "test copy");
    worlds[0].restart();
    assert_eq!(census(&worlds), ["ann"]);
}

#[test]
fn an_empty_folder_or_another_world_does_not_become_the_world_unless_that_is_asked_for() {
    let database = Database::new();
    database.world(0).start().terminate().success();
    let (empty, other) = (database.world(0), database.world(0));
    let error = refusal(&empty).failure(&["a world `w0` already", "is empty", "mounted", "backup"]);
    assert_eq!(std::fs::read_dir(empty.data_dir()).unwrap().count(), 0);
    unlinked(&other).start().terminate().success();
    refusal(&other).failure(&["holds another world"]);

    with(&empty, &take_over_in(&error)).start().terminate().success();
    empty.start();
}

#[test]
fn a_world_does_not_leave_by_forgetting_its_settings_and_a_backup_from_before_it_joined_is_still_it() {
    let database = Database::new();
    let mut alone = unlinked(&database.world(0)).start();
    join(&alone, "ann").leave();
    alone.ctl("backup before.db");
    alone.terminate().success();
    let linked = alone.setup.clone().set("cluster.database", &database.setting).set("cluster.world", "w0");
    let (mut first, _second) = (linked.start(), database.world(1).start());
    first.ctl("send ann w1");
    first.terminate().success();
    refusal(&alone.setup).failure(&["`w0` in a cluster", "--test-copy", "--leave-cluster"]);
    refusal(&with(&linked, "--leave-cluster")).failure(&["no cluster settings"]);

    let restored = copy_of(&database, &first).start();
    eventually("the correction", || (!has_character(&restored, "ann")).then_some(()));
}

#[test]
fn a_backup_is_refused_if_the_cluster_has_forgotten_who_left_since_or_has_gone_another_way() {
    for (is_forgotten, words) in [(true, "older than cluster.keep_days"), (false, "in its place")] {
        let database = Database::new();
        let mut worlds = database.start_both();
        let mut ann = ann_in_the_second(&worlds);
        worlds[1].ctl("send ann w0");
        arrives(&mut ann, &worlds[0]);
        eventually("the arrival", || (worlds[0].ctl_json("where ann")["travelling"] == false).then_some(()));
        worlds[0].terminate().success();
        let stale = if is_forgotten {
            database.run("DELETE FROM crossings WHERE world = 'w0' AND number = 1");
            copy_of(&database, &worlds[0])
        } else {
            // The second crossing is now one that another process has made.
            database.run("DELETE FROM crossings WHERE world = 'w0' AND number = 2");
            database.run("UPDATE crossings SET world = 'w0' WHERE world = 'w1' AND number = 2");
            worlds[0].setup.clone()
        };
        refusal(&stale).failure(&[words, "--test-copy"]);
    }
}
