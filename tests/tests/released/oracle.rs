//! The release is an oracle for the simulation: from each of its snapshots, today's code has to arrive at the next.

use std::collections::BTreeSet;
use std::path::Path;

use coldflame_tests::{Build, Setup, eventually, run};
use serde_json::Value;

use crate::recording::Recording;
use crate::{copy_folder, verify};

fn today(released: &Setup) -> Setup {
    released.clone().build(Build::Today)
}

fn database(setup: &Setup) -> rusqlite::Connection {
    rusqlite::Connection::open(setup.data_dir().join("coldflame.db")).unwrap()
}

/// Says how today's replay of this world differs from the release's, if it does.
fn compare(released: &Setup) -> Result<(), String> {
    let (theirs, ours) = (verify(released), today(released).run("replay --verify --json"));
    // A snapshot's hash is among those that are checked.
    let [snapshots, hashes] = ["snapshots_verified", "hashes_verified"].map(|key| theirs[key].as_u64().unwrap());
    assert!(snapshots >= 10 && hashes + 1 >= snapshots, "too little was recorded: {theirs}");
    let report: Value = ours.stdout.parse().map_err(|_| ours.stderr)?;
    if theirs.as_object().unwrap().iter().all(|(key, value)| report[key] == *value) {
        return Ok(());
    }
    // A snapshot's own tick is loaded, and not replayed.
    let entities = report["first_difference"].as_u64().map(|tick| differing_entities(released, tick - 1));
    Err(format!("the release: {theirs}\ntoday: {report}\n{}", entities.unwrap_or_default()))
}

fn differing_entities(released: &Setup, tick: u64) -> String {
    let [theirs, ours] = [released.clone(), today(released)].map(|setup| {
        let entities = setup.run(&format!("replay --json --to {tick}")).json();
        BTreeSet::from_iter(entities.as_array().unwrap().iter().map(Value::to_string))
    });
    let mut text = format!("entities that differ at tick {tick}:\n");
    for (build, one, other) in [("the release", &theirs, &ours), ("today", &ours, &theirs)] {
        text.extend(one.difference(other).take(5).map(|entity| format!("{build}: {entity}\n")));
    }
    text
}

/// Keeps a world that differs, for `coldflame replay --data-dir`.
fn assert_replays(name: &str, released: &Setup) {
    if let Err(difference) = compare(released) {
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("oracle").join(name);
        std::fs::remove_dir_all(&kept).ok();
        copy_folder(&released.data_dir(), &kept);
        panic!("{name} replays differently, and is kept in {}\n{difference}", kept.display());
    }
}

/// No one snapshot escapes the comparison: where the release had another world, that is found, at its tick.
fn assert_a_difference_is_found(released: &Setup) {
    let copy = Setup::default_world();
    copy_folder(&released.data_dir(), &copy.data_dir());
    let query = "SELECT tick FROM snapshots ORDER BY tick LIMIT 1 OFFSET 3";
    let tick: u64 = database(&copy).query_row(query, [], |row| row.get(0)).unwrap();
    database(&copy).execute("UPDATE hashes SET hash = ~hash WHERE tick = ?", [tick]).unwrap();
    let report: Value = copy.run("replay --verify --json").stdout.parse().unwrap();
    assert_eq!(report["first_difference"], tick, "{report}");
}

/// Today's servers take over the release's folders and its cluster's database.
fn assert_the_cluster_goes_on(recording: &Recording) {
    let [mut forest, mut caves] = [&recording.forest, &recording.caves].map(|setup| today(setup).start());
    assert_eq!(forest.ctl_json("where ann")["world"], "caves");
    assert!(caves.ctl("bans").contains("mallory"));
    eventually("Ann to leave", || caves.try_ctl("send ann forest").status.success().then_some(()));
    eventually("Ann to arrive", || forest.try_ctl("inspect ann").status.success().then_some(()));
    run(&mut forest.stub_of(Build::Released, "dump --name ann"), "").success();
    for server in [&mut forest, &mut caves] {
        server.terminate().success();
        verify(&server.setup);
    }
}

#[test]
#[ignore = "needs the released binaries"]
fn todays_code_replays_the_releases_worlds_from_each_snapshot_to_the_next() {
    let recording = Recording::make();
    assert_replays("forest", &recording.forest);
    assert_replays("caves", &recording.caves);
    assert_a_difference_is_found(&recording.caves);
    assert_the_cluster_goes_on(&recording);
}
