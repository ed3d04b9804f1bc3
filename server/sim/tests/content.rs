//! Content as data: its mistakes, and changing it under a running world.

mod support;

use coldflame_sim::limits::{NAMES_MAX, TAGS_PER_ENTITY_MAX};
use coldflame_sim::{Callbacks, Command, World, corpses};
use support::{Game, SECOND, content, reload, saved, try_content};

const SPIDER: &str = "[prefabs.spider]
tags = ['scary']
health = 100
speed = 5
attack = { damage = 15, seconds = 1 }
brain = { hunts_within = 8 }

[sources.spiders]
kinds = ['spider']

[worlds.meadow]
sources = ['spiders']
";

#[test]
fn a_creature_needs_only_toml_however_the_file_was_saved() {
    for text in [SPIDER.to_owned(), format!("\u{feff}{}", SPIDER.replace('\n', " \r\n"))] {
        let mut game = Game::of(content("", &text), "meadow").after("join ann; spawn it spider 6 0");
        assert!(["scary", "creature", "hostile"].iter().all(|tag| game.has_tag("it", tag)));
        // She is safe for her first three seconds.
        game.within(5, |game| game.health("ann") == 135.0);
        game.run("kill it");
        assert_eq!(game.world.prefab_name(game.get("it.corpse")), "spidercorpse");
    }
}

#[test]
fn a_mistake_is_reported_with_its_file_and_line() {
    for (mistake, says) in [
        ("prefabs.x = { helth = 1 }", "did you mean `health`?"),
        ("prefab.x = {}", "did you mean `prefabs`?"),
        ("prefabs.x = { speed = 241 }", "`speed`: 241 is out of range, expected a number from 0 to 240"),
        ("prefabs.x = { speed = nan }", "out of range"),
        ("prefabs.x = { speed = 'fast' }", "`speed`: invalid type"),
        ("prefabs.x = { health = 1, attack = { damage = 1 } }", "missing field `seconds`"),
        ("prefabs.x = { recruitable = true }", "`x` needs `health`"),
        ("prefabs.x = { radius = 1, speed = 1 }", "both a radius and a speed"),
        ("prefabs.x = { tags = ['two words'] }", "`two words` is not a name"),
        ("prefabs.houndcorpse = {}", "is made for `hound`"),
        ("prefabs.x = { spawner = { prefab = 'huond', count = 1, seconds = 1 } }", "did you mean `hound`?"),
        ("prefabs.x = { spawner = { prefab = 'x', count = 1, seconds = 1 } }", "in a loop"),
        ("prefabs.x = { torch = { flame = 'x' } }", "in a loop"),
        ("prefabs.x = { vault = { torch = 'tree' } }", "`tree` is not a torch"),
        ("sources.x = { kinds = ['tree'] }", "`tree` is not a creature"),
        ("worlds.x = { sources = ['monsters'] }", "did you mean `monster`?"),
        ("worlds.x = { character = 'hound' }", "`hound` is not a player"),
        ("worlds.x = { size = 20, place = [{ prefab = 'tree', x = 11, z = 0 }] }", "beyond the world's edge"),
        ("worlds.x = { place = [{ prefab = 'vault_torch', x = 0, z = 0, mode = 'lit' }] }", "`lit` is not a mode"),
        ("worlds.x = { scatter = [{ prefab = 'tree', count = 1 }] }", "needs a `size`"),
        ("worlds.x = { size = 99, scatter = [{ prefab = 'vault', count = 100000 }] }", "over 1000000 entities"),
        ("[prefabs.x", "]"),
    ] {
        let error = try_content("", &format!("# mine\r\n\r\n{mistake}\r\n")).unwrap_err().to_string();
        assert!(error.starts_with("mine.toml, line 3: ") && error.contains(says), "{mistake}: {error}");
    }
    let error = try_content("[coach]\nradious = 3", "").unwrap_err().to_string();
    assert!(error.starts_with("rules.toml, line 2: ") && error.ends_with("did you mean `radius`?"), "{error}");
}

#[test]
fn an_unknown_preset_lists_the_known_ones() {
    let error = World::new(content("", ""), Callbacks::default(), "flat", 1).unwrap_err();
    assert!(error.to_string().contains("no world preset `flat`; the content has: caves, crowd, default, empty"));
}

#[test]
fn the_rules_numbers_are_settings() {
    let mut game = Game::of(content("corpses.limit = 2\nplayers.reach = 9", ""), "empty");
    game.run("source add all hound; join ann; spawn t vault_torch 9 0; use ann t");
    let corpses = [0; 3].map(|_| game.run("spawn it hound 0 0; kill it").entity.is_some());
    assert_eq!((corpses, corpses::is_full(&game.world)), ([true, true, false], true));
}

#[test]
fn a_reload_changes_numbers_and_obstacles_at_once() {
    let mut game = Game::living("join ann; spawn post post 6 0; walk ann 0");
    let changed = "prefabs.wilson = { player = true, health = 9, speed = 3 }\nprefabs.post = { radius = 1 }";
    game.world.apply(&reload("", changed)).unwrap();
    game.tick(SECOND);
    assert_eq!(game.at("ann"), [3.0, 0.0]);
    game.tick(SECOND);
    assert_eq!(game.at("ann"), [4.5, 0.0]);
}

#[test]
fn the_presets_sources_stay_with_the_content_through_a_rollback() {
    for (then, now, sources) in [("", SPIDER, "mine,spiders"), (SPIDER, "", "mine")] {
        let mut game = Game::of(support::content("", then), "meadow").after("source add mine hound");
        let past = Command::Rollback { snapshot: support::saved(&game.world).into() };
        game.world.apply(&reload("", now)).unwrap();
        game.world.apply(&past).unwrap();
        assert_eq!(corpses::sources(&game.world).into_iter().collect::<Vec<_>>().join(","), sources);
    }
}

#[test]
fn a_reload_follows_the_presets_sources_and_leaves_the_operators_alone() {
    let mut game = Game::living("source add mine hound");
    let mut sources_after = |mine| {
        game.world.apply(&reload("", mine)).unwrap();
        corpses::sources(&game.world).into_iter().collect::<Vec<_>>().join(",")
    };
    assert_eq!([SPIDER, ""].map(&mut sources_after), ["mine,spiders", "mine"]);
}

#[test]
fn entities_of_a_dropped_prefab_are_reported_kept_and_revived() {
    let mut game = Game::of(content("", SPIDER), "meadow").after("join ann; spawn it spider 6 0");
    game.world.apply(&reload("", "")).unwrap();
    game.tick(5 * SECOND);
    game.world = World::load(&saved(&game.world), Callbacks::default()).unwrap();
    assert_eq!(game.world.orphans(), [("spider", 1)].into());
    assert_eq!((game.at("it"), game.health("ann")), ([6.0, 0.0], 150.0));
    assert!(game.error("spawn _ spider 0 0").starts_with("there is no prefab `spider`"));

    game.world.apply(&reload("", SPIDER)).unwrap();
    assert_eq!(game.world.orphans(), [].into());
    game.within(2, |game| game.health("ann") < 150.0);
}

#[test]
fn tags_added_by_command_never_take_the_room_of_the_contents_own() {
    let tags = |prefab| (0..TAGS_PER_ENTITY_MAX).map(|tag| format!("'t{prefab}-{tag}'")).collect::<Vec<_>>().join(",");
    let tagged: String = (0..3).map(|prefab| format!("prefabs.p{prefab}.tags = [{}]\n", tags(prefab))).collect();
    let mut game = Game::of(content("", &tagged), "empty").after("spawn it post 0 0");
    while game.world.tag_names().len() < NAMES_MAX {
        game.run(&format!("tag it new{0} on; tag it new{0} off", game.world.tag_names().len()));
    }
    game.run(
        "spawn full p0 0 0; spawn _ p1 0 0; spawn _ p2 0 0; spawn t vault_torch 0 0; torch t on; tag full t0-0 on",
    );
    assert!(game.error("tag full t1-0 on").contains("at most 64 tags"));
    assert!(game.world.tag_names().len() <= coldflame_protocol::limits::NAMES_MAX);
    game.world.apply(&reload("", "prefabs.p.tags = ['more']")).unwrap();
    game.world.apply(&Command::Reload { content: game.world.source().clone() }).unwrap();
}
