//! What a start makes of a data folder: stopped, crashed, damaged, or from another release.

mod storage_support;

use std::fs;
use std::path::Path;

use coldflame_server::storage;
use coldflame_sim::content::{ContentFile, Rules};
use coldflame_sim::{Callbacks, Command, Content, HookCall, Mechanic, corpses};
use storage_support::*;
use tempfile::{TempDir, tempdir};

/// Snapshots at ticks 0 and 20, and a journal in rows that end at 20, 30, 40 and 50 at least.
fn crashed_folder() -> (TempDir, [(u64, u64); 4]) {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.put("mallory", Some("rude")).unwrap();
    game.play(20);
    game.save();
    let mut marks = [game.mark(); 4];
    for mark in &mut marks[1..] {
        game.play(10);
        game.flush().unwrap();
        *mark = game.mark();
    }
    game.crash();
    (folder, marks)
}

/// The folder as `kill -9` would leave it, with its write-ahead log.
fn image_of(folder: &Path) -> TempDir {
    let image = tempdir().unwrap();
    for name in ["coldflame.db", "coldflame.db-wal"] {
        fs::copy(folder.join(name), image.path().join(name)).unwrap();
    }
    image
}

#[test]
fn a_clean_stop_goes_on_exactly_under_any_rules() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(40);
    let stopped = game.stop();
    assert_eq!(files(folder.path()).len(), 1);
    tamper(folder.path(), "UPDATE journal SET rules = 0");

    let game = Game::open(folder.path());
    assert_eq!((game.mark(), &game.first_commands[..]), (stopped, &[][..]));
    assert_eq!(game.stop(), Game::open(folder.path()).mark());
}

#[test]
fn a_crash_is_replayed_and_no_tick_or_id_is_used_again() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(40);
    game.flush().unwrap();
    let (durable, image) = (game.mark(), image_of(folder.path()));
    game.play(30);

    let mut recovered = Game::open(image.path());
    assert_eq!(recovered.mark(), durable);
    recovered.idle(1);
    assert!(recovered.world.tick() > game.world.tick() && recovered.world.last_id() > game.world.last_id());
    assert_eq!(recovered.world.time(), 41);

    recovered.play(5);
    assert_eq!(recovered.crash(), Game::open(image.path()).mark());
    assert!(verify(image.path()).0);
}

#[test]
fn a_log_that_is_missing_or_damaged_makes_even_a_stopped_world_skip_what_it_held() {
    let folder = tempdir().unwrap();
    Game::open(folder.path()).stop();
    let mut game = Game::open(folder.path());
    game.idle(5000);
    game.flush().unwrap();
    let image = image_of(folder.path());
    fs::copy(folder.path().join("coldflame.db-tick"), image.path().join("coldflame.db-tick")).unwrap();
    fs::remove_file(image.path().join("coldflame.db-wal")).unwrap();
    let recovered = Game::open(image.path());
    assert!(matches!(recovered.first_commands[..], [Command::Skip { tick: 5001.., .. }]));
}

#[test]
fn a_file_that_cannot_be_opened_is_refused_with_the_cause_and_the_remedy() {
    type Harm = fn(&Path) -> std::io::Result<()>;
    let harms: [(Harm, &str); 2] = [
        (|file| fs::create_dir(file), "it is a folder or a device, not a file; move it away"),
        (|file| std::os::unix::fs::symlink("/no/such/disk/world.db", file), "it is a link to nothing; mount the disk"),
    ];
    for (harm, words) in harms {
        let folder = tempdir().unwrap();
        harm(&database(folder.path())).unwrap();
        let error = format!("{:#}", Game::try_open(folder.path(), &settings(), false).err().unwrap());
        assert!(error.contains(words) && !error.contains("Error code"), "{error}");
    }
}

#[test]
fn a_crash_before_the_skip_is_recorded_skips_further() {
    let (folder, _) = crashed_folder();
    let skip = || match Game::open(folder.path()).first_commands[..] {
        [Command::Skip { tick, last_id }] => (tick, last_id),
        ref other => panic!("{other:?}"),
    };
    let (first, second) = (skip(), skip());
    assert!(second.0 > first.0 + 30 && second.1 > first.1 + 100_000, "{first:?} {second:?}");
}

#[test]
fn ticks_reach_the_disk_without_being_asked_for() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(3);
    wait_until("the ticks are written", || replay(folder.path(), "").unwrap().1.starts_with("tick 3: 3 entities"));
}

#[test]
fn content_that_was_reloaded_comes_back_from_the_journal() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    let mut files = Content::built_in_files();
    files.push(ContentFile::new("mine.toml", "[prefabs.statue]\nradius = 1"));
    let content = Content::new(&Rules::default(), files).unwrap();
    game.tick_with(vec![Command::Reload { content }]);
    game.tick(&["spawn david statue 1 2"]);
    assert_eq!(game.crash(), Game::open(folder.path()).mark());
}

#[test]
fn a_second_server_is_refused_until_the_first_has_stopped() {
    let folder = tempdir().unwrap();
    let game = Game::open(folder.path());
    let error = Game::try_open(folder.path(), &settings(), false).err().unwrap();
    assert!(error.to_string().contains("in use by another server"), "{error}");
    let store = game.store.clone();
    game.stop();
    assert!(block_on(store.put("bans", "late".into(), None)).is_err());
    Game::open(folder.path());
}

#[test]
fn a_folder_may_have_any_name() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("wörld 100%?mode=memory#1");
    fs::create_dir(&folder).unwrap();
    let mut game = Game::open(&folder);
    game.play(2);
    assert_eq!(game.stop(), Game::open(&folder).mark());
}

#[test]
fn a_first_start_that_was_cut_short_is_done_again() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("coldflame.db.partial"), b"SQLite format 3\0 and no more").unwrap();
    assert_eq!(Game::open(folder.path()).stop().0, 0);
    assert_eq!(files(folder.path()).len(), 1);
}

#[test]
fn a_damaged_snapshot_falls_back_to_the_one_before_and_loses_nothing() {
    let (folder, marks) = crashed_folder();
    damage(folder.path(), "snapshots", "world", "tick = 20");
    let mut game = Game::open(folder.path());
    assert_eq!(game.mark(), marks[3]);
    assert_eq!(game.snapshots().last(), Some(&(50, "repair".into())));
    assert_eq!(game.mark_at(30), Ok(marks[1]));
    let (is_sound, report) = verify(folder.path());
    assert!(!is_sound && report["faults"][0].as_str().unwrap().contains("snapshot of tick 20"), "{report}");
}

#[test]
fn a_replay_that_misses_its_hash_goes_on_from_a_snapshot_of_its_own() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(35);
    let crashed = game.crash();
    assert_eq!(Game::open(folder.path()).snapshots(), [(0, "new".into())]);
    tamper(folder.path(), "UPDATE hashes SET hash = ~hash WHERE tick = 30");
    let game = Game::open(folder.path());
    assert_eq!((game.mark(), game.snapshots().pop()), (crashed, Some((35, "repair".into()))));
}

#[test]
fn with_every_snapshot_damaged_or_gone_there_is_no_new_world() {
    let (folder, _) = crashed_folder();
    damage(folder.path(), "snapshots", "world", "tick = 20");
    damage(folder.path(), "snapshots", "world", "tick = 0");
    assert_refused(folder.path(), "every snapshot");
    tamper(folder.path(), "DELETE FROM snapshots");
    assert_refused(folder.path(), "no snapshot");
}

#[test]
fn a_journal_is_never_replayed_past_damage() {
    let row = "end_tick = (SELECT min(end_tick) FROM journal WHERE end_tick > 30)";
    type Harm<'a> = &'a dyn Fn(&Path);
    let harms: [(&str, Harm<'_>); 3] = [
        ("damaged at tick 30", &|folder| damage(folder, "journal", "commands", row)),
        ("damaged at tick 30", &|folder| tamper(folder, &format!("UPDATE journal SET ticks_run = -1 WHERE {row}"))),
        ("gap from tick 30", &|folder| tamper(folder, &format!("DELETE FROM journal WHERE {row}"))),
    ];
    for (reason, harm) in harms {
        let (folder, marks) = crashed_folder();
        harm(folder.path());
        assert!(assert_refused(folder.path(), reason).contains("--discard-journal"));
        assert!(!verify(folder.path()).0);

        let mut game = Game::try_open(folder.path(), &settings(), true).unwrap();
        assert_eq!((game.world.time(), game.world.entity_count()), (30, 30));
        assert!(game.world.tick() > 50 && game.world.last_id() > 50);
        assert_eq!(game.mark_at(30), Ok(marks[1]));
        assert!(game.mark_at(45).is_err());
        game.play(3);
        assert_eq!(game.crash(), Game::open(folder.path()).mark());
    }
}

#[test]
fn a_journal_of_other_rules_says_how_to_get_everything_back() {
    let (folder, _) = crashed_folder();
    tamper(folder.path(), "UPDATE journal SET rules = 0");
    tamper(folder.path(), "UPDATE last_run SET release = '0.0.7'");
    assert_refused(folder.path(), "start and stop the earlier release (0.0.7) once");

    let game = Game::try_open(folder.path(), &settings(), true).unwrap();
    assert_eq!(game.world.time(), 20);
    assert_eq!(game.store.records("bans").unwrap().len(), 1);
    assert_eq!(game.crash(), Game::open(folder.path()).mark());
}

#[test]
fn a_callback_that_nobody_registered_is_refused_rather_than_fallen_back_from() {
    for (is_in_snapshot, reason) in [(true, "no persist source `mine` is registered"), (false, "fails when replayed")] {
        let folder = tempdir().unwrap();
        let callbacks = Callbacks::default().with_mechanic(Mechanic::new("own").hook(
            corpses::PERSIST_SOURCE,
            "mine",
            |_, _, _| Ok(true),
        ));
        let new_world = || Ok(coldflame_sim::World::new(Content::built_in(), callbacks.clone(), "empty", 1)?);
        let mut game = Game::from(
            storage::open(folder.path(), &settings(), callbacks.clone(), Default::default(), new_world).unwrap(),
        );
        let source = corpses::AddSource { key: "all".into(), rule: HookCall::plain("mine") }.into();
        game.tick_with(vec!["spawn _ post 0 0".parse().unwrap(), source]);
        let _ = if is_in_snapshot { game.stop() } else { game.crash() };
        assert_refused(folder.path(), reason);
        if !is_in_snapshot {
            let game = Game::try_open(folder.path(), &settings(), true).unwrap();
            assert_eq!(game.world.entity_count(), 0, "half a tick was kept");
        }
    }
}

#[test]
fn a_file_from_a_newer_release_is_refused() {
    let (folder, _) = crashed_folder();
    let connection = rusqlite::Connection::open(database(folder.path())).unwrap();
    connection.execute_batch("PRAGMA user_version = 2").unwrap();
    let with_log = image_of(folder.path());
    drop(connection);
    assert_refused(folder.path(), "a newer release wrote it");
    assert_refused(with_log.path(), "a newer release wrote it");
}

#[test]
fn a_snapshot_of_a_newer_format_is_refused() {
    let (folder, _) = crashed_folder();
    let bytes = [2, 0xbf, 0xff];
    let (blob, hash) = (hex::encode(lz4_flex::compress_prepend_size(&bytes)), coldflame_sim::Snapshot::hash_of(&bytes));
    tamper(folder.path(), &format!("UPDATE snapshots SET world = x'{blob}', hash = {} WHERE tick = 20", hash as i64));
    assert_refused(folder.path(), "the save has format 2");
}

#[test]
fn a_truncated_file_is_refused_wherever_it_was_cut() {
    let (folder, _) = crashed_folder();
    let whole = fs::read(database(folder.path())).unwrap();
    for length in [1, 15, 99, 100, whole.len() - 1].into_iter().chain((2048..whole.len()).step_by(2048)) {
        fs::write(database(folder.path()), &whole[..length]).unwrap();
        assert_refused(folder.path(), "damaged");
    }
    fs::write(database(folder.path()), []).unwrap();
    assert_refused(folder.path(), "it is empty");
}

#[test]
fn a_log_without_its_database_is_refused() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(5);
    game.flush().unwrap();
    let image = image_of(folder.path());
    fs::write(database(image.path()), []).unwrap();
    assert_refused(image.path(), "it is empty");
    fs::remove_file(database(image.path())).unwrap();
    assert_refused(image.path(), "is missing but its log is there");

    block_on(game.store.backup(database(image.path()).with_extension("copy"))).unwrap();
    fs::rename(database(image.path()).with_extension("copy"), database(image.path())).unwrap();
    assert_refused(image.path(), "left over from another database");
}

#[test]
fn another_programs_file_is_refused() {
    let folder = tempdir().unwrap();
    rusqlite::Connection::open(database(folder.path())).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    assert_refused(folder.path(), "not a Coldflame database");
    fs::write(database(folder.path()), "not a database at all\n".repeat(400)).unwrap();
    assert_refused(folder.path(), "damaged");
}

#[test]
fn a_damaged_record_is_refused() {
    let (folder, _) = crashed_folder();
    damage(folder.path(), "records", "value", "key = 'mallory'");
    assert_refused(folder.path(), "`mallory`");
}

#[test]
fn a_byte_changed_anywhere_gives_the_right_world_or_a_refusal() {
    use rand::{Rng, SeedableRng};
    let (folder, marks) = crashed_folder();
    let whole = fs::read(database(folder.path())).unwrap();
    let in_use: Vec<usize> = (0..whole.len()).filter(|index| whole[*index] != 0).collect();
    let (mut random, mut refusals) = (rand::rngs::StdRng::seed_from_u64(5), 0);
    for _ in 0..std::env::var("COLDFLAME_DAMAGE_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap()) {
        let (folder, mut bytes, index) =
            (tempdir().unwrap(), whole.clone(), in_use[random.random_range(0..in_use.len())]);
        bytes[index] ^= 1 << random.random_range(0..8);
        fs::write(database(folder.path()), &bytes).unwrap();
        match Game::try_open(folder.path(), &settings(), false) {
            Ok(game) => {
                assert_eq!(game.mark(), marks[3], "byte {index}");
                assert_eq!(game.store.records("bans").unwrap(), [("mallory".into(), "rude".into())], "byte {index}");
            }
            Err(error) => {
                assert!(files(folder.path()).into_values().eq([bytes]), "byte {index}: {error:#}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 0);
}
