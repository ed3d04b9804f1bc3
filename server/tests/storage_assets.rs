//! Pictures and maps in the save: stored once, found again by a program that has never seen them, and let go.

mod storage_support;

use std::path::Path;
use std::sync::Arc;

use coldflame_server::storage::{self, Recovery, StorageSettings, salvage};
use coldflame_sim::content::{Asset, ContentFile, Count, Drawing, Rules, Source};
use coldflame_sim::{Callbacks, Command, Content, World, ZoneId};
use rand::rngs::StdRng;
use rand::{RngCore, SeedableRng};
use storage_support::*;
use tempfile::tempdir;

const PICTURE_BYTES: usize = 600_000;

/// Each edit has a map of another width, and a picture that no compression shrinks.
fn content(edit: u16) -> Arc<Source> {
    let mut files = Content::built_in_files();
    let map = Drawing::sketch(&[".".repeat(usize::from(edit) + 1)]).asset();
    let file = ContentFile::new("yard.toml", "[worlds.yard]\nmap = 'yard.tmx'\nstill = true");
    files.push(file.with_asset("yard.tmx", map).with_asset("tiles.png", picture(edit)));
    Source::new(&Rules::default().0, files, Vec::new())
}

fn picture(edit: u16) -> Asset {
    let mut bytes = vec![0; PICTURE_BYTES];
    StdRng::seed_from_u64(edit.into()).fill_bytes(&mut bytes);
    Asset::new(bytes)
}

fn new_game(folder: &Path) -> Game {
    let callbacks = Callbacks::default();
    let world = || Ok(World::new(content(0), callbacks.clone(), "yard", 1)?);
    storage::open(folder, &settings(), callbacks.clone(), Recovery::default(), world).unwrap().into()
}

fn edit(game: &mut Game, edit: u16) {
    game.tick_with(vec![Command::Reload { content: content(edit) }]);
}

#[track_caller]
fn assert_has_edit(world: &World, edit: u16) {
    assert_eq!(world.tiles(ZoneId::MAIN).unwrap().grid().width, edit + 1);
    assert_eq!(world.catalog().assets().served(picture(edit).id()), picture(edit).bytes());
}

fn stored_edits(folder: &Path) -> Vec<u16> {
    let file = rusqlite::Connection::open(database(folder)).unwrap();
    let mut query = file.prepare("SELECT 1 FROM assets WHERE id = ?").unwrap();
    (0..4).filter(|edit| query.exists([picture(*edit).id().0]).unwrap()).collect()
}

#[test]
fn a_crash_a_backup_and_a_rollback_need_only_the_file() {
    let (folder, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    let mut game = new_game(folder.path());
    for _ in 0..5 {
        game.play(2);
        game.save();
    }
    let before = game.mark();
    edit(&mut game, 1);
    block_on(game.store.backup(database(elsewhere.path()))).unwrap();
    assert!(database(elsewhere.path()).metadata().unwrap().len() < 3 * PICTURE_BYTES as u64);
    let crashed = game.crash();

    for folder in [&folder, &elsewhere] {
        let mut game = Game::open(folder.path());
        assert_eq!(game.mark(), crashed);
        assert_has_edit(&game.world, 1);
        assert_eq!(game.mark_at(before.0), Ok(before));
        let (_, snapshot) = game.world_at("3").unwrap();
        game.tick_with(vec![Command::Rollback { snapshot }]);
        game.crash();
        assert!(verify(folder.path()).0);
    }
}

#[test]
fn an_asset_goes_with_the_last_history_that_names_it() {
    let folder = tempdir().unwrap();
    let mut game = new_game(folder.path());
    game.play(1);
    for number in 1..4 {
        edit(&mut game, number);
        game.play(1);
        game.save();
    }
    game.play(1);
    // The journal now names the second edit, long after its own snapshots.
    let (_, snapshot) = game.world_at("3").unwrap();
    game.tick_with(vec![Command::Rollback { snapshot }]);
    let last = game.stop();
    assert_eq!(stored_edits(folder.path()), [0, 1, 2, 3]);

    let small = StorageSettings { keep_megabytes: Count(1), ..settings() };
    Game::try_open(folder.path(), &small, false).unwrap().crash();
    assert_eq!(stored_edits(folder.path()), [1, 3]);
    assert!(verify(folder.path()).0);
    assert_eq!(Game::open(folder.path()).mark(), last);
}

#[test]
fn a_damaged_asset_is_found_and_salvage_keeps_the_others() {
    let (folder, mended) = (tempdir().unwrap(), tempdir().unwrap());
    let mut game = new_game(folder.path());
    edit(&mut game, 1);
    game.stop();
    damage(folder.path(), "assets", "bytes", &format!("id = x'{}'", picture(0).id()));
    assert_refused(folder.path(), "a picture, a sound or a map");

    assert!(salvage(folder.path(), &database(mended.path())).unwrap().has_lost_assets);
    assert_has_edit(&Game::open(mended.path()).world, 1);
    assert_eq!(stored_edits(mended.path()), [1]);
}
