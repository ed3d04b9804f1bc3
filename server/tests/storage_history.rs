//! Rollback, replay, records, backups and retention.

mod storage_support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use coldflame_server::storage::{Moment, StorageSettings};
use coldflame_sim::Command;
use coldflame_sim::content::Count;
use rand::{Rng, SeedableRng};
use storage_support::*;
use tempfile::tempdir;

#[test]
fn every_tick_can_be_rebuilt_across_snapshots_rollbacks_and_crashes() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    let mut marks = vec![game.mark()];
    for step in 1..=60 {
        match step {
            15 | 50 => drop(game.save()),
            25 => {
                game.crash();
                game = Game::open(folder.path());
            }
            _ => {}
        }
        let rollback = (step == 40).then(|| Command::Rollback { snapshot: game.world_at("10").unwrap().1 });
        game.tick_with(rollback.into_iter().chain(["spawn _ walker 0 0".parse().unwrap()]).collect());
        marks.push(game.mark());
    }
    assert_eq!(game.world.entity_count(), 10 + 21);
    for (step, mark) in marks.iter().enumerate() {
        assert_eq!(game.mark_at(mark.0), Ok(*mark));
        // Rounded up, as 1/30 s is no whole number of milliseconds.
        assert_eq!(game.mark_at(format!("{}ms", ((60 - step) * 1000).div_ceil(30))), Ok(*mark), "step {step}");
    }
    assert_eq!(game.mark_at(marks[25].0 - 1), Ok(marks[24]), "a skipped tick means the last one before the crash");
    assert_eq!(game.mark_at("snapshot"), Ok(marks[49]));
    assert!(game.mark_at("3s").unwrap_err().contains("goes back only 2 s"));
    assert!(game.mark_at(game.world.tick() + 1).unwrap_err().contains("in the future"));
    assert!(game.mark_at("2001-01-01T00:00:00Z").unwrap_err().contains("does not go back that far"));
    let listed = block_on(game.store.snapshots()).unwrap().pop().unwrap();
    assert_eq!(game.mark_at(listed.time), Ok(marks[49]));
    assert!(verify(folder.path()).0);
}

#[test]
fn moments_read_as_people_type_them() {
    for (text, moment) in [
        ("90s", Moment::Ago(Duration::from_secs(90))),
        (" 1m 30s ", Moment::Ago(Duration::from_secs(90))),
        ("0", Moment::Tick(0)),
        ("tick 5400", Moment::Tick(5400)),
        ("snapshot 5400", Moment::Tick(5400)),
        ("snapshot", Moment::LastSnapshot),
        ("1970-01-01 00:01:00", Moment::Time(std::time::UNIX_EPOCH + Duration::from_secs(60))),
        ("1970-01-01T01:31:00+01:30", Moment::Time(std::time::UNIX_EPOCH + Duration::from_secs(60))),
        ("1970-01-01 00:00:00.5 -0100", Moment::Time(std::time::UNIX_EPOCH + Duration::from_millis(3_600_500))),
        ("1970-01-01T02:00:00+02", Moment::Time(std::time::UNIX_EPOCH)),
    ] {
        assert_eq!(text.parse(), Ok(moment));
    }
    for text in ["", "-5", "tick", "soon\x1b[2J", "99999999999999999999999", "999999999999999999y"].into_iter().chain([
        "2030-01-31T18:00:00+24:00",
        "2030-01-31T18:00:00Z+01:00",
        "2030-01-31T18:00:00+1",
        "2030-01-31T18:00:00-é",
    ]) {
        let error = text.parse::<Moment>().unwrap_err();
        assert!(error.contains("is not a moment") && !error.contains('\x1b'), "{error}");
    }
}

#[test]
fn snapshots_come_by_themselves() {
    let folder = tempdir().unwrap();
    let settings = StorageSettings { snapshot_seconds: Count(1), ..settings() };
    let mut game = Game::try_open(folder.path(), &settings, false).unwrap();
    game.idle(30);
    wait_until("the snapshot is written", || game.store.status().last_snapshot_tick == 30);
    assert_eq!(game.snapshots(), [(0, "new".into()), (30, "interval".into())]);
}

#[test]
fn verify_names_the_first_tick_that_differs() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(30);
    // The encoder is then known to be free, so tick 60 gets its hash.
    game.save();
    game.play(45);
    let last = game.stop();
    let (is_sound, report) = verify(folder.path());
    assert!(is_sound, "{report}");
    assert_eq!((&report["ticks_replayed"], &report["hashes_verified"]), (&75.into(), &3.into()));

    tamper(folder.path(), "UPDATE hashes SET hash = ~hash WHERE tick >= 60");
    let before = files(folder.path());
    let (is_sound, text) = replay(folder.path(), "--verify").unwrap();
    assert!(!is_sound && text.contains("tick 60 differs from its recorded hash; tick 30 was still right"), "{text}");
    assert!(replay(folder.path(), "--verify --to 59").unwrap().0);
    assert!(replay(folder.path(), "").unwrap().1.starts_with(&format!("tick 75: 75 entities, hash {:016x}", last.1)));
    assert!(files(folder.path()) == before);
}

#[test]
fn replay_prints_the_world_of_any_tick_while_a_server_runs() {
    let folder = tempdir().unwrap();
    assert!(replay(folder.path(), "").unwrap_err().to_string().contains("no saved world"));
    let mut game = Game::open(folder.path());
    game.play(7);
    let expected: Vec<_> = game.world.entities().map(|entity| game.world.summary(entity)).collect();
    game.play(7);
    game.flush().unwrap();
    let printed = replay(folder.path(), "--to 7 --json").unwrap().1;
    assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(&printed).unwrap(), expected);
    assert!(replay(folder.path(), "--to 15").unwrap_err().to_string().contains("history ends at 14"));
    assert!(replay(folder.path(), "--from 9 --to 8").is_err());
}

#[test]
fn replay_lists_who_did_what_by_name_even_under_other_rules() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.tick(&["join ann", "join bob"]);
    let ann = game.world.find(&"ann".into()).unwrap().id();
    let bob = game.world.find(&"bob".into()).unwrap().id();
    game.tick_with(vec![game.world.verb_command("inspect", ann, Some(bob), 0).unwrap()]);
    game.tick(&["kill bob", "leave ann"]);
    game.tick(&["announce too late"]);
    game.crash();
    tamper(folder.path(), "UPDATE journal SET rules = 0");

    let text = replay(folder.path(), "--from 1 --to 3").unwrap().1;
    let without_time = |line: &str| {
        let mut words: Vec<_> = line.split_whitespace().collect();
        words.remove(1);
        words.join(" ")
    };
    let lines: Vec<_> = text.lines().map(without_time).collect();
    assert_eq!(lines, ["1 ann inspect ann bob", "2 (server) kill bob", "2 ann leave ann"]);
    assert!(format!("{:#}", replay(folder.path(), "--to 2").unwrap_err()).contains("version 0 of the rules"));
}

#[test]
fn records_keep_their_order_and_are_not_rolled_back() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(5);
    block_on(async {
        let mut puts = tokio::task::JoinSet::new();
        for number in 0..3000 {
            let store = game.store.clone();
            puts.spawn(async move {
                store.put("bans", (number % 1000).to_string(), Some(vec![(number / 1000) as u8])).await
            });
        }
        assert!(puts.join_all().await.iter().all(Result::is_ok));
    });
    game.put("7", None).unwrap();
    let snapshot = game.world_at("0").unwrap().1;
    game.tick_with(vec![Command::Rollback { snapshot }]);
    game.crash();

    let store = Game::open(folder.path()).store;
    let bans = store.records("bans").unwrap();
    assert_eq!(bans.len(), 999);
    assert!(bans.iter().all(|(key, value)| key != "7" && value == &[2]));
    assert_eq!(store.records("others").unwrap(), []);
}

#[test]
fn a_backup_is_private_complete_and_restored_under_any_name() {
    let (folder, restored) = (tempdir().unwrap(), tempdir().unwrap());
    let mut game = Game::open(folder.path());
    game.put("mallory", Some("rude")).unwrap();
    game.play(20);
    let file = restored.path().join("monday");
    let bytes = block_on(game.store.backup(file.clone())).unwrap();
    let metadata = file.metadata().unwrap();
    assert_eq!((metadata.len(), metadata.permissions().mode() & 0o777), (bytes, 0o600));

    let backed_up = (game.mark(), files(restored.path()));
    assert_eq!(backed_up.1.len(), 1);
    game.play(1);
    assert!(block_on(game.store.backup(file.clone())).unwrap_err().contains("exists already"));
    assert!(block_on(game.store.backup(restored.path().join("no/such"))).unwrap_err().contains("no/such"));
    assert!(files(restored.path()) == backed_up.1);
    assert!(verify(&file).0);

    fs::copy(&file, restored.path().join("tuesday.db")).unwrap();
    assert_refused(restored.path(), "several databases");
    fs::remove_file(restored.path().join("tuesday.db")).unwrap();
    let game = Game::open(restored.path());
    assert_eq!(game.mark(), backed_up.0);
    assert_eq!(game.store.records("bans").unwrap(), [("mallory".into(), "rude".into())]);
    assert_eq!(fs::read(&file).unwrap(), backed_up.1[&file]);
    assert_eq!(database(restored.path()).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn verify_fails_a_file_whose_records_a_server_would_refuse() {
    let folder = tempdir().unwrap();
    let game = Game::open(folder.path());
    game.put("mallory", Some("rude")).unwrap();
    game.stop();
    damage(folder.path(), "records", "value", "key = 'mallory'");
    let (is_sound, report) = verify(folder.path());
    assert!(!is_sound && report["faults"][0].as_str().unwrap().contains("mallory"), "{report}");
}

#[test]
fn after_a_clean_stop_the_file_alone_has_everything_even_if_it_was_being_read() {
    let (folder, copy) = (tempdir().unwrap(), tempdir().unwrap());
    let mut game = Game::open(folder.path());
    let reader = rusqlite::Connection::open(database(folder.path())).unwrap();
    reader.query_row("SELECT count(*) FROM snapshots", [], |_| Ok(())).unwrap();
    game.play(10);
    let mark = game.stop();
    fs::copy(database(folder.path()), database(copy.path())).unwrap();
    assert_eq!(Game::open(copy.path()).mark(), mark);
}

#[test]
fn a_damaged_backup_does_not_start_a_new_world() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("backup.db"), []).unwrap();
    assert_refused(folder.path(), "backup.db");
}

#[test]
fn history_goes_by_time_played_whatever_the_clock_says() {
    let (folder, an_hour) = (tempdir().unwrap(), StorageSettings { keep_hours: Count(1), ..settings() });
    let mut game = Game::try_open(folder.path(), &an_hour, false).unwrap();
    let mut marks = Vec::new();
    for _ in 0..5 {
        game.tick(&["spawn _ post 0 0"]);
        game.idle(9);
        marks.push((game.save(), game.world.hash()));
    }
    game.crash();
    // The server was off for four days, which the next tick skips.
    for table in ["snapshots", "last_run"] {
        tamper(folder.path(), &format!("UPDATE {table} SET time_ms = time_ms - 96 * 3600 * 1000"));
    }
    let mut game = Game::try_open(folder.path(), &an_hour, false).unwrap();
    game.first_commands = vec![Command::Skip { tick: 96 * 108_000, last_id: 5_000_000 }];
    game.idle(1);
    game.save();
    game.flush().unwrap();
    assert_eq!(game.snapshots().len(), 7);

    game.idle(108_000 - 31);
    game.save();
    wait_until("old snapshots are deleted", || game.snapshots()[0].0 >= 20);
    assert_eq!(game.mark_at(20), Ok(marks[1]), "what came after tick 20 is young enough to keep");
    wait_until("the status says so", || game.store.status().history_first_tick == 20);
    assert_eq!(game.store.status().history_seconds, 3600);
    assert!(game.mark_at(19).unwrap_err().contains("history starts at tick 20"));
    assert!(verify(folder.path()).0);
}

#[test]
fn a_world_in_which_nothing_happens_is_seldom_written() {
    let folder = tempdir().unwrap();
    let settings = StorageSettings { snapshot_seconds: Count(1), ..settings() };
    let mut game = Game::try_open(folder.path(), &settings, false).unwrap();
    game.save();
    let start = std::time::Instant::now();
    for _ in 0..29 {
        game.idle(10);
        std::thread::sleep(std::time::Duration::from_millis(40));
    }
    game.flush().unwrap();
    let connection = rusqlite::Connection::open(database(folder.path())).unwrap();
    let rows: u64 = connection.query_row("SELECT count(*) FROM journal", [], |row| row.get(0)).unwrap();
    assert!(rows <= 1 + start.elapsed().as_secs() / 9, "{rows} writes");
    assert_eq!(game.snapshots().len(), 1);
    game.idle(10);
    wait_until("a snapshot comes all the same", || game.store.status().last_snapshot_tick == 300);
}

#[test]
fn the_file_shrinks_to_its_limit_but_two_snapshots_stay() {
    let folder = tempdir().unwrap();
    let mut random = rand::rngs::StdRng::seed_from_u64(1);
    let mut noise = |kilobytes: usize| -> Vec<Command> {
        let text = |_| (0..500).map(|_| char::from(random.sample(rand::distr::Alphanumeric))).collect();
        (0..kilobytes * 2).map(text).map(|text| Command::Announce { text }).collect()
    };
    let mut game = Game::open(folder.path());
    for _ in 0..12 {
        game.tick_with(noise(200));
        game.save();
    }
    assert_eq!(game.snapshots().len(), 13);
    game.stop();

    let small = StorageSettings { keep_megabytes: Count(1), ..settings() };
    let mut game = Game::try_open(folder.path(), &small, false).unwrap();
    assert!(database(folder.path()).metadata().unwrap().len() <= 1_000_000, "a start makes room at once");
    game.idle(1);
    game.save();
    let pages = || {
        let connection = rusqlite::Connection::open(database(folder.path())).unwrap();
        connection.pragma_query_value(None, "page_count", |row| row.get::<_, u64>(0)).unwrap()
    };
    wait_until("the file has shrunk", || game.flush().is_ok() && pages() * 4096 <= 1_000_000);
    assert!(game.snapshots().len() >= 5, "more than needed was deleted: {:?}", game.snapshots());

    game.tick_with(noise(1500));
    game.save();
    wait_until("only two are left", || game.flush().is_ok() && game.snapshots().len() == 2);
    let last = game.stop();
    damage(folder.path(), "snapshots", "world", "tick = 14");
    assert_eq!(Game::open(folder.path()).mark(), last);
}
