//! Persist rules and vanish hooks written in Rust.

mod support;

use coldflame_protocol::RemovalCause;
use coldflame_sim::{Callback, Callbacks, Command, Content, LoadError, World};
use support::{Game, SECOND, content, reload, saved};

const GHOST: &str = "[prefabs.ghost]\nvanish_on_sleep = true\nvanish_hook = 'leave-a'";

fn callbacks() -> Callbacks {
    Callbacks::default()
        .with_persist_rule("east-of", |_, entity, limit| entity.position().x > limit[0].parse().unwrap())
        .with_vanish_hook("leave-a", |world, id, prefab| {
            let (position, prefab) =
                (world.entity(id).unwrap().position(), prefab.first().map_or("rock", String::as_str));
            world.apply(&Command::Spawn { label: Some("left".into()), prefab: prefab.into(), position }).unwrap();
        })
}

fn game() -> Game {
    World::new(Content::built_in(), callbacks(), "empty", 1).unwrap().into()
}

fn east() -> Command {
    Command::AddSource { key: "east".into(), rule: Callback::new("east-of", ["0"]) }
}

fn leave_a_tree() -> Command {
    Command::Vanish { target: "it".into(), on: true, hook: Some(Callback::new("leave-a", ["tree"])) }
}

#[test]
fn a_persist_rule_decides_which_corpses_are_left_and_kept() {
    let mut game = game().after("spawn a pigman 5 0; spawn b pigman -5 0");
    game.world.apply(&east()).unwrap();
    assert_eq!(["a", "b"].map(|name| game.world.would_retain(game.get(name))), [true, false]);
    game.run("kill a; kill b");
    game.world = World::load(&saved(&game.world), callbacks()).unwrap();
    game.tick(20 * SECOND);
    assert_eq!((game.world.corpses().len(), game.get("a.corpse").corpse_sources().unwrap()), (1, &["east".into()][..]));
    game.run("teleport a.corpse -1 0");
    game.within(18, |game| !game.world.has_corpses());
}

#[test]
fn a_vanish_hook_runs_with_its_entity_still_there_also_after_a_load() {
    let mut game = game().after("spawn it post 7 8");
    game.world.apply(&leave_a_tree()).unwrap();
    let id = game.id("it");
    game.tick(5 * SECOND);
    game.world = World::load(&saved(&game.world), callbacks()).unwrap();
    game.tick(6 * SECOND);
    assert_eq!(game.end_of(id), Some((10 * SECOND, RemovalCause::Vanished)));
    assert_eq!((game.world.prefab_name(game.get("left")), game.at("left")), ("tree", [7.0, 8.0]));
}

#[test]
fn a_prefab_can_name_a_hook() {
    let mut game = Game::from(World::new(content("", GHOST), callbacks(), "empty", 1).unwrap());
    game.run("spawn _ ghost 0 0");
    game.within(11, |game| game.all("rock").len() == 1 && game.all("ghost").is_empty());
}

#[test]
fn a_key_that_nobody_registered_is_rejected_where_it_is_named() {
    let mut game = Game::still("spawn it post 0 0");
    assert_eq!(game.failure(&east()).to_string(), "no persist rule `east-of` is registered");
    assert!(game.error("vanish it on take-crow").ends_with("did you mean `take-crew`?"));
    let in_content = "mine.toml, line 3: no vanish hook `leave-a` is registered";
    assert_eq!(game.failure(&reload("", GHOST)).to_string(), in_content);
    assert_eq!(World::new(content("", GHOST), Callbacks::default(), "empty", 1).unwrap_err().to_string(), in_content);
}

#[test]
fn a_key_that_nobody_registered_refuses_the_load() {
    for (command, key) in [(east(), "east-of"), (leave_a_tree(), "leave-a"), (reload("", GHOST), "leave-a")] {
        let mut game = game().after("spawn it post 0 0");
        game.world.apply(&command).unwrap();
        let error = World::load(&saved(&game.world), Callbacks::default()).unwrap_err();
        assert_eq!(error, LoadError::UnknownCallback(key.into()));
    }
}
