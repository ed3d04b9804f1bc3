//! What a preset picks: the built-in rules, and the characters.

mod support;

use coldflame_protocol::Components;
use coldflame_sim::content::{ContentFile, ModSource, Rules, parse_toml};
use coldflame_sim::{Callbacks, Content, Mechanic, Mechanics, ModLoader, World, fighting, sanity, torches};
use support::{Game, SECOND, content, reload, saved, try_content};

const PAWN: &str = "prefabs.pawn = { player = true, speed = 6 }\n";

fn picking(mechanics: &str) -> String {
    format!("{PAWN}worlds.mine = {{ size = 200, mechanics = {mechanics}, characters = ['pawn', 'wilson'] }}")
}

fn game(mechanics: &str) -> Game {
    Game::of(content("", &picking(mechanics)), "mine")
}

#[test]
fn a_world_with_no_rules_is_joined_walked_in_and_saved() {
    let mut game = game("[]").after("join ann; spawn _ rock 9 0; walk ann 0");
    game.tick(SECOND);
    assert_eq!((game.world.prefab_name(game.get("ann")), game.at("ann")), ("pawn", [6.0, 0.0]));
    game.world = World::load(&saved(&game.world), Callbacks::default()).unwrap();
    game.run("walk ann 0");
    game.tick(5 * SECOND);
    assert!(game.at("ann")[0] < 9.0, "collision is the engine's");
}

#[test]
fn what_is_off_is_not_kept_sent_or_offered() {
    let mut game =
        game("[]").after("join ann wilson; spawn torch vault_torch 1 0; spawn dog hound 2 0; spawn _ hound_den 9 9");
    game.tick(20 * SECOND);
    let (ann, torch) = (game.get("ann"), game.get("torch"));
    assert_eq!((fighting::health(ann), sanity::of(ann), torches::state(torch)), (None, None, None));
    assert_eq!((game.at("dog"), game.all("hound").len(), game.world.clock().phase_ticks), ([2.0, 0.0], 1, [0; 3]));
    let mut sent = Components::default();
    game.world.public_components(game.get("dog"), &mut sent);
    assert!(sent.get::<coldflame_protocol::component::Health>().is_none());
    assert_eq!(game.world.verb_command("attack", ann.id(), Some(game.id("dog")), 0), None);
    assert!(game.world.parse("kill dog").unwrap_err().to_string().starts_with("there is no command `kill`"));
}

#[test]
fn each_rule_can_be_on_alone_or_off_alone() {
    let all = [
        "sanity",
        "coach",
        "followers",
        "fighting",
        "brains",
        "corpses",
        "vanishing",
        "torches",
        "vaults",
        "spawners",
        "drift",
        "day",
    ];
    for rule in all {
        for mechanics in [vec![rule], all.into_iter().filter(|other| *other != rule).collect()] {
            let mut game = game(&format!("{mechanics:?}")).after("join ann wilson; join bob");
            game.run("spawn _ wolfgang 1 1; spawn _ vault 6 0; spawn _ hound_den 0 9; spawn _ pig_village 0 -9; spawn _ pirate_cove 90 90");
            game.tick(12 * SECOND);
            let loaded = World::load(&saved(&game.world), Callbacks::default()).unwrap();
            assert_eq!(loaded.hash(), game.world.hash(), "{mechanics:?}");
            assert_eq!(game.all("pigman").is_empty(), !mechanics.contains(&"spawners"), "{mechanics:?}");
        }
    }
}

#[test]
fn a_player_needs_no_health_among_those_who_fight() {
    let mut game = game("['fighting', 'brains']").after("join ann; spawn dog hound 1 0");
    game.tick(10 * SECOND);
    assert_eq!(game.blows(game.id("dog")), []);
    game.run("walk ann 0");
    assert_eq!(fighting::health(game.get("ann")), None);
}

#[test]
fn a_reload_switches_a_rule() {
    let mut game = game("['day']").after("time night");
    game.world.apply(&reload("", &picking("[]"))).unwrap();
    assert_eq!(game.world.clock().phase_ticks, [0; 3]);
    game.world.apply(&reload("", &picking("['day']"))).unwrap();
    assert_eq!(game.world.clock().phase(game.world.tick()).name(), "night");
}

#[test]
fn corpses_are_left_exactly_while_their_rule_is_on() {
    let picking = |rules| format!("worlds.mine = {{ sources = ['fresh_kills'], mechanics = {rules} }}");
    let (without, with) = (picking("['fighting']"), picking("['fighting', 'corpses']"));
    let mut game = Game::of(content("", &without), "mine");
    for (preset, corpses) in [(&without, 0), (&with, 1), (&without, 1)] {
        game.world.apply(&reload("", preset)).unwrap();
        game.run("spawn dog hound 0 0; kill dog");
        assert_eq!(game.all("houndcorpse").len(), corpses, "{preset}");
    }
}

#[test]
fn what_a_rule_has_set_walking_stops_with_it() {
    let mut game = game("['drift']").after("spawn it jitterer 0 0");
    game.world.apply(&reload("", &picking("[]"))).unwrap();
    game.tick(SECOND);
    assert_eq!(game.at("it"), [0.0, 0.0]);
}

#[test]
fn rules_stay_off_when_the_content_drops_the_preset() {
    let mut game = game("['day']");
    game.world.apply(&reload("", "")).unwrap();
    let loaded = World::load(&saved(&game.world), Callbacks::default()).unwrap();
    assert_eq!(
        [&game.world, &loaded].map(|world| ["day", "fighting"].map(|rule| world.has_rule(rule))),
        [[true, false]; 2]
    );
}

#[test]
fn only_the_presets_characters_can_be_chosen() {
    assert!(game("[]").error("join ann wolfgang").contains("pawn, wilson"));
    for (preset, mistake) in [
        ("mechanics = ['torch']", "did you mean `torches`?"),
        ("characters = ['rock']", "is not a player"),
        ("characters = ['pawn'], character = 'wilson'", "is not one of the `characters`"),
    ] {
        let error = try_content("", &format!("{PAWN}worlds.mine = {{ {preset} }}")).unwrap_err().to_string();
        assert!(error.starts_with("mine.toml, line 2") && error.contains(mistake), "{error}");
    }
}

#[test]
fn a_mod_sets_the_numbers_that_the_operator_has_not() {
    struct NoCode;
    impl ModLoader for NoCode {
        fn load(
            &self,
            _: &[coldflame_sim::content::Mod],
            _: &[coldflame_sim::EventType],
            _: &coldflame_sim::content::Source,
        ) -> Result<Vec<Mechanic>, String> {
            Ok(Vec::new())
        }
    }
    let files = [
        ("mod.toml", "name = 'm'\nversion = '1'\napi = 1"),
        ("rules.toml", "[rules]\nplayers.reach = 9\nsanity.max = 50"),
    ];
    let a_mod = ModSource::new("m", files.map(|(name, text)| ContentFile::new(name, text)).into());
    // The operator's number wins even where it is the default.
    let chosen: Rules = parse_toml("coldflame.toml", "sanity.max = 200").unwrap();
    let content = Content::with_mods(&chosen, Content::built_in_files(), vec![a_mod]).unwrap();
    let mechanics = Mechanics::from(Callbacks::default().with_mod_loader(NoCode));
    let world = World::new(content, mechanics.clone(), "empty", 1).unwrap();
    for world in [World::load(&saved(&world), mechanics).unwrap(), world] {
        assert_eq!((world.reach(), sanity::max(&world)), (9000, 200_000));
    }
}
