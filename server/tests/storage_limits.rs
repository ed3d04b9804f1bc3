//! Storage at its limits, and across restarts that nobody attends.

mod storage_support;

use coldflame_server::storage::{self, Recovery, StorageSettings};
use coldflame_sim::content::Count;
use coldflame_sim::{Callbacks, Command};
use storage_support::*;
use tempfile::tempdir;

#[test]
fn a_rollback_of_a_large_world_leaves_no_gap_while_the_disk_is_busy() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(5);
    let (before, writer) = (game.mark(), rusqlite::Connection::open(database(folder.path())).unwrap());
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    // Only its size matters here, so the world is not really rolled back.
    let rollback = Command::Rollback { snapshot: vec![0; 80 << 20].into() };
    game.world.advance();
    game.journal.record(before.0, vec![rollback], &game.world);
    game.play(5);
    drop(writer);

    wait_until("the disk takes the journal", || game.flush().is_ok());
    assert_eq!(game.mark_at(before.0), Ok(before), "the moment that undoes the rollback");
    assert_eq!(game.snapshots(), [(0, "new".into())]);
    assert_eq!(game.stop().0, 11);
    let file = rusqlite::Connection::open(database(folder.path())).unwrap();
    assert_eq!(file.query_row("SELECT sum(ticks_run) FROM journal", [], |row| row.get(0)), Ok(11));
}

#[test]
fn rollback_to_is_carried_out_once_however_often_the_server_restarts() {
    let folder = tempdir().unwrap();
    let start = |moment: Option<&str>| {
        let recovery = Recovery { rollback_to: moment.map(|moment| moment.parse().unwrap()), ..Recovery::default() };
        Game::from(storage::open(folder.path(), &settings(), Callbacks::default(), recovery, empty_world).unwrap())
    };
    let walkers_after = |mut game: Game, crashes: bool| {
        game.play(30);
        let walkers = game.world.entity_count();
        _ = if crashes { game.crash() } else { game.stop() };
        walkers
    };
    assert_eq!(walkers_after(start(None), false), 30);
    // A start that dies before its first tick has not rolled back.
    start(Some("10")).crash();
    assert_eq!(walkers_after(start(Some("10")), true), 40);
    assert_eq!(walkers_after(start(Some("tick 10")), false), 70);
    assert_eq!(walkers_after(start(Some("10")), true), 100);

    assert_eq!(walkers_after(start(Some("20")), false), 50);
    assert_eq!(walkers_after(start(None), false), 80);
    assert_eq!(walkers_after(start(Some("20")), false), 50);
}

#[test]
fn old_snapshots_are_thinned_before_any_moment_is_lost() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    let post = |place: i32| format!("spawn _ post {} {}", place * 37 % 101, place * 53 % 103).parse().unwrap();
    game.tick_with((0..3000).map(post).collect());
    let mut marks = Vec::new();
    for _ in 0..90 {
        game.idle(15);
        marks.push(game.mark());
        game.idle(15);
        game.save();
    }
    game.stop();
    tamper(folder.path(), "UPDATE snapshots SET reason = 'interval' WHERE reason = 'save' AND tick != 91");
    assert!(database(folder.path()).metadata().unwrap().len() > 2_000_000);

    let small = StorageSettings { snapshot_seconds: Count(1), keep_megabytes: Count(1), ..settings() };
    let mut game = Game::try_open(folder.path(), &small, false).unwrap();
    assert!(database(folder.path()).metadata().unwrap().len() <= 1_000_000);
    let ticks = Vec::from_iter(game.snapshots().into_iter().map(|(tick, _)| tick));
    assert!(ticks.contains(&91) && ticks.windows(2).all(|pair| pair[1] - pair[0] < 16 * 30), "{ticks:?}");
    assert!(ticks.ends_with(&[2611, 2641, 2671, 2701]), "the newest are thinned last: {ticks:?}");
    for mark in marks.into_iter().step_by(13) {
        assert_eq!(game.mark_at(mark.0), Ok(mark));
    }
    let status = game.store.status();
    assert_eq!((status.history_first_tick, status.history_seconds), (0, 90));
    assert!(verify(folder.path()).0);
}
