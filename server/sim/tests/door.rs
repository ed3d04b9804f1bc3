//! Mechanics that come in through the door.

mod support;

use std::sync::atomic::{AtomicBool, Ordering};

use coldflame_protocol::{EntityId, Kind, Position, Refusal, Value};
use coldflame_sim::door::{Action, Argument, Component, Failure, Mechanic, Playback};
use coldflame_sim::{Callbacks, Command, CommandError, Content, World, encode_commands, fighting};
use serde_json::json;
use support::{Game, SECOND, content, reload, saved};

const WELL: &str = "[prefabs.well]\nradius = 1\ncomponents = { well = { water = 2 } }\n[prefabs.cup]";

fn wells() -> Mechanic {
    let draw = Action::new("draw").on_component("well").argument(Argument::new("cups", Kind::Number).optional());
    Mechanic::new("wells")
        .component(Component::new("well").public("water", 9).server("draws", 0))
        .action(draw, |game, act| {
            let water = game.number(act.target, "well", "water")? - act.arguments[0].as_number().unwrap_or(1.0);
            game.set(act.target, "well", "water", water)?;
            let cup = game.spawn("cup", Position::default())?;
            game.hold(act.player, cup)?;
            game.after(act.target, 30, "fill")?;
            if water < 0.0 { Err(Failure::refusal("the well is dry")) } else { Ok(()) }
        })
        .timer_of("well", "fill", |game, well, _| {
            game.set(well, "well", "water", game.number(well, "well", "water")? + 1.0)
        })
}

fn game_with(more: Mechanic) -> (Game, Callbacks) {
    let callbacks = Callbacks::default().with_mechanic(wells()).with_mechanic(more);
    let world = World::new(content("", WELL), callbacks.clone(), "empty", 1).unwrap();
    (Game::from(world).after("join ann; spawn well well 2 0; spawn pig pigman 1 0"), callbacks)
}

fn game() -> Game {
    game_with(Mechanic::new("nothing")).0
}

fn water(game: &Game) -> serde_json::Value {
    game.world.summary(game.get("well"))["components"]["well"]["water"].clone()
}

#[test]
fn an_action_and_its_timer_outlast_a_save() {
    let (mut game, callbacks) = game_with(Mechanic::new("nothing"));
    game.run("do ann draw well 2");
    game.tick(10);
    game.world = World::load(&saved(&game.world), callbacks).unwrap();
    assert_eq!(game.world.summary(game.get("well"))["components"], json!({ "well": { "water": 0, "draws": 0 } }));
    assert_eq!(game.within(2, |game| water(game) == 1), 21);
}

#[test]
fn a_refusal_undoes_the_whole_call() {
    let mut game = game();
    let error = game.failure(&"do ann draw well 3".parse().unwrap());
    assert_eq!(error, CommandError::Declined("the well is dry".into()));
    game.tick(2 * SECOND);
    assert_eq!((water(&game), game.all("cup").len()), (json!(2), 0));
}

#[test]
fn targets_and_arguments_are_checked_before_the_call() {
    let mut game = game().after("spawn far well 5 0; spawn unseen well 200 0");
    let (ann, well) = (game.id("ann"), game.id("well"));
    for (action, arguments, refusal) in [
        ("drink", vec![], Refusal::Unsupported),
        ("draw", vec![], Refusal::BadArguments),
        ("draw", vec!["well".into()], Refusal::BadArguments),
        ("draw", vec![well.into(), true.into()], Refusal::BadArguments),
        ("draw", vec![well.into(), 1.into(), 1.into()], Refusal::BadArguments),
        ("draw", vec![game.id("far").into()], Refusal::TooFar),
        ("draw", vec![game.id("unseen").into()], Refusal::Unseen),
        ("draw", vec![game.id("pig").into()], Refusal::WrongKind),
        ("draw", vec![EntityId(999).into()], Refusal::Gone),
    ] {
        let command = Command::Do { player: ann.into(), action: action.into(), arguments };
        assert_eq!(game.failure(&command), refusal.into(), "{command}");
        assert_eq!(
            coldflame_sim::mechanics().decode_commands(&encode_commands(std::slice::from_ref(&command))).unwrap(),
            [command]
        );
    }
    assert_eq!(game.error("do ann draw well x"), "CUPS is not a number (usage: do PLAYER draw TARGET [CUPS])");
}

#[test]
fn what_a_player_holds_is_off_the_ground_and_goes_away_with_them() {
    let (mut game, callbacks) = game_with(Mechanic::new("nothing"));
    game.run("do ann draw well");
    let cup = game.get("ann").held()[0];
    assert!(game.world.entities_in(coldflame_sim::Cell::of(Default::default())).all(|entity| entity.id() != cup));
    game.run("leave ann");
    assert!(game.world.entity(cup).is_none());
    game.world = World::load(&saved(&game.world), callbacks).unwrap();
    game.run(&format!("join ann; teleport {cup} 3 3"));
    assert_eq!((game.get("ann").held(), game.world.entity(cup).unwrap().holder()), (&[][..], None));
}

#[test]
fn listeners_change_and_cancel_damage_and_actions() {
    let rules = Mechanic::new("rules")
        .listener("damage", |_, _, arguments| Ok(Value::from(arguments[0].as_number().unwrap() * 2.0)))
        .listener("action", |_, _, arguments| match arguments[0].as_text() {
            Some("recruit") => Err(Failure::refusal("not today")),
            _ => Ok(()),
        })
        .listener("death", |game, id, _| game.spawn("cup", game.world().entity(id).unwrap().position()));
    let (mut game, _) = game_with(rules);
    game.run("attack ann pig");
    assert_eq!(
        (fighting::health(game.get("pig")), game.error("recruit ann pig").as_str()),
        (Some(182_000), "refused: not today")
    );
    game.run("kill pig");
    assert_eq!(game.all("cup").len(), 1);
}

#[test]
fn a_replay_fails_the_calls_that_failed_whatever_they_would_do_now() {
    static HAS_MEMORY: AtomicBool = AtomicBool::new(false);
    let moody = Mechanic::new("moody").listener("spawn", |game, id, _| {
        game.add(id, "well")?;
        game.random()?;
        if HAS_MEMORY.load(Ordering::Relaxed) { Ok(()) } else { Err(Failure::Fault("out of memory".into())) }
    });
    let (mut game, callbacks) = game_with(moody);
    game.world.advance();
    let mut replayed = World::load(&saved(&game.world), callbacks).unwrap();
    let command: Command = "do ann draw well".parse().unwrap();
    game.world.apply(&command).unwrap();
    let changes = game.world.advance();
    assert_eq!(changes.faults[0].to_string(), "the listener `spawn` of `moody` failed: out of memory");

    HAS_MEMORY.store(true, Ordering::Relaxed);
    replayed.set_playback(Playback::Replay);
    changes.stops.iter().chain([&command]).for_each(|command| _ = replayed.apply(command).unwrap());
    replayed.advance();
    assert_eq!(replayed.hash(), game.world.hash());
}

#[test]
fn content_is_checked_against_the_mechanics() {
    let error = |text: &str| game().failure(&reload("", text)).to_string();
    assert!(
        error("\n[prefabs.a]\ncomponents.wel = {}")
            .contains("line 3: there is no component `wel`; did you mean `well`?")
    );
    assert!(
        error("[extend.rock]\ncomponents.well.water = 'wet'")
            .contains("line 2: `water` holds the type number, not text")
    );
}

#[test]
fn a_reload_that_changes_a_radius_moves_no_walker_differently_from_a_load() {
    let mut game = Game::living("join ann; teleport ann 0 0; spawn _ rock 14 0.3; spawn _ post 20 2; walk ann 0");
    game.world.apply(&reload("", "prefabs.rock.radius = 4\nprefabs.post.radius = 3")).unwrap();
    game.tick(1);
    let mut loaded = Game::from(World::load(&saved(&game.world), Callbacks::default()).unwrap());
    [&mut game, &mut loaded].into_iter().for_each(|game| game.tick(5 * SECOND));
    assert_eq!(game.world.hash(), loaded.world.hash());
    assert!(game.at("ann")[1] < -3.0);
}

#[test]
fn tags_that_nothing_has_any_more_make_room_for_new_ones() {
    let mut game = Game::still("join ann; tag ann early on");
    let past = Command::Rollback { snapshot: saved(&game.world).into() };
    game.run("tag ann early off; tag ann kept on");
    (0..9000).for_each(|number| _ = game.run(&format!("tag ann t{number} on; tag ann t{number} off")));
    let tags = |game: &Game| Vec::from_iter(game.world.tags(game.get("ann")).map(str::to_owned));
    assert!(game.world.advance().rewound && tags(&game) == ["player", "kept"]);
    game.world.apply(&past).unwrap();
    assert_eq!(tags(&game), ["player", "early"]);
}

#[test]
fn new_content_fits_a_world_whose_table_of_tags_is_full_and_in_use() {
    let mut game = Game::from(World::new(Content::built_in(), Callbacks::default(), "empty", 1).unwrap());
    let mut tagged = (0..).map(|number| {
        let id = game.run("spawn _ post 0 0").entity.unwrap();
        game.world.apply(&format!("tag {id} t{number} on").parse().unwrap())
    });
    assert!(tagged.find_map(Result::err).unwrap().to_string().contains("at most 4000 tags"));
    game.world.apply(&reload("", "prefabs.lamp.tags = ['new']")).unwrap();
    game.run("spawn lamp lamp 0 0");
    assert!(game.world.has_tag(game.get("lamp"), "new"));
}

#[test]
fn a_refusal_undoes_what_was_done_to_a_player_who_is_away() {
    let (mut game, _) = game_with(Mechanic::new("summoning").action(Action::new("summon"), |game, _| {
        game.apply(&Command::Teleport { target: "bob".into(), position: Position { x: 9000, z: 0 }, zone: None })?
            .unwrap();
        Err::<(), _>(Failure::refusal("the spell fails"))
    }));
    game.run("join bob; leave bob");
    assert_eq!(game.error("do ann summon"), "refused: the spell fails");
    assert_eq!(game.after("join bob").at("bob"), [0.0, 0.0]);
}

#[test]
fn no_listener_hears_of_the_use_of_what_the_player_cannot_see() {
    let (mut game, _) =
        game_with(Mechanic::new("nosy").listener("use", |_, _, _| Err::<(), _>(Failure::refusal("heard"))));
    game.run("join bob; do bob draw well; spawn unseen well 200 0; spawn torch vault_torch 0 1");
    let cup = game.all("cup")[0];
    assert_eq!(
        [cup, game.id("unseen")].map(|id| game.refusal(&format!("use ann {id}"))),
        [Refusal::Unseen, Refusal::TooFar]
    );
    assert_eq!(game.error("use ann torch"), "refused: heard");
}
