//! Persist sources and vanish hooks written in Rust.

mod support;

use coldflame_protocol::{RemovalCause, Value};
use coldflame_sim::door::{self, Mechanic, PERSIST_SOURCE, VANISH_HOOK};
use coldflame_sim::{Callbacks, Command, Content, HookCall, World, corpses, vanishing};
use support::{Game, SECOND, content, reload, saved};

const GHOST: &str = "[prefabs.ghost]\nvanish_on_sleep = true\nvanish_hook = 'leave-a'";

fn callbacks() -> Callbacks {
    let east_of = |game: &mut door::Game<'_>, id, limit: &[Value]| {
        let limit = limit.first().and_then(|limit| limit.as_text()?.parse().ok());
        Ok(limit.is_some_and(|limit: i32| game.world().entity(id).unwrap().position().x > limit))
    };
    let leave_a = |game: &mut door::Game<'_>, id, prefab: &[Value]| {
        let (position, prefab) = (game.world().entity(id).unwrap().position(), prefab.first().and_then(Value::as_text));
        game.apply(&Command::Spawn {
            label: Some("left".into()),
            prefab: prefab.unwrap_or("rock").into(),
            position,
            zone: None,
        })
        .map(drop)
    };
    let mine = Mechanic::new("mine").hook(PERSIST_SOURCE, "east-of", east_of).hook(VANISH_HOOK, "leave-a", leave_a);
    Callbacks::default().with_mechanic(mine)
}

fn game() -> Game {
    World::new(Content::built_in(), callbacks(), "empty", 1).unwrap().into()
}

fn east() -> Command {
    corpses::AddSource { key: "east".into(), rule: HookCall::new("east-of", ["0"]) }.into()
}

fn leave_a_tree() -> Command {
    vanishing::SetVanish { target: "it".into(), on: true, hook: Some(HookCall::new("leave-a", ["tree"])) }.into()
}

#[test]
fn a_persist_source_decides_which_corpses_are_left_and_kept() {
    let mut game = game().after("spawn a pigman 5 0; spawn b pigman -5 0");
    game.world.apply(&east()).unwrap();
    assert_eq!([game.id("a"), game.id("b")].map(|id| corpses::would_retain(&mut game.world, id)), [true, false]);
    game.run("kill a; kill b");
    game.world = World::load(&saved(&game.world), callbacks()).unwrap();
    game.tick(20 * SECOND);
    assert_eq!(
        (corpses::count(&game.world), corpses::sources_of(game.get("a.corpse")).unwrap()),
        (1, &["east".into()][..])
    );
    game.run("teleport a.corpse -1 0");
    game.within(18, |game| corpses::count(&game.world) == 0);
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
    assert_eq!(game.failure(&east()).to_string(), "no persist source `east-of` is registered");
    assert!(game.error("vanish it on take-crow").ends_with("did you mean `take-crew`?"));
    let in_content = "mine.toml, line 3: no vanish hook `leave-a` is registered";
    assert_eq!(game.failure(&reload("", GHOST)).to_string(), in_content);
    assert_eq!(World::new(content("", GHOST), Callbacks::default(), "empty", 1).unwrap_err().to_string(), in_content);
}

#[test]
fn a_key_that_nobody_registered_refuses_the_load() {
    for (command, key) in [(east(), "east-of"), (reload("", GHOST), "leave-a")] {
        let mut game = game().after("spawn it post 0 0");
        game.world.apply(&command).unwrap();
        let error = World::load(&saved(&game.world), Callbacks::default()).unwrap_err();
        assert!(error.to_string().contains(&format!("`{key}` is registered")), "{error}");
    }
}
