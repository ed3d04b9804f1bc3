//! What mods can do.

mod support;

use coldflame_protocol::Event;
use coldflame_sim::{Command, Crossing, Way, travel};
use support::{Game, a_mod, load_error, script};

const BUSH: &str = r#"
local Bush = game.component("bush", { public = { berries = 3, eaters = {} }, server = { last = game.field({ type = "entity" }) } })
Bush:action("pick", { arguments = { { name = "count", type = "number", optional = true } } }, function(bush, player, count)
	local state = Bush:of(bush)
	state.berries -= count or 1
	state.last, state.eaters = player, { player.name }
	bush:after(0.2 + 0.1, "regrow")
	return if state.berries < 0 then "the bush is bare" else nil
end)
Bush:timer("regrow", function(bush)
	Bush:of(bush).berries += 1
end)
"#;

fn bushes(version: &str, more: &str) -> coldflame_sim::content::ModSource {
    let files =
        [("init.luau", &*format!("{BUSH}{more}")), ("prefabs.toml", "prefabs.shrub.components.bush.berries = 2")];
    a_mod("bushes", &format!("version = '{version}'"), &files)
}

const STATE: &str = "game.component_named('bush'):of(game.entity('it'))";

#[test]
fn an_action_changes_fields_and_a_refusal_undoes_it() {
    let mut game = Game::of(vec![bushes("1", "")]);
    game.run("join ann; spawn it shrub 1 0; do ann pick it 2");
    assert_eq!(game.say("do ann pick it"), "error: refused: the bush is bare");
    game.tick(9);
    assert_eq!(game.eval(STATE), r#"{"berries":0,"eaters":["ann"],"last":1}"#);
    game.tick(1);
    assert_eq!(game.eval(&format!("{STATE}.berries")), "1");
}

#[test]
fn a_wrong_write_is_named_with_its_line() {
    let mut game = Game::of(vec![bushes("1", "")]);
    game.run("spawn it shrub 1 0");
    for (write, error) in [
        (".beries = 1", "has no field `beries`; did you mean `berries`?"),
        (".berries = 'x'", "`berries` holds the type number, not text"),
        (".berries = 0/0", "can only hold finite numbers"),
        (".eaters[1] = 2", "table.clone it and assign the copy"),
        (".eaters = { print }", "a function cannot be kept"),
        (".eaters = { 1, a = 2 }", "a list with no gaps"),
        (".eaters = { string.rep('x', 300000) }", "at most 262144 bytes"),
        (".eaters = {{{{{1}}}}}", "at most 4 deep"),
    ] {
        let answer = game.eval(&format!("{STATE}{write}"));
        assert!(answer.contains("eval.luau:1: ") && answer.contains(error), "{answer}");
    }
}

#[test]
fn state_outlasts_its_mod_and_a_new_version_can_migrate_it() {
    let mut game = Game::of(vec![bushes("1", "")]);
    game.run("join ann; spawn it shrub 1 0; do ann pick it 2");
    game.reload(vec![]).unwrap();
    game.tick(30);
    game.restore();
    let migrate =
        "game.on('migrate', function(from) for _, bush in Bush:all() do Bush:of(bush).berries += 10 * from end end)";
    let hash = game.0.hash();
    let failing = game.reload(vec![bushes("2", &format!("{migrate} game.on('migrate', function() error('no') end)"))]);
    assert!(failing.unwrap_err().contains("bushes/init.luau:13: no") && game.0.hash() == hash);
    game.reload(vec![bushes("2", migrate)]).unwrap();
    game.tick(1);
    assert_eq!(game.eval(&format!("{STATE}.berries")), "11");
}

#[test]
fn a_mod_that_is_added_hears_once_of_those_who_are_playing() {
    let (mut game, greeter) = (Game::of(vec![]), "game.on('join', function(player) print(player.name) end)");
    game.run("join ann");
    for (mods, greetings) in [(vec![greeter], 1), (vec![&format!("{greeter} ")], 0), (vec![], 0), (vec![greeter], 1)] {
        game.reload(mods.into_iter().map(script).collect()).unwrap();
        assert_eq!(game.tick(1).lines.len(), greetings);
    }
}

#[test]
fn a_setting_that_no_save_could_hold_is_refused() {
    let deep = a_mod("m", "settings.list = []", &[]).with_settings("list = [[[[[1]]]]]".parse().unwrap());
    assert!(deep.unwrap_err().contains("nest too deeply"));
}

#[test]
fn mods_require_their_files_and_those_that_they_need() {
    let base = [
        ("init.luau", "return require('./lib/names')"),
        ("lib/names.luau", "return { require('../word'), game.settings.animal }"),
        ("word.luau", "return 'red'"),
    ];
    let base =
        a_mod("base", "settings.animal = 'fox'", &base).with_settings("animal = 'hen'".parse().unwrap()).unwrap();
    let more = [("init.luau", "table.insert(require('@base'), 'more')"), ("more.toml", "extend.rock.tags = ['hard']")];
    let mut game = Game::of(vec![a_mod("more", "needs = ['base']", &more), base]);
    assert_eq!(game.eval("require('@base'), game.spawn('rock', 0, 0):has_tag('hard')"), r#"["red","hen","more"] true"#);
    for (source, error) in [
        ("require('@base')", "list it under `needs`"),
        ("require('../x')", "in its own folder"),
        ("require('init')", "requires itself"),
        ("\ngame.spawn('rock', 0, 0)", "m/init.luau:2: there is no world while a mod loads"),
        ("game.on('jion', print)", "did you mean `join`?"),
        ("game.action('a', { lable = '' }, print)", "unknown field `lable`"),
        ("\n\nlocal = 1", "m/init.luau:3: Expected identifier"),
    ] {
        assert!(load_error(source).contains(error), "{}", load_error(source));
    }
}

#[test]
fn listeners_hear_of_everything_and_can_change_or_cancel_some() {
    let mut game = Game::with(
        r#"for _, event in { "join", "leave", "spawn", "remove", "sleep", "wake", "death", "respawn", "m.own" } do
            game.on(event, function(entity, more) print(event, entity.prefab, more) end)
        end
        game.on("damage", function(_, amount, attacker) return if attacker then amount * 100 else false end)
        game.on("chat", function(_, text) return if text == "rude" then "mind your words" else nil end)
        game.on("use", function() return "not yours" end)
        game.on("inspect", function(entity) return `a {entity.prefab}` end)"#,
    );
    game.run("join ann; spawn pig pigman 1 0; spawn torch vault_torch 0 1; eval game.entity('pig'):hurt(999)");
    assert_eq!(game.say("chat ann rude"), "error: refused: mind your words");
    assert_eq!(
        (game.say("use ann torch"), game.say("inspect ann pig")),
        ("error: refused: not yours".into(), "a pigman".into())
    );
    game.run("attack ann pig; eval game.entity('ann'):emit('m.own', 7); leave ann");
    let heard = Vec::from_iter(game.tick(1).lines.into_iter().map(|line| line.text)).join(", ");
    let expected = "spawn wilson nil, join wilson nil, spawn pigman nil, spawn vault_torch nil, death pigman entity 1, \
        remove pigman died, m.own wilson 7, leave wilson nil, sleep vault_torch nil";
    assert_eq!(heard, expected);
}

#[test]
fn entities_are_found_moved_held_and_shown() {
    let mut game = Game::with("");
    game.run("join ann; spawn far post 9 0; spawn near post 2 0; spawn pig pigman 0 5");
    let names = "local names = {} for _, it in game.find({ near = game.entity('ann'), radius = 9, prefab = 'post' }) do \
        table.insert(names, it.name) end return names";
    assert_eq!(game.eval(names), r#"["near","far"]"#);
    game.run("eval game.entity('ann'):hold(game.entity('far')) game.entity('pig'):go_to(0, 10) game.entity('near'):set_light(3)");
    assert_eq!(game.eval(names), r#"["near"]"#);
    game.run("eval game.entity('far'):say('hello')");
    assert_eq!(game.tick(1).events[0].event, Event::Speech("hello".into()));
    game.tick(60);
    let facts = "math.round(game.entity('pig').z), game.entity('far').x, game.is_lit(5, 0), game.is_lit(5.1, 0)";
    assert_eq!(game.eval(facts), "10 0 true false");
}

#[test]
fn the_four_core_mechanics_are_open() {
    let mut game = Game::with(
        r#"game.persist_source("pigs", function(entity) return string.find(entity.prefab, "pigman") ~= nil end)
        game.vanish_hook("rock", function(entity) game.spawn("rock", entity.x, entity.z) end)"#,
    );
    game.run(
        "join ann wolfgang; spawn t vault_torch 1 0; spawn pig pigman 2 0; spawn dog hound 3 0; spawn far post 500 0",
    );
    let (torch, ann, pig) = ("game.entity('t')", "game.entity('ann')", "game.entity('pig')");
    assert_eq!(
        game.eval(&format!("{torch}:toggle() {torch}:set_mode('broken') return {torch}.is_on, {torch}.status")),
        "true BROKEN"
    );
    let retained = format!("game.corpses.would_retain({pig}), game.corpses.would_retain(game.entity('dog'))");
    assert_eq!(game.eval(&retained), "true false");
    game.run("eval game.corpses.remove_source('pigs') game.corpses.add_source('dogs', { 'hound' })");
    assert_eq!(game.eval(&retained), "false true");
    game.run(&format!(
        "eval game.corpses.add_source('pigs') {pig}:follow({ann}) {ann}:set_coaching(true) {ann}:coach_now()"
    ));
    game.run("eval game.entity('far'):set_vanish(true, 'rock')");
    game.tick(302);
    assert_eq!(
        game.eval(&format!("{pig}.is_buffed, {ann}.is_coaching, game.find({{ prefab = 'rock' }})[1].x")),
        "true true 500"
    );
    assert_eq!(
        game.eval(&format!("{pig}:kill() return game.corpses.count(), game.corpses.sources()")),
        r#"1 ["dogs","pigs"]"#
    );
}

#[test]
fn eval_needs_no_mod() {
    assert_eq!(Game::of(vec![]).eval("print('a', 1) return 2 ^ 3"), "a 1\n8");
    assert!(Game::of(vec![script("")]).eval("game.on('join', print)").contains("only be done while the mod loads"));
}

/// Each name that the definitions give between `from` and the next line that is not indented.
fn declared(from: &str) -> Vec<&'static str> {
    let block = coldflame_script::DEFINITIONS.split_once(from).unwrap().1.lines().skip(1);
    let lines = block.take_while(|line| line.is_empty() || line.starts_with('\t')).map(|line| line.trim());
    let names = lines.map(|line| line.trim_start_matches("function ").split([':', '(']).next().unwrap());
    let mut names = Vec::from_iter(names.filter(|name| !name.is_empty() && !name.starts_with("--")));
    names.sort_unstable();
    names
}

#[test]
fn the_definitions_name_what_the_api_has() {
    let mut game = Game::with("");
    game.run("join ann");
    for (table, from) in [("game", "declare game"), ("game.corpses", "type Corpses"), ("game.ui", "type Interface")] {
        let keys =
            game.eval(&format!("local keys = {{}} for key in {table} do table.insert(keys, key) end return keys"));
        assert_eq!(keys, serde_json::json!(declared(from)).to_string());
    }
    for name in declared("type Entity") {
        assert!(!game.eval(&format!("game.entity('ann').{name}")).starts_with("error"), "{name}");
    }
    for name in declared("type Component") {
        assert_eq!(game.eval(&format!("game.component_named('x').{name}")), "function", "{name}");
    }
    for name in declared("type Store") {
        assert_eq!(game.eval(&format!("game.store('x').{name}")), "function", "{name}");
    }
    let quoted_words = include_str!("../src/api/entity.rs").split(['(', '\n']).map(str::trim_start);
    let added = quoted_words.filter_map(|rest| {
        Some(rest.strip_prefix('"')?.split_once('"')?).filter(|(_, after)| after.starts_with([',', ' ']))
    });
    for (name, _) in
        added.filter(|(name, _)| name.chars().all(|c| c.is_ascii_lowercase() || c == '_') && !name.starts_with('_'))
    {
        assert!(declared("type Entity").contains(&name), "{name} is not in the definitions");
    }
}

#[test]
fn a_mod_sends_players_and_messages_to_linked_worlds() {
    const SCORES: &str = "game.on('m.score', function(from, name, score) game.log(from, name, score.points) end)";
    let [mut forest, mut caves] = [(); 2].map(|()| Game::with(SCORES));
    forest.run("join ann");
    let (travel, send) =
        ("game.entity('ann'):travel('caves', 1, 2)", "game.send('caves', 'm.score', 'ann', { points = 3 })");
    assert_eq!([travel, send, "game.linked_as()"].map(|code| forest.eval(code)), ["false", "false", "nil"]);

    forest.0.apply(&Command::Link { world: "forest".into(), run: 1 }).unwrap();
    assert!(forest.eval(&format!("{travel}; {send}; error('undone')")).contains("undone"));
    assert!(forest.eval("game.send('caves', 'm.score', { game.entity('ann') })").contains("cannot hold an entity"));
    assert_eq!((forest.0.advance().travel_requests, travel::next_message(&forest.0)), (Vec::new(), None));
    assert_eq!([travel, send, "game.linked_as()"].map(|code| forest.eval(code)), ["true", "true", "forest"]);
    let wish = forest.tick(1).travel_requests.remove(0);
    assert_eq!((&*wish.name, &*wish.to, wish.at.unwrap().to_units()), ("ann", "caves", [1.0, 2.0]));

    forest.restore();
    let (world, name, payload) = ("forest".into(), String::new(), travel::next_message(&forest.0).unwrap().1);
    let crossing = Crossing { number: 1, run: 1, way: Way::Heard, world, name, generation: 1, payload }.into();
    caves.0.apply(&Command::Cross { crossing, again: false }).unwrap();
    assert_eq!(Vec::from_iter(caves.tick(1).lines[0].text.split_whitespace()), ["forest", "ann", "3"]);
}

#[test]
fn a_rollback_doubles_no_stack_that_has_left() {
    for (fields, field, left) in [
        ("public = { count = 10 }", "count", "7"),
        ("server = { units = game.field { default = 10, counts = true } }", "units", "7"),
        ("public = { count = game.field { default = 10, counts = false } }", "count", "10"),
        ("server = { count = 10 }", "count", "10"),
    ] {
        let source = format!("return game.component('pile', {{ {fields} }})");
        let files = [("init.luau", &*source), ("prefabs.toml", "prefabs.sand.components.pile = {}")];
        let mut game = Game::of(vec![a_mod("m", "", &files)]);
        game.0.apply(&Command::Link { world: "forest".into(), run: 1 }).unwrap();
        game.run("join ann; spawn heap sand 1 0");
        game.tick(1);
        let snapshot = game.0.snapshot().encode().into();
        let of = |entity: &str| format!("require('@m'):of({entity}).{field}");
        let take = format!("local some = game.spawn('sand', 0, 0) {} = 3 game.entity('ann'):hold(some)", of("some"));
        assert_eq!(game.eval(&format!("{take} {} = 7", of("game.entity('heap')"))), "");
        game.run("leave ann");

        let (name, world) = (String::from("ann"), String::from("caves"));
        let request = coldflame_sim::TravelRequest { name: name.clone(), to: world.clone(), at: None };
        let payload = travel::payload(&game.0, &request).unwrap();
        let crossing =
            std::sync::Arc::new(Crossing { number: 1, run: 1, way: Way::Left, world, name, generation: 1, payload });
        game.0.apply(&Command::Cross { crossing: crossing.clone(), again: false }).unwrap();
        game.tick(1);
        game.0.apply(&Command::Rollback { snapshot }).unwrap();
        game.0.apply(&Command::Cross { crossing, again: true }).unwrap();
        assert_eq!(game.eval(&of("game.entity('heap')")), left, "{fields}");
    }
}

#[test]
fn a_rule_that_is_off_has_no_properties_and_its_methods_say_why() {
    let picking = |rules| {
        vec![a_mod("m", "", &[("worlds.toml", &format!("worlds.empty = {{ still = true, mechanics = {rules} }}"))])]
    };
    let mut game = Game::of(picking("['fighting', 'sanity']"));
    game.run("join ann; kill ann");
    game.reload(picking("[]")).unwrap();
    let facts = "local ann = game.entity('ann') return ann.health, ann.sanity, ann.is_alive, ann:has_tag('dead')";
    assert_eq!(game.eval(facts), "nil nil true false");
    for (method, rule) in [("hurt(1000)", "fighting"), ("set_sanity(1)", "sanity"), ("buff()", "coach")] {
        assert!(game.eval(&format!("game.entity('ann'):{method}")).contains(&format!("this needs `{rule}`")));
    }
}
