//! A disk that takes no more. The limit on file size that stands in for it holds for the whole process, so this file
//! has one test.

mod storage_support;

use coldflame_sim::Command;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use storage_support::*;
use tempfile::tempdir;
use tokio::signal::unix::{SignalKind, signal};

/// Writes fail until it is dropped.
struct FullDisk(Rlimit);

impl FullDisk {
    fn new() -> Self {
        let before = getrlimit(Resource::Fsize);
        setrlimit(Resource::Fsize, Rlimit { current: Some(0), ..before }).unwrap();
        Self(before)
    }
}

impl Drop for FullDisk {
    fn drop(&mut self) {
        setrlimit(Resource::Fsize, self.0).unwrap();
    }
}

#[test]
fn play_goes_on_and_saving_resumes() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
    let _not_fatal = runtime.block_on(async { signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).unwrap() });
    a_short_failure_loses_nothing();
    a_long_failure_leaves_a_gap_that_is_never_replayed_across();
    a_stop_on_a_full_disk_says_so_and_keeps_the_last_good_save();
}

fn a_short_failure_loses_nothing() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(10);
    let full = FullDisk::new();
    game.play(10);
    let during = game.mark();
    assert!(game.flush().is_err() && game.try_save().is_err());
    assert!(game.put("mallory", Some("first")).is_err() && game.put("mallory", Some("second")).is_err());
    assert!(game.store.status().error.is_some());
    game.play(10);

    drop(full);
    wait_until("saving resumes", || game.store.status().error.is_none());
    assert_eq!(game.mark_at(20), Ok(during));
    assert_eq!(game.store.records("bans").unwrap(), [("mallory".into(), "second".into())]);
    assert_eq!(game.crash(), Game::open(folder.path()).mark());
    assert!(verify(folder.path()).0);
}

fn a_long_failure_leaves_a_gap_that_is_never_replayed_across() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(10);
    game.flush().unwrap();
    let before = game.mark();

    let full = FullDisk::new();
    // 140 MB of journal, which is more than the queue and a write under way hold together, and 20 MB of records.
    (0..280).for_each(|_| game.tick_with(vec![Command::Announce { text: "🔥".repeat(500) }; 250]));
    let megabyte = "x".repeat(1 << 20);
    let errors: Vec<_> = (0..20).map(|key| game.put(&key.to_string(), Some(&megabyte)).unwrap_err()).collect();
    assert!(errors[19].contains("will not be saved") && !errors[0].contains("will not be saved"), "{errors:?}");
    game.play(10);

    drop(full);
    wait_until("saving resumes", || {
        game.idle(1);
        game.store.status().error.is_none()
    });
    let (gap_end, reason) = game.snapshots().pop().unwrap();
    assert_eq!(reason, "gap");
    assert_eq!(game.mark_at(10), Ok(before));
    assert!(game.mark_at(gap_end - 1).unwrap_err().contains("has a gap from tick"));
    let (is_sound, report) = verify(folder.path());
    assert!(is_sound && report["skipped"].as_array().unwrap().len() == 1, "{report}");
    game.play(10);
    let last = game.crash();
    assert_eq!(Game::open(folder.path()).mark(), last);

    damage(folder.path(), "snapshots", "world", &format!("tick = {gap_end}"));
    let game = Game::open(folder.path());
    assert!(game.world.time() < gap_end && game.world.entity_count() >= 10);
    assert!(game.world.tick() > last.0);
}

fn a_stop_on_a_full_disk_says_so_and_keeps_the_last_good_save() {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    game.play(10);
    game.flush().unwrap();
    let before = game.mark();

    let full = FullDisk::new();
    game.play(10);
    assert!(block_on(game.store.backup(folder.path().join("backup.db"))).is_err());
    assert!(!folder.path().join("backup.db").exists() && !folder.path().join("backup.db.partial").exists());
    assert!(game.journal.close(&game.world).unwrap_err().to_string().contains("cannot save the world"));
    drop(full);
    let game = Game::open(folder.path());
    assert_eq!((game.mark(), game.first_commands.len()), (before, 1));
}
