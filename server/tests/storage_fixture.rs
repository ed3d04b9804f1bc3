//! A save of each format that was ever released, which every later release must open. Never change those files.

mod storage_support;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use coldflame_server::storage;
use coldflame_sim::content::{ContentFile, Rules};
use coldflame_sim::{Callbacks, Command, Content, RULES_VERSION, SAVE_FORMAT, World};
use serde_json::Value;
use storage_support::*;
use tempfile::{TempDir, tempdir};

/// The rules that `format-1.db` was recorded under.
const FORMAT_1_RULES: u32 = 1;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn folder_with(name: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::copy(fixture(name), database(folder.path())).unwrap();
    folder
}

/// Later releases may say more of an entity, but not less.
fn assert_holds(world: &World, expected: &Value) {
    let expected = expected.as_array().unwrap();
    assert_eq!(world.entity_count(), expected.len());
    for (entity, expected) in world.entities().zip(expected) {
        let actual = world.summary(entity);
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(&actual[key], value, "{key}: {actual}"));
    }
}

#[test]
fn format_1_opens() {
    let folder = folder_with("format-1.db");
    let expected: Value = serde_json::from_slice(&fs::read(fixture("format-1.json")).unwrap()).unwrap();
    let can_replay = RULES_VERSION == FORMAT_1_RULES;
    let (is_sound, report) = verify(folder.path());
    assert!(is_sound && (!can_replay || report["hashes_verified"].as_u64() > Some(1)), "{report}");
    if !can_replay {
        assert_refused(folder.path(), "start and stop the earlier release");
    }

    let mut game = Game::try_open(folder.path(), &settings(), !can_replay).unwrap();
    assert_holds(&game.world, &expected[if can_replay { "at_end" } else { "at_snapshot" }]);
    let snapshot = game.world_at(&expected["snapshot_tick"].to_string()).unwrap().1;
    assert_holds(&World::load(&snapshot, Callbacks::default()).unwrap(), &expected["at_snapshot"]);
    assert_eq!(game.store.records("bans").unwrap(), [("mallory".into(), "rude".into())]);
    game.play(100);
    assert_eq!(game.stop(), Game::open(folder.path()).mark());
}

#[test]
fn format_1_lists_who_did_what() {
    let listed = replay(folder_with("format-1.db").path(), "--from 0").unwrap().1;
    assert_eq!(listed, fs::read_to_string(fixture("format-1.txt")).unwrap());
}

/// Run once for each new format, with `--ignored`. It does not overwrite a fixture.
#[test]
#[ignore = "writes to the source tree"]
fn record_a_fixture_of_this_format() {
    let mut files = Content::built_in_files();
    let tiny = r#"
        [worlds.tiny]
        size = 512
        character = "wilson"
        spawn_spread = 1
        sources = ["monster", "fresh_kills"]
        place = [
            { prefab = "vault", x = 22, z = -4 },
            { prefab = "pig_village", x = -20, z = 6 },
            { prefab = "pirate_cove", x = -18, z = -28 },
            { prefab = "walker", x = 9, z = 9 },
        ]"#;
    files.push(ContentFile::new("tiny.toml", tiny));
    let content = Content::new(&Rules::default(), files.clone()).unwrap();
    let (folder, new_world) = (tempdir().unwrap(), || Ok(World::new(content, Callbacks::default(), "tiny", 7)?));
    let mut game = Game::from(
        storage::open(folder.path(), &settings(), Callbacks::default(), Default::default(), new_world).unwrap(),
    );
    game.put("mallory", Some("rude")).unwrap();

    game.tick(&["join ann wolfgang", "join bob", "join zoë", "spawn pig pigman 1 1", "spawn pal pigman 0 1"]);
    game.tick(&["spawn torch vault_torch 2 0", "spawn stuck vault_torch 4 4", "spawn dog hound 90 90"]);
    game.tick(&["teleport ann 0 0", "recruit ann pig", "follow pal bob", "whistle ann", "sanity bob 20.5"]);
    game.tick(&["use ann torch", "torch stuck stuck-on", "kill dog", "tag pig prize on", "leave zoë"]);
    game.tick(&["spawn far pirate_boat 200 200", "source add pigs pigman 60", "source add all pigman,pirate"]);
    game.idle(230);
    game.tick(&["torch torch toggle", "walk bob 90", "chat bob hello there", "random 0.25"]);
    let summaries = |world: &World| world.entities().map(|entity| world.summary(entity)).collect::<Vec<_>>();
    let (snapshot_tick, at_snapshot) = (game.save(), summaries(&game.world));
    let keys = |entity| game.world.details(entity)["internal"]["typed"].as_object().unwrap().clone().into_iter();
    let parts: BTreeSet<_> = game.world.entities().flat_map(keys).map(|(part, _)| part).collect();
    assert_eq!(parts.len(), 18, "the snapshot should have every part: {parts:?}");

    let [ann, pal] = ["ann", "pal"].map(|name| game.world.find(&name.into()).unwrap().id());
    let inspect = game.world.verb_command("inspect", ann, Some(pal), 0).unwrap();
    game.tick_with(vec![inspect, Command::Chat { player: ann.into(), text: "¡hola!".into() }]);
    game.tick(&["spawn prey hound 1 0", "teleport ann 0 0", "attack ann prey", "remove prey", "stop bob", "pause"]);
    game.tick(&["resume", "random off", "coach ann off", "torch torch off", "torch stuck broken", "announce Hello"]);
    game.tick(&["vanish pig on take-crew", "vanish pig off", "source remove all", "forget bob"]);
    game.idle(30);
    let snapshot = game.world_at("10").unwrap().1;
    game.tick_with(vec![Command::Rollback { snapshot }]);
    game.crash();

    let mut game = Game::open(folder.path());
    files.push(ContentFile::new("statue.toml", "[prefabs.statue]"));
    game.tick_with(vec![Command::Reload { content: Content::new(&Rules::default(), files).unwrap() }]);
    game.tick(&["spawn _ statue 5 5", "join zoë"]);
    game.idle(40);

    let name = |extension| fixture(&format!("format-{SAVE_FORMAT}.{extension}"));
    game.flush().unwrap();
    let listed = replay(folder.path(), "--from 0").unwrap().1;
    for verb in
        coldflame_sim::mechanics().grammar().usage().map(|(verb, ..)| verb).chain(["reload", "rollback", "skip"])
    {
        assert!(listed.lines().any(|line| line.split_whitespace().nth(3) == Some(verb)), "no `{verb}` in the journal");
    }
    block_on(game.store.backup(name("db"))).unwrap();
    let at_end = summaries(&game.world);
    let expected = serde_json::json!({ "snapshot_tick": snapshot_tick, "at_snapshot": at_snapshot, "at_end": at_end });
    fs::write(name("json"), format!("{expected}\n").replace("},{", "},\n{")).unwrap();
    fs::write(name("txt"), listed).unwrap();
}
