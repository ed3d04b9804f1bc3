//! What `coldflame salvage` gets out of a damaged file.

mod storage_support;

use std::collections::BTreeMap;
use std::fs;

use coldflame_server::storage::{Salvaged, salvage};
use storage_support::*;
use tempfile::tempdir;

const PAGE_BYTES: usize = 4096;
const LAST_TICK: u64 = 125;

/// A file with several pages in each table, and the hash of its world at every tick.
fn played() -> (Vec<u8>, BTreeMap<u64, u64>) {
    let folder = tempdir().unwrap();
    let mut game = Game::open(folder.path());
    let mut hashes = BTreeMap::from([game.mark()]);
    for tick in 1..=LAST_TICK {
        game.tick(&["spawn _ walker 0 0"; 3]);
        game.put(&format!("mallory-{tick}"), Some(&"rude ".repeat(20))).unwrap();
        hashes.extend([game.mark()]);
        if tick % 30 == 0 {
            game.save();
        }
    }
    game.crash();
    (fs::read(database(folder.path())).unwrap(), hashes)
}

/// Checks that the new file verifies, and starts with a world that there really was.
#[track_caller]
fn salvage_and_start(bytes: &[u8], hashes: &BTreeMap<u64, u64>) -> anyhow::Result<(Salvaged, usize)> {
    let (damaged, mended) = (tempdir().unwrap(), tempdir().unwrap());
    fs::write(database(damaged.path()), bytes).unwrap();
    let salvaged = salvage(damaged.path(), &mended.path().join("salvaged.db"));
    assert!(files(damaged.path()).into_values().eq([bytes]), "the damaged file was changed");
    assert_eq!(files(mended.path()).len(), usize::from(salvaged.is_ok()));
    let salvaged = salvaged?;
    let (is_sound, report) = verify(mended.path());
    assert!(is_sound, "{report}");
    let game = Game::open(mended.path());
    assert_eq!(game.mark(), (salvaged.tick, hashes[&salvaged.tick]));
    let bans = game.store.records("bans").unwrap().len();
    assert_eq!(salvaged.has_lost_records, bans < LAST_TICK as usize);
    assert!(salvaged.has_lost_history || (salvaged.tick, salvaged.snapshots) == (LAST_TICK, 5));
    Ok((salvaged, bans))
}

#[test]
fn a_lost_page_costs_little_more_than_it_held() {
    let (whole, hashes) = played();
    let (salvaged, bans) = salvage_and_start(&whole, &hashes).unwrap();
    assert_eq!((salvaged.tick, salvaged.snapshots, salvaged.has_lost_history, bans), (LAST_TICK, 5, false, 125));

    // The first pages are the header and the tables' roots, through which alone SQLite finds the rest.
    for page in 7..whole.len() / PAGE_BYTES {
        let mut bytes = whole.clone();
        bytes[page * PAGE_BYTES..][..PAGE_BYTES].fill(0);
        let (salvaged, bans) = salvage_and_start(&bytes, &hashes).unwrap();
        assert!(salvaged.tick >= 120 && salvaged.snapshots >= 2 && bans >= 90, "page {page}: {salvaged}");
    }
}

#[test]
fn a_file_that_was_cut_short_keeps_what_is_left() {
    let (whole, hashes) = played();
    let (salvaged, _) = salvage_and_start(&whole[..whole.len() - 2 * PAGE_BYTES - 100], &hashes).unwrap();
    assert!(salvaged.tick >= 90 && (salvaged.has_lost_history || salvaged.has_lost_records), "{salvaged}");
}

#[test]
fn a_file_with_no_world_in_it_is_refused() {
    let error = salvage_and_start("not a database at all\n".repeat(400).as_bytes(), &BTreeMap::new()).unwrap_err();
    assert!(format!("{error:#}").contains("no snapshot in it can be read"), "{error:#}");
}
