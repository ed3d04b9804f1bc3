//! Labelled saves, backups on a schedule, and starting afresh.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use coldflame_protocol::CloseReason;
use coldflame_tests::{Player, Server, Setup, coldflame, eventually, run};
use serde_json::{Value, json};

use crate::{hears, refused, with_key};

fn snapshots(server: &Server) -> Vec<Value> {
    serde_json::from_value(server.ctl_json("snapshots")).unwrap()
}

/// Fills the megabyte that the server may keep, until only the labelled are left of the snapshots so far.
fn outlive_history(server: &Server) {
    let newest = snapshots(server).last().unwrap()["tick"].as_u64();
    let is_labelled_or_new = |each: &Value| each["labels"] != json!([]) || each["tick"].as_u64() > newest;
    server.ctl_lines(&String::from_iter((0..5000).map(|at| format!("spawn _ post {} {at}\n", at * 7919 % 10_007))));
    let after = server.ctl_json("save")["tick"].as_u64();
    eventually("old history to go", || {
        server.ctl_lines(&"save\n".repeat(4));
        let all = snapshots(server);
        (all.iter().all(is_labelled_or_new) && all.iter().all(|each| each["tick"].as_u64() != after)).then_some(())
    });
}

#[test]
fn a_labelled_save_outlasts_retention_a_crash_and_salvage_until_it_is_let_go() {
    let mut server = Setup::empty_world().set("storage.keep_megabytes", 1).start();
    server.ctl("spawn statue rock 1 1");
    let tick = server.ctl_json("save opening-day")["tick"].clone();
    server.try_ctl("save opening-day").failure(&["in use"]);
    for label in ["snapshot", "10m", "tick5", "a/b"] {
        server.try_ctl(&format!("save {label}")).failure(&["cannot be a label"]);
    }
    outlive_history(&server);
    server.kill();
    server.setup.run("replay --verify").success();
    server.setup.run("salvage salvaged.db").success();
    std::fs::remove_dir_all(server.setup.data_dir()).unwrap();
    std::fs::create_dir(server.setup.data_dir()).unwrap();
    std::fs::rename(server.setup.path("salvaged.db"), server.setup.data_dir().join("coldflame.db")).unwrap();
    server.restart();

    assert_eq!((&snapshots(&server)[0]["tick"], &snapshots(&server)[0]["labels"]), (&tick, &json!(["opening-day"])));
    server.try_ctl("rollback opening-dya").failure(&["is not a moment", "did you mean `opening-day`?"]);
    assert_eq!(server.ctl_json("rollback opening-day")["tick"], tick);
    assert_eq!(Vec::from_iter(server.entities().iter().map(|entity| &entity["label"])), ["statue"]);
    server.ctl("unsave opening-day");
    outlive_history(&server);
    server.try_ctl(&format!("rollback {tick}")).failure(&["no longer kept"]);
}

#[test]
fn backups_come_on_a_schedule_and_only_the_oldest_of_those_go() {
    let setup = Setup::empty_world().config("[backup]\ninterval_seconds = 1\nkeep = 2\ntarget_dir = 'copies'");
    let (folder, mut seen) = (setup.path("copies"), BTreeSet::new());
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("by-hand.db"), "").unwrap();
    let server = setup.start();
    let names = || std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let scheduled = || BTreeSet::from_iter(names().filter(|name| name.starts_with("sched") && name.ends_with(".db")));
    eventually("four backups", || {
        seen.extend(scheduled());
        (seen.len() >= 4).then_some(())
    });
    std::fs::write(setup.path("coldflame.toml"), "backup.interval_seconds = 0").unwrap();
    server.ctl("reload");
    let kept = eventually("two to be left", || Some(scheduled()).filter(|kept| kept.len() == 2));
    assert!(kept.first() >= seen.iter().nth(2) && folder.join("by-hand.db").exists(), "{kept:?} of {seen:?}");
    run(coldflame(["replay", "--verify", "--data-dir"]).arg(folder.join(kept.last().unwrap())), "").success();
}

fn backups_in(folder: &Path) -> BTreeSet<PathBuf> {
    let files = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == "db")).collect()
}

#[test]
fn backups_are_made_by_default() {
    let server = Setup::empty_world().start();
    let first = eventually("a backup", || backups_in(&server.setup.data_dir().join("backups")).pop_first());
    run(coldflame(["replay", "--verify", "--data-dir"]).arg(first), "").success();
}

#[test]
fn worlds_and_their_copies_share_a_folder_but_not_a_schedule() {
    let folder = Setup::empty_world();
    let (shared, world) =
        (folder.path(""), || Setup::empty_world().set("backup.target_dir", folder.path("").display()));
    let mut daily = world().start();
    let first = eventually("a backup", || backups_in(&shared).pop_first());
    let _other = world().start();
    let kept = eventually("the other world's", || Some(backups_in(&shared)).filter(|all| all.len() == 2));
    daily.terminate();
    daily.restart();

    let copy = world().set("backup.interval_seconds", 1).set("backup.keep", 1);
    std::fs::create_dir(copy.data_dir()).unwrap();
    std::fs::copy(&first, copy.data_dir().join("coldflame.db")).unwrap();
    let (_copy, mut seen) = (copy.start(), BTreeSet::new());
    eventually("the copy to replace its own", || {
        let now = backups_in(&shared);
        seen.extend(now.clone());
        (seen.len() >= 5 && now.len() == 3).then_some(())
    });
    assert!(backups_in(&shared).is_superset(&kept));
}

#[test]
fn a_reset_backs_up_makes_a_new_world_around_the_players_and_can_be_undone() {
    let mut server = Setup::default_world().start();
    let mut ann = Player::join(with_key(&server, "ann", 1));
    let (old_character, fingerprint) = (ann.id(), server.fingerprint.clone());
    let statue = server.ctl_json("spawn statue rock 1 1")["id"].as_u64();
    server.ctl("ban mallory");
    let trees = |server: &Server| {
        Vec::from_iter(server.ctl_json("entities tree").as_array().unwrap().iter().map(|tree| tree["x"].clone()))
    };
    let old_trees = trees(&server);

    let reset = server.ctl_json("reset 7");
    hears(&mut ann, "The world has been reset.");
    assert_ne!(ann.id(), old_character);
    assert!(server.entities().iter().all(|entity| entity["id"].as_u64() > statue), "ids never go back");
    assert!(!trees(&server).is_empty() && trees(&server) != old_trees);
    run(&mut coldflame(["replay", "--verify", "--data-dir", reset["backup"].as_str().unwrap()]), "").success();

    server.kill();
    server.restart();
    assert_eq!(server.fingerprint, fingerprint);
    server.try_ctl("inspect statue").failure(&["there is no entity"]);
    refused(with_key(&server, "ann", 2), CloseReason::NameTaken);
    refused(server.options("mallory"), CloseReason::Banned);
    server.ctl(&format!("rollback {}", reset["undo_tick"]));
    assert_eq!((server.ctl_json("inspect statue")["id"].as_u64(), trees(&server)), (statue, old_trees));
    server.terminate().success();
    server.setup.run("replay --verify").success();
}

#[test]
fn there_is_no_reset_without_its_backup() {
    let server = Setup::empty_world().file("taken", "").set("backup.target_dir", "taken").start();
    server.ctl("spawn statue rock 1 1");
    server.try_ctl("reset").failure(&["the world is left as it is", "taken"]);
    server.ctl("inspect statue");
}
